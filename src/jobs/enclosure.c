#include "jobs/enclosure.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jobs/knob.h"
#include "jobs/process.h"

#define HARMLESS (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV)

static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                      "/dev/random", "/dev/urandom", "/dev/tty"};

static const char *const links[][2] = {
    {"/proc/self/fd", "/dev/fd"},       {"/proc/self/fd/0", "/dev/stdin"},
    {"/proc/self/fd/1", "/dev/stdout"}, {"/proc/self/fd/2", "/dev/stderr"},
    {"pts/ptmx", "/dev/ptmx"},
};

static int must(long result, const char *action, const char *object)
{
    if (result >= 0)
        return (int)result;
    fprintf(stderr, "cannot %s %s: %s\n", action, object, strerror(errno));
    _exit(EXIT_FAILURE);
}

static void restrict_mount(int mount, int depth, uint64_t attributes, const char *path)
{
    struct mount_attr change = {.attr_set = attributes};
    must(mount_setattr(mount, "", AT_EMPTY_PATH | depth, &change, sizeof change), "restrict", path);
}

/* A copy of the mounts at `path`, which is attached nowhere yet. */
static int take(const char *path, uint64_t attributes)
{
    int tree = must(open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE),
                    "share", path);
    restrict_mount(tree, AT_RECURSIVE, attributes, path);
    return tree;
}

/* Whatever fails here shows when the path is used. */
static void make_parents(const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, ACCESSPERMS);
    }
}

static void attach(int tree, const char *path)
{
    struct stat status;
    must(fstat(tree, &status), "look at", path);
    if (S_ISDIR(status.st_mode))
        mkdir(path, ACCESSPERMS);
    else
        mknod(path, S_IFREG, 0);
    must(move_mount(tree, "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_SYMLINKS),
         "mount", path);
    close(tree);
}

static void mount_new(const char *type, const char *path, unsigned long flags, const char *options)
{
    mkdir(path, ACCESSPERMS);
    must(mount(type, path, type, MS_NOSUID | MS_NOEXEC | flags, options), "mount", path);
}

/* A new /proc is allowed only while the old one is in sight. */
static int change_root(const char *size)
{
    int system = must(fsopen("tmpfs", FSOPEN_CLOEXEC), "make", "/");
    must(fsconfig(system, FSCONFIG_SET_STRING, "mode", "755", 0), "make", "/");
    if (size)
        must(fsconfig(system, FSCONFIG_SET_STRING, "size", size, 0), "make", "/");
    must(fsconfig(system, FSCONFIG_CMD_CREATE, NULL, NULL, 0), "make", "/");
    int root = must(fsmount(system, FSMOUNT_CLOEXEC, HARMLESS), "make", "/");
    close(system);
    must(move_mount(root, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH), "mount", "/");
    must(fchdir(root), "enter", "/");
    mount_new("proc", "proc", MS_NODEV, NULL);
    must(syscall(SYS_pivot_root, ".", "."), "change", "the root");
    must(umount2(".", MNT_DETACH), "drop", "the machine's mounts");
    must(chdir("/"), "enter", "/");
    return root;
}

/* A mount of its own stays writable when the root no longer is. */
static void make_scratch_folder(const char *path)
{
    must(mkdir(path, ACCESSPERMS), "make", path);
    must(mount(path, path, NULL, MS_BIND, NULL), "mount", path);
}

static void furnish(const int *device_trees)
{
    must(mkdir("/dev", ACCESSPERMS), "make", "/dev");
    for (size_t i = 0; i < WSAG_COUNT(devices); i++)
        attach(device_trees[i], devices[i]);
    for (size_t i = 0; i < WSAG_COUNT(links); i++)
        must(symlink(links[i][0], links[i][1]), "make", links[i][1]);
    mount_new("devpts", "/dev/pts", 0, "ptmxmode=0666,mode=620");
    make_scratch_folder("/dev/shm");
    make_scratch_folder("/tmp");
}

static size_t size_of_entry(char *const *entry)
{
    return wsag_same(*entry, WSAG_ENCLOSURE_HIDE) ? 2 : 3;
}

static int take_source(char *const *entry)
{
    if (wsag_same(*entry, WSAG_ENCLOSURE_READ))
        return take(entry[1], HARMLESS | MOUNT_ATTR_RDONLY);
    return wsag_same(*entry, WSAG_ENCLOSURE_WRITE) ? take(entry[1], HARMLESS) : -1;
}

static void show(char *const *entry, int tree)
{
    const char *path = entry[size_of_entry(entry) - 1];
    make_parents(path);
    if (tree >= 0)
        attach(tree, path);
    else if (wsag_same(*entry, WSAG_ENCLOSURE_LINK))
        must(symlink(entry[1], path), "make", path);
    else
        mount_new("tmpfs", path, MS_NODEV | MS_RDONLY, NULL);
}

/* Sources are taken in the old root and placed in the new, so no link leads from one to the other.
 */
static void build_view(char *const *view, const char *size)
{
    size_t words = 0;
    while (view[words])
        words++;
    int trees[words + 1], device_trees[WSAG_COUNT(devices)], workspace = take(".", HARMLESS);
    for (size_t i = 0; i < WSAG_COUNT(devices); i++)
        device_trees[i] = take(devices[i], MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY);
    for (size_t i = 0; i < words; i += size_of_entry(view + i))
        trees[i] = take_source(view + i);
    int root = change_root(size);
    furnish(device_trees);
    for (size_t i = 0; i < words; i += size_of_entry(view + i))
        show(view + i, trees[i]);
    attach(workspace, WSAG_ENCLOSURE_WORKSPACE);
    restrict_mount(root, 0, MOUNT_ATTR_RDONLY, "/");
    close(root);
    must(chdir(WSAG_ENCLOSURE_WORKSPACE), "enter", WSAG_ENCLOSURE_WORKSPACE);
}

void wsag_enclose(char *const *view)
{
    must(setresuid(geteuid(), geteuid(), geteuid()), "take", "the job's identity");
    /* No namespace hides the keys of the session that started the daemon. */
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
    if (!*view)
        return;
    const char *size = wsag_same(*view, WSAG_ENCLOSURE_SIZE) ? view[1] : NULL;
    view += size ? 2 : 0;
    bool network = wsag_same(*view, WSAG_ENCLOSURE_NETWORK);
    int namespaces = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    must(wsag_process_unshare(namespaces | (network ? 0 : CLONE_NEWNET)) ? 0 : -1, "make",
         "namespaces");
    if (must(syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0), "start", "the first process"))
        _exit(EXIT_SUCCESS);
    if (!network)
        must(wsag_process_raise_loopback() ? 0 : -1, "bring up", "loopback");
    build_view(view + network, size);
    /* With namespaces of its own, a job could use up those that its owner's next sandbox needs. */
    must(wsag_knob_set("/proc/sys/user", "max_user_namespaces", "0") ? 0 : -1, "forbid",
         "more namespaces");
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up", "privileges");
    must(wsag_process_keep_capabilities(0) ? 0 : -1, "give up", "capabilities");
    must(prctl(PR_SET_PDEATHSIG, SIGKILL), "end with", "the supervisor");
}
