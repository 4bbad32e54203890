/* wsag template export. */
#include "cli/archive.h"

#include <stdlib.h>
#include <unistd.h>

#include <apr_file_io.h>
#include <apr_lib.h>

#include "base/file.h"
#include "cli/output.h"
#include "terms/template.h"

enum {
    LONGEST_STEM = 100,
    FILE_MODE = 0644
};

static void keep_schema(void *schemas, const char *name, const char *bytes, size_t size)
{
    apr_pool_t *pool = apr_hash_pool_get(schemas);
    wsag_text_t *content = wsag_text_make(size, pool);
    wsag_text_add_bytes(content, bytes, size);
    apr_hash_set(schemas, apr_pstrdup(pool, name), APR_HASH_KEY_STRING, content);
}

wsag_error_t *wsag_archive_site_schemas(apr_hash_t **schemas, wsag_cli_t *cli)
{
    *schemas = apr_hash_make(cli->pool);
    return wsag_client_get_schemas(cli->client, keep_schema, *schemas);
}

wsag_error_t *wsag_archive_path(const char **path, const char *folder, const char *part,
                                const char *name, apr_pool_t *pool)
{
    if (!name || !*name || *name == '.' || strchr(name, '/'))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.100s' is not the name of a file in %s/",
                           name ? name : "", part);
    *path = apr_pstrcat(pool, folder, "/", part, "/", name, NULL);
    return NULL;
}

wsag_error_t *wsag_archive_write(const char *folder, const char *part, const char *name,
                                 const wsag_text_t *content, apr_pool_t *scratch_pool)
{
    const char *path, *parent = apr_pstrcat(scratch_pool, folder, "/", part, NULL);
    WSAG_TRY(wsag_archive_path(&path, folder, part, name, scratch_pool));
    apr_status_t status = apr_dir_make_recursive(parent, APR_FPROT_OS_DEFAULT, scratch_pool);
    if (status != APR_SUCCESS)
        return wsag_error_system(status, "cannot make %s", parent);
    return wsag_file_write(path, content->data, content->size, FILE_MODE, scratch_pool);
}

/* A template's name may be any text, so two can come to one stem, also by letter case. */
static const char *file_name(apr_table_t *taken, const wsag_record_t *version, apr_pool_t *pool)
{
    char *stem = apr_pstrndup(pool, wsag_record_text(version, "name"), LONGEST_STEM);
    for (char *at = stem; *at; at++)
        *at = apr_isalnum(*at) || (*at == '-' && at > stem) ? *at : '_';
    int number = (int)wsag_record_number(version, "version", 0);
    const char *name = apr_psprintf(pool, "%s.%d.xml", stem, number);
    for (int other = 2; apr_table_get(taken, name); other++)
        name = apr_psprintf(pool, "%s~%d.%d.xml", stem, other, number);
    apr_table_setn(taken, name, "");
    return name;
}

