/* What the helper notes of a job that it hands to Slurm, in jobs/ID/ticket. It is changed only
 * under the guard of the job's record, and no job can write to it. */
#ifndef WSAG_JOBS_SLURM_TICKET_H
#define WSAG_JOBS_SLURM_TICKET_H

#include "jobs/record.h"
#include "jobs/slurm/site.h"

typedef struct wsag_ticket_t {
    apr_time_t asked;     /* just before sbatch ran; 0 if it never did */
    apr_time_t submitted; /* when `number` was learnt, or the site last changed the job */
    int64_t number;       /* Slurm's; 0 while it is not known that Slurm took the job */
    int64_t uid;
    apr_interval_time_t wall_time;
    int64_t cancelled;
    wsag_needs_t needs;
    int64_t threads;  /* that were asked for */
    uint64_t request; /* a digest of the job's, as Slurm first showed it; or 0 */
    uint64_t housing; /* likewise of its reservation and licences, since the site last set them */
    int64_t hindered; /* see hindrance.h; such a ticket outlasts the job */
} wsag_ticket_t;

/** All zeros where there is none. */
wsag_error_t *wsag_ticket_read(wsag_ticket_t *ticket, int jobs, const char *id);

/** Durably. */
wsag_error_t *wsag_ticket_write(const wsag_ticket_t *ticket, const wsag_job_record_t *record);

/** Once the record has the job's end. */
void wsag_ticket_remove(const wsag_job_record_t *record);

#endif
