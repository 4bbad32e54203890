/* Calls on auctions. */
#include "replies/auctions.h"

#include "base/random.h"
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_auctions.h"

static wsag_client_call_t begin(wsag_client_t *client, wsag_record_t **record)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){.client = client, .service = "Auctions", .repeat = WSAG_REPEATABLE};
}

static wsag_error_t *check_texts(const char *const *texts, size_t count, const char *what,
                                 apr_pool_t *pool)
{
    for (size_t i = 0; i < count; i++)
        WSAG_TRY(wsag_call_check_text(texts[i], what, pool));
    return NULL;
}

#define CHECK_TEXTS(what, pool, ...)                                                               \
    check_texts((const char *const[]){__VA_ARGS__},                                                \
                WSAG_COUNT(((const char *const[]){__VA_ARGS__})), what, pool)

static wsag_error_t *check_id(const char *id, apr_pool_t *pool)
{
    return id ? wsag_call_check_text(id, "the id", pool)
              : wsag_errorf(WSAG_ERR_INVALID, "the auction's id is missing");
}

static wsag_error_t *write_lot(struct site__LotType *out, const wsag_lot_options_t *lot,
                               apr_pool_t *pool)
{
    WSAG_TRY(CHECK_TEXTS("a lot", pool, lot->name, lot->reserve, lot->start, lot->length));
    *out = (struct site__LotType){
        .Name = (char *)lot->name,
        .Units = lot->units ? apr_pmemdup(pool, &lot->units, sizeof lot->units) : NULL,
        .Reserve = (char *)lot->reserve,
        .Start = (char *)lot->start,
        .Duration = (char *)lot->length};
    return lot->amounts ? wsag_call_bookings(&out->Booking, &out->__sizeBooking, lot->amounts, pool)
                        : NULL;
}

static wsag_error_t *write_terms(struct site__AuctionTermsType *terms,
                                 const wsag_auction_options_t *in, apr_pool_t *pool)
{
    static enum xsd__boolean yes = xsd__boolean__true_;
    if (!in->mechanism || !in->closes || in->lot_count < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "an auction needs a mechanism and a closing time");
    WSAG_TRY(CHECK_TEXTS("a term of the auction", pool, in->name, in->mechanism, in->protocol,
                         in->currency, in->opens, in->closes, in->interlude, in->reserve,
                         in->deposit, in->binding, in->step, in->start_price, in->tick,
                         in->description, in->parameters, in->reference));
    *terms = (struct site__AuctionTermsType){
        .Name = (char *)in->name,
        .Direction = in->buying ? "buy" : "sell",
        .Mechanism = (char *)in->mechanism,
        .Protocol = (char *)in->protocol,
        .Currency = (char *)in->currency,
        .Opens = (char *)in->opens,
        .Closes = (char *)in->closes,
        .Interlude = (char *)in->interlude,
        .Reserve = (char *)in->reserve,
        .Deposit = (char *)in->deposit,
        .Binding = (char *)in->binding,
        .Winners = in->winners ? (int *)&in->winners : NULL,
        .AllOrNone = in->all_or_none ? &yes : NULL,
        .Step = (char *)in->step,
        .StartPrice = (char *)in->start_price,
        .Tick = (char *)in->tick,
        .__sizeLot = in->lot_count,
        .Lot = apr_palloc(pool, (size_t)in->lot_count * sizeof *terms->Lot),
        .Description = (char *)in->description,
        .Parameters = (char *)in->parameters,
    };
    for (int i = 0; i < in->lot_count; i++)
        WSAG_TRY(write_lot(&terms->Lot[i], &in->lots[i], pool));
    return NULL;
}

