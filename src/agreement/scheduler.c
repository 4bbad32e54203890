#include "agreement/scheduler.h"

#include <stdlib.h>

#include "agreement/chores.h"
#include "agreement/duty.h"
#include "agreement/watch.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"

#define LONGEST_ROUND (30 * WSAG_SECOND)

struct wsag_scheduler_t {
    wsag_core_t *core;
    wsag_workers_t *workers;
    wsag_thread_t thread;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    apr_time_t wake_at;
    apr_time_t round_began; /* by the steady clock; 0 between rounds */
    int running[WSAG_TASK_KIND_COUNT];
    int claiming;
    bool store_failed;
    bool stopping;
};

wsag_error_t *wsag_scheduler_create(wsag_scheduler_t **result, wsag_core_t *core, apr_pool_t *pool)
{
    wsag_scheduler_t *scheduler = *result = WSAG_NEW(pool, wsag_scheduler_t);
    *scheduler = (wsag_scheduler_t){
        .core = core, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    int threads = 0;
    for (int kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++)
        threads += wsag_chores[kind]->perform ? wsag_chores[kind]->at_once : 0;
    return wsag_workers_create(&scheduler->workers, threads, pool);
}

wsag_workers_t *wsag_scheduler_workers(wsag_scheduler_t *scheduler)
{
    return scheduler->workers;
}

static void lock(wsag_scheduler_t *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
}

static void unlock(wsag_scheduler_t *scheduler, bool changed)
{
    if (changed)
        pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
}

void wsag_scheduler_wake(wsag_scheduler_t *scheduler, apr_time_t due)
{
    lock(scheduler);
    bool sooner = due < scheduler->wake_at;
    if (sooner)
        scheduler->wake_at = due;
    unlock(scheduler, sooner);
}

void wsag_scheduler_claimed(wsag_scheduler_t *scheduler, bool store_failed)
{
    lock(scheduler);
    scheduler->store_failed |= store_failed;
    unlock(scheduler, --scheduler->claiming == 0);
}

void wsag_scheduler_finished(wsag_scheduler_t *scheduler, wsag_task_kind_t kind)
{
    lock(scheduler);
    scheduler->running[kind]--;
    scheduler->wake_at = 0;
    unlock(scheduler, true);
}

bool wsag_scheduler_pause(wsag_scheduler_t *scheduler, apr_interval_time_t length)
{
    apr_time_t until = wsag_steady_now() + length;
    lock(scheduler);
    while (!scheduler->stopping && wsag_steady_wait(&scheduler->changed, &scheduler->lock, until))
        continue;
    bool going_on = !scheduler->stopping;
    unlock(scheduler, false);
    return going_on;
}

typedef struct round_t {
    apr_time_t now;
    apr_time_t next; /* when the next task that could be served is due */
    int begun;
    apr_pool_t *pool;
} round_t;

static wsag_error_t *begin_due(bool *all_begun, round_t *round, wsag_scheduler_t *scheduler,
                               wsag_db_t *db, wsag_task_kind_t kind)
{
    lock(scheduler);
    int room = wsag_chores[kind]->at_once - scheduler->running[kind];
    unlock(scheduler, false);
    apr_array_header_t *tasks;
    WSAG_TRY(wsag_store_next_tasks(&tasks, db, kind, WSAG_MIN(room, 1), round->pool));
    if (tasks->nelts && APR_ARRAY_IDX(tasks, 0, wsag_task_t).due <= round->now)
        WSAG_TRY(wsag_store_next_tasks(&tasks, db, kind, room, round->pool));
    int i = 0;
    for (; i < tasks->nelts && APR_ARRAY_IDX(tasks, i, wsag_task_t).due <= round->now; i++) {
        lock(scheduler);
        scheduler->running[kind]++;
        scheduler->claiming++;
        unlock(scheduler, false);
        wsag_effect_begin(scheduler->core, &APR_ARRAY_IDX(tasks, i, wsag_task_t));
    }
    if (i < tasks->nelts)
        round->next = WSAG_MIN(round->next, APR_ARRAY_IDX(tasks, i, wsag_task_t).due);
    round->begun += i;
    *all_begun = i < room;
    return NULL;
}

static wsag_error_t *begin_all_due(round_t *round, wsag_scheduler_t *scheduler)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_duty_begin_reading(&db, scheduler->core));
    if (!db)
        return NULL;
    if (scheduler->core->peers)
        round->next = WSAG_MIN(round->next, round->now + WSAG_DUTY_HORIZON);
    wsag_error_t *err = NULL;
    for (wsag_task_kind_t kind = 0; !err && kind < WSAG_TASK_KIND_COUNT; kind++) {
        bool all_begun = false;
        err = begin_due(&all_begun, round, scheduler, db, kind);
        if (kind == WSAG_TASK_END && !all_begun)
            break;
    }
    wsag_store_end_reading(scheduler->core->store, db);
    return err;
}

