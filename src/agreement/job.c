/* The chores that start jobs and follow them. */
#include <limits.h>

#include "agreement/cap.h"
#include "agreement/capacity.h"
#include "agreement/chores.h"
#include "agreement/lifecycle.h"
#include "agreement/relations.h"
#include "agreement/rerun.h"
#include "agreement/scheduler.h"
#include "base/log.h"

static wsag_error_t *observe(wsag_effect_t *effect)
{
    wsag_adapter_t *adapter = effect->core->adapter;
    const char *id = wsag_run_id(&effect->agreement);
    WSAG_TRY(adapter->status(&effect->status, adapter, id, effect->pool));
    if (adapter->survey && wsag_reruns_after(&effect->agreement, effect->status.phase))
        WSAG_TRY(adapter->release(adapter, id, effect->pool));
    return effect->status.phase > WSAG_JOB_RUNNING
               ? adapter->usage(&effect->usage, adapter, id, effect->pool)
               : NULL;
}

static wsag_job_status_t lost(const wsag_case_t *item, const char *why)
{
    return (wsag_job_status_t){.phase = WSAG_JOB_LOST,
                               .started = item->agreement.job_started,
                               .finished = item->step->now,
                               .exit_code = -1,
                               .detail = why};
}

static wsag_error_t *record_status(wsag_case_t *item, const wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    wsag_job_status_t status = effect->status;
    if (effect->err)
        status = lost(item, effect->err->message);
    else if (effect->agreement.job_phase == WSAG_JOB_RUNNING && status.phase == WSAG_JOB_WAITING &&
             !status.queued) /* as on a site that was restored without its jobs' folder */
        status = lost(item, "the job has left no record");
    if ((int)status.phase <= agreement->job_phase || agreement->reruns != effect->agreement.reruns)
        return NULL;
    bool again = false;
    if (!effect->err && wsag_reruns_after(agreement, status.phase))
        WSAG_TRY(wsag_rerun(&again, item, status.detail));
    if (again)
        return NULL;
    agreement->job_phase = (int)status.phase;
    agreement->job_started = status.started;
    if (status.started || status.phase < WSAG_JOB_CANCELLED)
        WSAG_TRY(wsag_begin_service(item, "the job started"));
    if (status.phase == WSAG_JOB_RUNNING)
        return wsag_share_again(item);
    agreement->job_finished = status.finished;
    agreement->exit_code = status.exit_code;
    agreement->cpu_time = effect->usage.cpu_time;
    agreement->peak_memory = effect->usage.peak_memory;
    if (status.phase != WSAG_JOB_CANCELLED || !agreement->ended_by) /* else: why it was asked */
        agreement->job_detail =
            status.detail ? wsag_printable(status.detail, 500, effect->pool) : NULL;
    if (status.phase >= WSAG_JOB_CANCELLED && !agreement->ended_by)
        agreement->ended_by = WSAG_PROVIDER;
    item->hindered = status.hindered;
    if (status.hindered)
        wsag_case_remark(item, apr_psprintf(effect->pool,
                                            "its own side kept it waiting in the cluster's queue, "
                                            "so those %s are no delay of the provider's",
                                            wsag_span_format(status.hindered, effect->pool)));
    wsag_cap_explain(item);
    return wsag_finish(item, agreement->ended_by ? WSAG_TERMINATED : WSAG_COMPLETE,
                       agreement->job_detail ? agreement->job_detail : "the job ended");
}

static bool is_waiting(const wsag_agreement_t *agreement)
{
    return agreement->kind == WSAG_KIND_JOB && wsag_in_force(agreement) &&
           agreement->job_phase == WSAG_JOB_WAITING && !agreement->interrupted;
}

static apr_time_t warn_due(const wsag_agreement_t *agreement)
{
    if (!is_waiting(agreement) || agreement->deadline == WSAG_NEVER || agreement->warned)
        return WSAG_NEVER;
    apr_time_t last_chance = agreement->deadline - agreement->length + WSAG_START_GRACE;
    return agreement->slot_start > last_chance ? agreement->created : last_chance + 1;
}

static wsag_error_t *warn(wsag_case_t *item, WSAG_UNUSED wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    apr_time_t end = WSAG_MAX(agreement->slot_start, item->step->now) + agreement->length;
    agreement->warned = true;
    wsag_case_note(
        item, WSAG_EVENT_WARNING, NULL,
        apr_psprintf(
            pool, "the deadline is at risk: with its whole wall time the job ends %s late or more",
            wsag_span_format(end - agreement->deadline, pool)));
    return NULL;
}

const wsag_chore_t wsag_warn_chore = {
    .name = "warn", .due = warn_due, .prepare = warn, .at_once = 16};

