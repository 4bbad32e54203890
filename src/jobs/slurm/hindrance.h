/* Whether a job waits in Slurm's queue by its own side's doing: its account has changed or requeued
 * it or has used up its quota, or its reservation's users have put other work in that. Such a job
 * still runs, but the provider does not pay for the wait. */
#ifndef WSAG_JOBS_SLURM_HINDRANCE_H
#define WSAG_JOBS_SLURM_HINDRANCE_H

#include "jobs/slurm/ticket.h"

/** Bring the ticket up to date with `job`, which is one of `jobs`. Returns whether it changed. */
bool wsag_hindrance_note(wsag_ticket_t *ticket, const wsag_slurm_job_t *job,
                         const apr_array_header_t *jobs, const wsag_slurm_site_t *site,
                         apr_pool_t *scratch_pool);

/** Of a job that has ended: all its time in the queue if it was hindered, and else 0. */
apr_interval_time_t wsag_hindrance_length(const wsag_ticket_t *ticket,
                                          const wsag_job_outcome_t *outcome);

#endif
