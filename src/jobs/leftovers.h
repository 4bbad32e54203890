/* The folders of jobs that have ended. Nobody has booked their room, so what they take beyond
 * runner->spared makes way for storage that was booked. */
#ifndef WSAG_JOBS_LEFTOVERS_H
#define WSAG_JOBS_LEFTOVERS_H

#include "jobs/record.h"
#include "jobs/runner.h"

/** Note whose job the folder is for. */
void wsag_leftovers_name_owner(const wsag_job_record_t *record, const wsag_order_t *order);

/** Remove as few as it takes for a workspace to grow to what it has `booked`, or by `most` if that
 * is less: always the largest of the user who has the most. The caller must not hold a job's life.
 */
void wsag_leftovers_make_way(const wsag_runner_t *runner, int workspace, int64_t booked,
                             int64_t most);

#endif
