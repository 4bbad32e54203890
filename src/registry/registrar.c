#include "registry/registrar.h"

#include <stdatomic.h>

#include "agreement/duty.h"
#include "base/log.h"
#include "base/steady.h"
#include "base/thread.h"
#include "registry/reputation.h"
#include "registry/tariff.h"
#include "remote/dialer.h"

#define ROUND (WSAG_SECOND / 2)

enum {
    RENEWALS_PER_LEASE = 3,
    MOST_REPORTED = 1000 /* in one call, as the schema has it */
};

/* One kind of call to one registry. They go on side by side, so that a registry that hangs costs
 * no lease at another. */
typedef struct errand_t {
    bool is_report;
    wsag_site_t site;
    wsag_dial_t call;
    apr_time_t began;
    bool under_way;
    atomic_bool answered;
    apr_time_t due;
    apr_interval_time_t pause; /* after its last failure; 0 once it has succeeded */
    int64_t told;              /* the edition of the adverts, or the time of the last testimony */
    int64_t telling;
    apr_pool_t *pool; /* the call's */
} errand_t;

struct wsag_registrar_t {
    wsag_core_t *core;
    pthread_mutex_t lock;
    pthread_cond_t dismissal;
    wsag_thread_t thread;
    atomic_bool dismissed;

    /* The thread's own. */
    apr_hash_t *errands; /* a site's key: its two errand_t */
    const wsag_config_t *config;
    int64_t template; /* with `config` and `surcharges`, what the adverts were made from */
    wsag_money_t surcharges[WSAG_MOST_RESOURCES];
    int64_t edition;
    const char *adverts; /* the Currency and the Offers */
    apr_pool_t *adverts_pool;
    apr_pool_t *pool;
};

wsag_registrar_t *wsag_registrar_create(wsag_core_t *core, apr_pool_t *pool)
{
    wsag_registrar_t *registrar = WSAG_NEW(pool, wsag_registrar_t);
    registrar->core = core;
    pthread_mutex_init(&registrar->lock, NULL);
    pthread_cond_init(&registrar->dismissal, NULL);
    registrar->pool = wsag_pool_create_apart(pool);
    return registrar;
}

/* A site that cannot say what it sells registers no offers, which withdraws its earlier ones. */
static wsag_error_t *revise_adverts(wsag_registrar_t *registrar, wsag_db_t *db, apr_pool_t *pool)
{
    const wsag_config_t *config = registrar->core->config;
    wsag_version_t *version;
    WSAG_TRY(wsag_store_template_named(&version, db, WSAG_TARIFF_TEMPLATE, 0, pool));
    int64_t template = version && !version->retired ? version->key : 0;
    wsag_money_t surcharges[WSAG_MOST_RESOURCES] = {0};
    WSAG_TRY(wsag_tariff_surcharges(surcharges, registrar->core, db, pool));
    if (config == registrar->config && template == registrar->template &&
        memcmp(surcharges, registrar->surcharges, sizeof surcharges) == 0)
        return NULL;
    apr_array_header_t *adverts;
    const char *currency;
    wsag_error_t *err = wsag_tariff_adverts(&adverts, &currency, registrar->core, db, pool);
    if (err && err->code == WSAG_ERR_UNAVAILABLE)
        return err;
    apr_pool_clear(registrar->adverts_pool);
    wsag_text_t *xml = wsag_text_make(1000, registrar->adverts_pool);
    if (err) {
        wsag_warn("the site has no offers for its registries: %s", err->message);
        wsag_error_clear(err);
    } else {
        wsag_dial_add(xml, "Currency", currency);
        wsag_adverts_write(xml, adverts);
    }
    registrar->config = config;
    registrar->template = template;
    memcpy(registrar->surcharges, surcharges, sizeof surcharges);
    registrar->adverts = xml->data;
    registrar->edition++;
    return NULL;
}

static void note_answer(void *errand, WSAG_UNUSED wsag_error_t *none)
{
    ((errand_t *)errand)->answered = true;
}

