/* wsag template import. All is read and compared with the site before anything is changed. */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "cli/archive.h"
#include "cli/authoring.h"
#include "cli/output.h"
#include "cli/profile.h"
#include "terms/contract.h"
#include "terms/template.h"

enum {
    LARGEST_INDEX = 64 * 1024 * 1024
};

typedef struct entry_t {
    wsag_template_version_t version;
    const char *path;
    wsag_text_t *xml;
    xmlDoc *document;
} entry_t;

typedef struct import_t {
    wsag_cli_t *cli;
    const char *folder;
    json_t *index;
    apr_array_header_t *entries; /* entry_t */
    apr_hash_t *new_schemas;     /* wsag_text_t, by name */
    wsag_text_t *conflicts;
} import_t;

static wsag_error_t *read_index(import_t *import)
{
    apr_pool_t *pool = import->cli->pool;
    const char *path = apr_pstrcat(pool, import->folder, "/" WSAG_ARCHIVE_INDEX, NULL);
    wsag_text_t *text;
    json_error_t fault;
    WSAG_TRY(wsag_file_read(&text, path, LARGEST_INDEX, pool));
    text = wsag_text_decode(text->data, text->size, pool);
    if (!text)
        return wsag_errorf(WSAG_ERR_MALFORMED, "%s is not text", path);
    import->index = json_loadb(text->data, text->size, JSON_REJECT_DUPLICATES, &fault);
    if (!import->index)
        return wsag_errorf(WSAG_ERR_MALFORMED, "%s:%d: %s", path, fault.line, fault.text);
    wsag_json_keep(import->index, pool);
    const char *format = NULL;
    if (json_unpack(import->index, "{ss s[*] s[*]}", "format", &format, "schemas", "templates") ||
        !wsag_same(format, WSAG_ARCHIVE_FORMAT))
        return wsag_errorf(WSAG_ERR_INVALID, "%s is not from 'wsag template export'", path);
    return NULL;
}

static wsag_error_t *read_listing(entry_t *entry, const import_t *import, json_t *listed)
{
    wsag_template_version_t *version = &entry->version;
    const char *file;
    json_t *retired = NULL;
    json_error_t fault;
    apr_time_t time;
    if (json_unpack_ex(listed, &fault, 0, "{ss si ss ss ss s?o ss}", "name", &version->name,
                       "version", &version->version, "template_id", &version->template_id, "added",
                       &version->added, "added_by", &version->added_by, "retired", &retired, "file",
                       &file))
        return wsag_errorf(WSAG_ERR_INVALID, "%s", fault.text);
    version->retired = json_string_value(retired);
    if (version->version < 1 || (retired && !json_is_null(retired) && !version->retired))
        return wsag_errorf(WSAG_ERR_INVALID, "a version counts from 1, and is retired at a time");
    WSAG_TRY(wsag_time_parse(&time, version->added));
    if (version->retired)
        WSAG_TRY(wsag_time_parse(&time, version->retired));
    return wsag_archive_path(&entry->path, import->folder, WSAG_ARCHIVE_TEMPLATES, file,
                             import->cli->pool);
}

/* The highest version first, so that a name goes straight to the one that will stay on offer. */
static int by_turn(const void *first, const void *second)
{
    const wsag_template_version_t *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : b->version - a->version;
}

