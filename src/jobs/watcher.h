/* The front's thread that reports the ends of jobs. A job has ended when its supervisor has. */
#ifndef WSAG_JOBS_WATCHER_H
#define WSAG_JOBS_WATCHER_H

#include "base/thread.h"
#include "jobs/record.h"

typedef struct wsag_watcher_t wsag_watcher_t;

/** The thread ends with `pool`. It calls `died`, unless that is NULL, if our child `launcher` ends
 * first. */
wsag_error_t *wsag_watcher_start(wsag_watcher_t **result, pid_t launcher, void (*died)(void),
                                 apr_pool_t *pool);

/** Waits for a report that is being made. */
void wsag_watcher_listen(wsag_watcher_t *watcher, wsag_job_ended_fn *ended, void *listener);

/** Report the job when its supervisor has gone, which may be at once. For any thread. */
wsag_error_t *wsag_watcher_add(wsag_watcher_t *watcher, wsag_job_record_t *record);

/** Start a thread that takes none of the daemon's signals. */
wsag_error_t *wsag_watcher_thread(wsag_thread_t *thread, void *(*run)(void *), void *argument);

#endif
