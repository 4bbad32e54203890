#include "base/xml.h"

#include <limits.h>
#include <stdarg.h>

#include <libxml/SAX2.h>
#include <libxml/chvalid.h>
#include <libxml/parser.h>
#include <libxml/xmlIO.h>

#include "base/file.h"
#include "base/xml_pool.h"

typedef struct parse_t {
    xmlParserCtxt *parser;
    const char *unread;
    size_t unread_size;
    const char *origin;
    wsag_error_t *err;
} parse_t;

static void refuse(parse_t *parse, wsag_error_t *err)
{
    if (parse->err)
        wsag_error_clear(err);
    else
        parse->err =
            wsag_error_wrapf(err, "%s:%d", parse->origin, xmlSAX2GetLineNumber(parse->parser));
}

static wsag_error_t *too_many_attributes(void)
{
    return wsag_errorf(WSAG_ERR_LIMIT, "an element has more than %d attributes or namespaces",
                       WSAG_XML_MAX_ATTRIBUTES);
}

/* libxml2 compares a tag's attributes pairwise before it reports the tag, so a huge tag has to be
 * stopped while it is still being read. */
static int read_more(void *context, char *buffer, int room)
{
    enum {
        SLOTS_PER_ATTRIBUTE = 5,
        OVERALLOCATION = 4
    };
    parse_t *parse = context;
    if (parse->parser->maxatts > OVERALLOCATION * SLOTS_PER_ATTRIBUTE * WSAG_XML_MAX_ATTRIBUTES ||
        parse->parser->nsNr / 2 > WSAG_XML_MAX_ATTRIBUTES)
        refuse(parse, too_many_attributes());
    size_t size = parse->err ? 0 : WSAG_MIN((size_t)room, parse->unread_size);
    memcpy(buffer, parse->unread, size);
    parse->unread += size;
    parse->unread_size -= size;
    return (int)size;
}

static void on_error(void *context, xmlError *error)
{
    const xmlParserCtxt *parser = context;
    if (error->level < XML_ERR_ERROR || error->code == XML_WAR_NS_URI)
        return;
    const char *message = error->message ? error->message : "";
    refuse(parser->_private, wsag_errorf(WSAG_ERR_MALFORMED, "not well-formed XML: %.*s",
                                         (int)strcspn(message, "\n"), message));
}

/* Decoders report without a parser; the parser then fails with a line number of its own. */
static void ignore_error(WSAG_UNUSED void *context, WSAG_UNUSED xmlError *error)
{
}

static void on_doctype(void *context, WSAG_UNUSED const xmlChar *name,
                       WSAG_UNUSED const xmlChar *public_id, WSAG_UNUSED const xmlChar *system_id)
{
    xmlParserCtxt *parser = context;
    refuse(parser->_private, wsag_errorf(WSAG_ERR_MALFORMED, "a DTD (<!DOCTYPE>) is not accepted"));
    xmlStopParser(parser);
}

/* A namespace is written once, but compared and quoted for each element that is in it. */
static bool has_long_name(const xmlChar *name, int namespace_count, const xmlChar **namespaces)
{
    for (int i = 0; i < 2 * namespace_count; i++) {
        if (xmlStrlen(namespaces[i]) > WSAG_XML_MAX_NAME)
            return true;
    }
    return xmlStrlen(name) > WSAG_XML_MAX_NAME;
}

static void on_element(void *context, const xmlChar *name, const xmlChar *prefix,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int default_count, const xmlChar **attributes)
{
    xmlParserCtxt *parser = context;
    parse_t *parse = parser->_private;
    if (parser->nodeNr >= WSAG_XML_MAX_DEPTH)
        refuse(parse, wsag_errorf(WSAG_ERR_LIMIT, "elements are nested more than %d deep",
                                  WSAG_XML_MAX_DEPTH));
    if (WSAG_MAX(attribute_count, parser->nsNr / 2) > WSAG_XML_MAX_ATTRIBUTES)
        refuse(parse, too_many_attributes());
    if (has_long_name(name, namespace_count, namespaces))
        refuse(parse, wsag_errorf(WSAG_ERR_LIMIT, "a name or namespace is longer than %d bytes",
                                  WSAG_XML_MAX_NAME));
    if (parse->err)
        xmlStopParser(parser);
    else
        xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces,
                              attribute_count, default_count, attributes);
    /* An element has 16 bits for its line. libxml2 keeps that of text in the same place. */
    if (!parse->err && parser->node && parser->node->line == USHRT_MAX)
        parser->node->psvi = (void *)(intptr_t)xmlSAX2GetLineNumber(parser); // NOLINT(*-int-to-ptr)
}

