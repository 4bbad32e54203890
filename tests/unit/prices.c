/* Dynamic prices in the core. The stock templates charge 0.10, and 0.05 for a CPU's hour. */
#include "agreement/quote.h"
#include "agreement/trial.h"
#include "tests/unit/rounds.h"

#define SITE "[capacity]\ncpus = 10\nmemory = 8G\n"
#define PEAKED SITE "[price cpus]\nprice = 0.01\npeak = 02:00-03:00 1\n"
#define BY_USE SITE "[price cpus]\npolicy = utilisation\nfloor = 0.10\nceiling = 1.10\n"
#define GROPING                                                                                    \
    SITE "[prices]\ncycle = 2h\nkeep = 5h\n[price cpus]\npolicy = tatonnement\nprice = 1\n"        \
         "floor = 0.30\nceiling = 1.60\ntarget = 50%\n"

#define DURING(from, until, ...) FIXED(HOURS(from), HOURS(until), __VA_ARGS__)
#define ASSERT_PRICE(hour, expected) ASSERT_MONEY(rounds_price("cpus", HOURS(hour)), expected)

static void bad_settings_are_refused_with_their_place(void)
{
    static const char *const cases[][2] = {
        {"[price gpus]\nprice = 1", "config:5: [price gpus]: the site has no such resource"},
        {"[price cpus]\nprice = -1", "config:5: price: "},
        {"[price cpus]\nprice = 1\nprice = 2", "config:6: price: it was already set"},
        {"[price cpus]\ncost = 1", "config:5: cost: "},
        {"[price cpus]\npolicy = surge", "config:5: policy: "},
        {"[price cpus]\nfloor = 1\nceiling = 2", "the policy 'fixed' has no floor"},
        {"[price cpus]\npolicy = quantity\nfloor = 1", "needs a ceiling"},
        {"[price cpus]\npolicy = tatonnement\nfloor = 0\nceiling = 1", "floor must be more than"},
        {"[price cpus]\npolicy = utilization\nfloor = 2\nceiling = 1", "above the ceiling"},
        {"[price cpus]\npolicy = tatonnement\nfloor = 2\nceiling = 3\nprice = 1", "not between"},
        {"[price cpus]\nprice = 1\npeak = 9-17 2", "is not like 09:00-17:00 0.08"},
        {"[price cpus]\nprice = 1\npeak = 09:00-25:00 2", "is not like"},
        {"[price cpus]\nprice = 1\npeak = 09:30-17:00 2", "with a slot of 1h"},
        {"[prices]\nslot = 7m", "divide a day"},
        {"[prices]\ncycle = 90m", "whole slots"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        wsag_config_t *config;
        const char *text = apr_pstrcat(test_pool, SITE, cases[i][0], NULL);
        ASSERT_FAILS(wsag_config_parse(&config, text, "config", test_pool), WSAG_ERR_INVALID,
                     cases[i][1]);
    }
}

static void an_offer_pays_for_the_slot_that_it_gets(void)
{
    world_begin(PEAKED "[price memory]\nprice = 0.50\n[limits]\nquota = none\n", 0);
    ASSERT_MONEY(world_find(world_agree(DURING(1, 2, .cpus = 10)))->price, "0.70");
    const wsag_agreement_t *pushed = world_find(
        world_agree(RESERVATION(.cpus = 2, .memory = 1 << 29, .start = HOURS(1), .length = 7200)));
    CU_ASSERT_EQUAL(pushed->slot_start, AT(HOURS(2)));
    ASSERT_MONEY(pushed->held, "2.822");
    const char *inside = world_agree(DURING(2, 3, .cpus = 2, .claim = pushed->id));
    ASSERT_MONEY(world_find(inside)->price, "0.10");
    /* A thousand days, each with 23 cheap hours and a dear one. */
    ASSERT_MONEY(world_find(world_agree(DURING(24, 24024, .cpus = 1)))->price, "2430.10");
}

static void what_starts_at_once_keeps_its_quote_for_some_minutes(void)
{
    world_begin(PEAKED, 0);
    for (int64_t time = HOURS(1); time < HOURS(1) + 300; time += 140) {
        world_run_to(time);
        ASSERT_MONEY(world_find(world_agree(RESERVATION(.cpus = 1, .length = 3600)))->price,
                     "0.16");
    }
}

static void cheap_hours_that_are_given_back_do_not_thin_out_a_dear_one(void)
{
    world_begin(PEAKED, 0);
    const char *room = world_agree(DURING(2, 12, .cpus = 1));
    const char *job = world_agree(JOB(.cpus = 1, .start = HOURS(2), .deadline = HOURS(13),
                                      .length = HOURS(10), .runs_for = HOURS(1)));
    const char *broken = world_agree(DURING(26, 27, .cpus = 1));
    world_restart(10, SITE);
    world_run_to(HOURS(3));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, room));
    ASSERT_MONEY(world_find(room)->balance, "1.06");
    ASSERT_MONEY(world_find(job)->balance, "1.15");
    ASSERT_OK(world_maintenance(&(wsag_losses_t){0}, HOURS(26), HOURS(27), true));
    ASSERT_MONEY(world_find(broken)->balance, "-1.15");
}

