#include "client/connection.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include <libxml/uri.h>
#include <openssl/x509v3.h>

#include "auth/x509.h"
#include "base/file.h"
#include "base/letters.h"
#include "base/namespaces.h"
#include "gen/soap11.h"

enum {
    DEFAULT_TIMEOUT = 60,
    DEFAULT_PATIENCE = 10,
    LONGEST_TIMEOUT = 24 * 60 * 60,
    LONGEST_CREDENTIALS = 190, /* gSOAP encodes them in a fixed buffer */
    LARGEST_PEM = 16 * 1024 * 1024,
    LARGEST_REPLY = 64 * 1024 * 1024,
};

static void free_uri(void *uri)
{
    xmlFreeURI(uri);
}

static bool is_host(const char *host)
{
    const char *allowed =
        *host == '[' ? "[]:.0123456789abcdef" : "abcdefghijklmnopqrstuvwxyz0123456789.-_";
    return *host && !host[strspn(host, allowed)];
}

wsag_error_t *wsag_connection_split(const char **site, const char **path, const char *address,
                                    apr_pool_t *pool)
{
    xmlURI *uri = xmlParseURI(wsag_trim(address, pool));
    wsag_pool_own(pool, uri, free_uri);
    if (uri && uri->user)
        return wsag_errorf(WSAG_ERR_INVALID, "an address cannot hold a name or a token");
    char *host = wsag_lower(apr_pstrdup(pool, uri && uri->server ? uri->server : ""));
    if (!uri || !uri->scheme || strcasecmp(uri->scheme, "https") != 0 || !is_host(host) ||
        uri->port > UINT16_MAX)
        return wsag_errorf(WSAG_ERR_INVALID, "'%.200s' is not an address like https://HOST:PORT",
                           address);
    *site = apr_psprintf(pool, "https://%s:%d", host, uri->port > 0 ? uri->port : 443);
    *path = apr_pstrdup(pool, uri->path ? uri->path : "");
    return NULL;
}

static int note_distrust(int trusted, X509_STORE_CTX *store)
{
    const SSL *ssl = X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx());
    wsag_client_t *client = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    if (client->pinned && X509_cmp(client->pinned, X509_STORE_CTX_get0_cert(store)) == 0) {
        X509_STORE_CTX_set_error(store, X509_V_OK);
        return true;
    }
    if (!trusted)
        client->distrust = X509_STORE_CTX_get_error(store);
    return trusted;
}

/* OpenSSL does not say why it has refused a file. */
static wsag_error_t *explain_refusal(const char *path)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_text_t *pem;
    wsag_chain_t *chain;
    wsag_error_t *err = wsag_file_read(&pem, path, LARGEST_PEM, pool);
    err = err ? err : wsag_chain_read(&chain, pem->data, path, pool);
    apr_pool_destroy(pool);
    return err ? err : wsag_errorf(WSAG_ERR_INVALID, "%s holds no usable certificate", path);
}

/* OpenSSL checks the name: gSOAP's own check lets a wildcard span labels, and takes a common name
 * where the alternative names do not match. */
static wsag_error_t *set_up_tls(wsag_client_t *client, const char *ca_file)
{
    struct soap *soap = client->soap;
    unsigned short flags = SOAP_SSL_REQUIRE_SERVER_AUTHENTICATION | SOAP_SSL_SKIP_HOST_CHECK |
                           SOAP_TLSv1_2 | SOAP_TLSv1_3 |
                           (ca_file ? SOAP_SSL_NO_DEFAULT_CA_PATH : 0);
    if (ca_file && access(ca_file, R_OK) < 0)
        return wsag_error_system(errno, "cannot read %s", ca_file);
    soap->fsslverify = note_distrust;
    if (soap_ssl_client_context(soap, flags, NULL, NULL, ca_file, NULL, NULL))
        return ca_file ? explain_refusal(ca_file)
                       : wsag_errorf(
                             WSAG_ERR_INVALID,
                             "the system's list of authorities holds no certificate in PEM form");
    SSL_CTX_set_app_data(soap->ctx, client);
    SSL_CTX_set_quiet_shutdown(soap->ctx, 1); /* or closing waits for a site that has hung */
    soap_set_endpoint(soap, client->site);
    X509_VERIFY_PARAM *expected = SSL_CTX_get0_param(soap->ctx);
    if (!X509_VERIFY_PARAM_set1_ip_asc(expected, soap->host) &&
        !X509_VERIFY_PARAM_set1_host(expected, soap->host, 0))
        return wsag_errorf(WSAG_ERR_SYSTEM, "cannot set up TLS for %s", client->site);
    return NULL;
}

static wsag_error_t *load_certificate(SSL_CTX *context, const char *certificate, const char *key)
{
    if (access(certificate, R_OK) < 0)
        return wsag_error_system(errno, "cannot read %s", certificate);
    if (access(key, R_OK) < 0)
        return wsag_error_system(errno, "cannot read %s", key);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* or OpenSSL asks at the terminal */
    if (!SSL_CTX_use_certificate_chain_file(context, certificate))
        return explain_refusal(certificate);
    if (!SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "%s does not hold the certificate's key, in PEM form and not encrypted",
                           key);
    return NULL;
}

