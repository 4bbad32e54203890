#include "auth/signers.h"

#include <apr_lib.h>

#include "base/clock.h"
#include "base/letters.h"
#include "store/trail.h"

enum {
    MOST_IN_USE = 20,
    MOST_EVER = 500,
    LARGEST_CERTIFICATE = 16 * 1024
};

typedef struct change_t {
    wsag_signer_registration_t *registration;
    wsag_signer_t *added;
    const char *prefix;
} change_t;

static wsag_error_t *check_current(const X509 *certificate, apr_time_t now)
{
    return wsag_x509_is_current(certificate, now)
               ? NULL
               : wsag_errorf(WSAG_ERR_SIGNATURE,
                             "the signer's certificate has expired or is not valid yet");
}

static wsag_error_t *check_kept(const wsag_signer_t *signer, apr_pool_t *pool)
{
    if (!signer->withdrawn)
        return NULL;
    return wsag_errorf(WSAG_ERR_SIGNATURE,
                       "the signer %.16s was withdrawn at %s; 'wsag signer new' makes another",
                       signer->fingerprint, wsag_time_format(signer->withdrawn, pool));
}

static wsag_error_t *add(void *argument, wsag_db_t *db)
{
    const change_t *change = argument;
    wsag_signer_registration_t *registration = change->registration;
    apr_array_header_t *signers;
    int in_use = 0;
    WSAG_TRY(wsag_store_signers(&signers, db, registration->user, registration->pool));
    for (int i = 0; i < signers->nelts; i++) {
        wsag_signer_t *signer = registration->signer = &APR_ARRAY_IDX(signers, i, wsag_signer_t);
        if (wsag_same(signer->fingerprint, change->added->fingerprint))
            return check_kept(signer, registration->pool);
        in_use += !signer->withdrawn && signer->expires > registration->now;
    }
    if (in_use >= MOST_IN_USE || signers->nelts >= MOST_EVER)
        return wsag_errorf(WSAG_ERR_LIMIT,
                           "a user has at most %d signers at a time, and %d with those that are "
                           "withdrawn or expired",
                           MOST_IN_USE, MOST_EVER);
    wsag_store_note(db, "fingerprint", change->added->fingerprint);
    registration->signer = change->added;
    return wsag_store_add_signer(db, change->added);
}

wsag_error_t *wsag_signer_add(wsag_signer_registration_t *registration, wsag_store_t *store,
                              const X509 *certificate)
{
    apr_pool_t *pool = registration->pool;
    WSAG_TRY(check_current(certificate, registration->now));
    wsag_signer_t *signer = WSAG_NEW(pool, wsag_signer_t);
    *signer = (wsag_signer_t){
        .holder = registration->user->key,
        .fingerprint = wsag_x509_fingerprint(certificate, pool),
        .subject = wsag_x509_subject(certificate, pool),
        .certificate = wsag_x509_pem(certificate, pool),
        .added = registration->now,
        .expires = wsag_x509_time(X509_get0_notAfter(certificate)),
    };
    if (strlen(signer->certificate) > LARGEST_CERTIFICATE)
        return wsag_errorf(WSAG_ERR_LIMIT, "a certificate has at most %d bytes",
                           LARGEST_CERTIFICATE);
    return wsag_store_transact(store, add, &(change_t){registration, signer, NULL});
}

static wsag_error_t *withdraw(void *argument, wsag_db_t *db)
{
    const change_t *change = argument;
    wsag_signer_registration_t *registration = change->registration;
    apr_array_header_t *signers;
    int found = 0;
    WSAG_TRY(wsag_store_signers(&signers, db, registration->user, registration->pool));
    for (int i = 0; i < signers->nelts && *change->prefix; i++) {
        wsag_signer_t *signer = &APR_ARRAY_IDX(signers, i, wsag_signer_t);
        if (wsag_starts_with(signer->fingerprint, change->prefix)) {
            registration->signer = signer;
            found++;
        }
    }
    if (found != 1)
        return wsag_errorf(found ? WSAG_ERR_INVALID : WSAG_ERR_NOT_FOUND,
                           "%s has %s signer whose fingerprint starts with '%s'",
                           registration->user->name, found ? "more than one" : "no",
                           wsag_printable(change->prefix, 80, registration->pool));
    if (registration->signer->withdrawn)
        return NULL;
    registration->signer->withdrawn = registration->now;
    return wsag_store_update_signer(db, registration->signer);
}

wsag_error_t *wsag_signer_withdraw(wsag_signer_registration_t *registration, wsag_store_t *store,
                                   const char *fingerprint)
{
    char *prefix = apr_pcalloc(registration->pool, strlen(fingerprint) + 1), *end = prefix;
    for (; *fingerprint; fingerprint++) {
        if (*fingerprint != ':' && !apr_isspace(*fingerprint))
            *end++ = (char)apr_tolower(*fingerprint);
    }
    return wsag_store_transact(store, withdraw, &(change_t){registration, NULL, prefix});
}

wsag_error_t *wsag_signer_check(wsag_db_t *db, const wsag_user_t *user, const X509 *certificate,
                                apr_time_t now, apr_pool_t *scratch_pool)
{
    const char *fingerprint = wsag_x509_fingerprint(certificate, scratch_pool);
    wsag_signer_t *signer;
    WSAG_TRY(wsag_store_signer(&signer, db, user, fingerprint, scratch_pool));
    if (!signer)
        return wsag_errorf(WSAG_ERR_SIGNATURE,
                           "the signer %.16s is not registered for %s; see 'wsag signer'",
                           fingerprint, user->name);
    WSAG_TRY(check_kept(signer, scratch_pool));
    return check_current(certificate, now);
}
