#include "jobs/outside.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/knob.h"
#include "jobs/process.h"
#include "jobs/traits.h"
#include "jobs/tree.h"

enum {
    TICK_BITS = 40, /* of a birth; the rest tell one boot from another */
    MOST_WEIGHED = 1024,
    EMPTYING_PASSES = 20,
    LARGEST_LIST = 16 * 1024 * 1024,
};

/* Its /proc/PID, held open: that leads nowhere once it has gone, even if its id is used again. */
typedef struct held_t {
    pid_t pid;
    int descriptor;
    char folder[32];
    wsag_process_stat_t stat;
} held_t;

/* What the process had before its first binding, as kept in jobs/process-PID-BIRTH. */
typedef struct before_t {
    wsag_boost_t boost; /* that it has now */
    int64_t since;      /* clock ticks */
    uid_t uid;
    wsag_cgroup_t origin;        /* only the parts that it can be moved out of */
    wsag_cgroup_t parent;        /* of the group that it is moved to */
    wsag_cgroup_limits_t limits; /* the most that it could have in its origin */
    wsag_process_traits_t traits;
} before_t;

static bool hold(held_t *held, int64_t pid)
{
    held->pid = pid > 0 && pid <= INT_MAX ? (pid_t)pid : 0;
    held->descriptor = open(wsag_process_folder(held->pid), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    snprintf(held->folder, sizeof held->folder, "/proc/self/fd/%d", held->descriptor);
    return held->descriptor >= 0 && wsag_process_stat(&held->stat, held->folder) &&
           held->stat.state != 'Z' && wsag_knob_number(held->folder, "status", "Tgid:") == pid;
}

static void let_go(const held_t *held)
{
    if (held->descriptor >= 0)
        close(held->descriptor);
}

static int64_t birth_of(const held_t *held)
{
    char boot[6];
    wsag_knob_read(boot, sizeof boot, "/proc/sys/kernel/random", "boot_id");
    return strtoll(boot, NULL, 16) << TICK_BITS | held->stat.born;
}

static bool belongs_to(const held_t *held, uid_t uid)
{
    char status[4096], line[64];
    snprintf(line, sizeof line, "\nUid:\t%u\t%u\t%u\t%u\n", uid, uid, uid, uid);
    return wsag_knob_read(status, sizeof status, held->folder, "status") && strstr(status, line);
}

/* A job's process would leave its limits behind. */
static bool is_the_sites(const held_t *held, const wsag_runner_t *runner)
{
    wsag_process_stat_t stat = held->stat;
    while (!wsag_same(stat.name, WSAG_SUPERVISOR_NAME) &&
           !wsag_same(stat.name, WSAG_LAUNCHER_NAME)) {
        if (!stat.parent || !wsag_process_stat(&stat, wsag_process_folder(stat.parent)))
            return held->pid == runner->daemon;
    }
    return true;
}

static wsag_error_t *find_owners_uid(uid_t *uid, const wsag_runner_t *runner,
                                     const wsag_order_t *order)
{
    wsag_unix_account_t account;
    WSAG_TRY(wsag_accounts_find(&account, &runner->accounts, order->fields[WSAG_FIELD_OWNER],
                                order->head.owner_number));
    *uid = account.uid;
    if (runner->accounts.privileged && !account.user)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "no process outside the site is yours: [accounts] names no account of "
                           "this machine for you");
    if (!runner->accounts.privileged && !order->head.owner_is_admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "only the administrator may bind to an outside process, since this "
                           "site was not started as root");
    return NULL;
}

/* The caller lets go, also after an error. */
static wsag_error_t *hold_owned(held_t *held, uid_t *uid, const wsag_runner_t *runner,
                                const wsag_order_t *order)
{
    bool alive = hold(held, order->head.process);
    WSAG_TRY(find_owners_uid(uid, runner, order));
    if (!alive || !belongs_to(held, *uid))
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "you have no process %lld on this machine",
                           (long long)order->head.process);
    if (is_the_sites(held, runner))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "process %d is the site's own, or a job's: bind to the job instead",
                           held->pid);
    return NULL;
}

wsag_error_t *wsag_outside_find(int64_t *birth, const wsag_runner_t *runner,
                                const wsag_order_t *order)
{
    held_t held;
    uid_t uid = 0;
    wsag_error_t *err = hold_owned(&held, &uid, runner, order);
    if (!err)
        *birth = birth_of(&held);
    let_go(&held);
    return err;
}

static int64_t tighter(int64_t one, int64_t other)
{
    return one && other ? WSAG_MIN(one, other) : one + other;
}

