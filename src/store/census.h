/* Counts of the whole site, at a cost that does not grow with it. The census covers the agreements
 * up to some key, and the newer ones are counted when asked, so that adding one writes nothing. */
#ifndef WSAG_STORE_CENSUS_H
#define WSAG_STORE_CENSUS_H

#include "store/agreements.h"
#include "store/tasks.h"

enum {
    WSAG_STATE_COUNT = WSAG_TERMINATED + 1
};

/** Of everyone's jobs that have not ended. */
typedef struct wsag_job_counts_t {
    int64_t waiting;
    int64_t running;
    int64_t running_cpus;
    int64_t waiting_cpus; /* of those that have a slot */
} wsag_job_counts_t;

typedef struct wsag_census_t {
    int64_t agreements[WSAG_STATE_COUNT];
    int64_t violations;
    wsag_job_counts_t jobs;
} wsag_census_t;

wsag_error_t *wsag_store_census(wsag_census_t *census, wsag_db_t *db);

/** Set *key to how far the census can be taken in one short step; to 0 if that is not worth it. */
wsag_error_t *wsag_store_census_step(int64_t *key, wsag_db_t *db);

/** Take that step. A wsag_body_fn with no argument. */
wsag_error_t *wsag_store_extend_census(void *nothing, wsag_db_t *db);

/** Call it with each change of a stored agreement. `after` is NULL for one that is erased. */
wsag_error_t *wsag_store_recount(wsag_db_t *db, const wsag_agreement_t *before,
                                 const wsag_agreement_t *after);

wsag_error_t *wsag_store_check_census(apr_array_header_t *findings, wsag_db_t *db);

/** Of the first 10,000 at most. */
typedef struct wsag_queue_t {
    int64_t size;
    apr_time_t since; /* 0 if that is not known */
} wsag_queue_t;

typedef struct wsag_queues_t {
    wsag_queue_t tasks[WSAG_TASK_KIND_COUNT]; /* that are due */
    wsag_queue_t outbox;
    wsag_queue_t letters;
} wsag_queues_t;

wsag_error_t *wsag_store_queues(wsag_queues_t *queues, wsag_db_t *db, apr_time_t now);

#endif
