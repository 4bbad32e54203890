#include "market/auctioneer.h"

#include "agreement/duty.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"
#include "market/decision.h"
#include "market/lots.h"
#include "market/protocol.h"

/* How soon it notices a lost lot or a new duty, and tries again after a failure. */
#define LONGEST_SLEEP WSAG_SECOND

/* With no sight of the store for this long, the site has been away. */
#define OUTAGE (5 * WSAG_SECOND)

enum {
    MOST_DECIDERS = 8
};

/* For a decision that may take long, so that it holds up no other auction. */
typedef struct decider_t {
    wsag_auctioneer_t *auctioneer;
    int64_t key; /* 0 while it has no thread */
} decider_t;

struct wsag_auctioneer_t {
    wsag_core_t *core;
    apr_time_t last_seen, back; /* its last round, and its first since an outage; the rounds' own */
    pthread_mutex_t lock;       /* over all below */
    pthread_cond_t changed;
    decider_t deciders[MOST_DECIDERS];
    int threads;
    bool is_started;
    bool is_presiding;
    bool has_news;
    bool is_failing;
    bool stopping;
};

/* With the lock. */
static bool spawn(wsag_auctioneer_t *auctioneer, void *(*body)(void *), void *argument)
{
    bool started = wsag_thread_spawn(body, argument, "auctions");
    auctioneer->threads += started;
    return started;
}

/* Lets go of the lock. */
static void *leave(wsag_auctioneer_t *auctioneer)
{
    auctioneer->threads--;
    pthread_cond_broadcast(&auctioneer->changed);
    pthread_mutex_unlock(&auctioneer->lock);
    return NULL;
}

static void report(wsag_auctioneer_t *auctioneer, wsag_error_t *err)
{
    pthread_mutex_lock(&auctioneer->lock);
    if (err && !auctioneer->is_failing)
        wsag_warn("an auction has to wait: %s", err->message);
    auctioneer->is_failing = err != NULL;
    pthread_mutex_unlock(&auctioneer->lock);
    wsag_error_clear(err);
}

static void *decide_apart(void *argument)
{
    decider_t *decider = argument;
    wsag_auctioneer_t *auctioneer = decider->auctioneer;
    apr_pool_t *pool = wsag_pool_create(NULL);
    report(auctioneer, wsag_auction_decide(auctioneer->core, decider->key, pool));
    apr_pool_destroy(pool);
    pthread_mutex_lock(&auctioneer->lock);
    decider->key = 0;
    return leave(auctioneer);
}

/* With the lock. */
static decider_t *decider_of(wsag_auctioneer_t *auctioneer, int64_t key)
{
    for (int i = 0; i < MOST_DECIDERS; i++) {
        if (auctioneer->deciders[i].key == key)
            return &auctioneer->deciders[i];
    }
    return NULL;
}

static void delegate(wsag_auctioneer_t *auctioneer, int64_t key)
{
    pthread_mutex_lock(&auctioneer->lock);
    decider_t *idle = decider_of(auctioneer, 0);
    if (idle && !decider_of(auctioneer, key) && !auctioneer->stopping) {
        *idle = (decider_t){auctioneer, key};
        idle->key = spawn(auctioneer, decide_apart, idle) ? key : 0;
    }
    pthread_mutex_unlock(&auctioneer->lock);
}

typedef struct move_t {
    int64_t key;
    apr_time_t back;
    bool is_ripe; /* for its decision */
    bool is_slow;
} move_t;

static bool awaits_decision(const wsag_auction_t *auction, apr_time_t now)
{
    return auction->state == WSAG_AUCTION_CLOSED && auction->due <= now;
}

/* Whatever was accepted in time has been committed by the end of this step. */
static wsag_error_t *advance(wsag_step_t *step, void *argument)
{
    move_t *move = argument;
    const wsag_auction_protocol_t *protocol;
    wsag_auction_t *auction;
    wsag_sale_t sale;
    const char *loss;
    WSAG_TRY(wsag_require_duty(step->core, step->db));
    WSAG_TRY(wsag_store_auction_by_key(&auction, step->db, move->key, step->pool));
    if (!auction || auction->ended)
        return NULL;
    WSAG_TRY(wsag_sale_outline(&sale, step->db, auction, step->pool));
    WSAG_TRY(wsag_lots_loss(&loss, step, sale.lots));
    if (loss || (auction->decided && auction->due <= step->now))
        return wsag_auction_end(step, auction, loss);
    if (auction->state == WSAG_AUCTION_OPEN && auction->due <= step->now)
        WSAG_TRY(wsag_auction_close(step, auction));
    WSAG_TRY(wsag_auction_protocol_named(&protocol, auction->protocol, step->pool));
    if (protocol->ripen && awaits_decision(auction, step->now))
        WSAG_TRY(protocol->ripen(auction, sale.lots, move->back, step));
    move->is_ripe = awaits_decision(auction, step->now);
    move->is_slow =
        sale.rules.mechanism->bundles || !wsag_same(auction->protocol, WSAG_PLAIN_PROTOCOL);
    return NULL;
}

static wsag_error_t *attend_to(wsag_auctioneer_t *auctioneer, int64_t key, bool alone,
                               apr_pool_t *pool)
{
    move_t move = {key, auctioneer->back, false, false};
    WSAG_TRY(wsag_step_run(auctioneer->core, WSAG_SITE, advance, &move, pool));
    if (move.is_ripe && (alone || !move.is_slow))
        return wsag_auction_decide(auctioneer->core, key, pool);
    if (move.is_ripe)
        delegate(auctioneer, key);
    return NULL;
}

