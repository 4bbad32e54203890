/* Puts fate between each site and its database, and has the model inspect each commit. */
#include <stdio.h>

#include "tests/simulation/cast.h"
#include "tests/simulation/connections.h"
#include "tests/simulation/model.h"
#include "tests/simulation/wrap.h"

WRAPPED(wsag_sqlite_connect);
WRAPPED(wsag_postgresql_connect);

typedef struct connection_t {
    wsag_db_t db;
    wsag_db_t *real;
    site_t *site;
    bool is_writer;
    apr_array_header_t *written; /* the names of tables, since the last commit */
} connection_t;

typedef struct store_call_t {
    call_t call;
    connection_t *connection;
    const wsag_statement_t *statement;
} store_call_t;

static wsag_error_t *make_call(wsag_db_t *db, const char *what, wsag_error_t *(*perform)(call_t *),
                               const wsag_statement_t *statement)
{
    connection_t *connection = (connection_t *)db;
    store_call_t made = {
        {connection->site, TO_STORE, what, "", .perform = perform}, connection, statement};
    wsag_error_t *err = fate_call(&made.call);
    if (made.call.fate == ROLLS_BACK)
        wsag_error_clear(connection->real->end(connection->real, false));
    return err;
}

static bool begins_with(const char *sql, const char *word)
{
    return strncmp(sql, word, strlen(word)) == 0;
}

static void note_write(connection_t *connection, const char *sql)
{
    apr_array_header_t *written = connection->written;
    char table[64];
    if (sscanf(sql, "INSERT INTO %63[a-z_]", table) != 1 &&
        sscanf(sql, "UPDATE %63[a-z_]", table) != 1)
        REQUIRE(sscanf(sql, "DELETE FROM %63[a-z_]", table) == 1, "what does this write? %s", sql);
    if (wsag_name_index(table, (const char **)written->elts, (size_t)written->nelts) < 0)
        APR_ARRAY_PUSH(written, const char *) = apr_pstrdup(written->pool, table);
}

/* The product takes a statement that the database refuses for an outage, which would hide it. */
static wsag_error_t *really_execute(call_t *call)
{
    const store_call_t *made = (store_call_t *)call;
    connection_t *connection = made->connection;
    const char *sql = made->statement->sql;
    wsag_error_t *err = connection->real->execute(connection->real, made->statement);
    bool is_control = begins_with(sql, "SAVEPOINT") || begins_with(sql, "RELEASE") ||
                      begins_with(sql, "ROLLBACK");
    if (!is_control && !begins_with(sql, "SELECT") && !begins_with(sql, "WITH"))
        note_write(connection, sql);
    REQUIRE(!err || err->code != WSAG_ERR_UNAVAILABLE || is_control || test_on_postgresql(),
            "%s: %s", sql, err->message);
    return err;
}

static wsag_error_t *execute(wsag_db_t *db, const wsag_statement_t *statement)
{
    return make_call(db, statement->sql, really_execute, statement);
}

static wsag_error_t *really_begin(call_t *call)
{
    connection_t *connection = ((store_call_t *)call)->connection;
    return connection->real->begin(connection->real);
}

static wsag_error_t *begin(wsag_db_t *db)
{
    return make_call(db, "BEGIN", really_begin, NULL);
}

static wsag_error_t *really_commit(call_t *call)
{
    connection_t *connection = ((store_call_t *)call)->connection;
    WSAG_TRY(connection->real->end(connection->real, true));
    if (connection->written->nelts)
        model_inspect(connection->site, connection->real, connection->written);
    apr_array_clear(connection->written);
    return NULL;
}

static wsag_error_t *really_roll_back(call_t *call)
{
    connection_t *connection = ((store_call_t *)call)->connection;
    return connection->real->end(connection->real, false);
}

/* A commit takes a moment, in which the next batch gathers. */
static wsag_error_t *end(wsag_db_t *db, bool commit)
{
    if (!commit)
        return make_call(db, "ROLLBACK", really_roll_back, NULL);
    if (((connection_t *)db)->is_writer)
        fiber_sleep(test_between(0, 3 * MILLISECOND));
    return make_call(db, "COMMIT", really_commit, NULL);
}

static wsag_error_t *settle(wsag_db_t *db)
{
    wsag_db_t *real = ((connection_t *)db)->real;
    return real->settle(real);
}

static wsag_error_t *nothing(WSAG_UNUSED call_t *call)
{
    return NULL;
}

static wsag_error_t *connect_to(wsag_db_t **db, site_t *site, wsag_access_t access,
                                apr_pool_t *pool)
{
    WSAG_TRY(fate_call(&(call_t){site, TO_STORE, "CONNECT", "", .perform = nothing}));
    wsag_db_t *real = connection_take(site->url, access, pool);
    connection_t *connection = WSAG_NEW(pool, connection_t);
    *connection = (connection_t){{execute, settle, begin, end, .holds_rows = real->holds_rows,
                                  .pool = pool, .table_sql = apr_hash_make(pool)},
                                 real,
                                 site,
                                 access != WSAG_ACCESS_READ,
                                 apr_array_make(pool, 0, sizeof(const char *))};
    *db = &connection->db;
    return NULL;
}

wsag_error_t *__wrap_wsag_sqlite_connect(wsag_db_t **db, const char *path, wsag_access_t access,
                                         apr_pool_t *pool)
{
    site_t *site = cast_site_with_store(path);
    return site ? connect_to(db, site, access, pool)
                : __real_wsag_sqlite_connect(db, path, access, pool);
}

wsag_error_t *__wrap_wsag_postgresql_connect(wsag_db_t **db, const char *url, wsag_access_t access,
                                             apr_pool_t *pool)
{
    site_t *site = cast_site_with_store(url);
    return site ? connect_to(db, site, access, pool)
                : __real_wsag_postgresql_connect(db, url, access, pool);
}
