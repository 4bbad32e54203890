/* wsag measure and explain. */
#include "cli/samples.h"
#include "cli/table.h"
#include "cli/when.h"

static wsag_error_t *read_operands(apr_array_header_t *observations, wsag_cli_t *cli)
{
    apr_time_t at = WSAG_NEVER;
    const char *when = wsag_cli_option(cli, "at");
    if (when)
        WSAG_TRY(
            wsag_cli_bad_option(cli, "at", wsag_when_parse_past(&at, when, cli->now, cli->pool)));
    for (const char *const *operand = cli->operands + 1; *operand; operand++) {
        const char *sign = strchr(*operand, '=');
        if (!sign)
            return wsag_cli_bad_input(
                cli, wsag_errorf(WSAG_ERR_INVALID, "'%.200s' is not like NAME=VALUE", *operand));
        APR_ARRAY_PUSH(observations, wsag_observation_t) = (wsag_observation_t){
            .name = apr_pstrmemdup(cli->pool, *operand, (size_t)(sign - *operand)),
            .value = sign + 1,
            .at = at == WSAG_NEVER ? NULL : wsag_time_format(at, cli->pool),
        };
    }
    return NULL;
}

static wsag_error_t *read_file(apr_array_header_t *observations, wsag_cli_t *cli, const char *path)
{
    apr_array_header_t *samples;
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_samples_read(&samples, path, cli->pool)));
    for (int i = 0; i < samples->nelts; i++) {
        const wsag_csv_sample_t *sample = &APR_ARRAY_IDX(samples, i, wsag_csv_sample_t);
        APR_ARRAY_PUSH(observations, wsag_observation_t) = (wsag_observation_t){
            sample->name, sample->value, wsag_time_format(sample->at, cli->pool), sample->row};
    }
    return NULL;
}

static wsag_error_t *measure(wsag_cli_t *cli)
{
    const char *path = wsag_cli_option(cli, "file");
    apr_array_header_t *observations = apr_array_make(cli->pool, 4, sizeof(wsag_observation_t));
    WSAG_TRY(wsag_cli_not_both(cli, "file", "at"));
    if (!path == !cli->operands[1])
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "give either NAME=VALUE or --file"));
    WSAG_TRY(path ? read_file(observations, cli, path) : read_operands(observations, cli));
    wsag_record_t **counts = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_measure(counts, cli->client, cli->operands[0],
                                 (wsag_observation_t *)observations->elts,
                                 (size_t)observations->nelts));
    if (cli->json)
        wsag_output_record(*counts);
    else
        wsag_output_line("%d stored, %d of them late; %d repeated",
                         (int)wsag_record_number(*counts, "stored", 0),
                         (int)wsag_record_number(*counts, "late", 0),
                         (int)wsag_record_number(*counts, "repeated", 0));
    return NULL;
}

static void print_violation(wsag_cli_t *cli, const wsag_record_t *violation, apr_pool_t *pool)
{
    static const wsag_printed_column_t columns[] = {{"SAMPLED", "at", wsag_format_time},
                                                    {"VARIABLE", "name", wsag_format_plain},
                                                    {"VALUE", "value", wsag_format_plain},
                                                    {0}};
    wsag_output_line(
        "Violation %s: '%s' at %s; %s owes %s", wsag_format_plain(violation, "number", pool),
        wsag_record_text(violation, "term"), wsag_format_zoned_time(violation, "at", pool),
        wsag_same(wsag_record_text(violation, "obligated"), "ServiceProvider") ? "the provider"
                                                                               : "the consumer",
        wsag_record_text(violation, "penalty"));
    wsag_output_lines(stdout, "  ", "  ", wsag_record_text(violation, "explanation"), pool);
    if (wsag_record_count(violation, "samples")) {
        putchar('\n');
        wsag_table_print(cli, columns, violation, "samples");
    }
}

static wsag_error_t *explain(wsag_cli_t *cli)
{
    static const wsag_printed_column_t no_columns[] = {{0}};
    wsag_printed_table_t *array = cli->json ? wsag_table_begin(cli, no_columns) : NULL;
    apr_pool_t *page_pool = wsag_pool_create(cli->pool);
    int64_t after, shown = 0;
    WSAG_TRY(wsag_cli_count(&after, cli, "after", INT64_MAX));
    for (bool more = true; more; apr_pool_clear(page_pool)) {
        wsag_record_t **page = wsag_cli_record(page_pool);
        WSAG_TRY(wsag_client_explain(page, cli->client, cli->operands[0], cli->operands[1], after));
        size_t count = wsag_record_count(*page, "violations");
        if (array)
            wsag_table_add(array, *page, "violations");
        for (size_t i = 0; !array && i < count; i++) {
            fputs(shown++ ? "\n" : "", stdout);
            print_violation(cli, wsag_record_item(*page, "violations", i), page_pool);
        }
        more = count && wsag_record_number(*page, "more", 0);
        after = wsag_record_number(wsag_record_item(*page, "violations", count - 1), "number", 0);
    }
    if (array)
        wsag_table_end(array);
    else if (!shown)
        wsag_output_line("There are no violations.");
    return NULL;
}

static const wsag_option_t measure_options[] = {
    {"at", 0, "TIME", "when it was measured; by default, when it arrives"},
    {"file", 'f', "CSV", "send the samples of this file, as for replay; - is standard input"},
    {0},
};

static const wsag_option_t explain_options[] = {
    {"after", 0, "NUMBER", "only the violations after this one"},
    {0},
};

const wsag_subcommand_t wsag_monitoring_commands[] = {
    {.name = "measure",
     .operands = "AGREEMENT [NAME=VALUE]...",
     .summary = "Send measurements",
     .details = "Only an administrator may, or a monitor that the template names.\n\n"
                "  wsag measure 3fa2 availability=99.5",
     .options = measure_options,
     .run = measure},
    {.name = "explain",
     .operands = "AGREEMENT [TERM]",
     .summary = "Show the evidence and the arithmetic of each violation",
     .details = "It lists the last 50 samples of each variable that a violation rests on.",
     .options = explain_options,
     .run = explain},
    {0},
};
