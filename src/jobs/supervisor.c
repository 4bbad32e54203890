#include "jobs/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rate.h"
#include "base/size.h"
#include "base/text.h"
#include "jobs/process.h"
#include "jobs/staging.h"
#include "jobs/tree.h"
#include "jobs/workspace.h"

#define SANDBOX_TIMEOUT WSAG_MINUTE
#define STOP_TIMEOUT WSAG_SECOND /* for init to stop the job, before both are killed */
#define FIRST_SAMPLE (WSAG_SECOND / 50)
#define SAMPLE_PERIOD WSAG_SECOND

enum {
    BLOCK = 64 * 1024,
    SHORT_OUTPUT = 4096,   /* is kept even on a disk that is nearly full */
    BLOCKS_IN_A_PIPE = 16, /* of the largest size that a job can ask for */
};

/* The first two are the streams. */
enum {
    CHANNEL = 2,
    CANCEL,
    CHANGE,
    METER,
    EVENT_COUNT
};

typedef struct kept_t {
    int64_t size;
    const char *loss; /* why the rest is dropped; or NULL */
} kept_t;

typedef struct run_t {
    const wsag_supervision_t *plan;
    struct pollfd events[EVENT_COUNT];
    kept_t kept[2];
    wsag_ration_t *ration;
    apr_time_t booted; /* by the wall clock as it was when the job started */
    apr_interval_time_t time_limit, deadline, next_review;
    wsag_job_phase_t stopped_as; /* WSAG_JOB_WAITING unless we stopped it */
    const char *reason;          /* why we did */
    int64_t moved;               /* by a transfer */
    apr_pool_t *pool;
} run_t;

/* So that a job is charged for the time that it ran, even if the clock is set meanwhile. */
static apr_time_t job_clock(const run_t *run)
{
    return run->booted + wsag_process_uptime();
}

static void await(struct pollfd *events, nfds_t count, apr_interval_time_t length)
{
    length = WSAG_MAX(length, 0);
    struct timespec timeout = {length / WSAG_SECOND, length % WSAG_SECOND * 1000};
    for (nfds_t i = 0; i < count; i++)
        events[i].revents = 0;
    ppoll(events, count, &timeout, NULL);
}

static void keep(run_t *run, int stream, const char *bytes, int64_t size)
{
    kept_t *kept = &run->kept[stream];
    int64_t limit = run->plan->output_limit;
    int64_t wanted = WSAG_MIN(size, limit - kept->size);
    if (kept->size + wanted > SHORT_OUTPUT && wsag_tree_room(run->plan->files[stream]) < wanted) {
        kept->loss = "the site's disk is nearly full";
        return;
    }
    ssize_t written = write(run->plan->files[stream], bytes, (size_t)wanted);
    kept->size += WSAG_MAX(written, 0);
    if (written < wanted)
        kept->loss = strerror(written < 0 ? errno : ENOSPC);
    else if (wanted < size)
        kept->loss = apr_psprintf(run->pool, "the limit is %s", wsag_size_format(limit, run->pool));
}

/* Past the limit it is still read, so that the job does not block. */
static bool copy_block(run_t *run, int stream)
{
    static char block[BLOCK];
    ssize_t size = read(run->plan->sandbox.streams[stream], block, sizeof block);
    if (size == 0)
        run->events[stream].fd = -1;
    if (size > 0 && !run->kept[stream].loss)
        keep(run, stream, block, size);
    return size > 0;
}

static void finish_stream(run_t *run, int stream, wsag_job_outcome_t *outcome)
{
    bool more = true;
    for (int i = 0; more && i < BLOCKS_IN_A_PIPE; i++)
        more = copy_block(run, stream);
    kept_t *kept = &run->kept[stream];
    if (kept->size > 0 && fdatasync(run->plan->files[stream]) < 0)
        kept->loss = strerror(errno);
    if (kept->loss)
        wsag_outcome_add(outcome, "not all of its %s was kept: %s", wsag_stream_files[stream],
                         kept->loss);
}

static void stop(run_t *run, wsag_job_phase_t phase, const char *reason)
{
    if (run->stopped_as || !reason)
        return;
    run->stopped_as = phase;
    run->reason = reason;
    run->events[CANCEL].fd = run->events[CHANGE].fd = run->events[METER].fd = -1;
    run->deadline = wsag_process_uptime() + STOP_TIMEOUT;
    shutdown(run->events[CHANNEL].fd, SHUT_WR);
}

