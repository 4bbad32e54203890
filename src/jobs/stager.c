/* Stages a job's files: a program of its own, so that nothing else loads libcurl. It runs in the
 * workspace with the job's identity, and has the network even if the job has not.
 *
 * On its channel it sends one byte, takes an order, stages in and reports. After WSAG_STAGE_OUT it
 * stages out, and reports again; a wt:Transfer is all done before the first report. When the
 * channel closes it stops. However it ends, it first deletes the files that are to be deleted on
 * termination. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/letters.h"
#include "jobs/enclosure.h"
#include "jobs/process.h"
#include "jobs/staging.h"
#include "jobs/transfer.h"
#include "jobs/tree.h"

typedef struct stager_t {
    wsag_order_t order;
    apr_array_header_t prefixes;
    int workspace;
    int children;
    char draft[96];        /* what a download is called until it is whole */
    wsag_report_t *report; /* these two are shared with the process that transfers */
    _Atomic int64_t *bandwidth;
} stager_t;

typedef void work_fn(const stager_t *stager);

static const char *const *next(const stager_t *stager, const char *const *strings)
{
    const wsag_order_t *order = &stager->order;
    strings = strings ? strings + WSAG_TRANSFER_STRINGS : order->transfers;
    return strings < order->transfers + order->head.transfer_count ? strings : NULL;
}

static wsag_file_transfer_t prepare(const stager_t *stager, const char *const *strings, int url)
{
    return (wsag_file_transfer_t){.url = strings[url],
                                  .file = -1,
                                  .room = stager->order.head.transfer_size,
                                  .sized = stager->order.head.transfer_size,
                                  .bandwidth = stager->order.head.paced ? stager->bandwidth : NULL,
                                  .pace.last = wsag_process_uptime(),
                                  .creation =
                                      (wsag_creation_t)(*strings[WSAG_TRANSFER_CREATION] - '0'),
                                  .executable = *strings[WSAG_TRANSFER_RUN],
                                  .authority = stager->order.arguments[0],
                                  .prefixes = &stager->prefixes};
}

static bool fail_locally(wsag_file_transfer_t *transfer)
{
    return wsag_transfer_fail(transfer, "%s", wsag_tree_strerror(errno));
}

/* A failure is told to terminals, subscribers and the history, so it leaves out what grants access:
 * a query, and the seal of a link. Good until the next call. */
static const char *without_secrets(const char *url)
{
    static char shown[256];
    const char *link = strstr(url, "/files/");
    int size = (int)strcspn(url, "?"), from = 0, to = 0;
    if (link)
        (void)sscanf(link, "/files/%*[0-9a-f]/%*[0-9]/%n%*[0-9a-f]%n", &from, &to);
    if (to && link + to <= url + size)
        snprintf(shown, sizeof shown, "%.*s...%.*s", (int)(link + from - url), url,
                 (int)(url + size - link - to), link + to);
    else
        snprintf(shown, sizeof shown, "%.*s", size, url);
    return shown;
}

static void blame(const stager_t *stager, const char *file, const char *way,
                  const wsag_file_transfer_t *transfer)
{
    if (!*stager->report->failure)
        snprintf(stager->report->failure, sizeof stager->report->failure,
                 "cannot stage '%.60s' %s %.120s: %.190s", file, way,
                 without_secrets(transfer->url), transfer->cause);
}

static bool open_file(wsag_file_transfer_t *transfer, int folder, const char *path, int flags)
{
    struct stat status;
    transfer->file = wsag_tree_open(folder, path, flags);
    if (transfer->file < 0 || fstat(transfer->file, &status) < 0)
        return fail_locally(transfer);
    return S_ISREG(status.st_mode) || wsag_transfer_fail(transfer, "it is not an ordinary file");
}

static bool append_draft(wsag_file_transfer_t *transfer, int parent, const char *name)
{
    static char block[64 * 1024];
    int draft = transfer->file;
    bool appended = open_file(transfer, parent, name, O_WRONLY | O_APPEND | O_NOFOLLOW);
    lseek(draft, 0, SEEK_SET);
    for (ssize_t size; appended && (size = read(draft, block, sizeof block));) {
        errno = ENOSPC; /* what a short write means */
        appended = (size > 0 && write(transfer->file, block, (size_t)size) == size) ||
                   fail_locally(transfer);
    }
    close(draft);
    return appended;
}

