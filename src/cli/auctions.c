/* wsag auction. */
#include "cli/auctions.h"

#include "base/demand.h"
#include "base/money.h"
#include "base/size.h"
#include "cli/private.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "cli/when.h"
#include "client/wsag_auctions.h"

#define USUAL_MECHANISM "second-price"

enum {
    MOST_WINNERS = 1000 /* the site has the real limit */
};

wsag_error_t *wsag_auction_money(const char **amount, const char *text, apr_pool_t *pool)
{
    wsag_money_t money;
    *amount = NULL;
    if (!text)
        return NULL;
    WSAG_TRY(wsag_money_parse(&money, wsag_trim(text, pool)));
    *amount = wsag_money_format(money, pool);
    return NULL;
}

static wsag_error_t *parse_length(const char **duration, const char *text, apr_pool_t *pool)
{
    apr_interval_time_t length;
    *duration = NULL;
    if (!text)
        return NULL;
    WSAG_TRY(wsag_span_parse(&length, text));
    *duration = wsag_duration_format(length, pool);
    return NULL;
}

static wsag_error_t *read_option(wsag_error_t *(*parse)(const char **, const char *, apr_pool_t *),
                                 const char **value, wsag_cli_t *cli, const char *name)
{
    return wsag_cli_bad_option(cli, name, parse(value, wsag_cli_option(cli, name), cli->pool));
}

static wsag_error_t *read_lot_setting(wsag_lot_options_t *lot, apr_array_header_t *amounts,
                                      char *setting, const wsag_cli_t *cli)
{
    const char *key = wsag_trim(strsep(&setting, "="), cli->pool);
    if (!setting || !wsag_is_resource_name(key))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a setting like cpus=4", key);
    const char *value = wsag_trim(setting, cli->pool);
    if (wsag_same(key, "from"))
        return wsag_when_parse(&lot->start, value, cli->now, cli->pool);
    if (wsag_same(key, "for"))
        return parse_length(&lot->length, value, cli->pool);
    if (wsag_same(key, "units"))
        return wsag_count_parse(&lot->units, value, 1, INT64_MAX);
    if (wsag_same(key, "reserve"))
        return wsag_auction_money(&lot->reserve, value, cli->pool);
    wsag_amount_t *amount = apr_array_push(amounts);
    amount->resource = key;
    return wsag_amount_parse(&amount->amount, key, value);
}

/* NAME:KEY=VALUE,... in which `lot` has the defaults. */
static wsag_error_t *read_lot(wsag_lot_options_t *lot, const char *text, const wsag_cli_t *cli)
{
    apr_array_header_t *amounts = apr_array_make(cli->pool, 4, sizeof(wsag_amount_t));
    char *settings = apr_pstrdup(cli->pool, text);
    lot->name = wsag_trim(strsep(&settings, ":"), cli->pool);
    while (settings)
        WSAG_TRY(wsag_error_wrapf(read_lot_setting(lot, amounts, strsep(&settings, ","), cli),
                                  "%.60s", lot->name));
    if (!amounts->nelts)
        return NULL;
    APR_ARRAY_PUSH(amounts, wsag_amount_t) = (wsag_amount_t){0};
    lot->amounts = (const wsag_amount_t *)amounts->elts;
    return NULL;
}

static wsag_error_t *read_lots(wsag_auction_options_t *options, wsag_cli_t *cli)
{
    apr_array_header_t *lots = apr_array_make(cli->pool, 1, sizeof(wsag_lot_options_t));
    wsag_lot_options_t usual = {0};
    WSAG_TRY(wsag_terms_read_amounts(&usual.amounts, cli, ""));
    usual.amounts = usual.amounts->resource ? usual.amounts : NULL;
    WSAG_TRY(wsag_cli_moment(&usual.start, cli, "from"));
    WSAG_TRY(read_option(parse_length, &usual.length, cli, "for"));
    for (const char *const *text = wsag_cli_list(cli, "lot"); *text; text++) {
        wsag_lot_options_t lot = usual;
        WSAG_TRY(wsag_cli_bad_option(cli, "lot", read_lot(&lot, *text, cli)));
        APR_ARRAY_PUSH(lots, wsag_lot_options_t) = lot;
    }
    if (!lots->nelts && (!options->buying || usual.amounts || usual.start || usual.length))
        APR_ARRAY_PUSH(lots, wsag_lot_options_t) = usual;
    options->lots = (const wsag_lot_options_t *)lots->elts;
    options->lot_count = lots->nelts;
    return NULL;
}

