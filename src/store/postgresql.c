/* The driver for PostgreSQL. Statements go through libpq's pipeline, so that one whose answer
 * nobody waits for costs no round trip. */
#include <endian.h>
#include <poll.h>
#include <stdlib.h>

#include "base/letters.h"
#include "base/text.h"
#include "store/format.h"
#include "store/libpq.h"

enum {
    BOOL_TYPE = 16,
    INT8_TYPE = 20,
    INT2_TYPE = 21,
    INT4_TYPE = 23,
    TEXT_TYPE = 25,
    NUMERIC_TYPE = 1700,
    BINARY = 1,
    MOST_AHEAD = 1000 /* statements; libpq keeps their answers in memory */
};

typedef struct connection_t {
    wsag_db_t db;
    const char *url;
    bool writes;
    bool plans_afresh;
    bool snapshot_due;    /* a reader begins one with its first statement, which may never come */
    PGconn *session;      /* NULL after a failure to connect again */
    apr_hash_t *prepared; /* the name of each statement; it has a pool for the session */
    int ahead;            /* statements that were queued after the last sync */
    int syncs;            /* sent, and not yet answered */
} connection_t;

/* Reads answers up to the last sync. Sets *last, unless that is NULL, if all succeeded. */
static wsag_error_t *collect(PGresult **last, connection_t *connection)
{
    PGconn *session = connection->session;
    PGresult *kept = NULL;
    wsag_error_t *err = NULL;
    while (connection->syncs && wsag_libpq.PQstatus(session) == CONNECTION_OK) {
        PGresult *result = wsag_libpq.PQgetResult(session);
        ExecStatusType status = wsag_libpq.PQresultStatus(result);
        connection->syncs -= status == PGRES_PIPELINE_SYNC;
        if (result && status == PGRES_FATAL_ERROR && !err)
            err = wsag_libpq_failure(session, result);
        bool succeeded = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
        wsag_libpq.PQclear(succeeded ? kept : result);
        kept = succeeded ? result : kept;
    }
    if (!err && connection->syncs)
        err = wsag_libpq_failure(session, NULL);
    if (err || !last)
        wsag_libpq.PQclear(kept);
    else
        *last = kept;
    return err;
}

/* After a failure to send, nothing says what the server got, so the session is given up. */
static wsag_error_t *check_sent(connection_t *connection, int sent)
{
    if (sent)
        return NULL;
    wsag_error_t *err = wsag_libpq_failure(connection->session, NULL);
    wsag_libpq.PQfinish(connection->session);
    connection->session = NULL;
    return err;
}

static wsag_error_t *flush(connection_t *connection)
{
    connection->ahead = 0;
    connection->syncs++;
    return check_sent(connection, wsag_libpq.PQpipelineSync(connection->session));
}

static wsag_error_t *await(PGresult **last, connection_t *connection)
{
    if (connection->ahead)
        WSAG_TRY(flush(connection));
    return collect(last, connection);
}

static wsag_error_t *settle(wsag_db_t *db)
{
    return await(NULL, (connection_t *)db);
}

/* PostgreSQL chooses its indexes itself, and numbers parameters with $. A citext compares as text
 * with text, so it suits both kinds of column; one that is sent as such is slow to receive. */
static const char *translate(const wsag_statement_t *statement, apr_pool_t *pool)
{
    static const char hint[] = " INDEXED BY ";
    wsag_text_t *sql = wsag_text_make(strlen(statement->sql), pool);
    for (char *at = (char *)statement->sql; *at;) {
        if (wsag_starts_with(at, hint)) {
            at += strlen(hint) + strcspn(at + strlen(hint), " ");
        } else if (at[0] == '?' && at[1] >= '1' && at[1] <= '9') {
            int number = (int)strtol(at + 1, &at, 10);
            bool is_text = statement->parameters && number <= statement->parameter_count &&
                           statement->parameters[number - 1].is_text;
            wsag_text_addf(sql, "$%d%s", number, is_text ? "::citext" : "");
        } else {
            wsag_text_add_bytes(sql, at++, 1);
        }
    }
    wsag_text_add(sql, statement->new_key ? " RETURNING key" : "");
    return sql->data;
}

