/* Jobs, as accounting and information systems ask about them. */
#ifndef WSAG_STORE_USAGE_H
#define WSAG_STORE_USAGE_H

#include "store/store.h"

typedef struct wsag_ended_filter_t {
    const char *owner; /* or NULL */
    apr_time_t from;
    apr_time_t until;
    int64_t after_key; /* of a job that ended at `from`; or 0 */
    int limit;
} wsag_ended_filter_t;

/** The keys (int64_t) of jobs that were agreed and have ended, destroyed ones too, by that time.
 * One that was superseded goes on as its successor, and is left out. */
wsag_error_t *wsag_store_ended_jobs(apr_array_header_t **keys, wsag_db_t *db,
                                    const wsag_ended_filter_t *filter, apr_pool_t *pool);

#endif