/* Unlike wsag_cli_moment, this takes a time of day for the next such, and not one after --from. */
static wsag_error_t *read_moment(const char **moment, wsag_cli_t *cli, const char *name)
{
    const char *text = wsag_cli_option(cli, name);
    return text ? wsag_cli_bad_option(cli, name, wsag_when_parse(moment, text, cli->now, cli->pool))
                : NULL;
}

static wsag_error_t *read_options(wsag_auction_options_t *options, wsag_cli_t *cli)
{
    const char *mechanism = wsag_cli_option(cli, "mechanism"),
               *wanted = wsag_cli_option(cli, "buy");
    int64_t winners;
    WSAG_TRY(wsag_cli_count(&winners, cli, "winners", MOST_WINNERS));
    if (!mechanism)
        mechanism = *wsag_cli_list(cli, "lot") ? "combinatorial" : USUAL_MECHANISM;
    *options = (wsag_auction_options_t){.name = wsag_cli_option(cli, "name"),
                                        .buying = wanted,
                                        .description = wanted,
                                        .mechanism = mechanism,
                                        .currency = wsag_cli_option(cli, "currency"),
                                        .winners = (int)winners,
                                        .all_or_none = wsag_cli_option(cli, "all-or-none"),
                                        .reference = wsag_cli_option(cli, "id")};
    WSAG_TRY(read_moment(&options->opens, cli, "opens"));
    WSAG_TRY(read_moment(&options->closes, cli, "closes"));
    if (!options->closes)
        return wsag_cli_bad_input(cli, wsag_errorf(WSAG_ERR_INVALID, "--closes is missing"));
    WSAG_TRY(read_option(wsag_auction_money, &options->reserve, cli, "reserve"));
    if (wanted && !options->reserve && !*wsag_cli_list(cli, "lot"))
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "say with --reserve the most that you will pay"));
    WSAG_TRY(read_option(wsag_auction_money, &options->deposit, cli, "deposit"));
    WSAG_TRY(read_option(wsag_auction_money, &options->step, cli, "step"));
    WSAG_TRY(read_option(wsag_auction_money, &options->start_price, cli, "start-price"));
    WSAG_TRY(read_option(parse_length, &options->tick, cli, "tick"));
    WSAG_TRY(read_option(parse_length, &options->binding, cli, "binding"));
    WSAG_TRY(read_option(parse_length, &options->interlude, cli, "reveal-for"));
    if (wsag_cli_option(cli, "verifiable") || options->interlude)
        options->protocol = "verifiable";
    WSAG_TRY(wsag_private_read_options(options, cli));
    return read_lots(options, cli);
}

static wsag_error_t *open_auction(wsag_cli_t *cli)
{
    wsag_auction_options_t options;
    wsag_record_t **auction = wsag_cli_record(cli->pool);
    WSAG_TRY(read_options(&options, cli));
    WSAG_TRY(wsag_client_open_auction(auction, cli->client, &options));
    wsag_output_note(cli, "auction %s is %s, and closes at %s", wsag_record_text(*auction, "id"),
                     wsag_record_text(*auction, "state"),
                     wsag_format_zoned_time(*auction, "closing", cli->pool));
    if (!options.reserve && !*wsag_cli_list(cli, "lot"))
        wsag_output_note(cli, "it has no --reserve, so the slot may go for nothing");
    if (cli->json)
        wsag_output_record(*auction);
    else
        wsag_output_line("%s", wsag_record_text(*auction, "id"));
    return NULL;
}

static wsag_error_t *show(wsag_cli_t *cli)
{
    wsag_record_t **auction = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_get_auction(auction, cli->client, cli->operands[0], 0, 0));
    if (wsag_cli_option(cli, "wait"))
        WSAG_TRY(wsag_auction_follow(auction, cli, false));
    wsag_auction_print(cli, *auction);
    return NULL;
}

static const char *format_lots(const wsag_record_t *auction, const char *field, apr_pool_t *pool)
{
    size_t count = wsag_record_count(auction, field);
    const wsag_record_t *lot = wsag_record_item(auction, field, 0);
    if (count == 1 && wsag_record_text(lot, "start"))
        return apr_psprintf(pool, "%s for %s from %s", wsag_format_bookings(lot, "bookings", pool),
                            wsag_format_span(lot, "duration", pool),
                            wsag_format_time(lot, "start", pool));
    return count ? apr_psprintf(pool, "%d", (int)count) : NULL;
}

