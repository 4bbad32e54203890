/* The front's side of the Slurm adapter. Jobs have the same folders and records as local ones, so
 * it keeps the local front's ways to read output and usage and to move files. */
#include "jobs/slurm/slurm.h"

#include <pthread.h>

#include "jobs/files.h"
#include "jobs/front.h"
#include "jobs/slurm/follower.h"
#include "jobs/slurm/helper.h"
#include "jobs/slurm/hindrance.h"
#include "jobs/workspace.h"

typedef struct slurm_t {
    wsag_local_t local;
    wsag_slurm_site_t site;
    wsag_follower_t *follower;

    pthread_mutex_t lock;
    bool surveyed;
    wsag_slurm_bounds_t bounds; /* as of the last survey */
} slurm_t;

static slurm_t *slurm_of(wsag_adapter_t *adapter)
{
    return (slurm_t *)adapter;
}

static wsag_error_t *read_needs(wsag_needs_t *needs, const slurm_t *slurm,
                                const wsag_job_spec_t *spec)
{
    const apr_array_header_t *capacity = slurm->site.options.capacity;
    memset(needs, 0, sizeof *needs);
    if (!spec->best_effort || spec->reservation)
        apr_cpystrn(needs->booking, spec->reservation ? spec->reservation : spec->id,
                    sizeof needs->booking);
    for (int i = 0; spec->resources && i < capacity->nelts; i++) {
        const char *resource = wsag_slurm_site_counted(&slurm->site, i);
        needs->amounts[i] = resource ? wsag_demand_of(spec->resources, resource) : 0;
    }
    return spec->kind == WSAG_KIND_BINDING
               ? wsag_errorf(WSAG_ERR_UNSUPPORTED, "Slurm has no bindings: it cannot add to the "
                                                   "share of a job or a process")
               : NULL;
}

/* What cannot be known before the first survey is left to the helper. */
static wsag_error_t *make_order(wsag_order_t *order, wsag_needs_t *needs, slurm_t *slurm,
                                const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    if (spec->application && spec->application->transfer)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "Slurm runs no transfers; a job can stage the file instead");
    WSAG_TRY(read_needs(needs, slurm, spec));
    *order = wsag_order_booking(WSAG_VERB_CONFIRM, spec);
    if (spec->kind == WSAG_KIND_SANDBOX)
        order->fields[WSAG_FIELD_SANDBOX] = spec->id;
    else if (spec->application)
        WSAG_TRY(wsag_order_job(order, &slurm->local.runner, spec,
                                apr_psprintf(pool, "%s/jobs/%s/" WSAG_WORKSPACE_OWN,
                                             slurm->site.options.jobs.site, spec->id),
                                pool));
    order->head.piece_size = sizeof *needs;
    pthread_mutex_lock(&slurm->lock);
    wsag_unix_account_t account;
    wsag_error_t *err = wsag_slurm_site_admit(&account, &slurm->site, order, needs,
                                              slurm->surveyed ? &slurm->bounds : NULL, pool);
    pthread_mutex_unlock(&slurm->lock);
    return err;
}

static wsag_error_t *slurm_admit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec)
{
    wsag_order_t order;
    wsag_needs_t needs;
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = make_order(&order, &needs, slurm_of(adapter), spec, pool);
    apr_pool_destroy(pool);
    return err;
}

static wsag_error_t *send_order(slurm_t *slurm, wsag_verb_t verb, const wsag_job_spec_t *spec,
                                apr_pool_t *pool)
{
    wsag_order_t order;
    wsag_needs_t needs;
    WSAG_TRY(make_order(&order, &needs, slurm, spec, pool));
    order.head.verb = verb;
    return wsag_launcher_exchange(slurm->local.launcher, &order, (const char *)&needs, NULL, NULL);
}

static wsag_error_t *slurm_confirm(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                   apr_pool_t *scratch_pool)
{
    return send_order(slurm_of(adapter), WSAG_VERB_CONFIRM, spec, scratch_pool);
}

/* The ticket is read first, since it goes once the record has the end. */
static wsag_error_t *look(wsag_job_outcome_t *outcome, wsag_ticket_t *ticket, const slurm_t *slurm,
                          const char *id)
{
    wsag_job_record_t record;
    WSAG_TRY(wsag_ticket_read(ticket, slurm->local.runner.jobs, id));
    wsag_error_t *err = wsag_record_look(&record, slurm->local.runner.jobs, id);
    wsag_record_close(&record);
    *outcome = record.outcome;
    return err;
}

static wsag_error_t *slurm_submit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                  apr_pool_t *scratch_pool)
{
    slurm_t *slurm = slurm_of(adapter);
    wsag_job_outcome_t outcome;
    wsag_ticket_t ticket;
    /* A job that Slurm has stands, even if the site would no longer admit it. */
    WSAG_TRY(look(&outcome, &ticket, slurm, spec->id));
    if (outcome.phase == WSAG_JOB_WAITING && !ticket.number)
        WSAG_TRY(send_order(slurm, WSAG_VERB_SUBMIT, spec, scratch_pool));
    wsag_follower_add(slurm->follower, spec->id, WSAG_JOB_WAITING);
    return NULL;
}

