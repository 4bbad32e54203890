#include "tests/simulation/outside.h"

#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"

typedef struct machine_t {
    wsag_adapter_t adapter;
    site_t *site;
    pretender_t *pretender;
    wsag_job_ended_fn *ended;
    void *listener;
    uintptr_t runner;
    int reports; /* on their way */
    bool closing;
} machine_t;

typedef enum operation_t {
    CONFIRM,
    SUBMIT,
    STATUS,
    CANCEL,
    USAGE,
    RELEASE,
    SURVEY,
    SHARE,
    RETIME,
    PUT_FILE,
    GET_FILE,
} operation_t;

typedef struct order_t {
    call_t call;
    operation_t operation;
    const char *id;
    const wsag_job_spec_t *spec;
    void *result;
    apr_pool_t *pool;
} order_t;

static machine_t *machine_of(const site_t *site)
{
    return (machine_t *)site->adapter;
}

pretender_t *outside_pretender(const site_t *site)
{
    return machine_of(site)->pretender;
}

static wsag_error_t *start_job(const order_t *order, pretender_t *pretender)
{
    const pretended_t *job = pretended(pretender, order->id);
    if (!order->call.acted && job->status.phase != WSAG_JOB_CANCELLED)
        model_note_start(order->call.site, order->id);
    wsag_error_t *err = pretender->adapter.submit(&pretender->adapter, order->spec, order->pool);
    fiber_wake(pretender, true);
    return err;
}

static wsag_error_t *perform(call_t *call)
{
    const order_t *order = (order_t *)call;
    pretender_t *pretender = outside_pretender(call->site);
    wsag_adapter_t *real = &pretender->adapter;
    switch (order->operation) {
    case CONFIRM:
        return real->confirm(real, order->spec, order->pool);
    case SUBMIT:
        return start_job(order, pretender);
    case STATUS:
        return real->status(order->result, real, order->id, order->pool);
    case CANCEL:
        return real->cancel(real, order->id, order->pool);
    case USAGE:
        return real->usage(order->result, real, order->id, order->pool);
    case RELEASE:
        return real->release(real, order->id, order->pool);
    case SURVEY:
        return real->survey(order->result, real, order->pool);
    case SHARE:
        return real->share(real, order->spec, order->pool);
    case RETIME: {
        wsag_error_t *err = real->retime(real, order->spec, order->pool);
        fiber_wake(pretender, true);
        return err;
    }
    default:
        return NULL; /* every file is there, and empty */
    }
}

static wsag_error_t *give(wsag_adapter_t *adapter, const char *what, order_t order)
{
    order.id = order.spec ? order.spec->id : order.id ? order.id : "";
    order.call =
        (call_t){((machine_t *)adapter)->site, TO_OUTSIDE, what, order.id, .perform = perform};
    return fate_call(&order.call);
}

#define GIVE(name, ...)                                                                            \
    give(adapter, #name, (order_t){.operation = name, .pool = pool, __VA_ARGS__})

static wsag_error_t *confirm(wsag_adapter_t *adapter, const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    return GIVE(CONFIRM, .spec = spec);
}

static wsag_error_t *submit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    return GIVE(SUBMIT, .spec = spec);
}

static wsag_error_t *status(wsag_job_status_t *result, wsag_adapter_t *adapter, const char *id,
                            apr_pool_t *pool)
{
    return GIVE(STATUS, .id = id, .result = result);
}

static wsag_error_t *cancel(wsag_adapter_t *adapter, const char *id, apr_pool_t *pool)
{
    return GIVE(CANCEL, .id = id);
}

static wsag_error_t *usage(wsag_job_usage_t *result, wsag_adapter_t *adapter, const char *id,
                           apr_pool_t *pool)
{
    return GIVE(USAGE, .id = id, .result = result);
}

static wsag_error_t *release(wsag_adapter_t *adapter, const char *id, apr_pool_t *pool)
{
    return GIVE(RELEASE, .id = id);
}

static wsag_error_t *survey(wsag_survey_t *result, wsag_adapter_t *adapter, apr_pool_t *pool)
{
    return GIVE(SURVEY, .result = result);
}

static wsag_error_t *share(wsag_adapter_t *adapter, const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    return GIVE(SHARE, .spec = spec);
}

static wsag_error_t *retime(wsag_adapter_t *adapter, const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    return GIVE(RETIME, .spec = spec);
}

static wsag_error_t *put_file(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                              WSAG_UNUSED const char *path, WSAG_UNUSED int64_t offset,
                              WSAG_UNUSED const char *bytes, WSAG_UNUSED size_t size,
                              WSAG_UNUSED unsigned flags, apr_pool_t *pool)
{
    return GIVE(PUT_FILE, .spec = spec);
}

static wsag_error_t *get_file(WSAG_UNUSED char *buffer, size_t *size, wsag_adapter_t *adapter,
                              const wsag_job_spec_t *spec, WSAG_UNUSED const char *path,
                              WSAG_UNUSED int64_t offset, apr_pool_t *pool)
{
    *size = 0;
    return GIVE(GET_FILE, .spec = spec);
}

