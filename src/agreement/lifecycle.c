#include "agreement/lifecycle.h"

#include "agreement/access.h"
#include "agreement/capacity.h"
#include "agreement/damages.h"
#include "agreement/judge.h"
#include "agreement/notary.h"
#include "agreement/settle.h"
#include "agreement/succession.h"
#include "agreement/supply.h"
#include "ledger/ledger.h"

bool wsag_needs_confirmation(const wsag_agreement_t *agreement, const wsag_adapter_t *adapter)
{
    if (!adapter->confirm || agreement->kind == WSAG_KIND_SERVICE)
        return false;
    return !adapter->survey || (!agreement->claim && agreement->kind != WSAG_KIND_SANDBOX &&
                                agreement->commitment != WSAG_BEST_EFFORT);
}

static const char *awaited(const wsag_agreement_t *agreement)
{
    if (agreement->access == WSAG_ASKED)
        return "its group's manager has to allow it";
    if (agreement->undecided)
        return "an administrator has to decide";
    if (agreement->unconfirmed)
        return "the booking has to be confirmed";
    return agreement->uncommitted ? "it is held for its owner to commit" : NULL;
}

apr_time_t wsag_latest_hold(const wsag_agreement_t *agreement)
{
    return agreement->kind == WSAG_KIND_SERVICE
               ? agreement->expires
               : WSAG_MIN(agreement->expires, agreement->latest_start + agreement->length);
}

static void set_hold(wsag_case_t *item)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t until = agreement->uncommitted ? agreement->created + agreement->hold : WSAG_NEVER;
    if (agreement->undo_until)
        until = agreement->undo_until;
    else if (agreement->undecided)
        until = WSAG_MIN(until, agreement->created + item->step->core->config->decision_timeout);
    else if (agreement->unconfirmed || agreement->access == WSAG_ASKED)
        until = WSAG_MIN(until, item->step->now + WSAG_CONFIRMATION_TIME);
    agreement->hold_until = WSAG_MIN(until, wsag_latest_hold(agreement));
}

wsag_error_t *wsag_make_binding(wsag_case_t *item, const char *why)
{
    wsag_agreement_t *agreement = &item->agreement;
    agreement->observed = item->step->now;
    if (agreement->predecessor)
        WSAG_TRY(wsag_succession_take_over(item));
    WSAG_TRY(wsag_case_move(item, WSAG_OBSERVED, why));
    if (agreement->predecessor)
        WSAG_TRY(wsag_succession_resume(item));
    else if (agreement->fee_offset)
        wsag_case_remark(item,
                         apr_psprintf(item->step->pool,
                                      "other users' agreements made way for it, so it costs "
                                      "at least %s %s if you end it early",
                                      wsag_money_format(agreement->fee_offset, item->step->pool),
                                      agreement->currency));
    WSAG_TRY(wsag_access_contracted(item));
    if (agreement->is_signed)
        WSAG_TRY(wsag_notary_countersign(item));
    if (agreement->kind == WSAG_KIND_SERVICE)
        return wsag_begin_service(item, "it is in force");
    return agreement->kind != WSAG_KIND_JOB && agreement->slot_start <= item->step->now
               ? wsag_begin_service(item, "the slot began")
               : NULL;
}

/* For a successor the adapter changes what the predecessor has, so all others must agree first. */
static void involve_adapter(wsag_case_t *item)
{
    wsag_agreement_t *agreement = &item->agreement;
    if (!agreement->confirmed_start && (!agreement->predecessor || !awaited(agreement)))
        agreement->unconfirmed =
            agreement->job_started || wsag_needs_confirmation(agreement, item->step->core->adapter);
}

/* At a broker, an offer whose owner has committed to it waits until its parts are committed. */
static wsag_error_t *involve_suppliers(wsag_case_t *item)
{
    const wsag_supply_line_t *supply = item->step->core->supply;
    wsag_agreement_t *agreement = &item->agreement;
    bool bound = true;
    if (supply && agreement->kind != WSAG_KIND_SERVICE && wsag_is_wanted_for_good(agreement))
        WSAG_TRY(supply->is_bound(&bound, item));
    agreement->unconfirmed |= !bound;
    return NULL;
}

wsag_error_t *wsag_admit(wsag_case_t *item)
{
    const wsag_adapter_t *adapter = item->step->core->adapter;
    wsag_agreement_t *agreement = &item->agreement;
    involve_adapter(item);
    agreement->unreleased = agreement->kind == WSAG_KIND_SANDBOX && adapter->release;
    if (!awaited(agreement))
        return wsag_make_binding(item, "the offer was accepted");
    set_hold(item);
    return wsag_case_move(item, WSAG_PENDING, awaited(agreement));
}

bool wsag_binds_with_others(const wsag_case_t *item)
{
    return item->agreement.deal && item->step->core->supply;
}

wsag_error_t *wsag_proceed(wsag_case_t *item, const char *why)
{
    wsag_error_t *refusal =
        item->agreement.predecessor ? wsag_succession_prepare(item, false) : NULL;
    if (refusal)
        return wsag_reject_for(item, refusal);
    if (item->agreement.predecessor)
        involve_adapter(item);
    WSAG_TRY(involve_suppliers(item));
    if (!awaited(&item->agreement) && !wsag_binds_with_others(item))
        return wsag_make_binding(item, why);
    set_hold(item);
    wsag_case_remark(item, why);
    return NULL;
}

