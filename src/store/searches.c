/* The conditions repeat those of the partial indexes, so that the database uses them. */
#include "store/searches.h"

#include "store/overview.h"
#include "store/table.h"
#include "terms/states.h"

wsag_error_t *wsag_store_delayed_jobs(apr_array_header_t **keys, wsag_db_t *db, int64_t claim,
                                      int limit, apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db,
                           "SELECT key FROM agreements INDEXED BY delayed_jobs WHERE kind = 1 "
                           "AND state = 2 AND launched = 0 AND booked_until > 0 "
                           "AND slot_start > not_before AND claim = ?1 "
                           "ORDER BY slot_start, key LIMIT ?2",
                           WSAG_ARGS(WSAG_NUMBER(claim), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_unbooked_jobs(apr_array_header_t **keys, wsag_db_t *db, apr_time_t now,
                                       int limit, apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db,
                           "SELECT key FROM agreements INDEXED BY unbooked_jobs "
                           "WHERE commitment = 2 AND state = 2 AND launched = 0 "
                           "AND booked_until = 0 AND not_before <= ?1 ORDER BY key LIMIT ?2",
                           WSAG_ARGS(WSAG_NUMBER(now), WSAG_NUMBER(limit)), pool);
}

/* What an agreement has booked lies between its slot's start and booked_until, unless it is pending
 * or terminating. */
#define OVERHANG                                                                                   \
    "coalesce((SELECT max(booked_until - slot_end) FROM agreements "                               \
    "WHERE booked_until > slot_end), 0)"
#define AROUND WSAG_SQL_OVERLAPPING("?1 - " OVERHANG, "?2")
#define HOLDERS                                                                                    \
    "SELECT key FROM agreements WHERE key IN (" AROUND " UNION ALL SELECT key FROM agreements "    \
    "WHERE state IN (0, 1, 3)) AND (SELECT count(*) FROM bookings WHERE agreement = key "          \
    "AND +live = 1 AND source = 0 AND bookings.slot_end > ?1 AND bookings.slot_start < ?2) > 0 "

wsag_error_t *wsag_store_holders(apr_array_header_t **keys, wsag_db_t *db, apr_time_t from,
                                 apr_time_t until, apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db, HOLDERS "ORDER BY commitment DESC, key DESC",
                           WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until)), pool);
}

wsag_error_t *wsag_store_movable_jobs(apr_array_header_t **keys, wsag_db_t *db, apr_time_t from,
                                      apr_time_t until, int limit, apr_pool_t *pool)
{
    return wsag_db_numbers(
        keys, db,
        HOLDERS "AND +kind = 1 AND +state = 2 AND launched = 0 AND claim = 0 "
                "AND latest_start > not_before ORDER BY slot_start, key LIMIT ?3",
        WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_revocable(apr_array_header_t **keys, wsag_db_t *db, apr_time_t from,
                                   apr_time_t until, int limit, apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db,
                           "SELECT key FROM agreements INDEXED BY revocable WHERE commitment > 0 "
                           "AND claim = 0 AND booked_until > 0 AND ended_by = 0 AND ended = 0 "
                           "AND booked_until > ?1 AND slot_start < ?2 "
                           "ORDER BY commitment DESC, key DESC LIMIT ?3",
                           WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until), WSAG_NUMBER(limit)),
                           pool);
}

wsag_error_t *wsag_store_bindings(apr_array_header_t **keys, wsag_db_t *db, int64_t task,
                                  int64_t process, int64_t process_birth, apr_pool_t *pool)
{
    return wsag_db_numbers(
        keys, db,
        "SELECT key FROM agreements INDEXED BY live_bindings WHERE kind = 3 "
        "AND ended = 0 AND task = ?1 AND process = ?2 AND process_birth = ?3",
        WSAG_ARGS(WSAG_NUMBER(task), WSAG_NUMBER(process), WSAG_NUMBER(process_birth)), pool);
}

wsag_error_t *wsag_store_unreleased(apr_array_header_t **keys, wsag_db_t *db, apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db, "SELECT key FROM agreements WHERE unreleased = 1",
                           WSAG_NO_ARGS, pool);
}

wsag_error_t *wsag_store_vacating(apr_array_header_t **keys, wsag_db_t *db, int64_t except,
                                  apr_pool_t *pool)
{
    return wsag_db_numbers(keys, db,
                           "SELECT key FROM agreements WHERE unreleased = 1 AND key <> ?1 "
                           "AND (ended > 0 OR (unconfirmed = 1 AND observed > 0)) UNION ALL "
                           "SELECT key FROM agreements WHERE state = 3 AND ended_by > 0 LIMIT 1",
                           WSAG_ARGS(WSAG_NUMBER(except)), pool);
}

wsag_error_t *wsag_store_pending(apr_array_header_t **keys, wsag_db_t *db, const char *owner,
                                 apr_pool_t *pool)
{
    return wsag_db_numbers(
        keys, db,
        "SELECT key FROM agreements INDEXED BY owners_sorts WHERE state + 0 = ?1 AND owner = ?2",
        WSAG_ARGS(WSAG_NUMBER(WSAG_PENDING), WSAG_STRING(owner)), pool);
}
