#include "base/limits.h"

#include <strings.h>

#include "base/size.h"

#define USUAL_INTAKE (INT64_C(4) << 30) /* most of a million stock jobs */
#define USUAL_QUOTA (30 * WSAG_DAY)     /* the stock template's longest job, on the whole site */

static const wsag_limit_t *find(const apr_array_header_t *limits, const char *user, const char *key)
{
    for (int i = 0; i < limits->nelts; i++) {
        const wsag_limit_t *limit = &APR_ARRAY_IDX(limits, i, wsag_limit_t);
        if (wsag_same(limit->key, key) &&
            (user && limit->user ? strcasecmp(user, limit->user) == 0 : user == limit->user))
            return limit;
    }
    return NULL;
}

bool wsag_limit_is_time(const char *key)
{
    return wsag_same(key, WSAG_LIMIT_LENGTH) || wsag_same(key, WSAG_LIMIT_LEAD) ||
           wsag_same(key, WSAG_LIMIT_QUOTA);
}

bool wsag_limit_is_resource(const char *key)
{
    return !wsag_limit_is_time(key) && !wsag_same(key, WSAG_LIMIT_INTAKE);
}

/* Resources may be declared further down, so a misspelt time shows only by its value. */
static wsag_error_t *read_amount(wsag_limit_t *limit, const char *value)
{
    wsag_error_t *err = wsag_amount_parse(&limit->most, limit->key, value);
    wsag_error_t *is_no_time = err ? wsag_span_parse(&limit->most, value) : NULL;
    if (!is_no_time)
        return wsag_error_wrapf(err, "only length, lead and quota take a time");
    wsag_error_clear(is_no_time);
    return err;
}

wsag_error_t *wsag_limit_add(apr_array_header_t *limits, wsag_limit_t limit, const char *value)
{
    const wsag_limit_t *earlier = find(limits, limit.user, limit.key);
    if (earlier)
        return wsag_errorf(WSAG_ERR_INVALID, "it was already set on line %d", earlier->line);
    if (strcasecmp(value, "none") == 0)
        limit.most = WSAG_NEVER;
    else if (wsag_limit_is_time(limit.key))
        WSAG_TRY(wsag_span_parse(&limit.most, value));
    else if (wsag_same(limit.key, WSAG_LIMIT_INTAKE))
        WSAG_TRY(wsag_size_parse(&limit.most, value));
    else if (!wsag_same(value, "0"))
        WSAG_TRY(read_amount(&limit, value));
    APR_ARRAY_PUSH(limits, wsag_limit_t) = limit;
    return NULL;
}

int64_t wsag_limit_of(const apr_array_header_t *limits, const char *user, bool admin,
                      const char *key)
{
    const wsag_limit_t *limit = find(limits, user, key);
    if (!limit && !admin)
        limit = find(limits, NULL, key);
    if (limit)
        return limit->most;
    if (!admin && wsag_same(key, WSAG_LIMIT_INTAKE))
        return USUAL_INTAKE;
    return !admin && wsag_same(key, WSAG_LIMIT_QUOTA) ? USUAL_QUOTA : WSAG_NEVER;
}
