#include "agreement/core.h"

#include <limits.h>

#include "agreement/capacity.h"
#include "agreement/chores.h"
#include "agreement/duty.h"
#include "agreement/janitor.h"
#include "agreement/lifecycle.h"
#include "agreement/messenger.h"
#include "agreement/monitors.h"
#include "agreement/pools.h"
#include "agreement/pricing.h"
#include "agreement/quota.h"
#include "agreement/refit.h"
#include "agreement/scheduler.h"
#include "agreement/supply.h"
#include "agreement/survey.h"
#include "agreement/watch.h"
#include "base/log.h"

/* Whoever waited for these lost the connection, and has been promised nothing. */
static wsag_error_t *drop_unanswered_holds(wsag_step_t *step)
{
    const wsag_filter_t filter = {
        .states = 1U << WSAG_PENDING, .hidden_too = true, .limit = INT_MAX};
    apr_array_header_t *holds;
    WSAG_TRY(wsag_store_agreements(&holds, step->db, &filter, step->pool));
    for (int i = 0; i < holds->nelts; i++) {
        const wsag_agreement_t *hold = &APR_ARRAY_IDX(holds, i, wsag_agreement_t);
        if (hold->synchronous)
            WSAG_TRY(wsag_reject(wsag_case_of(step, hold), "the site was restarted"));
    }
    return NULL;
}

static wsag_error_t *fit_to_capacity(wsag_step_t *step)
{
    wsag_losses_t losses = {0};
    wsag_capacity_freed(step, WSAG_FROM_SITE);
    WSAG_TRY(wsag_refit_all(&losses, step, step->now, WSAG_NEVER, "the site lost capacity"));
    if (losses.moved || losses.broken)
        wsag_warn("the site has less capacity: %d agreements are moved and %d broken", losses.moved,
                  losses.broken);
    return NULL;
}

static wsag_error_t *recover(wsag_step_t *step, WSAG_UNUSED void *argument)
{
    bool differs;
    /* First, since the calendar does not open under a capacity that the store has not noted. */
    WSAG_TRY(wsag_pools_adopt_capacity(&differs, step));
    if (!step->core->peers)
        WSAG_TRY(wsag_duty_resume(step));
    if (!step->core->joins_others)
        WSAG_TRY(drop_unanswered_holds(step));
    return differs ? fit_to_capacity(step) : NULL;
}

wsag_error_t *wsag_core_open(wsag_core_t *core, apr_pool_t *pool)
{
    core->pools = wsag_pools_create(pool);
    core->quotas = wsag_quotas_create(pool);
    core->surveyor = wsag_surveyor_create(core, pool);
    core->monitors = wsag_monitors_create(pool);
    core->watches = wsag_watches_create(pool);
    WSAG_TRY(wsag_scheduler_create(&core->scheduler, core, pool));
    core->messenger = wsag_messenger_create(core, pool);

    apr_pool_t *scratch_pool = wsag_pool_create(NULL);
    wsag_error_t *err = wsag_step_run(core, WSAG_SITE, recover, NULL, scratch_pool);
    apr_pool_destroy(scratch_pool);
    if (!err)
        core->adapter->listen(core->adapter, wsag_job_ended, core);
    return err;
}

static wsag_error_t *take_config(wsag_step_t *step, void *config)
{
    bool differs;
    step->core->config = (const wsag_config_t *)config;
    wsag_pools_forget(step->core->pools);
    WSAG_TRY(wsag_pools_adopt_capacity(&differs, step));
    return differs ? fit_to_capacity(step) : NULL;
}

wsag_error_t *wsag_core_reconfigure(wsag_core_t *core, const wsag_config_t *config,
                                    apr_pool_t *scratch_pool)
{
    const wsag_config_t *former = core->config;
    wsag_error_t *err = wsag_step_run(core, WSAG_SITE, take_config, (void *)config, scratch_pool);
    if (err) {
        wsag_error_clear(wsag_step_run(core, WSAG_SITE, take_config, (void *)former, scratch_pool));
        core->config = former; /* a store that is out of reach runs no step at all */
    } else {
        wsag_error_clear(wsag_adjust_prices(core, true)); /* the janitor tries again */
    }
    return err;
}

void wsag_core_dismiss_watchers(wsag_core_t *core)
{
    wsag_watches_close(core->watches, WSAG_NEVER - 1);
}

wsag_error_t *wsag_core_start(wsag_core_t *core)
{
    WSAG_TRY(wsag_scheduler_start(core->scheduler));
    wsag_messenger_start(core->messenger);
    wsag_duty_start(core);
    WSAG_TRY(wsag_janitor_start(core));
    if (core->supply)
        WSAG_TRY(core->supply->start(core));
    return wsag_surveyor_start(core->surveyor);
}

static wsag_error_t *nothing(WSAG_UNUSED void *argument, WSAG_UNUSED wsag_db_t *db)
{
    return NULL;
}

/* Transactions finish in order, so after this one none from before is left. */
static void drain_store(wsag_core_t *core)
{
    wsag_error_clear(wsag_store_transact(core->store, nothing, NULL));
}

void wsag_core_catch_up(wsag_core_t *core)
{
    do
        drain_store(core);
    while (wsag_messenger_run(core->messenger) || wsag_scheduler_run_due(core->scheduler));
}

void wsag_core_stop(wsag_core_t *core)
{
    wsag_duty_stop(core);
    core->adapter->listen(core->adapter, NULL, NULL);
    wsag_messenger_stop(core->messenger);
    wsag_scheduler_stop(core->scheduler);
    if (core->supply)
        core->supply->stop(core);
    wsag_janitor_stop(core);
    wsag_surveyor_stop(core->surveyor);
    drain_store(core);
    wsag_watches_close(core->watches, WSAG_NEVER);
}
