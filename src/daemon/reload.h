/* What a daemon takes from its site's folder at start, and again on SIGHUP. */
#ifndef WSAG_DAEMON_RELOAD_H
#define WSAG_DAEMON_RELOAD_H

#include "daemon/reader.h"
#include "soap/front.h"

wsag_error_t *wsag_read_tls(const wsag_tls_t **tls, int reader, apr_pool_t *pool);
wsag_error_t *wsag_read_strategy(const struct wsag_strategy_t **strategy,
                                 const wsag_config_t *config, int reader, apr_pool_t *pool);
wsag_error_t *wsag_take_admin_token(wsag_store_t *store, const char *token, apr_pool_t *pool);

/** What would otherwise show only when some client's request fails. Call it without root. */
wsag_error_t *wsag_check_named_files(const wsag_config_t *config);

typedef struct wsag_running_t {
    int reader;
    wsag_front_t *front;
    wsag_server_t *server;
    const wsag_tls_t *tls;
    int64_t connections; /* these two as the file gave them, before any was cut to fit */
    int64_t callback_connections;
    const char *settings_digest; /* of the file that the last reload put in force */
    apr_pool_t *pool; /* keeps all that was ever in force, since a request may still be using it */
} wsag_running_t;

/** Take up the settings, the certificate and the administrator's token, each whole or not at all,
 * and log what came of it. */
void wsag_reload(wsag_running_t *running);

#endif