static void review_time_limit(run_t *run)
{
    apr_interval_time_t now = wsag_process_uptime();
    if (run->stopped_as ||
        (now < WSAG_MIN(run->deadline, run->next_review) && !run->events[CHANGE].revents))
        return;
    apr_interval_time_t limit =
        run->plan->new_time_limit ? run->plan->new_time_limit(run->plan) : 0;
    run->next_review = now + SAMPLE_PERIOD;
    if (limit > 0 && limit <= WSAG_NEVER) {
        run->deadline += limit - run->time_limit;
        run->time_limit = limit;
    }
}

/* Init is told its limits with its order, and must hear nothing before that. */
static void pass_on_change(run_t *run, const wsag_sandbox_t *attended)
{
    const wsag_sandbox_t *stager = run->plan->stager;
    const int64_t *bandwidth = &run->ration->note.bandwidth;
    wsag_confinement_t confinement;
    if (wsag_ration_reload(&confinement, run->ration) && attended != stager)
        send(attended->channel, &confinement, sizeof confinement, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (stager)
        send(stager->channel, bandwidth, sizeof *bandwidth, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void heed(run_t *run, const wsag_sandbox_t *attended)
{
    review_time_limit(run);
    if (run->events[CANCEL].revents)
        stop(run, WSAG_JOB_CANCELLED, "cancelled");
    else if (wsag_process_uptime() >= run->deadline)
        stop(run, WSAG_JOB_OVERRAN,
             apr_psprintf(run->pool, "stopped at its wall time of %s",
                          wsag_span_format(run->time_limit, run->pool)));
    if (run->events[METER].revents)
        stop(run, WSAG_JOB_OVERRAN, wsag_ration_read_meter(run->ration, run->pool));
    if (run->events[CHANGE].revents)
        pass_on_change(run, attended);
}

/* Until init or the stager reports or dies, or has been given its time to stop. */
static wsag_report_t attend(run_t *run, const wsag_sandbox_t *sandbox)
{
    apr_interval_time_t start = wsag_process_uptime(), now = start;
    apr_interval_time_t sample = sandbox->staging ? WSAG_NEVER : start + FIRST_SAMPLE;
    run->events[CHANNEL].fd = sandbox->channel;
    run->events[CHANGE].fd = run->ration->changes;
    run->events[METER].fd = sandbox->staging ? -1 : run->ration->meter;
    for (;; now = wsag_process_uptime()) {
        await(run->events, EVENT_COUNT,
              WSAG_MIN(WSAG_MIN(run->deadline, sample) - now, SAMPLE_PERIOD));
        for (int stream = 0; stream < CHANNEL; stream++) {
            if (run->events[stream].revents)
                copy_block(run, stream);
        }
        now = wsag_process_uptime();
        if (run->events[CHANNEL].revents || (run->stopped_as && now >= run->deadline))
            break;
        heed(run, sandbox);
        if (now >= sample || (run->events[CHANGE].revents && !sandbox->staging)) {
            stop(run, WSAG_JOB_OVERRAN, wsag_ration_sample(run->ration, run->pool));
            now = wsag_process_uptime();
            sample = now + WSAG_MIN(SAMPLE_PERIOD, FIRST_SAMPLE + (now - start) / 4);
        }
    }
    /* A job can starve init or have it killed, so silence is the job's own doing. */
    wsag_report_t report;
    if (recv(sandbox->channel, &report, sizeof report, MSG_DONTWAIT) != sizeof report)
        report = (wsag_report_t){.wait_status = W_EXITCODE(0, SIGKILL), .stopped = true};
    report.failure[sizeof report.failure - 1] = '\0';
    return report;
}

static bool await_sandbox(run_t *run, const wsag_sandbox_t *sandbox)
{
    char ready;
    struct timeval timeout = {.tv_sec = SANDBOX_TIMEOUT / WSAG_SECOND};
    setsockopt(sandbox->channel, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    run->events[CHANNEL].fd = sandbox->channel;
    await(&run->events[CHANNEL], CANCEL + 1 - CHANNEL, SANDBOX_TIMEOUT);
    return !run->events[CANCEL].revents && run->events[CHANNEL].revents &&
           wsag_receive(sandbox->channel, &ready, 1);
}

/* False if the job is cancelled first. */
static bool await_slot(run_t *run, apr_time_t start)
{
    await(&run->events[CANCEL], 1, WSAG_MIN(start - apr_time_now(), WSAG_START_LEAD));
    return !run->events[CANCEL].revents;
}

/* The only way to be lost with a supervisor alive, and it comes before anything of the job's. */
static void end_unstarted(wsag_job_outcome_t *outcome, const run_t *run,
                          const wsag_sandbox_t *sandbox)
{
    wsag_process_end_descendants();
    outcome->started = 0;
    if (run->events[CANCEL].revents) {
        wsag_outcome_end(outcome, WSAG_JOB_CANCELLED, -1, "cancelled before it started");
        return;
    }
    char said[WSAG_DETAIL_SIZE] = "";
    bool spoke = read(sandbox->streams[WSAG_STREAM_ERROR], said, sizeof said - 1) > 0;
    /* Whoever can log in to a named account can break its sandboxes from outside. */
    bool owners_fault = sandbox->account.user;
    wsag_outcome_end(outcome, owners_fault ? WSAG_JOB_EXITED : WSAG_JOB_LOST,
                     owners_fault ? WSAG_EXIT_CANNOT_RUN : -1, "the sandbox failed: %s",
                     spoke ? wsag_trim(said, run->pool) : "it was killed, or took too long");
}

static bool passed_limit(const wsag_order_t *order, int signal)
{
    return (signal == SIGXCPU && wsag_order_limits(order, RLIMIT_CPU)) ||
           (signal == SIGXFSZ && wsag_order_limits(order, RLIMIT_FSIZE));
}

static void judge(wsag_job_outcome_t *outcome, const run_t *run, const wsag_order_t *order,
                  const wsag_report_t *report)
{
    int signal = WIFSIGNALED(report->wait_status) ? WTERMSIG(report->wait_status) : 0;
    int code = signal ? WSAG_EXIT_SIGNALLED + signal : WEXITSTATUS(report->wait_status);
    bool stopped = report->stopped && run->stopped_as;
    const char *excess = stopped ? NULL : wsag_ration_verdict(run->ration, run->pool);
    if (stopped)
        wsag_outcome_end(outcome, run->stopped_as, code, "%s", run->reason);
    else if (excess)
        wsag_outcome_end(outcome, WSAG_JOB_OVERRAN, code, "%s", excess);
    else if (signal)
        wsag_outcome_end(outcome, passed_limit(order, signal) ? WSAG_JOB_OVERRAN : WSAG_JOB_EXITED,
                         code, "killed by signal %d (%s)", signal, strsignal(signal));
    else
        wsag_outcome_end(outcome, WSAG_JOB_EXITED, code, "%s", report->failure);
    outcome->usage = wsag_ration_usage(run->ration, report);
}

/* True if the command ran, and ended by itself. */
static bool run_command(wsag_job_outcome_t *outcome, run_t *run, const wsag_order_t *order)
{
    const wsag_sandbox_t *sandbox = &run->plan->sandbox;
    wsag_order_t limited = *order;
    limited.head.transfer_count = 0;
    limited.head.output_limit = run->plan->output_limit;
    limited.head.confinement = wsag_ration_begin(run->ration);
    if (!wsag_order_send(sandbox->channel, &limited)) {
        end_unstarted(outcome, run, sandbox);
        return false;
    }
    wsag_report_t report = attend(run, sandbox);
    judge(outcome, run, order, &report);
    outcome->finished = job_clock(run);
    if (outcome->phase != WSAG_JOB_EXITED && wsag_ration_reclaim(run->ration, run->pool))
        wsag_outcome_add(outcome, "its files were removed, to make room on the disk");
    return outcome->phase == WSAG_JOB_EXITED && !report.stopped && !*report.failure;
}

/* Have the stager's report on what it was told to do. A failure ends the job, and a job that had
 * failed already keeps its own exit code. */
static bool stage(wsag_job_outcome_t *outcome, run_t *run, const char *way)
{
    wsag_report_t report = attend(run, run->plan->stager);
    run->moved = report.moved;
    bool ended = outcome->phase == WSAG_JOB_EXITED;
    if (run->stopped_as && (report.stopped || !ended)) {
        wsag_outcome_end(outcome, run->stopped_as, WSAG_EXIT_SIGNALLED + SIGKILL,
                         "%s while staging %s", run->reason, way);
        return false;
    }
    outcome->finished = job_clock(run);
    if (!report.stopped && !*report.failure)
        return true;
    const char *cause = *report.failure ? report.failure : "the stager was killed";
    if (!ended || outcome->exit_code == 0)
        outcome->exit_code = WSAG_EXIT_CANNOT_RUN;
    outcome->phase = WSAG_JOB_EXITED;
    wsag_outcome_add(outcome, "%s", cause);
    const char *line =
        apr_pstrcat(run->pool, wsag_printable(cause, WSAG_DETAIL_SIZE, run->pool), "\n", NULL);
    while (copy_block(run, WSAG_STREAM_ERROR))
        continue;
    if (!run->kept[WSAG_STREAM_ERROR].loss)
        keep(run, WSAG_STREAM_ERROR, line, (int64_t)strlen(line));
    return false;
}

static void run_transfer(wsag_job_outcome_t *outcome, run_t *run)
{
    if (!stage(outcome, run, "the file"))
        return;
    apr_interval_time_t took = WSAG_MAX(outcome->finished - outcome->started, 1);
    apr_interval_time_t step = WSAG_SECOND / 100;
    wsag_outcome_end(outcome, WSAG_JOB_EXITED, 0, "moved %s in %s, at %s/s",
                     wsag_size_format(run->moved, run->pool),
                     wsag_span_format((took + step - 1) / step * step, run->pool),
                     wsag_size_format(wsag_rate_needed(run->moved, took) / 8, run->pool));
}

static void run_with_staging(wsag_job_outcome_t *outcome, run_t *run, const wsag_order_t *order)
{
    int channel = run->plan->stager->channel;
    wsag_order_send(channel, &run->plan->staging);
    if (order->head.transfer_size) {
        run_transfer(outcome, run);
    } else if (stage(outcome, run, "in") && run_command(outcome, run, order)) {
        if (run->stopped_as) /* in the instant that the command ended */
            shutdown(channel, SHUT_WR);
        else
            wsag_send(channel, &(int64_t){WSAG_STAGE_OUT}, sizeof(int64_t));
        stage(outcome, run, "out");
    }
    outcome->finished = job_clock(run);
    /* It deletes what is to be deleted, and ends. */
    shutdown(channel, SHUT_WR);
    await(&(struct pollfd){channel, POLLRDHUP, 0}, 1, STOP_TIMEOUT);
}

wsag_error_t *wsag_supervision_add_stager(wsag_supervision_t *supervision, wsag_sandbox_t *stager,
                                          const wsag_runner_t *runner, const wsag_order_t *order,
                                          apr_pool_t *pool)
{
    *stager = supervision->sandbox;
    stager->staging = true;
    stager->group = NULL;
    supervision->stager = stager;
    supervision->staging =
        wsag_staging_order(&runner->staging, order, wsag_workspace_limit(runner, order), pool);
    return wsag_sandbox_start(stager, runner, pool);
}

void wsag_supervise(wsag_job_outcome_t *outcome, const wsag_supervision_t *supervision,
                    const wsag_order_t *order, apr_pool_t *pool)
{
    const wsag_sandbox_t *sandbox = &supervision->sandbox, *stager = supervision->stager;
    wsag_ration_t none = WSAG_NO_RATION;
    run_t run = {.plan = supervision,
                 .events = {{sandbox->streams[0], POLLIN, 0},
                            {sandbox->streams[1], POLLIN, 0},
                            [CHANNEL] = {-1, POLLIN, 0},
                            [CANCEL] = {supervision->cancel, POLLIN, 0},
                            [CHANGE] = {-1, POLLIN, 0},
                            [METER] = {-1, POLLIN, 0}},
                 .booted = apr_time_now() - wsag_process_uptime(),
                 .ration = supervision->ration ? supervision->ration : &none,
                 .pool = pool};
    const wsag_sandbox_t *failed = !await_sandbox(&run, sandbox)            ? sandbox
                                   : stager && !await_sandbox(&run, stager) ? stager
                                                                            : NULL;
    if (failed || !await_slot(&run, outcome->started)) {
        end_unstarted(outcome, &run, failed ? failed : sandbox);
        return;
    }
    run.time_limit = supervision->time_limit;
    run.deadline = wsag_process_uptime() + run.time_limit;
    if (stager)
        run_with_staging(outcome, &run, order);
    else
        run_command(outcome, &run, order);
    wsag_process_end_descendants();
    for (int stream = 0; stream < CHANNEL; stream++)
        finish_stream(&run, stream, outcome);
}
