/* WS-ResourceProperties, for the factories, agreements and negotiations. */
#include <libxml/xpath.h>

#include "gen/serving/soapStub.h"
#include "negotiation/negotiation.h"
#include "soap/negotiation.h"
#include "soap/wire.h"
#include "terms/xpath.h"

#define XPATH_DIALECT "http://www.w3.org/TR/1999/REC-xpath-19991116"
#define WSAG_PREFIX " xmlns:wsag=\"" WSAG_NS_WSAG "\""
#define FACTORIES (WSAG_AT_FACTORY | WSAG_AT_PENDING_FACTORY)
#define AGREEMENTS (WSAG_AT_AGREEMENT | WSAG_AT_STATE)

enum {
    MOST_PROPERTIES = 32,
    LARGEST_RESULT = 4 * WSAG_XML_MAX_BYTES
};

typedef struct resource_t {
    wsag_call_t *call;
    wsag_db_t *db;
    wsag_agreement_t *agreement;
    xmlDoc *offer;
    wsag_negotiation_t *negotiation;
    unsigned named;             /* a bit for each property that was asked for */
    apr_array_header_t *values; /* const char *: an element each */
} resource_t;

typedef struct property_t property_t;

struct property_t {
    const char *name;
    unsigned services;
    wsag_error_t *(*read)(resource_t *resource, const property_t *property);
    wsag_machine_t machine;
};

static void add_value(resource_t *resource, const char *xml)
{
    APR_ARRAY_PUSH(resource->values, const char *) = xml;
}

static wsag_error_t *read_templates(resource_t *resource, const property_t *property)
{
    apr_pool_t *pool = resource->call->pool;
    apr_array_header_t *versions;
    WSAG_TRY(wsag_store_templates(&versions, resource->db, false, pool));
    size_t size = 0;
    for (int i = 0; i < versions->nelts && !wsag_call_defer(resource->call, size); i++) {
        const char *text;
        WSAG_TRY(wsag_store_template_text(&text, resource->db,
                                          APR_ARRAY_IDX(versions, i, wsag_version_t).key, pool));
        if (resource->negotiation)
            WSAG_TRY(wsag_negotiation_element(&text, text, property->name, pool));
        add_value(resource, text);
        size += strlen(text);
    }
    return NULL;
}

static wsag_error_t *read_from_offer(resource_t *resource, const property_t *property)
{
    apr_pool_t *pool = resource->call->pool;
    if (!resource->offer) {
        const char *stored;
        WSAG_TRY(wsag_store_offer(&stored, resource->db, resource->agreement->key, pool));
        if (wsag_call_defer(resource->call, strlen(stored)))
            return NULL;
        WSAG_TRY(wsag_xml_parse(&resource->offer, stored, strlen(stored), "offer", pool));
    }
    xmlNode *element =
        wsag_xml_child(xmlDocGetRootElement(resource->offer), WSAG_NS_WSAG, property->name);
    if (element) {
        wsag_text_t *text = wsag_text_make(2000, pool);
        wsag_xml_write(text, element);
        add_value(resource, text->data);
    }
    return NULL;
}

static wsag_error_t *read_id(resource_t *resource, WSAG_UNUSED const property_t *property)
{
    wsag_text_t *text = wsag_text_make(200, resource->call->pool);
    wsag_text_add(text, "<wsag:AgreementId" WSAG_PREFIX ">");
    wsag_text_add_xml(text, resource->agreement->agreement_id);
    wsag_text_add(text, "</wsag:AgreementId>");
    add_value(resource, text->data);
    return NULL;
}

static wsag_error_t *read_state(resource_t *resource, const property_t *property)
{
    add_value(resource,
              apr_pstrcat(resource->call->pool, "<wsag:AgreementState" WSAG_PREFIX "><wsag:State>",
                          wsag_state_name(property->machine, resource->agreement->state),
                          "</wsag:State></wsag:AgreementState>", NULL));
    return NULL;
}