static wsag_error_t *read_entries(import_t *import)
{
    apr_pool_t *pool = import->cli->pool;
    const char *const *chosen = import->cli->operands + 1;
    size_t count = 0, i;
    while (chosen[count])
        count++;
    apr_hash_t *names = apr_hash_make(pool);
    json_t *listed;
    json_array_foreach (json_object_get(import->index, "templates"), i, listed) {
        entry_t entry = {0};
        WSAG_TRY(wsag_error_wrapf(read_listing(&entry, import, listed),
                                  "template %d of " WSAG_ARCHIVE_INDEX, (int)i + 1));
        if (count && wsag_name_index(entry.version.name, chosen, count) < 0)
            continue;
        WSAG_TRY(wsag_file_read(&entry.xml, entry.path, WSAG_XML_MAX_BYTES, pool));
        WSAG_TRY(
            wsag_xml_parse(&entry.document, entry.xml->data, entry.xml->size, entry.path, pool));
        WSAG_TRY(wsag_xml_expect(xmlDocGetRootElement(entry.document), WSAG_NS_WSAG, "Template"));
        apr_hash_set(names, entry.version.name, APR_HASH_KEY_STRING, "");
        APR_ARRAY_PUSH(import->entries, entry_t) = entry;
    }
    for (; *chosen; chosen++) {
        if (!apr_hash_get(names, *chosen, APR_HASH_KEY_STRING))
            return wsag_errorf(WSAG_ERR_NOT_FOUND, "the export has no template '%s'", *chosen);
    }
    qsort(import->entries->elts, (size_t)import->entries->nelts, sizeof(entry_t), by_turn);
    return NULL;
}

static wsag_error_t *check_entries(const import_t *import)
{
    apr_pool_t *pool = import->cli->pool;
    const wsag_schemas_t *schemas;
    WSAG_TRY(wsag_schemas_load(
        &schemas, apr_pstrcat(pool, import->folder, "/" WSAG_SCHEMA_FOLDER, NULL), pool));
    for (int i = 0; i < import->entries->nelts; i++) {
        const entry_t *entry = &APR_ARRAY_IDX(import->entries, i, entry_t);
        const wsag_template_t *template;
        const wsag_rules_t *rules;
        if (i && by_turn(entry - 1, entry) == 0)
            return wsag_errorf(WSAG_ERR_INVALID, "%s: its version is listed twice", entry->path);
        if (entry->version.retired)
            continue;
        xmlDoc *copy; /* validation may change it */
        WSAG_TRY(wsag_xml_parse(&copy, entry->xml->data, entry->xml->size, entry->path, pool));
        WSAG_TRY(wsag_template_compile(&template, copy, schemas, pool));
        WSAG_TRY(wsag_rules_compile(&rules, copy, pool));
        wsag_template_ref_t own = wsag_template_identity(template);
        if (!wsag_same(own.name, entry->version.name) ||
            !wsag_same(own.id, entry->version.template_id))
            return wsag_errorf(WSAG_ERR_INVALID, "%s is listed under another name or id",
                               entry->path);
    }
    return NULL;
}

static wsag_error_t *compare_entry(const import_t *import, const entry_t *entry)
{
    xmlDoc *stored;
    wsag_error_t *err = wsag_authoring_fetch(&stored, import->cli, entry->version.name,
                                             entry->version.version, "the site's template");
    if (err && err->code != WSAG_ERR_NOT_FOUND)
        return err;
    if (!err && !wsag_xml_equal(xmlDocGetRootElement(stored), xmlDocGetRootElement(entry->document),
                                import->cli->pool))
        wsag_text_addf(import->conflicts, "\n%s differs from the site's %s@%d", entry->path,
                       entry->version.name, entry->version.version);
    wsag_error_clear(err);
    return NULL;
}

static wsag_error_t *compare_schema(const import_t *import, apr_hash_t *own, const char *name)
{
    wsag_cli_t *cli = import->cli;
    const char *path;
    wsag_text_t *content;
    WSAG_TRY(wsag_archive_path(&path, import->folder, WSAG_SCHEMA_FOLDER, name, cli->pool));
    WSAG_TRY(wsag_file_read(&content, path, WSAG_XML_MAX_BYTES, cli->pool));
    const wsag_text_t *stored = apr_hash_get(own, name, APR_HASH_KEY_STRING);
    if (!stored && !wsag_profile_site(cli))
        wsag_text_addf(import->conflicts, "\n%s is new to the site, so this needs --site", path);
    else if (!stored)
        apr_hash_set(import->new_schemas, name, APR_HASH_KEY_STRING, content);
    else if (stored->size != content->size ||
             memcmp(stored->data, content->data, stored->size) != 0)
        wsag_text_addf(import->conflicts, "\n%s differs from the site's", path);
    return NULL;
}

