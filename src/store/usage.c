#include "store/usage.h"

#include "store/table.h"

#define ENDED_JOBS(index, condition, ended)                                                        \
    "SELECT key FROM agreements INDEXED BY " index " WHERE kind = 1 AND ended > 0 " condition      \
    "AND " ended " >= ?1 AND " ended " < ?2 AND (ended > ?1 OR key > ?3) AND observed > 0 "        \
    "AND successor = 0 ORDER BY " ended ", key LIMIT ?4"

wsag_error_t *wsag_store_ended_jobs(apr_array_header_t **keys, wsag_db_t *db,
                                    const wsag_ended_filter_t *filter, apr_pool_t *pool)
{
    wsag_arguments_t arguments = WSAG_ARGS(WSAG_NUMBER(filter->from), WSAG_NUMBER(filter->until),
                                           WSAG_NUMBER(filter->after_key),
                                           WSAG_NUMBER(filter->limit), WSAG_STRING(filter->owner));
    arguments.count -= !filter->owner;
    return wsag_db_numbers(keys, db,
                           filter->owner
                               ? ENDED_JOBS("owners_ended_jobs", "AND owner = ?5 ", "ended + 0")
                               : ENDED_JOBS("ended_jobs", "", "ended"),
                           arguments, pool);
}
