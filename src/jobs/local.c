/* The front's side of the local adapter. It reads the jobs' folders itself, and asks the launcher
 * for every change. docs/jobs.md shows the processes. */
#include "jobs/local.h"

#include <errno.h>
#include <unistd.h>

#include <apr_lib.h>

#include "base/log.h"
#include "base/text.h"
#include "jobs/files.h"
#include "jobs/front.h"
#include "jobs/outside.h"
#include "jobs/view.h"

static wsag_local_t *local_of(wsag_adapter_t *adapter)
{
    return (wsag_local_t *)adapter;
}

static const char *const *strings_of(uint32_t *count, const apr_array_header_t *array)
{
    *count = array ? (uint32_t)array->nelts : 0;
    return array ? (const char *const *)array->elts : NULL;
}

static const apr_array_header_t *resource_variables(const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    apr_array_header_t *variables = apr_array_make(pool, 4, sizeof(const char *));
    for (int i = 0; spec->resources && i < spec->resources->nelts; i++) {
        const wsag_demand_t *demand = &APR_ARRAY_IDX(spec->resources, i, wsag_demand_t);
        char *variable =
            apr_psprintf(pool, "WSAG_%s=%" APR_INT64_T_FMT, demand->resource, demand->amount);
        for (char *c = variable; *c; c++)
            *c = (char)apr_toupper(*c);
        APR_ARRAY_PUSH(variables, const char *) = variable;
    }
    return variables;
}

wsag_order_t wsag_order_booking(wsag_verb_t verb, const wsag_job_spec_t *spec)
{
    bool is_sandbox = spec->kind == WSAG_KIND_SANDBOX;
    return (wsag_order_t){
        .head = {.verb = verb,
                 .owner_is_admin = spec->owner_is_admin,
                 .owner_number = spec->owner_number,
                 .sandbox_number = spec->sandbox_number,
                 .cpus = spec->cpus,
                 .memory = spec->memory,
                 .memory_limit = spec->memory_limit,
                 .storage = is_sandbox ? 0 : spec->storage - spec->sandbox_storage,
                 .sandbox_storage = is_sandbox ? spec->storage : spec->sandbox_storage,
                 .bandwidth =
                     spec->resources ? wsag_demand_of(spec->resources, WSAG_RESOURCE_BANDWIDTH) : 0,
                 .paced = spec->paced,
                 .process = spec->process,
                 .process_birth = spec->process_birth,
                 .start = spec->start,
                 .end = spec->end,
                 .wall_time = spec->wall_time},
        .fields = {[WSAG_FIELD_ID] = spec->id,
                   [WSAG_FIELD_OWNER] = spec->owner,
                   [WSAG_FIELD_SANDBOX] = spec->sandbox},
    };
}

static wsag_error_t *add_rlimit(wsag_order_t *order, const wsag_rlimit_t *limit)
{
    if (limit->resource < 0 || limit->resource >= RLIM_NLIMITS)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "this machine has no limit number %d",
                           limit->resource);
    uint64_t *value = &order->head.rlimits[limit->resource];
    if (!wsag_order_limits(order, limit->resource) || limit->value < *value)
        *value = limit->value;
    order->head.rlimits_given |= UINT64_C(1) << limit->resource;
    return NULL;
}

wsag_error_t *wsag_order_job(wsag_order_t *order, const wsag_runner_t *runner,
                             const wsag_job_spec_t *spec, const char *home, apr_pool_t *pool)
{
    const wsag_application_t *application = spec->application;
    *order = wsag_order_booking(WSAG_VERB_SUBMIT, spec);
    if (!application)
        return wsag_errorf(WSAG_ERR_INVALID, "a reservation has nothing to run");
    order->head.transfer_size = application->transfer ? application->transfer->size : 0;
    order->fields[WSAG_FIELD_INPUT] = application->input;
    order->fields[WSAG_FIELD_OUTPUT] = application->output;
    order->fields[WSAG_FIELD_ERROR] = application->error;
    order->fields[WSAG_FIELD_DIRECTORY] = application->working_directory;
    order->arguments = strings_of(&order->head.argument_count, application->arguments);
    order->variables = strings_of(&order->head.variable_count, application->environment);
    for (int i = 0; application->rlimits && i < application->rlimits->nelts; i++)
        WSAG_TRY(add_rlimit(order, &APR_ARRAY_IDX(application->rlimits, i, wsag_rlimit_t)));
    order->resources = strings_of(&order->head.resource_count, resource_variables(spec, pool));
    WSAG_TRY(wsag_staging_describe(order, application, home, pool));
    wsag_unix_account_t account;
    return wsag_runner_admit(&account, runner, order);
}

