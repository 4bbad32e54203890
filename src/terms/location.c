#include "terms/location.h"

#include <apr_lib.h>

#include "base/letters.h"
#include "terms/xpath.h"

#define SPACE " \t\r\n"

struct wsag_location_t {
    const char *text;       /* as written, less the declarations */
    const char *expression; /* XPath 1.0 */
    apr_table_t *prefixes;
    const wsag_path_t *path; /* NULL unless it is a plain one */
    wsag_qname_t last_name;
};

/* One Location serves a template, its offers and their agreements, whichever of them it names. */
static const char *const root_names[] = {"AgreementOffer", "Template", "Agreement",
                                         "AgreementProperties"};

/* Metric keys look like "qos:ResponseTime", "service/metric", "/monitor/cpu" or a URL. */
bool wsag_location_is_path(const char *text)
{
    static const char *const signs[] = {"$this", "[", "/@", ":Terms/", ":Context/"};
    text += strspn(text, SPACE);
    for (size_t i = 0; i < WSAG_COUNT(signs); i++) {
        if (strstr(text, signs[i]))
            return true;
    }
    const char *slashes = strstr(text, "//");
    return (slashes && (slashes == text || slashes[-1] != ':')) || wsag_starts_with(text, "./") ||
           (*text == '/' && strpbrk(text, ":*")) ||
           (wsag_starts_with(text, "declare") && strchr(text, ';'));
}

static bool take(const char **text, const char *token)
{
    const char *start = *text + strspn(*text, SPACE);
    if (!wsag_starts_with(start, token))
        return false;
    *text = start + strlen(token);
    *text += strspn(*text, SPACE);
    return true;
}

static wsag_error_t *read_declarations(const char **text, apr_table_t *prefixes, apr_pool_t *pool)
{
    for (const char *at = *text; take(&at, "declare") && take(&at, "namespace"); *text = at) {
        const char *prefix = wsag_qname_read(&at, prefixes, pool).name;
        const char *end =
            prefix && take(&at, "=") && (*at == '\'' || *at == '"') ? strchr(at + 1, *at) : NULL;
        if (!end)
            return wsag_errorf(WSAG_ERR_INVALID, "expected declare namespace PREFIX='URI';");
        apr_table_addn(prefixes, prefix, apr_pstrmemdup(pool, at + 1, (size_t)(end - at - 1)));
        at = end + 1;
        take(&at, ";");
    }
    return NULL;
}

static bool is_root_name(wsag_qname_t qname)
{
    if (wsag_same(qname.namespace, WSAG_NS_NEG))
        return wsag_same(qname.name, "NegotiationOffer") ||
               wsag_same(qname.name, "NegotiationCounterOffer");
    return qname.name && wsag_same(qname.namespace, WSAG_NS_WSAG) &&
           wsag_name_index(qname.name, root_names, WSAG_COUNT(root_names)) >= 0;
}

/* WSAG4J's $this is the document in an Item, but the root element in a Variable. What follows it
 * tells which is meant. */
static bool this_is_document(const char *rest, const apr_table_t *prefixes, apr_pool_t *pool)
{
    return take(&rest, "/") &&
           (*rest == '/' || *rest == '*' || is_root_name(wsag_qname_read(&rest, prefixes, pool)));
}

static wsag_error_t *translate_name(wsag_location_t *location, wsag_text_t *out, const char **text)
{
    const char *start = *text;
    wsag_qname_t qname = wsag_qname_read(text, location->prefixes, out->pool);
    if (!qname.name)
        ++*text;
    else if (!qname.namespace)
        return wsag_errorf(WSAG_ERR_INVALID, "the prefix of %.*s is not declared",
                           (int)(*text - start), start);
    location->last_name = qname.name ? qname : (wsag_qname_t){0};
    bool within_path = out->size && strchr("/:", out->data[out->size - 1]);
    if (is_root_name(qname))
        wsag_text_add(out, within_path ? &WSAG_PATH_ROOT[1] : WSAG_PATH_ROOT);
    else
        wsag_text_add_bytes(out, start, (size_t)(*text - start));
    return NULL;
}

static wsag_error_t *translate(wsag_location_t *location, apr_pool_t *pool)
{
    wsag_text_t *out = wsag_text_make(strlen(location->text), pool);
    for (const char *text = location->text; *text;) {
        const char *end = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;
        if (end) {
            wsag_text_add_bytes(out, text, (size_t)(end + 1 - text));
            text = end + 1;
        } else if (wsag_starts_with(text, "$this") && !apr_isalnum(text[strlen("$this")])) {
            text += strlen("$this");
            if (!this_is_document(text, location->prefixes, pool))
                wsag_text_add(out, WSAG_PATH_ROOT);
        } else {
            WSAG_TRY(translate_name(location, out, &text));
        }
    }
    location->expression = out->data;
    return NULL;
}