static void only_what_is_binding_moves_a_price(void)
{
    world_begin(BY_USE, 0);
    wsag_quote_t *quote;
    ASSERT_OK(world_quote(&quote, DURING(5, 6, .cpus = 5), test_pool));
    ASSERT_OK(wsag_core_try(&(wsag_trial_t){0}, &core, quote));
    ASSERT_MONEY(quote->contract->price, "0.85");
    const char *kept = world_agree(DURING(5, 6, .cpus = 2, .hold = 600));
    const char *undone = world_agree(DURING(5, 6, .cpus = 3, .hold = 600));
    ASSERT_OK(world_command(wsag_core_commit_undoably, &alice, undone));
    rounds_run_to(60);
    ASSERT_PRICE(5, "0.10");

    world_agree(DURING(5, 6, .cpus = 5, .owner = &bob));
    rounds_run_to(120);
    ASSERT_PRICE(5, "0.60");
    ASSERT_PRICE(6, "0.10");
    ASSERT_OK(world_command(wsag_core_commit, &alice, kept));
    ASSERT_OK(world_command(wsag_core_abort, &alice, undone));
    rounds_run_to(HOURS(6));
    ASSERT_MONEY(world_find(kept)->balance, "0.40");
    ASSERT_MONEY(world_find(undone)->balance, "0.00");
    ASSERT_PRICE(5, "0.80");
}

static void booking_and_backing_out_costs_the_deposit(void)
{
    world_begin(BY_USE, 0);
    const char *ended = world_agree(DURING(5, 7, .cpus = 10));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, ended));
    ASSERT_MONEY(world_find(ended)->balance, "0.20");

    const char *large = world_agree(DURING(5, 7, .cpus = 10));
    const char *small = world_agree(DURING(5, 6, .cpus = 1, .supersedes = large));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, small));
    ASSERT_MONEY(world_find(large)->balance + world_find(small)->balance, "0.20");

    const char *brief = world_agree(JOB(.cpus = 10, .start = HOURS(1), .deadline = HOURS(4),
                                        .length = HOURS(2), .runs_for = HOURS(1)));
    const char *broken = world_agree(DURING(8, 9, .cpus = 1));
    ASSERT_OK(world_maintenance(&(wsag_losses_t){0}, HOURS(8), HOURS(9), true));
    world_run_to(HOURS(3));
    ASSERT_MONEY(world_find(brief)->balance, "1.70");
    ASSERT_MONEY(world_find(broken)->balance, "-0.25");
}

static void a_change_pays_the_current_price_only_for_what_it_adds(void)
{
    world_begin(PEAKED, 0);
    const char *first = world_agree(DURING(1, 4, .cpus = 2));
    ASSERT_MONEY(world_find(first)->price, "2.44");
    world_restart(10, SITE "[price cpus]\nprice = 3\n");
    const char *same = world_agree(DURING(1, 4, .cpus = 2, .supersedes = first));
    ASSERT_MONEY(world_find(same)->price, "2.44");
    world_run_to(HOURS(3));
    /* One more CPU for the last hour, and three for another. */
    const char *more = world_agree(DURING(1, 5, .cpus = 3, .supersedes = same));
    ASSERT_MONEY(world_find(same)->balance, "2.286666");
    ASSERT_MONEY(world_find(more)->price, "12.37");
    world_restart(HOURS(3), SITE);
    const char *less = world_agree(DURING(1, 4, .cpus = 3, .supersedes = more));
    world_run_to(HOURS(5));
    ASSERT_MONEY(world_find(less)->balance, "3.203334");
}

