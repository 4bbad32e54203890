/* Signers and signed contracts. */
#include <strings.h>

#include "agreement/notary.h"
#include "auth/signers.h"
#include "soap/reports.h"
#include "soap/wire.h"

WSAG_HANDLER(GetParties, struct _site__GetParties, struct _site__GetPartiesResponse)
{
    const wsag_keypair_t *site;
    WSAG_TRY(wsag_notary_keypair(&site, call->core));
    out->Consumer = WSAG_OUT(call->user->name);
    out->Provider = WSAG_OUT(wsag_x509_fingerprint(site->certificate, call->pool));
    out->Certificate = WSAG_OUT(wsag_x509_pem(site->certificate, call->pool));
    return NULL;
}

static struct site__SignerType *report_signer(const wsag_signer_t *signer, const wsag_user_t *user,
                                              apr_pool_t *pool)
{
    struct site__SignerType *report = WSAG_NEW(pool, struct site__SignerType);
    *report = (struct site__SignerType){
        .Fingerprint = WSAG_OUT(signer->fingerprint),
        .User = WSAG_OUT(user->name),
        .Subject = WSAG_OUT(signer->subject),
        .Added = wsag_report_time(signer->added, pool),
        .Expires = wsag_report_time(signer->expires, pool),
        .Withdrawn = wsag_report_time(signer->withdrawn, pool),
        .Certificate = WSAG_OUT(signer->certificate),
    };
    return report;
}

static wsag_error_t *find_holder(const wsag_user_t **holder, wsag_call_t *call, const char *name)
{
    *holder = call->user;
    if (!name || strcasecmp(name, call->user->name) == 0)
        return NULL;
    if (!call->user->admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "only an administrator may name another user's signers");
    wsag_db_t *db;
    wsag_user_t *user;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_user(&user, db, name, call->pool));
    if (!user)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no user '%s'",
                           wsag_printable(name, 80, call->pool));
    *holder = user;
    return NULL;
}

WSAG_HANDLER(AddSigner, struct _site__AddSigner, struct _site__AddSignerResponse)
{
    X509 *certificate;
    wsag_signer_registration_t added = {call->user, call->core->clock(), NULL, call->pool};
    WSAG_TRY(wsag_x509_read(&certificate, in->Certificate, "the Certificate", call->pool));
    WSAG_TRY(wsag_xmldsig_check_key(certificate));
    WSAG_TRY(wsag_signer_add(&added, call->core->store, certificate));
    out->Signer = report_signer(added.signer, added.user, call->pool);
    return NULL;
}

WSAG_HANDLER(ListSigners, struct _site__ListSigners, struct _site__ListSignersResponse)
{
    const wsag_user_t *holder;
    wsag_db_t *db;
    apr_array_header_t *signers;
    WSAG_TRY(find_holder(&holder, call, in->User));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_signers(&signers, db, holder, call->pool));
    out->Signer = apr_palloc(call->pool, signers->nelts * sizeof *out->Signer);
    for (int i = 0; i < signers->nelts; i++)
        out->Signer[out->__sizeSigner++] =
            *report_signer(&APR_ARRAY_IDX(signers, i, wsag_signer_t), holder, call->pool);
    return NULL;
}

WSAG_HANDLER(WithdrawSigner, struct _site__WithdrawSigner, struct _site__WithdrawSignerResponse)
{
    wsag_signer_registration_t withdrawn = {.now = call->core->clock(), .pool = call->pool};
    WSAG_TRY(find_holder(&withdrawn.user, call, in->User));
    WSAG_TRY(wsag_signer_withdraw(&withdrawn, call->core->store, in->Fingerprint));
    out->Signer = report_signer(withdrawn.signer, withdrawn.user, call->pool);
    return NULL;
}

WSAG_HANDLER(GetContract, struct _site__GetContract, struct _site__GetContractResponse)
{
    wsag_agreement_t *agreement;
    wsag_db_t *db;
    const char *text;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_find_evidence(&agreement, db, call->user, call->id, call->pool));
    WSAG_TRY(wsag_core_deed(&text, db, call->user, agreement, call->pool));
    out->Document =
        (struct xsd__base64Binary){.__ptr = (unsigned char *)text, .__size = (int)strlen(text)};
    return NULL;
}
