#include "terms/schemas.h"

#include <errno.h>
#include <pthread.h>

#include <apr_file_info.h>
#include <apr_fnmatch.h>
#include <apr_hash.h>
#include <libxml/parserInternals.h>
#include <libxml/uri.h>
#include <libxml/xmlschemas.h>
#include <libxml/xmlschemastypes.h>

#include "base/letters.h"

#define BUILT_IN "wsag-schema:/"

/* site.xsd includes the files that begin so. They declare messages, which no template constrains.
 */
#define PART_OF_SITE "site-"

enum {
    MAX_CAUSES = 20,
    MAX_CAUSE_BYTES = 1000
};

struct wsag_schemas_t {
    xmlSchema *compiled;
    wsag_declarations_t *declarations;
};

/* What libxml2 complained of. */
typedef struct causes_t {
    apr_pool_t *pool;
    wsag_text_t *text;
    int count;
    apr_array_header_t *bad_values; /* xmlNode * */
} causes_t;

/* libxml2 calls one element too many "not expected". The number is that of those before it. */
static const char *hint_at_count(const xmlError *error, const char *message, apr_pool_t *pool)
{
    xmlNode *node = error->node, *other = node;
    int before = 0;
    if (!node || error->code != XML_SCHEMAV_ELEMENT_CONTENT || !strstr(message, "is not expected"))
        return "";
    while ((other = xmlPreviousElementSibling(other)) &&
           wsag_xml_is(other, wsag_xml_namespace(node), (const char *)node->name))
        before++;
    return before > 1 ? apr_psprintf(pool, " There may be %d of it at most.", before) : "";
}

static void note_cause(void *data, xmlError *error)
{
    causes_t *causes = data;
    if (error->level < XML_ERR_ERROR)
        return;
    if (!causes->count++) {
        causes->text = wsag_text_make(MAX_CAUSE_BYTES, causes->pool);
        causes->bad_values = apr_array_make(causes->pool, 1, sizeof(xmlNode *));
    }
    xmlNode *node = error->node;
    if (node && (error->code == XML_SCHEMAV_CVC_DATATYPE_VALID_1_2_1 ||
                 error->code == XML_SCHEMAV_CVC_DATATYPE_VALID_1_2_3))
        APR_ARRAY_PUSH(causes->bad_values, xmlNode *) = node;
    if (causes->count > MAX_CAUSES)
        return;
    const char *message = wsag_trim(error->message ? error->message : "", causes->pool);
    wsag_text_addf(causes->text, "%s%s:%ld: %s%s", causes->count > 1 ? "\n" : "",
                   error->file ? error->file : "document", node ? xmlGetLineNo(node) : error->line,
                   wsag_printable(message, MAX_CAUSE_BYTES, causes->pool),
                   hint_at_count(error, message, causes->pool));
}

static wsag_error_t *as_error(const causes_t *causes)
{
    if (!causes->count)
        return wsag_errorf(WSAG_ERR_SYSTEM, "libxml2 failed on a schema and gave no reason");
    if (causes->count > MAX_CAUSES)
        wsag_text_addf(causes->text, "\nand %d more", causes->count - MAX_CAUSES);
    return wsag_errorf(WSAG_ERR_INVALID, "%s", causes->text->data);
}

static xmlParserInput *open_schema(const char *url, const char *id, xmlParserCtxt *parser)
{
    if (!url || !wsag_starts_with(url, BUILT_IN))
        return xmlNoNetExternalEntityLoader(url, id, parser);
    const wsag_embedded_t *file = wsag_embedded_find(wsag_schema_files, url + strlen(BUILT_IN));
    xmlParserInput *input =
        file ? xmlNewStringInputStream(parser, (const xmlChar *)file->data) : NULL;
    if (input)
        input->filename = (const char *)xmlStrdup((const xmlChar *)url);
    return input;
}

static void install_loader(void)
{
    xmlSetExternalEntityLoader(open_schema);
}

