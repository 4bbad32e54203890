#include "jobs/slurm/queue.h"

#include <stdlib.h>

#include "jobs/slurm/booking.h"
#include "jobs/slurm/command.h"
#include "jobs/slurm/hindrance.h"
#include "jobs/slurm/parcel.h"
#include "jobs/slurm/verdict.h"
#include "jobs/workspace.h"

#define MEBIBYTE (INT64_C(1024) * 1024)
#define USUAL_WAIT (2 * WSAG_SECOND) /* after which a queued job's reservation is looked at */

/* Slurm's jobs at one moment. */
typedef struct listing_t {
    apr_time_t taken; /* just before Slurm was asked */
    apr_array_header_t *jobs;
    apr_hash_t *by_number;
    apr_hash_t *by_id;                /* of those named for an agreement, to an array of pointers */
    apr_array_header_t *reservations; /* NULL until they are needed */
} listing_t;

/* One job, with its record's guard held. */
typedef struct entry_t {
    const wsag_slurm_site_t *site;
    wsag_job_record_t record;
    wsag_ticket_t ticket;
    apr_pool_t *pool;
} entry_t;

static wsag_error_t *list_jobs(listing_t *listing, const wsag_slurm_site_t *site, apr_pool_t *pool)
{
    *listing = (listing_t){apr_time_now(), NULL, apr_hash_make(pool), apr_hash_make(pool), NULL};
    WSAG_TRY(wsag_cluster_jobs(&listing->jobs, site->options.conf, pool));
    WSAG_EACH (const wsag_slurm_job_t, job, listing->jobs) {
        const char *id = wsag_slurm_site_job(site, job);
        apr_hash_set(listing->by_number, &job->number, sizeof job->number, job);
        if (!id)
            continue;
        apr_array_header_t *named = apr_hash_get(listing->by_id, id, APR_HASH_KEY_STRING);
        named = named ? named : apr_array_make(pool, 1, sizeof(const wsag_slurm_job_t *));
        APR_ARRAY_PUSH(named, const wsag_slurm_job_t *) = job;
        apr_hash_set(listing->by_id, id, APR_HASH_KEY_STRING, named);
    }
    return NULL;
}

/* By its number, since its owner can rename it; and by its name, since sbatch's answer can be
 * lost. One that has not ended comes first. */
static const wsag_slurm_job_t *find_job(const listing_t *listing, const entry_t *entry)
{
    const wsag_ticket_t *ticket = &entry->ticket;
    const wsag_slurm_job_t *found =
        apr_hash_get(listing->by_number, &ticket->number, sizeof ticket->number);
    if (found && found->uid != ticket->uid)
        found = NULL;
    const apr_array_header_t *named =
        apr_hash_get(listing->by_id, entry->record.id, APR_HASH_KEY_STRING);
    for (int i = 0; named && i < named->nelts; i++) {
        const wsag_slurm_job_t *job = APR_ARRAY_IDX(named, i, const wsag_slurm_job_t *);
        bool better = !found || (found->stage == WSAG_SLURM_ENDED && job->stage != found->stage);
        if (better && (!ticket->asked || job->uid == ticket->uid))
            found = job;
    }
    return found;
}

static wsag_error_t *open_entry(entry_t *entry, const wsag_slurm_site_t *site, const char *id,
                                apr_pool_t *pool)
{
    *entry = (entry_t){.site = site, .pool = pool};
    WSAG_TRY(wsag_record_open(&entry->record, site->runner->jobs, id));
    return wsag_ticket_read(&entry->ticket, site->runner->jobs, id);
}

static bool has_ended(const entry_t *entry)
{
    return entry->record.outcome.phase > WSAG_JOB_RUNNING;
}

static wsag_error_t *save(entry_t *entry)
{
    WSAG_TRY(wsag_record_end(&entry->record));
    if (has_ended(entry))
        wsag_parcel_remove(&entry->record);
    if (has_ended(entry) && !entry->ticket.hindered)
        wsag_ticket_remove(&entry->record);
    return NULL;
}

static wsag_error_t *note_number(entry_t *entry, int64_t number)
{
    entry->ticket.number = number;
    entry->ticket.submitted = apr_time_now();
    return wsag_ticket_write(&entry->ticket, &entry->record);
}

/* A job that Slurm's outage or load kept from its slot would wait for ever, so it joins the common
 * queue. One whose reservation was made again goes back into it. */