/* What a wt:Transfer fetches is its result, so that has to be durable. */
static bool put_in_place(const stager_t *stager, const wsag_file_transfer_t *transfer, int parent,
                         const char *name)
{
    return (!transfer->sized || fsync(transfer->file) == 0) &&
           renameat(parent, stager->draft, parent, name) == 0 &&
           (!transfer->sized || fsync(parent) == 0);
}

/* Whoever may read the file that a wt:Transfer replaces may read the new one, and nobody else. */
static bool inherit_mode(wsag_file_transfer_t *transfer, int parent, const char *name)
{
    struct stat old;
    return fstatat(parent, name, &old, AT_SYMLINK_NOFOLLOW) < 0 ||
           fchmod(transfer->file, old.st_mode & ACCESSPERMS) == 0 || fail_locally(transfer);
}

/* A download that fails leaves the file as it was. */
static bool fetch(const stager_t *stager, wsag_file_transfer_t *transfer, int parent,
                  const char *name)
{
    bool exists = faccessat(parent, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && transfer->creation == WSAG_DONT_OVERWRITE)
        return true;
    bool fetched =
        open_file(transfer, parent, stager->draft, O_RDWR | O_CREAT | O_EXCL) &&
        (!transfer->executable || !fchmod(transfer->file, S_IRWXU) || fail_locally(transfer)) &&
        (!transfer->sized || inherit_mode(transfer, parent, name)) &&
        wsag_transfer_download(transfer);
    if (fetched && exists && transfer->creation == WSAG_APPEND)
        fetched = append_draft(transfer, parent, name);
    else if (fetched)
        fetched = put_in_place(stager, transfer, parent, name) || fail_locally(transfer);
    close(transfer->file);
    unlinkat(parent, stager->draft, 0);
    return fetched;
}

/* A file with no source may have been uploaded, from a system that has no such bit. */
static void make_executable(int workspace, const char *path)
{
    struct stat status;
    int file = wsag_tree_open(workspace, path, O_RDONLY);
    if (file >= 0 && fstat(file, &status) == 0)
        fchmod(file, (status.st_mode & ACCESSPERMS) | S_IXUSR);
    close(file);
}

static void stage_in(const stager_t *stager)
{
    int64_t room = stager->order.head.storage - wsag_tree_size(stager->workspace);
    room = WSAG_MIN(room, wsag_tree_room(stager->workspace));
    for (const char *const *one = NULL; !*stager->report->failure && (one = next(stager, one));) {
        wsag_file_transfer_t transfer = prepare(stager, one, WSAG_TRANSFER_SOURCE);
        if (!*transfer.url && transfer.executable)
            make_executable(stager->workspace, one[WSAG_TRANSFER_FILE]);
        if (!*transfer.url)
            continue;
        const char *name, *file = one[WSAG_TRANSFER_FILE];
        int parent = wsag_tree_open_parent(&name, stager->workspace, file, true);
        transfer.room = room;
        if (!(parent < 0 ? fail_locally(&transfer) : fetch(stager, &transfer, parent, name)))
            blame(stager, file, "in from", &transfer);
        room = transfer.room;
        close(parent);
    }
}

/* One failure does not keep the other results from their targets. */
static void stage_out(const stager_t *stager)
{
    for (const char *const *one = NULL; (one = next(stager, one));) {
        wsag_file_transfer_t transfer = prepare(stager, one, WSAG_TRANSFER_TARGET);
        if (!*transfer.url)
            continue;
        if (!open_file(&transfer, stager->workspace, one[WSAG_TRANSFER_FILE], O_RDONLY) ||
            !wsag_transfer_upload(&transfer))
            blame(stager, one[WSAG_TRANSFER_FILE], "out to", &transfer);
        close(transfer.file);
    }
}

static bool is_file_url(const char *url)
{
    return wsag_starts_with(url, "file:");
}

