/* What a database must do to stand behind the store. Only src/store uses this. */
#ifndef WSAG_STORE_DRIVER_H
#define WSAG_STORE_DRIVER_H

#include <apr_hash.h>

#include "store/store.h"

typedef struct wsag_sql_value_t {
    bool is_text;
    int64_t number;
    const char *text; /* may be NULL */
} wsag_sql_value_t;

/** `columns` last only for the call. */
typedef void wsag_row_fn(void *reader, const wsag_sql_value_t *columns);

typedef struct wsag_statement_t {
    const char *sql; /* what both databases take; but parameters are ?1, ?2..., and PostgreSQL is
                        spared INDEXED BY */
    const wsag_sql_value_t *parameters;
    int parameter_count;
    wsag_row_fn *row;
    void *reader;
    int64_t *new_key; /* unless NULL, gets that of the row that is inserted */
} wsag_statement_t;

enum {
    WSAG_MOST_COLUMNS = 128,
    WSAG_MOST_ROWS = 16, /* that one statement inserts */
    WSAG_MOST_PARAMETERS = WSAG_MOST_ROWS * WSAG_MOST_COLUMNS
};

/** A driver's connection starts with this. */
struct wsag_db_t {
    /** A duplicate key fails with WSAG_ERR_CONFLICT, one that is too long with WSAG_ERR_LIMIT, and
     * anything else with WSAG_ERR_UNAVAILABLE. A statement that gives nothing back may only be
     * queued, so that its failure is that of a later call. After a failure, roll back. */
    wsag_error_t *(*execute)(wsag_db_t *db, const wsag_statement_t *statement);
    /** Wait for what is queued. */
    wsag_error_t *(*settle)(wsag_db_t *db);
    /** A reader gets one snapshot. A writer is the database's only one until it ends. */
    wsag_error_t *(*begin)(wsag_db_t *db);
    wsag_error_t *(*end)(wsag_db_t *db, bool commit);
    const char *self_check; /* a row of text for each damage in the database itself */
    bool holds_rows;        /* see batch.h; serial keys then come from sequences */

    apr_pool_t *pool;             /* closes the connection */
    apr_hash_t *table_sql;        /* table.c's */
    struct wsag_batch_t *batch;   /* batch.c's */
    struct wsag_memo_t *memo;     /* memo.c's; NULL in the writer */
    bool spoils_memos;            /* the batch in hand does */
    wsag_db_t *next_idle;         /* store.c's */
    struct wsag_intent_t *intent; /* of the transaction in hand; or NULL */
};

/** For a driver's prepared statements: a table whose keys are SQL, with APR_HASH_KEY_STRING. */
apr_hash_t *wsag_statement_hash_make(apr_pool_t *pool);

typedef enum wsag_access_t {
    WSAG_ACCESS_READ,
    WSAG_ACCESS_WRITE, /* upgrades an older format */
    WSAG_ACCESS_CREATE,
} wsag_access_t;

/** `path` is used as given, so a relative one works below folders that cannot be traversed. */
wsag_error_t *wsag_sqlite_connect(wsag_db_t **db, const char *path, wsag_access_t access,
                                  apr_pool_t *pool);

/** Copy a snapshot of the database at `from` to a new file. */
wsag_error_t *wsag_sqlite_copy(const char *from, const char *to, apr_pool_t *scratch_pool);

/** `url` must outlast the connection. No error shows its password. */
wsag_error_t *wsag_postgresql_connect(wsag_db_t **db, const char *url, wsag_access_t access,
                                      apr_pool_t *pool);

#endif
