#include "broker/tracker.h"

#include <stdlib.h>

#include "agreement/duty.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"
#include "broker/conduct.h"
#include "broker/mirror.h"

#define FIRST_PAUSE (WSAG_SECOND / 8)
#define LONGEST_PAUSE (4 * WSAG_SECOND)
#define LONGEST_WATCH (20 * WSAG_SECOND)

/* How often to look for errands that another daemon wrote, or after the store failed. */
#define ROUND (WSAG_SECOND / 4)

enum {
    BATCH = 32
};

/* Calls that are under way together. */
typedef struct flight_t {
    wsag_tracker_t *tracker;
    apr_pool_t *pool; /* NULL while there are none */
    apr_array_header_t *calls;
    apr_array_header_t *parts;
    _Atomic bool landed;
    int failures;
    apr_time_t not_before;
} flight_t;

/* All that goes on with one supplier. */
typedef struct link_t {
    const char *name;
    apr_hash_t *due;  /* the references, from malloc, of parts that need a call */
    apr_hash_t *late; /* the same for those that wait for talk.not_before */
    flight_t talk, watch;
    char *position; /* of the watch, from malloc; or NULL */
    bool has_active;
} link_t;

struct wsag_tracker_t {
    wsag_core_t *core;
    apr_pool_t *pool;
    apr_hash_t *links;
    wsag_thread_t thread;
    bool knows_sites; /* those that had active parts when this daemon took the duty */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    bool stirred, has_errands, stopping;
    int flying;
};

wsag_tracker_t *wsag_tracker_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_tracker_t *tracker = WSAG_NEW(pool, wsag_tracker_t);
    apr_pool_t *own = wsag_pool_create_apart(pool);
    *tracker = (wsag_tracker_t){core,
                                own,
                                apr_hash_make(own),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .has_errands = true};
    return tracker;
}

static void unlock_stirred(wsag_tracker_t *tracker)
{
    tracker->stirred = true;
    pthread_cond_broadcast(&tracker->changed);
    pthread_mutex_unlock(&tracker->lock);
}

void wsag_tracker_wake(wsag_tracker_t *tracker)
{
    pthread_mutex_lock(&tracker->lock);
    tracker->has_errands = true;
    unlock_stirred(tracker);
}

#define EACH_LINK(each, tracker)                                                                   \
    for (apr_hash_index_t * (each) = apr_hash_first(NULL, (tracker)->links); (each);               \
         (each) = apr_hash_next(each))

static link_t *link_to(wsag_tracker_t *tracker, const char *site)
{
    link_t *link = apr_hash_get(tracker->links, site, APR_HASH_KEY_STRING);
    if (link)
        return link;
    link = WSAG_NEW(tracker->pool, link_t);
    link->name = apr_pstrdup(tracker->pool, site);
    link->due = apr_hash_make(tracker->pool);
    link->late = apr_hash_make(tracker->pool);
    link->talk.tracker = link->watch.tracker = tracker;
    apr_hash_set(tracker->links, link->name, APR_HASH_KEY_STRING, link);
    return link;
}

static void add(apr_hash_t *references, const char *reference)
{
    if (apr_hash_get(references, reference, APR_HASH_KEY_STRING))
        return;
    char *copy = strdup(reference);
    if (!copy)
        abort();
    apr_hash_set(references, copy, APR_HASH_KEY_STRING, copy);
} // NOLINT(clang-analyzer-unix.Malloc): `take` frees it

/* Removes any one; NULL if there is none. */
static const char *take(apr_hash_t *references, apr_pool_t *pool)
{
    apr_hash_index_t *first = apr_hash_first(NULL, references);
    char *reference = first ? apr_hash_this_val(first) : NULL;
    const char *copy = apr_pstrdup(pool, reference);
    if (reference)
        apr_hash_set(references, reference, APR_HASH_KEY_STRING, NULL);
    free(reference);
    return copy;
}

static void landed(void *waiter, WSAG_UNUSED wsag_error_t *err)
{
    flight_t *flight = waiter;
    wsag_tracker_t *tracker = flight->tracker;
    pthread_mutex_lock(&tracker->lock);
    flight->landed = true;
    tracker->flying--;
    unlock_stirred(tracker);
}

