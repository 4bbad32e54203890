#include "jobs/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "jobs/knob.h"
#include "jobs/process.h"
#include "jobs/view.h"

enum {
    PROGRAM = WSAG_INIT_CHANNEL + 1
};

extern const wsag_embedded_t wsag_init_image[], wsag_stager_image[];

static int load(const wsag_embedded_t *image)
{
    int file = memfd_create(image->name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool loaded = file >= 0 && write(file, image->data, image->size) == (ssize_t)image->size &&
                  fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0;
    return loaded ? file : -1;
}

int wsag_sandbox_load_init(void)
{
    return load(wsag_init_image);
}

typedef struct birth_t {
    const wsag_sandbox_t *sandbox;
    const wsag_runner_t *runner;
    const int *ends; /* of the two streams and the channel */
    char *const *words;
} birth_t;

static wsag_error_t *execute(const birth_t *birth)
{
    const wsag_sandbox_t *sandbox = birth->sandbox;
    const wsag_runner_t *runner = birth->runner;
    if (sandbox->workspace >= 0 && fchdir(sandbox->workspace) < 0)
        return wsag_error_system(errno, "cannot enter the workspace");
    int program = sandbox->staging ? load(wsag_stager_image)
                  : runner->init   ? runner->init
                                   : wsag_sandbox_load_init();
    int kept[] = {-1, birth->ends[0], birth->ends[1], birth->ends[2], [PROGRAM] = program};
    if (program < 0 || !wsag_process_keep_only(kept, WSAG_COUNT(kept)))
        return wsag_error_system(errno, "cannot load %s", birth->words[0]);

    /* When memory runs out the kernel should kill a job, and not a supervisor. */
    wsag_knob_set("/proc/self", "oom_score_adj", "1000");
    umask(S_IWGRP | S_IWOTH);
    /* The program takes the rest of the identity: until then our parent waits, and must not be kept
     * waiting by the account's signals. */
    WSAG_TRY(wsag_accounts_act_as(&runner->accounts, &sandbox->account));
    char *const no_variables[] = {NULL};
    fexecve(PROGRAM, birth->words, no_variables);
    return wsag_error_system(errno, "cannot run %s", birth->words[0]);
}

static void become_sandbox(void *context)
{
    const birth_t *birth = context;
    dup2(birth->ends[WSAG_STREAM_ERROR], STDERR_FILENO);
    dprintf(STDERR_FILENO, "%s", execute(birth)->message);
}

static char *const *command_of(const wsag_sandbox_t *sandbox, const wsag_runner_t *runner,
                               apr_pool_t *pool)
{
    apr_array_header_t *command = apr_array_make(pool, 64, sizeof(const char *));
    wsag_view_add(command, sandbox->staging ? "wsag-stager" : "wsag-init", NULL);
    bool is_limited = sandbox->group && wsag_cgroup_part(sandbox->group, WSAG_CONTROL_MEMORY);
    if (sandbox->isolated && sandbox->memory && !is_limited)
        wsag_view_add(command, WSAG_ENCLOSURE_SIZE,
                      apr_psprintf(pool, "%" APR_INT64_T_FMT, sandbox->memory), NULL);
    if (sandbox->network_made)
        wsag_view_add(command, WSAG_ENCLOSURE_NETWORK, NULL);
    if (sandbox->isolated)
        apr_array_cat(command, sandbox->staging ? runner->staging_view : runner->view);
    APR_ARRAY_PUSH(command, const char *) = NULL;
    return (char *const *)command->elts;
}

wsag_error_t *wsag_sandbox_start(wsag_sandbox_t *sandbox, const wsag_runner_t *runner,
                                 apr_pool_t *pool)
{
    int channel[2], ends[3];
    for (size_t i = 0; i < WSAG_COUNT(sandbox->streams); i++) {
        int pipe_ends[2];
        /* Only a pipe's owner can open it again, as "> /dev/stderr" does. */
        if (pipe2(pipe_ends, O_CLOEXEC) < 0 || fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK) < 0 ||
            !wsag_accounts_give(&runner->accounts, &sandbox->account, pipe_ends[1]))
            return wsag_error_system(errno, "cannot make a pipe");
        sandbox->streams[i] = pipe_ends[0];
        ends[i] = pipe_ends[1];
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return wsag_error_system(errno, "cannot make a socket");
    sandbox->channel = channel[0];
    ends[2] = channel[1];

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    static const wsag_cgroup_t no_group;
    birth_t birth = {sandbox, runner, ends, command_of(sandbox, runner, pool)};
    if (wsag_cgroup_spawn(sandbox->group ? sandbox->group : &no_group, ends[WSAG_STREAM_ERROR],
                          become_sandbox, &birth) < 0)
        return wsag_error_system(errno, "cannot start a process");
    for (size_t i = 0; i < WSAG_COUNT(ends); i++)
        close(ends[i]);
    return NULL;
}
