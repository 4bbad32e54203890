#include "agreement/step.h"

#include "agreement/capacity.h"
#include "agreement/deal.h"
#include "agreement/duty.h"
#include "agreement/pools.h"
#include "agreement/relations.h"
#include "store/subscriptions.h"

/* The parts of a deal end together, and each may have dependents. */
static wsag_error_t *follow_up(wsag_step_t *step)
{
    for (int ended = -1; ended != step->ended->nelts;) {
        WSAG_TRY(wsag_end_dependents(step));
        ended = step->ended->nelts;
        WSAG_TRY(wsag_follow_deals(step));
    }
    return NULL;
}

typedef wsag_error_t *notice_fn(const wsag_step_t *step, const wsag_notice_t *notice);

static wsag_error_t *give_notices(const wsag_step_t *step, notice_fn *give)
{
    for (int i = 0; i < step->cases->nelts; i++) {
        const wsag_case_t *item = APR_ARRAY_IDX(step->cases, i, wsag_case_t *);
        const wsag_agreement_t *agreement = &item->agreement;
        /* Whoever waits for a synchronous offer waits for the decision. */
        if (item->changed && !(agreement->synchronous && agreement->state == WSAG_PENDING))
            WSAG_TRY(
                give(step, &(wsag_notice_t){WSAG_NOTICE_CHANGE, agreement->key, agreement->revision,
                                            item->refusal, item->refused_as}));
    }
    for (int i = 0; step->addressees && i < step->addressees->nelts; i++)
        WSAG_TRY(give(step, &(wsag_notice_t){WSAG_NOTICE_LETTER,
                                             .key = APR_ARRAY_IDX(step->addressees, i, int64_t)}));
    for (int i = 0; i < step->listeners->nelts; i++) {
        const wsag_listener_t *listener = &APR_ARRAY_IDX(step->listeners, i, wsag_listener_t);
        WSAG_TRY(give(step, &(wsag_notice_t){WSAG_NOTICE_DELIVERY, listener->key,
                                             .number = listener->channel}));
    }
    if (step->workflow)
        WSAG_TRY(give(step, &(wsag_notice_t){WSAG_NOTICE_WORKFLOW, .key = step->workflow}));
    if (step->auction)
        WSAG_TRY(give(step, &(wsag_notice_t){WSAG_NOTICE_AUCTION, step->auction,
                                             .number = step->auction_revision}));
    return step->first_due == WSAG_NEVER
               ? NULL
               : give(step, &(wsag_notice_t){WSAG_NOTICE_TASK, .number = step->first_due});
}

static wsag_error_t *obey(const wsag_step_t *step, const wsag_notice_t *notice)
{
    wsag_notice_obey(step->core, notice);
    return NULL;
}

static wsag_error_t *run_body(wsag_transaction_t *transaction, wsag_db_t *db)
{
    wsag_step_t *step = (wsag_step_t *)transaction;
    step->db = db;
    step->now = step->core->clock();
    WSAG_TRY(step->body(step, step->argument));
    WSAG_TRY(follow_up(step));
    WSAG_TRY(wsag_capacity_advance(step));
    WSAG_TRY(wsag_pools_finish(step));
    for (int i = 0; i < step->cases->nelts; i++)
        WSAG_TRY(wsag_case_save(APR_ARRAY_IDX(step->cases, i, wsag_case_t *)));
    return step->core->peers ? give_notices(step, wsag_notice_pass_on) : NULL;
}

static void finish(wsag_transaction_t *transaction, wsag_error_t *err)
{
    wsag_step_t *step = (wsag_step_t *)transaction;
    if (!err)
        wsag_error_clear(give_notices(step, obey));
    /* It may be durable all the same, with a lease that nobody holds or news that nobody heard. */
    if (transaction->lost && step->core->peers)
        wsag_peers_rejoin(step->core->peers);
    step->done(step->waiter, err);
}

wsag_transaction_t *wsag_step_make(wsag_core_t *core, const char *actor, wsag_step_fn *body,
                                   void *argument, wsag_done_fn *done, void *waiter,
                                   apr_pool_t *pool)
{
    wsag_step_t *step = WSAG_NEW(pool, wsag_step_t);
    *step = (wsag_step_t){
        .transaction = {.body = run_body, .done = finish},
        .core = core,
        .actor = actor,
        .pool = pool,
        .cases = apr_array_make(pool, 1, sizeof(wsag_case_t *)),
        .case_by_key = apr_hash_make(pool),
        .ended = apr_array_make(pool, 0, sizeof(wsag_case_t *)),
        .listeners = apr_array_make(pool, 0, sizeof(wsag_listener_t)),
        .first_due = WSAG_NEVER,
        .body = body,
        .argument = argument,
        .done = done,
        .waiter = waiter,
    };
    return &step->transaction;
}

void wsag_step_submit(wsag_core_t *core, const char *actor, wsag_step_fn *body, void *argument,
                      wsag_done_fn *done, void *waiter, apr_pool_t *pool)
{
    wsag_store_submit(core->store, wsag_step_make(core, actor, body, argument, done, waiter, pool));
}

wsag_error_t *wsag_step_run(wsag_core_t *core, const char *actor, wsag_step_fn *body,
                            void *argument, apr_pool_t *pool)
{
    wsag_latch_t latch = WSAG_LATCH;
    wsag_step_submit(core, actor, body, argument, wsag_latch_open, &latch, pool);
    return wsag_latch_wait(&latch);
}
