#include "cli/cells.h"

#include <stdlib.h>

#include <apr_lib.h>

#include "cli/when.h"

#define DIGITS "0123456789"

/* A number's last ',' or '.', and what that is. */
typedef struct mark_t {
    char sign;
    enum {
        NO_MARK,
        DECIMAL,
        GROUPING,
        UNCLEAR
    } role;
} mark_t;

static mark_t find_mark(const char *cell)
{
    const char *first = cell + (*cell == '-' || *cell == '+');
    size_t lead = strspn(first, DIGITS);
    bool may_group = lead >= 1 && lead <= 3 && *first != '0';
    const char *at = first + lead;
    char grouping = *at;
    int groups = 0;
    for (;
         may_group && *at && *at == grouping && strchr(",.' ", *at) && strspn(at + 1, DIGITS) == 3;
         at += 4)
        groups++;
    if (!*at && groups)
        return (mark_t){grouping, groups == 1 && strchr(",.", grouping) ? UNCLEAR : GROUPING};
    if ((*at != ',' && *at != '.') || (groups && *at == grouping) || !apr_isdigit(at[1]))
        return (mark_t){0, NO_MARK};
    const char *rest = at + 1 + strspn(at + 1, DIGITS);
    if (apr_tolower(*rest) == 'e')
        rest += 1 + strspn(rest + 1, "+-" DIGITS);
    return (mark_t){*at, *rest ? NO_MARK : DECIMAL};
}

void wsag_habits_learn_value(wsag_habits_t *habits, const char *cell)
{
    mark_t mark = find_mark(cell);
    habits->decimal_point |= mark.role == DECIMAL && mark.sign == '.';
    habits->decimal_comma |= mark.role == DECIMAL && mark.sign == ',';
}

wsag_error_t *wsag_cell_value(const char **value, const char *cell, const wsag_habits_t *habits,
                              apr_pool_t *pool)
{
    mark_t mark = find_mark(cell);
    *value = cell;
    if (mark.role == UNCLEAR) {
        if (mark.sign == '.' ? habits->decimal_comma
                             : habits->decimal_comma == habits->decimal_point)
            return wsag_errorf(WSAG_ERR_INVALID,
                               "'%s' could be a decimal or thousands; save numbers with a decimal "
                               "point and no grouping",
                               cell);
        mark.role = mark.sign == '.' || habits->decimal_comma ? DECIMAL : GROUPING;
    }
    if (mark.role == NO_MARK)
        return NULL;
    char *plain = apr_pcalloc(pool, strlen(cell) + 1);
    *value = plain;
    for (; *cell; cell++) {
        if (mark.role == DECIMAL && *cell == mark.sign)
            *plain++ = '.';
        else if (!strchr(",.' ", *cell))
            *plain++ = *cell;
    }
    return NULL;
}

/* For "01/02/2027 ..." or "01-02-2027 ...", the three numbers and what follows; otherwise NULL. */
static const char *split_date(long *numbers, const char *cell)
{
    for (int i = 0; i < 3; i++) {
        size_t size = strspn(cell, DIGITS);
        if (i < 2 ? size < 1 || size > 2 || (cell[size] != '/' && cell[size] != '-') : size != 4)
            return NULL;
        numbers[i] = strtol(cell, NULL, 10);
        cell += size + (i < 2);
    }
    return cell;
}

void wsag_habits_learn_time(wsag_habits_t *habits, const char *cell)
{
    long numbers[3];
    if (!split_date(numbers, cell))
        return;
    habits->day_first |= numbers[0] > 12;
    habits->month_first |= numbers[1] > 12;
}

/* Nine or ten digits are seconds, from 1973 to 2286; three more are milliseconds. */
static wsag_error_t *read_epoch(apr_time_t *time, const char *cell)
{
    size_t size = strspn(cell, DIGITS);
    apr_interval_time_t unit = size <= 10 ? WSAG_SECOND : WSAG_SECOND / 1000;
    if (*cell == '0' || (size != 9 && size != 10 && size != 12 && size != 13))
        return wsag_errorf(
            WSAG_ERR_INVALID,
            "'%.60s' is neither a date nor seconds since 1970; save times as 2027-03-01 14:00",
            cell);
    *time = strtoll(cell, NULL, 10) * unit;
    for (const char *digit = cell + size + (cell[size] != '\0'); apr_isdigit(*digit); digit++)
        *time += (*digit - '0') * (unit /= 10);
    return NULL;
}

/* As of 1970, whatever counts from the present comes out as a length or in that year. */
static bool read_spelling(apr_time_t *time, const char *text, apr_pool_t *pool)
{
    const char *moment;
    wsag_error_t *err = wsag_when_parse(&moment, text, WSAG_DAY, pool);
    err = err ? err : wsag_time_parse(time, moment);
    bool is_dated = !err && *time >= 365 * WSAG_DAY;
    wsag_error_clear(err);
    return is_dated;
}

/* In a file, a time with no zone is in UTC. */
static wsag_error_t *read_date(apr_time_t *time, const char *text, apr_pool_t *pool)
{
    if (read_spelling(time, apr_pstrcat(pool, text, " UTC", NULL), pool) ||
        read_spelling(time, text, pool))
        return NULL;
    return wsag_errorf(
        WSAG_ERR_INVALID,
        "'%.60s' is not a date and time like 2027-03-01 14:00 or 2027-03-01T14:00:00+01:00", text);
}

wsag_error_t *wsag_cell_time(apr_time_t *time, const char *cell, const wsag_habits_t *habits,
                             apr_pool_t *scratch_pool)
{
    const char *rest = cell + strspn(cell, DIGITS);
    if (!*cell)
        return wsag_errorf(WSAG_ERR_INVALID, "it has no time");
    if (!*rest || ((*rest == '.' || *rest == ',') && !rest[1 + strspn(rest + 1, DIGITS)]))
        return read_epoch(time, cell);
    long numbers[3];
    rest = split_date(numbers, cell);
    if (rest && habits->day_first == habits->month_first)
        return wsag_errorf(
            WSAG_ERR_INVALID,
            "'%.60s' could have the day or the month first; write dates as 2027-03-01", cell);
    const char *moment =
        !rest ? cell
              : apr_psprintf(scratch_pool, "%ld-%ld-%ld%s", numbers[2], numbers[habits->day_first],
                             numbers[habits->month_first], rest);
    return read_date(time, moment, scratch_pool);
}
