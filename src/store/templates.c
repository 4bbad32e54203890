#include "store/templates.h"

#include "store/memo.h"

static const wsag_column_t columns[] = {
    WSAG_COLUMN(wsag_version_t, SERIAL, key),       WSAG_COLUMN(wsag_version_t, FIXED, name),
    WSAG_COLUMN(wsag_version_t, FIXED, version),    WSAG_COLUMN(wsag_version_t, FIXED, template_id),
    WSAG_COLUMN(wsag_version_t, FIXED, added),      WSAG_COLUMN(wsag_version_t, FIXED, added_by),
    WSAG_COLUMN(wsag_version_t, CHANGING, retired),
};
static const wsag_table_t table = WSAG_TABLE("templates", wsag_version_t, columns);

wsag_error_t *wsag_store_add_template(wsag_db_t *db, wsag_version_t *version, const char *text)
{
    WSAG_TRY(wsag_db_insert(db, &table, version));
    return wsag_db_run(db, "INSERT INTO template_documents (key, text) VALUES (?1, ?2)",
                       WSAG_ARGS(WSAG_NUMBER(version->key), WSAG_STRING(text)));
}

wsag_error_t *wsag_store_update_template(wsag_db_t *db, const wsag_version_t *version)
{
    return wsag_db_update(db, &table, version);
}

wsag_error_t *wsag_store_template(wsag_version_t **version, wsag_db_t *db, int64_t key,
                                  apr_pool_t *pool)
{
    return wsag_db_find(version, db, &table, "WHERE key = ?1", WSAG_ARGS(WSAG_NUMBER(key)), pool);
}

wsag_error_t *wsag_store_template_named(wsag_version_t **version, wsag_db_t *db, const char *name,
                                        int number, apr_pool_t *pool)
{
    return wsag_db_recall(version, db, &table,
                          "WHERE name = ?1 AND ?2 IN (0, version) ORDER BY version DESC LIMIT 1",
                          WSAG_ARGS(WSAG_STRING(name), WSAG_NUMBER(number)), pool);
}

wsag_error_t *wsag_store_templates(apr_array_header_t **versions, wsag_db_t *db, bool retired_too,
                                   apr_pool_t *pool)
{
    return wsag_db_select(versions, db, &table,
                          "WHERE retired = 0 OR ?1 = 1 ORDER BY name, version",
                          WSAG_ARGS(WSAG_NUMBER(retired_too)), pool);
}

wsag_error_t *wsag_store_template_text(const char **text, wsag_db_t *db, int64_t key,
                                       apr_pool_t *pool)
{
    return wsag_db_string(text, db, "SELECT text FROM template_documents WHERE key = ?1",
                          WSAG_ARGS(WSAG_NUMBER(key)), pool);
}
