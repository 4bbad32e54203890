#include "store/agreements.h"

#include "base/text.h"
#include "store/batch.h"

static const wsag_column_t agreement_columns[] = {
    WSAG_COLUMN(wsag_agreement_t, SERIAL, key),
    WSAG_COLUMN(wsag_agreement_t, FIXED, id),
    WSAG_COLUMN(wsag_agreement_t, FIXED, owner),
    WSAG_COLUMN(wsag_agreement_t, FIXED, agreement_id),
    WSAG_COLUMN(wsag_agreement_t, FIXED, name),
    WSAG_COLUMN(wsag_agreement_t, FIXED, title),
    WSAG_COLUMN(wsag_agreement_t, FIXED, template),
    WSAG_COLUMN(wsag_agreement_t, FIXED, kind),
    WSAG_COLUMN(wsag_agreement_t, FIXED, created),
    WSAG_COLUMN(wsag_agreement_t, FIXED, expires),
    WSAG_COLUMN(wsag_agreement_t, FIXED, not_before),
    WSAG_COLUMN(wsag_agreement_t, FIXED, deadline),
    WSAG_COLUMN(wsag_agreement_t, FIXED, length),
    WSAG_COLUMN(wsag_agreement_t, FIXED, margin),
    WSAG_COLUMN(wsag_agreement_t, FIXED, start_lead),
    WSAG_COLUMN(wsag_agreement_t, FIXED, latest_start),
    WSAG_COLUMN(wsag_agreement_t, FIXED, commitment),
    WSAG_COLUMN(wsag_agreement_t, FIXED, notice),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, claim),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, task),
    WSAG_COLUMN(wsag_agreement_t, FIXED, process),
    WSAG_COLUMN(wsag_agreement_t, FIXED, process_birth),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, sandbox),
    WSAG_COLUMN(wsag_agreement_t, FIXED, deal),
    WSAG_COLUMN(wsag_agreement_t, FIXED, predecessor),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, successor),
    WSAG_COLUMN(wsag_agreement_t, FIXED, forebear),
    WSAG_COLUMN(wsag_agreement_t, FIXED, proposer),
    WSAG_COLUMN(wsag_agreement_t, FIXED, counts_from),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, rebate),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, paid_before),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, covered),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, fee_offset),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, missed_deadline),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, missed_until),
    WSAG_COLUMN(wsag_agreement_t, FIXED, hold),
    WSAG_COLUMN(wsag_agreement_t, FIXED, currency),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, price),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, most_cost),
    WSAG_COLUMN(wsag_agreement_t, FIXED, sampled),
    WSAG_COLUMN(wsag_agreement_t, FIXED, surcharges),
    WSAG_COLUMN(wsag_agreement_t, FIXED, payer),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, access),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, allowed),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, crossed),
    WSAG_COLUMN(wsag_agreement_t, FIXED, synchronous),
    WSAG_COLUMN(wsag_agreement_t, FIXED, is_signed),
    WSAG_COLUMN(wsag_agreement_t, FIXED, acceptance_address),
    WSAG_COLUMN(wsag_agreement_t, FIXED, acceptance_headers),
    WSAG_COLUMN(wsag_agreement_t, FIXED, acceptance_version),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, state),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, revision),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, hold_until),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, undo_until),
    WSAG_COLUMN(wsag_agreement_t, FIXED, stock),
    WSAG_COLUMN(wsag_agreement_t, FIXED, resold),
    WSAG_COLUMN(wsag_agreement_t, FIXED, auctioned),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, damages),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, undecided),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, unannounced),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, launched),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, queued),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, uncommitted),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, unconfirmed),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, confirmed_start),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, unreleased),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, revoked),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, booked_until),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, shares_wanted),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, shares_given),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, observed),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, ended),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, ended_by),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, destroyed),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, slot_start),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, slot_end),
    WSAG_COLUMN(wsag_agreement_t, FIXED, most_reruns),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, began),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, monitor),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, monitor_stamp),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, monitor_due),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, stamped),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, scrape_due),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, scrape_warned),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, violations),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, warned),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, reruns),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, rerun_id),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, interrupted),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, job_phase),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, job_started),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, job_finished),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, exit_code),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, cpu_time),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, peak_memory),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, job_detail),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, held),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, unpaid),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, charged),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, penalty),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, reward),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, balance),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, alarmed),
    WSAG_COLUMN(wsag_agreement_t, CHANGING, booked_cpus),
};
const wsag_table_t wsag_agreement_table =
    WSAG_TABLE("agreements", wsag_agreement_t, agreement_columns);

