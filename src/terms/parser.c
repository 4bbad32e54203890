/* Parses by precedence, checks types and writes steps, in one pass. */
#include "terms/parser.h"
#include "base/text.h"

typedef enum precedence_t {
    CONDITIONAL,
    IMPLICATION,
    DISJUNCTION,
    CONJUNCTION,
    EQUALITY,
    ORDER,
    SUM,
    PRODUCT,
    PREFIX,
} precedence_t;

/* Parses what follows `sign`, down to `precedence`, and joins it to `left`. */
typedef wsag_error_t *infix_fn(wsag_parser_t *parser, wsag_operand_t *left,
                               const wsag_token_t *sign, precedence_t precedence);

static wsag_error_t *parse(wsag_parser_t *parser, wsag_operand_t *operand, precedence_t weakest);

wsag_error_t *wsag_parser_locate(wsag_error_t *err, const wsag_parser_t *parser,
                                 const wsag_token_t *token)
{
    if (!err)
        return NULL;
    int position = 1;
    for (const char *at = parser->text; at < token->start; at++)
        position += (*at & 0xc0) != 0x80;
    return wsag_error_wrapf(err, "position %d", position);
}

const char *wsag_parser_quote(const wsag_parser_t *parser, const wsag_token_t *token)
{
    if (token->kind == WSAG_TOKEN_END)
        return "the end";
    const char *written =
        apr_pstrmemdup(parser->pool, token->start, (size_t)(token->end - token->start));
    return apr_pstrcat(parser->pool, "'", wsag_printable(written, 40, parser->pool), "'", NULL);
}

wsag_error_t *wsag_parser_expected(const wsag_parser_t *parser, const char *what)
{
    return WSAG_REFUSE(parser, &parser->token, "expected %s, found %s", what,
                       wsag_parser_quote(parser, &parser->token));
}

wsag_error_t *wsag_parser_advance(wsag_parser_t *parser)
{
    wsag_error_t *err = wsag_token_read(&parser->token, parser->token.end, parser->pool);
    return wsag_parser_locate(err, parser, &parser->token);
}

wsag_error_t *wsag_parser_skip(wsag_parser_t *parser, const char *symbol)
{
    if (!wsag_token_is(&parser->token, symbol))
        return wsag_parser_expected(parser, apr_psprintf(parser->pool, "'%s'", symbol));
    return wsag_parser_advance(parser);
}

wsag_instruction_t *wsag_parser_step(wsag_parser_t *parser, wsag_action_t action,
                                     const wsag_operand_t *operand)
{
    wsag_instruction_t *step = apr_array_push(parser->steps);
    *step = (wsag_instruction_t){
        .action = action, .target = (short)operand->target, .type = (short)operand->type};
    return step;
}

int wsag_parser_jump(wsag_parser_t *parser, wsag_action_t action, const wsag_operand_t *tested)
{
    wsag_parser_step(parser, action, tested);
    return parser->steps->nelts - 1;
}

void wsag_parser_land(wsag_parser_t *parser, int jump)
{
    APR_ARRAY_IDX(parser->steps, jump, wsag_instruction_t).destination = parser->steps->nelts;
}

wsag_error_t *wsag_parser_apply(wsag_parser_t *parser, wsag_operand_t *left,
                                const wsag_token_t *sign, wsag_type_t right)
{
    wsag_apply_fn *apply = wsag_operation_find(&left->type, sign->text, left->type, right);
    if (!apply && right == WSAG_NO_OPERAND)
        return WSAG_REFUSE(parser, sign, "%s does not take one %s", wsag_parser_quote(parser, sign),
                           wsag_type_names[left->type]);
    if (!apply)
        return WSAG_REFUSE(parser, sign, "%s does not take a %s and a %s",
                           wsag_parser_quote(parser, sign), wsag_type_names[left->type],
                           wsag_type_names[right]);
    wsag_parser_step(parser, right == WSAG_NO_OPERAND ? WSAG_STEP_APPLY_ALONE : WSAG_STEP_APPLY,
                     left)
        ->apply = apply;
    return NULL;
}

static void negate(wsag_parser_t *parser, wsag_operand_t *operand)
{
    wsag_parser_step(parser, WSAG_STEP_APPLY_ALONE, operand)->apply =
        wsag_operation_find(&operand->type, "!", WSAG_TYPE_BOOLEAN, WSAG_NO_OPERAND);
}

static wsag_error_t *need_boolean(const wsag_parser_t *parser, const wsag_operand_t *operand,
                                  const wsag_token_t *sign)
{
    if (operand->type == WSAG_TYPE_BOOLEAN)
        return NULL;
    return WSAG_REFUSE(parser, sign, "%s needs a boolean, not a %s",
                       wsag_parser_quote(parser, sign), wsag_type_names[operand->type]);
}