/* Among the groups from `part` up to the daemon's own, which is left out. */
static wsag_cgroup_limits_t limits_below(wsag_cgroup_part_t part, const wsag_cgroup_part_t *own,
                                         const held_t *held)
{
    wsag_cgroup_limits_t most = {.weight = held->stat.threads * WSAG_CGROUP_WEIGHT};
    for (int nice = held->stat.nice; nice < 0; nice++)
        most.weight += most.weight / 4;
    for (char *slash; strlen(part.path) > strlen(own->path) && (slash = strrchr(part.path, '/'));
         *slash = '\0') {
        wsag_cgroup_limits_t limits = wsag_cgroup_read_limits(&part);
        most = (wsag_cgroup_limits_t){limits.weight, tighter(most.quota, limits.quota),
                                      tighter(most.memory, limits.memory)};
    }
    return most;
}

/* Moved in from elsewhere, it would come under the daemon's limits, and might have less. */
static void study_groups(before_t *before, const held_t *held, const wsag_runner_t *runner)
{
    wsag_cgroup_t its;
    wsag_hierarchy_find(&its, "/proc/self", held->folder);
    for (int i = 0; i < WSAG_CGROUP_PARTS; i++) {
        const wsag_cgroup_part_t *own = &runner->hierarchy.own.parts[i];
        uint32_t controls = own->controls & (WSAG_CONTROL_CPU | WSAG_CONTROL_MEMORY);
        const wsag_cgroup_part_t *origin = wsag_cgroup_part(&its, controls);
        if (!origin || !wsag_path_below(origin->path, own->path))
            continue;
        wsag_cgroup_limits_t limits = limits_below(*origin, own, held);
        if (controls & WSAG_CONTROL_CPU) {
            before->limits.weight = limits.weight;
            before->limits.quota = limits.quota;
        }
        if (controls & WSAG_CONTROL_MEMORY)
            before->limits.memory = limits.memory;
        if (controls == WSAG_CONTROL_MEMORY && !limits.memory)
            continue;
        before->origin.parts[i] = *origin;
        before->parent.parts[i] = *own;
        before->origin.parts[i].controls = before->parent.parts[i].controls = controls;
    }
}

static bool study(before_t *before, const held_t *held, uid_t uid, const wsag_runner_t *runner)
{
    *before =
        (before_t){.since = wsag_process_uptime() * sysconf(_SC_CLK_TCK) / WSAG_SECOND, .uid = uid};
    study_groups(before, held, runner);
    return wsag_traits_read(&before->traits, held->pid, held->folder, runner->accounts.privileged);
}

static const char *name_of(int64_t pid, int64_t birth, apr_pool_t *pool)
{
    return apr_psprintf(pool, "process-%" APR_INT64_T_FMT "-%" APR_UINT64_T_HEX_FMT, pid,
                        (uint64_t)birth);
}

static bool recall(before_t *before, const wsag_runner_t *runner, const char *name)
{
    int file = openat(runner->jobs, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return false;
    bool whole = read(file, before, sizeof *before) == sizeof *before;
    close(file);
    return whole;
}

/* It need not survive a power cut, since the process does not. */
static bool remember(const before_t *before, const wsag_runner_t *runner, const char *name)
{
    int file = openat(runner->jobs, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                      S_IRUSR | S_IWUSR | S_IRGRP);
    errno = file < 0 ? errno : ENOSPC; /* what a short write means */
    return file >= 0 && write(file, before, sizeof *before) == sizeof *before && close(file) == 0;
}

static wsag_boost_t boost_of(const wsag_order_t *order)
{
    return (wsag_boost_t){order->head.cpus, order->head.memory};
}

static wsag_error_t *check_gain(const held_t *held, uid_t uid, const wsag_runner_t *runner,
                                const wsag_order_t *order, apr_pool_t *pool)
{
    before_t *before = WSAG_NEW(pool, before_t);
    if (!recall(before, runner, name_of(held->pid, birth_of(held), pool)) &&
        !study(before, held, uid, runner))
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "process %d has ended", held->pid);
    wsag_boost_t boost = boost_of(order);
    if ((boost.cpus && before->limits.weight) || (boost.memory && before->limits.memory) ||
        wsag_traits_would_gain(&before->traits, &boost))
        return NULL;
    return wsag_errorf(
        WSAG_ERR_UNSUPPORTED, "the binding could do nothing for process %d: %s%s%s", held->pid,
        boost.cpus ? "it may use every CPU already, and this site cannot raise its priority" : "",
        boost.cpus && boost.memory ? "; " : "",
        boost.memory ? "it has no limit on memory that this site can raise"
        : boost.cpus ? ""
                     : "only CPUs and memory can be given to an outside process");
}

wsag_error_t *wsag_outside_admit(const wsag_runner_t *runner, const wsag_order_t *order,
                                 apr_pool_t *pool)
{
    held_t held;
    uid_t uid = 0;
    WSAG_TRY(wsag_runner_check_booking(order));
    wsag_error_t *err = hold_owned(&held, &uid, runner, order);
    err = err ? err : check_gain(&held, uid, runner, order, pool);
    let_go(&held);
    return err;
}

static bool move(pid_t pid, const wsag_cgroup_part_t *to)
{
    return wsag_knob_set(to->path, "cgroup.procs", "%d", pid) || errno == ESRCH;
}

