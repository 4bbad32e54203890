#include "remote/dialer.h"

#include <limits.h>

#include <apr_hash.h>

#include "base/clock.h"
#include "base/steady.h"
#include "base/thread.h"
#include "remote/message.h"

/* The calls of one wsag_dial_begin. */
typedef struct round_t {
    int open;
    apr_time_t began;
    wsag_done_fn *done;
    void *waiter;
    apr_pool_t *pool;
} round_t;

typedef struct leg_t {
    struct leg_t *next;
    round_t *round;
    wsag_dial_t *call;
    wsag_exchange_t *exchange;
    apr_time_t deadline;
    int *load; /* of its site */
    bool running;
    bool over;
    CURLcode result;
} leg_t;

struct wsag_dialer_t {
    const wsag_config_t *_Atomic const *config;
    pthread_mutex_t lock;
    leg_t *arrived; /* newest first */
    bool stopped;
    CURLM *multi; /* once there is a thread */
    wsag_thread_t thread;

    /* The rest is its thread's. */
    leg_t *legs; /* oldest first */
    int running;
    apr_hash_t *loads; /* by address: an int, its calls in flight */
    apr_pool_t *pool;
};

wsag_dialer_t *wsag_dialer_create(const wsag_config_t *_Atomic const *config, apr_pool_t *pool)
{
    wsag_dialer_t *dialer = WSAG_NEW(pool, wsag_dialer_t);
    *dialer =
        (wsag_dialer_t){config, PTHREAD_MUTEX_INITIALIZER, .pool = wsag_pool_create_apart(pool)};
    return dialer;
}

static wsag_error_t *stopping(void)
{
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "this site is stopping");
}

static int *load_of(wsag_dialer_t *dialer, const char *address)
{
    int *load = apr_hash_get(dialer->loads, address, APR_HASH_KEY_STRING);
    if (!load) {
        load = WSAG_NEW(dialer->pool, int);
        apr_hash_set(dialer->loads, apr_pstrdup(dialer->pool, address), APR_HASH_KEY_STRING, load);
    }
    return load;
}

/* Returns whether the dialer has been stopped. */
static bool take_arrivals(wsag_dialer_t *dialer)
{
    pthread_mutex_lock(&dialer->lock);
    leg_t *arrived = dialer->arrived, **end = &dialer->legs;
    bool stopped = dialer->stopped;
    dialer->arrived = NULL;
    pthread_mutex_unlock(&dialer->lock);
    if (!dialer->legs) { /* so that addresses do not pile up */
        apr_pool_clear(dialer->pool);
        dialer->loads = apr_hash_make(dialer->pool);
    }
    while (*end)
        end = &(*end)->next;
    while (arrived) {
        leg_t *leg = arrived;
        arrived = leg->next;
        leg->load = load_of(dialer, leg->call->site->address);
        leg->next = *end;
        *end = leg;
    }
    return stopped;
}

static void set_running(wsag_dialer_t *dialer, leg_t *leg, bool running)
{
    CURL *handle = leg->exchange->handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, leg);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, 0L); /* the deadline also covers its wait */
    (running ? curl_multi_add_handle : curl_multi_remove_handle)(dialer->multi, handle);
    leg->running = running;
    dialer->running += running ? 1 : -1;
    *leg->load += running ? 1 : -1;
}

static void conclude(wsag_dialer_t *dialer, leg_t *leg, bool stopped)
{
    round_t *round = leg->round;
    wsag_error_t *failure =
        leg->over ? wsag_exchange_outcome(leg->exchange, leg->result)
        : stopped ? stopping()
                  : wsag_errorf(WSAG_ERR_UNAVAILABLE, "it did not answer within %s",
                                wsag_span_format(leg->deadline - round->began, round->pool));
    if (leg->running)
        set_running(dialer, leg, false);
    leg->call->took = wsag_steady_now() - round->began;
    wsag_dial_conclude(leg->call, leg->exchange, failure, round->pool);
}

static void finish_due(wsag_dialer_t *dialer, bool stopped)
{
    int queued;
    for (const CURLMsg *message; (message = curl_multi_info_read(dialer->multi, &queued));) {
        leg_t *leg;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &leg);
        leg->over = true;
        leg->result = message->data.result;
    }
    apr_time_t now = wsag_steady_now();
    for (leg_t **place = &dialer->legs, *leg; (leg = *place);) {
        if (leg->over || stopped || leg->deadline <= now) {
            *place = leg->next;
            if (!leg->call->code) /* or else it could not even be prepared */
                conclude(dialer, leg, stopped);
            if (!--leg->round->open)
                leg->round->done(leg->round->waiter, NULL);
        } else {
            place = &leg->next;
        }
    }
}

