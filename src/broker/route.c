#include "broker/route.h"

#include "base/letters.h"
#include "base/random.h"

#define START "via"

enum {
    MARK_DIGITS = 8
};

static bool is_mark(const char *text)
{
    return *text == '-' && strspn(text + 1, "0123456789abcdef") == MARK_DIGITS;
}

wsag_error_t *wsag_route_extend(const char **route, const char *arrived,
                                const wsag_config_t *config, apr_pool_t *pool)
{
    const char *address = wsag_config_address(config, pool);
    const char *own = wsag_digest(address, strlen(address), pool);
    const char *marks = arrived && wsag_starts_with(arrived, START) ? arrived + strlen(START) : "";
    const char *end = marks;
    for (int tiers = 1; is_mark(end); end += 1 + MARK_DIGITS) {
        if (strncmp(end + 1, own, MARK_DIGITS) == 0)
            return wsag_errorf(WSAG_ERR_REFUSED, "the request has passed this broker already");
        if (++tiers > WSAG_MOST_TIERS)
            return wsag_errorf(WSAG_ERR_REFUSED, "a request may pass %d brokers at most",
                               WSAG_MOST_TIERS);
    }
    *route = apr_psprintf(pool, START "%.*s-%.*s", (int)(end - marks), marks, MARK_DIGITS, own);
    return NULL;
}
