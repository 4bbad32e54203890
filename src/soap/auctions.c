/* The Auctions service. */
#include "base/size.h"
#include "market/lots.h"
#include "market/protocol.h"
#include "soap/auction_reports.h"
#include "soap/needs.h"
#include "soap/wire.h"
#include "terms/value.h"

#define USUAL_CURRENCY "EUR"
#define USUAL_WAIT "PT20S"
#define WAIT_FOR_DECISION "PT4S" /* within the usual time-out of a site that calls */

/* Each of these three leaves its result alone if `text` is NULL. */

static wsag_error_t *read_money(wsag_money_t *amount, const char *name, const char *text)
{
    return text ? wsag_error_wrapf(wsag_money_parse(amount, text), "%s", name) : NULL;
}

static wsag_error_t *read_length(apr_interval_time_t *length, const char *name, const char *text)
{
    return text ? wsag_error_wrapf(wsag_duration_parse(length, text), "%s", name) : NULL;
}

static wsag_error_t *read_moment(apr_time_t *time, const char *name, const char *text,
                                 apr_time_t now)
{
    return text ? wsag_error_wrapf(wsag_moment_parse(time, text, now), "%s", name) : NULL;
}

static wsag_error_t *read_lot(wsag_lot_t *lot, const struct site__LotType *in, apr_time_t now,
                              apr_pool_t *pool)
{
    const apr_array_header_t *demands;
    *lot = (wsag_lot_t){.name = in->Name ? in->Name : "slot", .units = in->Units ? *in->Units : 1};
    if (in->__sizeBooking)
        WSAG_TRY(wsag_read_demands(&demands, in->Booking, in->__sizeBooking, pool));
    lot->demands = in->__sizeBooking ? wsag_demands_format(demands, pool) : "";
    WSAG_TRY(read_money(&lot->reserve, "Reserve", in->Reserve));
    WSAG_TRY(read_moment(&lot->slot_start, "Start", in->Start, now));
    return read_length(&lot->length, "Duration", in->Duration);
}

static wsag_error_t *read_terms(wsag_sale_t *sale, const struct site__AuctionTermsType *in,
                                apr_time_t now, apr_pool_t *pool)
{
    int direction = WSAG_SELLING;
    if (in->Direction)
        WSAG_TRY(wsag_error_wrapf(wsag_word_parse(&direction, in->Direction, wsag_direction_names),
                                  "Direction"));
    *sale = (wsag_sale_t){
        .auction = {.name = in->Name,
                    .buying = direction == WSAG_BUYING,
                    .mechanism = in->Mechanism,
                    .protocol = in->Protocol ? in->Protocol : WSAG_PLAIN_PROTOCOL,
                    .currency = in->Currency ? in->Currency : USUAL_CURRENCY,
                    .winners = in->Winners ? *in->Winners : 1,
                    .all_or_none = in->AllOrNone && *in->AllOrNone},
        .lots = apr_array_make(pool, in->__sizeLot, sizeof(wsag_lot_t)),
        .description = in->Description,
        .parameters = in->Parameters,
    };
    wsag_auction_t *auction = &sale->auction;
    WSAG_TRY(read_moment(&auction->opens, "Opens", in->Opens, now));
    WSAG_TRY(read_moment(&auction->closes, "Closes", in->Closes, now));
    WSAG_TRY(read_length(&auction->interlude, "Interlude", in->Interlude));
    WSAG_TRY(read_length(&auction->binding, "Binding", in->Binding));
    WSAG_TRY(read_length(&auction->tick, "Tick", in->Tick));
    WSAG_TRY(read_money(&auction->reserve, "Reserve", in->Reserve));
    WSAG_TRY(read_money(&auction->deposit, "Deposit", in->Deposit));
    WSAG_TRY(read_money(&auction->step, "Step", in->Step));
    WSAG_TRY(read_money(&auction->start, "StartPrice", in->StartPrice));
    for (int i = 0; i < in->__sizeLot; i++)
        WSAG_TRY(wsag_error_wrapf(read_lot(apr_array_push(sale->lots), &in->Lot[i], now, pool),
                                  "lot %d", i + 1));
    return NULL;
}

WSAG_HANDLER(OpenAuction, struct _site__OpenAuction, struct _site__OpenAuctionResponse)
{
    wsag_sale_t sale;
    wsag_auction_t *auction;
    wsag_db_t *db;
    WSAG_TRY(read_terms(&sale, in->Terms, call->core->clock(), call->pool));
    WSAG_TRY(wsag_house_open(&sale, call->core, call->user, in->Reference, call->pool));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_auction_find(&auction, db, sale.auction.id, call->pool));
    return wsag_report_auction(&out->Auction, call, db, auction);
}

/* Auctions that a site has held stay in view when it ceases to hold new ones. */
static wsag_error_t *find(wsag_auction_t **auction, wsag_db_t **db, wsag_call_t *call,
                          const char *id)
{
    WSAG_TRY(wsag_call_snapshot(db, call));
    return wsag_auction_find(auction, *db, id, call->pool);
}

typedef struct vigil_t {
    wsag_auction_t *auction;
    apr_time_t until;
} vigil_t;

static void watch(wsag_call_t *call)
{
    const vigil_t *vigil = call->kept;
    wsag_house_watch(call->core, vigil->auction, vigil->until, wsag_call_wake, call, call->pool);
}

static wsag_error_t *await_change(wsag_call_t *call, wsag_auction_t *found, const char *wait)
{
    vigil_t *vigil = call->kept = WSAG_NEW(call->pool, vigil_t);
    vigil->auction = found;
    WSAG_TRY(wsag_call_patience(&vigil->until, call, wait));
    call->wait = watch;
    return NULL;
}

