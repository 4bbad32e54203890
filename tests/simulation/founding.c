#include "tests/simulation/founding.h"

#include "auth/signers.h"
#include "auth/users.h"
#include "broker/broker.h"
#include "remote/sites.h"
#include "tests/simulation/connections.h"
#include "tests/unit/chem.h"
#include "tests/unit/pretender.h"

const char *const supplier_names[MOST_OTHERS] = {"north", "south"};

static struct {
    bool is_ready;
    stores_t originals[LAYOUT_COUNT], copies[LAYOUT_COUNT]; /* on SQLite */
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

static void add_templates(wsag_core_t *core, bool is_broker, apr_pool_t *pool)
{
    for (wsag_kind_t kind = 0; kind < WSAG_KIND_COUNT; kind++) {
        wsag_publication_t added = {.version = {.added = fibers_now(), .added_by = WSAG_ADMIN}};
        xmlDoc *template =
            kind == WSAG_KIND_SERVICE ? cast_probed_template(pool) : stock_template(kind, pool);
        if (is_broker)
            wsag_broker_adapt_template(template);
        REQUIRE_OK(wsag_repository_add(&added, core->repository, template, pool));
    }
}

static void add_users(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_user_t *users[] = {&admin, &alice, &bob, &carol, &dave};
    const char *token;
    for (size_t i = 0; i < WSAG_COUNT(users); i++) {
        users[i]->affiliation = NULL;
        REQUIRE_OK(wsag_user_add(&token, core->store, users[i], NULL, pool));
    }
    X509 *certificate;
    REQUIRE_OK(wsag_x509_read(&certificate, signet.certificate, "signet", pool));
    REQUIRE_OK(wsag_signer_add(&(wsag_signer_registration_t){&alice, fibers_now(), .pool = pool},
                               core->store, certificate));
}

static void add_supplier(wsag_core_t *broker, wsag_core_t *supplier, const char *name,
                         apr_pool_t *pool)
{
    wsag_site_t site = {.name = name,
                        .address = apr_pstrcat(pool, "https://", name, NULL),
                        .login = BROKER,
                        .roles = WSAG_SITE_SUPPLIER};
    add_templates(supplier, false, pool);
    REQUIRE_OK(
        wsag_user_add(&site.token, supplier->store, &(wsag_user_t){.name = BROKER}, NULL, pool));
    REQUIRE_OK(wsag_site_add(broker->store, broker->config, &site, pool));
}

static stores_t new_stores(layout_t layout)
{
    stores_t stores = {.provider = test_store_url()};
    for (layout_t i = 0; i < layout; i++)
        stores.others[i] = test_store_url();
    return stores;
}

static stores_t found(layout_t layout)
{
    const stores_t stores = new_stores(layout);
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_core_t cores[1 + MOST_OTHERS], *managing = &cores[layout == MANAGED];
    open_core(cores, stores.provider, pool);
    add_users(cores, pool);
    add_templates(cores, layout == BROKERED, pool);
    for (layout_t i = 0; i < layout; i++) {
        open_core(&cores[1 + i], stores.others[i], pool);
        if (layout == BROKERED)
            add_supplier(cores, &cores[1 + i], supplier_names[i], pool);
    }
    chem_found(cores, managing, (wsag_user_t *[]){&carol, &dave});
    chem_set(managing, (wsag_settings_t){"carol", .money_budget = "2", .money_cap = "0.13"});
    chem_set(managing, (wsag_settings_t){"dave", .cpu_cap = "1m"});
    for (wsag_core_t *core = cores; core <= cores + layout; core++)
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
    connections_begin(test_pool);
}

stores_t found_stores(layout_t layout, apr_pool_t *lasting_pool)
{
    apr_pool_t *run_pool = test_pool;
    stores_t *originals = &kept.originals[layout], *copies = &kept.copies[layout];
    test_pool = lasting_pool;
    if (!kept.is_ready)
        begin_keeping();
    if (!originals->provider && !test_on_postgresql()) {
        *originals = found(layout);
        *copies = new_stores(layout);
    }
    test_pool = run_pool;
    if (test_on_postgresql())
        return found(layout);
    connections_restore(copies->provider, originals->provider);
    for (layout_t i = 0; i < layout; i++)
        connections_restore(copies->others[i], originals->others[i]);
    return *copies;
}
