/* Random mixes of all protocols and faults, for the seeds from WSAG_SEED to WSAG_LAST_SEED. Without
 * the latter it goes on until every goal has been reached, or runs two seeds where that would be
 * slow. */
#include <stdio.h>

#include "tests/simulation/actions.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/tally.h"

enum {
    ACTIONS = 100,
    SEEDS_FOR_ALL_GOALS = 60,
    SEEDS_TO_A_LINE = 100
};

static setting_t some_setting(void)
{
    static const char *const policies[] = {NULL, NULL, "utilisation", "tatonnement", "quantity"};
    setting_t chosen = {0};
    chosen.cluster = one_in(3);
    chosen.layout = one_in(6) ? BROKERED : one_in(2) ? MANAGED : ALONE;
    chosen.manual = one_in(6) && chosen.layout != BROKERED;
    chosen.gap = one_in(3);
    chosen.prices = policies[test_random(WSAG_COUNT(policies))];
    chosen.credit = one_in(3) && chosen.layout != BROKERED ? 1 : 100;
    return chosen;
}

static weather_t some_weather(void)
{
    weather_t weather = {0};
    weather.one_in[TO_STORE] = one_in(4) ? 0 : (uint64_t)test_between(200, 2000);
    weather.one_in[TO_OUTSIDE] = one_in(4) ? 0 : (uint64_t)test_between(5, 40);
    weather.messages = one_in(4) ? 0 : (uint64_t)test_between(3, 12);
    weather.fates = (unsigned)test_random(1U << FATE_COUNT);
    return weather;
}

static void require_promises_kept(const known_t *known)
{
    const wsag_agreement_t *agreement = &known->now;
    if (!known->is_stored || !known->wish || agreement->kind == WSAG_KIND_SERVICE)
        return;
    REQUIRE(!agreement->penalty && (!agreement->observed || agreement->ended_by != WSAG_PROVIDER) &&
                agreement->job_started <= agreement->latest_start + WSAG_SECOND,
            "nothing went wrong, and yet the promise of %s was broken", known->id);
}

static void tally_outcome(const known_t *known)
{
    const wsag_agreement_t *agreement = &known->now;
    if (!known->is_stored)
        return;
    if (agreement->kind == WSAG_KIND_JOB) {
        tally("job complete", agreement->state == WSAG_COMPLETE && agreement->job_started);
        tally("job rerun", agreement->reruns);
    }
    tally("penalty paid", agreement->penalty);
    tally("superseded", agreement->predecessor && agreement->observed);
    tally("paid by the group", agreement->access == WSAG_GRANTED && agreement->charged);
    tally("priced dynamically", agreement->surcharges);
    tally("promise broken", agreement->ended_by == WSAG_PROVIDER);
    tally("decision announced", known->announcements);
}

static uint64_t run_seed(uint64_t seed)
{
    char replay[80];
    snprintf(replay, sizeof replay, "scripts/simulate --trace %lu", seed);
    test_seed(seed * UINT64_C(0x9e3779b97f4a7c15));
    const setting_t chosen = some_setting();
    cast_begin(test_random(UINT64_MAX), chosen, replay);
    const bool rough = !one_in(6);
    const apr_interval_time_t pace = test_between(1, 4) * WSAG_SECOND;
    site_longest_downtime = test_between(1, 30) * WSAG_SECOND;
    actions_begin(rough);
    if (rough)
        fate_set(some_weather());
    for (int i = 0; i < ACTIONS; i++) {
        actions_start_one();
        fiber_sleep(one_in(4) ? 0 : test_between(0, pace));
    }
    fiber_sleep(20 * WSAG_SECOND);
    fate_set((weather_t){0});
    cast_settle();
    EACH_KNOWN (known, &provider) {
        if (!rough)
            require_promises_kept(known);
        tally_outcome(known);
    }
    return cast_end();
}

static bool is_slow(void)
{
#ifdef __SANITIZE_ADDRESS__
    return true;
#else
    return test_on_postgresql();
#endif
}

static void the_invariants_hold_at_each_step(void)
{
    const uint64_t first = test_setting("WSAG_SEED", 1);
    const uint64_t chosen_last = test_setting("WSAG_LAST_SEED", is_slow() ? first + 1 : 0);
    const uint64_t last = chosen_last ? chosen_last : first + SEEDS_FOR_ALL_GOALS;
    uint64_t seed = first, digest = 0;
    for (; seed <= last && (chosen_last || tally_missing()); seed++) {
        digest = run_seed(seed);
        if (seed % SEEDS_TO_A_LINE == 0) {
            printf("\nup to seed %lu:", seed);
            journal_report();
        }
    }
    if (last >= first + SEEDS_FOR_ALL_GOALS) {
        tally_print();
        ASSERT_TEXT(tally_missing(), NULL);
    }
    journal_report();
    if (last > first && !is_slow())
        CU_ASSERT_EQUAL(run_seed(seed - 1), digest);
}

CU_TestInfo tests[] = {TEST(the_invariants_hold_at_each_step), CU_TEST_INFO_NULL};
