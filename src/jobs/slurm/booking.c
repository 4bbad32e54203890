#include "jobs/slurm/booking.h"

#include <pwd.h>
#include <stdlib.h>

#include "jobs/slurm/command.h"
#include "jobs/slurm/load.h"
#include "jobs/slurm/neighbours.h"
#include "jobs/slurm/ticket.h"

#define BUSY "nodes are busy"

typedef struct plan_t {
    const wsag_slurm_site_t *site;
    const char *id;
    wsag_snapshot_t snapshot;
    const wsag_needs_t *needs;
    wsag_slurm_reservation_t wanted;
    const char *licences; /* the wanted ones, as Slurm reads them */
    apr_pool_t *pool;
} plan_t;

static const wsag_slurm_reservation_t *nth(const apr_array_header_t *reservations, int i)
{
    return &APR_ARRAY_IDX(reservations, i, wsag_slurm_reservation_t);
}

static long edition_of(const wsag_slurm_reservation_t *reservation)
{
    return reservation ? strtol(strrchr(reservation->name, '-') + 1, NULL, 10) : 0;
}

static const wsag_slurm_reservation_t *newest(const wsag_slurm_site_t *site,
                                              const apr_array_header_t *reservations,
                                              const char *id, apr_pool_t *pool)
{
    const wsag_slurm_reservation_t *found = NULL;
    for (int i = 0; i < reservations->nelts; i++) {
        if (wsag_same(wsag_slurm_site_booking(site, nth(reservations, i), pool), id) &&
            edition_of(nth(reservations, i)) >= edition_of(found))
            found = nth(reservations, i);
    }
    return found;
}

const wsag_slurm_reservation_t *wsag_booking_find(const wsag_slurm_site_t *site,
                                                  const apr_array_header_t *reservations,
                                                  const char *id, apr_pool_t *scratch_pool)
{
    const wsag_slurm_reservation_t *found = newest(site, reservations, id, scratch_pool);
    return found && found->end > apr_time_now() ? found : NULL;
}

static wsag_slurm_command_t *scontrol(const wsag_slurm_site_t *site, const char *verb,
                                      const char *name, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = wsag_command_make(site->options.conf, "scontrol", pool);
    wsag_command_add(command, "%s", verb);
    wsag_command_add(command, "ReservationName=%s", name);
    return command;
}

/* Slurm would refuse any change while another job runs on the same node. It does not check a
 * changed time against other reservations of cores, so see `prolong` before widening one. */
static wsag_slurm_command_t *amend(const wsag_slurm_site_t *site, const char *name,
                                   const char *flags, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = scontrol(site, "update", name, pool);
    wsag_command_add(command, "Flags=IGNORE_JOBS%s", flags);
    return command;
}

static wsag_error_t *operate(const wsag_slurm_command_t *command)
{
    wsag_error_t *err = wsag_command_run(NULL, command);
    if (wsag_slurm_said(err, "Duplicate"))
        err->code = WSAG_ERR_UNAVAILABLE; /* an earlier attempt has just got through */
    if (!wsag_slurm_said(err, "Invalid user id"))
        return err;
    err->code = WSAG_ERR_FORBIDDEN;
    return wsag_error_wrapf(err, "the site's account must be an operator of Slurm, and the "
                                 "controller must know the user's");
}

static wsag_error_t *delete_one(const wsag_slurm_site_t *site, const char *name, apr_pool_t *pool)
{
    wsag_error_t *err = operate(scontrol(site, "delete", name, pool));
    if (!wsag_slurm_said(err, "reservation is invalid"))
        return err;
    wsag_error_clear(err);
    return NULL;
}

static wsag_error_t *create(const plan_t *plan, const wsag_slurm_reservation_t *reservation,
                            const char *licences)
{
    wsag_slurm_command_t *command = scontrol(plan->site, "create", reservation->name, plan->pool);
    wsag_command_add_time(command, "StartTime", WSAG_MAX(reservation->start, plan->snapshot.now));
    wsag_command_add_time(command, "EndTime", reservation->end);
    wsag_command_add(command, "PartitionName=%s", plan->snapshot.cluster.partition.name);
    wsag_command_add(command, "CoreCnt=%" APR_INT64_T_FMT, reservation->cores);
    wsag_command_add(command, "Users=%s", reservation->users);
    if (*licences)
        wsag_command_add(command, "Licenses=%s", licences);
    return operate(command);
}

/* The site's running jobs that reach into the slot only by Slurm's rounding, or by having started
 * within the margin. */
