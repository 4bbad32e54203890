#include "jobs/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/letters.h"
#include "jobs/view.h"

#define JOBS_FOLDER "jobs"
#define CONFIRM_TIMEOUT (30 * WSAG_SECOND)

enum {
    LONGEST_STRING = 128 * 1024 - 1 /* that exec takes */
};

/* The daemon's account may own the site, and could have put a link or a folder of its own here.
 * What passes these checks holds only what the launcher made. */
static wsag_error_t *open_jobs(wsag_runner_t *runner, int site, bool reachable)
{
    if (mkdirat(site, JOBS_FOLDER, S_IRWXU) < 0 && errno != EEXIST)
        return wsag_error_system(errno, "cannot make it");
    runner->jobs = openat(site, JOBS_FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (runner->jobs < 0 || fstat(runner->jobs, &status) < 0)
        return wsag_error_system(errno, "it must be a folder, and not a link");
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "it must belong to uid %u, who starts the site, and nobody else may "
                           "write to it",
                           geteuid());
    /* What is made below inherits the daemon's group, which may read it. */
    bool shared = runner->accounts.privileged;
    mode_t others = reachable ? S_IXOTH : 0;
    if ((shared && fchown(runner->jobs, 0, runner->accounts.daemon_gid) < 0) ||
        fchmod(runner->jobs, shared ? S_ISGID | S_IRWXU | S_IRGRP | S_IXGRP | others : S_IRWXU) <
            0 ||
        fsync(site) < 0)
        return wsag_error_system(errno, "cannot prepare it");
    return NULL;
}

static void close_jobs(void *object)
{
    const wsag_runner_t *runner = object;
    if (runner->jobs >= 0)
        close(runner->jobs);
}

static const char *in_site(const char *path, const wsag_local_options_t *options, apr_pool_t *pool)
{
    return path && *path != '/' ? apr_pstrcat(pool, options->site, "/", path, NULL) : path;
}

static void claim_cgroups(wsag_runner_t *runner, apr_pool_t *pool)
{
    wsag_cgroup_t own;
    struct stat jobs = {0};
    fstat(runner->jobs, &jobs);
    /* A folder with a copy of /proc/PID/cgroup: see packaging/wsag-jobs.service.in. */
    const char *holder = getenv("WSAG_CGROUP_HOLDER");
    wsag_hierarchy_find(&own, "/proc/self", holder ? holder : "/proc/self");
    wsag_hierarchy_claim(&runner->hierarchy, &own,
                         apr_psprintf(pool, "%lx-%lx", (long)jobs.st_dev, (long)jobs.st_ino),
                         runner->accounts.keeper.uid);
}