static wsag_error_t *fetch_page(wsag_record_t **page, const wsag_cli_t *cli, const char *cursor)
{
    return wsag_client_list_auctions(page, cli->client, wsag_cli_option(cli, "all"), cursor);
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"ID", "id", wsag_format_plain},
        {"OWNER", "owner", wsag_format_plain},
        {"STATE", "state", wsag_format_plain},
        {"TO", "direction", wsag_format_plain},
        {"MECHANISM", "mechanism", wsag_format_plain},
        {"CLOSES", "closing", wsag_format_time},
        {"RESERVE", "reserve", wsag_format_money},
        {"ASKING", "asking", wsag_format_money},
        {"LOTS", "lots", format_lots},
        {"NAME", "name", wsag_format_plain},
        {0},
    };
    return wsag_table_print_pages(cli, columns, fetch_page, "auctions");
}

static wsag_error_t *close_auction(wsag_cli_t *cli)
{
    wsag_record_t **auction = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_close_auction(auction, cli->client, cli->operands[0]));
    WSAG_TRY(wsag_auction_follow(auction, cli, false));
    wsag_auction_print(cli, *auction);
    return NULL;
}

static wsag_error_t *cancel(wsag_cli_t *cli)
{
    WSAG_TRY(
        wsag_client_cancel_auction(cli->client, cli->operands[0], wsag_cli_option(cli, "reason")));
    wsag_output_done(cli, "cancelled", cli->operands[0]);
    return NULL;
}

static const wsag_option_t opening_options[] = {
    {"closes", 0, "TIME", "when bids are late; required"},
    {"opens", 0, "TIME", "when bids are first taken; now by default"},
    {"mechanism", 0, "NAME", "first-price, second-price (the default), english, dutch or hybrid"},
    WSAG_AMOUNT_OPTIONS,
    {"from", 0, "TIME", "the start of the slot that is sold"},
    {"for", 0, "LENGTH", "its length, such as 90m or 2h"},
    {"winners", 0, "N", "sell or buy this many alike, one to a bidder"},
    {"lot", 0, "LOT", "take bids for bundles of lots, such as am:cpus=1,units=8; repeat it"},
    {"all-or-none", 0, NULL, "nobody wins unless everything is taken"},
    {"buy", 0, "TEXT", "sell nothing, but have others bid to supply this"},
    {"reserve", 0, "AMOUNT", "the least price, or a buyer's most"},
    {"currency", 0, "CODE", "EUR by default"},
    {"deposit", 0, "AMOUNT", "held from each bidder, besides their bid"},
    {"binding", 0, "LENGTH", "when buying: keep the deposits this long after the decision"},
    {"step", 0, "AMOUNT", "english: the least raise; dutch, hybrid: each move of the price"},
    {"start-price", 0, "AMOUNT", "dutch, hybrid: the first price"},
    {"tick", 0, "LENGTH", "dutch, hybrid: between moves; english: how long a bid keeps it open"},
    {"verifiable", 0, NULL, "keep sealed bids from the site until the close; needs --deposit"},
    {"reveal-for", 0, "LENGTH", "verifiable, with this long to reveal bids; 10m by default"},
    WSAG_PRIVATE_OPENING_OPTIONS,
    {"name", 0, "TEXT", "a name for listings"},
    {"id", 0, "TEXT", "your name for it; repeating the command then opens no other"},
    {0},
};

const wsag_subcommand_t wsag_auction_commands[] = {
    {.name = "auction open",
     .operands = "",
     .summary = "Sell a slot by auction, or have providers bid to supply you",
     .details =
         "Prints the auction's id. Only an administrator may sell. A LOT is NAME:KEY=VALUE,...,\n"
         "where a KEY is a resource, from, for, units or reserve; the options give the rest."
         "\n\n" WSAG_ABOUT_TIMES
         "\n\n  wsag auction open --cpus 8 --from 'fri 09:00' --for 4h --reserve 2 --closes 1h",
     .options = opening_options,
     .run = open_auction},
    {.name = "auction list",
     .operands = "",
     .summary = "List the auctions that have not ended, newest first",
     .options = (const wsag_option_t[]){{"all", 'a', NULL, "those that have, too"}, {0}},
     .run = list},
    {.name = "auction show",
     .operands = "AUCTION",
     .summary = "Show an auction, and the bids that you may see",
     .options =
         (const wsag_option_t[]){
             {"wait", 'w', NULL, "for its outcome; exit with 1 if you have bid and not won"}, {0}},
     .run = show},
    {.name = "auction close",
     .operands = "AUCTION",
     .summary = "As a buyer, take no more sealed bids, and show the outcome",
     .run = close_auction},
    {.name = "auction cancel",
     .operands = "AUCTION",
     .summary = "Call an auction off, and give back all that it holds",
     .options = (const wsag_option_t[]){{"reason", 0, "TEXT", "why, for its bidders"}, {0}},
     .run = cancel},
    {0},
};
