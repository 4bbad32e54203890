/* Calls on trade between sites. */
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_trade.h"

static wsag_client_call_t begin(wsag_client_t *client, wsag_record_t **record)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
}

wsag_error_t *wsag_client_add_site(wsag_client_t *client, const wsag_site_options_t *site)
{
    wsag_client_call_t call = begin(client, NULL);
    const char *texts[] = {site->name,  site->address,   site->login,
                           site->token, site->authority, site->caller};
    for (size_t i = 0; i < WSAG_COUNT(texts); i++)
        WSAG_TRY(wsag_call_check_text(texts[i], "a name or a value", client->scratch_pool));
    struct site__OtherSiteType other = {(char *)site->name, (char *)site->address,
                                        (char *)site->login, (char *)site->caller,
                                        .Role = (char **)site->roles};
    WSAG_TRY(wsag_call_check_list(&other.__sizeRole, site->roles, "a role", client->scratch_pool));
    struct _site__AddSite request = {&other, (char *)site->token, (char *)site->authority};
    struct _site__AddSiteResponse reply;
    return WSAG_CALL(&call, AddSite, &request, &reply);
}

wsag_error_t *wsag_client_remove_site(wsag_client_t *client, const char *name)
{
    wsag_client_call_t call = begin(client, NULL);
    WSAG_TRY(wsag_call_check_text(name, "the name", client->scratch_pool));
    struct _site__RemoveSite request = {(char *)name};
    struct _site__RemoveSiteResponse reply;
    return WSAG_CALL(&call, RemoveSite, &request, &reply);
}

wsag_error_t *wsag_client_sites(wsag_record_t **list, wsag_client_t *client)
{
    static const wsag_field_t site_fields[] = {
        WSAG_FIELD("name", site__OtherSiteType, Name),
        WSAG_FIELD("address", site__OtherSiteType, Address),
        WSAG_FIELD("login", site__OtherSiteType, Login),
        WSAG_FIELD("caller", site__OtherSiteType, Caller),
        WSAG_LIST("roles", site__OtherSiteType, Role, NULL),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("sites", _site__ListSitesResponse, Site, site_fields), {0}};
    wsag_client_call_t call = begin(client, list);
    struct _site__ListSites request;
    struct _site__ListSitesResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListSites, &request, &reply));
    return wsag_reply_record(list, &reply, fields);
}

wsag_error_t *wsag_client_clear(wsag_record_t **round, wsag_client_t *client)
{
    static const wsag_field_t reckoning_fields[] = {
        WSAG_FIELD("site", site__ReckoningType, Site),
        WSAG_FIELD("currency", site__ReckoningType, Currency),
        WSAG_FIELD("cleared", site__ReckoningType, Cleared),
        WSAG_FIELD("open", site__ReckoningType, Open),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("reckonings", _site__RunClearingResponse, Reckoning, reckoning_fields), {0}};
    wsag_client_call_t call = begin(client, round);
    struct _site__RunClearing request;
    struct _site__RunClearingResponse reply = {0};
    call.repeat = WSAG_ONCE; /* or a clearing site that is down would be asked again and again */
    WSAG_TRY(WSAG_CALL(&call, RunClearing, &request, &reply));
    return wsag_reply_record(round, &reply, fields);
}

wsag_error_t *wsag_client_settle(wsag_record_t **settlement, wsag_client_t *client, bool dry_run)
{
    static const wsag_field_t due_fields[] = {
        WSAG_FIELD("site", site__DebtType, Site),
        WSAG_FIELD("currency", site__DebtType, Currency),
        WSAG_FIELD("amount", site__DebtType, Amount),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("dues", _site__SettleClearingResponse, Due, due_fields), {0}};
    wsag_client_call_t call = begin(client, settlement);
    struct _site__SettleClearing request = {dry_run};
    struct _site__SettleClearingResponse reply = {0};
    call.repeat = dry_run ? WSAG_REPEATABLE : WSAG_ONCE; /* a repeat would show nothing due */
    WSAG_TRY(WSAG_CALL(&call, SettleClearing, &request, &reply));
    return wsag_reply_record(settlement, &reply, fields);
}