enum {
    ID_COLUMN = 1
};

typedef struct offer_t {
    int64_t key;
    const char *text;
} offer_t;

static const wsag_column_t offer_columns[] = {WSAG_COLUMN(offer_t, KEY, key),
                                              WSAG_COLUMN(offer_t, FIXED, text)};
static const wsag_table_t offer_table = WSAG_TABLE("offers", offer_t, offer_columns);

_Static_assert(WSAG_COUNT(agreement_columns) <= WSAG_MOST_COLUMNS, "raise WSAG_MOST_COLUMNS");

static const wsag_column_t term_columns[] = {
    WSAG_COLUMN(wsag_term_t, KEY, agreement),  WSAG_COLUMN(wsag_term_t, KEY, position),
    WSAG_COLUMN(wsag_term_t, FIXED, machine),  WSAG_COLUMN(wsag_term_t, FIXED, name),
    WSAG_COLUMN(wsag_term_t, CHANGING, state), WSAG_COLUMN(wsag_term_t, CHANGING, detail),
};
static const wsag_table_t term_table = WSAG_TABLE("terms", wsag_term_t, term_columns);

const char *const wsag_event_kind_names[WSAG_EVENT_KIND_COUNT] = {"state", "remark", "warning",
                                                                  "violation"};

static const wsag_column_t event_columns[] = {
    WSAG_COLUMN(wsag_event_t, KEY, agreement),    WSAG_COLUMN(wsag_event_t, KEY, revision),
    WSAG_COLUMN(wsag_event_t, FIXED, kind),       WSAG_COLUMN(wsag_event_t, FIXED, at),
    WSAG_COLUMN(wsag_event_t, FIXED, actor),      WSAG_COLUMN(wsag_event_t, FIXED, term),
    WSAG_COLUMN(wsag_event_t, FIXED, from_state), WSAG_COLUMN(wsag_event_t, FIXED, to_state),
    WSAG_COLUMN(wsag_event_t, FIXED, why),
};
static const wsag_table_t event_table = WSAG_TABLE("events", wsag_event_t, event_columns);

static const wsag_column_t violation_columns[] = {
    WSAG_COLUMN(wsag_violation_t, KEY, agreement),
    WSAG_COLUMN(wsag_violation_t, KEY, revision),
    WSAG_COLUMN(wsag_violation_t, FIXED, term),
    WSAG_COLUMN(wsag_violation_t, FIXED, at),
    WSAG_COLUMN(wsag_violation_t, FIXED, provider_obligated),
    WSAG_COLUMN(wsag_violation_t, FIXED, penalty),
    WSAG_COLUMN(wsag_violation_t, FIXED, evidence),
    WSAG_COLUMN(wsag_violation_t, FIXED, explanation),
    WSAG_COLUMN(wsag_violation_t, FIXED, samples_from),
    WSAG_COLUMN(wsag_violation_t, FIXED, samples_until),
    WSAG_COLUMN(wsag_violation_t, FIXED, metrics),
};
static const wsag_table_t violation_table =
    WSAG_TABLE("violations", wsag_violation_t, violation_columns);

bool wsag_agreement_is_visible(const wsag_agreement_t *agreement)
{
    return !agreement->destroyed && (!agreement->synchronous || agreement->observed);
}

apr_time_t wsag_terms_origin(const wsag_agreement_t *agreement)
{
    return agreement->counts_from ? agreement->counts_from : agreement->created;
}

wsag_money_t wsag_stake_of(const wsag_agreement_t *agreement)
{
    return agreement->price + WSAG_MIN(agreement->rebate, agreement->paid_before);
}

