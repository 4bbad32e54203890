/* From a quote to an agreement. Where nobody has to be asked, hold and commit are one step. */
#include "agreement/access.h"
#include "agreement/allowance.h"
#include "agreement/capacity.h"
#include "agreement/concession.h"
#include "agreement/lifecycle.h"
#include "agreement/notary.h"
#include "agreement/pricing.h"
#include "agreement/quota.h"
#include "agreement/quote.h"
#include "agreement/relations.h"
#include "agreement/revoke.h"
#include "agreement/stock.h"
#include "agreement/succession.h"
#include "agreement/trial.h"
#include "agreement/watch.h"
#include "ledger/ledger.h"

typedef struct holding_t {
    wsag_core_t *core;
    wsag_quote_t *quote;
    wsag_case_t *item;
    wsag_watch_t watch;
} holding_t;

static wsag_error_t *answer_retry(const wsag_quote_t *quote, const wsag_agreement_t *earlier)
{
    if (quote->agreement.synchronous == earlier->synchronous || earlier->observed)
        return NULL;
    return wsag_errorf(WSAG_ERR_CONFLICT, "that offer went to the other factory, and is %s",
                       wsag_state_name(WSAG_MACHINE_AGREEMENT, earlier->state));
}

static wsag_error_t *find_slot(wsag_case_t *item)
{
    wsag_agreement_t *agreement = &item->agreement;
    if (agreement->commitment == WSAG_BEST_EFFORT) {
        WSAG_TRY(wsag_capacity_search(&agreement->slot_start, item, 0, agreement->latest_start));
        agreement->slot_end = agreement->slot_start + agreement->length;
        return agreement->slot_start == WSAG_NEVER ? wsag_capacity_no_room(item) : NULL;
    }
    bool found;
    WSAG_TRY(wsag_capacity_book(&found, item, 0, agreement->latest_start));
    if (!found && wsag_may_make_room(agreement)) {
        if (agreement->access == WSAG_ASKED)
            return wsag_access_defer_room(item);
        WSAG_TRY(wsag_make_room(item));
        WSAG_TRY(wsag_capacity_book(&found, item, 0, agreement->latest_start));
    }
    return found ? NULL : wsag_capacity_no_room(item);
}

static wsag_error_t *consider(wsag_case_t *item, wsag_quote_t *quote)
{
    WSAG_TRY(wsag_price_offer(item, quote));
    /* Before anything is booked, since undoing a booking has the calendar loaded again. */
    WSAG_TRY(quote->owner->affiliation
                 ? wsag_access_ask(item, quote->owner)
                 : wsag_ledger_hold(item->step->db, item->step->core->config, &item->agreement,
                                    quote->owner, item->step->pool));
    if (item->agreement.kind == WSAG_KIND_SERVICE)
        return NULL;
    WSAG_TRY(wsag_check_allowance(item, quote->owner, quote->contract->demands));
    WSAG_TRY(wsag_stock_place(item));
    return wsag_capacity_plan(item, quote->contract->demands);
}

static wsag_error_t *admit(wsag_case_t *item, wsag_quote_t *quote)
{
    const wsag_contract_t *contract = quote->contract;
    wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *parents;
    agreement->undecided =
        !agreement->synchronous && !quote->importer && item->step->core->config->manual_decisions;
    agreement->uncommitted = agreement->hold != 0;
    WSAG_TRY(wsag_check_intake(item, quote->owner));
    if (!quote->held_by_site)
        WSAG_TRY(wsag_check_holds(item, quote->owner));
    WSAG_TRY(wsag_relate(&parents, item, quote->owner, &contract->relations));
    WSAG_TRY(agreement->predecessor ? wsag_succession_consider(item, quote, parents)
                                    : consider(item, quote));
    if (!quote->held_by_site && agreement->kind != WSAG_KIND_SERVICE)
        WSAG_TRY(wsag_check_quota(item, quote->owner));
    if (quote->trial)
        return wsag_trial_conclude(quote->trial, item);
    WSAG_TRY(wsag_concession_redeem(item->step, quote));
    if (agreement->predecessor)
        WSAG_TRY(wsag_succession_hold(item, quote->proposal));
    else if (agreement->kind != WSAG_KIND_SERVICE)
        WSAG_TRY(find_slot(item));
    WSAG_TRY(wsag_admit(item));
    wsag_count_intake(item, quote->owner);
    return wsag_relations_save(item, parents, contract->relations.claimants);
}

wsag_error_t *wsag_hold_in(wsag_case_t **item, wsag_step_t *step, const wsag_quote_t *quote)
{
    wsag_agreement_t *earlier;
    WSAG_TRY(wsag_quote_earlier(&earlier, quote, step->db));
    if (earlier && quote->trial)
        return wsag_errorf(WSAG_ERR_CONFLICT,
                           "that offer has been made already: it is agreement %s", earlier->id);
    if (earlier) {
        *item = wsag_case_of(step, earlier);
        return answer_retry(quote, earlier);
    }
    if (!quote->contract)
        return wsag_errorf(WSAG_ERR_REFUSED, "the offer that this one repeats has been refused");

    *item = wsag_case_create(step, &quote->agreement, quote->contract, quote->text);
    WSAG_TRY(wsag_notary_admit(*item, quote));
    wsag_quote_t priced = *quote;
    return admit(*item, &priced);
}

static wsag_error_t *hold(wsag_step_t *step, void *argument)
{
    holding_t *holding = argument;
    WSAG_TRY(wsag_hold_in(&holding->item, step, holding->quote));
    const wsag_case_t *item = holding->item;
    if (!item->new_offer || !step->ended->nelts)
        return NULL;
    /* What has made way for it takes its own dependents along, and this may be one of them. */
    WSAG_TRY(wsag_end_dependents(step));
    return item->agreement.ended ? wsag_errorf(WSAG_ERR_NO_CAPACITY,
                                               "there is room for it only in place of an agreement "
                                               "that it depends on")
                                 : NULL;
}

static void held(void *waiter, wsag_error_t *err)
{
    holding_t *holding = waiter;
    const wsag_agreement_t *agreement = err ? NULL : &holding->item->agreement;
    if (agreement && agreement->synchronous && !agreement->observed) {
        holding->watch.key = agreement->key;
        holding->watch.revision = agreement->revision;
        wsag_watches_add(holding->core, &holding->watch);
    } else {
        holding->watch.done(holding->watch.waiter, err);
    }
}

void wsag_core_hold(wsag_core_t *core, wsag_quote_t *quote, wsag_done_fn *done, void *waiter)
{
    holding_t *holding = WSAG_NEW(quote->pool, holding_t);
    *holding = (holding_t){core, quote, NULL, {.until = WSAG_NEVER, done, waiter}};
    const char *actor = quote->importer   ? quote->importer
                        : quote->proposal ? quote->agreement.proposer
                                          : quote->agreement.owner;
    wsag_transaction_t *step =
        wsag_step_make(core, actor, hold, holding, held, holding, quote->pool);
    step->sought = quote->agreement.id;
    wsag_store_submit(core->store, step);
}
