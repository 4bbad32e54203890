#include "client/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <apr_hash.h>
#include <apr_lib.h>

#include "base/random.h"
#include "client/ids.h"

enum {
    PIECE = 256 * 1024
};

/* What a file that is uploaded is called in the workspace. */
static const char *upload_name(const wsag_file_t *file)
{
    return file->name ? file->name : apr_filepath_name_get(file->place);
}

static wsag_error_t *check_upload(struct stat *status, const wsag_file_t *file, apr_pool_t *pool)
{
    if (stat(file->place, status) < 0 || access(file->place, R_OK) < 0)
        return wsag_error_system(errno, "cannot read %s", file->place);
    if (S_ISDIR(status->st_mode))
        return wsag_errorf(WSAG_ERR_INVALID, "%s is a folder; pack it into one file", file->place);
    return wsag_call_check_text(upload_name(file), "the file's name", pool);
}

wsag_error_t *wsag_uploads_check(int64_t *bytes, const wsag_file_t *uploads,
                                 apr_pool_t *scratch_pool)
{
    apr_hash_t *places = apr_hash_make(scratch_pool);
    *bytes = 0;
    for (const wsag_file_t *file = uploads; file && file->place; file++) {
        struct stat status;
        WSAG_TRY(check_upload(&status, file, scratch_pool));
        *bytes += status.st_size;
        const char *name = upload_name(file);
        const char *rival = apr_hash_get(places, name, APR_HASH_KEY_STRING);
        if (rival && !wsag_same(rival, file->place))
            return wsag_errorf(WSAG_ERR_INVALID, "%s and %s would both arrive as %s", rival,
                               file->place, name);
        apr_hash_set(places, name, APR_HASH_KEY_STRING, file->place);
    }
    return NULL;
}

/* One file on its way. Each piece is a call of its own, so a large file takes no more memory. */
typedef struct transfer_t {
    wsag_client_call_t call;
    const char *name;
    const char *place;
    FILE *file;
    int64_t offset;
    apr_pool_t *pool;
} transfer_t;

static wsag_client_call_t next_call(const transfer_t *transfer)
{
    wsag_connection_begin(transfer->call.client, NULL);
    return transfer->call;
}

static wsag_error_t *carry_out(wsag_error_t *(*move)(transfer_t *), wsag_client_t *client,
                               const char *agreement, const char *name, const char *place)
{
    transfer_t transfer = {
        .call = {.client = client, .repeat = WSAG_REPEATABLE}, .name = name, .place = place};
    WSAG_TRY(wsag_id_begin_on(&transfer.call, agreement, NULL));
    WSAG_TRY(wsag_call_check_text(name, "the file's name", client->scratch_pool));
    transfer.pool = wsag_pool_create(client->pool);
    transfer.call.service = apr_pstrdup(transfer.pool, transfer.call.service);
    wsag_error_t *err = move(&transfer);
    if (transfer.file)
        fclose(transfer.file);
    apr_pool_destroy(transfer.pool);
    return err;
}

static wsag_error_t *upload(transfer_t *transfer)
{
    struct stat status;
    WSAG_TRY(
        check_upload(&status, &(wsag_file_t){transfer->place, transfer->name}, transfer->pool));
    if (!(transfer->file = fopen(transfer->place, "re")))
        return wsag_error_system(errno, "cannot read %s", transfer->place);
    bool executable = status.st_mode & S_IXUSR;
    unsigned char *piece = apr_palloc(transfer->pool, PIECE);
    for (size_t size = PIECE; size == PIECE; transfer->offset += (int64_t)size) {
        size = fread(piece, 1, PIECE, transfer->file);
        if (ferror(transfer->file))
            return wsag_error_system(errno, "cannot read %s", transfer->place);
        wsag_client_call_t call = next_call(transfer);
        if (size < PIECE && transfer->offset) /* the draft that it adds to is gone afterwards */
            call.repeat = WSAG_ONCE;
        struct _site__WriteFile request = {.Path = (char *)transfer->name,
                                           .Offset = transfer->offset,
                                           .Executable = &(enum xsd__boolean){executable},
                                           .More = &(enum xsd__boolean){size == PIECE},
                                           .Data = {.__ptr = piece, .__size = (int)size}};
        struct _site__WriteFileResponse reply;
        WSAG_TRY(wsag_error_wrapf(WSAG_CALL(&call, WriteFile, &request, &reply), "cannot upload %s",
                                  transfer->place));
    }
    return NULL;
}

wsag_error_t *wsag_client_upload(wsag_client_t *client, const char *agreement,
                                 const wsag_file_t *file)
{
    return carry_out(upload, client, agreement, upload_name(file), file->place);
}

static wsag_error_t *cannot_write(const transfer_t *transfer)
{
    return wsag_error_system(errno, "cannot write %s", transfer->place);
}

static wsag_error_t *receive(transfer_t *transfer)
{
    for (size_t size = 1; size; transfer->offset += (int64_t)size) {
        wsag_client_call_t call = next_call(transfer);
        struct _site__ReadFile request = {(char *)transfer->name, transfer->offset};
        struct _site__ReadFileResponse reply = {0};
        WSAG_TRY(wsag_error_wrapf(WSAG_CALL(&call, ReadFile, &request, &reply),
                                  "cannot download %s", transfer->name));
        size = (size_t)reply.Data.__size;
        if (size && fwrite(reply.Data.__ptr, size, 1, transfer->file) != 1)
            return cannot_write(transfer);
    }
    return fflush(transfer->file) ? cannot_write(transfer) : NULL;
}

/* `old` is the file that is there now, or NULL. */
static wsag_error_t *replace(transfer_t *transfer, const char *path, const struct stat *old)
{
    int folder = (int)(apr_filepath_name_get(path) - path);
    const char *partial = apr_psprintf(transfer->pool, "%.*s.wsag-%s", folder, path,
                                       wsag_random_hex(8, transfer->pool));
    if (!(transfer->file = fopen(partial, "wxe")))
        return cannot_write(transfer);
    int descriptor = fileno(transfer->file);
    wsag_error_t *err = old && fchmod(descriptor, old->st_mode & ACCESSPERMS) < 0
                            ? cannot_write(transfer)
                            : receive(transfer);
    if (!err && (fsync(descriptor) < 0 || rename(partial, path) < 0))
        err = cannot_write(transfer);
    if (err)
        unlink(partial);
    return err;
}

static wsag_error_t *download(transfer_t *transfer)
{
    struct stat old;
    if (stat(transfer->place, &old) == 0 && S_ISDIR(old.st_mode))
        transfer->place = apr_pstrcat(transfer->pool, transfer->place, "/",
                                      apr_filepath_name_get(transfer->name), NULL);
    if (stat(transfer->place, &old) < 0)
        return replace(transfer, transfer->place, NULL);
    if (!S_ISREG(old.st_mode)) { /* a pipe or a device takes the bytes, and stays what it is */
        transfer->file = fopen(transfer->place, "we");
        return transfer->file ? receive(transfer) : cannot_write(transfer);
    }
    char target[PATH_MAX];
    return realpath(transfer->place, target) ? replace(transfer, target, &old)
                                             : cannot_write(transfer);
}

wsag_error_t *wsag_client_download(wsag_client_t *client, const char *agreement,
                                   const wsag_file_t *file)
{
    if (!file->name)
        return wsag_errorf(WSAG_ERR_INVALID, "the file to download has no name");
    return carry_out(download, client, agreement, file->name, file->place);
}
