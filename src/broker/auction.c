#include "broker/auction.h"

#include "agreement/supply.h"
#include "broker/lots.h"
#include "broker/offer.h"
#include "broker/parts.h"
#include "broker/round.h"
#include "drive/calls.h"
#include "registry/reputation.h"

/* The parts may cost this share of the owner's price. */
static int64_t cost_percent(const wsag_purchase_t *purchase)
{
    int64_t percent = purchase->broker->core->config->cost_percent;
    return percent ? percent : 100;
}

static wsag_money_t scale(wsag_money_t amount, int64_t times, int64_t over)
{
    return (wsag_money_t)WSAG_MIN((__int128)amount * times / over, INT64_MAX);
}

static wsag_invitation_t *invitation_of(const wsag_purchase_t *purchase, const wsag_part_lot_t *lot)
{
    return wsag_round_leader(purchase->round, lot->need);
}

/* The part may be there from before a restart. */
static wsag_error_t *write_asking(wsag_case_t *item, wsag_purchase_t *purchase)
{
    wsag_part_t *stored, *part = &APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t).part;
    WSAG_TRY(wsag_store_part(&stored, item->step->db, part->reference, item->step->pool));
    if (!stored)
        WSAG_TRY(wsag_purchase_check_share(item, part->site));
    part->key = stored ? stored->key : 0;
    return wsag_store_save_part(item->step->db, part);
}

static wsag_error_t *pass_over(wsag_case_t *item, const wsag_purchase_t *purchase,
                               const wsag_part_lot_t *lot)
{
    const wsag_step_t *step = item->step;
    wsag_invitation_t *invitation = invitation_of(purchase, lot);
    invitation->state = lot->defaulted ? WSAG_DEFAULTED : WSAG_PASSED;
    purchase->round->trouble =
        apr_psprintf(purchase->pool, "%s %s: %s", wsag_part_label(&lot->part, step->pool),
                     lot->defaulted ? "defaulted" : "could not be had", lot->call.problem);
    wsag_case_remark(item, wsag_printable(purchase->round->trouble, 500, step->pool));
    if (lot->defaulted)
        WSAG_TRY(wsag_reputation_record(step->db, lot->site->address, WSAG_SAW_VIOLATED, step->now,
                                        step->pool));
    return wsag_store_save_invitation(step->db, invitation);
}

static wsag_error_t *write_passing(wsag_case_t *item, wsag_purchase_t *purchase)
{
    wsag_part_lot_t *lot = &APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t);
    WSAG_TRY(pass_over(item, purchase, lot));
    if (!lot->part.remote_id && !lot->call.in_doubt)
        lot->part.state = WSAG_PART_ENDED;
    return wsag_purchase_abandon_lots(item->step, purchase);
}

static bool is_late(const wsag_purchase_t *purchase, const wsag_part_lot_t *lot)
{
    apr_time_t latest = wsag_mandate_is_split(&purchase->mandate)
                            ? purchase->start
                            : purchase->mandate.agreement->latest_start;
    return purchase->broker->core->clock() >
           WSAG_MIN(latest, invitation_of(purchase, lot)->expires);
}

/* Or a user could make a site default by booking its room first. */
static wsag_error_t *has_taken_room(bool *has, const wsag_purchase_t *purchase,
                                    const wsag_part_lot_t *lot)
{
    const wsag_core_t *core = purchase->broker->core;
    wsag_time_bounds_t window = wsag_offer_bounds(&purchase->mandate, purchase->start);
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = wsag_store_has_taken_room(has, db, invitation_of(purchase, lot),
                                                  WSAG_MAX(window.start, core->clock()),
                                                  window.deadline, purchase->pool);
    wsag_store_end_reading(core->store, db);
    return err;
}

/* The broker came too late, or has itself taken that site's room. */
static wsag_error_t *find_excuse(bool *excused, const wsag_purchase_t *purchase,
                                 const wsag_part_lot_t *lot)
{
    *excused = is_late(purchase, lot);
    if (*excused || lot->call.code != WSAG_ERR_NO_CAPACITY)
        return NULL;
    WSAG_EACH (wsag_part_lot_t, other, purchase->lots)
        *excused |= other->site->key == lot->site->key;
    return *excused ? NULL : has_taken_room(excused, purchase, lot);
}

/* The others are about the broker's account there, or a price that the host has got wrong. */
static bool is_own_doing(wsag_code_t refusal)
{
    return refusal != WSAG_ERR_NO_FUNDS && refusal != WSAG_ERR_LIMIT &&
           refusal != WSAG_ERR_ACCESS_DENIED && refusal != WSAG_ERR_FORBIDDEN;
}

