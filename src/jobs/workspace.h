/* The life of workspaces, in the launcher's processes: a job's is jobs/ID/work, and a sandbox
 * agreement's jobs/ID/shared. A sandbox has a record too, which says "waiting" until it is
 * released. */
#ifndef WSAG_JOBS_WORKSPACE_H
#define WSAG_JOBS_WORKSPACE_H

#include "jobs/record.h"
#include "jobs/runner.h"

/** Open the record that goes with the order's workspace, which is not removed while that stays
 * open, and the workspace itself. With `make`, it is made if need be and given to `account`. */
wsag_error_t *wsag_workspace_open(int *workspace, wsag_job_record_t *record, bool make,
                                  const wsag_unix_account_t *account, const wsag_runner_t *runner,
                                  const wsag_order_t *order);

/** Make, or find, the folder `name` in `parent`, and give it to the account. */
wsag_error_t *wsag_workspace_make(int *workspace, int parent, const char *name,
                                  const wsag_unix_account_t *account, const wsag_runner_t *runner);

/** The name of a job's own. */
#define WSAG_WORKSPACE_OWN "work"

/** Make the workspace of that record durable. If its job has yet to run, it stays until `end`. */
wsag_error_t *wsag_workspace_preserve(const wsag_job_record_t *record, apr_time_t end);

/** How many bytes the order's workspace may hold. */
int64_t wsag_workspace_limit(const wsag_runner_t *runner, const wsag_order_t *order);

/** Fails for now if the workspace cannot grow to what was booked, as when ended jobs' files have
 * taken the room. */
wsag_error_t *wsag_workspace_check_room(int workspace, const wsag_order_t *order, apr_pool_t *pool);

/** Remove a sandbox for good. Leaves a job's files alone. */
wsag_error_t *wsag_workspace_release(const wsag_runner_t *runner, const char *id);

/** Remove the folders of all that ended at least runner->keep ago. */
void wsag_workspace_sweep(const wsag_runner_t *runner);

#endif
