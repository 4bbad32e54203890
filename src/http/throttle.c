/* Each event puts its account in debt by a minute divided by the rate, and time pays debts off. An
 * account is only the instant at which it will be clear. */
#include "http/throttle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/letters.h"
#include "base/random.h"

enum {
    USERS = 16384, /* keys count up, so no two share an account at a site of fewer */
    SETS = 1024,
    WAYS = 8,
    SALT_BYTES = 16,
    TAG_DIGITS = 16
};

typedef struct suspect_t {
    uint64_t tag;
    apr_time_t clear;
} suspect_t;

struct wsag_throttle_t {
    _Atomic apr_time_t users[USERS];
    _Atomic apr_time_t all_clear; /* from then on, logins need neither a digest nor the lock */
    const char *salt;
    pthread_mutex_t lock;
    suspect_t suspects[SETS][WAYS];
};

wsag_throttle_t *wsag_throttle_create(apr_pool_t *pool)
{
    wsag_throttle_t *throttle = WSAG_NEW(pool, wsag_throttle_t);
    throttle->salt = wsag_random_hex(SALT_BYTES, pool);
    pthread_mutex_init(&throttle->lock, NULL);
    return throttle;
}

static apr_time_t charged(apr_time_t clear, int64_t rate, apr_time_t now)
{
    return WSAG_MAX(clear, now) + WSAG_MINUTE / rate;
}

static apr_interval_time_t wait_for(apr_time_t clear, int64_t rate, apr_time_t now)
{
    return WSAG_MAX(charged(clear, rate, now) - now - WSAG_MINUTE, 0);
}

apr_interval_time_t wsag_throttle_request(wsag_throttle_t *throttle, int64_t user, int64_t rate,
                                          apr_time_t now)
{
    if (!rate)
        return 0;
    _Atomic apr_time_t *account = &throttle->users[user % USERS];
    for (apr_time_t clear = *account;;) {
        apr_interval_time_t wait = wait_for(clear, rate, now);
        if (wait || atomic_compare_exchange_weak(account, &clear, charged(clear, rate, now)))
            return wait;
    }
}

static uint64_t tag_of(const wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                       apr_pool_t *pool)
{
    struct in6_addr holder = wsag_ip_holder(attempt->client);
    char *text =
        apr_pstrcat(pool, throttle->salt, wsag_ip_format(&holder, pool), " ", attempt->name, NULL);
    wsag_lower(text);
    char *digest = wsag_digest(text, strlen(text), pool);
    digest[TAG_DIGITS] = '\0';
    return strtoull(digest, NULL, 16);
}

/* A newcomer takes the place of the least indebted, so a flood of names frees nobody who waits. */
static suspect_t *place_of(wsag_throttle_t *throttle, uint64_t tag)
{
    suspect_t *set = throttle->suspects[tag % SETS], *least = set;
    for (suspect_t *suspect = set; suspect < set + WAYS; suspect++) {
        if (suspect->tag == tag)
            return suspect;
        if (suspect->clear < least->clear)
            least = suspect;
    }
    return least;
}

static apr_interval_time_t consult(wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                                   bool failed, apr_pool_t *pool)
{
    if (!attempt->rate || (!failed && attempt->now >= throttle->all_clear))
        return 0;
    uint64_t tag = tag_of(throttle, attempt, pool);
    pthread_mutex_lock(&throttle->lock);
    suspect_t *place = place_of(throttle, tag);
    apr_time_t clear = place->tag == tag ? place->clear : 0;
    if (failed) {
        clear = charged(clear, attempt->rate, attempt->now);
        *place = (suspect_t){tag, clear};
        throttle->all_clear = WSAG_MAX(throttle->all_clear, clear);
    }
    pthread_mutex_unlock(&throttle->lock);
    return wait_for(clear, attempt->rate, attempt->now);
}

apr_interval_time_t wsag_throttle_login(wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                                        apr_pool_t *scratch_pool)
{
    return consult(throttle, attempt, false, scratch_pool);
}

apr_interval_time_t wsag_throttle_failure(wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                                          apr_pool_t *scratch_pool)
{
    return consult(throttle, attempt, true, scratch_pool);
}
