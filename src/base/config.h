/* A site's folder and its wsagd.conf. */
#ifndef WSAG_BASE_CONFIG_H
#define WSAG_BASE_CONFIG_H

#include "base/credit.h"
#include "base/limits.h"
#include "base/prices.h"
#include "base/text.h"

#define WSAG_FILE_CONFIG "wsagd.conf"
#define WSAG_FILE_AUTHORITY "ca.pem"
#define WSAG_FILE_ADMIN_TOKEN "admin.token"
#define WSAG_FILE_CERTIFICATE "server.pem"
#define WSAG_FILE_KEY "server.key"
#define WSAG_FILE_SIGNER "signer.pem"
#define WSAG_FILE_SIGNER_KEY "signer.key"

/** The user that every site starts with. */
#define WSAG_ADMIN "admin"

/** docs/matching.md describes each key. The arrays are of const char *. */
typedef struct wsag_matching_config_t {
    bool enabled;
    bool discovery;
    bool seller;
    apr_array_header_t *offers;
    apr_array_header_t *seeds;
    apr_array_header_t *wards;
    const char *gateway;
    const char *evolution;
    int64_t peers;
    int64_t hops;
    int64_t budget;
    int64_t rate;
    int64_t round;
    apr_interval_time_t timeout;
    apr_interval_time_t tick;
} wsag_matching_config_t;

/** docs/auctions.md describes each key. */
typedef struct wsag_auctions_config_t {
    bool sell;
    bool host;
    int64_t most_open;
    int64_t most_bids;
    apr_interval_time_t longest;
    apr_interval_time_t time_limit;
} wsag_auctions_config_t;

/** docs/drive.md describes each key of these two. */
typedef struct wsag_bidding_config_t {
    bool enabled;
    int64_t overbook_percent;
    int64_t price_percent;
    int64_t busy_percent;
    const char *buyers; /* names, with spaces between; or NULL */
    apr_interval_time_t longest;
} wsag_bidding_config_t;

typedef struct wsag_drive_config_t {
    const char *members; /* a VOMS attribute; or NULL */
    const char *proxy;   /* a file; or NULL */
    bool second_price;
    int64_t deposit; /* a share */
    apr_interval_time_t binding;
    int64_t rounds;
    apr_interval_time_t patience;
    apr_interval_time_t lead;
} wsag_drive_config_t;

/** docs/configuration.md describes each key. */
typedef struct wsag_config_t {
    const char *public_address;  /* with no slash at its end; or NULL */
    apr_array_header_t *proxies; /* wsag_network_t */
    int64_t connections_per_address;
    apr_interval_time_t stop_timeout;
    int64_t request_rate; /* these two are per minute */
    int64_t failure_rate;
    apr_interval_time_t token_lifetime; /* or 0 */

    const char *listen;
    const char *host;
    int64_t port;
    int64_t workers; /* 0: one for each processor */
    int64_t connections;
    apr_interval_time_t idle_timeout;
    const char *user;
    apr_interval_time_t session_lifetime;

    const char *store;

    int64_t cpus;
    int64_t memory;
    int64_t storage;
    apr_array_header_t *capacity; /* wsag_demand_t: those three and the declared resources */
    apr_interval_time_t gap;
    apr_array_header_t *limits; /* wsag_limit_t */

    apr_array_header_t *credits; /* wsag_credit_t */
    int64_t site_fee;            /* a share of each charge */
    wsag_prices_config_t prices;

    bool manual_decisions;
    apr_interval_time_t decision_timeout;
    apr_interval_time_t longest_hold;
    int64_t most_holds;
    apr_interval_time_t undo_window;

    int64_t most_negotiations;
    int64_t most_rounds;
    apr_interval_time_t longest_negotiation;
    apr_interval_time_t offer_lifetime;
    const char *strategy;
    const char *strategy_rules;
    int64_t discount; /* these two are shares */
    int64_t time_weight;
    int64_t concession_rounds;
    const char *concession_pace;
    apr_interval_time_t ample_notice;

    apr_array_header_t *callback_prefixes; /* const char * */
    const char *callback_authority;
    int64_t callback_connections;
    int64_t most_subscriptions;
    apr_interval_time_t longest_subscription;
    apr_array_header_t *scrape_prefixes; /* const char * */
    const char *scrape_authority;
    apr_array_header_t *site_prefixes; /* const char * */
    apr_interval_time_t site_timeout;

    int64_t cost_percent; /* 0 for no limit */
    bool buys_on_demand;
    bool shares_accounts;
    int64_t most_passed_on;                /* in whole units of any currency */
    apr_array_header_t *clearing_members;  /* const char * */
    apr_interval_time_t clearing_interval; /* or 0 */

    const char *adapter;
    apr_interval_time_t default_wall_time;
    int64_t first_uid;
    apr_array_header_t *shared_paths; /* const char * */
    bool network;
    int64_t output_limit;
    const char *confirm_program;
    apr_array_header_t *stage_prefixes; /* const char * */
    const char *stage_authority;
    int64_t default_storage;
    apr_interval_time_t keep;
    bool cgroups;

    apr_interval_time_t broker_start_margin;
    apr_interval_time_t broker_patience;
    int64_t supplier_holds;

    const char *slurm_conf;
    const char *slurm_partition;
    const char *slurm_tag;
    const char *slurm_spool;
    apr_interval_time_t slurm_start_margin;

    int log_level;
    const char *metrics_reader;
    apr_interval_time_t keep_samples; /* these two are 0 for ever */
    apr_interval_time_t keep_agreements;

    bool advertise;
    apr_interval_time_t lease;
    apr_interval_time_t longest_lease;
    const char *registry_currency;
    int64_t shortlist;
    apr_array_header_t *categories; /* wsag_category_t */

    bool signatures_required;

    apr_array_header_t *evaluator_hosts; /* const char * */
    int64_t evaluator_auctions;

    wsag_matching_config_t matching;
    wsag_bidding_config_t bidding;
    wsag_drive_config_t drive;
    wsag_auctions_config_t auctions;

    const char *grid_certificates;
    bool crls_required;
    const char *grid_mapfile;
    const char *grid_groupmap;
    const char *vomsdir;

    apr_table_t *accounts;
} wsag_config_t;

/** Read SITE/wsagd.conf. An unknown key or a bad value is an error that names its line. */
wsag_error_t *wsag_config_read(wsag_config_t **config, const char *site, apr_pool_t *pool);

/** The same for the bytes of that file. */
wsag_error_t *wsag_config_decode(wsag_config_t **config, const wsag_text_t *bytes, const char *path,
                                 apr_pool_t *pool);

/** The same for a text that is not in a file yet. */
wsag_error_t *wsag_config_parse(wsag_config_t **config, const char *text, const char *origin,
                                apr_pool_t *pool);

/** Give `fresh` the values of `running` for all that needs a restart; that includes the capacity
 * with `fixed_capacity`. Returns the names of those that differed, such as "[server] port"; or "".
 */
const char *wsag_config_keep_fixed(wsag_config_t *fresh, const wsag_config_t *running,
                                   bool fixed_capacity, apr_pool_t *pool);

/** Where the daemon itself answers: "https://HOST:PORT". */
const char *wsag_config_own_address(const wsag_config_t *config, apr_pool_t *pool);

/** Where clients reach the site: the public address, or else that one. */
const char *wsag_config_address(const wsag_config_t *config, apr_pool_t *pool);

#endif
