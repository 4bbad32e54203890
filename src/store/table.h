/* Rows as structs. A column has its field's name, so each is listed once and the SQL follows. */
#ifndef WSAG_STORE_TABLE_H
#define WSAG_STORE_TABLE_H

#include "store/driver.h"

typedef enum wsag_field_type_t {
    WSAG_FIELD_TEXT,
    WSAG_FIELD_INT64,
    WSAG_FIELD_BOOL,
    WSAG_FIELD_INT, /* enums too */
} wsag_field_type_t;

typedef enum wsag_column_role_t {
    WSAG_SERIAL, /* the key, chosen by the database */
    WSAG_KEY,
    WSAG_FIXED,
    WSAG_CHANGING,
} wsag_column_role_t;

typedef struct wsag_column_t {
    const char *name;
    wsag_column_role_t role;
    size_t offset;
    wsag_field_type_t type;
} wsag_column_t;

typedef struct wsag_table_t {
    const char *name;
    size_t record_size;
    const wsag_column_t *columns;
    int column_count;
} wsag_table_t;

// clang-format off
#define WSAG_COLUMN(record, role, field)                                                           \
    {#field, WSAG_##role, offsetof(record, field),                                                 \
     _Generic(((record *)0)->field, const char *: WSAG_FIELD_TEXT, int64_t: WSAG_FIELD_INT64,      \
              bool: WSAG_FIELD_BOOL, int: WSAG_FIELD_INT, unsigned: WSAG_FIELD_INT)}
#define WSAG_TABLE(name, record, columns) {name, sizeof(record), columns, WSAG_COUNT(columns)}

typedef struct wsag_arguments_t {
    const wsag_sql_value_t *values;
    int count;
} wsag_arguments_t;

#define WSAG_NUMBER(value) {false, value, NULL}
#define WSAG_STRING(value) {true, 0, value}
#define WSAG_ARGS(...)                                                                             \
    ((wsag_arguments_t){(const wsag_sql_value_t[]){__VA_ARGS__},                                       \
                        WSAG_COUNT(((const wsag_sql_value_t[]){__VA_ARGS__}))})
#define WSAG_NO_ARGS ((wsag_arguments_t){NULL, 0})
// clang-format on

/** Sets the record's serial key, if it has one. */
wsag_error_t *wsag_db_insert(wsag_db_t *db, const wsag_table_t *table, void *record);

void *wsag_table_copy(const wsag_table_t *table, const void *record, apr_pool_t *pool);

/** A value for each column. */
void wsag_table_values(wsag_sql_value_t *values, const wsag_table_t *table, const void *record);

/** `count` rows of such values, keys included. For batch.c. */
wsag_error_t *wsag_db_insert_rows(wsag_db_t *db, const wsag_table_t *table,
                                  const wsag_sql_value_t *values, int count);

/** Writes the changing columns. */
wsag_error_t *wsag_db_update(wsag_db_t *db, const wsag_table_t *table, const void *record);

/** An array of the records that "SELECT ... FROM table `clause`" finds. */
wsag_error_t *wsag_db_select(apr_array_header_t **records, wsag_db_t *db, const wsag_table_t *table,
                             const char *clause, wsag_arguments_t arguments, apr_pool_t *pool);

/** The same for one record: sets the pointer at `record` to it, or to NULL. */
wsag_error_t *wsag_db_find(void *record, wsag_db_t *db, const wsag_table_t *table,
                           const char *clause, wsag_arguments_t arguments, apr_pool_t *pool);

wsag_error_t *wsag_db_run(wsag_db_t *db, const char *sql, wsag_arguments_t arguments);

/** Hand each row to `row` as it is read. */
wsag_error_t *wsag_db_scan(wsag_db_t *db, const char *sql, wsag_arguments_t arguments,
                           wsag_row_fn *row, void *reader);

/** A `row` that sets an int64_t to the first column. */
void wsag_keep_number(void *number, const wsag_sql_value_t *columns);

/** Append the first column of each row to `strings`. */
wsag_error_t *wsag_db_strings(apr_array_header_t *strings, wsag_db_t *db, const char *sql,
                              wsag_arguments_t arguments);

/** The first column of each row, as an array of int64_t. */
wsag_error_t *wsag_db_numbers(apr_array_header_t **numbers, wsag_db_t *db, const char *sql,
                              wsag_arguments_t arguments, apr_pool_t *pool);

/** The first column of the row that must be there. */
wsag_error_t *wsag_db_string(const char **string, wsag_db_t *db, const char *sql,
                             wsag_arguments_t arguments, apr_pool_t *pool);

#endif
