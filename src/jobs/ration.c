#include "jobs/ration.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/size.h"
#include "jobs/meter.h"
#include "jobs/process.h"
#include "jobs/tree.h"

/* With less, a job's owner could make its sandbox fail, and so the job be lost. */
#define LEAST_MEMORY (INT64_C(16) * 1024 * 1024)

enum {
    WEIGHT_OF_A_CPU = WSAG_CGROUP_WEIGHT / 4, /* leaves room for 400 CPUs in version 2 */
    WRAPPERS = 1, /* the supervisor's children are ours, and theirs the job's */
    MOST_WEIGHED_CPUS = 1024,
    HARMLESS_GROWTH = 64 * 1024,
    METER_REST = 9, /* times as long as a reading took */
    LAST_READING_MILLISECONDS = 1000,
    EMPTYING_MILLISECONDS = 60000,
};

static bool has(const wsag_ration_t *ration, wsag_control_t control)
{
    return wsag_cgroup_part(&ration->note.group, control);
}

static void take_totals(wsag_note_t *note, const wsag_order_t *order)
{
    const wsag_order_head_t *head = &order->head;
    note->cpus = WSAG_MAX(head->cpus, 1);
    note->memory = head->memory_limit ? WSAG_MAX(head->memory_limit, LEAST_MEMORY) : 0;
    note->storage = head->storage;
    note->bandwidth = head->bandwidth;
}

/* The weight shares out CPUs that the site has sold more than once; the quota caps the rest. */
static bool limit_group(const wsag_note_t *note)
{
    wsag_cgroup_limits_t limits = {
        .weight = WSAG_MIN(note->cpus, MOST_WEIGHED_CPUS) * WEIGHT_OF_A_CPU,
        .quota = note->cpus < sysconf(_SC_NPROCESSORS_ONLN) ? note->cpus * WSAG_CGROUP_PERIOD : 0,
        .memory = note->memory};
    return wsag_cgroup_limit(&note->group, &limits);
}

wsag_error_t *wsag_ration_open(wsag_ration_t *ration, const wsag_runner_t *runner,
                               const wsag_order_t *order, const wsag_job_record_t *record,
                               const wsag_job_record_t *lodging, int workspace)
{
    *ration = WSAG_NO_RATION;
    ration->record = record;
    ration->sandbox = lodging->file >= 0 ? lodging : NULL;
    ration->sandbox_storage = ration->sandbox ? order->head.sandbox_storage : 0;
    ration->default_storage = runner->default_storage;
    ration->room_at_start = wsag_tree_room(workspace);
    wsag_note_t *note = &ration->note;
    take_totals(note, order);
    if (!wsag_cgroup_make(&note->group, &runner->hierarchy.jobs, record->id) ||
        !limit_group(note) || !wsag_cgroup_enclose(&note->group, WSAG_MOST_TASKS))
        return wsag_error_system(errno, "cannot make a cgroup for job %s", record->id);
    WSAG_TRY(wsag_record_write_note(record, note));
    ration->changes = wsag_process_catch(WSAG_RATION_SIGNAL);
    if (!has(ration, WSAG_CONTROL_CPU))
        ration->seats = openat(runner->jobs, "cpus", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                               S_IRUSR | S_IWUSR);
    if (ration->changes < 0 || (ration->seats < 0 && !has(ration, WSAG_CONTROL_CPU)))
        return wsag_error_system(errno, "cannot prepare the limits of job %s", record->id);
    return order->head.transfer_size
               ? NULL
               : wsag_meter_start(&ration->meter, workspace, &runner->accounts);
}

wsag_error_t *wsag_ration_change(const wsag_job_record_t *record, const wsag_order_t *order)
{
    wsag_note_t note;
    if (!wsag_record_read_note(&note, record))
        return wsag_errorf(WSAG_ERR_SYSTEM, "cannot read the limits of job %s", record->id);
    take_totals(&note, order);
    /* First, so that a supervisor who finds its job killed knows the limit that it passed. */
    WSAG_TRY(wsag_record_write_note(record, &note));
    if (limit_group(&note) || errno == ENOENT || errno == ENODEV) /* as when it has just ended */
        return NULL;
    if (errno != EBUSY)
        return wsag_error_system(errno, "cannot change the cgroup of job %s", record->id);
    note.overdrawn = true;
    return wsag_record_write_note(record, &note);
}

