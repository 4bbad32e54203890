#include "store/store.h"

#include <limits.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/latch.h"
#include "base/letters.h"
#include "base/metrics.h"
#include "base/steady.h"
#include "base/thread.h"
#include "store/batch.h"
#include "store/memo.h"
#include "store/trail.h"

#define SQLITE_SCHEME "sqlite:"

/* The longest that a commit waits for company. A batch costs more on a server. */
#define GATHERING (WSAG_SECOND / 1000)
#define SERVER_GATHERING (10 * GATHERING)

struct wsag_store_t {
    const char *url;
    wsag_db_t *writing;
    wsag_thread_t writer;
    bool shared;
    bool undo_failed;          /* the last batch may still be open */
    _Atomic int64_t spoilings; /* of readers' memos */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t submitted;
    wsag_transaction_t *queue, **queue_end;
    wsag_db_t *idle_readers;
    int queued;
    int awaited; /* the writer is woken when this many are queued */
    bool closing;
};

static const char *after_scheme(const char *url, const char *scheme)
{
    return wsag_starts_with(url, scheme) ? url + strlen(scheme) : NULL;
}

static wsag_error_t *connect_to(wsag_db_t **db, const char *url, wsag_access_t access)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    const char *path = after_scheme(url, SQLITE_SCHEME);
    wsag_error_t *err = path ? wsag_sqlite_connect(db, path, access, pool)
                             : wsag_postgresql_connect(db, url, access, pool);
    if (err)
        apr_pool_destroy(pool);
    return wsag_error_wrapf(err, "cannot open %s", path ? path : "the PostgreSQL database");
}

wsag_error_t *wsag_store_begin_reading(wsag_db_t **db, wsag_store_t *store)
{
    pthread_mutex_lock(&store->lock);
    wsag_db_t *reader = store->idle_readers;
    if (reader)
        store->idle_readers = reader->next_idle;
    pthread_mutex_unlock(&store->lock);
    if (!reader)
        WSAG_TRY(connect_to(&reader, store->url, WSAG_ACCESS_READ));
    wsag_memo_enter(reader, store->spoilings + wsag_steady_now() / WSAG_MEMO_LIFE);
    wsag_error_t *err = reader->begin(reader);
    if (err)
        apr_pool_destroy(reader->pool);
    else
        *db = reader;
    return err;
}

void wsag_store_end_reading(wsag_store_t *store, wsag_db_t *db)
{
    wsag_error_t *err = db->end(db, true);
    if (err) {
        wsag_error_clear(err);
        apr_pool_destroy(db->pool);
        return;
    }
    pthread_mutex_lock(&store->lock);
    db->next_idle = store->idle_readers;
    store->idle_readers = db;
    pthread_mutex_unlock(&store->lock);
}

static wsag_error_t *commit_batch(wsag_db_t *db, wsag_transaction_t *batch)
{
    int members = 0;
    for (; batch; batch = batch->next) {
        if (!batch->body)
            continue;
        if (!members++) {
            WSAG_TRY(wsag_batch_begin(db));
            WSAG_TRY(wsag_store_seek_agreements(db, batch));
        }
        WSAG_TRY(wsag_batch_run(db, batch));
    }
    return members ? wsag_batch_commit(db) : NULL;
}

/* Also after a lost batch, which may be durable all the same. */
static void outlast_memos(wsag_store_t *store)
{
    store->writing->spoils_memos = false;
    store->spoilings++;
    apr_time_t end = wsag_steady_now() + WSAG_MEMO_LIFE;
    for (apr_time_t now; store->shared && (now = wsag_steady_now()) < end;)
        apr_sleep(end - now);
}

static void run_batch(wsag_store_t *store, wsag_transaction_t *batch, int size)
{
    wsag_db_t *db = store->writing;
    apr_time_t began = wsag_steady_now();
    if (store->undo_failed)
        wsag_error_clear(db->end(db, false));
    wsag_error_t *lost = commit_batch(db, batch);
    wsag_metrics_commit(size, lost != NULL, began);
    wsag_error_t *still_open = lost ? db->end(db, false) : NULL; /* or the database has undone it */
    store->undo_failed = still_open != NULL;
    wsag_error_clear(still_open);
    if (db->spoils_memos)
        outlast_memos(store);
    while (batch) {
        wsag_transaction_t *transaction = batch;
        batch = batch->next;
        transaction->lost = lost != NULL;
        /* A refusal may rest on writes that were lost, so it is replaced too. */
        if (lost) {
            wsag_error_clear(transaction->err);
            transaction->err = wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s", lost->message);
        }
        transaction->done(transaction, transaction->err);
    }
    wsag_error_clear(lost);
}

/* With the lock held. A batch costs about the same whatever its size, so while several callers are
 * active it is worth waiting for some of them. A lone one never waits. */
