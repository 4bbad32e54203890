/* Finding an auction, and waiting for it to change. */
#include "agreement/duty.h"
#include "agreement/watch.h"
#include "market/house.h"

wsag_error_t *wsag_house_check_enabled(const wsag_config_t *config)
{
    return config->auctions.sell || config->auctions.host
               ? NULL
               : wsag_errorf(WSAG_ERR_UNSUPPORTED, "this site holds no auctions");
}

wsag_error_t *wsag_no_such_auction(const char *id, apr_pool_t *scratch_pool)
{
    return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no auction '%s'",
                       wsag_printable(id, 80, scratch_pool));
}

wsag_error_t *wsag_auction_find(wsag_auction_t **auction, wsag_db_t *db, const char *id,
                                apr_pool_t *pool)
{
    apr_array_header_t *found;
    id = wsag_trim(id, pool);
    WSAG_TRY(wsag_store_auctions_by_prefix(&found, db, id, pool));
    if (!*id || !found->nelts)
        return wsag_no_such_auction(id, pool);
    if (found->nelts > 1)
        return wsag_errorf(WSAG_ERR_INVALID, "the ids of several auctions begin with '%s'", id);
    *auction = (wsag_auction_t *)found->elts;
    return NULL;
}

const char *wsag_auction_state_name(wsag_auction_state_t state)
{
    static const char *const names[] = {"open", "closed", "awarded", "unawarded", "cancelled"};
    return state < WSAG_COUNT(names) ? names[state] : "unknown";
}

const char *wsag_bid_state_name(wsag_bid_state_t state)
{
    static const char *const names[] = {"standing", "replaced", "outbid", "won",
                                        "backup",   "lost",     "void"};
    return state < WSAG_COUNT(names) ? names[state] : "unknown";
}

bool wsag_bid_has_won(const wsag_tender_t *bid)
{
    return bid->state == WSAG_BID_WON || (bid->state == WSAG_BID_VOID && bid->place);
}

wsag_error_t *wsag_auction_rules(wsag_auction_rules_t *rules, const wsag_auction_t *auction,
                                 const apr_array_header_t *lots, apr_pool_t *pool)
{
    *rules = (wsag_auction_rules_t){
        .direction = auction->buying ? WSAG_BUYING : WSAG_SELLING,
        .opens = auction->opens,
        .closes = auction->closes,
        .reserve = auction->reserve,
        .deposit = auction->deposit,
        .winners = auction->winners,
        .all_or_none = auction->all_or_none,
        .step = auction->step,
        .start = auction->start,
        .tick = auction->tick,
    };
    WSAG_TRY(wsag_mechanism_named(&rules->mechanism, auction->mechanism));
    if (!rules->mechanism->bundles || !lots)
        return NULL;
    rules->goods = apr_array_make(pool, lots->nelts, sizeof(wsag_good_t));
    WSAG_EACH (const wsag_lot_t, lot, lots)
        APR_ARRAY_PUSH(rules->goods, wsag_good_t) =
            (wsag_good_t){lot->name, lot->units, lot->reserve};
    return NULL;
}

wsag_error_t *wsag_sale_outline(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                                apr_pool_t *pool)
{
    *sale = (wsag_sale_t){*auction, .bids = apr_array_make(pool, 0, sizeof(wsag_tender_t))};
    WSAG_TRY(wsag_store_lots(&sale->lots, db, auction->key, pool));
    WSAG_TRY(wsag_auction_rules(&sale->rules, auction, sale->lots, pool));
    return wsag_standing_parse(&sale->standing, auction->standing);
}

wsag_error_t *wsag_sale_describe(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                                 apr_pool_t *pool)
{
    const int64_t key = auction->key;
    WSAG_TRY(wsag_sale_outline(sale, db, auction, pool));
    WSAG_TRY(wsag_store_paper(&sale->description, db, key, WSAG_PAPER_DESCRIPTION, pool));
    WSAG_TRY(wsag_store_paper(&sale->parameters, db, key, WSAG_PAPER_PARAMETERS, pool));
    return wsag_store_paper(&sale->result, db, key, WSAG_PAPER_RESULT, pool);
}

wsag_error_t *wsag_sale_load(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                             apr_pool_t *pool)
{
    WSAG_TRY(wsag_sale_describe(sale, db, auction, pool));
    return wsag_store_bids(&sale->bids, db, auction->key, pool);
}

int64_t *wsag_bid_units(const wsag_tender_t *bid, const apr_array_header_t *lots, apr_pool_t *pool)
{
    int64_t *units = apr_pcalloc(pool, (size_t)(lots->nelts + 1) * sizeof *units);
    char *rest = (char *)bid->bundle;
    units[0] = 1;
    for (int i = 0; rest && i < lots->nelts; i++)
        units[i] = apr_strtoi64(rest, &rest, 10);
    return units;
}

static wsag_error_t *has_changed(bool *changed, wsag_step_t *step, const wsag_watch_t *watch)
{
    wsag_auction_t *auction;
    WSAG_TRY(
        wsag_store_auction_by_key(&auction, step->db, watch->key & ~WSAG_AUCTION_KEYS, step->pool));
    *changed = !auction || auction->revision != watch->revision;
    return NULL;
}

void wsag_house_watch(wsag_core_t *core, const wsag_auction_t *found, apr_time_t until,
                      wsag_done_fn *done, void *waiter, apr_pool_t *pool)
{
    wsag_watch_t watch = {
        WSAG_AUCTION_KEYS | found->key, until, done, waiter, found->revision, NULL};
    wsag_watches_begin(core, watch, has_changed, pool);
}
