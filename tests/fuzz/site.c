#include "tests/fuzz/site.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include <apr_file_io.h>
#include <sqlite3.h>

#include "agreement/notary.h"
#include "auth/authority.h"
#include "base/file.h"
#include "base/log.h"
#include "market/auctioneer.h"
#include "negotiation/answer.h"
#include "registry/registrar.h"
#include "registry/shortlist.h"
#include "remote/dialer.h"
#include "remote/matchmaker.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/pretender.h"
#include "workflow/conductor.h"

static const char settings[] = "[capacity]\ncpus = 8\nmemory = 64G\nstorage = 1024G\n"
                               "[resources]\ngpus = 2\nbandwidth = 10Gbit/s\n"
                               "[credit]\ndefault = 100000\n"
                               "[ledger]\nsite_fee = 2.5%\n"
                               "[auctions]\nsell = yes\nhost = yes\n"
                               "[bidding]\nenabled = yes\n"
                               "[matching]\nenabled = yes\ndiscovery = yes\nsell = cpus <= 8\n"
                               "[strategy]\ndiscount = 20%\n"
                               "[evaluator]\nhost = alice\n"
                               "[clearing]\nmember = alice\n"
                               "[callbacks]\nallow = https://receiver.invalid/\n"
                               "[sites]\nallow = https://partner.invalid/\n";

/* These last from one opening to the next. */
static wsag_config_t *config;
static wsag_strategy_t strategy;
static wsag_notary_t *notary;
static wsag_front_t *front;
static char *folder;
static const char *store_path;
static wsag_text_t *saved;

static apr_pool_t *pool;
static wsag_core_t core;
static pretender_t *pretender;
static wsag_conductor_t *conductor;
static wsag_auctioneer_t *auctioneer;
static _Atomic apr_time_t now;
static _Atomic int changes, changes_at_opening;

static apr_time_t read_clock(void)
{
    return now;
}

void *__wrap_curl_easy_init(void);
void *__wrap_curl_easy_init(void)
{
    fuzz_fail(__FILE__, __LINE__, "the site was about to call another");
}

static wsag_error_t *announce(WSAG_UNUSED const wsag_config_t *own,
                              WSAG_UNUSED const wsag_agreement_t *agreement,
                              WSAG_UNUSED const char *refusal, WSAG_UNUSED apr_pool_t *scratch_pool)
{
    return NULL;
}

static wsag_error_t *send_letters(WSAG_UNUSED struct wsag_delivery_t *delivery)
{
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "there is no network");
}

static wsag_error_t *read_output(WSAG_UNUSED char *buffer, size_t *size,
                                 WSAG_UNUSED wsag_adapter_t *adapter, WSAG_UNUSED const char *id,
                                 WSAG_UNUSED wsag_stream_t stream, WSAG_UNUSED int64_t offset,
                                 WSAG_UNUSED apr_pool_t *scratch_pool)
{
    *size = 0;
    return NULL;
}

static __typeof__(*core.adapter->submit) *pretend;

/* The pretender takes a job's command for how it will go. Here each succeeds in half a minute. */
static wsag_error_t *submit(wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                            apr_pool_t *scratch_pool)
{
    wsag_application_t application = {.arguments = apr_array_make(scratch_pool, 1, sizeof(char *))};
    wsag_job_spec_t own = *spec;
    APR_ARRAY_PUSH(application.arguments, const char *) = "30:0";
    own.application = &application;
    return pretend(adapter, &own, scratch_pool);
}

static int count_changes(void *connection)
{
    changes = sqlite3_total_changes(connection);
    return 0;
}

static int watch_commits(sqlite3 *connection)
{
    sqlite3_commit_hook(connection, count_changes, connection);
    return SQLITE_OK;
}

static void remove_site(void)
{
    site_close();
    unlink(store_path);
    rmdir(folder);
}

static void prepare(apr_pool_t *lasting)
{
    wsag_identity_t signer;
    const char *temporary;
    apr_temp_dir_get(&temporary, lasting);
    folder = apr_pstrcat(lasting, temporary, "/wsag-fuzz-XXXXXX", NULL);
    REQUIRE(mkdtemp(folder));
    store_path = apr_pstrcat(lasting, folder, "/wsag.db", NULL);
    wsag_log_from(WSAG_ERROR);
    sqlite3_auto_extension((void (*)(void))watch_commits);
    REQUIRE_OK(wsag_config_parse(&config, settings, "settings", lasting));
    REQUIRE_OK(wsag_site_strategy(&strategy, config, NULL, lasting));
    REQUIRE_OK(wsag_identity_for_signing(&signer, "site", FUZZ_NOW, lasting));
    notary = wsag_notary_create(signer.certificate, signer.key, lasting);
    core.config = config;
    REQUIRE_OK(wsag_front_create(&front, &core, fuzz_schemas(), lasting));
    front->strategy = &strategy;
    atexit(remove_site);
}

