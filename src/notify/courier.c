/* A subscription has a route for as long as its outbox has anything. The route goes round: read a
 * batch, send it, have the core record the outcome, and pause if it failed. */
#include "notify/courier.h"

#include <stdlib.h>

#include <apr_hash.h>

#include "agreement/duty.h"
#include "agreement/outbox.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"
#include "notify/message.h"

#define TIMEOUT (10 * WSAG_SECOND)
#define FIRST_RETRY (WSAG_SECOND / 4)
#define LONGEST_RETRY WSAG_MINUTE

enum {
    LARGEST_REPLY = 64 * 1024,
    IDLE_CONNECTIONS = 32
};

typedef struct route_t {
    wsag_courier_t *courier;
    wsag_delivery_note_t receipt;
    apr_time_t due; /* by the steady clock; WSAG_NEVER during a trip */
    int failures;   /* in a row */
    int batch_size;

    /* Of the trip. */
    apr_pool_t *pool;
    wsag_exchange_t *exchange; /* while it is on the wire */
    wsag_error_t *unrecorded;
    struct route_t *next_back;
} route_t;

struct wsag_courier_t {
    wsag_core_t *core;
    wsag_thread_t thread;

    /* The thread's own. */
    apr_pool_t *pool;
    apr_hash_t *routes;
    int sending;
    int retrying; /* those of `sending` whose last attempt failed */
    int recording;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t rung;
    CURLM *multi; /* from the first delivery on, so that a site with none never loads TLS for it */
    apr_array_header_t *woken; /* the keys of subscriptions */
    route_t *back;             /* from being recorded */
    bool stopping;
};

/* With the lock held. */
static bool has_mail(const wsag_courier_t *courier)
{
    return courier->woken->nelts || courier->back;
}

static void ring(wsag_courier_t *courier)
{
    pthread_cond_signal(&courier->rung);
    if (courier->multi)
        curl_multi_wakeup(courier->multi);
}

static void wake(void *argument, int64_t subscription)
{
    wsag_courier_t *courier = argument;
    pthread_mutex_lock(&courier->lock);
    if (!has_mail(courier))
        ring(courier);
    APR_ARRAY_PUSH(courier->woken, int64_t) = subscription;
    pthread_mutex_unlock(&courier->lock);
}

static void recorded(void *waiter, wsag_error_t *err)
{
    route_t *route = waiter;
    wsag_courier_t *courier = route->courier;
    pthread_mutex_lock(&courier->lock);
    if (!has_mail(courier))
        ring(courier);
    route->unrecorded = err;
    route->next_back = courier->back;
    courier->back = route;
    pthread_mutex_unlock(&courier->lock);
}

static void open_route(wsag_courier_t *courier, int64_t subscription)
{
    if (apr_hash_get(courier->routes, &subscription, sizeof subscription))
        return;
    route_t *route = malloc(sizeof *route);
    if (!route)
        abort();
    *route = (route_t){courier, {.subscription = subscription}, .batch_size = WSAG_LARGEST_BATCH};
    apr_hash_set(courier->routes, &route->receipt.subscription, sizeof subscription, route);
} // NOLINT(clang-analyzer-unix.Malloc): the table has it now

static void leave_wire(route_t *route)
{
    wsag_courier_t *courier = route->courier;
    curl_multi_remove_handle(courier->multi, route->exchange->handle);
    route->exchange = NULL;
    courier->sending--;
    courier->retrying -= route->failures > 0;
}

static void close_route(route_t *route)
{
    if (route->exchange)
        leave_wire(route);
    if (route->pool)
        apr_pool_destroy(route->pool);
    apr_hash_set(route->courier->routes, &route->receipt.subscription, sizeof(int64_t), NULL);
    free(route);
}

static void record(route_t *route, wsag_error_t *err)
{
    if (err) {
        route->receipt.cursors = NULL;
        route->receipt.problem = wsag_printable(err->message, 300, route->pool);
        wsag_error_clear(err);
    }
    route->courier->recording++;
    wsag_core_record_delivery(route->courier->core, &route->receipt, recorded, route, route->pool);
}

/* A receiver that failed gets one event, and twice as many after each success. That makes a dead
 * one cheap, and lets events past one that refuses large messages. */