wsag_error_t *wsag_local_ask_about(wsag_local_t *local, wsag_verb_t verb, const char *id)
{
    wsag_order_t order = {.head.verb = verb, .fields[WSAG_FIELD_ID] = id};
    return wsag_launcher_ask(local->launcher, &order);
}

/* Watch the job if it is running, or if it was `submitted` and may have ended already. */
static wsag_error_t *look(wsag_job_record_t *record, wsag_local_t *local, const char *id,
                          bool submitted)
{
    wsag_error_t *err = wsag_record_look(record, local->runner.jobs, id);
    if (!err && (submitted || record->supervisor))
        err = wsag_watcher_add(local->watcher, record);
    wsag_record_close(record);
    return err;
}

static wsag_error_t *read_outcome(wsag_job_record_t *record, wsag_local_t *local, const char *id)
{
    WSAG_TRY(look(record, local, id, false));
    if (record->outcome.phase != WSAG_JOB_RUNNING || record->supervisor)
        return NULL;
    WSAG_TRY(wsag_local_ask_about(local, WSAG_VERB_COLLECT, id));
    return look(record, local, id, false);
}

static wsag_error_t *admit(wsag_local_t *local, const wsag_job_spec_t *spec, apr_pool_t *pool)
{
    wsag_order_t order = wsag_order_booking(WSAG_VERB_BIND, spec);
    if (spec->application)
        return wsag_order_job(&order, &local->runner, spec, WSAG_ENCLOSURE_WORKSPACE, pool);
    return spec->process ? wsag_outside_admit(&local->runner, &order, pool) : NULL;
}

static wsag_error_t *local_admit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = admit(local_of(adapter), spec, pool);
    apr_pool_destroy(pool);
    return err;
}

static wsag_error_t *local_confirm(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                   apr_pool_t *scratch_pool)
{
    wsag_order_t order = wsag_order_booking(WSAG_VERB_CONFIRM, spec);
    order.resources =
        strings_of(&order.head.resource_count, resource_variables(spec, scratch_pool));
    return wsag_launcher_ask(local_of(adapter)->launcher, &order);
}

static wsag_error_t *local_submit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                  apr_pool_t *scratch_pool)
{
    wsag_local_t *local = local_of(adapter);
    wsag_job_record_t record;
    /* A job that has started stands, even if the site would no longer admit it. */
    WSAG_TRY(look(&record, local, spec->id, false));
    if (record.outcome.phase == WSAG_JOB_WAITING) {
        wsag_order_t order;
        WSAG_TRY(
            wsag_order_job(&order, &local->runner, spec, WSAG_ENCLOSURE_WORKSPACE, scratch_pool));
        WSAG_TRY(wsag_launcher_ask(local->launcher, &order));
    }
    return record.supervisor ? NULL : look(&record, local, spec->id, true);
}

wsag_job_status_t wsag_outcome_status(const wsag_job_outcome_t *outcome, apr_pool_t *pool)
{
    wsag_job_status_t status = {.phase = outcome->phase,
                                .started = outcome->started,
                                .finished = outcome->finished,
                                .exit_code = outcome->exit_code};
    if (*outcome->detail)
        status.detail = wsag_printable(apr_pstrdup(pool, outcome->detail), WSAG_DETAIL_SIZE, pool);
    return status;
}

