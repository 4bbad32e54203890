#include "base/config.h"

#include <strings.h>

#include <apr_lib.h>
#include <ini.h>

#include "base/category.h"
#include "base/file.h"
#include "base/letters.h"
#include "base/log.h"
#include "base/network.h"
#include "base/settings.h"
#include "base/size.h"
#include "base/spaces.h"

enum {
    LARGEST_FILE = 1024 * 1024
};

#define AT(field) offsetof(wsag_config_t, field)

static const setting_t settings[] = {
    {"server", "listen", TEXT, AT(listen), "127.0.0.1", 0, 0},
    {"server", "host", TEXT, AT(host), "localhost", 0, 0},
    {"server", "port", COUNT, AT(port), "8443", 1, 65535},
    {"server", "public", ORIGIN, AT(public_address), NULL, 0, 0},
    {"server", "proxy", NETWORKS, AT(proxies), NULL, 0, 0},
    {"server", "stop_timeout", SPAN, AT(stop_timeout), "30s", 0, 0},
    {"server", "workers", COUNT, AT(workers), NULL, 1, 256},
    {"server", "connections", COUNT, AT(connections), "10000", 16, 1000000},
    {"server", "idle_timeout", SPAN, AT(idle_timeout), "2m", 0, 0},
    {"server", "user", TEXT, AT(user), NULL, 0, 0},
    {"web", "session_lifetime", SPAN, AT(session_lifetime), "12h", 0, 0},
    {"store", "url", TEXT, AT(store), "sqlite:store/wsag.db", 0, 0},
    {"rates", "requests", COUNT, AT(request_rate), "60000", 0, 1000000},
    {"rates", "failed_logins", COUNT, AT(failure_rate), "10", 0, 1000000},
    {"rates", "connections", COUNT, AT(connections_per_address), "2000", 0, 1000000},
    {"users", "token_lifetime", SPAN, AT(token_lifetime), NULL, 0, 0},
    {"capacity", "cpus", COUNT, AT(cpus), "1", 1, 1000000000},
    {"capacity", "memory", SIZE, AT(memory), "1G", 0, 0},
    {"capacity", "storage", SIZE, AT(storage), "1G", 0, 0},
    {"capacity", "gap", SPAN, AT(gap), NULL, 0, 0},
    {"auctions", "sell", SWITCH, AT(auctions.sell), "no", 0, 0},
    {"auctions", "host", SWITCH, AT(auctions.host), "no", 0, 0},
    {"auctions", "open", COUNT, AT(auctions.most_open), "32", 1, 10000},
    {"auctions", "bids", COUNT, AT(auctions.most_bids), "2000", 1, 100000},
    {"auctions", "longest", SPAN, AT(auctions.longest), "7d", 0, 0},
    {"auctions", "time_limit", SPAN, AT(auctions.time_limit), "10s", 0, 0},
    {"contracts", "require", SWITCH, AT(signatures_required), "no", 0, 0},
    {"grid", "certificates", TEXT, AT(grid_certificates), NULL, 0, 0},
    {"grid", "require_crls", SWITCH, AT(crls_required), "yes", 0, 0},
    {"grid", "mapfile", TEXT, AT(grid_mapfile), NULL, 0, 0},
    {"grid", "groupmap", TEXT, AT(grid_groupmap), NULL, 0, 0},
    {"grid", "vomsdir", TEXT, AT(vomsdir), NULL, 0, 0},
    {"ledger", "site_fee", SHARE, AT(site_fee), NULL, 0, 0},
    {"log", "level", LEVEL, AT(log_level), "info", 0, 0},
    {"matching", "enabled", SWITCH, AT(matching.enabled), "no", 0, 0},
    {"matching", "discovery", SWITCH, AT(matching.discovery), "no", 0, 0},
    {"matching", "seller", SWITCH, AT(matching.seller), "yes", 0, 0},
    {"matching", "sell", LIST, AT(matching.offers), NULL, 0, 0},
    {"matching", "join", LIST, AT(matching.seeds), NULL, 0, 0},
    {"matching", "relay", LIST, AT(matching.wards), NULL, 0, 0},
    {"matching", "gateway", TEXT, AT(matching.gateway), NULL, 0, 0},
    {"matching", "evolution", TEXT, AT(matching.evolution), "none", 0, 0},
    {"matching", "peers", COUNT, AT(matching.peers), "8", 2, 64},
    {"matching", "hops", COUNT, AT(matching.hops), "3", 1, 8},
    {"matching", "budget", COUNT, AT(matching.budget), "500", 1, 10000},
    {"matching", "rate", COUNT, AT(matching.rate), "6000", 6, 1000000},
    {"matching", "round", COUNT, AT(matching.round), "200", 1, 1000000},
    {"matching", "timeout", SPAN, AT(matching.timeout), "6s", 0, 0},
    {"matching", "tick", SPAN, AT(matching.tick), "5s", 0, 0},
    {"metrics", "reader", TEXT, AT(metrics_reader), NULL, 0, 0},
    {"prices", "currency", TEXT, AT(prices.currency), "EUR", 0, 0},
    {"prices", "slot", SPAN, AT(prices.slot), "1h", 0, 0},
    {"prices", "cycle", SPAN, AT(prices.cycle), "1d", 0, 0},
    {"prices", "every", SPAN, AT(prices.every), "1m", 0, 0},
    {"prices", "keep", AGE, AT(prices.keep), "90d", 0, 0},
    {"registry", "advertise", SWITCH, AT(advertise), "yes", 0, 0},
    {"registry", "lease", SPAN, AT(lease), "5m", 0, 0},
    {"registry", "longest_lease", SPAN, AT(longest_lease), "1h", 0, 0},
    {"registry", "currency", TEXT, AT(registry_currency), "EUR", 0, 0},
    {"registry", "shortlist", COUNT, AT(shortlist), "16", 1, 100},
    {"retention", "samples", AGE, AT(keep_samples), "90d", 0, 0},
    {"retention", "agreements", AGE, AT(keep_agreements), "forever", 0, 0},
    {"pending", "longest_hold", SPAN, AT(longest_hold), "1h", 0, 0},
    {"pending", "manual", SWITCH, AT(manual_decisions), "no", 0, 0},
    {"pending", "timeout", SPAN, AT(decision_timeout), "1d", 0, 0},
    {"pending", "holds", COUNT, AT(most_holds), "64", 1, 100000},
    {"pending", "undo_window", SPAN, AT(undo_window), "1h", 0, 0},
    {"negotiation", "open", COUNT, AT(most_negotiations), "16", 1, 10000},
    {"negotiation", "rounds", COUNT, AT(most_rounds), "20", 1, 1000},
    {"negotiation", "lifetime", SPAN, AT(longest_negotiation), "1h", 0, 0},
    {"negotiation", "offer_lifetime", SPAN, AT(offer_lifetime), "10m", 0, 0},
    {"strategy", "kind", TEXT, AT(strategy), NULL, 0, 0},
    {"strategy", "rules", TEXT, AT(strategy_rules), NULL, 0, 0},
    {"strategy", "discount", SHARE, AT(discount), NULL, 0, 0},
    {"strategy", "time_weight", SHARE, AT(time_weight), NULL, 0, 0},
    {"strategy", "ample_notice", SPAN, AT(ample_notice), "1d", 0, 0},
    {"strategy", "rounds", COUNT, AT(concession_rounds), "4", 1, 1000},
    {"strategy", "pace", TEXT, AT(concession_pace), NULL, 0, 0},
    {"callbacks", "allow", PREFIXES, AT(callback_prefixes), NULL, 0, 0},
    {"callbacks", "ca", TEXT, AT(callback_authority), NULL, 0, 0},
    {"callbacks", "connections", COUNT, AT(callback_connections), "4096", 2, 100000},
    {"callbacks", "subscriptions", COUNT, AT(most_subscriptions), "100", 1, 100000},
    {"callbacks", "longest_subscription", SPAN, AT(longest_subscription), "90d", 0, 0},
    {"scrape", "allow", PREFIXES, AT(scrape_prefixes), NULL, 0, 0},
    {"scrape", "ca", TEXT, AT(scrape_authority), NULL, 0, 0},
    {"sites", "allow", PREFIXES, AT(site_prefixes), NULL, 0, 0},
    {"sites", "timeout", SPAN, AT(site_timeout), "5s", 0, 0},
    {"community", "cost_percent", COUNT, AT(cost_percent), "100", 0, 1000000},
    {"community", "on_demand", SWITCH, AT(buys_on_demand), "yes", 0, 0},
    {"community", "share_accounts", SWITCH, AT(shares_accounts), "no", 0, 0},
    {"community", "most_passed_on", COUNT, AT(most_passed_on), "1000", 0, 1000000000},
    {"bidding", "enabled", SWITCH, AT(bidding.enabled), "no", 0, 0},
    {"bidding", "overbook_percent", COUNT, AT(bidding.overbook_percent), "100", 100, 10000},
    {"bidding", "price_percent", COUNT, AT(bidding.price_percent), "100", 0, 10000},
    {"bidding", "busy_percent", COUNT, AT(bidding.busy_percent), "0", 0, 10000},
    {"bidding", "buyers", TEXT, AT(bidding.buyers), NULL, 0, 0},
    {"bidding", "longest", SPAN, AT(bidding.longest), "20m", 0, 0},
    {"drive", "members", TEXT, AT(drive.members), NULL, 0, 0},
    {"drive", "proxy", TEXT, AT(drive.proxy), NULL, 0, 0},
    {"drive", "second_price", SWITCH, AT(drive.second_price), "no", 0, 0},
    {"drive", "deposit", SHARE, AT(drive.deposit), "50%", 0, 0},
    {"drive", "binding", SPAN, AT(drive.binding), "6d", 0, 0},
    {"drive", "rounds", COUNT, AT(drive.rounds), "3", 1, 10},
    {"drive", "patience", SPAN, AT(drive.patience), "10s", 0, 0},
    {"drive", "lead", SPAN, AT(drive.lead), "5s", 0, 0},
    {"evaluator", "host", LIST, AT(evaluator_hosts), NULL, 0, 0},
    {"evaluator", "auctions", COUNT, AT(evaluator_auctions), "100", 1, 10000},
    {"clearing", "member", LIST, AT(clearing_members), NULL, 0, 0},
    {"clearing", "every", SPAN, AT(clearing_interval), NULL, 0, 0},
    {"jobs", "adapter", TEXT, AT(adapter), "local", 0, 0},
    {"jobs", "default_time", SPAN, AT(default_wall_time), "1h", 0, 0},
    {"jobs", "first_uid", COUNT, AT(first_uid), "1900000000", 1000, 2000000000},
    {"jobs", "share", LIST, AT(shared_paths), NULL, 0, 0},
    {"jobs", "network", SWITCH, AT(network), "no", 0, 0},
    {"jobs", "output_limit", SIZE, AT(output_limit), "64M", 0, 0},
    {"jobs", "confirm", TEXT, AT(confirm_program), NULL, 0, 0},
    {"jobs", "stage", LIST, AT(stage_prefixes), NULL, 0, 0},
    {"jobs", "stage_ca", TEXT, AT(stage_authority), NULL, 0, 0},
    {"jobs", "default_storage", SIZE, AT(default_storage), "1G", 0, 0},
    {"jobs", "keep", SPAN, AT(keep), "90d", 0, 0},
    {"jobs", "cgroups", SWITCH, AT(cgroups), "yes", 0, 0},
    {"broker", "start_margin", SPAN, AT(broker_start_margin), "30s", 0, 0},
    {"broker", "patience", SPAN, AT(broker_patience), "10m", 0, 0},
    {"broker", "holds", COUNT, AT(supplier_holds), "64", 2, 100000},
    {"slurm", "conf", TEXT, AT(slurm_conf), NULL, 0, 0},
    {"slurm", "partition", TEXT, AT(slurm_partition), NULL, 0, 0},
    {"slurm", "tag", TEXT, AT(slurm_tag), NULL, 0, 0},
    {"slurm", "spool", TEXT, AT(slurm_spool), NULL, 0, 0},
    {"slurm", "start_margin", SPAN, AT(slurm_start_margin), "10s", 0, 0},
};

