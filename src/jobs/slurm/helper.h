/* What the launcher does for the front of a site on Slurm. It runs all of Slurm's commands, and
 * checks each order again. As in jobs/requests.h, each order has a process to itself. */
#ifndef WSAG_JOBS_SLURM_HELPER_H
#define WSAG_JOBS_SLURM_HELPER_H

#include "jobs/slurm/site.h"

/* Of the verbs in jobs/order.h, SUBMIT and CONFIRM come with a wsag_needs_t as their piece. COLLECT
 * refreshes the job of that id, or else those in its arguments. */
enum {
    WSAG_VERB_SURVEY = WSAG_VERB_COUNT /* the answer's piece is a wsag_surveyed_t */
};

/** One entry of a wsag_survey_t. */
typedef struct wsag_survey_entry_t {
    enum {
        WSAG_FOUND_LOAD,
        WSAG_FOUND_BOOKING,
        WSAG_FOUND_JOB
    } kind;
    char name[WSAG_SLURM_ID_SIZE]; /* an id, or the resource of a load */
    int64_t amount;
    apr_time_t start, end;
} wsag_survey_entry_t;

typedef struct wsag_surveyed_t {
    wsag_slurm_bounds_t bounds;
    wsag_survey_entry_t findings[];
} wsag_surveyed_t;

/** A wsag_delegate_fn, whose context is a wsag_slurm_site_t. */
void wsag_helper_serve(const void *site, const wsag_order_t *order, int connection,
                       apr_pool_t *pool);

#endif
