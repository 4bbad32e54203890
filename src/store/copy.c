#include "store/copy.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "store/table.h"

/* Every value is read as text, which keeps a NULL apart from 0. */
typedef struct layout_t {
    const char *name;
    int width;
    bool has_key;
    const char *reading, *writing; /* SQL */
} layout_t;

/* In the order of their making, so each follows those that it refers to. */
static wsag_error_t *read_layouts(apr_array_header_t **layouts, wsag_db_t *source, apr_pool_t *pool)
{
    static const wsag_column_t columns[] = {
        WSAG_COLUMN(layout_t, FIXED, name),    WSAG_COLUMN(layout_t, FIXED, width),
        WSAG_COLUMN(layout_t, FIXED, has_key), WSAG_COLUMN(layout_t, FIXED, reading),
        WSAG_COLUMN(layout_t, FIXED, writing),
    };
    static const wsag_table_t table = WSAG_TABLE(
        "(SELECT t.rowid AS place, t.name, count(*) AS width, max(c.name = 'key') AS has_key, "
        "'SELECT ' || group_concat('CAST(' || c.name || ' AS TEXT)') || ' FROM ' || t.name "
        "  AS reading, "
        "'INSERT INTO ' || t.name || ' (' || group_concat(c.name) || ') VALUES (' || "
        "  group_concat('CAST(?' || (c.cid + 1) || iif(c.type = 'TEXT', ' AS TEXT)', "
        "  ' AS bigint)')) || ')' AS writing "
        "FROM sqlite_schema t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' GROUP BY t.name)",
        layout_t, columns);
    return wsag_db_select(layouts, source, &table, "ORDER BY place", WSAG_NO_ARGS, pool);
}

typedef struct copying_t {
    wsag_db_t *target;
    const layout_t *layout;
    wsag_error_t *err;
} copying_t;

static void copy_row(void *reader, const wsag_sql_value_t *columns)
{
    copying_t *copying = reader;
    wsag_sql_value_t values[WSAG_MOST_COLUMNS];
    for (int i = 0; i < copying->layout->width; i++)
        values[i] = (wsag_sql_value_t)WSAG_STRING(columns[i].text);
    if (!copying->err)
        copying->err = wsag_db_run(copying->target, copying->layout->writing,
                                   (wsag_arguments_t){values, copying->layout->width});
}

static wsag_error_t *copy_sequence(wsag_db_t *target, wsag_db_t *source, const char *table,
                                   apr_pool_t *pool)
{
    apr_array_header_t *last;
    WSAG_TRY(wsag_db_numbers(&last, source,
                             apr_psprintf(pool,
                                          "SELECT max(key) FROM %s UNION ALL SELECT seq FROM "
                                          "sqlite_sequence WHERE name = ?1 ORDER BY 1 DESC",
                                          table),
                             WSAG_ARGS(WSAG_STRING(table)), pool));
    return wsag_db_run(target, "SELECT setval(pg_get_serial_sequence(?1, 'key'), ?2 + 1, false)",
                       WSAG_ARGS(WSAG_STRING(table), WSAG_NUMBER(APR_ARRAY_IDX(last, 0, int64_t))));
}

static wsag_error_t *copy_table(wsag_db_t *target, wsag_db_t *source, const layout_t *layout,
                                apr_pool_t *pool)
{
    copying_t copying = {target, layout, NULL};
    wsag_error_t *err = wsag_db_scan(source, layout->reading, WSAG_NO_ARGS, copy_row, &copying);
    if (err) {
        wsag_error_clear(copying.err);
        return err;
    }
    WSAG_TRY(copying.err);
    if (layout->has_key)
        WSAG_TRY(copy_sequence(target, source, layout->name, pool));
    WSAG_TRY(wsag_db_run(target, apr_pstrcat(pool, "ANALYZE ", layout->name, NULL), WSAG_NO_ARGS));
    return target->settle(target);
}

wsag_error_t *wsag_store_copy(wsag_db_t *target, wsag_db_t *source, apr_pool_t *scratch_pool)
{
    apr_array_header_t *layouts;
    WSAG_TRY(read_layouts(&layouts, source, scratch_pool));
    for (int i = 0; i < layouts->nelts; i++) {
        const layout_t *layout = &APR_ARRAY_IDX(layouts, i, layout_t);
        WSAG_TRY(wsag_error_wrapf(copy_table(target, source, layout, scratch_pool),
                                  "cannot copy the table %s", layout->name));
    }
    return NULL;
}

/* The sum of the rows' digests, which is the same in any order. */
typedef struct tally_t {
    int width;
    apr_pool_t *row_pool;
    int64_t rows;
    uint64_t sum;
} tally_t;

static void tally_row(void *reader, const wsag_sql_value_t *columns)
{
    tally_t *tally = reader;
    apr_pool_clear(tally->row_pool);
    wsag_text_t *row = wsag_text_make(1000, tally->row_pool);
    for (int i = 0; i < tally->width; i++) {
        const char *value = columns[i].text;
        wsag_text_add(row, value ? wsag_force_utf8(value, tally->row_pool) : "\xfe");
        wsag_text_add(row, "\xff");
    }
    const char *digest = wsag_digest(row->data, row->size, tally->row_pool);
    tally->sum += strtoull(apr_pstrndup(tally->row_pool, digest, 16), NULL, 16);
    tally->rows++;
}

/* Through a cursor, since libpq holds a whole answer in memory. */
static wsag_error_t *tally_copy(tally_t *tally, wsag_db_t *target, const layout_t *layout,
                                apr_pool_t *pool)
{
    WSAG_TRY(wsag_db_run(
        target, apr_psprintf(pool, "DECLARE %s CURSOR FOR %s", layout->name, layout->reading),
        WSAG_NO_ARGS));
    const char *fetch = apr_psprintf(pool, "FETCH 100 FROM %s", layout->name);
    for (int64_t before = -1; before < tally->rows;) {
        before = tally->rows;
        WSAG_TRY(wsag_db_scan(target, fetch, WSAG_NO_ARGS, tally_row, tally));
    }
    return NULL;
}

wsag_error_t *wsag_store_compare(int64_t *rows, wsag_db_t *target, wsag_db_t *source,
                                 apr_pool_t *scratch_pool)
{
    apr_array_header_t *layouts;
    WSAG_TRY(read_layouts(&layouts, source, scratch_pool));
    /* The target waits while a table of the source is read, however long that is. */
    WSAG_TRY(
        wsag_db_run(target, "SET LOCAL idle_in_transaction_session_timeout = 0", WSAG_NO_ARGS));
    WSAG_TRY(target->settle(target));
    apr_pool_t *row_pool = wsag_pool_create(scratch_pool);
    *rows = 0;
    for (int i = 0; i < layouts->nelts; i++) {
        const layout_t *layout = &APR_ARRAY_IDX(layouts, i, layout_t);
        tally_t original = {layout->width, row_pool, 0, 0}, copy = original;
        WSAG_TRY(wsag_db_scan(source, layout->reading, WSAG_NO_ARGS, tally_row, &original));
        WSAG_TRY(tally_copy(&copy, target, layout, scratch_pool));
        if (copy.rows != original.rows || copy.sum != original.sum)
            return wsag_errorf(WSAG_ERR_CONFLICT, "its table %s differs from this site's",
                               layout->name);
        *rows += copy.rows;
    }
    return NULL;
}
