#include "terms/expression.h"

#include "base/text.h"
#include "tests/unit/harness.h"

static const char *const names[] = {"x", "state", "wait", "start", "missing"};
static const wsag_type_t types[] = {WSAG_TYPE_NUMBER, WSAG_TYPE_STRING, WSAG_TYPE_DURATION,
                                    WSAG_TYPE_TIME, WSAG_TYPE_NUMBER};

static wsag_error_t *resolve(int *slot, wsag_type_t *type, WSAG_UNUSED void *scope,
                             const char *name, WSAG_UNUSED const wsag_aggregate_t *aggregate)
{
    *slot = wsag_name_index(name, names, WSAG_COUNT(names));
    if (*slot < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "unknown variable %s", name);
    *type = types[*slot];
    return NULL;
}

static wsag_error_t *compile(const char *text, wsag_type_t type)
{
    const wsag_expression_t *expression;
    return wsag_expression_compile(&expression, text, type, resolve, NULL, test_pool);
}

static wsag_outcome_t evaluate(wsag_value_t *result, const char *text, wsag_type_t type)
{
    static const char *const given[] = {"-2.5", "Ready", "PT90S", "2030-01-01T00:00:00Z"};
    wsag_value_t values[WSAG_COUNT(given)];
    for (size_t i = 0; i < WSAG_COUNT(given); i++)
        ASSERT_OK(wsag_value_parse(&values[i], types[i], given[i], 0));
    wsag_bindings_t bindings = {.values = values, .defined = WSAG_SLOT_BIT(WSAG_COUNT(given)) - 1};
    const wsag_expression_t *expression;
    ASSERT_OK(wsag_expression_compile(&expression, text, type, resolve, NULL, test_pool));
    return wsag_expression_evaluate(result, expression, &bindings);
}

static void check(const char *text, wsag_type_t type, const char *expected)
{
    static const char *const failures[] = {[WSAG_UNDEFINED] = "undefined",
                                           [WSAG_DIVISION_BY_ZERO] = "division by zero",
                                           [WSAG_OVERFLOW] = "overflow"};
    wsag_value_t result;
    wsag_outcome_t outcome = evaluate(&result, text, type);
    const char *actual = outcome ? failures[outcome] : wsag_value_format(&result, type, test_pool);
    ASSERT_TEXT(apr_pstrcat(test_pool, text, " gives ", actual, NULL),
                apr_pstrcat(test_pool, text, " gives ", expected, NULL));
}