const setting_t *wsag_setting_at(size_t position)
{
    return position < WSAG_COUNT(settings) ? &settings[position] : NULL;
}

typedef struct reading_t {
    wsag_config_t *config;
    const char *unread;
    int line;
    int set_on_line[WSAG_COUNT(settings)];
    wsag_error_t *err;
    apr_pool_t *pool;
} reading_t;

static wsag_error_t *parse_switch(bool *on, const char *text)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < WSAG_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *on = i % 2;
            return NULL;
        }
    }
    return wsag_errorf(WSAG_ERR_INVALID, "'%s' is neither yes nor no", text);
}

static wsag_error_t *parse_origin(const char **origin, const char *text, apr_pool_t *pool)
{
    const char *host = strstr(text, "https://") == text ? text + strlen("https://") : "";
    const char *end = host;
    while (apr_isalnum(*end) || (*end && strchr("._-:[]", *end)))
        end++;
    if (end == host || (*end && !wsag_same(end, "/")))
        return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not https://HOST or https://HOST:PORT", text);
    *origin = apr_pstrmemdup(pool, text, (size_t)(end - text));
    return NULL;
}

static bool is_repeated(const setting_t *setting)
{
    return setting->type == LIST || setting->type == PREFIXES || setting->type == NETWORKS;
}