static wsag_error_t *prepare(const char **name, connection_t *connection,
                             const wsag_statement_t *statement)
{
    *name = apr_hash_get(connection->prepared, statement->sql, APR_HASH_KEY_STRING);
    if (*name)
        return NULL;
    WSAG_TRY(await(NULL, connection));
    Oid types[WSAG_MOST_PARAMETERS];
    for (int i = 0; i < statement->parameter_count; i++)
        types[i] = statement->parameters[i].is_text ? TEXT_TYPE : INT8_TYPE;
    apr_pool_t *pool = apr_hash_pool_get(connection->prepared), *scratch = wsag_pool_create(pool);
    char number[16];
    apr_snprintf(number, sizeof number, "%u", apr_hash_count(connection->prepared));
    int sent = wsag_libpq.PQsendPrepare(connection->session, number, translate(statement, scratch),
                                        statement->parameter_count, types);
    apr_pool_destroy(scratch);
    connection->ahead++;
    WSAG_TRY(check_sent(connection, sent));
    WSAG_TRY(await(NULL, connection));
    *name = apr_pstrdup(pool, number);
    apr_hash_set(connection->prepared, apr_pstrdup(pool, statement->sql), APR_HASH_KEY_STRING,
                 *name);
    return NULL;
}

static wsag_error_t *queue(connection_t *connection, const wsag_statement_t *statement)
{
    const char *name, *values[WSAG_MOST_PARAMETERS];
    WSAG_TRY(prepare(&name, connection, statement));
    uint64_t numbers[WSAG_MOST_PARAMETERS];
    int sizes[WSAG_MOST_PARAMETERS], formats[WSAG_MOST_PARAMETERS];
    apr_pool_t *scratch = NULL;
    for (int i = 0; i < statement->parameter_count; i++) {
        const wsag_sql_value_t *value = &statement->parameters[i];
        numbers[i] = htobe64((uint64_t)value->number);
        values[i] = value->is_text ? value->text : (const char *)&numbers[i];
        sizes[i] = value->is_text ? (value->text ? (int)strlen(value->text) : 0) : 8;
        formats[i] = BINARY;
        /* The server would fail the transaction. */
        if (value->is_text && value->text && !wsag_is_utf8(value->text)) {
            scratch = scratch ? scratch : wsag_pool_create(connection->db.pool);
            values[i] = wsag_force_utf8(value->text, scratch);
        }
    }
    int sent = wsag_libpq.PQsendQueryPrepared(connection->session, name, statement->parameter_count,
                                              values, sizes, formats, BINARY);
    if (scratch)
        apr_pool_destroy(scratch);
    connection->ahead++;
    return check_sent(connection, sent);
}

static wsag_error_t *command(connection_t *connection, const char *sql)
{
    return queue(connection, &(wsag_statement_t){.sql = sql});
}

/* The best index for a reader's page depends on how common its values are, such as an owner. */
static wsag_error_t *choose_planning(connection_t *connection, const wsag_statement_t *statement)
{
    bool is_page = !connection->writes && strstr(statement->sql, " LIMIT ?");
    if (is_page == connection->plans_afresh)
        return NULL;
    connection->plans_afresh = is_page;
    return command(connection, is_page ? "SET LOCAL plan_cache_mode = force_custom_plan"
                                       : "SET LOCAL plan_cache_mode = force_generic_plan");
}

static int64_t read_integer(const char *bytes, int size)
{
    uint64_t bits = *bytes & 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < size; i++)
        bits = bits << 8 | (unsigned char)bytes[i];
    return (int64_t)bits;
}