static void end_trip(route_t *route)
{
    bool failed = route->receipt.problem || route->unrecorded;
    bool gone = route->receipt.gone && !route->unrecorded;
    wsag_log_error(wsag_error_wrapf(route->unrecorded, "a delivery could not be recorded"));
    route->courier->recording--;
    if (gone) {
        close_route(route);
        return;
    }
    apr_pool_destroy(route->pool);
    route->pool = NULL;
    apr_interval_time_t pause = FIRST_RETRY << WSAG_MIN(route->failures, 20);
    route->due = failed ? wsag_steady_now() + WSAG_MIN(pause, LONGEST_RETRY) : 0;
    route->failures = failed ? route->failures + 1 : 0;
    route->batch_size = failed ? 1 : WSAG_MIN(2 * route->batch_size, WSAG_LARGEST_BATCH);
}

static wsag_error_t *open_wire(wsag_courier_t *courier)
{
    wsag_http_client_init();
    CURLM *multi = curl_multi_init();
    if (!multi)
        return wsag_errorf(WSAG_ERR_SYSTEM, "libcurl cannot start");
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
    /* Or one receiver's stalled connection would be shared with its neighbours. */
    curl_multi_setopt(multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
    pthread_mutex_lock(&courier->lock);
    courier->multi = multi;
    pthread_mutex_unlock(&courier->lock);
    return NULL;
}

static wsag_error_t *send_news(route_t *route, const wsag_subscription_t *subscription,
                               const apr_array_header_t *news)
{
    wsag_courier_t *courier = route->courier;
    const wsag_config_t *config = courier->core->config;
    wsag_outgoing_t request = {.allowed = config->callback_prefixes,
                               .authority = config->callback_authority,
                               .timeout = TIMEOUT,
                               .largest_reply = LARGEST_REPLY};
    wsag_exchange_t *exchange;
    if (!courier->multi)
        WSAG_TRY(open_wire(courier));
    wsag_message_write(&request, courier->core, subscription, news, route->pool);
    WSAG_TRY(wsag_exchange_create(&exchange, &request, route->pool));
    curl_easy_setopt(exchange->handle, CURLOPT_PRIVATE, route);
    CURLMcode status = curl_multi_add_handle(courier->multi, exchange->handle);
    if (status)
        return wsag_errorf(WSAG_ERR_SYSTEM, "libcurl: %s", curl_multi_strerror(status));
    route->exchange = exchange;
    courier->sending++;
    courier->retrying += route->failures > 0;
    return NULL;
}

static wsag_error_t *read_batch(bool *on_duty, wsag_subscription_t **subscription,
                                wsag_batch_t *batch, const route_t *route)
{
    const wsag_core_t *core = route->courier->core;
    wsag_db_t *db;
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    if (!(*on_duty = db != NULL))
        return NULL;
    wsag_error_t *err = wsag_store_subscription_by_key(
        subscription, db, route->receipt.subscription, core->clock(), route->pool);
    if (!err && *subscription)
        err = wsag_news_next(batch, db, *subscription, route->batch_size, route->pool);
    wsag_store_end_reading(core->store, db);
    return err;
}

static void begin_trip(route_t *route)
{
    bool on_duty = false;
    wsag_subscription_t *subscription = NULL;
    wsag_batch_t batch = {0};
    route->due = WSAG_NEVER;
    route->pool = wsag_pool_create(NULL);
    wsag_error_t *err = read_batch(&on_duty, &subscription, &batch, route);
    route->receipt =
        (wsag_delivery_note_t){route->receipt.subscription, batch.cursors, NULL, false};
    if (!err && (!on_duty || (subscription && !batch.cursors->nelts))) {
        close_route(route);
        return;
    }
    if (!err && subscription && batch.news->nelts)
        err = send_news(route, subscription, batch.news);
    if (!route->exchange)
        record(route, err);
}

/* Receivers that are known to fail get half of the connections at most. */
static bool has_room(const wsag_courier_t *courier, const route_t *route)
{
    int64_t most = courier->core->config->callback_connections;
    return courier->sending < most && (!route->failures || courier->retrying < most / 2);
}

static int by_due(const void *one, const void *other)
{
    apr_time_t a = (*(route_t *const *)one)->due, b = (*(route_t *const *)other)->due;
    return (a > b) - (a < b);
}

/* Returns when the next is due. One that finds no room waits for a trip to end. */
static apr_time_t begin_due_trips(wsag_courier_t *courier, apr_pool_t *scratch_pool)
{
    apr_time_t now = wsag_steady_now(), next = WSAG_NEVER;
    apr_array_header_t *due = apr_array_make(scratch_pool, 16, sizeof(route_t *));
    for (apr_hash_index_t *at = apr_hash_first(NULL, courier->routes); at; at = apr_hash_next(at)) {
        route_t *route = apr_hash_this_val(at);
        if (!route->due)
            route->due = now;
        if (route->due > now)
            next = WSAG_MIN(next, route->due);
        else if (has_room(courier, route))
            APR_ARRAY_PUSH(due, route_t *) = route;
    }
    qsort(due->elts, (size_t)due->nelts, sizeof(route_t *), by_due);
    for (int i = 0; i < due->nelts; i++) {
        if (has_room(courier, APR_ARRAY_IDX(due, i, route_t *)))
            begin_trip(APR_ARRAY_IDX(due, i, route_t *));
    }
    return next;
}

static void work_wire(wsag_courier_t *courier)
{
    int count;
    curl_multi_perform(courier->multi, &count);
    for (CURLMsg *done; (done = curl_multi_info_read(courier->multi, &count));) {
        route_t *route;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, (char **)&route);
        wsag_error_t *err = wsag_exchange_outcome(route->exchange, done->data.result);
        leave_wire(route);
        if (err && err->code == WSAG_ERR_LIMIT) { /* its status said yes, and the rest is unread */
            wsag_error_clear(err);
            err = NULL;
        }
        record(route, err);
    }
}

