/* Parses ranges, sets, tiers, functions and statistics over windows. */
#include <strings.h>

#include <apr_lib.h>

#include "terms/parser.h"
#include "terms/pattern.h"

static const char *const statistics[] = {
    [WSAG_STATISTIC_AVG] = "avg",     [WSAG_STATISTIC_MIN] = "min",
    [WSAG_STATISTIC_MAX] = "max",     [WSAG_STATISTIC_SUM] = "sum",
    [WSAG_STATISTIC_COUNT] = "count", [WSAG_STATISTIC_BREACHES] = "breaches",
    [WSAG_STATISTIC_RATIO] = "ratio",
};

static bool comes(const wsag_parser_t *parser, const char *symbol)
{
    return wsag_token_is(&parser->token, symbol);
}

static void land_all(wsag_parser_t *parser, const apr_array_header_t *jumps)
{
    for (int i = 0; i < jumps->nelts; i++)
        wsag_parser_land(parser, APR_ARRAY_IDX(jumps, i, int));
}

/* Compare a copy of `subject` with what comes next; the answer is in the register after it. */
static wsag_error_t *compare_with_next(wsag_parser_t *parser, const wsag_operand_t *subject,
                                       wsag_token_t sign, const char *(*symbol_of)(wsag_token_t))
{
    wsag_operand_t copy = {subject->target + 1, subject->type};
    wsag_operand_t other = {.target = subject->target + 2};
    wsag_parser_step(parser, WSAG_STEP_COPY, subject);
    WSAG_TRY(wsag_parser_expression(parser, &other, 1));
    if (symbol_of)
        sign.text = symbol_of(parser->token);
    return wsag_parser_apply(parser, &copy, &sign, other.type);
}

static const char *upper_bound(wsag_token_t closing)
{
    return wsag_token_is(&closing, "]") ? "<=" : "<";
}

static wsag_error_t *parse_range(wsag_parser_t *parser, const wsag_operand_t *subject,
                                 wsag_token_t sign)
{
    sign.text = comes(parser, "[") ? ">=" : ">";
    WSAG_TRY(wsag_parser_advance(parser));
    WSAG_TRY(compare_with_next(parser, subject, sign, NULL));
    wsag_operand_t answer = {.target = subject->target + 1};
    int below = wsag_parser_jump(parser, WSAG_STEP_JUMP_IF_FALSE, &answer);
    WSAG_TRY(wsag_parser_skip(parser, ","));
    WSAG_TRY(compare_with_next(parser, subject, sign, upper_bound));
    wsag_parser_land(parser, below);
    if (!comes(parser, "]") && !comes(parser, ")"))
        return wsag_parser_expected(parser, "']' or ')' to end the range (a set goes in braces)");
    return wsag_parser_advance(parser);
}

static wsag_error_t *parse_set(wsag_parser_t *parser, const wsag_operand_t *subject,
                               wsag_token_t sign)
{
    const char *closing = comes(parser, "[") ? "]" : "}";
    apr_array_header_t *found = apr_array_make(parser->pool, 4, sizeof(int));
    wsag_operand_t answer = {.target = subject->target + 1};
    sign.text = "==";
    do {
        WSAG_TRY(wsag_parser_advance(parser));
        WSAG_TRY(compare_with_next(parser, subject, sign, NULL));
        APR_ARRAY_PUSH(found, int) = wsag_parser_jump(parser, WSAG_STEP_JUMP_IF_TRUE, &answer);
    } while (comes(parser, ","));
    land_all(parser, found);
    return wsag_parser_skip(parser, closing);
}

wsag_error_t *wsag_parse_membership(wsag_parser_t *parser, wsag_operand_t *left,
                                    const wsag_token_t *sign)
{
    if (!comes(parser, "{") && !comes(parser, "[") && !comes(parser, "("))
        return wsag_parser_expected(parser, "a range like [1, 5) or a set like {1, 2}");
    WSAG_TRY((comes(parser, "{") ? parse_set : parse_range)(parser, left, *sign));
    wsag_parser_step(parser, WSAG_STEP_JOIN_BRANCH, left);
    left->type = WSAG_TYPE_BOOLEAN;
    return NULL;
}

/* A pattern matches the whole string anyway, and XML Schema would read anchors as text. */
static const char *without_anchors(const char *pattern, apr_pool_t *pool)
{
    pattern += *pattern == '^';
    size_t size = strlen(pattern);
    size -= size && pattern[size - 1] == '$' && (size == 1 || pattern[size - 2] != '\\');
    return apr_pstrmemdup(pool, pattern, size);
}

