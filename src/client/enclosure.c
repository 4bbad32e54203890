#include "client/enclosure.h"

#include "base/clock.h"
#include "base/demand.h"
#include "client/agreements.h"

/* For the offer to reach the site, whose clock may also be a little ahead. */
#define TRANSIT (2 * WSAG_SECOND)

static void free_record(void *record)
{
    wsag_record_free(record);
}

static wsag_error_t *read_slot(wsag_enclosure_t *slot, const wsag_record_t *agreement)
{
    const char *start = wsag_record_text(agreement, "start");
    const char *end = wsag_record_text(agreement, "end");
    if (!start || !end)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no slot");
    WSAG_TRY(wsag_time_parse(&slot->start, start));
    return wsag_time_parse(&slot->end, end);
}

wsag_error_t *wsag_enclosure_narrow(wsag_enclosure_t *period, wsag_record_t **outer,
                                    const wsag_form_t *form, const char *agreement,
                                    const char *kind)
{
    WSAG_TRY(wsag_agreements_watch(outer, form->client, agreement, 0, 0));
    wsag_pool_own(form->pool, *outer, free_record);
    const char *id = wsag_record_text(*outer, "id"), *found = wsag_record_text(*outer, "kind");
    if (!wsag_same(found, kind))
        return wsag_errorf(WSAG_ERR_INVALID, "%s is a %s, not a %s", id, found, kind);
    wsag_enclosure_t slot = {0, 0};
    WSAG_TRY(read_slot(&slot, *outer));
    *period =
        (wsag_enclosure_t){WSAG_MAX(period->start, slot.start), WSAG_MIN(period->end, slot.end)};
    return NULL;
}

int64_t wsag_enclosure_amount(const wsag_record_t *outer, const char *resource)
{
    for (size_t i = 0; i < wsag_record_count(outer, "bookings"); i++) {
        const wsag_record_t *booking = wsag_record_item(outer, "bookings", i);
        if (wsag_same(wsag_record_text(booking, "resource"), resource))
            return wsag_record_number(booking, "amount", 0);
    }
    return 0;
}

static wsag_error_t *cut_memory(const wsag_form_t *form, const wsag_record_t *reservation)
{
    const char *stock =
        wsag_xml_text(wsag_form_find(form, WSAG_NS_JSDL, "TotalPhysicalMemory"), form->pool);
    int64_t reserved = wsag_enclosure_amount(reservation, WSAG_RESOURCE_MEMORY);
    return stock && apr_atoi64(stock) > reserved
               ? wsag_form_set_amount(form, WSAG_RESOURCE_MEMORY, reserved)
               : NULL;
}

/* Less is left each second, but a repeated offer has to be the same as the first. */
static wsag_error_t *keep_earlier_length(int64_t *length, const wsag_form_t *form,
                                         const char *agreement_id)
{
    wsag_record_t *page;
    wsag_list_options_t filter = {.agreement_id = wsag_trim(agreement_id, form->pool),
                                  .kind = "job"};
    wsag_client_call_t call = {
        .client = form->client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    struct _site__WhoAmI request;
    struct _site__WhoAmIResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, WhoAmI, &request, &reply));
    filter.owner = reply.User ? apr_pstrdup(form->pool, reply.User->Name) : NULL;
    WSAG_TRY(wsag_agreements_list(&page, form->client, &filter));
    wsag_pool_own(form->pool, page, free_record);
    const wsag_record_t *earlier = wsag_record_item(page, "agreements", 0);
    wsag_enclosure_t slot = {0, 0};
    if (earlier) {
        WSAG_TRY(read_slot(&slot, earlier));
        *length = (slot.end - slot.start) / WSAG_SECOND;
    }
    return NULL;
}

static wsag_error_t *seconds_left(int64_t *left, wsag_enclosure_t period, const char *start)
{
    apr_time_t arrival = apr_time_now() + TRANSIT, asked = 0;
    if (start)
        WSAG_TRY(*start == 'P' ? wsag_duration_parse(&asked, start)
                               : wsag_time_parse(&asked, start));
    asked = start && *start == 'P' ? arrival + asked : WSAG_MAX(arrival, asked);
    *left = WSAG_MAX((period.end - WSAG_MAX(period.start, asked)) / WSAG_SECOND, 1);
    return NULL;
}

wsag_error_t *wsag_enclosure_fit(wsag_job_options_t *job, const wsag_form_t *form,
                                 int64_t wall_time, const char *agreement_id)
{
    wsag_booking_options_t *booking = &job->booking;
    wsag_enclosure_t period = {0, WSAG_NEVER};
    wsag_record_t *outer;
    if (job->sandbox)
        WSAG_TRY(wsag_enclosure_narrow(&period, &outer, form, job->sandbox, "sandbox"));
    if (booking->reservation) {
        WSAG_TRY(wsag_enclosure_narrow(&period, &outer, form, booking->reservation, "reservation"));
        WSAG_TRY(cut_memory(form, outer));
    }
    if (!booking->deadline && !wsag_same(booking->commitment, "best-effort"))
        booking->deadline = wsag_time_format(period.end, form->pool);
    int64_t left = 0;
    WSAG_TRY(seconds_left(&left, period, booking->start));
    if (booking->length || (wall_time && wall_time <= left))
        return NULL;
    booking->length = left;
    return agreement_id ? keep_earlier_length(&booking->length, form, agreement_id) : NULL;
}
