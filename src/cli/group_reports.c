/* The wsag group commands that show something. */
#include "base/money.h"
#include "cli/spreadsheet.h"
#include "cli/statements.h"
#include "cli/table.h"
#include "client/wsag_groups.h"

static const char *format_cpu(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *seconds = wsag_record_text(record, field);
    int64_t length = 0;
    if (!seconds)
        return NULL;
    wsag_error_clear(wsag_money_parse(&length, seconds + (*seconds == '-')));
    /* In days it would read as a wall time. */
    const char *text = length >= WSAG_DAY
                           ? apr_psprintf(pool, "%.1fh", (double)length / WSAG_HOUR)
                           : wsag_span_format(length - length % (WSAG_SECOND / 1000), pool);
    return apr_pstrcat(pool, *seconds == '-' ? "-" : "", text, NULL);
}

static const char *format_cpu_limit(const wsag_record_t *record, const char *field,
                                    apr_pool_t *pool)
{
    return wsag_record_text(record, field) ? format_cpu(record, field, pool) : "unlimited";
}

static const char *format_allocated(const wsag_record_t *record, const char *field,
                                    apr_pool_t *pool)
{
    return format_cpu_limit(wsag_record_child(record, field), "cpu_available_seconds", pool);
}

static wsag_error_t *list_groups(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"GROUP", "name", wsag_format_plain},
        {"MANAGER", "manager", wsag_format_plain},
        {"CURRENCY", "currency", wsag_format_plain},
        {"USED", "used", wsag_format_plain},
        {"AVAILABLE", "available", wsag_format_limit},
        {"SERIAL AVAILABLE", "serial", format_allocated},
        {"PARALLEL AVAILABLE", "parallel", format_allocated},
        {0},
    };
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_groups(list, cli->client, NULL));
    wsag_table_print(cli, columns, *list, "groups");
    return NULL;
}

static const wsag_printed_column_t budget_columns[] = {
    {"", NULL, NULL},     {"BUDGET", NULL, NULL},    {"USED", NULL, NULL},
    {"HELD", NULL, NULL}, {"AVAILABLE", NULL, NULL}, {0},
};

static void add_money(wsag_printed_table_t *table, const wsag_record_t *record, apr_pool_t *pool)
{
    wsag_table_add_row(table, (const char *[]){wsag_record_text(record, "currency"),
                                               wsag_format_limit(record, "budget", pool),
                                               wsag_record_text(record, "used"),
                                               wsag_record_text(record, "held"),
                                               wsag_format_limit(record, "available", pool)});
}

static void add_cpu(wsag_printed_table_t *table, const char *name, const wsag_record_t *record,
                    apr_pool_t *pool)
{
    wsag_table_add_row(table,
                       (const char *[]){name, format_cpu_limit(record, "cpu_budget_seconds", pool),
                                        format_cpu(record, "cpu_used_seconds", pool),
                                        format_cpu(record, "cpu_held_seconds", pool),
                                        format_cpu_limit(record, "cpu_available_seconds", pool)});
}

static void print_part(const wsag_cli_t *cli, const wsag_printed_column_t *columns,
                       const wsag_record_t *group, const char *list)
{
    if (!wsag_record_count(group, list))
        return;
    putchar('\n');
    wsag_table_print(cli, columns, group, list);
}

static void print_group(const wsag_cli_t *cli, const wsag_record_t *group)
{
    static const wsag_printed_column_t roles[] = {
        {"ROLE", "name", wsag_format_plain},
        {"PRIVILEGE", "privilege", wsag_format_plain},
        {"CAP", "cap", wsag_format_limit},
        {"CPU CAP", "cpu_cap_seconds", format_cpu_limit},
        {0},
    };
    static const wsag_printed_column_t partners[] = {
        {"SITE", "address", wsag_format_plain},
        {"CALLS AS", "user", wsag_format_plain},
        {"MANAGES", "manages", wsag_format_switch},
        {"MESSAGES WAITING", "waiting", wsag_format_plain},
        {0},
    };
    wsag_printed_table_t *table = wsag_table_begin(cli, budget_columns);
    add_money(table, group, cli->pool);
    add_cpu(table, "serial CPU time", wsag_record_child(group, "serial"), cli->pool);
    add_cpu(table, "parallel CPU time", wsag_record_child(group, "parallel"), cli->pool);
    wsag_table_end(table);
    print_part(cli, roles, group, "roles");
    print_part(cli, partners, group, "partners");
    print_part(cli, (const wsag_printed_column_t[]){{"USER", NULL, wsag_format_plain}, {0}}, group,
               "users");
}

