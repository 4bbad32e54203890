#include "agreement/succession.h"

#include "agreement/access.h"
#include "agreement/allowance.h"
#include "agreement/cap.h"
#include "agreement/capacity.h"
#include "agreement/lifecycle.h"
#include "agreement/pricing.h"
#include "agreement/quote.h"
#include "agreement/successor_dependents.h"
#include "agreement/successor_money.h"
#include "agreement/successor_run.h"
#include "agreement/successor_slot.h"
#include "store/relations.h"
#include "terms/continuity.h"

wsag_error_t *wsag_latest_id(const char **latest, wsag_db_t *db, const char *id, apr_pool_t *pool)
{
    wsag_agreement_t *heir;
    WSAG_TRY(wsag_store_heir(&heir, db, id, pool));
    *latest = heir ? heir->id : id;
    return NULL;
}

wsag_error_t *wsag_check_not_superseded(const wsag_agreement_t *agreement, wsag_db_t *db,
                                        apr_pool_t *pool)
{
    const char *latest;
    if (!wsag_is_superseded(agreement))
        return NULL;
    WSAG_TRY(wsag_latest_id(&latest, db, agreement->id, pool));
    return wsag_errorf(WSAG_ERR_BAD_STATE, "%s %s has been superseded, and is now %s",
                       wsag_kind_names[agreement->kind], agreement->id, latest);
}

wsag_error_t *wsag_succession_address(wsag_offer_t *offer, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_agreement_t *old;
    wsag_user_t *owner;
    if (!offer->owner->admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "only an administrator may propose a change");
    if (!offer->supersedes || !offer->hold)
        return wsag_errorf(WSAG_ERR_INVALID, "a Proposal needs a Supersedes and a Hold");
    /* A retry needs the owner even if the old one has been destroyed by now. */
    WSAG_TRY(wsag_core_find_evidence(&old, db, offer->owner, offer->supersedes, pool));
    WSAG_TRY(wsag_store_user(&owner, db, old->owner, pool));
    if (!owner)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "its owner is no longer a user");
    offer->owner = owner;
    return NULL;
}

static bool has_begun(const wsag_agreement_t *old, apr_time_t now)
{
    return old->kind == WSAG_KIND_JOB ? old->job_started != 0 : old->slot_start <= now;
}

/* Where the booking, and the terms, of any successor of an agreement that has begun must start. */
static apr_time_t beginning_of(const wsag_agreement_t *old)
{
    if (old->kind == WSAG_KIND_SERVICE)
        return wsag_terms_origin(old);
    bool started_late = old->job_started > old->slot_start + old->margin + WSAG_START_GRACE;
    return started_late ? old->job_started : old->slot_start;
}

wsag_error_t *wsag_succession_quote(wsag_agreement_t *agreement, const wsag_core_t *core,
                                    wsag_db_t *db, const wsag_offer_t *offer, apr_pool_t *pool)
{
    wsag_agreement_t *old;
    wsag_version_t *before, *after;
    WSAG_TRY(wsag_core_find(&old, db, offer->owner, offer->supersedes, pool));
    if (!wsag_same(old->owner, offer->owner->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "%s %s is %s's; only its owner may change it, and an administrator may "
                           "propose a change",
                           wsag_kind_names[old->kind], old->id, old->owner);
    WSAG_TRY(wsag_store_template(&before, db, old->template, pool));
    WSAG_TRY(wsag_store_template(&after, db, agreement->template, pool));
    if (before && after && !wsag_same(before->name, after->name))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "%s was made from the template '%s', and so must "
                           "its successor be",
                           old->id, wsag_printable(before->name, 100, pool));
    WSAG_TRY(wsag_check_not_superseded(old, db, pool));
    agreement->predecessor = old->key;
    agreement->forebear = wsag_first_key(old);
    agreement->rerun_id = wsag_run_id(old);
    agreement->counts_from = has_begun(old, core->clock()) ? beginning_of(old) : 0;
    return NULL;
}

