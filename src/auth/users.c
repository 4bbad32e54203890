#include "auth/users.h"

#include <strings.h>

#include <apr_lib.h>

#include "auth/mapfile.h"
#include "auth/sessions.h"
#include "auth/x509.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "store/trail.h"

enum {
    TOKEN_BYTES = 24,
    LONGEST_NAME = 64
};

static wsag_error_t *authenticate_token(wsag_user_t **user, wsag_db_t *db,
                                        const wsag_credentials_t *credentials, apr_pool_t *pool)
{
    /* A token is random, so a fast hash is enough, and how long the look-up takes tells nothing. */
    const char *token = wsag_trim(credentials->token, pool);
    WSAG_TRY(wsag_store_credential_holder(user, db, WSAG_CREDENTIAL_TOKEN,
                                          wsag_digest(token, strlen(token), pool), pool));
    if (!*user || strcasecmp((*user)->name, credentials->name) != 0)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED, "wrong user name or token");
    return NULL;
}

static wsag_error_t *authenticate_certificate(wsag_user_t **user, wsag_db_t *db,
                                              const wsag_credentials_t *credentials, apr_time_t now,
                                              apr_pool_t *pool)
{
    const unsigned char *der = credentials->certificate;
    WSAG_TRY(wsag_store_credential_holder(user, db, WSAG_CREDENTIAL_CERTIFICATE,
                                          wsag_digest(der, credentials->certificate_size, pool),
                                          pool));
    if (!*user)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED, "the client certificate is no user's here%s",
                           credentials->grid ? ", and the site does not trust its authority" : "");
    const X509 *certificate = wsag_x509_decode(der, credentials->certificate_size, pool);
    bool current = certificate && wsag_x509_is_current(certificate, now);
    return current ? NULL
                   : wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                                 "the client certificate has expired or is not valid yet");
}

static wsag_error_t *not_a_user(const wsag_holder_t *holder, apr_pool_t *pool)
{
    if (!holder->user)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED, "%.300s is not in the site's grid-mapfile",
                           holder->subject);
    return wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                       "the site's grid-mapfile makes you '%s', who is no user here%s",
                       wsag_printable(holder->user, 80, pool),
                       *holder->user == '.' ? "; pool accounts are not leased" : "");
}

static wsag_error_t *authenticate_chain(wsag_user_t **user, wsag_db_t *db,
                                        const wsag_credentials_t *credentials, apr_time_t now,
                                        apr_pool_t *pool)
{
    const wsag_holder_t *holder = credentials->holder;
    if (!holder)
        WSAG_TRY(wsag_grid_verify(&holder, credentials->grid, credentials->chain, now, pool));
    if (!holder->subject)
        return authenticate_certificate(user, db, credentials, now, pool);
    WSAG_TRY(wsag_store_credential_holder(user, db, WSAG_CREDENTIAL_CERTIFICATE,
                                          holder->fingerprint, pool));
    if (!*user && holder->user)
        WSAG_TRY(wsag_store_user(user, db, holder->user, pool));
    if (!*user)
        return not_a_user(holder, pool);
    (*user)->subject = holder->subject;
    (*user)->attributes = holder->attributes;
    (*user)->role = holder->role;
    if (holder->group)
        (*user)->affiliation = holder->group;
    return NULL;
}

bool wsag_credentials_take_time(const wsag_credentials_t *credentials)
{
    return credentials->grid && !credentials->holder;
}

wsag_error_t *wsag_authenticate(wsag_user_t **user, wsag_db_t *db,
                                const wsag_credentials_t *credentials, apr_time_t now,
                                apr_pool_t *pool)
{
    if (credentials->token)
        return authenticate_token(user, db, credentials, pool);
    if (credentials->session)
        return wsag_session_user(user, db, credentials->session, now, pool);
    if (credentials->grid)
        return authenticate_chain(user, db, credentials, now, pool);
    if (credentials->certificate)
        return authenticate_certificate(user, db, credentials, now, pool);
    return wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                       "no credentials: send a user name and token by HTTP Basic or as a "
                       "WS-Security UsernameToken, or use a client certificate");
}

wsag_error_t *wsag_check_standing(const wsag_user_t *user, bool by_token, apr_time_t now,
                                  apr_pool_t *scratch_pool)
{
    if (user->revoked)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                           "the access of %s was revoked at %s; ask an administrator", user->name,
                           wsag_time_format(user->revoked, scratch_pool));
    if (by_token && user->expires && now >= user->expires)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                           "the token of %s expired at %s; ask an administrator for a new one",
                           user->name, wsag_time_format(user->expires, scratch_pool));
    return NULL;
}

wsag_error_t *wsag_check_membership(const wsag_user_t *user, const char *pattern,
                                    apr_pool_t *scratch_pool)
{
    if (!pattern || user->admin)
        return NULL;
    for (char *rest = apr_pstrdup(scratch_pool, user->attributes); rest;) {
        const char *attribute = strsep(&rest, "\n");
        if (*attribute &&
            wsag_fqan_matches(wsag_fqan_shorten(pattern, scratch_pool), attribute, scratch_pool))
            return NULL;
    }
    return wsag_errorf(WSAG_ERR_FORBIDDEN,
                       "auctions here are for members of %s, and %s has shown no VOMS proxy with "
                       "that attribute",
                       pattern, user->name);
}

typedef struct enrolment_t {
    wsag_user_t *user;
    const char *token;
    const char *certificate_digest;
    apr_pool_t *pool;
} enrolment_t;

const char *wsag_new_token(apr_pool_t *pool)
{
    return wsag_random_hex(TOKEN_BYTES, pool);
}

