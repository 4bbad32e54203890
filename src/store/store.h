/* The site's durable state: snapshots for any number of readers, and one writer that commits
 * transactions in batches. The other headers of this folder say what can be read and written. */
#ifndef WSAG_STORE_STORE_H
#define WSAG_STORE_STORE_H

#include "base/base.h"

typedef struct wsag_store_t wsag_store_t;

/** A connection that is inside a snapshot or a transaction. One thread uses it at a time. */
typedef struct wsag_db_t wsag_db_t;

/** Open "sqlite:PATH" or "postgresql://...", upgrading an older format. The store closes with
 * `pool`, after it has finished every transaction that was submitted. */
wsag_error_t *wsag_store_open(wsag_store_t **store, const char *url, bool create, apr_pool_t *pool);

/** Fails unless it is one of those. */
wsag_error_t *wsag_store_check_url(const char *url, apr_pool_t *scratch_pool);

/** The folder of an embedded store, which holds nothing else; NULL for any other store. */
const char *wsag_store_folder(const char *url, apr_pool_t *pool);

/** Whether several daemons can serve it; see peers.h. */
bool wsag_store_is_shared(const char *url);

/** Begin a snapshot, which holds nothing that is not yet durable. */
wsag_error_t *wsag_store_begin_reading(wsag_db_t **db, wsag_store_t *store);
void wsag_store_end_reading(wsag_store_t *store, wsag_db_t *db);

typedef struct wsag_transaction_t wsag_transaction_t;

/** Both functions run on the writer's thread, in the order of submission, and must not block. */
struct wsag_transaction_t {
    /** If it fails, all that it wrote is undone. NULL for one that only waits its turn. */
    wsag_error_t *(*body)(wsag_transaction_t *transaction, wsag_db_t *db);
    /** Takes the error. NULL means that the writes are durable. After WSAG_ERR_UNAVAILABLE they
     * may be or not; after any other error they are not. */
    void (*done)(wsag_transaction_t *transaction, wsag_error_t *err);
    const char *sought; /* the id of an agreement that it expects not to find; or NULL */
    bool lost;          /* for `done`: the failure is that of its whole batch */

    wsag_transaction_t *next;     /* private */
    wsag_error_t *err;            /* private */
    struct wsag_intent_t *intent; /* private */
};

/** `transaction` must last until its `done` is called. */
void wsag_store_submit(wsag_store_t *store, wsag_transaction_t *transaction);

typedef wsag_error_t *wsag_body_fn(void *argument, wsag_db_t *db);

/** Submit `body` and wait for the outcome. */
wsag_error_t *wsag_store_transact(wsag_store_t *store, wsag_body_fn *body, void *argument);

#endif
