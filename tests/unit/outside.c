/* Bindings to processes that were started outside the site. */
#include "tests/unit/local_site.h"

#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/hierarchy.h"
#include "jobs/knob.h"
#include "jobs/order.h"
#include "jobs/process.h"

#define MEBIBYTE (INT64_C(1024) * 1024)

typedef struct outsider_t {
    pid_t pid;
    int line; /* each line sent to it has it start a child, and answer */
} outsider_t;

static void end_outsider(void *object)
{
    const outsider_t *outsider = object;
    kill(-outsider->pid, SIGKILL);
    waitpid(outsider->pid, NULL, 0);
    close(outsider->line);
}

static void be_outsider(int line, bool confined, bool as_nobody)
{
    const struct passwd *nobody = getpwnam("nobody");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    int kept[] = {line, line, -1};
    if (setsid() > 0 && wsag_process_keep_only(kept, WSAG_COUNT(kept)) &&
        (!confined ||
         (sched_setaffinity(0, sizeof one, &one) == 0 &&
          setrlimit(RLIMIT_DATA, &(struct rlimit){64 * MEBIBYTE, RLIM_INFINITY}) == 0)) &&
        (!as_nobody ||
         (setgroups(0, NULL) == 0 && setgid(nobody->pw_gid) == 0 && setuid(nobody->pw_uid) == 0)))
        execl("/bin/sh", "sh", "-c", "echo; while read -r _; do sleep 60 & echo; done", NULL);
    _exit(EXIT_FAILURE);
}

static outsider_t *start_outsider(bool confined, bool as_nobody)
{
    int ends[2];
    char ready;
    CU_ASSERT_FATAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    outsider_t *outsider = WSAG_NEW(test_pool, outsider_t);
    *outsider = (outsider_t){fork(), ends[0]};
    if (outsider->pid == 0)
        be_outsider(ends[1], confined, as_nobody);
    close(ends[1]);
    CU_ASSERT_FATAL(outsider->pid > 0 && wsag_receive(ends[0], &ready, 1));
    wsag_pool_own(test_pool, outsider, end_outsider);
    return outsider;
}

static pid_t child_of(const outsider_t *outsider)
{
    char ready;
    CU_ASSERT_FATAL(wsag_send(outsider->line, "\n", 1) && wsag_receive(outsider->line, &ready, 1));
    wsag_pids_t children = wsag_process_descendants(outsider->pid);
    pid_t child = children.count == 1 ? children.items[0] : 0;
    free(children.items);
    CU_ASSERT_FATAL(child > 0);
    return child;
}

static void start_site_for_outsiders(bool cgroups)
{
    make_site();
    site_options.cgroups = cgroups;
    name_account("admin", "nobody");
    restart_site();
}

static job_t *new_binding(pid_t process, int64_t cpus, int64_t mebibytes)
{
    job_t *binding = owned_by(new_job("true", NULL), "admin", 1);
    binding->spec.kind = WSAG_KIND_BINDING;
    binding->spec.application = NULL;
    binding->spec.process = process;
    binding->spec.cpus = cpus;
    binding->spec.memory = mebibytes * MEBIBYTE;
    return binding;
}

static wsag_error_t *find(job_t *binding)
{
    return adapter->find_process(&binding->spec.process_birth, adapter, &binding->spec, test_pool);
}

static void bind_to(pid_t process, int64_t cpus, int64_t mebibytes)
{
    job_t *binding = new_binding(process, cpus, mebibytes);
    ASSERT_OK(find(binding));
    if (cpus || mebibytes)
        ASSERT_OK(adapter->admit(adapter, &binding->spec));
    ASSERT_OK(adapter->share(adapter, &binding->spec, test_pool));
}

static int cpus_of(pid_t pid)
{
    cpu_set_t cpus;
    CU_ASSERT_FATAL(sched_getaffinity(pid, sizeof cpus, &cpus) == 0);
    return CPU_COUNT(&cpus);
}

static int64_t data_limit_of(pid_t pid)
{
    return wsag_knob_number(wsag_process_folder(pid), "limits", "Max data size") / MEBIBYTE;
}

