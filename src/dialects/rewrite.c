#include "dialects/rewrite.h"

#include <stdarg.h>
#include <strings.h>

#include <apr_lib.h>

#include "base/xml_pool.h"
#include "terms/compliance/nodes.h"
#include "terms/factory/editing.h"
#include "terms/number.h"

enum {
    LONGEST_REMARK = 400,
    MOST_REFUSALS = 20,
    SHORTEST_MISSPELT = 8,
};

void wsag_rewrite_remark(wsag_rewrite_t *rewrite, wsag_remark_kind_t kind, long line,
                         const char *format, ...)
{
    apr_array_header_t *remarks = rewrite->conversion->remarks;
    const char *text = format;
    if (strchr(format, '%')) {
        char start[2 * LONGEST_REMARK];
        va_list arguments;
        va_start(arguments, format);
        apr_vsnprintf(start, sizeof start, format, arguments);
        va_end(arguments);
        text = wsag_printable(start, LONGEST_REMARK, rewrite->pool);
    }
    wsag_remark_t remark = {kind, line, remarks->nelts, text};
    APR_ARRAY_PUSH(remarks, wsag_remark_t) = remark;
    rewrite->conversion->changed |= kind == WSAG_REMARK_REPAIR;
}

void wsag_rewrite_refuse(wsag_rewrite_t *rewrite, const xmlNode *at, const char *format, ...)
{
    if (++rewrite->refused > MOST_REFUSALS)
        return;
    va_list arguments;
    va_start(arguments, format);
    wsag_text_addf(rewrite->refusals, "%s%s:%ld: %s", rewrite->refused > 1 ? "\n" : "",
                   at->doc->URL, wsag_xml_line(at),
                   wsag_printable(apr_pvsprintf(rewrite->pool, format, arguments), LONGEST_REMARK,
                                  rewrite->pool));
    va_end(arguments);
}

bool wsag_is_spelling_of(const char *written, const char *name)
{
    bool is_long = strlen(name) >= SHORTEST_MISSPELT;
    for (; *name && apr_tolower(*written) == apr_tolower(*name); name++)
        written++;
    if (!*written || !*name)
        return strlen(written) + strlen(name) <= is_long;
    return is_long && (strcasecmp(written + 1, name + 1) == 0 ||
                       strcasecmp(written + 1, name) == 0 || strcasecmp(written, name + 1) == 0);
}

xmlNode *wsag_any_child(const xmlNode *parent, const char *name)
{
    WSAG_XML_EACH_CHILD (child, parent) {
        if (strcasecmp((const char *)child->name, name) == 0)
            return child;
    }
    return NULL;
}

const char *wsag_any_attribute(const xmlNode *element, const char *name, apr_pool_t *pool)
{
    WSAG_EACH_ATTRIBUTE (attribute, element) {
        if (strcasecmp((const char *)attribute->name, name) == 0)
            return wsag_xml_text((const xmlNode *)attribute, pool);
    }
    return NULL;
}

static bool is_listed(const xmlNode *node, const char *const *names)
{
    while (*names && strcasecmp((const char *)node->name, *names) != 0)
        names++;
    return *names != NULL;
}

const char *wsag_surplus_attribute(const xmlNode *element, const char *const *names)
{
    WSAG_EACH_ATTRIBUTE (attribute, element) {
        if (!is_listed(attribute, names) && !wsag_node_is_hint(attribute))
            return (const char *)attribute->name;
    }
    return NULL;
}

const char *wsag_surplus(const xmlNode *element, const char *const *names)
{
    const char *surplus = wsag_surplus_attribute(element, names);
    WSAG_XML_EACH_CHILD (child, element) {
        const char *name = (const char *)child->name;
        if (surplus)
            break;
        bool is_read = is_listed(child, names) && wsag_any_child(element, name) == child;
        surplus = is_read ? wsag_surplus(child, names) : name;
    }
    return !surplus && !wsag_node_is_value(element) && wsag_node_has_text(element) ? "text"
                                                                                   : surplus;
}

