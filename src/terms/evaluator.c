#include "terms/steps.h"

/* causes[i] is the set of slots that decided registers[i]. */
typedef struct machine_t {
    wsag_value_t registers[WSAG_EXPRESSION_MAX_DEPTH];
    uint64_t causes[WSAG_EXPRESSION_MAX_DEPTH];
} machine_t;

static wsag_outcome_t pick(wsag_value_t *values, uint64_t *causes, wsag_apply_fn *apply)
{
    wsag_number_t first = values->number;
    wsag_outcome_t outcome = apply(values);
    if (wsag_number_compare(first, values->number) != 0)
        causes[0] = causes[1];
    return outcome;
}

static void join(wsag_value_t *values, uint64_t *causes, wsag_action_t action)
{
    if (action == WSAG_STEP_JOIN_BRANCH)
        causes[0] = causes[1] ? causes[1] : causes[0];
    else
        causes[0] = causes[1] | (values[0].boolean == values[1].boolean ? causes[0] : 0);
    values[0] = values[1];
}

// NOLINTBEGIN(clang-analyzer-core.*): the parser writes no step that reads an unset register
wsag_outcome_t wsag_expression_evaluate(wsag_value_t *result, const wsag_expression_t *expression,
                                        wsag_bindings_t *bindings)
{
    machine_t machine;
    wsag_outcome_t outcome = WSAG_EVALUATED;
    machine.causes[0] = 0;
    for (int next = 0; next < expression->count && outcome == WSAG_EVALUATED;) {
        const wsag_instruction_t *step = &expression->steps[next++];
        wsag_value_t *target = &machine.registers[step->target];
        uint64_t *causes = &machine.causes[step->target];
        switch (step->action) {
        case WSAG_STEP_CONSTANT:
            *target = step->constant;
            *causes = 0;
            break;
        case WSAG_STEP_VARIABLE:
            *causes = WSAG_SLOT_BIT(step->slot);
            bindings->read |= *causes;
            if (!(bindings->defined & *causes))
                return WSAG_UNDEFINED;
            *target = bindings->values[step->slot];
            break;
        case WSAG_STEP_COPY:
            target[1] = target[0];
            causes[1] = causes[0];
            break;
        case WSAG_STEP_APPLY:
            causes[0] |= causes[1];
            outcome = step->apply(target);
            break;
        case WSAG_STEP_APPLY_ALONE:
            outcome = step->apply(target);
            break;
        case WSAG_STEP_PICK:
            outcome = pick(target, causes, step->apply);
            break;
        case WSAG_STEP_JOIN_SIDES:
        case WSAG_STEP_JOIN_BRANCH:
            join(target, causes, step->action);
            break;
        case WSAG_STEP_JUMP:
            next = step->destination;
            break;
        case WSAG_STEP_JUMP_IF_TRUE:
        case WSAG_STEP_JUMP_IF_FALSE:
            if (target->boolean == (step->action == WSAG_STEP_JUMP_IF_TRUE))
                next = step->destination;
            break;
        }
    }
    memcpy(result, machine.registers, sizeof *result);
    bindings->causes = machine.causes[0];
    return outcome;
}
// NOLINTEND(clang-analyzer-core.*)
