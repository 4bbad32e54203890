/* Finding providers, and keeping a registry. */
#include "base/clock.h"
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_registry.h"

static wsag_client_call_t begin(wsag_client_t *client, wsag_record_t **record)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){.client = client, .service = "Registry", .repeat = WSAG_REPEATABLE};
}

static wsag_error_t *write_need(struct site__NeedType *need, const wsag_find_options_t *options,
                                apr_pool_t *pool)
{
    WSAG_TRY(wsag_call_check_seconds(options->length, "the length"));
    WSAG_TRY(wsag_call_check_text(options->category, "the category", pool));
    *need = (struct site__NeedType){
        .Duration = (char *)wsag_duration_format(options->length * WSAG_SECOND, pool),
        .From = (char *)options->from,
        .Until = (char *)options->until,
        .Category = (char *)options->category};
    return wsag_call_bookings(&need->Booking, &need->__sizeBooking, options->amounts, pool);
}

wsag_error_t *wsag_client_find_providers(wsag_record_t **found, wsag_client_t *client,
                                         const wsag_find_options_t *options)
{
    static const wsag_field_t lead_fields[] = {
        WSAG_FIELD("site", site__LeadType, Name),
        WSAG_FIELD("address", site__LeadType, Address),
        WSAG_FIELD("own", site__LeadType, Own),
        WSAG_FIELD("reputation", site__LeadType, Reputation),
        WSAG_FIELD("start", site__LeadType, Start),
        WSAG_FIELD("currency", site__LeadType, Currency),
        WSAG_FIELD("price", site__LeadType, Price),
        WSAG_FIELD("estimate", site__LeadType, Estimate),
        WSAG_FIELD("problem", site__LeadType, Problem),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("quotes", _site__FindProvidersResponse, Quoted, lead_fields),
        WSAG_LIST("unquoted", _site__FindProvidersResponse, Unquoted, lead_fields),
        WSAG_LIST("problems", _site__FindProvidersResponse, Problem, NULL),
        {0},
    };
    wsag_client_call_t call = begin(client, found);
    struct site__NeedType need;
    WSAG_TRY(write_need(&need, options, client->scratch_pool));
    struct _site__FindProviders request = {&need};
    struct _site__FindProvidersResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, FindProviders, &request, &reply));
    return wsag_reply_record(found, &reply, fields);
}

wsag_error_t *wsag_client_shortlist(wsag_record_t **found, wsag_client_t *client,
                                    const wsag_find_options_t *options, int limit)
{
    static const wsag_field_t nominee_fields[] = {
        WSAG_FIELD("name", site__NomineeType, Name),
        WSAG_FIELD("address", site__NomineeType, Address),
        WSAG_FIELD("category", site__NomineeType, Category),
        WSAG_FIELD("currency", site__NomineeType, Currency),
        WSAG_FIELD("estimate", site__NomineeType, Estimate),
        WSAG_FIELD("fit", site__NomineeType, Fit),
        WSAG_FIELD("reputation", site__NomineeType, Reputation),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("providers", _site__GetShortlistResponse, Nominee, nominee_fields), {0}};
    wsag_client_call_t call = begin(client, found);
    struct site__NeedType need;
    WSAG_TRY(write_need(&need, options, client->scratch_pool));
    struct _site__GetShortlist request = {.Need = &need, .Limit = limit ? &limit : NULL};
    struct _site__GetShortlistResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetShortlist, &request, &reply));
    return wsag_reply_record(found, &reply, fields);
}

wsag_error_t *wsag_client_set_registrant(wsag_client_t *client, const char *user,
                                         const char *address, bool reports)
{
    wsag_client_call_t call = begin(client, NULL);
    WSAG_TRY(wsag_call_check_text(user, "the user", client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(address, "the address", client->scratch_pool));
    struct _site__SetRegistrant request = {(char *)user, (char *)address, reports};
    struct _site__SetRegistrantResponse reply;
    return WSAG_CALL(&call, SetRegistrant, &request, &reply);
}

wsag_error_t *wsag_client_registrants(wsag_record_t **page, wsag_client_t *client,
                                      const char *cursor)
{
    static const wsag_field_t member_fields[] = {
        WSAG_FIELD("name", site__RegistrantType, Name),
        WSAG_FIELD("address", site__RegistrantType, Address),
        WSAG_FIELD("reports", site__RegistrantType, Reports),
        WSAG_FIELD("expires", site__RegistrantType, Expires),
        WSAG_FIELD("offers", site__RegistrantType, Offers),
        WSAG_FIELD("reputation", site__RegistrantType, Reputation),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("members", _site__ListRegistrantsResponse, Registrant, member_fields),
        WSAG_FIELD("next_cursor", _site__ListRegistrantsResponse, NextCursor),
        {0},
    };
    wsag_client_call_t call = begin(client, page);
    WSAG_TRY(wsag_call_check_text(cursor, "the cursor", client->scratch_pool));
    struct _site__ListRegistrants request = {(char *)cursor};
    struct _site__ListRegistrantsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListRegistrants, &request, &reply));
    return wsag_reply_record(page, &reply, fields);
}
