#include "soap/wsdl.h"

#include <pthread.h>

#include <apr_hash.h>

#include "base/embedded.h"
#include "terms/compliance/xsd.h"

#define NS_WSDL "http://schemas.xmlsoap.org/wsdl/"

/* These stand for the caller's site and path in a form, which is a document that is kept. */
#define SITE_BLANK "{{site}}"
#define PATH_BLANK "{{path}}"

extern const wsag_embedded_t wsag_wsdl_files[];

/* What a service needs and WSDL cannot say. */
static const struct {
    const char *service;
    const char *leads_to; /* the port types whose addresses it hands out or calls */
    const char *carries;  /* the site's elements that stand in its wildcards */
} links[] = {
    {"AgreementFactory", "Agreement", "Signed"},
    {"PendingAgreementFactory", "Agreement AgreementAcceptance", "Signed"},
    {"Agreement", "AgreementState SubscriptionManager", "Reason Event"},
    {"AgreementState", "", "Value"},
    {"NegotiationFactory", "Negotiation", ""},
    {"Negotiation", "AgreementFactory", "Appraisal Refusal"},
    {"Alliance", "Agreement", ""},
};

/* The tables give, for "{NAMESPACE}NAME", the nodes of that name that are not yet known to be
 * needed. */
typedef struct contract_t {
    apr_hash_t *definitions; /* of WSDL */
    apr_hash_t *components;  /* of the schemas */
    apr_hash_t *namespaces;  /* those that are needed */
    apr_pool_t *pool;
} contract_t;

static const char *attribute(const contract_t *contract, const xmlNode *node, const char *name)
{
    return wsag_xml_attribute(node, "", name, contract->pool);
}

static const char *key_of(const contract_t *contract, const char *namespace, const char *name)
{
    return apr_pstrcat(contract->pool, "{", namespace, "}", name, NULL);
}

static void list(const contract_t *contract, apr_hash_t *table, const char *key, xmlNode *node)
{
    apr_array_header_t *nodes = apr_hash_get(table, key, APR_HASH_KEY_STRING);
    if (!nodes)
        nodes = apr_array_make(contract->pool, 1, sizeof(xmlNode *));
    APR_ARRAY_PUSH(nodes, xmlNode *) = node;
    apr_hash_set(table, key, APR_HASH_KEY_STRING, nodes);
}

/* A standard's schema is needed whole, since its elements stand in wildcards. The site's own is
 * shared by all its features, so it goes piece by piece. */
static const char *component_key(const contract_t *contract, const char *namespace,
                                 const char *name)
{
    return key_of(contract, namespace, wsag_same(namespace, WSAG_NS_SITE) ? name : "");
}

static void list_all(const contract_t *contract, const xmlNode *root, const xmlNode *types)
{
    WSAG_XML_EACH_CHILD (child, root) {
        const char *name = attribute(contract, child, "name");
        if (name)
            list(contract, contract->definitions, key_of(contract, WSAG_NS_WSAG, name), child);
    }
    WSAG_XML_EACH_CHILD (schema, types) {
        const char *namespace = wsag_target_namespace(schema, contract->pool);
        WSAG_XML_EACH_CHILD (child, schema) {
            const char *name = attribute(contract, child, "name");
            if (name)
                list(contract, contract->components, component_key(contract, namespace, name),
                     child);
        }
    }
}

static void follow(const contract_t *contract, const xmlNode *node);

static void need(const contract_t *contract, apr_hash_t *table, const char *key)
{
    const apr_array_header_t *nodes = apr_hash_get(table, key, APR_HASH_KEY_STRING);
    apr_hash_set(table, key, APR_HASH_KEY_STRING, NULL);
    for (int i = 0; nodes && i < nodes->nelts; i++)
        follow(contract, APR_ARRAY_IDX(nodes, i, xmlNode *));
}

static void need_component(const contract_t *contract, const char *namespace, const char *name)
{
    apr_hash_set(contract->namespaces, namespace, APR_HASH_KEY_STRING, namespace);
    need(contract, contract->components, component_key(contract, namespace, name));
}