static wsag_error_t *rehouse(entry_t *entry, const wsag_slurm_job_t *job, listing_t *listing)
{
    const wsag_slurm_site_t *site = entry->site;
    const wsag_ticket_t *ticket = &entry->ticket;
    apr_pool_t *pool = entry->pool;
    if (!listing->reservations)
        WSAG_TRY(wsag_cluster_reservations(&listing->reservations, site->options.conf, pool));
    const wsag_slurm_reservation_t *held =
        wsag_booking_find(site, listing->reservations, ticket->needs.booking, pool);
    if (wsag_same(held ? held->name : NULL, job->reservation) && !job->held)
        return NULL;
    wsag_cluster_t cluster;
    WSAG_TRY(wsag_slurm_site_cluster(&cluster, site, pool));
    if (held)
        WSAG_TRY(wsag_booking_open(site, held, listing->reservations, job->uid, ticket->wall_time,
                                   pool));
    wsag_slurm_command_t *update = wsag_command_make(site->options.conf, "scontrol", pool);
    wsag_command_add(update, "update");
    wsag_command_add(update, "JobId=%" APR_INT64_T_FMT, job->number);
    wsag_command_add(update, "ReservationName=%s", held ? held->name : "");
    wsag_command_add(update, "Licenses=%s",
                     wsag_slurm_site_licences(site, &cluster, &ticket->needs,
                                              held ? held->licences : NULL, pool));
    /* This change is not the owner's. Noting it again has earlier listings ignored. */
    entry->ticket.housing = 0;
    WSAG_TRY(wsag_ticket_write(ticket, &entry->record));
    wsag_error_t *err = wsag_command_run(NULL, update);
    wsag_error_clear(note_number(entry, job->number));
    WSAG_TRY(err);
    wsag_slurm_command_t *release = wsag_command_make(site->options.conf, "scontrol", pool);
    wsag_command_add(release, "release");
    wsag_command_add(release, "%" APR_INT64_T_FMT, job->number);
    return wsag_command_run(NULL, release);
}

static wsag_error_t *refresh(entry_t *entry, listing_t *listing)
{
    const wsag_slurm_site_t *site = entry->site;
    const wsag_ticket_t *ticket = &entry->ticket;
    wsag_job_outcome_t *outcome = &entry->record.outcome;
    /* A ticket from the future was written before the clock was set back, and so is older. */
    apr_time_t written = WSAG_MAX(ticket->asked, ticket->submitted);
    if (has_ended(entry) || (written > listing->taken && written <= apr_time_now()))
        return NULL;
    const wsag_slurm_job_t *job = ticket->asked ? find_job(listing, entry) : NULL;
    if (job && !ticket->number)
        WSAG_TRY(note_number(entry, job->number));
    if (job && wsag_hindrance_note(&entry->ticket, job, listing->jobs, site, entry->pool))
        WSAG_TRY(wsag_ticket_write(ticket, &entry->record));
    /* Left to wait, it would be late, and earn its owner a penalty. */
    bool withheld = job && job->stage == WSAG_SLURM_QUEUED && job->withheld;
    if (withheld || (job && job->stage != WSAG_SLURM_ENDED && ticket->cancelled))
        WSAG_TRY(wsag_cluster_cancel(site->options.conf, job->number, entry->pool));
    else if (job && job->stage == WSAG_SLURM_QUEUED && *ticket->needs.booking &&
             listing->taken > ticket->submitted + USUAL_WAIT)
        wsag_error_clear(rehouse(entry, job, listing)); /* it is tried again the next time */

    wsag_evidence_t evidence = {*ticket, job, .start_margin = site->options.start_margin};
    WSAG_TRY(wsag_parcel_report(&evidence.report, &entry->record));
    evidence.now = apr_time_now();
    int32_t before = outcome->phase;
    wsag_verdict(outcome, &evidence);
    return outcome->phase == before ? NULL : save(entry);
}

wsag_error_t *wsag_queue_refresh(const wsag_slurm_site_t *site, const char *const *ids,
                                 size_t count, apr_pool_t *scratch_pool)
{
    listing_t listing;
    WSAG_TRY(list_jobs(&listing, site, scratch_pool));
    wsag_error_t *failure = NULL;
    for (size_t i = 0; i < count; i++) {
        entry_t entry;
        wsag_error_t *err = open_entry(&entry, site, ids[i], scratch_pool);
        if (!err)
            err = refresh(&entry, &listing);
        wsag_record_close(&entry.record);
        wsag_error_clear(err ? failure : NULL);
        failure = err ? err : failure;
    }
    return failure;
}

