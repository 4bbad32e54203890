#include "broker/lots.h"

#include "agreement/cap.h"
#include "agreement/lifecycle.h"
#include "agreement/scheduler.h"
#include "broker/conduct.h"
#include "broker/offer.h"
#include "broker/parts.h"
#include "trade/policy.h"

/* How long a supplier may take to ask its own resource manager, or its own suppliers. */
#define FIRMING_TIME (20 * WSAG_SECOND)
#define FIRST_PAUSE (WSAG_SECOND / 100)
#define LONGEST_PAUSE (WSAG_SECOND / 2)

bool wsag_lot_has_failed(const wsag_part_lot_t *lot)
{
    return lot->call.code != WSAG_OK;
}

void wsag_lot_fail(wsag_part_lot_t *lot, const char *problem)
{
    lot->call.code = WSAG_ERR_REFUSED;
    lot->call.problem = problem;
}

const wsag_part_lot_t *wsag_lots_first_failure(const wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (wsag_lot_has_failed(lot))
            return lot;
    }
    return NULL;
}

static void take_reply(wsag_purchase_t *purchase, wsag_part_lot_t *lot)
{
    if (wsag_lot_has_failed(lot))
        return;
    wsag_error_t *err = wsag_standing_read(&lot->standing, &lot->call, purchase->pool);
    if (!err && !lot->standing.id)
        err = wsag_errorf(WSAG_ERR_INVALID, "it names no agreement");
    if (err) {
        wsag_broker_distrust(purchase->broker, &lot->call, err, purchase->pool);
        return;
    }
    lot->part.remote_id = lot->standing.id;
    lot->part.state = WSAG_MAX(lot->part.state, WSAG_PART_HELD);
    lot->part.slot_start = lot->standing.start;
    lot->part.slot_end = lot->standing.end;
    if (lot->standing.state != WSAG_PENDING)
        wsag_lot_fail(lot,
                      apr_psprintf(purchase->pool, "the agreement there is %s",
                                   wsag_state_name(WSAG_MACHINE_AGREEMENT, lot->standing.state)));
    else if (wsag_same(lot->standing.awaits, "administrator"))
        wsag_lot_fail(lot, "an administrator decides on each offer there");
}

static bool is_firm(const wsag_part_lot_t *lot)
{
    return wsag_same(lot->standing.awaits, "owner");
}

bool wsag_lots_call_until_firm(wsag_purchase_t *purchase)
{
    wsag_core_t *core = purchase->broker->core;
    apr_time_t limit = core->clock() + FIRMING_TIME;
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        lot->standing.awaits = NULL;
    for (apr_interval_time_t pause = FIRST_PAUSE;; pause = WSAG_MIN(2 * pause, LONGEST_PAUSE)) {
        apr_array_header_t *calls = apr_array_make(purchase->pool, 8, sizeof(wsag_dial_t));
        WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
            if (!is_firm(lot))
                APR_ARRAY_PUSH(calls, wsag_dial_t) =
                    (wsag_dial_t){lot->site, lot->call.service, .body = lot->call.body};
        }
        wsag_broker_dial(purchase->broker, calls);
        const wsag_dial_t *answer = (const wsag_dial_t *)calls->elts;
        bool all_firm = true, out_of_time = core->clock() > limit;
        WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
            if (is_firm(lot))
                continue;
            lot->call = *answer++;
            take_reply(purchase, lot);
            if (out_of_time && !wsag_lot_has_failed(lot) && !is_firm(lot))
                wsag_lot_fail(lot, "it did not make up its mind in time");
            all_firm &= is_firm(lot);
        }
        if (all_firm || wsag_lots_first_failure(purchase))
            return !wsag_lots_first_failure(purchase);
        wsag_scheduler_pause(core->scheduler, pause);
    }
}

/* What arrives late at a supplier loses that moment, and keeps its end. */
static bool is_as_asked(const wsag_part_t *part, const wsag_purchase_t *purchase, apr_time_t now)
{
    const wsag_agreement_t *agreement = purchase->mandate.agreement;
    wsag_time_bounds_t window = wsag_offer_bounds(&purchase->mandate, purchase->start);
    apr_time_t whole_from = part->slot_end - (part->is_job ? wsag_cap_wall_time(agreement)
                                                           : agreement->length + agreement->margin);
    return window.start <= WSAG_MIN(whole_from, part->slot_start) &&
           part->slot_start <= WSAG_MAX(whole_from, now + WSAG_START_GRACE) &&
           part->slot_start < part->slot_end && part->slot_end <= window.deadline;
}

bool wsag_lots_check_slots(wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (!is_as_asked(&lot->part, purchase, purchase->broker->core->clock()))
            wsag_broker_distrust(purchase->broker, &lot->call,
                                 wsag_errorf(WSAG_ERR_INVALID, "it holds another slot"),
                                 purchase->pool);
    }
    return !wsag_lots_first_failure(purchase);
}

