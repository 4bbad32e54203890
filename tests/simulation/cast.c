#include "tests/simulation/cast.h"

#include "base/random.h"
#include "tests/simulation/founding.h"
#include "tests/simulation/letters.h"
#include "tests/simulation/model.h"
#include "tests/simulation/outside.h"
#include "tests/simulation/request.h"

/* Far longer than anything here lasts, and than a lease. */
#define PATIENCE (30 * WSAG_MINUTE)

setting_t setting;
site_t provider, *manager;
wsag_user_t admin = {.name = WSAG_ADMIN, .admin = true}, alice = {.name = "alice"},
            bob = {.name = "bob"}, carol = {.name = "carol"}, dave = {.name = "dave"};
wsag_identity_t seal, signet;

static site_t elsewhere;
static apr_pool_t *outer_pool;

int64_t cast_now(void)
{
    return (fibers_now() - AT(0)) / WSAG_SECOND + 1;
}

xmlDoc *cast_probed_template(apr_pool_t *pool)
{
    xmlDoc *document;
    REQUIRE_OK(
        wsag_xml_read_file(&document, test_source_path("tests/simulation/probed.xml"), pool));
    return document;
}

const wsag_config_t *cast_config(int64_t cpus, int64_t gpus)
{
    wsag_text_t *text = wsag_text_make(0, test_pool);
    wsag_text_addf(text,
                   "[resources]\ngpus = %ld\n[capacity]\ncpus = %ld\nstorage = 64G\n%s"
                   "[credit]\nEUR = %d\n[ledger]\nsite_fee = 5%%\n"
                   "[pending]\nmanual = %s\ntimeout = 40s\nundo_window = 20s\n"
                   "[auctions]\nsell = yes\nhost = yes\n[strategy]\ndiscount = 20%%\n"
                   "[scrape]\nallow = https://probe.example/\n",
                   gpus, cpus, setting.gap ? "gap = 2s\n" : "", setting.credit,
                   setting.manual ? "yes" : "no");
    if (setting.prices)
        wsag_text_addf(text,
                       "[prices]\nslot = 1m\ncycle = 1m\nevery = 5s\n"
                       "[price cpus]\npolicy = %s\nfloor = 1\nceiling = 9\n",
                       setting.prices);
    wsag_config_t *config;
    REQUIRE_OK(wsag_config_parse(&config, text->data, "config", test_pool));
    return config;
}

static bool has_store(const site_t *site, const char *place)
{
    return site->url && wsag_same(strstr(site->url, place), place);
}

site_t *cast_site_with_store(const char *place)
{
    if (has_store(&provider, place))
        return &provider;
    return has_store(&elsewhere, place) ? &elsewhere : NULL;
}

static void raise_site(site_t *site, const char *name, const char *url, int64_t cluster_cpus)
{
    *site = (site_t){.name = name, .url = url, .config = cast_config(CPUS, GPUS)};
    model_begin(site);
    outside_begin(site, cluster_cpus);
    site_start(site);
}

void cast_begin(uint64_t seed, setting_t chosen, const char *replay)
{
    outer_pool = test_pool;
    test_pool = wsag_pool_create(NULL);
    setting = chosen;
    provider = elsewhere = (site_t){0};
    manager = setting.remote_manager ? &elsewhere : &provider;
    journal_begin(apr_pstrdup(test_pool, replay));
    fibers_begin(AT(-60));
    const stores_t stores = found_stores(setting.remote_manager, outer_pool);

    fibers_begin(AT(0));
    test_seed(seed);
    fate_set((weather_t){0});
    requests_begin();
    raise_site(&provider, "provider", stores.provider, setting.cluster ? CPUS : 0);
    if (setting.remote_manager)
        raise_site(manager, "manager", stores.manager, 0);
}

static const char *unfinished(void)
{
    if (requests_in_hand())
        return "a request has no answer";
    const char *work = model_unfinished(&provider);
    return work ? work : model_unfinished(manager);
}

void cast_settle(void)
{
    const apr_time_t limit = fibers_now() + PATIENCE;
    for (const char *work; (work = unfinished()); fiber_sleep(WSAG_SECOND))
        REQUIRE(fibers_now() < limit, "long after the last fault, %s", work);
    letters_compare();
}

static void close_site(site_t *site)
{
    site_retire(site);
    outside_end(site);
    model_end(site);
}

uint64_t cast_end(void)
{
    fate_set((weather_t){0});
    close_site(&provider);
    if (setting.remote_manager)
        close_site(manager);
    char *digest = wsag_digest(journal_text(), strlen(journal_text()), test_pool);
    digest[16] = '\0';
    uint64_t number = strtoull(digest, NULL, 16);
    apr_pool_destroy(test_pool);
    test_pool = outer_pool;
    return number;
}
