/* The account that the daemon runs as. */
#ifndef WSAG_DAEMON_PRIVILEGE_H
#define WSAG_DAEMON_PRIVILEGE_H

#include <sys/types.h>

#include "base/config.h"

typedef struct wsag_daemon_account_t {
    uid_t uid;
    gid_t gid;
} wsag_daemon_account_t;

/** Root takes the configured user, or else an account of the site's own; anyone else stays. */
wsag_error_t *wsag_daemon_account(wsag_daemon_account_t *account, const wsag_config_t *config);

/** As root: hand the store's folder to the account and become it, for good. */
wsag_error_t *wsag_give_up_root(wsag_daemon_account_t account, const char *store_folder);

#endif
