#include "jobs/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAST "past"

enum {
    LONGEST_ID = 64,
    SECTOR = 512,
};

/* The bytes of the record that are locked. */
typedef enum lock_t {
    GUARD,
    LIFE,
    USE,
    TURN
} lock_t;

_Static_assert(sizeof(wsag_job_outcome_t) <= SECTOR, "a record is written in one piece");

const char *const wsag_stream_files[] = {
    [WSAG_STREAM_OUTPUT] = "stdout",
    [WSAG_STREAM_ERROR] = "stderr",
};

static wsag_error_t *failed(const wsag_job_record_t *record, const char *action)
{
    return wsag_error_system(errno, "cannot %s jobs/%s/" WSAG_RECORD_FILE, action, record->id);
}

static bool lock(const wsag_job_record_t *record, int command, short type, lock_t which)
{
    struct flock range = {.l_type = type, .l_start = which, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(record->file, command, &range)) == 0;
}

/* The life is a classic lock: it names its holder, and the holder's children do not inherit it. */
static wsag_error_t *read_life(wsag_job_record_t *record)
{
    struct flock range = {.l_type = F_RDLCK, .l_start = LIFE, .l_len = 1};
    if (fcntl(record->file, F_GETLK, &range) < 0)
        return failed(record, "test the lock of");
    record->supervisor = range.l_type == F_UNLCK ? 0 : range.l_pid > 0 ? range.l_pid : -1;
    return NULL;
}

static wsag_error_t *load(wsag_job_record_t *record, short guard)
{
    wsag_job_outcome_t *outcome = &record->outcome;
    if (!lock(record, F_OFD_SETLKW, guard, GUARD))
        return failed(record, "lock");
    ssize_t size = pread(record->file, outcome, sizeof *outcome, 0);
    if (size < 0)
        return failed(record, "read");
    /* A damaged record may be that of a job which ran, so it must not read as waiting. */
    if ((size > 0 && size != sizeof *outcome) || (uint32_t)outcome->phase >= WSAG_JOB_PHASE_COUNT)
        *outcome = (wsag_job_outcome_t){.phase = WSAG_JOB_RUNNING};
    if (outcome->phase <= WSAG_JOB_RUNNING)
        outcome->exit_code = -1;
    outcome->detail[sizeof outcome->detail - 1] = '\0';
    return read_life(record);
}

/* What cannot be made durable is taken back, so that nobody acts on it. */
static wsag_error_t *save(const wsag_job_record_t *record)
{
    const ssize_t size = sizeof record->outcome;
    wsag_job_outcome_t before = {0};
    if (pread(record->file, &before, size, 0) < 0)
        return failed(record, "read");
    bool first = before.phase == WSAG_JOB_WAITING;
    errno = ENOSPC; /* what a short write means */
    if (pwrite(record->file, &record->outcome, size, 0) == size && fdatasync(record->file) == 0 &&
        (!first || (fsync(record->folder) == 0 && fsync(record->jobs) == 0)))
        return NULL;
    wsag_error_t *err = failed(record, "write");
    (void)!(first ? ftruncate(record->file, 0) : pwrite(record->file, &before, size, 0));
    return err;
}

wsag_error_t *wsag_record_check_id(const char *id)
{
    size_t size = strspn(id, "0123456789abcdef");
    if (size == 0 || size > LONGEST_ID || id[size])
        return wsag_errorf(WSAG_ERR_INVALID, "a job's id is 1 to %d lower-case hexadecimal digits",
                           LONGEST_ID);
    return NULL;
}

