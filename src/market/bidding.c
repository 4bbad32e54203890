/* Taking a bid: one short step, whose cost does not depend on how many came before. */
#include "market/deposits.h"
#include "market/lots.h"
#include "market/protocol.h"
#include "market/tidings.h"
#include "store/accounts.h"

enum {
    LONGEST_SEALED = 512 * 1024
};

typedef struct taking_t {
    wsag_bidding_t *bidding;
    wsag_step_t *step;
    const wsag_auction_protocol_t *protocol;
    wsag_auction_rules_t rules;
    apr_array_header_t *lots; /* NULL unless they are needed */
    wsag_tender_t *earlier;   /* the bidder's last; or NULL */
} taking_t;

/* A slot that a member wins passes no access decision, so an administrator has to allow that. */
static wsag_error_t *check_bidder(const wsag_auction_t *auction, const wsag_user_t *bidder,
                                  wsag_db_t *db, apr_pool_t *pool)
{
    wsag_account_t *account;
    if (wsag_same(auction->owner, bidder->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "you may not bid in your own auction");
    if (!bidder->affiliation || auction->buying)
        return NULL;
    WSAG_TRY(wsag_store_account(&account, db, bidder->name, auction->currency, pool));
    if (account && account->credit != WSAG_DEFAULT_CREDIT)
        return NULL;
    return wsag_errorf(WSAG_ERR_FORBIDDEN,
                       "your group, %s, does not pay for bids; to let you bid with money of your "
                       "own, an administrator has to run 'wsag credit %s AMOUNT %s'",
                       bidder->affiliation, bidder->name, auction->currency);
}

/* Sets bidding->auction to one in which the bidder may bid. */
static wsag_error_t *find_auction(wsag_bidding_t *bidding, const wsag_core_t *core, wsag_db_t *db,
                                  apr_pool_t *pool)
{
    WSAG_TRY(wsag_house_check_enabled(core->config));
    WSAG_TRY(wsag_check_length("the Reference", bidding->reference, WSAG_LONGEST_REFERENCE));
    WSAG_TRY(wsag_check_length("the sealed bid", bidding->sealed, LONGEST_SEALED));
    WSAG_TRY(wsag_store_auction(&bidding->auction, db, bidding->auction_id, pool));
    const wsag_auction_t *auction = bidding->auction;
    if (!auction)
        return wsag_no_such_auction(bidding->auction_id, pool);
    WSAG_TRY(check_bidder(auction, bidding->bidder, db, pool));
    if (auction->state == WSAG_AUCTION_CANCELLED)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the auction was cancelled");
    if (auction->state != WSAG_AUCTION_OPEN)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the bid is late: the auction closed at %s",
                           wsag_time_format(auction->closing, pool));
    return NULL;
}

static wsag_error_t *check_form(const wsag_auction_protocol_t **protocol,
                                const wsag_bidding_t *bidding, apr_pool_t *pool)
{
    const wsag_auction_t *auction = bidding->auction;
    WSAG_TRY(wsag_auction_protocol_named(protocol, auction->protocol, pool));
    bool hidden = (*protocol)->hides_amounts;
    if (hidden != (bidding->sealed != NULL) || hidden != (bidding->amount == WSAG_NO_AMOUNT))
        return wsag_errorf(WSAG_ERR_INVALID, "a bid in a %s auction has %s", auction->protocol,
                           hidden ? "a Sealed and no Amount" : "an Amount and no Sealed");
    return NULL;
}

wsag_error_t *wsag_house_examine(wsag_bidding_t *bidding, wsag_core_t *core, wsag_db_t *db,
                                 apr_pool_t *pool)
{
    const wsag_auction_protocol_t *protocol;
    WSAG_TRY(find_auction(bidding, core, db, pool));
    WSAG_TRY(check_form(&protocol, bidding, pool));
    return protocol->examine ? protocol->examine(bidding, core, db, pool) : NULL;
}

static wsag_error_t *find_earlier(taking_t *taking)
{
    const wsag_tender_t *bid = &taking->bidding->bid;
    const wsag_step_t *step = taking->step;
    wsag_tender_t *same = NULL;
    WSAG_TRY(
        wsag_store_bid_of(&taking->earlier, step->db, bid->auction, bid->bidder, NULL, step->pool));
    if (taking->earlier && bid->reference)
        WSAG_TRY(wsag_store_bid_of(&same, step->db, bid->auction, bid->bidder, bid->reference,
                                   step->pool));
    return same ? wsag_errorf(WSAG_ERR_CONFLICT,
                              "the bid is a replay: you placed one with that Reference at %s",
                              wsag_time_format(same->at, step->pool))
                : NULL;
}