wsag_error_t *wsag_store_add_agreement(wsag_db_t *db, wsag_agreement_t *agreement,
                                       const char *offer)
{
    apr_hash_set(wsag_batch_unused_ids(db), agreement->id, APR_HASH_KEY_STRING, NULL);
    WSAG_TRY(wsag_db_append(db, &wsag_agreement_table, agreement));
    return wsag_db_append(db, &offer_table, &(offer_t){agreement->key, offer});
}

bool wsag_store_holds_back(const wsag_db_t *db, const wsag_agreement_t *agreement)
{
    return wsag_batch_holds(db, &wsag_agreement_table, ID_COLUMN, agreement->id);
}

wsag_error_t *wsag_store_update_agreement(wsag_db_t *db, const wsag_agreement_t *agreement)
{
    return wsag_db_update(db, &wsag_agreement_table, agreement);
}

wsag_error_t *wsag_store_erase_agreement(wsag_db_t *db, int64_t key)
{
    return wsag_db_run(db, "DELETE FROM agreements WHERE key = ?1", WSAG_ARGS(WSAG_NUMBER(key)));
}

static void strike_out(void *unused, const wsag_sql_value_t *columns)
{
    apr_hash_set(unused, columns[0].text, APR_HASH_KEY_STRING, NULL);
}

wsag_error_t *wsag_store_seek_agreements(wsag_db_t *db, const wsag_transaction_t *batch)
{
    apr_hash_t *unused = wsag_batch_unused_ids(db);
    wsag_text_t *ids = wsag_text_make(0, apr_hash_pool_get(unused));
    for (; batch && db->holds_rows; batch = batch->next) {
        if (batch->sought) {
            apr_hash_set(unused, batch->sought, APR_HASH_KEY_STRING, "");
            wsag_text_addf(ids, "%s ", batch->sought);
        }
    }
    return ids->size
               ? wsag_db_scan(db,
                              "SELECT id FROM agreements WHERE id = ANY (string_to_array(?1, ' '))",
                              WSAG_ARGS(WSAG_STRING(ids->data)), strike_out, unused)
               : NULL;
}

wsag_error_t *wsag_store_agreement(wsag_agreement_t **agreement, wsag_db_t *db, const char *id,
                                   apr_pool_t *pool)
{
    apr_hash_t *unused = wsag_batch_unused_ids(db);
    *agreement = NULL;
    return unused && apr_hash_get(unused, id, APR_HASH_KEY_STRING)
               ? NULL
               : wsag_db_find(agreement, db, &wsag_agreement_table, "WHERE id = ?1",
                              WSAG_ARGS(WSAG_STRING(id)), pool);
}

wsag_error_t *wsag_store_agreement_by_key(wsag_agreement_t **agreement, wsag_db_t *db, int64_t key,
                                          apr_pool_t *pool)
{
    return wsag_db_find(agreement, db, &wsag_agreement_table, "WHERE key = ?1",
                        WSAG_ARGS(WSAG_NUMBER(key)), pool);
}

const char *wsag_run_id(const wsag_agreement_t *agreement)
{
    return agreement->rerun_id ? agreement->rerun_id : agreement->id;
}

wsag_error_t *wsag_store_agreement_by_run(wsag_agreement_t **agreement, wsag_db_t *db,
                                          const char *run_id, apr_pool_t *pool)
{
    return wsag_db_find(agreement, db, &wsag_agreement_table,
                        "WHERE (rerun_id = ?1 OR (id = ?1 AND rerun_id IS NULL)) "
                        "AND (successor = 0 OR ended = 0) AND (predecessor = 0 OR observed > 0)",
                        WSAG_ARGS(WSAG_STRING(run_id)), pool);
}

wsag_error_t *wsag_store_heir(wsag_agreement_t **heir, wsag_db_t *db, const char *id,
                              apr_pool_t *pool)
{
    return wsag_db_find(heir, db, &wsag_agreement_table,
                        "WHERE forebear > 0 AND observed > 0 AND forebear = (SELECT "
                        "CASE WHEN forebear > 0 THEN forebear ELSE key END FROM agreements "
                        "WHERE id = ?1 AND successor > 0 AND ended > 0) ORDER BY key DESC LIMIT 1",
                        WSAG_ARGS(WSAG_STRING(id)), pool);
}

