/* Registering and withdrawing the certificates with which a user signs offers. */
#ifndef WSAG_AUTH_SIGNERS_H
#define WSAG_AUTH_SIGNERS_H

#include "auth/x509.h"
#include "store/signers.h"

typedef struct wsag_signer_registration_t {
    const wsag_user_t *user;
    apr_time_t now;
    wsag_signer_t *signer; /* the result */
    apr_pool_t *pool;
} wsag_signer_registration_t;

/* These wait for the commit, and doing either twice changes nothing. */

wsag_error_t *wsag_signer_add(wsag_signer_registration_t *registration, wsag_store_t *store,
                              const X509 *certificate);

/** `fingerprint` may be a unique prefix, in either case and with colons. It is for good. */
wsag_error_t *wsag_signer_withdraw(wsag_signer_registration_t *registration, wsag_store_t *store,
                                   const char *fingerprint);

/** Fails with WSAG_ERR_SIGNATURE unless `user` may sign with that certificate now. */
wsag_error_t *wsag_signer_check(wsag_db_t *db, const wsag_user_t *user, const X509 *certificate,
                                apr_time_t now, apr_pool_t *scratch_pool);

#endif