/* Returns whether to go on. */
static bool take_mail(wsag_courier_t *courier, apr_pool_t *scratch_pool)
{
    pthread_mutex_lock(&courier->lock);
    const apr_array_header_t *woken = apr_array_copy(scratch_pool, courier->woken);
    route_t *back = courier->back;
    bool stopping = courier->stopping;
    apr_array_clear(courier->woken);
    courier->back = NULL;
    pthread_mutex_unlock(&courier->lock);
    for (route_t *next; back; back = next) {
        next = back->next_back;
        end_trip(back);
    }
    for (int i = 0; i < woken->nelts; i++)
        open_route(courier, APR_ARRAY_IDX(woken, i, int64_t));
    return !stopping;
}

static void rest(wsag_courier_t *courier, apr_time_t until)
{
    pthread_mutex_lock(&courier->lock);
    bool idle = !has_mail(courier) && (!courier->stopping || courier->recording);
    if (idle && !courier->sending)
        wsag_steady_wait(&courier->rung, &courier->lock, until);
    pthread_mutex_unlock(&courier->lock);
    if (idle && courier->sending) {
        apr_interval_time_t left = WSAG_MIN(WSAG_MAX(until - wsag_steady_now(), 0), TIMEOUT);
        curl_multi_poll(courier->multi, NULL, 0, (int)apr_time_as_msec(left) + 1, NULL);
    }
}

static void *run(void *argument)
{
    wsag_courier_t *courier = argument;
    apr_pool_t *iterpool = wsag_pool_create(courier->pool);
    while (take_mail(courier, iterpool)) {
        apr_time_t next = begin_due_trips(courier, iterpool);
        if (courier->sending)
            work_wire(courier);
        rest(courier, next);
        apr_pool_clear(iterpool);
    }
    for (; courier->recording; take_mail(courier, iterpool))
        rest(courier, WSAG_NEVER);
    for (apr_hash_index_t *at = apr_hash_first(NULL, courier->routes); at; at = apr_hash_next(at))
        close_route(apr_hash_this_val(at));
    return NULL;
}

wsag_courier_t *wsag_courier_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_courier_t *courier = WSAG_NEW(pool, wsag_courier_t);
    *courier = (wsag_courier_t){
        .core = core,
        .pool = wsag_pool_create_apart(pool),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .rung = PTHREAD_COND_INITIALIZER,
        .woken = apr_array_make(wsag_pool_create_apart(pool), 16, sizeof(int64_t)),
    };
    courier->routes = apr_hash_make(courier->pool);
    core->courier = courier;
    core->wake_courier = wake;
    return courier;
}

wsag_error_t *wsag_courier_start(wsag_courier_t *courier)
{
    return wsag_thread_start(&courier->thread, run, courier, "notifications");
}

void wsag_courier_stop(wsag_courier_t *courier)
{
    pthread_mutex_lock(&courier->lock);
    courier->stopping = true;
    ring(courier);
    pthread_mutex_unlock(&courier->lock);
    wsag_thread_join(&courier->thread);
    pthread_mutex_lock(&courier->lock);
    curl_multi_cleanup(courier->multi);
    courier->multi = NULL;
    pthread_mutex_unlock(&courier->lock);
}