static const char *all_about(pid_t pid)
{
    char limits[4096], groups[4096];
    wsag_knob_read(limits, sizeof limits, wsag_process_folder(pid), "limits");
    wsag_knob_read(groups, sizeof groups, wsag_process_folder(pid), "cgroup");
    return apr_psprintf(test_pool, "%d %d %s%s", getpriority(PRIO_PROCESS, (id_t)pid), cpus_of(pid),
                        limits, groups);
}

static void a_process_gets_more_and_is_put_back_with_its_children(void)
{
    for (int cgroups = 0; cgroups <= 1; cgroups++) {
        start_site_for_outsiders(cgroups);
        const outsider_t *outsider = start_outsider(true, geteuid() == 0);
        pid_t pid = outsider->pid;
        const char *before = all_about(pid);
        int nice = getpriority(PRIO_PROCESS, (id_t)pid);
        bind_to(pid, 1, 32);
        bind_to(pid, 1, 32);
        CU_ASSERT_EQUAL(cpus_of(pid), WSAG_MIN(2, cpus_of(0)));
        CU_ASSERT_EQUAL(data_limit_of(pid), 96);
        CU_ASSERT(geteuid() != 0 || getpriority(PRIO_PROCESS, (id_t)pid) < nice);
        pid_t child = child_of(outsider);
        restart_site();
        bind_to(pid, 0, 8);
        CU_ASSERT(cpus_of(pid) == 1 && data_limit_of(pid) == 72 && data_limit_of(child) == 72);
        bind_to(pid, 2, 8);
        bind_to(pid, 0, 0);
        bind_to(pid, 0, 0);
        ASSERT_TEXT(all_about(pid), before);
        ASSERT_TEXT(all_about(child), before);
    }
}

static wsag_cgroup_limits_t limits_of(pid_t pid, wsag_control_t control)
{
    wsag_cgroup_t group;
    wsag_hierarchy_find(&group, "/proc/self", wsag_process_folder(pid));
    return wsag_cgroup_read_limits(wsag_cgroup_part(&group, control));
}

static void remove_group(void *group)
{
    wsag_cgroup_remove(group);
}

static void a_process_in_a_tight_cgroup_gets_the_sum(void)
{
    wsag_cgroup_t own, *tight = WSAG_NEW(test_pool, wsag_cgroup_t);
    wsag_hierarchy_find(&own, "/proc/self", "/proc/self");
    bool made = wsag_cgroup_make(tight, &own, apr_psprintf(test_pool, "tight-%d", getpid()));
    wsag_pool_own(test_pool, tight, remove_group);
    if (!made || !wsag_cgroup_part(tight, WSAG_CONTROL_CPU) ||
        !wsag_cgroup_part(tight, WSAG_CONTROL_MEMORY) ||
        !wsag_cgroup_limit(tight, &(wsag_cgroup_limits_t){2048, 50000, 32 * MEBIBYTE})) {
        printf("skipped: no such cgroup can be made here ... ");
        return;
    }
    start_site_for_outsiders(true);
    pid_t pid = start_outsider(false, geteuid() == 0)->pid;
    WSAG_EACH_PART (part, tight)
        CU_ASSERT(wsag_knob_set(part->path, "cgroup.procs", "%d", pid));
    const char *before = all_about(pid);
    bind_to(pid, 1, 16);
    CU_ASSERT_EQUAL(limits_of(pid, WSAG_CONTROL_CPU).weight, 2048 + 1024);
    CU_ASSERT_EQUAL(limits_of(pid, WSAG_CONTROL_CPU).quota, 150000);
    CU_ASSERT_EQUAL(limits_of(pid, WSAG_CONTROL_MEMORY).memory, 48 * MEBIBYTE);
    wsag_cgroup_t bound;
    wsag_hierarchy_find(&bound, "/proc/self", wsag_process_folder(pid));
    bind_to(pid, 0, 0);
    ASSERT_TEXT(all_about(pid), before);
    CU_ASSERT(access(wsag_cgroup_part(&bound, WSAG_CONTROL_CPU)->path, F_OK) < 0);
}

static void assert_refused(job_t *binding, wsag_code_t code, const char *words)
{
    ASSERT_FAILS(find(binding), code, words);
    ASSERT_FAILS(adapter->admit(adapter, &binding->spec), code, words);
}

