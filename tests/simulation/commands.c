#include "tests/simulation/commands.h"

#include "store/samples.h"
#include "tests/simulation/accounts.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/request.h"
#include "tests/unit/chem.h"

typedef struct order_t {
    request_t request;
    verb_t verb;
    const known_t *known;
    apr_time_t from; /* of a release */
    apr_time_t end;  /* that it was answered with */
} order_t;

static const struct {
    const char *name;
    __typeof__(wsag_core_commit) *give;
} verbs[] = {
    [COMMIT] = {"commit", wsag_core_commit},
    [COMMIT_UNDOABLY] = {"commit undoably", wsag_core_commit_undoably},
    [ABORT] = {"abort", wsag_core_abort},
    [ACCEPT] = {"accept", wsag_core_accept},
    [REJECT] = {"reject", wsag_core_reject},
    [TERMINATE] = {"terminate", wsag_core_terminate},
    [REVOKE] = {"terminate as the provider", wsag_core_terminate},
    [RELEASE] = {"release", NULL},
    [DESTROY] = {"destroy", wsag_core_destroy},
    [TERMINATE_FOR_GROUP] = {"terminate as the manager", NULL},
};

const wsag_user_t *owner_of(const known_t *known)
{
    const wsag_user_t *users[] = {&alice, &bob, &carol, &dave};
    for (size_t i = 0; i < WSAG_COUNT(users); i++) {
        if (wsag_same(users[i]->name, known->now.owner))
            return users[i];
    }
    return &admin;
}

static wsag_error_t *send_order(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    order_t *order = (order_t *)request;
    wsag_command_t given = {request->user, order->known->id, request->reason};
    if (order->verb == TERMINATE_FOR_GROUP)
        return wsag_core_terminate_for_group(core, CHEM, &given, pool);
    if (order->verb != RELEASE)
        return verbs[order->verb].give(core, given, pool);
    apr_time_t end = order->from;
    wsag_error_t *err = wsag_core_release(&end, core, given, pool);
    order->end = end;
    return err;
}

/* More may have happened to it by the time of the answer, but nothing that undoes these. */
static bool is_obeyed(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    const order_t *order = (order_t *)request;
    const wsag_agreement_t *now = &order->known->now;
    if (!order->known->is_stored) /* a synchronous offer that is ended before its answer */
        return !order->known->acknowledged;
    switch (order->verb) {
    case COMMIT:
        return !now->uncommitted || now->deal;
    case COMMIT_UNDOABLY:
        return !now->uncommitted || now->undo_until;
    case ACCEPT:
        return now->proposer ? !now->uncommitted : !now->undecided;
    case ABORT:
    case REJECT:
        return now->ended || now->ended_by;
    case TERMINATE:
    case REVOKE:
        return now->ended || now->ended_by || now->revoked;
    case RELEASE:
        return now->ended || now->slot_end <= order->end;
    case DESTROY:
        return now->destroyed;
    default:
        return true; /* letters_compare sees to the rest */
    }
}

bool command(verb_t verb, const known_t *known)
{
    const bool decides = (verb == ACCEPT || verb == REJECT) && !known->now.proposer;
    order_t *order = REQUEST(
        order_t, {verbs[verb].name, known->id, owner_of(known), .send = send_order, is_obeyed},
        verb, known, .from = AT(cast_now() + test_between(-5, 10)));
    order->request.site = known->site;
    if (decides || verb == REVOKE)
        order->request.user = &admin;
    if (verb == TERMINATE_FOR_GROUP) {
        order->request.user = &chem_peer;
        order->request.site = manager;
    }
    return request_make(&order->request);
}

typedef struct sample_t {
    request_t request;
    const known_t *service;
    wsag_measurement_t measurement;
    int stored, late;
} sample_t;

static wsag_error_t *send_sample(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    sample_t *sample = (sample_t *)request;
    apr_array_header_t *rows = apr_array_make(pool, 1, sizeof(wsag_measurement_t));
    APR_ARRAY_PUSH(rows, wsag_measurement_t) = sample->measurement;
    wsag_measuring_t batch = {&admin, sample->service->id, .measurements = rows};
    wsag_latch_t latch = WSAG_LATCH;
    wsag_core_measure(core, &batch, wsag_latch_open, &latch, pool);
    WSAG_TRY(wsag_latch_wait(&latch));
    REQUIRE((sample->stored += batch.stored) <= 1, "a sample is taken twice");
    sample->late |= batch.late;
    return NULL;
}

static bool is_kept(const request_t *request, apr_pool_t *pool)
{
    const sample_t *sample = (sample_t *)request;
    const apr_time_t at = sample->measurement.at;
    apr_array_header_t *points;
    REQUIRE_OK(wsag_store_last_points(&points, model_db(&provider),
                                      (wsag_series_t){sample->service->now.key, 0}, at, at + 1, 1,
                                      pool));
    return points->nelts;
}

static bool is_judged(const request_t *request, apr_pool_t *pool)
{
    const sample_t *sample = (sample_t *)request;
    const wsag_agreement_t *service = &sample->service->now;
    const int64_t interval = (sample->measurement.at - service->began) / PENALTY_INTERVAL;
    const bool is_owed = sample->stored && !sample->late && *sample->measurement.text == 'f' &&
                         sample->measurement.at < service->expires;
    return is_kept(request, pool) &&
           (!is_owed || accounts_intervals(&provider, service, "uptime", pool) >> interval & 1);
}

bool measure(const known_t *service, bool up)
{
    return request_make(
        &REQUEST(sample_t,
                 {"measure", service->id, &admin, .send = send_sample, is_judged, is_kept}, service,
                 .measurement = {"up", up ? "true" : "false", fibers_now(), .row = 1})
             ->request);
}
