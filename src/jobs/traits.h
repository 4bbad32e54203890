/* What a process carries by itself that decides its CPUs and memory: each thread's niceness and
 * affinity, and its rlimits. */
#ifndef WSAG_JOBS_TRAITS_H
#define WSAG_JOBS_TRAITS_H

#include <sched.h>
#include <sys/resource.h>

#include "base/base.h"

enum {
    WSAG_TRAITS_THREADS = 256, /* that are told apart; the rest go by the first */
    WSAG_TRAITS_LIMITS = 2,
};

typedef struct wsag_thread_traits_t {
    pid_t id;
    int nice;
    cpu_set_t cpus;
} wsag_thread_traits_t;

/** Plain data, so that it can be kept in a file. */
typedef struct wsag_process_traits_t {
    struct rlimit limits[WSAG_TRAITS_LIMITS]; /* on data, and on address space */
    bool may_renice, may_pass_hard_limits;    /* what the launcher can do to it */
    size_t thread_count;
    wsag_thread_traits_t threads[WSAG_TRAITS_THREADS];
} wsag_process_traits_t;

typedef struct wsag_boost_t {
    int64_t cpus;
    int64_t memory;
} wsag_boost_t;

/** A process is reached through `folder`, which leads to its /proc/PID and never to that of a later
 * process with its id. Needs no privilege; `privileged` says whether the launcher is root. */
bool wsag_traits_read(wsag_process_traits_t *traits, pid_t pid, const char *folder,
                      bool privileged);

/** Whether the boost would change them. */
bool wsag_traits_would_gain(const wsag_process_traits_t *traits, const wsag_boost_t *boost);

/** Give a process the `base` with the boost `to`. With `heir` it is a descendant, and loses or
 * gains only where it still has what it inherited under `from`. Sets errno where it fails. */
bool wsag_traits_apply(const wsag_process_traits_t *base, const wsag_boost_t *from,
                       const wsag_boost_t *to, pid_t pid, const char *folder, bool heir);

#endif
