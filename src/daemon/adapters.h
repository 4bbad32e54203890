/* The adapters that a site can name. */
#ifndef WSAG_DAEMON_ADAPTERS_H
#define WSAG_DAEMON_ADAPTERS_H

#include "daemon/privilege.h"
#include "jobs/adapter.h"

wsag_error_t *wsag_check_adapter(const wsag_config_t *config);

/** Call it in the site's folder, with one thread, before reading secrets or giving up root. */
wsag_error_t *wsag_open_adapter(wsag_adapter_t **adapter, const wsag_config_t *config,
                                wsag_daemon_account_t daemon, apr_pool_t *pool);

#endif