static wsag_error_t *local_status(wsag_job_status_t *status, wsag_adapter_t *adapter,
                                  const char *id, apr_pool_t *pool)
{
    wsag_job_record_t record;
    WSAG_TRY(read_outcome(&record, local_of(adapter), id));
    *status = wsag_outcome_status(&record.outcome, pool);
    return NULL;
}

static wsag_error_t *local_cancel(wsag_adapter_t *adapter, const char *id,
                                  WSAG_UNUSED apr_pool_t *scratch_pool)
{
    return wsag_local_ask_about(local_of(adapter), WSAG_VERB_CANCEL, id);
}

static wsag_error_t *local_usage(wsag_job_usage_t *usage, wsag_adapter_t *adapter, const char *id,
                                 WSAG_UNUSED apr_pool_t *scratch_pool)
{
    wsag_job_record_t record;
    WSAG_TRY(read_outcome(&record, local_of(adapter), id));
    if (record.outcome.phase <= WSAG_JOB_RUNNING)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "job %s has not ended", id);
    *usage = record.outcome.usage;
    return NULL;
}

static wsag_error_t *local_read(char *buffer, size_t *size, wsag_adapter_t *adapter, const char *id,
                                wsag_stream_t stream, int64_t offset,
                                WSAG_UNUSED apr_pool_t *scratch_pool)
{
    size_t room = *size;
    *size = 0;
    if (offset < 0 || (size_t)stream >= WSAG_COUNT(wsag_stream_files))
        return wsag_errorf(WSAG_ERR_INVALID, "there is no such stream or offset");
    int file;
    const char *name = wsag_stream_files[stream];
    WSAG_TRY(wsag_record_open_file(&file, local_of(adapter)->runner.jobs, id, name));
    if (file < 0)
        return NULL;
    ssize_t got = pread(file, buffer, WSAG_MIN(room, (size_t)(INT64_MAX - offset)), offset);
    wsag_error_t *err =
        got < 0 ? wsag_error_system(errno, "cannot read jobs/%s/%s", id, name) : NULL;
    close(file);
    *size = (size_t)WSAG_MAX(got, 0);
    return err;
}

static void local_listen(wsag_adapter_t *adapter, wsag_job_ended_fn *ended, void *listener)
{
    wsag_watcher_listen(local_of(adapter)->watcher, ended, listener);
}

static wsag_error_t *local_release(wsag_adapter_t *adapter, const char *id,
                                   WSAG_UNUSED apr_pool_t *scratch_pool)
{
    return wsag_local_ask_about(local_of(adapter), WSAG_VERB_RELEASE, id);
}

static wsag_error_t *local_find_process(int64_t *birth, wsag_adapter_t *adapter,
                                        const wsag_job_spec_t *spec,
                                        WSAG_UNUSED apr_pool_t *scratch_pool)
{
    wsag_order_t order = wsag_order_booking(WSAG_VERB_BIND, spec);
    return wsag_outside_find(birth, &local_of(adapter)->runner, &order);
}

static wsag_error_t *local_share(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                 WSAG_UNUSED apr_pool_t *scratch_pool)
{
    wsag_order_t order = wsag_order_booking(spec->process ? WSAG_VERB_BIND : WSAG_VERB_SHARE, spec);
    return wsag_launcher_ask(local_of(adapter)->launcher, &order);
}

static wsag_error_t *local_retime(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                  WSAG_UNUSED apr_pool_t *scratch_pool)
{
    wsag_order_t order = wsag_order_booking(WSAG_VERB_RETIME, spec);
    return wsag_launcher_ask(local_of(adapter)->launcher, &order);
}

static wsag_error_t *order_piece(wsag_order_t *order, wsag_verb_t verb, const wsag_job_spec_t *spec,
                                 const wsag_file_piece_t *piece, apr_pool_t *pool)
{
    *order = wsag_order_booking(verb, spec);
    order->fields[WSAG_FIELD_PATH] = piece->path;
    order->head.piece_offset = piece->offset;
    order->head.piece_size = piece->size;
    order->head.piece_flags = piece->flags;
    return wsag_piece_check(piece, pool);
}

