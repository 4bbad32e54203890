/* A job's folder, jobs/ID, and the record in it. The front reads them; only the launcher's
 * processes write.
 *
 * The record has two locks. Its guard is held for each look or change. Its life is held by the
 * supervisor from before the record says "running" until it says something else, so a running job
 * whose life nobody holds is lost. Two more protect the workspace beside it.
 *
 * When an ended job's folder is removed, its record moves to jobs/past/ID and is found there. */
#ifndef WSAG_JOBS_RECORD_H
#define WSAG_JOBS_RECORD_H

#include <sys/types.h>

#include "jobs/cgroup.h"
#include "jobs/order.h"

#define WSAG_RECORD_FILE "record"

/** Written in place, and smaller than a sector: it is never torn, and a full disk can take it. */
typedef struct wsag_job_outcome_t {
    int32_t phase;
    int32_t exit_code;
    apr_time_t started;
    apr_time_t finished;
    wsag_job_usage_t usage;
    char detail[WSAG_DETAIL_SIZE];
    int64_t synced; /* set once an end has reached the disk, which spares readers a sync */
} wsag_job_outcome_t;

/** What a running job, or a sandbox, has at present. It follows the outcome in the file, and need
 * not survive a power cut. */
typedef struct wsag_note_t {
    int64_t cpus;
    int64_t memory; /* the limit; 0 for none */
    int64_t storage;
    int64_t bandwidth;
    apr_interval_time_t wall_time; /* 0 while it has the one that it started with */
    int64_t overdrawn;             /* it held more memory than the limit that it was lowered to */
    wsag_cgroup_t group;
} wsag_note_t;

typedef struct wsag_job_record_t {
    const char *id;
    int jobs;
    int folder; /* only where it was opened to change */
    int file;   /* -1 where there is no record */
    wsag_job_outcome_t outcome;
    pid_t supervisor; /* 0 where nobody holds the life; -1 for a process that we cannot see */
    bool retired;     /* its folder has been removed */
} wsag_job_record_t;

/** The names in a job's folder, by wsag_stream_t. */
extern const char *const wsag_stream_files[2];

/** Fails unless `id` is an agreement's, and so a safe name for a folder. */
wsag_error_t *wsag_record_check_id(const char *id);

/** Open a file of the job's folder to read; -1 where it does not exist. */
wsag_error_t *wsag_record_open_file(int *file, int jobs, const char *id, const char *name);

/** Read the record and hold its guard, shared, until wsag_record_close, which must follow even
 * after an error. A job with no record is waiting. */
wsag_error_t *wsag_record_look(wsag_job_record_t *record, int jobs, const char *id);
void wsag_record_close(wsag_job_record_t *record);

/** Make the record if need be, take its guard and read it. It stays open until it is closed, or
 * the process ends. */
wsag_error_t *wsag_record_open(wsag_job_record_t *record, int jobs, const char *id);

/** A descriptor for the supervisor's process; -1 if it has gone. */
wsag_error_t *wsag_record_find_supervisor(int *pidfd, wsag_job_record_t *record);

/** Take the life, record durably that the job runs, and give up the guard. */
wsag_error_t *wsag_record_start(wsag_job_record_t *record, apr_time_t at);

/** Record `record->outcome` durably and give up the life. */
wsag_error_t *wsag_record_end(wsag_job_record_t *record);

/** Exchange the guard for a share in the workspace, until the record is closed. */
wsag_error_t *wsag_record_use(wsag_job_record_t *record);

/** Wait to be the only one who writes pieces of files there. */
wsag_error_t *wsag_record_take_turn(wsag_job_record_t *record);

/** Have the workspace alone, unless someone uses it. */
bool wsag_record_seize(wsag_job_record_t *record);

/** Remove its folder, which holds nothing else. An end is remembered. */
wsag_error_t *wsag_record_retire(wsag_job_record_t *record);

/** False if there is none. */
bool wsag_record_read_note(wsag_note_t *note, const wsag_job_record_t *record);
wsag_error_t *wsag_record_write_note(const wsag_job_record_t *record, const wsag_note_t *note);

/** End an outcome now. */
void wsag_outcome_end(wsag_job_outcome_t *outcome, wsag_job_phase_t phase, int exit_code,
                      const char *format, ...) WSAG_PRINTF(4, 5);

/** Add a sentence to the description of its end. */
void wsag_outcome_add(wsag_job_outcome_t *outcome, const char *format, ...) WSAG_PRINTF(2, 3);

#endif