static void listen_to(wsag_adapter_t *adapter, wsag_job_ended_fn *ended, void *listener)
{
    ((machine_t *)adapter)->ended = ended;
    ((machine_t *)adapter)->listener = listener;
}

typedef struct report_t {
    machine_t *machine;
    const char *id;
} report_t;

static void deliver_report(void *argument)
{
    const report_t *report = argument;
    machine_t *machine = report->machine;
    fate_t fate = fate_of_message("the report of a job's end");
    for (int left = fate == TWICE ? 2 : fate != FAILS; left; left--) {
        fiber_sleep(test_between(0, fate ? 4 * WSAG_SECOND : MILLISECOND));
        if (!machine->site->serving)
            continue;
        site_enter(machine->site);
        machine->ended(machine->listener, report->id);
        site_leave(machine->site);
    }
    machine->reports--;
}

static void report_end(void *argument, const char *id)
{
    report_t report = {argument, id};
    report.machine->reports++;
    fiber_start(deliver_report, apr_pmemdup(test_pool, &report, sizeof report));
}

static void run_jobs(void *argument)
{
    machine_t *machine = argument;
    while (!machine->closing) {
        fiber_wait(machine->pretender, pretender_next_end(machine->pretender));
        pretender_tick(machine->pretender);
    }
}

static bool is_running(const pretended_t *job)
{
    return job->status.phase == WSAG_JOB_RUNNING;
}

static bool takes_room(const pretended_t *job)
{
    return is_running(job) || job->held.demand.amount;
}

static pretended_t *first_job(const site_t *site, bool (*matches)(const pretended_t *job))
{
    apr_hash_index_t *at = apr_hash_first(NULL, outside_pretender(site)->by_id);
    while (at && !matches(apr_hash_this_val(at)))
        at = apr_hash_next(at);
    return at ? apr_hash_this_val(at) : NULL;
}

bool outside_is_idle(const site_t *site)
{
    return !first_job(site, takes_room);
}

bool outside_lose_job(site_t *site)
{
    pretended_t *job = first_job(site, is_running);
    if (!job)
        return false;
    journal_step(STEP_FAULT, "%s: job %s is lost", site->name, job->id);
    job->outcome =
        (wsag_job_status_t){WSAG_JOB_LOST, job->status.started, fibers_now(), .exit_code = -1};
    pretender_tick(outside_pretender(site));
    return true;
}

void outside_begin(site_t *site, int64_t cluster_cpus)
{
    machine_t *machine = WSAG_NEW(test_pool, machine_t);
    pretender_t *pretender = pretender_create(cluster_cpus, fibers_now, test_pool);
    *machine = (machine_t){.adapter = {.admit = pretender->adapter.admit,
                                       .confirm = cluster_cpus ? confirm : NULL,
                                       .submit = submit,
                                       .status = status,
                                       .cancel = cancel,
                                       .usage = usage,
                                       .listen = listen_to,
                                       .release = release,
                                       .survey = cluster_cpus ? survey : NULL,
                                       .find_process = pretender->adapter.find_process,
                                       .share = share,
                                       .retime = retime,
                                       .put_file = put_file,
                                       .get_file = get_file},
                           site,
                           pretender};
    pretender->adapter.listen(&pretender->adapter, report_end, machine);
    machine->runner = fiber_start(run_jobs, machine);
    site->adapter = &machine->adapter;
}

void outside_end(site_t *site)
{
    machine_t *machine = machine_of(site);
    machine->closing = true;
    fiber_wake(machine->pretender, true);
    fiber_join(machine->runner);
    while (machine->reports)
        fiber_sleep(WSAG_SECOND);
}

typedef struct announcement_t {
    call_t call;
    bool accepted;
} announcement_t;

static wsag_error_t *hear_decision(call_t *call)
{
    model_note_announcement(call->site, call->about, ((announcement_t *)call)->accepted);
    return NULL;
}

wsag_error_t *outside_announce(WSAG_UNUSED const wsag_config_t *config,
                               const wsag_agreement_t *agreement, const char *refusal,
                               WSAG_UNUSED apr_pool_t *scratch_pool)
{
    announcement_t announcement = {
        {&provider, TO_OUTSIDE, "ANNOUNCE", agreement->id, .perform = hear_decision}, !refusal};
    return fate_call(&announcement.call);
}

static wsag_error_t *serve_page(WSAG_UNUSED call_t *call)
{
    return NULL;
}

wsag_error_t *outside_fetch(wsag_text_t **page, WSAG_UNUSED const wsag_config_t *config,
                            const char *url, WSAG_UNUSED apr_interval_time_t timeout,
                            apr_pool_t *pool)
{
    *page = wsag_text_make(0, pool);
    wsag_text_addf(*page, "load %d\n", one_in(2));
    return fate_call(&(call_t){&provider, TO_OUTSIDE, "FETCH", url, .perform = serve_page});
}