static wsag_error_t *assign(reading_t *reading, const setting_t *setting, const char *value)
{
    void *field = (char *)reading->config + setting->offset;
    switch (setting->type) {
    case TEXT:
        *(const char **)field = value;
        return NULL;
    case ORIGIN:
        return parse_origin(field, value, reading->pool);
    case LIST:
    case PREFIXES:
        if (setting->type == PREFIXES && strstr(value, "http://") != value &&
            strstr(value, "https://") != value)
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' must start with http:// or https://", value);
        APR_ARRAY_PUSH(*(apr_array_header_t **)field, const char *) = value;
        return NULL;
    case NETWORKS:
        return wsag_network_parse(apr_array_push(*(apr_array_header_t **)field), value,
                                  reading->pool);
    case COUNT:
        return wsag_count_parse(field, value, setting->least, setting->most);
    case SIZE:
        return wsag_size_parse(field, value);
    case SHARE:
        return wsag_share_parse(field, value, reading->pool);
    case LEVEL:
        return wsag_word_parse(field, value, wsag_level_names);
    case AGE:
    case SPAN:
        *(apr_interval_time_t *)field = 0;
        if (setting->type == AGE && strcasecmp(value, "forever") == 0)
            return NULL;
        WSAG_TRY(wsag_span_parse(field, value));
        return setting->otherwise && *(apr_interval_time_t *)field < WSAG_SECOND
                   ? wsag_errorf(WSAG_ERR_INVALID, "'%s' is less than a second", value)
                   : NULL;
    default:
        return parse_switch(field, value);
    }
}