static void follow_reference(const contract_t *contract, const xmlNode *node, const char *text)
{
    wsag_qname_t target = {0};
    wsag_error_clear(wsag_qname_resolve(&target, text, node, contract->pool));
    if (!target.namespace || !target.name)
        return;
    if (wsag_same(wsag_xml_namespace(node), NS_WSDL) && !wsag_xml_is(node, NS_WSDL, "part"))
        need(contract, contract->definitions, key_of(contract, target.namespace, target.name));
    else
        need_component(contract, target.namespace, target.name);
}

static void follow(const contract_t *contract, const xmlNode *node)
{
    static const char *const references[] = {"binding",  "message",     "element",
                                             "type",     "ref",         "base",
                                             "itemType", "memberTypes", "substitutionGroup"};
    for (const xmlAttr *each = node->properties; each; each = each->next) {
        if (wsag_name_index((const char *)each->name, references, WSAG_COUNT(references)) < 0)
            continue;
        const apr_array_header_t *names =
            wsag_words(wsag_xml_text((const xmlNode *)each, contract->pool), contract->pool);
        for (int i = 0; i < names->nelts; i++)
            follow_reference(contract, node, APR_ARRAY_IDX(names, i, const char *));
    }
    WSAG_XML_EACH_CHILD (child, node)
        follow(contract, child);
}

static void need_port_type(const contract_t *contract, const char *name)
{
    static const char *const suffixes[] = {"Soap11", "Soap12", "Service"};
    const char *stem = key_of(contract, WSAG_NS_WSAG, name);
    if (!apr_hash_get(contract->definitions, stem, APR_HASH_KEY_STRING))
        return;
    for (size_t i = 0; i < WSAG_COUNT(suffixes); i++)
        need(contract, contract->definitions, apr_pstrcat(contract->pool, stem, suffixes[i], NULL));
    for (size_t i = 0; i < WSAG_COUNT(links); i++) {
        if (!wsag_same(links[i].service, name))
            continue;
        apr_array_header_t *others = wsag_words(links[i].leads_to, contract->pool);
        for (const char **other; (other = apr_array_pop(others));)
            need_port_type(contract, *other);
        apr_array_header_t *elements = wsag_words(links[i].carries, contract->pool);
        for (const char **element; (element = apr_array_pop(elements));)
            need_component(contract, WSAG_NS_SITE, *element);
    }
}

static void drop(xmlNode *node)
{
    if (node->prev && xmlIsBlankNode(node->prev))
        drop(node->prev);
    xmlUnlinkNode(node);
    xmlFreeNode(node);
}

static void drop_listed(const contract_t *contract, apr_hash_t *table)
{
    for (apr_hash_index_t *at = apr_hash_first(contract->pool, table); at; at = apr_hash_next(at)) {
        for (xmlNode **node; (node = apr_array_pop(apr_hash_this_val(at)));)
            drop(*node);
    }
}

/* Schemas and imports of what is not needed, and comments, many of which have lost their subject.
 */
static void sweep(const contract_t *contract, xmlNode *parent)
{
    for (xmlNode *node = parent->children, *next; node; node = next) {
        next = node->next;
        bool is_schema = wsag_xml_is(node, WSAG_NS_XS, "schema");
        const char *namespace = is_schema ? wsag_target_namespace(node, contract->pool)
                                : wsag_xml_is(node, WSAG_NS_XS, "import")
                                    ? attribute(contract, node, "namespace")
                                    : NULL;
        if (node->type == XML_COMMENT_NODE ||
            (namespace && !apr_hash_get(contract->namespaces, namespace, APR_HASH_KEY_STRING)))
            drop(node);
        else if (is_schema)
            sweep(contract, node);
    }
}

