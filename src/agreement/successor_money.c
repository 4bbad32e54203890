#include "agreement/successor_money.h"

#include "agreement/lifecycle.h"
#include "agreement/monitors.h"
#include "agreement/settle.h"
#include "ledger/ledger.h"
#include "terms/rules.h"
#include "terms/surcharges.h"

/* Both contracts, and how much of the service has been delivered. */
typedef struct reckoning_t {
    const wsag_agreement_t *old, *new;
    const wsag_contract_t *before, *after;
    bool begun;
    apr_interval_time_t used;
    apr_pool_t *pool;
} reckoning_t;

static apr_time_t served_since(const wsag_agreement_t *old)
{
    return old->job_started ? old->job_started
           : old->began     ? old->began
                            : WSAG_MAX(old->slot_start, old->observed);
}

static wsag_error_t *reckon(reckoning_t *reckoning, wsag_case_t *item, wsag_case_t *predecessor,
                            bool begun)
{
    const wsag_agreement_t *old = &predecessor->agreement;
    apr_time_t since = served_since(old);
    *reckoning = (reckoning_t){.old = old,
                               .new = &item->agreement,
                               .begun = begun,
                               .used = begun ? WSAG_MAX(0, item->step->now - since) : 0,
                               .pool = item->step->pool};
    WSAG_TRY(wsag_case_contract(&reckoning->before, predecessor));
    return wsag_case_contract(&reckoning->after, item);
}

/* A job's CPU time is known only at its end, so until then it counts as having used its CPUs. */
static wsag_error_t *meter(wsag_money_t *amount, const reckoning_t *reckoning,
                           const wsag_contract_t *contract)
{
    apr_time_t started = reckoning->old->kind == WSAG_KIND_JOB ? served_since(reckoning->old) : 0;
    const wsag_job_facts_t job = {
        .ran = true,
        .started = started,
        .finished = started + reckoning->used,
        .cpu_time =
            reckoning->used * wsag_demand_of(reckoning->before->demands, WSAG_RESOURCE_CPUS),
        .exit_code = -1};
    wsag_monitor_t *monitor;
    WSAG_TRY(wsag_monitor_open(&monitor, contract,
                               &(wsag_monitor_options_t){.since = reckoning->old->observed},
                               reckoning->pool));
    *amount = wsag_monitor_metered(monitor, started ? &job : NULL, reckoning->used,
                                   wsag_surcharges_until(contract->surcharges, reckoning->used));
    return NULL;
}

/* What one of the two contracts would charge for the service so far. */
static wsag_error_t *use_so_far(wsag_money_t *amount, const reckoning_t *reckoning,
                                const wsag_agreement_t *agreement, const wsag_contract_t *contract)
{
    apr_interval_time_t length = agreement->kind == WSAG_KIND_SERVICE
                                     ? wsag_contract_sources(contract).facts.length
                                     : agreement->length;
    const wsag_agreement_t *old = reckoning->old;
    *amount = 0;
    if (reckoning->begun && contract->metered)
        return meter(amount, reckoning, contract);
    if (reckoning->begun && length)
        *amount = wsag_contract_part_of(contract, contract->price, length, 0,
                                        WSAG_MIN(reckoning->used, length));
    else if (reckoning->begun) /* a price for no set time is paid once */
        *amount = WSAG_MIN(contract->price, old->price + old->rebate);
    return NULL;
}

static bool gives_back(const reckoning_t *reckoning)
{
    return !reckoning->new->proposer &&
           (reckoning->new->length + WSAG_START_GRACE <= reckoning->old->length ||
            !wsag_demands_within(reckoning->before->demands, reckoning->after->demands));
}

static wsag_money_t fee_under(const wsag_contract_t *contract, const reckoning_t *reckoning)
{
    return wsag_contract_fee(contract, false, reckoning->used, reckoning->pool);
}

