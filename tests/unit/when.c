#include <stdlib.h>
#include <time.h>

#include "cli/when.h"
#include "tests/unit/harness.h"

/* Rules in full, so that no zone files are needed. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define LORD_HOWE "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"

/* Now is Saturday, 27 March 2027, at 13:00 in Berlin; its clocks go forward that night. */
static wsag_error_t *parse(const char **moment, const char *zone, const char *text)
{
    apr_time_t now;
    WSAG_TRY(wsag_time_parse(&now, "2027-03-27T12:00:00Z"));
    setenv("TZ", zone, 1);
    return wsag_when_parse(moment, text, now, test_pool);
}

static void spellings_give_the_time_meant(void)
{
    static const char *const cases[][2] = {
        {"now", "PT0S"},
        {"2h", "PT2H"},
        {" In 90 minutes ", "PT1H30M"},
        {"+1d", "P1D"},
        {"now + 5m", "PT5M"},
        {"PT10S", "PT10S"},
        {"17:30", "2027-03-27T16:30:00Z"},
        {"at 5:30 PM", "2027-03-27T16:30:00Z"},
        {"9am", "2027-03-28T07:00:00Z"},
        {"12am", "2027-03-27T23:00:00Z"},
        {"12:30 UTC", "2027-03-27T12:30:00Z"},
        {"today 09:00", "2027-03-27T08:00:00Z"},
        {"tomorrow", "2027-03-27T23:00:00Z"},
        {"tomorrow 09:00", "2027-03-28T07:00:00Z"},
        {"Tomorrow at noon", "2027-03-28T10:00:00Z"},
        {"9:00 tomorrow", "2027-03-28T07:00:00Z"},
        {"fri 5pm", "2027-04-02T15:00:00Z"},
        {"Saturday 14:00", "2027-03-27T13:00:00Z"},
        {"saturday 12:00", "2027-04-03T10:00:00Z"},
        {"2027-03-01", "2027-02-28T23:00:00Z"},
        {"2027-03-01 14:00", "2027-03-01T13:00:00Z"},
        {"2027/3/1 14:00:05", "2027-03-01T13:00:05Z"},
        {"1.3.2027 14:00", "2027-03-01T13:00:00Z"},
        {"1 March 2027 2pm", "2027-03-01T13:00:00Z"},
        {"Mar 1, 2027, 14:00", "2027-03-01T13:00:00Z"},
        {"Mon, 01 Mar 2027 14:00:00 +0200", "2027-03-01T12:00:00Z"},
        {"2027-03-01t14:00z", "2027-03-01T14:00:00Z"},
        {"2027-03-01T14:00:00.25-05:30", "2027-03-01T19:30:00.25Z"},
        {"2027-07-01 14:00 UTC+2", "2027-07-01T12:00:00Z"},
        {"2027-10-31 02:30 +02:00", "2027-10-31T00:30:00Z"},
        {"2027-10-31 03:00", "2027-10-31T02:00:00Z"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const char *moment = NULL;
        ASSERT_OK(parse(&moment, BERLIN, cases[i][0]));
        ASSERT_TEXT(moment, cases[i][1]);
    }
}

static void refusals_name_the_cause(void)
{
    static const char *const cases[][2] = {
        {"", "expected a time"},
        {"5", "expected a time"},
        {"25:00", "expected a time"},
        {"tomorrow at", "expected a time"},
        {"14:30.5", "expected a time"},
        {"in 5", "with units"},
        {"2027-02-29 10:00", "no day 29"},
        {"tue 2027-03-01", "another day of the week"},
        {"03/01/2027", "order of day and month"},
        {"14:00 EST", "'EST' is not a zone"},
        {"1970-01-01 00:00", "outside the years"},
        {"tomorrow 02:30", "skip it at a daylight-saving change"},
        {"2027-10-31 02:30", "add +02:00 for the first or +01:00 for the second"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const char *moment;
        ASSERT_FAILS(parse(&moment, BERLIN, cases[i][0]), WSAG_ERR_INVALID, cases[i][1]);
    }
}

static const char *on_the_clock(time_t instant)
{
    struct tm fields;
    char text[40];
    strftime(text, sizeof text, "%F %T", localtime_r(&instant, &fields));
    return apr_pstrdup(test_pool, text);
}

static void a_year_of_clock_readings_reads_back(void)
{
    static const struct {
        const char *zone;
        time_t shift;
    } zones[] = {{BERLIN, 3600}, {LORD_HOWE, 1800}};
    for (size_t i = 0; i < WSAG_COUNT(zones); i++) {
        setenv("TZ", zones[i].zone, 1);
        tzset();
        int repeats = 0;
        for (time_t at = 1800000000; at < 1832000000; at += 1 + (time_t)test_random(3000)) {
            const char *text = on_the_clock(at), *moment = NULL;
            wsag_error_t *err = parse(&moment, zones[i].zone, text);
            if (wsag_same(text, on_the_clock(at - zones[i].shift)) ||
                wsag_same(text, on_the_clock(at + zones[i].shift))) {
                ASSERT_FAILS(err, WSAG_ERR_INVALID, "happens twice");
                repeats++;
            } else {
                ASSERT_OK(err);
                ASSERT_TEXT(moment, wsag_time_format(at * WSAG_SECOND, test_pool));
            }
        }
        CU_ASSERT(repeats > 0);
    }
}

static void a_time_alone_counts_from_a_start_or_back_from_now(void)
{
    static const char *const cases[][3] = {
        {"16:00", "2027-03-30T16:00:00Z", "2027-03-26T16:00:00Z"},
        {"11:00", "2027-03-31T11:00:00Z", "2027-03-27T11:00:00Z"},
        {"mon 9:00", "2027-04-05T09:00:00Z", "2027-03-22T09:00:00Z"},
        {"today 9:00", "2027-03-27T09:00:00Z", "2027-03-27T09:00:00Z"},
    };
    const char *moment;
    apr_time_t now, time;
    setenv("TZ", "UTC", 1);
    ASSERT_OK(wsag_time_parse(&now, "2027-03-27T12:00:00Z"));
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        ASSERT_OK(wsag_when_parse_after(&moment, cases[i][0], now, now + 3 * WSAG_DAY, test_pool));
        ASSERT_TEXT(moment, cases[i][1]);
        ASSERT_OK(wsag_when_parse_past(&time, cases[i][0], now, test_pool));
        ASSERT_TEXT(wsag_time_format(time, test_pool), cases[i][2]);
    }
    ASSERT_OK(wsag_when_parse_past(&time, "5 minutes ago", now, test_pool));
    CU_ASSERT_EQUAL(time, now - 5 * WSAG_MINUTE);
    ASSERT_FAILS(wsag_when_parse_past(&time, "9999 weeks ago", now, test_pool), WSAG_ERR_INVALID,
                 "is before 1970");
}

CU_TestInfo tests[] = {
    TEST(a_time_alone_counts_from_a_start_or_back_from_now),
    TEST(spellings_give_the_time_meant),
    TEST(refusals_name_the_cause),
    TEST(a_year_of_clock_readings_reads_back),
    CU_TEST_INFO_NULL,
};