static int keep_body(struct soap *soap, const char *bytes, size_t size)
{
    wsag_client_t *client = soap->user;
    wsag_text_add_bytes(client->reply, bytes, size);
    return client->reply->size > LARGEST_REPLY ? SOAP_LENGTH : SOAP_OK;
}

static int parse_http(struct soap *soap)
{
    wsag_client_t *client = soap->user;
    fcntl(soap->socket, F_SETFD, FD_CLOEXEC);
    int status = client->parse_http(soap);
    soap->fpreparerecv = keep_body;
    return status;
}

static int parse_header(struct soap *soap, const char *name, const char *value)
{
    wsag_client_t *client = soap->user;
    if (strcasecmp(name, "Retry-After") == 0)
        client->retry_after = (int)WSAG_MIN(strtoul(value, NULL, 10), LONGEST_TIMEOUT);
    return client->parse_header(soap, name, value);
}

static void free_soap(void *soap)
{
    soap_end(soap);
    soap_free(soap);
}

static wsag_error_t *take_credentials(wsag_client_t *client, const char *user, const char *token)
{
    client->user = apr_pstrdup(client->pool, user ? wsag_trim(user, client->pool) : "");
    client->token = apr_pstrdup(client->pool, token ? wsag_trim(token, client->pool) : "");
    if (!*client->user || !*client->token)
        return wsag_errorf(WSAG_ERR_INVALID, "the %s is empty", *client->user ? "token" : "user");
    if (strchr(client->user, ':'))
        return wsag_errorf(WSAG_ERR_INVALID, "a user's name cannot hold ':'");
    if (strlen(client->user) + strlen(client->token) > LONGEST_CREDENTIALS)
        return wsag_errorf(WSAG_ERR_INVALID, "the user's name and token are longer than %d bytes",
                           LONGEST_CREDENTIALS);
    return NULL;
}

/* Anyone can put a file in /tmp, and so have others work under a name that is not theirs. */
static wsag_error_t *find_proxy(const char **path, const wsag_client_options_t *options,
                                apr_pool_t *pool)
{
    if (options->certificate_file || options->key_file || options->user || options->token)
        return wsag_errorf(WSAG_ERR_INVALID, "give a proxy or other credentials, not both");
    const char *named = secure_getenv("X509_USER_PROXY");
    bool usual = !named || !*named;
    *path = usual ? apr_psprintf(pool, "/tmp/x509up_u%u", (unsigned)getuid()) : named;
    struct stat status;
    if (lstat(*path, &status) < 0)
        return wsag_error_system(errno, "there is no proxy in %s", *path);
    return usual && status.st_uid != getuid()
               ? wsag_errorf(WSAG_ERR_INVALID, "the proxy %s is another user's file", *path)
               : NULL;
}

static wsag_error_t *set_up(wsag_client_t *client, const wsag_client_options_t *options)
{
    const char *path;
    WSAG_TRY(wsag_connection_split(&client->site, &path, options->address ? options->address : "",
                                   client->pool));
    const char *certificate = options->certificate_file;
    if (options->proxy)
        WSAG_TRY(find_proxy(&certificate, options, client->pool));
    if (certificate && (options->user || options->token))
        return wsag_errorf(WSAG_ERR_INVALID, "give a certificate, or a user and a token, not both");
    if (!certificate)
        WSAG_TRY(take_credentials(client, options->user, options->token));
    client->timeout =
        options->timeout > 0 ? WSAG_MIN(options->timeout, LONGEST_TIMEOUT) : DEFAULT_TIMEOUT;
    client->patience = options->patience ? options->patience : DEFAULT_PATIENCE;

    client->soap = soap_new1(SOAP_IO_KEEPALIVE | SOAP_C_UTFSTRING | SOAP_XML_TREE);
    if (!client->soap)
        abort();
    wsag_pool_own(client->pool, client->soap, free_soap);
    wsag_use_soap11(client->soap, client->pool);
    client->soap->user = client;
    client->parse_http = client->soap->fparse;
    client->soap->fparse = parse_http;
    client->parse_header = client->soap->fparsehdr;
    client->soap->fparsehdr = parse_header;
    if (options->pinned) /* what is no certificate matches none */
        wsag_error_clear(wsag_x509_read(&client->pinned, options->pinned, "it", client->pool));
    WSAG_TRY(set_up_tls(client, apr_pstrdup(client->pool, options->ca_file)));
    return certificate ? load_certificate(client->soap->ctx, certificate,
                                          options->key_file ? options->key_file : certificate)
                       : NULL;
}

wsag_error_t *wsag_client_open(wsag_client_t **client, const wsag_client_options_t *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, soap_ssl_init);
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    *client = WSAG_NEW(pool, wsag_client_t);
    (*client)->pool = pool;
    (*client)->scratch_pool = wsag_pool_create(pool);
    wsag_error_t *err = set_up(*client, options);
    if (err) {
        wsag_client_close(*client);
        *client = NULL;
    }
    return err;
}

void wsag_client_close(wsag_client_t *client)
{
    if (!client)
        return;
    if (client->token)
        explicit_bzero((char *)client->token, strlen(client->token));
    apr_pool_destroy(client->pool);
}

apr_pool_t *wsag_connection_begin(wsag_client_t *client, wsag_record_t **record)
{
    if (record)
        *record = NULL;
    apr_pool_clear(client->scratch_pool);
    return client->scratch_pool;
}
