/* Showing an auction, and following it. */
#include "cli/auctions.h"
#include "cli/follow.h"
#include "cli/private.h"
#include "cli/table.h"
#include "client/wsag_auctions.h"

enum {
    WAIT_MILLISECONDS = 20000
};

static const char *format_bundle(const wsag_record_t *bid, const char *field, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(20, pool);
    for (size_t i = 0; i < wsag_record_count(bid, field); i++) {
        const wsag_record_t *share = wsag_record_item(bid, field, i);
        wsag_text_addf(text, "%s%s=%s", i ? " " : "", wsag_record_text(share, "lot"),
                       wsag_format_plain(share, "units", pool));
    }
    return text->size ? text->data : NULL;
}

static const char *format_texts(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    return wsag_format_joined(record, field, " ", pool);
}

static const char *format_proof(const wsag_record_t *auction, const char *field,
                                WSAG_UNUSED apr_pool_t *pool)
{
    return wsag_record_number(auction, field, 0) ? "not proven optimal: the time limit was reached"
                                                 : NULL;
}

void wsag_auction_print(const wsag_cli_t *cli, const wsag_record_t *auction)
{
    static const wsag_printed_column_t fields[] =
        {
            {"auction", "id", wsag_format_plain},
            {"name", "name", wsag_format_plain},
            {"owner", "owner", wsag_format_plain},
            {"state", "state", wsag_format_plain},
            {"reason", "reason", wsag_format_plain},
            {"outcome", "unproven", format_proof},
            {"direction", "direction", wsag_format_plain},
            {"mechanism", "mechanism", wsag_format_plain},
            {"protocol", "protocol", wsag_format_plain},
            {"opens", "opens", wsag_format_zoned_time},
            {"closes", "closing", wsag_format_zoned_time},
            {"reserve", "reserve", wsag_format_money},
            {"deposit", "deposit", wsag_format_money},
            {"step", "step", wsag_format_money},
            {"tick", "tick", wsag_format_span},
            {"asking", "asking", wsag_format_money},
            {"winners", "winners", wsag_format_plain},
            {"bids", "bid_count", wsag_format_plain},
            {0},
        },
                                       lot_columns[] =
                                           {
                                               {"LOT", "name", wsag_format_plain},
                                               {"UNITS", "units", wsag_format_plain},
                                               {"EACH", "bookings", wsag_format_bookings},
                                               {"FROM", "start", wsag_format_time},
                                               {"FOR", "duration", wsag_format_span},
                                               {"RESERVE", "reserve", wsag_format_plain},
                                               {0},
                                           },
                                       bid_columns[] = {
                                           {"BID", "number", wsag_format_plain},
                                           {"BIDDER", "bidder", wsag_format_plain},
                                           {"STATE", "state", wsag_format_plain},
                                           {"AMOUNT", "amount", wsag_format_plain},
                                           {"BUNDLE", "bundle", format_bundle},
                                           {"HELD", "held", wsag_format_plain},
                                           {"FORFEITED", "forfeited", wsag_format_plain},
                                           {"RANK", "rank", wsag_format_plain},
                                           {"PRICE", "price", wsag_format_plain},
                                           {"RESERVATION", "agreements", format_texts},
                                           {"DETAIL", "detail", wsag_format_plain},
                                           {0},
                                       };
    if (cli->json) {
        wsag_output_record(auction);
        return;
    }
    wsag_table_print_fields(fields, auction, cli->pool);
    const char *const lists[] = {"lots", "bids"};
    for (size_t i = 0; i < WSAG_COUNT(lists); i++) {
        if (!wsag_record_count(auction, lists[i]))
            continue;
        wsag_output_line("%s", "");
        wsag_table_print(cli, i ? bid_columns : lot_columns, auction, lists[i]);
    }
    wsag_private_print_charter(auction, cli->pool);
    const char *description = wsag_record_text(auction, "description");
    if (description)
        wsag_output_lines(stdout, "\n", "", description, cli->pool);
}

/* The user's winning bid, or else their last; NULL if they have none. */
static const wsag_record_t *own_bid(const wsag_record_t *auction)
{
    const wsag_record_t *own = NULL;
    for (size_t i = 0; i < wsag_record_count(auction, "bids"); i++) {
        const wsag_record_t *bid = wsag_record_item(auction, "bids", i);
        if (wsag_record_number(bid, "own", 0) && !wsag_same(wsag_record_text(own, "state"), "won"))
            own = bid;
    }
    return own;
}

static bool stands(const wsag_record_t *auction, const char *state)
{
    return wsag_same(wsag_record_text(own_bid(auction), "state"), state);
}

typedef struct observer_t {
    wsag_cli_t *cli;
    wsag_record_t **latest;
} observer_t;

static wsag_error_t *await_news(void *argument)
{
    const observer_t *observer = argument;
    wsag_record_t *before = *observer->latest, *now;
    WSAG_TRY(wsag_client_get_auction(&now, observer->cli->client, wsag_record_text(before, "id"),
                                     wsag_record_number(before, "revision", 0), WAIT_MILLISECONDS));
    const char *state = wsag_record_text(own_bid(now), "state");
    if (state && !stands(before, state))
        wsag_output_note(observer->cli, "your bid: %s", state);
    wsag_record_free(before);
    *observer->latest = now;
    return NULL;
}

wsag_error_t *wsag_auction_follow(wsag_record_t **auction, wsag_cli_t *cli, bool while_leading)
{
    apr_pool_t *iterpool = wsag_pool_create(cli->pool);
    while (!wsag_record_text(*auction, "decided") && !wsag_record_text(*auction, "ended") &&
           !(while_leading && stands(*auction, "outbid"))) {
        apr_pool_clear(iterpool);
        WSAG_TRY(wsag_through_outage(cli, await_news, &(observer_t){cli, auction}, iterpool));
    }
    if (own_bid(*auction) && !stands(*auction, "won"))
        cli->status = WSAG_EXIT_NO;
    return NULL;
}

wsag_error_t *wsag_auction_await_close(wsag_record_t **auction, wsag_cli_t *cli)
{
    apr_pool_t *iterpool = wsag_pool_create(cli->pool);
    while (wsag_same(wsag_record_text(*auction, "state"), "open")) {
        apr_pool_clear(iterpool);
        WSAG_TRY(wsag_through_outage(cli, await_news, &(observer_t){cli, auction}, iterpool));
    }
    return NULL;
}