static wsag_error_t *find_leaving(apr_array_header_t **leaving, const plan_t *plan)
{
    apr_time_t start = plan->wanted.start;
    *leaving = apr_array_make(plan->pool, 0, sizeof(wsag_slurm_job_t));
    for (int i = 0; i < plan->snapshot.jobs->nelts; i++) {
        const wsag_slurm_job_t *job = &APR_ARRAY_IDX(plan->snapshot.jobs, i, wsag_slurm_job_t);
        const char *id = wsag_slurm_site_job(plan->site, job);
        if (!id || job->stage != WSAG_SLURM_ACTIVE || job->end < start)
            continue;
        wsag_ticket_t ticket;
        WSAG_TRY(wsag_ticket_read(&ticket, plan->site->runner->jobs, id));
        if (ticket.number == job->number &&
            job->start + ticket.wall_time <= start + plan->site->options.start_margin)
            APR_ARRAY_PUSH(*leaving, wsag_slurm_job_t) = *job;
    }
    return NULL;
}

/* Set each job's limit to its own or to `latest`, whichever is earlier. */
static void limit_jobs(const plan_t *plan, const apr_array_header_t *jobs, apr_time_t latest)
{
    for (int i = 0; i < jobs->nelts; i++) {
        const wsag_slurm_job_t *job = &APR_ARRAY_IDX(jobs, i, wsag_slurm_job_t);
        wsag_slurm_command_t *command =
            wsag_command_make(plan->site->options.conf, "scontrol", plan->pool);
        wsag_command_add(command, "update");
        wsag_command_add(command, "JobId=%" APR_INT64_T_FMT, job->number);
        wsag_command_add_time(command, "EndTime", WSAG_MIN(job->end, latest));
        wsag_error_clear(wsag_command_run(NULL, command)); /* it may have just ended */
    }
}

/* Slurm reserves no core before its job's limit, so for a moment those limits are lowered. */
static wsag_error_t *create_despite_jobs(const plan_t *plan)
{
    apr_array_header_t *leaving;
    WSAG_TRY(find_leaving(&leaving, plan));
    apr_time_t just_before = plan->wanted.start - WSAG_SECOND;
    if (leaving->nelts && just_before <= apr_time_now())
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "jobs have yet to leave the slot");
    limit_jobs(plan, leaving, just_before);
    wsag_error_t *err = create(plan, &plan->wanted, plan->licences);
    limit_jobs(plan, leaving, WSAG_NEVER);
    return err;
}

static wsag_error_t *create_wanted(const plan_t *plan)
{
    wsag_error_t *err = create(plan, &plan->wanted, plan->licences);
    if (!wsag_slurm_said(err, BUSY))
        return err;
    wsag_error_clear(err);
    bool unsure;
    WSAG_TRY(wsag_cluster_is_unsure(&unsure, plan->site->options.conf,
                                    &plan->snapshot.cluster.partition, plan->pool));
    err = create_despite_jobs(plan);
    if (!unsure || !wsag_slurm_said(err, BUSY))
        return err;
    wsag_error_clear(err);
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "Slurm is waiting to hear from its nodes");
}

/* Slurm overlooks the licences of running jobs, and most repeats of a reservation. */
static wsag_error_t *check_free(const plan_t *plan)
{
    const wsag_slurm_reservation_t *wanted = &plan->wanted;
    for (int i = 0; i < plan->site->options.capacity->nelts; i++) {
        const char *counted = wsag_slurm_site_counted(plan->site, i);
        int64_t amount = counted ? plan->needs->amounts[i] : i == 0 ? wanted->cores : 0;
        if (amount && amount > wsag_snapshot_free(&plan->snapshot, plan->site, i, plan->id,
                                                  wanted->start, wanted->end, plan->pool))
            return wsag_errorf(WSAG_ERR_REFUSED, "Slurm has too few %s free at that time",
                               counted ? counted : "CPUs");
    }
    return NULL;
}

static bool covers(const wsag_slurm_reservation_t *held, const plan_t *plan)
{
    const wsag_slurm_reservation_t *wanted = &plan->wanted;
    bool stuck = held->start < wanted->start && held->start <= plan->snapshot.now + WSAG_SECOND &&
                 wanted->start > plan->snapshot.now; /* a start that has passed cannot change */
    return held->cores == wanted->cores && held->start <= wanted->start &&
           held->end >= wanted->end && !stuck &&
           wsag_same(wsag_licence_list(held->licences, plan->pool), plan->licences);
}

static wsag_error_t *narrow(const wsag_slurm_reservation_t *held, const plan_t *plan)
{
    bool later = held->start < plan->wanted.start && plan->wanted.start > plan->snapshot.now;
    if (!later && held->end == plan->wanted.end)
        return NULL;
    wsag_slurm_command_t *command = amend(plan->site, held->name, "", plan->pool);
    if (later)
        wsag_command_add_time(command, "StartTime", plan->wanted.start);
    wsag_command_add_time(command, "EndTime", plan->wanted.end);
    return operate(command);
}

