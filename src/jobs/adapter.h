/* What runs jobs for the site, in the manner of GRAM: submit, status, cancel, usage.
 *
 * Calls come from many threads, outside any transaction, and may block for seconds. Any of them
 * can be repeated, also by a restarted daemon, and twice must be as harmless as once.
 * WSAG_ERR_UNAVAILABLE and WSAG_ERR_SYSTEM mean "ask again later"; other errors are final. */
#ifndef WSAG_JOBS_ADAPTER_H
#define WSAG_JOBS_ADAPTER_H

#include "base/clock.h"
#include "base/demand.h"
#include "terms/application.h"
#include "terms/states.h"

/** An agreement of any kind but a service, as an adapter sees it. */
typedef struct wsag_job_spec_t {
    const char *id; /* the agreement's run id: lower-case hexadecimal */
    const char *owner;
    int64_t owner_number; /* positive, small, and never given to another user */
    bool owner_is_admin;
    wsag_kind_t kind;
    bool best_effort; /* a job that is never confirmed */

    /* What it booked and, once it is submitted, what bindings add. 0 where there is none. */
    int64_t cpus;
    int64_t memory;
    int64_t storage;
    const apr_array_header_t *resources; /* wsag_demand_t: those three and all others; or NULL */
    int64_t memory_limit;                /* to enforce, also if none was booked; 0 for none */
    bool paced;                          /* its staging keeps to its bandwidth */

    apr_time_t start; /* of the slot */
    apr_time_t end;
    apr_interval_time_t wall_time;         /* counts from when the job really starts */
    const wsag_application_t *application; /* jobs only */

    const char *reservation; /* the id of the one that it claims; or NULL */
    const char *sandbox;     /* the id of the one that it is, or runs in; or NULL */
    int64_t sandbox_number;  /* positive, and never given to another sandbox */
    int64_t sandbox_storage; /* the part of `storage` that is that sandbox's */
    int64_t process;         /* the process that a binding adds to; or 0 */
    int64_t process_birth;   /* from `find_process` */
} wsag_job_spec_t;

/** The store keeps these numbers, so new values go at the end. */
typedef enum wsag_job_phase_t {
    WSAG_JOB_WAITING, /* not submitted, or queued */
    WSAG_JOB_RUNNING,
    WSAG_JOB_EXITED,    /* by itself or by a signal; also if its executable or files are wrong */
    WSAG_JOB_OVERRAN,   /* stopped at its wall time, or at another limit of its own */
    WSAG_JOB_CANCELLED, /* stopped on request, or never started because of one */
    WSAG_JOB_LOST,      /* by the provider's fault: a power cut, a sandbox that failed */
    WSAG_JOB_PHASE_COUNT
} wsag_job_phase_t;

static const char *const wsag_job_phase_names[WSAG_JOB_PHASE_COUNT] = {
    [WSAG_JOB_WAITING] = "waiting",     [WSAG_JOB_RUNNING] = "running",
    [WSAG_JOB_EXITED] = "exited",       [WSAG_JOB_OVERRAN] = "overran",
    [WSAG_JOB_CANCELLED] = "cancelled", [WSAG_JOB_LOST] = "lost"};

typedef struct wsag_job_status_t {
    wsag_job_phase_t phase;
    apr_time_t started;  /* 0 if it never did */
    apr_time_t finished; /* once past WSAG_JOB_RUNNING */
    int exit_code;       /* as a shell reports it: 128 + N for signal N; -1 if there is none */
    const char *detail;  /* why it ended, in words; may be NULL */
    bool queued;         /* it is waiting, but was submitted */
    apr_interval_time_t hindered; /* once it has ended: how long it waited by its owner's doing */
} wsag_job_status_t;

/** Of the whole process tree. */
typedef struct wsag_job_usage_t {
    apr_interval_time_t cpu_time;
    int64_t peak_memory; /* bytes */
} wsag_job_usage_t;

typedef enum wsag_stream_t {
    WSAG_STREAM_OUTPUT,
    WSAG_STREAM_ERROR,
} wsag_stream_t;

/** Flags for `put_file`. */
enum {
    WSAG_PUT_EXECUTABLE = 1,
    WSAG_PUT_DRAFT = 2, /* write to a draft beside the file */
    WSAG_PUT_LAST = 4,  /* and then put the draft in the file's place; this cannot be repeated */
};

typedef struct wsag_file_facts_t {
    int64_t size;
    apr_time_t changed;
} wsag_file_facts_t;

/** See agreement/links.h. */
typedef struct wsag_link_t {
    const char *url;
    int64_t size;       /* -1 while there is no such file */
    const char *sender; /* if its site sells bandwidth: "", or the suppliers that lead there */
} wsag_link_t;

/** Capacity that someone other than the site has taken, or that is out of service. */
typedef struct wsag_load_t {
    wsag_demand_t demand;
    apr_time_t start, end;
} wsag_load_t;

typedef struct wsag_survey_t {
    apr_array_header_t *load; /* wsag_load_t */
    apr_array_header_t
        *bookings;            /* const char *: the ids that `confirm` has capacity set aside for */
    apr_array_header_t *jobs; /* const char *: the ids of jobs that are queued or running */
} wsag_survey_t;

