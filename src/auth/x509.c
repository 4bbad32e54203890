#include "auth/x509.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/random.h"

static void free_chain(void *chain)
{
    sk_X509_pop_free(chain, X509_free);
}

static void free_certificate(void *certificate)
{
    X509_free(certificate);
}

static void free_key(void *key)
{
    EVP_PKEY_free(key);
}

wsag_chain_t *wsag_chain_make(apr_pool_t *pool)
{
    wsag_chain_t *chain = sk_X509_new_null();
    wsag_pool_own(pool, chain, free_chain);
    return chain;
}

/* OpenSSL takes such a text for one line. */
static wsag_error_t *check_line_ends(const char *pem, const char *what)
{
    const char *end = strstr(pem, "-----\r");
    return end && !strchr("\r\n", end[strlen("-----\r")])
               ? wsag_errorf(WSAG_ERR_INVALID,
                             "the lines of %s end with CR alone; save it with LF or CR LF", what)
               : NULL;
}

wsag_error_t *wsag_chain_read(wsag_chain_t **chain, const char *pem, const char *what,
                              apr_pool_t *pool)
{
    *chain = wsag_chain_make(pool);
    WSAG_TRY(check_line_ends(pem, what));
    BIO *input = BIO_new_mem_buf(pem, -1);
    for (X509 *certificate; (certificate = PEM_read_bio_X509(input, NULL, NULL, ""));)
        sk_X509_push(*chain, certificate);
    bool ended = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    BIO_free(input);
    ERR_clear_error();
    if (!ended)
        return wsag_errorf(WSAG_ERR_INVALID, "%s holds a damaged certificate", what);
    return sk_X509_num(*chain) > 0
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID, "%s is not in PEM form, or holds no certificate",
                             what);
}

wsag_error_t *wsag_x509_read(X509 **certificate, const char *pem, const char *what,
                             apr_pool_t *pool)
{
    wsag_chain_t *chain;
    wsag_error_t *err = wsag_chain_read(&chain, pem, what, pool);
    *certificate = sk_X509_value(chain, 0);
    return err;
}

X509 *wsag_x509_decode(const void *der, size_t size, apr_pool_t *pool)
{
    const unsigned char *rest = der;
    X509 *certificate = d2i_X509(NULL, &rest, (long)size);
    wsag_pool_own(pool, certificate, free_certificate);
    ERR_clear_error();
    return rest == (const unsigned char *)der + size ? certificate : NULL;
}

wsag_text_t *wsag_x509_encode(const X509 *certificate, apr_pool_t *pool)
{
    unsigned char *der = NULL;
    int size = i2d_X509(certificate, &der);
    wsag_text_t *bytes = wsag_text_make(0, pool);
    if (size > 0)
        wsag_text_add_bytes(bytes, (const char *)der, (size_t)size);
    OPENSSL_free(der);
    return bytes;
}

wsag_error_t *wsag_key_read(EVP_PKEY **key, const X509 *certificate, const char *pem,
                            const char *what, apr_pool_t *pool)
{
    WSAG_TRY(check_line_ends(pem, what));
    BIO *input = BIO_new_mem_buf(pem, -1);
    *key = PEM_read_bio_PrivateKey(input, NULL, NULL, "");
    wsag_pool_own(pool, *key, free_key);
    bool matches = *key && X509_check_private_key(certificate, *key);
    BIO_free(input);
    ERR_clear_error();
    return matches ? NULL
                   : wsag_errorf(WSAG_ERR_INVALID,
                                 "%s does not hold the certificate's key, in PEM form and not "
                                 "encrypted",
                                 what);
}

static const char *take_text(BIO *output, apr_pool_t *pool)
{
    char *bytes = NULL;
    size_t size = (size_t)BIO_get_mem_data(output, &bytes);
    const char *text = size ? apr_pstrmemdup(pool, bytes, size) : NULL;
    BIO_free(output);
    return text;
}

const char *wsag_x509_pem(const X509 *certificate, apr_pool_t *pool)
{
    BIO *output = BIO_new(BIO_s_mem());
    PEM_write_bio_X509(output, certificate);
    return take_text(output, pool);
}

const char *wsag_key_pem(const EVP_PKEY *key, apr_pool_t *pool)
{
    BIO *output = BIO_new(BIO_s_mem());
    PEM_write_bio_PrivateKey(output, key, NULL, NULL, 0, NULL, NULL);
    return take_text(output, pool);
}

const char *wsag_x509_fingerprint(const X509 *certificate, apr_pool_t *pool)
{
    const wsag_text_t *der = wsag_x509_encode(certificate, pool);
    return wsag_digest(der->data, der->size, pool);
}

const char *wsag_x509_subject(const X509 *certificate, apr_pool_t *pool)
{
    char *written = X509_NAME_oneline(X509_get_subject_name(certificate), NULL, 0);
    const char *subject = apr_pstrdup(pool, written ? written : "");
    OPENSSL_free(written);
    return subject;
}

apr_time_t wsag_x509_time(const ASN1_TIME *time)
{
    struct tm parts;
    return time && ASN1_TIME_to_tm(time, &parts) ? apr_time_from_sec(timegm(&parts)) : 0;
}

bool wsag_x509_is_current(const X509 *certificate, apr_time_t now)
{
    return wsag_x509_time(X509_get0_notBefore(certificate)) <= now &&
           now < wsag_x509_time(X509_get0_notAfter(certificate));
}

const char *wsag_base64_encode(const void *bytes, size_t size, apr_pool_t *pool)
{
    unsigned char *text = apr_palloc(pool, (size + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(text, bytes, (int)size);
    return (const char *)text;
}

wsag_text_t *wsag_base64_decode(const char *text, apr_pool_t *pool)
{
    int length = (int)strlen(text), size = 0, last = 0;
    unsigned char *bytes = apr_palloc(pool, (size_t)length + 1);
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    EVP_DecodeInit(decoder);
    /* To OpenSSL a dash ends the text. */
    bool decoded =
        !strchr(text, '-') &&
        EVP_DecodeUpdate(decoder, bytes, &size, (const unsigned char *)text, length) >= 0 &&
        EVP_DecodeFinal(decoder, bytes + size, &last) >= 0;
    EVP_ENCODE_CTX_free(decoder);
    if (!decoded)
        return NULL;
    wsag_text_t *result = wsag_text_make((size_t)length, pool);
    wsag_text_add_bytes(result, (const char *)bytes, (size_t)size + (size_t)last);
    return result;
}