static wsag_error_t *read_term_states(resource_t *resource, const property_t *property)
{
    const wsag_agreement_t *agreement = resource->agreement;
    apr_pool_t *pool = resource->call->pool;
    apr_array_header_t *terms;
    WSAG_TRY(wsag_store_terms(&terms, resource->db, agreement->key, pool));
    for (int i = 0; i < terms->nelts; i++) {
        const wsag_term_t *term = &APR_ARRAY_IDX(terms, i, wsag_term_t);
        if (term->machine != property->machine)
            continue;
        wsag_text_t *text = wsag_text_make(400, pool);
        wsag_text_addf(text, "<wsag:%s" WSAG_PREFIX " wsag:termName=\"", property->name);
        wsag_text_add_xml(text, term->name);
        wsag_text_addf(text, "\"><wsag:State>%s</wsag:State>",
                       wsag_state_name(term->machine, term->state));
        if (term->machine == WSAG_MACHINE_SERVICE && agreement->job_phase == WSAG_JOB_RUNNING)
            wsag_text_addf(text,
                           "<wsag:Processing><site:Since xmlns:site=\"" WSAG_NS_SITE
                           "\">%s</site:Since></wsag:Processing>",
                           wsag_time_format(agreement->job_started, pool));
        wsag_text_addf(text, "</wsag:%s>", property->name);
        add_value(resource, text->data);
    }
    return NULL;
}

static wsag_error_t *read_context(resource_t *resource, WSAG_UNUSED const property_t *property)
{
    add_value(resource, resource->negotiation->context);
    return NULL;
}

static wsag_error_t *read_moves(resource_t *resource, WSAG_UNUSED const property_t *property)
{
    const wsag_negotiation_t *negotiation = resource->negotiation;
    apr_array_header_t *moves;
    if (wsag_call_defer(resource->call, (size_t)negotiation->size))
        return NULL;
    WSAG_TRY(wsag_store_moves(&moves, resource->db, negotiation->key, resource->call->pool));
    for (int i = 0; i < moves->nelts; i++)
        add_value(resource, APR_ARRAY_IDX(moves, i, wsag_move_t).offer);
    return NULL;
}

/* In the order of the properties document. */
static const property_t properties[] = {
    {"Template", FACTORIES, read_templates, 0},
    {"Name", WSAG_AT_AGREEMENT, read_from_offer, 0},
    {"AgreementId", WSAG_AT_AGREEMENT, read_id, 0},
    {"Context", WSAG_AT_AGREEMENT, read_from_offer, 0},
    {"Terms", WSAG_AT_AGREEMENT, read_from_offer, 0},
    {"AgreementState", AGREEMENTS, read_state, WSAG_MACHINE_AGREEMENT},
    {"GuaranteeTermState", AGREEMENTS, read_term_states, WSAG_MACHINE_GUARANTEE},
    {"ServiceTermState", AGREEMENTS, read_term_states, WSAG_MACHINE_SERVICE},
    {"NegotiationContext", WSAG_AT_NEGOTIATION, read_context, 0},
    {"NegotiableTemplate", WSAG_AT_NEGOTIATION, read_templates, 0},
    {"NegotiationOffer", WSAG_AT_NEGOTIATION, read_moves, 0},
};

static wsag_error_t *open_resource(resource_t *resource, wsag_call_t *call)
{
    *resource = (resource_t){call, .values = apr_array_make(call->pool, 4, sizeof(const char *))};
    if (call->service->bit == WSAG_AT_NEGOTIATION) {
        WSAG_TRY(wsag_call_snapshot(&resource->db, call));
        return wsag_negotiation_find(&resource->negotiation, call->core, resource->db, call->user,
                                     call->id, call->pool);
    }
    return call->id ? wsag_call_agreement(&resource->agreement, &resource->db, call)
                    : wsag_call_snapshot(&resource->db, call);
}

static const char *own_namespace(const resource_t *resource)
{
    return resource->negotiation ? WSAG_NS_NEG : WSAG_NS_WSAG;
}

/* Many toolkits cannot declare a prefix that is used only in text, so a name whose namespace is
 * not given is taken by its local part. "{namespace}name" is read too. */
static const char *namespace_of(const char **local, xmlNode *element, const char *name,
                                const char *usual, apr_pool_t *pool)
{
    const char *end = *name == '{' ? strchr(name, '}') : strchr(name, ':');
    *local = end ? end + 1 : name;
    if (!end)
        return usual;
    if (*name == '{')
        return apr_pstrmemdup(pool, name + 1, (size_t)(end - name - 1));
    const xmlNs *declared = xmlSearchNs(element->doc, element,
                                        BAD_CAST apr_pstrmemdup(pool, name, (size_t)(end - name)));
    return declared ? (const char *)declared->href : usual;
}