wsag_error_t *wsag_queue_cancel(const wsag_slurm_site_t *site, const char *id,
                                apr_pool_t *scratch_pool)
{
    entry_t entry;
    WSAG_TRY(open_entry(&entry, site, id, scratch_pool));
    if (!has_ended(&entry) && !entry.ticket.asked) {
        wsag_outcome_end(&entry.record.outcome, WSAG_JOB_CANCELLED, -1,
                         "cancelled before it started");
        return save(&entry);
    }
    if (!has_ended(&entry) && !entry.ticket.cancelled) {
        entry.ticket.cancelled = true;
        WSAG_TRY(wsag_ticket_write(&entry.ticket, &entry.record));
    }
    listing_t listing;
    WSAG_TRY(list_jobs(&listing, site, scratch_pool));
    if (!has_ended(&entry))
        return refresh(&entry, &listing);
    const wsag_slurm_job_t *orphan = find_job(&listing, &entry);
    return orphan && orphan->stage != WSAG_SLURM_ENDED
               ? wsag_cluster_cancel(site->options.conf, orphan->number, scratch_pool)
               : NULL;
}

static int64_t divide_up(int64_t amount, int64_t divisor)
{
    return (amount + divisor - 1) / divisor;
}

/* Slurm's limit is the backstop for wsag-batch's own, which begins a moment later. */
static int64_t minutes_for(const wsag_slurm_site_t *site, apr_interval_time_t wall_time,
                           const wsag_partition_t *partition)
{
    return divide_up(WSAG_MIN(wall_time + site->options.start_margin, partition->longest_job),
                     WSAG_MINUTE);
}

wsag_error_t *wsag_queue_retime(const wsag_slurm_site_t *site, const wsag_order_t *order,
                                apr_pool_t *scratch_pool)
{
    apr_interval_time_t wall_time = order->head.wall_time;
    wsag_partition_t partition;
    entry_t entry;
    WSAG_TRY(wsag_runner_check_booking(order));
    WSAG_TRY(open_entry(&entry, site, order->fields[WSAG_FIELD_ID], scratch_pool));
    if (has_ended(&entry) || !entry.ticket.number)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the job has ended");
    WSAG_TRY(wsag_cluster_partition(&partition, site->options.conf, site->options.partition,
                                    scratch_pool));
    if (wall_time > partition.longest_job)
        return wsag_errorf(WSAG_ERR_REFUSED, "Slurm's partition runs no job longer than %s",
                           wsag_span_format(partition.longest_job, scratch_pool));
    wsag_slurm_command_t *update = wsag_command_make(site->options.conf, "scontrol", scratch_pool);
    wsag_command_add(update, "update");
    wsag_command_add(update, "JobId=%" APR_INT64_T_FMT, entry.ticket.number);
    wsag_command_add(update, "TimeLimit=%" APR_INT64_T_FMT,
                     minutes_for(site, wall_time, &partition));
    wsag_error_t *err = wsag_command_run(NULL, update);
    if (wsag_slurm_said(err, "finished") || wsag_slurm_said(err, "Invalid job id"))
        err->code = WSAG_ERR_BAD_STATE;
    WSAG_TRY(err);
    entry.ticket.wall_time = wall_time;
    WSAG_TRY(wsag_ticket_write(&entry.ticket, &entry.record));
    return wsag_parcel_set_wall_time(&entry.record, wall_time);
}

/* Nothing here is the owner's text. */
static wsag_slurm_command_t *describe(const entry_t *entry, const wsag_order_head_t *head,
                                      const wsag_partition_t *partition)
{
    const wsag_slurm_site_t *site = entry->site;
    const char *id = entry->record.id;
    wsag_slurm_command_t *command = wsag_command_make(site->options.conf, "sbatch", entry->pool);
    wsag_command_add(command, "--parsable");
    wsag_command_add(command, "--no-requeue");
    wsag_command_add(command, "--propagate=NONE");
    wsag_command_add(command, "--job-name=%s%s", site->prefix, id);
    wsag_command_add(command, "--partition=%s", partition->name);
    wsag_command_add(command, "--ntasks=%" APR_INT64_T_FMT, head->cpus);
    wsag_command_add(command, "--cpus-per-task=%" APR_INT64_T_FMT, partition->threads);
    wsag_command_add(command, "--time=%" APR_INT64_T_FMT,
                     minutes_for(site, head->wall_time, partition));
    /* Where Slurm counts memory, a job that names none may be given a whole node's. */
    int64_t memory =
        head->memory ? divide_up(head->memory, head->cpus) : partition->memory_per_core;
    if (partition->memory_per_core)
        wsag_command_add(command, "--mem-per-cpu=%" APR_INT64_T_FMT,
                         WSAG_MAX(divide_up(memory, MEBIBYTE) / partition->threads, 1));
    wsag_command_add(command, "--chdir=%s/jobs/%s", site->options.jobs.site, id);
    wsag_command_add(command, "--output=/dev/null");
    wsag_command_add(command, "--error=%s", wsag_stream_files[WSAG_STREAM_ERROR]);
    wsag_command_add(command, "--open-mode=append");
    wsag_command_add(command, "--wrap=exec ../" WSAG_SLURM_BATCH_PROGRAM);
    return command;
}

