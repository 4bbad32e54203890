/* wsag find and wsag registry. */

#include "base/letters.h"
#include "cli/calendar.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "client/wsag_registry.h"

enum {
    LONGEST_SHORTLIST = 100
};

static const char *format_percent(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *number = wsag_format_plain(record, field, pool);
    return number ? apr_pstrcat(pool, number, "%", NULL) : NULL;
}

static const char *format_site(const wsag_record_t *lead, const char *field, apr_pool_t *pool)
{
    const char *name = wsag_format_plain(lead, field, pool);
    if (wsag_record_number(lead, "own", 0))
        return "(this site)";
    return name ? name : wsag_format_plain(lead, "address", pool);
}

static wsag_error_t *read_need(wsag_find_options_t *need, wsag_cli_t *cli)
{
    wsag_slot_options_t query;
    const char *typed = wsag_cli_option(cli, "category");
    char *category = wsag_lower(typed ? apr_pstrdup(cli->pool, wsag_trim(typed, cli->pool)) : NULL);
    WSAG_TRY(wsag_read_slot_query(&query, cli));
    *need = (wsag_find_options_t){query.amounts, query.length, query.from, query.until, category};
    return NULL;
}

static void note_the_rest(const wsag_cli_t *cli, const wsag_record_t *found)
{
    for (size_t i = 0; i < wsag_record_count(found, "unquoted"); i++) {
        const wsag_record_t *lead = wsag_record_item(found, "unquoted", i);
        const char *estimate = wsag_format_money(lead, "estimate", cli->pool);
        wsag_output_note(cli, "no quote from %s%s: %s", format_site(lead, "site", cli->pool),
                         estimate ? apr_psprintf(cli->pool, " (%s, about %s)",
                                                 wsag_record_text(lead, "address"), estimate)
                                  : "",
                         wsag_record_text(lead, "problem"));
    }
    for (size_t i = 0; i < wsag_record_count(found, "problems"); i++)
        wsag_output_note(cli, "no shortlist from %s",
                         wsag_record_text(wsag_record_item(found, "problems", i), NULL));
}

static wsag_error_t *find(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"SITE", "site", format_site},
        {"FROM", "start", wsag_format_slot_time},
        {"PRICE", "price", wsag_format_money},
        {"REPUTATION", "reputation", format_percent},
        {"ADDRESS", "address", wsag_format_plain},
        {0},
    };
    wsag_find_options_t need;
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(read_need(&need, cli));
    WSAG_TRY(wsag_client_find_providers(found, cli->client, &need));
    bool any = wsag_record_count(*found, "quotes");
    if (cli->json)
        wsag_output_record(*found);
    else if (any)
        wsag_table_print(cli, columns, *found, "quotes");
    note_the_rest(cli, *found);
    if (!any) {
        wsag_output_note(cli, "no site has quoted for that");
        cli->status = WSAG_EXIT_NO;
    }
    return NULL;
}

static wsag_error_t *shortlist(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"PROVIDER", "name", wsag_format_plain},
        {"CATEGORY", "category", wsag_format_plain},
        {"ESTIMATE", "estimate", wsag_format_money},
        {"FIT", "fit", format_percent},
        {"REPUTATION", "reputation", format_percent},
        {"ADDRESS", "address", wsag_format_plain},
        {0},
    };
    wsag_find_options_t need;
    int64_t limit;
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(read_need(&need, cli));
    WSAG_TRY(wsag_cli_count(&limit, cli, "limit", LONGEST_SHORTLIST));
    WSAG_TRY(wsag_client_shortlist(found, cli->client, &need, (int)limit));
    bool any = wsag_record_count(*found, "providers");
    if (any || cli->json)
        wsag_table_print(cli, columns, *found, "providers");
    if (!any) {
        wsag_output_note(cli, "no registered offer covers that");
        cli->status = WSAG_EXIT_NO;
    }
    return NULL;
}

static wsag_error_t *admit(wsag_cli_t *cli)
{
    const char *address = wsag_cli_option(cli, "provider");
    bool reports = wsag_cli_option(cli, "reporter");
    if (!address && !reports)
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "give --provider ADDRESS, --reporter or both"));
    WSAG_TRY(wsag_client_set_registrant(cli->client, cli->operands[0], address, reports));
    wsag_output_done(cli, "admitted", cli->operands[0]);
    return NULL;
}

static wsag_error_t *dismiss(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_set_registrant(cli->client, cli->operands[0], NULL, false));
    wsag_output_done(cli, "dismissed", cli->operands[0]);
    return NULL;
}

static wsag_error_t *fetch_page(wsag_record_t **page, const wsag_cli_t *cli, const char *cursor)
{
    return wsag_client_registrants(page, cli->client, cursor);
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"MEMBER", "name", wsag_format_plain},
        {"PROVIDER AT", "address", wsag_format_plain},
        {"OFFERS", "offers", wsag_format_plain},
        {"LEASE UNTIL", "expires", wsag_format_time},
        {"REPUTATION", "reputation", format_percent},
        {"REPORTS", "reports", wsag_format_switch},
        {0},
    };
    return wsag_table_print_pages(cli, columns, fetch_page, "members");
}

// clang-format off
#define CATEGORY_OPTION {"category", 0, "NAME", "only offers that are registered in this category"}
// clang-format on

static const wsag_option_t find_options[] = {
    WSAG_AMOUNT_OPTIONS,
    WSAG_PERIOD_OPTIONS,
    CATEGORY_OPTION,
    {0},
};

static const wsag_option_t shortlist_options[] = {
    WSAG_AMOUNT_OPTIONS,
    {"for", 0, "LENGTH", "the length, such as 90m or 2h"},
    CATEGORY_OPTION,
    {"limit", 'n', "N", "at most this many"},
    {0},
};

static const wsag_option_t admit_options[] = {
    {"provider", 0, "ADDRESS", "it may register offers for the site at this address"},
    {"reporter", 0, NULL, "what it has seen of other providers counts for their reputation"},
    {0},
};

const wsag_subcommand_t wsag_registry_commands[] = {
    {.name = "find",
     .operands = "",
     .summary = "Say which sites could give you some capacity, when, and for how much",
     .details = "Asks each site that comes into question for a quote, and exits with 1 if none\n"
                "gives one. It sets nothing aside.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag find --cpus 32 --memory 64G --for 4h",
     .options = find_options,
     .run = find},
    {.name = "registry shortlist",
     .operands = "",
     .summary = "Rank this registry's providers for a need, without asking them",
     .options = shortlist_options,
     .run = shortlist},
    {.name = "registry admit",
     .operands = "USER",
     .summary = "Make a user a member of this registry, or change what it may do",
     .options = admit_options,
     .run = admit},
    {.name = "registry dismiss",
     .operands = "USER",
     .summary = "Remove a member's offers and reports from this registry",
     .run = dismiss},
    {.name = "registry list",
     .operands = "",
     .summary = "List this registry's members, with their leases and reputations",
     .run = list},
    {0},
};
