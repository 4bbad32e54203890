/* Timing a task as the best of many short rounds, and ending the program that does. */
#ifndef WSAG_BENCH_ROUNDS_H
#define WSAG_BENCH_ROUNDS_H

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

typedef wsag_error_t *bench_task_t(const void *work);

/** Lower *best to the microseconds that one run took in this round. The best round is the one that
 * other work on the machine disturbed least. */
static inline wsag_error_t *bench_improve(double *best, bench_task_t *task, const void *work)
{
    enum {
        ROUND_MICROSECONDS = 10 * 1000
    };
    apr_time_t start = apr_time_now(), elapsed = 0;
    int runs = 0;
    for (; elapsed < ROUND_MICROSECONDS; runs++, elapsed = apr_time_now() - start)
        WSAG_TRY(task(work));
    *best = WSAG_MIN(*best, (double)elapsed / runs);
    return NULL;
}

/** The exit status for `err`, which is printed and taken. Destroys `pool`. */
static inline int bench_finish(wsag_error_t *err, apr_pool_t *pool)
{
    int status = err ? EXIT_FAILURE : EXIT_SUCCESS;
    if (err)
        fprintf(stderr, "%s\n", err->message);
    wsag_error_clear(err);
    apr_pool_destroy(pool);
    return status;
}

#endif