static wsag_error_t *check_changeable(const wsag_case_t *item, const wsag_agreement_t *old)
{
    wsag_step_t *step = item->step;
    const char *kind = wsag_kind_names[old->kind];
    WSAG_TRY(wsag_check_not_superseded(old, step->db, step->pool));
    if (old->state != WSAG_OBSERVED || !wsag_in_force(old))
        return wsag_errorf(WSAG_ERR_BAD_STATE,
                           "%s %s is %s, and only one that is Observed can change", kind, old->id,
                           wsag_state_name(WSAG_MACHINE_AGREEMENT, old->state));
    if (old->successor && old->successor != item->agreement.key) {
        wsag_case_t *rival;
        WSAG_TRY(wsag_case_load(&rival, step, old->successor));
        return wsag_errorf(WSAG_ERR_CONFLICT, "another change to %s %s is pending: %s", kind,
                           old->id, rival->agreement.id);
    }
    if (old->interrupted || (old->kind == WSAG_KIND_JOB && old->launched && !old->job_started))
        return wsag_errorf(WSAG_ERR_BAD_STATE, "job %s is being %s; ask again once it runs",
                           old->id, old->interrupted ? "stopped, to be run again" : "started");
    apr_time_t end = old->kind == WSAG_KIND_SERVICE ? old->expires
                     : old->kind != WSAG_KIND_JOB   ? old->slot_end
                     : old->job_started             ? old->job_started + wsag_cap_wall_time(old)
                                                    : WSAG_NEVER;
    if (end <= step->now)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the time of %s %s has run out", kind, old->id);
    return NULL;
}

/* What it would be owed depends on when it runs, so no other slot can keep that as it is. */
static wsag_error_t *check_not_late(const wsag_case_t *item, const wsag_agreement_t *old)
{
    apr_time_t start = WSAG_MAX(old->slot_start, item->step->now);
    if (old->kind != WSAG_KIND_JOB || old->job_started ||
        start <= old->deadline - old->length + WSAG_START_GRACE)
        return NULL;
    return wsag_errorf(WSAG_ERR_BAD_STATE,
                       "job %s is late already, and a change would alter what you are owed; ask "
                       "again once it runs, or terminate it",
                       old->id);
}

static wsag_error_t *check_terms(wsag_case_t *item, wsag_case_t *predecessor, bool begun)
{
    const wsag_agreement_t *agreement = &item->agreement, *old = &predecessor->agreement;
    const wsag_contract_t *before, *after;
    WSAG_TRY(wsag_case_contract(&before, predecessor));
    WSAG_TRY(wsag_case_contract(&after, item));
    WSAG_TRY(wsag_contract_check_continuity(before, after, begun, item->step->pool));
    if (agreement->claim != old->claim || agreement->task != old->task ||
        agreement->sandbox != old->sandbox || agreement->process != old->process ||
        agreement->process_birth != old->process_birth)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "its reservation, sandbox, task or process cannot change");
    if (old->kind == WSAG_KIND_SERVICE && agreement->expires < old->expires && !agreement->proposer)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "a service cannot be shortened; terminate it");
    if (!old->job_started || item->step->core->adapter->share)
        return NULL;
    if (wsag_demands_within(before->demands, after->demands) &&
        wsag_demands_within(after->demands, before->demands))
        return NULL;
    return wsag_errorf(
        WSAG_ERR_UNSUPPORTED,
        "this site can change the wall time of a running job, but not its resources");
}

/* All that can refuse it. Nothing is booked yet, since undoing that would cost a reload. Only the
 * first time has a `quote`. */
static wsag_error_t *weigh(wsag_case_t *item, wsag_case_t *predecessor, bool afresh,
                           wsag_quote_t *quote)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_agreement_t *old = &predecessor->agreement;
    bool begun = has_begun(old, item->step->now);
    WSAG_TRY(check_not_late(item, old));
    WSAG_TRY(check_terms(item, predecessor, begun));
    agreement->job_started = old->job_started;
    if (agreement->kind != WSAG_KIND_SERVICE)
        WSAG_TRY(
            wsag_successor_slot_place(item, predecessor, begun ? beginning_of(old) : 0, afresh));
    WSAG_TRY(wsag_successor_dependents_check(item, predecessor));
    if (quote)
        WSAG_TRY(wsag_price_offer(item, quote));
    return wsag_successor_money_hold(item, predecessor, begun);
}

wsag_error_t *wsag_succession_prepare(wsag_case_t *item, bool afresh)
{
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_load(&predecessor, item->step, item->agreement.predecessor));
    WSAG_TRY(check_changeable(item, &predecessor->agreement));
    WSAG_TRY(weigh(item, predecessor, afresh, NULL));
    return wsag_successor_slot_take(item, predecessor);
}

static wsag_error_t *check_parents(const apr_array_header_t *parents,
                                   const wsag_case_t *predecessor)
{
    apr_array_header_t *had;
    wsag_step_t *step = predecessor->step;
    WSAG_TRY(wsag_store_parents(&had, step->db, predecessor->agreement.key, step->pool));
    for (int i = 0; i < parents->nelts; i++) {
        bool known = false;
        for (int j = 0; j < had->nelts; j++)
            known |= APR_ARRAY_IDX(had, j, int64_t) == APR_ARRAY_IDX(parents, i, int64_t);
        if (!known)
            return wsag_errorf(WSAG_ERR_UNSUPPORTED, "what it depends on cannot change");
    }
    return NULL;
}

