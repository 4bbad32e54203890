/* Linting is left to wsag-lint, so that Z3 and its appetite stay out of the daemon. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/steady.h"
#include "web/api.h"
#include "web/visit.h"

#define PROGRAMS "/proc/self/fd/3" /* in the child, after its streams */
#define SOLVER_LIMIT "5s"
#define PATIENCE (10 * WSAG_SECOND)
#define POLL (WSAG_SECOND / 100)

enum {
    STREAMS = 3
};

/* Each run takes a processor and perhaps much memory. */
static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

/* The folder of the daemon's program. Its own account may be unable to reach that by name. */
static int programs = -1;

void wsag_api_find_programs(void)
{
    char own[PATH_MAX] = "";
    if (readlink("/proc/self/exe", own, sizeof own - 1) > 0)
        programs = open(dirname(own), O_PATH | O_CLOEXEC);
}

static wsag_error_t *start(pid_t *child, const int *streams, apr_pool_t *pool)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {apr_pstrcat(pool, "LD_LIBRARY_PATH=" PROGRAMS "/../lib",
                                       libraries ? ":" : NULL, libraries, NULL),
                           NULL};
    char *words[] = {"wsag-lint",  "--json",    "template",         "lint", "--limit",
                     SOLVER_LIMIT, "--schemas", WSAG_SCHEMA_FOLDER, "-",    NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawn_file_actions_adddup2(&actions, programs, STREAMS);
    posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS + 1);
    int status = programs < 0 ? ENOENT
                              : posix_spawn(child, PROGRAMS "/wsag-lint", &actions, NULL, words,
                                            environment);
    posix_spawn_file_actions_destroy(&actions);
    return status ? wsag_error_system(status, "cannot start wsag-lint from the folder of wsagd")
                  : NULL;
}

static wsag_error_t *run(const int *streams, apr_pool_t *pool)
{
    pid_t child = 0;
    WSAG_TRY(start(&child, streams, pool));
    for (apr_time_t until = wsag_steady_now() + PATIENCE; wsag_steady_now() < until;
         apr_sleep(POLL)) {
        if (waitpid(child, NULL, WNOHANG))
            return NULL;
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "linting took more than %s; try wsag template lint",
                       wsag_span_format(PATIENCE, pool));
}

static wsag_text_t *read_back(int stream, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(BUFSIZ, pool);
    char bytes[BUFSIZ];
    for (ssize_t size; (size = pread(stream, bytes, sizeof bytes, (off_t)text->size)) > 0;)
        wsag_text_add_bytes(text, bytes, (size_t)size);
    return text;
}

static wsag_error_t *lint(json_t **result, const char *xml, const int *streams, apr_pool_t *pool)
{
    if (streams[0] < 0 || streams[1] < 0 || streams[2] < 0 ||
        pwrite(streams[0], xml, strlen(xml), 0) < 0)
        return wsag_error_system(errno, "cannot hand the template to wsag-lint");
    pthread_mutex_lock(&one_at_a_time);
    wsag_error_t *err = run(streams, pool);
    pthread_mutex_unlock(&one_at_a_time);
    WSAG_TRY(err);
    const wsag_text_t *output = read_back(streams[STDOUT_FILENO], pool);
    if (output->size)
        return wsag_json_parse(result, output, pool);
    output = read_back(streams[STDERR_FILENO], pool);
    const json_t *refusal = wsag_json_keep(json_loads(output->data, 0, NULL), pool);
    const char *reason = json_string_value(json_array_get(json_object_get(refusal, "reasons"), 0));
    return reason ? wsag_errorf(WSAG_ERR_INVALID, "%s", reason)
                  : wsag_errorf(WSAG_ERR_SYSTEM, "wsag-lint failed: %s",
                                wsag_printable(output->data, 500, pool));
}

wsag_error_t *wsag_serve_lint(wsag_visit_t *visit)
{
    const wsag_asked_t *asked = &visit->asked;
    const char *xml = asked->xml ? wsag_visit_xml(visit) : NULL;
    wsag_version_t *version;
    if (!xml)
        WSAG_TRY(wsag_visit_template(&version, &xml, visit));
    int streams[STREAMS];
    json_t *result = NULL, *finding;
    size_t index;
    for (int i = 0; i < STREAMS; i++)
        streams[i] = memfd_create("lint", MFD_CLOEXEC);
    wsag_error_t *err = lint(&result, xml, streams, visit->call.pool);
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    WSAG_TRY(err);
    const char *file = asked->name ? asked->name : asked->file;
    json_array_foreach (json_object_get(result, "findings"), index, finding)
        json_object_set_new(finding, "file", json_string(file ? file : "template"));
    return wsag_visit_reply(visit, json_incref(result));
}
