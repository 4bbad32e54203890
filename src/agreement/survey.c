#include "agreement/survey.h"

#include "agreement/capacity.h"
#include "agreement/duty.h"
#include "agreement/pools.h"
#include "agreement/refit.h"
#include "agreement/scheduler.h"
#include "base/log.h"
#include "base/thread.h"
#include "store/searches.h"

#define SURVEY_INTERVAL (3 * WSAG_SECOND)

/* A node that restarts, or a job that is slow to leave, is no reason to break a promise. */
#define LASTING_SHORTAGE (30 * WSAG_SECOND)

struct wsag_surveyor_t {
    wsag_core_t *core;
    wsag_thread_t thread;
    apr_time_t short_since; /* less is there than is promised; or 0. Only steps use it. */
};

typedef struct comparison_t {
    wsag_survey_t survey;
    apr_time_t taken; /* when the survey began */
    bool on_duty;     /* the other daemons only count the load */
    apr_array_header_t *stray_bookings;
    apr_array_header_t *stray_jobs;
} comparison_t;

bool wsag_survey_holds(const wsag_survey_t *survey, const char *id)
{
    return wsag_name_index(id, (const char *const *)survey->bookings->elts,
                           (size_t)survey->bookings->nelts) >= 0;
}

static wsag_error_t *find_strays(apr_array_header_t **strays, wsag_step_t *step,
                                 const apr_array_header_t *ids)
{
    *strays = apr_array_make(step->pool, 0, sizeof(const char *));
    for (int i = 0; i < ids->nelts; i++) {
        const char *id = APR_ARRAY_IDX(ids, i, const char *);
        wsag_agreement_t *agreement;
        WSAG_TRY(wsag_store_agreement_by_run(&agreement, step->db, id, step->pool));
        if (!agreement || agreement->ended)
            APR_ARRAY_PUSH(*strays, const char *) = id;
    }
    return NULL;
}

static wsag_error_t *find_missing(wsag_step_t *step, const comparison_t *comparison)
{
    const apr_array_header_t *ids = comparison->survey.bookings;
    apr_hash_t *held = apr_hash_make(step->pool);
    for (int i = 0; i < ids->nelts; i++)
        apr_hash_set(held, APR_ARRAY_IDX(ids, i, const char *), APR_HASH_KEY_STRING, held);
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_unreleased(&keys, step->db, step->pool));
    for (int i = 0; i < keys->nelts; i++) {
        wsag_case_t *item;
        WSAG_TRY(wsag_case_load(&item, step, APR_ARRAY_IDX(keys, i, int64_t)));
        wsag_agreement_t *agreement = &item->agreement;
        bool under_way = agreement->kind == WSAG_KIND_JOB && agreement->job_started;
        if (agreement->confirmed_start && !agreement->ended && !under_way &&
            agreement->observed < comparison->taken &&
            agreement->slot_end > step->now + SURVEY_INTERVAL)
            agreement->unconfirmed |=
                !apr_hash_get(held, wsag_run_id(agreement), APR_HASH_KEY_STRING);
    }
    return NULL;
}

/* Only the present counts, since a node that is out of service may be back in time for the rest. */
static wsag_error_t *face_shortage(wsag_step_t *step)
{
    wsag_surveyor_t *surveyor = step->core->surveyor;
    wsag_booking_t present = {
        .resource = WSAG_RESOURCE_CPUS, .slot_start = step->now, .slot_end = step->now + 1};
    if (wsag_pools_free(step, &present) >= 0)
        surveyor->short_since = 0;
    else if (!surveyor->short_since)
        surveyor->short_since = step->now;
    if (!surveyor->short_since || step->now < surveyor->short_since + LASTING_SHORTAGE)
        return NULL;
    wsag_losses_t losses = {0};
    WSAG_TRY(wsag_refit_all(&losses, step, present.slot_start, present.slot_end,
                            "the cluster has lost capacity"));
    if (losses.moved || losses.broken)
        wsag_warn("the cluster has lost capacity: %d agreements are moved and %d broken",
                  losses.moved, losses.broken);
    return NULL;
}

static wsag_error_t *compare(wsag_step_t *step, void *argument)
{
    comparison_t *comparison = argument;
    WSAG_TRY(wsag_pools_set_load(step, comparison->survey.load));
    WSAG_TRY(wsag_peers_on_duty(&comparison->on_duty, step->core->peers, step->db));
    if (!comparison->on_duty) {
        step->core->surveyor->short_since = 0;
        return NULL;
    }
    WSAG_TRY(face_shortage(step));
    wsag_capacity_freed(step, WSAG_FROM_SITE);
    WSAG_TRY(find_missing(step, comparison));
    WSAG_TRY(find_strays(&comparison->stray_jobs, step, comparison->survey.jobs));
    return find_strays(&comparison->stray_bookings, step, comparison->survey.bookings);
}

/* One that cannot be removed yet turns up again in the next survey. */
static void remove_strays(wsag_adapter_t *adapter, const apr_array_header_t *ids,
                          wsag_error_t *(*remove_one)(wsag_adapter_t *, const char *, apr_pool_t *))
{
    for (int i = 0; i < ids->nelts; i++)
        wsag_error_clear(remove_one(adapter, APR_ARRAY_IDX(ids, i, const char *), ids->pool));
}

wsag_error_t *wsag_reconcile(wsag_core_t *core)
{
    wsag_adapter_t *adapter = core->adapter;
    if (!adapter->survey)
        return NULL;
    apr_pool_t *pool = wsag_pool_create(NULL);
    comparison_t comparison = {.taken = core->clock()};
    wsag_error_t *err = adapter->survey(&comparison.survey, adapter, pool);
    if (!err)
        err = wsag_step_run(core, WSAG_SITE, compare, &comparison, pool);
    if (!err && comparison.on_duty) {
        remove_strays(adapter, comparison.stray_jobs, adapter->cancel);
        remove_strays(adapter, comparison.stray_bookings, adapter->release);
    }
    apr_pool_destroy(pool);
    return wsag_error_wrapf(err, "cannot reconcile with the resource manager");
}

static void *keep_reconciling(void *argument)
{
    wsag_core_t *core = ((wsag_surveyor_t *)argument)->core;
    bool failing = false;
    do {
        wsag_error_t *err = wsag_reconcile(core);
        if (failing != (err != NULL))
            wsag_log_at(err ? WSAG_WARNING : WSAG_INFO, "%s",
                        err ? err->message : "the resource manager answers again");
        failing = err != NULL;
        wsag_error_clear(err);
    } while (wsag_scheduler_pause(core->scheduler, SURVEY_INTERVAL));
    return NULL;
}

wsag_surveyor_t *wsag_surveyor_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_surveyor_t *surveyor = WSAG_NEW(pool, wsag_surveyor_t);
    surveyor->core = core;
    return surveyor;
}

wsag_error_t *wsag_surveyor_start(wsag_surveyor_t *surveyor)
{
    if (!surveyor->core->adapter->survey)
        return NULL;
    return wsag_thread_start(&surveyor->thread, keep_reconciling, surveyor, "surveys");
}

void wsag_surveyor_stop(wsag_surveyor_t *surveyor)
{
    wsag_thread_join(&surveyor->thread);
}
