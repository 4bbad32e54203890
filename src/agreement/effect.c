/* One run of a task: claim it in a step, perform it under a lease, and conclude in another. */
#include "agreement/chores.h"
#include "agreement/duty.h"
#include "agreement/scheduler.h"
#include "agreement/spec.h"
#include "base/log.h"
#include "base/random.h"

#define FIRST_RETRY (WSAG_SECOND / 4)
#define LONGEST_RETRY WSAG_MINUTE

static const wsag_chore_t *chore_of(const wsag_effect_t *effect)
{
    return wsag_chores[effect->task.kind];
}

static void finish(wsag_effect_t *effect)
{
    wsag_scheduler_t *scheduler = effect->core->scheduler;
    wsag_task_kind_t kind = effect->task.kind;
    wsag_error_clear(effect->err);
    apr_pool_destroy(effect->pool);
    wsag_scheduler_finished(scheduler, kind);
}

static wsag_error_t *put_back(wsag_step_t *step, wsag_task_t task, apr_time_t due, int failures)
{
    if (due == WSAG_NEVER)
        return wsag_store_unschedule(step->db, task.agreement, task.kind);
    return wsag_store_update_task(
        step->db, &(wsag_task_t){task.agreement, task.kind, due, .failures = failures});
}

/* Sets *task to NULL if it is no longer this effect's. */
static wsag_error_t *load_task(wsag_task_t **task, wsag_step_t *step, const wsag_effect_t *effect)
{
    WSAG_TRY(
        wsag_store_task(task, step->db, effect->task.agreement, effect->task.kind, step->pool));
    if (*task && (*task)->fence != effect->task.fence)
        *task = NULL;
    return NULL;
}

static wsag_error_t *postpone(wsag_step_t *step, void *argument)
{
    wsag_task_t *task;
    WSAG_TRY(load_task(&task, step, argument));
    if (!task)
        return NULL;
    apr_interval_time_t pause = FIRST_RETRY << WSAG_MIN(task->failures, 20);
    return put_back(step, *task, step->now + WSAG_MIN(pause, LONGEST_RETRY), task->failures + 1);
}

static void log_failure(const wsag_effect_t *effect, const wsag_error_t *err)
{
    wsag_warn("agreement %s: %s will be tried again: %s",
              effect->agreement.id ? effect->agreement.id : "?", chore_of(effect)->name,
              err->message);
}

static wsag_error_t *conclude(wsag_step_t *step, void *argument)
{
    const wsag_effect_t *effect = argument;
    const wsag_chore_t *chore = chore_of(effect);
    wsag_task_t *task;
    wsag_case_t *item;
    WSAG_TRY(load_task(&task, step, effect));
    if (!task)
        return NULL;
    WSAG_TRY(wsag_case_load(&item, step, task->agreement));
    WSAG_TRY(chore->conclude(item, effect));
    WSAG_TRY(wsag_case_save(item));
    apr_time_t due = wsag_case_due(item, task->kind);
    if (chore->poll && due != WSAG_NEVER)
        due = task->again ? step->now : WSAG_MAX(due, step->now + chore->poll);
    return put_back(step, *task, due, 0);
}

static bool may_pass(const wsag_effect_t *effect)
{
    int most_failures = chore_of(effect)->most_failures;
    return (effect->err->code == WSAG_ERR_UNAVAILABLE || effect->err->code == WSAG_ERR_SYSTEM) &&
           (!most_failures || effect->task.failures < most_failures);
}

/* While the store fails, this keeps its thread, so that the task does not wait out its lease. */
static void retry_later(wsag_effect_t *effect, const wsag_error_t *cause)
{
    log_failure(effect, cause);
    wsag_error_t *err;
    while ((err = wsag_step_run(effect->core, WSAG_SITE, postpone, effect, effect->pool))) {
        wsag_error_clear(err);
        if (!wsag_scheduler_pause(effect->core->scheduler, WSAG_STORE_RETRY))
            return;
    }
}

static void perform(void *argument)
{
    wsag_effect_t *effect = argument;
    effect->err = chore_of(effect)->perform(effect);
    if (effect->err && may_pass(effect)) {
        retry_later(effect, effect->err);
    } else {
        wsag_error_t *err = wsag_step_run(effect->core, WSAG_SITE, conclude, effect, effect->pool);
        if (err)
            retry_later(effect, err);
        wsag_error_clear(err);
    }
    finish(effect);
}

static wsag_error_t *claim(wsag_step_t *step, void *argument)
{
    wsag_effect_t *effect = argument;
    const wsag_chore_t *chore = chore_of(effect);
    wsag_task_t *task;
    wsag_case_t *item;
    bool on_duty;
    WSAG_TRY(wsag_peers_on_duty(&on_duty, step->core->peers, step->db));
    WSAG_TRY(load_task(&task, step, effect));
    if (!on_duty || !task || task->due > step->now)
        return NULL;
    WSAG_TRY(wsag_case_load(&item, step, task->agreement));
    effect->agreement = item->agreement;
    if (chore->poll || wsag_case_due(item, task->kind) <= step->now) {
        effect->wanted = chore->perform != NULL;
        if (chore->prepare)
            WSAG_TRY(chore->prepare(item, effect));
        WSAG_TRY(wsag_case_save(item));
    }
    if (!effect->wanted)
        return put_back(step, *task, chore->due(&item->agreement), 0);
    effect->agreement = item->agreement;
    effect->lease = (wsag_task_t){task->agreement,      task->kind, step->now + WSAG_TASK_LEASE,
                                  wsag_random_number(), false,      task->failures};
    return wsag_store_update_task(step->db, &effect->lease);
}

static void postponed(void *waiter, wsag_error_t *err)
{
    wsag_effect_t *effect = waiter;
    wsag_scheduler_claimed(effect->core->scheduler, err != NULL);
    wsag_error_clear(err);
    finish(effect);
}

static void claimed(void *waiter, wsag_error_t *err)
{
    wsag_effect_t *effect = waiter;
    wsag_scheduler_t *scheduler = effect->core->scheduler;
    if (err) {
        log_failure(effect, err);
        wsag_error_clear(err);
        wsag_step_submit(effect->core, WSAG_SITE, postpone, effect, postponed, effect,
                         effect->pool);
        return;
    }
    if (effect->wanted) {
        effect->task = effect->lease;
        wsag_workers_run(wsag_scheduler_workers(scheduler), perform, effect, effect->pool);
    } else {
        finish(effect);
    }
    wsag_scheduler_claimed(scheduler, false);
}

void wsag_effect_begin(wsag_core_t *core, const wsag_task_t *task)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_effect_t *effect = WSAG_NEW(pool, wsag_effect_t);
    *effect = (wsag_effect_t){.core = core, .pool = pool, .task = *task};
    wsag_step_submit(core, WSAG_SITE, claim, effect, claimed, effect, pool);
}

wsag_error_t *wsag_effect_spec(wsag_job_spec_t *spec, const wsag_effect_t *effect)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, effect->core->store));
    wsag_error_t *err = wsag_require_duty(effect->core, db);
    if (!err)
        err = wsag_spec_read(spec, effect->core, db, &effect->agreement, effect->pool);
    wsag_store_end_reading(effect->core->store, db);
    return err;
}

const char *wsag_effect_failure(const wsag_effect_t *effect)
{
    return wsag_printable(effect->err->message, 500, effect->pool);
}