/* The old one is given up first only where it is itself in the way. */
static wsag_error_t *replace(const wsag_slurm_reservation_t *held, const plan_t *plan)
{
    wsag_error_t *err = create_wanted(plan);
    if (!err) {
        err = delete_one(plan->site, held->name, plan->pool);
        if (err && err->code == WSAG_ERR_REFUSED)
            wsag_error_clear(delete_one(plan->site, plan->wanted.name, plan->pool));
        return err;
    }
    if (err->code != WSAG_ERR_REFUSED || held->end <= plan->wanted.start ||
        held->start >= plan->wanted.end)
        return err;
    wsag_error_clear(err);
    WSAG_TRY(delete_one(plan->site, held->name, plan->pool));
    err = create_wanted(plan);
    if (err)
        wsag_error_clear(create(plan, held, wsag_licence_list(held->licences, plan->pool)));
    return err;
}

static wsag_error_t *set_end(const plan_t *plan, const char *name, apr_time_t end)
{
    wsag_slurm_command_t *command = amend(plan->site, name, "", plan->pool);
    wsag_command_add_time(command, "EndTime", end);
    return operate(command);
}

/* Goes on after a failure, and returns the first. Those that are there already are left alone. */
static wsag_error_t *make_again(const plan_t *plan, const apr_array_header_t *reservations)
{
    wsag_error_t *failure = NULL;
    for (int i = 0; i < reservations->nelts; i++) {
        plan_t again = *plan;
        again.wanted = *nth(reservations, i);
        again.licences = wsag_licence_list(again.wanted.licences, plan->pool);
        wsag_error_t *err = create_wanted(&again);
        if (err && !failure && !strstr(err->message, "Duplicate"))
            failure = err;
        else
            wsag_error_clear(err);
    }
    return failure;
}

/* One with jobs in it keeps its cores, so the site's later ones are made again around it. They go
 * first: after a crash, one that is missing is noticed, and two on the same cores would not be. */
static wsag_error_t *prolong(const wsag_slurm_reservation_t *held, const plan_t *plan)
{
    apr_array_header_t *later;
    if (held->cores != plan->wanted.cores || held->start > plan->wanted.start ||
        plan->wanted.start > plan->snapshot.now + WSAG_SECOND ||
        !wsag_same(wsag_licence_list(held->licences, plan->pool), plan->licences))
        return wsag_errorf(WSAG_ERR_REFUSED,
                           "while a job is in a reservation, Slurm can change its "
                           "end, but not its start, CPUs or licences");
    WSAG_TRY(wsag_neighbours_find(&later, &plan->snapshot, plan->site, held, plan->wanted.end,
                                  plan->pool));
    wsag_error_t *err = NULL;
    for (int i = 0; !err && i < later->nelts; i++)
        err = delete_one(plan->site, nth(later, i)->name, plan->pool);
    err = err ? err : set_end(plan, held->name, plan->wanted.end);
    err = err ? err : make_again(plan, later);
    if (err) {
        wsag_error_clear(set_end(plan, held->name, held->end));
        wsag_error_clear(make_again(plan, later));
    }
    return err;
}

/* Delete the agreement's reservations, except `kept`. */
static wsag_error_t *delete_all(const wsag_slurm_site_t *site,
                                const apr_array_header_t *reservations, const char *id,
                                const wsag_slurm_reservation_t *kept, apr_pool_t *pool)
{
    for (int i = 0; i < reservations->nelts; i++) {
        if (nth(reservations, i) != kept &&
            wsag_same(wsag_slurm_site_booking(site, nth(reservations, i), pool), id))
            WSAG_TRY(delete_one(site, nth(reservations, i)->name, pool));
    }
    return NULL;
}

static wsag_error_t *name_of(const char **name, uid_t uid, apr_pool_t *pool)
{
    const struct passwd *entry = getpwuid(uid);
    if (!entry)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "Slurm needs a name for uid %u", uid);
    *name = apr_pstrdup(pool, entry->pw_name);
    return NULL;
}

