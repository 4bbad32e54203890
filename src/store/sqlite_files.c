/* SQLite's own VFS, with two changes: paths stay relative, and a commit's log is one write. */
#include "store/sqlite_files.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/base.h"

enum {
    LARGEST_WRITE = 128 * 1024 - 1 /* that SQLite's own VFS takes */
};

/* SQLite writes each page of the log with two system calls. Other connections learn of a commit
 * only after it has been synced, so until then its pages can be gathered here. */
typedef struct log_t {
    sqlite3_file file;
    sqlite3_file *real;
    char *gathered; /* NULL in a reader */
    sqlite3_int64 offset;
    int size;
} log_t;

static sqlite3_vfs *standard, ours;

static sqlite3_file *real(sqlite3_file *file)
{
    return ((log_t *)file)->real;
}

/* After a failure the pages stay: SQLite takes them for written, and where only a read has failed
 * it may undo one statement and go on to commit. */
static int flush(sqlite3_file *file)
{
    log_t *log = (log_t *)file;
    if (!log->size)
        return SQLITE_OK;
    int status = log->real->pMethods->xWrite(log->real, log->gathered, log->size, log->offset);
    if (!status)
        log->size = 0;
    return status;
}

static int write_log(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    log_t *log = (log_t *)file;
    bool continues = offset == log->offset + log->size && log->size + size <= LARGEST_WRITE;
    int status = continues ? SQLITE_OK : flush(file);
    if (status)
        return status;
    if (!log->gathered && !(log->gathered = malloc(LARGEST_WRITE)))
        return SQLITE_IOERR_NOMEM;
    if (!log->size)
        log->offset = offset;
    memcpy(log->gathered + log->size, bytes, (size_t)size);
    log->size += size;
    return SQLITE_OK;
}

static int read_log(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    int status = flush(file);
    return status ? status : real(file)->pMethods->xRead(real(file), bytes, size, offset);
}

static int truncate_log(sqlite3_file *file, sqlite3_int64 size)
{
    int status = flush(file);
    return status ? status : real(file)->pMethods->xTruncate(real(file), size);
}

static int sync_log(sqlite3_file *file, int flags)
{
    int status = flush(file);
    ((log_t *)file)->size = 0; /* a commit that has failed must not reach the disk later */
    return status ? status : real(file)->pMethods->xSync(real(file), flags);
}

static int measure_log(sqlite3_file *file, sqlite3_int64 *size)
{
    int status = flush(file);
    return status ? status : real(file)->pMethods->xFileSize(real(file), size);
}

/* What is still gathered belongs to no commit. */
static int close_log(sqlite3_file *file)
{
    free(((log_t *)file)->gathered);
    return real(file)->pMethods->xClose(real(file));
}

static int control_log(sqlite3_file *file, int operation, void *argument)
{
    return real(file)->pMethods->xFileControl(real(file), operation, argument);
}

static int sector_size(sqlite3_file *file)
{
    return real(file)->pMethods->xSectorSize(real(file));
}

static int characteristics(sqlite3_file *file)
{
    return real(file)->pMethods->xDeviceCharacteristics(real(file));
}

/* The log is never locked; the database's file is. */
static const sqlite3_io_methods log_methods = {
    .iVersion = 1,
    .xClose = close_log,
    .xRead = read_log,
    .xWrite = write_log,
    .xTruncate = truncate_log,
    .xSync = sync_log,
    .xFileSize = measure_log,
    .xFileControl = control_log,
    .xSectorSize = sector_size,
    .xDeviceCharacteristics = characteristics,
};

void wsag_sqlite_drop_unwritten(sqlite3 *connection)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &file);
    if (file && file->pMethods == &log_methods)
        ((log_t *)file)->size = 0;
}

static int open_file(WSAG_UNUSED sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *granted)
{
    if (!(flags & SQLITE_OPEN_WAL))
        return standard->xOpen(standard, path, file, flags, granted);
    log_t *log = (log_t *)file;
    *log = (log_t){.real = (sqlite3_file *)(log + 1)};
    int status = standard->xOpen(standard, path, log->real, flags, granted);
    file->pMethods = log->real->pMethods ? &log_methods : NULL;
    return status;
}

/* SQLite makes every path absolute, but a daemon that gave up root may not be able to traverse
 * the folders above its site. */
static int keep_path(WSAG_UNUSED sqlite3_vfs *vfs, const char *path, int room, char *kept)
{
    return (int)strlen(path) < room && apr_cpystrn(kept, path, (size_t)room) ? SQLITE_OK
                                                                             : SQLITE_CANTOPEN;
}

static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* its counters share one lock */
    standard = sqlite3_vfs_find(NULL);
    ours = *standard;
    ours.zName = "wsag";
    ours.szOsFile += sizeof(log_t);
    ours.xOpen = open_file;
    ours.xFullPathname = keep_path;
    sqlite3_vfs_register(&ours, 0);
}

const char *wsag_sqlite_files(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_library);
    return ours.zName;
}