static void board(flight_t *flight)
{
    flight->pool = wsag_pool_create(NULL);
    flight->calls = apr_array_make(flight->pool, 1, sizeof(wsag_dial_t));
    flight->parts = apr_array_make(flight->pool, 1, sizeof(wsag_part_t));
}

static void disembark(flight_t *flight)
{
    apr_pool_destroy(flight->pool);
    flight->pool = NULL;
    flight->landed = false;
}

static void take_off(flight_t *flight)
{
    wsag_tracker_t *tracker = flight->tracker;
    if (!flight->calls->nelts) {
        disembark(flight);
        return;
    }
    pthread_mutex_lock(&tracker->lock);
    tracker->flying++;
    pthread_mutex_unlock(&tracker->lock);
    wsag_dial_begin(tracker->core->dialer, (wsag_dial_t *)flight->calls->elts, flight->calls->nelts,
                    landed, flight, flight->pool);
}

static void back_off(flight_t *flight)
{
    apr_interval_time_t pause = FIRST_PAUSE << WSAG_MIN(flight->failures, 10);
    flight->failures++;
    flight->not_before = wsag_steady_now() + WSAG_MIN(pause, LONGEST_PAUSE);
}

static bool is_aboard(const flight_t *flight, const wsag_part_t *part)
{
    if (!flight->pool)
        return false;
    WSAG_EACH (wsag_part_t, aboard, flight->parts) {
        if (aboard->key == part->key)
            return true;
    }
    return false;
}

static wsag_error_t *find_errands(wsag_tracker_t *tracker, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *parts;
    WSAG_TRY(wsag_store_parts_with_errands(&parts, db, pool));
    WSAG_EACH (wsag_part_t, part, parts) {
        link_t *link = link_to(tracker, part->site);
        if (!apr_hash_get(link->late, part->reference, APR_HASH_KEY_STRING) &&
            !is_aboard(&link->talk, part))
            add(link->due, part->reference);
    }
    return NULL;
}

static wsag_error_t *find_active_sites(wsag_tracker_t *tracker, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *sites = apr_array_make(pool, 4, sizeof(const char *));
    WSAG_TRY(wsag_store_active_sites(sites, db));
    for (int i = 0; i < sites->nelts; i++)
        link_to(tracker, APR_ARRAY_IDX(sites, i, const char *))->has_active = true;
    return NULL;
}

static wsag_error_t *fill_talk(link_t *link, wsag_db_t *db)
{
    flight_t *talk = &link->talk;
    wsag_site_t *site;
    WSAG_TRY(wsag_store_site(&site, db, link->name, talk->pool));
    for (const char *reference;
         talk->calls->nelts < BATCH && (reference = take(link->due, talk->pool));) {
        wsag_part_t *part;
        wsag_error_t *err = wsag_store_part(&part, db, reference, talk->pool);
        if (err) {
            add(link->due, reference);
            return err;
        }
        if (!site || !part || !wsag_same(part->site, link->name) ||
            (!part->errand && part->state != WSAG_PART_ACTIVE))
            continue;
        APR_ARRAY_PUSH(talk->parts, wsag_part_t) = *part;
        APR_ARRAY_PUSH(talk->calls, wsag_dial_t) = wsag_mirror_call(part, site, talk->pool);
    }
    return NULL;
}

static wsag_error_t *begin_talk(link_t *link, wsag_db_t *db, apr_pool_t *pool)
{
    if (link->talk.pool)
        return NULL;
    for (const char *reference;
         link->talk.not_before <= wsag_steady_now() && (reference = take(link->late, pool));)
        add(link->due, reference);
    if (!apr_hash_count(link->due))
        return NULL;
    board(&link->talk);
    wsag_error_t *err = fill_talk(link, db);
    take_off(&link->talk);
    return err;
}

typedef struct report_t {
    flight_t *talk;
    wsag_sequel_t sequels[BATCH];
} report_t;

static wsag_error_t *record_talk(wsag_step_t *step, void *argument)
{
    report_t *report = argument;
    const flight_t *talk = report->talk;
    WSAG_TRY(wsag_require_duty(step->core, step->db));
    for (int i = 0; i < talk->calls->nelts; i++)
        WSAG_TRY(wsag_mirror_conclude(&report->sequels[i], step,
                                      &APR_ARRAY_IDX(talk->parts, i, wsag_part_t),
                                      &APR_ARRAY_IDX(talk->calls, i, wsag_dial_t)));
    return NULL;
}

