/* A clock that nobody can set, for pauses, retries and time limits. Its readings are microseconds
 * from some moment before the process began, and mean nothing to any other machine. */
#ifndef WSAG_BASE_STEADY_H
#define WSAG_BASE_STEADY_H

#include <pthread.h>

#include "base/clock.h"

apr_time_t wsag_steady_now(void);

/** As pthread_cond_wait, but false once this clock has reached `until`, which may be WSAG_NEVER. */
bool wsag_steady_wait(pthread_cond_t *condition, pthread_mutex_t *lock, apr_time_t until);

/** When to look again for the instant `due` of a wall clock that reads `now`. Unless it is
 * WSAG_NEVER, that is within a second, since the wall clock may be set meanwhile. */
apr_time_t wsag_steady_at(apr_time_t due, apr_time_t now);

/** Notices when a wall clock is set. Zero before its first use. */
typedef struct wsag_clock_watch_t {
    apr_time_t earliest, latest; /* what the wall clock would have read at this clock's zero */
} wsag_clock_watch_t;

/** By about how much `clock` has been set forward since the last call, or back if negative; 0 for
 * less than a second. */
apr_interval_time_t wsag_clock_step(wsag_clock_watch_t *watch, apr_time_t (*clock)(void));

#endif