static wsag_resale_t sale_of(const wsag_mandate_t *mandate, apr_pool_t *pool)
{
    const wsag_agreement_t *agreement = mandate->agreement;
    const wsag_contract_t *contract = mandate->contract;
    wsag_money_t most = WSAG_MAX(agreement->price, agreement->most_cost);
    if (agreement->margin) /* the parts last that much longer, but end with the job */
        most = WSAG_MAX(
            most, wsag_contract_price_for(contract, agreement->length + agreement->margin, pool));
    return (wsag_resale_t){.currency = agreement->currency,
                           .most = most,
                           .ending_fee =
                               agreement->stock ? most : wsag_contract_ending_fee(contract, pool),
                           .metered = contract->metered && agreement->kind == WSAG_KIND_JOB &&
                                      !wsag_is_coallocation(contract)};
}

bool wsag_lots_check_policy(wsag_purchase_t *purchase)
{
    apr_array_header_t *parts = apr_array_make(purchase->pool, 1, sizeof(wsag_remote_standing_t));
    int culprit;
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        APR_ARRAY_PUSH(parts, wsag_remote_standing_t) = lot->standing;
    const wsag_resale_t sale = sale_of(&purchase->mandate, purchase->pool);
    wsag_error_t *refusal = wsag_trade_may_buy(&culprit, purchase->broker->core->config, &sale,
                                               (const wsag_remote_standing_t *)parts->elts,
                                               parts->nelts, purchase->pool);
    if (refusal)
        wsag_lot_fail(&APR_ARRAY_IDX(purchase->lots, culprit, wsag_part_lot_t),
                      apr_pstrdup(purchase->pool, refusal->message));
    wsag_error_clear(refusal);
    return !wsag_lots_first_failure(purchase);
}

/* The supplier's hold begins later than the broker's, and so outlasts it. */
apr_interval_time_t wsag_lots_time_to_hold(const wsag_agreement_t *agreement, apr_time_t now)
{
    return WSAG_MAX(agreement->created + agreement->hold - now, WSAG_CONFIRMATION_TIME);
}

/* A supplier takes a claim only on what it has started, and the tracker may not have told it yet.
 */
void wsag_lots_start_ties(const wsag_purchase_t *purchase)
{
    apr_array_header_t *calls = apr_array_make(purchase->pool, 1, sizeof(wsag_dial_t));
    for (int i = 0; i < purchase->mandate.ties->nelts; i++) {
        const wsag_part_t *part = APR_ARRAY_IDX(purchase->mandate.ties, i, wsag_tie_t).part;
        if (part->state == WSAG_PART_BOUND && part->errand != WSAG_ERRAND_END)
            APR_ARRAY_PUSH(calls, wsag_dial_t) =
                wsag_dial_commit(APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t).site,
                                 part->remote_id, false, purchase->pool);
    }
    wsag_broker_dial(purchase->broker, calls);
}

/* The broker may have been hanging since they answered. */
static bool check_windows(wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (lot->standing.undo_until <= purchase->broker->core->clock())
            wsag_lot_fail(lot, "its commit has lapsed");
    }
    return !wsag_lots_first_failure(purchase);
}

wsag_error_t *wsag_lots_commit(bool *committed, wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        lot->call = wsag_dial_commit(lot->site, lot->part.remote_id, true, purchase->pool);
    *committed = wsag_lots_call_until_firm(purchase) && check_windows(purchase);
    if (!*committed)
        return NULL;
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        lot->part.state = WSAG_PART_BOUND;
    return wsag_purchase_record_commits(purchase);
}

/* At once where the supplier answers, so that the room is there for the next attempt. The tracker
 * sees to the rest. */
wsag_error_t *wsag_lots_undo(wsag_purchase_t *purchase)
{
    apr_array_header_t *calls = apr_array_make(purchase->pool, 8, sizeof(wsag_dial_t));
    apr_array_header_t *asked = apr_array_make(purchase->pool, 8, sizeof(wsag_part_t *));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (!lot->part.remote_id && !lot->call.in_doubt) {
            lot->part.state = WSAG_PART_ENDED;
        } else if (lot->call.code != WSAG_ERR_UNAVAILABLE) {
            APR_ARRAY_PUSH(asked, wsag_part_t *) = &lot->part;
            APR_ARRAY_PUSH(calls, wsag_dial_t) =
                wsag_dial_abort(lot->site, lot->part.reference, purchase->pool);
        }
    }
    wsag_broker_dial(purchase->broker, calls);
    for (int i = 0; i < calls->nelts; i++) {
        wsag_remote_standing_t standing;
        wsag_error_t *err =
            wsag_standing_read(&standing, &APR_ARRAY_IDX(calls, i, wsag_dial_t), purchase->pool);
        if (!err && standing.id)
            APR_ARRAY_IDX(asked, i, wsag_part_t *)->state = WSAG_PART_ENDED;
        wsag_error_clear(err);
    }
    return wsag_purchase_record_failure(purchase);
}

wsag_error_t *wsag_lots_refusal(const wsag_purchase_t *purchase, const char *what)
{
    const wsag_part_lot_t *lot = wsag_lots_first_failure(purchase);
    return wsag_errorf(WSAG_ERR_REFUSED, "%s could not be %s: %s",
                       wsag_part_label(&lot->part, purchase->pool), what, lot->call.problem);
}