static void tatonnement_learns_from_each_slot_for_the_next_cycle(void)
{
    world_begin(GROPING, 0);
    for (int hour = 1; hour < 6; hour += 2)
        world_agree(DURING(hour, hour + 1, .cpus = 10));
    const char *withdrawn = world_agree(DURING(2, 3, .cpus = 10));
    rounds_run_to(HOURS(1));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, withdrawn));
    world_agree(DURING(2, 3, .cpus = 10, .hold = 3600));
    rounds_run_to(HOURS(2));
    ASSERT_PRICE(2, "0.50");
    ASSERT_PRICE(3, "1.50");
    ASSERT_PRICE(101, "1.50");
    world_restart(HOURS(2) + 5, NULL);
    rounds_run_to(HOURS(6));
    ASSERT_PRICE(6, "0.30");
    ASSERT_PRICE(7, "1.60");
    const apr_array_header_t *history = rounds_slots("cpus", 0, HOURS(6));
    CU_ASSERT_FATAL(history->nelts == 5); /* the first is forgotten */
    ASSERT_MONEY(APR_ARRAY_IDX(history, 0, wsag_slot_price_t).price, "1.00");
    CU_ASSERT_EQUAL(APR_ARRAY_IDX(history, 0, wsag_slot_price_t).used, WSAG_HUNDRED_PERCENT);

    world_restart(HOURS(50), NULL);
    rounds_run_to(HOURS(50));
    ASSERT_PRICE(51, "1.60");
    world_restart(HOURS(50), BY_USE);
    ASSERT_PRICE(51, "0.10");
    rounds_run_to(HOURS(50));
}

static void quantity_tatonnement_moves_the_supply_towards_the_demand(void)
{
    world_begin(SITE "[prices]\ncycle = 1h\n[price cpus]\npolicy = quantity\nfloor = 1\n"
                     "ceiling = 2\n",
                0);
    world_agree(DURING(0, 2, .cpus = 8));
    static const char *const expected[] = {"1.00", "1.40", "1.60", "1.30"};
    for (int hour = 0; hour < 4; hour++) {
        rounds_run_to(HOURS(hour));
        ASSERT_PRICE(hour, expected[hour]);
    }
}

/* The model counts CPUs in each quarter of an hour. */
static void prices_and_charges_agree_with_a_model(void)
{
    enum {
        QUARTER = 900,
        QUARTERS = 48,
        MOVES = 60
    };
    int64_t taken[QUARTERS] = {0};
    struct {
        const char *id;
        int64_t cpus, from, until;
    } made[8] = {0};
    world_begin("[capacity]\ncpus = 100\n[price cpus]\npolicy = utilisation\nfloor = 0.04\n"
                "ceiling = 16.04\n",
                0);
    for (int move = 0; move < MOVES; move++) {
        __typeof__(*made) *one = &made[test_random(WSAG_COUNT(made))];
        int64_t sign = one->id ? -1 : 1;
        if (one->id) {
            ASSERT_OK(world_command(wsag_core_terminate, &alice, one->id));
            one->id = NULL;
        } else {
            one->cpus = 1 + (int64_t)test_random(12);
            one->from = 1 + (int64_t)test_random(QUARTERS - 1);
            one->until = one->from + 1 + (int64_t)test_random(QUARTERS - one->from);
            wsag_money_t expected = 100000;
            for (int64_t i = one->from; i < one->until; i++)
                expected += one->cpus * (50000 + rounds_price("cpus", i * QUARTER)) / 4;
            one->id =
                world_agree(FIXED(one->from * QUARTER, one->until * QUARTER, .cpus = one->cpus));
            CU_ASSERT_EQUAL(world_find(one->id)->price, expected);
        }
        for (int64_t i = one->from; i < one->until; i++)
            taken[i] += sign * one->cpus;
        rounds_run_to(0);
        for (int64_t i = 0; i < QUARTERS; i += 4)
            CU_ASSERT_EQUAL(rounds_price("cpus", i * QUARTER),
                            40000 * (1 + taken[i] + taken[i + 1] + taken[i + 2] + taken[i + 3]));
    }
}

CU_TestInfo tests[] = {
    TEST(bad_settings_are_refused_with_their_place),
    TEST(an_offer_pays_for_the_slot_that_it_gets),
    TEST(what_starts_at_once_keeps_its_quote_for_some_minutes),
    TEST(cheap_hours_that_are_given_back_do_not_thin_out_a_dear_one),
    TEST(only_what_is_binding_moves_a_price),
    TEST(booking_and_backing_out_costs_the_deposit),
    TEST(a_change_pays_the_current_price_only_for_what_it_adds),
    TEST(tatonnement_learns_from_each_slot_for_the_next_cycle),
    TEST(quantity_tatonnement_moves_the_supply_towards_the_demand),
    TEST(prices_and_charges_agree_with_a_model),
    CU_TEST_INFO_NULL,
};