static wsag_error_t *slurm_status(wsag_job_status_t *status, wsag_adapter_t *adapter,
                                  const char *id, apr_pool_t *pool)
{
    slurm_t *slurm = slurm_of(adapter);
    wsag_job_outcome_t outcome;
    wsag_ticket_t ticket;
    WSAG_TRY(look(&outcome, &ticket, slurm, id));
    if (outcome.phase <= WSAG_JOB_RUNNING && (ticket.asked || outcome.phase != WSAG_JOB_WAITING)) {
        WSAG_TRY(wsag_local_ask_about(&slurm->local, WSAG_VERB_COLLECT, id));
        WSAG_TRY(look(&outcome, &ticket, slurm, id));
    }
    *status = wsag_outcome_status(&outcome, pool);
    if (outcome.phase > WSAG_JOB_RUNNING) {
        WSAG_TRY(wsag_ticket_read(&ticket, slurm->local.runner.jobs, id));
        status->hindered = wsag_hindrance_length(&ticket, &outcome);
    }
    status->queued = outcome.phase == WSAG_JOB_WAITING && ticket.number;
    if (status->queued || outcome.phase == WSAG_JOB_RUNNING)
        wsag_follower_add(slurm->follower, id, status->phase);
    return NULL;
}

static wsag_error_t *slurm_cancel(wsag_adapter_t *adapter, const char *id,
                                  WSAG_UNUSED apr_pool_t *scratch_pool)
{
    slurm_t *slurm = slurm_of(adapter);
    wsag_follower_hasten(slurm->follower);
    return wsag_local_ask_about(&slurm->local, WSAG_VERB_CANCEL, id);
}

static void slurm_listen(wsag_adapter_t *adapter, wsag_job_ended_fn *ended, void *listener)
{
    wsag_follower_listen(slurm_of(adapter)->follower, ended, listener);
}

static void add_finding(wsag_survey_t *survey, const wsag_survey_entry_t *finding, apr_pool_t *pool)
{
    const char *name = apr_pstrdup(pool, finding->name);
    if (finding->kind == WSAG_FOUND_LOAD)
        APR_ARRAY_PUSH(survey->load, wsag_load_t) =
            (wsag_load_t){{name, finding->amount}, finding->start, finding->end};
    else if (finding->kind == WSAG_FOUND_BOOKING)
        APR_ARRAY_PUSH(survey->bookings, const char *) = name;
    else
        APR_ARRAY_PUSH(survey->jobs, const char *) = name;
}

static wsag_error_t *slurm_survey(wsag_survey_t *survey, wsag_adapter_t *adapter, apr_pool_t *pool)
{
    slurm_t *slurm = slurm_of(adapter);
    wsag_order_t order = {.head = {.verb = WSAG_VERB_SURVEY, .piece_size = WSAG_LARGEST_PIECE}};
    wsag_surveyed_t *answer = apr_palloc(pool, WSAG_LARGEST_PIECE);
    size_t size;
    WSAG_TRY(wsag_launcher_exchange(slurm->local.launcher, &order, NULL, (char *)answer, &size));
    *survey = (wsag_survey_t){.load = apr_array_make(pool, 0, sizeof(wsag_load_t)),
                              .bookings = apr_array_make(pool, 0, sizeof(const char *)),
                              .jobs = apr_array_make(pool, 0, sizeof(const char *))};
    for (size_t i = 0; i < (size - sizeof *answer) / sizeof(wsag_survey_entry_t); i++)
        add_finding(survey, &answer->findings[i], pool);
    pthread_mutex_lock(&slurm->lock);
    slurm->bounds = answer->bounds;
    slurm->surveyed = true;
    pthread_mutex_unlock(&slurm->lock);
    return NULL;
}

/* An outage shows in the survey and in each call, so here it only means that nothing changes. */
static void find_phases(wsag_job_phase_t *phases, void *asker, const apr_array_header_t *ids,
                        WSAG_UNUSED apr_pool_t *scratch_pool)
{
    const slurm_t *slurm = asker;
    const char *const *all = (const char *const *)ids->elts;
    for (int done = 0; done < ids->nelts; done += WSAG_ORDER_MAX_STRINGS) {
        uint32_t count = (uint32_t)WSAG_MIN(ids->nelts - done, WSAG_ORDER_MAX_STRINGS);
        wsag_order_t order = {.head = {.verb = WSAG_VERB_COLLECT, .argument_count = count},
                              .arguments = all + done};
        wsag_error_clear(wsag_launcher_ask(slurm->local.launcher, &order));
    }
    for (int i = 0; i < ids->nelts; i++) {
        wsag_job_outcome_t outcome;
        wsag_ticket_t ticket;
        wsag_error_t *err = look(&outcome, &ticket, slurm, all[i]);
        phases[i] = err ? WSAG_JOB_WAITING : (wsag_job_phase_t)outcome.phase;
        wsag_error_clear(err);
    }
}

wsag_error_t *wsag_slurm_adapter_open(wsag_adapter_t **adapter, const wsag_slurm_options_t *options,
                                      apr_pool_t *pool)
{
    slurm_t *slurm = WSAG_NEW(pool, slurm_t);
    wsag_local_t *local = &slurm->local;
    slurm->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    WSAG_TRY(wsag_slurm_site_open(&slurm->site, &local->runner, options, pool));
    local->runner.delegate = wsag_helper_serve;
    local->runner.delegate_context = &slurm->site;
    WSAG_TRY(wsag_local_start(local, &slurm->site.options.jobs, pool));
    WSAG_TRY(wsag_follower_start(&slurm->follower, find_phases, slurm, pool));
    *adapter = &local->adapter;
    local->adapter = (wsag_adapter_t){
        .admit = slurm_admit,
        .confirm = slurm_confirm,
        .submit = slurm_submit,
        .status = slurm_status,
        .cancel = slurm_cancel,
        .usage = local->adapter.usage,
        .read = local->adapter.read,
        .listen = slurm_listen,
        .release = local->adapter.release,
        .survey = slurm_survey,
        .retime = local->adapter.retime,
        .put_file = local->adapter.put_file,
        .get_file = local->adapter.get_file,
        .stat_file = local->adapter.stat_file,
        .start_margin = options->start_margin,
        .shares_accounts = true,
    };
    return NULL;
}
