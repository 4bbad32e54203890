#include <sqlite3.h>

#include "store/format.h"
#include "store/sqlite_files.h"

#define APPLICATION_ID 0x57534147 /* "WSAG" */

typedef struct connection_t {
    wsag_db_t db;
    sqlite3 *sqlite;
    apr_hash_t *prepared;
    bool writes;
    bool began;
} connection_t;

static wsag_error_t *failure(const connection_t *connection)
{
    int code = sqlite3_extended_errcode(connection->sqlite);
    int cause = (code & UINT8_MAX) == SQLITE_IOERR ? sqlite3_system_errno(connection->sqlite) : 0;
    if (cause)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store failed: %s: %s",
                           sqlite3_errmsg(connection->sqlite), strerror(cause));
    bool duplicate = code == SQLITE_CONSTRAINT_UNIQUE || code == SQLITE_CONSTRAINT_PRIMARYKEY;
    return wsag_errorf(duplicate ? WSAG_ERR_CONFLICT : WSAG_ERR_UNAVAILABLE, "the store failed: %s",
                       sqlite3_errmsg(connection->sqlite));
}

static void finalize(void *prepared)
{
    sqlite3_finalize(prepared);
}

static sqlite3_stmt *prepare(connection_t *connection, const char *sql)
{
    sqlite3_stmt *prepared = apr_hash_get(connection->prepared, sql, APR_HASH_KEY_STRING);
    if (!prepared && sqlite3_prepare_v3(connection->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                        &prepared, NULL) == SQLITE_OK) {
        apr_pool_t *pool = connection->db.pool;
        apr_hash_set(connection->prepared, apr_pstrdup(pool, sql), APR_HASH_KEY_STRING, prepared);
        wsag_pool_own(pool, prepared, finalize);
    }
    return prepared;
}

static void deliver_row(sqlite3_stmt *prepared, const wsag_statement_t *statement)
{
    wsag_sql_value_t columns[WSAG_MOST_COLUMNS];
    for (int i = 0, count = sqlite3_column_count(prepared); i < count; i++) {
        sqlite3_value *value = sqlite3_column_value(prepared, i);
        columns[i] = sqlite3_value_type(value) == SQLITE_TEXT
                         ? (wsag_sql_value_t){true, 0, (const char *)sqlite3_value_text(value)}
                         : (wsag_sql_value_t){false, sqlite3_value_int64(value), NULL};
    }
    statement->row(statement->reader, columns);
}

static wsag_error_t *execute(wsag_db_t *db, const wsag_statement_t *statement)
{
    connection_t *connection = (connection_t *)db;
    /* SQLite undoes the whole transaction after some failures, and would then commit each write. */
    if (connection->began && sqlite3_get_autocommit(connection->sqlite))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store failed, and undid the transaction");
    sqlite3_stmt *prepared = prepare(connection, statement->sql);
    if (!prepared)
        return failure(connection);
    for (int i = 0; i < statement->parameter_count; i++) {
        const wsag_sql_value_t *value = &statement->parameters[i];
        if (value->is_text)
            sqlite3_bind_text(prepared, i + 1, value->text, -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(prepared, i + 1, value->number);
    }
    int status;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
        if (statement->row)
            deliver_row(prepared, statement);
    }
    wsag_error_t *err = status == SQLITE_DONE ? NULL : failure(connection);
    if (statement->new_key)
        *statement->new_key = sqlite3_last_insert_rowid(connection->sqlite);
    sqlite3_reset(prepared);
    return err;
}

static wsag_error_t *settle(WSAG_UNUSED wsag_db_t *db)
{
    return NULL;
}

static wsag_error_t *begin(wsag_db_t *db)
{
    connection_t *connection = (connection_t *)db;
    WSAG_TRY(
        execute(db, &(wsag_statement_t){.sql = connection->writes ? "BEGIN IMMEDIATE" : "BEGIN"}));
    connection->began = true;
    return NULL;
}

static wsag_error_t *end(wsag_db_t *db, bool commit)
{
    ((connection_t *)db)->began = false;
    wsag_error_t *err = execute(db, &(wsag_statement_t){.sql = commit ? "COMMIT" : "ROLLBACK"});
    if (!commit)
        wsag_sqlite_drop_unwritten(((connection_t *)db)->sqlite);
    return err;
}

