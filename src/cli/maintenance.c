/* wsag maintenance. */
#include "base/size.h"
#include "cli/calendar.h"
#include "cli/table.h"
#include "cli/terms.h"

static wsag_error_t *add_window(wsag_cli_t *cli)
{
    wsag_period_t period;
    wsag_record_t **added = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_terms_read_interval(&period, cli, 0));
    WSAG_TRY(
        wsag_client_add_maintenance(added, cli->client, wsag_time_format(period.from, cli->pool),
                                    wsag_time_format(period.until, cli->pool),
                                    wsag_cli_option(cli, "reason"), wsag_cli_option(cli, "force")));
    if (cli->json)
        wsag_output_record(*added);
    else
        wsag_output_line("%s", wsag_format_plain(*added, "number", cli->pool));
    wsag_output_note(cli, "closed from %s until %s; agreements moved: %s, broken: %s",
                     wsag_format_zoned_time(*added, "start", cli->pool),
                     wsag_format_zoned_time(*added, "end", cli->pool),
                     wsag_format_plain(*added, "moved", cli->pool),
                     wsag_format_plain(*added, "broken", cli->pool));
    return NULL;
}

static wsag_error_t *list_windows(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NUMBER", "number", wsag_format_plain},
        {"FROM", "start", wsag_format_time},
        {"UNTIL", "end", wsag_format_time},
        {"REASON", "reason", wsag_format_plain},
        {0},
    };
    wsag_record_t **calendar = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_calendar(calendar, cli->client, wsag_time_format(cli->now, cli->pool),
                                  WSAG_END_OF_TIME, 1, NULL));
    wsag_table_print(cli, columns, *calendar, "maintenance");
    return NULL;
}

static wsag_error_t *remove_window(wsag_cli_t *cli)
{
    int64_t number;
    const char *typed = wsag_trim(cli->operands[0], cli->pool);
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_count_parse(&number, typed, 1, INT64_MAX)));
    WSAG_TRY(wsag_client_remove_maintenance(cli->client, number));
    wsag_output_done(cli, "removed", typed);
    return NULL;
}

static const wsag_option_t add_options[] = {
    WSAG_PERIOD_OPTIONS,
    {"reason", 0, "TEXT", "why; every user can read it"},
    {"force", 0, NULL, "also if it breaks agreements, for which the site pays"},
    {0},
};

const wsag_subcommand_t wsag_maintenance_commands[] = {
    {.name = "maintenance add",
     .operands = "",
     .summary = "Take the site out of service for a time, as an administrator",
     .details =
         "Prints the window's number. Agreements that can move are moved.\n\n" WSAG_ABOUT_TIMES
         "\n\n  wsag maintenance add --from 'sat 06:00' --for 4h --reason 'new switches'",
     .options = add_options,
     .run = add_window},
    {.name = "maintenance list",
     .operands = "",
     .summary = "List the maintenance that is under way or to come",
     .run = list_windows},
    {.name = "maintenance remove",
     .operands = "NUMBER",
     .summary = "Put a maintenance window back into service, as an administrator",
     .run = remove_window},
    {0},
};