static wsag_error_t *parse_pattern(wsag_parser_t *parser, const wsag_operand_t *subject,
                                   const wsag_token_t *sign)
{
    const wsag_token_t *token = &parser->token;
    if (token->kind != WSAG_TOKEN_LITERAL || token->type != WSAG_TYPE_STRING)
        return wsag_parser_expected(parser, "a pattern in quotes, or a list like [1, 2]");
    if (subject->type != WSAG_TYPE_STRING)
        return WSAG_REFUSE(parser, sign, "a pattern matches a string, not a %s",
                           wsag_type_names[subject->type]);
    xmlRegexp *pattern;
    const char *text = without_anchors(token->value.string, parser->pool);
    WSAG_TRY(wsag_parser_locate(wsag_pattern_compile(&pattern, text, parser->pool), parser, token));
    if (!pattern)
        return WSAG_REFUSE(parser, token, "this is not a pattern as XML Schema has them");
    wsag_operand_t untyped = {subject->target + 1, WSAG_NO_OPERAND};
    wsag_parser_step(parser, WSAG_STEP_CONSTANT, &untyped)->constant.pattern = pattern;
    wsag_parser_step(parser, WSAG_STEP_APPLY, subject)->apply = wsag_operation_match;
    return wsag_parser_advance(parser);
}

wsag_error_t *wsag_parse_match(wsag_parser_t *parser, wsag_operand_t *left,
                               const wsag_token_t *sign)
{
    if (parser->depth == WSAG_EXPRESSION_MAX_DEPTH) /* it needs the next register */
        return WSAG_REFUSE(parser, sign, "nested more than %d deep", WSAG_EXPRESSION_MAX_DEPTH);
    if (comes(parser, "[")) {
        WSAG_TRY(parse_set(parser, left, *sign));
        wsag_parser_step(parser, WSAG_STEP_JOIN_BRANCH, left);
    } else {
        WSAG_TRY(parse_pattern(parser, left, sign));
    }
    left->type = WSAG_TYPE_BOOLEAN;
    return NULL;
}

/* The side that the tiers so far have covered, up to `edge`: -1 below, 1 above, 0 if not known. */
typedef struct covered_t {
    int side;
    wsag_number_t edge;
} covered_t;

/* Tiers in the wrong order would pay the least for the worst failure. */
static wsag_error_t *check_reachable(covered_t *covered, const wsag_parser_t *parser,
                                     const wsag_token_t *sign, int first_step)
{
    const wsag_instruction_t *bound =
        &APR_ARRAY_IDX(parser->steps, first_step + 1, wsag_instruction_t);
    int side = (*sign->text == '>') - (*sign->text == '<');
    if (!side || parser->steps->nelts != first_step + 3 || bound->action != WSAG_STEP_CONSTANT)
        return NULL;
    if (side == covered->side &&
        side * wsag_number_compare(bound->constant.number, covered->edge) > 0)
        return WSAG_REFUSE(parser, sign,
                           "this tier is never reached, since the first that fits applies");
    *covered = (covered_t){side, bound->constant.number};
    return NULL;
}

static wsag_error_t *parse_tier_test(wsag_parser_t *parser, const wsag_operand_t *subject,
                                     covered_t *covered)
{
    wsag_token_t sign = parser->token;
    int first_step = parser->steps->nelts;
    if (!comes(parser, "<") && !comes(parser, "<=") && !comes(parser, ">") &&
        !comes(parser, ">=") && !comes(parser, "=="))
        return wsag_parser_expected(parser, "a tier like 'lt 99%: 25'");
    WSAG_TRY(wsag_parser_advance(parser));
    WSAG_TRY(compare_with_next(parser, subject, sign, NULL));
    WSAG_TRY(check_reachable(covered, parser, &sign, first_step));
    return wsag_parser_skip(parser, ":");
}

/* tiers(x, lt 1: a, lt 2: b) is x lt 1 ? a : x lt 2 ? b : 0. */
static wsag_error_t *parse_tiers(wsag_parser_t *parser, wsag_operand_t *operand)
{
    apr_array_header_t *done = apr_array_make(parser->pool, 4, sizeof(int));
    wsag_operand_t amount = {.target = operand->target + 1};
    covered_t covered = {0};
    do {
        WSAG_TRY(wsag_parser_skip(parser, ","));
        WSAG_TRY(parse_tier_test(parser, operand, &covered));
        int unmet = wsag_parser_jump(parser, WSAG_STEP_JUMP_IF_FALSE, &amount);
        wsag_token_t first = parser->token;
        WSAG_TRY(wsag_parser_expression(parser, &amount, 0));
        if (amount.type != WSAG_TYPE_NUMBER)
            return WSAG_REFUSE(parser, &first, "a tier gives a number, not a %s",
                               wsag_type_names[amount.type]);
        APR_ARRAY_PUSH(done, int) = wsag_parser_jump(parser, WSAG_STEP_JUMP, &amount);
        wsag_parser_land(parser, unmet);
    } while (comes(parser, ","));
    wsag_parser_step(parser, WSAG_STEP_CONSTANT, &amount)->constant.number = wsag_number_whole(0);
    land_all(parser, done);
    wsag_parser_step(parser, WSAG_STEP_JOIN_BRANCH, operand);
    operand->type = WSAG_TYPE_NUMBER;
    return wsag_parser_skip(parser, ")");
}