static void gather(wsag_store_t *store, int active)
{
    store->awaited = 1;
    while (!store->queue && !store->closing)
        pthread_cond_wait(&store->submitted, &store->lock);
    store->awaited = active;
    apr_time_t until =
        wsag_steady_now() + (store->writing->holds_rows ? SERVER_GATHERING : GATHERING);
    while (store->queued < active && !store->closing &&
           wsag_steady_wait(&store->submitted, &store->lock, until))
        continue;
    store->awaited = INT_MAX;
}

static void *write_batches(void *argument)
{
    wsag_store_t *store = argument;
    for (int size = 0;;) {
        pthread_mutex_lock(&store->lock);
        /* Not for all, so that the other callers are checked meanwhile. */
        int eighths = store->writing->holds_rows ? 4 : 5;
        gather(store, WSAG_MIN((size + store->queued) * eighths / 8, 64));
        wsag_transaction_t *batch = store->queue;
        size = store->queued;
        store->queue = NULL;
        store->queue_end = &store->queue;
        store->queued = 0;
        pthread_mutex_unlock(&store->lock);
        if (!batch)
            return NULL;
        run_batch(store, batch, size);
    }
}

static _Thread_local wsag_intent_t *thread_intent;

void wsag_store_intend(wsag_intent_t *intent)
{
    thread_intent = intent;
}

void wsag_store_submit(wsag_store_t *store, wsag_transaction_t *transaction)
{
    transaction->intent = thread_intent;
    transaction->next = NULL;
    transaction->err = NULL;
    pthread_mutex_lock(&store->lock);
    *store->queue_end = transaction;
    store->queue_end = &transaction->next;
    bool enough = ++store->queued == store->awaited;
    pthread_mutex_unlock(&store->lock);
    if (enough)
        pthread_cond_signal(&store->submitted);
}

typedef struct awaited_t {
    wsag_transaction_t transaction;
    wsag_body_fn *body;
    void *argument;
    wsag_latch_t latch;
} awaited_t;

static wsag_error_t *run_awaited(wsag_transaction_t *transaction, wsag_db_t *db)
{
    const awaited_t *awaited = (awaited_t *)transaction;
    return awaited->body(awaited->argument, db);
}

static void finish_awaited(wsag_transaction_t *transaction, wsag_error_t *err)
{
    wsag_latch_open(&((awaited_t *)transaction)->latch, err);
}

wsag_error_t *wsag_store_transact(wsag_store_t *store, wsag_body_fn *body, void *argument)
{
    awaited_t awaited = {{.body = run_awaited, .done = finish_awaited}, body, argument, WSAG_LATCH};
    wsag_store_submit(store, &awaited.transaction);
    return wsag_latch_wait(&awaited.latch);
}

static void close_store(void *argument)
{
    wsag_store_t *store = argument;
    pthread_mutex_lock(&store->lock);
    store->closing = true;
    pthread_cond_signal(&store->submitted);
    pthread_mutex_unlock(&store->lock);
    wsag_thread_join(&store->writer);
    while (store->idle_readers) {
        wsag_db_t *reader = store->idle_readers;
        store->idle_readers = reader->next_idle;
        apr_pool_destroy(reader->pool);
    }
    apr_pool_destroy(store->writing->pool);
}

const char *wsag_store_folder(const char *url, apr_pool_t *pool)
{
    const char *path = after_scheme(url, SQLITE_SCHEME), *end = path ? strrchr(path, '/') : NULL;
    return end > path ? apr_pstrmemdup(pool, path, (size_t)(end - path)) : NULL;
}

bool wsag_store_is_shared(const char *url)
{
    return after_scheme(url, "postgresql://") || after_scheme(url, "postgres://");
}

wsag_error_t *wsag_store_check_url(const char *url, apr_pool_t *scratch_pool)
{
    if (wsag_store_folder(url, scratch_pool) || wsag_store_is_shared(url))
        return NULL;
    return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                       "a store's URL must be " SQLITE_SCHEME
                       "FOLDER/FILE or postgresql://USER:PASSWORD@HOST/DATABASE");
}

wsag_error_t *wsag_store_open(wsag_store_t **opened, const char *url, bool create, apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_check_url(url, pool));
    wsag_store_t *store = WSAG_NEW(pool, wsag_store_t);
    *store = (wsag_store_t){
        .url = apr_pstrdup(pool, url),
        .shared = wsag_store_is_shared(url),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .submitted = PTHREAD_COND_INITIALIZER,
        .queue_end = &store->queue,
    };
    WSAG_TRY(
        connect_to(&store->writing, store->url, create ? WSAG_ACCESS_CREATE : WSAG_ACCESS_WRITE));
    wsag_error_t *err = wsag_thread_start(&store->writer, write_batches, store, "the store");
    if (err) {
        apr_pool_destroy(store->writing->pool);
        return err;
    }
    wsag_pool_own(pool, store, close_store);
    *opened = store;
    return NULL;
}
