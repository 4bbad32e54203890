#include "workflow/conductor.h"

#include "agreement/duty.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"
#include "workflow/steering.h"

/* An agreement's slot can move with no event. */
#define LONGEST_SLEEP (30 * WSAG_SECOND)
#define AFTER_FAILURE WSAG_SECOND

enum {
    MOST_DELIVERIES = 16,
    MOST_DELIVERIES_EACH = 4
};

typedef struct carrier_t {
    struct carrier_t *next;
    wsag_conductor_t *conductor;
    struct charge_t *charge;
    wsag_consignment_t *consignment;
    bool has_arrived;
    bool is_noted; /* by the round in hand */
} carrier_t;

/* A workflow that has not ended. */
typedef struct charge_t {
    int64_t key;
    apr_time_t due;
    apr_array_header_t *watched; /* int64_t *: the keys of its agreements */
    carrier_t *carriers;
    bool wants_carrier;
    bool is_failing;
    apr_pool_t *pool;
} charge_t;

struct wsag_conductor_t {
    wsag_core_t *core;
    pthread_mutex_t lock; /* over all below, and over each charge's `due` and carriers */
    pthread_cond_t changed;
    apr_hash_t *charges;
    apr_hash_t *charge_of_agreement;
    wsag_clock_watch_t clock_watch;
    apr_time_t search_due; /* for workflows that it does not know */
    bool is_started;
    bool has_thread;
    int deliveries;
    atomic_bool stopping;
    apr_pool_t *pool;
};

#define EACH_CHARGE(charge, conductor)                                                             \
    for (apr_hash_index_t *at = apr_hash_first(NULL, (conductor)->charges);                        \
         at && ((charge) = apr_hash_this_val(at)); at = apr_hash_next(at))

static void *conduct(void *argument);

/* These three are called with the lock. */

static void wake(wsag_conductor_t *conductor)
{
    if (conductor->is_started && !conductor->has_thread && !conductor->stopping)
        conductor->has_thread = wsag_thread_spawn(conduct, conductor, "workflows");
    pthread_cond_broadcast(&conductor->changed);
}

static charge_t *take_charge(wsag_conductor_t *conductor, int64_t key)
{
    charge_t *charge = apr_hash_get(conductor->charges, &key, sizeof key);
    if (charge)
        return charge;
    apr_pool_t *pool = wsag_pool_create(NULL);
    charge = WSAG_NEW(pool, charge_t);
    *charge = (charge_t){key, 0, apr_array_make(pool, 8, sizeof(int64_t *)), .pool = pool};
    apr_hash_set(conductor->charges, &charge->key, sizeof key, charge);
    return charge;
}

static void drop_charge(wsag_conductor_t *conductor, charge_t *charge)
{
    for (int i = 0; i < charge->watched->nelts; i++)
        apr_hash_set(conductor->charge_of_agreement, APR_ARRAY_IDX(charge->watched, i, int64_t *),
                     sizeof(int64_t), NULL);
    for (carrier_t *carrier; (carrier = charge->carriers);) {
        charge->carriers = carrier->next;
        apr_pool_destroy(carrier->consignment->pool);
    }
    apr_hash_set(conductor->charges, &charge->key, sizeof charge->key, NULL);
    apr_pool_destroy(charge->pool);
}

static void hear(void *argument, const wsag_notice_t *notice)
{
    wsag_conductor_t *conductor = argument;
    charge_t *charge = NULL;
    if (notice->kind != WSAG_NOTICE_CHANGE && notice->kind != WSAG_NOTICE_WORKFLOW)
        return;
    pthread_mutex_lock(&conductor->lock);
    if (notice->kind == WSAG_NOTICE_CHANGE)
        charge = apr_hash_get(conductor->charge_of_agreement, &notice->key, sizeof notice->key);
    else if (notice->key == WSAG_ALL_WORKFLOWS)
        conductor->search_due = 0;
    else if (!conductor->stopping)
        charge = take_charge(conductor, notice->key);
    if (charge)
        charge->due = 0;
    if (charge || notice->kind == WSAG_NOTICE_WORKFLOW)
        wake(conductor);
    pthread_mutex_unlock(&conductor->lock);
}

static wsag_error_t *search(wsag_conductor_t *conductor, apr_pool_t *pool)
{
    wsag_db_t *db;
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_begin_reading(&db, conductor->core->store));
    wsag_error_t *err = wsag_store_live_workflows(&keys, db, pool);
    wsag_store_end_reading(conductor->core->store, db);
    WSAG_TRY(err);
    pthread_mutex_lock(&conductor->lock);
    for (int i = 0; i < keys->nelts; i++)
        take_charge(conductor, APR_ARRAY_IDX(keys, i, int64_t))->due = 0;
    pthread_mutex_unlock(&conductor->lock);
    return NULL;
}