static wsag_error_t *run_script(connection_t *connection, const char *script)
{
    return sqlite3_exec(connection->sqlite, script, NULL, NULL, NULL) ? failure(connection) : NULL;
}

static void keep_pair(void *pair, const wsag_sql_value_t *columns)
{
    memcpy(pair, columns, 2 * sizeof *columns);
}

static wsag_error_t *upgrade(connection_t *connection, wsag_access_t access)
{
    wsag_sql_value_t found[2] = {0};
    WSAG_TRY(execute(&connection->db, &(wsag_statement_t){
                                          .sql = "SELECT * FROM pragma_application_id, "
                                                 "pragma_user_version",
                                          .row = keep_pair,
                                          .reader = found,
                                      }));
    int version = found[0].number == APPLICATION_ID ? (int)found[1].number : 0;
    WSAG_TRY(wsag_format_check(version, access));
    WSAG_TRY(run_script(connection, "PRAGMA journal_mode = WAL"));
    apr_pool_t *pool = connection->db.pool;
    for (const char *script; (script = wsag_format_script(version, "SQLite", pool));) {
        WSAG_TRY(run_script(
            connection,
            apr_psprintf(pool,
                         "BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                         script, APPLICATION_ID, ++version)));
    }
    return NULL;
}

static void disconnect(void *sqlite)
{
    sqlite3_close(sqlite);
}

wsag_error_t *wsag_sqlite_connect(wsag_db_t **db, const char *path, wsag_access_t access,
                                  apr_pool_t *pool)
{
    connection_t *connection = WSAG_NEW(pool, connection_t);
    connection->prepared = wsag_statement_hash_make(pool);
    connection->writes = access != WSAG_ACCESS_READ;
    connection->db = (wsag_db_t){
        .execute = execute,
        .settle = settle,
        .begin = begin,
        .end = end,
        .self_check = "SELECT integrity_check FROM pragma_integrity_check "
                      "WHERE integrity_check <> 'ok' UNION ALL "
                      "SELECT 'a row of ' || \"table\" || ' belongs to nothing in ' || parent "
                      "FROM pragma_foreign_key_check LIMIT 100",
        .pool = pool,
        .table_sql = apr_hash_make(pool),
    };
    *db = &connection->db;

    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                (access == WSAG_ACCESS_CREATE ? SQLITE_OPEN_CREATE : 0);
    int status = sqlite3_open_v2(path, &connection->sqlite, flags, wsag_sqlite_files());
    wsag_pool_own(pool, connection->sqlite, disconnect);
    if (status != SQLITE_OK)
        return failure(connection);
    sqlite3_busy_timeout(connection->sqlite, 5000);
    if (access == WSAG_ACCESS_READ)
        return run_script(connection, "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
    /* A commit writes a whole page for each index that it touches, so a new store has small ones.
     * A larger cache would cost more than it saves, since most commits scan it. */
    WSAG_TRY(run_script(connection, "PRAGMA page_size = 2048; PRAGMA cache_size = -12288;"
                                    "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                                    "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF;"
                                    "PRAGMA wal_autocheckpoint = 24000"));
    return upgrade(connection, access);
}

static wsag_error_t *copy(connection_t *source, const char *to, apr_pool_t *pool)
{
    connection_t target = {0};
    int status = sqlite3_open_v2(to, &target.sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                 wsag_sqlite_files());
    wsag_pool_own(pool, target.sqlite, disconnect);
    sqlite3_backup *backup =
        status ? NULL : sqlite3_backup_init(target.sqlite, "main", source->sqlite, "main");
    if (!backup)
        return failure(&target);
    /* In one step, since each write between two steps would make it start again. */
    status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s", sqlite3_errstr(status));
    /* So that it can be read where nothing can be written. */
    return run_script(&target, "PRAGMA journal_mode = DELETE");
}

wsag_error_t *wsag_sqlite_copy(const char *from, const char *to, apr_pool_t *scratch_pool)
{
    apr_pool_t *pool = wsag_pool_create(scratch_pool);
    wsag_db_t *source;
    wsag_error_t *err = wsag_sqlite_connect(&source, from, WSAG_ACCESS_READ, pool);
    err = err ? err : copy((connection_t *)source, to, pool);
    apr_pool_destroy(pool);
    return wsag_error_wrapf(err, "cannot copy %s to %s", from, to);
}
