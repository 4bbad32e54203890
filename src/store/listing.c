/* Pages of agreements. Each kind of filter has a query for its candidates, which reads no more of
 * an index than the page needs. The conditions are then spelt so that no other index is of use. */
#include "base/clock.h"
#include "base/text.h"
#include "store/agreements.h"
#include "store/overview.h"
#include "store/table.h"

extern const wsag_table_t wsag_agreement_table;

#define VISIBLE " AND destroyed = 0 AND (synchronous = 0 OR observed > 0)"
#define CLAIMABLE "SELECT agreement FROM claimants WHERE name = ?2"

enum {
    GLANCE_PAGES = 5,
    LARGEST_PAGE = 2000 /* whoever asks for more wants all */
};

static const char *visible(const wsag_filter_t *filter)
{
    return filter->hidden_too ? "" : VISIBLE;
}

static bool sifts(const wsag_filter_t *filter)
{
    return filter->states || filter->kinds || filter->template;
}

static void add_members(wsag_text_t *sql, unsigned members)
{
    for (int member = 0; members; member++, members >>= 1) {
        if (members & 1)
            wsag_text_addf(sql, "(%d)%s", member, members > 1 ? "," : "");
    }
}

static void add_set_condition(wsag_text_t *sql, const char *column, unsigned members)
{
    if (!members)
        return;
    wsag_text_addf(sql, " AND +%s IN (", column);
    add_members(sql, members);
    wsag_text_add(sql, ")");
}

static void add_newest(wsag_text_t *sql, const wsag_filter_t *filter)
{
    const char *key = filter->owner ? "key + 0" : "key";
    wsag_text_addf(sql, "SELECT key FROM agreements %s %s < ?1%s ORDER BY %s DESC LIMIT ?5",
                   filter->owner ? "INDEXED BY agreements_by_owner WHERE owner = ?2 AND" : "WHERE",
                   key, visible(filter), key);
}

/* An index has the agreements of each state, kind and template in the order of their keys. `sorts`
 * hops from one template to the next, and `run` takes a page of each sort that passes. */
static void add_sorts(wsag_text_t *sql, const wsag_filter_t *filter)
{
    const char *of_sort =
        filter->owner
            ? "FROM agreements INDEXED BY owners_sorts WHERE owner = ?2 AND state + 0 = s "
              "AND kind = k"
            : "FROM agreements INDEXED BY agreements_by_state WHERE state = s AND kind = k";
    wsag_text_add(sql, "WITH RECURSIVE sorts (s, k, t) AS (SELECT states.column1, kinds.column1, "
                       "CAST(0 AS bigint) FROM (VALUES ");
    add_members(sql, filter->states ? filter->states : (1U << (WSAG_TERMINATED + 1)) - 1);
    wsag_text_add(sql, ") AS states, (VALUES ");
    add_members(sql, filter->kinds ? filter->kinds : (1U << WSAG_KIND_COUNT) - 1);
    wsag_text_addf(
        sql,
        ") AS kinds UNION ALL SELECT s, k, (SELECT template %s AND template > t "
        "ORDER BY template LIMIT 1) FROM sorts WHERE t >= 0), "
        "run (s, k, t, place, n) AS (SELECT s, k, t, ?1, 0 FROM sorts WHERE t > 0%s "
        "UNION ALL SELECT s, k, t, (SELECT key %s AND template = t AND key + 0 < place%s "
        "ORDER BY key + 0 DESC LIMIT 1), n + 1 FROM run WHERE place > 0 AND n < ?6) "
        "SELECT place FROM (SELECT place FROM run WHERE n > 0 AND place > 0 "
        "ORDER BY place DESC LIMIT ?6) AS page%s",
        of_sort, filter->template ? " AND t IN (SELECT key FROM templates WHERE name = ?3)" : "",
        of_sort, visible(filter), filter->claimable_too ? " UNION ALL " CLAIMABLE : "");
}

static void add_named(wsag_text_t *sql, WSAG_UNUSED const wsag_filter_t *filter)
{
    wsag_text_add(sql, "SELECT key FROM agreements WHERE id >= ?4 AND id < ?4 || 'g'");
}

static void add_overlapping(wsag_text_t *sql, WSAG_UNUSED const wsag_filter_t *filter)
{
    wsag_text_add(sql, WSAG_SQL_OVERLAPPING("?7", "?8"));
}

static wsag_error_t *select_among(apr_array_header_t **agreements, wsag_db_t *db,
                                  void (*add_candidates)(wsag_text_t *, const wsag_filter_t *),
                                  const wsag_filter_t *filter, apr_pool_t *pool)
{
    wsag_text_t *sql = wsag_text_make(1000, pool);
    wsag_text_add(sql, "WHERE key IN (");
    add_candidates(sql, filter);
    wsag_text_addf(sql, ") AND +key < ?1%s", visible(filter));
    if (filter->owner)
        wsag_text_addf(sql, " AND (owner || '' = ?2%s)",
                       filter->claimable_too ? " OR +key IN (" CLAIMABLE ")" : "");
    if (filter->template)
        wsag_text_add(sql, " AND +template IN (SELECT key FROM templates WHERE name = ?3)");
    if (filter->agreement_id)
        wsag_text_add(sql, " AND agreement_id = ?9");
    if (filter->id_prefix && (filter->from || filter->until))
        wsag_text_add(sql, " AND +slot_start > 0 AND +slot_end > ?7 AND +slot_start < ?8");
    add_set_condition(sql, "state", filter->states);
    add_set_condition(sql, "kind", filter->kinds);
    wsag_text_add(sql, " ORDER BY key DESC LIMIT ?6");
    int64_t glance = (int64_t)GLANCE_PAGES * filter->limit;
    return wsag_db_select(
        agreements, db, &wsag_agreement_table, sql->data,
        WSAG_ARGS(WSAG_NUMBER(filter->before_key ? filter->before_key : INT64_MAX),
                  WSAG_STRING(filter->owner), WSAG_STRING(filter->template),
                  WSAG_STRING(filter->id_prefix),
                  WSAG_NUMBER(sifts(filter) ? glance : filter->limit), WSAG_NUMBER(filter->limit),
                  WSAG_NUMBER(filter->from),
                  WSAG_NUMBER(filter->until ? filter->until : WSAG_NEVER),
                  WSAG_STRING(filter->agreement_id)),
        pool);
}

wsag_error_t *wsag_store_agreements(apr_array_header_t **agreements, wsag_db_t *db,
                                    const wsag_filter_t *filter, apr_pool_t *pool)
{
    if (filter->id_prefix)
        return select_among(agreements, db, add_named, filter, pool);
    if (filter->from || filter->until)
        return select_among(agreements, db, add_overlapping, filter, pool);
    if (!sifts(filter) && !filter->claimable_too)
        return select_among(agreements, db, add_newest, filter, pool);
    /* Where many pass, there may be many sorts, and a glance at the newest is quicker. */
    if (filter->limit <= LARGEST_PAGE && !filter->claimable_too) {
        WSAG_TRY(select_among(agreements, db, add_newest, filter, pool));
        if ((*agreements)->nelts == filter->limit)
            return NULL;
    }
    return select_among(agreements, db, add_sorts, filter, pool);
}
