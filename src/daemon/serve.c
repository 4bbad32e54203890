#include "daemon/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agreement/chores.h"
#include "agreement/notary.h"
#include "base/file.h"
#include "base/log.h"
#include "broker/broker.h"
#include "daemon/adapters.h"
#include "daemon/charter.h"
#include "daemon/doubts.h"
#include "daemon/reload.h"
#include "daemon/signals.h"
#include "http/client.h"
#include "market/auctioneer.h"
#include "matching/options.h"
#include "notify/courier.h"
#include "registry/registrar.h"
#include "registry/shortlist.h"
#include "remote/dialer.h"
#include "remote/matchmaker.h"
#include "soap/acceptance.h"
#include "soap/front.h"
#include "soap/partner.h"
#include "trade/clearing.h"
#include "web/api.h"
#include "web/assets.h"
#include "web/links.h"
#include "web/probes.h"
#include "workflow/conductor.h"

enum {
    LARGEST_SECRET = 1024 * 1024,
    LARGEST_METRICS_PAGE = 16 * 1024 * 1024,
    SPARE_DESCRIPTORS = 256,
    DESCRIPTORS_PER_CALLBACK = 2, /* while its host is looked up, or tried at two addresses */
    LOCK_ATTEMPTS = 200
};

typedef struct daemon_t {
    wsag_config_t *config;
    const wsag_serve_options_t *options;
    wsag_config_t *own; /* the site's, but for where this daemon listens */
    wsag_site_charter_t charter;
    wsag_core_t core;
    wsag_courier_t *courier;
    wsag_clerk_t clerk;
    wsag_conductor_t *conductor;
    wsag_auctioneer_t *auctioneer;
    const wsag_schemas_t *schemas;
    const struct wsag_strategy_t *strategy;
    wsag_server_options_t server;
    const char *admin_token;
    apr_array_header_t *lost_runs;
    wsag_front_t *front;
    wsag_running_t running;
    apr_pool_t *pool;
} daemon_t;

/* A record lock, which no child inherits. A daemon that was just killed may still be ending. */
wsag_error_t *wsag_enter_site(const char *site, bool sharing)
{
    if (chdir(site))
        return wsag_error_system(errno, "cannot enter %s", site);
    int lock = open("wsagd.lock", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0)
        return wsag_error_system(errno, "cannot open %s/wsagd.lock", site);
    const struct flock whole = {.l_type = sharing ? F_RDLCK : F_WRLCK};
    for (int attempt = 0; fcntl(lock, F_SETLK, &whole); attempt++) {
        if (attempt == LOCK_ATTEMPTS)
            return wsag_errorf(
                WSAG_ERR_CONFLICT,
                "another wsagd is serving %s, and only daemons on PostgreSQL share a site", site);
        apr_sleep(WSAG_SECOND / 100);
    }
    return NULL;
}

static wsag_error_t *read_secret(const char **secret, const char *name, apr_pool_t *pool)
{
    wsag_text_t *text;
    WSAG_TRY(wsag_file_read(&text, name, LARGEST_SECRET, pool));
    *secret = text->data;
    return NULL;
}

/* Whoever can write the site's folder is its administrator, so the file decides. */
static wsag_error_t *read_admin_token(daemon_t *daemon)
{
    if (access(WSAG_FILE_ADMIN_TOKEN, F_OK)) {
        const char *token = apr_pstrcat(daemon->pool, wsag_new_token(daemon->pool), "\n", NULL);
        WSAG_TRY(wsag_file_write(WSAG_FILE_ADMIN_TOKEN, token, strlen(token), 0600, daemon->pool));
    }
    return read_secret(&daemon->admin_token, WSAG_FILE_ADMIN_TOKEN, daemon->pool);
}

static wsag_error_t *read_signer(daemon_t *daemon)
{
    const char *certificate, *key;
    WSAG_TRY(read_secret(&certificate, WSAG_FILE_SIGNER, daemon->pool));
    WSAG_TRY(read_secret(&key, WSAG_FILE_SIGNER_KEY, daemon->pool));
    daemon->core.notary = wsag_notary_create(certificate, key, daemon->pool);
    return wsag_store_is_shared(daemon->config->store)
               ? wsag_charter_write(&daemon->charter, daemon->config, certificate, daemon->pool)
               : NULL;
}

/* Connections must leave descriptors for the store, or they could stop it from committing. */
static void make_room_for_connections(wsag_config_t *config)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    int64_t wanted = config->connections + DESCRIPTORS_PER_CALLBACK * config->callback_connections;
    wanted += WSAG_MOST_DIALS;
    limit.rlim_cur = WSAG_MIN(limit.rlim_max, (rlim_t)wanted + SPARE_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
    int64_t room = (int64_t)limit.rlim_cur - SPARE_DESCRIPTORS;
    config->connections = WSAG_MAX(config->connections * room / wanted, 16);
    config->callback_connections = WSAG_MAX(config->callback_connections * room / wanted, 2);
}

