/* Calls on the site's groups. */
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_groups.h"

static wsag_error_t *check_texts(const char *const *texts, size_t count, apr_pool_t *pool)
{
    for (size_t i = 0; i < count; i++)
        WSAG_TRY(wsag_call_check_text(texts[i], "a name or a value", pool));
    return NULL;
}

static wsag_error_t *begin(wsag_client_call_t *call, wsag_client_t *client, wsag_record_t **record,
                           const char *const *texts, size_t count)
{
    *call = (wsag_client_call_t){.client = client, .service = "Groups", .repeat = WSAG_REPEATABLE};
    return check_texts(texts, count, wsag_connection_begin(client, record));
}

#define TEXTS(...) (const char *[]){__VA_ARGS__}, WSAG_COUNT(((const char *[]){__VA_ARGS__}))

wsag_error_t *wsag_client_create_group(wsag_client_t *client, const char *group,
                                       const char *currency, const char *manager)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, NULL, TEXTS(group, currency, manager)));
    struct _site__CreateGroup request = {(char *)group, (char *)currency, (char *)manager};
    struct _site__CreateGroupResponse reply;
    return WSAG_CALL(&call, CreateGroup, &request, &reply);
}

wsag_error_t *wsag_client_allocate(wsag_client_t *client, const char *group, const char *money,
                                   const char *serial, const char *parallel)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, NULL, TEXTS(group, money, serial, parallel)));
    struct _site__AllocateToGroup request = {(char *)group, (char *)money, (char *)serial,
                                             (char *)parallel};
    struct _site__AllocateToGroupResponse reply;
    return WSAG_CALL(&call, AllocateToGroup, &request, &reply);
}

wsag_error_t *wsag_client_set_partner(wsag_client_t *client, const char *group,
                                      const wsag_partner_options_t *partner)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, NULL,
                   TEXTS(group, partner->provider, partner->address, partner->login, partner->token,
                         partner->authority)));
    struct _site__SetGroupPartner request = {
        (char *)group,          (char *)partner->provider, (char *)partner->address,
        (char *)partner->login, (char *)partner->token,    (char *)partner->authority};
    struct _site__SetGroupPartnerResponse reply;
    return WSAG_CALL(&call, SetGroupPartner, &request, &reply);
}

wsag_error_t *wsag_client_affiliate(wsag_client_t *client, const char *group,
                                    const char *const *users)
{
    wsag_client_call_t call;
    struct _site__Affiliate request = {(char *)group, 0, (char **)users};
    struct _site__AffiliateResponse reply;
    while (users[request.__sizeUser])
        request.__sizeUser++;
    WSAG_TRY(begin(&call, client, NULL, TEXTS(group)));
    WSAG_TRY(check_texts(users, (size_t)request.__sizeUser, client->scratch_pool));
    return WSAG_CALL(&call, Affiliate, &request, &reply);
}

wsag_error_t *wsag_client_groups(wsag_record_t **list, wsag_client_t *client, const char *group)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, list, TEXTS(group)));
    struct _site__ListGroups request = {(char *)group};
    struct _site__ListGroupsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListGroups, &request, &reply));
    return wsag_reply_record(list, &reply, wsag_reply_ListGroups);
}

static wsag_error_t *write_settings(struct site__GroupSettingsType *settings,
                                    const wsag_member_options_t *given, apr_pool_t *pool)
{
    *settings = (struct site__GroupSettingsType){
        (char *)given->name,       (char *)given->role,
        (char *)given->privilege,  (char *)given->money_cap,
        (char *)given->cpu_cap,    (char *)given->money_budget,
        (char *)given->cpu_budget, given->row ? (int *)&given->row : NULL};
    wsag_error_t *err =
        check_texts(TEXTS(given->name, given->role, given->privilege, given->money_cap,
                          given->cpu_cap, given->money_budget, given->cpu_budget),
                    pool);
    return given->row ? wsag_error_wrapf(err, "row %d", given->row) : err;
}

wsag_error_t *wsag_client_set_role(wsag_client_t *client, const char *group,
                                   const wsag_member_options_t *role)
{
    wsag_client_call_t call;
    struct site__GroupSettingsType settings;
    WSAG_TRY(begin(&call, client, NULL, TEXTS(group)));
    WSAG_TRY(write_settings(&settings, role, client->scratch_pool));
    struct _site__SetGroupRole request = {(char *)group, &settings};
    struct _site__SetGroupRoleResponse reply;
    return WSAG_CALL(&call, SetGroupRole, &request, &reply);
}

wsag_error_t *wsag_client_set_members(wsag_record_t **outcome, wsag_client_t *client,
                                      const char *group, const wsag_member_options_t *members,
                                      size_t count)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, outcome, TEXTS(group)));
    if (count > WSAG_MOST_MEMBERS)
        return wsag_errorf(WSAG_ERR_LIMIT, "%zu members are more than the %d of one import", count,
                           WSAG_MOST_MEMBERS);
    struct _site__SetGroupMembers request = {
        (char *)group, (int)count,
        apr_palloc(client->scratch_pool, count * sizeof *request.Member)};
    for (size_t i = 0; i < count; i++)
        WSAG_TRY(write_settings(&request.Member[i], &members[i], client->scratch_pool));
    struct _site__SetGroupMembersResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, SetGroupMembers, &request, &reply));
    return wsag_reply_record(outcome, &reply, wsag_reply_SetGroupMembers);
}

wsag_error_t *wsag_client_members(wsag_record_t **page, wsag_client_t *client,
                                  const wsag_group_query_t *query)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, page, TEXTS(query->group)));
    struct _site__ListGroupMembers request = {(char *)query->group, (char *)query->cursor};
    struct _site__ListGroupMembersResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListGroupMembers, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_ListGroupMembers);
}

wsag_error_t *wsag_client_group_use(wsag_record_t **page, wsag_client_t *client,
                                    const wsag_group_query_t *query)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, page, TEXTS(query->group, query->member)));
    struct _site__GetGroupUse request = {(char *)query->group, (char *)query->member,
                                         (char *)query->from,  (char *)query->until,
                                         query->by_member,     (char *)query->cursor};
    struct _site__GetGroupUseResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetGroupUse, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_GetGroupUse);
}

wsag_error_t *wsag_client_terminate_for_group(wsag_record_t **outcome, wsag_client_t *client,
                                              const char *group, const char *agreement,
                                              const char *reason)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, outcome, TEXTS(group, agreement, reason)));
    struct _site__TerminateForGroup request = {(char *)group, (char *)agreement, (char *)reason};
    struct _site__TerminateForGroupResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, TerminateForGroup, &request, &reply));
    return wsag_reply_record(outcome, &reply, wsag_reply_TerminateForGroup);
}

wsag_error_t *wsag_client_member(wsag_record_t **member, wsag_client_t *client, const char *group,
                                 const char *name)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, member, TEXTS(group, name)));
    struct _site__GetGroupMember request = {(char *)group, (char *)name};
    struct _site__GetGroupMemberResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetGroupMember, &request, &reply));
    return wsag_reply_record(member, &reply, wsag_reply_GetGroupMember);
}
