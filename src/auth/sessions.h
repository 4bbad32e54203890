/* Logins. A session's secret stands in for the token that began it, while that is valid. */
#ifndef WSAG_AUTH_SESSIONS_H
#define WSAG_AUTH_SESSIONS_H

#include "store/sessions.h"
#include "store/users.h"

/** Neither is of use alone. A browser shows its cookies to every port of a host, but keeps scripts
 * from them; what a page stores stays with its own port. */
typedef struct wsag_session_halves_t {
    const char *cookie;
    const char *header; /* or NULL, which is part of no secret */
} wsag_session_halves_t;

const char *wsag_session_secret(wsag_session_halves_t halves, apr_pool_t *pool);

/** `token` has been authenticated. This and the next wait for the commit. */
wsag_error_t *wsag_session_begin(wsag_session_halves_t *halves, wsag_store_t *store,
                                 const char *token, apr_time_t now, apr_time_t ends,
                                 apr_pool_t *pool);

wsag_error_t *wsag_session_end(wsag_store_t *store, const char *secret, apr_pool_t *scratch_pool);

/** These fail with WSAG_ERR_UNAUTHENTICATED. */
wsag_error_t *wsag_session_find(wsag_session_t **session, wsag_db_t *db, const char *secret,
                                apr_time_t now, apr_pool_t *pool);
wsag_error_t *wsag_session_user(wsag_user_t **user, wsag_db_t *db, const char *secret,
                                apr_time_t now, apr_pool_t *pool);

#endif
