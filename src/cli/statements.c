/* wsag balance, statement and totals. */
#include "cli/statements.h"

#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "cli/spreadsheet.h"
#include "cli/table.h"
#include "cli/when.h"

typedef wsag_error_t *fetch_fn(wsag_record_t **page, wsag_client_t *client,
                               const wsag_ledger_options_t *options);

/* A list that the site gives in pages, and how it is written. */
typedef struct listing_t {
    fetch_fn *fetch;
    const char *list;
    const wsag_printed_column_t *columns;
    const wsag_csv_column_t *csv_columns;
} listing_t;

const char *wsag_format_limit(const wsag_record_t *record, const char *field,
                              WSAG_UNUSED apr_pool_t *pool)
{
    const char *amount = wsag_record_text(record, field);
    return amount ? amount : "unlimited";
}

static const listing_t balances = {
    wsag_client_accounts,
    "accounts",
    (const wsag_printed_column_t[]){
        {"ACCOUNT", "account", wsag_format_plain},
        {"CURRENCY", "currency", wsag_format_plain},
        {"BALANCE", "balance", wsag_format_plain},
        {"HELD", "held", wsag_format_plain},
        {"CREDIT LIMIT", "credit_limit", wsag_format_limit},
        {"AVAILABLE", "available", wsag_format_limit},
        {0},
    },
    (const wsag_csv_column_t[]){
        {"account", false},
        {"currency", false},
        {"balance", true},
        {"held", true},
        {"credit_limit", true},
        {"available", true},
        {0},
    },
};

static const listing_t entries = {
    wsag_client_statement,
    "entries",
    (const wsag_printed_column_t[]){
        {"ENTRY", "number", wsag_format_plain},
        {"TIME", "at", wsag_format_time},
        {"PURPOSE", "purpose", wsag_format_plain},
        {"AMOUNT", "amount", wsag_format_plain},
        {"BALANCE", "balance", wsag_format_plain},
        {"WITH", "counterparty", wsag_format_plain},
        {"AGREEMENT", "agreement", wsag_format_plain},
        {"TERM", "term", wsag_format_plain},
        {"CORRECTS", "corrects", wsag_format_plain},
        {"REASON", "reason", wsag_format_plain},
        {0},
    },
    (const wsag_csv_column_t[]){
        {"account", false},
        {"currency", false},
        {"number", true},
        {"at", true},
        {"purpose", false},
        {"amount", true},
        {"balance", true},
        {"counterparty", false},
        {"agreement", false},
        {"term", false},
        {"corrects", true},
        {"by", false},
        {"reason", false},
        {"reference", false},
        {0},
    },
};

static const listing_t totals = {
    wsag_client_totals,
    "totals",
    (const wsag_printed_column_t[]){
        {"ACCOUNT", "account", wsag_format_plain},
        {"CURRENCY", "currency", wsag_format_plain},
        {"PURPOSE", "purpose", wsag_format_plain},
        {"ENTRIES", "entries", wsag_format_plain},
        {"PAID", "paid", wsag_format_plain},
        {"RECEIVED", "received", wsag_format_plain},
        {"NET", "net", wsag_format_plain},
        {0},
    },
    (const wsag_csv_column_t[]){
        {"account", false},
        {"currency", false},
        {"purpose", false},
        {"entries", true},
        {"paid", true},
        {"received", true},
        {"net", true},
        {0},
    },
};

/* Pages, one in memory at a time. */
typedef struct pager_t {
    wsag_cli_t *cli;
    fetch_fn *fetch;
    wsag_ledger_options_t options;
    const wsag_record_t *page;
    apr_pool_t *page_pool;
} pager_t;

static wsag_error_t *turn_page(pager_t *pager)
{
    pager->options.cursor =
        apr_pstrdup(pager->cli->pool, wsag_record_text(pager->page, "next_cursor"));
    apr_pool_clear(pager->page_pool);
    wsag_record_t **place = wsag_cli_record(pager->page_pool);
    wsag_error_t *err = pager->fetch(place, pager->cli->client, &pager->options);
    pager->page = *place;
    return err;
}

static wsag_error_t *first_page(pager_t *pager, wsag_cli_t *cli, const listing_t *listing,
                                wsag_ledger_options_t options, apr_pool_t *pool)
{
    *pager = (pager_t){cli, listing->fetch, options, NULL, wsag_pool_create(pool)};
    return turn_page(pager);
}

static bool has_more(const pager_t *pager)
{
    return wsag_record_text(pager->page, "next_cursor") != NULL;
}

