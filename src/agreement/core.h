/* The life of agreements: quote, hold, commit, settle. Fronts translate and call this; it decides
 * what the user in question may see and do. Any thread may call it. A `db` is a snapshot. */
#ifndef WSAG_AGREEMENT_CORE_H
#define WSAG_AGREEMENT_CORE_H

#include "agreement/repository.h"
#include "base/config.h"
#include "base/latch.h"
#include "base/thread.h"
#include "jobs/adapter.h"
#include "store/agreements.h"
#include "store/bookings.h"
#include "store/users.h"

/** Tell an initiator the decision on its pending offer; `refusal` is NULL if it was accepted. May
 * block. WSAG_ERR_UNAVAILABLE has it tried again later. */
typedef wsag_error_t *wsag_announce_fn(const wsag_config_t *config,
                                       const wsag_agreement_t *agreement, const char *refusal,
                                       apr_pool_t *scratch_pool);

/** GET a page of Prometheus metrics. May block. */
typedef wsag_error_t *wsag_fetch_fn(wsag_text_t **page, const wsag_config_t *config,
                                    const char *url, apr_interval_time_t timeout, apr_pool_t *pool);

/** Take letters to a group's partner; see agreement/messenger.h. May block. */
struct wsag_delivery_t;
typedef wsag_error_t *wsag_send_fn(struct wsag_delivery_t *delivery);

struct wsag_notice_t;

typedef struct wsag_core_t {
    const wsag_config_t *_Atomic config; /* changes only between steps, and old ones stay valid */
    wsag_store_t *store;
    wsag_repository_t *repository;
    wsag_adapter_t *adapter;
    const struct wsag_supply_line_t *supply; /* a broker's; or NULL */
    wsag_announce_fn *announce;
    wsag_fetch_fn *fetch;
    wsag_send_fn *send;
    struct wsag_dialer_t *dialer; /* calls other sites; see remote/dialer.h */
    apr_time_t (*clock)(void);
    struct wsag_notary_t *notary;     /* only signed offers need it */
    struct wsag_peers_t *peers;       /* where other daemons may serve the store too; or NULL */
    struct wsag_registry_t *registry; /* these two are of src/registry; tests may have neither */
    struct wsag_registrar_t *registrar;
    bool joins_others; /* some of them were serving it already */

    /* Told, from the store's writer, that a subscription has something to deliver; or NULL. */
    void (*wake_courier)(void *courier, int64_t subscription);
    void *courier;

    /* Told each notice (agreement/duty.h) in the same way; or NULL. */
    void (*tell_conductor)(void *conductor, const struct wsag_notice_t *notice);
    void *conductor;
    void (*tell_auctioneer)(void *auctioneer, const struct wsag_notice_t *notice);
    void *auctioneer;

    /* Private. */
    struct wsag_pools_t *pools;
    struct wsag_quotas_t *quotas;
    struct wsag_monitors_t *monitors;
    struct wsag_messenger_t *messenger;
    struct wsag_surveyor_t *surveyor;
    struct wsag_scheduler_t *scheduler;
    struct wsag_watches_t *watches;
    wsag_thread_t janitor;
} wsag_core_t;

/** Take up where the store left off. The caller fills in the public fields, and calls
 * wsag_core_stop before `pool` ends. */
wsag_error_t *wsag_core_open(wsag_core_t *core, apr_pool_t *pool);

/** From now on, do what falls due when it does. */
wsag_error_t *wsag_core_start(wsag_core_t *core);

/** In place of wsag_core_start, for whoever sets the clock: do all that is due, and return. */
void wsag_core_catch_up(wsag_core_t *core);

/** Go on under `config`, which has the same resources, though maybe other amounts. Promises that no
 * longer fit are moved or broken. Waits for the commit; a failure leaves the old one in force. */
wsag_error_t *wsag_core_reconfigure(wsag_core_t *core, const wsag_config_t *config,
                                    apr_pool_t *scratch_pool);

/** From now on, whoever waits for news is told that the site is stopping. Work goes on. */
void wsag_core_dismiss_watchers(wsag_core_t *core);

/** Finish the effects in hand and release everyone who waits. */
void wsag_core_stop(wsag_core_t *core);

