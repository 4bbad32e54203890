#include "daemon/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/order.h"
#include "jobs/process.h"

enum {
    LARGEST_FILE = 1024 * 1024,
    DOOR = 3
};

/* Its bytes follow: the file's, or those of a message. */
typedef struct parcel_t {
    size_t failed;
    size_t size;
} parcel_t;

static wsag_error_t *read_here(wsag_text_t **content, wsag_site_file_t file, apr_pool_t *pool)
{
    static const char *const names[] = {WSAG_FILE_CONFIG, WSAG_FILE_CERTIFICATE, WSAG_FILE_KEY,
                                        WSAG_FILE_ADMIN_TOKEN};
    if (file < WSAG_COUNT(names))
        return wsag_file_read(content, names[file], LARGEST_FILE, pool);
    wsag_config_t *config;
    WSAG_TRY(wsag_config_read(&config, ".", pool));
    return config->strategy_rules
               ? wsag_file_read(content, config->strategy_rules, LARGEST_FILE, pool)
               : wsag_errorf(WSAG_ERR_INVALID, WSAG_FILE_CONFIG " changed while it was being read");
}

static _Noreturn void serve(int door)
{
    int kept[] = {-1, -1, -1, [DOOR] = door};
    prctl(PR_SET_NAME, "wsag-reader");
    setsid();
    bool open = wsag_process_keep_only(kept, WSAG_COUNT(kept));
    apr_pool_t *pool = wsag_pool_create(NULL);
    for (wsag_site_file_t file; open && wsag_receive(DOOR, &file, sizeof file);) {
        wsag_text_t *content = wsag_text_make(0, pool);
        wsag_error_t *err = read_here(&content, file, pool);
        parcel_t parcel = {err != NULL, err ? strlen(err->message) : content->size};
        open = wsag_send(DOOR, &parcel, sizeof parcel) &&
               wsag_send(DOOR, err ? err->message : content->data, parcel.size);
        wsag_error_clear(err);
        apr_pool_clear(pool);
    }
    _exit(EXIT_SUCCESS);
}

static bool may_write(wsag_daemon_account_t account, const char *path)
{
    struct stat status;
    return stat(path, &status) || status.st_uid == account.uid || status.st_mode & S_IWOTH ||
           (status.st_gid == account.gid && status.st_mode & S_IWGRP);
}

wsag_error_t *wsag_reader_start(int *reader, wsag_daemon_account_t daemon)
{
    *reader = WSAG_NO_READER;
    /* Whoever can write these could have root read any file. */
    if (geteuid() != 0 || may_write(daemon, ".") || may_write(daemon, WSAG_FILE_CONFIG))
        return NULL;
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    if (child < 0)
        return wsag_error_system(errno, "cannot start the reader of the site's files");
    if (child == 0)
        serve(ends[1]);
    close(ends[1]);
    *reader = ends[0];
    return NULL;
}

wsag_error_t *wsag_reader_fetch(wsag_text_t **content, int reader, wsag_site_file_t file,
                                apr_pool_t *pool)
{
    if (reader == WSAG_NO_READER)
        return read_here(content, file, pool);
    parcel_t parcel;
    bool asked =
        wsag_send(reader, &file, sizeof file) && wsag_receive(reader, &parcel, sizeof parcel);
    char *bytes = asked ? apr_pcalloc(pool, parcel.size + 1) : NULL;
    if (!asked || !wsag_receive(reader, bytes, parcel.size))
        return wsag_errorf(WSAG_ERR_SYSTEM, "the process wsag-reader has ended; restart wsagd");
    *content = wsag_text_make(parcel.size, pool);
    wsag_text_add_bytes(*content, bytes, parcel.size);
    return parcel.failed ? wsag_errorf(WSAG_ERR_SYSTEM, "%s", bytes) : NULL;
}
