#include "cli/when.h"

#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include <apr_lib.h>

#include "base/text.h"

enum {
    DAY = 24 * 60 * 60,
    UNSAID = -1
};

/* What was typed. A "wall" time is a reading of the clock, in seconds counted as if it were UTC. */
typedef struct reading_t {
    const char *at;
    time_t date;     /* the wall time of its midnight, or UNSAID */
    int days_ahead;  /* of today */
    int weekday;     /* or UNSAID */
    bool said_day;   /* in any of the three ways above */
    int time_of_day; /* seconds */
    apr_interval_time_t fraction;
    bool zoned;
    long offset; /* seconds east */
} reading_t;

static void move_to(reading_t *reading, const char *at)
{
    reading->at = at + strspn(at, " \t,");
}

static bool take_word(reading_t *reading, const char *word)
{
    size_t size = strlen(word);
    bool found = strncasecmp(reading->at, word, size) == 0 && !apr_isalpha(reading->at[size]);
    if (found)
        move_to(reading, reading->at + size);
    return found;
}

/* The first of `formats`, which end with NULL, that fits. */
static bool take_fields(struct tm *fields, reading_t *reading, const char *const *formats)
{
    for (; *formats; formats++) {
        *fields = (struct tm){.tm_year = 70};
        const char *end = strptime(reading->at, *formats, fields);
        if (end && fields->tm_year >= 70 && !apr_isdigit(*end)) {
            move_to(reading, end);
            return true;
        }
    }
    return false;
}

static wsag_error_t *take_day(reading_t *reading)
{
    static const char *const dates[] = {"%Y-%m-%d", "%Y/%m/%d",  "%d.%m.%Y", "%d %b %Y",
                                        "%b %d %Y", "%b %d, %Y", NULL};
    struct tm fields;
    if (take_fields(&fields, reading, (const char *[]){"%a", NULL}))
        reading->weekday = fields.tm_wday;
    if (take_fields(&fields, reading, dates)) {
        int day = fields.tm_mday;
        reading->date = timegm(&fields);
        if (fields.tm_mday != day)
            return wsag_errorf(WSAG_ERR_INVALID, "that month has no day %d", day);
        if (reading->weekday != UNSAID && reading->weekday != fields.tm_wday)
            return wsag_errorf(WSAG_ERR_INVALID, "that date is on another day of the week");
    }
    reading->said_day = reading->date != UNSAID || reading->weekday != UNSAID;
    if (!reading->said_day) {
        reading->days_ahead = take_word(reading, "tomorrow");
        reading->said_day = reading->days_ahead || take_word(reading, "today");
    }
    return NULL;
}

static bool take_time(reading_t *reading)
{
    static const char *const times[] = {"%I:%M:%S %p", "%I:%M %p", "%I %p",
                                        "%H:%M:%S",    "%H:%M",    NULL};
    struct tm fields = {.tm_hour = 12};
    const char *first = reading->at;
    if (!take_word(reading, "noon") && !take_fields(&fields, reading, times))
        return false;
    reading->time_of_day = (fields.tm_hour * 60 + fields.tm_min) * 60 + fields.tm_sec;
    bool said_seconds = memchr(first, ':', (size_t)(reading->at - first)) !=
                        memrchr(first, ':', (size_t)(reading->at - first));
    if (said_seconds && *reading->at == '.' && apr_isdigit(reading->at[1])) {
        const char *digit = reading->at + 1;
        for (int weight = 100000; apr_isdigit(*digit); digit++, weight /= 10)
            reading->fraction += (*digit - '0') * weight;
        move_to(reading, digit);
    }
    return true;
}

static void take_zone(reading_t *reading)
{
    static const char *const offsets[] = {"%H:%M", "%H%M", "%H", NULL};
    reading->zoned =
        take_word(reading, "utc") || take_word(reading, "gmt") || take_word(reading, "z");
    const char *sign = reading->at;
    if (*sign != '+' && *sign != '-')
        return;
    struct tm fields;
    size_t digits = strspn(sign + 1, "0123456789");
    reading->at++;
    if (digits == 3 || !take_fields(&fields, reading, offsets)) {
        reading->at = sign;
        return;
    }
    reading->zoned = true;
    reading->offset = (*sign == '-' ? -60 : 60) * (fields.tm_hour * 60 + fields.tm_min);
}