static wsag_error_t *write_schemas(const import_t *import, const char *site)
{
    apr_pool_t *pool = import->cli->pool;
    const wsag_schemas_t *together;
    for (apr_hash_index_t *at = apr_hash_first(pool, import->new_schemas); at;
         at = apr_hash_next(at))
        WSAG_TRY(wsag_archive_write(site, WSAG_SCHEMA_FOLDER, apr_hash_this_key(at),
                                    apr_hash_this_val(at), pool));
    return wsag_schemas_load(&together, apr_pstrcat(pool, site, "/" WSAG_SCHEMA_FOLDER, NULL),
                             pool);
}

/* Schemas that do not go with the site's own would keep it from starting. */
static wsag_error_t *install_schemas(const import_t *import)
{
    apr_pool_t *pool = import->cli->pool;
    const char *site = wsag_profile_site(import->cli);
    wsag_error_t *err = apr_hash_count(import->new_schemas) ? write_schemas(import, site) : NULL;
    for (apr_hash_index_t *at = apr_hash_first(pool, import->new_schemas); err && at;
         at = apr_hash_next(at))
        unlink(apr_pstrcat(pool, site, "/" WSAG_SCHEMA_FOLDER "/", apr_hash_this_key(at), NULL));
    return wsag_error_wrapf(err, "nothing was imported");
}

static wsag_error_t *compare_all(import_t *import)
{
    apr_hash_t *own;
    json_t *name;
    size_t i;
    WSAG_TRY(wsag_archive_site_schemas(&own, import->cli));
    json_array_foreach (json_object_get(import->index, "schemas"), i, name)
        WSAG_TRY(
            wsag_cli_bad_input(import->cli, compare_schema(import, own, json_string_value(name))));
    for (int j = 0; j < import->entries->nelts; j++)
        WSAG_TRY(compare_entry(import, &APR_ARRAY_IDX(import->entries, j, entry_t)));
    return import->conflicts->size
               ? wsag_errorf(WSAG_ERR_CONFLICT, "nothing was imported:%s", import->conflicts->data)
               : NULL;
}

static wsag_error_t *restore_all(int *count, const import_t *import)
{
    for (int i = 0; i < import->entries->nelts; i++) {
        const entry_t *entry = &APR_ARRAY_IDX(import->entries, i, entry_t);
        bool changed = false;
        WSAG_TRY(wsag_client_restore_template(&changed, import->cli->client, &entry->version,
                                              entry->xml->data, entry->xml->size, entry->path));
        *count += changed;
    }
    return NULL;
}

wsag_error_t *wsag_archive_import(wsag_cli_t *cli)
{
    import_t import = {cli,
                       cli->operands[0],
                       NULL,
                       apr_array_make(cli->pool, 16, sizeof(entry_t)),
                       apr_hash_make(cli->pool),
                       wsag_text_make(0, cli->pool)};
    WSAG_TRY(wsag_cli_bad_input(cli, read_index(&import)));
    WSAG_TRY(wsag_cli_bad_input(cli, read_entries(&import)));
    WSAG_TRY(wsag_cli_bad_input(cli, check_entries(&import)));
    WSAG_TRY(compare_all(&import));
    WSAG_TRY(install_schemas(&import));
    int versions = 0, schemas = (int)apr_hash_count(import.new_schemas);
    wsag_error_t *err = restore_all(&versions, &import);
    if (err)
        return schemas
                   ? wsag_error_wrapf(err, "restart wsagd for the new schemas, and import again")
                   : err;
    if (cli->json)
        wsag_output_json(stdout, json_pack("{si si}", "versions", versions, "schemas", schemas));
    else
        wsag_output_line("versions added or retired: %d; schemas added: %d", versions, schemas);
    if (schemas)
        wsag_output_note(cli, "restart wsagd, so that it holds offers to the new schemas");
    return NULL;
}
