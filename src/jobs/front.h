/* The parts of the local adapter's front that another adapter can build on, if its jobs have the
 * same folders and records. */
#ifndef WSAG_JOBS_FRONT_H
#define WSAG_JOBS_FRONT_H

#include "jobs/launcher.h"
#include "jobs/watcher.h"

typedef struct wsag_local_t {
    wsag_adapter_t adapter;
    wsag_runner_t runner;
    wsag_launcher_t *launcher;
    wsag_watcher_t *watcher;
} wsag_local_t;

/** Given an open runner, fork the launcher and fill in the adapter. */
wsag_error_t *wsag_local_start(wsag_local_t *local, const wsag_local_options_t *options,
                               apr_pool_t *pool);

/** Give the launcher an order that holds only an id. */
wsag_error_t *wsag_local_ask_about(wsag_local_t *local, wsag_verb_t verb, const char *id);

/** An order with all of the spec but what it runs. */
wsag_order_t wsag_order_booking(wsag_verb_t verb, const wsag_job_spec_t *spec);

/** The order to submit a job, unless the runner refuses it. It sees its workspace at `home`. */
wsag_error_t *wsag_order_job(wsag_order_t *order, const wsag_runner_t *runner,
                             const wsag_job_spec_t *spec, const char *home, apr_pool_t *pool);

wsag_job_status_t wsag_outcome_status(const wsag_job_outcome_t *outcome, apr_pool_t *pool);

#endif
