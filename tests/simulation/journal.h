/* The steps of a run, and how a run fails. */
#ifndef WSAG_SIMULATION_JOURNAL_H
#define WSAG_SIMULATION_JOURNAL_H

#include "tests/unit/harness.h"

typedef enum step_kind_t {
    STEP_ANSWER, /* to a request */
    STEP_COMMIT, /* that has written something */
    STEP_EFFECT, /* a call of a site's to anyone outside it */
    STEP_FAULT,
    STEP_KIND_COUNT
} step_kind_t;

/** `replay` is the command that repeats the run. With WSAG_TRACE=1 each step is printed as it
 * happens, among the product's log. */
void journal_begin(const char *replay);

void journal_step(step_kind_t kind, const char *format, ...) WSAG_PRINTF(2, 3);

/** Of this run. */
int64_t journal_steps(void);
const char *journal_text(void);

/** Print the run's steps, the complaint and how to replay it, and end the program. */
_Noreturn void journal_fail(const char *format, ...) WSAG_PRINTF(1, 2);

#define REQUIRE(condition, ...) ((condition) ? (void)0 : journal_fail(__VA_ARGS__))

/** For the simulation's own calls, which no fault is done to. */
#define REQUIRE_OK(call) journal_require_ok(call, #call)
void journal_require_ok(const wsag_error_t *err, const char *call);

/** Print the numbers of steps in all runs so far. */
void journal_report(void);

static inline bool one_in(uint64_t count)
{
    return test_random(count) == 0;
}

#endif
