#include "store/permits.h"

#include "store/table.h"

/* The numbers of the two keepers, in SQL. */
#define PROVIDER "1"
#define MANAGER "2"
_Static_assert(WSAG_ALLY_PROVIDER == 1 && WSAG_ALLY_MANAGER == 2, "the SQL has these numbers");

static const wsag_column_t permit_columns[] = {
    WSAG_COLUMN(wsag_permit_t, SERIAL, key),
    WSAG_COLUMN(wsag_permit_t, FIXED, group_name),
    WSAG_COLUMN(wsag_permit_t, FIXED, keeper),
    WSAG_COLUMN(wsag_permit_t, FIXED, partner),
    WSAG_COLUMN(wsag_permit_t, FIXED, reference),
    WSAG_COLUMN(wsag_permit_t, FIXED, agreement),
    WSAG_COLUMN(wsag_permit_t, FIXED, member),
    WSAG_COLUMN(wsag_permit_t, FIXED, parallel),
    WSAG_COLUMN(wsag_permit_t, FIXED, created),
    WSAG_COLUMN(wsag_permit_t, FIXED, account),
    WSAG_COLUMN(wsag_permit_t, FIXED, currency),
    WSAG_COLUMN(wsag_permit_t, FIXED, cpu_unit),
    WSAG_COLUMN(wsag_permit_t, CHANGING, stage),
    WSAG_COLUMN(wsag_permit_t, CHANGING, closed),
    WSAG_COLUMN(wsag_permit_t, CHANGING, revision),
    WSAG_COLUMN(wsag_permit_t, CHANGING, money_held),
    WSAG_COLUMN(wsag_permit_t, CHANGING, money_used),
    WSAG_COLUMN(wsag_permit_t, CHANGING, cpu_held),
    WSAG_COLUMN(wsag_permit_t, CHANGING, cpu_used),
    WSAG_COLUMN(wsag_permit_t, CHANGING, reason),
};
static const wsag_table_t permit_table = WSAG_TABLE("permits", wsag_permit_t, permit_columns);

static const wsag_column_t letter_columns[] = {
    WSAG_COLUMN(wsag_letter_t, SERIAL, key),
    WSAG_COLUMN(wsag_letter_t, FIXED, partner),
    WSAG_COLUMN(wsag_letter_t, FIXED, message),
    WSAG_COLUMN(wsag_letter_t, FIXED, reference),
    WSAG_COLUMN(wsag_letter_t, FIXED, agreement),
    WSAG_COLUMN(wsag_letter_t, FIXED, member),
    WSAG_COLUMN(wsag_letter_t, FIXED, role),
    WSAG_COLUMN(wsag_letter_t, FIXED, supersedes),
    WSAG_COLUMN(wsag_letter_t, FIXED, parallel),
    WSAG_COLUMN(wsag_letter_t, FIXED, currency),
    WSAG_COLUMN(wsag_letter_t, FIXED, money),
    WSAG_COLUMN(wsag_letter_t, FIXED, cpu_time),
    WSAG_COLUMN(wsag_letter_t, FIXED, least_money),
    WSAG_COLUMN(wsag_letter_t, FIXED, least_cpu_time),
    WSAG_COLUMN(wsag_letter_t, FIXED, spent_money),
    WSAG_COLUMN(wsag_letter_t, FIXED, spent_cpu_time),
    WSAG_COLUMN(wsag_letter_t, FIXED, freed_money),
    WSAG_COLUMN(wsag_letter_t, FIXED, freed_cpu_time),
    WSAG_COLUMN(wsag_letter_t, FIXED, revision),
    WSAG_COLUMN(wsag_letter_t, FIXED, reason),
};
static const wsag_table_t letter_table = WSAG_TABLE("letters", wsag_letter_t, letter_columns);

wsag_error_t *wsag_store_save_permit(wsag_db_t *db, wsag_permit_t *permit)
{
    return permit->key ? wsag_db_update(db, &permit_table, permit)
                       : wsag_db_insert(db, &permit_table, permit);
}