static wsag_error_t *read_agenda(apr_array_header_t **due, apr_time_t *next, bool *on_duty,
                                 wsag_core_t *core, apr_pool_t *pool)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    *on_duty = db != NULL;
    if (!db)
        WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = wsag_store_due_auctions(due, next, db, core->clock(), pool);
    wsag_store_end_reading(core->store, db);
    return err;
}

static void note_presence(wsag_auctioneer_t *auctioneer)
{
    apr_time_t now = auctioneer->core->clock();
    if (!auctioneer->last_seen || now > auctioneer->last_seen + OUTAGE)
        auctioneer->back = now;
    auctioneer->last_seen = now;
}

/* Returns when to make the next; WSAG_NEVER if every auction has ended. */
static apr_time_t make_round(wsag_auctioneer_t *auctioneer, bool alone)
{
    apr_pool_t *pool = wsag_pool_create(NULL), *iterpool = wsag_pool_create(pool);
    apr_array_header_t *due;
    apr_time_t next = WSAG_NEVER;
    bool on_duty;
    wsag_error_t *err = read_agenda(&due, &next, &on_duty, auctioneer->core, pool);
    bool is_over = !err && !due->nelts && next == WSAG_NEVER;
    if (!err)
        note_presence(auctioneer);
    for (int i = 0; !err && on_duty && i < due->nelts; i++) {
        apr_pool_clear(iterpool);
        report(auctioneer, attend_to(auctioneer, APR_ARRAY_IDX(due, i, int64_t), alone, iterpool));
    }
    if (err)
        report(auctioneer, err);
    apr_pool_destroy(pool);
    return is_over ? WSAG_NEVER : WSAG_MIN(next, auctioneer->core->clock() + LONGEST_SLEEP);
}

static void *preside(void *argument)
{
    wsag_auctioneer_t *auctioneer = argument;
    pthread_mutex_lock(&auctioneer->lock);
    for (apr_time_t next = 0;
         !auctioneer->stopping && (next != WSAG_NEVER || auctioneer->has_news);) {
        apr_time_t until = wsag_steady_at(next, auctioneer->core->clock());
        while (!auctioneer->has_news && !auctioneer->stopping &&
               wsag_steady_wait(&auctioneer->changed, &auctioneer->lock, until))
            continue;
        auctioneer->has_news = false;
        if (auctioneer->stopping)
            break;
        pthread_mutex_unlock(&auctioneer->lock);
        next = make_round(auctioneer, false);
        pthread_mutex_lock(&auctioneer->lock);
    }
    auctioneer->is_presiding = false;
    return leave(auctioneer);
}

static void wake(wsag_auctioneer_t *auctioneer)
{
    pthread_mutex_lock(&auctioneer->lock);
    auctioneer->has_news = true;
    if (auctioneer->is_started && !auctioneer->is_presiding && !auctioneer->stopping)
        auctioneer->is_presiding = spawn(auctioneer, preside, auctioneer);
    pthread_cond_broadcast(&auctioneer->changed);
    pthread_mutex_unlock(&auctioneer->lock);
}

static void hear(void *argument, const wsag_notice_t *notice)
{
    wsag_auctioneer_t *auctioneer = argument;
    const wsag_auctions_config_t *config = &auctioneer->core->config->auctions;
    bool missed_some = notice->kind == WSAG_NOTICE_WORKFLOW && notice->key == WSAG_ALL_WORKFLOWS;
    if (notice->kind == WSAG_NOTICE_AUCTION || (missed_some && (config->sell || config->host)))
        wake(auctioneer);
}

wsag_auctioneer_t *wsag_auctioneer_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_auctioneer_t *auctioneer = WSAG_NEW(pool, wsag_auctioneer_t);
    *auctioneer = (wsag_auctioneer_t){
        .core = core, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    core->tell_auctioneer = hear;
    core->auctioneer = auctioneer;
    return auctioneer;
}

wsag_error_t *wsag_auctioneer_start(wsag_auctioneer_t *auctioneer, apr_pool_t *scratch_pool)
{
    apr_array_header_t *due;
    apr_time_t next;
    bool on_duty;
    note_presence(auctioneer);
    pthread_mutex_lock(&auctioneer->lock);
    auctioneer->is_started = true;
    pthread_mutex_unlock(&auctioneer->lock);
    WSAG_TRY(read_agenda(&due, &next, &on_duty, auctioneer->core, scratch_pool));
    if (due->nelts || next != WSAG_NEVER)
        wake(auctioneer);
    return NULL;
}

void wsag_auctioneer_stop(wsag_auctioneer_t *auctioneer)
{
    if (!auctioneer)
        return;
    pthread_mutex_lock(&auctioneer->lock);
    auctioneer->stopping = true;
    pthread_cond_broadcast(&auctioneer->changed);
    while (auctioneer->threads)
        pthread_cond_wait(&auctioneer->changed, &auctioneer->lock);
    pthread_mutex_unlock(&auctioneer->lock);
}

void wsag_auctioneer_catch_up(wsag_auctioneer_t *auctioneer)
{
    make_round(auctioneer, true);
}
