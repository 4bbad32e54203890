#include "store/bookings.h"

#include "store/table.h"

static const wsag_column_t booking_columns[] = {
    WSAG_COLUMN(wsag_booking_t, KEY, agreement),
    WSAG_COLUMN(wsag_booking_t, KEY, resource),
    WSAG_COLUMN(wsag_booking_t, KEY, part),
    WSAG_COLUMN(wsag_booking_t, CHANGING, source),
    WSAG_COLUMN(wsag_booking_t, CHANGING, amount),
    WSAG_COLUMN(wsag_booking_t, CHANGING, slot_start),
    WSAG_COLUMN(wsag_booking_t, CHANGING, slot_end),
    WSAG_COLUMN(wsag_booking_t, CHANGING, live),
};
static const wsag_table_t booking_table = WSAG_TABLE("bookings", wsag_booking_t, booking_columns);

static const wsag_column_t maintenance_columns[] = {
    WSAG_COLUMN(wsag_maintenance_t, SERIAL, key),
    WSAG_COLUMN(wsag_maintenance_t, FIXED, slot_start),
    WSAG_COLUMN(wsag_maintenance_t, FIXED, slot_end),
    WSAG_COLUMN(wsag_maintenance_t, FIXED, reason),
};
static const wsag_table_t maintenance_table =
    WSAG_TABLE("maintenance", wsag_maintenance_t, maintenance_columns);

static const wsag_column_t pool_columns[] = {
    WSAG_COLUMN(wsag_pool_record_t, KEY, name),
    WSAG_COLUMN(wsag_pool_record_t, CHANGING, stamp),
    WSAG_COLUMN(wsag_pool_record_t, CHANGING, capacities),
};
static const wsag_table_t pool_table = WSAG_TABLE("pools", wsag_pool_record_t, pool_columns);

static const wsag_column_t shift_columns[] = {
    WSAG_COLUMN(wsag_shift_t, SERIAL, key),
    WSAG_COLUMN(wsag_shift_t, FIXED, old_stamp),
    WSAG_COLUMN(wsag_shift_t, FIXED, new_stamp),
    WSAG_COLUMN(wsag_shift_t, FIXED, changes),
};
static const wsag_table_t shift_table = WSAG_TABLE("shifts", wsag_shift_t, shift_columns);

enum {
    SHIFTS_KEPT = 10000,
    SHIFTS_BETWEEN_TRIMS = 100
};

wsag_error_t *wsag_store_add_booking(wsag_db_t *db, wsag_booking_t *booking)
{
    return wsag_db_insert(db, &booking_table, booking);
}

wsag_error_t *wsag_store_update_booking(wsag_db_t *db, const wsag_booking_t *booking)
{
    return wsag_db_update(db, &booking_table, booking);
}

wsag_error_t *wsag_store_bookings(apr_array_header_t **bookings, wsag_db_t *db, int64_t agreement,
                                  apr_pool_t *pool)
{
    return wsag_db_select(bookings, db, &booking_table,
                          "WHERE agreement = ?1 AND part = 0 ORDER BY resource",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

wsag_error_t *wsag_store_extras(apr_array_header_t **extras, wsag_db_t *db, int64_t agreement,
                                apr_pool_t *pool)
{
    return wsag_db_select(extras, db, &booking_table, "WHERE agreement = ?1 AND part > 0",
                          WSAG_ARGS(WSAG_NUMBER(agreement)), pool);
}

wsag_error_t *wsag_store_remove_extras(wsag_db_t *db, int64_t agreement)
{
    return wsag_db_run(db, "DELETE FROM bookings WHERE agreement = ?1 AND part > 0",
                       WSAG_ARGS(WSAG_NUMBER(agreement)));
}

wsag_error_t *wsag_store_live_bookings(apr_array_header_t **bookings, wsag_db_t *db, int64_t source,
                                       apr_pool_t *pool)
{
    return wsag_db_select(bookings, db, &booking_table, "WHERE live = 1 AND source = ?1",
                          WSAG_ARGS(WSAG_NUMBER(source)), pool);
}

wsag_error_t *wsag_store_bookings_ahead(apr_array_header_t **bookings, wsag_db_t *db,
                                        const char *owner, apr_time_t now, apr_pool_t *pool)
{
    return wsag_db_select(bookings, db, &booking_table,
                          "WHERE live = 1 AND source = 0 AND agreement IN (SELECT key FROM "
                          "agreements INDEXED BY owners_sorts WHERE owner = ?1 "
                          "AND state + 0 IN (0, 1, 2, 3) AND kind > 0 "
                          "AND booked_until > ?2 AND commitment < 2) ORDER BY agreement",
                          WSAG_ARGS(WSAG_STRING(owner), WSAG_NUMBER(now)), pool);
}

wsag_error_t *wsag_store_add_maintenance(wsag_db_t *db, wsag_maintenance_t *window)
{
    return wsag_db_insert(db, &maintenance_table, window);
}

wsag_error_t *wsag_store_remove_maintenance(wsag_db_t *db, int64_t key)
{
    return wsag_db_run(db, "DELETE FROM maintenance WHERE key = ?1", WSAG_ARGS(WSAG_NUMBER(key)));
}

wsag_error_t *wsag_store_maintenance(apr_array_header_t **windows, wsag_db_t *db, apr_time_t from,
                                     apr_time_t until, apr_pool_t *pool)
{
    return wsag_db_select(windows, db, &maintenance_table,
                          "WHERE slot_end > ?1 AND slot_start < ?2 ORDER BY slot_start",
                          WSAG_ARGS(WSAG_NUMBER(from), WSAG_NUMBER(until)), pool);
}

wsag_error_t *wsag_store_find_pool(wsag_pool_record_t **record, wsag_db_t *db, const char *name,
                                   apr_pool_t *pool)
{
    return wsag_db_find(record, db, &pool_table, "WHERE name = ?1", WSAG_ARGS(WSAG_STRING(name)),
                        pool);
}

wsag_error_t *wsag_store_pool(wsag_pool_record_t **record, wsag_db_t *db, const char *name,
                              apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_find_pool(record, db, name, pool));
    if (*record)
        return NULL;
    *record = WSAG_NEW(pool, wsag_pool_record_t);
    **record = (wsag_pool_record_t){.name = name, .capacities = ""};
    return wsag_db_insert(db, &pool_table, *record);
}

wsag_error_t *wsag_store_update_pool(wsag_db_t *db, const wsag_pool_record_t *record)
{
    return wsag_db_update(db, &pool_table, record);
}

wsag_error_t *wsag_store_add_shift(wsag_db_t *db, wsag_shift_t *shift)
{
    WSAG_TRY(wsag_db_insert(db, &shift_table, shift));
    return shift->key % SHIFTS_BETWEEN_TRIMS
               ? NULL
               : wsag_db_run(db, "DELETE FROM shifts WHERE key < ?1",
                             WSAG_ARGS(WSAG_NUMBER(shift->key - SHIFTS_KEPT)));
}

wsag_error_t *wsag_store_shifts(apr_array_header_t **shifts, wsag_db_t *db, int64_t stamp,
                                apr_pool_t *pool)
{
    return wsag_db_select(
        shifts, db, &shift_table,
        "WHERE key >= (SELECT key FROM shifts WHERE old_stamp = ?1 LIMIT 1) ORDER BY key",
        WSAG_ARGS(WSAG_NUMBER(stamp)), pool);
}
