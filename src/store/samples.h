/* The samples of each measured variable of each agreement, one for each instant. */
#ifndef WSAG_STORE_SAMPLES_H
#define WSAG_STORE_SAMPLES_H

#include "store/store.h"

typedef struct wsag_series_t {
    int64_t agreement;
    int metric;
} wsag_series_t;

typedef struct wsag_sample_point_t {
    apr_time_t at;
    const char *text;
    const char *kept; /* out: the text that the series has had for that instant; NULL if none */
} wsag_sample_point_t;

/** Add those of `points`, which are sorted by time, whose instant is new. */
wsag_error_t *wsag_store_add_points(wsag_db_t *db, wsag_series_t series,
                                    wsag_sample_point_t *const *points, size_t count,
                                    apr_pool_t *pool);

/** `text` lasts only for the call. */
typedef void wsag_point_fn(void *reader, apr_time_t at, const char *text);

/** Those from `from` on, oldest first, after the last one before `from`. */
wsag_error_t *wsag_store_scan_points(wsag_db_t *db, wsag_series_t series, apr_time_t from,
                                     wsag_point_fn *each, void *reader, apr_pool_t *scratch_pool);

/** The last `limit` (wsag_sample_point_t) in [from, until), oldest first. */
wsag_error_t *wsag_store_last_points(apr_array_header_t **points, wsag_db_t *db,
                                     wsag_series_t series, apr_time_t from, apr_time_t until,
                                     int limit, apr_pool_t *pool);

/** Some (wsag_sample_point_t) of those from `from` on, oldest first; none only if there are none.
 */
wsag_error_t *wsag_store_next_points(apr_array_header_t **points, wsag_db_t *db,
                                     wsag_series_t series, apr_time_t from, apr_pool_t *pool);

#endif
