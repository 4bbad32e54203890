#include "tests/simulation/network.h"

#include "remote/message.h"
#include "soap/front.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/request.h"
#include "tests/simulation/wrap.h"

WRAPPED(wsag_exchange_create);
WRAPPED(wsag_dial_begin);
WRAPPED(wsag_dial_all);
WRAPPED(wsag_dial);
WRAPPED(wsag_dialer_stop);
WRAPPED(wsag_dialer_is_stopped);
WRAPPED(wsag_request_header);
WRAPPED(wsag_request_credentials);
WRAPPED(wsag_request_set_header);
WRAPPED(wsag_request_park);
WRAPPED(wsag_request_resume);

/* The supplier's end. It goes on whether or not the caller still waits. */
typedef struct visit_t {
    wsag_request_t request;
    site_t *supplier;
    wsag_credentials_t credentials;
    apr_interval_time_t delay;
    fiber_fn *next;
    void *argument;
    bool is_parked, is_over;
    wsag_text_t *reply; /* or NULL */
} visit_t;

const char *__wrap_wsag_request_header(WSAG_UNUSED const wsag_request_t *request, const char *name)
{
    return wsag_same(name, "Content-Type") ? "text/xml" : NULL;
}

wsag_credentials_t __wrap_wsag_request_credentials(const wsag_request_t *request)
{
    return ((const visit_t *)request)->credentials;
}

void __wrap_wsag_request_set_header(WSAG_UNUSED wsag_request_t *request,
                                    WSAG_UNUSED const char *name, WSAG_UNUSED const char *value)
{
}

void __wrap_wsag_request_park(wsag_request_t *request, fiber_fn *next, void *argument)
{
    visit_t *visit = (visit_t *)request;
    visit->is_parked = true;
    visit->next = next;
    visit->argument = argument;
}

void __wrap_wsag_request_resume(wsag_request_t *request)
{
    ((visit_t *)request)->is_parked = false;
    fiber_wake(request, true);
}

static wsag_text_t *copy_of(const char *bytes, size_t size)
{
    wsag_text_t *text = wsag_text_make(size + 1, test_pool);
    wsag_text_add_bytes(text, bytes, size);
    return text;
}

static void serve(visit_t *visit)
{
    wsag_request_t *request = &visit->request;
    site_enter(visit->supplier);
    request->pool = wsag_pool_create(NULL);
    while (!request->status) {
        wsag_front_handle(visit->supplier->front, request);
        if (visit->is_parked)
            visit->next(visit->argument);
        while (visit->is_parked)
            fiber_wait(request, WSAG_NEVER);
    }
    if (!visit->supplier->crashed)
        visit->reply = copy_of(request->reply, request->reply_size);
    apr_pool_destroy(request->pool);
    site_leave(visit->supplier);
}

static const char replies; /* what callers wait for */

static void arrive(void *argument)
{
    visit_t *visit = argument;
    fiber_sleep(visit->delay);
    if (visit->supplier->serving)
        serve(visit);
    visit->is_over = true;
    fiber_wake(&replies, true);
}

/* The caller's end. */
typedef struct dialer_t {
    site_t *site;
    bool is_stopped;
    int legs; /* under way */
} dialer_t;

typedef struct exchange_t {
    wsag_exchange_t exchange;
    wsag_outgoing_t outgoing;
} exchange_t;

typedef struct round_t {
    dialer_t *dialer;
    int open;
    wsag_done_fn *done;
    void *waiter;
    apr_pool_t *pool;
} round_t;

typedef struct leg_t {
    call_t call;
    round_t *round;
    wsag_dial_t *dial;
    exchange_t *exchange;
    bool has_left;
} leg_t;

wsag_error_t *__wrap_wsag_exchange_create(wsag_exchange_t **exchange,
                                          const wsag_outgoing_t *request, apr_pool_t *pool)
{
    exchange_t made = {{.reply = wsag_text_make(0, pool)}, *request};
    *exchange = apr_pmemdup(pool, &made, sizeof made);
    return NULL;
}

static visit_t *visit_for(leg_t *leg)
{
    const wsag_outgoing_t *outgoing = &leg->exchange->outgoing;
    leg->has_left = true;
    return REQUEST(visit_t,
                   {.method = "POST",
                    .path = apr_pstrdup(test_pool, strstr(outgoing->address, "/services/")),
                    .body = copy_of(outgoing->body->data, outgoing->body->size)},
                   cast_site_named(leg->dial->site->name),
                   .credentials = {apr_pstrdup(test_pool, outgoing->user),
                                   .token = apr_pstrdup(test_pool, outgoing->token)});
}

