/* Calls on the site's calendar. */
#include "base/clock.h"
#include "client/ids.h"
#include "client/record.h"

static const wsag_field_t slot_fields[] = {
    WSAG_FIELD("start", site__SlotType, Start),
    WSAG_FIELD("free_until", site__SlotType, FreeUntil),
    {0},
};

static wsag_client_call_t begin_query(wsag_client_t *client, wsag_record_t **record)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){
        .client = client, .service = "AgreementFactory", .repeat = WSAG_REPEATABLE};
}

wsag_error_t *wsag_client_find_slots(wsag_record_t **found, wsag_client_t *client,
                                     const wsag_slot_options_t *options)
{
    static const wsag_field_t fields[] = {
        WSAG_LIST("slots", _site__FindSlotsResponse, Slot, slot_fields), {0}};
    wsag_client_call_t call = begin_query(client, found);
    apr_pool_t *pool = client->scratch_pool;
    WSAG_TRY(wsag_call_check_seconds(options->length, "the length"));
    struct _site__FindSlots request = {
        .Duration = (char *)wsag_duration_format(options->length * WSAG_SECOND, pool),
        .From = (char *)options->from,
        .Until = (char *)options->until,
        .Limit = options->limit ? (int *)&options->limit : NULL,
    };
    WSAG_TRY(wsag_call_bookings(&request.Booking, &request.__sizeBooking, options->amounts, pool));
    if (options->reservation)
        WSAG_TRY(wsag_id_resolve(&request.Reservation, client, options->reservation));
    struct _site__FindSlotsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, FindSlots, &request, &reply));
    return wsag_reply_record(found, &reply, fields);
}

wsag_error_t *wsag_client_calendar(wsag_record_t **calendar, wsag_client_t *client,
                                   const char *from, const char *until, int steps,
                                   const char *reservation)
{
    wsag_client_call_t call = begin_query(client, calendar);
    struct _site__GetCalendar request = {(char *)from, (char *)until, steps, NULL};
    if (reservation)
        WSAG_TRY(wsag_id_resolve(&request.Reservation, client, reservation));
    struct _site__GetCalendarResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetCalendar, &request, &reply));
    return wsag_reply_record(calendar, &reply, wsag_reply_GetCalendar);
}

wsag_error_t *wsag_client_add_maintenance(wsag_record_t **added, wsag_client_t *client,
                                          const char *start, const char *end, const char *reason,
                                          bool force)
{
    WSAG_TRY(wsag_call_check_text(reason, "the reason", wsag_connection_begin(client, added)));
    wsag_client_call_t call = {.client = client, .service = "Administration"};
    struct _site__AddMaintenance request = {(char *)start, (char *)end, (char *)reason,
                                            &(enum xsd__boolean){force}};
    struct _site__AddMaintenanceResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, AddMaintenance, &request, &reply));
    return wsag_reply_record(added, &reply, wsag_reply_AddMaintenance);
}

wsag_error_t *wsag_client_remove_maintenance(wsag_client_t *client, int64_t number)
{
    wsag_connection_begin(client, NULL);
    wsag_client_call_t call = {.client = client, .service = "Administration"};
    struct _site__RemoveMaintenance request = {number};
    struct _site__RemoveMaintenanceResponse reply;
    return WSAG_CALL(&call, RemoveMaintenance, &request, &reply);
}
