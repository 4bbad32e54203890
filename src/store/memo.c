#include "store/memo.h"

#include "base/letters.h"
#include "base/text.h"

enum {
    MOST_RECORDS = 1024,
    LONGEST_HEAD = sizeof "INSERT INTO credentials" /* of a write, up to its table's name */
};

struct wsag_memo_t {
    int64_t era;
    apr_pool_t *pool;
    apr_hash_t *records;
};

void wsag_memo_enter(wsag_db_t *reader, int64_t era)
{
    struct wsag_memo_t *memo = reader->memo;
    if (memo && memo->era == era && apr_hash_count(memo->records) < MOST_RECORDS)
        return;
    if (!memo) {
        memo = reader->memo = WSAG_NEW(reader->pool, struct wsag_memo_t);
        memo->pool = wsag_pool_create(reader->pool);
    }
    apr_pool_clear(memo->pool);
    memo->era = era;
    memo->records = apr_hash_make(memo->pool);
}

/* A clause is a literal, so its address tells the statement. */
static const wsag_text_t *key_of(const char *clause, wsag_arguments_t arguments, apr_pool_t *pool)
{
    wsag_text_t *key = wsag_text_make(100, pool);
    wsag_text_add_bytes(key, (const char *)&clause, sizeof clause);
    for (const wsag_sql_value_t *value = arguments.values; arguments.count--; value++) {
        if (value->text)
            wsag_text_add_bytes(key, value->text, strlen(value->text) + 1);
        else
            wsag_text_add_bytes(key, (const char *)&value->number, sizeof value->number);
    }
    return key;
}

wsag_error_t *wsag_db_recall(void *record, wsag_db_t *db, const wsag_table_t *table,
                             const char *clause, wsag_arguments_t arguments, apr_pool_t *pool)
{
    const struct wsag_memo_t *memo = db->memo;
    if (!memo)
        return wsag_db_find(record, db, table, clause, arguments, pool);
    const wsag_text_t *key = key_of(clause, arguments, pool);
    void *found = apr_hash_get(memo->records, key->data, (apr_ssize_t)key->size);
    if (found) {
        found = wsag_table_copy(table, found, pool);
    } else {
        WSAG_TRY(wsag_db_find(&found, db, table, clause, arguments, pool));
        if (found)
            apr_hash_set(memo->records, apr_pmemdup(memo->pool, key->data, key->size),
                         (apr_ssize_t)key->size, wsag_table_copy(table, found, memo->pool));
    }
    memcpy(record, &found, sizeof found);
    return NULL;
}

bool wsag_memo_is_spoilt_by(const char *sql)
{
    static const char *const tables[] = {" users", " credentials", " templates"};
    size_t head = wsag_starts_with(sql, "SELECT") ? 0 : strnlen(sql, LONGEST_HEAD);
    for (size_t i = 0; i < WSAG_COUNT(tables); i++) {
        if (memmem(sql, head, tables[i], strlen(tables[i])))
            return true;
    }
    return false;
}
