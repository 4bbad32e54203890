/* The first process of a sandbox: a program of its own, which the library carries as bytes.
 *
 * Whatever a job's owner wrote (paths, variables, limits) takes effect here and no earlier, so it
 * can neither reach outside the sandbox nor make the sandbox fail. Init also reaps every process
 * itself, because the kernel drops the CPU time of those that die with their namespace. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/letters.h"
#include "jobs/confinement.h"
#include "jobs/enclosure.h"
#include "jobs/process.h"

enum {
    CONFINE_MILLISECONDS = 1000,
    MIRROR_MILLISECONDS = 100,
    MIRROR_BLOCK = 1024 * 1024,
};

/* One of the command's three standard streams. */
typedef struct stream_t {
    int descriptor;
    int mirror; /* reads back an output file, for the supervisor to keep; or -1 */
    off_t mirrored;
} stream_t;

/* Shared with the command's process until it execs. */
static wsag_report_t *report;

static bool fail(int exit_code, const char *action, const char *name)
{
    snprintf(report->failure, sizeof report->failure, "cannot %s '%.200s': %s", action, name,
             strerror(errno));
    report->wait_status = W_EXITCODE(exit_code, 0);
    return false;
}

static void set_number(const char *name, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)value);
    setenv(name, text, true);
}

static void set_environment(const wsag_order_t *order)
{
    char home[PATH_MAX];
    clearenv();
    for (uint32_t i = 0; i < order->head.resource_count; i++)
        putenv((char *)order->resources[i]);
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin", true);
    setenv("HOME", getcwd(home, sizeof home) ? home : "/", true);
    setenv("USER", order->fields[WSAG_FIELD_OWNER], true);
    setenv("WSAG_USER", order->fields[WSAG_FIELD_OWNER], true);
    setenv("WSAG_AGREEMENT", order->fields[WSAG_FIELD_ID], true);
    set_number("WSAG_CPUS", order->head.cpus);
    set_number("WSAG_MEMORY", order->head.memory);
    set_number("WSAG_START", order->head.start / WSAG_SECOND);
    set_number("WSAG_SECONDS", (order->head.wall_time + WSAG_SECOND - 1) / WSAG_SECOND);
    for (uint32_t i = 0; i < order->head.variable_count; i++)
        putenv((char *)order->variables[i]);
}

/* The workspace starts empty, so the directory is made; chdir says what is wrong if it cannot be.
 */
static bool enter_directory(const char *path)
{
    char parent[PATH_MAX];
    for (size_t size = 1; path[size - 1] && size < sizeof parent; size++) {
        parent[size - 1] = path[size - 1];
        parent[size] = '\0';
        if (path[size] == '/' || !path[size])
            mkdir(parent, ACCESSPERMS);
    }
    return !*path || chdir(path) == 0 || fail(WSAG_EXIT_CANNOT_RUN, "enter the directory", path);
}

static bool open_input(stream_t *stream, const char *path)
{
    if (*path)
        stream->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return stream->descriptor >= 0 || fail(WSAG_EXIT_CANNOT_RUN, "read the input", path);
}

static bool open_output(stream_t *stream, const char *path, const stream_t *earlier)
{
    struct stat file, other;
    if (!*path)
        return true;
    stream->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (stream->descriptor < 0 || fstat(stream->descriptor, &file) < 0)
        return fail(WSAG_EXIT_CANNOT_RUN, "write to", path);
    if (earlier && fstat(earlier->descriptor, &other) == 0 && other.st_dev == file.st_dev &&
        other.st_ino == file.st_ino)
        stream->descriptor = earlier->descriptor; /* one offset, or they overwrite each other */
    else if (S_ISREG(file.st_mode))
        stream->mirror = open(path, O_RDONLY | O_CLOEXEC);
    return true;
}

static bool open_files(stream_t *streams, const wsag_order_t *order)
{
    return enter_directory(order->fields[WSAG_FIELD_DIRECTORY]) &&
           open_input(&streams[STDIN_FILENO], order->fields[WSAG_FIELD_INPUT]) &&
           open_output(&streams[STDOUT_FILENO], order->fields[WSAG_FIELD_OUTPUT], NULL) &&
           open_output(&streams[STDERR_FILENO], order->fields[WSAG_FIELD_ERROR],
                       &streams[STDOUT_FILENO]);
}

/* Goes past the limit where the file does, so that the supervisor sees that it was cut. */
static void mirror_outputs(stream_t *streams, int64_t limit)
{
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++) {
        bool more = streams[i].mirror >= 0;
        while (more && streams[i].mirrored <= limit)
            more = sendfile(i, streams[i].mirror, &streams[i].mirrored, MIRROR_BLOCK) > 0;
    }
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = WSAG_MIN(value, limit.rlim_max);
    /* SIGXCPU, which tells why the job ended, is sent only below the hard limit. */
    bool spare_second = resource == RLIMIT_CPU && limit.rlim_cur < limit.rlim_max;
    limit.rlim_max = limit.rlim_cur + spare_second;
    setrlimit(resource, &limit);
}

