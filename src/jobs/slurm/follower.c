#include "jobs/slurm/follower.h"

#include <pthread.h>
#include <stdlib.h>

#include <apr_hash.h>

#include "base/steady.h"
#include "jobs/watcher.h"

#define TICK (WSAG_SECOND / 10)
#define LONGEST_PAUSE (2 * WSAG_SECOND)

typedef struct followed_t {
    wsag_job_phase_t phase;
    char id[];
} followed_t;

struct wsag_follower_t {
    wsag_phases_fn *ask;
    void *asker;
    wsag_thread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t stirred;
    bool quit;
    apr_interval_time_t pause;
    apr_pool_t *pool; /* of the table alone, since any thread may grow it */
    apr_hash_t *jobs; /* id to followed_t, which only the thread removes */

    pthread_mutex_t reporting;
    wsag_job_ended_fn *changed;
    void *listener;
};

static bool wait_a_tick(wsag_follower_t *follower)
{
    apr_time_t until = wsag_steady_now() + TICK;
    while (!follower->quit && wsag_steady_wait(&follower->stirred, &follower->lock, until))
        continue;
    return !follower->quit;
}

/* The ids to ask about, when it is time; NULL to quit. */
static apr_array_header_t *await_round(wsag_follower_t *follower, apr_pool_t *pool)
{
    pthread_mutex_lock(&follower->lock);
    while (!follower->quit && apr_hash_count(follower->jobs) == 0)
        pthread_cond_wait(&follower->stirred, &follower->lock);
    for (apr_interval_time_t waited = TICK; wait_a_tick(follower) && waited < follower->pause;)
        waited += TICK;
    follower->pause = WSAG_MIN(follower->pause + follower->pause / 4, LONGEST_PAUSE);
    apr_array_header_t *ids = follower->quit ? NULL : apr_array_make(pool, 16, sizeof(char *));
    for (apr_hash_index_t *at = apr_hash_first(pool, follower->jobs); ids && at;
         at = apr_hash_next(at))
        APR_ARRAY_PUSH(ids, const char *) = apr_pstrdup(pool, apr_hash_this_key(at));
    pthread_mutex_unlock(&follower->lock);
    return ids;
}

static void note(wsag_follower_t *follower, const char *id, wsag_job_phase_t phase)
{
    pthread_mutex_lock(&follower->lock);
    followed_t *job = apr_hash_get(follower->jobs, id, APR_HASH_KEY_STRING);
    bool moved = phase > job->phase;
    if (moved) {
        job->phase = phase;
        follower->pause = TICK;
    }
    if (phase > WSAG_JOB_RUNNING) {
        apr_hash_set(follower->jobs, id, APR_HASH_KEY_STRING, NULL);
        free(job);
    }
    pthread_mutex_unlock(&follower->lock);
    pthread_mutex_lock(&follower->reporting);
    if (moved && follower->changed)
        follower->changed(follower->listener, id);
    pthread_mutex_unlock(&follower->reporting);
}

static void *follow(void *object)
{
    wsag_follower_t *follower = object;
    apr_pool_t *pool = wsag_pool_create(NULL);
    for (const apr_array_header_t *ids; (ids = await_round(follower, pool)); apr_pool_clear(pool)) {
        wsag_job_phase_t *phases = apr_pcalloc(pool, (size_t)ids->nelts * sizeof *phases);
        follower->ask(phases, follower->asker, ids, pool);
        for (int i = 0; i < ids->nelts; i++)
            note(follower, APR_ARRAY_IDX(ids, i, const char *), phases[i]);
    }
    apr_pool_destroy(pool);
    return NULL;
}

static void stop(void *object)
{
    wsag_follower_t *follower = object;
    pthread_mutex_lock(&follower->lock);
    follower->quit = true;
    pthread_cond_signal(&follower->stirred);
    pthread_mutex_unlock(&follower->lock);
    wsag_thread_join(&follower->thread);
    for (apr_hash_index_t *at = apr_hash_first(NULL, follower->jobs); at; at = apr_hash_next(at))
        free(apr_hash_this_val(at));
    apr_pool_destroy(follower->pool);
}

wsag_error_t *wsag_follower_start(wsag_follower_t **result, wsag_phases_fn *ask, void *asker,
                                  apr_pool_t *pool)
{
    wsag_follower_t *follower = *result = WSAG_NEW(pool, wsag_follower_t);
    *follower = (wsag_follower_t){.ask = ask,
                                  .asker = asker,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .stirred = PTHREAD_COND_INITIALIZER,
                                  .pool = wsag_pool_create(NULL),
                                  .reporting = PTHREAD_MUTEX_INITIALIZER};
    follower->jobs = apr_hash_make(follower->pool);
    wsag_pool_own(pool, follower, stop);
    return wsag_watcher_thread(&follower->thread, follow, follower);
}

void wsag_follower_listen(wsag_follower_t *follower, wsag_job_ended_fn *changed, void *listener)
{
    pthread_mutex_lock(&follower->reporting);
    follower->changed = changed;
    follower->listener = listener;
    pthread_mutex_unlock(&follower->reporting);
}

void wsag_follower_add(wsag_follower_t *follower, const char *id, wsag_job_phase_t phase)
{
    pthread_mutex_lock(&follower->lock);
    if (!apr_hash_get(follower->jobs, id, APR_HASH_KEY_STRING)) {
        size_t size = strlen(id) + 1;
        followed_t *job = malloc(sizeof *job + size);
        if (!job)
            abort();
        job->phase = phase;
        memcpy(job->id, id, size);
        apr_hash_set(follower->jobs, job->id, APR_HASH_KEY_STRING, job);
        follower->pause = TICK; // NOLINT(clang-analyzer-unix.Malloc): the table holds it
        pthread_cond_signal(&follower->stirred);
    }
    pthread_mutex_unlock(&follower->lock);
}

void wsag_follower_hasten(wsag_follower_t *follower)
{
    pthread_mutex_lock(&follower->lock);
    follower->pause = TICK;
    pthread_mutex_unlock(&follower->lock);
}
