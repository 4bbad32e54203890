#include "tests/simulation/workflows.h"

#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/request.h"
#include "tests/unit/flows.h"
#include "workflow/workflows.h"

typedef struct plan_t {
    request_t request;
    const char *xml;
    const char *id;
} plan_t;

const wsag_workflow_t *workflow_find(const char *id)
{
    apr_array_header_t *found;
    REQUIRE_OK(wsag_store_workflows_called(&found, model_db(&provider), NULL, id, test_pool));
    return found->nelts ? (wsag_workflow_t *)found->elts : NULL;
}

static wsag_error_t *send_plan(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    plan_t *plan = (plan_t *)request;
    const wsag_submission_t submission = {request->user,      "w.xml",
                                          plan->xml,          strlen(plan->xml),
                                          .schemas = schemas, .reference = request->reason};
    const char *id;
    wsag_db_t *db;
    WSAG_TRY(request_snapshot(&db, core, pool));
    WSAG_TRY(wsag_workflow_start(&id, core, db, &submission, pool));
    REQUIRE(!plan->id || wsag_same(id, plan->id), "a retry gets another workflow");
    plan->id = apr_pstrdup(test_pool, id);
    return NULL;
}

static bool exists(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    return workflow_find(((plan_t *)request)->id);
}

const char *workflow_start(const wsag_user_t *owner, const char *tasks)
{
    plan_t *plan = REQUEST(plan_t, {"start a workflow", NULL, owner, .send = send_plan, exists},
                           .xml = WORKFLOW("Deadline='4m' Slack='2s' Restarts='3'", tasks));
    return request_make(&plan->request) ? plan->id : NULL;
}

static wsag_error_t *send_cancellation(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    return wsag_workflow_cancel(core, (wsag_command_t){&admin, request->about, request->reason},
                                pool);
}

static bool is_over(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    return workflow_find(request->about)->state >= WSAG_WORKFLOW_DONE;
}

bool workflow_cancel(const char *id)
{
    return request_make(
        REQUEST(request_t, "cancel a workflow", id, &admin, .send = send_cancellation, is_over));
}