static void send_errand(wsag_registrar_t *registrar, errand_t *errand, const wsag_site_t *site,
                        const char *body)
{
    apr_pool_t *pool = errand->pool = wsag_pool_create(NULL);
    errand->site = (wsag_site_t){.key = site->key,
                                 .name = apr_pstrdup(pool, site->name),
                                 .address = apr_pstrdup(pool, site->address),
                                 .login = apr_pstrdup(pool, site->login),
                                 .token = apr_pstrdup(pool, site->token),
                                 .authority = apr_pstrdup(pool, site->authority)};
    errand->call = (wsag_dial_t){
        .site = &errand->site, .service = "Registry", .body = apr_pstrdup(pool, body)};
    errand->began = registrar->core->clock();
    errand->under_way = true;
    errand->answered = false;
    wsag_dial_begin(registrar->core->dialer, &errand->call, 1, note_answer, errand, pool);
}

static void take_answer(errand_t *errand, const wsag_config_t *config, apr_time_t now)
{
    const wsag_dial_t *call = &errand->call;
    const char *purpose = errand->is_report ? "report to" : "register at";
    const char *granted = wsag_dial_text(call->reply, "Lease", errand->pool);
    apr_interval_time_t lease = config->lease;
    if (granted)
        wsag_error_clear(wsag_duration_parse(&lease, granted));
    apr_interval_time_t period = WSAG_MIN(lease, config->lease) / RENEWALS_PER_LEASE;
    if (call->code) {
        if (!errand->pause)
            wsag_warn("cannot %s %s, and will keep trying: %s", purpose, errand->site.name,
                      call->problem);
        errand->pause = WSAG_MIN(2 * errand->pause + ROUND, period);
        errand->due = now + errand->pause;
    } else {
        if (errand->pause)
            wsag_log("can %s %s again", purpose, errand->site.name);
        errand->pause = 0;
        errand->due = errand->began + period;
        errand->told = errand->telling;
    }
    errand->under_way = false;
    apr_pool_destroy(errand->pool);
}

static wsag_error_t *renew(wsag_registrar_t *registrar, errand_t *errand, const wsag_site_t *site,
                           wsag_db_t *db, apr_pool_t *pool)
{
    const wsag_config_t *config = registrar->core->config;
    if (!config->advertise)
        return NULL;
    WSAG_TRY(revise_adverts(registrar, db, pool));
    if (registrar->core->clock() < errand->due && errand->telling == registrar->edition)
        return NULL;
    errand->telling = registrar->edition;
    send_errand(registrar, errand, site,
                apr_pstrcat(pool, "<RegisterOffers><Lease>",
                            wsag_duration_format(config->lease, pool), "</Lease>",
                            config->auctions.host ? "<Hosts>true</Hosts>" : "", registrar->adverts,
                            "</RegisterOffers>", NULL));
    return NULL;
}

/* What has changed goes at once. All goes again with each period, for providers that have only
 * become members since. */
static wsag_error_t *report(wsag_registrar_t *registrar, errand_t *errand, const wsag_site_t *site,
                            wsag_db_t *db, apr_pool_t *pool)
{
    wsag_core_t *core = registrar->core;
    apr_time_t now = core->clock();
    apr_array_header_t *testimonies;
    if (errand->pause && now < errand->due)
        return NULL;
    WSAG_TRY(wsag_store_testimonies_by(&testimonies, db, WSAG_OWN_WITNESS,
                                       now < errand->due ? errand->told : 0, pool));
    const char *own = wsag_usual_address(wsag_config_address(core->config, pool), pool);
    wsag_text_t *xml = wsag_text_make(500, pool);
    for (int i = 0; i < testimonies->nelts && i < MOST_REPORTED; i++) {
        wsag_testimony_t *testimony = &APR_ARRAY_IDX(testimonies, i, wsag_testimony_t);
        errand->telling = testimony->at;
        if (wsag_same(testimony->address, own))
            continue;
        wsag_testimony_age(testimony, now);
        wsag_text_add(xml, "<Testimony>");
        wsag_dial_add(xml, "Address", testimony->address);
        wsag_dial_add(xml, "Kept", apr_off_t_toa(pool, testimony->kept));
        wsag_dial_add(xml, "Failed", apr_off_t_toa(pool, testimony->failed));
        wsag_text_add(xml, "</Testimony>");
    }
    if (xml->size)
        send_errand(registrar, errand, site,
                    apr_pstrcat(pool, "<ReportConduct>", xml->data, "</ReportConduct>", NULL));
    return NULL;
}

