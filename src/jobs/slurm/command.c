#include "jobs/slurm/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/order.h"
#include "jobs/process.h"

enum {
    PATIENCE_SECONDS = 30,
    LARGEST_OUTPUT = 512 * 1024 * 1024,
};

/* Every failure exits with 1, so only its words tell an outage from a refusal. */
static const char *const signs_of_outage[] = {
    "Unable to contact",
    "Socket timed out",
    "Zero Bytes",
    "Communication",
    "Connection",
    "Message send",
    "Message receive",
    "missing socket",
    "standby mode",
    "Incompatible versions",
    "Munge",
    "authentication",
    "temporarily",
    "fatal:",
};

wsag_slurm_command_t *wsag_command_make(const char *conf, const char *program, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = WSAG_NEW(pool, wsag_slurm_command_t);
    *command = (wsag_slurm_command_t){
        .conf = conf, .words = apr_array_make(pool, 16, sizeof(const char *)), .pool = pool};
    APR_ARRAY_PUSH(command->words, const char *) = program;
    return command;
}

void wsag_command_add(wsag_slurm_command_t *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    APR_ARRAY_PUSH(command->words, const char *) = apr_pvsprintf(command->pool, format, arguments);
    va_end(arguments);
}

/* Slurm reads no zone; the command runs in UTC. */
void wsag_command_add_time(wsag_slurm_command_t *command, const char *key, apr_time_t time)
{
    const char *text = wsag_time_format(time - time % WSAG_SECOND, command->pool);
    wsag_command_add(command, "%s=%.*s", key, (int)strcspn(text, "Z"), text);
}

static wsag_error_t *become_command(const wsag_slurm_command_t *command, int *streams)
{
    const char *path = apr_pstrdup(command->pool, getenv("PATH"));
    clearenv();
    setenv("PATH", path ? path : "/usr/local/bin:/usr/bin:/bin", true);
    setenv("TZ", "UTC", true);
    if (command->conf)
        setenv("SLURM_CONF", command->conf, true);
    for (size_t i = 0; i < WSAG_COUNT(command->variables) && command->variables[i]; i++)
        putenv((char *)command->variables[i]);
    wsag_process_reset_signals();
    if (!wsag_process_keep_only(streams, STDERR_FILENO + 1))
        return wsag_error_system(errno, "cannot pass on descriptors");
    alarm(PATIENCE_SECONDS);
    APR_ARRAY_PUSH(command->words, const char *) = NULL;
    char *const *words = (char *const *)command->words->elts;
    execvp(words[0], words);
    return wsag_error_system(errno, "cannot run it");
}

static wsag_error_t *read_back(char **text, int file, apr_pool_t *pool)
{
    wsag_text_t *content;
    WSAG_TRY(wsag_file_read(&content, apr_psprintf(pool, "/proc/self/fd/%d", file), LARGEST_OUTPUT,
                            pool));
    *text = content->data;
    return NULL;
}

static wsag_error_t *explain(int status, char *said, const wsag_slurm_command_t *command)
{
    const char *program = APR_ARRAY_IDX(command->words, 0, const char *);
    if (WIFSIGNALED(status))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "Slurm does not answer: %s was stopped (%s)",
                           program, strsignal(WTERMSIG(status)));
    bool outage = WEXITSTATUS(status) == WSAG_EXIT_NOT_FOUND || !*said;
    for (size_t i = 0; i < WSAG_COUNT(signs_of_outage); i++)
        outage = outage || strstr(said, signs_of_outage[i]);
    char *advice = strstr(said, "\nNote, ");
    if (advice)
        *advice = '\0';
    const char *words =
        wsag_printable(wsag_trim(said, command->pool), WSAG_DETAIL_SIZE, command->pool);
    return outage
               ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "Slurm does not answer %s: %s", program, words)
               : wsag_errorf(WSAG_ERR_REFUSED, "Slurm refused: %s", words);
}

static wsag_error_t *run(char **output, const wsag_slurm_command_t *command, int *streams)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        dprintf(STDERR_FILENO, "%s", become_command(command, streams)->message);
        _exit(WSAG_EXIT_NOT_FOUND);
    }
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return wsag_error_system(errno, "cannot run one of Slurm's commands");
    if (status == 0)
        return output ? read_back(output, streams[STDOUT_FILENO], command->pool) : NULL;
    char *said;
    WSAG_TRY(read_back(&said, streams[STDERR_FILENO], command->pool));
    if (!*said)
        WSAG_TRY(read_back(&said, streams[STDOUT_FILENO], command->pool));
    return explain(status, said, command);
}

wsag_error_t *wsag_command_run(char **output, const wsag_slurm_command_t *command)
{
    int streams[] = {-1, memfd_create("output", MFD_CLOEXEC), memfd_create("error", MFD_CLOEXEC)};
    wsag_error_t *err = streams[STDOUT_FILENO] < 0 || streams[STDERR_FILENO] < 0
                            ? wsag_error_system(errno, "cannot keep the output of Slurm's commands")
                            : run(output, command, streams);
    close(streams[STDOUT_FILENO]);
    close(streams[STDERR_FILENO]);
    return err;
}

bool wsag_slurm_said(const wsag_error_t *err, const char *words)
{
    return err && err->code == WSAG_ERR_REFUSED && strstr(err->message, words);
}
