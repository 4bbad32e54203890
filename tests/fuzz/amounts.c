/* Times and amounts, in the spellings of documents, settings, the command line and spreadsheets.
 * Every reader gets the whole input, and what it accepts must survive being printed. */
#include <stdlib.h>

#include "base/credit.h"
#include "base/demand.h"
#include "base/rate.h"
#include "base/size.h"
#include "cli/cells.h"
#include "cli/when.h"
#include "dialects/times.h"
#include "terms/period.h"
#include "terms/value.h"
#include "tests/fuzz/fuzz.h"

#define ZONE "America/Sao_Paulo" /* whose clocks changed at midnight */

typedef wsag_error_t *parse_fn(int64_t *value, const char *text);
typedef const char *format_fn(int64_t value, apr_pool_t *pool);

static void require_exact(int64_t value, format_fn *format, parse_fn *parse)
{
    int64_t again = -1;
    REQUIRE_OK(parse(&again, format(value, fuzz_pool)));
    REQUIRE(again == value);
}

/* These are printed to a tenth of a unit. */
static void require_near(int64_t value, format_fn *format, parse_fn *parse)
{
    int64_t again = -1;
    REQUIRE(value > 0);
    REQUIRE_OK(parse(&again, format(value, fuzz_pool)));
    REQUIRE(llabs(again - value) <= value / 19 + 1);
}

static wsag_error_t *parse_typed_time(apr_time_t *time, const char *text)
{
    const char *moment;
    WSAG_TRY(wsag_when_parse(&moment, text, FUZZ_NOW, fuzz_pool));
    return wsag_time_parse(time, moment);
}

static void require_time(apr_time_t time)
{
    require_exact(time, wsag_time_format, wsag_time_parse);
    if (wsag_when_wall(time) / WSAG_SECOND < 253402300800) /* a year of four digits */
        require_exact(time, wsag_when_exact, parse_typed_time);
}

static void require_length(apr_interval_time_t length)
{
    REQUIRE(length >= 0);
    require_exact(length, wsag_duration_format, wsag_duration_parse);
    require_exact(length, wsag_span_format, wsag_span_parse);
}

static void read_times(const char *text)
{
    int64_t value;
    const char *moment;
    if (ACCEPTS(wsag_time_parse(&value, text)))
        require_time(value);
    if (ACCEPTS(wsag_duration_parse(&value, text)))
        require_length(value);
    if (ACCEPTS(wsag_span_parse(&value, text)))
        require_length(value);
    if (ACCEPTS(wsag_when_parse(&moment, text, FUZZ_NOW, fuzz_pool))) {
        REQUIRE_OK(wsag_moment_parse(&value, moment, FUZZ_NOW));
        require_time(value);
    }
    if (ACCEPTS(wsag_when_parse_past(&value, text, FUZZ_NOW, fuzz_pool)))
        require_time(value);
    wsag_when_localize(text, fuzz_pool);
}

static void read_periods(const char *text)
{
    wsag_periods_t period;
    wsag_foreign_time_t time;
    apr_time_t from, until;
    ACCEPTS(wsag_foreign_time_read(&time, text, ZONE, fuzz_pool));
    ACCEPTS(wsag_zone_check(text));
    const char *standard = wsag_foreign_period_read(text, fuzz_pool);
    if (!ACCEPTS(wsag_period_parse(&period, standard ? standard : text)))
        return;
    REQUIRE(wsag_period_length(period) > 0);
    wsag_period_around(&from, &until, period, FUZZ_NOW, FUZZ_NOW / 2, ZONE);
    REQUIRE(from <= FUZZ_NOW && FUZZ_NOW < until);
}

static void read_amounts(const char *text)
{
    int64_t value;
    wsag_number_t number, again;
    if (ACCEPTS(wsag_credit_parse(&value, text)))
        require_exact(value, wsag_money_format, wsag_money_parse);
    if (ACCEPTS(wsag_share_parse(&value, text, fuzz_pool)))
        REQUIRE(value >= 0 && value <= WSAG_HUNDRED_PERCENT);
    if (ACCEPTS(wsag_size_parse(&value, text)))
        require_near(value, wsag_size_format, wsag_size_parse);
    if (ACCEPTS(wsag_rate_parse(&value, text)))
        require_near(value, wsag_rate_format, wsag_rate_parse);
    if (ACCEPTS(wsag_amount_parse(&value, WSAG_RESOURCE_CPUS, text)))
        REQUIRE(value == strtoll(text, NULL, 10));
    if (ACCEPTS(wsag_number_parse(&number, text))) {
        REQUIRE_OK(wsag_number_parse(&again, wsag_number_format(number, fuzz_pool)));
        REQUIRE(wsag_number_compare(again, number) == 0);
    }
}

static void read_cell(const char *text)
{
    wsag_habits_t habits = {0};
    const char *value;
    apr_time_t time;
    wsag_habits_learn_value(&habits, text);
    wsag_habits_learn_time(&habits, text);
    ACCEPTS(wsag_cell_value(&value, text, &habits, fuzz_pool));
    if (ACCEPTS(wsag_cell_time(&time, text, &habits, fuzz_pool)))
        require_time(time);
}

void fuzz_amounts(const char *input, WSAG_UNUSED size_t size)
{
    read_times(input);
    read_periods(input);
    read_amounts(input);
    read_cell(input);
}
