/* wsag clearing run and settle. */
#include "cli/table.h"
#include "client/wsag_trade.h"

static const char *format_cleared(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    return wsag_record_text(record, field) ? wsag_format_money(record, field, pool) : "no member";
}

static wsag_error_t *run(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {{"SITE", "site", wsag_format_plain},
                                                    {"PAID NOW", "cleared", format_cleared},
                                                    {"STILL OWED", "open", wsag_format_money},
                                                    {0}};
    wsag_record_t **round = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_clear(round, cli->client));
    wsag_table_print(cli, columns, *round, "reckonings");
    return NULL;
}

static wsag_error_t *settle(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"SITE", "site", wsag_format_plain}, {"PAYS", "amount", wsag_format_money}, {0}};
    wsag_record_t **settlement = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_settle(settlement, cli->client, wsag_cli_option(cli, "dry-run") != NULL));
    wsag_table_print(cli, columns, *settlement, "dues");
    return NULL;
}

const wsag_subcommand_t wsag_clearing_commands[] = {
    {.name = "clearing run",
     .operands = "",
     .summary = "Clear this site's accounts with other sites, as an administrator",
     .details = "Tells the clearing site what this one owes each other site, and books what both\n"
                "have stated. An amount is negative where this site is owed or was paid.",
     .run = run},
    {.name = "clearing settle",
     .operands = "",
     .summary = "Settle the members' net debts, as a clearing site's administrator",
     .details = "Prints what each has to pay outside, or is paid if that is negative, and records\n"
                "it as done.",
     .options = (const wsag_option_t[]){{"dry-run", 0, NULL, "only print it"}, {0}},
     .run = settle},
    {0},
};