static void arrive(carrier_t *carrier)
{
    charge_t *charge;
    carrier->has_arrived = true;
    carrier->charge->due = 0;
    carrier->conductor->deliveries--;
    EACH_CHARGE (charge, carrier->conductor)
        charge->due = charge->wants_carrier ? 0 : charge->due;
    pthread_cond_broadcast(&carrier->conductor->changed);
}

static void *carry(void *argument)
{
    carrier_t *carrier = argument;
    wsag_conductor_t *conductor = carrier->conductor;
    wsag_consignment_deliver(carrier->consignment, &conductor->stopping);
    pthread_mutex_lock(&conductor->lock);
    arrive(carrier);
    pthread_mutex_unlock(&conductor->lock);
    return NULL;
}

/* With the lock, which it lets go of while it delivers for a conductor that was not started. */
static void send_carrier(wsag_conductor_t *conductor, charge_t *charge, const wsag_flow_t *flow,
                         const wsag_work_t *task)
{
    int own = 0;
    for (const carrier_t *other = charge->carriers; other; other = other->next, own++) {
        if (other->consignment->job == task->job)
            return;
    }
    if (own >= MOST_DELIVERIES_EACH || conductor->deliveries >= MOST_DELIVERIES) {
        charge->wants_carrier = true;
        return;
    }
    apr_pool_t *pool = wsag_pool_create(NULL);
    carrier_t *carrier = WSAG_NEW(pool, carrier_t);
    *carrier = (carrier_t){charge->carriers, conductor, charge,
                           .consignment = wsag_consignment_make(flow, task, pool)};
    charge->carriers = carrier;
    conductor->deliveries++;
    if (!conductor->is_started || !wsag_thread_spawn(carry, carrier, "workflows")) {
        pthread_mutex_unlock(&conductor->lock);
        carry(carrier);
        pthread_mutex_lock(&conductor->lock);
    }
}

/* An agreement may have changed just before it was watched, so each new one asks for a round. */
static void take_stock(wsag_conductor_t *conductor, charge_t *charge, const wsag_flow_t *flow)
{
    for (int i = 0; i < flow->holdings->nelts; i++) {
        const wsag_agreement_t *agreement =
            &APR_ARRAY_IDX(flow->holdings, i, wsag_holding_t *)->agreement;
        if (agreement->ended ||
            apr_hash_get(conductor->charge_of_agreement, &agreement->key, sizeof(int64_t)))
            continue;
        int64_t *key = apr_pmemdup(charge->pool, &agreement->key, sizeof *key);
        APR_ARRAY_PUSH(charge->watched, int64_t *) = key;
        apr_hash_set(conductor->charge_of_agreement, key, sizeof *key, charge);
        charge->due = 0;
    }
    for (carrier_t **link = &charge->carriers, *carrier; (carrier = *link);) {
        if (carrier->is_noted) {
            *link = carrier->next;
            apr_pool_destroy(carrier->consignment->pool);
        } else {
            link = &carrier->next;
        }
    }
    charge->wants_carrier = false;
    WSAG_EACH_TASK (task, flow) {
        if (wsag_needs_inputs(flow, task))
            send_carrier(conductor, charge, flow, task);
    }
}

/* Leaves *flow NULL if this daemon has nothing more to do for it. */
static wsag_error_t *load(wsag_flow_t **flow, wsag_core_t *core, int64_t key, apr_pool_t *pool)
{
    wsag_db_t *db;
    wsag_workflow_t *workflow;
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    if (!db)
        return NULL;
    wsag_error_t *err = wsag_store_workflow(&workflow, db, key, pool);
    if (!err && workflow && !workflow->ended)
        err = wsag_flow_load(flow, core, db, workflow, pool);
    wsag_store_end_reading(core->store, db);
    return err;
}

/* With the lock, which it lets go of meanwhile. Only the deliveries that ended before the snapshot
 * count as ended, since it may not show what the others did. */
static void make_round(wsag_conductor_t *conductor, charge_t *charge, apr_pool_t *pool)
{
    wsag_flow_t *flow = NULL;
    apr_time_t due = WSAG_NEVER;
    bool is_carrying = false;
    charge->due = conductor->core->clock() + LONGEST_SLEEP;
    for (carrier_t *carrier = charge->carriers; carrier; carrier = carrier->next) {
        carrier->is_noted = carrier->has_arrived;
        is_carrying |= !carrier->has_arrived;
    }
    pthread_mutex_unlock(&conductor->lock);

    wsag_error_t *err = load(&flow, conductor->core, charge->key, pool);
    if (!err && flow) {
        for (const carrier_t *carrier = charge->carriers; carrier; carrier = carrier->next) {
            if (carrier->is_noted)
                wsag_steer_after(flow, carrier->consignment);
        }
        err = wsag_steer(&due, flow);
    }
    if (err && !charge->is_failing)
        wsag_warn("workflow %s has to wait: %s", flow ? flow->workflow.id : "?", err->message);
    charge->is_failing = err != NULL;
    wsag_error_clear(err);

    pthread_mutex_lock(&conductor->lock);
    if (charge->is_failing) {
        charge->due = WSAG_MIN(charge->due, conductor->core->clock() + AFTER_FAILURE);
    } else if (flow) {
        charge->due = flow->written ? 0 : WSAG_MIN(charge->due, due);
        take_stock(conductor, charge, flow);
    } else if (!is_carrying && charge->due) {
        drop_charge(conductor, charge);
    }
}