wsag_error_t *wsag_store_offer(const char **offer, wsag_db_t *db, int64_t key, apr_pool_t *pool)
{
    return wsag_db_string(offer, db, "SELECT text FROM offers WHERE key = ?1",
                          WSAG_ARGS(WSAG_NUMBER(key)), pool);
}

wsag_error_t *wsag_store_add_term(wsag_db_t *db, wsag_term_t *term)
{
    return wsag_db_append(db, &term_table, term);
}

wsag_error_t *wsag_store_update_term(wsag_db_t *db, const wsag_term_t *term)
{
    return wsag_db_update(db, &term_table, term);
}

wsag_error_t *wsag_store_terms(apr_array_header_t **terms, wsag_db_t *db, int64_t agreement,
                               apr_pool_t *pool)
{
    return wsag_db_select(terms, db, &term_table, "WHERE agreement = ?1 ORDER BY position",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

wsag_error_t *wsag_store_add_event(wsag_db_t *db, wsag_event_t *event)
{
    return wsag_db_append(db, &event_table, event);
}

wsag_error_t *wsag_store_events(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                apr_pool_t *pool)
{
    return wsag_db_select(events, db, &event_table, "WHERE agreement = ?1 ORDER BY revision",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

wsag_error_t *wsag_store_events_after(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                      int64_t revision, unsigned kinds, int limit, apr_pool_t *pool)
{
    return wsag_db_select(
        events, db, &event_table,
        "WHERE agreement = ?1 AND revision > ?2 AND (?3 >> CAST(kind AS INTEGER) & 1) = 1 "
        "ORDER BY revision LIMIT ?4",
        WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(revision), WSAG_NUMBER(kinds),
                  WSAG_NUMBER(limit)),
        pool);
}

const wsag_term_t *wsag_event_term(const wsag_event_t *event, const apr_array_header_t *terms)
{
    return event->term >= 0 && event->term < terms->nelts
               ? &APR_ARRAY_IDX(terms, event->term, wsag_term_t)
               : NULL;
}

wsag_error_t *wsag_store_violation_at(wsag_violation_t **violation, wsag_db_t *db,
                                      int64_t agreement, int64_t revision, apr_pool_t *pool)
{
    return wsag_db_find(violation, db, &violation_table, "WHERE agreement = ?1 AND revision = ?2",
                        WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(revision)), pool);
}

wsag_error_t *wsag_store_add_violation(wsag_db_t *db, wsag_violation_t *violation)
{
    return wsag_db_insert(db, &violation_table, violation);
}

wsag_error_t *wsag_store_violations(apr_array_header_t **violations, wsag_db_t *db,
                                    int64_t agreement, apr_pool_t *pool)
{
    return wsag_db_select(violations, db, &violation_table,
                          "WHERE agreement = ?1 ORDER BY revision",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

static wsag_error_t *select_last(apr_array_header_t **records, wsag_db_t *db,
                                 const wsag_table_t *table, int64_t agreement, int limit,
                                 apr_pool_t *pool)
{
    const char *clause =
        apr_psprintf(pool,
                     "WHERE agreement = ?1 AND revision IN (SELECT revision FROM %s "
                     "WHERE agreement = ?1 ORDER BY revision DESC LIMIT ?2) ORDER BY revision",
                     table->name);
    return wsag_db_select(records, db, table, clause,
                          WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_last_events(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                     int limit, apr_pool_t *pool)
{
    return select_last(events, db, &event_table, agreement, limit, pool);
}

wsag_error_t *wsag_store_last_violations(apr_array_header_t **violations, wsag_db_t *db,
                                         int64_t agreement, int limit, apr_pool_t *pool)
{
    return select_last(violations, db, &violation_table, agreement, limit, pool);
}

wsag_error_t *wsag_store_violations_after(apr_array_header_t **violations, wsag_db_t *db,
                                          int64_t agreement, int64_t revision, const char *term,
                                          int limit, apr_pool_t *pool)
{
    return wsag_db_select(violations, db, &violation_table,
                          "WHERE agreement = ?1 AND revision > ?2 AND (?3 IS NULL OR term = ?3) "
                          "ORDER BY revision LIMIT ?4",
                          WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(revision),
                                    WSAG_STRING(term), WSAG_NUMBER(limit)),
                          pool);
}
