#include "client/offer.h"

#include "bargain/offers.h"
#include "base/clock.h"
#include "base/random.h"
#include "client/haggle.h"
#include "client/ids.h"
#include "client/record.h"
#include "client/signing.h"

#define PENDING_FACTORY "PendingAgreementFactory"

struct created {
    char *id;
    char *address;
    char *agreement_id;
};

static const wsag_field_t created_fields[] = {
    WSAG_FIELD("id", created, id),
    WSAG_FIELD("address", created, address),
    WSAG_FIELD("agreement_id", created, agreement_id),
    {0},
};

wsag_error_t *wsag_draft_created(wsag_record_t **created, const char *address,
                                 const char *agreement_id)
{
    char *slash = address ? strrchr(address, '/') : NULL;
    if (!slash)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no agreement's address");
    return wsag_reply_record(created,
                             &(struct created){slash + 1, (char *)address, (char *)agreement_id},
                             created_fields);
}

wsag_error_t *wsag_draft_template(xmlNode **template, wsag_client_t *client, const char *name,
                                  int version)
{
    WSAG_TRY(wsag_call_check_text(name, "the template's name", client->scratch_pool));
    wsag_client_call_t call = {
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    struct _site__GetTemplate request = {(char *)name, version ? &version : NULL};
    struct _site__GetTemplateResponse reply;
    WSAG_TRY(WSAG_CALL(&call, GetTemplate, &request, &reply));
    return wsag_draft_take_template(template, client);
}

wsag_error_t *wsag_draft_take_template(xmlNode **template, const wsag_client_t *client)
{
    xmlNode *response;
    WSAG_TRY(wsag_call_reply(&response, client));
    *template = wsag_xml_child(response, WSAG_NS_WSAG, "Template");
    if (!*template)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no template");
    /* Cut off, it does not inherit the envelope's namespaces when it is written. */
    xmlNode *copy = xmlDocCopyNode(*template, response->doc, 1);
    xmlFreeNode(xmlDocSetRootElement(response->doc, copy));
    *template = copy;
    return NULL;
}

wsag_error_t *wsag_draft_begin(xmlNode **offer, wsag_client_t *client, const char *template_name)
{
    WSAG_TRY(wsag_draft_template(offer, client, template_name, 0));
    wsag_draft_from_template(*offer, template_name);
    return NULL;
}

/* Does nothing with NULL for `text`. */
static void add_extension(apr_array_header_t *extensions, const char *name, const char *text)
{
    if (!text)
        return;
    wsag_text_t *element = wsag_text_make(100, extensions->pool);
    wsag_text_addf(element, "<%s xmlns=\"" WSAG_NS_SITE "\">", name);
    wsag_text_add_xml(element, text);
    wsag_text_addf(element, "</%s>", name);
    APR_ARRAY_PUSH(extensions, char *) = element->data;
}

static wsag_error_t *write_extensions(apr_array_header_t **extensions, const wsag_client_t *client,
                                      const char *superseded, const wsag_offer_options_t *options)
{
    apr_pool_t *pool = client->scratch_pool;
    *extensions = apr_array_make(pool, 2, sizeof(char *));
    WSAG_TRY(wsag_call_check_seconds(options->hold, "the hold"));
    WSAG_TRY(wsag_call_check_text(options->proposal, "the reason", pool));
    add_extension(*extensions, "Hold",
                  options->hold ? wsag_duration_format(options->hold * WSAG_SECOND, pool) : NULL);
    add_extension(*extensions, "Supersedes", superseded);
    add_extension(*extensions, "Proposal", options->proposal);
    return NULL;
}

static wsag_error_t *create_pending(const struct wsa__EndpointReferenceType **reference,
                                    wsag_client_call_t call, const char *xml,
                                    const apr_array_header_t *extensions)
{
    struct wsag__CreatePendingAgreementInputType request = {
        .AgreementOffer = {xml}, .__size = extensions->nelts, .__any = (char **)extensions->elts};
    struct wsag__CreatePendingAgreementOutputType reply = {0};
    call.service = PENDING_FACTORY;
    WSAG_TRY(WSAG_CALL(&call, CreatePendingAgreement, &request, &reply));
    *reference = reply.CreatedAgreementEPR;
    return NULL;
}

static wsag_error_t *create_at_once(const struct wsa__EndpointReferenceType **reference,
                                    wsag_client_call_t call, const char *xml,
                                    const apr_array_header_t *extensions)
{
    struct wsag__CreateAgreementInputType request = {
        .AgreementOffer = {xml}, .__size = extensions->nelts, .__any = (char **)extensions->elts};
    struct wsag__CreateAgreementOutputType reply = {0};
    call.service = "AgreementFactory";
    WSAG_TRY(WSAG_CALL(&call, CreateAgreement, &request, &reply));
    *reference = reply.CreatedAgreementEPR;
    return NULL;
}

/* A site where an administrator decides refers the offer to its other factory. */
static wsag_error_t *create(const struct wsa__EndpointReferenceType **reference,
                            wsag_client_call_t call, const char *xml,
                            const wsag_offer_options_t *options, bool follow_referral)
{
    static const wsag_offer_options_t defaults;
    apr_array_header_t *extensions;
    char *superseded = NULL;
    options = options ? options : &defaults;
    if (options->supersedes)
        WSAG_TRY(wsag_id_resolve(&superseded, call.client, options->supersedes));
    WSAG_TRY(write_extensions(&extensions, call.client, superseded, options));
    WSAG_TRY(wsag_signing_extend(extensions, call.client, xml, superseded, options));
    if (!options->hold && !options->pending) {
        wsag_error_t *err = create_at_once(reference, call, xml, extensions);
        if (!follow_referral || !err || err->code != WSAG_ERR_REFUSED ||
            !strstr(err->message, PENDING_FACTORY))
            return err;
        wsag_error_clear(err);
    }
    return create_pending(reference, call, xml, extensions);
}

wsag_error_t *wsag_draft_write(wsag_text_t **xml, const char **id, xmlNode *offer, apr_pool_t *pool)
{
    *id = *id ? wsag_trim(*id, pool) : wsag_xml_attribute(offer, WSAG_NS_WSAG, "AgreementId", pool);
    *id = *id && **id ? apr_pstrdup(pool, *id) : wsag_random_hex(16, pool);
    WSAG_TRY(wsag_call_check_text(*id, "the AgreementId", pool));
    wsag_draft_set_id(offer, *id, pool);
    *xml = wsag_text_make(4096, pool);
    wsag_xml_write(*xml, offer);
    if ((*xml)->size > WSAG_XML_MAX_BYTES)
        return wsag_errorf(WSAG_ERR_LIMIT, "the offer is larger than the limit of %d bytes",
                           WSAG_XML_MAX_BYTES);
    return NULL;
}

wsag_error_t *wsag_draft_send(wsag_record_t **created, wsag_client_t *client, xmlNode *offer,
                              const char *origin, const wsag_offer_options_t *options)
{
    apr_pool_t *pool = client->scratch_pool;
    if (options && options->negotiation) {
        WSAG_TRY(wsag_haggle(&offer, client, origin, options));
        origin = NULL;
    }
    if (options && options->max_price) {
        wsag_money_t most;
        WSAG_TRY(
            wsag_error_wrapf(wsag_money_parse(&most, options->max_price), "the highest price"));
        wsag_offer_set_max_price(offer, most, pool);
    }
    const char *id = options ? options->agreement_id : NULL;
    wsag_text_t *xml;
    WSAG_TRY(wsag_draft_write(&xml, &id, offer, pool));

    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    const struct wsa__EndpointReferenceType *reference = NULL;
    call.advice_in_doubt = apr_pstrcat(pool,
                                       "the agreement may have been made; to have exactly one, "
                                       "send the same offer again with the AgreementId ",
                                       id, NULL);
    wsag_error_t *err = create(&reference, call, xml->data, options, !origin || !offer->line);
    WSAG_TRY(wsag_draft_relocate(err, &(wsag_sent_t){"request", WSAG_LINES_BEFORE_BODY, offer, xml},
                                 origin, pool));
    return wsag_draft_created(created, reference ? reference->Address : NULL, id);
}

wsag_error_t *wsag_client_offer(wsag_record_t **created, wsag_client_t *client, const char *xml,
                                size_t size, const char *origin,
                                const wsag_offer_options_t *options)
{
    apr_pool_t *pool = wsag_connection_begin(client, created);
    xmlDoc *document;
    origin = origin ? origin : "offer";
    WSAG_TRY(wsag_xml_parse(&document, xml, size, origin, pool));
    xmlNode *offer = xmlDocGetRootElement(document);
    if (wsag_xml_is(offer, WSAG_NS_WSAG, "Template"))
        wsag_draft_from_template(offer,
                                 wsag_xml_text(wsag_xml_child(offer, WSAG_NS_WSAG, "Name"), pool));
    WSAG_TRY(wsag_xml_expect(offer, WSAG_NS_WSAG, "AgreementOffer"));
    return wsag_draft_send(created, client, offer, origin, options);
}
