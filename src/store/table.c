#include "store/table.h"

#include "base/text.h"
#include "store/batch.h"
#include "store/memo.h"

typedef struct table_sql_t {
    const wsag_table_t *table;
    const char *select, *insert, *update;
    const char *names;
    const char *insert_rows[WSAG_MOST_ROWS]; /* made when needed */
} table_sql_t;

/* A statement can begin with kilobytes of column names, and its end tells it apart. */
static unsigned hash_ending(const char *sql, apr_ssize_t *length)
{
    *length = (apr_ssize_t)strlen(sql);
    apr_ssize_t hashed = WSAG_MIN(*length, 48);
    return apr_hashfunc_default(sql + *length - hashed, &hashed) + (unsigned)*length;
}

apr_hash_t *wsag_statement_hash_make(apr_pool_t *pool)
{
    return apr_hash_make_custom(pool, hash_ending);
}

static void add_item(wsag_text_t *list, const char *separator, const char *item)
{
    wsag_text_addf(list, "%s%s", list->size ? separator : "", item);
}

/* Parameter N is always column N, whichever columns a statement uses. */
static table_sql_t *sql_of(wsag_db_t *db, const wsag_table_t *table)
{
    table_sql_t *sql = apr_hash_get(db->table_sql, &table, sizeof table);
    if (sql)
        return sql;
    apr_pool_t *pool = db->pool;
    wsag_text_t *all = wsag_text_make(0, pool), *given = wsag_text_make(0, pool),
                *values = wsag_text_make(0, pool), *changes = wsag_text_make(0, pool),
                *keys = wsag_text_make(0, pool);
    for (int i = 0; i < table->column_count; i++) {
        const wsag_column_t *column = &table->columns[i];
        const char *equation = apr_psprintf(pool, "%s = ?%d", column->name, i + 1);
        add_item(all, ",", column->name);
        if (column->role != WSAG_SERIAL) {
            add_item(given, ",", column->name);
            add_item(values, ",", strchr(equation, '?'));
        }
        if (column->role == WSAG_CHANGING)
            add_item(changes, ",", equation);
        else if (column->role != WSAG_FIXED)
            add_item(keys, " AND ", equation);
    }
    sql = WSAG_NEW(pool, table_sql_t);
    *sql = (table_sql_t){
        table,
        apr_psprintf(pool, "SELECT %s FROM %s ", all->data, table->name),
        apr_psprintf(pool, "INSERT INTO %s (%s) VALUES (%s)", table->name, given->data,
                     values->data),
        apr_psprintf(pool, "UPDATE %s SET %s WHERE %s", table->name, changes->data, keys->data),
        .names = all->data,
    };
    apr_hash_set(db->table_sql, &sql->table, sizeof table, sql);
    return sql;
}

static wsag_sql_value_t get_field(const wsag_column_t *column, const void *record)
{
    const void *field = (const char *)record + column->offset;
    switch (column->type) {
    case WSAG_FIELD_TEXT:
        return (wsag_sql_value_t)WSAG_STRING(*(const char *const *)field);
    case WSAG_FIELD_INT64:
        return (wsag_sql_value_t)WSAG_NUMBER(*(const int64_t *)field);
    case WSAG_FIELD_BOOL:
        return (wsag_sql_value_t)WSAG_NUMBER(*(const bool *)field);
    default:
        return (wsag_sql_value_t)WSAG_NUMBER(*(const int *)field);
    }
}

static void set_field(const wsag_column_t *column, void *record, const wsag_sql_value_t *value,
                      apr_pool_t *pool)
{
    void *field = (char *)record + column->offset;
    switch (column->type) {
    case WSAG_FIELD_TEXT:
        *(const char **)field = apr_pstrdup(pool, value->text);
        break;
    case WSAG_FIELD_INT64:
        *(int64_t *)field = value->number;
        break;
    case WSAG_FIELD_BOOL:
        *(bool *)field = value->number;
        break;
    default:
        *(int *)field = (int)value->number;
    }
}

void wsag_table_values(wsag_sql_value_t *values, const wsag_table_t *table, const void *record)
{
    for (int i = 0; i < table->column_count; i++)
        values[i] = get_field(&table->columns[i], record);
}

void *wsag_table_copy(const wsag_table_t *table, const void *record, apr_pool_t *pool)
{
    void *copy = apr_pcalloc(pool, table->record_size);
    for (int i = 0; i < table->column_count; i++) {
        wsag_sql_value_t value = get_field(&table->columns[i], record);
        set_field(&table->columns[i], copy, &value, pool);
    }
    return copy;
}

static wsag_error_t *execute(wsag_db_t *db, const wsag_statement_t *statement)
{
    WSAG_TRY(wsag_batch_make_way(db, statement));
    db->spoils_memos = db->spoils_memos || wsag_memo_is_spoilt_by(statement->sql);
    return db->execute(db, statement);
}

static wsag_error_t *write_record(int64_t *new_key, wsag_db_t *db, const wsag_table_t *table,
                                  const char *sql, const void *record)
{
    wsag_sql_value_t values[WSAG_MOST_COLUMNS];
    wsag_table_values(values, table, record);
    return execute(db, &(wsag_statement_t){sql, values, table->column_count, .new_key = new_key});
}

