#include "tests/simulation/cast.h"

#include "base/random.h"
#include "tests/simulation/brokerage.h"
#include "tests/simulation/founding.h"
#include "tests/simulation/letters.h"
#include "tests/simulation/model.h"
#include "tests/simulation/outside.h"
#include "tests/simulation/request.h"

/* A workflow whose owner has no money tries for about an hour. */
#define PATIENCE (3 * WSAG_HOUR)

setting_t setting;
site_t provider, others[MOST_OTHERS], *manager;
int other_count;
wsag_user_t admin = {.name = WSAG_ADMIN, .admin = true}, alice = {.name = "alice"},
            bob = {.name = "bob"}, carol = {.name = "carol"}, dave = {.name = "dave"};
wsag_identity_t seal, signet;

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
                   "[scrape]\nallow = https://probe.example/\n"
                   "[sites]\nallow = https://north\nallow = https://south\n"
                   "[broker]\nstart_margin = 3s\npatience = 25s\n",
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
    for (site_t *other = others; other < others + other_count; other++) {
        if (has_store(other, place))
            return other;
    }
    return has_store(&provider, place) ? &provider : NULL;
}

site_t *cast_site_named(const char *name)
{
    return &others[!wsag_same(name, others->name)];
}

site_t *cast_some_supplier(void)
{
    return setting.layout == BROKERED ? &others[test_random(MOST_OTHERS)] : &provider;
}

static void raise_site(site_t *site, const char *name, const char *url, bool cluster)
{
    *site = (site_t){.name = name, .url = url, .config = cast_config(CPUS, GPUS)};
    site->is_broker = setting.layout == BROKERED && site == &provider;
    model_begin(site);
    if (!site->is_broker)
        outside_begin(site, cluster ? CPUS : 0);
    site_start(site);
}

void cast_begin(uint64_t seed, setting_t chosen, const char *replay)
{
    outer_pool = test_pool;
    test_pool = wsag_pool_create(NULL);
    setting = chosen;
    provider = others[0] = others[1] = (site_t){0};
    other_count = (int)setting.layout;
    manager = setting.layout == MANAGED ? others : &provider;
    journal_begin(apr_pstrdup(test_pool, replay));
    fibers_begin(AT(-60));
    const stores_t stores = found_stores(setting.layout, outer_pool);

    fibers_begin(AT(0));
    test_seed(seed);
    fate_set((weather_t){0});
    requests_begin();
    for (int i = 0; i < other_count; i++)
        raise_site(&others[i], setting.layout == MANAGED ? "manager" : supplier_names[i],
                   stores.others[i], setting.cluster && i == 1);
    raise_site(&provider, "provider", stores.provider, setting.cluster);
}

static const char *unfinished(void)
{
    if (requests_in_hand())
        return "a request has no answer";
    const char *work = model_unfinished(&provider);
    for (int i = 0; i < other_count && !work; i++)
        work = model_unfinished(&others[i]);
    return work;
}

void cast_settle(void)
{
    const apr_time_t limit = fibers_now() + PATIENCE;
    for (const char *work; (work = unfinished()); fiber_sleep(WSAG_SECOND))
        REQUIRE(fibers_now() < limit, "long after the last fault, %s", work);
    letters_compare();
    if (provider.is_broker)
        brokerage_compare();
}

static void close_site(site_t *site)
{
    site_retire(site);
    if (!site->is_broker)
        outside_end(site);
    model_end(site);
}

uint64_t cast_end(void)
{
    fate_set((weather_t){0});
    close_site(&provider);
    for (int i = 0; i < other_count; i++)
        close_site(&others[i]);
    char *digest = wsag_digest(journal_text(), strlen(journal_text()), test_pool);
    digest[16] = '\0';
    uint64_t number = strtoull(digest, NULL, 16);
    apr_pool_destroy(test_pool);
    test_pool = outer_pool;
    return number;
}