static wsag_error_t *listen_as_asked(daemon_t *daemon)
{
    const wsag_serve_options_t *options = daemon->options;
    apr_pool_t *pool = daemon->pool;
    wsag_config_t *own = daemon->own = apr_pmemdup(pool, daemon->config, sizeof *own), *asked;
    if (options->port) {
        WSAG_TRY(wsag_config_parse(
            &asked, apr_pstrcat(pool, "[server]\nport = ", options->port, NULL), "--port", pool));
        own->port = asked->port;
    }
    if (options->listen)
        own->listen = options->listen;
    return wsag_server_listen(&daemon->server.listener, own, pool);
}

static wsag_error_t *read_settings(daemon_t *daemon, wsag_daemon_account_t *account,
                                   const char *site)
{
    WSAG_TRY(wsag_config_read(&daemon->config, site, daemon->pool));
    WSAG_TRY(wsag_check_adapter(daemon->config));
    WSAG_TRY(wsag_node_options_check(daemon->config, daemon->pool));
    return wsag_daemon_account(account, daemon->config);
}

static wsag_error_t *read_folder(daemon_t *daemon)
{
    apr_pool_t *pool = daemon->pool;
    WSAG_TRY(wsag_read_tls(&daemon->server.tls, WSAG_NO_READER, pool));
    WSAG_TRY(wsag_schemas_load(&daemon->schemas, WSAG_SCHEMA_FOLDER, pool));
    return wsag_read_strategy(&daemon->strategy, daemon->config, WSAG_NO_READER, pool);
}

/* As the account that will have to read them. */
static wsag_error_t *open_named_files(daemon_t *daemon)
{
    WSAG_TRY(wsag_check_named_files(daemon->config));
    return wsag_grid_open(&daemon->server.grid, daemon->config, daemon->pool);
}

wsag_error_t *wsag_check_site(const char *site, apr_pool_t *pool)
{
    daemon_t daemon = {.pool = pool};
    wsag_daemon_account_t account;
    const char *signer, *key;
    X509 *certificate;
    EVP_PKEY *matching;
    WSAG_TRY(read_settings(&daemon, &account, site));
    if (chdir(site))
        return wsag_error_system(errno, "cannot enter %s", site);
    WSAG_TRY(read_folder(&daemon));
    WSAG_TRY(read_secret(&signer, WSAG_FILE_SIGNER, pool));
    WSAG_TRY(read_secret(&key, WSAG_FILE_SIGNER_KEY, pool));
    WSAG_TRY(wsag_x509_read(&certificate, signer, WSAG_FILE_SIGNER, pool));
    WSAG_TRY(wsag_key_read(&matching, certificate, key, WSAG_FILE_SIGNER_KEY, pool));
    WSAG_TRY(wsag_give_up_root(account, NULL));
    WSAG_TRY(open_named_files(&daemon));
    printf("The settings and certificates in %s are in order. " WSAG_FILE_CERTIFICATE
           " expires at %s.\n",
           site, wsag_time_format(daemon.server.tls->expires, pool));
    return NULL;
}

/* All that needs root, where the daemon was started as that. */
static wsag_error_t *prepare(daemon_t *daemon, const char *site)
{
    apr_pool_t *pool = daemon->pool;
    wsag_daemon_account_t account;
    wsag_signals_hold_reloads();
    WSAG_TRY(read_settings(daemon, &account, site));
    wsag_log_from((wsag_level_t)daemon->config->log_level);
    WSAG_TRY(wsag_enter_site(site, wsag_store_is_shared(daemon->config->store)));
    WSAG_TRY(wsag_doubts_resolve(&daemon->lost_runs, daemon->config, pool));
    WSAG_TRY(wsag_reader_start(&daemon->running.reader, account));
    if (wsag_same(daemon->config->adapter, WSAG_BROKER_ADAPTER))
        wsag_broker_attach(&daemon->core, pool);
    else
        WSAG_TRY(wsag_open_adapter(&daemon->core.adapter, daemon->config, account, pool));

    umask(077);
    wsag_signals_hold_all();
    daemon->running.connections = daemon->config->connections;
    daemon->running.callback_connections = daemon->config->callback_connections;
    make_room_for_connections(daemon->config);

    WSAG_TRY(read_folder(daemon));
    WSAG_TRY(read_admin_token(daemon));
    WSAG_TRY(read_signer(daemon));
    WSAG_TRY(listen_as_asked(daemon));
    wsag_api_find_programs();
    return wsag_give_up_root(account, wsag_store_folder(daemon->config->store, pool));
}

static wsag_error_t *fetch_metrics(wsag_text_t **page, const wsag_config_t *config, const char *url,
                                   apr_interval_time_t timeout, apr_pool_t *pool)
{
    const wsag_outgoing_t request = {.address = url,
                                     .allowed = config->scrape_prefixes,
                                     .authority = config->scrape_authority,
                                     .timeout = timeout,
                                     .largest_reply = LARGEST_METRICS_PAGE};
    return wsag_http_get(page, &request, pool);
}

