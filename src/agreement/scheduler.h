/* Finds the tasks that are due, and keeps each kind within its share of the workers. */
#ifndef WSAG_AGREEMENT_SCHEDULER_H
#define WSAG_AGREEMENT_SCHEDULER_H

#include "agreement/core.h"
#include "base/workers.h"
#include "store/tasks.h"

typedef struct wsag_scheduler_t wsag_scheduler_t;

wsag_error_t *wsag_scheduler_create(wsag_scheduler_t **scheduler, wsag_core_t *core,
                                    apr_pool_t *pool);
wsag_error_t *wsag_scheduler_start(wsag_scheduler_t *scheduler);

/** False once it is stopping, and while a round has been stuck for long. */
bool wsag_scheduler_is_running(wsag_scheduler_t *scheduler);

/** Waits for the effects in hand. */
void wsag_scheduler_stop(wsag_scheduler_t *scheduler);

/** For a scheduler that was not started: run what is due to its end. False if there was none. */
bool wsag_scheduler_run_due(wsag_scheduler_t *scheduler);

/** There is something to do at `due`. */
void wsag_scheduler_wake(wsag_scheduler_t *scheduler, apr_time_t due);

/* For effects. */
#define WSAG_TASK_LEASE (5 * WSAG_MINUTE)
wsag_workers_t *wsag_scheduler_workers(wsag_scheduler_t *scheduler);
void wsag_scheduler_claimed(wsag_scheduler_t *scheduler, bool store_failed);
void wsag_scheduler_finished(wsag_scheduler_t *scheduler, wsag_task_kind_t kind);

/** How long to leave a failing store alone. */
#define WSAG_STORE_RETRY WSAG_SECOND

/** Sleep. False, at once, if the scheduler is stopping. */
bool wsag_scheduler_pause(wsag_scheduler_t *scheduler, apr_interval_time_t length);

#endif