wsag_error_t *wsag_record_open_file(int *file, int jobs, const char *id, const char *name)
{
    char path[2 * LONGEST_ID];
    *file = -1;
    WSAG_TRY(wsag_record_check_id(id));
    snprintf(path, sizeof path, "%s/%s", id, name);
    /* Where a job owns the file, it could otherwise hold us up with a lease. */
    *file = openat(jobs, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (*file < 0 && errno != ENOENT)
        return wsag_error_system(errno, "cannot read jobs/%s", path);
    return NULL;
}

/* Comes after the folder's record, which goes only once this one is there. */
static wsag_error_t *consult_past(wsag_job_record_t *record)
{
    if (record->outcome.phase != WSAG_JOB_WAITING)
        return NULL;
    char path[2 * LONGEST_ID];
    snprintf(path, sizeof path, PAST "/%s", record->id);
    int file = openat(record->jobs, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? NULL : wsag_error_system(errno, "cannot read jobs/%s", path);
    wsag_job_record_t past = {.id = record->id, .file = file};
    wsag_error_t *err = load(&past, F_RDLCK);
    close(file);
    record->outcome = past.outcome;
    record->retired = true;
    if (past.outcome.phase <= WSAG_JOB_RUNNING)
        wsag_outcome_end(&record->outcome, WSAG_JOB_LOST, -1, "its record is damaged");
    return err;
}

wsag_error_t *wsag_record_look(wsag_job_record_t *record, int jobs, const char *id)
{
    *record = (wsag_job_record_t){.id = id, .jobs = jobs, .folder = -1, .outcome.exit_code = -1};
    WSAG_TRY(wsag_record_open_file(&record->file, jobs, id, WSAG_RECORD_FILE));
    if (record->file < 0)
        return consult_past(record);
    WSAG_TRY(load(record, F_RDLCK));
    /* Its writer may have been killed between writing and syncing. */
    if (record->outcome.phase > WSAG_JOB_RUNNING && !record->outcome.synced &&
        fdatasync(record->file) < 0)
        return failed(record, "sync");
    return consult_past(record);
}

void wsag_record_close(wsag_job_record_t *record)
{
    if (record->file >= 0)
        close(record->file);
    if (record->folder >= 0)
        close(record->folder);
    record->file = record->folder = -1;
}

wsag_error_t *wsag_record_open(wsag_job_record_t *record, int jobs, const char *id)
{
    *record = (wsag_job_record_t){.id = id, .jobs = jobs, .folder = -1, .file = -1};
    WSAG_TRY(wsag_record_check_id(id));
    if (mkdirat(jobs, id, S_IRWXU | S_IRGRP | S_IXGRP) < 0 && errno != EEXIST)
        return failed(record, "make the folder of");
    record->folder = openat(jobs, id, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (record->folder < 0)
        return failed(record, "open the folder of");
    record->file = openat(record->folder, WSAG_RECORD_FILE,
                          O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR | S_IRGRP);
    if (record->file < 0)
        return failed(record, "open");
    WSAG_TRY(load(record, F_WRLCK));
    struct stat status;
    if (fstat(record->file, &status) < 0 || status.st_nlink == 0)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "jobs/%s was being removed", id);
    return consult_past(record);
}

wsag_error_t *wsag_record_find_supervisor(int *pidfd, wsag_job_record_t *record)
{
    *pidfd = -1;
    if (!record->supervisor)
        return NULL;
    int found = (int)syscall(SYS_pidfd_open, record->supervisor, 0);
    int cause = errno;
    /* If the life is still held, the id had not passed to another process. */
    wsag_error_t *err = read_life(record);
    if (!err && record->supervisor && found < 0)
        err = wsag_error_system(cause, "cannot reach the supervisor of job %s", record->id);
    if (!err && record->supervisor)
        *pidfd = found;
    else if (found >= 0)
        close(found);
    return err;
}

static void release(const wsag_job_record_t *record, bool life_too)
{
    if (life_too)
        lock(record, F_SETLK, F_UNLCK, LIFE);
    lock(record, F_OFD_SETLK, F_UNLCK, GUARD);
}

wsag_error_t *wsag_record_start(wsag_job_record_t *record, apr_time_t at)
{
    if (!lock(record, F_SETLK, F_WRLCK, LIFE))
        return failed(record, "lock");
    record->outcome.phase = WSAG_JOB_RUNNING;
    record->outcome.started = at;
    wsag_error_t *err = save(record);
    release(record, err);
    return err;
}

wsag_error_t *wsag_record_end(wsag_job_record_t *record)
{
    if (!lock(record, F_OFD_SETLKW, F_WRLCK, GUARD))
        return failed(record, "lock");
    record->outcome.synced = false;
    wsag_error_t *err = save(record);
    record->outcome.synced = !err;
    if (!err)
        (void)!pwrite(record->file, &record->outcome, sizeof record->outcome, 0);
    release(record, !err);
    return err;
}

wsag_error_t *wsag_record_use(wsag_job_record_t *record)
{
    if (!lock(record, F_OFD_SETLK, F_RDLCK, USE))
        return failed(record, "lock");
    release(record, false);
    return NULL;
}

wsag_error_t *wsag_record_take_turn(wsag_job_record_t *record)
{
    return lock(record, F_OFD_SETLKW, F_WRLCK, TURN) ? NULL : failed(record, "lock");
}

bool wsag_record_seize(wsag_job_record_t *record)
{
    return lock(record, F_OFD_SETLK, F_WRLCK, USE);
}

static bool remember(const wsag_job_record_t *record)
{
    mkdirat(record->jobs, PAST, S_IRWXU | S_IRGRP | S_IXGRP);
    int past = openat(record->jobs, PAST, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (past < 0)
        return false;
    bool linked =
        (linkat(record->folder, WSAG_RECORD_FILE, past, record->id, 0) == 0 || errno == EEXIST) &&
        fsync(record->file) == 0 && fsync(past) == 0 && fsync(record->jobs) == 0;
    close(past);
    return linked;
}

wsag_error_t *wsag_record_retire(wsag_job_record_t *record)
{
    if ((record->outcome.phase != WSAG_JOB_WAITING && !remember(record)) ||
        unlinkat(record->folder, WSAG_RECORD_FILE, 0) < 0 ||
        unlinkat(record->jobs, record->id, AT_REMOVEDIR) < 0)
        return failed(record, "remove");
    return NULL;
}

bool wsag_record_read_note(wsag_note_t *note, const wsag_job_record_t *record)
{
    return pread(record->file, note, sizeof *note, SECTOR) == sizeof *note;
}

wsag_error_t *wsag_record_write_note(const wsag_job_record_t *record, const wsag_note_t *note)
{
    errno = ENOSPC; /* what a short write means */
    return pwrite(record->file, note, sizeof *note, SECTOR) == sizeof *note
               ? NULL
               : failed(record, "write");
}

void wsag_outcome_add(wsag_job_outcome_t *outcome, const char *format, ...)
{
    size_t used = strlen(outcome->detail);
    if (used)
        used += (size_t)apr_snprintf(outcome->detail + used, sizeof outcome->detail - used, "; ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->detail + used, sizeof outcome->detail - used, format, arguments);
    va_end(arguments);
}

void wsag_outcome_end(wsag_job_outcome_t *outcome, wsag_job_phase_t phase, int exit_code,
                      const char *format, ...)
{
    outcome->phase = phase;
    outcome->exit_code = exit_code;
    outcome->finished = apr_time_now();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->detail, sizeof outcome->detail, format, arguments);
    va_end(arguments);
}
