/* Threads that take turns on one real thread, in an order drawn from the seed, under a clock that
 * jumps to the next time-out whenever all of them wait. */
#ifndef WSAG_SIMULATION_FIBERS_H
#define WSAG_SIMULATION_FIBERS_H

#include "base/clock.h"

#define MILLISECOND (WSAG_SECOND / 1000)

enum {
    MOST_FIBERS = 1024
};

typedef void fiber_fn(void *argument);

/** Set the clock. The caller must be the only fiber. */
void fibers_begin(apr_time_t time);

apr_time_t fibers_now(void);

/** Returns its number. */
uintptr_t fiber_start(fiber_fn *body, void *argument);
void fiber_join(uintptr_t number);

/** Wait for a fiber_wake of `channel`, which is any address. False if `until` came first. */
bool fiber_wait(const void *channel, apr_time_t until);
void fiber_wake(const void *channel, bool all);

/** The caller's, below MOST_FIBERS. A later fiber may have it once the caller has ended. */
int fiber_seat(void);

/** Called by each fiber that begins or takes its turn again. It is in system.c. */
void fiber_resumes(void);

void fiber_sleep(apr_interval_time_t length);

/** Now and then, let others go first. */
void fiber_hesitate(void);

#endif