/* Percentiles are named p50, p99.9 and so on. */
static bool find_statistic(wsag_aggregate_t *aggregate, const char *name)
{
    for (size_t i = 0; i < WSAG_COUNT(statistics); i++) {
        aggregate->statistic = (wsag_statistic_t)i;
        if (strcasecmp(name, statistics[i]) == 0)
            return true;
    }
    wsag_number_t *share = &aggregate->share;
    const char *rest = name + 1;
    aggregate->statistic = WSAG_STATISTIC_PERCENTILE;
    return apr_tolower(*name) == 'p' && wsag_number_scan(share, &rest) && !*rest &&
           share->numerator > 0 && share->denominator <= 1000000 &&
           wsag_number_compare(*share, wsag_number_whole(100)) <= 0 &&
           wsag_number_divide(share, *share, wsag_number_whole(100));
}

static wsag_error_t *parse_window(wsag_parser_t *parser, wsag_periods_t *window)
{
    const wsag_token_t *token = &parser->token;
    *window = (wsag_periods_t){WSAG_PERIOD_SPAN, 0};
    bool is_length = token->kind == WSAG_TOKEN_LITERAL && token->type == WSAG_TYPE_DURATION &&
                     wsag_number_to_millionths(&window->count, token->value.number) &&
                     window->count > 0 && window->count < WSAG_NEVER;
    if (!is_length && !(token->kind == WSAG_TOKEN_NAME && wsag_period_named(window, token->text)))
        return wsag_parser_expected(parser, "a length like 5m, or day, week, month or agreement");
    return wsag_parser_advance(parser);
}

static bool takes(wsag_statistic_t statistic, wsag_type_t type)
{
    if (statistic == WSAG_STATISTIC_BREACHES || statistic == WSAG_STATISTIC_RATIO)
        return type == WSAG_TYPE_BOOLEAN;
    return statistic == WSAG_STATISTIC_COUNT || type == WSAG_TYPE_NUMBER ||
           type == WSAG_TYPE_DURATION;
}

/* The steps from `first_step` on give one sample's value. They move into the aggregate. */
static wsag_error_t *parse_aggregate(wsag_parser_t *parser, wsag_operand_t *operand,
                                     const wsag_token_t *name, wsag_aggregate_t *aggregate,
                                     int first_step)
{
    if (!takes(aggregate->statistic, operand->type))
        return WSAG_REFUSE(parser, name, "%s does not take a %s", wsag_parser_quote(parser, name),
                           wsag_type_names[operand->type]);
    aggregate->type = operand->type;
    aggregate->of = wsag_steps_cut((const wsag_instruction_t *)parser->steps->elts, first_step,
                                   parser->steps->nelts, operand->target, parser->pool);
    parser->steps->nelts = first_step;
    WSAG_TRY(wsag_parser_advance(parser));
    WSAG_TRY(parse_window(parser, &aggregate->window));
    const char *written =
        apr_pstrmemdup(parser->pool, name->start, (size_t)(parser->token.end - name->start));
    WSAG_TRY(wsag_parser_skip(parser, ")"));
    int *slot = &wsag_parser_step(parser, WSAG_STEP_VARIABLE, operand)->slot;
    return wsag_parser_locate(
        parser->resolve(slot, &operand->type, parser->scope, written, aggregate), parser, name);
}

/* f(a, b, c) is f(f(a, b), c). */
static wsag_error_t *parse_arguments(wsag_parser_t *parser, wsag_operand_t *operand,
                                     const wsag_token_t *name)
{
    if (comes(parser, ")"))
        WSAG_TRY(wsag_parser_apply(parser, operand, name, WSAG_NO_OPERAND));
    while (comes(parser, ",")) {
        wsag_operand_t next = {.target = operand->target + 1};
        WSAG_TRY(wsag_parser_advance(parser));
        WSAG_TRY(wsag_parser_expression(parser, &next, 0));
        WSAG_TRY(wsag_parser_apply(parser, operand, name, next.type));
        APR_ARRAY_IDX(parser->steps, parser->steps->nelts - 1, wsag_instruction_t).action =
            WSAG_STEP_PICK;
    }
    return wsag_parser_skip(parser, ")");
}

wsag_error_t *wsag_parse_call(wsag_parser_t *parser, wsag_operand_t *operand,
                              const wsag_token_t *name)
{
    wsag_aggregate_t aggregate = {0};
    bool is_statistic = find_statistic(&aggregate, name->text);
    bool is_function = wsag_operation_exists(name->text);
    bool is_tiers = wsag_token_is(name, "tiers");
    if (!is_statistic && !is_function && !is_tiers)
        return WSAG_REFUSE(parser, name, "unknown function %s", wsag_parser_quote(parser, name));
    int first_step = parser->steps->nelts;
    WSAG_TRY(wsag_parser_advance(parser));
    WSAG_TRY(wsag_parser_expression(parser, operand, 0));
    if (is_statistic && comes(parser, "over"))
        return parse_aggregate(parser, operand, name, &aggregate, first_step);
    if (is_tiers)
        return parse_tiers(parser, operand);
    return is_function ? parse_arguments(parser, operand, name)
                       : wsag_parser_expected(parser, "'over' and a window");
}