static wsag_error_t *local_put_file(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                                    const char *path, int64_t offset, const char *bytes,
                                    size_t size, unsigned flags, apr_pool_t *scratch_pool)
{
    wsag_order_t order;
    wsag_file_piece_t piece = {.path = path, .offset = offset, .size = size, .flags = flags};
    WSAG_TRY(order_piece(&order, WSAG_VERB_PUT, spec, &piece, scratch_pool));
    return wsag_launcher_exchange(local_of(adapter)->launcher, &order, bytes, NULL, NULL);
}

static wsag_error_t *local_get_file(char *buffer, size_t *size, wsag_adapter_t *adapter,
                                    const wsag_job_spec_t *spec, const char *path, int64_t offset,
                                    apr_pool_t *scratch_pool)
{
    wsag_order_t order;
    wsag_file_piece_t piece = {
        .path = path, .offset = offset, .size = WSAG_MIN(*size, WSAG_LARGEST_PIECE)};
    *size = 0;
    WSAG_TRY(order_piece(&order, WSAG_VERB_GET, spec, &piece, scratch_pool));
    return wsag_launcher_exchange(local_of(adapter)->launcher, &order, NULL, buffer, size);
}

static wsag_error_t *local_stat_file(wsag_file_facts_t *facts, wsag_adapter_t *adapter,
                                     const wsag_job_spec_t *spec, const char *path,
                                     apr_pool_t *scratch_pool)
{
    wsag_order_t order;
    size_t size;
    wsag_file_piece_t piece = {.path = path, .size = sizeof *facts, .flags = WSAG_PIECE_FACTS};
    WSAG_TRY(order_piece(&order, WSAG_VERB_GET, spec, &piece, scratch_pool));
    return wsag_launcher_exchange(local_of(adapter)->launcher, &order, NULL, (char *)facts, &size);
}

static void log_weaknesses(const wsag_runner_t *runner, const wsag_local_options_t *options)
{
    const wsag_cgroup_t *jobs = &runner->hierarchy.jobs;
    if (runner->not_isolated)
        wsag_warn("jobs cannot be isolated, so only the administrator may run them: %s",
                  runner->not_isolated);
    if (options->cgroups && !wsag_cgroup_part(jobs, WSAG_CONTROL_CPU))
        wsag_warn("no cgroup can be made for jobs' CPUs, so affinity limits them");
    if (options->cgroups && !wsag_cgroup_part(jobs, WSAG_CONTROL_MEMORY))
        wsag_warn("no cgroup can be made for jobs' memory, so rlimits and samples limit it");
}

wsag_error_t *wsag_local_start(wsag_local_t *local, const wsag_local_options_t *options,
                               apr_pool_t *pool)
{
    WSAG_TRY(wsag_launcher_start(&local->launcher, &local->runner, pool));
    WSAG_TRY(wsag_watcher_start(&local->watcher, wsag_launcher_pid(local->launcher),
                                options->launcher_died, pool));
    log_weaknesses(&local->runner, options);
    local->adapter = (wsag_adapter_t){
        .admit = local_admit,
        .confirm = options->confirm_program ? local_confirm : NULL,
        .submit = local_submit,
        .status = local_status,
        .cancel = local_cancel,
        .usage = local_usage,
        .read = local_read,
        .listen = local_listen,
        .release = local_release,
        .find_process = local_find_process,
        .share = local_share,
        .retime = local_retime,
        .put_file = local_put_file,
        .get_file = local_get_file,
        .stat_file = local_stat_file,
        .start_lead = WSAG_START_LEAD,
        .shares_accounts = local->runner.not_isolated != NULL,
    };
    return NULL;
}

wsag_error_t *wsag_local_adapter_open(wsag_adapter_t **adapter, const wsag_local_options_t *options,
                                      apr_pool_t *pool)
{
    wsag_local_t *local = WSAG_NEW(pool, wsag_local_t);
    WSAG_TRY(wsag_runner_open(&local->runner, options, pool));
    *adapter = &local->adapter;
    return wsag_local_start(local, options, pool);
}