static wsag_error_t *read_bundle(taking_t *taking)
{
    const apr_array_header_t *shares = taking->bidding->shares, *lots = taking->lots;
    apr_pool_t *pool = taking->step->pool;
    bool bundles = taking->rules.mechanism->bundles;
    if (bundles != (shares && shares->nelts))
        return wsag_errorf(WSAG_ERR_INVALID, "a bid in a %s auction names %s",
                           taking->rules.mechanism->name,
                           bundles ? "the lots that it is for" : "no lots");
    if (!bundles)
        return NULL;
    int64_t *units = apr_pcalloc(pool, (size_t)lots->nelts * sizeof *units);
    WSAG_EACH (const wsag_lot_share_t, share, shares) {
        int at = 0;
        while (at < lots->nelts && !wsag_same(APR_ARRAY_IDX(lots, at, wsag_lot_t).name, share->lot))
            at++;
        const char *problem = at == lots->nelts  ? "the auction has no such lot"
                              : units[at]        ? "the bid names it twice"
                              : share->units < 1 ? "a bid is for one unit or more"
                                                 : NULL;
        if (problem)
            return wsag_errorf(WSAG_ERR_INVALID, "lot '%s': %s",
                               wsag_printable(share->lot, 80, pool), problem);
        units[at] = share->units;
    }
    wsag_text_t *text = wsag_text_make(16, pool);
    for (int i = 0; i < lots->nelts; i++)
        wsag_text_addf(text, "%s%" PRId64, i ? " " : "", units[i]);
    taking->bidding->bid.bundle = text->data;
    return NULL;
}

static wsag_error_t *read_rules(taking_t *taking)
{
    const wsag_auction_t *auction = taking->bidding->auction;
    const wsag_step_t *step = taking->step;
    WSAG_TRY(wsag_auction_rules(&taking->rules, auction, NULL, step->pool));
    if (!taking->rules.mechanism->bundles && !step->core->config->limits->nelts)
        return NULL;
    WSAG_TRY(wsag_store_lots(&taking->lots, step->db, auction->key, step->pool));
    return wsag_auction_rules(&taking->rules, auction, taking->lots, step->pool);
}

/* Bids may prolong an auction, but not into the slot that it sells nor past the site's limit. */
static wsag_error_t *set_closing(const taking_t *taking, const wsag_auction_standing_t *standing)
{
    wsag_auction_t *auction = taking->bidding->auction;
    const wsag_step_t *step = taking->step;
    apr_time_t closing = wsag_rules_closing(&taking->rules, standing);
    if (closing > auction->closes) {
        apr_array_header_t *lots;
        WSAG_TRY(wsag_store_lots(&lots, step->db, auction->key, step->pool));
        closing = WSAG_MIN(closing, auction->created + step->core->config->auctions.longest);
        if (!auction->buying)
            closing =
                WSAG_MIN(closing, APR_ARRAY_IDX(lots, 0, wsag_lot_t).slot_start - WSAG_LEAST_LEAD);
        closing = WSAG_MAX(closing, auction->closing);
    }
    auction->due = auction->closing = closing;
    return NULL;
}

