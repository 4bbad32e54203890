#include "jobs/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/size.h"
#include "base/text.h"
#include "jobs/tree.h"

#define SHARED "shared"
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

wsag_error_t *wsag_workspace_make(int *workspace, int parent, const char *name,
                                  const wsag_unix_account_t *account, const wsag_runner_t *runner)
{
    if (mkdirat(parent, name, S_IRWXU) < 0 && errno != EEXIST)
        return wsag_error_system(errno, "cannot make a workspace");
    /* An earlier job may have taken away the right to enter it. */
    if (fchmodat(parent, name, S_IRWXU, 0) < 0 ||
        (*workspace = openat(parent, name, FOLDER_FLAGS)) < 0 ||
        !wsag_accounts_give(&runner->accounts, account, *workspace))
        return wsag_error_system(errno, "cannot hand over a workspace");
    return NULL;
}

wsag_error_t *wsag_workspace_open(int *workspace, wsag_job_record_t *record, bool make,
                                  const wsag_unix_account_t *account, const wsag_runner_t *runner,
                                  const wsag_order_t *order)
{
    bool shared = wsag_order_has(order, WSAG_FIELD_SANDBOX);
    const char *name = shared ? SHARED : WSAG_WORKSPACE_OWN;
    WSAG_TRY(wsag_record_open(record, runner->jobs,
                              order->fields[shared ? WSAG_FIELD_SANDBOX : WSAG_FIELD_ID]));
    if (record->retired || (shared && record->outcome.phase != WSAG_JOB_WAITING))
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "the workspace of %s %s has been removed",
                           shared ? "sandbox" : "job", record->id);
    if (make)
        WSAG_TRY(wsag_workspace_make(workspace, record->folder, name, account, runner));
    else if ((*workspace = openat(record->folder, name, FOLDER_FLAGS)) < 0)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "the workspace holds no files");
    return wsag_record_use(record);
}

wsag_error_t *wsag_workspace_preserve(const wsag_job_record_t *record, apr_time_t end)
{
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {.tv_sec = apr_time_sec(WSAG_MAX(end, apr_time_now()))}};
    if (record->outcome.phase == WSAG_JOB_WAITING &&
        (futimens(record->file, times) < 0 || fsync(record->file) < 0 ||
         fsync(record->folder) < 0 || fsync(record->jobs) < 0))
        return wsag_error_system(errno, "cannot write jobs/%s", record->id);
    return NULL;
}

int64_t wsag_workspace_limit(const wsag_runner_t *runner, const wsag_order_t *order)
{
    const wsag_order_head_t *head = &order->head;
    if (!wsag_order_has(order, WSAG_FIELD_SANDBOX))
        return head->storage ? head->storage : runner->default_storage;
    return head->storage +
           (head->sandbox_storage ? head->sandbox_storage : runner->default_storage);
}

wsag_error_t *wsag_workspace_check_room(int workspace, const wsag_order_t *order, apr_pool_t *pool)
{
    const wsag_order_head_t *head = &order->head;
    int64_t booked =
        head->storage + (wsag_order_has(order, WSAG_FIELD_SANDBOX) ? head->sandbox_storage : 0);
    int64_t room = WSAG_MAX(0, wsag_tree_room(workspace));
    if (booked <= room || booked - wsag_tree_size(workspace) <= room)
        return NULL;
    return wsag_error_system(ENOSPC, "the job has booked %s of storage, and jobs/ has room for %s",
                             wsag_size_format(booked, pool), wsag_size_format(room, pool));
}

static bool is_sandbox(const wsag_job_record_t *record)
{
    return faccessat(record->folder, SHARED, F_OK, 0) == 0;
}

wsag_error_t *wsag_workspace_release(const wsag_runner_t *runner, const char *id)
{
    wsag_job_record_t record;
    WSAG_TRY(wsag_record_open(&record, runner->jobs, id));
    if (record.supervisor || (is_sandbox(&record) && !wsag_record_seize(&record)))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "a job still runs in %s", id);
    if (record.outcome.phase == WSAG_JOB_WAITING) {
        wsag_outcome_end(&record.outcome, WSAG_JOB_CANCELLED, -1, "released");
        WSAG_TRY(wsag_record_end(&record));
    }
    if (!wsag_tree_remove(record.folder, SHARED) || fsync(record.folder) < 0)
        return wsag_error_system(errno, "cannot remove jobs/%s/" SHARED, id);
    return NULL;
}

/* A waiting job's record bears the time by which it should have ended. */
static bool is_old(const wsag_runner_t *runner, const char *id)
{
    char path[NAME_MAX + sizeof "/" WSAG_RECORD_FILE];
    struct stat status;
    apr_snprintf(path, sizeof path, "%s/" WSAG_RECORD_FILE, id);
    if (fstatat(runner->jobs, path, &status, 0) < 0 && fstatat(runner->jobs, id, &status, 0) < 0)
        return false;
    return status.st_mtime < apr_time_sec(apr_time_now() - runner->keep);
}

static DIR *list(int folder)
{
    int copy = openat(folder, ".", FOLDER_FLAGS);
    return copy < 0 ? NULL : fdopendir(copy);
}

static bool remove_contents(const wsag_job_record_t *record)
{
    static const char *const spared[] = {".", "..", WSAG_RECORD_FILE};
    DIR *folder = list(record->folder);
    if (!folder)
        return false;
    bool removed = true;
    for (const struct dirent *entry; removed && (entry = readdir(folder));)
        removed = wsag_name_index(entry->d_name, spared, WSAG_COUNT(spared)) >= 0 ||
                  wsag_tree_remove(record->folder, entry->d_name);
    closedir(folder);
    return removed;
}

static wsag_error_t *expire(wsag_job_record_t *record, const wsag_runner_t *runner, const char *id)
{
    WSAG_TRY(wsag_record_open(record, runner->jobs, id));
    wsag_job_phase_t phase = record->outcome.phase;
    bool live = phase == WSAG_JOB_RUNNING || (phase == WSAG_JOB_WAITING && is_sandbox(record));
    if (live || !(record->retired || is_old(runner, id)) || !wsag_record_seize(record) ||
        !remove_contents(record))
        return NULL;
    return wsag_record_retire(record);
}

void wsag_workspace_sweep(const wsag_runner_t *runner)
{
    DIR *jobs = list(runner->jobs);
    if (!jobs)
        return;
    for (const struct dirent *entry; (entry = readdir(jobs));) {
        if (!is_old(runner, entry->d_name))
            continue;
        wsag_job_record_t record;
        wsag_error_clear(expire(&record, runner, entry->d_name));
        wsag_record_close(&record);
    }
    closedir(jobs);
}
