#include "client/signing.h"

#include "auth/authority.h"
#include "base/file.h"
#include "client/ids.h"
#include "client/record.h"
#include "client/wsag_contracts.h"
#include "signing/deed.h"

enum {
    LARGEST_FILE = 1024 * 1024
};

static const wsag_field_t signer_fields[] = {
    WSAG_FIELD("fingerprint", site__SignerType, Fingerprint),
    WSAG_FIELD("user", site__SignerType, User),
    WSAG_FIELD("subject", site__SignerType, Subject),
    WSAG_FIELD("added", site__SignerType, Added),
    WSAG_FIELD("expires", site__SignerType, Expires),
    WSAG_FIELD("withdrawn", site__SignerType, Withdrawn),
    WSAG_FIELD("certificate", site__SignerType, Certificate),
    {0},
};

static wsag_client_call_t administration(wsag_client_t *client)
{
    return (wsag_client_call_t){
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
}

static wsag_error_t *ask_for_parties(struct _site__GetPartiesResponse *reply, wsag_client_t *client)
{
    wsag_client_call_t call = administration(client);
    struct _site__GetParties request;
    WSAG_TRY(WSAG_CALL(&call, GetParties, &request, reply));
    return reply->Consumer && reply->Provider
               ? NULL
               : wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply does not name the parties");
}

wsag_error_t *wsag_signing_read_keypair(wsag_keypair_t *keypair, const char *path,
                                        const char *key_path, apr_pool_t *pool)
{
    wsag_text_t *pem;
    WSAG_TRY(wsag_file_read(&pem, path, LARGEST_FILE, pool));
    WSAG_TRY(wsag_x509_read(&keypair->certificate, pem->data, path, pool));
    explicit_bzero(pem->data, pem->size);
    if (!key_path)
        return NULL;
    WSAG_TRY(wsag_file_read(&pem, key_path, LARGEST_FILE, pool));
    wsag_error_t *err =
        wsag_key_read(&keypair->key, keypair->certificate, pem->data, key_path, pool);
    explicit_bzero(pem->data, pem->size);
    return err;
}

wsag_error_t *wsag_signing_extend(apr_array_header_t *extensions, wsag_client_t *client,
                                  const char *offer, const char *supersedes,
                                  const wsag_offer_options_t *options)
{
    if (!options || !options->signer_file)
        return NULL;
    apr_pool_t *pool = client->scratch_pool;
    wsag_keypair_t keypair;
    struct _site__GetPartiesResponse named = {0};
    const char *deed;
    const char *key = options->signer_key_file ? options->signer_key_file : options->signer_file;
    WSAG_TRY(wsag_signing_read_keypair(&keypair, options->signer_file, key, pool));
    WSAG_TRY(ask_for_parties(&named, client));
    const wsag_parties_t parties = {named.Consumer, named.Provider, supersedes};
    WSAG_TRY(wsag_deed_sign(&deed, offer, &parties, &keypair, pool));
    APR_ARRAY_PUSH(extensions, char *) =
        apr_pstrcat(pool, "<Signed xmlns=\"" WSAG_NS_SITE "\">",
                    wsag_base64_encode(deed, strlen(deed), pool), "</Signed>", NULL);
    return NULL;
}

wsag_error_t *wsag_client_parties(wsag_record_t **parties, wsag_client_t *client)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("consumer", _site__GetPartiesResponse, Consumer),
        WSAG_FIELD("provider", _site__GetPartiesResponse, Provider),
        WSAG_FIELD("certificate", _site__GetPartiesResponse, Certificate),
        {0},
    };
    struct _site__GetPartiesResponse reply = {0};
    wsag_connection_begin(client, parties);
    WSAG_TRY(ask_for_parties(&reply, client));
    return wsag_reply_record(parties, &reply, fields);
}

static wsag_error_t *add_signer(wsag_record_t **signer, wsag_client_t *client, const char *pem)
{
    static const wsag_field_t fields[] = {
        WSAG_MERGED(_site__AddSignerResponse, Signer, signer_fields), {0}};
    wsag_client_call_t call = administration(client);
    struct _site__AddSigner request = {(char *)pem};
    struct _site__AddSignerResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, AddSigner, &request, &reply));
    return wsag_reply_record(signer, &reply, fields);
}

wsag_error_t *wsag_client_add_signer(wsag_record_t **signer, wsag_client_t *client,
                                     const char *signer_file, const char *key_file)
{
    apr_pool_t *pool = wsag_connection_begin(client, signer);
    wsag_keypair_t keypair;
    WSAG_TRY(wsag_signing_read_keypair(&keypair, signer_file, key_file, pool));
    return add_signer(signer, client, wsag_x509_pem(keypair.certificate, pool));
}

wsag_error_t *wsag_client_make_signer(wsag_record_t **signer, wsag_client_t *client,
                                      const char *signer_file)
{
    apr_pool_t *pool = wsag_connection_begin(client, signer);
    struct _site__GetPartiesResponse named = {0};
    wsag_identity_t made;
    WSAG_TRY(ask_for_parties(&named, client));
    WSAG_TRY(wsag_identity_for_signing(&made, named.Consumer, apr_time_now(), pool));
    WSAG_TRY(add_signer(signer, client, made.certificate));
    const char *both = apr_pstrcat(pool, made.certificate, made.key, NULL);
    wsag_error_t *err = wsag_file_write(signer_file, both, strlen(both), 0600, pool);
    if (err) {
        wsag_record_free(*signer);
        *signer = NULL;
    }
    return err;
}

wsag_error_t *wsag_client_list_signers(wsag_record_t **list, wsag_client_t *client,
                                       const char *user)
{
    static const wsag_field_t fields[] = {
        WSAG_LIST("signers", _site__ListSignersResponse, Signer, signer_fields), {0}};
    WSAG_TRY(wsag_call_check_text(user, "the user", wsag_connection_begin(client, list)));
    wsag_client_call_t call = administration(client);
    struct _site__ListSigners request = {(char *)user};
    struct _site__ListSignersResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListSigners, &request, &reply));
    return wsag_reply_record(list, &reply, fields);
}

wsag_error_t *wsag_client_withdraw_signer(wsag_record_t **signer, wsag_client_t *client,
                                          const char *fingerprint, const char *user)
{
    static const wsag_field_t fields[] = {
        WSAG_MERGED(_site__WithdrawSignerResponse, Signer, signer_fields), {0}};
    apr_pool_t *pool = wsag_connection_begin(client, signer);
    WSAG_TRY(wsag_call_check_text(fingerprint, "the fingerprint", pool));
    WSAG_TRY(wsag_call_check_text(user, "the user", pool));
    wsag_client_call_t call = administration(client);
    struct _site__WithdrawSigner request = {(char *)fingerprint, (char *)user};
    struct _site__WithdrawSignerResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, WithdrawSigner, &request, &reply));
    return wsag_reply_record(signer, &reply, fields);
}

wsag_error_t *wsag_client_export_contract(const char **xml, size_t *size, wsag_client_t *client,
                                          const char *agreement)
{
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    struct _site__GetContract request;
    struct _site__GetContractResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetContract, &request, &reply));
    *xml = reply.Document.__ptr ? (const char *)reply.Document.__ptr : "";
    *size = (size_t)reply.Document.__size;
    return NULL;
}
