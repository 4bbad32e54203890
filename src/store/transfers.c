#include "store/transfers.h"

#include "store/table.h"

static const wsag_column_t columns[] = {
    WSAG_COLUMN(wsag_transfer_t, SERIAL, key),
    WSAG_COLUMN(wsag_transfer_t, FIXED, at),
    WSAG_COLUMN(wsag_transfer_t, FIXED, purpose),
    WSAG_COLUMN(wsag_transfer_t, FIXED, payer),
    WSAG_COLUMN(wsag_transfer_t, FIXED, payee),
    WSAG_COLUMN(wsag_transfer_t, FIXED, currency),
    WSAG_COLUMN(wsag_transfer_t, FIXED, amount),
    WSAG_COLUMN(wsag_transfer_t, FIXED, payer_balance),
    WSAG_COLUMN(wsag_transfer_t, FIXED, payee_balance),
    WSAG_COLUMN(wsag_transfer_t, FIXED, agreement),
    WSAG_COLUMN(wsag_transfer_t, FIXED, term),
    WSAG_COLUMN(wsag_transfer_t, FIXED, corrects),
    WSAG_COLUMN(wsag_transfer_t, FIXED, actor),
    WSAG_COLUMN(wsag_transfer_t, FIXED, reason),
    WSAG_COLUMN(wsag_transfer_t, FIXED, reference),
};
static const wsag_table_t table = WSAG_TABLE("transfers", wsag_transfer_t, columns);

/* One side of an account's transfers in a range, which an index has in the order of their keys. */
#define SIDE(side)                                                                                 \
    " FROM transfers WHERE " side " = ?1 AND currency = ?2 AND key + 0 >= ?3 AND key + 0 < ?4 "
/* PostgreSQL would read all of both sides before it sorted them. */
#define SOME_OF(side, columns, order)                                                              \
    "SELECT * FROM (SELECT " columns SIDE(side) "ORDER BY key + 0 " order ") AS side "
#define OF_ACCOUNT(account, first, end)                                                            \
    WSAG_STRING((account)->holder), WSAG_STRING((account)->currency), WSAG_NUMBER(first),          \
        WSAG_NUMBER(end)

const char *wsag_purpose_name(wsag_purpose_t purpose)
{
    static const char *const names[WSAG_PURPOSE_COUNT] = {
        "price",     "penalty",    "reward",   "ending-fee", "site-fee",
        "grant",     "correction", "budget",   "use",        "supply",
        "passed-on", "netting",    "clearing", "settlement", "forfeit"};
    return purpose < WSAG_PURPOSE_COUNT ? names[purpose] : "unknown";
}

/* Leaves *number alone if there is no row. */
static wsag_error_t *first_number(int64_t *number, wsag_db_t *db, const char *sql,
                                  wsag_arguments_t arguments, apr_pool_t *pool)
{
    apr_array_header_t *numbers;
    WSAG_TRY(wsag_db_numbers(&numbers, db, sql, arguments, pool));
    if (numbers->nelts)
        *number = APR_ARRAY_IDX(numbers, 0, int64_t);
    return NULL;
}

wsag_error_t *wsag_store_add_transfer(wsag_db_t *db, wsag_transfer_t *transfer, apr_pool_t *pool)
{
    WSAG_TRY(first_number(&transfer->at, db,
                          "SELECT at FROM transfers WHERE at > ?1 ORDER BY at DESC LIMIT 1",
                          WSAG_ARGS(WSAG_NUMBER(transfer->at)), pool));
    return wsag_db_insert(db, &table, transfer);
}

wsag_error_t *wsag_store_transfer(wsag_transfer_t **transfer, wsag_db_t *db, int64_t key,
                                  apr_pool_t *pool)
{
    return wsag_db_find(transfer, db, &table, "WHERE key = ?1", WSAG_ARGS(WSAG_NUMBER(key)), pool);
}

wsag_error_t *wsag_store_transfer_by_reference(wsag_transfer_t **transfer, wsag_db_t *db,
                                               const char *reference, apr_pool_t *pool)
{
    return wsag_db_find(transfer, db, &table, "WHERE reference = ?1",
                        WSAG_ARGS(WSAG_STRING(reference)), pool);
}

