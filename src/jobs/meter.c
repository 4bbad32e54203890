#include "jobs/meter.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jobs/leftovers.h"
#include "jobs/order.h"
#include "jobs/process.h"
#include "jobs/tree.h"

/* The meter's descriptors after the standard three. */
enum {
    SUPERVISOR = 3,
    WORKSPACE,
    JOBS
};

enum {
    LOOK_REST = 9 /* times as long as it took, since readings wait meanwhile */
};

static void make_way(apr_interval_time_t *next, const wsag_runner_t *runner, int64_t booked)
{
    apr_interval_time_t began = wsag_process_uptime();
    if (began < *next)
        return;
    wsag_leftovers_make_way(runner, WORKSPACE, booked, INT64_MAX);
    *next = began + (LOOK_REST + 1) * (wsag_process_uptime() - began);
}

static void be_meter(int supervisor, int workspace, const wsag_runner_t *runner)
{
    int kept[] = {
        -1, -1, -1, [SUPERVISOR] = supervisor, [WORKSPACE] = workspace, [JOBS] = runner->jobs};
    prctl(PR_SET_NAME, "wsag-meter");
    if (!wsag_process_keep_only(kept, WSAG_COUNT(kept)) ||
        wsag_accounts_become_meter(&runner->accounts))
        _exit(EXIT_FAILURE);
    wsag_runner_t moved = *runner;
    moved.jobs = JOBS;
    apr_interval_time_t next_look = 0;
    for (int64_t booked; wsag_receive(SUPERVISOR, &booked, sizeof booked);) {
        if (booked == WSAG_METER_EMPTY)
            wsag_tree_empty(WORKSPACE);
        int64_t size = wsag_tree_size(WORKSPACE);
        wsag_send(SUPERVISOR, &size, sizeof size);
        make_way(&next_look, &moved, booked);
    }
    _exit(EXIT_SUCCESS);
}

wsag_error_t *wsag_meter_start(int *meter, int workspace, const wsag_runner_t *runner)
{
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (child < 0)
        return wsag_error_system(errno, "cannot start measuring the workspace");
    if (child == 0)
        be_meter(ends[1], workspace, runner);
    close(ends[1]);
    *meter = ends[0];
    return NULL;
}