static wsag_error_t *parse_operation(wsag_parser_t *parser, wsag_operand_t *left,
                                     const wsag_token_t *sign, precedence_t precedence)
{
    wsag_operand_t right = {.target = left->target + 1};
    WSAG_TRY(parse(parser, &right, precedence));
    return wsag_parser_apply(parser, left, sign, right.type);
}

/* The right side is skipped where the left decides. "a implies b" runs as "!a || b". */
static wsag_error_t *parse_connective(wsag_parser_t *parser, wsag_operand_t *left,
                                      const wsag_token_t *sign, precedence_t precedence)
{
    WSAG_TRY(need_boolean(parser, left, sign));
    bool implies = wsag_token_is(sign, "implies");
    if (implies)
        negate(parser, left);
    int decided = wsag_parser_jump(
        parser, wsag_token_is(sign, "&&") ? WSAG_STEP_JUMP_IF_FALSE : WSAG_STEP_JUMP_IF_TRUE, left);
    wsag_operand_t right = {.target = left->target + 1};
    WSAG_TRY(parse(parser, &right, precedence));
    wsag_parser_step(parser, implies ? WSAG_STEP_JOIN_BRANCH : WSAG_STEP_JOIN_SIDES, left);
    wsag_parser_land(parser, decided);
    return need_boolean(parser, &right, sign);
}

static wsag_error_t *parse_conditional(wsag_parser_t *parser, wsag_operand_t *left,
                                       const wsag_token_t *sign, precedence_t precedence)
{
    WSAG_TRY(need_boolean(parser, left, sign));
    wsag_operand_t then = {.target = left->target + 1}, otherwise = then;
    int unmet = wsag_parser_jump(parser, WSAG_STEP_JUMP_IF_FALSE, left);
    WSAG_TRY(parse(parser, &then, precedence));
    int done = wsag_parser_jump(parser, WSAG_STEP_JUMP, left);
    wsag_parser_land(parser, unmet);
    WSAG_TRY(wsag_parser_skip(parser, ":"));
    WSAG_TRY(parse(parser, &otherwise, precedence));
    wsag_parser_land(parser, done);
    wsag_parser_step(parser, WSAG_STEP_JOIN_BRANCH, left);
    left->type = then.type;
    if (otherwise.type != then.type)
        return WSAG_REFUSE(parser, sign, "'?' chooses between a %s and a %s",
                           wsag_type_names[then.type], wsag_type_names[otherwise.type]);
    return NULL;
}

static wsag_error_t *parse_in(wsag_parser_t *parser, wsag_operand_t *left, const wsag_token_t *sign,
                              WSAG_UNUSED precedence_t precedence)
{
    if (wsag_token_is(sign, "in"))
        return wsag_parse_membership(parser, left, sign);
    wsag_token_t in = parser->token;
    WSAG_TRY(wsag_parser_skip(parser, "in"));
    WSAG_TRY(wsag_parse_membership(parser, left, &in));
    negate(parser, left);
    return NULL;
}

static wsag_error_t *parse_match(wsag_parser_t *parser, wsag_operand_t *left,
                                 const wsag_token_t *sign, WSAG_UNUSED precedence_t precedence)
{
    WSAG_TRY(wsag_parse_match(parser, left, sign));
    if (wsag_token_is(sign, "!~"))
        negate(parser, left);
    return NULL;
}

static wsag_error_t *parse_share(wsag_parser_t *parser, wsag_operand_t *left,
                                 const wsag_token_t *sign, precedence_t precedence)
{
    wsag_token_t times = *sign;
    times.text = "*";
    return parse_operation(parser, left, &times, precedence);
}

/* An operator whose right side has its own precedence groups to the right. */
static const struct infix_t {
    const char *symbol;
    precedence_t own, right;
    infix_fn *parse_rest;
} infixes[] = {
    {"?", CONDITIONAL, CONDITIONAL, parse_conditional},
    {"implies", IMPLICATION, IMPLICATION, parse_connective},
    {"||", DISJUNCTION, CONJUNCTION, parse_connective},
    {"&&", CONJUNCTION, EQUALITY, parse_connective},
    {"==", EQUALITY, ORDER, parse_operation},
    {"!=", EQUALITY, ORDER, parse_operation},
    {"<", ORDER, SUM, parse_operation},
    {"<=", ORDER, SUM, parse_operation},
    {">", ORDER, SUM, parse_operation},
    {">=", ORDER, SUM, parse_operation},
    {"in", ORDER, SUM, parse_in},
    {"!", ORDER, SUM, parse_in},
    {"=~", ORDER, SUM, parse_match},
    {"!~", ORDER, SUM, parse_match},
    {"+", SUM, PRODUCT, parse_operation},
    {"-", SUM, PRODUCT, parse_operation},
    {"*", PRODUCT, PREFIX, parse_operation},
    {"of", PRODUCT, PREFIX, parse_share},
    {"/", PRODUCT, PREFIX, parse_operation},
    {"%", PRODUCT, PREFIX, parse_operation},
};

