#include "tests/simulation/auctions.h"

#include "market/house.h"
#include "market/protocol.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/request.h"

#define CENTS(amount) ((amount) * (WSAG_MONEY_UNIT / 100))

typedef struct errand_t {
    request_t request;
    const char *id;
    mechanism_t mechanism;
    wsag_auction_t terms;
    wsag_money_t amount;
    const char *lot;
} errand_t;

const wsag_auction_t *auction_find(const char *id)
{
    wsag_auction_t *auction;
    REQUIRE_OK(wsag_store_auction(&auction, model_db(&provider), id, test_pool));
    return auction;
}

static wsag_error_t *send_opening(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    errand_t *errand = (errand_t *)request;
    wsag_sale_t sale = {errand->terms, .lots = apr_array_make(pool, 2, sizeof(wsag_lot_t))};
    const bool bundles = errand->mechanism == COMBINATORIAL;
    for (int i = 0; i < (bundles ? 2 : !sale.auction.buying); i++)
        APR_ARRAY_PUSH(sale.lots, wsag_lot_t) =
            (wsag_lot_t){.name = i ? "b" : "a",
                         .units = 1,
                         .reserve = bundles ? CENTS(2) : 0,
                         .demands = "cpus=1",
                         .slot_start = sale.auction.closes + 10 * WSAG_SECOND,
                         .length = 8 * WSAG_SECOND};
    errand->id = wsag_agreement_id_of(
        request->user->name, apr_pstrcat(pool, "auction ", request->reason, NULL), test_pool);
    return wsag_house_open(&sale, core, request->user, request->reason, pool);
}

static bool exists(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    return auction_find(((errand_t *)request)->id);
}

const char *auction_open(mechanism_t mechanism, int64_t bidding)
{
    static const char *const names[] = {"first-price", "second-price",  "english",     "dutch",
                                        "hybrid",      "combinatorial", "second-price"};
    const bool has_clock = mechanism == DUTCH || mechanism == HYBRID;
    const bool buying = mechanism == PURCHASE;
    errand_t *errand =
        REQUEST(errand_t,
                {"open an auction", names[mechanism], buying ? &bob : &admin, .send = send_opening,
                 exists, exists},
                .mechanism = mechanism,
                .terms = {.buying = buying,
                          .mechanism = names[mechanism],
                          .protocol = WSAG_PLAIN_PROTOCOL,
                          .currency = "EUR",
                          .closes = AT(cast_now() + bidding),
                          .binding = buying ? 10 * WSAG_SECOND : 0,
                          .reserve = CENTS(buying                       ? 50
                                           : mechanism == COMBINATORIAL ? 0
                                                                        : 2),
                          .deposit = CENTS(test_between(0, 5)),
                          .winners = mechanism == COMBINATORIAL ? 1 : (int)test_between(1, 2),
                          .step = CENTS(has_clock || mechanism == ENGLISH),
                          .start = has_clock ? CENTS(30) : 0,
                          .tick = has_clock ? WSAG_SECOND : 0});
    return request_make(&errand->request) ? errand->id : NULL;
}

static wsag_error_t *send_bid(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    const errand_t *errand = (errand_t *)request;
    apr_array_header_t *shares = apr_array_make(pool, 1, sizeof(wsag_lot_share_t));
    if (errand->lot)
        APR_ARRAY_PUSH(shares, wsag_lot_share_t) = (wsag_lot_share_t){errand->lot, 1};
    wsag_bidding_t bidding = {request->user, errand->id, errand->amount, .shares = shares,
                              .reference = request->reason};
    wsag_latch_t latch = WSAG_LATCH;
    wsag_house_bid(core, &bidding, wsag_latch_open, &latch, pool);
    return wsag_latch_wait(&latch);
}

static bool is_placed_once(const request_t *request, apr_pool_t *pool)
{
    apr_array_header_t *bids;
    int count = 0;
    REQUIRE_OK(wsag_store_bids(&bids, model_db(&provider),
                               auction_find(((errand_t *)request)->id)->key, pool));
    WSAG_EACH (const wsag_tender_t, bid, bids)
        count += wsag_same(bid->reference, request->reason);
    return count == 1;
}

bool auction_bid(const char *id, const wsag_user_t *bidder, int cents)
{
    const bool bundles = wsag_same(auction_find(id)->mechanism, "combinatorial");
    return request_make(
        &REQUEST(errand_t, {"bid", id, bidder, .send = send_bid, is_placed_once, is_placed_once},
                 id, .amount = CENTS(cents),
                 .lot = !bundles    ? NULL
                        : one_in(2) ? "a"
                                    : "b")
             ->request);
}

static wsag_error_t *send_cancellation(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    return wsag_house_cancel(core, (wsag_command_t){&admin, request->about, request->reason}, pool);
}

static bool has_ended(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    return auction_find(request->about)->ended;
}

bool auction_cancel(const char *id)
{
    return request_make(
        REQUEST(request_t, "cancel an auction", id, &admin, .send = send_cancellation, has_ended));
}