wsag_error_t *wsag_runner_open(wsag_runner_t *runner, const wsag_local_options_t *options,
                               apr_pool_t *pool)
{
    *runner = (wsag_runner_t){
        .jobs = -1,
        .network = options->network,
        .daemon = getpid(),
        .default_storage = options->default_storage,
        .keep = options->keep,
        .output_limit = options->output_limit,
        .confirm_program = in_site(options->confirm_program, options, pool),
        .confirm_timeout = options->confirm_timeout ? options->confirm_timeout : CONFIRM_TIMEOUT,
    };
    wsag_pool_own(pool, runner, close_jobs);
    if (access("/proc/thread-self/children", R_OK) < 0)
        return wsag_error_system(errno, "jobs need /proc and a kernel with CONFIG_PROC_CHILDREN");
    WSAG_TRY(wsag_accounts_load(&runner->accounts, options, pool));
    WSAG_TRY(wsag_view_describe(&runner->view, options, pool));
    WSAG_TRY(wsag_staging_rules_make(&runner->staging, options->stage_prefixes,
                                     in_site(options->stage_authority, options, pool), pool));
    WSAG_TRY(wsag_view_describe_staging(&runner->staging_view, &runner->staging, options, pool));
    int site = open(options->site, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (site < 0)
        return wsag_error_system(errno, "cannot open %s", options->site);
    wsag_error_t *err = open_jobs(runner, site, options->reachable);
    close(site);
    if (!err && options->cgroups)
        claim_cgroups(runner, pool);
    return wsag_error_wrapf(err, "%s/" JOBS_FOLDER, options->site);
}

wsag_error_t *wsag_runner_check_booking(const wsag_order_t *order)
{
    const wsag_order_head_t *head = &order->head;
    if (head->wall_time < 0 || head->wall_time > WSAG_NEVER)
        return wsag_errorf(WSAG_ERR_INVALID, "a job's wall time is negative or endless");
    const int64_t amounts[] = {head->cpus,    head->memory,          head->memory_limit,
                               head->storage, head->sandbox_storage, head->transfer_size};
    for (size_t i = 0; i < WSAG_COUNT(amounts); i++) {
        if (amounts[i] < 0 || amounts[i] > INT64_MAX / 4)
            return wsag_errorf(WSAG_ERR_INVALID,
                               "a job's CPUs, memory or storage are negative or endless");
    }
    return NULL;
}

wsag_error_t *wsag_runner_check_resources(const wsag_order_t *order)
{
    for (uint32_t i = 0; i < order->head.resource_count; i++) {
        if (!wsag_starts_with(order->resources[i], "WSAG_"))
            return wsag_errorf(WSAG_ERR_INVALID, "resource %u has no name of the site's", i + 1);
    }
    return NULL;
}

static wsag_error_t *check_strings(const char *const *strings, uint32_t count, const char *kind)
{
    if (count > WSAG_ORDER_MAX_STRINGS)
        return wsag_errorf(WSAG_ERR_LIMIT, "a job may have at most %d %ss", WSAG_ORDER_MAX_STRINGS,
                           kind);
    for (uint32_t i = 0; i < count; i++) {
        if (strlen(strings[i]) > LONGEST_STRING)
            return wsag_errorf(WSAG_ERR_LIMIT, "%s %u is longer than %d bytes", kind, i + 1,
                               LONGEST_STRING);
    }
    return NULL;
}

static wsag_error_t *check_command(const wsag_order_t *order)
{
    const wsag_order_head_t *head = &order->head;
    if (head->argument_count == 0 || !*order->arguments[0])
        return wsag_errorf(WSAG_ERR_INVALID, "the job names no executable");
    WSAG_TRY(check_strings(order->arguments, head->argument_count, "argument"));
    WSAG_TRY(check_strings(order->variables, head->variable_count, "environment variable"));
    if (wsag_order_size(order) > WSAG_ORDER_MAX_BYTES)
        return wsag_errorf(WSAG_ERR_LIMIT,
                           "the job's arguments, variables and paths take more than %d bytes",
                           WSAG_ORDER_MAX_BYTES);
    for (uint32_t i = 0; i < head->variable_count; i++) {
        if (*order->variables[i] == '=' || !strchr(order->variables[i], '='))
            return wsag_errorf(WSAG_ERR_INVALID, "environment variable %u is not NAME=value",
                               i + 1);
    }
    return NULL;
}

wsag_error_t *wsag_runner_account(wsag_unix_account_t *account, const wsag_runner_t *runner,
                                  const wsag_order_t *order)
{
    if (wsag_order_has(order, WSAG_FIELD_SANDBOX))
        return wsag_accounts_find_temporary(account, &runner->accounts, order->head.sandbox_number);
    return wsag_accounts_find(account, &runner->accounts, order->fields[WSAG_FIELD_OWNER],
                              order->head.owner_number);
}

wsag_error_t *wsag_runner_admit(wsag_unix_account_t *account, const wsag_runner_t *runner,
                                const wsag_order_t *order)
{
    if (runner->not_isolated && !order->head.owner_is_admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "only the administrator may run jobs here, since they cannot be "
                           "isolated: %s",
                           runner->not_isolated);
    WSAG_TRY(wsag_runner_check_booking(order));
    WSAG_TRY(check_command(order));
    WSAG_TRY(wsag_staging_check(&runner->staging, order));
    return wsag_runner_account(account, runner, order);
}