static wsag_error_t *show_group(wsag_cli_t *cli)
{
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_groups(list, cli->client, cli->operands[0]));
    if (cli->json)
        wsag_output_record(wsag_record_item(*list, "groups", 0));
    else
        print_group(cli, wsag_record_item(*list, "groups", 0));
    return NULL;
}

static wsag_error_t *show_balance(wsag_cli_t *cli)
{
    apr_pool_t *pool = cli->pool;
    wsag_record_t **place = wsag_cli_record(pool);
    const char *group = cli->operands[0];
    WSAG_TRY(wsag_client_member(place, cli->client, group, group ? cli->operands[1] : NULL));
    const wsag_record_t *member = *place;
    if (cli->json) {
        wsag_output_record(member);
        return NULL;
    }
    wsag_output_line("%s in %s: role %s, privilege %s, cap %s, CPU cap %s",
                     wsag_record_text(member, "name"), wsag_record_text(member, "group"),
                     wsag_record_text(member, "role"), wsag_record_text(member, "privilege"),
                     wsag_format_limit(member, "cap", pool),
                     format_cpu_limit(member, "cpu_cap_seconds", pool));
    wsag_printed_table_t *table = wsag_table_begin(cli, budget_columns);
    add_money(table, member, pool);
    add_cpu(table, "CPU time", member, pool);
    wsag_table_end(table);
    return NULL;
}

typedef struct listing_t {
    wsag_error_t *(*fetch)(wsag_record_t **page, wsag_client_t *client,
                           const wsag_group_query_t *query);
    const char *list;
    const wsag_printed_column_t *columns;
    const wsag_csv_column_t *csv_columns;
} listing_t;

static const listing_t members = {
    wsag_client_members,
    "members",
    (const wsag_printed_column_t[]){
        {"MEMBER", "name", wsag_format_plain},
        {"ROLE", "role", wsag_format_plain},
        {"PRIVILEGE", "privilege", wsag_format_plain},
        {"CAP", "cap", wsag_format_plain},
        {"CPU CAP", "cpu_cap_seconds", format_cpu},
        {"BUDGET", "budget", wsag_format_limit},
        {"USED", "used", wsag_format_plain},
        {"HELD", "held", wsag_format_plain},
        {"CPU BUDGET", "cpu_budget_seconds", format_cpu},
        {"CPU USED", "cpu_used_seconds", format_cpu},
        {"CPU HELD", "cpu_held_seconds", format_cpu},
        {0},
    },
    (const wsag_csv_column_t[]){
        {"name", false},
        {"role", false},
        {"privilege", false},
        {"currency", false},
        {"cap", true},
        {"cpu_cap_seconds", true},
        {"budget", true},
        {"used", true},
        {"held", true},
        {"cpu_budget_seconds", true},
        {"cpu_used_seconds", true},
        {"cpu_held_seconds", true},
        {0},
    },
};

// clang-format off
#define USE_COLUMNS                                                                                \
    {"USED", "used", wsag_format_money}, {"HELD", "held", wsag_format_money},                      \
    {"CPU USED", "cpu_used_seconds", format_cpu}, {"CPU HELD", "cpu_held_seconds", format_cpu}
#define USE_CSV_COLUMNS                                                                            \
    {"currency", false}, {"used", true}, {"held", true}, {"cpu_used_seconds", true},               \
    {"cpu_held_seconds", true}
// clang-format on

