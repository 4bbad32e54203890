/* Who a caller is. The store keeps only hashes of credentials. */
#ifndef WSAG_AUTH_USERS_H
#define WSAG_AUTH_USERS_H

#include "auth/grid.h"
#include "store/users.h"

typedef struct wsag_credentials_t {
    const char *name; /* with `token`; or both NULL */
    const char *token;
    const char *session;              /* the secret of a login; or NULL */
    const unsigned char *certificate; /* DER, of a key that the caller proved to hold; or NULL */
    size_t certificate_size;

    /* With a certificate, at a site that takes grid credentials. */
    wsag_grid_t *grid;
    const wsag_text_t *chain;
    const wsag_holder_t *holder; /* if that is known already */
} wsag_credentials_t;

/** Whether wsag_authenticate would have to verify a chain, which is no work for an event loop. */
bool wsag_credentials_take_time(const wsag_credentials_t *credentials);

/** A token decides where there is one, and next a session. Fails with WSAG_ERR_UNAUTHENTICATED. */
wsag_error_t *wsag_authenticate(wsag_user_t **user, wsag_db_t *db,
                                const wsag_credentials_t *credentials, apr_time_t now,
                                apr_pool_t *pool);

/** Refuse a user who is revoked, or who comes `by_token` when that has expired. */
wsag_error_t *wsag_check_standing(const wsag_user_t *user, bool by_token, apr_time_t now,
                                  apr_pool_t *scratch_pool);

/** Refuse a caller who is no administrator and whose credential has no VOMS attribute that matches
 * `pattern`, as in a grid-mapfile. NULL lets everyone in. */
wsag_error_t *wsag_check_membership(const wsag_user_t *user, const char *pattern,
                                    apr_pool_t *scratch_pool);

/** Refuse what no user could be called. `what` is the kind of thing that is being named. */
wsag_error_t *wsag_check_name(const char *name, const char *what, apr_pool_t *scratch_pool);

/** Waits for the commit. `certificate` is PEM, or NULL. */
wsag_error_t *wsag_user_add(const char **token, wsag_store_t *store, wsag_user_t *user,
                            const char *certificate, apr_pool_t *pool);

const char *wsag_new_token(apr_pool_t *pool);

/** Whether it has the form of those, which are too long to guess. */
bool wsag_token_looks_issued(const char *token, apr_pool_t *scratch_pool);

typedef struct wsag_reset_t {
    const char *name;
    const char *token;
    apr_time_t expires; /* or 0 */
    bool within_term;   /* the old token must be valid `now`, and `expires` is cut to its end */
    apr_time_t now;
} wsag_reset_t;

/** Replace a token, and lift a revocation. This and the next wait for the commit. */
wsag_error_t *wsag_user_reset(wsag_store_t *store, wsag_reset_t *reset, apr_pool_t *pool);

wsag_error_t *wsag_user_revoke(wsag_store_t *store, const char *name, apr_time_t now,
                               apr_pool_t *scratch_pool);

#endif