static wsag_error_t *read_all(reading_t *reading)
{
    take_word(reading, "at");
    WSAG_TRY(take_day(reading));
    bool time_follows = take_word(reading, "at") || take_word(reading, "t");
    bool said_time = take_time(reading);
    if (said_time && !reading->said_day)
        WSAG_TRY(take_day(reading));
    take_zone(reading);
    if (!*reading->at && (said_time || (reading->said_day && !time_follows)))
        return NULL;
    if (strchr(reading->at, '/'))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "countries differ on the order of day and month; write 2027-03-01");
    if (said_time && apr_isalpha(*reading->at))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.20s' is not a zone like UTC or +01:00",
                           reading->at);
    return wsag_errorf(WSAG_ERR_INVALID, "expected a time like 'in 2h', '17:30', 'tomorrow 09:00' "
                                         "or '2027-03-01 14:00'");
}

static long local_offset(time_t instant)
{
    struct tm fields;
    return localtime_r(&instant, &fields)->tm_gmtoff;
}

static time_t wall_time(const reading_t *reading, time_t now, time_t after)
{
    if (reading->date != UNSAID)
        return reading->date + reading->time_of_day;
    if (!reading->said_day || reading->weekday != UNSAID)
        now = after;
    time_t wall_now = now + (reading->zoned ? reading->offset : local_offset(now));
    time_t wall = wall_now - wall_now % DAY + reading->days_ahead * DAY + reading->time_of_day;
    if (reading->said_day && reading->weekday == UNSAID)
        return wall;
    struct tm fields;
    while (wall <= wall_now ||
           (reading->weekday != UNSAID && gmtime_r(&wall, &fields)->tm_wday != reading->weekday))
        wall += DAY;
    return wall;
}

static const char *format_offset(long offset, apr_pool_t *pool)
{
    return apr_psprintf(pool, "%c%02ld:%02ld", offset < 0 ? '-' : '+', labs(offset) / 3600,
                        labs(offset) / 60 % 60);
}

/* mktime would pick an answer in silence where there are two or none. */
static wsag_error_t *offset_at(long *offset, time_t wall, apr_pool_t *pool)
{
    long before = local_offset(wall - DAY), after = local_offset(wall + DAY);
    bool fits_before = local_offset(wall - before) == before;
    bool fits_after = local_offset(wall - after) == after;
    *offset = fits_before ? before : after;
    if (!fits_before && !fits_after)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "that local time does not exist: the clocks skip it at a "
                           "daylight-saving change");
    if (fits_before && fits_after && before != after)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "that local time happens twice: the clocks go back at a daylight-saving "
                           "change; add %s for the first or %s for the second",
                           format_offset(before, pool), format_offset(after, pool));
    return NULL;
}

static wsag_error_t *parse_instant(const char **moment, const char *text, apr_time_t now,
                                   apr_time_t after, apr_pool_t *pool)
{
    reading_t reading = {.at = text, .date = UNSAID, .weekday = UNSAID};
    WSAG_TRY(read_all(&reading));
    tzset();
    time_t wall = wall_time(&reading, apr_time_sec(now), apr_time_sec(after));
    if (!reading.zoned)
        WSAG_TRY(offset_at(&reading.offset, wall, pool));
    apr_time_t instant = (wall - reading.offset) * WSAG_SECOND + reading.fraction;
    *moment = wsag_time_format(instant, pool);
    return wsag_time_parse(&instant, *moment); /* refuses years that XML cannot hold */
}

