/* Whose identity a job's processes take. */
#ifndef WSAG_JOBS_ACCOUNTS_H
#define WSAG_JOBS_ACCOUNTS_H

#include "jobs/local.h"

typedef struct wsag_unix_account_t {
    const char *user; /* where the administrator named the account; else NULL */
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    size_t group_count;
} wsag_unix_account_t;

typedef struct wsag_accounts_t {
    bool privileged; /* started as root; otherwise nobody's identity changes */
    uid_t daemon_uid;
    gid_t daemon_gid;
    wsag_unix_account_t keeper; /* first_uid itself: supervisors and the confirm program */
    apr_array_header_t *named;  /* wsag_unix_account_t */
} wsag_accounts_t;

/** Look up the named accounts. Fails if one is missing, root's or the daemon's. */
wsag_error_t *wsag_accounts_load(wsag_accounts_t *accounts, const wsag_local_options_t *options,
                                 apr_pool_t *pool);

/** Does not block. */
wsag_error_t *wsag_accounts_find(wsag_unix_account_t *account, const wsag_accounts_t *accounts,
                                 const char *owner, int64_t owner_number);

/** A sandbox's own account. These lie below first_uid and the daemon's, and users' above. */
wsag_error_t *wsag_accounts_find_temporary(wsag_unix_account_t *account,
                                           const wsag_accounts_t *accounts, int64_t sandbox_number);

/** Make the open file the account's. Sets errno where it fails. */
bool wsag_accounts_give(const wsag_accounts_t *accounts, const wsag_unix_account_t *account,
                        int file);

/** Fail if an isolated account's uid is somebody's. Asks the system, and may block. */
wsag_error_t *wsag_accounts_check_unused(const wsag_accounts_t *accounts,
                                         const wsag_unix_account_t *account);

/** Take the keeper's identity, and keep of root's powers only that of sending signals. */
wsag_error_t *wsag_accounts_become_keeper(const wsag_accounts_t *accounts);

/** Be able to read every file that jobs make, whatever its mode. Root is already. */
void wsag_accounts_see_all(const wsag_accounts_t *accounts);

/** Take the keeper's identity, and keep only the abilities to read and remove such files. */
wsag_error_t *wsag_accounts_become_meter(const wsag_accounts_t *accounts);

/** Touch files as the account does from now on, but stay out of reach of its signals. */
wsag_error_t *wsag_accounts_act_as(const wsag_accounts_t *accounts,
                                   const wsag_unix_account_t *account);

#endif
