#include "base/steady.h"

#include <time.h>

apr_time_t wsag_steady_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * WSAG_SECOND + now.tv_nsec / 1000;
}

bool wsag_steady_wait(pthread_cond_t *condition, pthread_mutex_t *lock, apr_time_t until)
{
    const struct timespec limit = {apr_time_sec(until), apr_time_usec(until) * 1000};
    return !pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &limit);
}

apr_time_t wsag_steady_at(apr_time_t due, apr_time_t now)
{
    if (due == WSAG_NEVER)
        return WSAG_NEVER;
    return wsag_steady_now() + WSAG_MAX(0, WSAG_MIN(due - now, WSAG_SECOND));
}

/* The wall clock is read between two steady readings, so that a thread that is held up sees no
 * step where there was none. */
apr_interval_time_t wsag_clock_step(wsag_clock_watch_t *watch, apr_time_t (*clock)(void))
{
    const wsag_clock_watch_t last = *watch;
    apr_time_t before = wsag_steady_now(), now = clock();
    *watch = (wsag_clock_watch_t){now - wsag_steady_now(), now - before};
    bool stepped = watch->earliest >= last.latest + WSAG_SECOND ||
                   watch->latest <= last.earliest - WSAG_SECOND;
    return last.latest && stepped ? watch->latest - last.latest : 0;
}