/* `alone` is a purchase of that one lot. */
static wsag_error_t *ask_to_harden(wsag_purchase_t *alone, wsag_part_lot_t *lot, wsag_money_t price)
{
    apr_time_t since = alone->broker->core->clock();
    const wsag_dial_t call =
        wsag_dial_harden(lot->site, lot->part.reference, price,
                         wsag_lots_time_to_hold(alone->mandate.agreement, since), alone->pool);
    bool in_doubt = false;
    WSAG_TRY(wsag_purchase_record(alone, write_asking));
    if (lot->need->is_main)
        wsag_lots_start_ties(alone);
    do {
        lot->call = call;
        wsag_lots_call_until_firm(alone);
        in_doubt = lot->call.in_doubt |= in_doubt;
    } while (wsag_dial_missed(&lot->call) && wsag_round_may_retry(alone, since));
    if (!wsag_lot_has_failed(lot) && lot->standing.price != price)
        wsag_lot_fail(lot, "it holds it at another price than the auction's");
    if (!wsag_lot_has_failed(lot))
        wsag_lots_check_slots(alone);
    return wsag_round_check_running(alone);
}

/* Adds a lot to the purchase, or puts the need's leader out of the running. */
static wsag_error_t *harden_leader(wsag_purchase_t *purchase, wsag_requirement_t *need)
{
    const wsag_invitation_t *leader = wsag_round_leader(purchase->round, need);
    wsag_purchase_t alone = *purchase;
    alone.lots = apr_array_make(purchase->pool, 1, sizeof(wsag_part_lot_t));
    wsag_part_lot_t *lot = apr_array_push(alone.lots);
    need->chosen = wsag_option_at(need, leader->site);
    *lot = (wsag_part_lot_t){.part = {.agreement = leader->agreement,
                                      .name = leader->part,
                                      .site = leader->site,
                                      .reference = leader->reference,
                                      .is_job = need->kind == WSAG_KIND_JOB,
                                      .exit_code = -1},
                             .site = need->chosen->site,
                             .need = need};
    WSAG_TRY(ask_to_harden(&alone, lot, leader->price));
    bool excused = false;
    WSAG_TRY(wsag_lot_has_failed(lot) ? find_excuse(&excused, purchase, lot) : NULL);
    lot->defaulted = wsag_lot_has_failed(lot) && !excused && is_own_doing(lot->call.code);
    if (!wsag_lot_has_failed(lot) && wsag_lots_check_policy(&alone)) {
        APR_ARRAY_PUSH(purchase->lots, wsag_part_lot_t) = *lot;
        return NULL;
    }
    if (!excused)
        need->chosen->problem = lot->defaulted ? "it defaulted on its bid" : lot->call.problem;
    return wsag_purchase_record(&alone, write_passing);
}

/* Sets *cost to that of each need's leader, if they can all be had within the reserve. */
static bool is_affordable(wsag_money_t *cost, const wsag_purchase_t *purchase)
{
    wsag_bidding_round_t *round = purchase->round;
    *cost = 0;
    WSAG_EACH (wsag_requirement_t, need, purchase->mandate.needs) {
        const wsag_invitation_t *leader = wsag_round_leader(round, need);
        if (!leader)
            return false;
        if (leader->price > round->reserve - *cost) {
            round->trouble = apr_psprintf(purchase->pool, "together the best bids are above %s",
                                          wsag_money_format(round->reserve, purchase->pool));
            return false;
        }
        *cost += leader->price;
    }
    return true;
}

static wsag_error_t *write_contract(wsag_case_t *item, wsag_purchase_t *purchase)
{
    wsag_agreement_t *agreement = &item->agreement;
    wsag_money_t cost, ceiling = purchase->mandate.agreement->price;
    is_affordable(&cost, purchase);
    WSAG_TRY(wsag_purchase_write_holds(item, purchase));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        wsag_invitation_t hardened = *invitation_of(purchase, lot);
        hardened.state = WSAG_HARDENED;
        WSAG_TRY(wsag_store_save_invitation(item->step->db, &hardened));
    }
    agreement->price = WSAG_MIN(ceiling, scale(cost, 100, cost_percent(purchase)));
    wsag_case_remark(item, apr_psprintf(item->step->pool, "the price is %s, under a ceiling of %s",
                                        wsag_money_format(agreement->price, item->step->pool),
                                        wsag_money_format(ceiling, item->step->pool)));
    return NULL;
}

/* A site that holds a bid and then will not commit has defaulted too. */
static wsag_error_t *commit(bool *done, wsag_purchase_t *purchase)
{
    apr_time_t since = purchase->broker->core->clock();
    do
        WSAG_TRY(wsag_lots_commit(done, purchase));
    while (!*done && wsag_dial_missed(&wsag_lots_first_failure(purchase)->call) &&
           wsag_round_may_retry(purchase, since));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        lot->defaulted = wsag_lot_has_failed(lot) && !is_late(purchase, lot);
    return NULL;
}

