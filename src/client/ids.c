#include "client/ids.h"

#include <apr_lib.h>

#include "base/letters.h"

#define AGREEMENT_PATH "/services/Agreement/"

enum {
    ID_DIGITS = 16
};

static wsag_error_t *id_in_address(const char **id, const wsag_client_t *client,
                                   const char *address)
{
    const char *site, *path;
    WSAG_TRY(wsag_connection_split(&site, &path, address, client->scratch_pool));
    if (!wsag_same(site, client->site))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "the agreement is at %s, but these credentials are for %s; if that is "
                           "the same site, give the id alone",
                           site, client->site);
    if (!wsag_starts_with(path, AGREEMENT_PATH))
        return wsag_errorf(WSAG_ERR_INVALID, "%.200s is not the address of an agreement", address);
    *id = path + strlen(AGREEMENT_PATH);
    return NULL;
}

static wsag_error_t *read_digits(char **digits, const char *text, apr_pool_t *pool)
{
    *digits = apr_pstrdup(pool, text ? wsag_trim(text, pool) : "");
    size_t size = 0;
    for (; apr_isxdigit((*digits)[size]); size++)
        (*digits)[size] = (char)apr_tolower((*digits)[size]);
    if (!size || size > ID_DIGITS || (*digits)[size])
        return wsag_errorf(WSAG_ERR_INVALID,
                           "'%.60s' is not an agreement's id (%d hexadecimal digits), the start of "
                           "one, or an address",
                           text ? text : "", ID_DIGITS);
    return NULL;
}

static wsag_error_t *complete(char **id, wsag_client_t *client)
{
    struct _site__ListAgreements request = {.IdPrefix = *id, .Limit = &(int){2}};
    struct _site__ListAgreementsResponse reply = {0};
    wsag_client_call_t call = {
        .client = client, .service = "AgreementFactory", .repeat = WSAG_REPEATABLE};
    WSAG_TRY(WSAG_CALL(&call, ListAgreements, &request, &reply));
    if (reply.__sizeAgreement < 1)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "no agreement's id starts with %s", *id);
    if (reply.__sizeAgreement > 1)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "more than one agreement's id starts with %s; give more digits", *id);
    return read_digits(id, reply.Agreement->Id, client->scratch_pool);
}

wsag_error_t *wsag_id_resolve(char **id, wsag_client_t *client, const char *agreement)
{
    if (agreement && strstr(agreement, "://"))
        WSAG_TRY(id_in_address(&agreement, client, agreement));
    WSAG_TRY(read_digits(id, agreement, client->scratch_pool));
    return strlen(*id) < ID_DIGITS ? complete(id, client) : NULL;
}

wsag_error_t *wsag_id_aim(wsag_client_call_t *call, const char *agreement)
{
    char *id;
    WSAG_TRY(wsag_id_resolve(&id, call->client, agreement));
    call->service = apr_pstrcat(call->client->scratch_pool, "Agreement/", id, NULL);
    return NULL;
}

wsag_error_t *wsag_id_begin_on(wsag_client_call_t *call, const char *agreement,
                               wsag_record_t **record)
{
    wsag_connection_begin(call->client, record);
    return wsag_id_aim(call, agreement);
}
