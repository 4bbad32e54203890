/* A site on Slurm: its settings, and its adapter. */
#ifndef WSAG_DAEMON_SLURM_H
#define WSAG_DAEMON_SLURM_H

#include "base/config.h"
#include "daemon/init.h"
#include "jobs/local.h"

/** The [slurm] section for a new site. Unless `options` give its CPUs, Slurm is asked for its size.
 */
wsag_error_t *wsag_daemon_slurm_settings(const char **section, wsag_init_options_t *options,
                                         const char *site, apr_pool_t *pool);

/** `jobs` is what the local adapter would be given. */
wsag_error_t *wsag_daemon_open_slurm(wsag_adapter_t **adapter, const wsag_config_t *config,
                                     const wsag_local_options_t *jobs, apr_pool_t *pool);

#endif
