#include "store/audit.h"

#include "base/clock.h"
#include "base/demand.h"
#include "store/table.h"

wsag_error_t *wsag_store_check_structure(apr_array_header_t *findings, wsag_db_t *db)
{
    WSAG_TRY(wsag_db_strings(findings, db, db->self_check, WSAG_NO_ARGS));
    WSAG_TRY(
        wsag_db_strings(findings, db,
                        "SELECT 'agreement ' || c.id || ' has outlived its parent ' || p.id "
                        "FROM dependencies JOIN agreements c ON c.key = child "
                        "JOIN agreements p ON p.key = parent WHERE p.ended > 0 AND c.ended = 0 "
                        "AND c.ended_by = 0 AND c.slot_end NOT BETWEEN 1 AND p.slot_end LIMIT 100",
                        WSAG_NO_ARGS));
    WSAG_TRY(wsag_db_strings(
        findings, db,
        "SELECT 'only some parts of the offer of ' || min(id) || ' became contracts' "
        "FROM agreements WHERE deal > 0 GROUP BY deal "
        "HAVING min(observed) = 0 AND max(observed) > 0 LIMIT 100",
        WSAG_NO_ARGS));
    return wsag_db_strings(findings, db,
                           "SELECT 'agreement ' || id || ' has lost its offer' FROM agreements "
                           "WHERE NOT EXISTS (SELECT 1 FROM offers WHERE key = agreements.key) "
                           "AND (destroyed = 0 OR revision > 0) "
                           "LIMIT 100",
                           WSAG_NO_ARGS);
}

typedef struct peaks_t {
    apr_array_header_t *findings;
    const apr_array_header_t *capacity;
} peaks_t;

static void judge_peak(void *reader, const wsag_sql_value_t *columns)
{
    const peaks_t *peaks = reader;
    const char *reservation = columns[0].text, *resource = columns[1].text;
    int64_t taken = columns[2].number;
    int64_t all = reservation ? columns[4].number : wsag_demand_of(peaks->capacity, resource);
    apr_pool_t *pool = peaks->findings->pool;
    if (taken > all)
        APR_ARRAY_PUSH(peaks->findings, const char *) = apr_psprintf(
            pool, "%s%s: %" APR_INT64_T_FMT " of %" APR_INT64_T_FMT " %s are booked at %s",
            reservation ? "reservation " : "the site", reservation ? reservation : "", taken, all,
            resource, wsag_time_format(columns[3].number, pool));
}

wsag_error_t *wsag_store_check_bookings(apr_array_header_t *findings, wsag_db_t *db,
                                        const apr_array_header_t *capacity, apr_time_t now)
{
    WSAG_TRY(
        wsag_db_scan(db,
                     "WITH held AS (SELECT * FROM bookings WHERE live = 1 AND slot_end > ?1), "
                     "steps AS (SELECT source, resource, slot_start AS at, amount FROM held "
                     "  UNION ALL SELECT source, resource, slot_end, -amount FROM held), "
                     "levels AS (SELECT source, resource, at, sum(amount) "
                     "  OVER (PARTITION BY source, resource ORDER BY at) AS taken FROM steps), "
                     "peaks AS (SELECT *, row_number() OVER (PARTITION BY source, resource "
                     "  ORDER BY taken DESC, at) AS place FROM levels) "
                     "SELECT id, peaks.resource, taken, at, amount FROM peaks "
                     "LEFT JOIN agreements ON key = peaks.source LEFT JOIN bookings "
                     "  ON agreement = peaks.source AND bookings.resource = peaks.resource "
                     "  AND part = 0 WHERE place = 1",
                     WSAG_ARGS(WSAG_NUMBER(now)), judge_peak, &(peaks_t){findings, capacity}));
    return wsag_db_strings(
        findings, db,
        "SELECT 'agreement ' || id || ' is booked during maintenance' "
        "FROM maintenance m JOIN bookings b ON b.live = 1 AND b.source = 0 "
        "  AND b.slot_start < m.slot_end AND b.slot_end > m.slot_start AND b.slot_end > ?1 "
        "JOIN agreements a ON a.key = b.agreement "
        "WHERE m.slot_end > ?1 AND a.ended = 0 AND a.ended_by = 0 "
        "UNION SELECT 'a claim lies outside reservation ' || id FROM bookings b "
        "JOIN agreements r ON r.key = b.source WHERE b.live = 1 AND r.ended = 0 "
        "AND r.revoked = 0 AND (b.slot_start < r.slot_start OR b.slot_end > r.slot_end) "
        "LIMIT 100",
        WSAG_ARGS(WSAG_NUMBER(now)));
}