typedef struct wsag_offer_t {
    const wsag_user_t *owner;
    xmlDoc *document; /* a schema-valid wsag:AgreementOffer */
    bool synchronous;
    const char *deed;         /* in base64, with the owner's signature; or NULL */
    apr_interval_time_t hold; /* if set, it stays Pending this long or until wsag_core_commit */
    const char *acceptance_address; /* these three are kept for wsag_announce_fn */
    const char *acceptance_headers;
    int acceptance_version;
    const char *supersedes; /* the id of the owner's live agreement that it replaces; or NULL */
    const char *importer;   /* the administrator who brings it from elsewhere; or NULL */
    const char *blank;      /* the template that it then stands under */
    /* If not NULL, `owner` is an administrator who proposes the change for this reason. The
     * agreement is that of the owner of the one that it replaces, and waits `hold` for them. */
    const char *proposal;
} wsag_offer_t;

/** Complete an `offer` that has its `importer` and `document`, so that it is quoted with no
 * template. It may wait for a commit, so call it with no snapshot open. */
wsag_error_t *wsag_core_prepare_import(wsag_offer_t *offer, wsag_core_t *core, apr_pool_t *pool);

typedef struct wsag_quote_t wsag_quote_t;

/** Check an offer and work out its terms. Changes nothing. */
wsag_error_t *wsag_core_quote(wsag_quote_t **quote, wsag_core_t *core, wsag_db_t *db,
                              const wsag_offer_t *sent, apr_pool_t *pool);

/** The id of the agreement that its owner calls `agreement_id`. */
const char *wsag_agreement_id_of(const char *owner, const char *agreement_id, apr_pool_t *pool);

/** The id that the agreement has or will have. */
const char *wsag_quote_id(const wsag_quote_t *quote);

/** Hold what was quoted, and commit it once all who must have agreed. `done` is told when the
 * agreement is durable and, for a synchronous offer, Observed. Until then the quote's pool is the
 * core's. */
void wsag_core_hold(wsag_core_t *core, wsag_quote_t *quote, wsag_done_fn *done, void *waiter);

/** Fails with WSAG_ERR_NOT_FOUND also for a destroyed agreement, and for another user's unless it
 * is a reservation that `user` may claim. */
wsag_error_t *wsag_core_find(wsag_agreement_t **agreement, wsag_db_t *db, const wsag_user_t *user,
                             const char *id, apr_pool_t *pool);

/** The same, but an administrator also finds a destroyed one, unless retention has emptied it. */
wsag_error_t *wsag_core_find_evidence(wsag_agreement_t **agreement, wsag_db_t *db,
                                      const wsag_user_t *user, const char *id, apr_pool_t *pool);

wsag_error_t *wsag_no_such_agreement(const char *id, apr_pool_t *scratch_pool);

wsag_error_t *wsag_core_list(apr_array_header_t **agreements, wsag_db_t *db,
                             const wsag_user_t *user, wsag_filter_t filter, apr_pool_t *pool);

/** Tell `done` when the agreement is no longer as it was found, or at `until`. Until then `pool`
 * is the core's. */
void wsag_core_watch(wsag_core_t *core, const wsag_agreement_t *found, apr_time_t until,
                     wsag_done_fn *done, void *waiter, apr_pool_t *pool);

/** Something that a user wants done to an agreement. These wait for the commit. */
typedef struct wsag_command_t {
    const wsag_user_t *user;
    const char *id;
    const char *reason; /* or NULL */
} wsag_command_t;

/** For the history, as in "terminated by alice: REASON". */
const char *wsag_command_why(const wsag_command_t *command, const char *what, apr_pool_t *pool);