static wsag_error_t *parse_with(xmlDoc **document, const char *bytes, size_t size, int limit,
                                int options, const char *origin, apr_pool_t *pool)
{
    if (size > (size_t)limit)
        return wsag_errorf(WSAG_ERR_LIMIT, "%s is larger than the limit of %d bytes", origin,
                           limit);
    parse_t parse = {xmlNewParserCtxt(), bytes, size, origin, NULL};
    parse.parser->_private = &parse;
    parse.parser->sax->serror = on_error;
    parse.parser->sax->internalSubset = on_doctype;
    parse.parser->sax->startElementNs = on_element;
    xmlSetStructuredErrorFunc(NULL, ignore_error);
    *document = xmlCtxtReadIO(parse.parser, read_more, NULL, &parse, NULL, NULL,
                              XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_COMPACT |
                                  XML_PARSE_BIG_LINES | options);
    if (!*document)
        refuse(&parse, wsag_errorf(WSAG_ERR_MALFORMED, "not well-formed XML"));
    xmlFreeParserCtxt(parse.parser);
    if (*document) {
        (*document)->URL = xmlStrdup((const xmlChar *)origin);
        /* The tree is UTF-8 now. Unless it says so, attributes are written with escapes. */
        xmlFree((xmlChar *)(*document)->encoding);
        (*document)->encoding = xmlStrdup((const xmlChar *)"UTF-8");
        wsag_pool_own(pool, *document, wsag_xml_free_document);
    }
    return parse.err;
}

/* Pasting and scripts leave white space before the declaration, where XML allows none. It goes
 * behind that instead, so that lines keep their numbers. */
static const char *with_declaration_first(const char *bytes, size_t size, apr_pool_t *pool)
{
    static const struct {
        const char *mark, *opening, *closing;
        size_t width, low_byte;
    } forms[] = {{"\xef\xbb\xbf", "<?xml", "?>", 1, 0},
                 {"\xff\xfe", "<\0?\0x\0m\0l\0", "?\0>\0", 2, 0},
                 {"\xfe\xff", "\0<\0?\0x\0m\0l", "\0?\0>", 2, 1},
                 {"", "<?xml", "?>", 1, 0}};
    const typeof(forms[0]) *form = forms;
    while (*form->mark &&
           (size < strlen(form->mark) || memcmp(bytes, form->mark, strlen(form->mark)) != 0))
        form++;
    size_t width = form->width, padding = strlen(form->mark), start = padding;
    while (start + width <= size && xmlIsBlank_ch(bytes[start + form->low_byte]))
        start += width;
    size_t opening_size = strlen("<?xml") * width;
    if (start == padding || size - start < opening_size ||
        memcmp(bytes + start, form->opening, opening_size) != 0)
        return bytes;
    const char *closing = memmem(bytes + start, size - start, form->closing, 2 * width);
    if (!closing)
        return bytes;
    size_t declaration_size = (size_t)(closing - bytes) + 2 * width - start;
    char *mended = apr_pmemdup(pool, bytes, size);
    memcpy(mended + padding, bytes + start, declaration_size);
    memcpy(mended + padding + declaration_size, bytes + padding, start - padding);
    return mended;
}

wsag_error_t *wsag_xml_parse(xmlDoc **document, const char *bytes, size_t size, const char *origin,
                             apr_pool_t *pool)
{
    return parse_with(document, with_declaration_first(bytes, size, pool), size, WSAG_XML_MAX_BYTES,
                      0, origin, pool);
}

wsag_error_t *wsag_xml_parse_large(xmlDoc **document, const char *bytes, size_t size, int limit,
                                   const char *origin, apr_pool_t *pool)
{
    return parse_with(document, bytes, size, limit, XML_PARSE_NOBLANKS, origin, pool);
}

