#include "jobs/traits.h"

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "jobs/knob.h"
#include "jobs/process.h"

#define WEIGHT_OF_A_NICE_STEP 1.25

static const struct {
    int resource;
    const char *line; /* in /proc/PID/limits, which anyone may read */
} memory_limits[WSAG_TRAITS_LIMITS] = {
    {RLIMIT_DATA, "Max data size"},
    {RLIMIT_AS, "Max address space"},
};

static bool has_thread(const char *folder, pid_t thread)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/task/%d", folder, thread);
    return access(path, F_OK) == 0;
}

static bool read_thread(wsag_thread_traits_t *thread, pid_t id, const char *folder)
{
    thread->id = id;
    errno = 0;
    thread->nice = getpriority(PRIO_PROCESS, (id_t)id);
    return !errno && sched_getaffinity(id, sizeof thread->cpus, &thread->cpus) == 0 &&
           has_thread(folder, id);
}

static rlim_t parse_limit(const char *word)
{
    return wsag_same(word, "unlimited") ? RLIM_INFINITY : strtoull(word, NULL, 10);
}

static bool read_limits(struct rlimit *limits, const char *folder)
{
    char text[4096], soft[24], hard[24];
    wsag_knob_read(text, sizeof text, folder, "limits");
    for (size_t i = 0; i < WSAG_TRAITS_LIMITS; i++) {
        const char *line = strstr(text, memory_limits[i].line);
        if (!line || sscanf(line + strlen(memory_limits[i].line), "%23s %23s", soft, hard) != 2)
            return false;
        limits[i] = (struct rlimit){parse_limit(soft), parse_limit(hard)};
    }
    return true;
}

bool wsag_traits_read(wsag_process_traits_t *traits, pid_t pid, const char *folder, bool privileged)
{
    wsag_pids_t threads = wsag_process_threads(pid);
    /* In a container, root often lacks these. */
    traits->may_renice = privileged && prctl(PR_CAPBSET_READ, CAP_SYS_NICE) > 0;
    traits->may_pass_hard_limits = privileged && prctl(PR_CAPBSET_READ, CAP_SYS_RESOURCE) > 0;
    traits->thread_count = 0;
    for (size_t i = 0; i < threads.count && traits->thread_count < WSAG_TRAITS_THREADS; i++)
        traits->thread_count +=
            read_thread(&traits->threads[traits->thread_count], threads.items[i], folder);
    free(threads.items);
    return traits->thread_count && read_limits(traits->limits, folder);
}

/* It weighs as much as it did once more for each CPU, and may run on that many more. */
static wsag_thread_traits_t boost_thread(const wsag_process_traits_t *base,
                                         wsag_thread_traits_t thread, const wsag_boost_t *boost)
{
    double gain = 1;
    while (base->may_renice && gain < (double)boost->cpus + 1 && thread.nice > PRIO_MIN) {
        gain *= WEIGHT_OF_A_NICE_STEP;
        thread.nice--;
    }
    cpu_set_t ours;
    CPU_ZERO(&ours);
    sched_getaffinity(0, sizeof ours, &ours);
    int64_t wanted = boost->cpus;
    for (size_t cpu = 0; cpu < CPU_SETSIZE && wanted > 0; cpu++) {
        if (CPU_ISSET(cpu, &ours) && !CPU_ISSET(cpu, &thread.cpus)) {
            CPU_SET(cpu, &thread.cpus);
            wanted--;
        }
    }
    return thread;
}

static struct rlimit boost_limit(const wsag_process_traits_t *base, size_t i,
                                 const wsag_boost_t *boost)
{
    struct rlimit limit = base->limits[i];
    if (__builtin_add_overflow(limit.rlim_cur, (rlim_t)boost->memory, &limit.rlim_cur))
        limit.rlim_cur = RLIM_INFINITY;
    if (base->may_pass_hard_limits)
        limit.rlim_max = WSAG_MAX(limit.rlim_max, limit.rlim_cur);
    limit.rlim_cur = WSAG_MIN(limit.rlim_cur, limit.rlim_max);
    return limit;
}

