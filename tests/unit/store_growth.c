/* What a question costs the database does not grow with the store. The cost is counted, not timed:
 * in steps of SQLite's machine, or in the rows that PostgreSQL reads. */
#include <sqlite3.h>

#include "base/clock.h"
#include "store/accounts.h"
#include "store/bookings.h"
#include "store/census.h"
#include "store/overview.h"
#include "store/parts.h"
#include "store/permits.h"
#include "store/searches.h"
#include "store/table.h"
#include "store/trail.h"
#include "store/transfers.h"
#include "store/usage.h"
#include "tests/unit/harness.h"

enum {
    CENSUS_STEP = 256,
    FEW = 300,
    MANY = FEW + 10 * CENSUS_STEP, /* which leaves as many outside the census */
    PAGE = 5
};

/* Agreement n is made at AT(n), and its slot begins then. */
#define AT(n) ((apr_time_t)(n)*WSAG_MINUTE)

static wsag_store_t *store;
static int made;
static int64_t sqlite_steps;

static int count_step(WSAG_UNUSED void *nothing)
{
    sqlite_steps++;
    return 0;
}

static int watch_connection(sqlite3 *connection)
{
    sqlite3_progress_handler(connection, 1, count_step, NULL);
    return SQLITE_OK;
}

static int64_t work_done(wsag_db_t *db)
{
    apr_array_header_t *rows;
    if (!test_on_postgresql())
        return sqlite_steps;
    ASSERT_OK(wsag_db_numbers(&rows, db,
                              "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class "
                              "WHERE relnamespace = 'public'::regnamespace",
                              WSAG_NO_ARGS, test_pool));
    return APR_ARRAY_IDX(rows, 0, int64_t);
}

static wsag_error_t *prepare(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    static const char *const script[] = {
        "INSERT INTO templates VALUES (1, 'odd', 1, '', 0, '', 0), (2, 'even', 1, '', 0, '', 0)",
        "INSERT INTO accounts VALUES ('early', 'EUR', 0, 0, 0), ('late', 'EUR', 0, 0, 0), "
        "('site', 'EUR', 0, 0, 0)"};
    for (size_t i = 0; i < WSAG_COUNT(script); i++)
        WSAG_TRY(wsag_db_run(db, script[i], WSAG_NO_ARGS));
    return NULL;
}

/* The first hundred are those of a user who has left since. A third of all have not ended,
 * and another third have an owner each. */
static wsag_error_t *add_one(wsag_db_t *db, int n)
{
    const char *id = apr_psprintf(test_pool, "%016x", n), *owner = n <= 100 ? "early" : "late";
    bool live = n % 3 == 0;
    wsag_agreement_t agreement = {.id = id,
                                  .owner = n % 3 == 1 ? id : owner,
                                  .agreement_id = id,
                                  .template = 1 + n % 2,
                                  .kind = n % 2 ? WSAG_KIND_RESERVATION : WSAG_KIND_JOB,
                                  .state = live ? WSAG_OBSERVED : WSAG_COMPLETE,
                                  .observed = AT(n),
                                  .ended = live ? 0 : AT(n + 1),
                                  .slot_start = AT(n),
                                  .slot_end = AT(n + 1),
                                  .latest_start = AT(n),
                                  .booked_until = live ? AT(n + 2) : 0,
                                  .alarmed = live && n > 100 ? 0 : AT(n)};
    WSAG_TRY(wsag_store_add_agreement(db, &agreement, ""));
    WSAG_TRY(
        wsag_store_add_event(db, &(wsag_event_t){agreement.key, 1, WSAG_EVENT_WARNING,
                                                 .at = agreement.alarmed, .actor = "", .why = ""}));
    WSAG_TRY(wsag_store_add_booking(
        db, &(wsag_booking_t){agreement.key, "cpus", 0, 1, AT(n), AT(n + 2), live, 0}));
    WSAG_TRY(wsag_store_add_transfer(
        db,
        &(wsag_transfer_t){
            .at = AT(n), .payer = owner, .payee = "site", .currency = "EUR", .amount = 1},
        test_pool));
    WSAG_TRY(wsag_db_run(db,
                         "INSERT INTO trail (at, actor, interface, operation, details) "
                         "VALUES (?1, ?2, '', ?2, '')",
                         WSAG_ARGS(WSAG_NUMBER(AT(n)), WSAG_STRING(owner))));
    return wsag_store_save_permit(db, &(wsag_permit_t){.group_name = "group",
                                                       .keeper = WSAG_ALLY_MANAGER,
                                                       .reference = id,
                                                       .agreement = id,
                                                       .member = owner,
                                                       .created = AT(n),
                                                       .account = "",
                                                       .currency = "",
                                                       .cpu_unit = "",
                                                       .closed = !live});
}