long wsag_xml_line(const xmlNode *node)
{
    if (node->type != XML_ELEMENT_NODE || node->line < USHRT_MAX)
        return xmlGetLineNo(node);
    if (node->psvi)
        return (long)(intptr_t)node->psvi;
    return node->parent ? wsag_xml_line(node->parent) : USHRT_MAX;
}

wsag_error_t *wsag_xml_read_file(xmlDoc **document, const char *path, apr_pool_t *pool)
{
    wsag_text_t *content;
    WSAG_TRY(wsag_file_read(&content, path, WSAG_XML_MAX_BYTES, pool));
    return wsag_xml_parse(document, content->data, content->size, path, pool);
}

wsag_error_t *wsag_xml_locate(wsag_error_t *err, const xmlNode *at)
{
    if (!err)
        return NULL;
    const char *origin = at->doc && at->doc->URL ? (const char *)at->doc->URL : "document";
    return wsag_error_wrapf(err, "%s:%ld", origin, wsag_xml_line(at));
}

wsag_error_t *wsag_xml_errorf(wsag_code_t code, const xmlNode *at, const char *format, ...)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    va_list arguments;
    va_start(arguments, format);
    wsag_error_t *err = wsag_errorf(code, "%s", apr_pvsprintf(pool, format, arguments));
    va_end(arguments);
    apr_pool_destroy(pool);
    wsag_xml_locate(err, at);
    return err;
}

const char *wsag_xml_namespace(const xmlNode *node)
{
    return node->ns && node->ns->href ? (const char *)node->ns->href : "";
}

static bool is_named(const xmlNode *node, const char *namespace, const char *name)
{
    return strcmp((const char *)node->name, name) == 0 &&
           strcmp(wsag_xml_namespace(node), namespace) == 0;
}

bool wsag_xml_is(const xmlNode *node, const char *namespace, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && is_named(node, namespace, name);
}

wsag_error_t *wsag_xml_expect(const xmlNode *element, const char *namespace, const char *name)
{
    if (wsag_xml_is(element, namespace, name))
        return NULL;
    return wsag_xml_errorf(WSAG_ERR_INVALID, element, "expected {%s}%s, not {%.200s}%.200s",
                           namespace, name, wsag_xml_namespace(element), element->name);
}

xmlNode *wsag_xml_child(const xmlNode *parent, const char *namespace, const char *name)
{
    for (xmlNode *child = parent ? parent->children : NULL; child; child = child->next) {
        if (wsag_xml_is(child, namespace, name))
            return child;
    }
    return NULL;
}

const char *wsag_xml_content(const xmlNode *node, apr_pool_t *pool)
{
    if (!node)
        return NULL;
    const xmlNode *only = node->children == node->last ? node->children : NULL;
    if (only && only->type == XML_TEXT_NODE)
        return (const char *)only->content;
    xmlChar *joined = xmlNodeGetContent(node);
    const char *content = apr_pstrdup(pool, joined ? (const char *)joined : "");
    xmlFree(joined);
    return content;
}

const char *wsag_xml_text(const xmlNode *node, apr_pool_t *pool)
{
    return node ? wsag_trim(wsag_xml_content(node, pool), pool) : NULL;
}

static const xmlNode *find_attribute(const xmlNode *element, const char *namespace,
                                     const char *name)
{
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        if (is_named((const xmlNode *)attribute, namespace, name))
            return (const xmlNode *)attribute;
    }
    return NULL;
}

const char *wsag_xml_attribute(const xmlNode *element, const char *namespace, const char *name,
                               apr_pool_t *pool)
{
    return wsag_xml_text(element ? find_attribute(element, namespace, name) : NULL, pool);
}

static bool has_attributes_of(const xmlNode *element, const xmlNode *model, apr_pool_t *pool)
{
    for (const xmlAttr *attribute = model->properties; attribute; attribute = attribute->next) {
        const xmlNode *wanted = (const xmlNode *)attribute;
        const xmlNode *found =
            find_attribute(element, wsag_xml_namespace(wanted), (const char *)wanted->name);
        if (!wsag_same(wsag_xml_content(wanted, pool), wsag_xml_content(found, pool)))
            return false;
    }
    return true;
}

