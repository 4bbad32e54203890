#include "store/census.h"

#include "store/subscriptions.h"
#include "store/table.h"

#define COVERED "coalesce((SELECT max(upto) FROM census), 0)"
#define MOST " LIMIT 10000) AS backlog"

enum {
    STEP = 256
};

/* The first two of wsag_job_phase_t. */
enum {
    WAITING,
    RUNNING
};

/* What one row of the census adds up. */
#define SUMS "agreements, violations, waiting_jobs, running_jobs, waiting_cpus, running_cpus"
#define ADDITIONS                                                                                  \
    "agreements = census.agreements + ?3, violations = census.violations + ?4, "                   \
    "waiting_jobs = census.waiting_jobs + ?5, running_jobs = census.running_jobs + ?6, "           \
    "waiting_cpus = census.waiting_cpus + ?7, running_cpus = census.running_cpus + ?8"

static void count(wsag_census_t *census, const wsag_agreement_t *agreement, int sign)
{
    if ((int)agreement->state < WSAG_STATE_COUNT)
        census->agreements[agreement->state] += sign;
    census->violations += sign * agreement->violations;
    bool shown = agreement->observed || (!agreement->synchronous && !agreement->predecessor);
    if (agreement->kind != WSAG_KIND_JOB || agreement->state >= WSAG_REJECTED || !shown)
        return;
    if (agreement->job_phase == WAITING) {
        census->jobs.waiting += sign;
        census->jobs.waiting_cpus += sign * agreement->booked_cpus;
    } else if (agreement->job_phase == RUNNING) {
        census->jobs.running += sign;
        census->jobs.running_cpus += sign * agreement->booked_cpus;
    }
}

static void add_agreement(void *census, const wsag_sql_value_t *columns)
{
    count(census,
          &(wsag_agreement_t){.state = columns[0].number,
                              .violations = columns[1].number,
                              .kind = columns[2].number,
                              .observed = columns[3].number,
                              .synchronous = columns[4].number,
                              .predecessor = columns[5].number,
                              .job_phase = (int)columns[6].number,
                              .booked_cpus = columns[7].number},
          1);
}

static wsag_error_t *count_uncovered(wsag_census_t *census, wsag_db_t *db, int64_t last_key)
{
    return wsag_db_scan(db,
                        "SELECT state, violations, kind, observed, synchronous, predecessor, "
                        "job_phase, booked_cpus FROM agreements "
                        "WHERE key > " COVERED " AND key <= ?1",
                        WSAG_ARGS(WSAG_NUMBER(last_key)), add_agreement, census);
}

static void add_sums(void *reader, const wsag_sql_value_t *columns)
{
    wsag_census_t *census = reader;
    if (columns[0].number >= 0 && columns[0].number < WSAG_STATE_COUNT)
        census->agreements[columns[0].number] += columns[1].number;
    census->violations += columns[2].number;
    census->jobs.waiting += columns[3].number;
    census->jobs.running += columns[4].number;
    census->jobs.waiting_cpus += columns[5].number;
    census->jobs.running_cpus += columns[6].number;
}

wsag_error_t *wsag_store_census(wsag_census_t *census, wsag_db_t *db)
{
    *census = (wsag_census_t){0};
    WSAG_TRY(
        wsag_db_scan(db, "SELECT state, " SUMS " FROM census", WSAG_NO_ARGS, add_sums, census));
    return count_uncovered(census, db, INT64_MAX);
}

/* It ends at an agreement that is never erased, or a new one could get a key that is covered. */
wsag_error_t *wsag_store_census_step(int64_t *key, wsag_db_t *db)
{
    *key = 0;
    return wsag_db_scan(db,
                        "SELECT key FROM agreements WHERE key >= " COVERED " + ?1 "
                        "AND (synchronous = 0 OR observed > 0) ORDER BY key LIMIT 1",
                        WSAG_ARGS(WSAG_NUMBER(STEP)), wsag_keep_number, key);
}

/* Only the total of the sums that are not by state counts, so any one row may take those. */
static wsag_error_t *move_to_row(wsag_db_t *db, const char *sql, int state, int64_t key,
                                 wsag_census_t *more)
{
    const wsag_census_t moved = *more;
    more->agreements[state] = more->violations = 0;
    more->jobs = (wsag_job_counts_t){0};
    return wsag_db_run(
        db, sql,
        WSAG_ARGS(WSAG_NUMBER(state), WSAG_NUMBER(key), WSAG_NUMBER(moved.agreements[state]),
                  WSAG_NUMBER(moved.violations), WSAG_NUMBER(moved.jobs.waiting),
                  WSAG_NUMBER(moved.jobs.running), WSAG_NUMBER(moved.jobs.waiting_cpus),
                  WSAG_NUMBER(moved.jobs.running_cpus)));
}