bool wsag_is_vacant(const xmlNode *element)
{
    return !element->properties && !xmlFirstElementChild((xmlNode *)element) &&
           !wsag_node_has_text(element);
}

bool wsag_is_number(const char *text)
{
    wsag_number_t number;
    text += *text == '-' || *text == '+';
    return wsag_number_scan(&number, &text) && !*text;
}

static bool can_mean(const wsag_rewrite_t *rewrite, const char *prefix, const char *namespace)
{
    const char *meaning = apr_hash_get(rewrite->prefixes, prefix, APR_HASH_KEY_STRING);
    return !meaning || wsag_same(meaning, namespace);
}

xmlNs *wsag_rewrite_namespace(wsag_rewrite_t *rewrite, const char *namespace, const char *prefix)
{
    for (xmlNs *declared = rewrite->root->nsDef; declared; declared = declared->next) {
        if (declared->prefix && wsag_same((const char *)declared->href, namespace) &&
            can_mean(rewrite, (const char *)declared->prefix, namespace))
            return declared;
    }
    const char *free_prefix = prefix;
    for (int i = 2; !can_mean(rewrite, free_prefix, namespace); i++)
        free_prefix = apr_psprintf(rewrite->pool, "%s%d", prefix, i);
    return xmlNewNs(rewrite->root, BAD_CAST namespace, BAD_CAST free_prefix);
}

xmlNs *wsag_rewrite_standard(wsag_rewrite_t *rewrite)
{
    if (!rewrite->wsag_namespace)
        rewrite->wsag_namespace = wsag_rewrite_namespace(rewrite, WSAG_NS_WSAG, "wsag");
    return rewrite->wsag_namespace;
}

xmlNs *wsag_rewrite_ours(wsag_rewrite_t *rewrite)
{
    if (!rewrite->terms_namespace)
        rewrite->terms_namespace = wsag_rewrite_namespace(rewrite, WSAG_NS_TERMS, "wt");
    return rewrite->terms_namespace;
}

static xmlNode *make_like(const xmlNode *source, xmlNs *namespace, const char *name)
{
    xmlNode *made = xmlNewDocNode(source->doc, namespace, BAD_CAST name, NULL);
    made->line = source->line;
    made->psvi = source->psvi;
    return made;
}

xmlNode *wsag_rewrite_add_in(xmlNode *parent, xmlNs *namespace, const char *name, const char *text)
{
    xmlNode *added = xmlAddChild(parent, make_like(parent, namespace, name));
    if (text && *text)
        xmlAddChild(added, xmlNewDocText(parent->doc, BAD_CAST text));
    return added;
}

xmlNode *wsag_rewrite_add(wsag_rewrite_t *rewrite, xmlNode *parent, const char *name,
                          const char *text)
{
    return wsag_rewrite_add_in(parent, wsag_rewrite_standard(rewrite), name, text);
}

xmlNode *wsag_rewrite_add_ours(wsag_rewrite_t *rewrite, xmlNode *parent, const char *name,
                               const char *text)
{
    return wsag_rewrite_add_in(parent, wsag_rewrite_ours(rewrite), name, text);
}

void wsag_rewrite_retext(wsag_rewrite_t *rewrite, xmlNode *element, const char *text)
{
    const xmlNode *markup = xmlFirstElementChild(element);
    if (markup)
        wsag_rewrite_refuse(rewrite, markup, "%s holds <%s>, where only text has a meaning",
                            element->name, markup->name);
    else
        wsag_edit_set(element, text);
}

void wsag_rewrite_set(wsag_rewrite_t *rewrite, xmlNode *element, const char *name,
                      const char *value)
{
    xmlSetNsProp(element, wsag_rewrite_standard(rewrite), BAD_CAST name, BAD_CAST value);
}

