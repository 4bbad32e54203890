/* What a running job may use: giving it that, changing it, and telling when it has taken more.
 * Each resource is held by a cgroup where the site has one for it. */
#ifndef WSAG_JOBS_RATION_H
#define WSAG_JOBS_RATION_H

#include <signal.h>

#include "jobs/record.h"
#include "jobs/runner.h"

/** Tells a supervisor that its job's note has changed. */
#define WSAG_RATION_SIGNAL SIGUSR2

typedef struct wsag_ration_t {
    wsag_note_t note;
    const wsag_job_record_t *record;
    const wsag_job_record_t *sandbox; /* the record of the one that it runs in; or NULL */
    int64_t sandbox_storage;
    int64_t default_storage;
    int64_t room_at_start;  /* on the disk */
    int64_t size;           /* of the workspace, at the last reading */
    int64_t size_with_room; /* at the last one when the disk was not nearly full */
    bool size_is_final;     /* that reading began after the command had ended */
    int changes;            /* readable when wsag_ration_reload is due; or -1 */
    int meter;              /* readable when wsag_ration_read_meter is; or -1 */
    int seats;              /* the file whose locks say which jobs are on which CPU; or -1 */
    apr_interval_time_t asked, next_reading; /* of the meter; `asked` is 0 once it has answered */
    apr_interval_time_t cpu_time_before;
    wsag_job_usage_t sampled;
} wsag_ration_t;

#define WSAG_NO_RATION ((wsag_ration_t){.changes = -1, .meter = -1, .seats = -1})

/** Make the job's cgroup, which the caller removes even after a failure, and write its note. Comes
 * before giving up root. `lodging` is the record of its sandbox, if it has one. */
wsag_error_t *wsag_ration_open(wsag_ration_t *ration, const wsag_runner_t *runner,
                               const wsag_order_t *order, const wsag_job_record_t *record,
                               const wsag_job_record_t *lodging, int workspace);

/** From another process: give the running job of `record` the order's totals. */
wsag_error_t *wsag_ration_change(const wsag_job_record_t *record, const wsag_order_t *order);

/** The command is about to start. */
wsag_confinement_t wsag_ration_begin(wsag_ration_t *ration);

/** Take in a change. True if init has a part in it. */
bool wsag_ration_reload(wsag_confinement_t *confinement, wsag_ration_t *ration);

/** Each gives the reason why the job has overrun, or NULL. The first is for now and then, and the
 * last for when its processes have ended. */
const char *wsag_ration_sample(wsag_ration_t *ration, apr_pool_t *pool);
const char *wsag_ration_read_meter(wsag_ration_t *ration, apr_pool_t *pool);
const char *wsag_ration_verdict(wsag_ration_t *ration, apr_pool_t *pool);

/** For a job that was stopped: empty the workspace if the disk is short for its having taken more
 * than it could have. True if it did. */
bool wsag_ration_reclaim(wsag_ration_t *ration, apr_pool_t *pool);

wsag_job_usage_t wsag_ration_usage(const wsag_ration_t *ration, const wsag_report_t *report);

#endif
