#include "auth/sessions.h"

#include "base/random.h"
#include "base/text.h"

enum {
    HALF_BYTES = 32,
    MOST_SESSIONS = 100 /* of one user */
};

static char *digest_of(const char *text, apr_pool_t *pool)
{
    return wsag_digest(text, strlen(text), pool);
}

typedef struct login_t {
    wsag_session_t session;
    apr_time_t now;
} login_t;

static wsag_error_t *add_session(void *argument, wsag_db_t *db)
{
    login_t *login = argument;
    return wsag_store_add_session(db, &login->session, MOST_SESSIONS, login->now);
}

wsag_error_t *wsag_session_begin(wsag_session_halves_t *halves, wsag_store_t *store,
                                 const char *token, apr_time_t now, apr_time_t ends,
                                 apr_pool_t *pool)
{
    halves->cookie = wsag_random_hex(HALF_BYTES, pool);
    halves->header = wsag_random_hex(HALF_BYTES, pool);
    const char *secret = wsag_session_secret(*halves, pool);
    login_t login = {{digest_of(secret, pool), digest_of(wsag_trim(token, pool), pool), ends}, now};
    return wsag_store_transact(store, add_session, &login);
}

static wsag_error_t *remove_session(void *digest, wsag_db_t *db)
{
    return wsag_store_remove_session(db, digest);
}

wsag_error_t *wsag_session_end(wsag_store_t *store, const char *secret, apr_pool_t *scratch_pool)
{
    return wsag_store_transact(store, remove_session, digest_of(secret, scratch_pool));
}

static wsag_error_t *has_ended(void)
{
    return wsag_errorf(WSAG_ERR_UNAUTHENTICATED, "the session has ended; log in again");
}

wsag_error_t *wsag_session_find(wsag_session_t **session, wsag_db_t *db, const char *secret,
                                apr_time_t now, apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_session(session, db, digest_of(secret, pool), pool));
    return *session && now < (*session)->ends ? NULL : has_ended();
}

wsag_error_t *wsag_session_user(wsag_user_t **user, wsag_db_t *db, const char *secret,
                                apr_time_t now, apr_pool_t *pool)
{
    wsag_session_t *session;
    WSAG_TRY(wsag_session_find(&session, db, secret, now, pool));
    WSAG_TRY(wsag_store_credential_holder(user, db, WSAG_CREDENTIAL_TOKEN, session->token, pool));
    return *user ? NULL : has_ended();
}

const char *wsag_session_secret(wsag_session_halves_t halves, apr_pool_t *pool)
{
    return apr_pstrcat(pool, halves.cookie, ";", halves.header ? halves.header : "", NULL);
}
