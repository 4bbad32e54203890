#include "tests/simulation/journal.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/simulation/fibers.h"
#include "tests/unit/wishes.h"

static struct {
    const char *replay;
    wsag_text_t *text;
    int64_t steps;
    bool is_traced;
} run;

static int64_t totals[STEP_KIND_COUNT], runs;

static void fail_by_signal(int number)
{
    journal_fail("%s", strsignal(number));
}

void journal_begin(const char *replay)
{
    run.replay = replay;
    run.text = wsag_text_make(256 * 1024, test_pool);
    run.steps = 0;
    run.is_traced = test_setting("WSAG_TRACE", 0);
    runs++;
    wsag_log_from(run.is_traced ? WSAG_DEBUG : WSAG_ERROR + 1);
    const struct sigaction action = {.sa_handler = fail_by_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
#ifndef __SANITIZE_ADDRESS__
    sigaction(SIGSEGV, &action, NULL);
#endif
}

void journal_step(step_kind_t kind, const char *format, ...)
{
    char what[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    const size_t start = run.text->size;
    const apr_interval_time_t time = fibers_now() - AT(0);
    totals[kind]++;
    wsag_text_addf(run.text, "%5d %4d.%06d  %s\n", (int)++run.steps, (int)apr_time_sec(time),
                   (int)apr_time_usec(time), what);
    if (run.is_traced)
        fputs(run.text->data + start, stderr);
}

int64_t journal_steps(void)
{
    return run.steps;
}

const char *journal_text(void)
{
    return run.text->data;
}

void journal_fail(const char *format, ...)
{
    fflush(stdout);
    fprintf(stderr, "\n%sFAILED after step %d: ", run.is_traced ? "" : run.text->data,
            (int)run.steps);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTo replay it: %s\n", run.replay);
    _exit(1);
}

void journal_require_ok(const wsag_error_t *err, const char *call)
{
    REQUIRE(!err, "%s: %s", call, err->message);
}

void journal_report(void)
{
    int64_t steps = 0;
    for (step_kind_t kind = 0; kind < STEP_KIND_COUNT; kind++)
        steps += totals[kind];
    printf("\n%ld steps in %ld runs and %.1f s of CPU: %ld answers, %ld commits, %ld effects, "
           "%ld faults\n",
           steps, runs, (double)clock() / CLOCKS_PER_SEC, totals[STEP_ANSWER], totals[STEP_COMMIT],
           totals[STEP_EFFECT], totals[STEP_FAULT]);
}