static wsag_money_t added_fee(const reckoning_t *reckoning, wsag_money_t charge)
{
    return wsag_added_fee(reckoning->old, charge + fee_under(reckoning->before, reckoning));
}

/* Or a deposit could be shed by changing to less before ending the agreement. */
static wsag_money_t deposit_given_up(const reckoning_t *reckoning)
{
    wsag_money_t before = wsag_surcharges_deposit(reckoning->before->surcharges, reckoning->used);
    wsag_money_t after = wsag_surcharges_deposit(reckoning->after->surcharges, reckoning->used);
    return reckoning->new->proposer ? 0 : WSAG_MAX(0, before - after);
}

static wsag_error_t *dues(wsag_money_t *charge, wsag_money_t *fee, const reckoning_t *reckoning)
{
    const wsag_agreement_t *old = reckoning->old;
    WSAG_TRY(use_so_far(charge, reckoning, old, reckoning->before));
    *charge = WSAG_MAX(0, *charge - old->rebate);
    *charge += WSAG_MIN(deposit_given_up(reckoning), WSAG_MAX(0, old->price - *charge));
    *fee =
        gives_back(reckoning)
            ? WSAG_MAX(0, fee_under(reckoning->before, reckoning) + added_fee(reckoning, *charge))
            : 0;
    return NULL;
}

wsag_error_t *wsag_successor_money_dues(wsag_money_t *charge, wsag_money_t *fee,
                                        wsag_case_t *predecessor)
{
    wsag_case_t *item;
    reckoning_t reckoning;
    WSAG_TRY(wsag_case_load(&item, predecessor->step, predecessor->agreement.successor));
    WSAG_TRY(reckon(&reckoning, item, predecessor, predecessor->agreement.launched));
    return dues(charge, fee, &reckoning);
}

/* A fee that was paid counts towards any later one. One that was not due cannot be lowered by
 * changing to cheaper terms first. */
static wsag_money_t offset_of_fee(const reckoning_t *reckoning, wsag_money_t charge,
                                  wsag_money_t paid)
{
    wsag_money_t offset = added_fee(reckoning, charge) - paid, credit = WSAG_MIN(offset, 0);
    if (gives_back(reckoning) || reckoning->new->proposer || offset < 0)
        return credit;
    wsag_contract_t after = *reckoning->after;
    after.stake = wsag_stake_of(reckoning->new);
    return WSAG_MAX(0, offset + fee_under(reckoning->before, reckoning) -
                           fee_under(&after, reckoning));
}

static wsag_error_t *hold(wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    wsag_user_t *owner = NULL;
    if (!item->agreement.payer)
        WSAG_TRY(wsag_store_user(&owner, step->db, item->agreement.owner, step->pool));
    return wsag_ledger_hold(step->db, step->core->config, &item->agreement, owner, step->pool);
}

static void cover(wsag_agreement_t *agreement, wsag_money_t freed)
{
    agreement->covered = agreement->proposer && agreement->uncommitted
                             ? agreement->most_cost
                             : WSAG_MIN(agreement->most_cost, WSAG_MAX(0, freed));
}

wsag_error_t *wsag_successor_money_hold(wsag_case_t *item, wsag_case_t *predecessor, bool begun)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_agreement_t *old = &predecessor->agreement;
    reckoning_t reckoning;
    wsag_money_t charge, fee;
    WSAG_TRY(reckon(&reckoning, item, predecessor, begun));
    WSAG_TRY(dues(&charge, &fee, &reckoning));
    WSAG_TRY(use_so_far(&agreement->rebate, &reckoning, agreement, reckoning.after));
    agreement->price = reckoning.after->price - agreement->rebate;
    agreement->paid_before = old->paid_before;
    WSAG_TRY(wsag_money_add(&agreement->paid_before, charge));
    agreement->fee_offset = offset_of_fee(&reckoning, charge, fee);
    wsag_money_t most = reckoning.after->most_cost - agreement->rebate;
    WSAG_TRY(wsag_money_add(&most, WSAG_MAX(0, agreement->fee_offset)));
    /* Never more than a group's manager was asked for. */
    agreement->most_cost = agreement->payer ? WSAG_MIN(most, agreement->most_cost) : most;
    cover(agreement, old->held - charge - fee);
    return old->payer && agreement->access != WSAG_GRANTED ? NULL : hold(item);
}