/* A script whose interpreter is missing fails as if it were missing itself. */
static void explain_absence(const char *path)
{
    char head[200] = "";
    int file = strchr(path, '/') ? open(path, O_RDONLY) : -1;
    if (file < 0 || read(file, head, sizeof head - 1) < 0 || !wsag_starts_with(head, "#!"))
        return;
    bool has_return = head[strcspn(head, "\r\n")] == '\r';
    snprintf(report->failure, sizeof report->failure, "cannot run '%.200s': %s", path,
             has_return ? "its lines end with CR, as Windows saves them; convert them to LF"
                        : "the interpreter that its first line names is missing");
}

static void become_command(const wsag_order_t *order, const stream_t *streams)
{
    int kept[] = {streams[0].descriptor, streams[1].descriptor, streams[2].descriptor};
    setsid();
    wsag_process_reset_signals();
    if (wsag_process_keep_only(kept, WSAG_COUNT(kept))) {
        if (getppid() == 1)
            lower_limit(RLIMIT_NPROC, WSAG_MOST_TASKS);
        for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
            if (wsag_order_limits(order, resource))
                lower_limit(resource, order->head.rlimits[resource]);
        }
        wsag_confine_self(&order->head.confinement);
        execvp(order->arguments[0], (char *const *)order->arguments);
    }
    int exit_code = errno == ENOENT ? WSAG_EXIT_NOT_FOUND : WSAG_EXIT_CANNOT_RUN;
    fail(exit_code, "run", order->arguments[0]);
    if (exit_code == WSAG_EXIT_NOT_FOUND)
        explain_absence(order->arguments[0]);
    _exit(exit_code);
}

static bool reap(pid_t command)
{
    int status;
    for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        if (reaped == command) {
            report->wait_status = status;
            return true;
        }
    }
    return false;
}

static void run(const wsag_order_t *order, stream_t *streams, int children)
{
    pid_t command = fork();
    if (command == 0)
        become_command(order, streams);
    if (command < 0) {
        fail(WSAG_EXIT_CANNOT_RUN, "start a process for", order->arguments[0]);
        return;
    }
    bool mirroring = streams[STDOUT_FILENO].mirror >= 0 || streams[STDERR_FILENO].mirror >= 0;
    wsag_confinement_t confinement = order->head.confinement;
    struct pollfd events[] = {{WSAG_INIT_CHANNEL, POLLIN, 0}, {children, POLLIN, 0}};
    while (!reap(command)) {
        /* The supervisor closes the channel to stop the job, and so does its death. */
        if (events[0].revents &&
            !wsag_receive(WSAG_INIT_CHANNEL, &confinement, sizeof confinement)) {
            report->stopped = true;
            report->wait_status = W_EXITCODE(0, SIGKILL);
            return;
        }
        if (events[0].revents)
            wsag_confine_descendants(&confinement);
        else
            wsag_confine_strays(&confinement);
        int patience = CPU_COUNT(&confinement.cpus) ? CONFINE_MILLISECONDS : -1;
        struct signalfd_siginfo signal;
        int ready = poll(events, WSAG_COUNT(events), mirroring ? MIRROR_MILLISECONDS : patience);
        if (ready > 0)
            (void)!read(children, &signal, sizeof signal);
        mirror_outputs(streams, order->head.output_limit);
    }
}

static void report_usage(void)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    report->cpu_time = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * WSAG_SECOND +
                       used.ru_utime.tv_usec + used.ru_stime.tv_usec;
    report->largest_process = used.ru_maxrss * 1024;
}

int main(WSAG_UNUSED int count, char **words)
{
    wsag_enclose(words + 1);
    report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int children = wsag_process_catch(SIGCHLD);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_NAME, "wsag-init");
    /* Not dumpable: the job has our uid, but may neither trace us nor take our descriptors. */
    if (report == MAP_FAILED || children < 0 || prctl(PR_SET_DUMPABLE, 0) < 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) < 0) {
        perror("init");
        return EXIT_FAILURE;
    }
    wsag_order_t order;
    if (!wsag_send(WSAG_INIT_CHANNEL, "", 1) || !wsag_order_receive(&order, WSAG_INIT_CHANNEL))
        return EXIT_FAILURE;

    stream_t streams[] = {{STDIN_FILENO, -1, 0}, {STDOUT_FILENO, -1, 0}, {STDERR_FILENO, -1, 0}};
    set_environment(&order);
    if (open_files(streams, &order))
        run(&order, streams, children);
    wsag_process_end_descendants();
    mirror_outputs(streams, order.head.output_limit);
    if (*report->failure)
        fprintf(stderr, "%s\n", report->failure);
    report_usage();
    return wsag_send(WSAG_INIT_CHANNEL, report, sizeof *report) ? EXIT_SUCCESS : EXIT_FAILURE;
}