bool wsag_traits_would_gain(const wsag_process_traits_t *traits, const wsag_boost_t *boost)
{
    for (size_t i = 0; i < traits->thread_count; i++) {
        const wsag_thread_traits_t *before = &traits->threads[i];
        wsag_thread_traits_t after = boost_thread(traits, *before, boost);
        if (after.nice != before->nice || !CPU_EQUAL(&after.cpus, &before->cpus))
            return true;
    }
    for (size_t i = 0; i < WSAG_TRAITS_LIMITS; i++) {
        if (boost_limit(traits, i, boost).rlim_cur != traits->limits[i].rlim_cur)
            return true;
    }
    return false;
}

static bool done(int result)
{
    return result == 0 || errno == ESRCH;
}

/* Only what the change of boost changes is touched, so the rest of what it did to itself stays. */
static bool apply_to_thread(const wsag_process_traits_t *base, const wsag_boost_t *from,
                            const wsag_boost_t *to, const wsag_thread_traits_t *now)
{
    const wsag_thread_traits_t *known = NULL;
    for (size_t i = 0; i < base->thread_count; i++)
        known = base->threads[i].id == now->id ? &base->threads[i] : known;
    wsag_thread_traits_t before = boost_thread(base, known ? *known : base->threads[0], from);
    wsag_thread_traits_t after = boost_thread(base, known ? *known : base->threads[0], to);
    bool renice = after.nice != before.nice && (known || now->nice == before.nice);
    bool repin =
        !CPU_EQUAL(&after.cpus, &before.cpus) && (known || CPU_EQUAL(&now->cpus, &before.cpus));
    return (!renice || done(setpriority(PRIO_PROCESS, (id_t)now->id, after.nice))) &&
           (!repin || done(sched_setaffinity(now->id, sizeof after.cpus, &after.cpus)));
}

/* The kernel goes by the real ids here, and root without CAP_SYS_RESOURCE needs the process's. */
static bool set_limit(pid_t pid, const char *folder, int resource, const struct rlimit *limit)
{
    if (done(prlimit(pid, resource, limit, NULL)))
        return true;
    uid_t uid = getuid();
    gid_t gid = getgid();
    bool set = setresgid((gid_t)wsag_knob_number(folder, "status", "Gid:"), -1, -1) == 0 &&
               setresuid((uid_t)wsag_knob_number(folder, "status", "Uid:"), -1, -1) == 0 &&
               done(prlimit(pid, resource, limit, NULL));
    return setresuid(uid, -1, -1) == 0 && setresgid(gid, -1, -1) == 0 && set;
}

static bool apply_limits(const wsag_process_traits_t *base, const wsag_boost_t *from,
                         const wsag_boost_t *to, pid_t pid, const char *folder, bool heir)
{
    struct rlimit now[WSAG_TRAITS_LIMITS];
    for (size_t i = 0; i < WSAG_TRAITS_LIMITS && read_limits(now, folder); i++) {
        struct rlimit before = boost_limit(base, i, from);
        struct rlimit after = boost_limit(base, i, to);
        if (after.rlim_cur == before.rlim_cur || (heir && now[i].rlim_cur != before.rlim_cur))
            continue;
        if (!base->may_pass_hard_limits)
            after = (struct rlimit){WSAG_MIN(after.rlim_cur, now[i].rlim_max), now[i].rlim_max};
        if (!set_limit(pid, folder, memory_limits[i].resource, &after))
            return false;
    }
    return true;
}

bool wsag_traits_apply(const wsag_process_traits_t *base, const wsag_boost_t *from,
                       const wsag_boost_t *to, pid_t pid, const char *folder, bool heir)
{
    bool applied = true;
    wsag_pids_t threads = wsag_process_threads(pid);
    for (size_t i = 0; i < threads.count; i++) {
        wsag_thread_traits_t now;
        if (read_thread(&now, threads.items[i], folder))
            applied &= apply_to_thread(base, from, to, &now);
    }
    free(threads.items);
    return apply_limits(base, from, to, pid, folder, heir) && applied;
}
