#include "daemon/charter.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/random.h"
#include "broker/broker.h"
#include "store/tasks.h"

static const char *host_name(apr_pool_t *pool)
{
    struct utsname names = {0};
    uname(&names);
    return apr_pstrdup(pool, names.nodename);
}

/* A local job is followed through its supervisor's process id. */
static wsag_error_t *add_machine(wsag_text_t *settings)
{
    wsag_text_t *boot;
    struct stat processes;
    WSAG_TRY(wsag_file_read(&boot, "/proc/sys/kernel/random/boot_id", 100, settings->pool));
    if (stat("/proc/self/ns/pid", &processes))
        return wsag_error_system(errno, "cannot read /proc/self/ns/pid");
    wsag_text_addf(settings, "local jobs run under boot %s, in process namespace %lu\n",
                   wsag_trim(boot->data, settings->pool), (unsigned long)processes.st_ino);
    return NULL;
}

static wsag_error_t *find_home(const char **home, const wsag_config_t *config, bool local,
                               apr_pool_t *pool)
{
    const char *folder = !local && config->slurm_spool ? config->slurm_spool : ".";
    char path[PATH_MAX];
    struct stat jobs;
    if (!realpath(folder, path) || stat(apr_pstrcat(pool, folder, "/jobs", NULL), &jobs))
        return wsag_error_system(errno, "cannot find where jobs are kept");
    /* The inode tells a folder that machines share from a copy at the same path. */
    *home = local ? apr_psprintf(pool, "%s:%s/jobs", host_name(pool), path)
                  : apr_psprintf(pool, "%s/jobs (inode %lu)", path, (unsigned long)jobs.st_ino);
    return NULL;
}

wsag_error_t *wsag_charter_write(wsag_site_charter_t *charter, const wsag_config_t *config,
                                 const char *signer, apr_pool_t *pool)
{
    bool local = wsag_same(config->adapter, "local");
    const char *home = "its suppliers";
    if (!wsag_same(config->adapter, WSAG_BROKER_ADAPTER))
        WSAG_TRY(find_home(&home, config, local, pool));
    charter->home = wsag_printable(home, SIZE_MAX, pool);

    wsag_text_t *settings = wsag_text_make(0, pool);
    wsag_text_addf(settings, "release " PACKAGE_VERSION "\nadapter = %s\njobs are kept in %s\n",
                   config->adapter, charter->home);
    if (local)
        WSAG_TRY(add_machine(settings));
    else
        wsag_text_addf(settings, "tag = %s\npartition = %s\n",
                       config->slurm_tag ? config->slurm_tag : "",
                       config->slurm_partition ? config->slurm_partition : "");
    for (int i = 0; i < config->capacity->nelts; i++) {
        const wsag_demand_t *all = &APR_ARRAY_IDX(config->capacity, i, wsag_demand_t);
        wsag_text_addf(settings, "%s = %" APR_INT64_T_FMT "\n", all->resource, all->amount);
    }
    wsag_text_addf(settings, "gap = %s\nfirst_uid = %" APR_INT64_T_FMT "\n",
                   wsag_span_format(config->gap, pool), config->first_uid);
    wsag_text_addf(settings, WSAG_FILE_SIGNER " has the digest %.16s\n",
                   wsag_digest(signer, strlen(signer), pool));
    charter->settings = settings->data;
    charter->prices = wsag_prices_describe(&config->prices, pool);
    return NULL;
}

static void end_outdated(void)
{
    wsag_log_at(
        WSAG_ERROR,
        "the site was started with other settings while this daemon was cut off, so it ends");
    _exit(EXIT_FAILURE);
}

typedef struct adoption_t {
    const wsag_peers_t *peers;
    const char *home;
    bool moved;
    apr_pool_t *pool;
} adoption_t;

static wsag_error_t *adopt(void *argument, wsag_db_t *db)
{
    const adoption_t *adoption = argument;
    wsag_site_charter_t *former;
    apr_array_header_t *followed;
    WSAG_TRY(wsag_peers_adopt_charter(&former, adoption->peers, db, adoption->pool));
    if (!former || adoption->moved || wsag_same(former->home, adoption->home))
        return NULL;
    WSAG_TRY(wsag_store_next_tasks(&followed, db, WSAG_TASK_FOLLOW, 1, adoption->pool));
    if (!followed->nelts)
        return NULL;
    return wsag_errorf(WSAG_ERR_CONFLICT,
                       "the site has unfinished jobs in %s, and this daemon would look for them in "
                       "%s\nServe it from there. If that folder has been moved here, or is gone "
                       "for good, start once with --moved",
                       former->home, adoption->home);
}

typedef struct repricing_t {
    wsag_peers_t *peers;
    const char *prices;
} repricing_t;

static wsag_error_t *reprice(void *argument, wsag_db_t *db)
{
    const repricing_t *repricing = argument;
    return wsag_peers_set_prices(repricing->peers, db, repricing->prices);
}

wsag_error_t *wsag_charter_share_prices(wsag_core_t *core, const wsag_config_t *config,
                                        apr_pool_t *pool)
{
    if (!core->peers)
        return NULL;
    repricing_t repricing = {core->peers, wsag_prices_describe(&config->prices, pool)};
    return wsag_store_transact(core->store, reprice, &repricing);
}

wsag_error_t *wsag_charter_open_store(wsag_core_t *core, wsag_site_charter_t charter, int64_t port,
                                      bool moved, apr_pool_t *pool)
{
    const wsag_joining_t joining = {core->config->store, charter,
                                    apr_psprintf(pool, "%.32s:%d", host_name(pool), (int)port),
                                    end_outdated};
    const char *url;
    WSAG_TRY(wsag_peers_join(&core->peers, &url, &joining, pool));
    core->joins_others = wsag_peers_present(core->peers);
    WSAG_TRY(wsag_store_open(&core->store, url, false, pool));
    return wsag_store_transact(core->store, adopt,
                               &(adoption_t){core->peers, charter.home, moved, pool});
}
