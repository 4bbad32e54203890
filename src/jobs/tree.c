#include "jobs/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RESERVE = 256 << 20, /* or a tenth of a small disk */
    DEEPEST_WALK = 200,  /* a descriptor is open for each level */
    OPEN_ATTEMPTS = 16,  /* the kernel gives up where a rename races with ".." */
};

const char *wsag_path_below(const char *path, const char *folder)
{
    size_t size = wsag_same(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && (!path[size] || path[size] == '/') ? path + size
                                                                                  : NULL;
}

const char *wsag_path_flaw(const char *path)
{
    if (*path == '/')
        return "is absolute";
    if (strlen(path) >= PATH_MAX)
        return "is too long";
    for (int depth = 1; depth <= WSAG_TREE_DEEPEST_PATH; depth++) {
        if (wsag_path_below(path, ".."))
            return "holds '..'";
        const char *slash = strchr(path, '/');
        if (!slash)
            return *path && !wsag_same(path, ".") ? NULL : "names no file";
        path = slash + 1;
    }
    return "has more than 64 parts";
}

int wsag_tree_open(int folder, const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)(flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
                           .mode = flags & O_CREAT ? DEFFILEMODE : 0,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    for (int attempt = 1;; attempt++) {
        int file = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
        if (file >= 0 || errno != EAGAIN || attempt == OPEN_ATTEMPTS)
            return file;
    }
}

int wsag_tree_open_parent(const char **name, int folder, const char *path, bool make)
{
    char walked[PATH_MAX];
    int parent = wsag_tree_open(folder, ".", O_DIRECTORY);
    *name = path;
    for (const char *slash; parent >= 0 && (slash = strchr(*name, '/')); *name = slash + 1) {
        if (slash - path >= PATH_MAX) {
            close(parent);
            errno = ENAMETOOLONG;
            return -1;
        }
        snprintf(walked, sizeof walked, "%.*s", (int)(slash - path), path);
        if (make && mkdirat(parent, walked + (*name - path), ACCESSPERMS) == 0)
            fsync(parent);
        close(parent);
        parent = wsag_tree_open(folder, walked, O_DIRECTORY);
    }
    return parent;
}

static DIR *open_folder(int parent, const char *name)
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return folder < 0 ? NULL : fdopendir(folder);
}

static const char *next_name(DIR *folder)
{
    const struct dirent *entry;
    do
        entry = readdir(folder);
    while (entry && (wsag_same(entry->d_name, ".") || wsag_same(entry->d_name, "..")));
    return entry ? entry->d_name : NULL;
}

int64_t wsag_tree_cost(const struct stat *file)
{
    int64_t names = S_ISDIR(file->st_mode) ? 1 : WSAG_MAX((int64_t)file->st_nlink, 1);
    return WSAG_MAX(file->st_blocks * S_BLKSIZE / names, WSAG_TREE_LEAST_COST);
}

static int64_t measure(int parent, const char *name, int depth)
{
    if (depth > DEEPEST_WALK)
        return WSAG_TREE_UNMEASURABLE;
    DIR *folder = open_folder(parent, name);
    if (!folder)
        return 0;
    int64_t size = 0;
    struct stat file;
    while (size < WSAG_TREE_UNMEASURABLE && (name = next_name(folder))) {
        if (fstatat(dirfd(folder), name, &file, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        size += wsag_tree_cost(&file);
        if (S_ISDIR(file.st_mode) && size < WSAG_TREE_UNMEASURABLE)
            size += measure(dirfd(folder), name, depth + 1);
    }
    closedir(folder);
    return WSAG_MIN(size, WSAG_TREE_UNMEASURABLE);
}

int64_t wsag_tree_size(int folder)
{
    return measure(folder, ".", 0);
}

int64_t wsag_tree_room(int file)
{
    struct statvfs disk;
    if (fstatvfs(file, &disk) < 0 || !disk.f_blocks) /* some file systems do not say */
        return WSAG_TREE_UNMEASURABLE;
    double block = (double)disk.f_frsize;
    double room =
        (double)disk.f_bavail * block - WSAG_MIN(RESERVE, (double)disk.f_blocks * block / 10);
    return (int64_t)WSAG_MIN(room, (double)WSAG_TREE_UNMEASURABLE);
}

/* What lies too deep is moved to the top, where a later pass finds it. */
static bool lift(int parent, const char *name, int top)
{
    static unsigned lifted;
    for (;;) {
        char fresh[32];
        snprintf(fresh, sizeof fresh, ".lifted-%u", lifted++);
        if (faccessat(top, fresh, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
            return renameat(parent, name, top, fresh) == 0;
    }
}

static bool remove_entry(int parent, const char *name, int top, int depth)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    if (depth > DEEPEST_WALK)
        return lift(parent, name, top);
    DIR *folder = open_folder(parent, name);
    if (!folder)
        return false;
    top = depth ? top : dirfd(folder);
    bool removed = true;
    for (bool found = true; removed && found; rewinddir(folder)) {
        found = false;
        for (const char *entry; removed && (entry = next_name(folder)); found = true)
            removed = remove_entry(dirfd(folder), entry, top, depth + 1);
    }
    closedir(folder);
    return removed && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool wsag_tree_remove(int parent, const char *name)
{
    return remove_entry(parent, name, -1, 0);
}

void wsag_tree_empty(int folder)
{
    remove_entry(folder, ".", -1, 0); /* which fails only at "." itself, and so last */
}

const char *wsag_tree_strerror(int number)
{
    return number == EXDEV ? "it leads out of the workspace" : strerror(number);
}
