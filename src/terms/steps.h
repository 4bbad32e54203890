/* A compiled expression, as the parser writes it and the evaluator runs it.
 *
 * Steps work on numbered registers. An operand at nesting depth N is left in a register no higher
 * than N, so the limit on nesting also bounds the registers. The result is left in register 0. */
#ifndef WSAG_TERMS_STEPS_H
#define WSAG_TERMS_STEPS_H

#include "terms/operations.h"

typedef enum wsag_action_t {
    WSAG_STEP_CONSTANT,
    WSAG_STEP_VARIABLE,
    WSAG_STEP_COPY,  /* to the next register */
    WSAG_STEP_APPLY, /* to the register and the next */
    WSAG_STEP_APPLY_ALONE,
    WSAG_STEP_PICK,        /* apply an operation that gives one of its two operands */
    WSAG_STEP_JOIN_SIDES,  /* take the next register: the right side of "and" or "or" */
    WSAG_STEP_JOIN_BRANCH, /* take the next register: the branch that this one led to */
    WSAG_STEP_JUMP,        /* jumps come last */
    WSAG_STEP_JUMP_IF_TRUE,
    WSAG_STEP_JUMP_IF_FALSE,
} wsag_action_t;

typedef struct wsag_instruction_t {
    wsag_action_t action;
    short target; /* the register that it sets or tests */
    short type;   /* a constant's wsag_type_t; WSAG_NO_OPERAND for a pattern */
    union {
        wsag_value_t constant;
        int slot;
        wsag_apply_fn *apply;
        int destination; /* a later step, or the end */
    };
} wsag_instruction_t;

struct wsag_expression_t {
    const wsag_instruction_t *steps;
    int count;
};

/** Steps [first, end), whose result is in register `target`, as an expression of their own. */
const wsag_expression_t *wsag_steps_cut(const wsag_instruction_t *steps, int first, int end,
                                        int target, apr_pool_t *pool);

#endif