static bool lock_seats(const wsag_ration_t *ration, short type, off_t first, off_t count)
{
    struct flock range = {.l_type = type, .l_start = first, .l_len = count};
    return fcntl(ration->seats, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

/* Each CPU has a seat in each row, and a job takes the first free ones: it gets the CPUs with the
 * fewest jobs, and leaves them however its supervisor ends. */
static cpu_set_t take_seats(const wsag_ration_t *ration)
{
    cpu_set_t machine, taken;
    CPU_ZERO(&machine);
    CPU_ZERO(&taken);
    sched_getaffinity(0, sizeof machine, &machine);
    lock_seats(ration, F_UNLCK, 0, 0);
    int64_t wanted = ration->note.cpus;
    if (wanted >= CPU_COUNT(&machine))
        return machine;
    for (off_t seat = 0; wanted > 0; seat++) {
        size_t cpu = (size_t)(seat % CPU_SETSIZE);
        if (CPU_ISSET(cpu, &machine) && !CPU_ISSET(cpu, &taken) &&
            lock_seats(ration, F_WRLCK, seat, 1)) {
            CPU_SET(cpu, &taken);
            wanted--;
        }
    }
    return taken;
}

static wsag_confinement_t confinement_of(const wsag_ration_t *ration)
{
    wsag_confinement_t confinement = {
        .memory = has(ration, WSAG_CONTROL_MEMORY) ? 0 : ration->note.memory};
    if (ration->seats >= 0)
        confinement.cpus = take_seats(ration);
    return confinement;
}

static void read_note(wsag_ration_t *ration)
{
    wsag_note_t note;
    if (ration->record && wsag_record_read_note(&note, ration->record))
        ration->note = note;
}

wsag_confinement_t wsag_ration_begin(wsag_ration_t *ration)
{
    read_note(ration);
    ration->size_is_final = false;
    ration->cpu_time_before = wsag_cgroup_cpu_time(&ration->note.group);
    return confinement_of(ration);
}

bool wsag_ration_reload(wsag_confinement_t *confinement, wsag_ration_t *ration)
{
    struct signalfd_siginfo signal;
    (void)!read(ration->changes, &signal, sizeof signal);
    wsag_note_t before = ration->note;
    read_note(ration);
    if (ration->note.cpus == before.cpus && ration->note.memory == before.memory)
        return false;
    *confinement = confinement_of(ration);
    return confinement->memory || CPU_COUNT(&confinement->cpus);
}

static const char *too_much_memory(const wsag_ration_t *ration, apr_pool_t *pool)
{
    return apr_psprintf(pool, "killed for passing its memory limit of %s",
                        wsag_size_format(ration->note.memory, pool));
}

/* The kernel also kills when the whole machine runs short, which is not the job's overrun. */
static bool was_killed_for_memory(const wsag_ration_t *ration)
{
    const wsag_note_t *note = &ration->note;
    if (!note->memory || wsag_cgroup_memory_kills(&note->group) <= 0)
        return false;
    int64_t peak = wsag_cgroup_peak_memory(&note->group);
    return peak < 0 || peak >= note->memory - note->memory / 8;
}

static void ask_meter(wsag_ration_t *ration)
{
    ration->asked = wsag_process_uptime();
    wsag_send(ration->meter, "", 1);
}

const char *wsag_ration_sample(wsag_ration_t *ration, apr_pool_t *pool)
{
    const wsag_note_t *note = &ration->note;
    if (ration->meter >= 0 && !ration->asked && wsag_process_uptime() >= ration->next_reading)
        ask_meter(ration);
    wsag_job_usage_t now = {0};
    if (!has(ration, WSAG_CONTROL_CPU_TIME) || wsag_cgroup_peak_memory(&note->group) < 0)
        wsag_process_sample(&now, WRAPPERS);
    ration->sampled.cpu_time = WSAG_MAX(ration->sampled.cpu_time, now.cpu_time);
    ration->sampled.peak_memory = WSAG_MAX(ration->sampled.peak_memory, now.peak_memory);
    bool over = has(ration, WSAG_CONTROL_MEMORY) ? note->overdrawn || was_killed_for_memory(ration)
                                                 : note->memory && now.peak_memory > note->memory &&
                                                       wsag_process_weigh(WRAPPERS) > note->memory;
    return over ? too_much_memory(ration, pool) : NULL;
}

static int64_t storage_limit(const wsag_ration_t *ration)
{
    wsag_note_t shared = {.storage = ration->sandbox_storage};
    if (!ration->sandbox)
        return ration->note.storage ? ration->note.storage : ration->default_storage;
    wsag_record_read_note(&shared, ration->sandbox);
    return ration->note.storage + (shared.storage ? shared.storage : ration->default_storage);
}

/* It counts from the last reading with room, since a job may end by itself before it is stopped.
 * What the workspace held at the start has cost the disk nothing since. */
static bool crowds_disk(wsag_ration_t *ration)
{
    int64_t room = wsag_tree_room(ration->record->file);
    if (room >= 0)
        ration->size_with_room = ration->size;
    return room < 0 && ration->size - ration->size_with_room > HARMLESS_GROWTH &&
           ration->room_at_start > room + HARMLESS_GROWTH;
}

const char *wsag_ration_read_meter(wsag_ration_t *ration, apr_pool_t *pool)
{
    int64_t size, limit = storage_limit(ration);
    if (!wsag_receive(ration->meter, &size, sizeof size))
        return "its workspace could not be measured";
    apr_interval_time_t now = wsag_process_uptime();
    ration->next_reading = now + METER_REST * (now - ration->asked);
    ration->asked = 0;
    ration->size = size;
    if (size > limit)
        return apr_psprintf(
            pool, "its workspace passed its storage of %s%s", wsag_size_format(limit, pool),
            ration->note.storage || ration->sandbox ? ""
                                                    : ", which is what a job gets that books none");
    return crowds_disk(ration) ? "it took more room while the site's disk was nearly full" : NULL;
}

static bool await_meter(const wsag_ration_t *ration, int milliseconds)
{
    return poll(&(struct pollfd){ration->meter, POLLIN, 0}, 1, milliseconds) > 0;
}

static const char *read_meter_afresh(wsag_ration_t *ration, apr_pool_t *pool)
{
    if (ration->meter < 0 || (ration->asked && !await_meter(ration, LAST_READING_MILLISECONDS)))
        return NULL;
    if (ration->asked) /* that reading began while the job still ran */
        wsag_ration_read_meter(ration, pool);
    ask_meter(ration);
    ration->size_is_final = await_meter(ration, LAST_READING_MILLISECONDS);
    return ration->size_is_final ? wsag_ration_read_meter(ration, pool) : NULL;
}

const char *wsag_ration_verdict(wsag_ration_t *ration, apr_pool_t *pool)
{
    read_note(ration);
    return was_killed_for_memory(ration) ? too_much_memory(ration, pool)
                                         : read_meter_afresh(ration, pool);
}

bool wsag_ration_reclaim(wsag_ration_t *ration, apr_pool_t *pool)
{
    if (ration->meter < 0)
        return false;
    if (!ration->size_is_final)
        read_meter_afresh(ration, pool);
    int64_t room = wsag_tree_room(ration->record->file);
    if (room >= 0 && ration->size == WSAG_TREE_UNMEASURABLE)
        return false;
    /* A sandbox holds what other jobs have made, when there may have been room for it. */
    bool is_to_blame =
        ration->size - storage_limit(ration) > WSAG_MAX(room, 0) ||
        (room < 0 && !ration->sandbox && ration->size > WSAG_MAX(ration->room_at_start, 0));
    return is_to_blame && !ration->asked &&
           wsag_send(ration->meter, &(char){WSAG_METER_EMPTY}, 1) &&
           await_meter(ration, EMPTYING_MILLISECONDS);
}

wsag_job_usage_t wsag_ration_usage(const wsag_ration_t *ration, const wsag_report_t *report)
{
    apr_interval_time_t cpu_time = wsag_cgroup_cpu_time(&ration->note.group);
    int64_t peak = wsag_cgroup_peak_memory(&ration->note.group);
    return (wsag_job_usage_t){
        .cpu_time = cpu_time >= 0 ? cpu_time - ration->cpu_time_before
                                  : WSAG_MAX(ration->sampled.cpu_time, report->cpu_time),
        .peak_memory =
            peak >= 0 ? peak : WSAG_MAX(ration->sampled.peak_memory, report->largest_process)};
}
