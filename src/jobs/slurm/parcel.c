#include "jobs/slurm/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "jobs/workspace.h"

/* The order as it is sent, then the stager's authority and prefixes, each ending in a zero byte. */
#define ORDER_FILE "order"
#define WALL_TIME_FILE "wall-time"

/* The folder stays root's, so the account can change what a file holds but not what it is. */
static wsag_error_t *make_file(const wsag_job_record_t *record, const wsag_runner_t *runner,
                               const wsag_unix_account_t *account, const char *name,
                               const wsag_text_t *content)
{
    mode_t mode = S_IRUSR | S_IWUSR | (content ? 0 : S_IRGRP);
    int file = openat(record->folder, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (file >= 0)
        errno = ENOSPC; /* what a short write means */
    bool made =
        file >= 0 &&
        (!content || (write(file, content->data, content->size) == (ssize_t)content->size &&
                      ftruncate(file, (off_t)content->size) == 0 && fdatasync(file) == 0)) &&
        (!runner->accounts.privileged || fchown(file, account->uid, (gid_t)-1) == 0);
    wsag_error_t *err =
        made ? NULL : wsag_error_system(errno, "cannot make jobs/%s/%s", record->id, name);
    close(file);
    return err;
}

static const wsag_text_t *pack(const wsag_runner_t *runner, const wsag_order_t *order,
                               apr_pool_t *pool)
{
    wsag_order_t limited = *order;
    limited.head.output_limit = runner->output_limit;
    limited.head.storage = wsag_workspace_limit(runner, order);
    size_t size;
    char *packed = wsag_order_pack(&size, &limited);
    if (!packed)
        abort();
    wsag_text_t *text = wsag_text_make(size, pool);
    wsag_text_add_bytes(text, packed, size);
    free(packed);
    wsag_order_t staging = wsag_staging_order(&runner->staging, order, 0, pool);
    for (uint32_t i = 0; order->head.transfer_count && i < staging.head.argument_count; i++)
        wsag_text_add_bytes(text, staging.arguments[i], strlen(staging.arguments[i]) + 1);
    return text;
}

wsag_error_t *wsag_parcel_make(const wsag_job_record_t *record, const wsag_runner_t *runner,
                               const wsag_unix_account_t *account, const wsag_order_t *order,
                               apr_pool_t *scratch_pool)
{
    WSAG_TRY(make_file(record, runner, account, ORDER_FILE, pack(runner, order, scratch_pool)));
    /* There from the start, so that no node remembers it as missing. */
    WSAG_TRY(wsag_parcel_set_wall_time(record, order->head.wall_time));
    WSAG_TRY(make_file(record, runner, account, WSAG_PARCEL_REPORT, NULL));
    for (size_t i = 0; i < WSAG_COUNT(wsag_stream_files); i++)
        WSAG_TRY(make_file(record, runner, account, wsag_stream_files[i], NULL));
    int workspace;
    WSAG_TRY(wsag_workspace_make(&workspace, record->folder, WSAG_WORKSPACE_OWN, account, runner));
    close(workspace);
    struct stat jobs;
    if (fstat(runner->jobs, &jobs) < 0 || fchmod(record->folder, jobs.st_mode & ALLPERMS) < 0)
        return wsag_error_system(errno, "cannot open jobs/%s to its account", record->id);
    return NULL;
}

wsag_error_t *wsag_parcel_open(wsag_order_t *order, wsag_staging_rules_t *staging, apr_pool_t *pool)
{
    FILE *file = fopen(ORDER_FILE, "re");
    if (!file)
        return wsag_error_system(errno, "cannot read the job's order");
    bool understood = wsag_order_receive(order, fileno(file));
    *staging = (wsag_staging_rules_t){.targets = apr_array_make(pool, 8, sizeof(const char *))};
    char *string = NULL;
    for (size_t room = 0; getdelim(&string, &room, '\0', file) > 0;) {
        if (staging->authority)
            APR_ARRAY_PUSH(staging->targets, const char *) = apr_pstrdup(pool, string);
        else
            staging->authority = apr_pstrdup(pool, string);
    }
    free(string);
    fclose(file);
    return understood ? NULL : wsag_errorf(WSAG_ERR_INVALID, "the job's order is damaged");
}

wsag_error_t *wsag_parcel_report(wsag_job_outcome_t *report, const wsag_job_record_t *record)
{
    *report = (wsag_job_outcome_t){0};
    /* Its owner could hold up a reader with a lease, or keep it out with the file's mode. */
    int file = openat(record->folder, WSAG_PARCEL_REPORT, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 && (errno == ENOENT || errno == EACCES || errno == EWOULDBLOCK))
        return NULL;
    ssize_t size = file < 0 ? -1 : read(file, report, sizeof *report);
    wsag_error_t *err =
        size < 0 ? wsag_error_system(errno, "cannot read jobs/%s/" WSAG_PARCEL_REPORT, record->id)
                 : NULL;
    close(file);
    if (size != sizeof *report)
        *report = (wsag_job_outcome_t){0};
    return err;
}

wsag_error_t *wsag_parcel_set_wall_time(const wsag_job_record_t *record,
                                        apr_interval_time_t wall_time)
{
    const mode_t mode = S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH;
    int file =
        openat(record->folder, WALL_TIME_FILE, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (file >= 0)
        errno = ENOSPC; /* what a short write means */
    bool written = file >= 0 && fchmod(file, mode) == 0 &&
                   write(file, &wall_time, sizeof wall_time) == sizeof wall_time &&
                   fdatasync(file) == 0;
    wsag_error_t *err =
        written ? NULL
                : wsag_error_system(errno, "cannot write jobs/%s/" WALL_TIME_FILE, record->id);
    close(file);
    return err;
}

/* Opened each time, since only that makes a network file system look for a change. */
apr_interval_time_t wsag_parcel_wall_time(void)
{
    apr_interval_time_t wall_time;
    int file = open(WALL_TIME_FILE, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    bool whole = read(file, &wall_time, sizeof wall_time) == sizeof wall_time;
    close(file);
    return whole ? wall_time : 0;
}

void wsag_parcel_remove(const wsag_job_record_t *record)
{
    unlinkat(record->folder, ORDER_FILE, 0);
    unlinkat(record->folder, WALL_TIME_FILE, 0);
    unlinkat(record->folder, WSAG_PARCEL_REPORT, 0);
}
