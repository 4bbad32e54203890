/* A statement is a JSON object with somebody's signature:
 *
 *     {"says": {"kind": KIND, ...}, "certificate": BASE64, "signature": BASE64}
 *
 * What is signed is the compact form of `says` with sorted keys, so layout does not matter.
 * Statements may hold statements. All JSON here lasts as long as the pool that is passed. */
#ifndef WSAG_AUCTION_STATEMENT_H
#define WSAG_AUCTION_STATEMENT_H

#include <jansson.h>

#include "base/json.h"
#include "signing/xmldsig.h"

typedef struct wsag_signed_statement_t {
    json_t *whole;
    json_t *says;
    const char *digest; /* of `says`: what other statements call this one */
    X509 *signer;       /* whether to trust it is for the caller to say */
} wsag_signed_statement_t;

/** Fails with WSAG_ERR_MALFORMED, also for a member that is given twice. */
wsag_error_t *wsag_says_parse(json_t **value, const char *text, apr_pool_t *pool);

/** A value's canonical form, which is one line. */
const char *wsag_says_text(const json_t *value, apr_pool_t *pool);

/** The SHA-256 of a value's canonical form, in hexadecimal. */
const char *wsag_says_digest(const json_t *says, apr_pool_t *pool);

/** `says` has a "kind", and is not taken over. */
wsag_error_t *wsag_statement_sign(wsag_signed_statement_t *statement, json_t *says,
                                  const wsag_keypair_t *signer, apr_pool_t *pool);

/** Fails with WSAG_ERR_INVALID unless `whole` is a statement of `kind` (of any, for NULL), and with
 * WSAG_ERR_SIGNATURE unless its signature holds. */
wsag_error_t *wsag_statement_check(wsag_signed_statement_t *statement, json_t *whole,
                                   const char *kind, apr_pool_t *pool);

/** The same for a text. Fails with WSAG_ERR_MALFORMED if it is not JSON. */
wsag_error_t *wsag_statement_read(wsag_signed_statement_t *statement, const char *text,
                                  const char *kind, apr_pool_t *pool);

/** On one line. */
const char *wsag_statement_text(const wsag_signed_statement_t *statement, apr_pool_t *pool);

/** json_unpack, which must account for every member. Fails with WSAG_ERR_INVALID. */
wsag_error_t *wsag_says_unpack(json_t *says, const char *format, ...);

#endif