/* From the page in hand to the last, which stays in hand. */
static wsag_error_t *write_items(pager_t *pager, const listing_t *listing)
{
    bool csv = wsag_cli_option(pager->cli, "csv");
    wsag_printed_table_t *table = wsag_table_begin(pager->cli, listing->columns);
    for (;;) {
        if (csv)
            wsag_csv_rows(listing->csv_columns, pager->page, listing->list, pager->page_pool);
        else
            wsag_table_add(table, pager->page, listing->list);
        if (!has_more(pager))
            break;
        WSAG_TRY(turn_page(pager));
    }
    if (!csv)
        wsag_table_end(table);
    return NULL;
}

static wsag_error_t *month_start(const char **moment, int months, const wsag_cli_t *cli)
{
    return wsag_when_parse(moment,
                           apr_psprintf(cli->pool, "%d-%d-01", months / 12 + 1900, months % 12 + 1),
                           cli->now, cli->pool);
}

static wsag_error_t *read_month(wsag_ledger_options_t *options, const char *text,
                                const wsag_cli_t *cli)
{
    bool last = strcasecmp(text, "last") == 0;
    if (last || strcasecmp(text, "this") == 0)
        text = wsag_when_format(cli->now, "%Y-%m", cli->pool);
    struct tm fields = {0};
    const char *end = strptime(text, "%Y-%m", &fields);
    if (!end || *end || fields.tm_year < 70)
        return wsag_errorf(WSAG_ERR_INVALID, "expected a month like 2027-03, 'this' or 'last'");
    int months = fields.tm_year * 12 + fields.tm_mon - last;
    WSAG_TRY(month_start(&options->from, months, cli));
    return month_start(&options->until, months + 1, cli);
}

wsag_error_t *wsag_cli_ledger_options(wsag_ledger_options_t *options, wsag_cli_t *cli)
{
    const char *month = wsag_cli_option(cli, "month");
    *options = (wsag_ledger_options_t){.account = cli->operands[0]};
    WSAG_TRY(wsag_cli_not_both(cli, "csv", "json"));
    WSAG_TRY(wsag_cli_not_both(cli, "month", "from"));
    WSAG_TRY(wsag_cli_not_both(cli, "month", "until"));
    if (month)
        return wsag_cli_bad_option(cli, "month",
                                   read_month(options, wsag_trim(month, cli->pool), cli));
    apr_time_t from = 0, until = 0;
    WSAG_TRY(wsag_cli_instant(&from, cli, "from"));
    WSAG_TRY(wsag_cli_instant(&until, cli, "until"));
    /* "monday" and "2d" lie ahead, which is right for booking and would give nothing here. */
    if (from > cli->now)
        return wsag_cli_bad_option(cli, "from",
                                   wsag_errorf(WSAG_ERR_INVALID,
                                               "%s is still to come; give a date, like 2027-03-01",
                                               wsag_when_format(from, "%F %T", cli->pool)));
    options->from = from ? wsag_time_format(from, cli->pool) : NULL;
    options->until = wsag_cli_option(cli, "until") ? wsag_time_format(until, cli->pool) : NULL;
    return NULL;
}

/* Nothing is written until the site has taken the request. */
static wsag_error_t *begin(pager_t *pager, wsag_cli_t *cli, const listing_t *fetched,
                           const listing_t *written)
{
    wsag_ledger_options_t options;
    WSAG_TRY(wsag_cli_ledger_options(&options, cli));
    WSAG_TRY(first_page(pager, cli, fetched, options, cli->pool));
    if (wsag_cli_option(cli, "csv"))
        wsag_csv_heading(written->csv_columns);
    return NULL;
}

static wsag_error_t *show_balances(wsag_cli_t *cli)
{
    pager_t pager;
    WSAG_TRY(begin(&pager, cli, &balances, &balances));
    WSAG_TRY(write_items(&pager, &balances));
    if (!wsag_record_count(pager.page, balances.list))
        wsag_output_note(cli, "an account is made when money is first held, paid or granted");
    return NULL;
}

static wsag_error_t *show_totals(wsag_cli_t *cli)
{
    pager_t pager;
    WSAG_TRY(begin(&pager, cli, &totals, &totals));
    return write_items(&pager, &totals);
}