wsag_error_t *wsag_store_transfers(apr_array_header_t **transfers, wsag_db_t *db,
                                   const char *agreement, apr_pool_t *pool)
{
    return wsag_db_select(transfers, db, &table, "WHERE agreement = ?1 ORDER BY key",
                          WSAG_ARGS(WSAG_STRING(agreement)), pool);
}

wsag_error_t *wsag_store_corrections(apr_array_header_t **transfers, wsag_db_t *db, int64_t key,
                                     apr_pool_t *pool)
{
    return wsag_db_select(transfers, db, &table,
                          "WHERE corrects = ?1 AND corrects > 0 ORDER BY key",
                          WSAG_ARGS(WSAG_NUMBER(key)), pool);
}

wsag_error_t *wsag_store_transfers_after(apr_array_header_t **transfers, wsag_db_t *db, int64_t key,
                                         int limit, apr_pool_t *pool)
{
    return wsag_db_select(transfers, db, &table, "WHERE key > ?1 ORDER BY key LIMIT ?2",
                          WSAG_ARGS(WSAG_NUMBER(key), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_range(wsag_range_t *range, wsag_db_t *db, apr_time_t from,
                               apr_time_t until, apr_pool_t *pool)
{
    const char *sql = "SELECT key FROM transfers WHERE at >= ?1 ORDER BY at, key LIMIT 1";
    *range = (wsag_range_t){INT64_MAX, INT64_MAX};
    WSAG_TRY(first_number(&range->first, db, sql, WSAG_ARGS(WSAG_NUMBER(from)), pool));
    return first_number(&range->end, db, sql, WSAG_ARGS(WSAG_NUMBER(until)), pool);
}

wsag_error_t *wsag_store_entries(apr_array_header_t **transfers, wsag_db_t *db,
                                 const wsag_account_t *account, wsag_range_t range, int limit,
                                 apr_pool_t *pool)
{
    return wsag_db_select(
        transfers, db, &table,
        "WHERE key IN (" SOME_OF("payer", "key", "LIMIT ?5") //
        "UNION ALL " SOME_OF("payee", "key", "LIMIT ?5") "ORDER BY key LIMIT ?5) ORDER BY key",
        WSAG_ARGS(OF_ACCOUNT(account, range.first, range.end), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_balance_before(wsag_money_t *balance, wsag_db_t *db,
                                        const wsag_account_t *account, int64_t key,
                                        apr_pool_t *pool)
{
    *balance = 0;
    return first_number(balance, db,
                        SOME_OF("payer", "payer_balance, key", "DESC LIMIT 1")              //
                        "UNION ALL " SOME_OF("payee", "payee_balance, key", "DESC LIMIT 1") //
                        "ORDER BY key DESC LIMIT 1",
                        WSAG_ARGS(OF_ACCOUNT(account, 0, key)), pool);
}

typedef struct summing_t {
    wsag_turnover_t *by_purpose;
    wsag_error_t *err;
} summing_t;

static void add_entry(void *reader, const wsag_sql_value_t *row)
{
    summing_t *summing = reader;
    if (summing->err || (uint64_t)row[0].number >= WSAG_PURPOSE_COUNT)
        return;
    wsag_turnover_t *sums = &summing->by_purpose[row[0].number];
    sums->entries++;
    summing->err = wsag_money_add(row[2].number ? &sums->paid : &sums->received, row[1].number);
}

wsag_error_t *wsag_store_turnover(wsag_turnover_t by_purpose[WSAG_PURPOSE_COUNT], wsag_db_t *db,
                                  const wsag_account_t *account, wsag_range_t range)
{
    memset(by_purpose, 0, WSAG_PURPOSE_COUNT * sizeof *by_purpose);
    summing_t summing = {by_purpose, NULL};
    wsag_error_t *err =
        wsag_db_scan(db,
                     "SELECT purpose, amount, 1" SIDE("payer") //
                     "UNION ALL SELECT purpose, amount, 0" SIDE("payee"),
                     WSAG_ARGS(OF_ACCOUNT(account, range.first, range.end)), add_entry, &summing);
    if (!err)
        return summing.err;
    wsag_error_clear(summing.err);
    return err;
}