static const char *lower_case(const char *text, apr_pool_t *pool)
{
    return wsag_lower(apr_pstrdup(pool, text));
}

static wsag_error_t *declare_resource(apr_array_header_t *capacity, const char *name,
                                      const char *value)
{
    if (!wsag_is_resource_name(name) || !wsag_limit_is_resource(name))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "a resource's name is a letter and up to 31 letters, "
                           "digits or _, and is not length, lead, quota or intake");
    if (wsag_demand_of(capacity, name))
        return wsag_errorf(WSAG_ERR_INVALID, "that resource is declared already, or is set under "
                                             "[capacity]");
    if (capacity->nelts == WSAG_MOST_RESOURCES)
        return wsag_errorf(WSAG_ERR_LIMIT, "a site has at most %d resources", WSAG_MOST_RESOURCES);
    int64_t amount;
    WSAG_TRY(wsag_amount_parse(&amount, name, value));
    wsag_demand_add(capacity, name, amount);
    return NULL;
}

/* The section is "limits", or "limits USER". */
static wsag_error_t *add_limit(reading_t *reading, const char *section, const char *key,
                               const char *value)
{
    const char *user = wsag_trim(section + strlen("limits"), reading->pool);
    wsag_limit_t limit = {*user ? apr_pstrdup(reading->pool, user) : NULL, key, 0, reading->line};
    return wsag_limit_add(reading->config->limits, limit, value);
}

static wsag_error_t *complete(wsag_config_t *config, const char *origin)
{
    const int64_t built_in[] = {config->cpus, config->memory, config->storage};
    for (size_t i = 0; i < WSAG_COUNT(built_in); i++)
        APR_ARRAY_IDX(config->capacity, i, wsag_demand_t).amount = built_in[i];
    if (config->keep_agreements)
        config->keep = WSAG_MIN(config->keep, config->keep_agreements);
    for (int i = 0; i < config->limits->nelts; i++) {
        const wsag_limit_t *limit = &APR_ARRAY_IDX(config->limits, i, wsag_limit_t);
        if (wsag_limit_is_resource(limit->key) && !wsag_demand_of(config->capacity, limit->key))
            return wsag_errorf(
                WSAG_ERR_INVALID,
                "%s:%d: '%s' is not length, lead, quota, intake or a resource of this site", origin,
                limit->line, limit->key);
    }
    WSAG_TRY(wsag_prices_complete(&config->prices, config->capacity, origin));
    return wsag_categories_check(config->categories, config->capacity, origin);
}