/* The script's own process, among those that serve it. */
static pid_t command_of(job_t *job)
{
    wsag_pids_t all = wsag_process_descendants(supervisor_of(job));
    pid_t found = 0;
    for (size_t i = 0; i < all.count && !found; i++) {
        wsag_text_t *name;
        ASSERT_OK(wsag_file_read(&name, apr_psprintf(test_pool, "/proc/%d/comm", all.items[i]), 100,
                                 test_pool));
        found = wsag_same(name->data, "sh\n") ? all.items[i] : 0;
    }
    free(all.items);
    CU_ASSERT_FATAL(found > 0);
    return found;
}

static void only_the_owners_own_process_can_be_bound(void)
{
    start_site_for_outsiders(true);
    pid_t pid = start_outsider(true, geteuid() == 0)->pid;
    const char *before = all_about(pid);
    assert_refused(new_binding(INT64_C(1) << 30, 1, 0), WSAG_ERR_NOT_FOUND, "no process");
    assert_refused(new_binding(-1, 1, 0), WSAG_ERR_NOT_FOUND, "no process");
    assert_refused(new_binding(getpid(), 1, 0), geteuid() ? WSAG_ERR_FORBIDDEN : WSAG_ERR_NOT_FOUND,
                   geteuid() ? "the site's own" : "no process");

    job_t *job = submit(owned_by(new_script("echo started; sleep 60"), "admin", 1));
    await_output(job, "started");
    assert_refused(new_binding(command_of(job), 1, 0), WSAG_ERR_FORBIDDEN, "bind to the job");
    cancel_and_await(job);

    /* The launcher does not take the front's word for it. */
    job_t *binding = new_binding(pid, 1, 1);
    ASSERT_OK(find(binding));
    const char *words = geteuid() ? "only the administrator" : "names no account";
    assert_refused(owned_by(binding, "bob", 3), WSAG_ERR_FORBIDDEN, words);
    ASSERT_FAILS(adapter->share(adapter, &binding->spec, test_pool), WSAG_ERR_FORBIDDEN, words);
    ASSERT_TEXT(all_about(pid), before);
}

static void a_later_process_with_the_same_id_is_left_alone(void)
{
    start_site_for_outsiders(true);
    pid_t pid = start_outsider(true, geteuid() == 0)->pid;
    const char *before = all_about(pid);
    job_t *binding = new_binding(pid, 1, 1);
    ASSERT_OK(find(binding));
    binding->spec.process_birth--;
    ASSERT_OK(adapter->share(adapter, &binding->spec, test_pool));
    ASSERT_TEXT(all_about(pid), before);

    binding->spec.process_birth++;
    ASSERT_OK(adapter->share(adapter, &binding->spec, test_pool));
    const char *kept = apr_psprintf(test_pool, "%s/jobs/process-%d-%" APR_UINT64_T_HEX_FMT,
                                    site_options.site, pid, (uint64_t)binding->spec.process_birth);
    CU_ASSERT(access(kept, F_OK) == 0);
    kill(pid, SIGKILL);
    waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    binding->spec.cpus = binding->spec.memory = 0;
    ASSERT_OK(adapter->share(adapter, &binding->spec, test_pool));
    CU_ASSERT(access(kept, F_OK) < 0);
}

static void a_binding_that_could_do_nothing_is_refused(void)
{
    start_site_for_outsiders(false);
    pid_t pid = start_outsider(false, geteuid() == 0)->pid;
    ASSERT_FAILS(adapter->admit(adapter, &new_binding(pid, 0, 8)->spec), WSAG_ERR_UNSUPPORTED,
                 "no limit on memory");
    ASSERT_FAILS(adapter->admit(adapter, &new_binding(pid, 0, 0)->spec), WSAG_ERR_UNSUPPORTED,
                 "only CPUs and memory");
    if (geteuid() == 0)
        ASSERT_OK(adapter->admit(adapter, &new_binding(pid, 1, 0)->spec));
    else
        ASSERT_FAILS(adapter->admit(adapter, &new_binding(pid, 1, 0)->spec), WSAG_ERR_UNSUPPORTED,
                     "every CPU already");
}

CU_TestInfo tests[] = {
    TEST(a_process_gets_more_and_is_put_back_with_its_children),
    TEST(a_process_in_a_tight_cgroup_gets_the_sum),
    TEST(only_the_owners_own_process_can_be_bound),
    TEST(a_later_process_with_the_same_id_is_left_alone),
    TEST(a_binding_that_could_do_nothing_is_refused),
    CU_TEST_INFO_NULL,
};