wsag_error_t *wsag_succession_consider(wsag_case_t *item, wsag_quote_t *quote,
                                       const apr_array_header_t *parents)
{
    const wsag_user_t *owner = quote->owner;
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_contract_t *contract;
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_contract(&contract, item));
    WSAG_TRY(wsag_case_load(&predecessor, item->step, agreement->predecessor));
    WSAG_TRY(check_changeable(item, &predecessor->agreement));
    WSAG_TRY(check_parents(parents, predecessor));
    if (!wsag_same(predecessor->agreement.payer,
                   owner->affiliation ? wsag_group_account(owner->affiliation, item->step->pool)
                                      : NULL))
        return wsag_errorf(
            WSAG_ERR_UNSUPPORTED,
            "its owner has joined or left a group since, and who pays cannot change");
    if (agreement->kind != WSAG_KIND_SERVICE) {
        WSAG_TRY(wsag_check_allowance(item, owner, contract->demands));
        WSAG_TRY(wsag_capacity_plan(item, contract->demands));
    }
    agreement->undecided &= !agreement->proposer;
    wsag_error_t *err = weigh(item, predecessor, false, quote);
    if (!err && owner->affiliation)
        return wsag_access_ask(item, owner);
    if (!err || !quote->trial || err->code != WSAG_ERR_NO_CAPACITY)
        return err;
    wsag_error_clear(err);
    return NULL;
}

wsag_error_t *wsag_succession_hold(wsag_case_t *item, const char *reason)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_load(&predecessor, item->step, agreement->predecessor));
    WSAG_TRY(wsag_case_save(item));
    predecessor->agreement.successor = agreement->key;
    if (agreement->proposer)
        wsag_case_note(predecessor, WSAG_EVENT_WARNING, NULL,
                       apr_psprintf(pool, "%s proposes %s in its place, to accept or reject%s%s",
                                    agreement->proposer, agreement->id, *reason ? ": " : "",
                                    wsag_printable(reason, 500, pool)));
    return wsag_successor_slot_take(item, predecessor);
}

wsag_error_t *wsag_succession_take_over(wsag_case_t *item)
{
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_load(&predecessor, item->step, item->agreement.predecessor));
    wsag_agreement_t *old = &predecessor->agreement;
    if (has_begun(old, item->step->now) && !old->launched)
        WSAG_TRY(wsag_begin_service(predecessor, "the slot began"));
    wsag_successor_run_take(item, predecessor);
    WSAG_TRY(wsag_successor_slot_settle(item, predecessor));
    WSAG_TRY(
        wsag_finish(predecessor, WSAG_COMPLETE,
                    apr_pstrcat(item->step->pool, "superseded by ", item->agreement.id, NULL)));
    return wsag_successor_dependents_take(item, predecessor);
}

wsag_error_t *wsag_succession_resume(wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_load(&predecessor, step, item->agreement.predecessor));
    wsag_case_remark(item,
                     apr_pstrcat(step->pool, "it supersedes ", predecessor->agreement.id, NULL));
    WSAG_TRY(wsag_successor_money_take(item, predecessor));
    if (!item->agreement.job_started)
        return NULL;
    WSAG_TRY(wsag_begin_service(item, "the job goes on"));
    WSAG_TRY(wsag_case_save(item));
    /* The report of its end may have gone to the predecessor. */
    return wsag_step_schedule(step, item->agreement.key, WSAG_TASK_FOLLOW, step->now);
}

static wsag_error_t *withdraw(wsag_case_t *item)
{
    wsag_case_t *predecessor;
    WSAG_TRY(wsag_case_load(&predecessor, item->step, item->agreement.predecessor));
    predecessor->agreement.successor = 0;
    if (item->agreement.unreleased)
        wsag_successor_run_undo(predecessor);
    item->agreement.unreleased = false;
    item->agreement.job_started = 0;
    if (item->agreement.proposer)
        wsag_case_remark(predecessor, apr_psprintf(item->step->pool, "the proposal %s is closed",
                                                   item->agreement.id));
    return wsag_successor_slot_drop(item);
}

wsag_error_t *wsag_succession_call_off(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    if (wsag_is_pending_change(agreement))
        return withdraw(item);
    if (!agreement->successor)
        return NULL;
    wsag_case_t *successor;
    WSAG_TRY(wsag_case_load(&successor, item->step, agreement->successor));
    return wsag_is_pending_change(&successor->agreement)
               ? wsag_reject(successor,
                             apr_psprintf(item->step->pool, "%s %s has ended or moved meanwhile",
                                          wsag_kind_names[agreement->kind], agreement->id))
               : NULL;
}
