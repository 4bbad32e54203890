#include "monitor/window.h"
#include "tests/unit/promises.h"

#define MINUTES(count) (MADE + (count)*WSAG_MINUTE)
#define DAYS(count) (MADE + (count)*WSAG_DAY)
#define PENALTY_EVERY(length, amount) PAYMENT("wsag:Penalty", EVERY(length), amount)
#define REMEDY(attributes) TAG("wsag:CustomBusinessValue", "<wt:Remedy " attributes "/>")
#define ASSERT_OUTCOME(keeper, outcome) ASSERT_TEXT(keeper_outcome(keeper, 0), outcome)

static keeper_t *watch(const char *guarantees)
{
    return keeper_of(test_contract(apr_pstrcat(test_pool, X_Y_AND_M, guarantees, NULL)));
}

/* A value of x for each digit, `gap` apart. */
static keeper_t *play(const char *guarantees, const char *digits, apr_interval_time_t gap)
{
    keeper_t *keeper = watch(guarantees);
    for (int i = 0; digits[i]; i++)
        keeper_send(keeper, MADE + i * gap, apr_psprintf(test_pool, "x=%c", digits[i]));
    return keeper;
}

static const char *describe(const keeper_t *keeper)
{
    return wsag_monitor_describe(keeper->monitor, 0, test_pool);
}

