/* Looking into a compiled expression. */
#include "terms/steps.h"

const wsag_expression_t *wsag_steps_cut(const wsag_instruction_t *steps, int first, int end,
                                        int target, apr_pool_t *pool)
{
    wsag_instruction_t *own =
        apr_pmemdup(pool, steps + first, (size_t)(end - first) * sizeof *steps);
    wsag_expression_t *expression = WSAG_NEW(pool, wsag_expression_t);
    *expression = (wsag_expression_t){own, end - first};
    for (wsag_instruction_t *step = own; step < own + expression->count; step++) {
        step->target = (short)(step->target - target);
        if (step->action >= WSAG_STEP_JUMP)
            step->destination -= first;
    }
    return expression;
}

uint64_t wsag_expression_slots(const wsag_expression_t *expression)
{
    uint64_t slots = 0;
    for (int i = 0; expression && i < expression->count; i++) {
        if (expression->steps[i].action == WSAG_STEP_VARIABLE)
            slots |= WSAG_SLOT_BIT(expression->steps[i].slot);
    }
    return slots;
}

const wsag_expression_t *wsag_expression_bound(int *slot, const wsag_expression_t *expression,
                                               const char *symbol, apr_pool_t *pool)
{
    const wsag_instruction_t *first = expression->steps, *last = first + expression->count - 1;
    wsag_type_t result;
    if (first->action != WSAG_STEP_VARIABLE || last->action != WSAG_STEP_APPLY ||
        last->apply != wsag_operation_find(&result, symbol, WSAG_TYPE_NUMBER, WSAG_TYPE_NUMBER))
        return NULL;
    for (const wsag_instruction_t *step = first + 1; step < last; step++) {
        if (step->target == 0)
            return NULL;
    }
    *slot = first->slot;
    return wsag_steps_cut(first, 1, expression->count - 1, 1, pool);
}