wsag_error_t *wsag_store_permit(wsag_permit_t **permit, wsag_db_t *db, const wsag_permit_t *like,
                                apr_pool_t *pool)
{
    return wsag_db_find(permit, db, &permit_table,
                        "WHERE reference = ?1 AND partner = ?2 AND keeper = ?3",
                        WSAG_ARGS(WSAG_STRING(like->reference), WSAG_NUMBER(like->partner),
                                  WSAG_NUMBER(like->keeper)),
                        pool);
}

wsag_error_t *wsag_store_permit_of(wsag_permit_t **permit, wsag_db_t *db, const char *agreement,
                                   apr_pool_t *pool)
{
    return wsag_db_find(permit, db, &permit_table, "WHERE agreement = ?1 AND keeper = " PROVIDER,
                        WSAG_ARGS(WSAG_STRING(agreement)), pool);
}

wsag_error_t *wsag_store_open_permits(apr_array_header_t **permits, wsag_db_t *db,
                                      const char *group, const char *prefix, apr_pool_t *pool)
{
    const char *end = apr_pstrcat(pool, prefix, "\xf4\x8f\xbf\xbf", NULL); /* the last character */
    return wsag_db_select(
        permits, db, &permit_table,
        "INDEXED BY open_permits WHERE group_name = ?1 AND keeper = " MANAGER " AND closed = 0 "
        "AND agreement >= ?2 AND agreement < ?3 ORDER BY agreement LIMIT 2",
        WSAG_ARGS(WSAG_STRING(group), WSAG_STRING(prefix), WSAG_STRING(end)), pool);
}

wsag_error_t *wsag_store_erase_permit(wsag_db_t *db, const wsag_permit_t *permit)
{
    return wsag_db_run(db, "DELETE FROM permits WHERE reference = ?1 AND partner = ?2",
                       WSAG_ARGS(WSAG_STRING(permit->reference), WSAG_NUMBER(permit->partner)));
}

/* A page goes on from the time of the permit before. With a bare ?2, which a partial index might
 * suit, SQLite would plan it anew each time. */
#define PAGE(condition, created)                                                                   \
    "WHERE group_name = ?1 AND keeper = ?2 + 0 " condition "AND " created " >= ?4 "                \
    "AND " created " < ?5 AND (+created > ?4 OR +key > ?3) ORDER BY " created ", key LIMIT ?6"

wsag_error_t *wsag_store_permits(apr_array_header_t **permits, wsag_db_t *db,
                                 const wsag_permit_filter_t *filter, apr_pool_t *pool)
{
    wsag_permit_t *last = NULL;
    if (filter->after_key)
        WSAG_TRY(wsag_db_find(&last, db, &permit_table, "WHERE key <= ?1 ORDER BY key DESC LIMIT 1",
                              WSAG_ARGS(WSAG_NUMBER(filter->after_key)), pool));
    wsag_arguments_t arguments = WSAG_ARGS(
        WSAG_STRING(filter->group), WSAG_NUMBER(filter->keeper), WSAG_NUMBER(filter->after_key),
        WSAG_NUMBER(WSAG_MAX(filter->from, last ? last->created : 0)), WSAG_NUMBER(filter->until),
        WSAG_NUMBER(filter->limit), WSAG_STRING(filter->member));
    arguments.count -= !filter->member;
    return wsag_db_select(permits, db, &permit_table,
                          filter->member ? PAGE("AND member = ?7 ", "created + 0")
                                         : PAGE("", "created"),
                          arguments, pool);
}

wsag_error_t *wsag_store_add_letter(wsag_db_t *db, wsag_letter_t *letter)
{
    return wsag_db_insert(db, &letter_table, letter);
}

wsag_error_t *wsag_store_letters(apr_array_header_t **letters, wsag_db_t *db, int64_t partner,
                                 wsag_msg_t message, int limit, apr_pool_t *pool)
{
    return wsag_db_select(letters, db, &letter_table,
                          "WHERE partner = ?1 AND ?2 IN (0, message) ORDER BY key LIMIT ?3",
                          WSAG_ARGS(WSAG_NUMBER(partner), WSAG_NUMBER(message), WSAG_NUMBER(limit)),
                          pool);
}

