#include "daemon/slurm.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <apr_file_io.h>

#include "base/random.h"
#include "base/text.h"
#include "jobs/slurm/slurm.h"

#define PUBLIC_SPOOL "/var/spool/wsag/"

enum {
    TAG_BYTES = 4
};

/* From `folder`; or, if that is NULL, from the working directory. */
static const char *absolute(const char *path, const char *folder, apr_pool_t *pool)
{
    char *merged;
    return path && !apr_filepath_merge(&merged, folder, path, 0, pool) ? merged : path;
}

static const char *inherited_conf(apr_pool_t *pool)
{
    const char *conf = getenv("SLURM_CONF");
    return conf && *conf ? absolute(conf, NULL, pool) : NULL;
}

static wsag_error_t *measure(wsag_init_options_t *options, const char *conf, apr_pool_t *pool)
{
    int64_t cpus, memory;
    WSAG_TRY(wsag_error_wrapf(wsag_slurm_measure(&cpus, &memory, conf, pool),
                              "cannot learn the cluster's size; give --cpus, or try again"));
    options->cpus = apr_psprintf(pool, "%" APR_INT64_T_FMT, cpus);
    if (memory && !options->memory)
        options->memory = apr_psprintf(pool, "%" APR_INT64_T_FMT "M", memory >> 20);
    return NULL;
}

wsag_error_t *wsag_daemon_slurm_settings(const char **section, wsag_init_options_t *options,
                                         const char *site, apr_pool_t *pool)
{
    const char *conf = inherited_conf(pool), *tag = wsag_random_hex(TAG_BYTES, pool);
    if (!options->cpus)
        WSAG_TRY(measure(options, conf, pool));
    wsag_text_t *text = wsag_text_make(0, pool);
    wsag_text_addf(text, "\n# See docs/slurm.md.\n[slurm]\ntag = %s\n", tag);
    if (conf)
        wsag_text_addf(text, "conf = %s\n", conf);
    char *place = apr_pstrdup(pool, absolute(site, NULL, pool));
    if (geteuid() == 0 && !wsag_slurm_is_reachable(dirname(place), pool))
        wsag_text_addf(
            text, "# Jobs' accounts cannot reach the site's folder.\nspool = " PUBLIC_SPOOL "%s\n",
            tag);
    *section = text->data;
    return NULL;
}

static wsag_error_t *make_spool(const char *path, apr_pool_t *pool)
{
    mode_t mask = umask(S_IWGRP | S_IWOTH);
    apr_status_t status = apr_dir_make_recursive(path, APR_FPROT_OS_DEFAULT, pool);
    umask(mask);
    return status ? wsag_error_system(status, "cannot make %s", path) : NULL;
}

wsag_error_t *wsag_daemon_open_slurm(wsag_adapter_t **adapter, const wsag_config_t *config,
                                     const wsag_local_options_t *jobs, apr_pool_t *pool)
{
    char daemon[PATH_MAX];
    if (!realpath("/proc/self/exe", daemon))
        return wsag_error_system(errno, "cannot find where wsagd is installed");
    wsag_slurm_options_t options = {
        .jobs = *jobs,
        .conf = config->slurm_conf ? absolute(config->slurm_conf, jobs->site, pool)
                                   : inherited_conf(pool),
        .partition = config->slurm_partition,
        .tag = config->slurm_tag,
        .batch_program = absolute(WSAG_SLURM_BATCH_PROGRAM, dirname(daemon), pool),
        .capacity = config->capacity,
        .start_margin = config->slurm_start_margin,
    };
    if (config->slurm_spool) {
        options.jobs.site = absolute(config->slurm_spool, jobs->site, pool);
        options.jobs.stage_authority = absolute(jobs->stage_authority, jobs->site, pool);
        WSAG_TRY(make_spool(options.jobs.site, pool));
    }
    return wsag_slurm_adapter_open(adapter, &options, pool);
}
