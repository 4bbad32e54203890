/* The Workflows service. */
#include "workflow/workflows.h"

#include "base/size.h"
#include "soap/reports.h"
#include "soap/wire.h"
#include "workflow/flow.h"
#include "workflow/venues.h"

enum {
    MOST_NOTES = 100
};

typedef struct site__WorkflowType report_t;
typedef struct site__WorkflowTaskType task_report_t;

static report_t report_heading(const wsag_workflow_t *workflow, int count, apr_pool_t *pool)
{
    static const char *const states[] = {"reserving", "running",   "done",
                                         "failed",    "cancelled", "refused"};
    return (report_t){
        .Id = WSAG_OUT(workflow->id),
        .Name = WSAG_OUT(workflow->name),
        .Owner = WSAG_OUT(workflow->owner),
        .State = WSAG_OUT(states[workflow->state]),
        .Reason = WSAG_OUT(workflow->reason),
        .Revision = workflow->revision,
        .Created = wsag_report_time(workflow->created, pool),
        .Start = wsag_report_time(workflow->not_before, pool),
        .Deadline = wsag_report_time(workflow->deadline, pool),
        .Ended = wsag_report_time(workflow->ended, pool),
        .Tasks = count,
        .Currency = WSAG_OUT(workflow->currency),
        .Price = wsag_report_money(workflow->price, pool),
        .Charged = wsag_report_money(0, pool),
        .Penalty = wsag_report_money(0, pool),
    };
}

static task_report_t report_planned(const wsag_work_t *task, int links, apr_pool_t *pool)
{
    return (task_report_t){
        .Name = WSAG_OUT(task->name),
        .State = "planned",
        .After = (char **)apr_palloc(pool, (size_t)links * sizeof(char *)),
        .PlannedStart = wsag_report_time(task->planned_start, pool),
        .PlannedEnd = wsag_report_time(task->planned_end, pool),
        .Restarts = task->restarts,
        .Detail = WSAG_OUT(task->detail),
    };
}

static void add_source(task_report_t *report, const wsag_work_t *source)
{
    for (int i = 0; i < report->__sizeAfter; i++) {
        if (report->After[i] == source->name)
            return;
    }
    report->After[report->__sizeAfter++] = WSAG_OUT(source->name);
}

static report_t report_plan(const wsag_graph_t *graph, apr_pool_t *pool)
{
    report_t report = report_heading(&graph->workflow, graph->count, pool);
    apr_time_t end = 0;
    report.State = "planned";
    report.Task = apr_palloc(pool, (size_t)graph->count * sizeof *report.Task);
    for (int i = 0; i < graph->count; i++) {
        const wsag_vertex_t *vertex = &graph->vertices[graph->order[i]];
        task_report_t *task = &report.Task[report.__sizeTask++];
        *task = report_planned(&vertex->task, vertex->links->nelts, pool);
        task->Site = WSAG_OUT(vertex->task.planned_site);
        for (int j = 0; j < vertex->links->nelts; j++)
            add_source(task,
                       &graph->vertices[APR_ARRAY_IDX(vertex->links, j, wsag_edge_t).source].task);
        end = WSAG_MAX(end, vertex->task.planned_end);
    }
    report.End = wsag_report_time(end, pool);
    report.Note = apr_palloc(pool, (size_t)graph->remarks->nelts * sizeof *report.Note);
    for (int i = 0; i < graph->remarks->nelts; i++)
        report.Note[report.__sizeNote++] = (struct site__WorkflowNoteType){
            report.Created, NULL, APR_ARRAY_IDX(graph->remarks, i, char *)};
    return report;
}

/* While the workflow is being reserved, the hold. */
static const wsag_agreement_t *slot_of(const wsag_flow_t *flow, const wsag_work_t *task)
{
    const wsag_agreement_t *slot =
        wsag_flow_agreement(flow, task->reservation ? task->reservation : task->candidate);
    return slot && (slot->observed || wsag_awaits_commit(slot)) ? slot : NULL;
}

