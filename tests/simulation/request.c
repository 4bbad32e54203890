#include "tests/simulation/request.h"

#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"

enum {
    MOST_ATTEMPTS = 200
};

static int numbered, in_hand;

void requests_begin(void)
{
    numbered = 0;
}

int requests_in_hand(void)
{
    return in_hand;
}

typedef struct errand_t {
    fiber_fn *body;
    void *argument;
} errand_t;

static void run_errand(void *argument)
{
    const errand_t *errand = argument;
    errand->body(errand->argument);
    in_hand--;
}

void requests_spawn(fiber_fn *body, void *argument)
{
    in_hand++;
    fiber_start(run_errand, REQUEST(errand_t, body, argument));
}

typedef struct snapshot_t {
    wsag_store_t *store;
    wsag_db_t *db;
} snapshot_t;

static void end_snapshot(void *argument)
{
    const snapshot_t *snapshot = argument;
    wsag_store_end_reading(snapshot->store, snapshot->db);
}

wsag_error_t *request_snapshot(wsag_db_t **db, wsag_core_t *core, apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_begin_reading(db, core->store));
    wsag_pool_own(pool, REQUEST(snapshot_t, core->store, *db), end_snapshot);
    return NULL;
}

/* Whether or not the client gets to hear it. */
static void judge(request_t *request, const wsag_error_t *err, apr_pool_t *pool)
{
    const bool is_open = err && err->code == WSAG_ERR_UNAVAILABLE;
    const char *answer = is_open ? "try again" : err ? err->message : "done";
    journal_step(STEP_ANSWER, "%s by %s, %s %s: %s", request->reason, request->user->name,
                 request->name, request->about ? request->about : "", answer);
    request->may_have_acted |= !err || is_open;
    if (!err) {
        REQUIRE(!request->is_done || request->is_done(request, pool),
                "%s It was acknowledged, and the store does not show it", request->reason);
        return;
    }
    REQUIRE(err->code != WSAG_ERR_SYSTEM && !strstr(err->message, "cannot become"),
            "%s The site is at fault", request->reason);
    if (!request->may_have_acted && !request->in_flight)
        REQUIRE(!model_remembers(request->site, request->number) &&
                    !(request->has_trace && request->has_trace(request, pool)),
                "%s It was refused, and has left something behind", request->reason);
}

static wsag_code_t attempt(request_t *request)
{
    site_t *site = request->site;
    site_enter(site);
    apr_pool_t *pool = wsag_pool_create(NULL);
    request->in_flight++;
    wsag_error_t *err = request->send(request, &site->core, pool);
    request->in_flight--;
    judge(request, err, pool);
    wsag_code_t code = site->crashed ? WSAG_ERR_UNAVAILABLE : err ? err->code : WSAG_OK;
    wsag_error_clear(err);
    apr_pool_destroy(pool);
    site_leave(site);
    return code;
}

static void send_copy(void *request)
{
    fiber_sleep(one_in(2) ? 0 : test_between(0, 20 * WSAG_SECOND));
    attempt(request);
}

bool request_make(request_t *request)
{
    request->site = request->site ? request->site : &provider;
    request->number = ++numbered;
    request->reason = apr_psprintf(test_pool, REASON, request->number);
    for (int attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
        const fate_t fate = fate_of_message(request->reason);
        if (fate == TWICE)
            requests_spawn(send_copy, request);
        if (fate == DELAYED)
            fiber_sleep(test_between(0, 5 * WSAG_SECOND));
        const wsag_code_t code = fate == FAILS ? WSAG_ERR_UNAVAILABLE : attempt(request);
        if (code != WSAG_ERR_UNAVAILABLE && fate != ANSWER_LOST)
            return tally(request->name, !code);
        fiber_sleep(test_between(1, 2 * WSAG_SECOND));
    }
    journal_fail("%s It never gets an answer", request->reason);
}