/* Until a best-effort job is booked, its slot is only when the next gap is expected. */
static apr_time_t backfill_due(const wsag_agreement_t *agreement)
{
    return is_waiting(agreement) && !agreement->booked_until ? agreement->slot_start : WSAG_NEVER;
}

static wsag_error_t *backfill(wsag_case_t *item, WSAG_UNUSED wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t now = item->step->now, start;
    WSAG_TRY(wsag_capacity_search(&start, item, now, agreement->latest_start));
    if (start == WSAG_NEVER)
        return wsag_terminate(item, WSAG_REVOKER, "no gap is left that the job would fit");
    bool found;
    if (start == now)
        return wsag_capacity_book(&found, item, now, now);
    agreement->slot_start = start;
    agreement->slot_end = start + agreement->length;
    return NULL;
}

const wsag_chore_t wsag_backfill_chore = {
    .name = "backfill", .due = backfill_due, .prepare = backfill, .at_once = 16};

static apr_time_t start_due(const wsag_agreement_t *agreement)
{
    return is_waiting(agreement) && agreement->booked_until && !agreement->queued &&
                   (agreement->launched || !agreement->unconfirmed)
               ? agreement->slot_start - agreement->start_lead
               : WSAG_NEVER;
}

/* A slow confirmation may be why the slot was missed, and the next will take as long. */
static apr_interval_time_t time_to_confirm(const wsag_case_t *item)
{
    apr_interval_time_t overdue = item->step->now - item->agreement.slot_start;
    bool is_confirmed = item->step->core->adapter->survey && item->agreement.confirmed_start;
    return is_confirmed && overdue <= WSAG_CONFIRMATION_TIME ? overdue : 0;
}

/* A job that missed its slot needs a whole new one, or it would run into someone else's. */
static wsag_error_t *launch(wsag_case_t *item, wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    effect->first_attempt = !agreement->launched;
    apr_time_t now = item->step->now;
    if (effect->first_attempt &&
        now > agreement->slot_start + WSAG_START_GRACE + agreement->margin / 2) {
        bool found;
        WSAG_TRY(wsag_capacity_book(&found, item, now + time_to_confirm(item), WSAG_NEVER));
        if (found)
            wsag_case_remark(item, "the site missed the job's slot, and gave it the next");
        else
            WSAG_TRY(wsag_terminate(item, WSAG_PROVIDER,
                                    "the site missed the job's slot, and has no other for it"));
    }
    effect->wanted = agreement->launched = start_due(agreement) <= now;
    return NULL;
}

static wsag_error_t *submit(wsag_effect_t *effect)
{
    if (effect->first_attempt) {
        wsag_job_spec_t spec;
        WSAG_TRY(wsag_effect_spec(&spec, effect));
        WSAG_TRY(effect->core->adapter->submit(effect->core->adapter, &spec, effect->pool));
    }
    return observe(effect);
}

static wsag_error_t *record_start(wsag_case_t *item, const wsag_effect_t *effect)
{
    /* An earlier attempt came to nothing, so the slot has to be looked at again. */
    if (!effect->err && effect->status.phase == WSAG_JOB_WAITING &&
        item->agreement.reruns == effect->agreement.reruns)
        item->agreement.launched = item->agreement.queued = effect->status.queued;
    WSAG_TRY(record_status(item, effect));
    return item->agreement.launched ? NULL : wsag_end_if_orphaned(item);
}

const wsag_chore_t wsag_start_chore = {.name = "start",
                                       .due = start_due,
                                       .prepare = launch,
                                       .perform = submit,
                                       .conclude = record_start,
                                       .at_once = 4};

/* It leaves the job as a crash does between the claim of its start and the call. */
static wsag_error_t *doubt_start(wsag_db_t *db, const wsag_agreement_t *waiting)
{
    wsag_agreement_t job = *waiting;
    job.launched = true;
    for (wsag_task_kind_t kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        apr_time_t due = wsag_chores[kind]->due(&job);
        if (due != wsag_chores[kind]->due(waiting))
            WSAG_TRY(due == WSAG_NEVER ? wsag_store_unschedule(db, job.key, kind)
                                       : wsag_store_schedule(db, job.key, kind, due));
    }
    return wsag_store_update_agreement(db, &job);
}