WSAG_HANDLER(GetAuction, struct _site__GetAuction, struct _site__GetAuctionResponse)
{
    const vigil_t *vigil = call->kept;
    wsag_auction_t *auction;
    wsag_db_t *db;
    WSAG_TRY(find(&auction, &db, call, vigil ? vigil->auction->id : in->Id));
    if (!vigil && in->After && *in->After >= auction->revision && !auction->ended)
        return await_change(call, auction, in->Wait ? in->Wait : USUAL_WAIT);
    return wsag_report_auction(&out->Auction, call, db, auction);
}

WSAG_HANDLER(CloseAuction, struct _site__CloseAuction, struct _site__CloseAuctionResponse)
{
    const vigil_t *vigil = call->kept;
    wsag_auction_t *auction;
    wsag_db_t *db;
    if (!vigil)
        WSAG_TRY(
            wsag_house_close(call->core, (wsag_command_t){call->user, in->Id, NULL}, call->pool));
    WSAG_TRY(find(&auction, &db, call, vigil ? vigil->auction->id : in->Id));
    if (!vigil && auction->state == WSAG_AUCTION_CLOSED)
        return await_change(call, auction, WAIT_FOR_DECISION);
    return wsag_report_auction(&out->Auction, call, db, auction);
}

WSAG_HANDLER(ListAuctions, struct _site__ListAuctions, struct _site__ListAuctionsResponse)
{
    wsag_page_request_t page;
    apr_array_header_t *found;
    wsag_db_t *db;
    WSAG_TRY(wsag_read_page_request(&page, in->Limit, in->Cursor));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_auctions(&found, db, in->All && *in->All, page.cursor, page.limit + 1,
                                 call->pool));
    if (!found->nelts)
        return wsag_house_check_enabled(call->core->config);
    if (found->nelts > page.limit)
        out->NextCursor =
            apr_off_t_toa(call->pool, ((wsag_auction_t *)apr_array_pop(found))[-1].key);
    out->Auction = apr_palloc(call->pool, (size_t)found->nelts * sizeof *out->Auction);
    WSAG_EACH (const wsag_auction_t, auction, found) {
        wsag_sale_t sale;
        WSAG_TRY(wsag_sale_outline(&sale, db, auction, call->pool));
        out->Auction[out->__sizeAuction++] = wsag_report_sale(&sale, call);
    }
    return NULL;
}

WSAG_HANDLER(CancelAuction, struct _site__CancelAuction, struct _site__CancelAuctionResponse)
{
    return wsag_house_cancel(call->core, (wsag_command_t){call->user, in->Id, in->Reason},
                             call->pool);
}

WSAG_HANDLER(ReleaseDeposits, struct _site__ReleaseDeposits, struct _site__ReleaseDepositsResponse)
{
    return wsag_house_release(call->core, (wsag_command_t){call->user, in->Id, NULL},
                              (const char *const *)in->Keep, (size_t)in->__sizeKeep, call->pool);
}

WSAG_HANDLER(ClaimDeposit, struct _site__ClaimDeposit, struct _site__ClaimDepositResponse)
{
    wsag_money_t amount = 0;
    WSAG_TRY(read_money(&amount, "Amount", in->Amount));
    WSAG_TRY(wsag_house_claim(&amount, call->core, (wsag_command_t){call->user, in->Id, NULL},
                              in->Reference, call->pool));
    out->Paid = wsag_report_money(amount, call->pool);
    return NULL;
}

/* The message is gone by the time that the bid is taken, so its texts are copied. */
static wsag_error_t *read_bid(wsag_bidding_t *bidding, const struct _site__PlaceBid *in,
                              const wsag_call_t *call)
{
    apr_pool_t *pool = call->pool;
    apr_array_header_t *shares = apr_array_make(pool, in->__sizeShare, sizeof(wsag_lot_share_t));
    for (int i = 0; i < in->__sizeShare; i++)
        APR_ARRAY_PUSH(shares, wsag_lot_share_t) =
            (wsag_lot_share_t){apr_pstrdup(pool, in->Share[i].Lot), in->Share[i].Units};
    *bidding = (wsag_bidding_t){.bidder = call->user,
                                .auction_id = wsag_trim(apr_pstrdup(pool, in->Auction), pool),
                                .amount = WSAG_NO_AMOUNT,
                                .sealed = apr_pstrdup(pool, in->Sealed),
                                .shares = shares,
                                .reference = apr_pstrdup(pool, in->Reference)};
    return read_money(&bidding->amount, "Amount", in->Amount);
}

static void bid(wsag_call_t *call)
{
    wsag_house_bid(call->core, call->kept, wsag_call_wake, call, call->pool);
}

WSAG_HANDLER(PlaceBid, struct _site__PlaceBid, struct _site__PlaceBidResponse)
{
    wsag_bidding_t *bidding = call->kept;
    wsag_db_t *db;
    if (call->waited) {
        out->Auction = WSAG_OUT(bidding->auction->id);
        out->Currency = WSAG_OUT(bidding->auction->currency);
        out->Receipt = WSAG_OUT(bidding->receipt);
        out->Bid = WSAG_NEW(call->pool, struct site__BidType);
        *out->Bid = wsag_report_bid(&bidding->bid, bidding->auction, call);
        return NULL;
    }
    if (in->Sealed && wsag_call_defer(call, SIZE_MAX))
        return NULL;
    bidding = call->kept = WSAG_NEW(call->pool, wsag_bidding_t);
    WSAG_TRY(read_bid(bidding, in, call));
    if (bidding->sealed) {
        WSAG_TRY(wsag_call_snapshot(&db, call));
        WSAG_TRY(wsag_house_examine(bidding, call->core, db, call->pool));
    }
    call->wait = bid;
    return NULL;
}
