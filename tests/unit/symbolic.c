/* The solver's reading of an expression is held to the evaluator's. */
#include "lint/symbolic.h"
#include "base/clock.h"
#include "base/text.h"
#include "tests/unit/harness.h"

enum {
    TEXT_SLOT = 3,
    SLOTS
};

static wsag_error_t *resolve(int *slot, wsag_type_t *type, WSAG_UNUSED void *scope,
                             const char *name, WSAG_UNUSED const wsag_aggregate_t *aggregate)
{
    *slot = *name - 'a';
    *type = *slot == TEXT_SLOT ? WSAG_TYPE_STRING : WSAG_TYPE_NUMBER;
    return NULL;
}

/* In a shape, N stands for a number and B for a boolean. The first three have neither. */
static const char *const numbers[] = {
    "a",         "b",         "c",        "2",           "0.5",
    "(N + N)",   "(N - N)",   "(N * N)",  "(N / N)",     "(N % N)",
    "(-N)",      "abs(N)",    "floor(N)", "ceil(N)",     "round(N)",
    "min(N, N)", "max(N, N)", "size(d)",  "(B ? N : N)", "tiers(N, lt N: N, eq N: N)"};
static const char *const booleans[] = {
    "(a < b)",   "(d == 'on')",   "(d =~ 'o.+')",      "empty(d)",          "(N == N)",
    "(N != N)",  "(N <= N)",      "(N > N)",           "(N >= N)",          "(!B)",
    "(B and B)", "(B or B)",      "(B implies B)",     "(B == B)",          "(B ? B : B)",
    "exists(N)", "(N in [N, N))", "(N not in {N, N})", "(d in {'', 'off'})"};

static void grow(wsag_text_t *text, bool is_boolean, int depth)
{
    size_t count = !depth ? 3 : is_boolean ? WSAG_COUNT(booleans) : WSAG_COUNT(numbers);
    for (const char *at = (is_boolean ? booleans : numbers)[test_random(count)]; *at; at++) {
        if (*at == 'N' || *at == 'B')
            grow(text, *at == 'B', depth - 1);
        else
            wsag_text_add_bytes(text, at, 1);
    }
}

static void compare(wsag_logic_t *logic, const char *text, wsag_type_t type)
{
    static const char *const words[] = {"", "on", "off", "up"};
    const wsag_expression_t *expression;
    wsag_error_t *err = wsag_expression_compile(&expression, text, type, resolve, NULL, test_pool);
    if (err && strstr(err->message, "never reached")) {
        wsag_error_clear(err);
        return;
    }
    ASSERT_OK(err);
    wsag_value_t values[SLOTS], expected;
    Z3_ast slots[SLOTS];
    for (int i = 0; i < SLOTS; i++) {
        values[i].number = (wsag_number_t){(int)test_random(15) - 7, 2};
        if (i == TEXT_SLOT)
            values[i].string = words[test_random(WSAG_COUNT(words))];
        slots[i] = wsag_logic_constant(logic, &values[i],
                                       i == TEXT_SLOT ? WSAG_TYPE_STRING : WSAG_TYPE_NUMBER);
    }
    wsag_outcome_t outcome = wsag_expression_evaluate(
        &expected, expression, &(wsag_bindings_t){.values = values, .defined = ~UINT64_C(0)});
    wsag_interpreter_t interpreter = wsag_interpreter_make(logic);
    wsag_symbolic_t found = wsag_symbolic_run(&interpreter, expression, slots);
    wsag_interpreter_finish(&interpreter);
    Z3_ast disagrees = found.defined;
    if (outcome == WSAG_EVALUATED)
        disagrees = Z3_mk_not(
            logic->z3, wsag_logic_and(logic, found.defined,
                                      Z3_mk_eq(logic->z3, found.value,
                                               wsag_logic_constant(logic, &expected, type))));
    wsag_solver_answer_t answer =
        wsag_logic_ask(logic, (wsag_solver_question_t){.goal = disagrees});
    ASSERT_TEXT(answer.possible == Z3_L_FALSE ? "" : text, "");
}

static void the_solver_agrees_with_the_evaluator(void)
{
    wsag_logic_t *logic = wsag_logic_make(WSAG_HOUR, test_pool);
    for (int i = 0; i < 400; i++) {
        wsag_text_t *text = wsag_text_make(200, test_pool);
        grow(text, i % 2, 1 + i % 3);
        compare(logic, text->data, i % 2 ? WSAG_TYPE_BOOLEAN : WSAG_TYPE_NUMBER);
    }
}

CU_TestInfo tests[] = {TEST(the_solver_agrees_with_the_evaluator), CU_TEST_INFO_NULL};
