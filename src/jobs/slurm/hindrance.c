#include "jobs/slurm/hindrance.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"

enum {
    DIGEST_DIGITS = 16,
    STALE_SECONDS = 10 /* how old a list of Slurm's jobs may be */
};

/* The first text that it is shown is the one to compare with. */
static bool has_changed(uint64_t *known, const char *text, apr_pool_t *pool)
{
    char *digits = wsag_digest(text, strlen(text), pool);
    digits[DIGEST_DIGITS] = '\0';
    uint64_t digest = strtoull(digits, NULL, 16);
    *known = *known ? *known : digest;
    return *known != digest;
}

static bool is_enlarged(const wsag_slurm_job_t *job, const wsag_ticket_t *ticket)
{
    return ticket->threads && job->threads > ticket->threads;
}

/* Its ticket has gone then, though an earlier list shows it running. */
static bool has_just_ended(const wsag_slurm_site_t *site, const char *id)
{
    int file;
    struct stat status;
    wsag_error_clear(wsag_record_open_file(&file, site->runner->jobs, id, WSAG_RECORD_FILE));
    if (file < 0)
        return false;
    bool recent = fstat(file, &status) == 0 &&
                  llabs(apr_time_sec(apr_time_now()) - status.st_mtime) <= STALE_SECONDS;
    close(file);
    return recent;
}

/* A name proves nothing, so a ticket has to bear out that the site put it there. Root's jobs are
 * the provider's own. */
static bool intrudes(const wsag_slurm_job_t *other, const char *booking,
                     const wsag_slurm_site_t *site)
{
    const char *id = wsag_slurm_site_job(site, other);
    wsag_ticket_t ticket;
    if (!id)
        return other->uid != 0;
    wsag_error_clear(wsag_ticket_read(&ticket, site->runner->jobs, id));
    if (!ticket.asked)
        return !has_just_ended(site, id);
    return (ticket.number && ticket.number != other->number) ||
           !wsag_same(ticket.needs.booking, booking) || is_enlarged(other, &ticket);
}

static bool is_crowded_out(const wsag_slurm_job_t *job, const wsag_ticket_t *ticket,
                           const apr_array_header_t *jobs, const wsag_slurm_site_t *site)
{
    WSAG_EACH (const wsag_slurm_job_t, other, jobs) {
        if (job->reservation && other->stage == WSAG_SLURM_ACTIVE &&
            wsag_same(other->reservation, job->reservation) &&
            intrudes(other, ticket->needs.booking, site))
            return true;
    }
    return false;
}

bool wsag_hindrance_note(wsag_ticket_t *ticket, const wsag_slurm_job_t *job,
                         const apr_array_header_t *jobs, const wsag_slurm_site_t *site,
                         apr_pool_t *scratch_pool)
{
    if (ticket->hindered)
        return false;
    ticket->hindered = job->requeued;
    /* Slurm itself changes a job when it starts it, and when its reservation goes. */
    if (job->requeued || job->stage != WSAG_SLURM_QUEUED || job->held)
        return job->requeued;
    bool is_news = !ticket->housing;
    const char *housing = apr_pstrcat(scratch_pool, wsag_licence_list(job->licences, scratch_pool),
                                      " ", job->reservation, NULL);
    ticket->hindered = has_changed(&ticket->request, job->request, scratch_pool) ||
                       has_changed(&ticket->housing, housing, scratch_pool) ||
                       is_enlarged(job, ticket) || job->self_limited ||
                       is_crowded_out(job, ticket, jobs, site);
    return ticket->hindered || is_news;
}

apr_interval_time_t wsag_hindrance_length(const wsag_ticket_t *ticket,
                                          const wsag_job_outcome_t *outcome)
{
    apr_time_t left_queue = outcome->started ? outcome->started : outcome->finished;
    return ticket->hindered ? WSAG_MAX(0, left_queue - ticket->asked) : 0;
}
