#include "terms/contract.h"

#include "base/xml_pool.h"
#include "terms/parts.h"
#include "terms/rules.h"
#include "terms/supply.h"
#include "terms/surcharges.h"
#include "terms/work.h"

struct wsag_bound_rules_t {
    const wsag_rules_t *rules;
    const wsag_rules_t *template;
    const xmlDoc *offer;
    apr_time_t made;
};

static const xmlNode *expiry_of(const xmlNode *root)
{
    return wsag_xml_child(wsag_xml_child(root, WSAG_NS_WSAG, "Context"), WSAG_NS_WSAG,
                          "ExpirationTime");
}

static bool expires_at(const xmlDoc *document, apr_time_t time, apr_pool_t *pool)
{
    const xmlNode *expiry = expiry_of(xmlDocGetRootElement(document));
    apr_time_t stated = 0;
    if (expiry)
        wsag_error_clear(wsag_time_parse(&stated, wsag_xml_text(expiry, pool)));
    return stated == time;
}

bool wsag_contract_was_shortened(const wsag_contract_t *contract, apr_pool_t *scratch_pool)
{
    const struct wsag_bound_rules_t *bound = contract->bound_rules;
    return expires_at(bound->offer, contract->expires, scratch_pool) &&
           !expires_at(bound->template->document, contract->expires, scratch_pool);
}

static wsag_error_t *read_heading(wsag_contract_t *contract, const xmlNode *offer, apr_time_t made,
                                  apr_pool_t *pool)
{
    const xmlNode *expiry = expiry_of(offer);
    contract->name = wsag_xml_text(wsag_xml_child(offer, WSAG_NS_WSAG, "Name"), pool);
    contract->expires = WSAG_NEVER;
    if (!expiry)
        return NULL;
    WSAG_TRY(
        wsag_part_blame(wsag_time_parse(&contract->expires, wsag_xml_text(expiry, pool)), expiry));
    return contract->expires > made ? NULL
                                    : wsag_part_passed(expiry, contract->expires, made, pool);
}

static void list_terms(wsag_contract_t *contract, const apr_array_header_t *clauses,
                       apr_pool_t *pool)
{
    contract->service_terms = apr_array_make(pool, 4, sizeof(const char *));
    contract->guarantee_terms = apr_array_make(pool, 2, sizeof(const char *));
    WSAG_EACH_CLAUSE(clause, clauses)
    {
        if (clause->kind == WSAG_CLAUSE_GUARANTEE)
            APR_ARRAY_PUSH(contract->guarantee_terms, const char *) = clause->name;
        else if (clause->kind != WSAG_CLAUSE_PROPERTIES)
            APR_ARRAY_PUSH(contract->service_terms, const char *) = clause->name;
    }
}

const wsag_rules_t *wsag_contract_rules(const wsag_contract_t *contract)
{
    return contract->bound_rules->rules;
}

bool wsag_contract_shares_rules(const wsag_contract_t *contract)
{
    return contract->bound_rules->rules == contract->bound_rules->template;
}

static int64_t importance_of(const wsag_guarantee_t *guarantee, apr_pool_t *pool)
{
    const xmlNode *values =
        wsag_xml_child(guarantee->scope.clause->element, WSAG_NS_WSAG, "BusinessValueList");
    const char *text = wsag_xml_text(wsag_xml_child(values, WSAG_NS_WSAG, "Importance"), pool);
    return text && guarantee->provider_obligated ? apr_atoi64(text) : 0;
}

int64_t wsag_contract_importance(const wsag_contract_t *contract, apr_pool_t *scratch_pool)
{
    const struct wsag_bound_rules_t *bound = contract->bound_rules;
    int64_t highest = 0;
    WSAG_EACH (const wsag_guarantee_t, agreed, bound->rules->guarantees) {
        int64_t asked = agreed->scope.clause->delivered ? importance_of(agreed, scratch_pool) : 0;
        for (int i = 0; i < bound->template->guarantees->nelts && asked > highest; i++) {
            const wsag_guarantee_t *model =
                &APR_ARRAY_IDX(bound->template->guarantees, i, wsag_guarantee_t);
            int64_t granted = wsag_same(model->scope.clause->name, agreed->scope.clause->name)
                                  ? importance_of(model, scratch_pool)
                                  : 0;
            highest = WSAG_MAX(highest, WSAG_MIN(asked, granted));
        }
    }
    return highest;
}

