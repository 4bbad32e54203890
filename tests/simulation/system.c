/* The threads, clocks and randomness that the product gets here. */
#include <errno.h>
#include <pthread.h>

#include <apr_hash.h>
#include <openssl/rand.h>

#include "base/workers.h"
#include "store/trail.h"
#include "tests/simulation/fibers.h"
#include "tests/simulation/wrap.h"
#include "tests/unit/harness.h"

WRAPPED(pthread_create);
WRAPPED(pthread_join);
WRAPPED(pthread_detach);
WRAPPED(pthread_mutex_lock);
WRAPPED(pthread_cond_wait);
WRAPPED(pthread_cond_timedwait);
WRAPPED(pthread_cond_clockwait);
WRAPPED(pthread_cond_signal);
WRAPPED(pthread_cond_broadcast);
WRAPPED(pthread_getspecific);
WRAPPED(pthread_setspecific);
WRAPPED(wsag_store_intend);
WRAPPED(wsag_workers_create);
WRAPPED(wsag_workers_run);
WRAPPED(apr_time_now);
WRAPPED(apr_sleep);
WRAPPED(clock_gettime);
WRAPPED(RAND_bytes);
WRAPPED(apr_hash_make);

enum {
    MOST_KEYS = 32
};

typedef struct thread_t {
    void *(*body)(void *argument);
    void *argument;
} thread_t;

static void run_thread(void *argument)
{
    const thread_t *thread = argument;
    thread->body(thread->argument);
}

int __wrap_pthread_create(pthread_t *number, WSAG_UNUSED const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument)
{
    thread_t thread = {body, argument};
    *number = fiber_start(run_thread, apr_pmemdup(test_pool, &thread, sizeof thread));
    return 0;
}

int __wrap_pthread_join(pthread_t number, WSAG_UNUSED void **result)
{
    fiber_join(number);
    return 0;
}

int __wrap_pthread_detach(WSAG_UNUSED pthread_t number)
{
    return 0;
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    fiber_hesitate();
    while (pthread_mutex_trylock(mutex))
        fiber_sleep(MILLISECOND / 10);
    return 0;
}

static int wait_for(pthread_cond_t *condition, pthread_mutex_t *mutex, apr_time_t until)
{
    pthread_mutex_unlock(mutex);
    bool woken = fiber_wait(condition, until);
    __wrap_pthread_mutex_lock(mutex);
    return woken ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_for(condition, mutex, WSAG_NEVER);
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *until)
{
    return wait_for(condition, mutex, apr_time_make(until->tv_sec, until->tv_nsec / 1000));
}

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  WSAG_UNUSED clockid_t clock, const struct timespec *until)
{
    return __wrap_pthread_cond_timedwait(condition, mutex, until);
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition)
{
    fiber_wake(condition, false);
    return 0;
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition)
{
    fiber_wake(condition, true);
    return 0;
}

/* All that the product keeps for each thread. */
static struct {
    const void *values[MOST_KEYS];
    wsag_intent_t *intent;
} locals[MOST_FIBERS];

void *__wrap_pthread_getspecific(pthread_key_t key)
{
    return key < MOST_KEYS ? (void *)locals[fiber_seat()].values[key] : NULL;
}

int __wrap_pthread_setspecific(pthread_key_t key, const void *value)
{
    if (key >= MOST_KEYS)
        return EINVAL;
    locals[fiber_seat()].values[key] = value;
    return 0;
}

void __wrap_wsag_store_intend(wsag_intent_t *intent)
{
    __real_wsag_store_intend(locals[fiber_seat()].intent = intent);
}

void fiber_resumes(void)
{
    __real_wsag_store_intend(locals[fiber_seat()].intent);
}

/* APR's thread pool is out of the linker's reach, so each order gets a fiber. */
typedef struct crew_t {
    int busy;
} crew_t;

typedef struct order_t {
    crew_t *crew;
    fiber_fn *work;
    void *argument;
} order_t;

static void dismiss(void *argument)
{
    const crew_t *crew = argument;
    while (crew->busy)
        fiber_wait(crew, WSAG_NEVER);
}

wsag_error_t *__wrap_wsag_workers_create(wsag_workers_t **workers, WSAG_UNUSED int count,
                                         apr_pool_t *pool)
{
    *workers = (wsag_workers_t *)WSAG_NEW(pool, crew_t);
    wsag_pool_own(pool, *workers, dismiss);
    return NULL;
}

static void carry_out(void *argument)
{
    const order_t order = *(order_t *)argument;
    order.work(order.argument);
    order.crew->busy--;
    fiber_wake(order.crew, true);
}

void __wrap_wsag_workers_run(wsag_workers_t *workers, fiber_fn *work, void *argument,
                             apr_pool_t *scratch_pool)
{
    order_t order = {(crew_t *)workers, work, argument};
    order.crew->busy++;
    fiber_start(carry_out, apr_pmemdup(scratch_pool, &order, sizeof order));
}

apr_time_t __wrap_apr_time_now(void)
{
    return fibers_now();
}

void __wrap_apr_sleep(apr_interval_time_t length)
{
    fiber_sleep(length);
}

int __wrap_clock_gettime(WSAG_UNUSED clockid_t clock, struct timespec *time)
{
    *time = (struct timespec){apr_time_sec(fibers_now()), apr_time_usec(fibers_now()) * 1000};
    return 0;
}

int __wrap_RAND_bytes(unsigned char *bytes, int size)
{
    for (int i = 0; i < size; i++)
        bytes[i] = (unsigned char)test_random(256);
    return 1;
}

/* APR would salt it with the time and with addresses, and so vary the order of its entries. */
apr_hash_t *__wrap_apr_hash_make(apr_pool_t *pool)
{
    return apr_hash_make_custom(pool, apr_hashfunc_default);
}
