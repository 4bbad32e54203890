#include "remote/matchmaker.h"

#include <errno.h>

#include "base/log.h"
#include "base/random.h"
#include "base/steady.h"
#include "base/thread.h"
#include "matching/options.h"
#include "matching/proposal.h"
#include "remote/queries.h"

typedef struct parcel_t {
    struct parcel_t *next;
    wsag_matchmaker_t *matchmaker;
    const char *host;
    const wsag_query_t *query;
    wsag_sending_t *sending;
    wsag_dial_t call;
    apr_pool_t *pool;
} parcel_t;

struct wsag_matchmaker_t {
    const wsag_config_t *_Atomic const *config;
    wsag_store_t *store;
    wsag_dialer_t *dialer;
    const char *name;
    wsag_thread_t ticker;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t rung;
    bool stopped;
    wsag_node_t *node;
    const wsag_config_t *offered; /* the configuration that `offers` come from */
    apr_array_header_t offers;
    parcel_t *outbox; /* sent once the lock is free, since a call may end at once */
    char last_failure[600];
    apr_pool_t *pool;
};

static void carry(void *carrier, const char *host, const wsag_query_t *query,
                  wsag_sending_t *sending)
{
    wsag_matchmaker_t *matchmaker = carrier;
    apr_pool_t *pool = wsag_pool_create(NULL);
    parcel_t *parcel = WSAG_NEW(pool, parcel_t);
    *parcel = (parcel_t){matchmaker->outbox, matchmaker, host, query, sending, .pool = pool};
    matchmaker->outbox = parcel;
}

/* An address may have been listed in capitals, or without the port 443. */
static wsag_error_t *find_peer(wsag_site_t **site, wsag_db_t *db, const char *host,
                               apr_pool_t *pool)
{
    apr_array_header_t *peers;
    WSAG_TRY(wsag_store_site_at(site, db, apr_pstrcat(pool, "https://", host, NULL), pool));
    if (*site && (*site)->roles & WSAG_SITE_PEER)
        return NULL;
    WSAG_TRY(wsag_store_sites(&peers, db, WSAG_SITE_PEER, pool));
    for (int i = 0; i < peers->nelts; i++) {
        const char *name;
        *site = &APR_ARRAY_IDX(peers, i, wsag_site_t);
        wsag_error_t *err = wsag_name_parse(&name, (*site)->address, pool);
        if (!err && wsag_same(wsag_name_host(name), host))
            return NULL;
        wsag_error_clear(err);
    }
    return wsag_errorf(WSAG_ERR_FORBIDDEN, "https://%s is not listed as a peer", host);
}

static wsag_error_t *address(parcel_t *parcel)
{
    wsag_store_t *store = parcel->matchmaker->store;
    wsag_db_t *db;
    wsag_site_t *site = NULL;
    WSAG_TRY(wsag_store_begin_reading(&db, store));
    wsag_error_t *err = find_peer(&site, db, parcel->host, parcel->pool);
    wsag_store_end_reading(store, db);
    WSAG_TRY(err);
    parcel->call = wsag_dial_query(site, parcel->query, parcel->pool);
    return NULL;
}

// NOLINTBEGIN(misc-no-recursion): a walk of calls that fail at once has a limited length
static void unlock_and_send(wsag_matchmaker_t *matchmaker);

static void take_answer(void *waiter, wsag_error_t *err)
{
    parcel_t *parcel = waiter;
    wsag_matchmaker_t *matchmaker = parcel->matchmaker;
    wsag_echo_t answer = err ? (wsag_echo_t){err->code, .problem = err->message}
                             : wsag_dial_answer(&parcel->call, parcel->pool);
    pthread_mutex_lock(&matchmaker->lock);
    if (answer.code) {
        const char *failure =
            apr_psprintf(parcel->pool, "%s to %s: %s", wsag_query_names[parcel->query->kind],
                         parcel->query->to, answer.problem);
        wsag_log_at(WSAG_DEBUG, "%s", failure);
        apr_cpystrn(matchmaker->last_failure, failure, sizeof matchmaker->last_failure);
    }
    wsag_node_answered(parcel->sending, &answer, wsag_steady_now());
    wsag_error_clear(err);
    apr_pool_destroy(parcel->pool);
    unlock_and_send(matchmaker);
}

static void unlock_and_send(wsag_matchmaker_t *matchmaker)
{
    parcel_t *next = matchmaker->outbox;
    matchmaker->outbox = NULL;
    pthread_mutex_unlock(&matchmaker->lock);
    for (parcel_t *parcel; (parcel = next);) {
        next = parcel->next;
        wsag_error_t *err = address(parcel);
        if (err)
            take_answer(parcel, err);
        else
            wsag_dial_begin(matchmaker->dialer, &parcel->call, 1, take_answer, parcel,
                            parcel->pool);
    }
}
// NOLINTEND(misc-no-recursion)

/* What the site sells follows a reload. */
static void lock(wsag_matchmaker_t *matchmaker)
{
    pthread_mutex_lock(&matchmaker->lock);
    const wsag_config_t *config = *matchmaker->config;
    wsag_node_options_t options;
    if (config == matchmaker->offered)
        return;
    matchmaker->offered = config;
    wsag_error_t *err = wsag_node_options_read(&options, config, matchmaker->pool);
    if (!err)
        matchmaker->offers = *options.offers;
    wsag_log_error(err);
}