/* libxml2 compiles one schema, so the files become the imports of one. */
static void add_import(wsag_text_t *imports, const xmlNode *schema, const char *url)
{
    const char *namespace = wsag_xml_attribute(schema, "", "targetNamespace", imports->pool);
    wsag_text_add(imports, "<import schemaLocation=\"");
    wsag_text_add_xml(imports, url);
    if (namespace) {
        wsag_text_add(imports, "\" namespace=\"");
        wsag_text_add_xml(imports, namespace);
    }
    wsag_text_add(imports, "\"/>");
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void note_included(apr_table_t *included, const xmlNode *schema, apr_pool_t *pool)
{
    WSAG_XML_EACH_CHILD (child, schema) {
        const char *location = wsag_xml_attribute(child, "", "schemaLocation", pool);
        if (location && !wsag_xml_is(child, WSAG_NS_XS, "import"))
            apr_table_set(included, base_name(location), "");
    }
}

static wsag_error_t *add_built_in(wsag_schemas_t *schemas, wsag_text_t *imports, apr_pool_t *pool)
{
    for (const wsag_embedded_t *file = wsag_schema_files; file->name; file++) {
        if (wsag_starts_with(file->name, PART_OF_SITE))
            continue;
        xmlDoc *document;
        WSAG_TRY(wsag_xml_parse(&document, file->data, file->size, file->name, pool));
        const xmlNode *schema = xmlDocGetRootElement(document);
        wsag_declarations_add(schemas->declarations, schema);
        add_import(imports, schema, apr_pstrcat(pool, BUILT_IN, file->name, NULL));
    }
    return NULL;
}

wsag_error_t *wsag_schemas_list(apr_array_header_t *paths, const char *folder)
{
    apr_pool_t *pool = paths->pool;
    apr_dir_t *listing;
    apr_status_t status = apr_dir_open(&listing, folder, pool);
    if (status != APR_SUCCESS)
        return status == ENOENT ? NULL : wsag_error_system(status, "cannot read %s", folder);
    apr_finfo_t entry;
    while (apr_dir_read(&entry, APR_FINFO_NAME, listing) == APR_SUCCESS) {
        if (apr_fnmatch("*.xsd", entry.name, APR_FNM_PERIOD | APR_FNM_CASE_BLIND) == APR_SUCCESS)
            APR_ARRAY_PUSH(paths, const char *) = apr_pstrcat(pool, folder, "/", entry.name, NULL);
    }
    apr_dir_close(listing);
    return NULL;
}

static wsag_error_t *read_site_file(const xmlNode **schema, apr_table_t *included, const char *path,
                                    apr_pool_t *pool)
{
    xmlDoc *document;
    WSAG_TRY(wsag_xml_read_file(&document, path, pool));
    *schema = xmlDocGetRootElement(document);
    if (!wsag_xml_is(*schema, WSAG_NS_XS, "schema"))
        return wsag_xml_errorf(WSAG_ERR_INVALID, *schema, "this is not an XML schema");
    note_included(included, *schema, pool);
    return NULL;
}

static const char *as_url(const char *path, apr_pool_t *pool)
{
    xmlChar *escaped = xmlURIEscapeStr((const xmlChar *)path, (const xmlChar *)"/");
    const char *url = apr_pstrdup(pool, (const char *)escaped);
    xmlFree(escaped);
    return url;
}

/* A copy of a built-in schema is passed over: the site's own files often come with one. */
static wsag_error_t *add_site_files(wsag_schemas_t *schemas, wsag_text_t *imports,
                                    const char *folder, apr_pool_t *pool)
{
    apr_array_header_t *paths = apr_array_make(pool, 4, sizeof(const char *));
    apr_array_header_t *added = apr_array_make(pool, 4, sizeof(const xmlNode *));
    apr_table_t *included = apr_table_make(pool, 4);
    apr_hash_t *owners = apr_hash_make(pool);
    WSAG_TRY(wsag_schemas_list(paths, folder));
    for (int i = 0; i < paths->nelts; i++) {
        const xmlNode *schema;
        WSAG_TRY(read_site_file(&schema, included, APR_ARRAY_IDX(paths, i, const char *), pool));
        if (!wsag_declarations_cover(schemas->declarations, wsag_target_namespace(schema, pool)))
            APR_ARRAY_PUSH(added, const xmlNode *) = schema;
    }
    for (int i = 0; i < added->nelts; i++) {
        const xmlNode *schema = APR_ARRAY_IDX(added, i, const xmlNode *);
        const char *path = (const char *)schema->doc->URL;
        const char *namespace = wsag_target_namespace(schema, pool);
        wsag_declarations_add(schemas->declarations, schema);
        if (apr_table_get(included, base_name(path)))
            continue;
        const char *owner = apr_hash_get(owners, namespace, APR_HASH_KEY_STRING);
        if (owner)
            return wsag_xml_errorf(WSAG_ERR_INVALID, schema, "%s has the same targetNamespace",
                                   owner);
        apr_hash_set(owners, namespace, APR_HASH_KEY_STRING, path);
        add_import(imports, schema, as_url(path, pool));
    }
    return NULL;
}

static void free_schema(void *schema)
{
    xmlSchemaFree(schema);
}

wsag_error_t *wsag_schemas_load(const wsag_schemas_t **schemas, const char *site_folder,
                                apr_pool_t *pool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_loader);
    wsag_schemas_t *made = WSAG_NEW(pool, wsag_schemas_t);
    *schemas = made;
    made->declarations = wsag_declarations_make(pool);
    wsag_text_t *all = wsag_text_make(2048, pool);
    wsag_text_add(all, "<schema xmlns=\"" WSAG_NS_XS "\" targetNamespace=\"" BUILT_IN "\">");
    WSAG_TRY(add_built_in(made, all, pool));
    if (site_folder)
        WSAG_TRY(add_site_files(made, all, site_folder, pool));
    wsag_text_add(all, "</schema>");

    causes_t causes = {.pool = pool};
    xmlSchemaParserCtxt *parser = xmlSchemaNewMemParserCtxt(all->data, (int)all->size);
    xmlSchemaSetParserStructuredErrors(parser, note_cause, &causes);
    made->compiled = xmlSchemaParse(parser);
    xmlSchemaFreeParserCtxt(parser);
    wsag_pool_own(pool, made->compiled, free_schema);
    return made->compiled ? NULL : as_error(&causes);
}