static void arithmetic_is_exact(void)
{
    static const char *const cases[][2] = {
        {"0.1 + 0.2", "0.3"},
        {"3 * 2.75", "8.25"},
        {"size(state) + size('\u00e9') + `x`", "3.5"},
        {"state =~ '^R\\w+$' and state !~ 'ead' and x =~ [1, -2.5] ? 1 : 0", "1"},
        {"empty(state) or not exists(x) or state !~ ['Ready'] ? 1 : 0", "0"},
        {"exists(missing) ? 1 : 0", "undefined"},
        {"1 / 3 * 3", "1"},
        {"2 / -6", "-1/3"},
        {"-7 mod 2", "-1"},
        {"1.5e3 + .5 + 2E-2", "1500.52"},
        {"1.000000000000000000000000000000000000000000000000", "1"},
        {"round(2.5) + round(3.5) + round(x)", "4"},
        {"floor(x) * 10 + ceil(x)", "-32"},
        {"MIN(3, abs(x), 4)", "2.5"},
        {"wait / 1m", "1.5"},
        {"99.9% - 7%2 + 7 % 4", "2.999"},
        {"10% of 50 + 50% OF wait / 1s", "50"},
        {"1.5GiB / 512mb + 1KiB + 1B", "1028"},
        {"tiers(x, lt -5: 9, le -2.5: 4 + 1, lt 0: 1)", "5"},
        {"1 + tiers(wait, ge 1h: 9, gt 90s: 1)", "1"},
        {"tiers(state, eq 'Gone': missing, eq 'Ready': x lt 0 ? 2 : 3)", "2"},
        {"1e30 / 1e30 * 1e30 / 1e29", "10"},
        {"1e38 * 10", "overflow"},
        {"1e38 + 1e38", "overflow"},
        {"1e-38 / 10", "overflow"},
        {"1 / (x + 2.5)", "division by zero"},
        {"1 % 0", "division by zero"},
        {"x + missing", "undefined"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        check(cases[i][0], WSAG_TYPE_NUMBER, cases[i][1]);
}

static void times_durations_and_strings(void)
{
    check("1h30m - 2 * wait + 500ms", WSAG_TYPE_DURATION, "1h27m0.5s");
    check("start + 1d", WSAG_TYPE_TIME, "2030-01-02T00:00:00Z");
    check("start - (start - wait) == 1.5m", WSAG_TYPE_BOOLEAN, "true");
    check("state eq 'Ready'\r\n\tAND state ne \"ready\"", WSAG_TYPE_BOOLEAN, "true");
    check("x lt 0 ? 'it\\'s' : state", WSAG_TYPE_STRING, "'it's'");
    check("1e37 / 7 < (1e37 + 1) / 7 and 1e37 / 77 > 1e37 / 78", WSAG_TYPE_BOOLEAN, "true");
    check("true or missing > 1", WSAG_TYPE_BOOLEAN, "true");
}

static void ranges_and_sets(void)
{
    static const char *const cases[][2] = {
        {"x in [-2.5, 0)", "true"},
        {"x in (-2.5, 0]", "false"},
        {"x + 2.5 in [-1, 0] and not (x + 2.5 in [-1, 0))", "true"},
        {"wait not in (1m, 2m)", "false"},
        {"state IN {'Gone', 'Ready'} == x in {1, 2, -5 / 2}", "true"},
        {"x in {1, missing}", "undefined"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        check(cases[i][0], WSAG_TYPE_BOOLEAN, cases[i][1]);
}

static void deep_forms_stay_within_the_registers(void)
{
    static const char *const forms[][2] = {{"true in {", "}"},
                                           {"0 < tiers(1, lt ((", ") ? 2 : 0): 3)"},
                                           {"false or (", ")"},
                                           {"true ? ", " : false"}};
    for (size_t i = 0; i < WSAG_COUNT(forms); i++) {
        const char *text = "true";
        wsag_error_t *err;
        for (wsag_value_t result; !(err = compile(text, WSAG_TYPE_BOOLEAN));
             text = apr_pstrcat(test_pool, forms[i][0], text, forms[i][1], NULL))
            CU_ASSERT(evaluate(&result, text, WSAG_TYPE_BOOLEAN) == WSAG_EVALUATED &&
                      result.boolean == true);
        ASSERT_FAILS(err, WSAG_ERR_LIMIT, "nested more than");
    }
}

static void faults_name_their_position(void)
{
    static const char *const cases[][2] = {
        {"", "position 1: expected a value, found the end"},
        {"x > y", "position 5: unknown variable y"},
        {"'é' == 1", "position 5: '==' does not take a string and a number"},
        {"wait gt 5", "position 6: 'gt' does not take a duration and a number"},
        {"x = 1", "position 3: unexpected '='; compare with == or eq"},
        {"(x > 1", "position 7: expected ')'"},
        {"x 1", "position 3: expected an operator"},
        {"x and true", "position 3: 'and' needs a boolean, not a number"},
        {"true ? 1 : 1s", "position 6: '?' chooses between a number and a duration"},
        {"length(state) > 1", "position 1: unknown function 'length'"},
        {"state =~ '('", "position 10: this is not a pattern"},
        {"state =~ '[a\x90\xa2\xd4\xdb]'", "position 10: this is not a pattern"},
        {"x =~ 'a'", "position 3: a pattern matches a string, not a number"},
        {"state =~ state", "position 10: expected a pattern in quotes"},
        {"`x", "position 1: the name has no closing `"},
        {"min(1) > 0", "position 1: 'min' does not take one number"},
        {"state == 'open", "position 10: the string has no closing quote"},
        {"wait < 5kg", "position 8: '5kg' needs units of time"},
        {"wait < 1h30", "position 8: '1h30' needs units of time"},
        {"x < 1e99999999999999", "position 5: the number has too many digits"},
        {"x in [1, 2, 3]",
         "position 11: expected ']' or ')' to end the range (a set goes in braces)"},
        {"x in {1, 2s}", "position 3: 'in' does not take a number and a duration"},
        {"tiers(x, lt 99: 1, lt 95: 2) > 0", "position 20: this tier is never reached"},
        {"ratio(x over day) > 0", "position 1: 'ratio' does not take a number"},
        {"avg(x) > 0", "position 6: expected 'over' and a window"},
        {"avg(x over year) > 0", "position 12: expected a length like 5m"},
        {"p101(x over 1h) > 0", "position 1: unknown function 'p101'"},
        {"x + 1", "position 1: the result is a number, where a boolean is needed"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        ASSERT_FAILS(compile(cases[i][0], WSAG_TYPE_BOOLEAN), WSAG_ERR_INVALID, cases[i][1]);
}

static const char *nested(const char *before, const char *after, int count)
{
    const char *text = "1";
    while (count--)
        text = apr_pstrcat(test_pool, before, text, after, NULL);
    return text;
}

static void size_and_nesting_are_bounded(void)
{
    check(nested("max(0,", ")", WSAG_EXPRESSION_MAX_DEPTH - 1), WSAG_TYPE_NUMBER, "1");
    ASSERT_FAILS(compile(nested("max(0,", ")", WSAG_EXPRESSION_MAX_DEPTH), WSAG_TYPE_NUMBER),
                 WSAG_ERR_LIMIT, "nested more than 64 deep");
    ASSERT_FAILS(compile(nested("-", "", 1000), WSAG_TYPE_NUMBER), WSAG_ERR_LIMIT, "nested");
    check(nested("", "+1", 2047), WSAG_TYPE_NUMBER, "2048");
    ASSERT_FAILS(compile(nested("", "+1", 2048), WSAG_TYPE_NUMBER), WSAG_ERR_LIMIT, "4096 bytes");
}

/* The model: a random expression beside its value, a fraction that is never reduced. Its depth
 * keeps the parts small. A boolean is 0 or 1. */
typedef struct sample_t {
    const char *text;
    int strength; /* of its outermost operator */
    __int128 top, bottom;
    wsag_outcome_t outcome;
} sample_t;

enum {
    CHOICE,
    IMPLIES,
    OR,
    AND,
    EQUALITY,
    ORDER,
    SUM,
    PRODUCT,
    ATOM
};

static const struct operator_t {
    char code;
    int strength;
    const char *spellings[2];
} arithmetic[] = {{'+', SUM, {"+", "+"}},
                  {'-', SUM, {"-", "-"}},
                  {'*', PRODUCT, {"*", "*"}},
                  {'/', PRODUCT, {"/", "div"}},
                  {'%', PRODUCT, {"%", "mod"}}},
  comparisons[] = {{'=', EQUALITY, {"==", "eq"}}, {'#', EQUALITY, {"!=", "ne"}},
                   {'<', ORDER, {"<", "lt"}},     {'[', ORDER, {"<=", "le"}},
                   {'>', ORDER, {">", "gt"}},     {']', ORDER, {">=", "ge"}}},
  connectives[] = {
      {'&', AND, {"&&", "and"}}, {'|', OR, {"||", "OR"}}, {'i', IMPLIES, {"implies", "implies"}}};

#define ANY(array) (&(array)[test_random(WSAG_COUNT(array))])

static const char *operand(sample_t sample, int strength)
{
    return sample.strength >= strength ? sample.text
                                       : apr_pstrcat(test_pool, "(", sample.text, ")", NULL);
}

static __int128 combine(char code, __int128 a, __int128 b)
{
    switch (code) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b < 0 ? -a : a;
    case '%':
        return b ? a % b : 0;
    case '=':
        return a == b;
    case '#':
        return a != b;
    case '<':
        return a < b;
    case '[':
        return a <= b;
    case '>':
        return a > b;
    case ']':
        return a >= b;
    case '&':
        return a && b;
    case '|':
        return a || b;
    default:
        return !a || b;
    }
}

static sample_t join(sample_t a, const struct operator_t *sign, sample_t b)
{
    bool to_right = sign->strength == IMPLIES;
    __int128 left = a.top * b.bottom, right = b.top * a.bottom;
    sample_t joined = {apr_psprintf(test_pool, "%s %s %s", operand(a, sign->strength + to_right),
                                    *ANY(sign->spellings), operand(b, sign->strength + !to_right)),
                       sign->strength, combine(sign->code, left, right),
                       sign->strength < SUM ? 1 : a.bottom * b.bottom,
                       a.outcome ? a.outcome : b.outcome};
    if (sign->code == '*')
        joined.top = a.top * b.top;
    if (sign->code == '/')
        joined.bottom = right < 0 ? -right : right;
    if (strchr("/%", sign->code) && !right && !joined.outcome)
        joined.outcome = WSAG_DIVISION_BY_ZERO;
    if (sign->strength <= AND && a.top == (sign->code == '|'))
        joined.outcome = a.outcome;
    return joined;
}

static sample_t any_boolean(int depth);

static sample_t any_number(int depth)
{
    static const sample_t atoms[] = {{"0", ATOM, 0, 1, 0},    {"1", ATOM, 1, 1, 0},
                                     {"7", ATOM, 7, 1, 0},    {"-3", ATOM, -3, 1, 0},
                                     {"0.1", ATOM, 1, 10, 0}, {"2.75", ATOM, 11, 4, 0},
                                     {"x", ATOM, -5, 2, 0},   {"-x", ATOM, 5, 2, 0}};
    if (!depth || !test_random(6))
        return test_random(40) ? *ANY(atoms) : (sample_t){"missing", ATOM, 0, 1, WSAG_UNDEFINED};
    sample_t a = any_number(depth - 1), b = any_number(depth - 1);
    if (test_random(6))
        return join(a, ANY(arithmetic), b);
    sample_t test = any_boolean(depth - 1), chosen = test.top ? a : b;
    return (sample_t){apr_psprintf(test_pool, "%s ? %s : %s", test.text, a.text, b.text), CHOICE,
                      chosen.top, chosen.bottom, test.outcome ? test.outcome : chosen.outcome};
}

static sample_t any_boolean(int depth)
{
    if (!depth)
        return test_random(2) ? (sample_t){"true", ATOM, 1, 1, 0}
                              : (sample_t){"false", ATOM, 0, 1, 0};
    bool compares = test_random(2);
    sample_t (*any)(int) = compares ? any_number : any_boolean;
    sample_t a = any(depth - 1), b = any(depth - 1);
    sample_t joined = join(a, compares ? ANY(comparisons) : ANY(connectives), b);
    if (test_random(5))
        return joined;
    return (sample_t){
        apr_pstrcat(test_pool, test_random(2) ? "!" : "not ", operand(joined, ATOM), NULL), ATOM,
        !joined.top, 1, joined.outcome};
}

static void agrees_with_the_model(void)
{
    int seen[WSAG_OVERFLOW + 1] = {0};
    for (int round = 0; round < 10000; round++) {
        bool is_number = round % 2;
        sample_t sample = is_number ? any_number(3) : any_boolean(4);
        wsag_value_t result;
        wsag_outcome_t outcome =
            evaluate(&result, sample.text, is_number ? WSAG_TYPE_NUMBER : WSAG_TYPE_BOOLEAN);
        bool agrees = outcome == sample.outcome;
        if (agrees && !outcome)
            agrees = is_number ? result.number.numerator * sample.bottom ==
                                     sample.top * result.number.denominator
                               : result.boolean == sample.top;
        ASSERT_TEXT(agrees ? "" : sample.text, "");
        seen[outcome]++;
    }
    CU_ASSERT(seen[WSAG_EVALUATED] > 5000 && seen[WSAG_UNDEFINED] && seen[WSAG_DIVISION_BY_ZERO]);
}

/* Exact results keep their remainders by a prime; one that wrapped around does not. */
static void large_numbers_are_exact_or_overflow(void)
{
    const __int128 prime = 1000000007;
    int overflows = 0, rounds = 5000;
    for (int round = 0; round < rounds; round++) {
        sample_t sample = {"1", ATOM, 1, 1, 0};
        for (int i = 0; i < 5; i++) {
            uint64_t whole = 1 + test_random(UINT64_C(1) << test_random(64));
            sample_t next = {apr_psprintf(test_pool, "%" APR_UINT64_T_FMT, whole), ATOM, whole, 1,
                             0};
            sample = join(sample, &arithmetic[test_random(4)], next);
            sample.top %= prime;
            sample.bottom %= prime;
        }
        wsag_value_t result;
        if (evaluate(&result, sample.text, WSAG_TYPE_NUMBER) == WSAG_OVERFLOW) {
            overflows++;
            continue;
        }
        __int128 difference = result.number.numerator % prime * sample.bottom -
                              result.number.denominator % prime * sample.top;
        ASSERT_TEXT(difference % prime ? sample.text : "", "");
    }
    CU_ASSERT(overflows > 0 && overflows < rounds / 2);
}

static void a_pattern_is_quick_to_compile(void)
{
    wsag_text_t *text = wsag_text_make(0, test_pool);
    wsag_text_add(text, "state =~ 'Ready\\\\??");
    for (int i = 1; i < 200; i++)
        wsag_text_add(text, "a?");
    check(apr_pstrcat(test_pool, text->data, "'", NULL), WSAG_TYPE_BOOLEAN, "true");
    ASSERT_FAILS(compile(apr_pstrcat(test_pool, text->data, "b*'", NULL), WSAG_TYPE_BOOLEAN),
                 WSAG_ERR_LIMIT, "position 10: a pattern has at most 200");
}

CU_TestInfo tests[] = {
    TEST(a_pattern_is_quick_to_compile),        TEST(arithmetic_is_exact),
    TEST(times_durations_and_strings),          TEST(ranges_and_sets),
    TEST(deep_forms_stay_within_the_registers), TEST(faults_name_their_position),
    TEST(size_and_nesting_are_bounded),         TEST(agrees_with_the_model),
    TEST(large_numbers_are_exact_or_overflow),  CU_TEST_INFO_NULL,
};
