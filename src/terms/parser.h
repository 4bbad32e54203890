/* What parser.c, which reads operators, shares with forms.c, which reads the longer forms. */
#ifndef WSAG_TERMS_PARSER_H
#define WSAG_TERMS_PARSER_H

#include "terms/lexer.h"
#include "terms/steps.h"

typedef struct wsag_parser_t {
    const char *text;
    wsag_token_t token; /* the first that is not yet parsed */
    int depth;
    apr_array_header_t *steps;
    wsag_resolve_fn *resolve;
    void *scope;
    apr_pool_t *pool;
} wsag_parser_t;

/** What has been parsed so far, and where its value will be. */
typedef struct wsag_operand_t {
    int target;
    wsag_type_t type;
} wsag_operand_t;

/** Parse a whole expression. It may go `skipped` registers higher than an operand here would. */
wsag_error_t *wsag_parser_expression(wsag_parser_t *parser, wsag_operand_t *operand, int skipped);

/** Put the token's position before the message. Passes NULL through. */
wsag_error_t *wsag_parser_locate(wsag_error_t *err, const wsag_parser_t *parser,
                                 const wsag_token_t *token);
#define WSAG_REFUSE(parser, token, ...)                                                            \
    wsag_parser_locate(wsag_errorf(WSAG_ERR_INVALID, __VA_ARGS__), parser, token)

const char *wsag_parser_quote(const wsag_parser_t *parser, const wsag_token_t *token);
wsag_error_t *wsag_parser_expected(const wsag_parser_t *parser, const char *what);
wsag_error_t *wsag_parser_advance(wsag_parser_t *parser);

/** Advance past `symbol`, which has to come next. */
wsag_error_t *wsag_parser_skip(wsag_parser_t *parser, const char *symbol);

/** The step is valid until the next is added. */
wsag_instruction_t *wsag_parser_step(wsag_parser_t *parser, wsag_action_t action,
                                     const wsag_operand_t *operand);

/** Returns what wsag_parser_land takes. */
int wsag_parser_jump(wsag_parser_t *parser, wsag_action_t action, const wsag_operand_t *tested);
void wsag_parser_land(wsag_parser_t *parser, int jump);

/** Apply the operation that `sign` names to `left` and the register after it. */
wsag_error_t *wsag_parser_apply(wsag_parser_t *parser, wsag_operand_t *left,
                                const wsag_token_t *sign, wsag_type_t right);

/** What follows "in": a range or a set. */
wsag_error_t *wsag_parse_membership(wsag_parser_t *parser, wsag_operand_t *left,
                                    const wsag_token_t *sign);

/** What follows "=~": a pattern in a string, or a set in square brackets. */
wsag_error_t *wsag_parse_match(wsag_parser_t *parser, wsag_operand_t *left,
                               const wsag_token_t *sign);

/** What follows a function's name. */
wsag_error_t *wsag_parse_call(wsag_parser_t *parser, wsag_operand_t *operand,
                              const wsag_token_t *name);

#endif