wsag_error_t *wsag_store_extend_census(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    int64_t key;
    wsag_census_t more = {0};
    WSAG_TRY(wsag_store_census_step(&key, db));
    WSAG_TRY(count_uncovered(&more, db, key));
    for (int state = 0; key && state < WSAG_STATE_COUNT; state++)
        WSAG_TRY(move_to_row(db,
                             "INSERT INTO census (state, upto, " SUMS ") "
                             "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) "
                             "ON CONFLICT (state) DO UPDATE SET upto = ?2, " ADDITIONS,
                             state, key, &more));
    return NULL;
}

wsag_error_t *wsag_store_recount(wsag_db_t *db, const wsag_agreement_t *before,
                                 const wsag_agreement_t *after)
{
    static const char sql[] = "UPDATE census SET " ADDITIONS " WHERE state = ?1 AND upto >= ?2";
    static const wsag_census_t nothing;
    wsag_census_t change = {0};
    count(&change, before, -1);
    if (after)
        count(&change, after, 1);
    if (memcmp(&change, &nothing, sizeof change) != 0)
        WSAG_TRY(move_to_row(db, sql, before->state, before->key, &change));
    return after && after->state != before->state
               ? move_to_row(db, sql, after->state, after->key, &change)
               : NULL;
}

wsag_error_t *wsag_store_check_census(apr_array_header_t *findings, wsag_db_t *db)
{
    return wsag_db_strings(
        findings, db,
        "SELECT 'the census has miscounted the agreements in state ' || state FROM census c "
        "WHERE c.agreements <> (SELECT count(*) FROM agreements a WHERE a.state = c.state "
        "  AND key <= upto) "
        "UNION ALL SELECT 'the census has miscounted the violations' "
        "WHERE (SELECT sum(violations) FROM census) <> "
        "  (SELECT sum(violations) FROM agreements WHERE key <= " COVERED ") "
        "UNION ALL SELECT 'the census has miscounted the jobs' WHERE 0 < "
        "  (SELECT abs(sum(a)) + abs(sum(b)) + abs(sum(c)) + abs(sum(d)) FROM ("
        "  SELECT waiting_jobs AS a, running_jobs AS b, waiting_cpus AS c, running_cpus AS d "
        "  FROM census UNION ALL SELECT job_phase - 1, -job_phase, (job_phase - 1) * booked_cpus, "
        "  -job_phase * booked_cpus FROM agreements WHERE state < 4 AND kind = 1 AND job_phase <= "
        "1 "
        "  AND ((synchronous = 0 AND predecessor = 0) OR observed > 0) AND key <= " COVERED
        ") AS differences)",
        WSAG_NO_ARGS);
}

static void keep_backlog(void *backlog, const wsag_sql_value_t *columns)
{
    *(wsag_queue_t *)backlog = (wsag_queue_t){columns[0].number, columns[1].number};
}

wsag_error_t *wsag_store_queues(wsag_queues_t *queues, wsag_db_t *db, apr_time_t now)
{
    for (int kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++)
        WSAG_TRY(wsag_db_scan(db,
                              "SELECT count(*), min(nullif(due, 0)) FROM (SELECT due FROM tasks "
                              "WHERE kind = ?1 AND due <= ?2 ORDER BY due" MOST,
                              WSAG_ARGS(WSAG_NUMBER(kind), WSAG_NUMBER(now)), keep_backlog,
                              &queues->tasks[kind]));
    WSAG_TRY(wsag_db_scan(db,
                          "SELECT count(*), min(turn) FROM (SELECT turn FROM outbox "
                          "CROSS JOIN subscriptions WHERE key = subscription AND channel <> ?1 "
                          "AND ends > ?2" MOST,
                          WSAG_ARGS(WSAG_NUMBER(WSAG_BY_POLLING), WSAG_NUMBER(now)), keep_backlog,
                          &queues->outbox));
    return wsag_db_scan(db, "SELECT count(*), 0 FROM (SELECT key FROM letters" MOST, WSAG_NO_ARGS,
                        keep_backlog, &queues->letters);
}
