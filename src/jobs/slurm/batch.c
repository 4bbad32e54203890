/* wsag-batch: what Slurm runs on a node, in the job's folder and with its account. It supervises
 * the job as the local adapter does, so nothing that a user wrote passes through Slurm or a shell,
 * and the wall time is kept to the second. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/letters.h"
#include "jobs/process.h"
#include "jobs/slurm/parcel.h"
#include "jobs/supervisor.h"
#include "jobs/workspace.h"

static bool write_report(int file, const wsag_job_outcome_t *outcome)
{
    return pwrite(file, outcome, sizeof *outcome, 0) == sizeof *outcome && fdatasync(file) == 0;
}

/* Whoever first writes the report runs the job, even if Slurm was given it twice. */
static wsag_error_t *claim(int *report, wsag_job_outcome_t *outcome)
{
    *outcome = (wsag_job_outcome_t){.phase = WSAG_JOB_RUNNING, .started = apr_time_now()};
    *report = open(WSAG_PARCEL_REPORT, O_RDWR | O_CLOEXEC);
    if (*report < 0 || flock(*report, LOCK_EX) < 0)
        return wsag_error_system(errno, "cannot open the job's report");
    if (lseek(*report, 0, SEEK_END) != 0)
        return wsag_errorf(WSAG_ERR_CONFLICT, "the job has started before");
    if (!write_report(*report, outcome) || flock(*report, LOCK_UN) < 0)
        return wsag_error_system(errno, "cannot write the job's report");
    return NULL;
}

/* So that the job can use srun. Its own variables come later, and so prevail. */
static void add_slurm_variables(wsag_order_t *order, apr_pool_t *pool)
{
    apr_array_header_t *variables = apr_array_make(pool, 64, sizeof(const char *));
    for (char **variable = environ; *variable; variable++) {
        if (wsag_starts_with(*variable, "SLURM"))
            APR_ARRAY_PUSH(variables, const char *) = *variable;
    }
    apr_array_cat(variables, &(apr_array_header_t){.elt_size = sizeof(const char *),
                                                   .nelts = (int)order->head.resource_count,
                                                   .elts = (char *)order->resources});
    order->resources = (const char *const *)variables->elts;
    order->head.resource_count = (uint32_t)variables->nelts;
}

static apr_interval_time_t read_wall_time(WSAG_UNUSED const wsag_supervision_t *supervision)
{
    return wsag_parcel_wall_time();
}

static wsag_error_t *prepare(wsag_supervision_t *supervision, const wsag_order_t *order)
{
    *supervision = (wsag_supervision_t){
        .sandbox = {.account.user = order->fields[WSAG_FIELD_OWNER],
                    .workspace = open(WSAG_WORKSPACE_OWN, O_RDONLY | O_DIRECTORY | O_CLOEXEC)},
        .time_limit = order->head.wall_time,
        .new_time_limit = read_wall_time,
        .cancel = wsag_process_catch(SIGTERM),
        .output_limit = order->head.output_limit};
    bool opened = supervision->sandbox.workspace >= 0 && supervision->cancel >= 0;
    for (size_t i = 0; opened && i < WSAG_COUNT(supervision->files); i++) {
        supervision->files[i] = open(wsag_stream_files[i], O_WRONLY | O_APPEND | O_CLOEXEC);
        opened = supervision->files[i] >= 0;
    }
    return opened ? NULL : wsag_error_system(errno, "cannot open the job's files");
}

static wsag_error_t *run(wsag_job_outcome_t *outcome, apr_pool_t *pool)
{
    wsag_order_t order;
    wsag_runner_t runner = {0}; /* changes nobody's identity */
    wsag_supervision_t supervision;
    wsag_sandbox_t stager;
    int report;
    WSAG_TRY(wsag_parcel_open(&order, &runner.staging, pool));
    WSAG_TRY(prepare(&supervision, &order));
    WSAG_TRY(claim(&report, outcome));
    WSAG_TRY(wsag_sandbox_start(&supervision.sandbox, &runner, pool));
    if (order.head.transfer_count)
        WSAG_TRY(wsag_supervision_add_stager(&supervision, &stager, &runner, &order, pool));
    add_slurm_variables(&order, pool);
    wsag_supervise(outcome, &supervision, &order, pool);
    return write_report(report, outcome)
               ? NULL
               : wsag_error_system(errno, "cannot write the job's report");
}

int main(void)
{
    wsag_job_outcome_t outcome = {0};
    wsag_base_init();
    wsag_error_t *err = run(&outcome, wsag_pool_create(NULL));
    if (err)
        fprintf(stderr, "wsag-batch: %s\n", err->message);
    _exit(err || outcome.exit_code < 0 ? WSAG_EXIT_CANNOT_RUN : outcome.exit_code);
}