static void end_talk(link_t *link)
{
    flight_t *talk = &link->talk;
    wsag_core_t *core = talk->tracker->core;
    report_t report = {.talk = talk};
    for (int i = 0; i < talk->calls->nelts; i++)
        wsag_broker_note_call(wsag_broker_of(core), &APR_ARRAY_IDX(talk->calls, i, wsag_dial_t));
    wsag_error_t *err = wsag_step_run(core, WSAG_SITE, record_talk, &report, talk->pool);
    bool stalled = false;
    for (int i = 0; i < talk->calls->nelts; i++) {
        wsag_sequel_t sequel = err ? WSAG_CALL_LATER : report.sequels[i];
        if (sequel != WSAG_IN_STEP)
            add(sequel == WSAG_CALL_AGAIN ? link->due : link->late,
                APR_ARRAY_IDX(talk->parts, i, wsag_part_t).reference);
        stalled |= sequel == WSAG_CALL_LATER;
    }
    if (stalled && talk->not_before <= wsag_steady_now())
        back_off(talk);
    else if (!apr_hash_count(link->late))
        talk->failures = 0;
    link->has_active = true; /* the next watch finds out */
    wsag_log_error(err);
    disembark(talk);
}

static wsag_error_t *fill_watch(link_t *link, wsag_db_t *db)
{
    flight_t *watch = &link->watch;
    const wsag_config_t *config = watch->tracker->core->config;
    wsag_site_t *site;
    bool has_active; /* after a failure, the link must still want a watch */
    WSAG_TRY(wsag_store_has_active_parts(&has_active, db, link->name));
    link->has_active = has_active;
    WSAG_TRY(wsag_store_site(&site, db, link->name, watch->pool));
    if (!site || !link->has_active)
        return NULL;
    apr_interval_time_t wait =
        link->position ? WSAG_MIN(LONGEST_WATCH, config->broker_patience) : 0;
    wsag_text_t *body = wsag_text_make(200, watch->pool);
    wsag_text_add(body, "<Watch>");
    wsag_dial_add(body, "Position", link->position);
    wsag_dial_add(body, "Wait", wait ? wsag_duration_format(wait, watch->pool) : NULL);
    wsag_text_add(body, "</Watch>");
    APR_ARRAY_PUSH(watch->calls, wsag_dial_t) =
        (wsag_dial_t){site, "AgreementFactory", body->data, .timeout = wait + config->site_timeout};
    return NULL;
}

static wsag_error_t *begin_watch(link_t *link, wsag_db_t *db)
{
    if (link->watch.pool || !link->has_active || wsag_steady_now() < link->watch.not_before)
        return NULL;
    board(&link->watch);
    wsag_error_t *err = fill_watch(link, db);
    take_off(&link->watch);
    return err;
}

/* Events may have been missed unless a watch went on from where it was, so all parts are asked. */
static wsag_error_t *end_watch(link_t *link, wsag_db_t *db)
{
    flight_t *watch = &link->watch;
    const wsag_dial_t *call = &APR_ARRAY_IDX(watch->calls, 0, wsag_dial_t);
    const char *position = wsag_dial_text(call->reply, "Position", watch->pool);
    apr_array_header_t *references = apr_array_make(watch->pool, 4, sizeof(const char *));
    if (!position || !link->position)
        WSAG_TRY(wsag_store_active_parts(references, db, link->name));
    WSAG_XML_EACH_CHILD (event, call->reply) {
        const char *reference = wsag_dial_text(event, "AgreementId", watch->pool);
        wsag_part_t *part = NULL;
        WSAG_TRY(reference ? wsag_store_part(&part, db, reference, watch->pool) : NULL);
        if (part)
            APR_ARRAY_PUSH(references, const char *) = reference;
    }
    for (int i = 0; i < references->nelts; i++)
        add(link->due, APR_ARRAY_IDX(references, i, const char *));
    /* A site that answers at once with nothing to say must not keep the broker spinning. */
    bool empty = link->position && !wsag_xml_child(call->reply, WSAG_NS_SITE, "Event");
    if (!position || (empty && call->took < FIRST_PAUSE))
        back_off(watch);
    else
        watch->failures = 0;
    free(link->position);
    link->position = position ? strdup(position) : NULL;
    disembark(watch);
    return NULL;
}

