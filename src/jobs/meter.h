/* A process that measures a workspace for a supervisor, whom a large tree must not hold up. */
#ifndef WSAG_JOBS_METER_H
#define WSAG_JOBS_METER_H

#include "jobs/accounts.h"

/** The byte that has it empty the workspace first. */
#define WSAG_METER_EMPTY 'e'

/** Give a socket that answers each byte with the workspace's size, an int64_t. */
wsag_error_t *wsag_meter_start(int *meter, int workspace, const wsag_accounts_t *accounts);

#endif
