#include "tests/simulation/founding.h"

#include "auth/signers.h"
#include "auth/users.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/connections.h"
#include "tests/unit/chem.h"
#include "tests/unit/pretender.h"

static struct {
    bool is_ready;
    stores_t originals[2], copies[2]; /* on SQLite, with the manager here and elsewhere */
} kept;

static void forget(WSAG_UNUSED void *nothing)
{
    memset(&kept, 0, sizeof kept);
}

static void open_core(wsag_core_t *core, const char *url, apr_pool_t *pool)
{
    *core = (wsag_core_t){.config = cast_config(CPUS, GPUS),
                          .adapter = &pretender_create(0, fibers_now, pool)->adapter,
                          .clock = fibers_now};
    REQUIRE_OK(wsag_store_open(&core->store, url, true, pool));
    core->repository = wsag_repository_create(core->store, schemas, pool);
    REQUIRE_OK(wsag_core_open(core, pool));
}

static void fill(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_user_t *users[] = {&admin, &alice, &bob, &carol, &dave};
    const char *token;
    for (size_t i = 0; i < WSAG_COUNT(users); i++) {
        users[i]->affiliation = NULL;
        REQUIRE_OK(wsag_user_add(&token, core->store, users[i], NULL, pool));
    }
    for (wsag_kind_t kind = 0; kind < WSAG_KIND_COUNT; kind++) {
        wsag_publication_t added = {.version = {.added = fibers_now(), .added_by = WSAG_ADMIN}};
        xmlDoc *template =
            kind == WSAG_KIND_SERVICE ? cast_probed_template(pool) : stock_template(kind, pool);
        REQUIRE_OK(wsag_repository_add(&added, core->repository, template, pool));
    }
    X509 *certificate;
    REQUIRE_OK(wsag_x509_read(&certificate, signet.certificate, "signet", pool));
    REQUIRE_OK(wsag_signer_add(&(wsag_signer_registration_t){&alice, fibers_now(), .pool = pool},
                               core->store, certificate));
}

static stores_t new_stores(bool remote_manager)
{
    return (stores_t){test_store_url(), remote_manager ? test_store_url() : NULL};
}

static stores_t found(bool remote_manager)
{
    const stores_t stores = new_stores(remote_manager);
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_core_t cores[2], *managing = &cores[remote_manager];
    open_core(cores, stores.provider, pool);
    if (remote_manager)
        open_core(managing, stores.manager, pool);
    fill(cores, pool);
    chem_found(cores, managing, (wsag_user_t *[]){&carol, &dave});
    chem_set(managing, (wsag_settings_t){"carol", .money_budget = "2", .money_cap = "0.13"});
    chem_set(managing, (wsag_settings_t){"dave", .cpu_cap = "1m"});
    for (wsag_core_t *core = cores; core <= managing; core++)
        wsag_core_stop(core);
    apr_pool_destroy(pool);
    return stores;
}

static void begin_keeping(void)
{
    kept.is_ready = true;
    wsag_pool_own(test_pool, NULL, forget);
    REQUIRE_OK(wsag_schemas_load(&schemas, NULL, test_pool));
    REQUIRE_OK(wsag_identity_for_signing(&seal, "provider", fibers_now(), test_pool));
    REQUIRE_OK(wsag_identity_for_signing(&signet, "alice", fibers_now(), test_pool));
    for (int remote = 0; remote <= 1 && !test_on_postgresql(); remote++) {
        kept.originals[remote] = found(remote);
        kept.copies[remote] = new_stores(remote);
    }
    connections_begin(test_pool);
}

stores_t found_stores(bool remote_manager, apr_pool_t *lasting_pool)
{
    apr_pool_t *run_pool = test_pool;
    test_pool = lasting_pool;
    if (!kept.is_ready)
        begin_keeping();
    test_pool = run_pool;
    if (test_on_postgresql())
        return found(remote_manager);
    const stores_t copies = kept.copies[remote_manager], originals = kept.originals[remote_manager];
    connections_restore(copies.provider, originals.provider);
    if (remote_manager)
        connections_restore(copies.manager, originals.manager);
    return copies;
}
