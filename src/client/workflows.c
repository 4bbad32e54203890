/* Calls on workflows. */
#include "replies/workflows.h"

#include "base/random.h"
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_workflows.h"

static wsag_client_call_t begin(wsag_client_t *client, wsag_record_t **record)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){
        .client = client, .service = "Workflows", .repeat = WSAG_REPEATABLE};
}

static wsag_error_t *enclose(struct site__FileType *file, const wsag_workflow_options_t *options,
                             apr_pool_t *pool)
{
    WSAG_TRY(wsag_call_check_text(options->start, "the start", pool));
    WSAG_TRY(wsag_call_check_text(options->deadline, "the deadline", pool));
    WSAG_TRY(wsag_call_check_text(options->reference, "the reference", pool));
    return wsag_call_enclose(file, options->xml, options->size,
                             options->origin ? options->origin : "workflow", pool);
}

static wsag_error_t *check_id(const char *id, apr_pool_t *pool)
{
    return id ? wsag_call_check_text(id, "the id", pool)
              : wsag_errorf(WSAG_ERR_INVALID, "the workflow's id is missing");
}

wsag_error_t *wsag_client_plan_workflow(wsag_record_t **plan, wsag_client_t *client,
                                        const wsag_workflow_options_t *options)
{
    wsag_client_call_t call = begin(client, plan);
    struct site__FileType file;
    WSAG_TRY(enclose(&file, options, client->scratch_pool));
    struct _site__PlanWorkflow request = {&file, (char *)options->start, (char *)options->deadline};
    struct _site__PlanWorkflowResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, PlanWorkflow, &request, &reply));
    return wsag_reply_record(plan, &reply, wsag_reply_PlanWorkflow);
}

wsag_error_t *wsag_client_run_workflow(wsag_record_t **workflow, wsag_client_t *client,
                                       const wsag_workflow_options_t *options)
{
    wsag_client_call_t call = begin(client, workflow);
    apr_pool_t *pool = client->scratch_pool;
    struct site__FileType file;
    WSAG_TRY(enclose(&file, options, pool));
    const char *reference = options->reference ? options->reference : wsag_random_hex(8, pool);
    call.advice_in_doubt = apr_pstrcat(pool,
                                       "the workflow may have been started; to have exactly one, "
                                       "send it again with the id ",
                                       reference, NULL);
    struct _site__RunWorkflow request = {&file, (char *)options->start, (char *)options->deadline,
                                         (char *)reference};
    struct _site__RunWorkflowResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, RunWorkflow, &request, &reply));
    return wsag_reply_record(workflow, &reply, wsag_reply_RunWorkflow);
}

wsag_error_t *wsag_client_get_workflow(wsag_record_t **workflow, wsag_client_t *client,
                                       const char *id)
{
    wsag_client_call_t call = begin(client, workflow);
    WSAG_TRY(check_id(id, client->scratch_pool));
    struct _site__GetWorkflow request = {(char *)id};
    struct _site__GetWorkflowResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetWorkflow, &request, &reply));
    return wsag_reply_record(workflow, &reply, wsag_reply_GetWorkflow);
}

wsag_error_t *wsag_client_list_workflows(wsag_record_t **page, wsag_client_t *client,
                                         const char *cursor)
{
    wsag_client_call_t call = begin(client, page);
    WSAG_TRY(wsag_call_check_text(cursor, "the cursor", client->scratch_pool));
    struct _site__ListWorkflows request = {.Cursor = (char *)cursor};
    struct _site__ListWorkflowsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListWorkflows, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_ListWorkflows);
}

wsag_error_t *wsag_client_cancel_workflow(wsag_client_t *client, const char *id, const char *reason)
{
    wsag_client_call_t call = begin(client, NULL);
    WSAG_TRY(check_id(id, client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(reason, "the reason", client->scratch_pool));
    call.advice_in_doubt = "the workflow may have been cancelled";
    struct _site__CancelWorkflow request = {(char *)id, (char *)reason};
    struct _site__CancelWorkflowResponse reply;
    return WSAG_CALL(&call, CancelWorkflow, &request, &reply);
}