wsag_error_t *wsag_booking_confirm(const wsag_slurm_site_t *site, const wsag_order_t *order,
                                   const wsag_needs_t *needs, apr_pool_t *scratch_pool)
{
    apr_pool_t *pool = scratch_pool;
    plan_t plan = {.site = site, .id = order->fields[WSAG_FIELD_ID], .needs = needs, .pool = pool};
    wsag_unix_account_t account;
    WSAG_TRY(wsag_record_check_id(plan.id));
    WSAG_TRY(wsag_snapshot_take(&plan.snapshot, site, pool));
    WSAG_TRY(
        wsag_slurm_site_admit(&account, site, order, needs, &plan.snapshot.cluster.bounds, pool));
    const apr_array_header_t *reservations = plan.snapshot.reservations;
    const wsag_slurm_reservation_t *held = newest(site, reservations, plan.id, pool);
    apr_time_t start = WSAG_MAX(wsag_whole_seconds(order->head.start), plan.snapshot.now);
    plan.wanted = (wsag_slurm_reservation_t){
        .name = apr_psprintf(pool, "%s%s-%ld", site->prefix, plan.id, edition_of(held) + 1),
        .start = start,
        .end = WSAG_MAX(wsag_whole_seconds(order->head.end), start + WSAG_SECOND),
        .cores = order->head.cpus};
    WSAG_TRY(name_of(&plan.wanted.users, account.uid, pool));
    plan.licences = wsag_slurm_site_licences(site, &plan.snapshot.cluster, needs, NULL, pool);
    if (held && held->end <= start && order->head.end < start + WSAG_SECOND)
        return NULL;                                               /* both are over */
    WSAG_TRY(delete_all(site, reservations, plan.id, held, pool)); /* left by a crash in replace */
    if (held && covers(held, &plan))
        return narrow(held, &plan);
    WSAG_TRY(check_free(&plan));
    if (held && held->end > start && wsag_reservation_in_use(&plan.snapshot, held))
        return prolong(held, &plan);
    return held ? replace(held, &plan) : create_wanted(&plan);
}

static wsag_error_t *evict_strangers(const wsag_slurm_site_t *site, const char *id,
                                     apr_pool_t *pool)
{
    apr_array_header_t *jobs;
    WSAG_TRY(wsag_cluster_jobs(&jobs, site->options.conf, pool));
    for (int i = 0; i < jobs->nelts; i++) {
        const wsag_slurm_job_t *job = &APR_ARRAY_IDX(jobs, i, wsag_slurm_job_t);
        wsag_slurm_reservation_t inside = {.name = job->reservation};
        if (job->stage != WSAG_SLURM_ENDED && inside.name && !wsag_slurm_site_job(site, job) &&
            wsag_same(wsag_slurm_site_booking(site, &inside, pool), id))
            WSAG_TRY(wsag_cluster_cancel(site->options.conf, job->number, pool));
    }
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "jobs have yet to leave the reservation");
}

wsag_error_t *wsag_booking_release(const wsag_slurm_site_t *site, const char *id,
                                   apr_pool_t *scratch_pool)
{
    apr_array_header_t *reservations;
    WSAG_TRY(wsag_cluster_reservations(&reservations, site->options.conf, scratch_pool));
    wsag_error_t *err = delete_all(site, reservations, id, NULL, scratch_pool);
    if (!wsag_slurm_said(err, "in use"))
        return err;
    wsag_error_clear(err);
    return evict_strangers(site, id, scratch_pool);
}

/* A job would wait if its rounded limit reached into someone's reservation of whole nodes. */
static bool is_hemmed_in(const wsag_slurm_site_t *site, const apr_array_header_t *reservations,
                         apr_interval_time_t wall_time, apr_pool_t *pool)
{
    apr_time_t now = apr_time_now();
    apr_time_t reach = now + site->options.start_margin + wall_time + WSAG_MINUTE;
    for (int i = 0; i < reservations->nelts; i++) {
        const wsag_slurm_reservation_t *other = nth(reservations, i);
        if (other->start > now && other->start < reach &&
            !wsag_slurm_site_booking(site, other, pool))
            return true;
    }
    return false;
}

wsag_error_t *wsag_booking_open(const wsag_slurm_site_t *site, const wsag_slurm_reservation_t *held,
                                const apr_array_header_t *reservations, uid_t uid,
                                apr_interval_time_t wall_time, apr_pool_t *scratch_pool)
{
    const char *user = NULL;
    WSAG_TRY(name_of(&user, uid, scratch_pool));
    bool welcome = strstr(apr_pstrcat(scratch_pool, ",", held->users, ",", NULL),
                          apr_pstrcat(scratch_pool, ",", user, ",", NULL));
    bool hemmed_in = is_hemmed_in(site, reservations, wall_time, scratch_pool);
    if (welcome && !hemmed_in)
        return NULL;
    wsag_slurm_command_t *command =
        amend(site, held->name, hemmed_in ? ",OVERLAP" : "", scratch_pool);
    if (!welcome)
        wsag_command_add(command, "Users+=%s", user);
    return operate(command);
}