static void keep_what_is_needed(xmlNode *root, const char *service, apr_pool_t *pool)
{
    contract_t contract = {apr_hash_make(pool), apr_hash_make(pool), apr_hash_make(pool), pool};
    xmlNode *types = wsag_xml_child(root, NS_WSDL, "types");
    list_all(&contract, root, types);
    need_port_type(&contract, service);
    drop_listed(&contract, contract.definitions);
    drop_listed(&contract, contract.components);
    sweep(&contract, types);
}

static void locate_ports(xmlNode *service, const char *path, apr_pool_t *pool)
{
    WSAG_XML_EACH_CHILD (port, service) {
        xmlNode *address = xmlFirstElementChild(port);
        const char *location = path ? path : wsag_xml_attribute(address, "", "location", pool);
        xmlSetProp(address, BAD_CAST "location",
                   BAD_CAST apr_pstrcat(pool, SITE_BLANK, location, NULL));
    }
}

static wsag_error_t *make_form(const char **form, const wsag_service_t *service, apr_pool_t *pool)
{
    xmlDoc *document;
    const wsag_embedded_t *own =
        wsag_embedded_find(wsag_wsdl_files, apr_pstrcat(pool, service->name, ".wsdl", NULL));
    const wsag_embedded_t *file = own ? own : wsag_wsdl_files;
    WSAG_TRY(wsag_xml_parse(&document, file->data, file->size, "WSDL", pool));
    xmlNode *root = xmlDocGetRootElement(document), *wanted = NULL;
    if (!own)
        keep_what_is_needed(root, service->name, pool);
    const char *name = apr_pstrcat(pool, service->name, "Service", NULL);
    WSAG_XML_EACH_CHILD (child, root) {
        if (!wsag_xml_is(child, NS_WSDL, "service"))
            continue;
        bool is_wanted = wsag_same(wsag_xml_attribute(child, "", "name", pool), name);
        locate_ports(child, is_wanted ? PATH_BLANK : NULL, pool);
        wanted = is_wanted ? child : wanted;
    }
    xmlAddPrevSibling(wsag_xml_child(root, NS_WSDL, "service"), wanted);
    wsag_text_t *text = wsag_text_make(file->size + 1000, pool);
    wsag_text_add(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    wsag_xml_write(text, root);
    *form = text->data;
    return NULL;
}

/* Making one takes megabytes, which the allocator would keep for each thread that ever did. */
static wsag_error_t *get_form(const char **form, const wsag_service_t *service, apr_pool_t *pool)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static apr_hash_t *forms;
    pthread_mutex_lock(&lock);
    forms = forms ? forms : apr_hash_make(wsag_pool_create(NULL));
    *form = apr_hash_get(forms, service->name, APR_HASH_KEY_STRING);
    wsag_error_t *err = NULL;
    if (!*form && !(err = make_form(form, service, pool)))
        apr_hash_set(forms, service->name, APR_HASH_KEY_STRING,
                     apr_pstrdup(apr_hash_pool_get(forms), *form));
    pthread_mutex_unlock(&lock);
    return err;
}

static void add_escaped(wsag_text_t *text, const char *value)
{
    xmlChar *escaped = xmlEncodeSpecialChars(NULL, BAD_CAST value);
    wsag_text_add(text, (const char *)escaped);
    xmlFree(escaped);
}

wsag_error_t *wsag_wsdl(const char **wsdl, const wsag_service_t *service, const char *site,
                        const char *path, apr_pool_t *pool)
{
    const char *rest;
    WSAG_TRY(get_form(&rest, service, pool));
    wsag_text_t *text = wsag_text_make(strlen(rest) + 1000, pool);
    for (const char *blank; (blank = strstr(rest, SITE_BLANK));) {
        wsag_text_add_bytes(text, rest, (size_t)(blank - rest));
        add_escaped(text, site);
        rest = blank + strlen(SITE_BLANK);
        if (strncmp(rest, PATH_BLANK, strlen(PATH_BLANK)) == 0) {
            add_escaped(text, path);
            rest += strlen(PATH_BLANK);
        }
    }
    wsag_text_add(text, rest);
    *wsdl = text->data;
    return NULL;
}
