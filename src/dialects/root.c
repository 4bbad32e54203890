/* Namespaces, and the kind of document. */
#include <strings.h>

#include <apr_lib.h>

#include "dialects/rewrite.h"

static const struct {
    const char *written;
    wsag_document_kind_t kind;
} roots[] = {
    {"Template", WSAG_TEMPLATE_DOCUMENT},     {"AgreementOffer", WSAG_OFFER_DOCUMENT},
    {"Agreement", WSAG_OFFER_DOCUMENT},       {"AgreementProperties", WSAG_OFFER_DOCUMENT},
    {"AgreementTemplate", WSAG_ANY_DOCUMENT},
};

/* Those of the drafts and of Atos all end in "ws-agreement", however that is spelt or broken. */
static bool is_agreement_namespace(const char *namespace)
{
    static const char ending[] = "wsagreement";
    size_t unmatched = strlen(ending);
    for (const char *at = strchr(namespace, '\0'); unmatched && at-- > namespace;) {
        if (apr_isalnum(*at) && apr_tolower(*at) != ending[--unmatched])
            return false;
    }
    return !unmatched;
}

static void read_declaration(wsag_rewrite_t *rewrite, xmlNs *declared, const xmlNode *element)
{
    const char *namespace = declared->href ? (const char *)declared->href : "";
    if (!wsag_same(namespace, WSAG_NS_WSAG) && is_agreement_namespace(namespace)) {
        WSAG_REPAIR(rewrite, element, "the namespace %s is now the standard's", namespace);
        rewrite->family = strstr(namespace, "/namespaces/") ? WSAG_FAMILY_ATOS : WSAG_FAMILY_DRAFT;
        xmlFree((xmlChar *)declared->href);
        declared->href = xmlStrdup(BAD_CAST WSAG_NS_WSAG);
        namespace = WSAG_NS_WSAG;
    }
    rewrite->is_ours |= wsag_same(namespace, WSAG_NS_TERMS);
    if (!rewrite->family && strstr(namespace, "specs-project.eu"))
        rewrite->family = WSAG_FAMILY_SPECS;
    if (!declared->prefix)
        return;
    const char *before = apr_hash_get(rewrite->prefixes, declared->prefix, APR_HASH_KEY_STRING);
    if (!wsag_same(before, namespace)) /* copies, since its element may be dropped */
        apr_hash_set(rewrite->prefixes, apr_pstrdup(rewrite->pool, (const char *)declared->prefix),
                     APR_HASH_KEY_STRING, before ? "" : apr_pstrdup(rewrite->pool, namespace));
}

static void read_declarations(wsag_rewrite_t *rewrite, xmlNode *element)
{
    for (xmlNs *declared = element->nsDef; declared; declared = declared->next)
        read_declaration(rewrite, declared, element);
    WSAG_XML_EACH_CHILD (child, element)
        read_declarations(rewrite, child);
}

static wsag_error_t *refuse_root(const xmlNode *root, apr_pool_t *pool)
{
    bool is_message = wsag_same((const char *)root->name, "Envelope");
    const xmlNode *payload = is_message ? xmlFirstElementChild(wsag_any_child(root, "Body")) : NULL;
    const xmlNode *found = payload ? payload : root;
    return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, found,
                           "found %s{%s}%s; expected a Template or an AgreementOffer in %s",
                           payload ? "a SOAP message with " : "",
                           wsag_printable(wsag_xml_namespace(found), 200, pool),
                           wsag_printable((const char *)found->name, 100, pool), WSAG_NS_WSAG);
}

wsag_error_t *wsag_rewrite_root(wsag_rewrite_t *rewrite)
{
    xmlNode *root = rewrite->root;
    size_t row = 0;
    while (row < WSAG_COUNT(roots) && strcasecmp(roots[row].written, (const char *)root->name) != 0)
        row++;
    if (row == WSAG_COUNT(roots) || !(root->ns ? is_agreement_namespace(wsag_xml_namespace(root))
                                               : wsag_any_child(root, "Terms") != NULL))
        return refuse_root(root, rewrite->pool);
    read_declarations(rewrite, root);
    if (rewrite->is_ours && rewrite->family == WSAG_FAMILY_SPECS)
        rewrite->family = WSAG_FAMILY_STANDARD;

    /* SPECS writes its templates as offers. */
    wsag_document_kind_t kind = roots[row].kind;
    if (!kind || (rewrite->family == WSAG_FAMILY_SPECS && rewrite->options.kind))
        kind = rewrite->options.kind;
    const char *name = kind == WSAG_OFFER_DOCUMENT ? "AgreementOffer" : "Template";
    if (!wsag_xml_is(root, WSAG_NS_WSAG, name)) {
        WSAG_REPAIR(rewrite, root, "the root element %s is now wsag:%s", root->name, name);
        xmlNodeSetName(root, BAD_CAST name);
        root->ns = root->ns ? root->ns : wsag_rewrite_standard(rewrite);
    }
    return NULL;
}
