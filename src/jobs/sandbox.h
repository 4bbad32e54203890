/* Starting init or the stager under a job's identity, with a view where jobs are isolated. */
#ifndef WSAG_JOBS_SANDBOX_H
#define WSAG_JOBS_SANDBOX_H

#include "jobs/runner.h"

typedef struct wsag_sandbox_t {
    wsag_unix_account_t account;
    bool isolated;
    bool staging;      /* it holds the stager, and not init */
    bool network_made; /* this process is in an empty network namespace that is the job's alone */
    int workspace;     /* a folder; or -1, if not isolated, for none */
    const wsag_cgroup_t *group; /* or NULL */
    int64_t memory;             /* its limit, which /tmp gets too where the group has none; or 0 */

    /* Set by wsag_sandbox_start. They stay open until the process ends. */
    int channel;    /* to init */
    int streams[2]; /* pipes to read, by wsag_stream_t; they do not block */
} wsag_sandbox_t;

/** A descriptor for runner->init; or -1. */
int wsag_sandbox_load_init(void);

/** Returns while the sandbox is still being built. Nothing runs in it until init has its order.
 * One that fails says why on its error stream and closes the channel. */
wsag_error_t *wsag_sandbox_start(wsag_sandbox_t *sandbox, const wsag_runner_t *runner,
                                 apr_pool_t *pool);

#endif
