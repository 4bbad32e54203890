/* How a job stands, from what Slurm says and what wsag-batch wrote. No I/O.
 *
 * wsag-batch has the job's account, so a job can write any report. A report is believed only as
 * far as it costs the provider nothing: it cannot say that a job was lost or cancelled, and its
 * times are held within Slurm's. */
#ifndef WSAG_JOBS_SLURM_VERDICT_H
#define WSAG_JOBS_SLURM_VERDICT_H

#include "jobs/slurm/ticket.h"

typedef struct wsag_evidence_t {
    wsag_ticket_t ticket;
    const wsag_slurm_job_t *job; /* NULL if Slurm does not know it */
    wsag_job_outcome_t report;   /* all zeros if there is none */
    apr_interval_time_t start_margin;
    apr_time_t now;
} wsag_evidence_t;

/** Bring up to date an outcome that is not final. */
void wsag_verdict(wsag_job_outcome_t *outcome, const wsag_evidence_t *evidence);

#endif
