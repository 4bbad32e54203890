#include "auction/statement.h"

#include <stdarg.h>

#include <openssl/err.h>

#include "base/random.h"

const char *wsag_says_text(const json_t *value, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(1024, pool);
    wsag_json_write(text, value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return text->data;
}

const char *wsag_says_digest(const json_t *says, apr_pool_t *pool)
{
    const char *text = wsag_says_text(says, pool);
    return wsag_digest(text, strlen(text), pool);
}

/* The label keeps this apart from all else that the key signs, and the fingerprint keeps another
 * certificate for the same key from taking this one's place. */
static const char *signed_line(const wsag_signed_statement_t *statement, apr_pool_t *pool)
{
    return apr_psprintf(pool, "wsag-statement-1 %s %s",
                        wsag_x509_fingerprint(statement->signer, pool), statement->digest);
}

wsag_error_t *wsag_statement_sign(wsag_signed_statement_t *statement, json_t *says,
                                  const wsag_keypair_t *signer, apr_pool_t *pool)
{
    if (!says)
        return wsag_errorf(WSAG_ERR_INVALID, "a statement's text must be UTF-8");
    *statement =
        (wsag_signed_statement_t){NULL, says, wsag_says_digest(says, pool), signer->certificate};
    const char *line = signed_line(statement, pool);
    size_t size = (size_t)EVP_PKEY_get_size(signer->key);
    unsigned char *signature = apr_palloc(pool, size);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool done =
        context && EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, signer->key) == 1 &&
        EVP_DigestSign(context, signature, &size, (const unsigned char *)line, strlen(line)) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    if (!done)
        return wsag_errorf(WSAG_ERR_SYSTEM, "OpenSSL cannot sign the statement");
    const wsag_text_t *der = wsag_x509_encode(signer->certificate, pool);
    statement->whole =
        wsag_json_keep(json_pack("{sO ss ss}", "says", says, "certificate",
                                 wsag_base64_encode(der->data, der->size, pool), "signature",
                                 wsag_base64_encode(signature, size, pool)),
                       pool);
    return NULL;
}

static bool signature_holds(const wsag_signed_statement_t *statement, const wsag_text_t *signature,
                            apr_pool_t *pool)
{
    const char *line = signed_line(statement, pool);
    EVP_PKEY *key = X509_get0_pubkey(statement->signer);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool holds = context && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
                 EVP_DigestVerify(context, (const unsigned char *)signature->data, signature->size,
                                  (const unsigned char *)line, strlen(line)) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return holds;
}

wsag_error_t *wsag_statement_check(wsag_signed_statement_t *statement, json_t *whole,
                                   const char *kind, apr_pool_t *pool)
{
    const char *certificate, *signature;
    *statement = (wsag_signed_statement_t){.whole = whole};
    WSAG_TRY(
        wsag_error_wrapf(wsag_says_unpack(whole, "{so ss ss}", "says", &statement->says,
                                          "certificate", &certificate, "signature", &signature),
                         "this is not a signed statement"));
    const char *found = json_string_value(json_object_get(statement->says, "kind"));
    if (!found || (kind && !wsag_same(found, kind)))
        return wsag_errorf(WSAG_ERR_INVALID, "the statement's kind is '%s', and not %s",
                           wsag_printable(found ? found : "", 40, pool), kind ? kind : "known");

    const wsag_text_t *der = wsag_base64_decode(certificate, pool);
    statement->signer = der ? wsag_x509_decode(der->data, der->size, pool) : NULL;
    if (!statement->signer)
        return wsag_errorf(WSAG_ERR_SIGNATURE, "the signer's certificate cannot be read");
    WSAG_TRY(wsag_xmldsig_check_key(statement->signer));
    statement->digest = wsag_says_digest(statement->says, pool);
    const wsag_text_t *bytes = wsag_base64_decode(signature, pool);
    if (!bytes || !signature_holds(statement, bytes, pool))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "the signature does not match: what it covers has "
                                               "been altered, or another key made it");
    return NULL;
}

wsag_error_t *wsag_says_parse(json_t **value, const char *text, apr_pool_t *pool)
{
    json_error_t problem;
    *value = wsag_json_keep(json_loads(text, JSON_REJECT_DUPLICATES, &problem), pool);
    if (!*value)
        return wsag_errorf(WSAG_ERR_MALFORMED, "line %d, column %d: this is not JSON: %s",
                           problem.line, problem.column, wsag_printable(problem.text, 160, pool));
    return NULL;
}

wsag_error_t *wsag_statement_read(wsag_signed_statement_t *statement, const char *text,
                                  const char *kind, apr_pool_t *pool)
{
    json_t *whole;
    WSAG_TRY(wsag_says_parse(&whole, text, pool));
    return wsag_statement_check(statement, whole, kind, pool);
}

const char *wsag_statement_text(const wsag_signed_statement_t *statement, apr_pool_t *pool)
{
    return wsag_says_text(statement->whole, pool);
}

wsag_error_t *wsag_says_unpack(json_t *says, const char *format, ...)
{
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(says, &problem, JSON_STRICT, format, arguments);
    va_end(arguments);
    if (!status)
        return NULL;
    /* It can quote a member's name. */
    for (char *letter = problem.text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    return wsag_errorf(WSAG_ERR_INVALID, "%s", problem.text);
}
