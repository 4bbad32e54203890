#include "daemon/reload.h"

#include <errno.h>
#include <unistd.h>

#include "agreement/step.h"
#include "base/log.h"
#include "base/random.h"
#include "daemon/adapters.h"
#include "daemon/charter.h"
#include "matching/options.h"
#include "negotiation/answer.h"
#include "store/trail.h"

wsag_error_t *wsag_read_tls(const wsag_tls_t **tls, int reader, apr_pool_t *pool)
{
    wsag_text_t *chain, *key;
    WSAG_TRY(wsag_reader_fetch(&chain, reader, WSAG_READ_CERTIFICATE, pool));
    WSAG_TRY(wsag_reader_fetch(&key, reader, WSAG_READ_KEY, pool));
    return wsag_tls_load(tls, chain->data, key->data, apr_time_now(), pool);
}

static wsag_error_t *read_rules(const wsag_rulebook_t **rulebook, const char *name, int reader,
                                apr_pool_t *pool)
{
    wsag_text_t *text;
    xmlDoc *document;
    WSAG_TRY(wsag_reader_fetch(&text, reader, WSAG_READ_RULES, pool));
    WSAG_TRY(wsag_xml_parse(&document, text->data, text->size, name, pool));
    return wsag_rulebook_read(rulebook, document, pool);
}

wsag_error_t *wsag_read_strategy(const wsag_strategy_t **strategy, const wsag_config_t *config,
                                 int reader, apr_pool_t *pool)
{
    const wsag_rulebook_t *rulebook = NULL;
    if (config->strategy_rules)
        WSAG_TRY(wsag_error_wrapf(read_rules(&rulebook, config->strategy_rules, reader, pool),
                                  "[strategy]"));
    wsag_strategy_t *read = WSAG_NEW(pool, wsag_strategy_t);
    *strategy = read;
    return wsag_site_strategy(read, config, rulebook, pool);
}

wsag_error_t *wsag_take_admin_token(wsag_store_t *store, const char *token, apr_pool_t *pool)
{
    wsag_store_intend(&(wsag_intent_t){
        .act = {.actor = WSAG_SITE, .interface = "wsagd", .operation = "ResetAdminToken"},
        .details = wsag_text_make(0, pool),
        .if_noted = true});
    wsag_error_t *err =
        wsag_user_reset(store, &(wsag_reset_t){.name = WSAG_ADMIN, .token = token}, pool);
    wsag_store_intend(NULL);
    return wsag_error_wrapf(err, WSAG_FILE_ADMIN_TOKEN);
}

static wsag_error_t *check_authority(const char *section, const char *path)
{
    return path && access(path, R_OK)
               ? wsag_error_system(errno, "[%s] ca: cannot read %s", section, path)
               : NULL;
}

wsag_error_t *wsag_check_named_files(const wsag_config_t *config)
{
    WSAG_TRY(check_authority("callbacks", config->callback_authority));
    WSAG_TRY(check_authority("scrape", config->scrape_authority));
    if (config->drive.proxy && access(config->drive.proxy, R_OK))
        return wsag_error_system(errno, "[drive] proxy: cannot read %s", config->drive.proxy);
    if (config->drive.members && (*config->drive.members != '/' || !config->vomsdir))
        return wsag_errorf(WSAG_ERR_INVALID, "[drive] members has to be a VOMS attribute such as "
                                             "/physics.example.org, and needs [grid] vomsdir");
    if (config->confirm_program && *config->confirm_program == '/' &&
        access(config->confirm_program, F_OK) && errno == ENOENT)
        return wsag_error_system(errno, "[jobs] confirm: cannot run %s", config->confirm_program);
    return NULL;
}

/* Slurm's adapter has its own copy of the capacity, and daemons that share a site must agree. */
static const char *keep_fixed(wsag_config_t *fresh, const wsag_running_t *running, apr_pool_t *pool)
{
    const wsag_config_t *config = running->front->core->config;
    wsag_config_t as_given = *config;
    as_given.connections = running->connections;
    as_given.callback_connections = running->callback_connections;
    bool fixed_capacity =
        !wsag_same(config->adapter, "local") || wsag_store_is_shared(config->store);
    const char *names = wsag_config_keep_fixed(fresh, &as_given, fixed_capacity, pool);
    fresh->connections = config->connections;
    fresh->callback_connections = config->callback_connections;
    return names;
}