static const char *insert_rows_sql(wsag_db_t *db, const wsag_table_t *table, int count)
{
    table_sql_t *sql = sql_of(db, table);
    if (!sql->insert_rows[count - 1]) {
        wsag_text_t *text = wsag_text_make(0, db->pool);
        wsag_text_addf(text, "INSERT INTO %s (%s) VALUES (?1", table->name, sql->names);
        for (int i = 1; i < count * table->column_count; i++)
            wsag_text_addf(text, "%s?%d", i % table->column_count ? "," : "),(", i + 1);
        wsag_text_add(text, ")");
        sql->insert_rows[count - 1] = text->data;
    }
    return sql->insert_rows[count - 1];
}

wsag_error_t *wsag_db_insert_rows(wsag_db_t *db, const wsag_table_t *table,
                                  const wsag_sql_value_t *values, int count)
{
    for (int rows; (rows = WSAG_MIN(count, WSAG_MOST_ROWS)); count -= rows) {
        int size = rows * table->column_count;
        WSAG_TRY(db->execute(db, &(wsag_statement_t){insert_rows_sql(db, table, rows), values,
                                                     .parameter_count = size}));
        values += size;
    }
    return NULL;
}

wsag_error_t *wsag_db_insert(wsag_db_t *db, const wsag_table_t *table, void *record)
{
    const wsag_column_t *first = table->columns;
    void *serial = first->role == WSAG_SERIAL ? (char *)record + first->offset : NULL;
    return write_record(serial, db, table, sql_of(db, table)->insert, record);
}

wsag_error_t *wsag_db_update(wsag_db_t *db, const wsag_table_t *table, const void *record)
{
    return write_record(NULL, db, table, sql_of(db, table)->update, record);
}

wsag_error_t *wsag_db_scan(wsag_db_t *db, const char *sql, wsag_arguments_t arguments,
                           wsag_row_fn *row, void *reader)
{
    wsag_statement_t statement = {sql, arguments.values, arguments.count, row, reader, NULL};
    return execute(db, &statement);
}

wsag_error_t *wsag_db_run(wsag_db_t *db, const char *sql, wsag_arguments_t arguments)
{
    return wsag_db_scan(db, sql, arguments, NULL, NULL);
}

typedef struct selection_t {
    const wsag_table_t *table;
    apr_array_header_t *records;
} selection_t;

static void add_record(void *reader, const wsag_sql_value_t *columns)
{
    const selection_t *selection = reader;
    void *record = apr_array_push(selection->records);
    for (int i = 0; i < selection->table->column_count; i++)
        set_field(&selection->table->columns[i], record, &columns[i], selection->records->pool);
}

wsag_error_t *wsag_db_select(apr_array_header_t **records, wsag_db_t *db, const wsag_table_t *table,
                             const char *clause, wsag_arguments_t arguments, apr_pool_t *pool)
{
    *records = apr_array_make(pool, 1, (int)table->record_size);
    return wsag_db_scan(db, apr_pstrcat(pool, sql_of(db, table)->select, clause, NULL), arguments,
                        add_record, &(selection_t){table, *records});
}

wsag_error_t *wsag_db_find(void *record, wsag_db_t *db, const wsag_table_t *table,
                           const char *clause, wsag_arguments_t arguments, apr_pool_t *pool)
{
    apr_array_header_t *records;
    WSAG_TRY(wsag_db_select(&records, db, table, clause, arguments, pool));
    void *found = records->nelts ? records->elts : NULL;
    memcpy(record, &found, sizeof found);
    return NULL;
}

static void add_string(void *reader, const wsag_sql_value_t *columns)
{
    apr_array_header_t *strings = reader;
    APR_ARRAY_PUSH(strings, const char *) = apr_pstrdup(strings->pool, columns[0].text);
}

wsag_error_t *wsag_db_strings(apr_array_header_t *strings, wsag_db_t *db, const char *sql,
                              wsag_arguments_t arguments)
{
    return wsag_db_scan(db, sql, arguments, add_string, strings);
}

void wsag_keep_number(void *number, const wsag_sql_value_t *columns)
{
    *(int64_t *)number = columns[0].number;
}

static void add_number(void *numbers, const wsag_sql_value_t *columns)
{
    APR_ARRAY_PUSH((apr_array_header_t *)numbers, int64_t) = columns[0].number;
}

wsag_error_t *wsag_db_numbers(apr_array_header_t **numbers, wsag_db_t *db, const char *sql,
                              wsag_arguments_t arguments, apr_pool_t *pool)
{
    *numbers = apr_array_make(pool, 4, sizeof(int64_t));
    return wsag_db_scan(db, sql, arguments, add_number, *numbers);
}

wsag_error_t *wsag_db_string(const char **string, wsag_db_t *db, const char *sql,
                             wsag_arguments_t arguments, apr_pool_t *pool)
{
    apr_array_header_t *strings = apr_array_make(pool, 1, sizeof(const char *));
    WSAG_TRY(wsag_db_strings(strings, db, sql, arguments));
    if (!strings->nelts)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store lacks a row for: %s", sql);
    *string = APR_ARRAY_IDX(strings, 0, const char *);
    return NULL;
}
