#include "daemon/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"

static sigset_t held(bool stops_too)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    if (stops_too) {
        sigaddset(&set, SIGTERM);
        sigaddset(&set, SIGINT);
    }
    return set;
}

void wsag_signals_hold_reloads(void)
{
    sigset_t set = held(false);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void wsag_signals_hold_all(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t set = held(true);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

bool wsag_signals_await_reload(void)
{
    sigset_t set = held(true);
    int number;
    sigwait(&set, &number);
    return number == SIGHUP;
}

/* This is as safe as a crash. */
static void *end_after(void *timeout)
{
    apr_sleep(*(const apr_interval_time_t *)timeout);
    wsag_warn("stop_timeout has passed, so wsagd ends with work in hand for the next start");
    _exit(EXIT_FAILURE);
}

void wsag_signals_bound_stop(apr_interval_time_t timeout)
{
    static apr_interval_time_t kept;
    kept = timeout;
    wsag_thread_spawn(end_after, &kept, "stop_timeout");
}