static void intervals_counts_and_caps(void)
{
    static const char *const cases[][3] = {
        {PROMISE("x lt 1", PENALTY("2.75")), "10110", "Fulfilled 8.25"},
        {PROMISE("x lt 1", PAYMENT("wsag:Penalty", TAG("wsag:Count", "3"), "5")), "111000010",
         "Fulfilled 10.00"},
        {PROMISE("x lt 1", PENALTY_EVERY("PT5M", "5")), "10101000001", "Violated 10.00"},
        {PROMISE("x lt 1", PENALTY_EVERY("PT1H", "x")), "372", "Violated 7.00"},
        {PROMISE("x lt 1", PENALTY("4") ASSESSED(TAG("wt:Cap", "10"))), "1111", "Violated 10.00"},
        {PROMISE("x lt 1", PENALTY("2") PENALTY_EVERY("PT5M", "violations ge 3 ? 9 : 0")),
         "1110011", "Violated 13.00"},
        {PROMISE("x lt 1", PENALTY("4") PENALTY_EVERY("PT5M", "9")), "1111", "Violated 16.00"},
        {PROMISE("breaches(x lt 1 over 3m) lt 2", PENALTY("1")), "100100110", "Violated 2.00"},
        {PROMISE("x lt 1", REWARD(EVERY("PT2M"), "1") REWARD(EVERY("PT4M"), "5")
                               ASSESSED(TAG("wt:Cap", "99"))),
         "000001000", "Fulfilled 6.00"},
        {PROMISE("x lt 1", PENALTY_EVERY("PT1H", "5") REMEDY("Amount='1'")
                               REMEDY("Count='2' Within='PT2M' Amount='10'")),
         "10111", "Violated 29.00"},
        {PROMISE("x lt 1", REMEDY("Amount='4'") ASSESSED(TAG("wt:Cap", "6"))), "110",
         "Fulfilled 6.00"},
        {PROMISE("1 / x lt 0", PENALTY("1")), "10", "NotDetermined 1.00"},
        {PROMISE("x lt 1", PENALTY("9e12")), "11", "Violated 9000000000000.00"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        ASSERT_OUTCOME(play(cases[i][0], cases[i][1], WSAG_MINUTE), cases[i][2]);
}

static void samples_of_one_instant_are_judged_together(void)
{
    keeper_t *keeper =
        watch(PROMISE("x ge 50% of y", PENALTY("1")) PROMISE("x / 0 gt 1", PENALTY("1")));
    keeper_send(keeper, MINUTES(1), "x=256 y=512");
    keeper_send(keeper, MINUTES(2), "y=1024 x=512");
    ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
    keeper_send(keeper, MINUTES(3), "y=1026 x=512");
    ASSERT_OUTCOME(keeper, "Violated 1.00");
    ASSERT_TEXT(keeper_outcome(keeper, 1), "NotDetermined 0.00");
}

static void the_offer_earns_nothing_beside_a_measurement(void)
{
    static const char *const cases[][3] = {
        {"x ge 5 and replicas ge 2", "9", "Violated 0.00"},
        {"x ge 5 and replicas ge 2", "1", "Violated 1.00"},
        {"x ge 5 or replicas ge 2", "1", "Violated 1.00"},
        {"min(x, replicas) ge 2", "9", "Violated 0.00"},
        {"x ge 5 ? replicas ge 2 : true", "9", "Violated 0.00"},
        {"x ge 5 ? false : true", "9", "Violated 1.00"},
        {"ratio(x ge 5 and replicas ge 2 over 1h) ge 99%", "99", "Violated 0.00"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const char *terms = apr_psprintf(test_pool,
                                         TERM(TAG("x:N", "1"))
                                             PROPERTIES("s", VARIABLE("replicas", "int", ".//x:N"))
                                                 PROMISE("%s", PENALTY("1")),
                                         cases[i][0]);
        ASSERT_OUTCOME(play(terms, cases[i][1], WSAG_MINUTE), cases[i][2]);
    }
}

static void a_vanished_measurement_is_visibly_stale(void)
{
    keeper_t *keeper = watch(PROMISE("x lt y", PENALTY("1")));
    CU_ASSERT_EQUAL(wsag_monitor_due(keeper->monitor), WSAG_NEVER);
    keeper_send(keeper, MINUTES(0), "x=1 y=2");
    keeper_send(keeper, MINUTES(60), "x=1");
    ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
    keeper_wait(keeper, MINUTES(61));
    keeper_send(keeper, MINUTES(62), "x=3");
    ASSERT_OUTCOME(keeper, "NotDetermined 0.00");
    ASSERT_TEXT(describe(keeper), "stale: no sample of y since 2030-01-01T00:00:00Z");
    CU_ASSERT_EQUAL(wsag_monitor_due(keeper->monitor), WSAG_NEVER);
    keeper_send(keeper, MINUTES(63), "y=4");
    ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
}

static void impossible_values_are_refused(void)
{
    static const char *const cases[][3] = {
        {"share", "100.5", "share: '100.5' is not possible, since share in [0, 100]"},
        {"share", "NaN", "share: 'NaN' is not a finite number"},
        {"n", "1.5", "n: '1.5' is not a value of the type unsignedInt"},
        {"N", "-1", "n: '-1' is not a value"},
        {"lag", "soon", "lag: "},
        {"z", "1", "unknown measurement 'z'; the agreement has share, n, lag"},
    };
    keeper_t *keeper = keeper_of(
        test_contract(PROPERTIES("s", MEASURED("share", "decimal") MEASURED("n", "xs:unsignedInt")
                                          MEASURED("lag", "duration"))
                          TERM(TAG("wt:Monitoring",
                                   MEASUREMENT("share", TAG("wt:Possible", "share in [0, 100]"))))
                              PROMISE("sum(lag over 1h) == 1.75s", "")));
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        ASSERT_FAILS(wsag_monitor_read(&(wsag_sample_t){.text = cases[i][1]}, keeper->monitor,
                                       cases[i][0], test_pool),
                     WSAG_ERR_INVALID, cases[i][2]);
    keeper_send(keeper, MINUTES(1), "lag=250ms");
    keeper_send(keeper, MINUTES(2), "lag=0.5");
    keeper_send(keeper, MINUTES(3), "lag=PT1S");
    ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
}

#define DAILY(settings)                                                                            \
    PROMISE("ratio(x lt 1 over day) ge 99%",                                                       \
            PENALTY("tiers(ratio(x lt 1 over day), lt 50%: 9, lt 99%: 2)") ASSESSED(settings))

static void empty_and_sparse_windows(void)
{
    static const char *const cases[][3] = {
        {DAILY(""), "", "NotDetermined 0.00"},
        {DAILY(TAG("wt:StaleAfter", "P9D")), "1", "Violated 9.00"},
        {DAILY(TAG("wt:MinSamples", "2")), "1", "NotDetermined 0.00"},
        {DAILY(TAG("wt:Missing", "Fulfilled") TAG("wt:MinSamples", "2")), "1", "Fulfilled 0.00"},
        {DAILY(TAG("wt:Missing", "Violated")), "", "Violated 18.00"},
        {DAILY(TAG("wt:Missing", "Violated")), "0", "Violated 9.00"},
        {PROMISE("x lt 1", PENALTY("1") ASSESSED(TAG("wt:Missing", "Violated"))), "0",
         "Violated 59.00"},
        {PROMISE("x lt 1", PENALTY_EVERY("P1D", "1") ASSESSED(TAG("wt:Missing", "Violated")
                                                                  TAG("wt:StaleAfter", "PT1S"))),
         "", "Violated 3.00"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        keeper_t *keeper = play(cases[i][0], cases[i][1], WSAG_MINUTE);
        keeper_wait(keeper, DAYS(2) + 12 * WSAG_HOUR);
        ASSERT_OUTCOME(keeper, cases[i][2]);
        CU_ASSERT_EQUAL(keeper_count(keeper, WSAG_FOUND_WARNING), 0);
    }
}

static void catching_up_is_bounded(void)
{
    keeper_t *keeper =
        watch(PROMISE("x lt 1", PENALTY("1") ASSESSED(TAG("wt:Missing", "Violated")
                                                          TAG("wt:StaleAfter", "PT1S"))));
    keeper_feed(keeper, DAYS(3650));
    ASSERT_OUTCOME(keeper, "Violated 1000.00");
    CU_ASSERT_EQUAL(wsag_monitor_due(keeper->monitor), WSAG_NEVER);
}

static void maintenance_accrues_nothing(void)
{
    keeper_t *keeper = watch(GUARANTEE("Provider", "not m", "max(x over 1h) lt 1",
                                       PENALTY("1") ASSESSED(TAG("wt:Missing", "Violated"))));
    keeper_send(keeper, MINUTES(1), "x=0");
    keeper_send(keeper, MINUTES(2), "m=true x=1");
    keeper_wait(keeper, MINUTES(600));
    keeper_send(keeper, MINUTES(600), "x=1");
    ASSERT_OUTCOME(keeper, "NotDetermined 0.00");
    keeper_send(keeper, MINUTES(601), "m=false");
    keeper_send(keeper, MINUTES(602), "x=0");
    ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
}

static void calendars_have_short_months_and_daylight_saving(void)
{
    static const char *const cases[][5] = {
        {"P1M", NULL, "2028-02-29T23:59:59Z", "2028-02-01T00:00:00Z", "29d"},
        {"P1M", "Europe/Berlin", "2027-02-28T23:00:00Z", "2027-02-28T23:00:00Z", "30d23h"},
        {"P1D", "Europe/Berlin", "2027-10-31T22:59:59Z", "2027-10-30T22:00:00Z", "1d1h"},
        {"P7D", "America/New_York", "2027-03-14T12:00:00Z", "2027-03-08T05:00:00Z", "6d23h"},
        {"P1D", "America/Havana", "2027-03-14T12:00:00Z", "2027-03-14T05:00:00Z", "23h"},
        {"P1D", "America/Havana", "2027-11-07T12:00:00Z", "2027-11-07T04:00:00Z", "1d1h"},
        {"P1D", "Asia/Kolkata", "2027-06-01T18:30:00Z", "2027-06-01T18:30:00Z", "1d"},
        {"PT24H", "Europe/Berlin", "2030-03-31T12:00:00Z", "2030-03-31T00:00:00Z", "1d"},
        {"P0.25D", "Europe/Berlin", "2030-03-31T13:00:00Z", "2030-03-31T12:00:00Z", "6h"},
        {"P1.5D", "UTC", "1970-01-02T13:00:00Z", "1970-01-02T12:00:00Z", "1d12h"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        wsag_periods_t period;
        apr_time_t time, from, until;
        ASSERT_OK(wsag_period_parse(&period, cases[i][0]));
        ASSERT_OK(wsag_time_parse(&time, cases[i][2]));
        wsag_period_around(&from, &until, period, time, MADE, cases[i][1]);
        ASSERT_TEXT(wsag_time_format(from, test_pool), cases[i][3]);
        ASSERT_TEXT(wsag_span_format(until - from, test_pool), cases[i][4]);
    }
    keeper_t *keeper = play(DAILY(TAG("wt:TimeZone", "Asia/Tokyo")), "11", WSAG_HOUR);
    keeper_wait(keeper, DAYS(1));
    CU_ASSERT_EQUAL(keeper_last(keeper, WSAG_FOUND_VIOLATION)->at, MADE + 15 * WSAG_HOUR);
}

static void late_samples_count_until_the_window_closes(void)
{
    keeper_t *keeper = play(DAILY(""), "00", 23 * WSAG_HOUR);
    keeper_send(keeper, DAYS(1) + WSAG_MINUTE, "x=0");
    keeper_add(keeper, MINUTES(5), "x", "1");
    CU_ASSERT_EQUAL(keeper_feed(keeper, DAYS(1) + 2 * WSAG_MINUTE), 0);
    keeper_wait(keeper, DAYS(1) + 5 * WSAG_MINUTE);
    ASSERT_OUTCOME(keeper, "Violated 2.00");
    keeper_add(keeper, MINUTES(6), "x", "1");
    keeper_add(keeper, MINUTES(7), "x", "1");
    CU_ASSERT_EQUAL(keeper_feed(keeper, DAYS(1) + 6 * WSAG_MINUTE), 2);
    keeper_finish(keeper, DAYS(1) + 7 * WSAG_MINUTE, NULL);
    ASSERT_OUTCOME(keeper, "Fulfilled 2.00");
    CU_ASSERT_EQUAL(keeper->history_reads, 0);
}

static void timers_do_not_make_a_history_late(void)
{
    keeper_t *keeper =
        play(DAILY(TAG("wt:MinSamples", "3")) PROMISE("x lt 1", PENALTY("1")), "0", 1);
    keeper_wait(keeper, DAYS(30));
    for (int i = 1; i <= 5; i++) {
        keeper_add(keeper, MINUTES(i), "x", i < 3 ? "0" : "1");
        CU_ASSERT_EQUAL(keeper_feed(keeper, DAYS(30) + i * WSAG_SECOND), 0);
        keeper_wait(keeper, DAYS(30) + (i + 1) * WSAG_SECOND);
    }
    keeper_wait(keeper, DAYS(31));
    ASSERT_SAYS(keeper_last(keeper, WSAG_FOUND_VIOLATION)->explanation,
                "6 samples (3 true, 3 false)");
    ASSERT_OUTCOME(keeper, "NotDetermined 2.00");
    ASSERT_TEXT(keeper_outcome(keeper, 1), "NotDetermined 3.00");
}

static void a_rolling_window_warns_once_an_episode(void)
{
    const char *terms = PROMISE("breaches(x lt 1 over 6m) le 2", "");
    CU_ASSERT_EQUAL(keeper_count(play(terms, "10000001", WSAG_MINUTE), WSAG_FOUND_WARNING), 0);
    CU_ASSERT_EQUAL(keeper_count(play(terms, "1000100010001", WSAG_MINUTE), WSAG_FOUND_WARNING), 1);
    CU_ASSERT_EQUAL(keeper_count(play(terms, "1100000011", WSAG_MINUTE), WSAG_FOUND_WARNING), 2);
}

static void a_month_of_the_stock_template(void)
{
    keeper_t *keeper =
        keeper_of(test_default_contract(test_source_path("templates/availability.xml")));
    CU_ASSERT_EQUAL(keeper->contract->most_cost, 100 * WSAG_MONEY_UNIT);
    for (int minute = 0; minute < 31 * 24 * 60; minute++) {
        bool down = minute == 3 || (minute >= 9000 && minute < 9089) || minute / 100 == 300;
        if (minute == 30000 || minute == 30100)
            keeper_add(keeper, MINUTES(minute), "maintenance", minute == 30000 ? "true" : "false");
        keeper_add(keeper, MINUTES(minute), "up", down ? "0" : "1");
        keeper_feed(keeper, MINUTES(minute));
        if (minute == 100) {
            ASSERT_OUTCOME(keeper, "Fulfilled 0.00");
            ASSERT_SAYS(describe(keeper),
                        "98% of the error budget is left (1 bad of 44.6 allowed)");
            CU_ASSERT_EQUAL(keeper_count(keeper, WSAG_FOUND_WARNING), 0);
        }
    }
    ASSERT_OUTCOME(keeper, "Violated 0.00");
    CU_ASSERT_EQUAL(keeper_count(keeper, WSAG_FOUND_WARNING), 3);
    CU_ASSERT(wsag_monitor_size(keeper->monitor) < 1536);
    keeper_reopen(keeper);
    keeper_finish(keeper, DAYS(31), NULL);
    ASSERT_OUTCOME(keeper, "Violated 10.00");
    const wsag_finding_t *violation = keeper_last(keeper, WSAG_FOUND_VIOLATION);
    ASSERT_SAYS(violation->explanation, "from 44540 samples (44450 true, 90 false)");
    CU_ASSERT(violation->from == MADE && violation->until == DAYS(31));
}

static void leaving_early_pays_only_what_the_rest_could_not_undo(void)
{
#define TIERED                                                                                     \
    "ratio(x lt 1 over day) ge 99%", "tiers(ratio(x lt 1 over day), lt 60%: 9, lt 99%: 2)"
    static const char *const cases[][6] = {
        /* objective, penalty, hourly samples; then as it ends by itself, the consumer, the provider
         */
        {"sum(x over agreement) ge 100", "5", "11", "Violated 5.00", "Violated 0.00",
         "Violated 5.00"},
        {"count(x over day) ge 20 and max(x over day) lt 5", "5", "11", "Violated 5.00",
         "Violated 0.00", "Violated 5.00"},
        {"count(x over day) ge 20 and max(x over day) lt 5", "5", "19", "Violated 5.00",
         "Violated 5.00", "Violated 5.00"},
        {"avg(x over day) lt 1", "5", "19", "Violated 5.00", "Violated 5.00", "Violated 5.00"},
        {TIERED, "01", "Violated 9.00", "Violated 2.00", "Violated 9.00"},
        {"ratio(x lt 1 over day) ge 90%", "5", "01", "Violated 5.00", "Fulfilled 0.00",
         "Violated 5.00"},
        {"ratio(x gt 0 over day) le 10%", "5", "01", "Violated 5.00", "Fulfilled 0.00",
         "Violated 5.00"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        for (int party = 0; party < 3; party++) {
            keeper_t *keeper = play(
                apr_psprintf(test_pool, PROMISE("%s", PENALTY("%s")), cases[i][0], cases[i][1]),
                cases[i][2], WSAG_HOUR);
            if (party)
                wsag_monitor_cut_short(keeper->monitor, party == 2, DAYS(30));
            keeper_finish(keeper, MINUTES(120), NULL);
            ASSERT_OUTCOME(keeper, cases[i][3 + party]);
        }
    }
}

static void a_late_sample_is_put_in_its_place(void)
{
    keeper_t *keeper = play(PROMISE("max(x over 10m) lt 7 and p50(x over 10m) ge 0", PENALTY("1")),
                            "3121", WSAG_MINUTE);
    keeper_add(keeper, MINUTES(1) + WSAG_SECOND, "x", "8");
    CU_ASSERT_EQUAL(keeper_feed(keeper, MINUTES(4)), 1);
    keeper_send(keeper, MINUTES(11), "x=0");
    ASSERT_OUTCOME(keeper, "Violated 1.00");
    keeper_send(keeper, MINUTES(11) + WSAG_SECOND, "x=0");
    ASSERT_OUTCOME(keeper, "Fulfilled 1.00");
    CU_ASSERT_EQUAL(keeper->history_reads, 0);
}

static void a_window_holds_the_latest_million(void)
{
    const wsag_aggregate_t least = {.statistic = WSAG_STATISTIC_MIN,
                                    .type = WSAG_TYPE_NUMBER,
                                    .window = {WSAG_PERIOD_SPAN, WSAG_DAY}};
    wsag_window_t window = {0};
    wsag_number_t value;
    for (int i = 1; i <= WSAG_WINDOW_MAX_SAMPLES + 7; i++)
        wsag_window_add(&window, &least, MADE + i, &(wsag_value_t){.number = {i, 1}}, false);
    CU_ASSERT(wsag_window_value(&value, &window, &least));
    ASSERT_TEXT(wsag_number_format(value, test_pool), "8");
    wsag_window_clear(&window);
}

static void a_monitor_outlives_an_offer_with_rules_of_its_own(void)
{
#define PLAN(value)                                                                                \
    PROPERTIES("s", MEASURED("plan", "string")) PROMISE("plan in {'a', '" value "'}", PENALTY("1"))
    const wsag_rules_t *rules;
    wsag_contract_t *contract;
    ASSERT_OK(wsag_rules_compile(&rules, test_document("Template", PLAN("b"), ""), test_pool));
    apr_pool_t *outer = test_pool, *brief = test_pool = wsag_pool_create(outer);
    ASSERT_OK(wsag_contract_read(&contract, rules, test_document("AgreementOffer", PLAN("c"), ""),
                                 MADE, DEFAULT_LENGTH, brief));
    test_pool = outer;
    keeper_t *keeper = keeper_of(contract);
    apr_pool_destroy(brief);
    keeper_send(keeper, MINUTES(1), "plan=b");
    keeper_send(keeper, MINUTES(2), "plan=c");
    ASSERT_OUTCOME(keeper, "Fulfilled 1.00");
}

static void saved_text_of_other_terms_is_refused(void)
{
    static const char *const texts[] = {"", "2;;", "1;", "1;;;", "1;;x"};
    const wsag_contract_t *contract = test_contract(X_Y_AND_M PROMISE("x lt 1", PENALTY("1")));
    for (size_t i = 0; i < WSAG_COUNT(texts); i++) {
        wsag_monitor_t *monitor;
        ASSERT_FAILS(wsag_monitor_create(&monitor, contract,
                                         &(wsag_monitor_options_t){.saved = texts[i]}, test_pool),
                     WSAG_ERR_INVALID, "does not fit");
    }
}

CU_TestInfo tests[] = {
    TEST(intervals_counts_and_caps),
    TEST(samples_of_one_instant_are_judged_together),
    TEST(the_offer_earns_nothing_beside_a_measurement),
    TEST(a_vanished_measurement_is_visibly_stale),
    TEST(impossible_values_are_refused),
    TEST(empty_and_sparse_windows),
    TEST(catching_up_is_bounded),
    TEST(maintenance_accrues_nothing),
    TEST(calendars_have_short_months_and_daylight_saving),
    TEST(late_samples_count_until_the_window_closes),
    TEST(timers_do_not_make_a_history_late),
    TEST(a_rolling_window_warns_once_an_episode),
    TEST(a_month_of_the_stock_template),
    TEST(leaving_early_pays_only_what_the_rest_could_not_undo),
    TEST(a_late_sample_is_put_in_its_place),
    TEST(a_window_holds_the_latest_million),
    TEST(a_monitor_outlives_an_offer_with_rules_of_its_own),
    TEST(saved_text_of_other_terms_is_refused),
    CU_TEST_INFO_NULL,
};
