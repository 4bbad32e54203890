/* A daemon's place among others that serve the same PostgreSQL database. */
#ifndef WSAG_DAEMON_CHARTER_H
#define WSAG_DAEMON_CHARTER_H

#include "agreement/core.h"
#include "store/peers.h"

/** Call it in the site's folder, before giving up root. `signer` is the site's certificate. */
wsag_error_t *wsag_charter_write(wsag_site_charter_t *charter, const wsag_config_t *config,
                                 const char *signer, apr_pool_t *pool);

/** Join the others, if any, and open core->store. Unless the site has `moved`, it refuses to look
 * for running jobs anywhere but where they were started. */
wsag_error_t *wsag_charter_open_store(wsag_core_t *core, wsag_site_charter_t charter, int64_t port,
                                      bool moved, apr_pool_t *pool);

/** Make the prices of a reloaded `config` those of the site. `pool` must outlast the core. */
wsag_error_t *wsag_charter_share_prices(wsag_core_t *core, const wsag_config_t *config,
                                        apr_pool_t *pool);

#endif
