/* A local job gets what it booked and no more, with this machine's cgroups and without. */
#include "tests/unit/local_site.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jobs/knob.h"
#include "jobs/record.h"

#define MEBIBYTE (INT64_C(1024) * 1024)

/* Holds 40M, prints "held", and keeps it. Only a sample or a cgroup can stop it. */
#define HOLD                                                                                       \
    "ulimit -S -d unlimited; dd if=/dev/zero bs=40M count=1 status=none | "                        \
    "{ head -c 1 >/dev/null; echo held; sleep 60; }"
#define SPIN "while :; do :; done"

static void start_site_with(bool cgroups)
{
    make_site();
    site_options.cgroups = cgroups;
    restart_site();
}

static wsag_cgroup_t group_of(const job_t *job)
{
    int jobs = open(path_in(job, ".."), O_RDONLY | O_CLOEXEC);
    wsag_job_record_t record;
    wsag_note_t note;
    ASSERT_OK(wsag_record_look(&record, jobs, job->spec.id));
    CU_ASSERT_FATAL(wsag_record_read_note(&note, &record));
    wsag_record_close(&record);
    close(jobs);
    return note.group;
}

static wsag_cgroup_limits_t limits_of(const job_t *job, wsag_control_t control)
{
    wsag_cgroup_t group = group_of(job);
    return wsag_cgroup_read_limits(wsag_cgroup_part(&group, control));
}

static bool start_site_with_cgroup(wsag_control_t control)
{
    start_site();
    job_t *job = new_job("true", NULL);
    output_of(job);
    wsag_cgroup_t group = group_of(job);
    if (!wsag_cgroup_part(&group, control))
        printf("skipped: no such cgroup can be made here ... ");
    return wsag_cgroup_part(&group, control);
}

static job_t *with_memory(job_t *job, int64_t mebibytes)
{
    job->spec.memory_limit = mebibytes * MEBIBYTE;
    return job;
}

static void share(const job_t *job)
{
    ASSERT_OK(adapter->share(adapter, &job->spec, test_pool));
}

static void assert_overran(const job_t *job, const char *words)
{
    wsag_job_status_t status = await_end(job);
    CU_ASSERT_EQUAL(status.phase, WSAG_JOB_OVERRAN);
    ASSERT_CONTAINS(status.detail, words);
}

static int machine_cpus(void)
{
    cpu_set_t ours;
    CU_ASSERT_FATAL(sched_getaffinity(0, sizeof ours, &ours) == 0);
    return CPU_COUNT(&ours);
}

static void resources_appear_in_the_environment(void)
{
    start_site();
    job_t *job = new_job("printenv", "WSAG_GPUS", "WSAG_MATLAB_2", "WSAG_USER", NULL);
    apr_array_header_t *resources = apr_array_make(test_pool, 3, sizeof(wsag_demand_t));
    wsag_demand_add(resources, "gpus", 2);
    wsag_demand_add(resources, "matlab_2", 7);
    wsag_demand_add(resources, "user", 1);
    job->spec.resources = resources;
    ASSERT_TEXT(output_of(job), "2\n7\nalice\n");
}

static void a_job_that_passes_its_memory_has_overrun(void)
{
    for (int cgroups = 0; cgroups <= 1; cgroups++) {
        start_site_with(cgroups);
        const char *script = apr_pstrcat(test_pool, sleepers_script(), HOLD, NULL);
        assert_overran(submit(with_memory(new_script(script), 24)), "memory limit of 24M");
        CU_ASSERT_EQUAL(count_sleepers(), 0);
        job_t *job = new_job("echo", "ran", NULL);
        job->spec.memory_limit = 1;
        ASSERT_TEXT(output_of(job), "ran\n");
    }
}

static void pages_that_processes_share_count_once(void)
{
    start_site_with(false);
    if (geteuid() == 0) {
        printf("skipped: root's supervisors cannot see jobs' pages ... ");
        return;
    }
    output_of(with_memory(new_script("for i in $(seq 40); do sleep 0.5 & done; wait"), 24));
}

static void without_cgroups_tmp_holds_no_more_than_the_memory_limit(void)
{
    start_site_with(false);
    job_t *job = new_script(
        "head -c 20M /dev/zero >/tmp/a && ! head -c 5M /dev/zero >/dev/shm/b && echo full");
    ASSERT_TEXT(output_of(with_memory(job, 24)), "full\n");
}