static const char *state_of(const wsag_flow_t *flow, const wsag_work_t *task)
{
    static const char *const stages[] = {NULL, "done", "failed", "skipped"};
    const wsag_agreement_t *job = wsag_flow_agreement(flow, task->job);
    if (task->stage != WSAG_WORK_OPEN)
        return stages[task->stage];
    if (!job)
        return slot_of(flow, task) ? "reserved" : "unplaced";
    return job->job_started ? "running" : job->uncommitted ? "staging" : "queued";
}

/* 0 for one that has not run and will not. */
static apr_time_t end_of(const wsag_flow_t *flow, const wsag_work_t *task)
{
    const wsag_agreement_t *job = wsag_flow_agreement(flow, task->job), *slot = slot_of(flow, task);
    if (job && job->job_started)
        return job->job_finished ? job->job_finished : job->job_started + job->length;
    if (task->stage != WSAG_WORK_OPEN)
        return 0;
    if (slot)
        return slot->slot_end;
    return flow->workflow.state == WSAG_WORKFLOW_RESERVING
               ? task->planned_end
               : WSAG_MAX(task->retry_at, flow->core->clock()) + wsag_work_span(task);
}

static wsag_error_t *report_summary(report_t *report, const wsag_flow_t *flow, apr_pool_t *pool)
{
    wsag_money_t charged = 0, penalty = 0;
    apr_time_t end = 0;
    *report = report_heading(&flow->workflow, flow->count, pool);
    WSAG_EACH_TASK (task, flow) {
        report->Done += task->stage == WSAG_WORK_DONE;
        end = WSAG_MAX(end, end_of(flow, task));
    }
    for (int i = 0; i < flow->holdings->nelts; i++) {
        const wsag_holding_t *holding = APR_ARRAY_IDX(flow->holdings, i, wsag_holding_t *);
        WSAG_TRY(wsag_money_add(&charged, holding->agreement.charged));
        WSAG_TRY(wsag_money_add(&penalty, holding->agreement.penalty));
    }
    report->End = wsag_report_time(end, pool);
    report->Late = end > flow->workflow.deadline;
    report->Charged = wsag_report_money(charged, pool);
    report->Penalty = wsag_report_money(penalty, pool);
    return NULL;
}

static wsag_error_t *report_task(task_report_t *report, const wsag_flow_t *flow,
                                 const wsag_work_t *task, wsag_db_t *db)
{
    const wsag_agreement_t *job = wsag_flow_agreement(flow, task->job), *slot = slot_of(flow, task);
    apr_pool_t *pool = flow->pool;
    const char *site = NULL;
    *report = report_planned(task, (int)(flow->links[task->number + 1] - flow->links[task->number]),
                             pool);
    report->State = WSAG_OUT(state_of(flow, task));
    WSAG_EACH_LINK (link, flow, task)
        add_source(report, &flow->tasks[link->source]);
    if (slot) {
        report->Start = wsag_report_time(slot->slot_start, pool);
        report->End = wsag_report_time(slot->slot_end, pool);
        report->Reservation = WSAG_OUT(slot->id);
    }
    if (job) {
        report->Started = wsag_report_time(job->job_started, pool);
        report->Finished = job->job_started ? wsag_report_time(job->job_finished, pool) : NULL;
        report->Job = WSAG_OUT(job->id);
    }
    if (slot || job)
        WSAG_TRY(wsag_venue_of(&site, flow->core, db, slot ? slot->key : job->key, pool));
    report->Site = WSAG_OUT(site);
    return NULL;
}

static wsag_error_t *report_all(report_t *report, const wsag_call_t *call, wsag_db_t *db,
                                const char *id)
{
    apr_pool_t *pool = call->pool;
    wsag_workflow_t *workflow;
    wsag_flow_t *flow;
    apr_array_header_t *notes;
    WSAG_TRY(wsag_workflow_find(&workflow, db, call->user, id, pool));
    WSAG_TRY(wsag_flow_load(&flow, call->core, db, workflow, pool));
    WSAG_TRY(report_summary(report, flow, pool));
    report->Task = apr_palloc(pool, (size_t)flow->count * sizeof *report->Task);
    WSAG_EACH_TASK (task, flow)
        WSAG_TRY(report_task(&report->Task[report->__sizeTask++], flow, task, db));
    WSAG_TRY(wsag_store_workflow_notes(&notes, db, workflow->key, MOST_NOTES, pool));
    report->Note = apr_palloc(pool, (size_t)notes->nelts * sizeof *report->Note);
    for (const wsag_workflow_note_t *note; (note = apr_array_pop(notes));)
        report->Note[report->__sizeNote++] = (struct site__WorkflowNoteType){
            wsag_report_time(note->at, pool), WSAG_OUT(note->task), WSAG_OUT(note->what)};
    return NULL;
}