wsag_error_t *wsag_refresh_slot(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_time_t now = item->step->now;
    if (agreement->predecessor)
        return wsag_succession_prepare(item, true);
    /* The site needs some of the grace to start a job, and would be blamed for missing it. An
     * undoable commit leaves some for the final one too. */
    bool is_job = agreement->kind == WSAG_KIND_JOB;
    apr_interval_time_t grace = WSAG_START_GRACE / (!is_job ? 1 : agreement->undo_until ? 4 : 2);
    bool has_passed = now > agreement->slot_start + grace;
    if (item->step->core->supply) { /* its suppliers do that, and are asked again if need be */
        item->agreement.unconfirmed |= is_job && has_passed;
        return NULL;
    }
    if (!agreement->booked_until || !has_passed)
        return NULL;
    bool found;
    WSAG_TRY(wsag_capacity_book(&found, item, now, agreement->latest_start));
    /* What is left of any other kind is still of use, and only that is charged. */
    if (found || (!is_job && now < agreement->slot_end))
        return NULL;
    return wsag_errorf(WSAG_ERR_NO_CAPACITY, "its slot has passed, and no other would keep it");
}

wsag_error_t *wsag_reject(wsag_case_t *item, const char *why)
{
    if (item->agreement.synchronous)
        item->refusal = why;
    return wsag_finish(item, WSAG_REJECTED, why);
}

wsag_error_t *wsag_reject_for(wsag_case_t *item, wsag_error_t *refusal)
{
    if (refusal->code == WSAG_ERR_UNAVAILABLE)
        return refusal;
    const char *why = apr_pstrdup(item->step->pool, refusal->message);
    wsag_error_clear(refusal);
    return wsag_reject(item, why);
}

static wsag_error_t *move_service_terms(wsag_case_t *item, int from, int to, const char *why)
{
    apr_array_header_t *terms;
    WSAG_TRY(wsag_case_terms(&terms, item));
    for (int i = 0; i < terms->nelts; i++) {
        wsag_term_t *term = &APR_ARRAY_IDX(terms, i, wsag_term_t);
        if (term->machine == WSAG_MACHINE_SERVICE && term->state == from)
            WSAG_TRY(wsag_case_move_term(item, term, to, why));
    }
    return NULL;
}

wsag_error_t *wsag_begin_service(wsag_case_t *item, const char *why)
{
    item->agreement.launched = true;
    item->agreement.shares_wanted += item->agreement.kind == WSAG_KIND_BINDING;
    WSAG_TRY(move_service_terms(item, WSAG_NOT_READY, WSAG_READY, why));
    return wsag_judge_begin(item);
}

wsag_error_t *wsag_suspend_service(wsag_case_t *item, const char *why)
{
    item->agreement.launched = false;
    return move_service_terms(item, WSAG_READY, WSAG_NOT_READY, why);
}

wsag_error_t *wsag_terminate(wsag_case_t *item, wsag_party_t party, const char *why)
{
    wsag_agreement_t *agreement = &item->agreement;
    if (agreement->ended_by)
        return wsag_access_cross(item, party, why);
    if (wsag_state_is_final(agreement->state))
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the agreement is already %s",
                           wsag_state_name(WSAG_MACHINE_AGREEMENT, agreement->state));
    if (agreement->state == WSAG_PENDING && agreement->synchronous)
        return wsag_reject(item, why);
    agreement->ended_by = party;
    if (agreement->kind != WSAG_KIND_JOB || !agreement->launched)
        return wsag_finish(item, WSAG_TERMINATED, why);
    agreement->job_detail = why;
    if (agreement->state == WSAG_OBSERVED)
        return wsag_case_move(item, WSAG_OBSERVED_AND_TERMINATING, why);
    wsag_case_remark(item, why);
    return NULL;
}

wsag_error_t *wsag_finish(wsag_case_t *item, wsag_state_t state, const char *why)
{
    wsag_agreement_t *agreement = &item->agreement;
    WSAG_TRY(wsag_succession_call_off(item));
    agreement->ended = item->step->now;
    agreement->undecided = agreement->uncommitted = agreement->unconfirmed = false;
    agreement->undo_until = 0;
    agreement->shares_wanted += agreement->kind == WSAG_KIND_BINDING && agreement->launched;
    if (agreement->kind == WSAG_KIND_JOB && agreement->job_phase == WSAG_JOB_WAITING) {
        agreement->job_phase = WSAG_JOB_CANCELLED;
        agreement->job_detail = why;
    }
    WSAG_TRY(move_service_terms(item, WSAG_READY, WSAG_COMPLETED, why));
    if (agreement->observed)
        WSAG_TRY(wsag_settle(item));
    WSAG_TRY(wsag_pass_on_damages(item));
    WSAG_TRY(wsag_ledger_release(item->step->db, agreement, item->step->pool));
    WSAG_TRY(wsag_capacity_release(item));
    if (agreement->observed)
        APR_ARRAY_PUSH(item->step->ended, wsag_case_t *) = item;
    if (state == WSAG_COMPLETE && agreement->state == WSAG_OBSERVED_AND_TERMINATING)
        WSAG_TRY(wsag_case_move(item, WSAG_OBSERVED, "it was over before its notice ran out"));
    WSAG_TRY(wsag_case_move(item, state, why));
    return wsag_access_report(item, why);
}
