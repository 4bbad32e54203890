#include "terms/path.h"

#include <apr_lib.h>

#include "base/letters.h"

enum {
    MAX_STEPS = 63 /* a set of steps is one word */
};

struct wsag_path_t {
    const wsag_path_step_t *steps;
    int count;
};

static size_t name_length(const char *text)
{
    if (!apr_isalpha(*text) && *text != '_' && apr_isascii(*text))
        return 0;
    size_t length = 1;
    while (apr_isalnum(text[length]) || !apr_isascii(text[length]) ||
           (text[length] && strchr("_-.", text[length])))
        length++;
    return length;
}

/* apr_table_get ignores letter case, and XML does not. */
static const char *namespace_of(const char *prefix, const apr_table_t *prefixes)
{
    const apr_array_header_t *entries = apr_table_elts(prefixes);
    for (int i = entries->nelts - 1; i >= 0; i--) {
        if (wsag_same(APR_ARRAY_IDX(entries, i, apr_table_entry_t).key, prefix))
            return APR_ARRAY_IDX(entries, i, apr_table_entry_t).val;
    }
    return wsag_same(prefix, "xml") ? (const char *)XML_XML_NAMESPACE : NULL;
}

wsag_qname_t wsag_qname_read(const char **text, const apr_table_t *prefixes, apr_pool_t *pool)
{
    size_t length = name_length(*text);
    wsag_qname_t qname = {"", length ? apr_pstrmemdup(pool, *text, length) : NULL};
    *text += length;
    if (length && **text == ':' && name_length(*text + 1)) {
        length = name_length(*text + 1);
        qname.namespace = namespace_of(qname.name, prefixes);
        qname.name = apr_pstrmemdup(pool, *text + 1, length);
        *text += length + 1;
    }
    return qname;
}

static void skip_space(const char **text)
{
    *text += strspn(*text, " \t\r\n");
}

static bool take(const char **text, const char *token)
{
    skip_space(text);
    if (!wsag_starts_with(*text, token))
        return false;
    *text += strlen(token);
    skip_space(text);
    return true;
}

static bool read_key(wsag_path_step_t *step, const char **text, const apr_table_t *prefixes,
                     apr_pool_t *pool)
{
    if (!take(text, "@"))
        return false;
    step->key = wsag_qname_read(text, prefixes, pool);
    if (!step->key.name || !step->key.namespace || !take(text, "=") ||
        (**text != '\'' && **text != '"'))
        return false;
    const char *end = strchr(*text + 1, **text);
    if (!end)
        return false;
    step->value = apr_pstrmemdup(pool, *text + 1, (size_t)(end - *text - 1));
    *text = end + 1;
    return take(text, "]");
}

static bool read_step(wsag_path_step_t *step, const char **text, const apr_table_t *prefixes,
                      apr_pool_t *pool)
{
    step->is_attribute = take(text, "@");
    if (!take(text, "*")) {
        step->test = wsag_qname_read(text, prefixes, pool);
        if (!step->test.name || !step->test.namespace)
            return false;
    }
    return step->is_attribute || !take(text, "[") || read_key(step, text, prefixes, pool);
}

const wsag_path_t *wsag_path_compile(const char *expression, const apr_table_t *prefixes,
                                     apr_pool_t *pool)
{
    wsag_path_step_t steps[MAX_STEPS] = {0};
    int count = 0;
    const char *text = expression;
    bool from_root = take(&text, WSAG_PATH_ROOT) || take(&text, ".");
    if (from_root || *text != '/')
        count++;
    if (!from_root && *text != '/' && !read_step(&steps[count++], &text, prefixes, pool))
        return NULL;
    while (*text) {
        if (count == MAX_STEPS || (count && steps[count - 1].is_attribute))
            return NULL;
        wsag_path_step_t *step = &steps[count++];
        step->at_any_depth = take(&text, "//");
        if ((!step->at_any_depth && !take(&text, "/")) || !read_step(step, &text, prefixes, pool))
            return NULL;
    }
    wsag_path_t *path = WSAG_NEW(pool, wsag_path_t);
    *path =
        (wsag_path_t){apr_pmemdup(pool, steps, sizeof(wsag_path_step_t) * (size_t)count), count};
    return path;
}

static bool has_name(const xmlNode *node, wsag_qname_t test)
{
    return !test.name || (strcmp((const char *)node->name, test.name) == 0 &&
                          strcmp(wsag_xml_namespace(node), test.namespace) == 0);
}

static bool passes(const xmlNode *element, const wsag_path_step_t *step, apr_pool_t *pool)
{
    if (step->is_attribute || !has_name(element, step->test))
        return false;
    for (const xmlAttr *key = element->properties; key && step->value; key = key->next) {
        if (has_name((const xmlNode *)key, step->key))
            return wsag_same(wsag_xml_content((const xmlNode *)key, pool), step->value);
    }
    return !step->value;
}

/* `due` has a bit for each step that `element` may take. */
static void visit(const wsag_path_t *path, xmlNode *element, uint64_t due,
                  apr_array_header_t *found)
{
    uint64_t below = 0;
    for (; due; due &= due - 1) {
        int at = __builtin_ctzll(due);
        if (path->steps[at].at_any_depth)
            below |= UINT64_C(1) << at;
        if (passes(element, &path->steps[at], found->pool))
            below |= UINT64_C(2) << at;
    }
    uint64_t done = UINT64_C(1) << path->count;
    if (below & done)
        APR_ARRAY_PUSH(found, xmlNode *) = element;
    const wsag_path_step_t *last = &path->steps[path->count - 1];
    if (last->is_attribute && (below & done >> 1)) {
        for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
            if (has_name((xmlNode *)attribute, last->test))
                APR_ARRAY_PUSH(found, xmlNode *) = (xmlNode *)attribute;
        }
    }
    below &= ~done;
    for (xmlNode *child = element->children; child && below; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            visit(path, child, below, found);
    }
}

apr_array_header_t *wsag_path_select(const wsag_path_t *path, const xmlDoc *document,
                                     apr_pool_t *pool)
{
    apr_array_header_t *found = apr_array_make(pool, 2, sizeof(xmlNode *));
    visit(path, xmlDocGetRootElement(document), 1, found);
    return found;
}

xmlNode *wsag_path_stem(const wsag_path_step_t **rest, int *count, const wsag_path_t *path,
                        const xmlDoc *document, apr_pool_t *pool)
{
    for (wsag_path_t stem = {path->steps, path->count - 1}; stem.count > 0; stem.count--) {
        *rest = &path->steps[stem.count];
        *count = path->count - stem.count;
        if ((*rest)->at_any_depth || !(*rest)->test.name)
            return NULL;
        const apr_array_header_t *found = wsag_path_select(&stem, document, pool);
        if (found->nelts)
            return found->nelts == 1 ? APR_ARRAY_IDX(found, 0, xmlNode *) : NULL;
    }
    return NULL;
}
