/* wsag prices. */
#include "base/demand.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "client/wsag_prices.h"

static bool continues(const wsag_record_t *slot, const wsag_record_t *next)
{
    return next && wsag_same(wsag_record_text(slot, "end"), wsag_record_text(next, "start")) &&
           wsag_same(wsag_record_text(slot, "price"), wsag_record_text(next, "price")) &&
           wsag_same(wsag_record_text(slot, "used"), wsag_record_text(next, "used"));
}

static const char *format_used(const wsag_record_t *slot, apr_pool_t *pool)
{
    const char *used = wsag_record_text(slot, "used");
    return used ? apr_psprintf(pool, "%.*s%%", (int)strcspn(used, "."), used) : NULL;
}

static void add_rows(wsag_printed_table_t *table, const wsag_record_t *resource,
                     const char *currency, apr_pool_t *pool)
{
    const char *name = wsag_record_text(resource, "name");
    const char *unit = wsag_amount_format(name, wsag_record_number(resource, "unit", 1), pool);
    const wsag_record_t *first = NULL;
    for (size_t i = 0; i < wsag_record_count(resource, "slots"); i++) {
        const wsag_record_t *slot = wsag_record_item(resource, "slots", i);
        first = first ? first : slot;
        if (continues(slot, wsag_record_item(resource, "slots", i + 1)))
            continue;
        const char *const cells[] = {
            name,
            wsag_format_time(first, "start", pool),
            wsag_format_time(slot, "end", pool),
            apr_psprintf(pool, "%s %s", wsag_record_text(slot, "price"), currency),
            wsag_same(unit, "1") ? "hour" : apr_psprintf(pool, "hour of %s", unit),
            format_used(slot, pool),
            wsag_record_text(resource, "policy")};
        wsag_table_add_row(table, cells);
        first = NULL;
    }
}

static wsag_error_t *show_prices(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {.heading = "RESOURCE"}, {.heading = "FROM"}, {.heading = "UNTIL"},  {.heading = "PRICE"},
        {.heading = "PER"},      {.heading = "USED"}, {.heading = "POLICY"}, {0}};
    wsag_period_t period;
    int64_t past;
    WSAG_TRY(wsag_cli_not_both(cli, "past", "from"));
    WSAG_TRY(wsag_cli_seconds(&past, cli, "past"));
    WSAG_TRY(wsag_terms_read_period(&period, cli));
    apr_time_t from = WSAG_MAX(0, period.from - past * WSAG_SECOND);
    apr_time_t until = period.length ? period.from + period.length : period.until;
    if (past && until == WSAG_NEVER)
        until = period.from;
    wsag_record_t **prices = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_prices(prices, cli->client, wsag_time_format(from, cli->pool),
                                until == WSAG_NEVER ? NULL : wsag_time_format(until, cli->pool),
                                cli->operands[0]));
    if (cli->json) {
        wsag_output_record(*prices);
    } else if (wsag_record_count(*prices, "resources")) {
        wsag_printed_table_t *table = wsag_table_begin(cli, columns);
        for (size_t i = 0; i < wsag_record_count(*prices, "resources"); i++)
            add_rows(table, wsag_record_item(*prices, "resources", i),
                     wsag_record_text(*prices, "currency"), cli->pool);
        wsag_table_end(table);
    } else {
        wsag_output_note(cli,
                         "this site has no dynamic prices; its templates state what it charges");
    }
    return NULL;
}

static const wsag_option_t options[] = {
    WSAG_PERIOD_OPTIONS,
    {"past", 0, "LENGTH", "start this long ago, to see the history"},
    {0},
};

const wsag_subcommand_t wsag_price_commands[] = {
    {.name = "prices",
     .operands = "[RESOURCE]",
     .summary = "Show the dynamic price of each time slot",
     .details = "These are added to the template's price. By default it shows the next 24 slots.\n"
                "'wsag find' gives the whole price of a reservation.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag prices cpus --past 2d",
     .options = options,
     .run = show_prices},
    {0},
};