static const listing_t jobs = {
    wsag_client_group_use,
    "uses",
    (const wsag_printed_column_t[]){
        {"AGREEMENT", "agreement", wsag_format_plain},
        {"PROVIDER", "provider", wsag_format_plain},
        {"MEMBER", "member", wsag_format_plain},
        {"MADE", "at", wsag_format_time},
        {"WORK", "work", wsag_format_plain},
        {"STATE", "state", wsag_format_plain},
        USE_COLUMNS,
        {"REASON", "reason", wsag_format_plain},
        {0},
    },
    (const wsag_csv_column_t[]){
        {"agreement", false},
        {"provider", false},
        {"member", false},
        {"at", true},
        {"work", false},
        {"state", false},
        USE_CSV_COLUMNS,
        {"reason", false},
        {0},
    },
};

static const listing_t sums = {
    wsag_client_group_use,
    "uses",
    (const wsag_printed_column_t[]){{"MEMBER", "member", wsag_format_plain},
                                    {"JOBS", "jobs", wsag_format_plain},
                                    USE_COLUMNS,
                                    {0}},
    (const wsag_csv_column_t[]){{"member", false}, {"jobs", true}, USE_CSV_COLUMNS, {0}},
};

static wsag_error_t *write_pages(wsag_cli_t *cli, const listing_t *listing,
                                 wsag_group_query_t query)
{
    bool csv = wsag_cli_option(cli, "csv");
    wsag_printed_table_t *table = wsag_table_begin(cli, listing->columns);
    apr_pool_t *page_pool = wsag_pool_create(cli->pool);
    WSAG_TRY(wsag_cli_not_both(cli, "csv", "json"));
    do {
        wsag_record_t **page = wsag_cli_record(page_pool);
        WSAG_TRY(listing->fetch(page, cli->client, &query));
        if (csv && !query.cursor)
            wsag_csv_heading(listing->csv_columns);
        if (csv)
            wsag_csv_rows(listing->csv_columns, *page, listing->list, page_pool);
        else
            wsag_table_add(table, *page, listing->list);
        query.cursor = apr_pstrdup(cli->pool, wsag_record_text(*page, "next_cursor"));
        apr_pool_clear(page_pool);
    } while (query.cursor);
    if (!csv)
        wsag_table_end(table);
    return NULL;
}

static wsag_error_t *list_members(wsag_cli_t *cli)
{
    return write_pages(cli, &members, (wsag_group_query_t){.group = cli->operands[0]});
}

static wsag_error_t *report(wsag_cli_t *cli)
{
    wsag_ledger_options_t period;
    WSAG_TRY(wsag_cli_ledger_options(&period, cli));
    const wsag_group_query_t query = {.group = cli->operands[0],
                                      .member = cli->operands[1],
                                      .from = period.from,
                                      .until = period.until,
                                      .by_member = wsag_cli_option(cli, "by-member")};
    return write_pages(cli, query.by_member ? &sums : &jobs, query);
}

const wsag_subcommand_t wsag_group_report_commands[] = {
    {.name = "group list",
     .operands = "",
     .summary = "List the groups that you run, and what is left of their allocations",
     .run = list_groups},
    {.name = "group show",
     .operands = "GROUP",
     .summary = "Show a group's allocation, roles, partners and users",
     .run = show_group},
    {.name = "group members",
     .operands = "GROUP",
     .summary = "List a group's members with their limits and balances",
     .options = (const wsag_option_t[]){WSAG_CSV_OPTION, {0}},
     .run = list_members},
    {.name = "group report",
     .operands = "GROUP [MEMBER]",
     .summary = "List what a group's agreements hold and have used",
     .details = "An agreement belongs to the period in which it was offered.\n\n"
                "  wsag group report chem --by-member --month last --csv",
     .options = (const wsag_option_t[]){{"by-member", 0, NULL, "one row for each member"},
                                        WSAG_PERIOD_OPTIONS,
                                        WSAG_CSV_OPTION,
                                        {0}},
     .run = report},
    {.name = "group balance",
     .operands = "[GROUP] [MEMBER]",
     .summary = "Show your limits and balance in your group; or, as its manager, a member's",
     .run = show_balance},
    {0},
};