static bool holds(const xmlNode *ancestor, const xmlNode *node)
{
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

/* xmlNewNs leaves a prefix alone that the node declares already, so the nearest one wins. */
void wsag_rewrite_move(xmlNode *node, xmlNode *parent)
{
    for (const xmlNode *left = node->parent;
         node->type == XML_ELEMENT_NODE && left && !holds(left, parent); left = left->parent) {
        for (const xmlNs *declared = left->nsDef; declared; declared = declared->next)
            xmlNewNs(node, declared->href, declared->prefix);
    }
    xmlUnlinkNode(node);
    xmlAddChild(parent, node);
}

xmlNode *wsag_rewrite_wrap(xmlNode *node, xmlNs *namespace, const char *name)
{
    xmlNode *wrapper = xmlAddPrevSibling(node, make_like(node, namespace, name));
    wsag_rewrite_move(node, wrapper);
    return wrapper;
}

xmlNode *wsag_rewrite_wrap_content(xmlNode *parent, xmlNs *namespace, const char *name)
{
    xmlNode *wrapper = wsag_rewrite_add_in(parent, namespace, name, NULL);
    while (parent->children != wrapper)
        wsag_rewrite_move(parent->children, wrapper);
    return wrapper;
}

void wsag_rewrite_remove(wsag_rewrite_t *rewrite, xmlNode *node)
{
    if (!rewrite->removed) {
        rewrite->removed = make_like(node, NULL, "removed");
        wsag_pool_own(rewrite->pool, rewrite->removed, wsag_xml_free_node);
    }
    xmlUnlinkNode(node);
    if (node->type == XML_ELEMENT_NODE)
        xmlAddChild(rewrite->removed, node);
    else
        xmlFreeNode(node);
}

/* A comment cannot hold two hyphens in a row. */
void wsag_rewrite_comment(wsag_rewrite_t *rewrite, xmlNode *node, const char *text)
{
    wsag_text_t *safe = wsag_text_make(strlen(text) + 3, rewrite->pool);
    wsag_text_add(safe, " ");
    for (const char *pair; (pair = strstr(text, "--")); text = pair + 1) {
        wsag_text_add_bytes(safe, text, (size_t)(pair + 1 - text));
        wsag_text_add(safe, " ");
    }
    wsag_text_addf(safe, "%s ", text);
    xmlAddPrevSibling(node, xmlNewDocComment(node->doc, BAD_CAST safe->data));
}

void wsag_rewrite_comment_out(wsag_rewrite_t *rewrite, xmlNode *node)
{
    xmlBuffer *written = xmlBufferCreate();
    xmlNodeDump(written, node->doc, node, 0, 0);
    wsag_rewrite_comment(rewrite, node,
                         wsag_trim((const char *)xmlBufferContent(written), rewrite->pool));
    xmlBufferFree(written);
    wsag_rewrite_remove(rewrite, node);
}

xmlNode *wsag_rewrite_add_custom(wsag_rewrite_t *rewrite, xmlNode *guarantee, const char *name,
                                 const char *text)
{
    xmlNode *list = xmlLastElementChild(guarantee); /* the structure has been settled */
    rewrite->conversion->changed = true;
    return wsag_rewrite_add_ours(
        rewrite, wsag_rewrite_add(rewrite, list, "CustomBusinessValue", NULL), name, text);
}

void wsag_rewrite_assess(wsag_rewrite_t *rewrite, xmlNode *guarantee, const char *name,
                         const char *value)
{
    xmlNode *assessment = NULL;
    WSAG_XML_EACH_CHILD (custom, xmlLastElementChild(guarantee))
        assessment = assessment ? assessment : wsag_xml_child(custom, WSAG_NS_TERMS, "Assessment");
    if (!assessment)
        assessment = wsag_rewrite_add_custom(rewrite, guarantee, "Assessment", NULL);
    if (!wsag_xml_child(assessment, WSAG_NS_TERMS, name))
        wsag_rewrite_add_ours(rewrite, assessment, name, value);
}

void wsag_rewrite_set_aside(wsag_rewrite_t *rewrite, xmlNode *guarantee, xmlNode *node,
                            const char *what)
{
    WSAG_UNMONITORED(rewrite, node, "%s", what);
    xmlNode *kept = wsag_rewrite_add_custom(rewrite, guarantee, "Kept", NULL);
    xmlSetProp(kept, BAD_CAST "What", BAD_CAST wsag_printable(what, LONGEST_REMARK, rewrite->pool));
    wsag_rewrite_move(node, kept);
}
