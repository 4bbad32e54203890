/* What the front and the helper both know of a site on Slurm, and the rules that both apply. */
#ifndef WSAG_JOBS_SLURM_SITE_H
#define WSAG_JOBS_SLURM_SITE_H

#include "jobs/runner.h"
#include "jobs/slurm/cluster.h"
#include "jobs/slurm/slurm.h"

enum {
    WSAG_SLURM_ID_SIZE = 65
};

typedef struct wsag_slurm_site_t {
    const wsag_runner_t *runner;
    wsag_slurm_options_t options;
    const char *prefix; /* of the names of its jobs and reservations */
} wsag_slurm_site_t;

/** What a booking or a job needs beyond its order. The helper trusts none of it. */
typedef struct wsag_needs_t {
    int64_t amounts[WSAG_MOST_RESOURCES]; /* by position in the site's capacity */
    char booking[WSAG_SLURM_ID_SIZE];     /* the agreement whose reservation it uses */
} wsag_needs_t;

/** What the cluster could ever give the site. */
typedef struct wsag_slurm_bounds_t {
    int64_t memory_per_core; /* 0 where it is not known */
    apr_interval_time_t longest_job;
    bool licensed[WSAG_MOST_RESOURCES]; /* by position in the site's capacity */
} wsag_slurm_bounds_t;

/** The parts of the cluster that do not change from one job to the next. */
typedef struct wsag_cluster_t {
    wsag_partition_t partition;
    apr_array_header_t *licences; /* wsag_demand_t; empty for a site with no counted resource */
    wsag_slurm_bounds_t bounds;
} wsag_cluster_t;

/** Check the options, open `runner` with them, and prepare the jobs' folder for the nodes. */
wsag_error_t *wsag_slurm_site_open(wsag_slurm_site_t *site, wsag_runner_t *runner,
                                   const wsag_slurm_options_t *options, apr_pool_t *pool);

wsag_error_t *wsag_slurm_site_cluster(wsag_cluster_t *cluster, const wsag_slurm_site_t *site,
                                      apr_pool_t *pool);

/** The resource at that position of the site's capacity if it is a counted one; else NULL. */
const char *wsag_slurm_site_counted(const wsag_slurm_site_t *site, int position);

/** Check a booking or a job against the bounds, unless they are NULL, and say whose it is in
 * Slurm. Does not block. */
wsag_error_t *wsag_slurm_site_admit(wsag_unix_account_t *account, const wsag_slurm_site_t *site,
                                    const wsag_order_t *order, const wsag_needs_t *needs,
                                    const wsag_slurm_bounds_t *bounds, apr_pool_t *scratch_pool);

/** The agreement that a reservation was made for; NULL if it is not this site's. */
const char *wsag_slurm_site_booking(const wsag_slurm_site_t *site,
                                    const wsag_slurm_reservation_t *reservation, apr_pool_t *pool);

/** The agreement that a job is named for; NULL if it is not this site's. */
const char *wsag_slurm_site_job(const wsag_slurm_site_t *site, const wsag_slurm_job_t *job);

/** A list for Slurm of the licences in `needs`, but for those in `except`, which may be NULL. */
const char *wsag_slurm_site_licences(const wsag_slurm_site_t *site, const wsag_cluster_t *cluster,
                                     const wsag_needs_t *needs, const apr_array_header_t *except,
                                     apr_pool_t *pool);

/** Slurm counts whole seconds. Starts and ends are rounded alike, so slots that touch still do. */
static inline apr_time_t wsag_whole_seconds(apr_time_t time)
{
    return time - time % WSAG_SECOND;
}

#endif
