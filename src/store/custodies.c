#include "store/custodies.h"

#include "store/table.h"

static const wsag_column_t columns[] = {
    WSAG_COLUMN(wsag_custody_row_t, SERIAL, key),
    WSAG_COLUMN(wsag_custody_row_t, FIXED, host),
    WSAG_COLUMN(wsag_custody_row_t, FIXED, auction),
    WSAG_COLUMN(wsag_custody_row_t, FIXED, charter),
    WSAG_COLUMN(wsag_custody_row_t, FIXED, closes),
    WSAG_COLUMN(wsag_custody_row_t, FIXED, secret),
    WSAG_COLUMN(wsag_custody_row_t, CHANGING, revision),
    WSAG_COLUMN(wsag_custody_row_t, CHANGING, answers),
    WSAG_COLUMN(wsag_custody_row_t, CHANGING, record),
};
static const wsag_table_t table = WSAG_TABLE("custodies", wsag_custody_row_t, columns);

wsag_error_t *wsag_store_custody(wsag_custody_row_t **row, wsag_db_t *db, const char *host,
                                 const char *charter, apr_pool_t *pool)
{
    return wsag_db_find(row, db, &table, "WHERE host = ?1 AND charter = ?2",
                        WSAG_ARGS(WSAG_STRING(host), WSAG_STRING(charter)), pool);
}

wsag_error_t *wsag_store_save_custody(wsag_db_t *db, wsag_custody_row_t *row)
{
    return row->key ? wsag_db_update(db, &table, row) : wsag_db_insert(db, &table, row);
}

static void add_to_tally(void *argument, const wsag_sql_value_t *values)
{
    wsag_custody_tally_t *tally = argument;
    tally->all++;
    tally->revision += values[0].number;
    tally->rivals += values[1].number;
}

wsag_error_t *wsag_store_tally_custodies(wsag_custody_tally_t *tally, wsag_db_t *db,
                                         const wsag_custody_row_t *row)
{
    *tally = (wsag_custody_tally_t){0};
    return wsag_db_scan(
        db,
        "SELECT CASE WHEN charter = ?2 THEN revision ELSE 0 END, "
        "CASE WHEN charter <> ?2 AND auction = ?3 AND answers IS NOT NULL THEN 1 ELSE 0 END "
        "FROM custodies WHERE host = ?1",
        WSAG_ARGS(WSAG_STRING(row->host), WSAG_STRING(row->charter), WSAG_STRING(row->auction)),
        add_to_tally, tally);
}