wsag_error_t *wsag_when_parse_after(const char **moment, const char *text, apr_time_t now,
                                    apr_time_t after, apr_pool_t *pool)
{
    text = wsag_trim(text, pool);
    reading_t reading = {.at = text};
    apr_interval_time_t length = 0;
    bool from_now = take_word(&reading, "now") || take_word(&reading, "in") || *text == '+';
    wsag_error_t *err = strcasecmp(text, "now") == 0
                            ? NULL
                            : wsag_span_parse(&length, reading.at + (*reading.at == '+'));
    if (!err)
        *moment = wsag_duration_format(length, pool);
    if (!err || from_now)
        return err;
    wsag_error_clear(err);
    return wsag_error_wrapf(parse_instant(moment, text, now, after, pool), "'%.60s'", text);
}

wsag_error_t *wsag_when_parse(const char **moment, const char *text, apr_time_t now,
                              apr_pool_t *pool)
{
    return wsag_when_parse_after(moment, text, now, now, pool);
}

wsag_error_t *wsag_when_parse_past(apr_time_t *time, const char *text, apr_time_t now,
                                   apr_pool_t *pool)
{
    text = wsag_trim(text, pool);
    size_t size = strlen(text), ago = strlen("ago");
    if (size > ago && strcasecmp(text + size - ago, "ago") == 0) {
        apr_interval_time_t length;
        WSAG_TRY(wsag_span_parse(&length, wsag_trim(apr_pstrmemdup(pool, text, size - ago), pool)));
        *time = now - length;
        return *time >= WSAG_SECOND ? NULL
                                    : wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is before 1970", text);
    }
    *time = WSAG_NEVER;
    for (int days = 1; days <= 7 && *time > now; days += 6) {
        const char *moment = "";
        WSAG_TRY(wsag_when_parse_after(&moment, text, now, now - days * WSAG_DAY, pool));
        if (*moment == 'P') {
            *time = now;
            return strcasecmp(text, "now") == 0
                       ? NULL
                       : wsag_errorf(WSAG_ERR_INVALID,
                                     "'%.60s' lies ahead; write a past time like '5m ago'", text);
        }
        WSAG_TRY(wsag_time_parse(time, moment));
    }
    return NULL;
}

apr_time_t wsag_when_wall(apr_time_t time)
{
    return time + local_offset(apr_time_sec(time)) * WSAG_SECOND;
}

const char *wsag_when_format(apr_time_t time, const char *format, apr_pool_t *pool)
{
    time_t seconds = apr_time_sec(time);
    struct tm fields;
    char local[80];
    size_t size = strftime(local, sizeof local, format, localtime_r(&seconds, &fields));
    return apr_pstrmemdup(pool, local, size);
}

const char *wsag_when_exact(apr_time_t time, apr_pool_t *pool)
{
    const char *fraction = strchrnul(wsag_time_format(time, pool), '.');
    return apr_psprintf(pool, "%s%.*s %s", wsag_when_format(time, "%F %T", pool),
                        (int)strcspn(fraction, "Z"), fraction,
                        format_offset(local_offset(apr_time_sec(time)), pool));
}

bool wsag_when_is_repeated(apr_time_t time)
{
    time_t wall = apr_time_sec(wsag_when_wall(time));
    long before = local_offset(wall - DAY), after = local_offset(wall + DAY);
    return before != after && local_offset(wall - before) == before &&
           local_offset(wall - after) == after;
}

const char *wsag_when_localize(const char *sentence, apr_pool_t *pool)
{
    wsag_text_t *local = wsag_text_make(strlen(sentence), pool);
    for (const char *word = sentence; *word;) {
        size_t size = strspn(word, "0123456789-:.T");
        if (size && word[size] == 'Z') {
            apr_time_t time;
            wsag_error_t *no_time = wsag_time_parse(&time, apr_pstrmemdup(pool, word, size + 1));
            if (!no_time) {
                wsag_text_add(local, wsag_when_exact(time, pool));
                word += size + 1;
            }
            wsag_error_clear(no_time);
        }
        size = strcspn(word, " \n");
        size += strspn(word + size, " \n");
        wsag_text_add_bytes(local, word, size);
        word += size;
    }
    return local->data;
}
