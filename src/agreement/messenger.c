#include "agreement/messenger.h"

#include <limits.h>

#include "agreement/access.h"
#include "agreement/duty.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"

#define FIRST_RETRY (WSAG_SECOND / 4)
#define LONGEST_RETRY (30 * WSAG_SECOND)

typedef struct lane_t {
    wsag_messenger_t *messenger;
    struct lane_t *next;
    int64_t partner;
    wsag_thread_t thread;
    bool rung;
    pthread_cond_t changed;
    int64_t
        inherited; /* the last letter that an earlier daemon may have sent. Only steps use it. */

    /* The rest is its thread's. */
    int64_t doubtful; /* letters up to this key may have been acted on */
    int failures;
    apr_pool_t *pool;
} lane_t;

struct wsag_messenger_t {
    wsag_core_t *core;
    pthread_mutex_t lock;
    lane_t *lanes;
    bool started;
    apr_pool_t *pool;
};

typedef struct round_t {
    lane_t *lane;
    wsag_delivery_t delivery;
    const char *problem;
    int disposed;
} round_t;

void wsag_step_ring(wsag_step_t *step, int64_t partner)
{
    if (!step->addressees)
        step->addressees = apr_array_make(step->pool, 1, sizeof(int64_t));
    APR_ARRAY_PUSH(step->addressees, int64_t) = partner;
}

wsag_error_t *wsag_step_post(wsag_step_t *step, wsag_letter_t *letter)
{
    wsag_step_ring(step, letter->partner);
    return wsag_store_add_letter(step->db, letter);
}

static wsag_error_t *read_outbox(round_t *round, wsag_db_t *db)
{
    wsag_delivery_t *delivery = &round->delivery;
    apr_array_header_t *letters;
    wsag_partner_t *partner;
    wsag_group_t *group;
    WSAG_TRY(wsag_store_letters(&letters, db, round->lane->partner, WSAG_MSG_NONE,
                                WSAG_MOST_LETTERS, delivery->pool));
    if (!letters->nelts)
        return NULL;
    WSAG_TRY(wsag_store_partner_by_key(&partner, db, round->lane->partner, delivery->pool));
    WSAG_TRY(wsag_store_group(&group, db, partner->group_name, delivery->pool));
    delivery->letters = letters;
    delivery->partner = partner;
    delivery->to_manager = group->remote;
    return NULL;
}

static const wsag_letter_t *last_letter(const wsag_delivery_t *delivery)
{
    return &APR_ARRAY_IDX(delivery->letters, delivery->letters->nelts - 1, wsag_letter_t);
}

static wsag_error_t *take_answers(wsag_step_t *step, void *argument)
{
    round_t *round = argument;
    const wsag_delivery_t *delivery = &round->delivery;
    WSAG_TRY(wsag_require_duty(step->core, step->db));
    for (int i = 0; i < delivery->letters->nelts; i++) {
        const wsag_letter_t *letter = &APR_ARRAY_IDX(delivery->letters, i, wsag_letter_t);
        wsag_letter_t answer = APR_ARRAY_IDX(delivery->answers, i, wsag_letter_t);
        if (letter->message != WSAG_MSG_ACCESS_REQ)
            continue;
        answer.reference = letter->reference;
        WSAG_TRY(wsag_access_hear(step, letter->partner, &answer));
        WSAG_TRY(wsag_access_give_up(step, letter, "its answer is no decision"));
    }
    round->disposed = delivery->letters->nelts;
    return wsag_store_remove_letters(step->db, last_letter(delivery));
}

/* Nobody is kept waiting for a manager. One that may have seen a request is still told its end. */
static wsag_error_t *give_up_requests(wsag_step_t *step, void *argument)
{
    round_t *round = argument;
    apr_array_header_t *requests;
    int64_t doubtful = WSAG_MAX(round->lane->doubtful, round->lane->inherited);
    WSAG_TRY(wsag_require_duty(step->core, step->db));
    WSAG_TRY(wsag_store_letters(&requests, step->db, round->lane->partner, WSAG_MSG_ACCESS_REQ,
                                INT_MAX, step->pool));
    for (int i = 0; i < requests->nelts; i++) {
        const wsag_letter_t *request = &APR_ARRAY_IDX(requests, i, wsag_letter_t);
        WSAG_TRY(wsag_access_give_up(step, request, round->problem));
        WSAG_TRY(wsag_store_withdraw_letter(step->db, request, request->key > doubtful));
    }
    round->disposed = requests->nelts;
    return NULL;
}

static wsag_error_t *deliver(round_t *round)
{
    lane_t *lane = round->lane;
    wsag_core_t *core = lane->messenger->core;
    wsag_delivery_t *delivery = &round->delivery;
    wsag_db_t *db;
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    if (!db)
        return NULL;
    wsag_error_t *err = read_outbox(round, db);
    wsag_store_end_reading(core->store, db);
    if (err || !delivery->letters)
        return err;
    err = core->send(delivery);
    if (!err || !delivery->undelivered)
        lane->doubtful = WSAG_MAX(lane->doubtful, last_letter(delivery)->key);
    if (!err)
        return wsag_step_run(core, delivery->partner->caller, take_answers, round, delivery->pool);
    round->problem = wsag_printable(err->message, 300, delivery->pool);
    wsag_log_error(wsag_step_run(core, WSAG_SITE, give_up_requests, round, delivery->pool));
    return wsag_error_wrapf(err, "group %s: %s", delivery->partner->group_name,
                            delivery->partner->address);
}

