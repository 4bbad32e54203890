/* Running Slurm's commands. No shell is involved, and they inherit no variable but PATH. */
#ifndef WSAG_JOBS_SLURM_COMMAND_H
#define WSAG_JOBS_SLURM_COMMAND_H

#include "base/clock.h"

typedef struct wsag_slurm_command_t {
    const char *conf;          /* for SLURM_CONF; NULL where Slurm finds it */
    apr_array_header_t *words; /* const char * */
    const char *variables[2];  /* more of the environment; or NULL */
    apr_pool_t *pool;
} wsag_slurm_command_t;

wsag_slurm_command_t *wsag_command_make(const char *conf, const char *program, apr_pool_t *pool);

/** Add one word. */
void wsag_command_add(wsag_slurm_command_t *command, const char *format, ...) WSAG_PRINTF(2, 3);

/** Add KEY=TIME, rounded down to a second. */
void wsag_command_add_time(wsag_slurm_command_t *command, const char *key, apr_time_t time);

/** Fails with WSAG_ERR_REFUSED where Slurm said no, and WSAG_ERR_UNAVAILABLE where it did not
 * answer, in which case it may have acted all the same. `output` may be NULL. */
wsag_error_t *wsag_command_run(char **output, const wsag_slurm_command_t *command);

/** Whether `err` is Slurm's refusal with these words. */
bool wsag_slurm_said(const wsag_error_t *err, const char *words);

#endif
