/* Z3, in the terms that lint needs: formulas, facts that remember where they were stated, and
 * questions under a time limit. Numbers, durations and times are reals; a string is the number of
 * its text, and any other whole number stands for a text that the document does not hold. */
#ifndef WSAG_LINT_LOGIC_H
#define WSAG_LINT_LOGIC_H

#include <apr_hash.h>
#include <libxml/tree.h>
#include <z3.h>

#include "terms/value.h"

typedef struct wsag_fact_t {
    Z3_ast switch_on; /* the fact counts in the questions that assume this */
    const xmlNode *source;
    const char *label;
    bool is_expected; /* of what is delivered, but nothing enforces it */
} wsag_fact_t;

typedef struct wsag_logic_t {
    Z3_context z3;
    Z3_solver solver;
    apr_array_header_t *facts; /* const wsag_fact_t *: those that every question assumes */
    apr_array_header_t *texts; /* const char *, by number */
    apr_hash_t *numbers;       /* of the texts */
    apr_time_t deadline;
    bool is_out_of_time; /* a question has gone unasked */
    apr_pool_t *pool;
} wsag_logic_t;

wsag_logic_t *wsag_logic_make(apr_interval_time_t limit, apr_pool_t *pool);

/* Formulas */

Z3_ast wsag_logic_unknown(wsag_logic_t *logic, wsag_type_t type);
Z3_ast wsag_logic_constant(wsag_logic_t *logic, const wsag_value_t *value, wsag_type_t type);

/** `digits` is a decimal or a fraction. */
Z3_ast wsag_logic_number(const wsag_logic_t *logic, const char *digits);

/** That `number` is whole. Only for use where it is not negated. */
Z3_ast wsag_logic_whole(const wsag_logic_t *logic, Z3_ast number);

/** With NULL for an operand, these give the other. */
Z3_ast wsag_logic_and(const wsag_logic_t *logic, Z3_ast a, Z3_ast b);
Z3_ast wsag_logic_or(const wsag_logic_t *logic, Z3_ast a, Z3_ast b);

/** `least` and `most` are as for wsag_logic_number. */
Z3_ast wsag_logic_between(const wsag_logic_t *logic, Z3_ast number, const char *least,
                          const char *most);

/* Facts */

/** What holds by the nature of things, and explains nothing. */
void wsag_logic_given(const wsag_logic_t *logic, Z3_ast formula);

/** What the document states at `source`, for the questions that name it among their `more`. */
wsag_fact_t *wsag_logic_premise(const wsag_logic_t *logic, Z3_ast formula, const xmlNode *source,
                                const char *label);

/** The same for every question. */
wsag_fact_t *wsag_logic_state(wsag_logic_t *logic, Z3_ast formula, const xmlNode *source,
                              const char *label);

void wsag_logic_withdraw(wsag_logic_t *logic, const wsag_fact_t *fact);

/* Questions */

typedef struct wsag_solver_question_t {
    Z3_ast goal;
    const apr_array_header_t *more; /* const wsag_fact_t *; or NULL */
    bool only_enforced;
} wsag_solver_question_t;

typedef struct wsag_solver_answer_t {
    Z3_lbool possible;
    Z3_model example;            /* if it is */
    apr_array_header_t *against; /* if it is not: the const wsag_fact_t * that rule it out */
} wsag_solver_answer_t;

/** Whether the goal can hold together with the facts. It gets half of the time that is left. */
wsag_solver_answer_t wsag_logic_ask(wsag_logic_t *logic, wsag_solver_question_t question);

Z3_ast wsag_logic_value(const wsag_logic_t *logic, Z3_model example, Z3_ast term);

/** For a message. */
const char *wsag_logic_show(const wsag_logic_t *logic, Z3_model example, Z3_ast term,
                            wsag_type_t type);

#endif
