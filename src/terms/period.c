/* ICU knows the zones, since the C library can only use the one that the whole process shares. */
#include "terms/period.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include <apr_lib.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#include "base/library.h"

enum {
    LONGEST_ZONE = 64,
    MOST_MONTHS = 12000,
    FIRST_MONDAY = 4, /* in days since 1970 */
};

#define AVERAGE_MONTH (2629746 * WSAG_SECOND)

#define ICU_FUNCTIONS(X)                                                                           \
    X(ucal_open) X(ucal_close) X(ucal_get) X(ucal_setMillis) X(ucal_getCanonicalTimeZoneID)
/* ICU's headers add its version to each name, which this further step lets them do. */
#define VERSIONED_NAME(function) WSAG_LIBRARY_NAME(function)

static struct {
    ICU_FUNCTIONS(WSAG_LIBRARY_POINTER)
} icu;
static wsag_error_t *icu_failure;

static void load_icu_once(void)
{
    static const char *const names[] = {ICU_FUNCTIONS(VERSIONED_NAME) NULL};
    icu_failure = wsag_library_load(&icu, "libicui18n.so." U_ICU_VERSION_SHORT, names);
}

static bool has_icu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_icu_once);
    return !icu_failure;
}

static int64_t take_count(const char **cursor, char letter)
{
    char *end;
    int64_t count = strtoll(*cursor, &end, 10);
    if (!apr_isdigit(**cursor) || *end != letter)
        return 0;
    *cursor = end + 1;
    return WSAG_MIN(count, MOST_MONTHS + 1);
}

wsag_error_t *wsag_period_parse(wsag_periods_t *period, const char *text)
{
    const char *rest = text + (*text == 'P');
    int64_t months = 12 * take_count(&rest, 'Y');
    months += take_count(&rest, 'M');
    if (months) {
        *period = (wsag_periods_t){WSAG_PERIOD_MONTHS, months};
        if (months <= MOST_MONTHS && !strpbrk(rest, "123456789"))
            return NULL;
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a whole number of months up to %d",
                           text, MOST_MONTHS);
    }
    *period = (wsag_periods_t){WSAG_PERIOD_SPAN, 0};
    WSAG_TRY(wsag_duration_parse(&period->count, text));
    if (!period->count)
        return wsag_errorf(WSAG_ERR_INVALID, "the TimeInterval has no length");
    if (period->count % WSAG_DAY == 0 && !strpbrk(strchrnul(text, 'T'), "123456789"))
        *period = (wsag_periods_t){WSAG_PERIOD_DAYS, period->count / WSAG_DAY};
    return NULL;
}

bool wsag_period_named(wsag_periods_t *period, const char *word)
{
    static const struct {
        const char *word;
        wsag_periods_t period;
    } named[] = {{"day", {WSAG_PERIOD_DAYS, 1}},
                 {"week", {WSAG_PERIOD_DAYS, 7}},
                 {"month", {WSAG_PERIOD_MONTHS, 1}},
                 {"agreement", {WSAG_PERIOD_AGREEMENT, 1}}};
    for (size_t i = 0; i < WSAG_COUNT(named); i++) {
        if (strcasecmp(word, named[i].word) == 0) {
            *period = named[i].period;
            return true;
        }
    }
    return false;
}

apr_interval_time_t wsag_period_length(wsag_periods_t period)
{
    static const apr_interval_time_t units[] = {[WSAG_PERIOD_SPAN] = 1,
                                                [WSAG_PERIOD_DAYS] = WSAG_DAY,
                                                [WSAG_PERIOD_MONTHS] = AVERAGE_MONTH,
                                                [WSAG_PERIOD_AGREEMENT] = WSAG_NEVER};
    return period.count * units[period.unit];
}

wsag_error_t *wsag_zone_check(const char *zone)
{
    if (!has_icu())
        return wsag_errorf(icu_failure->code, "%s", icu_failure->message);
    UChar name[LONGEST_ZONE], canonical[LONGEST_ZONE];
    UErrorCode status = U_ZERO_ERROR;
    UBool is_known = false;
    int32_t size = 0;
    u_strFromUTF8(name, LONGEST_ZONE - 1, &size, zone, -1, &status);
    icu.ucal_getCanonicalTimeZoneID(name, size, canonical, LONGEST_ZONE, &is_known, &status);
    if (U_SUCCESS(status) && is_known)
        return NULL;
    return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a time zone like UTC or Europe/Berlin",
                       zone);
}