/* Repeating a name must not multiply the reply. */
static wsag_error_t *read_once(resource_t *resource, const property_t *property)
{
    unsigned bit = 1U << (property - properties);
    if (resource->named & bit)
        return NULL;
    resource->named |= bit;
    return property->read(resource, property);
}

static wsag_error_t *read_named(resource_t *resource, xmlNode *element)
{
    apr_pool_t *pool = resource->call->pool;
    const char *local, *own = own_namespace(resource);
    const char *namespace = namespace_of(&local, element, wsag_xml_text(element, pool), own, pool);
    wsag_text_t *known = wsag_text_make(100, pool);
    for (size_t i = 0; i < WSAG_COUNT(properties); i++) {
        const property_t *property = &properties[i];
        if (!(property->services & resource->call->service->bit))
            continue;
        if (wsag_same(property->name, local) && wsag_same(namespace, own))
            return read_once(resource, property);
        wsag_text_add(known, known->size ? ", " : "");
        wsag_text_add(known, property->name);
    }
    return wsag_xml_errorf(
        WSAG_ERR_INVALID, element, "there is no property {%s}%s; in %s this resource has %s",
        wsag_printable(namespace, 200, pool), wsag_printable(local, 100, pool), own, known->data);
}

static wsag_error_t *hand_over(int *count, char ***values, const resource_t *resource)
{
    *count = resource->values->nelts;
    *values = (char **)resource->values->elts;
    return NULL;
}

WSAG_UNBOUND_HANDLER(GetResourceProperty, char, _rp__GetResourcePropertyResponse,
                     "rp:GetResourcePropertyResponse")
{
    resource_t resource;
    WSAG_TRY(open_resource(&resource, call));
    WSAG_TRY(read_named(&resource, call->envelope.payload));
    return hand_over(&out->__size, &out->__any, &resource);
}

WSAG_UNBOUND_HANDLER(GetMultipleResourceProperties, struct _rp__GetMultipleResourceProperties,
                     _rp__GetMultipleResourcePropertiesResponse,
                     "rp:GetMultipleResourcePropertiesResponse")
{
    resource_t resource;
    xmlNode *payload = call->envelope.payload;
    WSAG_TRY(open_resource(&resource, call));
    unsigned long count = xmlChildElementCount(payload);
    if (count < 1 || count > MOST_PROPERTIES)
        return wsag_xml_errorf(WSAG_ERR_LIMIT, payload, "ask for 1 to %d properties at once",
                               MOST_PROPERTIES);
    WSAG_XML_EACH_CHILD (name, payload) {
        if (!wsag_xml_is(name, WSAG_NS_RP, "ResourceProperty"))
            return wsag_xml_errorf(WSAG_ERR_INVALID, name, "expected {%s}ResourceProperty",
                                   WSAG_NS_RP);
        WSAG_TRY(read_named(&resource, name));
    }
    return hand_over(&out->__size, &out->__any, &resource);
}

/* Each value is parsed by itself, since together they may be larger than a document can be. */
static wsag_error_t *properties_document(xmlDoc **document, resource_t *resource)
{
    const wsag_service_t *service = resource->call->service;
    apr_pool_t *pool = resource->call->pool;
    for (size_t i = 0; i < WSAG_COUNT(properties); i++) {
        if (properties[i].services & service->bit)
            WSAG_TRY(properties[i].read(resource, &properties[i]));
    }
    const char *root =
        resource->negotiation
            ? "<neg:NegotiationProperties xmlns:neg=\"" WSAG_NS_NEG "\"/>"
            : apr_psprintf(pool, "<wsag:%sProperties" WSAG_PREFIX "/>", service->name);
    WSAG_TRY(wsag_xml_parse(document, root, strlen(root), "properties", pool));
    for (int i = 0; i < resource->values->nelts; i++) {
        const char *text = APR_ARRAY_IDX(resource->values, i, const char *);
        xmlDoc *value;
        WSAG_TRY(wsag_xml_parse(&value, text, strlen(text), "property", pool));
        xmlAddChild(xmlDocGetRootElement(*document),
                    xmlDocCopyNode(xmlDocGetRootElement(value), *document, 1));
    }
    apr_array_clear(resource->values);
    return NULL;
}