/* Sets *hold to what the bidder has to have held. */
static wsag_error_t *admit(wsag_money_t *hold, const taking_t *taking)
{
    wsag_bidding_t *bidding = taking->bidding;
    wsag_auction_t *auction = bidding->auction;
    wsag_tender_t *tender = &bidding->bid;
    wsag_step_t *step = taking->step;
    const wsag_tender_t *earlier = taking->earlier;
    const int64_t *units = taking->lots ? wsag_bid_units(tender, taking->lots, step->pool) : NULL;
    wsag_bid_t bid = {tender->bidder, 0, tender->sealed ? auction->reserve : tender->amount,
                      tender->bundle ? units : NULL};
    wsag_stake_t stake = earlier ? (wsag_stake_t){earlier->turn, earlier->best} : (wsag_stake_t){0};
    wsag_auction_standing_t standing;
    if (step->now >= auction->closing)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the bid is late: the auction closed at %s",
                           wsag_time_format(auction->closing, step->pool));
    WSAG_TRY(wsag_standing_parse(&standing, auction->standing));
    /* Where bids are open, a leader could use up such a limit and so shut out all others. */
    if (auction->sealed && standing.bids >= step->core->config->auctions.most_bids)
        return wsag_errorf(WSAG_ERR_LIMIT,
                           "the auction has %" APR_INT64_T_FMT " bids, which is the most",
                           step->core->config->auctions.most_bids);
    WSAG_TRY(wsag_rules_admit(&bid, &standing, &stake, &taking->rules, step->now, step->pool));
    if (units && !auction->buying)
        WSAG_TRY(wsag_lots_check_allowance(step, taking->lots, units, bidding->bidder));
    tender->number = standing.bids;
    tender->amount = tender->sealed ? WSAG_NO_AMOUNT : bid.amount;
    tender->turn = stake.bids;
    tender->best = stake.best;
    auction->standing = wsag_standing_format(&standing, step->pool);
    *hold = tender->sealed ? auction->deposit : wsag_rules_hold(&taking->rules, &stake);
    return set_closing(taking, &standing);
}

static wsag_error_t *take_over_from_earlier(const taking_t *taking)
{
    wsag_tender_t *earlier = taking->earlier;
    if (!earlier)
        return NULL;
    taking->bidding->bid.held = earlier->held;
    earlier->held = 0;
    if (!taking->rules.mechanism->bundles)
        earlier->state = WSAG_BID_REPLACED;
    return wsag_store_update_bid(taking->step->db, earlier);
}

/* A buyer may yet fall back on an outbid provider, whose deposit therefore stays. */
static wsag_error_t *displace_worst(const taking_t *taking)
{
    const wsag_auction_t *auction = taking->bidding->auction;
    const wsag_step_t *step = taking->step;
    wsag_tender_t *bid = &taking->bidding->bid, *worst = bid;
    apr_array_header_t *leaders;
    WSAG_TRY(
        wsag_store_standing_bids(&leaders, step->db, auction->key, auction->winners, step->pool));
    if (leaders->nelts < auction->winners)
        return NULL;
    WSAG_EACH (wsag_tender_t, leader, leaders) {
        if (auction->buying ? leader->amount > worst->amount : leader->amount < worst->amount)
            worst = leader;
    }
    worst->state = WSAG_BID_OUTBID;
    WSAG_TRY(auction->buying ? NULL : wsag_deposit_release(step, auction, worst));
    WSAG_TRY(wsag_tell_bidder(step, auction, worst));
    return worst == bid ? NULL : wsag_store_update_bid(step->db, worst);
}

static wsag_error_t *take(wsag_step_t *step, void *argument)
{
    wsag_bidding_t *bidding = argument;
    taking_t taking = {.bidding = bidding, .step = step};
    wsag_money_t hold = 0;
    WSAG_TRY(find_auction(bidding, step->core, step->db, step->pool));
    WSAG_TRY(check_form(&taking.protocol, bidding, step->pool));
    wsag_auction_t *auction = bidding->auction;
    bidding->bid = (wsag_tender_t){.auction = auction->key,
                                   .bidder = bidding->bidder->name,
                                   .reference = bidding->reference,
                                   .at = step->now,
                                   .sealed = bidding->sealed,
                                   .amount = bidding->amount};
    WSAG_TRY(find_earlier(&taking));
    WSAG_TRY(read_rules(&taking));
    WSAG_TRY(read_bundle(&taking));
    WSAG_TRY(admit(&hold, &taking));
    WSAG_TRY(take_over_from_earlier(&taking));
    WSAG_TRY(wsag_deposit_hold(step, auction, &bidding->bid, bidding->bidder, hold));
    WSAG_TRY(auction->sealed ? NULL : displace_worst(&taking));
    WSAG_TRY(taking.protocol->accept ? taking.protocol->accept(bidding, step) : NULL);
    WSAG_TRY(wsag_store_add_bid(step->db, &bidding->bid));
    return auction->sealed ? wsag_store_update_auction(step->db, auction)
                           : wsag_auction_publish(step, auction);
}

void wsag_house_bid(wsag_core_t *core, wsag_bidding_t *bidding, wsag_done_fn *done, void *waiter,
                    apr_pool_t *pool)
{
    wsag_step_submit(core, bidding->bidder->name, take, bidding, done, waiter, pool);
}
