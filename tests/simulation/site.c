#include "tests/simulation/site.h"

#include "agreement/notary.h"
#include "broker/broker.h"
#include "registry/shortlist.h"
#include "soap/front.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/letters.h"
#include "tests/simulation/model.h"
#include "tests/simulation/network.h"
#include "tests/simulation/outside.h"

const wsag_schemas_t *schemas;
apr_interval_time_t site_longest_downtime;

static wsag_error_t *open_core(site_t *site, apr_pool_t *pool)
{
    wsag_core_t *core = &site->core;
    *core = (wsag_core_t){.config = site->config,
                          .adapter = site->adapter,
                          .announce = outside_announce,
                          .fetch = outside_fetch,
                          .send = letters_send,
                          .clock = fibers_now,
                          .notary = wsag_notary_create(seal.certificate, seal.key, pool)};
    core->dialer = network_dialer(site, pool);
    core->registry = wsag_registry_create(pool);
    if (site->is_broker)
        wsag_broker_attach(core, pool);
    wsag_conductor_create(core, pool);
    wsag_auctioneer_create(core, pool);
    WSAG_TRY(wsag_store_open(&core->store, site->url, false, pool));
    core->repository = wsag_repository_create(core->store, schemas, pool);
    return wsag_core_open(core, pool);
}

static wsag_error_t *serve(site_t *site, apr_pool_t *pool)
{
    wsag_core_t *core = &site->core;
    WSAG_TRY(wsag_front_create(&site->front, core, schemas, pool));
    WSAG_TRY(wsag_core_start(core));
    WSAG_TRY(wsag_conductor_start(core->conductor));
    WSAG_TRY(wsag_auctioneer_start(core->auctioneer, pool));
    model_require_capacity(site, site->config);
    site->serving = !site->stopping;
    fiber_wake(site, true);
    while (!site->stopping)
        fiber_wait(site, WSAG_NEVER);
    return NULL;
}

static void run_once(site_t *site)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = open_core(site, pool);
    if (!err) {
        err = serve(site, pool);
        wsag_conductor_stop(site->core.conductor);
        wsag_dialer_stop(site->core.dialer);
        wsag_auctioneer_stop(site->core.auctioneer);
        wsag_core_stop(&site->core);
    }
    REQUIRE(!err || err->code == WSAG_ERR_UNAVAILABLE, "%s cannot start: %s", site->name,
            err->message);
    wsag_error_clear(err);
    while (site->callers)
        fiber_wait(site, WSAG_NEVER);
    apr_pool_destroy(pool);
}

static void keep_running(void *argument)
{
    site_t *site = argument;
    for (run_once(site); !site->retiring; run_once(site)) {
        fiber_sleep(test_between(0, one_in(2) ? site_longest_downtime : 100 * MILLISECOND));
        site->stopping = site->crashed = false;
    }
}

void site_start(site_t *site)
{
    site->keeper = fiber_start(keep_running, site);
    site_enter(site);
    site_leave(site);
}

void site_restart(site_t *site)
{
    site->stopping = true;
    site->serving = false;
    fiber_wake(site, true);
}

void site_crash(site_t *site)
{
    site->crashed = true;
    site_restart(site);
}

void site_retire(site_t *site)
{
    site_enter(site);
    site_leave(site);
    site->retiring = true;
    site_restart(site);
    fiber_join(site->keeper);
}

void site_enter(site_t *site)
{
    while (!site->serving)
        fiber_wait(site, WSAG_NEVER);
    site->callers++;
}

void site_leave(site_t *site)
{
    if (!--site->callers && !site->serving)
        fiber_wake(site, true);
}