wsag_error_t *wsag_store_remove_letters(wsag_db_t *db, const wsag_letter_t *last)
{
    return wsag_db_run(db, "DELETE FROM letters WHERE partner = ?1 AND key <= ?2",
                       WSAG_ARGS(WSAG_NUMBER(last->partner), WSAG_NUMBER(last->key)));
}

wsag_error_t *wsag_store_withdraw_letter(wsag_db_t *db, const wsag_letter_t *letter, bool sequel)
{
    return wsag_db_run(
        db, "DELETE FROM letters WHERE partner = ?1 AND key BETWEEN ?2 AND ?3 AND reference = ?4",
        WSAG_ARGS(WSAG_NUMBER(letter->partner), WSAG_NUMBER(letter->key),
                  WSAG_NUMBER(sequel ? INT64_MAX : letter->key), WSAG_STRING(letter->reference)));
}

wsag_error_t *wsag_store_backlogs(apr_array_header_t **backlogs, wsag_db_t *db, apr_pool_t *pool)
{
    static const wsag_column_t columns[] = {
        WSAG_COLUMN(wsag_backlog_t, FIXED, partner),
        WSAG_COLUMN(wsag_backlog_t, FIXED, letters),
        WSAG_COLUMN(wsag_backlog_t, FIXED, last_key),
    };
    static const wsag_table_t table =
        WSAG_TABLE("(SELECT partner, count(*) AS letters, max(key) AS last_key "
                   "FROM letters GROUP BY partner) AS backlogs",
                   wsag_backlog_t, columns);
    return wsag_db_select(backlogs, db, &table, "", WSAG_NO_ARGS, pool);
}

wsag_error_t *wsag_store_check_permits(apr_array_header_t *findings, wsag_db_t *db)
{
    static const char *const checks[] = {
        "SELECT 'agreement ' || id || ': a group pays for it, but it has no permit' "
        "FROM agreements WHERE payer IS NOT NULL AND NOT EXISTS "
        "(SELECT 1 FROM permits WHERE agreement = id AND keeper = " PROVIDER ") LIMIT 100",

        "SELECT 'agreement ' || p.agreement || ': its permit differs from it' "
        "FROM permits p LEFT JOIN agreements a ON a.id = p.agreement "
        "WHERE p.keeper = " PROVIDER " AND (a.payer IS NULL OR a.payer <> p.account "
        "OR (p.closed = 1) <> (a.ended > 0) OR (p.closed = 1 AND p.money_used <> a.balance) "
        "OR (p.closed = 0 AND p.money_held < a.held)) LIMIT 100",

        "SELECT 'agreement ' || agreement || ': it has ended, but its permit holds something' "
        "FROM permits WHERE closed = 1 AND (money_held <> 0 OR cpu_held <> 0) LIMIT 100",

        "SELECT 'agreement ' || p.agreement || ': its provider and its manager disagree' "
        "FROM permits p LEFT JOIN permits q "
        "ON q.reference = p.reference AND q.partner = 0 AND q.keeper <> p.keeper "
        "WHERE p.partner = 0 AND (q.key IS NULL OR q.closed <> p.closed "
        "OR (p.keeper = " PROVIDER " AND (q.money_used <> p.money_used "
        "OR q.cpu_used <> p.cpu_used "
        "OR ((q.money_held < p.money_held OR q.cpu_held < p.cpu_held) AND NOT EXISTS "
        "(SELECT 1 FROM agreements WHERE id = p.agreement AND predecessor > 0 AND observed = 0)) "
        "OR (p.closed = 1 AND q.stage <> p.stage)))) LIMIT 100",
    };
    for (size_t i = 0; i < WSAG_COUNT(checks); i++)
        WSAG_TRY(wsag_db_strings(findings, db, checks[i], WSAG_NO_ARGS));
    return NULL;
}
