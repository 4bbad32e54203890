#include "remote/sites.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "auth/users.h"
#include "base/allow.h"
#include "base/letters.h"
#include "ledger/accounts.h"

enum {
    LONGEST_CREDENTIAL = 1024
};

static wsag_error_t *check_authority(const char *pem)
{
    BIO *input = BIO_new_mem_buf(pem, -1);
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, "");
    bool found = certificate != NULL;
    X509_free(certificate);
    BIO_free(input);
    ERR_clear_error();
    return found ? NULL
                 : wsag_errorf(WSAG_ERR_INVALID, "the authority is no certificate in PEM form");
}

wsag_error_t *wsag_site_check(wsag_site_t *site, const wsag_config_t *config, apr_pool_t *pool)
{
    const char *address = wsag_trim(site->address, pool), *scheme = "https://";
    if (!wsag_starts_with(address, scheme))
        return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not an address like https://HOST:PORT",
                           wsag_printable(address, 200, pool));
    site->address =
        apr_pstrndup(pool, address, strlen(scheme) + strcspn(address + strlen(scheme), "/"));
    site->login = wsag_trim(site->login, pool);
    site->token = wsag_trim(site->token, pool);
    if (!*site->login || !*site->token)
        return wsag_errorf(WSAG_ERR_INVALID, "the %s is empty", *site->login ? "token" : "user");
    if (WSAG_MAX(strlen(site->login), strlen(site->token)) > LONGEST_CREDENTIAL)
        return wsag_errorf(WSAG_ERR_LIMIT, "the user or the token is longer than %d bytes",
                           LONGEST_CREDENTIAL);
    if (!wsag_address_allowed(config->site_prefixes,
                              apr_pstrcat(pool, site->address, "/services/", NULL)))
        return wsag_errorf(
            WSAG_ERR_FORBIDDEN,
            "the site may not call %s; add it to 'allow' under [sites] in " WSAG_FILE_CONFIG,
            wsag_printable(site->address, 200, pool));
    return site->authority ? check_authority(site->authority) : NULL;
}

typedef struct change_t {
    wsag_site_t *site;
    apr_pool_t *pool;
} change_t;

static wsag_error_t *check_caller(wsag_site_t *site, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_user_t *user;
    wsag_site_t *other;
    WSAG_TRY(wsag_account_user(&user, db, site->caller, pool));
    site->caller = user->name;
    WSAG_TRY(wsag_store_site_of_caller(&other, db, user->name, pool));
    return other && other->key != site->key
               ? wsag_errorf(WSAG_ERR_CONFLICT, "the site %s calls as %s already", other->name,
                             user->name)
               : NULL;
}

static wsag_error_t *add(void *argument, wsag_db_t *db)
{
    const change_t *change = argument;
    wsag_site_t *site = change->site, *former;
    WSAG_TRY(wsag_store_site(&former, db, site->name, change->pool));
    site->key = former ? former->key : 0;
    if (site->caller)
        WSAG_TRY(check_caller(site, db, change->pool));
    return wsag_store_save_site(db, site);
}

wsag_error_t *wsag_site_add(wsag_store_t *store, const wsag_config_t *config, wsag_site_t *site,
                            apr_pool_t *pool)
{
    WSAG_TRY(wsag_check_name(site->name, "site", pool));
    WSAG_TRY(wsag_site_check(site, config, pool));
    return wsag_store_transact(store, add, &(change_t){site, pool});
}

static wsag_error_t *retire(void *argument, wsag_db_t *db)
{
    const change_t *change = argument;
    wsag_site_t *site;
    WSAG_TRY(wsag_store_site(&site, db, change->site->name, change->pool));
    if (!site)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no site '%s'",
                           wsag_printable(change->site->name, 80, change->pool));
    site->roles = 0;
    site->caller = NULL;
    return wsag_store_save_site(db, site);
}

wsag_error_t *wsag_site_remove(wsag_store_t *store, const char *name, apr_pool_t *pool)
{
    return wsag_store_transact(store, retire, &(change_t){&(wsag_site_t){.name = name}, pool});
}
