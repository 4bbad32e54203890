/* Finding the parts of a job however they are spelled, and writing them anew. */
#include <stdarg.h>
#include <strings.h>

#include "base/xml_pool.h"
#include "dialects/job_reader.h"
#include "terms/parts.h"
#include "terms/value.h"

enum {
    LONGEST_REMARK = 400,
    LAST_LINE = 65534, /* that an element can hold by itself */
};

void wsag_job_remark(wsag_job_reader_t *reader, wsag_remark_kind_t kind, const xmlNode *at,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = apr_pvsprintf(reader->pool, format, arguments);
    va_end(arguments);
    wsag_remark_t remark = {.kind = kind,
                            .line = xmlGetLineNo(at),
                            .order = reader->file->remarks->nelts,
                            .text = wsag_printable(text, LONGEST_REMARK, reader->pool)};
    const char *key = apr_psprintf(reader->pool, "%ld %s", remark.line, remark.text);
    if (apr_hash_get(reader->said, key, APR_HASH_KEY_STRING))
        return;
    apr_hash_set(reader->said, key, APR_HASH_KEY_STRING, key);
    APR_ARRAY_PUSH(reader->file->remarks, wsag_remark_t) = remark;
}

bool wsag_job_is(const xmlNode *element, const char *name)
{
    return element && strcasecmp((const char *)element->name, name) == 0;
}

static xmlNode *first_named(xmlNode *element, const char *name)
{
    while (element && !wsag_job_is(element, name))
        element = xmlNextElementSibling(element);
    return element;
}

xmlNode *wsag_job_part(const xmlNode *parent, const char *name)
{
    return first_named(xmlFirstElementChild((xmlNode *)parent), name);
}

xmlNode *wsag_job_next(const xmlNode *part)
{
    return first_named(xmlNextElementSibling((xmlNode *)part), (const char *)part->name);
}

const char *wsag_job_attribute(const xmlNode *element, const char *name, apr_pool_t *pool)
{
    for (const xmlAttr *each = element ? element->properties : NULL; each; each = each->next) {
        if (wsag_job_is((const xmlNode *)each, name))
            return wsag_xml_text((const xmlNode *)each, pool);
    }
    return NULL;
}

wsag_error_t *wsag_job_flag(bool *flag, const xmlNode *element, apr_pool_t *pool)
{
    *flag = false;
    return element
               ? wsag_part_blame(wsag_boolean_parse(flag, wsag_xml_text(element, pool)), element)
               : NULL;
}

/* The start of the word in `names` that names `element`, or NULL. */
static const char *find_name(const char *names, const xmlNode *element)
{
    size_t size = strlen((const char *)element->name);
    for (const char *word = names; *word; word = strchr(word, ' ') + 1) {
        const char *name = word + (*word == '~');
        if (strcspn(name, "* ") == size && !strncasecmp(name, (const char *)element->name, size))
            return word;
    }
    return NULL;
}

static bool is_read(const xmlNode *attribute, const xmlNode *element)
{
    static const char *const read[][2] = {
        {"filesystemName ", "Executable Argument Input Output Error WorkingDirectory Environment "},
        {"name ", "Environment FileSystem Counted "},
        {"actualTotalCPUCount nil ", "NumberOfProcesses "},
        {"actualIndividualCPUCount nil ", "ThreadsPerProcess "},
        {"ns prefix ", "NamespaceBinding "},
        {"start end step ", "LoopInteger LoopDouble "},
        {"value assignDefault ", "FileToken "},
    };
    for (size_t i = 0; i < WSAG_COUNT(read); i++) {
        if (find_name(read[i][0], attribute) && find_name(read[i][1], element))
            return true;
    }
    return wsag_same(wsag_xml_namespace(attribute), WSAG_NS_XSI);
}

void wsag_job_check_attributes(wsag_job_reader_t *reader, const xmlNode *element)
{
    for (const xmlAttr *each = element->properties; each; each = each->next) {
        if (!is_read((const xmlNode *)each, element))
            wsag_job_remark(reader, WSAG_REMARK_NOTICE, element,
                            "the attribute %s of %s has no effect here", each->name, element->name);
    }
}

