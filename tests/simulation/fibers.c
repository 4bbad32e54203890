#include "tests/simulation/fibers.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/simulation/journal.h"

#ifndef __SANITIZE_ADDRESS__
#define __sanitizer_start_switch_fiber(fake_stack, ...) (void)(fake_stack)
#define __sanitizer_finish_switch_fiber(fake_stack, ...) (void)(fake_stack)
#endif

enum {
    STACK_SIZE = 512 * 1024,
    GUARD_SIZE = 64 * 1024,
    TURN = 5,                    /* microseconds that each turn takes */
    MOST_BUSY_TURNS = 100 * 1000 /* with no moment in which all wait */
};

typedef struct fiber_t {
    uintptr_t number;
    int seat;
    const void *channel;
    apr_time_t until;
    fiber_fn *body;
    void *argument;
    const void *stack;
    size_t stack_size;
    ucontext_t context;
} fiber_t;

/* The first `count` are alive. Those after them have ended, and their stacks are used again. */
static fiber_t first, *fibers[MOST_FIBERS] = {&first}, *current = &first, *previous;
static int count = 1, busy_turns;
static uintptr_t started;
static apr_time_t now;

void fibers_begin(apr_time_t time)
{
    REQUIRE(count == 1, "%d threads are left over", count - 1);
    now = time;
}

apr_time_t fibers_now(void)
{
    return now;
}

static fiber_t *choose(void)
{
    fiber_t *ready[MOST_FIBERS];
    apr_time_t soonest = WSAG_NEVER;
    for (int i = 0; i < count; i++)
        soonest = WSAG_MIN(soonest, fibers[i]->until);
    REQUIRE(soonest != WSAG_NEVER, "all threads wait for each other");
    busy_turns = soonest > now ? 0 : busy_turns + 1;
    REQUIRE(busy_turns < MOST_BUSY_TURNS, "a thread spins");
    now = WSAG_MAX(now, soonest) + TURN;
    uint64_t ready_count = 0;
    for (int i = 0; i < count; i++) {
        if (fibers[i]->until <= now)
            ready[ready_count++] = fibers[i];
    }
    return ready[test_random(ready_count)];
}

static void pass_turn(bool for_good)
{
    void *fake_stack = NULL;
    previous = current;
    current = choose();
    if (current == previous)
        return;
    __sanitizer_start_switch_fiber(for_good ? NULL : &fake_stack, current->stack,
                                   current->stack_size);
    swapcontext(&previous->context, &current->context);
    __sanitizer_finish_switch_fiber(fake_stack, &previous->stack, &previous->stack_size);
    fiber_resumes();
}

static int place_of(uintptr_t number)
{
    int place = count - 1;
    while (place > 0 && fibers[place]->number != number)
        place--;
    return place;
}

static void live(void)
{
    __sanitizer_finish_switch_fiber(NULL, &previous->stack, &previous->stack_size);
    fiber_resumes();
    current->body(current->argument);
    fiber_wake(current, true);
    fibers[place_of(current->number)] = fibers[count - 1];
    fibers[--count] = current;
    pass_turn(true);
}

static fiber_t *allocate(void)
{
    char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE + sizeof(fiber_t), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    REQUIRE(memory != MAP_FAILED && !mprotect(memory, GUARD_SIZE, PROT_NONE), "out of memory");
    fiber_t *fiber = (fiber_t *)(memory + GUARD_SIZE + STACK_SIZE);
    *fiber = (fiber_t){.seat = count, .stack = memory + GUARD_SIZE, .stack_size = STACK_SIZE};
    return fiber;
}

uintptr_t fiber_start(fiber_fn *body, void *argument)
{
    REQUIRE(count < MOST_FIBERS, "there are too many threads");
    if (!fibers[count])
        fibers[count] = allocate();
    fiber_t *fiber = fibers[count++];
    fiber->number = ++started;
    fiber->channel = NULL;
    fiber->until = now;
    fiber->body = body;
    fiber->argument = argument;
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = (void *)fiber->stack, .ss_size = STACK_SIZE};
    makecontext(&fiber->context, live, 0);
    return started;
}

void fiber_join(uintptr_t number)
{
    for (int place; (place = place_of(number));)
        fiber_wait(fibers[place], WSAG_NEVER);
}

bool fiber_wait(const void *channel, apr_time_t until)
{
    current->channel = channel;
    current->until = WSAG_MIN(until, WSAG_NEVER);
    pass_turn(false);
    bool woken = !current->channel;
    current->channel = NULL;
    return woken;
}

void fiber_wake(const void *channel, bool all)
{
    for (int i = 0; i < count; i++) {
        if (fibers[i]->channel != channel)
            continue;
        fibers[i]->channel = NULL;
        fibers[i]->until = now;
        if (!all)
            return;
    }
}

int fiber_seat(void)
{
    return current->seat;
}

void fiber_sleep(apr_interval_time_t length)
{
    fiber_wait(NULL, now + length);
}

void fiber_hesitate(void)
{
    if (count > 1 && one_in(8))
        fiber_sleep(0);
}