/* Returns the milliseconds until the next deadline. */
static int start_waiting(wsag_dialer_t *dialer)
{
    apr_time_t next = WSAG_NEVER;
    for (leg_t *leg = dialer->legs; leg; leg = leg->next) {
        if (!leg->running && dialer->running < WSAG_MOST_DIALS &&
            *leg->load < WSAG_MOST_DIALS_TO_ONE)
            set_running(dialer, leg, true);
        next = WSAG_MIN(next, leg->deadline);
    }
    int64_t milliseconds = apr_time_as_msec(next - wsag_steady_now()) + 1;
    return (int)WSAG_MIN(WSAG_MAX(milliseconds, 0), INT_MAX);
}

static void *run(void *argument)
{
    wsag_dialer_t *dialer = argument;
    for (;;) {
        int active;
        bool stopped = take_arrivals(dialer);
        curl_multi_perform(dialer->multi, &active);
        finish_due(dialer, stopped);
        if (stopped)
            return NULL;
        curl_multi_poll(dialer->multi, NULL, 0, start_waiting(dialer), NULL);
    }
}

/* With the lock held. */
static wsag_error_t *ensure_thread(wsag_dialer_t *dialer)
{
    if (dialer->stopped)
        return stopping();
    if (dialer->multi)
        return NULL;
    if (!(dialer->multi = curl_multi_init()))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "libcurl cannot start");
    curl_multi_setopt(dialer->multi, CURLMOPT_MAXCONNECTS, (long)WSAG_MOST_DIALS);
    curl_multi_setopt(dialer->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)WSAG_MOST_DIALS);
    wsag_error_t *err = wsag_thread_start(&dialer->thread, run, dialer, "calls to other sites");
    if (!err)
        return NULL;
    curl_multi_cleanup(dialer->multi);
    dialer->multi = NULL;
    err->code = WSAG_ERR_UNAVAILABLE; /* so that callers try again */
    return err;
}

/* All of them or none, since the first to be handed over takes their pool with it. */
static wsag_error_t *hand_over(wsag_dialer_t *dialer, leg_t *legs, int count)
{
    pthread_mutex_lock(&dialer->lock);
    wsag_error_t *err = ensure_thread(dialer);
    for (int i = 0; i < count && !err; i++) {
        legs[i].next = dialer->arrived;
        dialer->arrived = &legs[i];
    }
    if (!err)
        curl_multi_wakeup(dialer->multi);
    pthread_mutex_unlock(&dialer->lock);
    return err;
}

void wsag_dial_begin(wsag_dialer_t *dialer, wsag_dial_t *calls, int count, wsag_done_fn *done,
                     void *waiter, apr_pool_t *pool)
{
    const wsag_config_t *config = *dialer->config;
    round_t *round = WSAG_NEW(pool, round_t);
    leg_t *legs = apr_palloc(pool, count * sizeof *legs);
    *round = (round_t){count, wsag_steady_now(), done, waiter, pool};
    for (int i = 0; i < count; i++) {
        wsag_dial_t *call = &calls[i];
        *call = (wsag_dial_t){call->site, call->service, call->body, .timeout = call->timeout,
                              .as_member = call->as_member};
        legs[i] = (leg_t){.round = round, .call = call, .deadline = round->began};
        wsag_error_t *err = wsag_dial_prepare(&legs[i].exchange, call, config, pool);
        if (err)
            wsag_dial_fail(call, err, pool);
        else
            legs[i].deadline += call->timeout ? call->timeout : config->site_timeout;
    }
    wsag_error_t *err = count ? hand_over(dialer, legs, count) : NULL;
    if (count && !err)
        return;
    for (int i = 0; i < count; i++)
        wsag_dial_fail(&calls[i], wsag_errorf(err->code, "%s", err->message), pool);
    wsag_error_clear(err);
    done(waiter, NULL);
}

void wsag_dial_all(wsag_dialer_t *dialer, wsag_dial_t *calls, int count, apr_pool_t *pool)
{
    wsag_latch_t latch = WSAG_LATCH;
    wsag_dial_begin(dialer, calls, count, wsag_latch_open, &latch, pool);
    wsag_error_clear(wsag_latch_wait(&latch));
}

wsag_error_t *wsag_dial(wsag_dialer_t *dialer, wsag_dial_t *call, apr_pool_t *pool)
{
    wsag_dial_all(dialer, call, 1, pool);
    return wsag_dial_error(call);
}

bool wsag_dialer_is_stopped(wsag_dialer_t *dialer)
{
    pthread_mutex_lock(&dialer->lock);
    bool stopped = dialer->stopped;
    pthread_mutex_unlock(&dialer->lock);
    return stopped;
}

void wsag_dialer_stop(wsag_dialer_t *dialer)
{
    pthread_mutex_lock(&dialer->lock);
    bool has_thread = dialer->multi && !dialer->stopped;
    dialer->stopped = true;
    pthread_mutex_unlock(&dialer->lock);
    if (!has_thread)
        return;
    curl_multi_wakeup(dialer->multi);
    wsag_thread_join(&dialer->thread);
    curl_multi_cleanup(dialer->multi);
}