static wsag_error_t *check_text(const xmlNode *parent, apr_pool_t *pool)
{
    for (const xmlNode *child = parent->children; child; child = child->next) {
        if (child->type == XML_TEXT_NODE && !xmlIsBlankNode(child))
            return wsag_xml_errorf(WSAG_ERR_INVALID, parent, "%.60s holds the stray text '%s'",
                                   parent->name,
                                   wsag_printable(wsag_xml_text(child, pool), 60, pool));
    }
    return NULL;
}

static void check_spelling(wsag_job_reader_t *reader, const xmlNode *child, const char *word,
                           const char *namespace)
{
    int size = (int)strcspn(word, "* ");
    if (strncmp(word, (const char *)child->name, (size_t)size) != 0)
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, child, "read %s as %.*s", child->name, size,
                        word);
    if (!wsag_same(wsag_xml_namespace(child), namespace))
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, child, "read %s as if its namespace were %s",
                        child->name, namespace);
}

wsag_error_t *wsag_job_check(wsag_job_reader_t *reader, const xmlNode *parent,
                             const char *namespace, const char *names)
{
    const char *furthest = names;
    if (!parent)
        return NULL;
    WSAG_TRY(check_text(parent, reader->pool));
    WSAG_XML_EACH_CHILD (child, parent) {
        const char *word = find_name(names, child);
        if (!word)
            return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, child,
                                   "{%.200s}%.60s is not understood in %.60s, and the job may "
                                   "depend on it; take it out if it does not",
                                   wsag_xml_namespace(child), child->name, parent->name);
        const xmlNode *twin = word[strcspn(word, "* ")] == '*' ? NULL : wsag_job_next(child);
        if (twin)
            return wsag_xml_errorf(WSAG_ERR_INVALID, twin, "%s is given twice", twin->name);
        wsag_job_check_attributes(reader, child);
        if (*word == '~')
            continue;
        check_spelling(reader, child, word, namespace);
        if (word < furthest)
            wsag_job_remark(reader, WSAG_REMARK_REPAIR, child, "moved %s before %.*s", child->name,
                            (int)strcspn(furthest, "* "), furthest);
        furthest = WSAG_MAX(furthest, word);
    }
    return NULL;
}

xmlNode *wsag_job_new_root(const char *name, const char *origin, apr_pool_t *pool)
{
    xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
    wsag_pool_own(pool, document, wsag_xml_free_document);
    document->URL = xmlStrdup(BAD_CAST origin);
    document->encoding = xmlStrdup(BAD_CAST "UTF-8");
    xmlNode *root = xmlNewDocNode(document, NULL, BAD_CAST name, NULL);
    xmlDocSetRootElement(document, root);
    xmlNs *jsdl = xmlNewNs(root, BAD_CAST WSAG_NS_JSDL, BAD_CAST "jsdl");
    xmlNewNs(root, BAD_CAST WSAG_NS_POSIX, BAD_CAST "posix");
    xmlNs *ours = xmlNewNs(root, BAD_CAST WSAG_NS_TERMS, BAD_CAST "wt");
    xmlSetNs(root, wsag_same(name, "Jobs") ? ours : jsdl);
    root->line = 1;
    return root;
}

xmlNode *wsag_job_add(xmlNode *parent, const char *name, const char *text, const xmlNode *from)
{
    const char *colon = strchr(name, ':');
    const char *prefix = !colon ? "jsdl" : *name == 'p' ? "posix" : "wt";
    xmlNode *added = xmlNewTextChild(parent, xmlSearchNs(parent->doc, parent, BAD_CAST prefix),
                                     BAD_CAST(colon ? colon + 1 : name), BAD_CAST text);
    added->line = (unsigned short)WSAG_MIN(xmlGetLineNo(from), LAST_LINE);
    return added;
}

void wsag_job_annotate(xmlNode *identification, const char *name, const char *text,
                       const xmlNode *from, apr_pool_t *pool)
{
    xmlNode *project = wsag_job_part(identification, "JobProject");
    xmlNode *added = wsag_job_add(identification, "JobAnnotation",
                                  wsag_trim(apr_pstrcat(pool, name, ": ", text, NULL), pool), from);
    if (project)
        xmlAddPrevSibling(project, added);
}
