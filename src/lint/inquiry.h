/* One run of lint: the document as the site compiles it, and the findings so far. */
#ifndef WSAG_LINT_INQUIRY_H
#define WSAG_LINT_INQUIRY_H

#include "lint/lint.h"
#include "lint/symbolic.h"
#include "terms/compliance/item.h"
#include "terms/rules.h"

typedef struct wsag_linted_item_t {
    wsag_item_t item;
    const xmlNode *element;
    const wsag_simple_t *type; /* or NULL, for a particle or no constraint */
} wsag_linted_item_t;

typedef struct wsag_inquiry_t {
    const xmlDoc *document;
    bool is_offer;
    const wsag_lint_options_t *options;
    const wsag_declarations_t *declarations;
    const wsag_rules_t *rules;
    apr_array_header_t *conditions; /* wsag_condition_t */
    apr_array_header_t *items;      /* wsag_linted_item_t */
    wsag_document_survey_t *survey;
    apr_hash_t *items_at; /* for a place, its const wsag_linted_item_t * */
    apr_hash_t *ruled;    /* the places that a wt:Rule reads */

    wsag_logic_t *logic;
    wsag_interpreter_t interpreter;
    apr_hash_t *unknowns;      /* see unknowns.c */
    apr_array_header_t *texts; /* see domains.c */

    apr_array_header_t *findings;
    apr_hash_t *reported;
    apr_pool_t *pool;
} wsag_inquiry_t;

/** A place is a value that an offer may hold: a node of the document, or else, with NULL for
 * `node`, what `location` would select. */
const char *wsag_place(const wsag_inquiry_t *inquiry, const xmlNode *node,
                       const wsag_location_t *location);

/** The const wsag_linted_item_t * that select it. */
const apr_array_header_t *wsag_items_at(const wsag_inquiry_t *inquiry, const char *place);

/** What a variable's Location selects (const xmlNode *). */
const apr_array_header_t *wsag_nodes_of(const wsag_inquiry_t *inquiry,
                                        const wsag_variable_t *variable);

/** Whether an Item lets an offer change it. `node` may be NULL. */
bool wsag_is_open(const wsag_inquiry_t *inquiry, const xmlNode *node);

long wsag_line_of(const xmlNode *node);

/** Add a finding, unless `at` has one of that kind. `witness` may be NULL. */
void wsag_report(wsag_inquiry_t *inquiry, wsag_lint_finding_kind_t kind, const xmlNode *at,
                 const char *witness, const char *format, ...) WSAG_PRINTF(5, 6);

/** As wsag_logic_ask; with no answer, report that it is unknown whether `what`. */
wsag_solver_answer_t wsag_inquire(wsag_inquiry_t *inquiry, wsag_solver_question_t question,
                                  const xmlNode *at, const char *what);

/** The facts (const wsag_fact_t *) but `except` as a list that follows `opening`; "" for none. */
const char *wsag_facts_listed(const wsag_inquiry_t *inquiry, const char *opening,
                              const apr_array_header_t *facts, const wsag_fact_t *except);

/* The checks, in the order that they run */

void wsag_lint_items(wsag_inquiry_t *inquiry);
void wsag_lint_logic(wsag_inquiry_t *inquiry);
void wsag_lint_openings(wsag_inquiry_t *inquiry);
void wsag_lint_amounts(wsag_inquiry_t *inquiry);

#endif