wsag_error_t *wsag_doubt_starts(apr_array_header_t *doubtful, wsag_db_t *db, apr_time_t now)
{
    const wsag_filter_t filter = {.states = 1U << WSAG_PENDING | 1U << WSAG_OBSERVED |
                                            1U << WSAG_OBSERVED_AND_TERMINATING,
                                  .kinds = 1U << WSAG_KIND_JOB,
                                  .limit = INT_MAX};
    apr_array_header_t *jobs;
    WSAG_TRY(wsag_store_agreements(&jobs, db, &filter, doubtful->pool));
    WSAG_EACH (const wsag_agreement_t, job, jobs) {
        /* Whatever its slot, since it may have moved up. */
        if (job->job_phase == WSAG_JOB_WAITING && job->not_before - job->start_lead <= now)
            APR_ARRAY_PUSH(doubtful, const char *) = wsag_run_id(job);
        if (job->state == WSAG_OBSERVED && !job->launched && start_due(job) <= now)
            WSAG_TRY(doubt_start(db, job));
    }
    return NULL;
}

static wsag_error_t *lose_run(wsag_case_t *item)
{
    const char *why =
        "it may have run since the backup, and the site was restored without its record";
    if (item->agreement.state == WSAG_PENDING)
        return wsag_reject(item, why);
    const wsag_effect_t found = {
        .agreement = item->agreement, .status = lost(item, why), .pool = item->step->pool};
    return record_status(item, &found);
}

static wsag_error_t *lose_runs(wsag_step_t *step, void *argument)
{
    const apr_array_header_t *ids = argument;
    WSAG_EACH (const char *const, id, ids) {
        wsag_agreement_t *job;
        WSAG_TRY(wsag_store_agreement_by_run(&job, step->db, *id, step->pool));
        wsag_case_t *item = job ? wsag_case_of(step, job) : NULL;
        if (item && !item->agreement.ended && wsag_same(wsag_run_id(job), *id))
            WSAG_TRY(lose_run(item));
    }
    return NULL;
}

wsag_error_t *wsag_lose_runs(wsag_core_t *core, apr_array_header_t *ids)
{
    if (!ids->nelts)
        return NULL;
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = wsag_step_run(core, WSAG_SITE, lose_runs, ids, pool);
    apr_pool_destroy(pool);
    return err;
}

/* The adapter reports a job's end. This is for when that report is lost. */
static apr_time_t follow_due(const wsag_agreement_t *agreement)
{
    if (agreement->kind != WSAG_KIND_JOB || !agreement->launched || agreement->ended)
        return WSAG_NEVER;
    return agreement->ended_by || agreement->interrupted ? agreement->created
                                                         : agreement->slot_end + WSAG_START_GRACE;
}

static wsag_error_t *follow(wsag_effect_t *effect)
{
    wsag_adapter_t *adapter = effect->core->adapter;
    if (effect->agreement.ended_by || effect->agreement.interrupted)
        WSAG_TRY(adapter->cancel(adapter, wsag_run_id(&effect->agreement), effect->pool));
    return observe(effect);
}

const wsag_chore_t wsag_follow_chore = {.name = "follow",
                                        .due = follow_due,
                                        .perform = follow,
                                        .conclude = record_status,
                                        .at_once = 4,
                                        .poll = 2 * WSAG_SECOND};

static wsag_error_t *hasten_follow(wsag_step_t *step, void *id)
{
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_store_agreement_by_run(&agreement, step->db, id, step->pool));
    return agreement && follow_due(agreement) != WSAG_NEVER
               ? wsag_step_schedule(step, agreement->key, WSAG_TASK_FOLLOW, step->now)
               : NULL;
}

typedef struct notice_t {
    wsag_core_t *core;
    char *id;
    apr_pool_t *pool;
} notice_t;

/* Were it dropped, the job would count as running until the end of its slot. */
static void repeat_notice(void *argument)
{
    notice_t *notice = argument;
    for (bool failed = true;
         failed && wsag_scheduler_pause(notice->core->scheduler, WSAG_SECOND);) {
        wsag_error_t *err =
            wsag_step_run(notice->core, WSAG_SITE, hasten_follow, notice->id, notice->pool);
        failed = err != NULL;
        wsag_error_clear(err);
    }
    apr_pool_destroy(notice->pool);
}

static void noticed(void *waiter, wsag_error_t *err)
{
    notice_t *notice = waiter;
    if (err)
        wsag_workers_run(wsag_scheduler_workers(notice->core->scheduler), repeat_notice, notice,
                         notice->pool);
    else
        apr_pool_destroy(notice->pool);
    wsag_log_error(err);
}

void wsag_job_ended(void *core, const char *id)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    notice_t *notice = WSAG_NEW(pool, notice_t);
    *notice = (notice_t){core, apr_pstrdup(pool, id), pool};
    wsag_step_submit(core, WSAG_SITE, hasten_follow, notice->id, noticed, notice, pool);
}