static wsag_error_t *set(reading_t *reading, const char *section, const char *key,
                         const char *value)
{
    if (!*value)
        return wsag_errorf(WSAG_ERR_INVALID, "'%s' has no value", key);
    const char *name = lower_case(key, reading->pool);
    if (strcasecmp(section, "resources") == 0)
        return wsag_error_wrapf(declare_resource(reading->config->capacity, name, value), "%s",
                                key);
    if (strcasecmp(section, "limits") == 0 ||
        strncasecmp(section, "limits ", strlen("limits ")) == 0)
        return wsag_error_wrapf(add_limit(reading, section, name, value), "%s", key);
    if (strncasecmp(section, "category ", strlen("category ")) == 0) {
        const char *category = lower_case(section + strlen("category "), reading->pool);
        return wsag_error_wrapf(wsag_category_add(reading->config->categories,
                                                  wsag_trim(category, reading->pool), name, value,
                                                  reading->line),
                                "%s", key);
    }
    if (strncasecmp(section, "price ", strlen("price ")) == 0) {
        const char *resource = lower_case(section + strlen("price "), reading->pool);
        return wsag_error_wrapf(wsag_price_rule_add(reading->config->prices.rules,
                                                    wsag_trim(resource, reading->pool), name, value,
                                                    reading->line),
                                "%s", key);
    }
    if (strcasecmp(section, "credit") == 0)
        return wsag_error_wrapf(wsag_credit_add(reading->config->credits, name, value), "%s", key);
    if (strcasecmp(section, "accounts") == 0) {
        if (apr_table_get(reading->config->accounts, key))
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' has an account already", key);
        apr_table_set(reading->config->accounts, key, value);
        return NULL;
    }
    bool is_section = false;
    for (size_t i = 0; i < WSAG_COUNT(settings); i++) {
        const setting_t *setting = &settings[i];
        if (strcasecmp(section, setting->section) != 0)
            continue;
        is_section = true;
        if (strcasecmp(key, setting->key) != 0)
            continue;
        if (reading->set_on_line[i] && !is_repeated(setting))
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' was already set on line %d", key,
                               reading->set_on_line[i]);
        reading->set_on_line[i] = reading->line;
        return wsag_error_wrapf(assign(reading, setting, value), "%s", key);
    }
    if (*section && !is_section)
        return wsag_errorf(WSAG_ERR_INVALID, "there is no section [%s]", section);
    return wsag_errorf(WSAG_ERR_INVALID, "there is no key '%s' in section [%s]", key, section);
}

static int on_entry(void *context, const char *section, const char *key, const char *value)
{
    reading_t *reading = context;
    reading->err = set(reading, wsag_trim(section, reading->pool), key,
                       apr_pstrdup(reading->pool, value ? value : ""));
    return !reading->err;
}

/* After a value, inih takes only ';' for the start of a comment. */
static size_t size_before_comment(const char *line, size_t size)
{
    for (size_t i = 1; i < size; i++) {
        if (line[i] == '#' && apr_isspace(line[i - 1]))
            return i;
    }
    return size;
}

/* inih does not tell its handler the line, and would read an indented one as a continuation. */
static char *next_line(char *line, int room, void *context)
{
    reading_t *reading = context;
    if (reading->err || !*reading->unread)
        return NULL;
    const char *start = reading->unread + strspn(reading->unread, " \t");
    const char *end = start + strcspn(start, "\r\n");
    size_t size = size_before_comment(start, (size_t)(end - start));
    end += *end == '\r';
    reading->unread = end + (*end == '\n');
    reading->line++;
    if (size + 3 > (size_t)room && *start != '#' && *start != ';') {
        reading->err = wsag_errorf(WSAG_ERR_LIMIT, "the line is longer than %d bytes", room - 3);
        return NULL;
    }
    apr_cpystrn(line, start, WSAG_MIN(size + 1, (size_t)room - 2));
    return line;
}