static UCalendar *open_zone(const char *zone)
{
    UChar name[LONGEST_ZONE];
    UErrorCode status = U_ZERO_ERROR;
    UCalendar *calendar =
        has_icu() ? icu.ucal_open(u_uastrcpy(name, zone), -1, "", UCAL_GREGORIAN, &status) : NULL;
    if (!calendar) /* the name was checked, so memory has run out */
        abort();
    return calendar;
}

static apr_interval_time_t offset_at(UCalendar *calendar, apr_time_t time)
{
    if (!calendar)
        return 0;
    UErrorCode status = U_ZERO_ERROR;
    int64_t milliseconds = time / 1000;
    icu.ucal_setMillis(calendar, (UDate)milliseconds, &status);
    return INT64_C(1000) * (icu.ucal_get(calendar, UCAL_ZONE_OFFSET, &status) +
                            icu.ucal_get(calendar, UCAL_DST_OFFSET, &status));
}

static int64_t round_down(int64_t value, int64_t origin, int64_t step)
{
    return value - ((value - origin) % step + step) % step;
}

/* The day or month that holds `time`, counted from 1970. */
static int64_t number_of(UCalendar *calendar, wsag_period_unit_t unit, apr_time_t time)
{
    apr_time_t midnight = round_down(time + offset_at(calendar, time), 0, WSAG_DAY);
    if (unit == WSAG_PERIOD_DAYS)
        return midnight / WSAG_DAY;
    time_t seconds = apr_time_sec(midnight);
    struct tm fields;
    gmtime_r(&seconds, &fields);
    return (fields.tm_year - 70) * 12 + fields.tm_mon;
}

/* Where the clocks skip midnight a day begins at the change, and where they repeat it at the first.
 */
static apr_time_t instant_of(UCalendar *calendar, apr_time_t wall)
{
    apr_interval_time_t before = offset_at(calendar, wall - WSAG_DAY);
    apr_interval_time_t after = offset_at(calendar, wall + WSAG_DAY);
    bool has_changed =
        offset_at(calendar, wall - before) != before && offset_at(calendar, wall - after) == after;
    return wall - (has_changed ? after : before);
}

apr_time_t wsag_zone_instant(const char *zone, apr_time_t wall)
{
    UCalendar *calendar = open_zone(zone);
    apr_time_t instant = instant_of(calendar, wall);
    icu.ucal_close(calendar);
    return instant;
}

static apr_time_t start_of(UCalendar *calendar, wsag_period_unit_t unit, int64_t number)
{
    struct tm fields = {.tm_year = 70, .tm_mon = (int)number, .tm_mday = 1};
    return instant_of(calendar,
                      unit == WSAG_PERIOD_DAYS ? number * WSAG_DAY : timegm(&fields) * WSAG_SECOND);
}

static void find_in_calendar(apr_time_t *from, apr_time_t *until, wsag_periods_t period,
                             apr_time_t time, apr_time_t origin, UCalendar *calendar)
{
    bool is_weeks = period.unit == WSAG_PERIOD_DAYS && period.count % 7 == 0;
    int64_t first = number_of(calendar, period.unit, origin);
    int64_t number =
        round_down(number_of(calendar, period.unit, time),
                   is_weeks ? round_down(first, FIRST_MONDAY, 7) : first, period.count);
    do { /* twice where the clocks went back across midnight */
        *from = start_of(calendar, period.unit, number);
        number += period.count;
        *until = start_of(calendar, period.unit, number);
    } while (*until <= time);
}

void wsag_period_around(apr_time_t *from, apr_time_t *until, wsag_periods_t period, apr_time_t time,
                        apr_time_t origin, const char *zone)
{
    if (period.unit == WSAG_PERIOD_AGREEMENT) {
        *from = 0;
        *until = WSAG_NEVER;
    } else if (period.unit == WSAG_PERIOD_SPAN) {
        *from = round_down(time, origin, period.count);
        *until = *from + period.count;
    } else {
        UCalendar *calendar = zone ? open_zone(zone) : NULL;
        find_in_calendar(from, until, period, time, origin, calendar);
        if (calendar)
            icu.ucal_close(calendar);
    }
}
