#include "broker/procure.h"

#include "agreement/duty.h"
#include "agreement/supply.h"
#include "base/random.h"
#include "broker/auction.h"
#include "broker/canvass.h"
#include "broker/lots.h"
#include "broker/offer.h"

enum {
    MOST_ATTEMPTS = 8,
    MOST_LATE_HOLDS = 4 /* of one supplier */
};

static const char late_hold[] = "it holds a much later slot than it quoted";

static void make_lots(wsag_purchase_t *purchase)
{
    apr_pool_t *pool = purchase->pool;
    const wsag_mandate_t *mandate = &purchase->mandate;
    apr_interval_time_t hold =
        wsag_lots_time_to_hold(mandate->agreement, purchase->broker->core->clock());
    apr_array_clear(purchase->lots);
    WSAG_EACH (wsag_requirement_t, need, mandate->needs) {
        wsag_part_lot_t *lot = apr_array_push(purchase->lots);
        const char *offer;
        *lot = (wsag_part_lot_t){.part = {.agreement = mandate->agreement->key,
                                          .name = need->wanted.name,
                                          .site = need->chosen->site->name,
                                          .reference = apr_pstrcat(pool, mandate->route, ".",
                                                                   wsag_random_hex(12, pool), NULL),
                                          .is_job = need->kind == WSAG_KIND_JOB,
                                          .exit_code = -1},
                                 .site = need->chosen->site,
                                 .need = need};
        wsag_error_t *err =
            wsag_offer_for_need(&offer, mandate, need, lot->part.reference, purchase->start, pool);
        if (err)
            wsag_lot_fail(lot, apr_pstrdup(pool, err->message));
        else
            lot->call = wsag_dial_hold(lot->site, offer, hold, pool);
        wsag_error_clear(err);
    }
}

/* With no deadline, only the quote bounds the start. Other buyers may have come between the two, so
 * each new quote gets twice the allowance. */
static bool check_starts(wsag_purchase_t *purchase)
{
    const wsag_agreement_t *agreement = purchase->mandate.agreement;
    apr_time_t quoted = WSAG_MAX(purchase->start, purchase->broker->core->clock());
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (agreement->deadline == WSAG_NEVER && lot->need->chosen->quoted &&
            (lot->part.slot_start - quoted) / (1 << lot->need->chosen->refusals) >
                WSAG_MAX(WSAG_HOUR, agreement->length))
            wsag_lot_fail(lot, late_hold);
    }
    return !wsag_lots_first_failure(purchase);
}

static wsag_error_t *hold(bool *held, wsag_purchase_t *purchase)
{
    *held = false;
    WSAG_TRY(wsag_canvass(&purchase->start, purchase->broker, &purchase->mandate, purchase->pool));
    make_lots(purchase);
    if (wsag_lots_first_failure(purchase))
        return NULL;
    WSAG_TRY(wsag_purchase_record_asking(purchase));
    if (wsag_lots_first_failure(purchase))
        return NULL;
    wsag_lots_start_ties(purchase);
    *held = wsag_lots_call_until_firm(purchase) && wsag_lots_check_slots(purchase) &&
            check_starts(purchase) && wsag_lots_check_policy(purchase);
    return *held ? wsag_purchase_record_holds(purchase) : NULL;
}

/* Want of room may be due to a race or to the agreement's other parts, so it gets a second try. */
static void learn_from(const wsag_part_lot_t *failed, const wsag_purchase_t *purchase)
{
    wsag_prospect_t *option = failed->need->chosen;
    if (failed->call.problem == late_hold && ++option->refusals < MOST_LATE_HOLDS)
        return;
    bool crowded = failed->call.code == WSAG_ERR_NO_CAPACITY;
    if (!crowded || !wsag_mandate_is_split(&purchase->mandate) || ++option->refusals > 1) {
        option->problem = failed->call.problem;
        return;
    }
    option->beside = apr_array_make(purchase->pool, 2, sizeof(wsag_demand_t));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        const apr_array_header_t *demands = lot->need->wanted.demands;
        for (int i = 0;
             !wsag_lot_has_failed(lot) && lot->site->key == failed->site->key && i < demands->nelts;
             i++) {
            const wsag_demand_t *demand = &APR_ARRAY_IDX(demands, i, wsag_demand_t);
            wsag_demand_add(option->beside, demand->resource, demand->amount);
        }
    }
}

static wsag_error_t *buy(wsag_purchase_t *purchase)
{
    for (int attempt = 1;; attempt++) {
        bool done;
        WSAG_TRY(hold(&done, purchase));
        if (done && wsag_is_wanted_for_good(purchase->mandate.agreement))
            WSAG_TRY(wsag_lots_commit(&done, purchase));
        if (done)
            return NULL;
        WSAG_TRY(wsag_lots_undo(purchase));
        if (attempt == MOST_ATTEMPTS)
            return wsag_lots_refusal(purchase, "had");
        WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
            if (wsag_lot_has_failed(lot))
                learn_from(lot, purchase);
        }
    }
}

/* Its owner has been told where and when, and may have sent files, so no others are sought. */
static wsag_error_t *complete(wsag_purchase_t *purchase)
{
    bool committed;
    if (!wsag_is_wanted_for_good(&purchase->effect->agreement))
        return NULL;
    WSAG_TRY(wsag_lots_commit(&committed, purchase));
    if (!committed && purchase->effect->agreement.auctioned)
        WSAG_TRY(wsag_blame_winners(purchase));
    return committed ? NULL : wsag_lots_refusal(purchase, "committed");
}

/* Finds the lots that an earlier run held, or else what is to be bought. */
static wsag_error_t *prepare(wsag_purchase_t *purchase, wsag_db_t *db)
{
    const wsag_agreement_t *agreement = &purchase->effect->agreement;
    apr_array_header_t *parts;
    WSAG_TRY(wsag_require_duty(purchase->broker->core, db));
    WSAG_TRY(wsag_store_parts(&parts, db, agreement->key, purchase->pool));
    if (!parts->nelts || APR_ARRAY_IDX(parts, 0, wsag_part_t).state < WSAG_PART_HELD)
        return wsag_broker_needs(&purchase->mandate, purchase->broker, db, agreement,
                                 purchase->pool);
    WSAG_EACH (wsag_part_t, part, parts) {
        wsag_site_t *site;
        WSAG_TRY(wsag_store_site(&site, db, part->site, purchase->pool));
        APR_ARRAY_PUSH(purchase->lots, wsag_part_lot_t) =
            (wsag_part_lot_t){.part = *part, .site = site};
    }
    return NULL;
}

wsag_error_t *wsag_procure(wsag_effect_t *effect)
{
    wsag_purchase_t purchase = {.broker = wsag_broker_of(effect->core),
                                .effect = effect,
                                .lots = apr_array_make(effect->pool, 1, sizeof(wsag_part_lot_t)),
                                .pool = effect->pool};
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, effect->core->store));
    wsag_error_t *err = prepare(&purchase, db);
    wsag_store_end_reading(effect->core->store, db);
    WSAG_TRY(err);
    if (purchase.lots->nelts)
        err = complete(&purchase);
    else
        err = effect->agreement.auctioned ? wsag_buy_by_auction(&purchase) : buy(&purchase);
    if (err && wsag_dialer_is_stopped(effect->core->dialer))
        err->code = WSAG_ERR_UNAVAILABLE;
    return err;
}
