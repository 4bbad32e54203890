#include "daemon/adapters.h"

#include <stdlib.h>
#include <unistd.h>

#include <apr_file_info.h>

#include "base/log.h"
#include "broker/broker.h"
#include "daemon/slurm.h"

wsag_error_t *wsag_check_adapter(const wsag_config_t *config)
{
    return wsag_same(config->adapter, "local") || wsag_same(config->adapter, "slurm") ||
                   wsag_same(config->adapter, WSAG_BROKER_ADAPTER)
               ? NULL
               : wsag_errorf(WSAG_ERR_UNSUPPORTED,
                             "there is no adapter '%s'; use local, slurm or broker",
                             config->adapter);
}

/* A daemon that has given up root cannot start another, and must not go on promising jobs. */
static void end_without_launcher(void)
{
    wsag_log_at(WSAG_ERROR,
                "the job launcher has died, so wsagd ends; running jobs go on. Start wsagd again");
    _exit(EXIT_FAILURE);
}

wsag_error_t *wsag_open_adapter(wsag_adapter_t **adapter, const wsag_config_t *config,
                                wsag_daemon_account_t daemon, apr_pool_t *pool)
{
    char *site;
    apr_status_t status = apr_filepath_get(&site, 0, pool);
    if (status)
        return wsag_error_system(status, "cannot find the site's folder");
    wsag_local_options_t *options = WSAG_NEW(pool, wsag_local_options_t);
    *options = (wsag_local_options_t){
        .site = site,
        .daemon_uid = daemon.uid,
        .daemon_gid = daemon.gid,
        .first_uid = (uid_t)config->first_uid,
        .accounts = config->accounts,
        .shared_paths = config->shared_paths,
        .network = config->network,
        .output_limit = config->output_limit,
        .confirm_program = config->confirm_program,
        .stage_prefixes = config->stage_prefixes,
        .stage_authority = config->stage_authority,
        .default_storage = config->default_storage,
        .keep = config->keep,
        .cgroups = config->cgroups,
        .launcher_died = end_without_launcher,
    };
    if (wsag_same(config->adapter, "slurm"))
        return wsag_daemon_open_slurm(adapter, config, options, pool);
    return wsag_local_adapter_open(adapter, options, pool);
}
