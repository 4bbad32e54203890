#include "remote/message.h"

#include "base/letters.h"

enum {
    LONGEST_PROBLEM = 700
};

void wsag_dial_add(wsag_text_t *body, const char *name, const char *value)
{
    if (!value)
        return;
    wsag_text_addf(body, "<%s>", name);
    wsag_text_add_xml(body, value);
    wsag_text_addf(body, "</%s>", name);
}

const char *wsag_dial_text(const xmlNode *parent, const char *name, apr_pool_t *pool)
{
    return apr_pstrdup(pool, wsag_xml_text(wsag_xml_child(parent, WSAG_NS_SITE, name), pool));
}

wsag_error_t *wsag_dial_money(wsag_money_t *amount, const xmlNode *parent, const char *name,
                              apr_pool_t *scratch_pool)
{
    const char *text = wsag_dial_text(parent, name, scratch_pool);
    if (!text)
        return wsag_errorf(WSAG_ERR_INVALID, "%s is missing", name);
    WSAG_TRY(wsag_error_wrapf(wsag_money_parse(amount, text + (*text == '-')), "%s", name));
    *amount = *text == '-' ? -*amount : *amount;
    return NULL;
}

wsag_error_t *wsag_dial_error(const wsag_dial_t *call)
{
    const wsag_site_t *site = call->site;
    return call->code ? wsag_errorf(call->code, "%s: %s", site->name ? site->name : site->address,
                                    call->problem)
                      : NULL;
}

wsag_error_t *wsag_dial_prepare(wsag_exchange_t **exchange, const wsag_dial_t *call,
                                const wsag_config_t *config, apr_pool_t *pool)
{
    const wsag_site_t *site = call->site;
    if (!wsag_starts_with(site->address, "https://"))
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "a site is called only over TLS");
    apr_array_header_t *headers = apr_array_make(pool, 2, sizeof(const char *));
    APR_ARRAY_PUSH(headers, const char *) = "Content-Type: text/xml; charset=utf-8";
    APR_ARRAY_PUSH(headers, const char *) = "SOAPAction: \"\"";
    wsag_text_t *envelope = wsag_text_make(strlen(call->body) + 300, pool);
    wsag_text_add(envelope,
                  "<s:Envelope xmlns:s=\"" WSAG_NS_SOAP11 "\"><s:Body xmlns=\"" WSAG_NS_SITE
                  "\" xmlns:site=\"" WSAG_NS_SITE "\" xmlns:wsag=\"" WSAG_NS_WSAG "\">");
    wsag_text_add(envelope, call->body);
    wsag_text_add(envelope, "</s:Body></s:Envelope>");
    const char *proxy = call->as_member ? config->drive.proxy : NULL;
    const wsag_outgoing_t request = {
        .address = apr_pstrcat(pool, site->address, "/services/", call->service, NULL),
        .allowed = config->site_prefixes,
        .authority_text = site->authority,
        .user = proxy ? NULL : site->login,
        .token = proxy ? NULL : site->token,
        .credential = proxy,
        .largest_reply = WSAG_XML_MAX_BYTES,
        .headers = headers,
        .body = envelope};
    return wsag_exchange_create(exchange, &request, pool);
}

void wsag_dial_fail(wsag_dial_t *call, wsag_error_t *failure, apr_pool_t *pool)
{
    call->code = failure->code;
    call->problem = apr_pstrdup(pool, failure->message);
    wsag_error_clear(failure);
}

/* Trouble with our credentials or our rate is no verdict on the request, and is not our caller's
 * either, to whom the code may be passed on. */
static void take_fault(wsag_dial_t *call, const xmlNode *fault, const char *cause, apr_pool_t *pool)
{
    const xmlNode *detail = xmlFirstElementChild(wsag_xml_child(fault, "", "detail"));
    wsag_code_t code =
        wsag_code_named(wsag_xml_text(wsag_xml_child(detail, WSAG_NS_BF, "ErrorCode"), pool));
    const char *blamed = wsag_xml_text(wsag_xml_child(fault, "", "faultcode"), pool);
    bool turned_away = code == WSAG_ERR_UNAUTHENTICATED || code == WSAG_ERR_THROTTLED;
    call->turned_away = turned_away;
    call->in_doubt = !turned_away && !(blamed && strstr(blamed, ":Client"));
    call->code = turned_away || call->in_doubt ? WSAG_ERR_UNAVAILABLE : code;
    call->problem =
        apr_pstrcat(pool, "it says: ", wsag_printable(cause, LONGEST_PROBLEM, pool), NULL);
}

static xmlNode *payload_of(const wsag_text_t *reply, apr_pool_t *pool)
{
    xmlDoc *document;
    wsag_error_t *err = wsag_xml_parse(&document, reply->data, reply->size, "its reply", pool);
    xmlNode *body =
        err ? NULL : wsag_xml_child(xmlDocGetRootElement(document), WSAG_NS_SOAP11, "Body");
    wsag_error_clear(err);
    return xmlFirstElementChild(body);
}

void wsag_dial_conclude(wsag_dial_t *call, const wsag_exchange_t *exchange, wsag_error_t *failure,
                        apr_pool_t *pool)
{
    xmlNode *payload = payload_of(exchange->reply, pool);
    if (wsag_xml_is(payload, WSAG_NS_SOAP11, "Fault")) {
        const char *cause = wsag_xml_text(wsag_xml_child(payload, "", "faultstring"), pool);
        wsag_error_clear(failure);
        take_fault(call, payload, cause ? cause : "", pool);
    } else if (payload && !failure) {
        call->reply = payload;
    } else {
        /* This counts a first attempt too, where libcurl made a second on a new connection. */
        long sent = 0;
        curl_easy_getinfo(exchange->handle, CURLINFO_REQUEST_SIZE, &sent);
        call->in_doubt = sent != 0;
        call->code = WSAG_ERR_UNAVAILABLE;
        call->problem =
            failure ? apr_pstrdup(pool, failure->message) : "its reply is not that of a wsag site";
        wsag_error_clear(failure);
    }
}