/* What sum() gives: a count, a weight, a sign, a scale, and digits to base 10000. Saturates. */
static int64_t read_numeric(const char *bytes)
{
    int64_t count = read_integer(bytes, 2), weight = read_integer(bytes + 2, 2), number = 0;
    int64_t sign = read_integer(bytes + 4, 2) ? -1 : 1;
    for (int64_t i = 0; i <= weight; i++) {
        int64_t digit = i < count ? sign * read_integer(bytes + 8 + 2 * i, 2) : 0;
        if (__builtin_mul_overflow(number, 10000, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return sign < 0 ? INT64_MIN : INT64_MAX;
    }
    return number;
}

static wsag_sql_value_t read_value(const PGresult *result, int row, int column)
{
    if (wsag_libpq.PQgetisnull(result, row, column))
        return (wsag_sql_value_t){0};
    const char *bytes = wsag_libpq.PQgetvalue(result, row, column);
    switch (wsag_libpq.PQftype(result, column)) {
    case BOOL_TYPE:
    case INT2_TYPE:
    case INT4_TYPE:
    case INT8_TYPE:
        return (wsag_sql_value_t){
            .number = read_integer(bytes, wsag_libpq.PQgetlength(result, row, column))};
    case NUMERIC_TYPE:
        return (wsag_sql_value_t){.number = read_numeric(bytes)};
    default:
        return (wsag_sql_value_t){.is_text = true, .text = bytes};
    }
}

static wsag_error_t *execute(wsag_db_t *db, const wsag_statement_t *statement)
{
    connection_t *connection = (connection_t *)db;
    if (connection->snapshot_due)
        WSAG_TRY(command(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
    connection->snapshot_due = false;
    WSAG_TRY(choose_planning(connection, statement));
    WSAG_TRY(queue(connection, statement));
    if (!statement->row && !statement->new_key && connection->ahead < MOST_AHEAD)
        return NULL;
    PGresult *result = NULL;
    WSAG_TRY(await(&result, connection));
    if (statement->new_key)
        *statement->new_key = read_value(result, 0, 0).number;
    wsag_sql_value_t columns[WSAG_MOST_COLUMNS];
    for (int row = 0; statement->row && row < wsag_libpq.PQntuples(result); row++) {
        for (int i = 0, count = wsag_libpq.PQnfields(result); i < count; i++)
            columns[i] = read_value(result, row, i);
        statement->row(statement->reader, columns);
    }
    wsag_libpq.PQclear(result);
    return NULL;
}

static void disconnect(void *connection)
{
    wsag_libpq.PQfinish(((connection_t *)connection)->session);
}

static wsag_error_t *open_session(connection_t *connection, wsag_access_t access)
{
    apr_pool_t *pool = apr_hash_pool_get(connection->prepared);
    apr_pool_clear(pool);
    connection->prepared = wsag_statement_hash_make(pool);
    connection->session = NULL;
    connection->ahead = connection->syncs = 0;
    WSAG_TRY(wsag_libpq_connect(&connection->session, connection->url, access));
    return check_sent(connection, wsag_libpq.PQenterPipelineMode(connection->session));
}

/* Between transactions, a session that the server has closed is replaced unnoticed. */
static wsag_error_t *revive(connection_t *connection)
{
    struct pollfd socket = {wsag_libpq.PQsocket(connection->session), POLLRDHUP, 0};
    if (wsag_libpq.PQstatus(connection->session) == CONNECTION_OK && poll(&socket, 1, 0) <= 0)
        return NULL;
    disconnect(connection);
    return open_session(connection, connection->writes ? WSAG_ACCESS_WRITE : WSAG_ACCESS_READ);
}

/* With the lock, each statement of a writer sees all that any other has committed. */
static wsag_error_t *begin(wsag_db_t *db)
{
    connection_t *connection = (connection_t *)db;
    WSAG_TRY(revive(connection));
    connection->plans_afresh = false;
    connection->snapshot_due = !connection->writes;
    if (connection->snapshot_due)
        return NULL;
    WSAG_TRY(command(connection, "BEGIN ISOLATION LEVEL READ COMMITTED"));
    WSAG_TRY(command(connection, WSAG_LIBPQ_LOCK));
    return settle(db);
}

static wsag_error_t *end(wsag_db_t *db, bool commit)
{
    connection_t *connection = (connection_t *)db;
    if (connection->snapshot_due)
        return NULL;
    if (!commit)
        wsag_error_clear(settle(db));
    WSAG_TRY(command(connection, commit ? "COMMIT" : "ROLLBACK"));
    if (!connection->writes)
        return flush(connection);
    PGresult *result = NULL;
    wsag_error_t *err = await(&result, connection);
    if (err && wsag_libpq.PQstatus(connection->session) != CONNECTION_OK)
        return wsag_error_wrapf(err, "it is not known whether this was stored");
    if (!err && commit && !wsag_same(wsag_libpq.PQcmdStatus(result), "COMMIT"))
        err = wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store failed: it undid the transaction");
    wsag_libpq.PQclear(result);
    return err;
}

wsag_error_t *wsag_postgresql_connect(wsag_db_t **db, const char *url, wsag_access_t access,
                                      apr_pool_t *pool)
{
    connection_t *connection = WSAG_NEW(pool, connection_t);
    *connection = (connection_t){
        .db = {.execute = execute,
               .settle = settle,
               .begin = begin,
               .end = end,
               .self_check = "SELECT 'the index ' || indexrelid::regclass || ' is unusable' "
                             "FROM pg_index WHERE NOT indisvalid "
                             "AND pg_table_is_visible(indrelid) LIMIT 100",
               .holds_rows = true,
               .pool = pool,
               .table_sql = apr_hash_make(pool)},
        .url = url,
        .writes = access != WSAG_ACCESS_READ,
        .prepared = apr_hash_make(wsag_pool_create(pool)),
    };
    *db = &connection->db;
    wsag_pool_own(pool, connection, disconnect);
    return open_session(connection, access);
}
