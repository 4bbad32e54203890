/* One transaction of the core: agreements are loaded as cases and changed in memory, and all that
 * follows from the changes is written when the body has succeeded. */
#ifndef WSAG_AGREEMENT_STEP_H
#define WSAG_AGREEMENT_STEP_H

#include <apr_hash.h>

#include "agreement/core.h"

/** The actor of what happens by itself. No user can have this name. */
#define WSAG_SITE "(site)"

typedef struct wsag_step_t wsag_step_t;

/** Runs on the store's writer, and must not block. */
typedef wsag_error_t *wsag_step_fn(wsag_step_t *step, void *argument);

struct wsag_step_t {
    wsag_transaction_t transaction;
    wsag_core_t *core;
    wsag_db_t *db;
    apr_time_t now;
    const char *actor;
    apr_pool_t *pool;

    apr_array_header_t *cases; /* wsag_case_t * */
    apr_hash_t *case_by_key;
    apr_time_t first_due;                   /* of the tasks that it scheduled */
    struct wsag_pool_record_t *pool_record; /* once the calendars have been checked against it */
    struct wsag_text_t *shift;      /* what it did to the site's, for other daemons; or NULL */
    apr_hash_t *freed;              /* the sources that have more room; or NULL */
    apr_array_header_t *ended;      /* wsag_case_t *, in the order in which they did */
    apr_array_header_t *listeners;  /* wsag_listener_t, for which it has news */
    apr_array_header_t *addressees; /* int64_t: the partners that it wrote to; or NULL */
    int64_t workflow;               /* the key of one that needs attention; or 0 */
    int64_t auction;                /* the key of one that it changed; or 0 */
    int64_t auction_revision;

    wsag_step_fn *body;
    void *argument;
    wsag_done_fn *done;
    void *waiter;
};

/** `pool` is the step's until `done` is told, on the store's writer. */
void wsag_step_submit(wsag_core_t *core, const char *actor, wsag_step_fn *body, void *argument,
                      wsag_done_fn *done, void *waiter, apr_pool_t *pool);

/** The same, left for the caller to submit. */
wsag_transaction_t *wsag_step_make(wsag_core_t *core, const char *actor, wsag_step_fn *body,
                                   void *argument, wsag_done_fn *done, void *waiter,
                                   apr_pool_t *pool);

/** Submit a step and wait for it. */
wsag_error_t *wsag_step_run(wsag_core_t *core, const char *actor, wsag_step_fn *body,
                            void *argument, apr_pool_t *pool);

#endif