static errand_t *errands_for(wsag_registrar_t *registrar, const wsag_site_t *site)
{
    errand_t *both = apr_hash_get(registrar->errands, &site->key, sizeof site->key);
    if (!both) {
        both = apr_pcalloc(registrar->pool, 2 * sizeof *both);
        both[1].is_report = true;
        apr_hash_set(registrar->errands, apr_pmemdup(registrar->pool, &site->key, sizeof site->key),
                     sizeof site->key, both);
    }
    return both;
}

static wsag_error_t *run_errands(wsag_registrar_t *registrar, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *sites;
    WSAG_TRY(wsag_store_sites(&sites, db, WSAG_SITE_REGISTRY, pool));
    for (int i = 0; i < sites->nelts; i++) {
        const wsag_site_t *site = &APR_ARRAY_IDX(sites, i, wsag_site_t);
        errand_t *both = errands_for(registrar, site);
        for (errand_t *errand = both; errand < both + 2; errand++) {
            if (errand->under_way && errand->answered)
                take_answer(errand, registrar->core->config, registrar->core->clock());
            if (registrar->core->clock() < errand->began) /* the clock has been set back */
                errand->due = 0;
            if (!errand->under_way)
                WSAG_TRY((errand->is_report ? report : renew)(registrar, errand, site, db, pool));
        }
    }
    return NULL;
}

static wsag_error_t *make_round(wsag_registrar_t *registrar, apr_pool_t *pool)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_duty_begin_reading(&db, registrar->core));
    if (!db)
        return NULL;
    wsag_error_t *err = run_errands(registrar, db, pool);
    wsag_store_end_reading(registrar->core->store, db);
    return err;
}

static bool rest(wsag_registrar_t *registrar)
{
    apr_time_t end = wsag_steady_now() + ROUND;
    pthread_mutex_lock(&registrar->lock);
    while (!registrar->dismissed && wsag_steady_wait(&registrar->dismissal, &registrar->lock, end))
        continue;
    bool going_on = !registrar->dismissed;
    pthread_mutex_unlock(&registrar->lock);
    return going_on;
}

static void *keep_leases(void *argument)
{
    wsag_registrar_t *registrar = argument;
    apr_pool_t *round_pool = wsag_pool_create(registrar->pool);
    registrar->errands = apr_hash_make(registrar->pool);
    registrar->adverts_pool = wsag_pool_create(registrar->pool);
    bool failing = false;
    do {
        wsag_error_t *err = make_round(registrar, round_pool);
        if (err && !failing)
            wsag_warn("the registries have to wait: %s", err->message);
        failing = err != NULL;
        wsag_error_clear(err);
        apr_pool_clear(round_pool);
    } while (rest(registrar));
    return NULL;
}

/* A daemon that shares its store is not told when another is given a registry. */
wsag_error_t *wsag_registrar_rouse(wsag_registrar_t *registrar, apr_pool_t *scratch_pool)
{
    wsag_core_t *core = registrar->core;
    apr_array_header_t *sites;
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = wsag_store_sites(&sites, db, WSAG_SITE_REGISTRY, scratch_pool);
    wsag_store_end_reading(core->store, db);
    WSAG_TRY(err);
    pthread_mutex_lock(&registrar->lock);
    if ((sites->nelts || core->peers) && !registrar->thread.started && !registrar->dismissed)
        err = wsag_thread_start(&registrar->thread, keep_leases, registrar, "the registrar");
    pthread_mutex_unlock(&registrar->lock);
    return err;
}

void wsag_registrar_dismiss(wsag_registrar_t *registrar)
{
    pthread_mutex_lock(&registrar->lock);
    registrar->dismissed = true;
    pthread_cond_signal(&registrar->dismissal);
    pthread_mutex_unlock(&registrar->lock);
    wsag_thread_join(&registrar->thread);
}

void wsag_registrar_stop(wsag_registrar_t *registrar)
{
    if (!registrar->errands)
        return;
    for (apr_hash_index_t *at = apr_hash_first(NULL, registrar->errands); at;
         at = apr_hash_next(at)) {
        const errand_t *both = apr_hash_this_val(at);
        for (const errand_t *errand = both; errand < both + 2; errand++) {
            if (errand->under_way)
                apr_pool_destroy(errand->pool);
        }
    }
}
