/* Hold, Commit and Abort, for an initiator that needs several sites to agree. */
#include "soap/holds.h"

#include "agreement/undo.h"
#include "soap/reports.h"
#include "soap/wire.h"

#define WAIT_FOR_FIRMNESS "PT4S" /* within the usual time-out of a site that calls */

typedef struct holding_t {
    wsag_quote_t *quote;
    wsag_agreement_t *agreement;
    apr_time_t until;
} holding_t;

static void hold(wsag_call_t *call)
{
    const holding_t *holding = call->kept;
    wsag_core_hold(call->core, holding->quote, wsag_call_wake, call);
}

static void watch(wsag_call_t *call)
{
    const holding_t *holding = call->kept;
    wsag_core_watch(call->core, holding->agreement, holding->until, wsag_call_wake, call,
                    call->pool);
}

static wsag_error_t *begin_holding(wsag_call_t *call)
{
    holding_t *holding = WSAG_NEW(call->pool, holding_t);
    WSAG_TRY(wsag_call_take_offer(call, false));
    holding->quote = call->kept;
    call->kept = holding;
    call->wait = hold;
    return wsag_call_patience(&holding->until, call, WAIT_FOR_FIRMNESS);
}

wsag_error_t *wsag_hold_refusal(const wsag_agreement_t *agreement, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *events;
    WSAG_TRY(wsag_store_events(&events, db, agreement->key, pool));
    const char *why = "the hold is over";
    for (int i = 0; i < events->nelts; i++) {
        const wsag_event_t *event = &APR_ARRAY_IDX(events, i, wsag_event_t);
        if (event->kind == WSAG_EVENT_MOVE && event->term == WSAG_WHOLE_AGREEMENT)
            why = event->why;
    }
    return wsag_errorf(WSAG_ERR_REFUSED, "%s", why);
}

/* A call that keeps a holding_t waits for the agreement to be firm, and fails if that is refused.
 */
static wsag_error_t *report(struct site__SummaryType **summary, wsag_call_t *call, const char *id)
{
    wsag_db_t *db;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_find(&agreement, db, call->user, id, call->pool));
    holding_t *holding = call->kept;
    if (holding && agreement->ended && !agreement->observed)
        return wsag_hold_refusal(agreement, db, call->pool);
    if (holding && agreement->state == WSAG_PENDING && !agreement->undecided &&
        !wsag_hold_is_firm(agreement) && wsag_call_may_wait(call, holding->until)) {
        holding->agreement = agreement;
        call->wait = watch;
        return NULL;
    }
    *summary = WSAG_NEW(call->pool, struct site__SummaryType);
    return wsag_report_summary(*summary, call, db, agreement);
}

static wsag_error_t *state_conditions(struct _site__PlaceHoldResponse *out, wsag_call_t *call,
                                      const char *id)
{
    const wsag_core_t *core = call->core;
    wsag_db_t *db;
    wsag_agreement_t *agreement;
    const wsag_contract_t *contract;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_find(&agreement, db, call->user, id, call->pool));
    WSAG_TRY(wsag_repository_contract(&contract, core->repository, db, agreement, call->pool));
    out->UndoWindow = WSAG_OUT(wsag_duration_format(core->config->undo_window, call->pool));
    out->EndingFee = wsag_report_money(wsag_contract_ending_fee(contract, call->pool), call->pool);
    out->Metered = contract->metered;
    out->SharedAccount =
        agreement->kind == WSAG_KIND_JOB &&
        (core->supply ? core->config->shares_accounts : core->adapter->shares_accounts);
    return NULL;
}

wsag_error_t *wsag_call_report_hold(struct _site__PlaceHoldResponse *out, wsag_call_t *call,
                                    const char *id)
{
    if (!call->kept) {
        holding_t *holding = call->kept = WSAG_NEW(call->pool, holding_t);
        WSAG_TRY(wsag_call_patience(&holding->until, call, WAIT_FOR_FIRMNESS));
    }
    WSAG_TRY(report(&out->Agreement, call, id));
    return out->Agreement ? state_conditions(out, call, id) : NULL;
}

WSAG_HANDLER(PlaceHold, struct _site__PlaceHold, struct _site__PlaceHoldResponse)
{
    if (!call->waited)
        return begin_holding(call);
    const holding_t *holding = call->kept;
    return wsag_call_report_hold(out, call, wsag_quote_id(holding->quote));
}

WSAG_HANDLER(Commit, struct _site__Commit, struct _site__CommitResponse)
{
    if (!call->waited) {
        const wsag_command_t command = {call->user, call->id, NULL};
        bool undoable = in->Undoable && *in->Undoable;
        holding_t *holding = call->kept = WSAG_NEW(call->pool, holding_t);
        WSAG_TRY(wsag_call_patience(&holding->until, call, WAIT_FOR_FIRMNESS));
        WSAG_TRY((undoable ? wsag_core_commit_undoably : wsag_core_commit)(call->core, command,
                                                                           call->pool));
    }
    return report(&out->Agreement, call, call->id);
}

WSAG_HANDLER(Abort, struct _site__Abort, struct _site__AbortResponse)
{
    const char *id =
        wsag_agreement_id_of(call->user->name, wsag_trim(in->AgreementId, call->pool), call->pool);
    wsag_error_t *err =
        wsag_core_abort(call->core, (wsag_command_t){call->user, id, NULL}, call->pool);
    if (!err || err->code != WSAG_ERR_NOT_FOUND)
        return err ? err : report(&out->Agreement, call, id);
    wsag_error_clear(err);
    return NULL;
}