/* Returns when its claims are settled, so that the next round does not see those tasks again. */
static round_t run_round(wsag_scheduler_t *scheduler)
{
    round_t round = {.now = scheduler->core->clock(), .pool = wsag_pool_create(NULL)};
    round.next = wsag_watches_expire(scheduler->core->watches, round.now);
    wsag_error_t *err = begin_all_due(&round, scheduler);
    apr_pool_destroy(round.pool);
    lock(scheduler);
    while (scheduler->claiming)
        pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    bool failed = err || scheduler->store_failed;
    scheduler->store_failed = false;
    unlock(scheduler, false);
    wsag_log_error(err);
    if (failed)
        wsag_scheduler_pause(scheduler, WSAG_STORE_RETRY);
    if (failed || round.begun)
        round.next = 0;
    return round;
}

static wsag_error_t *retime_tasks(wsag_step_t *step, void *argument)
{
    const apr_interval_time_t *set_by = argument;
    bool on_duty;
    WSAG_TRY(wsag_peers_on_duty(&on_duty, step->core->peers, step->db));
    for (wsag_task_kind_t kind = 0; on_duty && kind < WSAG_TASK_KIND_COUNT; kind++) {
        if (wsag_chores[kind]->perform)
            WSAG_TRY(wsag_store_retime_tasks(step->db, kind, wsag_chores[kind]->poll != 0,
                                             step->now - *set_by, step->now + WSAG_TASK_LEASE));
    }
    return NULL;
}

/* Promises keep their instants, but leases, retries and waits for news were meant as lengths. */
static void follow_clock(wsag_scheduler_t *scheduler, apr_interval_time_t set_by)
{
    wsag_core_t *core = scheduler->core;
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_warn("the clock has been set %s by %s", set_by < 0 ? "back" : "forward",
              wsag_span_format(apr_time_sec(llabs(set_by) + WSAG_SECOND / 2) * WSAG_SECOND, pool));
    for (bool failed = true; failed;) {
        wsag_watches_expire(core->watches, WSAG_NEVER - 1);
        wsag_error_t *err = wsag_step_run(core, WSAG_SITE, retime_tasks, &set_by, pool);
        failed = err && wsag_scheduler_pause(scheduler, WSAG_STORE_RETRY);
        wsag_error_clear(err);
        apr_pool_clear(pool);
    }
    apr_pool_destroy(pool);
}

static void *run(void *argument)
{
    wsag_scheduler_t *scheduler = argument;
    wsag_clock_watch_t clock_watch = {0};
    lock(scheduler);
    while (!scheduler->stopping) {
        apr_time_t now = scheduler->core->clock();
        apr_interval_time_t set_by = wsag_clock_step(&clock_watch, scheduler->core->clock);
        if (!set_by && scheduler->wake_at > now) {
            wsag_steady_wait(&scheduler->changed, &scheduler->lock,
                             wsag_steady_at(scheduler->wake_at, now));
            continue;
        }
        scheduler->wake_at = WSAG_NEVER;
        scheduler->round_began = wsag_steady_now();
        unlock(scheduler, false);
        if (set_by)
            follow_clock(scheduler, set_by);
        apr_time_t next = run_round(scheduler).next;
        lock(scheduler);
        scheduler->round_began = 0;
        scheduler->wake_at = WSAG_MIN(scheduler->wake_at, next);
    }
    unlock(scheduler, false);
    return NULL;
}

wsag_error_t *wsag_scheduler_start(wsag_scheduler_t *scheduler)
{
    return wsag_thread_start(&scheduler->thread, run, scheduler, "tasks");
}

bool wsag_scheduler_is_running(wsag_scheduler_t *scheduler)
{
    lock(scheduler);
    apr_time_t began = scheduler->round_began;
    bool running = !scheduler->stopping && (!began || wsag_steady_now() < began + LONGEST_ROUND);
    unlock(scheduler, false);
    return running;
}

static void wait_for_effects(wsag_scheduler_t *scheduler)
{
    lock(scheduler);
    for (int kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        while (scheduler->running[kind])
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    }
    unlock(scheduler, false);
}

bool wsag_scheduler_run_due(wsag_scheduler_t *scheduler)
{
    int begun = run_round(scheduler).begun;
    wait_for_effects(scheduler);
    return begun > 0;
}

void wsag_scheduler_stop(wsag_scheduler_t *scheduler)
{
    lock(scheduler);
    scheduler->stopping = true;
    unlock(scheduler, true);
    wsag_thread_join(&scheduler->thread);
    wait_for_effects(scheduler);
}