static void a_job_that_passes_its_storage_has_overrun(void)
{
    static const char *const scripts[] = {
        "head -c 2M /dev/zero >a; sleep 60",
        "head -c 2M /dev/zero >a",
        "mkdir d; exec >d/a; chmod 0 d; head -c 2M /dev/zero; sleep 60",
    };
    start_site();
    job_t *job;
    for (size_t i = 0; i < WSAG_COUNT(scripts); i++) {
        job = new_script(scripts[i]);
        job->spec.storage = MEBIBYTE;
        assert_overran(submit(job), "storage of 1M");
    }
    chmod(path_in(job, "work/d"), 0700);
    job = new_script("head -c 900K /dev/zero >a; ln a b; truncate -s 1G sparse; sleep 0.1");
    job->spec.storage = MEBIBYTE;
    output_of(job);
}

static void memory_comes_and_goes_with_a_binding_across_a_restart(void)
{
    for (int cgroups = 0; cgroups <= 1; cgroups++) {
        start_site_with(cgroups);
        job_t *job = with_memory(new_script("echo started; " WAIT_TO_GO HOLD), 24);
        share(job);
        await_output(submit(job), "started");
        restart_site();
        share(with_memory(job, 100));
        let_go(job);
        await_output(job, "held");
        share(with_memory(job, 80));
        ASSERT_END(status_of(job), WSAG_JOB_RUNNING, -1);
        share(with_memory(job, 24));
        assert_overran(job, "memory limit of 24M");
        CU_ASSERT(usage_of(job).peak_memory >= 40 * MEBIBYTE);
        share(job);
    }
}

static void await_last_line(const job_t *job, const char *line)
{
    const char *ending = apr_pstrcat(test_pool, "\n", line, "\n", NULL), *output = "";
    AWAIT(strlen(output = stream_of(job, WSAG_STREAM_OUTPUT)) >= strlen(ending) &&
          wsag_same(output + strlen(output) - strlen(ending), ending));
}

static void without_cgroups_affinity_and_rlimits_follow_the_booking(void)
{
    start_site_with(false);
    job_t *job = new_script("echo; while :; do echo $(nproc) $(ulimit -d); [ -e go ] && rm go && "
                            "taskset -p ffffffff $$ >/dev/null && echo strayed; sleep 0.02; done");
    await_last_line(submit(with_memory(job, 32)), "1 32768");
    job->spec.cpus = 1000;
    share(with_memory(job, 64));
    await_last_line(job, apr_psprintf(test_pool, "%d 65536", machine_cpus()));
    job->spec.cpus = 1;
    share(with_memory(job, 32));
    await_last_line(job, "1 32768");
    let_go(job);
    await_output(job, "strayed");
    await_last_line(job, "1 32768");
    cancel_and_await(job);
}

static void without_cgroups_jobs_spread_over_the_cpus(void)
{
    start_site_with(false);
    job_t *jobs[3];
    const char *masks[3];
    for (size_t i = 0; i < WSAG_COUNT(jobs); i++) {
        jobs[i] = submit(new_script("grep Cpus_allowed_list /proc/self/status; sleep 60"));
        await_output(jobs[i], "\n");
        masks[i] = stream_of(jobs[i], WSAG_STREAM_OUTPUT);
        if (i == 1)
            cancel_and_await(jobs[0]);
    }
    CU_ASSERT(machine_cpus() == 1 || !wsag_same(masks[0], masks[1]));
    ASSERT_TEXT(masks[2], masks[0]);
    cancel_and_await(jobs[1]);
    cancel_and_await(jobs[2]);
}

static void a_cgroup_caps_cpu_time_and_follows_the_booking(void)
{
    if (!start_site_with_cgroup(WSAG_CONTROL_CPU))
        return;
    job_t *job = new_script("for i in 1 2 3 4; do " SPIN " & done; wait");
    job->spec.wall_time = WSAG_SECOND;
    wsag_job_status_t status = await_end(submit(job));
    CU_ASSERT(usage_of(job).cpu_time <= status.finished - status.started + WSAG_SECOND / 5);

    job = submit(new_job("sleep", "60", NULL));
    wsag_cgroup_limits_t one = limits_of(job, WSAG_CONTROL_CPU);
    CU_ASSERT_EQUAL(one.quota, sysconf(_SC_NPROCESSORS_ONLN) > 1 ? WSAG_CGROUP_PERIOD : 0);
    job->spec.cpus = 300;
    share(job);
    CU_ASSERT_EQUAL(limits_of(job, WSAG_CONTROL_CPU).weight, 300 * one.weight);
    job->spec.cpus = 1;
    share(job);
    CU_ASSERT_EQUAL(limits_of(job, WSAG_CONTROL_CPU).weight, one.weight);
    CU_ASSERT_EQUAL(limits_of(job, WSAG_CONTROL_CPU).quota, one.quota);
    cancel_and_await(job);
}

