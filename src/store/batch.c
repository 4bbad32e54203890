#include "store/batch.h"

#include "base/letters.h"
#include "store/trail.h"

enum {
    MOST_HELD = 256 /* rows of one table */
};

typedef struct pile_t {
    const wsag_table_t *table;
    apr_array_header_t *rows; /* each is a wsag_sql_value_t for every column */
    int earlier;              /* how many are those of earlier members */
    int64_t last_key;         /* 0 until one has been drawn */
} pile_t;

typedef struct update_t {
    const wsag_table_t *table;
    const char *key;
    void *record;
    struct update_t *next;
} update_t;

struct wsag_batch_t {
    apr_pool_t *pool;
    apr_pool_t *row_pool;
    apr_array_header_t *piles;
    apr_hash_t *facts;
    apr_hash_t *unused_ids;
    update_t *updates; /* of the member that is running */
    int savepoints;
    bool has_savepoint; /* the member that is running */
};

#define EACH_PILE(pile, batch)                                                                     \
    for (pile_t * (pile) = (pile_t *)(batch)->piles->elts, *end = (pile) + (batch)->piles->nelts;  \
         (pile) < end; (pile)++)

static wsag_error_t *run(wsag_db_t *db, const char *sql)
{
    return db->execute(db, &(wsag_statement_t){.sql = sql});
}

/* Names alternate, so that if a queued RELEASE fails, the next member cannot undo this one. */
static wsag_error_t *run_on_savepoint(wsag_db_t *db, const char *verb)
{
    char sql[32];
    apr_snprintf(sql, sizeof sql, "%s %s", verb, db->batch->savepoints % 2 ? "odd" : "even");
    return run(db, sql);
}

static bool is_keyed(const wsag_table_t *table)
{
    return table->columns->role == WSAG_SERIAL;
}

static wsag_error_t *write_pile(wsag_db_t *db, pile_t *pile, int count)
{
    apr_array_header_t *rows = pile->rows;
    if (!count)
        return NULL;
    rows->nelts -= count;
    pile->earlier = 0;
    wsag_error_t *err = wsag_db_insert_rows(db, pile->table, (wsag_sql_value_t *)rows->elts, count);
    memmove(rows->elts, rows->elts + (size_t)count * rows->elt_size,
            (size_t)rows->nelts * rows->elt_size);
    if (err || !is_keyed(pile->table))
        return err;
    const wsag_sql_value_t values[] = {WSAG_STRING(pile->table->name), WSAG_NUMBER(pile->last_key)};
    return db->execute(db, &(wsag_statement_t){"SELECT setval(?1 || '_key_seq', ?2)", values,
                                               .parameter_count = 2});
}

static wsag_error_t *write_piles(wsag_db_t *db, bool only_earlier)
{
    for (int keyed = 1; keyed >= 0; keyed--) {
        EACH_PILE (pile, db->batch) {
            if (is_keyed(pile->table) == keyed)
                WSAG_TRY(write_pile(db, pile, only_earlier ? pile->earlier : pile->rows->nelts));
        }
    }
    return NULL;
}

static wsag_error_t *prepare_to_write(wsag_db_t *db)
{
    struct wsag_batch_t *batch = db->batch;
    if (!batch->has_savepoint) {
        batch->has_savepoint = true;
        batch->savepoints++;
        WSAG_TRY(write_piles(db, true));
        WSAG_TRY(run_on_savepoint(db, "SAVEPOINT"));
    }
    WSAG_TRY(write_piles(db, false));
    batch->facts = NULL;
    apr_pool_clear(batch->row_pool);
    return NULL;
}

static wsag_error_t *write_updates(wsag_db_t *db)
{
    const update_t *update = db->batch->updates;
    for (db->batch->updates = NULL; update; update = update->next)
        WSAG_TRY(wsag_db_update(db, update->table, update->record));
    return NULL;
}

wsag_error_t *wsag_batch_make_way(wsag_db_t *db, const wsag_statement_t *statement)
{
    if (!db->batch || !db->holds_rows)
        return NULL;
    for (const update_t *update = db->batch->updates; update; update = update->next) {
        if (db->batch->updates && strstr(statement->sql, update->table->name))
            WSAG_TRY(write_updates(db));
    }
    bool can_tell = !statement->row || !wsag_starts_with(statement->sql, "SELECT");
    EACH_PILE (pile, db->batch)
        can_tell = can_tell || (pile->rows->nelts && strstr(statement->sql, pile->table->name));
    return can_tell ? prepare_to_write(db) : NULL;
}

wsag_error_t *wsag_batch_begin(wsag_db_t *db)
{
    apr_pool_t *pool = db->batch ? db->batch->pool : wsag_pool_create(db->pool);
    apr_pool_clear(pool);
    db->batch = WSAG_NEW(pool, struct wsag_batch_t);
    *db->batch = (struct wsag_batch_t){pool, wsag_pool_create(pool),
                                       .piles = apr_array_make(pool, 4, sizeof(pile_t)),
                                       .unused_ids = apr_hash_make(pool)};
    return db->begin(db);
}

static wsag_error_t *undo_member(wsag_db_t *db)
{
    db->batch->facts = NULL;
    db->batch->updates = NULL;
    EACH_PILE (pile, db->batch)
        pile->rows->nelts = pile->earlier;
    if (db->batch->has_savepoint)
        WSAG_TRY(run_on_savepoint(db, "ROLLBACK TO"));
    return db->settle(db);
}