wsag_error_t *wsag_contract_copy_rules(const wsag_rules_t **rules, const wsag_contract_t *contract,
                                       apr_pool_t *pool)
{
    xmlDoc *offer = xmlCopyDoc((xmlDoc *)contract->bound_rules->offer, true);
    apr_array_header_t *clauses;
    wsag_pool_own(pool, offer, wsag_xml_free_document);
    WSAG_TRY(wsag_clauses_list(&clauses, offer, pool));
    return wsag_rules_of_offer(rules, contract->bound_rules->template, clauses, pool);
}

wsag_sources_t wsag_contract_sources(const wsag_contract_t *contract)
{
    const struct wsag_bound_rules_t *bound = contract->bound_rules;
    apr_interval_time_t length = contract->length;
    if (!length && contract->expires != WSAG_NEVER)
        length = contract->expires - bound->made;
    return (wsag_sources_t){.facts = {.contract = contract, .length = length},
                            .offer = bound->offer,
                            .made = bound->made};
}

wsag_money_t wsag_contract_fee(const wsag_contract_t *contract, bool by_provider,
                               apr_interval_time_t used, apr_pool_t *scratch_pool)
{
    wsag_sources_t sources = wsag_contract_sources(contract);
    return wsag_prices_fee(contract->bound_rules->rules->prices, by_provider, used, &sources,
                           scratch_pool);
}

wsag_money_t wsag_contract_ending_fee(const wsag_contract_t *contract, apr_pool_t *scratch_pool)
{
    return wsag_contract_fee(contract, false, 0, scratch_pool) +
           WSAG_MIN(wsag_surcharges_deposit(contract->surcharges, 0), contract->price);
}

/* Each part of a co-allocation costs what it would alone. */
static wsag_error_t *total_price(wsag_money_t *total, const wsag_contract_t *contract,
                                 const apr_array_header_t *clauses, apr_pool_t *pool)
{
    const apr_array_header_t *prices = contract->bound_rules->rules->prices;
    wsag_sources_t sources = wsag_contract_sources(contract);
    if (!wsag_is_coallocation(contract))
        return wsag_prices_total(total, prices, clauses, &sources, pool);
    wsag_money_t sum = 0;
    for (int i = 0; i < contract->supply->parts->nelts; i++) {
        const wsag_wanted_t *part = &APR_ARRAY_IDX(contract->supply->parts, i, wsag_wanted_t);
        wsag_contract_t alone = *contract;
        wsag_money_t price;
        alone.supply = NULL;
        alone.demands = part->demands;
        WSAG_TRY(total_price(&price, &alone, clauses, pool));
        WSAG_TRY(wsag_money_add(&sum, price));
    }
    *total = sum;
    return NULL;
}

wsag_money_t wsag_contract_price_for(const wsag_contract_t *contract, apr_interval_time_t length,
                                     apr_pool_t *scratch_pool)
{
    wsag_contract_t other = *contract;
    other.length = length;
    wsag_error_t *err = total_price(&other.price, &other, NULL, scratch_pool);
    if (!err)
        err = wsag_money_add(&other.price, wsag_surcharges_until(contract->surcharges, length));
    wsag_error_clear(err);
    return other.price;
}

wsag_money_t wsag_contract_part_of(const wsag_contract_t *contract, wsag_money_t price,
                                   apr_interval_time_t length, apr_interval_time_t from,
                                   apr_interval_time_t until)
{
    const apr_array_header_t *surcharges = contract ? contract->surcharges : NULL;
    wsag_money_t added = wsag_surcharges_until(surcharges, WSAG_NEVER);
    if (!contract || !added)
        return (wsag_money_t)((__int128)price * (until - from) / length);
    __int128 listed = (__int128)(contract->list_price - added) * (until - from) / length +
                      wsag_surcharges_until(surcharges, until) -
                      wsag_surcharges_until(surcharges, from);
    return (wsag_money_t)(listed * price / contract->list_price);
}

static wsag_error_t *read_max_price(wsag_contract_t *contract, apr_pool_t *pool)
{
    const xmlNode *root = xmlDocGetRootElement(contract->bound_rules->offer);
    contract->max_price = INT64_MAX;
    WSAG_XML_EACH_CHILD (child, wsag_xml_child(root, WSAG_NS_WSAG, "Context")) {
        wsag_money_t most = INT64_MAX;
        if (wsag_xml_is(child, WSAG_NS_TERMS, "MaxPrice"))
            WSAG_TRY(wsag_part_blame(wsag_money_parse(&most, wsag_xml_text(child, pool)), child));
        contract->max_price = WSAG_MIN(contract->max_price, most);
    }
    return NULL;
}