/* Returns how many letters it has disposed of. */
static int run_round(lane_t *lane)
{
    round_t round = {.lane = lane,
                     .delivery = {.dialer = lane->messenger->core->dialer,
                                  .pool = wsag_pool_create(lane->pool)}};
    wsag_error_t *err = deliver(&round);
    if (err && !lane->failures)
        wsag_warn("%s; its messages will be sent again",
                  wsag_printable(err->message, 500, round.delivery.pool));
    lane->failures = err ? WSAG_MIN(lane->failures + 1, 20) : 0;
    wsag_error_clear(err);
    apr_pool_destroy(round.delivery.pool);
    return round.disposed;
}

/* With the lock held. */
static void await_ring(lane_t *lane)
{
    wsag_messenger_t *messenger = lane->messenger;
    apr_time_t until =
        wsag_steady_now() + WSAG_MIN((FIRST_RETRY << lane->failures) / 2, LONGEST_RETRY);
    while (messenger->started && !lane->rung) {
        if (!lane->failures)
            pthread_cond_wait(&lane->changed, &messenger->lock);
        else if (!wsag_steady_wait(&lane->changed, &messenger->lock, until))
            break;
    }
    lane->rung = false;
}

static void *run_lane(void *argument)
{
    lane_t *lane = argument;
    wsag_messenger_t *messenger = lane->messenger;
    pthread_mutex_lock(&messenger->lock);
    for (await_ring(lane); messenger->started; await_ring(lane)) {
        pthread_mutex_unlock(&messenger->lock);
        bool more = run_round(lane) == WSAG_MOST_LETTERS;
        pthread_mutex_lock(&messenger->lock);
        lane->rung |= more;
    }
    pthread_mutex_unlock(&messenger->lock);
    return NULL;
}

/* These two with the lock held, once there are threads. */
static lane_t *lane_of(wsag_messenger_t *messenger, int64_t partner)
{
    lane_t *lane = messenger->lanes;
    while (lane && lane->partner != partner)
        lane = lane->next;
    if (lane)
        return lane;
    lane = WSAG_NEW(messenger->pool, lane_t);
    *lane = (lane_t){messenger, messenger->lanes, partner, .changed = PTHREAD_COND_INITIALIZER,
                     .pool = wsag_pool_create_apart(messenger->pool)};
    return messenger->lanes = lane;
}

static void ring(lane_t *lane)
{
    lane->rung = true;
    pthread_cond_signal(&lane->changed);
    if (!lane->thread.started && lane->messenger->started)
        wsag_log_error(wsag_thread_start(&lane->thread, run_lane, lane, "a group's partner"));
}

void wsag_messenger_ring(wsag_messenger_t *messenger, int64_t partner)
{
    pthread_mutex_lock(&messenger->lock);
    ring(lane_of(messenger, partner));
    pthread_mutex_unlock(&messenger->lock);
}

wsag_messenger_t *wsag_messenger_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_messenger_t *messenger = WSAG_NEW(pool, wsag_messenger_t);
    *messenger =
        (wsag_messenger_t){core, PTHREAD_MUTEX_INITIALIZER, .pool = wsag_pool_create_apart(pool)};
    return messenger;
}

wsag_error_t *wsag_messenger_resume(wsag_step_t *step)
{
    wsag_messenger_t *messenger = step->core->messenger;
    apr_array_header_t *backlogs;
    WSAG_TRY(wsag_store_backlogs(&backlogs, step->db, step->pool));
    pthread_mutex_lock(&messenger->lock);
    for (int i = 0; i < backlogs->nelts; i++) {
        const wsag_backlog_t *backlog = &APR_ARRAY_IDX(backlogs, i, wsag_backlog_t);
        lane_of(messenger, backlog->partner)->inherited = backlog->last_key;
        wsag_step_ring(step, backlog->partner);
    }
    pthread_mutex_unlock(&messenger->lock);
    return NULL;
}

void wsag_messenger_start(wsag_messenger_t *messenger)
{
    pthread_mutex_lock(&messenger->lock);
    messenger->started = true;
    for (lane_t *lane = messenger->lanes; lane; lane = lane->next)
        ring(lane);
    pthread_mutex_unlock(&messenger->lock);
}

void wsag_messenger_stop(wsag_messenger_t *messenger)
{
    pthread_mutex_lock(&messenger->lock);
    messenger->started = false;
    lane_t *first = messenger->lanes;
    for (lane_t *lane = first; lane; lane = lane->next)
        pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&messenger->lock);
    for (lane_t *lane = first; lane; lane = lane->next)
        wsag_thread_join(&lane->thread);
}

bool wsag_messenger_run(wsag_messenger_t *messenger)
{
    int disposed = 0;
    for (lane_t *lane = messenger->lanes; lane; lane = lane->next)
        disposed += run_round(lane);
    return disposed > 0;
}