static const xmlNode *significant(const xmlNode *node)
{
    while (node && node->type != XML_ELEMENT_NODE &&
           (node->type != XML_TEXT_NODE || xmlIsBlankNode(node)))
        node = node->next;
    return node;
}

bool wsag_xml_equal(const xmlNode *a, const xmlNode *b, apr_pool_t *scratch_pool)
{
    if (a->type != b->type)
        return false;
    if (a->type == XML_TEXT_NODE)
        return xmlStrEqual(a->content, b->content);
    if (!is_named(a, wsag_xml_namespace(b), (const char *)b->name) ||
        !has_attributes_of(a, b, scratch_pool) || !has_attributes_of(b, a, scratch_pool))
        return false;
    if (!xmlFirstElementChild((xmlNode *)a) && !xmlFirstElementChild((xmlNode *)b))
        return wsag_same(wsag_xml_content(a, scratch_pool), wsag_xml_content(b, scratch_pool));
    for (a = significant(a->children), b = significant(b->children); a && b;
         a = significant(a->next), b = significant(b->next)) {
        if (!wsag_xml_equal(a, b, scratch_pool))
            return false;
    }
    return a == b;
}

/* All of them, not only those that names use: QNames and XPaths in text need theirs too. */
static void declare_inherited_namespaces(xmlNode *element)
{
    for (const xmlNode *above = element->parent; above && above->type == XML_ELEMENT_NODE;
         above = above->parent) {
        for (const xmlNs *inherited = above->nsDef; inherited; inherited = inherited->next) {
            const xmlNs *own = element->nsDef;
            while (own && !xmlStrEqual(own->prefix, inherited->prefix))
                own = own->next;
            if (!own)
                xmlNewNs(element, inherited->href, inherited->prefix);
        }
    }
}

void wsag_xml_make_root(xmlNode *element, apr_pool_t *pool)
{
    if (xmlDocGetRootElement(element->doc) == element)
        return;
    declare_inherited_namespaces(element);
    wsag_pool_own(pool, xmlDocSetRootElement(element->doc, element), wsag_xml_free_node);
}

xmlDoc *wsag_xml_copy(xmlNode *element, apr_pool_t *pool)
{
    xmlDoc *document = xmlCopyDoc(element->doc, false);
    wsag_pool_own(pool, document, wsag_xml_free_document);
    declare_inherited_namespaces(element);
    xmlDocSetRootElement(document, xmlDocCopyNode(element, document, true));
    return document;
}

xmlNs *wsag_xml_prefix(xmlNode *element, const char *uri, apr_pool_t *scratch_pool)
{
    xmlNs *found = xmlSearchNsByHref(element->doc, element, BAD_CAST uri);
    for (int i = 1; !found || !found->prefix; i++) {
        const xmlChar *prefix = BAD_CAST apr_psprintf(scratch_pool, "ns%d", i);
        if (!xmlSearchNs(element->doc, element, prefix))
            found = xmlNewNs(element, BAD_CAST uri, prefix);
    }
    return found;
}

void wsag_xml_set_attribute(xmlNode *element, const char *namespace, const char *name,
                            const char *value, apr_pool_t *scratch_pool)
{
    xmlSetNsProp(element, wsag_xml_prefix(element, namespace, scratch_pool), BAD_CAST name,
                 BAD_CAST value);
}

static int write_more(void *text, const char *bytes, int size)
{
    wsag_text_add_bytes(text, bytes, (size_t)size);
    return size;
}

void wsag_xml_write(wsag_text_t *text, xmlNode *element)
{
    declare_inherited_namespaces(element);
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(write_more, NULL, text, NULL);
    xmlNodeDumpOutput(output, element->doc, element, 0, 0, "UTF-8");
    xmlOutputBufferClose(output);
}

wsag_error_t *wsag_xml_store_form(const char **text, xmlDoc *document, apr_pool_t *pool)
{
    wsag_text_t *written = wsag_text_make(4000, pool);
    wsag_xml_write(written, xmlDocGetRootElement(document));
    if (written->size > WSAG_XML_MAX_BYTES)
        return wsag_errorf(WSAG_ERR_LIMIT, "as UTF-8 the document is larger than %d bytes",
                           WSAG_XML_MAX_BYTES);
    *text = written->data;
    return NULL;
}
