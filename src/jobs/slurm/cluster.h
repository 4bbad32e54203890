/* What Slurm says of itself, as values. A CPU of the site's is one of Slurm's cores, since cores
 * are what it reserves. */
#ifndef WSAG_JOBS_SLURM_CLUSTER_H
#define WSAG_JOBS_SLURM_CLUSTER_H

#include <sys/types.h>

#include <apr_hash.h>

#include "base/clock.h"
#include "base/demand.h"

typedef struct wsag_partition_t {
    const char *name;
    int64_t cores;
    int64_t cores_in_service;
    int64_t threads;         /* Slurm's CPUs in a core */
    int64_t memory_per_core; /* on the poorest node; 0 where Slurm was not told the memory */
    apr_interval_time_t longest_job;
    apr_hash_t *nodes; /* those in service: name to int64_t, its cores */
} wsag_partition_t;

typedef struct wsag_slurm_reservation_t {
    const char *name;
    apr_time_t start, end;
    apr_interval_time_t period; /* at which it repeats; or 0 */
    int64_t cores;
    const char *nodes;
    const char *users;
    const apr_array_header_t *licences; /* wsag_demand_t */
    bool maintenance;
} wsag_slurm_reservation_t;

typedef enum wsag_slurm_stage_t {
    WSAG_SLURM_QUEUED,
    WSAG_SLURM_ACTIVE,
    WSAG_SLURM_ENDED,
} wsag_slurm_stage_t;

/** Its owner can change its name, and much else while it is queued. */
typedef struct wsag_slurm_job_t {
    int64_t number;
    uid_t uid;
    const char *name;
    const char *state; /* in Slurm's words */
    wsag_slurm_stage_t stage;
    apr_time_t start, end; /* while it is active, the end is its limit */
    int64_t threads;
    const char *nodes;
    const char *reservation;            /* or NULL */
    const apr_array_header_t *licences; /* wsag_demand_t */
    int wait_status;
    bool held;         /* because its reservation went */
    bool withheld;     /* its account has told Slurm not to start it yet */
    bool self_limited; /* it waits for its account's quota, or for constraints that that has set */
    bool requeued;
    const char *request; /* the rest that its account could change; only to compare */
} wsag_slurm_job_t;

/** `name` NULL stands for the default partition. */
wsag_error_t *wsag_cluster_partition(wsag_partition_t *partition, const char *conf,
                                     const char *name, apr_pool_t *pool);

/** Whether Slurm is waiting to hear from one of the partition's nodes that are in service. It
 * reserves nothing on them meanwhile, as after each restart of its controller. */
wsag_error_t *wsag_cluster_is_unsure(bool *unsure, const char *conf,
                                     const wsag_partition_t *partition, apr_pool_t *scratch_pool);

/** wsag_demand_t: the total of each. */
wsag_error_t *wsag_cluster_licences(apr_array_header_t **licences, const char *conf,
                                    apr_pool_t *pool);

/** wsag_slurm_reservation_t. */
wsag_error_t *wsag_cluster_reservations(apr_array_header_t **reservations, const char *conf,
                                        apr_pool_t *pool);

/** wsag_slurm_job_t: all that Slurm remembers. */
wsag_error_t *wsag_cluster_jobs(apr_array_header_t **jobs, const char *conf, apr_pool_t *pool);

/** It is no error if the job has ended. */
wsag_error_t *wsag_cluster_cancel(const char *conf, int64_t job, apr_pool_t *scratch_pool);

/** The cores that are in service in the partition on a list of nodes, such as "a,n[01-04,9]". */
int64_t wsag_partition_cores_on(const wsag_partition_t *partition, const char *nodes);

/** The licence that a resource stands for, whatever its letter case and its "@server"; or NULL. */
const wsag_demand_t *wsag_licence_find(const apr_array_header_t *licences, const char *resource);

/** Its amount; or 0. */
int64_t wsag_licence_count(const apr_array_header_t *licences, const char *resource);

/** As Slurm reads them, such as "matlab:2,ansys:1". */
const char *wsag_licence_list(const apr_array_header_t *licences, apr_pool_t *pool);

#endif