static bool find_room(const stager_t *stager, wsag_file_transfer_t *transfer)
{
    return stager->order.head.transfer_size <= wsag_tree_room(stager->workspace) ||
           wsag_transfer_fail(transfer, "the site's disk is nearly full");
}

/* The folder in which a download for these strings is drafted. */
static int open_landing(const char **name, wsag_file_transfer_t *failure, const stager_t *stager,
                        const char *const *one, bool make)
{
    *failure = prepare(stager, one, WSAG_TRANSFER_TARGET);
    if (failure->sized && is_file_url(failure->url))
        return wsag_transfer_open_parent(name, failure);
    int parent = wsag_tree_open_parent(name, stager->workspace, one[WSAG_TRANSFER_FILE], make);
    if (parent < 0)
        fail_locally(failure);
    return parent;
}

static void blame_end(const stager_t *stager, const char *way, const char *end,
                      const wsag_file_transfer_t *transfer)
{
    snprintf(stager->report->failure, sizeof stager->report->failure,
             "cannot transfer %s %.180s: %.190s", way, without_secrets(end), transfer->cause);
}

static const char *end_of(const char *const *one, int url)
{
    return *one[url] ? one[url] : one[WSAG_TRANSFER_FILE];
}

static bool open_own(const stager_t *stager, wsag_file_transfer_t *in, const char *file)
{
    bool opened = open_file(in, stager->workspace, file, O_RDONLY);
    in->source = in->file;
    return opened;
}