static wsag_error_t *travel(call_t *call)
{
    leg_t *leg = (leg_t *)call;
    const dialer_t *dialer = leg->round->dialer;
    const apr_interval_time_t timeout = leg->dial->timeout;
    const apr_time_t limit = fibers_now() + (timeout ? timeout : call->site->config->site_timeout);
    if (dialer->is_stopped || !cast_site_named(leg->dial->site->name)->serving)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "no connection");
    visit_t *visit = visit_for(leg);
    requests_spawn(arrive, visit);
    while (!visit->is_over && !dialer->is_stopped && fiber_wait(&replies, limit))
        continue;
    if (!visit->reply)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "no answer");
    leg->exchange->exchange.reply = visit->reply;
    return NULL;
}

static void run_leg(void *argument)
{
    leg_t *leg = argument;
    round_t *round = leg->round;
    dialer_t *dialer = round->dialer;
    wsag_exchange_t *exchange = &leg->exchange->exchange;
    wsag_error_t *failure = fate_call(&leg->call);
    if (leg->call.fate && one_in(2)) {
        visit_t *stray = visit_for(leg);
        stray->delay = test_between(0, 15 * WSAG_SECOND);
        requests_spawn(arrive, stray);
    }
    if (failure)
        exchange->reply = wsag_text_make(0, round->pool);
    const bool is_in_doubt = failure && leg->has_left;
    wsag_dial_conclude(leg->dial, exchange, failure, round->pool);
    leg->dial->in_doubt |= is_in_doubt;
    if (!--round->open)
        round->done(round->waiter, NULL);
    dialer->legs--;
    fiber_wake(dialer, true);
}

static const char *operation_of(const wsag_dial_t *dial, apr_pool_t *pool)
{
    return apr_pstrndup(pool, dial->body + 1, strcspn(dial->body + 1, " />"));
}

void __wrap_wsag_dial_begin(wsag_dialer_t *dialer, wsag_dial_t *calls, int count,
                            wsag_done_fn *done, void *waiter, apr_pool_t *pool)
{
    round_t *round = REQUEST(round_t, (dialer_t *)dialer, count, done, waiter, pool);
    site_t *site = round->dialer->site;
    for (wsag_dial_t *dial = calls; dial < calls + count; dial++) {
        wsag_exchange_t *exchange;
        *dial = (wsag_dial_t){dial->site, dial->service, dial->body, .timeout = dial->timeout};
        REQUIRE_OK(wsag_dial_prepare(&exchange, dial, site->config, pool));
        const call_t call = {site, TO_OUTSIDE, operation_of(dial, pool),
                             apr_pstrcat(pool, dial->site->name, "/", dial->service, NULL),
                             .perform = travel};
        round->dialer->legs++;
        fiber_start(run_leg, REQUEST(leg_t, call, round, dial, .exchange = (exchange_t *)exchange));
    }
    if (!count)
        done(waiter, NULL);
}

void __wrap_wsag_dial_all(wsag_dialer_t *dialer, wsag_dial_t *calls, int count, apr_pool_t *pool)
{
    wsag_latch_t latch = WSAG_LATCH;
    wsag_dial_begin(dialer, calls, count, wsag_latch_open, &latch, pool);
    wsag_latch_wait(&latch);
}

wsag_error_t *__wrap_wsag_dial(wsag_dialer_t *dialer, wsag_dial_t *call, apr_pool_t *pool)
{
    wsag_dial_all(dialer, call, 1, pool);
    return wsag_dial_error(call);
}

bool __wrap_wsag_dialer_is_stopped(wsag_dialer_t *dialer)
{
    return ((dialer_t *)dialer)->is_stopped;
}

void __wrap_wsag_dialer_stop(wsag_dialer_t *stopped)
{
    dialer_t *dialer = (dialer_t *)stopped;
    dialer->is_stopped = true;
    fiber_wake(&replies, true);
    while (dialer->legs)
        fiber_wait(dialer, WSAG_NEVER);
}

wsag_dialer_t *network_dialer(site_t *site, apr_pool_t *pool)
{
    return apr_pmemdup(pool, &(dialer_t){.site = site}, sizeof(dialer_t));
}
