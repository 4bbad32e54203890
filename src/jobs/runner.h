/* What the front and the launcher both know of the site, and the rules that both apply: the front
 * to refuse early, the launcher because it does not trust the front. */
#ifndef WSAG_JOBS_RUNNER_H
#define WSAG_JOBS_RUNNER_H

#include "jobs/accounts.h"
#include "jobs/hierarchy.h"
#include "jobs/networks.h"
#include "jobs/staging.h"

#define WSAG_LAUNCHER_NAME "wsag-launcher"
#define WSAG_SUPERVISOR_NAME "wsag-supervisor"

/** Check an order, carry it out and reply. */
typedef void wsag_delegate_fn(const void *context, const wsag_order_t *order, int connection,
                              apr_pool_t *pool);

typedef struct wsag_runner_t {
    int jobs; /* the folder */
    int init; /* that program, in a file that nobody can change; 0 until it is loaded */
    wsag_accounts_t accounts;
    const apr_array_header_t *view; /* const char *: see enclosure.h */
    const apr_array_header_t *staging_view;
    wsag_staging_rules_t staging;
    wsag_hierarchy_t hierarchy;
    bool network;             /* whether jobs have the machine's */
    wsag_networks_t networks; /* in the launcher */
    pid_t daemon;
    int64_t default_storage;
    apr_interval_time_t keep;
    const char *not_isolated; /* why jobs cannot be; NULL where they are */
    int64_t output_limit;
    const char *confirm_program;
    apr_interval_time_t confirm_timeout;

    /* Where jobs run elsewhere, it takes every order but those that move files; else NULL. */
    wsag_delegate_fn *delegate;
    const void *delegate_context;
} wsag_runner_t;

/** Check the options, and make the folder "jobs", which stays open as long as `pool`. */
wsag_error_t *wsag_runner_open(wsag_runner_t *runner, const wsag_local_options_t *options,
                               apr_pool_t *pool);

/** Check the numbers of a booking. */
wsag_error_t *wsag_runner_check_booking(const wsag_order_t *order);

/** Check that its resources can set no variable but the site's. */
wsag_error_t *wsag_runner_check_resources(const wsag_order_t *order);

/** Whose identity the order's processes and files have. Does not block. */
wsag_error_t *wsag_runner_account(wsag_unix_account_t *account, const wsag_runner_t *runner,
                                  const wsag_order_t *order);

/** Check a job, and say who runs it. Does not block. */
wsag_error_t *wsag_runner_admit(wsag_unix_account_t *account, const wsag_runner_t *runner,
                                const wsag_order_t *order);

#endif
