/* A process that measures a workspace for a supervisor, whom a large tree must not hold up. */
#ifndef WSAG_JOBS_METER_H
#define WSAG_JOBS_METER_H

#include "jobs/runner.h"

/** In place of the storage: it empties the workspace first. */
#define WSAG_METER_EMPTY INT64_C(-1)

/** Give a socket that is sent the storage that was booked, answers with the workspace's size, and
 * then has room made for the rest. Both are int64_t. */
wsag_error_t *wsag_meter_start(int *meter, int workspace, const wsag_runner_t *runner);

#endif
