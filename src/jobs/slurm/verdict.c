#include "jobs/slurm/verdict.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"

#define KILLED (WSAG_EXIT_SIGNALLED + SIGKILL)

enum {
    LARGEST_EXIT_CODE = 255
};

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return WSAG_MAX(least, WSAG_MIN(value, most));
}

/* When it started; 0 if it has not, or if wsag-batch may be about to say. */
static apr_time_t find_start(const wsag_evidence_t *evidence)
{
    const wsag_slurm_job_t *job = evidence->job;
    apr_time_t latest = evidence->now;
    if (job && job->start < latest)
        latest =
            WSAG_MIN(latest, WSAG_MIN(job->start + evidence->start_margin, job->end) + WSAG_SECOND);
    if (evidence->report.started)
        return within(evidence->report.started, evidence->ticket.asked, latest);
    return job && job->stage == WSAG_SLURM_ACTIVE && latest < evidence->now ? latest : 0;
}

static bool end_as_reported(wsag_job_outcome_t *outcome, const wsag_evidence_t *evidence)
{
    const wsag_job_outcome_t *report = &evidence->report;
    if (report->phase != WSAG_JOB_EXITED && report->phase != WSAG_JOB_OVERRAN)
        return false;
    wsag_outcome_end(outcome, report->phase, (int)within(report->exit_code, 0, LARGEST_EXIT_CODE),
                     "%.*s", WSAG_DETAIL_SIZE - 1, report->detail);
    return true;
}

static void end_without_report(wsag_job_outcome_t *outcome, const wsag_slurm_job_t *job)
{
    int status = job->wait_status;
    int code = WIFSIGNALED(status) ? WSAG_EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    if (outcome->started)
        wsag_outcome_end(outcome, WSAG_JOB_EXITED, code, "it left no report; Slurm says %s",
                         job->state);
    else
        wsag_outcome_end(outcome, WSAG_JOB_EXITED, WSAG_EXIT_CANNOT_RUN,
                         "it did not start on %s, where Slurm says %s; that node must see the "
                         "site's folder of jobs",
                         job->nodes, job->state);
}

/* Slurm does not say who cancelled a job or cut its time. Its owner can do both. */
static void end(wsag_job_outcome_t *outcome, const wsag_evidence_t *evidence)
{
    const wsag_slurm_job_t *job = evidence->job;
    const char *state = job ? job->state : "";
    bool stopped = wsag_same(state, "CANCELLED");
    bool unreported = !job && !end_as_reported(outcome, evidence);
    if (evidence->ticket.cancelled && (stopped || unreported))
        wsag_outcome_end(outcome, WSAG_JOB_CANCELLED, outcome->started ? KILLED : -1, "%s",
                         outcome->started ? "cancelled" : "cancelled before it started");
    else if (unreported)
        wsag_outcome_end(outcome, WSAG_JOB_LOST, -1, "Slurm has no trace of job %lld",
                         (long long)evidence->ticket.number);
    else if (wsag_same(state, "NODE_FAIL") || wsag_same(state, "BOOT_FAIL") ||
             wsag_same(state, "PREEMPTED"))
        wsag_outcome_end(outcome, WSAG_JOB_LOST, -1, "Slurm ended it as %s", state);
    else if (wsag_same(state, "TIMEOUT") || wsag_same(state, "OUT_OF_MEMORY"))
        wsag_outcome_end(outcome, WSAG_JOB_OVERRAN, KILLED, "Slurm stopped it: %s", state);
    else if (stopped)
        wsag_outcome_end(outcome, WSAG_JOB_EXITED, KILLED,
                         "cancelled in Slurm, by its account or an operator");
    else if (job && !end_as_reported(outcome, evidence))
        end_without_report(outcome, job);
}

void wsag_verdict(wsag_job_outcome_t *outcome, const wsag_evidence_t *evidence)
{
    const wsag_slurm_job_t *job = evidence->job;
    const wsag_job_outcome_t *report = &evidence->report;
    if (!outcome->started)
        outcome->started = find_start(evidence);
    if (outcome->started)
        outcome->phase = WSAG_JOB_RUNNING;
    bool taken = evidence->ticket.number || outcome->started || evidence->ticket.cancelled;
    if (job ? job->stage != WSAG_SLURM_ENDED : !taken)
        return;
    end(outcome, evidence);

    apr_time_t latest = job ? WSAG_MIN(evidence->now, job->end + WSAG_SECOND) : evidence->now;
    apr_time_t began = outcome->started;
    if (!began)
        began = job ? WSAG_MIN(job->start, latest) : latest;
    if (outcome->phase != WSAG_JOB_LOST)
        latest = WSAG_MIN(latest, began + evidence->ticket.wall_time + WSAG_SECOND);
    outcome->finished = within(report->finished ? report->finished : latest,
                               WSAG_MAX(outcome->started, evidence->ticket.asked), latest);
    outcome->usage = (wsag_job_usage_t){within(report->usage.cpu_time, 0, WSAG_NEVER),
                                        within(report->usage.peak_memory, 0, WSAG_NEVER)};
}