static const struct infix_t *find_infix(const wsag_token_t *token, precedence_t weakest)
{
    for (size_t i = 0; token->text && i < WSAG_COUNT(infixes); i++) {
        if (infixes[i].own >= weakest && wsag_token_is(token, infixes[i].symbol))
            return &infixes[i];
    }
    return NULL;
}

static wsag_error_t *parse_name(wsag_parser_t *parser, wsag_operand_t *operand,
                                const wsag_token_t *name)
{
    if (wsag_token_is(&parser->token, "("))
        return wsag_parse_call(parser, operand, name);
    int *slot = &wsag_parser_step(parser, WSAG_STEP_VARIABLE, operand)->slot;
    return wsag_parser_locate(
        parser->resolve(slot, &operand->type, parser->scope, name->text, NULL), parser, name);
}

static wsag_error_t *parse_operand(wsag_parser_t *parser, wsag_operand_t *operand)
{
    wsag_token_t first = parser->token;
    bool is_prefix = wsag_token_is(&first, "-") || wsag_token_is(&first, "!");
    if (first.kind != WSAG_TOKEN_LITERAL && first.kind != WSAG_TOKEN_NAME && !is_prefix &&
        !wsag_token_is(&first, "("))
        return wsag_parser_expected(parser, "a value");
    WSAG_TRY(wsag_parser_advance(parser));
    if (first.kind == WSAG_TOKEN_NAME)
        return parse_name(parser, operand, &first);
    if (first.kind == WSAG_TOKEN_LITERAL) {
        operand->type = first.type;
        wsag_parser_step(parser, WSAG_STEP_CONSTANT, operand)->constant = first.value;
        return NULL;
    }
    WSAG_TRY(parse(parser, operand, is_prefix ? PREFIX : CONDITIONAL));
    return is_prefix ? wsag_parser_apply(parser, operand, &first, WSAG_NO_OPERAND)
                     : wsag_parser_skip(parser, ")");
}

static wsag_error_t *parse(wsag_parser_t *parser, wsag_operand_t *operand, precedence_t weakest)
{
    if (++parser->depth > WSAG_EXPRESSION_MAX_DEPTH)
        return wsag_parser_locate(
            wsag_errorf(WSAG_ERR_LIMIT, "nested more than %d deep", WSAG_EXPRESSION_MAX_DEPTH),
            parser, &parser->token);
    WSAG_TRY(parse_operand(parser, operand));
    for (const struct infix_t *infix; (infix = find_infix(&parser->token, weakest));) {
        wsag_token_t sign = parser->token;
        WSAG_TRY(wsag_parser_advance(parser));
        WSAG_TRY(infix->parse_rest(parser, operand, &sign, infix->right));
    }
    parser->depth--;
    return NULL;
}

wsag_error_t *wsag_parser_expression(wsag_parser_t *parser, wsag_operand_t *operand, int skipped)
{
    parser->depth += skipped;
    WSAG_TRY(parse(parser, operand, CONDITIONAL));
    parser->depth -= skipped;
    return NULL;
}

wsag_error_t *wsag_expression_compile(const wsag_expression_t **expression, const char *text,
                                      wsag_type_t type, wsag_resolve_fn *resolve, void *scope,
                                      apr_pool_t *pool)
{
    if (strlen(text) > WSAG_EXPRESSION_MAX_BYTES)
        return wsag_errorf(WSAG_ERR_LIMIT, "the expression is longer than %d bytes",
                           WSAG_EXPRESSION_MAX_BYTES);
    wsag_parser_t parser = {.text = text,
                            .token.end = text,
                            .steps = apr_array_make(pool, 4, sizeof(wsag_instruction_t)),
                            .resolve = resolve,
                            .scope = scope,
                            .pool = pool};
    WSAG_TRY(wsag_parser_advance(&parser));
    wsag_token_t first = parser.token;
    wsag_operand_t whole = {0};
    WSAG_TRY(parse(&parser, &whole, CONDITIONAL));
    if (parser.token.kind != WSAG_TOKEN_END)
        return wsag_parser_expected(&parser, "an operator");
    if (whole.type != type)
        return WSAG_REFUSE(&parser, &first, "the result is a %s, where a %s is needed",
                           wsag_type_names[whole.type], wsag_type_names[type]);
    wsag_expression_t compiled = {(const wsag_instruction_t *)parser.steps->elts,
                                  parser.steps->nelts};
    *expression = apr_pmemdup(pool, &compiled, sizeof compiled);
    return NULL;
}
