/* wsag template lint, which only the program wsag-lint has. */
#include "lint/lint.h"
#include "cli/authoring.h"
#include "cli/output.h"

#define USUAL_LIMIT (20 * WSAG_SECOND)

static void print_finding(json_t *list, const char *origin, const wsag_lint_finding_t *finding)
{
    const char *kind = wsag_finding_names[finding->kind];
    if (list) {
        json_array_append_new(list, json_pack("{ss sI ss ss ss?}", "file", origin, "line",
                                              (json_int_t)finding->line, "kind", kind, "reason",
                                              finding->reason, "witness", finding->witness));
        return;
    }
    wsag_output_line("%s:%ld: %s: %s", origin, finding->line, kind, finding->reason);
    if (finding->witness)
        wsag_output_line("    for example: %s", finding->witness);
}

static wsag_error_t *lint_one(json_t *list, wsag_cli_t *cli, const char *operand,
                              const wsag_schemas_t *schemas, const wsag_lint_options_t *options)
{
    xmlDoc *document;
    WSAG_TRY(wsag_authoring_read(&document, cli, operand, WSAG_ANY_DOCUMENT));
    const char *origin = wsag_printable(operand, SIZE_MAX, cli->pool);
    const apr_array_header_t *findings = wsag_lint(document, schemas, options, cli->pool);
    for (int i = 0; i < findings->nelts; i++) {
        const wsag_lint_finding_t *finding = &APR_ARRAY_IDX(findings, i, wsag_lint_finding_t);
        print_finding(list, origin, finding);
        if (cli->status != WSAG_EXIT_NO)
            cli->status =
                finding->kind == WSAG_FOUND_UNKNOWN ? WSAG_EXIT_UNAVAILABLE : WSAG_EXIT_NO;
    }
    if (!findings->nelts)
        wsag_output_note(cli, "%s: nothing found", origin);
    return NULL;
}

static wsag_error_t *lint_all(json_t *list, wsag_cli_t *cli)
{
    const char *limit = wsag_cli_option(cli, "limit");
    wsag_lint_options_t options = {USUAL_LIMIT, wsag_cli_option(cli, "strict") != NULL};
    const wsag_schemas_t *schemas;
    if (limit)
        WSAG_TRY(wsag_cli_bad_option(cli, "limit", wsag_span_parse(&options.limit, limit)));
    WSAG_TRY(wsag_authoring_schemas(&schemas, cli));
    for (const char *const *operand = cli->operands; *operand; operand++)
        WSAG_TRY(lint_one(list, cli, *operand, schemas, &options));
    return NULL;
}

wsag_error_t *wsag_authoring_lint(wsag_cli_t *cli)
{
    json_t *list = cli->json ? json_array() : NULL;
    wsag_error_t *err = wsag_cli_bad_input(cli, lint_all(list, cli));
    if (list && !err)
        wsag_output_json(stdout, json_pack("{sO}", "findings", list));
    json_decref(list);
    return err;
}