apr_interval_time_t wsag_successor_money_meanwhile(const wsag_agreement_t *agreement,
                                                   const wsag_agreement_t *old, apr_time_t until)
{
    bool any_moment = old->commitment == WSAG_BEST_EFFORT && !old->job_started;
    apr_time_t since = any_moment ? agreement->created : served_since(old);
    apr_time_t end = old->kind == WSAG_KIND_SERVICE
                         ? old->expires
                         : since + WSAG_MIN(old->length, agreement->length);
    return WSAG_MAX(0, WSAG_MIN(until, end) - WSAG_MAX(since, agreement->created));
}

wsag_error_t *wsag_successor_money_provide(wsag_case_t *item, wsag_case_t *predecessor,
                                           apr_interval_time_t meanwhile)
{
    wsag_agreement_t *agreement = &item->agreement;
    reckoning_t reckoning;
    wsag_money_t charge, fee, later_charge, later_fee, later_rebate;
    WSAG_TRY(reckon(&reckoning, item, predecessor, agreement->counts_from != 0));
    WSAG_TRY(dues(&charge, &fee, &reckoning));
    reckoning.begun = true;
    reckoning.used += meanwhile;
    WSAG_TRY(dues(&later_charge, &later_fee, &reckoning));
    WSAG_TRY(use_so_far(&later_rebate, &reckoning, agreement, reckoning.after));
    __int128 more =
        (__int128)later_charge - charge + later_fee - fee - later_rebate + agreement->rebate;
    more = WSAG_MIN(more, INT64_MAX);
    WSAG_TRY(wsag_money_add(&agreement->most_cost, (wsag_money_t)WSAG_MAX(0, more)));
    cover(agreement, predecessor->agreement.held - charge - fee);
    return NULL;
}

static wsag_error_t *continue_judging(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_agreement_t *old = &predecessor->agreement;
    apr_array_header_t *before, *after;
    WSAG_TRY(wsag_case_terms(&before, predecessor));
    WSAG_TRY(wsag_case_terms(&after, item));
    agreement->began = old->began;
    agreement->monitor = old->monitor;
    agreement->monitor_due = old->monitor_due;
    agreement->stamped = old->stamped;
    agreement->scrape_due = old->scrape_due;
    agreement->scrape_warned = old->scrape_warned;
    wsag_monitors_forget(predecessor);
    for (int i = 0; i < before->nelts; i++) {
        const wsag_term_t *term = &APR_ARRAY_IDX(before, i, wsag_term_t);
        if (term->machine != WSAG_MACHINE_GUARANTEE)
            break;
        APR_ARRAY_IDX(after, i, wsag_term_t).detail = term->detail;
        if (term->state != WSAG_NOT_DETERMINED)
            WSAG_TRY(wsag_case_move_term(item, &APR_ARRAY_IDX(after, i, wsag_term_t), term->state,
                                         "so it stood under the agreement before"));
    }
    return NULL;
}

wsag_error_t *wsag_successor_money_take(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_agreement_t *old = &predecessor->agreement;
    WSAG_TRY(wsag_ledger_take_over(item->step->db, agreement, item->step->pool));
    agreement->missed_deadline = old->missed_deadline;
    agreement->missed_until = old->missed_until;
    if (wsag_started_late(old)) {
        agreement->missed_deadline = old->deadline;
        agreement->missed_until = old->job_started + old->length;
    }
    return old->launched ? continue_judging(item, predecessor) : NULL;
}