static void write_json_field(const char *before, const wsag_record_t *record, const char *field)
{
    json_t *value = json_pack("s?", wsag_record_text(record, field));
    printf("%s\"%s\": ", before, field);
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

/* `which` is "opening" or "closing", and `bound` the field that says when. */
static void write_balance(const pager_t *pager, const char *which, const char *bound)
{
    const wsag_record_t *page = pager->page;
    apr_pool_t *pool = pager->page_pool;
    const char *amount = wsag_record_text(page, which), *at = wsag_record_text(page, bound);
    if (pager->cli->json) {
        write_json_field(", ", page, bound);
        write_json_field(", ", page, which);
    } else if (wsag_cli_option(pager->cli, "csv")) {
        apr_table_t *cells = apr_table_make(pool, 3);
        apr_table_setn(cells, "purpose", which);
        apr_table_setn(cells, "balance", amount);
        apr_table_setn(cells, "at", at ? at : "");
        wsag_csv_row(entries.csv_columns, page, cells, pool);
    } else {
        wsag_output_line("%s: %s balance %s%s%s", wsag_record_text(page, "account"), which,
                         wsag_format_money(page, which, pool), at ? " at " : "",
                         at ? wsag_format_zoned_time(page, bound, pool) : "");
    }
}

static wsag_error_t *write_statement(wsag_cli_t *cli, wsag_ledger_options_t options, bool first,
                                     apr_pool_t *scratch_pool)
{
    pager_t pager;
    WSAG_TRY(first_page(&pager, cli, &entries, options, scratch_pool));
    if (cli->json) {
        write_json_field(first ? "[{" : ", {", pager.page, "account");
        write_json_field(", ", pager.page, "currency");
    } else if (!first && !wsag_cli_option(cli, "csv")) {
        putchar('\n');
    }
    write_balance(&pager, "opening", "from");
    if (cli->json)
        fputs(", \"entries\": ", stdout);
    if (cli->json || wsag_record_count(pager.page, entries.list))
        WSAG_TRY(write_items(&pager, &entries));
    write_balance(&pager, "closing", "until");
    if (cli->json)
        putchar('}');
    apr_pool_destroy(pager.page_pool);
    return NULL;
}

static wsag_error_t *show_statements(wsag_cli_t *cli)
{
    const char *currency = wsag_cli_option(cli, "currency");
    pager_t accounts;
    int written = 0;
    WSAG_TRY(begin(&accounts, cli, &balances, &entries));
    for (;;) {
        for (size_t i = 0; i < wsag_record_count(accounts.page, balances.list); i++) {
            const wsag_record_t *account = wsag_record_item(accounts.page, balances.list, i);
            wsag_ledger_options_t options = accounts.options;
            options.account = wsag_record_text(account, "account");
            options.currency = wsag_record_text(account, "currency");
            if (!currency || strcasecmp(wsag_trim(currency, cli->pool), options.currency) == 0)
                WSAG_TRY(write_statement(cli, options, !written++, accounts.page_pool));
        }
        if (!has_more(&accounts))
            break;
        WSAG_TRY(turn_page(&accounts));
    }
    if (cli->json)
        puts(written ? "]" : "[]");
    if (!written)
        wsag_output_note(cli, "there is no account%s yet", currency ? " in that currency" : "");
    return NULL;
}

#define WHOSE                                                                                      \
    "Users see their own accounts. An administrator sees all of them, or those of the\n"           \
    "ACCOUNT named: a user, or one such as site:fees or group:chem."

const wsag_subcommand_t wsag_statement_commands[] = {
    {.name = "balance",
     .operands = "[ACCOUNT]",
     .summary = "Show balances, what agreements hold, and what is left to spend",
     .details = WHOSE,
     .options = (const wsag_option_t[]){WSAG_CSV_OPTION, {0}},
     .run = show_balances},
    {.name = "statement",
     .operands = "[ACCOUNT]",
     .summary = "List the entries of a period, between its opening and closing balances",
     .details = WHOSE "\n\n  wsag statement --month last --csv",
     .options = (const wsag_option_t[]){WSAG_PERIOD_OPTIONS,
                                        {"currency", 0, "CURRENCY", "only this one"},
                                        WSAG_CSV_OPTION,
                                        {0}},
     .run = show_statements},
    {.name = "totals",
     .operands = "[ACCOUNT]",
     .summary = "Add up a period by account and purpose, for billing",
     .details = WHOSE "\n\n  wsag totals --month last --csv",
     .options = (const wsag_option_t[]){WSAG_PERIOD_OPTIONS, WSAG_CSV_OPTION, {0}},
     .run = show_totals},
    {0},
};