static void *tick(void *argument)
{
    wsag_matchmaker_t *matchmaker = argument;
    for (bool stopped = false; !stopped;) {
        lock(matchmaker);
        wsag_node_tick(matchmaker->node, wsag_steady_now());
        unlock_and_send(matchmaker);

        apr_time_t due = wsag_steady_now() + (*matchmaker->config)->matching.tick;
        pthread_mutex_lock(&matchmaker->lock);
        while (!(stopped = matchmaker->stopped) &&
               wsag_steady_wait(&matchmaker->rung, &matchmaker->lock, due))
            continue;
        pthread_mutex_unlock(&matchmaker->lock);
    }
    return NULL;
}

wsag_error_t *wsag_matchmaker_start(wsag_matchmaker_t **result,
                                    const wsag_config_t *_Atomic const *config, wsag_store_t *store,
                                    wsag_dialer_t *dialer, apr_pool_t *pool)
{
    wsag_node_options_t options;
    *result = NULL;
    if (!(*config)->matching.enabled)
        return NULL;
    WSAG_TRY(wsag_node_options_read(&options, *config, pool));
    wsag_matchmaker_t *matchmaker = WSAG_NEW(pool, wsag_matchmaker_t);
    *matchmaker = (wsag_matchmaker_t){config,
                                      store,
                                      dialer,
                                      options.name,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .rung = PTHREAD_COND_INITIALIZER,
                                      .pool = wsag_pool_create_apart(pool)};
    options.offers = &matchmaker->offers;
    options.seed = (uint64_t)wsag_random_number();
    options.make_id = wsag_random_number;
    options.carry = carry;
    options.carrier = matchmaker;
    matchmaker->node = wsag_node_create(&options, pool);
    WSAG_TRY(wsag_thread_start(&matchmaker->ticker, tick, matchmaker, "matching"));
    *result = matchmaker;
    return NULL;
}

void wsag_matchmaker_stop(wsag_matchmaker_t *matchmaker)
{
    if (!matchmaker)
        return;
    pthread_mutex_lock(&matchmaker->lock);
    matchmaker->stopped = true;
    pthread_cond_signal(&matchmaker->rung);
    pthread_mutex_unlock(&matchmaker->lock);
    wsag_thread_join(&matchmaker->ticker);
}

static void tell(void *waiter, const wsag_echo_t *answer)
{
    wsag_canvass_t *canvass = waiter;
    canvass->answer = wsag_echo_copy(answer, canvass->pool);
    canvass->done(canvass->waiter,
                  answer->code ? wsag_errorf(answer->code, "%s", answer->problem) : NULL);
}

void wsag_matchmaker_enquire(wsag_matchmaker_t *matchmaker, wsag_canvass_t *canvass,
                             wsag_done_fn *done, void *waiter)
{
    canvass->done = done;
    canvass->waiter = waiter;
    lock(matchmaker);
    if (canvass->caller)
        wsag_node_ask(matchmaker->node, canvass->caller, &canvass->query, tell, canvass,
                      wsag_steady_now());
    else
        wsag_node_search(matchmaker->node, &canvass->query, tell, canvass, wsag_steady_now());
    unlock_and_send(matchmaker);
}

wsag_canvass_t *wsag_canvass_for(const apr_array_header_t *demands, apr_pool_t *pool)
{
    wsag_canvass_t *canvass = WSAG_NEW(pool, wsag_canvass_t);
    canvass->query =
        (wsag_query_t){WSAG_QUERY_SEARCH, .buy = wsag_proposal_of_amounts(demands, ">=", pool)};
    canvass->pool = pool;
    return canvass;
}

apr_array_header_t *wsag_canvass_sellers(const wsag_canvass_t *canvass)
{
    apr_array_header_t *addresses = apr_array_make(canvass->pool, 8, sizeof(const char *));
    for (int i = 0; i < canvass->answer.count; i++) {
        const char *path = canvass->answer.hits[i].node + strlen(WSAG_NAME_SCHEME);
        const char *found =
            apr_psprintf(canvass->pool, "https://%.*s", (int)strcspn(path, "/"), path);
        if (wsag_name_index(found, (const char *const *)addresses->elts, addresses->nelts) < 0)
            APR_ARRAY_PUSH(addresses, const char *) = found;
    }
    return addresses;
}

wsag_node_report_t wsag_matchmaker_report(wsag_matchmaker_t *matchmaker, apr_pool_t *pool)
{
    lock(matchmaker);
    wsag_node_report_t report = {
        matchmaker->name, apr_array_make(pool, 1, sizeof(const char *)),
        *wsag_node_peers(matchmaker->node),
        *matchmaker->last_failure ? wsag_force_utf8(matchmaker->last_failure, pool) : NULL};
    report.peers.each =
        apr_pmemdup(pool, report.peers.each, report.peers.count * sizeof(wsag_peer_t));
    for (int i = 0; i < matchmaker->offers.nelts; i++)
        APR_ARRAY_PUSH(report.offers, const char *) =
            wsag_proposal_text(APR_ARRAY_IDX(&matchmaker->offers, i, const wsag_proposal_t *));
    pthread_mutex_unlock(&matchmaker->lock);
    return report;
}