/** Told that a job has ended and its status is final, or that a queued one has started. Must not
 * block. */
typedef void wsag_job_ended_fn(void *listener, const char *id);

typedef struct wsag_adapter_t wsag_adapter_t;

struct wsag_adapter_t {
    /** Refuse, without blocking, what this adapter could never run for this owner. */
    wsag_error_t *(*admit)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec);

    /** Ask whoever has to agree before a booking is promised; WSAG_ERR_REFUSED if they do not.
     * NULL where nobody has to. It is not asked about claims, sandboxes or best-effort jobs, unless
     * `survey` is NULL. An adapter with a `survey` sets the slot aside, and is asked again whenever
     * the slot changes or goes missing: it makes what it holds match, or refuses and keeps that. */
    wsag_error_t *(*confirm)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                             apr_pool_t *scratch_pool);

    /** Start the job, unless it was ever started or cancelled. */
    wsag_error_t *(*submit)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                            apr_pool_t *scratch_pool);

    /** An end, once reported, is durable and never changes. */
    wsag_error_t *(*status)(wsag_job_status_t *status, wsag_adapter_t *adapter, const char *id,
                            apr_pool_t *pool);

    /** Have the job and all its processes stopped soon. If it was not submitted, it never runs. */
    wsag_error_t *(*cancel)(wsag_adapter_t *adapter, const char *id, apr_pool_t *scratch_pool);

    /** What a job that has ended used. */
    wsag_error_t *(*usage)(wsag_job_usage_t *usage, wsag_adapter_t *adapter, const char *id,
                           apr_pool_t *scratch_pool);

    /** Read up to *size bytes of what the job has written, and set *size to the number read:
     * 0 at the end so far, and for a job that has not started. */
    wsag_error_t *(*read)(char *buffer, size_t *size, wsag_adapter_t *adapter, const char *id,
                          wsag_stream_t stream, int64_t offset, apr_pool_t *scratch_pool);

    /** From now on report the end of each job that was submitted, or that `status` found running.
     * After a call with NULL has returned, nothing more is reported. */
    void (*listen)(wsag_adapter_t *adapter, wsag_job_ended_fn *ended, void *listener);

    /** The agreement has ended: give up what `confirm` set aside, or remove a sandbox. Fails with
     * WSAG_ERR_UNAVAILABLE while a job still runs there. NULL if there is never anything to do. */
    wsag_error_t *(*release)(wsag_adapter_t *adapter, const char *id, apr_pool_t *scratch_pool);

    /** What a resource manager that others use too holds now. NULL where the site has it alone. */
    wsag_error_t *(*survey)(wsag_survey_t *survey, wsag_adapter_t *adapter, apr_pool_t *pool);

    /** Without blocking: refuse unless spec->process is the owner's, and give a number that tells
     * it from any later process with its id. NULL where `admit` refuses bindings. */
    wsag_error_t *(*find_process)(int64_t *birth, wsag_adapter_t *adapter,
                                  const wsag_job_spec_t *spec, apr_pool_t *scratch_pool);

    /** Bindings have begun or ended. For a job or a sandbox, `spec` has its new totals. For an
     * outside process, it is a binding's and has the totals of all that are bound to the process:
     * zeros after the last. Does nothing where the task is not running. Calls never overlap. NULL
     * where `admit` refuses bindings. */
    wsag_error_t *(*share)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                           apr_pool_t *scratch_pool);

    /** Give a running job spec->wall_time, counted from its start, in place of the one that it
     * has. Fails with WSAG_ERR_BAD_STATE if it has ended. */
    wsag_error_t *(*retime)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                            apr_pool_t *scratch_pool);

    /** Write to a file in the workspace of a job, started or not, or of a sandbox, with its
     * identity. Offset 0 replaces the file. `path` is as its owner typed it. */
    wsag_error_t *(*put_file)(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                              const char *path, int64_t offset, const char *bytes, size_t size,
                              unsigned flags, apr_pool_t *scratch_pool);

    /** The reverse, also after the job has ended; *size is as for `read`. */
    wsag_error_t *(*get_file)(char *buffer, size_t *size, wsag_adapter_t *adapter,
                              const wsag_job_spec_t *spec, const char *path, int64_t offset,
                              apr_pool_t *scratch_pool);

    wsag_error_t *(*stat_file)(wsag_file_facts_t *facts, wsag_adapter_t *adapter,
                               const wsag_job_spec_t *spec, const char *path,
                               apr_pool_t *scratch_pool);

    /** In place of `stat_file`, where the workspace is at another site: have that make a link. */
    wsag_error_t *(*link_file)(wsag_link_t *link, wsag_adapter_t *adapter,
                               const wsag_job_spec_t *spec, const char *path, apr_time_t until,
                               apr_pool_t *pool);

    /** How long a submitted job may take to start. A job's own slot is this much longer. */
    apr_interval_time_t start_margin;

    /** How long before its slot a job is to be submitted, to be made ready and then wait. */
    apr_interval_time_t start_lead;

    /** Whether a job can reach its owner's other jobs and their files. */
    bool shares_accounts;
};

#endif