static const apr_table_t *prefixes_at(const xmlNode *element, apr_pool_t *pool)
{
    apr_table_t *usual = apr_table_make(pool, 3);
    apr_table_addn(usual, "wsag", WSAG_NS_WSAG);
    apr_table_addn(usual, "neg", WSAG_NS_NEG);
    apr_table_addn(usual, "jsdl", WSAG_NS_JSDL);
    apr_table_addn(usual, "posix", WSAG_NS_POSIX);
    return apr_table_overlay(pool, usual, wsag_xpath_prefixes(element, pool));
}

/* Takes `value`. The response must hold elements. */
static size_t add_plain(resource_t *resource, xmlChar *value)
{
    wsag_text_t *text = wsag_text_make(100, resource->call->pool);
    wsag_text_add(text, "<site:Value>");
    wsag_text_add_xml(text, value ? (const char *)value : "");
    wsag_text_add(text, "</site:Value>");
    xmlFree(value);
    add_value(resource, text->data);
    return text->size;
}

/* GFD.192 has no room for states in AgreementProperties, so they follow in their own document. */
static size_t add_agreement_documents(resource_t *resource, const xmlNode *root)
{
    wsag_text_t *text = wsag_text_make(4000, resource->call->pool);
    wsag_text_add(text, "<wsag:AgreementProperties" WSAG_PREFIX ">");
    WSAG_XML_EACH_CHILD (property, root) {
        if (wsag_xml_is(property, WSAG_NS_WSAG, "AgreementState"))
            wsag_text_add(text, "</wsag:AgreementProperties>"
                                "<wsag:AgreementStateProperties" WSAG_PREFIX ">");
        wsag_xml_write(text, property);
    }
    wsag_text_add(text, "</wsag:AgreementStateProperties>");
    add_value(resource, text->data);
    return text->size;
}

static size_t add_node(resource_t *resource, xmlNode *node)
{
    if (node->type == XML_DOCUMENT_NODE)
        node = xmlDocGetRootElement((xmlDoc *)node);
    if (node->type != XML_ELEMENT_NODE)
        return add_plain(resource, xmlXPathCastNodeToString(node));
    if (node->parent->type == XML_DOCUMENT_NODE &&
        resource->call->service->bit == WSAG_AT_AGREEMENT)
        return add_agreement_documents(resource, node);
    wsag_text_t *text = wsag_text_make(300, resource->call->pool);
    wsag_xml_write(text, node);
    add_value(resource, text->data);
    return text->size;
}

static wsag_error_t *add_result(resource_t *resource, xmlXPathObject *result)
{
    if (result->type != XPATH_NODESET || xmlXPathNodeSetIsEmpty(result->nodesetval)) {
        add_plain(resource, xmlXPathCastToString(result));
        return NULL;
    }
    size_t size = 0;
    for (int i = 0; i < result->nodesetval->nodeNr; i++) {
        if ((size += add_node(resource, result->nodesetval->nodeTab[i])) > LARGEST_RESULT)
            return wsag_errorf(WSAG_ERR_LIMIT, "the result is larger than %d bytes",
                               LARGEST_RESULT);
    }
    return NULL;
}

WSAG_HANDLER(QueryResourceProperties, struct _rp__QueryResourceProperties,
             struct _rp__QueryResourcePropertiesResponse)
{
    resource_t resource;
    WSAG_TRY(open_resource(&resource, call));
    const xmlNode *query = xmlFirstElementChild(call->envelope.payload);
    const char *dialect = wsag_xml_attribute(query, "", "Dialect", call->pool);
    if (dialect && !wsag_same(dialect, XPATH_DIALECT)) {
        call->fault = "rp:UnknownQueryExpressionDialectFault";
        return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, query, "the only Dialect is " XPATH_DIALECT);
    }
    xmlDoc *document;
    xmlXPathObject *result;
    WSAG_TRY(properties_document(&document, &resource));
    wsag_error_t *err = wsag_xpath_query(&result, wsag_xml_text(query, call->pool),
                                         prefixes_at(query, call->pool), document, call->pool);
    if (!err)
        err = add_result(&resource, result);
    if (err && err->code == WSAG_ERR_LIMIT)
        call->fault = "rp:QueryEvaluationErrorFault";
    return err ? err : hand_over(&out->__size, &out->__any, &resource);
}