/* The defaults would shrink a site, and so break its promises. */
static wsag_error_t *require_capacity(const reading_t *reading, const char *origin)
{
    for (size_t i = 0; i < WSAG_COUNT(settings); i++) {
        if (wsag_same(settings[i].section, "capacity") && settings[i].otherwise &&
            !reading->set_on_line[i])
            return wsag_errorf(WSAG_ERR_INVALID, "%s: [capacity] has no '%s'", origin,
                               settings[i].key);
    }
    return NULL;
}

static wsag_error_t *parse(wsag_config_t **config, const char *text, const char *origin,
                           bool is_whole, apr_pool_t *pool)
{
    *config = WSAG_NEW(pool, wsag_config_t);
    (*config)->clearing_members = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->evaluator_hosts = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->site_prefixes = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->scrape_prefixes = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->callback_prefixes = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->shared_paths = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->stage_prefixes = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->proxies = apr_array_make(pool, 0, sizeof(wsag_network_t));
    (*config)->matching.offers = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->matching.seeds = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->matching.wards = apr_array_make(pool, 0, sizeof(const char *));
    (*config)->accounts = apr_table_make(pool, 0);
    (*config)->limits = apr_array_make(pool, 0, sizeof(wsag_limit_t));
    (*config)->categories = apr_array_make(pool, 0, sizeof(wsag_category_t));
    (*config)->prices.rules = apr_array_make(pool, 0, sizeof(wsag_price_rule_t));
    (*config)->credits = apr_array_make(pool, 0, sizeof(wsag_credit_t));
    (*config)->capacity = apr_array_make(pool, 4, sizeof(wsag_demand_t));
    wsag_demand_add((*config)->capacity, WSAG_RESOURCE_CPUS, 1);
    wsag_demand_add((*config)->capacity, WSAG_RESOURCE_MEMORY, 1);
    wsag_demand_add((*config)->capacity, WSAG_RESOURCE_STORAGE, 1);
    reading_t reading = {
        .config = *config, .unread = wsag_with_plain_spaces(text, pool), .pool = pool};
    for (size_t i = 0; i < WSAG_COUNT(settings); i++) {
        if (settings[i].otherwise)
            WSAG_TRY(assign(&reading, &settings[i], settings[i].otherwise));
    }
    int bad_line = ini_parse_stream(next_line, &reading, on_entry, &reading);
    if (bad_line && (!reading.err || bad_line < reading.line)) {
        wsag_error_clear(reading.err);
        return wsag_errorf(WSAG_ERR_INVALID, "%s:%d: expected [section] or key = value", origin,
                           bad_line);
    }
    WSAG_TRY(wsag_error_wrapf(reading.err, "%s:%d", origin, reading.line));
    if (is_whole)
        WSAG_TRY(require_capacity(&reading, origin));
    return complete(*config, origin);
}

wsag_error_t *wsag_config_parse(wsag_config_t **config, const char *text, const char *origin,
                                apr_pool_t *pool)
{
    return parse(config, text, origin, false, pool);
}

wsag_error_t *wsag_config_read(wsag_config_t **config, const char *site, apr_pool_t *pool)
{
    const char *path = apr_pstrcat(pool, site, "/" WSAG_FILE_CONFIG, NULL);
    wsag_text_t *text;
    WSAG_TRY(wsag_error_wrapf(wsag_file_read(&text, path, LARGEST_FILE, pool),
                              "%s is not a site that 'wsagd init' has made", site));
    return wsag_config_decode(config, text, path, pool);
}

wsag_error_t *wsag_config_decode(wsag_config_t **config, const wsag_text_t *bytes, const char *path,
                                 apr_pool_t *pool)
{
    const wsag_text_t *text = wsag_text_decode(bytes->data, bytes->size, pool);
    if (!text)
        return wsag_errorf(WSAG_ERR_INVALID, "%s is not text; save it as UTF-8", path);
    return parse(config, text->data, path, true, pool);
}

const char *wsag_config_address(const wsag_config_t *config, apr_pool_t *pool)
{
    return config->public_address ? config->public_address : wsag_config_own_address(config, pool);
}

const char *wsag_config_own_address(const wsag_config_t *config, apr_pool_t *pool)
{
    bool ipv6 = strchr(config->host, ':');
    return apr_psprintf(pool, "https://%s%s%s:%d", ipv6 ? "[" : "", config->host, ipv6 ? "]" : "",
                        (int)config->port);
}