const wsag_declarations_t *wsag_schemas_declarations(const wsag_schemas_t *schemas)
{
    return schemas->declarations;
}

static bool is_time_or_integer(const char *text)
{
    if (!xmlSchemaValidatePredefinedType(xmlSchemaGetBuiltInType(XML_SCHEMAS_INTEGER),
                                         (const xmlChar *)text, NULL))
        return true;
    for (xmlSchemaValType type = XML_SCHEMAS_TIME; type <= XML_SCHEMAS_DURATION; type++) {
        if (xmlSchemaValidatePredefinedType(xmlSchemaGetBuiltInType(type), (const xmlChar *)text,
                                            NULL) == 0)
            return true;
    }
    return false;
}

static bool unpad(xmlNode *node, apr_pool_t *pool)
{
    const char *content = wsag_xml_content(node, pool);
    const char *trimmed = wsag_trim(content, pool);
    if (wsag_same(content, trimmed) || !is_time_or_integer(trimmed) || xmlFirstElementChild(node))
        return false;
    xmlNodeSetContent(node, (const xmlChar *)apr_pstrdup(pool, trimmed));
    return true;
}

/* Padding is legal around a time or an xs:int, but libxml2 refuses it. It blames an attribute's
 * element. */
static bool unpad_all(const apr_array_header_t *elements, apr_pool_t *pool)
{
    bool changed = false;
    for (int i = 0; elements && i < elements->nelts; i++) {
        xmlNode *element = APR_ARRAY_IDX(elements, i, xmlNode *);
        if (element->type != XML_ELEMENT_NODE)
            continue;
        changed |= unpad(element, pool);
        for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
            changed |= unpad((xmlNode *)attribute, pool);
    }
    return changed;
}

static bool is_valid(const wsag_schemas_t *schemas, xmlNode *element, causes_t *causes)
{
    xmlSchemaValidCtxt *validator = xmlSchemaNewValidCtxt(schemas->compiled);
    xmlSchemaSetValidStructuredErrors(validator, note_cause, causes);
    /* Without a name, libxml2 looks for one through all earlier siblings, for each error. */
    xmlSchemaValidateSetFilename(validator,
                                 element->doc->URL ? (const char *)element->doc->URL : "document");
    int status = xmlSchemaValidateOneElement(validator, element);
    xmlSchemaFreeValidCtxt(validator);
    return status == 0;
}

wsag_error_t *wsag_schemas_validate(const wsag_schemas_t *schemas, xmlNode *element,
                                    apr_pool_t *scratch_pool)
{
    causes_t causes = {.pool = scratch_pool};
    if (is_valid(schemas, element, &causes))
        return NULL;
    if (!unpad_all(causes.bad_values, scratch_pool))
        return as_error(&causes);
    causes = (causes_t){.pool = scratch_pool};
    return is_valid(schemas, element, &causes) ? NULL : as_error(&causes);
}
