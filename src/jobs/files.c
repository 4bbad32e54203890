#include "jobs/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/random.h"
#include "base/size.h"
#include "base/text.h"
#include "jobs/adapter.h"
#include "jobs/tree.h"

enum {
    SHOWN_PATH = 200
};

static const char *shown(const wsag_file_piece_t *piece, apr_pool_t *pool)
{
    return wsag_printable(piece->path, SHOWN_PATH, pool);
}

/* Whatever a job can bring about is final, and not worth another try. */
static wsag_error_t *failed(const char *action, const wsag_file_piece_t *piece, apr_pool_t *pool)
{
    int cause = errno;
    bool ours = cause == EIO || cause == ENOSPC || cause == ENOMEM || cause == EMFILE ||
                cause == ENFILE || cause == EROFS;
    wsag_code_t code = ours                                ? WSAG_ERR_SYSTEM
                       : cause == ENOENT                   ? WSAG_ERR_NOT_FOUND
                       : cause == EXDEV || cause == EACCES ? WSAG_ERR_FORBIDDEN
                                                           : WSAG_ERR_INVALID;
    return wsag_errorf(code, "cannot %s '%s': %s", action, shown(piece, pool),
                       wsag_tree_strerror(cause));
}

static wsag_error_t *not_a_file(const wsag_file_piece_t *piece, apr_pool_t *pool)
{
    return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not an ordinary file", shown(piece, pool));
}

wsag_error_t *wsag_piece_check(const wsag_file_piece_t *piece, apr_pool_t *scratch_pool)
{
    const char *flaw = wsag_path_flaw(piece->path);
    if (flaw)
        return wsag_errorf(WSAG_ERR_INVALID, "the path '%s' %s; name a file in the workspace",
                           shown(piece, scratch_pool), flaw);
    if (piece->size > WSAG_LARGEST_PIECE)
        return wsag_errorf(WSAG_ERR_LIMIT, "at most %d bytes of a file go at once",
                           WSAG_LARGEST_PIECE);
    if (piece->offset < 0 || piece->offset > INT64_MAX / 4)
        return wsag_errorf(WSAG_ERR_INVALID, "no file has the offset %lld",
                           (long long)piece->offset);
    return NULL;
}

/* A draft's name follows from its file's, so the next try at an upload takes the place of the last.
 */
static const char *name_to_write(const wsag_file_piece_t *piece, const char *name, apr_pool_t *pool)
{
    return piece->flags & WSAG_PUT_DRAFT
               ? apr_psprintf(pool, ".wsag-%.16s", wsag_digest(name, strlen(name), pool))
               : name;
}

static wsag_error_t *check_room(const wsag_file_piece_t *piece, int workspace, int64_t used,
                                int64_t limit, apr_pool_t *pool)
{
    const char *name;
    struct stat old = {0};
    int parent = wsag_tree_open_parent(&name, workspace, piece->path, false);
    bool exists = parent >= 0 &&
                  fstatat(parent, name_to_write(piece, name, pool), &old, AT_SYMLINK_NOFOLLOW) == 0;
    wsag_error_t *err = exists || errno == ENOENT ? NULL : failed("write", piece, pool);
    if (parent >= 0)
        close(parent);
    WSAG_TRY(err);
    if (exists && !S_ISREG(old.st_mode) && (piece->offset || S_ISDIR(old.st_mode)))
        return not_a_file(piece, pool);
    if (piece->offset > old.st_size)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "'%s' has %lld bytes, so offset %lld would leave a gap",
                           shown(piece, pool), (long long)old.st_size, (long long)piece->offset);
    int64_t size = WSAG_MAX(piece->offset + (int64_t)piece->size, piece->offset ? old.st_size : 0);
    int64_t growth = WSAG_MAX(size, WSAG_TREE_LEAST_COST) - (exists ? wsag_tree_cost(&old) : 0);
    if (growth > 0 && used + growth > limit)
        return wsag_errorf(WSAG_ERR_LIMIT, "'%s' does not fit in the workspace's storage of %s",
                           shown(piece, pool), wsag_size_format(limit, pool));
    return NULL;
}

static bool write_into(const wsag_file_piece_t *piece, int parent, const char *name)
{
    if (piece->offset == 0)
        unlinkat(parent, name, 0);
    int file = wsag_tree_open(parent, name, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (file < 0)
        return false;
    bool executable = piece->flags & WSAG_PUT_EXECUTABLE;
    mode_t mode =
        S_IWUSR | S_IRUSR | S_IRGRP | S_IROTH | (executable ? S_IXUSR | S_IXGRP | S_IXOTH : 0);
    errno = ENOSPC; /* what a short write means */
    bool written = pwrite(file, piece->bytes, piece->size, piece->offset) == (ssize_t)piece->size &&
                   ((piece->offset && !executable) || fchmod(file, mode) == 0) &&
                   fsync(file) == 0 && (piece->offset || fsync(parent) == 0);
    close(file);
    return written;
}

wsag_error_t *wsag_piece_write(const wsag_file_piece_t *piece, int workspace, int64_t used,
                               int64_t limit, apr_pool_t *scratch_pool)
{
    WSAG_TRY(wsag_piece_check(piece, scratch_pool));
    wsag_error_t *err = check_room(piece, workspace, used, limit, scratch_pool);
    const char *name;
    int parent = wsag_tree_open_parent(&name, workspace, piece->path, !err);
    if (parent < 0)
        return err ? err : failed("write", piece, scratch_pool);
    const char *written = name_to_write(piece, name, scratch_pool);
    if (!err && (!write_into(piece, parent, written) ||
                 (piece->flags & WSAG_PUT_LAST &&
                  (renameat(parent, written, parent, name) < 0 || fsync(parent) < 0))))
        err = failed("write", piece, scratch_pool);
    if (err && piece->flags & WSAG_PUT_DRAFT)
        unlinkat(parent, written, 0);
    close(parent);
    return err;
}

static wsag_error_t *read_from(wsag_file_piece_t *piece, int file, apr_pool_t *pool)
{
    struct stat status;
    if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode))
        return not_a_file(piece, pool);
    if (piece->flags & WSAG_PIECE_FACTS) {
        wsag_file_facts_t facts = {
            status.st_size, apr_time_make(status.st_ctim.tv_sec, status.st_ctim.tv_nsec / 1000)};
        piece->size = WSAG_MIN(piece->size, sizeof facts);
        memcpy(piece->bytes, &facts, piece->size);
        return NULL;
    }
    ssize_t got = pread(file, piece->bytes, piece->size, piece->offset);
    piece->size = (size_t)WSAG_MAX(got, 0);
    return got < 0 ? failed("read", piece, pool) : NULL;
}

wsag_error_t *wsag_piece_read(wsag_file_piece_t *piece, int workspace, apr_pool_t *scratch_pool)
{
    WSAG_TRY(wsag_piece_check(piece, scratch_pool));
    int file = wsag_tree_open(workspace, piece->path, O_RDONLY);
    if (file < 0)
        return failed("read", piece, scratch_pool);
    wsag_error_t *err = read_from(piece, file, scratch_pool);
    close(file);
    return err;
}