/* In a snapshot of its own, which has what the call has written. */
static wsag_error_t *report_afresh(report_t **report, const wsag_call_t *call, const char *id)
{
    wsag_db_t *db;
    *report = WSAG_NEW(call->pool, report_t);
    WSAG_TRY(wsag_store_begin_reading(&db, call->core->store));
    wsag_error_t *err = report_all(*report, call, db, id);
    wsag_store_end_reading(call->core->store, db);
    return err;
}

static wsag_submission_t submission_of(const wsag_call_t *call, const struct site__FileType *file,
                                       const char *start, const char *deadline)
{
    return (wsag_submission_t){.owner = call->user,
                               .file_name = file->Name,
                               .bytes =
                                   file->Content.__ptr ? (const char *)file->Content.__ptr : "",
                               .size = (size_t)file->Content.__size,
                               .start = start,
                               .deadline = deadline,
                               .schemas = call->front->schemas};
}

WSAG_HANDLER(PlanWorkflow, struct _site__PlanWorkflow, struct _site__PlanWorkflowResponse)
{
    const wsag_submission_t submission = submission_of(call, in->File, in->Start, in->Deadline);
    wsag_graph_t graph;
    wsag_db_t *db;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_workflow_plan(&graph, call->core, db, &submission, call->pool));
    out->Workflow = WSAG_NEW(call->pool, report_t);
    *out->Workflow = report_plan(&graph, call->pool);
    return NULL;
}

WSAG_HANDLER(RunWorkflow, struct _site__RunWorkflow, struct _site__RunWorkflowResponse)
{
    wsag_submission_t submission = submission_of(call, in->File, in->Start, in->Deadline);
    const char *id;
    wsag_db_t *db;
    submission.reference = in->Reference;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_workflow_start(&id, call->core, db, &submission, call->pool));
    return report_afresh(&out->Workflow, call, id);
}

WSAG_HANDLER(GetWorkflow, struct _site__GetWorkflow, struct _site__GetWorkflowResponse)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    out->Workflow = WSAG_NEW(call->pool, report_t);
    return report_all(out->Workflow, call, db, in->Id);
}

WSAG_HANDLER(ListWorkflows, struct _site__ListWorkflows, struct _site__ListWorkflowsResponse)
{
    wsag_page_request_t page;
    apr_array_header_t *found;
    wsag_db_t *db;
    WSAG_TRY(wsag_read_page_request(&page, in->Limit, in->Cursor));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_workflows(&found, db, call->user->admin ? NULL : call->user->name,
                                  page.cursor, page.limit + 1, call->pool));
    wsag_workflow_t *workflows = (wsag_workflow_t *)found->elts;
    apr_pool_t *iterpool = wsag_pool_create(call->pool);
    out->Workflow = apr_palloc(call->pool, (size_t)page.limit * sizeof *out->Workflow);
    for (int i = 0; i < WSAG_MIN(found->nelts, page.limit); i++) {
        wsag_flow_t *flow;
        apr_pool_clear(iterpool);
        WSAG_TRY(wsag_flow_load(&flow, call->core, db, &workflows[i], iterpool));
        WSAG_TRY(report_summary(&out->Workflow[out->__sizeWorkflow++], flow, call->pool));
    }
    if (found->nelts > page.limit)
        out->NextCursor = apr_off_t_toa(call->pool, workflows[page.limit - 1].key);
    return NULL;
}

WSAG_HANDLER(CancelWorkflow, struct _site__CancelWorkflow, struct _site__CancelWorkflowResponse)
{
    return wsag_workflow_cancel(call->core, (wsag_command_t){call->user, in->Id, in->Reason},
                                call->pool);
}