/* With the children that were born there. An origin that has gone is replaced by its nearest
 * ancestor. */
static void move_back(const wsag_cgroup_part_t *part, wsag_cgroup_part_t origin, size_t shortest,
                      apr_pool_t *pool)
{
    while (access(origin.path, F_OK) < 0 && strlen(origin.path) > shortest)
        *strrchr(origin.path, '/') = '\0';
    const char *list = apr_pstrcat(pool, part->path, "/cgroup.procs", NULL);
    for (int pass = 0; pass < EMPTYING_PASSES; pass++) {
        wsag_text_t *members = NULL;
        wsag_error_clear(wsag_file_read(&members, list, LARGEST_LIST, pool));
        if (!members || !members->size)
            return;
        char *at = members->data;
        for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10)) > 0;)
            move(pid, &origin);
    }
}

static bool regroup(const before_t *before, const wsag_boost_t *boost, const held_t *held,
                    const char *name, apr_pool_t *pool)
{
    wsag_cgroup_t group;
    if (!wsag_cgroup_make(&group, &before->parent,
                          apr_pstrcat(pool, WSAG_HIERARCHY_PREFIX, name, NULL)))
        return false;
    if (!held) {
        for (int i = 0; i < WSAG_CGROUP_PARTS; i++) {
            if (group.parts[i].controls)
                move_back(&group.parts[i], before->origin.parts[i],
                          strlen(before->parent.parts[i].path), pool);
        }
        wsag_cgroup_remove(&group);
        return true;
    }
    int64_t cpus = WSAG_MIN(boost->cpus, MOST_WEIGHED);
    const wsag_cgroup_limits_t *had = &before->limits;
    wsag_cgroup_limits_t limits = {had->weight + cpus * WSAG_CGROUP_WEIGHT,
                                   had->quota ? had->quota + cpus * WSAG_CGROUP_PERIOD : 0,
                                   had->memory ? had->memory + boost->memory : 0};
    bool moved = wsag_cgroup_limit(&group, &limits) || errno == EBUSY;
    WSAG_EACH_PART (part, &group)
        moved = moved && (!belongs_to(held, before->uid) || move(held->pid, part));
    return moved;
}

/* Children that it started since inherited the boost, and follow it. */
static bool retune(const before_t *before, const wsag_boost_t *boost, const held_t *held)
{
    const wsag_process_traits_t *base = &before->traits;
    if (!wsag_traits_apply(base, &before->boost, boost, held->pid, held->folder, false))
        return false;
    wsag_pids_t heirs = wsag_process_descendants(held->pid);
    for (size_t i = 0; i < heirs.count; i++) {
        held_t heir;
        if (hold(&heir, heirs.items[i]) && heir.stat.born >= before->since &&
            belongs_to(&heir, before->uid) && (before->boost.cpus || before->boost.memory))
            wsag_traits_apply(base, &before->boost, boost, heir.pid, heir.folder, true);
        let_go(&heir);
    }
    free(heirs.items);
    return true;
}

static wsag_error_t *restore(const before_t *before, const held_t *held,
                             const wsag_runner_t *runner, const char *name, apr_pool_t *pool)
{
    wsag_boost_t none = {0};
    if (!regroup(before, &none, NULL, name, pool) ||
        (held && !retune(before, &none, held) && errno != EPERM) ||
        unlinkat(runner->jobs, name, 0) < 0)
        return wsag_error_system(errno, "cannot put %s back as it was", name);
    return NULL;
}

wsag_error_t *wsag_outside_share(const wsag_runner_t *runner, const wsag_order_t *order,
                                 apr_pool_t *pool)
{
    const wsag_order_head_t *head = &order->head;
    const char *name = name_of(head->process, head->process_birth, pool);
    before_t *before = WSAG_NEW(pool, before_t);
    held_t held = {0};
    uid_t uid = 0;
    WSAG_TRY(wsag_runner_check_booking(order));
    bool known = recall(before, runner, name);
    wsag_error_t *refusal = hold_owned(&held, &uid, runner, order);
    bool same = held.descriptor >= 0 && birth_of(&held) == head->process_birth;
    if (!same || held.stat.state == 'Z' || !(head->cpus || head->memory)) {
        wsag_error_clear(refusal);
        return known ? restore(before, same ? &held : NULL, runner, name, pool) : NULL;
    }
    if (refusal && known) /* as when it has run a set-user-id program */
        wsag_error_clear(restore(before, &held, runner, name, pool));
    if (refusal || (!known && !study(before, &held, uid, runner)))
        return refusal;

    /* It is remembered first, so that a crash in between cannot make a boost pass for the base. */
    wsag_boost_t boost = boost_of(order);
    if (!remember(before, runner, name) || !regroup(before, &boost, &held, name, pool) ||
        !retune(before, &boost, &held))
        return wsag_error_system(errno, "cannot give more to process %d", held.pid);
    before->boost = boost;
    return remember(before, runner, name) ? NULL
                                          : wsag_error_system(errno, "cannot write jobs/%s", name);
}
