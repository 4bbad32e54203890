/* Capacity that agreements hold. The calendar in memory is built from this. */
#ifndef WSAG_STORE_BOOKINGS_H
#define WSAG_STORE_BOOKINGS_H

#include "store/store.h"

#define WSAG_FROM_SITE 0

typedef struct wsag_booking_t {
    int64_t agreement;
    const char *resource;
    int64_t source; /* the reservation that it is claimed from, or WSAG_FROM_SITE */
    int64_t amount;
    apr_time_t slot_start;
    apr_time_t slot_end;
    bool live; /* until it is given back */
    int part;  /* 0, but for the extras that a Pending successor holds */
} wsag_booking_t;

wsag_error_t *wsag_store_add_booking(wsag_db_t *db, wsag_booking_t *booking);
wsag_error_t *wsag_store_update_booking(wsag_db_t *db, const wsag_booking_t *booking);
wsag_error_t *wsag_store_bookings(apr_array_header_t **bookings, wsag_db_t *db, int64_t agreement,
                                  apr_pool_t *pool);

/** The function above leaves these out. */
wsag_error_t *wsag_store_extras(apr_array_header_t **extras, wsag_db_t *db, int64_t agreement,
                                apr_pool_t *pool);
wsag_error_t *wsag_store_remove_extras(wsag_db_t *db, int64_t agreement);

wsag_error_t *wsag_store_live_bookings(apr_array_header_t **bookings, wsag_db_t *db, int64_t source,
                                       apr_pool_t *pool);

/** What a user has of the site from `now` on, but for best-effort jobs, by agreement. */
wsag_error_t *wsag_store_bookings_ahead(apr_array_header_t **bookings, wsag_db_t *db,
                                        const char *owner, apr_time_t now, apr_pool_t *pool);

/** A time when none of the site's capacity is in service. */
typedef struct wsag_maintenance_t {
    int64_t key;
    apr_time_t slot_start;
    apr_time_t slot_end;
    const char *reason;
} wsag_maintenance_t;

wsag_error_t *wsag_store_add_maintenance(wsag_db_t *db, wsag_maintenance_t *window);
wsag_error_t *wsag_store_remove_maintenance(wsag_db_t *db, int64_t key);

/** Those that overlap [from, until), earliest first. */
wsag_error_t *wsag_store_maintenance(apr_array_header_t **windows, wsag_db_t *db, apr_time_t from,
                                     apr_time_t until, apr_pool_t *pool);

typedef struct wsag_pool_record_t {
    const char *name;
    int64_t stamp;          /* replaced whenever a booking changes */
    const char *capacities; /* that the bookings were last fitted to */
} wsag_pool_record_t;

/** The first sets *record to NULL if it is not there, and the second adds it. */
wsag_error_t *wsag_store_find_pool(wsag_pool_record_t **record, wsag_db_t *db, const char *name,
                                   apr_pool_t *pool);
wsag_error_t *wsag_store_pool(wsag_pool_record_t **record, wsag_db_t *db, const char *name,
                              apr_pool_t *pool);
wsag_error_t *wsag_store_update_pool(wsag_db_t *db, const wsag_pool_record_t *record);

/** What one step did to the site's calendar, so that other daemons need not load all of it again.
 * Only PostgreSQL keeps these, and only the latest. */
typedef struct wsag_shift_t {
    int64_t key;
    int64_t old_stamp;
    int64_t new_stamp;
    const char *changes;
} wsag_shift_t;

wsag_error_t *wsag_store_add_shift(wsag_db_t *db, wsag_shift_t *shift);

/** The one that left `stamp` behind and all later ones, in order. */
wsag_error_t *wsag_store_shifts(apr_array_header_t **shifts, wsag_db_t *db, int64_t stamp,
                                apr_pool_t *pool);

#endif