/* With the lock. Each workflow that is due gets one round. Returns when the next is due. */
static apr_time_t make_rounds(bool *worked, wsag_conductor_t *conductor)
{
    apr_pool_t *pool = wsag_pool_create(NULL), *iterpool = wsag_pool_create(pool);
    apr_array_header_t *due = apr_array_make(pool, 4, sizeof(charge_t *));
    apr_time_t now = conductor->core->clock();
    charge_t *charge;
    bool set_back = wsag_clock_step(&conductor->clock_watch, conductor->core->clock) < 0;
    if (conductor->search_due <= now || (set_back && conductor->search_due != WSAG_NEVER)) {
        conductor->search_due = WSAG_NEVER;
        pthread_mutex_unlock(&conductor->lock);
        wsag_error_t *err = search(conductor, pool);
        pthread_mutex_lock(&conductor->lock);
        if (err)
            conductor->search_due = now + AFTER_FAILURE;
        wsag_error_clear(err);
    }
    EACH_CHARGE (charge, conductor) {
        if (charge->due <= now || set_back)
            APR_ARRAY_PUSH(due, charge_t *) = charge;
    }
    for (int i = 0; i < due->nelts && !conductor->stopping; i++) {
        apr_pool_clear(iterpool);
        make_round(conductor, APR_ARRAY_IDX(due, i, charge_t *), iterpool);
    }
    *worked = due->nelts > 0;
    apr_pool_destroy(pool);
    apr_time_t next = conductor->search_due;
    EACH_CHARGE (charge, conductor)
        next = WSAG_MIN(next, charge->due);
    return next;
}

static void *conduct(void *argument)
{
    wsag_conductor_t *conductor = argument;
    bool worked;
    pthread_mutex_lock(&conductor->lock);
    for (apr_time_t next;
         (next = make_rounds(&worked, conductor)) != WSAG_NEVER && !conductor->stopping;) {
        wsag_steady_wait(&conductor->changed, &conductor->lock,
                         wsag_steady_at(next, conductor->core->clock()));
    }
    conductor->has_thread = false;
    pthread_cond_broadcast(&conductor->changed);
    pthread_mutex_unlock(&conductor->lock);
    return NULL;
}

wsag_conductor_t *wsag_conductor_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_conductor_t *conductor = WSAG_NEW(pool, wsag_conductor_t);
    apr_pool_t *own_pool = wsag_pool_create_apart(pool);
    *conductor = (wsag_conductor_t){.core = core,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .changed = PTHREAD_COND_INITIALIZER,
                                    .charges = apr_hash_make(own_pool),
                                    .charge_of_agreement = apr_hash_make(own_pool),
                                    .pool = pool};
    core->tell_conductor = hear;
    core->conductor = conductor;
    return conductor;
}

wsag_error_t *wsag_conductor_start(wsag_conductor_t *conductor)
{
    pthread_mutex_lock(&conductor->lock);
    conductor->search_due = WSAG_NEVER;
    pthread_mutex_unlock(&conductor->lock);
    WSAG_TRY(search(conductor, conductor->pool));
    pthread_mutex_lock(&conductor->lock);
    conductor->is_started = true;
    if (apr_hash_count(conductor->charges) || conductor->search_due != WSAG_NEVER)
        wake(conductor);
    pthread_mutex_unlock(&conductor->lock);
    return NULL;
}

void wsag_conductor_stop(wsag_conductor_t *conductor)
{
    charge_t *charge;
    pthread_mutex_lock(&conductor->lock);
    conductor->stopping = true;
    pthread_cond_broadcast(&conductor->changed);
    while (conductor->has_thread || conductor->deliveries)
        pthread_cond_wait(&conductor->changed, &conductor->lock);
    EACH_CHARGE (charge, conductor)
        drop_charge(conductor, charge);
    pthread_mutex_unlock(&conductor->lock);
}

bool wsag_conductor_catch_up(wsag_conductor_t *conductor)
{
    bool worked;
    pthread_mutex_lock(&conductor->lock);
    make_rounds(&worked, conductor);
    pthread_mutex_unlock(&conductor->lock);
    return worked;
}
