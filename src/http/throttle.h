/* Rate limits, in memory of a fixed size. A rate is so many in a minute, and that many may come at
 * once; 0 is no limit. Any thread may call these. Those that return a length of time say how long
 * the caller has to wait, which is 0 for one who may go on. `now` is by the steady clock. */
#ifndef WSAG_HTTP_THROTTLE_H
#define WSAG_HTTP_THROTTLE_H

#include "base/network.h"

typedef struct wsag_throttle_t wsag_throttle_t;

wsag_throttle_t *wsag_throttle_create(apr_pool_t *pool);

/** Counts the request unless it has to wait. */
apr_interval_time_t wsag_throttle_request(wsag_throttle_t *throttle, int64_t user, int64_t rate,
                                          apr_time_t now);

typedef struct wsag_attempt_t {
    struct in6_addr client;
    const char *name;
    int64_t rate; /* of failures */
    apr_time_t now;
} wsag_attempt_t;

/** Before a login, and after one that has failed. */
apr_interval_time_t wsag_throttle_login(wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                                        apr_pool_t *scratch_pool);
apr_interval_time_t wsag_throttle_failure(wsag_throttle_t *throttle, const wsag_attempt_t *attempt,
                                          apr_pool_t *scratch_pool);

#endif
