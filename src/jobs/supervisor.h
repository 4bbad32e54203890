/* Seeing one command through in its sandbox: time, output, usage, and who is to blame. */
#ifndef WSAG_JOBS_SUPERVISOR_H
#define WSAG_JOBS_SUPERVISOR_H

#include "jobs/ration.h"
#include "jobs/sandbox.h"

typedef struct wsag_supervision_t {
    wsag_sandbox_t sandbox; /* started */
    apr_interval_time_t time_limit;
    /* Asked each second and before the command is stopped; 0 for no change. May be NULL. */
    apr_interval_time_t (*new_time_limit)(const struct wsag_supervision_t *supervision);
    int cancel;   /* becomes readable to cancel the command; or -1 */
    int files[2]; /* where the streams are kept, by wsag_stream_t */
    int64_t output_limit;
    wsag_ration_t *ration;        /* or NULL, to hold it to nothing but its time */
    const wsag_sandbox_t *stager; /* started; or NULL */
    wsag_order_t staging;         /* for that */
} wsag_supervision_t;

/** Start `stager` for the order's transfers, beside the supervision's sandbox. */
wsag_error_t *wsag_supervision_add_stager(wsag_supervision_t *supervision, wsag_sandbox_t *stager,
                                          const wsag_runner_t *runner, const wsag_order_t *order,
                                          apr_pool_t *pool);

/** Run the order, and end `outcome` when all its processes have gone and its output is durable. */
void wsag_supervise(wsag_job_outcome_t *outcome, const wsag_supervision_t *supervision,
                    const wsag_order_t *order, apr_pool_t *pool);

#endif