wsag_error_t *wsag_client_open_auction(wsag_record_t **auction, wsag_client_t *client,
                                       const wsag_auction_options_t *options)
{
    wsag_client_call_t call = begin(client, auction);
    apr_pool_t *pool = client->scratch_pool;
    struct site__AuctionTermsType terms;
    WSAG_TRY(write_terms(&terms, options, pool));
    const char *reference = options->reference ? options->reference : wsag_random_hex(8, pool);
    call.advice_in_doubt = apr_pstrcat(pool,
                                       "the auction may have been opened; to have exactly one, "
                                       "send it again with the id ",
                                       reference, NULL);
    struct _site__OpenAuction request = {&terms, (char *)reference};
    struct _site__OpenAuctionResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, OpenAuction, &request, &reply));
    return wsag_reply_record(auction, &reply, wsag_reply_OpenAuction);
}

wsag_error_t *wsag_client_get_auction(wsag_record_t **auction, wsag_client_t *client,
                                      const char *id, int64_t after, int wait)
{
    wsag_client_call_t call = begin(client, auction);
    LONG64 revision = after;
    WSAG_TRY(check_id(id, client->scratch_pool));
    struct _site__GetAuction request = {(char *)id, wait > 0 ? &revision : NULL,
                                        wsag_call_wait_for(&call, wait)};
    struct _site__GetAuctionResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetAuction, &request, &reply));
    return wsag_reply_record(auction, &reply, wsag_reply_GetAuction);
}

wsag_error_t *wsag_client_list_auctions(wsag_record_t **page, wsag_client_t *client, bool ended_too,
                                        const char *cursor)
{
    wsag_client_call_t call = begin(client, page);
    enum xsd__boolean all = ended_too;
    WSAG_TRY(wsag_call_check_text(cursor, "the cursor", client->scratch_pool));
    struct _site__ListAuctions request = {.All = &all, .Cursor = (char *)cursor};
    struct _site__ListAuctionsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListAuctions, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_ListAuctions);
}

wsag_error_t *wsag_client_close_auction(wsag_record_t **auction, wsag_client_t *client,
                                        const char *id)
{
    wsag_client_call_t call = begin(client, auction);
    WSAG_TRY(check_id(id, client->scratch_pool));
    call.advice_in_doubt = "the auction may have been closed";
    struct _site__CloseAuction request = {(char *)id};
    struct _site__CloseAuctionResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, CloseAuction, &request, &reply));
    return wsag_reply_record(auction, &reply, wsag_reply_CloseAuction);
}

wsag_error_t *wsag_client_cancel_auction(wsag_client_t *client, const char *id, const char *reason)
{
    wsag_client_call_t call = begin(client, NULL);
    WSAG_TRY(check_id(id, client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(reason, "the reason", client->scratch_pool));
    call.advice_in_doubt = "the auction may have been cancelled";
    struct _site__CancelAuction request = {(char *)id, (char *)reason};
    struct _site__CancelAuctionResponse reply;
    return WSAG_CALL(&call, CancelAuction, &request, &reply);
}

wsag_error_t *wsag_client_bid(wsag_record_t **bid, wsag_client_t *client,
                              const wsag_bid_options_t *options)
{
    wsag_client_call_t call = begin(client, bid);
    apr_pool_t *pool = client->scratch_pool;
    apr_array_header_t *shares = apr_array_make(pool, 2, sizeof(struct site__LotShareType));
    call.repeat = WSAG_ONCE;
    WSAG_TRY(check_id(options->auction, pool));
    WSAG_TRY(CHECK_TEXTS("the bid", pool, options->amount, options->sealed, options->reference));
    for (const wsag_amount_t *share = options->bundle; share && share->resource; share++) {
        WSAG_TRY(wsag_call_check_text(share->resource, "a lot's name", pool));
        APR_ARRAY_PUSH(shares, struct site__LotShareType) =
            (struct site__LotShareType){(char *)share->resource, share->amount};
    }
    struct _site__PlaceBid request = {.Auction = (char *)options->auction,
                                      .Amount = (char *)options->amount,
                                      .Sealed = (char *)options->sealed,
                                      .__sizeShare = shares->nelts,
                                      .Share = (struct site__LotShareType *)shares->elts,
                                      .Reference = (char *)options->reference};
    struct _site__PlaceBidResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, PlaceBid, &request, &reply));
    return wsag_reply_record(bid, &reply, wsag_reply_PlaceBid);
}