/* Renaming asks only the folder, and would replace what the job has no right to write. */
static bool may_replace(wsag_file_transfer_t *out, int parent, const char *name)
{
    struct stat old;
    if (faccessat(parent, ".", W_OK, AT_EACCESS) < 0)
        return fail_locally(out);
    if (fstatat(parent, *name ? name : ".", &old, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT || fail_locally(out);
    if (!S_ISREG(old.st_mode))
        return wsag_transfer_fail(out, S_ISDIR(old.st_mode) ? "it is a folder; name the file in it"
                                                            : "it is not an ordinary file");
    return faccessat(parent, name, W_OK, AT_EACCESS) == 0 || fail_locally(out);
}

static void transfer_in(const stager_t *stager, const char *const *one)
{
    const char *name;
    wsag_file_transfer_t out, in = prepare(stager, one, WSAG_TRANSFER_SOURCE);
    int parent = open_landing(&name, &out, stager, one, true);
    if (parent < 0 || !may_replace(&out, parent, name) ||
        (!is_file_url(out.url) && !find_room(stager, &out)))
        blame_end(stager, "to", end_of(one, WSAG_TRANSFER_TARGET), &out);
    else if ((!*in.url && !open_own(stager, &in, one[WSAG_TRANSFER_FILE])) ||
             !fetch(stager, &in, parent, name))
        blame_end(stager, "from", end_of(one, WSAG_TRANSFER_SOURCE), &in);
    stager->report->moved = stager->order.head.transfer_size - in.room;
}

static bool open_source(const stager_t *stager, wsag_file_transfer_t *in, const char *file)
{
    if (!*in->url)
        return open_file(in, stager->workspace, file, O_RDONLY);
    if (is_file_url(in->url))
        return wsag_transfer_open(in);
    return find_room(stager, in) &&
           open_file(in, stager->workspace, stager->draft, O_RDWR | O_CREAT | O_EXCL) &&
           wsag_transfer_download(in);
}

static void transfer_out(const stager_t *stager, const char *const *one)
{
    wsag_file_transfer_t in = prepare(stager, one, WSAG_TRANSFER_SOURCE);
    bool ready = open_source(stager, &in, one[WSAG_TRANSFER_FILE]);
    wsag_file_transfer_t out = prepare(stager, one, WSAG_TRANSFER_TARGET);
    out.file = in.file;
    stager->report->moved = ready ? lseek(in.file, 0, SEEK_END) : 0;
    if (!ready || (stager->report->moved > out.room && !wsag_transfer_fail_as_large(&in)))
        blame_end(stager, "from", end_of(one, WSAG_TRANSFER_SOURCE), &in);
    else if (!wsag_transfer_upload(&out))
        blame_end(stager, "to", out.url, &out);
}

/* A wt:Transfer. A file: URL is read or written where it is, with no copy in the workspace. */
static void transfer_file(const stager_t *stager)
{
    const char *const *one = next(stager, NULL);
    if (!one)
        return;
    const char *target = one[WSAG_TRANSFER_TARGET];
    if (!*target || is_file_url(target))
        transfer_in(stager, one);
    else
        transfer_out(stager, one);
}

/* With `spare_results`, a file that has a target stays: it may be the only copy. */
static void delete_files(const stager_t *stager, bool spare_results)
{
    for (const char *const *one = NULL; (one = next(stager, one));) {
        const char *name;
        wsag_file_transfer_t unused;
        int parent = open_landing(&name, &unused, stager, one, false);
        if (parent < 0)
            continue;
        unlinkat(parent, stager->draft, 0);
        if (*one[WSAG_TRANSFER_DELETE] && !(spare_results && *one[WSAG_TRANSFER_TARGET]))
            wsag_tree_remove(parent, name);
        close(parent);
    }
}

/* The supervisor's next word; false once the channel has closed. */
static bool listen_once(int64_t *word, const stager_t *stager)
{
    if (!wsag_receive(WSAG_INIT_CHANNEL, word, sizeof *word))
        return false;
    if (*word >= 0)
        *stager->bandwidth = *word;
    return true;
}

static bool await_stage_out(const stager_t *stager)
{
    int64_t word = 0;
    while (word != WSAG_STAGE_OUT) {
        if (!listen_once(&word, stager))
            return false;
    }
    return true;
}

/* In a process of its own, which can be killed wherever a transfer hangs. */
static bool carry_out(const stager_t *stager, work_fn *work)
{
    pid_t worker = fork();
    if (worker == 0) {
        work(stager);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    struct pollfd events[] = {{WSAG_INIT_CHANNEL, POLLIN, 0}, {stager->children, POLLIN, 0}};
    bool closed = false;
    while (worker > 0 && !waitpid(worker, &status, WNOHANG) && !closed) {
        char signal[128];
        int64_t word;
        poll(events, WSAG_COUNT(events), -1);
        closed = events[0].revents && !listen_once(&word, stager);
        (void)!read(stager->children, signal, sizeof signal);
    }
    wsag_process_end_descendants();
    stager->report->stopped = closed && status != 0;
    if (status != 0)
        strcpy(stager->report->failure, "staging was cut short");
    return !*stager->report->failure;
}

static bool send_report(const stager_t *stager)
{
    return wsag_send(WSAG_INIT_CHANNEL, stager->report, sizeof *stager->report);
}

static void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

int main(WSAG_UNUSED int count, char **words)
{
    wsag_enclose(words + 1);
    stager_t stager = {.workspace = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                       .children = wsag_process_catch(SIGCHLD),
                       .report = shared_memory(sizeof *stager.report),
                       .bandwidth = shared_memory(sizeof *stager.bandwidth)};
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_NAME, "wsag-stager");
    if (!stager.report || !stager.bandwidth || stager.children < 0 ||
        prctl(PR_SET_DUMPABLE, 0) < 0) {
        perror("stager");
        return EXIT_FAILURE;
    }
    if (!wsag_send(WSAG_INIT_CHANNEL, "", 1) ||
        !wsag_order_receive(&stager.order, WSAG_INIT_CHANNEL))
        return EXIT_FAILURE;
    stager.prefixes = (apr_array_header_t){.nelts = (int)stager.order.head.argument_count - 1,
                                           .elts = (char *)(stager.order.arguments + 1)};
    snprintf(stager.draft, sizeof stager.draft, ".staging-%s", stager.order.fields[WSAG_FIELD_ID]);
    *stager.bandwidth = stager.order.head.bandwidth;

    bool delivered = stager.order.head.transfer_size
                         ? carry_out(&stager, transfer_file)
                         : carry_out(&stager, stage_in) && send_report(&stager) &&
                               await_stage_out(&stager) && carry_out(&stager, stage_out);
    delete_files(&stager, !delivered);
    return send_report(&stager) ? EXIT_SUCCESS : EXIT_FAILURE;
}
