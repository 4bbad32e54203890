/* What is still to be done for agreements: their timers, and the outbox of effects. */
#ifndef WSAG_STORE_TASKS_H
#define WSAG_STORE_TASKS_H

#include "store/store.h"

/** The store keeps these numbers, so new values go at the end. */
typedef enum wsag_task_kind_t {
    WSAG_TASK_END,      /* a hold lapses, a reservation is over, or the agreement expires */
    WSAG_TASK_FOLLOW,   /* bring a job and its agreement into line */
    WSAG_TASK_RELEASE,  /* have the adapter give up what it keeps for an agreement that has ended */
    WSAG_TASK_CONFIRM,  /* ask the adapter to agree to a slot */
    WSAG_TASK_JUDGE,    /* a window closes, or samples go stale */
    WSAG_TASK_WARN,     /* a job has not started in time for its deadline */
    WSAG_TASK_OPEN,     /* the slot of anything but a job begins */
    WSAG_TASK_START,    /* a job's slot begins */
    WSAG_TASK_SHARE,    /* give a binding's task its new share */
    WSAG_TASK_BACKFILL, /* a gap may have opened for a best-effort job */
    WSAG_TASK_SCRAPE,   /* fetch measurements */
    WSAG_TASK_ANNOUNCE, /* tell the initiator the decision */
    WSAG_TASK_KIND_COUNT
} wsag_task_kind_t;

/** An agreement has at most one task of each kind. */
typedef struct wsag_task_t {
    int64_t agreement;
    wsag_task_kind_t kind;
    apr_time_t due; /* while it is leased, when the lease runs out */
    int64_t fence;  /* names the lease; 0 when there is none */
    bool again;     /* it was scheduled while it was leased */
    int failures;
} wsag_task_t;

/** Add the task or move it. One that is leased runs again as soon as it has finished. */
wsag_error_t *wsag_store_schedule(wsag_db_t *db, int64_t agreement, wsag_task_kind_t kind,
                                  apr_time_t due);
wsag_error_t *wsag_store_unschedule(wsag_db_t *db, int64_t agreement, wsag_task_kind_t kind);
wsag_error_t *wsag_store_update_task(wsag_db_t *db, const wsag_task_t *task);

/** Sets *task to NULL if there is none. */
wsag_error_t *wsag_store_task(wsag_task_t **task, wsag_db_t *db, int64_t agreement,
                              wsag_task_kind_t kind, apr_pool_t *pool);

/** Soonest first. */
wsag_error_t *wsag_store_next_tasks(apr_array_header_t **tasks, wsag_db_t *db,
                                    wsag_task_kind_t kind, int limit, apr_pool_t *pool);

/** Make due the tasks of one kind that are leased or have failed; or, with `all`, every one. That
 * breaks the leases. */
wsag_error_t *wsag_store_restart_tasks(wsag_db_t *db, wsag_task_kind_t kind, bool all);

/** For a clock that has been set, and would otherwise read `was`. The same, also for what was due
 * then, but leases are kept and last until `lease_end`. */
wsag_error_t *wsag_store_retime_tasks(wsag_db_t *db, wsag_task_kind_t kind, bool all,
                                      apr_time_t was, apr_time_t lease_end);

#endif
