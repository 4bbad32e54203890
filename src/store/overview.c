#include "store/overview.h"

#include "store/agreements.h"
#include "store/table.h"

typedef struct use_scan_t {
    wsag_use_fn *each;
    void *reader;
} use_scan_t;

static void read_use(void *argument, const wsag_sql_value_t *row)
{
    const use_scan_t *scan = argument;
    apr_time_t end = row[3].number, observed = row[4].number, ended = row[5].number;
    scan->each(scan->reader, row[0].text, row[1].number, WSAG_MAX(row[2].number, observed),
               ended ? WSAG_MIN(end, ended) : end);
}

#define USES(condition)                                                                            \
    "SELECT resource, amount, a.slot_start, a.slot_end, observed, ended "                          \
    "FROM agreements a JOIN bookings ON agreement = a.key AND part = 0 "                           \
    "WHERE source = 0 AND " condition " AND a.key IN (" WSAG_SQL_OVERLAPPING("?1", "?2") ")"

wsag_error_t *wsag_store_scan_firm_use(wsag_db_t *db, apr_time_t from, apr_time_t until,
                                       wsag_use_fn *each, void *reader)
{
    return wsag_db_scan(db, USES("observed > 0 AND (commitment <> 2 OR job_started > 0)"),
                        WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until)), read_use,
                        &(use_scan_t){each, reader});
}

wsag_error_t *wsag_store_scan_use(wsag_db_t *db, apr_time_t from, apr_time_t until,
                                  wsag_use_fn *each, void *reader)
{
    return wsag_db_scan(db, USES("(observed > 0 OR live = 1)"),
                        WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until)), read_use,
                        &(use_scan_t){each, reader});
}

static void read_risk(void *risks, const wsag_sql_value_t *row)
{
    APR_ARRAY_PUSH(risks, wsag_risk_t) = (wsag_risk_t){row[0].number, row[1].number};
}

wsag_error_t *wsag_store_risks(apr_array_header_t **risks, wsag_db_t *db, apr_time_t since,
                               int64_t before_key, int limit, apr_pool_t *pool)
{
    *risks = apr_array_make(pool, limit, sizeof(wsag_risk_t));
    return wsag_db_scan(
        db,
        "SELECT key, latest FROM (SELECT key, (SELECT max(revision) FROM events "
        "WHERE agreement = a.key AND (kind IN (?4, ?5) AND at >= ?1 OR term IN "
        "(SELECT position FROM terms WHERE agreement = a.key AND machine = ?6 AND state = ?7))) "
        "AS latest FROM agreements a INDEXED BY alarms WHERE alarmed > 0 AND ended = 0 "
        "AND alarmed >= ?1 AND +state = ?8 AND key + 0 < ?2) AS live "
        "WHERE latest > 0 ORDER BY key + 0 DESC LIMIT ?3",
        WSAG_ARGS(WSAG_NUMBER(since), WSAG_NUMBER(before_key), WSAG_NUMBER(limit),
                  WSAG_NUMBER(WSAG_EVENT_WARNING), WSAG_NUMBER(WSAG_EVENT_VIOLATION),
                  WSAG_NUMBER(WSAG_MACHINE_GUARANTEE), WSAG_NUMBER(WSAG_VIOLATED),
                  WSAG_NUMBER(WSAG_OBSERVED)),
        read_risk, *risks);
}
