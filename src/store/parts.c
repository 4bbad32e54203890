#include "store/parts.h"

#include "store/table.h"
#include "terms/states.h"

const char *const wsag_part_state_names[WSAG_PART_STATE_COUNT] = {
    [WSAG_PART_ASKED] = "asked",     [WSAG_PART_DENIED] = "asked",  [WSAG_PART_HELD] = "held",
    [WSAG_PART_BOUND] = "committed", [WSAG_PART_ACTIVE] = "active", [WSAG_PART_ENDED] = "ended",
};

#define COLUMN(role, field) WSAG_COLUMN(wsag_part_t, role, field)
static const wsag_column_t columns[] = {
    COLUMN(SERIAL, key),          COLUMN(CHANGING, agreement),   COLUMN(FIXED, name),
    COLUMN(FIXED, site),          COLUMN(FIXED, reference),      COLUMN(FIXED, is_job),
    COLUMN(CHANGING, remote_id),  COLUMN(CHANGING, state),       COLUMN(CHANGING, errand),
    COLUMN(CHANGING, abandoned),  COLUMN(CHANGING, broken),      COLUMN(CHANGING, silent_since),
    COLUMN(CHANGING, slot_start), COLUMN(CHANGING, slot_end),    COLUMN(CHANGING, detail),
    COLUMN(CHANGING, job_phase),  COLUMN(CHANGING, job_started), COLUMN(CHANGING, job_finished),
    COLUMN(CHANGING, exit_code),  COLUMN(CHANGING, cpu_time),    COLUMN(CHANGING, peak_memory),
    COLUMN(FIXED, claim),
};
static const wsag_table_t table = WSAG_TABLE("parts", wsag_part_t, columns);

/* In SQL, for the sake of the partial indexes. */
#define IS_ACTIVE "state = 4"
_Static_assert(WSAG_PART_BOUND == 3 && WSAG_PART_ACTIVE == 4 && WSAG_ERRAND_END == 3,
               "the SQL here and in the store's format names these");

wsag_error_t *wsag_store_save_part(wsag_db_t *db, wsag_part_t *part)
{
    if (part->state == WSAG_PART_ENDED && (part->abandoned || !part->agreement))
        return wsag_db_run(db, "DELETE FROM parts WHERE key = ?1",
                           WSAG_ARGS(WSAG_NUMBER(part->key)));
    return part->key ? wsag_db_update(db, &table, part) : wsag_db_insert(db, &table, part);
}

wsag_error_t *wsag_store_parts(apr_array_header_t **parts, wsag_db_t *db, int64_t agreement,
                               apr_pool_t *pool)
{
    return wsag_db_select(parts, db, &table, "WHERE agreement = ?1 AND abandoned = 0 ORDER BY key",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

wsag_error_t *wsag_store_part(wsag_part_t **part, wsag_db_t *db, const char *reference,
                              apr_pool_t *pool)
{
    return wsag_db_find(part, db, &table, "WHERE reference = ?1", WSAG_ARGS(WSAG_STRING(reference)),
                        pool);
}

wsag_error_t *wsag_store_orphan_parts(wsag_db_t *db, int64_t agreement)
{
    return wsag_db_run(db, "UPDATE parts SET agreement = 0, abandoned = 1 WHERE agreement = ?1",
                       WSAG_ARGS(WSAG_NUMBER(agreement)));
}

wsag_error_t *wsag_store_parts_with_errands(apr_array_header_t **parts, wsag_db_t *db,
                                            apr_pool_t *pool)
{
    return wsag_db_select(parts, db, &table, "WHERE errand > 0", WSAG_NO_ARGS, pool);
}

wsag_error_t *wsag_store_active_sites(apr_array_header_t *names, wsag_db_t *db)
{
    return wsag_db_strings(names, db, "SELECT DISTINCT site FROM parts WHERE " IS_ACTIVE,
                           WSAG_NO_ARGS);
}

wsag_error_t *wsag_store_active_parts(apr_array_header_t *references, wsag_db_t *db,
                                      const char *site)
{
    return wsag_db_strings(references, db,
                           "SELECT reference FROM parts WHERE site = ?1 AND " IS_ACTIVE,
                           WSAG_ARGS(WSAG_STRING(site)));
}

static void found(void *has, WSAG_UNUSED const wsag_sql_value_t *row)
{
    *(bool *)has = true;
}

wsag_error_t *wsag_store_has_active_parts(bool *has, wsag_db_t *db, const char *site)
{
    *has = false;
    return wsag_db_scan(db, "SELECT 1 FROM parts WHERE site = ?1 AND " IS_ACTIVE " LIMIT 1",
                        WSAG_ARGS(WSAG_STRING(site)), found, has);
}

wsag_error_t *wsag_store_holders_of_parts(apr_array_header_t *owners, wsag_db_t *db,
                                          const char *site)
{
    return wsag_db_strings(
        owners, db,
        "SELECT a.owner FROM agreements a CROSS JOIN parts p WHERE a.state = ?1 "
        "AND (a.uncommitted = 1 OR a.undecided = 1) AND p.agreement = a.key AND p.site = ?2 "
        "AND p.abandoned = 0 AND p.state < 4",
        WSAG_ARGS(WSAG_NUMBER(WSAG_PENDING), WSAG_STRING(site)));
}

wsag_error_t *wsag_store_check_parts(apr_array_header_t *findings, wsag_db_t *db)
{
    return wsag_db_strings(
        findings, db,
        "SELECT 'agreement ' || id || ' is binding, but stands on no part' FROM agreements a "
        "WHERE observed > 0 AND ended = 0 AND kind > 0 "
        "AND NOT EXISTS (SELECT 1 FROM parts WHERE agreement = a.key AND abandoned = 0) "
        "UNION SELECT 'part ' || p.reference || ' at ' || p.site || CASE "
        "  WHEN a.key IS NULL OR p.abandoned = 1 OR a.ended > 0 THEN ' is left over' "
        "  WHEN a.observed = 0 THEN ' was started before its agreement was binding' "
        "  ELSE ' of a binding agreement is not being started' END "
        "FROM parts p LEFT JOIN agreements a ON a.key = p.agreement "
        "WHERE p.state <= 4 AND p.errand < 3 AND (a.key IS NULL OR p.abandoned = 1 "
        "  OR (a.ended > 0 AND (a.observed = 0 OR p.is_job = 1 OR p.slot_end > a.ended)) "
        "  OR (a.observed = 0 AND (p.state = 4 OR p.errand > 0)) "
        "  OR (a.observed > 0 AND p.state < 4 AND (p.state <> 3 OR p.errand = 0))) LIMIT 100",
        WSAG_NO_ARGS);
}