wsag_error_t *wsag_core_terminate(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);
wsag_error_t *wsag_core_accept(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);
wsag_error_t *wsag_core_reject(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

wsag_error_t *wsag_core_commit(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

/** See agreement/undo.h. */
wsag_error_t *wsag_core_commit_undoably(wsag_core_t *core, wsag_command_t command,
                                        apr_pool_t *pool);

/** Give up a hold or undo a commit, free of charge. Fails with WSAG_ERR_BAD_STATE while the
 * agreement is in force. */
wsag_error_t *wsag_core_abort(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

/** Give back a reservation's or a binding's time from *end on, or from the end of its last claim.
 * Sets *end to its new end. */
wsag_error_t *wsag_core_release(apr_time_t *end, wsag_core_t *core, wsag_command_t command,
                                apr_pool_t *pool);

/** Hide a finished agreement. Its records stay. */
wsag_error_t *wsag_core_destroy(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

enum {
    WSAG_MOST_MEASUREMENTS = 10000 /* in one batch; it bounds how long other writes wait */
};

typedef struct wsag_measurement_t {
    const char *name;
    const char *text;
    apr_time_t at; /* WSAG_NEVER for when it arrives */
    int row;       /* what messages call it */
    const char
        *problem; /* why the front could not read it, to be reported with the others; or NULL */
} wsag_measurement_t;

typedef struct wsag_measuring_t {
    const wsag_user_t *user; /* NULL for the site itself */
    const char *id;
    const apr_array_header_t *measurements; /* wsag_measurement_t */

    /* Results. */
    int stored;
    int repeated;
    int late;
} wsag_measuring_t;

/** Keep and judge all of a batch, or fail with a line for each row that is wrong. `pool` is the
 * core's until `done` is told. */
void wsag_core_measure(wsag_core_t *core, wsag_measuring_t *batch, wsag_done_fn *done, void *waiter,
                       apr_pool_t *pool);

typedef struct wsag_file_request_t {
    const wsag_user_t *user;
    const char *id;
    const char *path;
    int64_t offset;
} wsag_file_request_t;

/** The job or sandbox whose workspace it is, if the request's user may use that. */
wsag_error_t *wsag_core_open_workspace(wsag_job_spec_t *spec, wsag_core_t *core, wsag_db_t *db,
                                       const wsag_file_request_t *request, bool writing,
                                       apr_pool_t *pool);

/** As the adapter's stat_file, put_file and get_file. These may block. */
wsag_error_t *wsag_core_stat_file(wsag_file_facts_t *facts, wsag_core_t *core, wsag_db_t *db,
                                  const wsag_file_request_t *request, apr_pool_t *pool);
wsag_error_t *wsag_core_put_file(wsag_core_t *core, wsag_db_t *db,
                                 const wsag_file_request_t *request, const char *bytes, size_t size,
                                 unsigned flags, apr_pool_t *pool);
wsag_error_t *wsag_core_get_file(char *buffer, size_t *size, wsag_core_t *core, wsag_db_t *db,
                                 const wsag_file_request_t *request, apr_pool_t *pool);

/* The calendar. These wait for their turn among the transactions. */

typedef struct wsag_slot_query_t {
    const apr_array_header_t *demands; /* wsag_demand_t, each of another resource */
    apr_interval_time_t length;
    apr_time_t from;
    apr_time_t until;        /* or WSAG_NEVER */
    const char *reservation; /* to look in; or NULL */
    int limit;
} wsag_slot_query_t;

typedef struct wsag_slot_t {
    apr_time_t start;
    apr_time_t free_until; /* or WSAG_NEVER */
} wsag_slot_t;

/** The first gaps (wsag_slot_t) that `user` could book, within that user's limits. */
wsag_error_t *wsag_core_find_slots(apr_array_header_t **slots, wsag_core_t *core,
                                   const wsag_user_t *user, const wsag_slot_query_t *query,
                                   apr_pool_t *pool);

typedef struct wsag_view_query_t {
    apr_time_t from;
    apr_time_t until;
    int steps;
    const char *reservation; /* to look in; or NULL */
} wsag_view_query_t;

typedef struct wsag_view_t {
    const apr_array_header_t *capacity; /* wsag_demand_t */
    int64_t *free;                      /* the least in each step, resource after resource */
    apr_array_header_t *maintenance;    /* wsag_maintenance_t */
} wsag_view_t;

wsag_error_t *wsag_core_calendar(wsag_view_t *view, wsag_core_t *core, const wsag_user_t *user,
                                 const wsag_view_query_t *query, apr_pool_t *pool);

/** What a loss of capacity did to the promises that had been made. */
typedef struct wsag_losses_t {
    int moved;
    int broken;
    const char *first_broken;
} wsag_losses_t;

/** Unless forced, fails with WSAG_ERR_CONFLICT where a promise would be broken. */
wsag_error_t *wsag_core_add_maintenance(wsag_losses_t *losses, wsag_core_t *core,
                                        const wsag_user_t *administrator,
                                        wsag_maintenance_t *window, bool force, apr_pool_t *pool);
wsag_error_t *wsag_core_remove_maintenance(wsag_core_t *core, const wsag_user_t *administrator,
                                           int64_t number, apr_pool_t *pool);

typedef struct wsag_audit_t {
    int64_t agreements;
    apr_array_header_t *findings; /* const char *; the first thousand */
} wsag_audit_t;

/** Check a snapshot against the invariants of docs/architecture.md. */
wsag_error_t *wsag_core_audit(wsag_audit_t *audit, wsag_core_t *core, wsag_db_t *db,
                              apr_pool_t *pool);

/** The same for a copy that no daemon has served yet. Its wsagd.conf may hold a change of capacity
 * that is still to be taken up, so the store's own is used. */
wsag_error_t *wsag_audit_copy(wsag_audit_t *audit, wsag_db_t *db, apr_pool_t *pool);

#endif