const char *site_token(const char *user)
{
    return apr_pstrcat(fuzz_pool, "the-token-of-a-user-whose-name-is-", user, NULL);
}

static void fill_store(void)
{
    static const char *const names[] = {WSAG_ADMIN, "alice", "bob"};
    for (size_t i = 0; i < WSAG_COUNT(names); i++) {
        const char *token;
        wsag_user_t user = {.name = names[i], .admin = i == 0, .created = now};
        wsag_reset_t reset = {.name = names[i], .token = site_token(names[i])};
        REQUIRE_OK(wsag_user_add(&token, core.store, &user, NULL, pool));
        REQUIRE_OK(wsag_user_reset(core.store, &reset, pool));
    }
    for (const wsag_embedded_t *file = wsag_stock_templates; file->name; file++) {
        xmlDoc *document;
        wsag_publication_t added = {.version = {.added = now, .added_by = WSAG_ADMIN}};
        REQUIRE_OK(wsag_xml_parse(&document, file->data, file->size, file->name, pool));
        REQUIRE_OK(wsag_repository_add(&added, core.repository, document, pool));
    }
}

wsag_front_t *site_open(void)
{
    if (pool)
        return front;
    if (!front)
        prepare(fuzz_lasting_pool);
    pool = wsag_pool_create(NULL);
    now = FUZZ_NOW;
    changes = 0;
    if (saved)
        REQUIRE_OK(wsag_file_write(store_path, saved->data, saved->size, 0600, pool));
    pretender = pretender_create(0, read_clock, pool);
    pretend = pretender->adapter.submit;
    pretender->adapter.submit = submit;
    pretender->adapter.read = read_output;
    core = (wsag_core_t){.config = config,
                         .adapter = &pretender->adapter,
                         .announce = announce,
                         .send = send_letters,
                         .clock = read_clock,
                         .notary = notary,
                         .registry = wsag_registry_create(pool)};
    core.dialer = wsag_dialer_create(&core.config, pool);
    wsag_dialer_stop(core.dialer);
    core.registrar = wsag_registrar_create(&core, pool);
    conductor = wsag_conductor_create(&core, pool);
    auctioneer = wsag_auctioneer_create(&core, pool);
    REQUIRE_OK(
        wsag_store_open(&core.store, apr_pstrcat(pool, "sqlite:", store_path, NULL), !saved, pool));
    core.repository = wsag_repository_create(core.store, fuzz_schemas(), pool);
    if (!saved)
        fill_store();
    REQUIRE_OK(wsag_core_open(&core, pool));
    front->throttle = wsag_throttle_create(pool);
    REQUIRE_OK(
        wsag_matchmaker_start(&front->matchmaker, &core.config, core.store, core.dialer, pool));
    site_pass(0);
    changes_at_opening = changes;
    return front;
}

void site_close(void)
{
    if (!pool)
        return;
    wsag_conductor_stop(conductor);
    wsag_matchmaker_stop(front->matchmaker);
    wsag_registrar_dismiss(core.registrar);
    wsag_auctioneer_stop(auctioneer);
    wsag_registrar_stop(core.registrar);
    wsag_core_stop(&core);
    apr_pool_destroy(pool);
    pool = NULL;
}

void site_save(void)
{
    site_close();
    REQUIRE_OK(wsag_file_read(&saved, store_path, INT32_MAX, fuzz_lasting_pool));
}

bool site_has_changed(void)
{
    return changes != changes_at_opening;
}

void site_pass(apr_interval_time_t length)
{
    now += length;
    pretender_tick(pretender);
    do {
        wsag_core_catch_up(&core);
        wsag_auctioneer_catch_up(auctioneer);
    } while (wsag_conductor_catch_up(conductor));
}

void site_audit(void)
{
    wsag_audit_t audit;
    wsag_db_t *db;
    REQUIRE_OK(wsag_store_begin_reading(&db, core.store));
    REQUIRE_OK(wsag_core_audit(&audit, &core, db, fuzz_pool));
    wsag_store_end_reading(core.store, db);
    REQUIRE_TEXT(apr_array_pstrcat(fuzz_pool, audit.findings, '\n'), "");
}