static wsag_error_t *serve(apr_time_t *next, link_t *link, wsag_db_t *db, apr_pool_t *pool)
{
    if (link->watch.landed)
        WSAG_TRY(end_watch(link, db));
    WSAG_TRY(begin_talk(link, db, pool));
    WSAG_TRY(begin_watch(link, db));
    if (!link->talk.pool && apr_hash_count(link->late))
        *next = WSAG_MIN(*next, link->talk.not_before);
    if (!link->watch.pool && link->has_active)
        *next = WSAG_MIN(*next, WSAG_MAX(link->watch.not_before, wsag_steady_now() + FIRST_PAUSE));
    return NULL;
}

static wsag_error_t *nothing(WSAG_UNUSED void *argument, WSAG_UNUSED wsag_db_t *db)
{
    return NULL;
}

static wsag_error_t *run_round(apr_time_t *next, wsag_tracker_t *tracker, bool woken,
                               apr_pool_t *pool)
{
    wsag_core_t *core = tracker->core;
    wsag_db_t *db;
    EACH_LINK (each, tracker) {
        link_t *link = apr_hash_this_val(each);
        if (link->talk.landed && !wsag_dialer_is_stopped(core->dialer))
            end_talk(link);
    }
    if (woken)
        WSAG_TRY(wsag_store_transact(core->store, nothing, NULL));
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    if (!db) {
        tracker->knows_sites = false;
        return NULL;
    }
    wsag_error_t *err = tracker->knows_sites ? NULL : find_active_sites(tracker, db, pool);
    tracker->knows_sites = !err;
    if (!err && (woken || core->peers))
        err = find_errands(tracker, db, pool);
    EACH_LINK (each, tracker)
        err = err ? err : serve(next, apr_hash_this_val(each), db, pool);
    wsag_store_end_reading(core->store, db);
    return err;
}

static void *run(void *argument)
{
    wsag_tracker_t *tracker = argument;
    apr_pool_t *pool = wsag_pool_create(tracker->pool);
    apr_time_t next = 0;
    bool failed = false;
    pthread_mutex_lock(&tracker->lock);
    while (!tracker->stopping) {
        if (!tracker->stirred && wsag_steady_now() < next) {
            wsag_steady_wait(&tracker->changed, &tracker->lock, next);
            continue;
        }
        bool woken = tracker->has_errands || failed, shared = tracker->core->peers != NULL;
        tracker->stirred = tracker->has_errands = false;
        pthread_mutex_unlock(&tracker->lock);
        next = shared ? wsag_steady_now() + ROUND : WSAG_NEVER;
        wsag_error_t *err = run_round(&next, tracker, woken, pool);
        failed = err != NULL;
        next = failed ? wsag_steady_now() + WSAG_SECOND : next;
        wsag_log_error(err);
        apr_pool_clear(pool);
        pthread_mutex_lock(&tracker->lock);
    }
    while (tracker->flying)
        pthread_cond_wait(&tracker->changed, &tracker->lock);
    pthread_mutex_unlock(&tracker->lock);
    return NULL;
}

wsag_error_t *wsag_tracker_start(wsag_tracker_t *tracker)
{
    return wsag_thread_start(&tracker->thread, run, tracker, "following the suppliers");
}

void wsag_tracker_stop(wsag_tracker_t *tracker)
{
    pthread_mutex_lock(&tracker->lock);
    tracker->stopping = true;
    unlock_stirred(tracker);
    wsag_thread_join(&tracker->thread);
    EACH_LINK (each, tracker) {
        link_t *link = apr_hash_this_val(each);
        while (take(link->due, tracker->pool) || take(link->late, tracker->pool))
            continue;
        if (link->talk.pool)
            disembark(&link->talk);
        if (link->watch.pool)
            disembark(&link->watch);
        free(link->position);
        link->position = NULL;
    }
}
