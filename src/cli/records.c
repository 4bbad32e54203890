/* wsag audit and wsag trail. */
#include "cli/table.h"
#include "cli/when.h"
#include "client/wsag_records.h"

static wsag_error_t *audit(wsag_cli_t *cli)
{
    wsag_record_t **report = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_audit(report, cli->client));
    size_t findings = wsag_record_count(*report, "findings");
    cli->status = findings ? WSAG_EXIT_NO : WSAG_EXIT_OK;
    if (cli->json) {
        wsag_output_record(*report);
        return NULL;
    }
    for (size_t i = 0; i < findings; i++)
        wsag_output_line("%s", wsag_record_text(wsag_record_item(*report, "findings", i), NULL));
    wsag_output_line("The invariants %s. Agreements checked: %s.",
                     findings ? "do not hold" : "hold",
                     wsag_format_plain(*report, "agreements", cli->pool));
    return NULL;
}

static wsag_error_t *trail(wsag_cli_t *cli)
{
    enum {
        PAGE = 50
    };
    static const wsag_printed_column_t columns[] = {
        {"NUMBER", "number", wsag_format_plain},
        {"TIME", "at", wsag_format_time},
        {"WHO", "actor", wsag_format_plain},
        {"BY", "interface", wsag_format_plain},
        {"OPERATION", "operation", wsag_format_plain},
        {"DETAILS", "details", wsag_format_plain},
        {0},
    };
    wsag_trail_options_t options = {wsag_cli_option(cli, "user"), wsag_cli_option(cli, "operation"),
                                    .about = wsag_cli_option(cli, "about")};
    int64_t left;
    WSAG_TRY(wsag_cli_past(&options.from, cli, "from"));
    WSAG_TRY(wsag_cli_past(&options.until, cli, "until"));
    WSAG_TRY(wsag_cli_count(&options.cursor, cli, "before", INT64_MAX));
    WSAG_TRY(wsag_cli_count(&left, cli, "limit", INT64_MAX));
    WSAG_TRY(wsag_cli_not_both(cli, "limit", "all"));
    left = wsag_cli_option(cli, "all") ? INT64_MAX : left ? left : PAGE;
    wsag_printed_table_t *table = wsag_table_begin(cli, columns);
    apr_pool_t *iterpool = wsag_pool_create(cli->pool);
    do {
        apr_pool_clear(iterpool);
        wsag_record_t **page = wsag_cli_record(iterpool);
        options.limit = (int)WSAG_MIN(left, PAGE);
        WSAG_TRY(wsag_client_trail(page, cli->client, &options));
        wsag_table_add(table, *page, "acts");
        options.cursor = wsag_record_number(*page, "next_cursor", 0);
        left -= options.limit;
    } while (options.cursor && left);
    wsag_table_end(table);
    if (options.cursor)
        wsag_output_note(cli, "there are older acts; add --before %" APR_INT64_T_FMT " or --all",
                         options.cursor);
    return NULL;
}

static const wsag_option_t trail_options[] = {
    {"user", 0, "NAME", "only this user's acts"},
    {"operation", 0, "NAME", "only those of this kind, such as Grant"},
    {"about", 0, "TEXT", "only those with this in their details"},
    {"from", 0, "TIME", "only those done then or later"},
    {"until", 0, "TIME", "only those done before then"},
    {"before", 0, "NUMBER", "only those older than that one"},
    {"limit", 0, "N", "at most this many (default 50)"},
    {"all", 0, NULL, "with no limit"},
    {0},
};

const wsag_subcommand_t wsag_record_commands[] = {
    {.name = "audit",
     .operands = "",
     .summary = "Check the site's records against its invariants",
     .details = "Exits with 0 if they hold. Otherwise it lists the findings and exits with 1.",
     .run = audit},
    {.name = "trail",
     .operands = "",
     .summary = "List who did what to the site, newest first, as an administrator",
     .details = "  wsag trail --operation Grant --about alice --from '30d ago'",
     .options = trail_options,
     .run = trail},
    {0},
};