wsag_error_t *wsag_batch_run(wsag_db_t *db, wsag_transaction_t *transaction)
{
    db->batch->has_savepoint = false;
    if (!db->holds_rows)
        WSAG_TRY(prepare_to_write(db));
    db->intent = transaction->intent;
    transaction->err = transaction->body(transaction, db);
    if (db->intent && !transaction->err)
        transaction->err = wsag_store_add_act(db, db->intent);
    if (!transaction->err)
        transaction->err = write_updates(db);
    wsag_error_t *err = db->settle(db);
    if (err) {
        wsag_error_clear(transaction->err);
        transaction->err = err;
    }
    if (transaction->err && (err = undo_member(db))) {
        wsag_error_clear(err);
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s", transaction->err->message);
    }
    EACH_PILE (pile, db->batch)
        pile->earlier = pile->rows->nelts;
    return db->batch->has_savepoint ? run_on_savepoint(db, "RELEASE") : NULL;
}

wsag_error_t *wsag_batch_commit(wsag_db_t *db)
{
    WSAG_TRY(write_piles(db, false));
    return db->end(db, true);
}

static pile_t *pile_of(const wsag_db_t *db, const wsag_table_t *table)
{
    if (!db->batch)
        return NULL;
    EACH_PILE (pile, db->batch) {
        if (pile->table == table)
            return pile;
    }
    return NULL;
}

static wsag_error_t *draw_key(int64_t *key, wsag_db_t *db, const wsag_table_t *table)
{
    const wsag_sql_value_t name = WSAG_STRING(table->name);
    return db->execute(db, &(wsag_statement_t){"SELECT nextval(?1 || '_key_seq')", &name, 1,
                                               wsag_keep_number, key, NULL});
}

wsag_error_t *wsag_db_append(wsag_db_t *db, const wsag_table_t *table, void *record)
{
    if (!db->holds_rows)
        return wsag_db_insert(db, table, record);
    struct wsag_batch_t *batch = db->batch;
    pile_t *pile = pile_of(db, table);
    if (!pile) {
        int size = table->column_count * (int)sizeof(wsag_sql_value_t);
        pile = apr_array_push(batch->piles);
        *pile = (pile_t){table, .rows = apr_array_make(batch->pool, WSAG_MOST_ROWS, size)};
    }
    if (is_keyed(table)) {
        /* There is no other writer to draw the keys that follow. */
        if (pile->last_key)
            pile->last_key++;
        else
            WSAG_TRY(draw_key(&pile->last_key, db, table));
        memcpy((char *)record + table->columns->offset, &pile->last_key, sizeof pile->last_key);
    }
    wsag_sql_value_t *row = apr_array_push(pile->rows);
    wsag_table_values(row, table, record);
    for (int i = 0; i < table->column_count; i++)
        row[i].text = apr_pstrdup(batch->row_pool, row[i].text);
    return pile->rows->nelts < MOST_HELD ? NULL : prepare_to_write(db);
}

static update_t *update_of(const wsag_db_t *db, const wsag_table_t *table, const char *key)
{
    update_t *update = db->batch ? db->batch->updates : NULL;
    while (update && (update->table != table || !wsag_same(update->key, key)))
        update = update->next;
    return update;
}

wsag_error_t *wsag_db_update_later(wsag_db_t *db, const wsag_table_t *table, const void *record,
                                   const char *key)
{
    if (!db->holds_rows)
        return wsag_db_update(db, table, record);
    struct wsag_batch_t *batch = db->batch;
    update_t *update = update_of(db, table, key);
    if (!update) {
        update = WSAG_NEW(batch->pool, update_t);
        *update = (update_t){table, apr_pstrdup(batch->pool, key), NULL, batch->updates};
        batch->updates = update;
    }
    update->record = wsag_table_copy(table, record, batch->pool);
    return NULL;
}

void *wsag_batch_latest(const wsag_db_t *db, const wsag_table_t *table, const char *key,
                        apr_pool_t *pool)
{
    const update_t *update = update_of(db, table, key);
    return update ? wsag_table_copy(table, update->record, pool) : NULL;
}

bool wsag_batch_holds(const wsag_db_t *db, const wsag_table_t *table, int column, const char *text)
{
    const pile_t *pile = pile_of(db, table);
    for (int i = 0; pile && i < pile->rows->nelts; i++) {
        if (wsag_same(((wsag_sql_value_t *)pile->rows->elts)[i * table->column_count + column].text,
                      text))
            return true;
    }
    return false;
}

apr_hash_t *wsag_batch_unused_ids(const wsag_db_t *db)
{
    return db->batch ? db->batch->unused_ids : NULL;
}

void wsag_batch_note(wsag_db_t *db, const char *fact)
{
    struct wsag_batch_t *batch = db->batch;
    if (!batch->facts)
        batch->facts = apr_hash_make(batch->row_pool);
    apr_hash_set(batch->facts, apr_pstrdup(batch->row_pool, fact), APR_HASH_KEY_STRING, "");
}

bool wsag_batch_knows(const wsag_db_t *db, const char *fact)
{
    return db->batch->facts && apr_hash_get(db->batch->facts, fact, APR_HASH_KEY_STRING);
}