static wsag_error_t *export_version(json_t *listed, wsag_cli_t *cli, const wsag_record_t *version,
                                    const char *file, apr_pool_t *scratch_pool)
{
    wsag_record_t **found = wsag_cli_record(scratch_pool);
    int number = (int)wsag_record_number(version, "version", 0);
    const char *name = wsag_record_text(version, "name");
    WSAG_TRY(wsag_client_get_template(found, cli->client, name, number));
    wsag_text_t *xml = wsag_text_make(4096, scratch_pool);
    wsag_text_addf(xml, "%s\n", wsag_record_text(*found, "xml"));
    json_array_append_new(listed,
                          json_pack("{ss si ss ss ss ss? ss}", "name", name, "version", number,
                                    "template_id", wsag_record_text(version, "template_id"),
                                    "added", wsag_record_text(version, "added"), "added_by",
                                    wsag_record_text(version, "added_by"), "retired",
                                    wsag_record_text(version, "retired"), "file", file));
    return wsag_archive_write(cli->operands[0], WSAG_ARCHIVE_TEMPLATES, file, xml, scratch_pool);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static wsag_error_t *export_schemas(json_t *listed, wsag_cli_t *cli)
{
    apr_hash_t *schemas;
    apr_array_header_t *names = apr_array_make(cli->pool, 4, sizeof(const char *));
    WSAG_TRY(wsag_archive_site_schemas(&schemas, cli));
    for (apr_hash_index_t *at = apr_hash_first(cli->pool, schemas); at; at = apr_hash_next(at))
        APR_ARRAY_PUSH(names, const char *) = apr_hash_this_key(at);
    qsort(names->elts, (size_t)names->nelts, sizeof(const char *), by_name);
    for (int i = 0; i < names->nelts; i++) {
        const char *name = APR_ARRAY_IDX(names, i, const char *);
        if (json_array_append_new(listed, json_string(name)) != 0)
            return wsag_errorf(WSAG_ERR_INVALID, "the name of the schema %s is not UTF-8", name);
        WSAG_TRY(wsag_archive_write(cli->operands[0], WSAG_SCHEMA_FOLDER, name,
                                    apr_hash_get(schemas, name, APR_HASH_KEY_STRING), cli->pool));
    }
    return NULL;
}

/* The index comes last, so an export that was cut short cannot be imported. */
static wsag_error_t *export_all(json_t *index, wsag_cli_t *cli, const char *index_path)
{
    wsag_record_t **list = wsag_cli_record(cli->pool);
    apr_table_t *taken = apr_table_make(cli->pool, 16);
    apr_pool_t *iterpool = wsag_pool_create(cli->pool);
    WSAG_TRY(export_schemas(json_object_get(index, "schemas"), cli));
    WSAG_TRY(wsag_client_list_templates(list, cli->client, true));
    for (size_t i = 0; i < wsag_record_count(*list, "templates"); i++) {
        const wsag_record_t *version = wsag_record_item(*list, "templates", i);
        if (wsag_is_blank_template(wsag_record_text(version, "name")))
            continue;
        apr_pool_clear(iterpool);
        WSAG_TRY(export_version(json_object_get(index, "templates"), cli, version,
                                file_name(taken, version, cli->pool), iterpool));
    }
    char *text = json_dumps(index, JSON_INDENT(2));
    const char *lines = apr_pstrcat(cli->pool, text, "\n", NULL);
    free(text);
    return wsag_file_write(index_path, lines, strlen(lines), FILE_MODE, cli->pool);
}

/* Only an earlier export is written over. */
static wsag_error_t *check_folder(const char *folder, const char *index_path, apr_pool_t *pool)
{
    json_t *earlier = json_load_file(index_path, 0, NULL);
    bool is_export =
        wsag_same(json_string_value(json_object_get(earlier, "format")), WSAG_ARCHIVE_FORMAT);
    json_decref(earlier);
    const char *const names[] = {WSAG_ARCHIVE_INDEX, WSAG_ARCHIVE_TEMPLATES, WSAG_SCHEMA_FOLDER};
    for (size_t i = 0; i < WSAG_COUNT(names) && !is_export; i++) {
        const char *path = apr_pstrcat(pool, folder, "/", names[i], NULL);
        if (access(path, F_OK) == 0)
            return wsag_errorf(WSAG_ERR_CONFLICT, "%s is there, and is no part of a whole export",
                               path);
    }
    return NULL;
}

static wsag_error_t *export(wsag_cli_t *cli)
{
    const char *path = apr_pstrcat(cli->pool, cli->operands[0], "/" WSAG_ARCHIVE_INDEX, NULL);
    WSAG_TRY(wsag_cli_bad_input(cli, check_folder(cli->operands[0], path, cli->pool)));
    json_t *index =
        json_pack("{ss s[] s[]}", "format", WSAG_ARCHIVE_FORMAT, "schemas", "templates");
    wsag_error_t *err = export_all(index, cli, path);
    if (!err && cli->json)
        wsag_output_json(stdout, json_incref(index));
    else if (!err)
        wsag_output_line("versions exported: %d; schemas: %d",
                         (int)json_array_size(json_object_get(index, "templates")),
                         (int)json_array_size(json_object_get(index, "schemas")));
    json_decref(index);
    return err;
}

const wsag_subcommand_t wsag_archive_commands[] = {
    {.name = "template export",
     .operands = "FOLDER",
     .summary = "Save every version of every template, and the site's schemas",
     .details = "For administrators. An earlier export in FOLDER is brought up to date.",
     .run = export},
    {.name = "template import",
     .operands = "FOLDER [NAME]...",
     .summary = "Add what an export has and this site lacks",
     .details = "For administrators. Each NAME chooses a template; by default all are taken.\n"
                "Versions keep their numbers and retired marks. If the site has a version that\n"
                "says something else, nothing is changed. New schemas need --site, and a restart.",
     .run = wsag_archive_import},
    {0},
};
