#include "jobs/meter.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jobs/order.h"
#include "jobs/process.h"
#include "jobs/tree.h"

/* The meter's descriptors after the standard three. */
enum {
    SUPERVISOR = 3,
    WORKSPACE
};

static void be_meter(int supervisor, int workspace, const wsag_accounts_t *accounts)
{
    int kept[] = {-1, -1, -1, [SUPERVISOR] = supervisor, [WORKSPACE] = workspace};
    prctl(PR_SET_NAME, "wsag-meter");
    if (!wsag_process_keep_only(kept, WSAG_COUNT(kept)) || wsag_accounts_become_meter(accounts))
        _exit(EXIT_FAILURE);
    for (char asked; wsag_receive(SUPERVISOR, &asked, 1);) {
        if (asked == WSAG_METER_EMPTY)
            wsag_tree_empty(WORKSPACE);
        int64_t size = wsag_tree_size(WORKSPACE);
        wsag_send(SUPERVISOR, &size, sizeof size);
    }
    _exit(EXIT_SUCCESS);
}

wsag_error_t *wsag_meter_start(int *meter, int workspace, const wsag_accounts_t *accounts)
{
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (child < 0)
        return wsag_error_system(errno, "cannot start measuring the workspace");
    if (child == 0)
        be_meter(ends[1], workspace, accounts);
    close(ends[1]);
    *meter = ends[0];
    return NULL;
}