static wsag_error_t *grow(void *size, wsag_db_t *db)
{
    while (made < *(int *)size)
        WSAG_TRY(add_one(db, ++made));
    for (int i = 0; i < MANY / CENSUS_STEP; i++)
        WSAG_TRY(wsag_store_extend_census(NULL, db));
    return test_on_postgresql() ? wsag_db_run(db, "ANALYZE", WSAG_NO_ARGS) : NULL;
}

typedef struct cost_t {
    const char *question;
    int64_t work;
} cost_t;

static apr_array_header_t *costs, *found;

#define ASK(call)                                                                                  \
    do {                                                                                           \
        int64_t before = work_done(db);                                                            \
        ASSERT_OK(call);                                                                           \
        APR_ARRAY_PUSH(costs, cost_t) = (cost_t){#call, work_done(db) - before};                   \
    } while (0)
#define ASK_FOR(count, function, ...)                                                              \
    do {                                                                                           \
        ASK(function(&found, db, __VA_ARGS__, test_pool));                                         \
        CU_ASSERT_EQUAL(found->nelts, count);                                                      \
    } while (0)
#define LIST(count, ...)                                                                           \
    ASK_FOR(count, wsag_store_agreements, &(wsag_filter_t){__VA_ARGS__, .limit = PAGE})

static void list_agreements(wsag_db_t *db)
{
    const unsigned observed = 1U << WSAG_OBSERVED, jobs = 1U << WSAG_KIND_JOB;
    LIST(PAGE, .owner = NULL);
    LIST(PAGE, .owner = "early");
    LIST(PAGE, .owner = "late", .before_key = 200);
    LIST(PAGE, .owner = "early", .states = observed, .template = "odd");
    LIST(PAGE, .owner = "late", .kinds = 1U << WSAG_KIND_RESERVATION, .claimable_too = true);
    LIST(PAGE, .states = observed, .kinds = jobs);
    LIST(PAGE, .from = AT(50), .until = AT(60));
    LIST(1, .id_prefix = "00000000000000ab");
    LIST(0, .owner = "nobody", .states = observed);
    LIST(0, .kinds = 1U << WSAG_KIND_BINDING);
    LIST(0, .owner = "late", .kinds = jobs, .template = "even");
    LIST(0, .states = 1U << WSAG_PENDING, .hidden_too = true);
}

static void search_agreements(wsag_db_t *db)
{
    wsag_census_t census;
    ASK(wsag_store_census(&census, db));
    CU_ASSERT_EQUAL(census.jobs.waiting, made / 6);
    ASK_FOR(3, wsag_store_risks, AT(92), INT64_MAX, PAGE);
    ASK_FOR(2, wsag_store_holders, AT(61), AT(64));
    ASK_FOR(1, wsag_store_movable_jobs, AT(61), AT(64), PAGE);
    ASK_FOR(0, wsag_store_pending, "late");
    ASK(wsag_store_holders_of_parts(apr_array_make(test_pool, 0, sizeof(char *)), db, "north"));
    ASK_FOR(33, wsag_store_bookings_ahead, "early", 0);
    ASK_FOR(PAGE, wsag_store_ended_jobs, &(wsag_ended_filter_t){NULL, AT(50), WSAG_NEVER, 0, PAGE});
    ASK_FOR(0, wsag_store_ended_jobs, &(wsag_ended_filter_t){"nobody", 0, WSAG_NEVER, 0, PAGE});
}

#define PERMITS(count, member, from, until, after)                                                 \
    ASK_FOR(count, wsag_store_permits,                                                             \
            &(wsag_permit_filter_t){"group", WSAG_ALLY_MANAGER, member, from, until, after, PAGE})
#define ACTS(count, ...)                                                                           \
    ASK_FOR(count, wsag_store_acts,                                                                \
            &(wsag_act_filter_t){__VA_ARGS__, .before_key = INT64_MAX, .limit = PAGE})

static void read_records(wsag_db_t *db)
{
    const wsag_account_t early = {.holder = "early", .currency = "EUR"},
                         site = {.holder = "site", .currency = "EUR"};
    wsag_turnover_t sums[WSAG_PURPOSE_COUNT];
    wsag_range_t range, all = {0, INT64_MAX};
    wsag_money_t balance;
    ASK(wsag_store_range(&range, db, AT(50), AT(60), test_pool));
    ASK(wsag_store_turnover(sums, db, &site, range));
    ASK(wsag_store_turnover(sums, db, &early, all));
    ASK(wsag_store_balance_before(&balance, db, &early, INT64_MAX, test_pool));
    ASK(wsag_store_balance_before(&balance, db, &site, INT64_MAX, test_pool));
    ASK_FOR(PAGE, wsag_store_entries, &site, all, PAGE);
    ASK_FOR(1, wsag_store_open_permits, "group", "00000000000000ab");
    ASK_FOR(0, wsag_store_open_permits, "group", "f");
    PERMITS(3, NULL, AT(50), AT(53), 0);
    PERMITS(2, NULL, 0, AT(53), 50);
    PERMITS(2, "early", 0, WSAG_NEVER, 98);
    PERMITS(0, "nobody", 0, WSAG_NEVER, 0);
    ACTS(PAGE, .actor = "early", .until = WSAG_NEVER);
    ACTS(PAGE, .operation = "early", .until = WSAG_NEVER);
    ACTS(3, .from = AT(50), .until = AT(53));
}

static const apr_array_header_t *costs_with(int size)
{
    wsag_db_t *db;
    costs = apr_array_make(test_pool, 0, sizeof(cost_t));
    ASSERT_OK(wsag_store_transact(store, grow, &size));
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    list_agreements(db);
    search_agreements(db);
    read_records(db);
    wsag_store_end_reading(store, db);
    return costs;
}

static void open_store(void)
{
    made = 0;
    ASSERT_OK(wsag_store_open(&store, test_store_url(), true, test_pool));
    ASSERT_OK(wsag_store_transact(store, prepare, NULL));
}

static void ten_times_the_store_is_not_twice_the_work(void)
{
    open_store();
    sqlite3_auto_extension((void (*)(void))watch_connection);
    const cost_t *few = (const cost_t *)costs_with(FEW)->elts;
    int64_t total = 0;
    costs_with(MANY);
    WSAG_EACH (const cost_t, many, costs) {
        ASSERT_TEXT(many->work <= 2 * few->work + 100
                        ? ""
                        : apr_psprintf(test_pool, "%s: %d, then %d", many->question, (int)few->work,
                                       (int)many->work),
                    "");
        total += few++->work;
    }
    CU_ASSERT(total > costs->nelts);
    sqlite3_reset_auto_extension();
}

static wsag_error_t *change_job(wsag_db_t *db, int64_t key, wsag_state_t state, int phase)
{
    wsag_agreement_t *before, after;
    WSAG_TRY(wsag_store_agreement_by_key(&before, db, key, test_pool));
    after = *before;
    after.state = state;
    after.job_phase = phase;
    after.booked_cpus = key;
    WSAG_TRY(wsag_store_update_agreement(db, &after));
    return wsag_store_recount(db, before, &after);
}

static wsag_error_t *change_jobs(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    wsag_census_t census;
    apr_array_header_t *findings = apr_array_make(test_pool, 0, sizeof(const char *));
    WSAG_TRY(change_job(db, 6, WSAG_OBSERVED, 0));
    WSAG_TRY(change_job(db, 12, WSAG_OBSERVED, 1));
    WSAG_TRY(change_job(db, 18, WSAG_OBSERVED, 1));
    WSAG_TRY(change_job(db, 18, WSAG_COMPLETE, 2));
    WSAG_TRY(change_job(db, FEW, WSAG_OBSERVED_AND_TERMINATING, 1)); /* not yet covered */
    WSAG_TRY(wsag_store_census(&census, db));
    CU_ASSERT(census.jobs.waiting == FEW / 6 - 3 && census.jobs.waiting_cpus == 6);
    CU_ASSERT(census.jobs.running == 2 && census.jobs.running_cpus == 12 + FEW);
    WSAG_TRY(wsag_store_check_census(findings, db));
    WSAG_TRY(wsag_db_run(db, "UPDATE census SET running_cpus = 0", WSAG_NO_ARGS));
    WSAG_TRY(wsag_store_check_census(findings, db));
    ASSERT_TEXT(apr_array_pstrcat(test_pool, findings, ','), "the census has miscounted the jobs");
    return NULL;
}

static void the_census_follows_the_jobs(void)
{
    open_store();
    ASSERT_OK(wsag_store_transact(store, grow, &(int){FEW}));
    ASSERT_OK(wsag_store_transact(store, change_jobs, NULL));
}

CU_TestInfo tests[] = {
    TEST(ten_times_the_store_is_not_twice_the_work),
    TEST(the_census_follows_the_jobs),
    CU_TEST_INFO_NULL,
};
