#include "tests/simulation/auditor.h"

#include "agreement/core.h"
#include "groups/usage.h"
#include "ledger/audit.h"
#include "store/audit.h"
#include "store/driver.h"
#include "store/parts.h"
#include "store/permits.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/wrap.h"

WRAPPED(wsag_store_agreements);
WRAPPED(wsag_store_check_bookings);
WRAPPED(wsag_ledger_check_accounts);
WRAPPED(wsag_groups_check);

/* During audit_changes. */
static const changes_t *in_hand;
static wsag_db_t real;

static bool concern(const changes_t *changes, const char *text)
{
    for (int i = 0; i < changes->tables->nelts; i++) {
        if (strstr(text, APR_ARRAY_IDX(changes->tables, i, const char *)))
            return true;
    }
    return false;
}

bool changes_move_money(const changes_t *changes)
{
    return concern(changes, "accounts transfers permits bids");
}

wsag_error_t *__wrap_wsag_store_agreements(apr_array_header_t **agreements, wsag_db_t *db,
                                           const wsag_filter_t *filter, apr_pool_t *pool)
{
    if (!in_hand)
        return __real_wsag_store_agreements(agreements, db, filter, pool);
    *agreements = in_hand->agreements;
    return NULL;
}

wsag_error_t *__wrap_wsag_store_check_bookings(apr_array_header_t *findings, wsag_db_t *db,
                                               const apr_array_header_t *capacity, apr_time_t now)
{
    return !in_hand || concern(in_hand, "bookings pools maintenance")
               ? __real_wsag_store_check_bookings(findings, db, capacity, now)
               : NULL;
}

wsag_error_t *__wrap_wsag_ledger_check_accounts(apr_array_header_t *findings, wsag_db_t *db,
                                                apr_pool_t *scratch_pool)
{
    return !in_hand || changes_move_money(in_hand)
               ? __real_wsag_ledger_check_accounts(findings, db, scratch_pool)
               : NULL;
}

wsag_error_t *__wrap_wsag_groups_check(apr_array_header_t *findings, wsag_db_t *db,
                                       apr_pool_t *scratch_pool)
{
    return !in_hand || concern(in_hand, "permits")
               ? __real_wsag_groups_check(findings, db, scratch_pool)
               : wsag_store_check_permits(findings, db);
}

/* A query that selects complaints had none last time, and will have none while its tables stay. */
static wsag_error_t *execute_if_needed(wsag_db_t *db, const wsag_statement_t *statement)
{
    const char *sql = statement->sql;
    const bool complains = !statement->parameter_count && strncmp(sql, "SELECT '", 8) == 0;
    return sql == db->self_check || (complains && !concern(in_hand, sql))
               ? NULL
               : real.execute(db, statement);
}

static void require_none(const apr_array_header_t *findings)
{
    REQUIRE(!findings->nelts, "the audit finds: %s",
            apr_array_pstrcat(findings->pool, findings, '\n'));
}

void audit_all(wsag_db_t *db, apr_pool_t *scratch_pool)
{
    wsag_audit_t audit;
    REQUIRE_OK(wsag_audit_copy(&audit, db, scratch_pool));
    require_none(audit.findings);
}

void audit_parts(wsag_db_t *db, apr_pool_t *scratch_pool)
{
    apr_array_header_t *findings = apr_array_make(scratch_pool, 0, sizeof(const char *));
    REQUIRE_OK(wsag_store_check_parts(findings, db));
    require_none(findings);
}

void audit_changes(wsag_db_t *db, const changes_t *changes, apr_pool_t *scratch_pool)
{
    real = *db;
    db->execute = execute_if_needed;
    in_hand = changes;
    audit_all(db, scratch_pool);
    in_hand = NULL;
    db->execute = real.execute;
}