/* Whether an expression is sound, and gives nodes, does not depend on the document. */
static wsag_error_t *try_out(const wsag_location_t *location, apr_pool_t *pool)
{
    static const char empty[] = "<empty/>";
    xmlDoc *document;
    apr_array_header_t *nodes;
    WSAG_TRY(wsag_xml_parse(&document, empty, strlen(empty), "", pool));
    return wsag_location_select(&nodes, location, document, pool);
}

wsag_error_t *wsag_location_parse(const wsag_location_t **location, const char *text,
                                  const apr_table_t *prefixes, apr_pool_t *pool)
{
    wsag_location_t *made = WSAG_NEW(pool, wsag_location_t);
    *location = made;
    made->prefixes = apr_table_copy(pool, prefixes);
    WSAG_TRY(read_declarations(&text, made->prefixes, pool));
    made->text = wsag_trim(apr_pstrdup(pool, text), pool);
    WSAG_TRY(translate(made, pool));
    made->path = wsag_path_compile(made->expression, made->prefixes, pool);
    return made->path ? NULL : try_out(made, pool);
}

wsag_error_t *wsag_location_compile(const wsag_location_t **location, const xmlNode *element,
                                    apr_pool_t *pool)
{
    wsag_error_t *err = wsag_location_parse(location, wsag_xml_text(element, pool),
                                            wsag_xpath_prefixes(element, pool), pool);
    return wsag_xml_locate(wsag_error_wrapf(err, "Location"), element);
}

static xmlNode *value_holder(xmlNode *node)
{
    switch (node->type) {
    case XML_ELEMENT_NODE:
    case XML_ATTRIBUTE_NODE:
        return node;
    case XML_TEXT_NODE:
        return xmlIsBlankNode(node) && xmlFirstElementChild(node->parent) ? NULL : node->parent;
    case XML_DOCUMENT_NODE:
        return xmlDocGetRootElement((xmlDoc *)node);
    default:
        return NULL;
    }
}

wsag_error_t *wsag_location_select(apr_array_header_t **nodes, const wsag_location_t *location,
                                   const xmlDoc *document, apr_pool_t *pool)
{
    if (location->path) {
        *nodes = wsag_path_select(location->path, document, pool);
        return NULL;
    }
    xmlXPathObject *result;
    WSAG_TRY(wsag_xpath_query(&result, location->expression, location->prefixes, document, pool));
    if (result->type != XPATH_NODESET)
        return wsag_errorf(WSAG_ERR_INVALID, "the XPath expression gives a value, not nodes");
    *nodes = apr_array_make(pool, 2, sizeof(xmlNode *));
    const xmlNode *previous = NULL;
    for (int i = 0; i < xmlXPathNodeSetGetLength(result->nodesetval); i++) {
        xmlNode *node = value_holder(result->nodesetval->nodeTab[i]);
        if (node && node != previous)
            previous = APR_ARRAY_PUSH(*nodes, xmlNode *) = node;
    }
    return NULL;
}

const char *wsag_location_text(const wsag_location_t *location)
{
    return location->text;
}

const char *wsag_location_expanded(const wsag_location_t *location, apr_pool_t *pool)
{
    const char *text = location->expression;
    wsag_text_t *out = wsag_text_make(strlen(text), pool);
    if (wsag_starts_with(text, WSAG_PATH_ROOT "/") && text[strlen(WSAG_PATH_ROOT "/")] != '/')
        text += strlen(WSAG_PATH_ROOT "/");
    while (*text) {
        const char *end = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;
        wsag_qname_t qname = wsag_qname_read(&text, location->prefixes, pool);
        if (qname.name)
            wsag_text_addf(out, "{%s}%s", qname.namespace, qname.name);
        else if (end)
            wsag_text_addf(out, "'%.*s'", (int)(end - text - 1), text + 1);
        else if (!strchr(SPACE, *text))
            wsag_text_add_bytes(out, text, 1);
        text = end ? end + 1 : text + !qname.name;
    }
    return out->data;
}

const wsag_path_t *wsag_location_path(const wsag_location_t *location)
{
    return location->path;
}

wsag_qname_t wsag_location_last_name(const wsag_location_t *location)
{
    return location->last_name;
}

bool wsag_location_is_positional(const wsag_location_t *location)
{
    return !location->path && (strchr(location->text, '[') || strstr(location->text, "::"));
}