/* A reservation keeps its licences from everyone else. Asking for them again would make the job
 * wait for any other reservation that its rounded limit reaches into. */
static wsag_error_t *add_booking(wsag_slurm_command_t *command, const entry_t *entry,
                                 const wsag_cluster_t *cluster)
{
    const wsag_slurm_site_t *site = entry->site;
    const wsag_ticket_t *ticket = &entry->ticket;
    apr_array_header_t *reservations;
    WSAG_TRY(wsag_cluster_reservations(&reservations, site->options.conf, entry->pool));
    const wsag_slurm_reservation_t *held =
        wsag_booking_find(site, reservations, ticket->needs.booking, entry->pool);
    if (held) {
        WSAG_TRY(wsag_booking_open(site, held, reservations, (uid_t)ticket->uid, ticket->wall_time,
                                   entry->pool));
        wsag_command_add(command, "--reservation=%s", held->name);
    }
    const char *licences = wsag_slurm_site_licences(site, cluster, &ticket->needs,
                                                    held ? held->licences : NULL, entry->pool);
    if (*licences)
        wsag_command_add(command, "--licenses=%s", licences);
    return NULL;
}

static wsag_error_t *take_refusal(entry_t *entry, wsag_error_t *err)
{
    if (wsag_slurm_said(err, "reservation"))
        err->code = WSAG_ERR_UNAVAILABLE; /* it has changed since we looked */
    if (!wsag_slurm_said(err, "policy"))
        return err;
    /* An account can use up its own quota of jobs, so this is not the provider's fault. */
    wsag_outcome_end(&entry->record.outcome, WSAG_JOB_EXITED, WSAG_EXIT_CANNOT_RUN, "%s",
                     err->message);
    wsag_error_clear(err);
    return save(entry);
}

static wsag_error_t *submit(entry_t *entry, const wsag_order_t *order, const wsag_needs_t *needs)
{
    const wsag_slurm_site_t *site = entry->site;
    wsag_cluster_t cluster;
    wsag_unix_account_t account;
    WSAG_TRY(wsag_runner_admit(&account, site->runner, order));
    WSAG_TRY(wsag_slurm_site_cluster(&cluster, site, entry->pool));
    WSAG_TRY(wsag_slurm_site_admit(&account, site, order, needs, &cluster.bounds, entry->pool));
    entry->ticket = (wsag_ticket_t){.uid = account.uid,
                                    .wall_time = order->head.wall_time,
                                    .needs = *needs,
                                    .threads = order->head.cpus * cluster.partition.threads};
    wsag_slurm_command_t *command = describe(entry, &order->head, &cluster.partition);
    /* If sbatch ran under the account, the account's jobs could stop it or forge its answer. */
    if (site->runner->accounts.privileged) {
        wsag_command_add(command, "--uid=%u", account.uid);
        wsag_command_add(command, "--gid=%u", account.gid);
    }
    wsag_error_t *err = add_booking(command, entry, &cluster);
    if (err)
        return take_refusal(entry, err);
    WSAG_TRY(wsag_parcel_make(&entry->record, site->runner, &account, order, entry->pool));
    WSAG_TRY(wsag_workspace_preserve(&entry->record, order->head.end));

    entry->ticket.asked = apr_time_now();
    WSAG_TRY(wsag_ticket_write(&entry->ticket, &entry->record));
    char *number;
    err = wsag_command_run(&number, command);
    return err ? take_refusal(entry, err) : note_number(entry, strtoll(number, NULL, 10));
}

wsag_error_t *wsag_queue_submit(const wsag_slurm_site_t *site, const wsag_order_t *order,
                                const wsag_needs_t *needs, apr_pool_t *scratch_pool)
{
    entry_t entry;
    WSAG_TRY(open_entry(&entry, site, order->fields[WSAG_FIELD_ID], scratch_pool));
    if (entry.ticket.asked && !entry.ticket.number) { /* Slurm's answer was lost */
        listing_t listing;
        WSAG_TRY(list_jobs(&listing, site, scratch_pool));
        WSAG_TRY(refresh(&entry, &listing));
    }
    bool taken = entry.ticket.number || entry.record.outcome.phase != WSAG_JOB_WAITING;
    return taken ? NULL : submit(&entry, order, needs);
}
