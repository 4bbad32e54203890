/* A restored store cannot know which of its waiting jobs have run since the backup. Their records
 * can, so those jobs are given up if the site is first served without them. See docs/records.md. */
#ifndef WSAG_DAEMON_DOUBTS_H
#define WSAG_DAEMON_DOUBTS_H

#include "agreement/core.h"

/** In the site's folder, as all of these: list the jobs in question, by their run ids. */
wsag_error_t *wsag_doubts_write(const apr_array_header_t *ids, apr_pool_t *scratch_pool);

/** Decide for good, before the adapter makes a folder of jobs. Gives the run ids to give up. */
wsag_error_t *wsag_doubts_resolve(apr_array_header_t **lost, const wsag_config_t *config,
                                  apr_pool_t *pool);

#endif