/* On one CPU, so that the two compete whatever else the machine does. */
static void oversold_cpus_are_shared_in_proportion(void)
{
    if (!start_site_with_cgroup(WSAG_CONTROL_CPU))
        return;
    const char *script = apr_psprintf(
        test_pool, "exec taskset -c %d sh -c 'echo started; " SPIN "'", sched_getcpu());
    job_t *small = new_script(script), *large = new_script(script);
    small->spec.cpus = 16;
    large->spec.cpus = 48;
    await_output(submit(small), "started");
    await_output(submit(large), "started");
    wsag_cgroup_t smalls = group_of(small), larges = group_of(large);
    apr_interval_time_t small_before = wsag_cgroup_cpu_time(&smalls);
    apr_interval_time_t large_before = wsag_cgroup_cpu_time(&larges);
    AWAIT(wsag_cgroup_cpu_time(&larges) - large_before > WSAG_SECOND / 2);
    double ratio = (double)(wsag_cgroup_cpu_time(&larges) - large_before) /
                   (double)(wsag_cgroup_cpu_time(&smalls) - small_before);
    CU_ASSERT(ratio > 2 && ratio < 4.5);
    cancel_and_await(small);
    cancel_and_await(large);
}

/* Nobody waits for the children of a process that ignores SIGCHLD, and no sample sees all. */
static void a_cgroup_counts_what_samples_miss(void)
{
    if (!start_site_with_cgroup(WSAG_CONTROL_MEMORY))
        return;
    job_t *job = new_script("head -c 30M /dev/zero >/tmp/a; rm /tmp/a");
    output_of(job);
    CU_ASSERT(usage_of(job).peak_memory >= 30 * MEBIBYTE);
    job = new_job("perl", "-e",
                  "$SIG{CHLD} = 'IGNORE'; for (1..20) { "
                  "if (!fork) { 1 until (times)[0] + (times)[1] >= 0.01; exit } wait }",
                  NULL);
    output_of(job);
    CU_ASSERT(usage_of(job).cpu_time >= WSAG_SECOND / 5);
}

static int count_parts(const wsag_cgroup_t *group, bool parents)
{
    int count = 0;
    WSAG_EACH_PART (part, group) {
        char *path = apr_pstrdup(test_pool, part->path);
        if (parents)
            *strrchr(path, '/') = '\0';
        count += access(path, F_OK) == 0;
    }
    return count;
}

static void cgroups_are_removed_also_after_a_crash(void)
{
    if (!start_site_with_cgroup(WSAG_CONTROL_TASKS))
        return;
    job_t *ended = submit(new_job("sleep", "60", NULL)),
          *lost = submit(new_job("sleep", "60", NULL));
    wsag_cgroup_t endeds = group_of(ended), losts = group_of(lost);
    CU_ASSERT_EQUAL(
        wsag_knob_number(wsag_cgroup_part(&losts, WSAG_CONTROL_TASKS)->path, "pids.max", ""),
        WSAG_MOST_TASKS);
    cancel_and_await(ended);
    CU_ASSERT_EQUAL(count_parts(&endeds, false), 0);
    close_site();
    CU_ASSERT(count_parts(&losts, false) > 0);
    kill(supervisor_of(lost), SIGKILL);
    restart_site();
    AWAIT(status_of(lost).phase == WSAG_JOB_LOST);
    CU_ASSERT_EQUAL(count_parts(&losts, false), 0);
    CU_ASSERT(count_parts(&losts, true) > 0);
    close_site();
    CU_ASSERT_EQUAL(count_parts(&losts, true), 0);
}

CU_TestInfo tests[] = {
    TEST(resources_appear_in_the_environment),
    TEST(a_job_that_passes_its_memory_has_overrun),
    TEST(pages_that_processes_share_count_once),
    TEST(without_cgroups_tmp_holds_no_more_than_the_memory_limit),
    TEST(a_job_that_passes_its_storage_has_overrun),
    TEST(memory_comes_and_goes_with_a_binding_across_a_restart),
    TEST(without_cgroups_affinity_and_rlimits_follow_the_booking),
    TEST(without_cgroups_jobs_spread_over_the_cpus),
    TEST(a_cgroup_caps_cpu_time_and_follows_the_booking),
    TEST(oversold_cpus_are_shared_in_proportion),
    TEST(a_cgroup_counts_what_samples_miss),
    TEST(cgroups_are_removed_also_after_a_crash),
    CU_TEST_INFO_NULL,
};
