/* The adapter that runs jobs on this machine. */
#ifndef WSAG_JOBS_LOCAL_H
#define WSAG_JOBS_LOCAL_H

#include <sys/types.h>

#include "jobs/adapter.h"

typedef struct wsag_local_options_t {
    const char *site; /* absolute; jobs keep their files in its folder "jobs" */

    /* Where the site was started as root: the ids that the daemon is about to take, and the base
     * of the isolated accounts. A user with no named account runs as first_uid + owner_number. */
    uid_t daemon_uid;
    gid_t daemon_gid;
    uid_t first_uid;
    const apr_table_t *accounts; /* user name to Unix account name */

    const apr_array_header_t *shared_paths; /* const char *: more that jobs may read */
    bool network;                           /* whether jobs may use it */
    int64_t output_limit;                   /* bytes kept of each stream */
    const char *confirm_program;            /* asked about each booking; or NULL */
    apr_interval_time_t confirm_timeout;    /* 0 for the default */

    const apr_array_header_t *stage_prefixes; /* const char *: the URLs that staging may use */
    const char *stage_authority;              /* a file of certificates to trust for it; or NULL */
    int64_t default_storage;                  /* what files may take where no storage was booked */
    apr_interval_time_t keep;                 /* how long an ended job's folder stays; 0 for ever */
    bool cgroups;                             /* whether to use them where they can be had */

    bool reachable; /* jobs' accounts may pass through "jobs", since no sandbox takes them there */

    /** Called, on a thread of the adapter's, if the launcher dies; or NULL. */
    void (*launcher_died)(void);
} wsag_local_options_t;

/** Fork the launcher. Call it while the process has one thread and no secrets in memory, and
 * before giving up root. The launcher ends with `pool` or with the process; jobs go on. */
wsag_error_t *wsag_local_adapter_open(wsag_adapter_t **adapter, const wsag_local_options_t *options,
                                      apr_pool_t *pool);

#endif