static wsag_error_t *open_core(daemon_t *daemon)
{
    wsag_core_t *core = &daemon->core;
    core->config = daemon->config;
    core->announce = wsag_acceptance_announce;
    core->fetch = fetch_metrics;
    core->send = wsag_partner_send;
    core->dialer = wsag_dialer_create(&core->config, daemon->pool);
    core->registry = wsag_registry_create(daemon->pool);
    core->registrar = wsag_registrar_create(core, daemon->pool);
    core->clock = apr_time_now;
    daemon->courier = wsag_courier_create(core, daemon->pool);
    daemon->conductor = wsag_conductor_create(core, daemon->pool);
    daemon->auctioneer = wsag_auctioneer_create(core, daemon->pool);
    WSAG_TRY(wsag_store_is_shared(daemon->config->store)
                 ? wsag_charter_open_store(core, daemon->charter, daemon->own->port,
                                           daemon->options->moved, daemon->pool)
                 : wsag_store_open(&core->store, daemon->config->store, false, daemon->pool));
    WSAG_TRY(wsag_take_admin_token(core->store, daemon->admin_token, daemon->pool));
    core->repository = wsag_repository_create(core->store, daemon->schemas, daemon->pool);
    return wsag_core_open(core, daemon->pool);
}

static void route(void *argument, wsag_request_t *request)
{
    daemon_t *daemon = argument;
    if (wsag_api_serves(request->path))
        wsag_api_handle(daemon->front, request);
    else if (wsag_links_serve(request))
        wsag_links_handle(daemon->front, request);
    else if (wsag_probes_serve(request))
        wsag_probes_handle(daemon->front, request);
    else if (!wsag_assets_serve(request))
        wsag_front_handle(daemon->front, request);
}

static wsag_error_t *start(wsag_server_t **server, daemon_t *daemon)
{
    wsag_front_t *front;
    WSAG_TRY(wsag_front_create(&front, &daemon->core, daemon->schemas, daemon->pool));
    front->strategy = daemon->strategy;
    WSAG_TRY(wsag_lose_runs(&daemon->core, daemon->lost_runs));
    WSAG_TRY(wsag_core_start(&daemon->core));
    WSAG_TRY(wsag_courier_start(daemon->courier));
    WSAG_TRY(wsag_registrar_rouse(daemon->core.registrar, daemon->pool));
    WSAG_TRY(wsag_clerk_start(&daemon->clerk, &daemon->core));
    WSAG_TRY(wsag_conductor_start(daemon->conductor));
    WSAG_TRY(wsag_auctioneer_start(daemon->auctioneer, daemon->pool));
    daemon->server.config = daemon->config;
    daemon->server.largest_body = WSAG_XML_MAX_BYTES;
    daemon->front = front;
    WSAG_TRY(wsag_matchmaker_start(&front->matchmaker, &daemon->core.config, daemon->core.store,
                                   daemon->core.dialer, daemon->pool));
    daemon->server.handler = route;
    daemon->server.front = daemon;
    return wsag_server_start(server, &daemon->server, daemon->pool);
}

/* Requests in flight get half of the time, while all that they may depend on still runs. */
static void run(daemon_t *daemon, wsag_server_t *server)
{
    wsag_running_t *running = &daemon->running;
    running->front = daemon->front;
    running->server = server;
    running->tls = daemon->server.tls;
    wsag_log("now serving %s/services/AgreementFactory",
             wsag_config_own_address(daemon->own, daemon->pool));
    while (wsag_signals_await_reload())
        wsag_reload(running);
    apr_interval_time_t timeout = daemon->core.config->stop_timeout;
    wsag_signals_bound_stop(timeout);
    wsag_server_close(server);
    wsag_log("stopping; running jobs go on");
    wsag_core_dismiss_watchers(&daemon->core);
    wsag_server_drain(server, timeout / 2);
}

wsag_error_t *wsag_serve(const char *site, const wsag_serve_options_t *options, apr_pool_t *pool)
{
    daemon_t *daemon = WSAG_NEW(pool, daemon_t);
    daemon->pool = pool;
    daemon->running.pool = wsag_pool_create_apart(pool); /* first, so that it ends last */
    daemon->options = options;
    WSAG_TRY(prepare(daemon, site));
    WSAG_TRY(open_named_files(daemon));
    WSAG_TRY(open_core(daemon));
    wsag_server_t *server;
    wsag_error_t *err = start(&server, daemon);
    if (!err)
        run(daemon, server);
    wsag_conductor_stop(daemon->conductor);
    wsag_courier_stop(daemon->courier);
    wsag_matchmaker_stop(daemon->front ? daemon->front->matchmaker : NULL);
    wsag_registrar_dismiss(daemon->core.registrar);
    wsag_dialer_stop(daemon->core.dialer);
    wsag_auctioneer_stop(daemon->auctioneer);
    wsag_registrar_stop(daemon->core.registrar);
    wsag_core_stop(&daemon->core);
    wsag_clerk_stop(&daemon->clerk);
    if (!err)
        wsag_server_stop(server);
    return err;
}