bool wsag_token_looks_issued(const char *token, apr_pool_t *scratch_pool)
{
    token = wsag_trim(token, scratch_pool);
    size_t digits = strspn(token, "0123456789abcdef");
    return digits == (size_t)2 * TOKEN_BYTES && !token[digits];
}

static wsag_error_t *issue_token(const enrolment_t *enrolment, wsag_db_t *db)
{
    const char *token = enrolment->token;
    const char *digest = wsag_digest(token, strlen(token), enrolment->pool);
    wsag_user_t *holder;
    /* Writing nothing lets a site start with a full disk. */
    WSAG_TRY(
        wsag_store_credential_holder(&holder, db, WSAG_CREDENTIAL_TOKEN, digest, enrolment->pool));
    if (holder && holder->key == enrolment->user->key)
        return NULL;
    wsag_store_note(db, "token", "new");
    return wsag_store_set_credential(db, enrolment->user, WSAG_CREDENTIAL_TOKEN, digest);
}

static wsag_error_t *explain_conflict(wsag_error_t *err, const char *what)
{
    if (!err || err->code != WSAG_ERR_CONFLICT)
        return err;
    wsag_error_clear(err);
    return wsag_errorf(WSAG_ERR_CONFLICT, "there is already a user with that %s", what);
}

static wsag_error_t *enrol(void *argument, wsag_db_t *db)
{
    enrolment_t *enrolment = argument;
    WSAG_TRY(explain_conflict(wsag_store_add_user(db, enrolment->user), "name"));
    if (enrolment->certificate_digest)
        WSAG_TRY(explain_conflict(wsag_store_set_credential(db, enrolment->user,
                                                            WSAG_CREDENTIAL_CERTIFICATE,
                                                            enrolment->certificate_digest),
                                  "certificate"));
    return issue_token(enrolment, db);
}

wsag_error_t *wsag_check_name(const char *name, const char *what, apr_pool_t *scratch_pool)
{
    size_t size = 0;
    while (apr_isalnum(name[size]) || (size && name[size] && strchr("._@-", name[size])))
        size++;
    if (size > 0 && size <= LONGEST_NAME && !name[size])
        return NULL;
    return wsag_errorf(WSAG_ERR_INVALID,
                       "'%s' cannot name a %s: start with a letter or digit, and use at most "
                       "%d of those and . _ @ -",
                       wsag_printable(name, 80, scratch_pool), what, LONGEST_NAME);
}

wsag_error_t *wsag_user_add(const char **token, wsag_store_t *store, wsag_user_t *user,
                            const char *certificate, apr_pool_t *pool)
{
    WSAG_TRY(wsag_check_name(user->name, "user", pool));
    enrolment_t enrolment = {.user = user, .token = wsag_new_token(pool), .pool = pool};
    if (certificate) {
        X509 *parsed;
        WSAG_TRY(wsag_x509_read(&parsed, certificate, "the certificate", pool));
        enrolment.certificate_digest = wsag_x509_fingerprint(parsed, pool);
    }
    WSAG_TRY(wsag_error_wrapf(wsag_store_transact(store, enrol, &enrolment), "cannot add %s",
                              user->name));
    *token = enrolment.token;
    return NULL;
}

static wsag_error_t *find_user(wsag_user_t **user, wsag_db_t *db, const char *name,
                               apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_user(user, db, name, pool));
    return *user ? NULL
                 : wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no user '%s'",
                               wsag_printable(name, 80, pool));
}

/* Or whoever holds a token could keep it alive for ever. */
static wsag_error_t *keep_within_term(wsag_reset_t *reset, const wsag_user_t *user,
                                      apr_pool_t *pool)
{
    WSAG_TRY(wsag_check_standing(user, true, reset->now, pool));
    if (user->expires && (!reset->expires || reset->expires > user->expires))
        reset->expires = user->expires;
    return NULL;
}

typedef struct change_t {
    wsag_reset_t *reset;
    apr_pool_t *pool;
} change_t;

static wsag_error_t *reissue(void *argument, wsag_db_t *db)
{
    const change_t *change = argument;
    wsag_reset_t *reset = change->reset;
    wsag_user_t *user;
    WSAG_TRY(find_user(&user, db, reset->name, change->pool));
    if (reset->within_term)
        WSAG_TRY(keep_within_term(reset, user, change->pool));
    if (user->revoked || user->expires != reset->expires) {
        user->revoked = 0;
        user->expires = reset->expires;
        WSAG_TRY(wsag_store_update_user(db, user));
    }
    return issue_token(&(enrolment_t){user, reset->token, NULL, change->pool}, db);
}

wsag_error_t *wsag_user_reset(wsag_store_t *store, wsag_reset_t *reset, apr_pool_t *pool)
{
    reset->token = wsag_trim(reset->token, pool);
    if (strlen(reset->token) < TOKEN_BYTES)
        return wsag_errorf(WSAG_ERR_INVALID, "a token needs at least %d characters", TOKEN_BYTES);
    return wsag_store_transact(store, reissue, &(change_t){reset, pool});
}

typedef struct revocation_t {
    const char *name;
    apr_time_t now;
    apr_pool_t *pool;
} revocation_t;

static wsag_error_t *shut_out(void *argument, wsag_db_t *db)
{
    const revocation_t *revocation = argument;
    wsag_user_t *user;
    WSAG_TRY(find_user(&user, db, revocation->name, revocation->pool));
    if (user->revoked)
        return NULL;
    user->revoked = revocation->now;
    return wsag_store_update_user(db, user);
}

wsag_error_t *wsag_user_revoke(wsag_store_t *store, const char *name, apr_time_t now,
                               apr_pool_t *scratch_pool)
{
    return wsag_store_transact(store, shut_out, &(revocation_t){name, now, scratch_pool});
}
