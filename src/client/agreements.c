/* Calls on agreements that exist. */
#include "client/agreements.h"

#include "base/clock.h"
#include "client/ids.h"
#include "client/record.h"

wsag_error_t *wsag_agreements_list(wsag_record_t **page, wsag_client_t *client,
                                   const wsag_list_options_t *options)
{
    apr_pool_t *pool = client->scratch_pool;
    wsag_list_options_t filter = options ? *options : (wsag_list_options_t){0};
    WSAG_TRY(wsag_call_check_text(filter.template_name, "the template's name", pool));
    WSAG_TRY(wsag_call_check_text(filter.owner, "the owner", pool));
    WSAG_TRY(wsag_call_check_text(filter.agreement_id, "the AgreementId", pool));
    struct _site__ListAgreements request = {
        .State = (char **)filter.states,
        .Kind = (char *)filter.kind,
        .Template = (char *)filter.template_name,
        .Owner = (char *)filter.owner,
        .AgreementId = (char *)filter.agreement_id,
        .From = (char *)filter.from,
        .Until = (char *)filter.until,
        .Limit = filter.limit ? &filter.limit : NULL,
        .Cursor = filter.cursor ? &filter.cursor : NULL,
    };
    while (filter.states && filter.states[request.__sizeState])
        request.__sizeState++;
    struct _site__ListAgreementsResponse reply = {0};
    wsag_client_call_t call = {
        .client = client, .service = "AgreementFactory", .repeat = WSAG_REPEATABLE};
    WSAG_TRY(WSAG_CALL(&call, ListAgreements, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_ListAgreements);
}

wsag_error_t *wsag_client_list(wsag_record_t **page, wsag_client_t *client,
                               const wsag_list_options_t *options)
{
    wsag_connection_begin(client, page);
    return wsag_agreements_list(page, client, options);
}

wsag_error_t *wsag_agreements_watch(wsag_record_t **description, wsag_client_t *client,
                                    const char *agreement, int64_t revision, int milliseconds)
{
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(wsag_id_aim(&call, agreement));
    struct _site__Describe request = {.Wait = wsag_call_wait_for(&call, milliseconds)};
    if (request.Wait)
        request.AfterRevision = &revision;
    struct _site__DescribeResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Describe, &request, &reply));
    return wsag_reply_record(description, &reply, wsag_reply_Describe);
}

wsag_error_t *wsag_client_watch(wsag_record_t **description, wsag_client_t *client,
                                const char *agreement, int64_t revision, int milliseconds)
{
    wsag_connection_begin(client, description);
    return wsag_agreements_watch(description, client, agreement, revision, milliseconds);
}

wsag_error_t *wsag_client_describe(wsag_record_t **description, wsag_client_t *client,
                                   const char *agreement)
{
    return wsag_client_watch(description, client, agreement, 0, 0);
}

wsag_error_t *wsag_client_read(const char **bytes, size_t *size, wsag_client_t *client,
                               const char *agreement, const char *stream, int64_t offset)
{
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    struct _site__ReadOutput request = {.Stream = (char *)stream, .Offset = offset};
    struct _site__ReadOutputResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ReadOutput, &request, &reply));
    *bytes = reply.Data.__ptr ? (const char *)reply.Data.__ptr : "";
    *size = (size_t)reply.Data.__size;
    return NULL;
}

wsag_error_t *wsag_client_terminate(wsag_client_t *client, const char *agreement,
                                    const char *reason)
{
    wsag_client_call_t call = {.client = client};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    WSAG_TRY(wsag_call_check_text(reason, "the reason", client->scratch_pool));
    wsag_text_t *element = wsag_text_make(100, client->scratch_pool);
    wsag_text_add(element, "<Reason xmlns=\"" WSAG_NS_SITE "\">");
    wsag_text_add_xml(element, reason ? reason : "");
    wsag_text_add(element, "</Reason>");
    struct wsag__TerminateInputType request = {.__any = element->data};
    struct wsag__TerminateOutputType reply;
    return WSAG_CALL(&call, Terminate, &request, &reply);
}

wsag_error_t *wsag_client_commit(wsag_client_t *client, const char *agreement)
{
    wsag_client_call_t call = {.client = client,
                               .repeat = WSAG_REPEATABLE,
                               .advice_in_doubt = "the hold may have been committed"};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    struct _site__Commit request = {0};
    struct _site__CommitResponse reply = {0};
    return WSAG_CALL(&call, Commit, &request, &reply);
}

wsag_error_t *wsag_client_release(wsag_record_t **released, wsag_client_t *client,
                                  const char *agreement, const char *from)
{
    static const wsag_field_t fields[] = {WSAG_FIELD("end", _site__ReleaseResponse, End), {0}};
    wsag_client_call_t call = {.client = client,
                               .repeat = WSAG_REPEATABLE,
                               .advice_in_doubt = "the time may have been released"};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, released));
    struct _site__Release request = {(char *)from};
    struct _site__ReleaseResponse reply;
    WSAG_TRY(WSAG_CALL(&call, Release, &request, &reply));
    return wsag_reply_record(released, &reply, fields);
}

wsag_error_t *wsag_client_destroy(wsag_client_t *client, const char *agreement)
{
    wsag_client_call_t call = {.client = client};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    struct _rl__Destroy request;
    struct _rl__DestroyResponse reply;
    return WSAG_CALL(&call, Destroy, &request, &reply);
}

wsag_error_t *wsag_client_decide(wsag_client_t *client, const char *agreement, bool accept,
                                 const char *reason)
{
    wsag_client_call_t call = {.client = client};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, NULL));
    WSAG_TRY(wsag_call_check_text(reason, "the reason", client->scratch_pool));
    struct _site__Decide request = {.Accept = accept, .Reason = (char *)reason};
    struct _site__DecideResponse reply;
    return WSAG_CALL(&call, Decide, &request, &reply);
}
