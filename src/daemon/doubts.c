#include "daemon/doubts.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <apr_cstr.h>

#include "base/file.h"

/* The first becomes the second, which stays: by the time that its jobs have been given up, the
 * daemon may no longer write here. */
#define DOUBTFUL "jobs.doubtful"
#define LOST "jobs.lost"

wsag_error_t *wsag_doubts_write(const apr_array_header_t *ids, apr_pool_t *scratch_pool)
{
    const char *text = apr_array_pstrcat(scratch_pool, ids, '\n');
    return ids->nelts ? wsag_file_write(DOUBTFUL, text, strlen(text), 0644, scratch_pool) : NULL;
}

static bool has_records(const wsag_config_t *config, apr_pool_t *pool)
{
    bool spools = config->slurm_spool && wsag_same(config->adapter, "slurm");
    return !access(apr_pstrcat(pool, spools ? config->slurm_spool : ".", "/jobs", NULL), F_OK);
}

wsag_error_t *wsag_doubts_resolve(apr_array_header_t **lost, const wsag_config_t *config,
                                  apr_pool_t *pool)
{
    if (!access(DOUBTFUL, F_OK)) {
        if ((has_records(config, pool) ? unlink(DOUBTFUL) : rename(DOUBTFUL, LOST)) &&
            errno != ENOENT)
            return wsag_error_system(errno, "cannot remove " DOUBTFUL);
        WSAG_TRY(wsag_file_sync_entry(LOST, pool));
    }
    wsag_text_t *text = wsag_text_make(0, pool);
    if (!access(LOST, F_OK))
        WSAG_TRY(wsag_file_read(&text, LOST, SIZE_MAX / 2, pool));
    *lost = apr_cstr_split(text->data, "\n", true, pool);
    return NULL;
}
