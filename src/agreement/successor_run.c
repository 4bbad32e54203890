#include "agreement/successor_run.h"

#include "agreement/lifecycle.h"
#include "agreement/spec.h"

typedef struct standing_t {
    wsag_agreement_t *old;
    wsag_job_spec_t own, bound; /* its job's spec, without and with its bindings */
} standing_t;

static wsag_error_t *read_standing(standing_t *standing, const wsag_effect_t *effect, wsag_db_t *db)
{
    apr_pool_t *pool = effect->pool;
    WSAG_TRY(wsag_store_agreement_by_key(&standing->old, db, effect->agreement.predecessor, pool));
    if (!standing->old)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "the agreement before it is gone");
    wsag_agreement_t unbound = *standing->old;
    unbound.launched = false;
    WSAG_TRY(wsag_spec_read(&standing->own, effect->core, db, &unbound, pool));
    return wsag_spec_read(&standing->bound, effect->core, db, standing->old, pool);
}

static wsag_error_t *widen(const wsag_effect_t *effect, const standing_t *standing,
                           const wsag_job_spec_t *spec)
{
    wsag_adapter_t *adapter = effect->core->adapter;
    wsag_job_spec_t wide = standing->bound;
    wide.wall_time = WSAG_MAX(wide.wall_time, spec->wall_time);
    wide.cpus += WSAG_MAX(0, spec->cpus - standing->own.cpus);
    wide.memory_limit += WSAG_MAX(0, spec->memory_limit - standing->own.memory_limit);
    wide.storage += wide.storage ? WSAG_MAX(0, spec->storage - standing->own.storage) : 0;
    WSAG_TRY(adapter->retime(adapter, &wide, effect->pool));
    return adapter->share ? adapter->share(adapter, &wide, effect->pool) : NULL;
}

/* The successor may have fallen through, and the predecessor been put back, while we asked. */
static wsag_error_t *undo_if_called_off(wsag_step_t *step, void *argument)
{
    const wsag_agreement_t *asked = argument;
    wsag_agreement_t *successor, *holder;
    WSAG_TRY(wsag_store_agreement(&successor, step->db, asked->id, step->pool));
    WSAG_TRY(wsag_store_agreement_by_run(&holder, step->db, wsag_run_id(asked), step->pool));
    if (holder && (!successor || successor->ended))
        wsag_successor_run_undo(wsag_case_of(step, holder));
    return NULL;
}

wsag_error_t *wsag_successor_run_ask(const wsag_effect_t *effect, const wsag_job_spec_t *spec)
{
    wsag_core_t *core = effect->core;
    standing_t standing;
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = read_standing(&standing, effect, db);
    wsag_store_end_reading(core->store, db);
    WSAG_TRY(err);
    if (standing.old->unconfirmed || standing.old->shares_wanted != standing.old->shares_given)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "an earlier change is still being applied");
    if (wsag_needs_confirmation(&effect->agreement, core->adapter))
        err = core->adapter->confirm(core->adapter, spec, effect->pool);
    if (!err && standing.old->job_started)
        err = widen(effect, &standing, spec);
    wsag_error_t *failure = wsag_step_run(core, WSAG_SITE, undo_if_called_off,
                                          (void *)&effect->agreement, effect->pool);
    if (failure)
        wsag_error_clear(err);
    return failure ? failure : err;
}

void wsag_successor_run_undo(wsag_case_t *predecessor)
{
    wsag_agreement_t *old = &predecessor->agreement;
    if (!wsag_in_force(old))
        return;
    old->unconfirmed |= old->confirmed_start && predecessor->step->core->adapter->survey &&
                        old->slot_end > predecessor->step->now;
    old->shares_wanted += old->job_started != 0;
}

void wsag_successor_run_take(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_agreement_t *agreement = &item->agreement, *old = &predecessor->agreement;
    agreement->rerun_id = wsag_run_id(old);
    agreement->reruns = old->reruns;
    agreement->job_phase = old->job_phase;
    agreement->queued = old->queued;
    agreement->unreleased = old->unreleased;
    old->unreleased = false;
    if (!old->confirmed_start)
        agreement->confirmed_start = 0;
    agreement->unconfirmed = agreement->confirmed_start && item->step->core->adapter->survey &&
                             agreement->confirmed_start != agreement->slot_start;
    agreement->shares_wanted += old->job_started || old->kind == WSAG_KIND_SANDBOX;
    old->shares_given = old->shares_wanted;
}
