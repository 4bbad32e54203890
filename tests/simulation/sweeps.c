/* Does a fault to call 1 of a scenario, then in another run to call 2, and so on until none is
 * left.
 *
 * That is done for the sweeps whose names, such as "job/store/outage", contain WSAG_SWEEP, from
 * call WSAG_SEED to call WSAG_LAST_SEED. With no WSAG_SWEEP, each scenario gets a sample. */
#include <stdio.h>

#include "tests/simulation/scenarios.h"

typedef struct sweep_t {
    const char *name;
    line_t line;
    fate_t fate;
} sweep_t;

static const sweep_t sweeps[] = {
    {"store/failure", TO_STORE, FAILS},        {"store/outage", TO_STORE, OUTAGE},
    {"store/rollback", TO_STORE, ROLLS_BACK},  {"store/crash", TO_STORE, CRASH_AFTER},
    {"effect/failure", TO_OUTSIDE, FAILS},     {"effect/outage", TO_OUTSIDE, OUTAGE},
    {"effect/lost", TO_OUTSIDE, ANSWER_LOST},  {"effect/twice", TO_OUTSIDE, TWICE},
    {"effect/crash", TO_OUTSIDE, CRASH_AFTER},
};

typedef struct outcome_t {
    bool fired;
    bool set_back; /* its users had to begin again, as after a hold that lapsed in an outage */
} outcome_t;

static const char *name_of(const scenario_t *scenario, const sweep_t *sweep)
{
    return apr_pstrcat(test_pool, scenario->name, "/", sweep->name, NULL);
}

static outcome_t run(const scenario_t *scenario, const sweep_t *sweep, int64_t call,
                     const char *text)
{
    setting_t chosen = scenario->setting;
    chosen.credit = 100;
    cast_begin(1, chosen,
               text ? "scripts/test -k sweeps"
                    : apr_psprintf(test_pool, "scripts/simulate --trace --sweep %s %ld",
                                   name_of(scenario, sweep), call));
    fate_set((weather_t){.fate = sweep->fate, sweep->line, call, text});
    outcome_t outcome = {.set_back = !scenario->play()};
    cast_settle();
    outcome.fired = fate_faults();
    if (outcome.set_back) {
        REQUIRE(outcome.fired, "the scenario fails with no fault");
        REQUIRE(scenario->play(), "the scenario fails when the fault is gone");
        cast_settle();
    }
    cast_end();
    return outcome;
}

static int64_t sweep_through(const scenario_t *scenario, const sweep_t *sweep)
{
    const int64_t first = (int64_t)test_setting("WSAG_SEED", 1);
    const int64_t last = (int64_t)test_setting("WSAG_LAST_SEED", INT64_MAX);
    int64_t call = first, setbacks = 0;
    for (outcome_t outcome; call <= last && (outcome = run(scenario, sweep, call, NULL)).fired;
         call++)
        setbacks += outcome.set_back;
    printf("\n%-28s %5ld calls, %4ld setbacks", name_of(scenario, sweep), call - first, setbacks);
    fflush(stdout);
    return call - first;
}

static void each_call_may_fail(void)
{
    const char *wanted = getenv("WSAG_SWEEP");
    int64_t fired = 0, turn = (int64_t)test_setting("WSAG_SEED", 1);
    for (const scenario_t *scenario = scenarios; scenario->name; scenario++) {
        for (const sweep_t *sweep = sweeps; sweep < sweeps + WSAG_COUNT(sweeps); sweep++) {
            if (wanted && strstr(name_of(scenario, sweep), wanted))
                fired += sweep_through(scenario, sweep);
            else if (!wanted && ++turn % 4 == 0)
                fired += run(scenario, sweep, 1 + turn % (sweep->line == TO_STORE ? 100 : 3), NULL)
                             .fired;
        }
    }
    journal_report();
    CU_ASSERT(fired > 0);
}

static void sweep_statement(const char *name, const char *text)
{
    if (getenv("WSAG_SWEEP"))
        return;
    int64_t call = 1;
    for (const scenario_t *scenario = scenarios; scenario->name; scenario++) {
        for (const sweep_t *sweep = sweeps; sweep < sweeps + WSAG_COUNT(sweeps); sweep++) {
            while (wsag_same(name_of(scenario, sweep), name) &&
                   run(scenario, sweep, call, text).fired)
                call++;
        }
    }
    CU_ASSERT(call > 1);
}

static void a_broker_goes_on_watching_after_its_store_has_failed(void)
{
    sweep_statement("resold-binding/store/failure", "SELECT 1 FROM parts WHERE site");
}

static void a_claim_stays_inside_a_reservation_that_is_started_late(void)
{
    sweep_statement("resold-binding/store/outage", "FROM template_documents");
}

CU_TestInfo tests[] = {
    TEST(each_call_may_fail),
    TEST(a_broker_goes_on_watching_after_its_store_has_failed),
    TEST(a_claim_stays_inside_a_reservation_that_is_started_late),
    CU_TEST_INFO_NULL,
};