static wsag_error_t *read_negotiated_price(wsag_contract_t *contract, apr_pool_t *pool)
{
    const xmlNode *price =
        wsag_negotiated_price(xmlDocGetRootElement(contract->bound_rules->offer));
    if (!price)
        return NULL;
    const xmlNode *next = xmlNextElementSibling((xmlNode *)price);
    if (next)
        return wsag_xml_errorf(WSAG_ERR_INVALID, next, "nothing may follow the NegotiatedPrice");
    return wsag_part_blame(wsag_money_parse(&contract->price, wsag_xml_text(price, pool)), price);
}

wsag_error_t *wsag_contract_reprice(wsag_contract_t *contract, wsag_money_t price,
                                    apr_pool_t *scratch_pool)
{
    const wsag_rules_t *rules = contract->bound_rules->rules;
    contract->most_cost = contract->stake = contract->price = price;
    wsag_sources_t sources = wsag_contract_sources(contract);
    WSAG_TRY(wsag_money_add(&contract->most_cost,
                            wsag_prices_most_fee(rules->prices, &sources, scratch_pool)));
    for (int i = 0; i < rules->guarantees->nelts; i++) {
        wsag_money_t reward;
        WSAG_TRY(
            wsag_guarantee_most_reward(&reward, wsag_rules_term(rules, i), &sources, scratch_pool));
        WSAG_TRY(wsag_money_add(&contract->most_cost, reward));
    }
    return NULL;
}

wsag_error_t *wsag_contract_surcharge(wsag_contract_t *contract,
                                      const apr_array_header_t *surcharges,
                                      apr_pool_t *scratch_pool)
{
    wsag_money_t listed =
        contract->list_price - wsag_surcharges_until(contract->surcharges, WSAG_NEVER);
    WSAG_TRY(wsag_money_add(&listed, wsag_surcharges_until(surcharges, WSAG_NEVER)));
    contract->surcharges = surcharges;
    contract->price = contract->list_price = listed;
    WSAG_TRY(read_negotiated_price(contract, scratch_pool));
    return wsag_contract_reprice(contract, contract->price, scratch_pool);
}

static wsag_error_t *read_money(wsag_contract_t *contract, const apr_array_header_t *clauses,
                                apr_pool_t *pool)
{
    const wsag_rules_t *rules = contract->bound_rules->rules;
    contract->currency = rules->currency;
    contract->metered = rules->meters->nelts > 0 && !wsag_is_coallocation(contract);
    for (int i = 0; i < rules->meters->nelts; i++)
        contract->sampled |= APR_ARRAY_IDX(rules->meters, i, wsag_guarantee_t).measured;
    WSAG_TRY(total_price(&contract->list_price, contract, clauses, pool));
    WSAG_TRY(read_max_price(contract, pool));
    return wsag_contract_surcharge(contract, NULL, pool);
}

wsag_error_t *wsag_contract_read(wsag_contract_t **contract, const wsag_rules_t *rules,
                                 const xmlDoc *offer, apr_time_t made,
                                 apr_interval_time_t default_length, apr_pool_t *pool)
{
    wsag_contract_t *read = WSAG_NEW(pool, wsag_contract_t);
    read->made = made;
    apr_array_header_t *clauses;
    WSAG_TRY(read_heading(read, xmlDocGetRootElement(offer), made, pool));
    WSAG_TRY(wsag_clauses_list(&clauses, offer, pool));
    list_terms(read, clauses, pool);
    WSAG_TRY(wsag_work_read(read, clauses, rules->traits, made, default_length, pool));

    struct wsag_bound_rules_t bound = {.template = rules, .offer = offer, .made = made};
    WSAG_TRY(wsag_rules_of_offer(&bound.rules, rules, clauses, pool));
    read->bound_rules = apr_pmemdup(pool, &bound, sizeof bound);
    read->monitors = bound.rules->monitors;
    read->scrapes = bound.rules->scrapes;
    WSAG_TRY(read_money(read, clauses, pool));
    *contract = read;
    return NULL;
}