/* Sets *in_use once a request may have seen something of `pool`. A file that has not changed leaves
 * nothing there, so that reloads alone do not make the daemon grow. */
static wsag_error_t *reload_settings(bool *in_use, wsag_running_t *running, apr_pool_t *pool)
{
    wsag_text_t *bytes;
    wsag_config_t *config;
    const wsag_strategy_t *strategy;
    WSAG_TRY(wsag_reader_fetch(&bytes, running->reader, WSAG_READ_CONFIG, pool));
    WSAG_TRY(wsag_config_decode(&config, bytes, WSAG_FILE_CONFIG, pool));
    WSAG_TRY(wsag_check_adapter(config));
    WSAG_TRY(wsag_node_options_check(config, pool));
    WSAG_TRY(wsag_check_named_files(config));
    WSAG_TRY(wsag_read_strategy(&strategy, config, running->reader, pool));
    const char *waiting = keep_fixed(config, running, pool);
    const char *digest = wsag_digest(bytes->data, bytes->size, pool);
    wsag_core_t *core = running->front->core;
    *in_use = config->strategy_rules || !wsag_same(digest, running->settings_digest);
    apr_pool_t *scratch_pool = wsag_pool_create(NULL);
    wsag_error_t *err = wsag_core_reconfigure(core, *in_use ? config : core->config, scratch_pool);
    apr_pool_destroy(scratch_pool);
    WSAG_TRY(err);
    if (*in_use) {
        running->settings_digest = digest;
        running->front->strategy = strategy;
        wsag_log_from((wsag_level_t)config->log_level);
        wsag_server_reconfigure(running->server, config);
    }
    if (*waiting)
        wsag_warn("these changes need a restart: %s", waiting);
    return wsag_charter_share_prices(core, config, pool);
}

static wsag_error_t *reload_certificate(wsag_running_t *running, apr_pool_t *pool)
{
    const wsag_tls_t *tls;
    WSAG_TRY(wsag_read_tls(&tls, running->reader, pool));
    if (wsag_same(tls->chain, running->tls->chain))
        return NULL;
    if (tls->begins > apr_time_now())
        return wsag_errorf(WSAG_ERR_INVALID, WSAG_FILE_CERTIFICATE " is not valid before %s",
                           wsag_time_format(tls->begins, pool));
    running->tls = tls;
    wsag_server_show(running->server, tls);
    wsag_log("showing the certificate of %s, which expires at %s",
             wsag_x509_subject(tls->certificate, pool), wsag_time_format(tls->expires, pool));
    return NULL;
}

static wsag_error_t *reload_admin_token(const wsag_running_t *running, apr_pool_t *pool)
{
    wsag_text_t *token;
    WSAG_TRY(wsag_reader_fetch(&token, running->reader, WSAG_READ_ADMIN_TOKEN, pool));
    return wsag_take_admin_token(running->front->core->store, token->data, pool);
}

/* Takes `err`. Returns how many errors that was. */
static int refused(const char *what, wsag_error_t *err)
{
    wsag_log_error(wsag_error_wrapf(err, "keeping the old %s", what));
    return err != NULL;
}

void wsag_reload(wsag_running_t *running)
{
    const wsag_tls_t *shown = running->tls;
    apr_pool_t *pool = wsag_pool_create(running->pool);
    int errors = refused("certificate", reload_certificate(running, pool));
    errors += refused("token of " WSAG_ADMIN, reload_admin_token(running, pool));
    if (running->tls == shown)
        apr_pool_destroy(pool);
    bool in_use = false;
    pool = wsag_pool_create(running->pool);
    errors += refused("settings", reload_settings(&in_use, running, pool));
    if (!in_use)
        apr_pool_destroy(pool);
    wsag_log(errors ? "reloaded, with errors" : "reloaded");
}
