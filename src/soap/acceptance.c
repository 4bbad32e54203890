#include "soap/acceptance.h"

#include "base/allow.h"
#include "base/letters.h"
#include "gen/soap11.h"
#include "gen/soapH.h"
#include "soap/wire.h"

enum {
    TIMEOUT_SECONDS = 5,
    LARGEST_REPLY = 64 * 1024
};

static wsag_error_t *check_allowed(const wsag_config_t *config, const char *address,
                                   apr_pool_t *pool)
{
    if (wsag_address_allowed(config->callback_prefixes, address))
        return NULL;
    return wsag_errorf(WSAG_ERR_FORBIDDEN,
                       "the site may not call %s; an administrator can add it to 'allow' under "
                       "[callbacks] in " WSAG_FILE_CONFIG,
                       wsag_printable(address, 200, pool));
}

wsag_error_t *wsag_callback_read(const char **to, const char **header_blocks,
                                 const xmlNode *endpoint, const wsag_config_t *config,
                                 apr_pool_t *pool)
{
    const char *address = wsag_xml_text(wsag_xml_child(endpoint, WSAG_NS_WSA, "Address"), pool);
    if (strlen(address) >= SOAP_TAGLEN)
        return wsag_xml_errorf(WSAG_ERR_LIMIT, endpoint, "the address is longer than %d bytes",
                               SOAP_TAGLEN - 1);
    WSAG_TRY(wsag_xml_locate(check_allowed(config, address, pool), endpoint));
    const char *parameters;
    WSAG_TRY(wsag_reference_parameters(&parameters, endpoint, pool));
    wsag_text_t *headers = wsag_text_make(200, pool);
    wsag_text_add(headers, "<wsa:To>");
    wsag_text_add_xml(headers, address);
    wsag_text_addf(headers, "</wsa:To>%s", parameters);
    *to = address;
    *header_blocks = headers->data;
    return NULL;
}

wsag_error_t *wsag_acceptance_read(wsag_offer_t *offer, const xmlNode *endpoint, int soap_version,
                                   const wsag_config_t *config, apr_pool_t *pool)
{
    offer->acceptance_version = soap_version;
    return wsag_callback_read(&offer->acceptance_address, &offer->acceptance_headers, endpoint,
                              config, pool);
}

static struct wsag__NoncriticalExtensionType extension(const char *name, const char *value,
                                                       apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(200, pool);
    wsag_text_addf(text, "<site:%s>", name);
    wsag_text_add_xml(text, value);
    wsag_text_addf(text, "</site:%s>", name);
    return (struct wsag__NoncriticalExtensionType){text->data};
}

static int send_decision(struct soap *soap, const wsag_config_t *config,
                         const wsag_agreement_t *agreement, const char *refusal, apr_pool_t *pool)
{
    const char *action =
        refusal ? WSAG_NS_WSAG "/RejectAgreementRequest" : WSAG_NS_WSAG "/AcceptAgreementRequest";
    /* The same on every attempt, so that the receiver can tell a repeat. */
    struct SOAP_ENV__Header header = {
        apr_psprintf(pool,
                     "<wsa:Action>%s</wsa:Action>"
                     "<wsa:MessageID>urn:wsag:decision:%s:%" APR_INT64_T_FMT "</wsa:MessageID>%s",
                     action, agreement->id, agreement->created, agreement->acceptance_headers)};
    const char *address =
        wsag_agreement_address(wsag_config_address(config, pool), agreement->id, pool);
    struct wsag__NoncriticalExtensionType extensions[] = {
        extension("AgreementAddress", address, pool),
        extension("Reason", refusal ? refusal : "", pool),
    };
    struct wsag__AgreementAcceptanceInputType input = {refusal ? 2 : 1, extensions, 0, NULL};
    struct wsag__AgreementAcceptanceOutputType output;
    soap->header = &header;
    return (refusal ? soap_call___wsag__RejectAgreement : soap_call___wsag__AcceptAgreement)(
        soap, agreement->acceptance_address, action, &input, &output);
}

/* Only a fault that does not blame the receiver is the initiator's last word. gSOAP's own verdict
 * on that is right only where the reply uses its prefix. */
static wsag_error_t *outcome(struct soap *soap)
{
    bool is_fault = soap->error == SOAP_FAULT || soap->error == SOAP_CLI_FAULT ||
                    soap->error == SOAP_SVR_FAULT || soap->error == SOAP_MUSTUNDERSTAND ||
                    soap->error == SOAP_VERSIONMISMATCH;
    if (!is_fault && soap->status >= 200 && soap->status < 300)
        return NULL;
    const char *code = is_fault ? *soap_faultcode(soap) : NULL;
    bool final = code && !strstr(code, ":Server") && !strstr(code, ":Receiver");
    soap_set_fault(soap);
    return wsag_errorf(final ? WSAG_ERR_REFUSED : WSAG_ERR_UNAVAILABLE, "%s",
                       soap_fault_string(soap) ? soap_fault_string(soap) : "it sent a fault");
}

wsag_error_t *wsag_acceptance_announce(const wsag_config_t *config,
                                       const wsag_agreement_t *agreement, const char *refusal,
                                       apr_pool_t *scratch_pool)
{
    WSAG_TRY(check_allowed(config, agreement->acceptance_address, scratch_pool));
    struct soap *soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_TREE);
    soap->connect_timeout = soap->send_timeout = soap->recv_timeout = soap->transfer_timeout =
        TIMEOUT_SECONDS;
    soap->recv_maxlength = LARGEST_REPLY;
    if (agreement->acceptance_version == WSAG_SOAP11)
        wsag_use_soap11(soap, scratch_pool);
    if (!wsag_starts_with(agreement->acceptance_address, "https:") ||
        !soap_ssl_client_context(soap, SOAP_SSL_DEFAULT, NULL, NULL, config->callback_authority,
                                 NULL, NULL))
        send_decision(soap, config, agreement, refusal, scratch_pool);
    wsag_error_t *err = outcome(soap);
    soap_end(soap);
    soap_free(soap);
    return err;
}
