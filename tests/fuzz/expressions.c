/* The first line is an expression. Those after it are values for its variables. */
#include "terms/expression.h"
#include "tests/fuzz/fuzz.h"

/* A variable for each type, in the order of the types, and one that has no value. */
static const char *const names[] = {"up", "x", "state", "wait", "start", "missing"};
static const char *const defaults[] = {"true", "-2.5", "Ready", "PT90S", "2030-01-01T00:00:00Z"};

static wsag_error_t *resolve(int *slot, wsag_type_t *type, WSAG_UNUSED void *scope,
                             const char *name, const wsag_aggregate_t *aggregate)
{
    *slot = wsag_name_index(name, names, WSAG_COUNT(names));
    if (aggregate)
        *slot = aggregate->type == WSAG_TYPE_DURATION ? WSAG_TYPE_DURATION : WSAG_TYPE_NUMBER;
    *type = *slot == WSAG_TYPE_COUNT ? WSAG_TYPE_NUMBER : (wsag_type_t)*slot;
    return *slot < 0 ? wsag_errorf(WSAG_ERR_INVALID, "unknown variable") : NULL;
}

/* NULL unless it compiles. A result is exact, and a failure is its number. */
static const char *result_of(const char *text, wsag_type_t type, const wsag_value_t *values)
{
    const wsag_expression_t *expression;
    wsag_bindings_t bindings = {.values = values, .defined = WSAG_SLOT_BIT(WSAG_TYPE_COUNT) - 1};
    wsag_value_t result;
    int slot;
    if (!ACCEPTS(wsag_expression_compile(&expression, text, type, resolve, NULL, fuzz_pool)))
        return NULL;
    wsag_outcome_t outcome = wsag_expression_evaluate(&result, expression, &bindings);
    REQUIRE(!(bindings.read & ~wsag_expression_slots(expression)));
    REQUIRE(!(bindings.causes & ~bindings.read));
    REQUIRE(outcome != WSAG_UNDEFINED || bindings.read & ~bindings.defined);
    const wsag_expression_t *bound = wsag_expression_bound(&slot, expression, "<=", fuzz_pool);
    if (bound)
        wsag_expression_evaluate(&(wsag_value_t){0}, bound, &bindings);
    return outcome ? apr_psprintf(fuzz_pool, "failure %d", outcome)
                   : wsag_value_format(&result, type, fuzz_pool);
}

/* A longer form of an expression may pass a limit, but may not mean something else. */
static void require_same(const char *form, const char *text, wsag_type_t type,
                         const wsag_value_t *values, const char *expected)
{
    const char *result = result_of(apr_psprintf(fuzz_pool, form, text), type, values);
    if (result)
        REQUIRE_TEXT(result, expected);
}

void fuzz_expressions(const char *input, WSAG_UNUSED size_t size)
{
    const char *text = fuzz_take_line(&input);
    wsag_value_t values[WSAG_COUNT(names)] = {0};
    for (wsag_type_t type = 0; type < WSAG_TYPE_COUNT; type++) {
        if (!*input ||
            !ACCEPTS(wsag_value_parse(&values[type], type, fuzz_take_line(&input), FUZZ_NOW)))
            REQUIRE_OK(wsag_value_parse(&values[type], type, defaults[type], FUZZ_NOW));
    }
    for (wsag_type_t type = 0; type < WSAG_TYPE_COUNT; type++) {
        const char *result = result_of(text, type, values);
        if (result)
            require_same("(%s)", text, type, values, result);
        if (result && type == WSAG_TYPE_BOOLEAN)
            require_same("false or not not (%s) and true", text, type, values, result);
        if (result && type == WSAG_TYPE_NUMBER)
            require_same("true ? -(-(%s)) : 0", text, type, values, result);
    }
}
