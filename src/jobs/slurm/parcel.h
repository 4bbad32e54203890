/* What goes to a node and back, in the job's folder: the order, and the report on it. */
#ifndef WSAG_JOBS_SLURM_PARCEL_H
#define WSAG_JOBS_SLURM_PARCEL_H

#include "jobs/record.h"
#include "jobs/runner.h"

/** A wsag_job_outcome_t, empty until the job starts. */
#define WSAG_PARCEL_REPORT "report"

/** Make the job's files and workspace, and open them to its account alone. */
wsag_error_t *wsag_parcel_make(const wsag_job_record_t *record, const wsag_runner_t *runner,
                               const wsag_unix_account_t *account, const wsag_order_t *order,
                               apr_pool_t *scratch_pool);

/** On a node, in the job's folder. The order's output limit and storage are the site's. */
wsag_error_t *wsag_parcel_open(wsag_order_t *order, wsag_staging_rules_t *staging,
                               apr_pool_t *pool);

/** All zeros if the job has not started, or has spoilt it. */
wsag_error_t *wsag_parcel_report(wsag_job_outcome_t *report, const wsag_job_record_t *record);

/** Set the wall time, which takes the place of the order's and can change while the job runs. */
wsag_error_t *wsag_parcel_set_wall_time(const wsag_job_record_t *record,
                                        apr_interval_time_t wall_time);

/** On a node, in the job's folder; 0 if it cannot be read. */
apr_interval_time_t wsag_parcel_wall_time(void);

/** Remove the order and the report. No job can start from there afterwards. */
void wsag_parcel_remove(const wsag_job_record_t *record);

#endif