/* One part after another, so that the outcome does not depend on who answers first. */
static wsag_error_t *harden_all(bool *done, wsag_purchase_t *purchase)
{
    const apr_array_header_t *needs = purchase->mandate.needs;
    wsag_money_t cost;
    while ((*done = is_affordable(&cost, purchase)) && purchase->lots->nelts < needs->nelts)
        WSAG_TRY(harden_leader(purchase,
                               &APR_ARRAY_IDX(needs, purchase->lots->nelts, wsag_requirement_t)));
    *done = *done && wsag_lots_check_policy(purchase);
    if (*done)
        WSAG_TRY(wsag_purchase_record(purchase, write_contract));
    if (*done && wsag_is_wanted_for_good(purchase->mandate.agreement))
        WSAG_TRY(commit(done, purchase));
    return *done ? NULL : wsag_round_check_running(purchase);
}

static wsag_error_t *write_round_over(wsag_case_t *item, wsag_purchase_t *purchase)
{
    item->agreement.price = purchase->mandate.agreement->price;
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (!wsag_lot_has_failed(lot))
            continue;
        if (!is_late(purchase, lot))
            lot->need->chosen->problem = lot->call.problem;
        WSAG_TRY(pass_over(item, purchase, lot));
    }
    WSAG_EACH (wsag_invitation_t, invitation, purchase->round->invitations) {
        if (invitation->state != WSAG_RANKED)
            continue;
        invitation->state = WSAG_PASSED;
        WSAG_TRY(wsag_store_save_invitation(item->step->db, invitation));
    }
    return wsag_purchase_abandon_parts(item);
}

static wsag_error_t *give_up_round(wsag_purchase_t *purchase)
{
    WSAG_TRY(wsag_purchase_record(purchase, write_round_over));
    if (purchase->lots->nelts)
        WSAG_TRY(wsag_lots_undo(purchase));
    apr_array_clear(purchase->lots);
    return NULL;
}

static wsag_error_t *play(bool *done, wsag_purchase_t *purchase)
{
    wsag_money_t cost;
    WSAG_TRY(wsag_round_finish(purchase));
    if (purchase->mandate.contract->supply->tentative &&
        !wsag_is_wanted_for_good(purchase->mandate.agreement))
        *done = is_affordable(&cost, purchase);
    else
        WSAG_TRY(harden_all(done, purchase));
    return *done ? NULL : give_up_round(purchase);
}

/* A high ceiling must not let one user tie up all that the bidders have at the host. */
static wsag_money_t deposit_for(const wsag_purchase_t *purchase)
{
    wsag_money_t most = purchase->round->reserve;
    wsag_money_t listed =
        scale(purchase->mandate.contract->list_price, cost_percent(purchase), 100);
    return wsag_share_of(listed ? WSAG_MIN(listed, most) : most,
                         purchase->broker->core->config->drive.deposit) /
           purchase->mandate.needs->nelts;
}

wsag_error_t *wsag_buy_by_auction(wsag_purchase_t *purchase)
{
    wsag_bidding_round_t *round = purchase->round = WSAG_NEW(purchase->pool, wsag_bidding_round_t);
    bool done = false;
    round->reserve = scale(purchase->mandate.agreement->price, cost_percent(purchase), 100);
    round->deposit = deposit_for(purchase);
    WSAG_TRY(wsag_round_load(purchase));
    if (round->number)
        WSAG_TRY(play(&done, purchase));
    while (!done && round->number < purchase->broker->core->config->drive.rounds) {
        WSAG_TRY(wsag_round_begin(purchase));
        WSAG_TRY(play(&done, purchase));
    }
    return done ? NULL
                : wsag_errorf(WSAG_ERR_REFUSED, "no contract came of %d round%s of bidding: %s",
                              round->number, round->number == 1 ? "" : "s",
                              round->trouble ? round->trouble : "nobody bid within the ceiling");
}

/* Want of room means that the owner has let the held slot pass. */
static wsag_error_t *write_blame(wsag_case_t *item, wsag_purchase_t *purchase)
{
    const wsag_step_t *step = item->step;
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        if (wsag_lot_has_failed(lot) && lot->call.code != WSAG_ERR_NO_CAPACITY &&
            step->now <= item->agreement.latest_start)
            WSAG_TRY(wsag_reputation_record(step->db, lot->site->address, WSAG_SAW_VIOLATED,
                                            step->now, step->pool));
    }
    return NULL;
}

wsag_error_t *wsag_blame_winners(wsag_purchase_t *purchase)
{
    WSAG_TRY(wsag_round_check_running(purchase));
    return wsag_purchase_record(purchase, write_blame);
}
