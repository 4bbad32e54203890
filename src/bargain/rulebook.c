#include "bargain/rulebook.h"

#include <strings.h>

#include "base/letters.h"
#include "base/size.h"

#define COUNTED "counted."

enum {
    MOST_RULES = 256,
    LONGEST_REASON = 500
};

typedef enum element_t {
    USER,
    TEMPLATE,
    COMMITMENT,
    CHANGE,
    ROUND,
    PRICE, /* from here on a rule may change it */
    WAIT,
    LENGTH,
    AMOUNT, /* this and the rest */
} element_t;

static const char *const elements[] = {"user",    "template",     "commitment", "change", "round",
                                       "price",   "wait",         "length",     "cpus",   "memory",
                                       "storage", "counted.NAME", NULL};

/* Each is the set of orders (below, equal, above) in which it holds. */
static const char *const comparisons[] = {"below", "equal",    "at-most", "above",
                                          "not",   "at-least", NULL};

/* An If or a Change. */
typedef struct clause_t {
    element_t element;
    const char *text; /* the value of a text, or the resource of an amount */
    int64_t number;
    bool is_share; /* of the list price */
    int orders;
} clause_t;

typedef struct rule_t {
    apr_array_header_t *conditions; /* clause_t */
    apr_array_header_t *changes;
    wsag_response_t response;
    const char *reason;
} rule_t;

struct wsag_rulebook_t {
    apr_array_header_t *rules; /* rule_t */
};

static wsag_error_t *read_element(clause_t *clause, const char *text, apr_pool_t *pool)
{
    char *name = wsag_lower(apr_pstrdup(pool, text));
    int index = AMOUNT;
    bool is_counted =
        strstr(name, COUNTED) == name && wsag_is_resource_name(name + strlen(COUNTED));
    WSAG_TRY(is_counted ? NULL : wsag_word_parse(&index, text, elements));
    clause->element = WSAG_MIN(index, AMOUNT);
    clause->text = is_counted ? name + strlen(COUNTED) : name;
    return NULL;
}

static wsag_error_t *read_word(clause_t *clause, const char *text, const char *const *words)
{
    int index;
    WSAG_TRY(wsag_word_parse(&index, text, words));
    clause->text = words[index];
    return NULL;
}

static wsag_error_t *read_value(clause_t *clause, const char *text, apr_pool_t *pool)
{
    static const char *const commitments[] = {"guaranteed", "preemptible", "best-effort", NULL};
    switch (clause->element) {
    case USER:
    case TEMPLATE:
        clause->text = apr_pstrdup(pool, text);
        return NULL;
    case COMMITMENT:
        return read_word(clause, text, commitments);
    case CHANGE:
        return read_word(clause, text, wsag_change_names);
    case ROUND:
        return wsag_count_parse(&clause->number, text, 1, INT32_MAX);
    case PRICE:
        clause->is_share = strchr(text, '%');
        return clause->is_share ? wsag_share_parse(&clause->number, text, pool)
                                : wsag_error_wrapf(wsag_money_parse(&clause->number, text), "'%s'",
                                                   wsag_printable(text, 60, pool));
    case WAIT:
    case LENGTH:
        return wsag_span_parse(&clause->number, text);
    default:
        return clause->orders && wsag_same(text, "0")
                   ? NULL
                   : wsag_amount_parse(&clause->number, clause->text, text);
    }
}

/* `names` ends with NULL. Each is required, and there may be nothing else. */
static wsag_error_t *read_attributes(const char **values, const xmlNode *element,
                                     const char *const *names, apr_pool_t *pool)
{
    size_t count = 0;
    while (names[count])
        count++;
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        if (!attribute->ns && wsag_name_index((const char *)attribute->name, names, count) < 0)
            return wsag_errorf(WSAG_ERR_INVALID, "it has no attribute '%s'",
                               wsag_printable((const char *)attribute->name, 60, pool));
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = wsag_xml_attribute(element, "", names[i], pool);
        if (!values[i] || !*values[i])
            return wsag_errorf(WSAG_ERR_INVALID, "it needs the attribute %s", names[i]);
    }
    return NULL;
}

static wsag_error_t *read_condition(clause_t *clause, const xmlNode *element, apr_pool_t *pool)
{
    const char *values[] = {"", "", ""};
    WSAG_TRY(
        read_attributes(values, element, (const char *[]){"Element", "Is", "Value", NULL}, pool));
    WSAG_TRY(read_element(clause, values[0], pool));
    WSAG_TRY(wsag_word_parse(&clause->orders, values[1], comparisons));
    const char *comparison = comparisons[clause->orders++];
    if (clause->element < ROUND && !wsag_same(comparison, "equal") && !wsag_same(comparison, "not"))
        return wsag_errorf(WSAG_ERR_INVALID, "a %s is only 'equal' or 'not'", clause->text);
    return read_value(clause, values[2], pool);
}

static wsag_error_t *read_change(clause_t *clause, const xmlNode *element, apr_pool_t *pool)
{
    const char *values[] = {"", ""};
    WSAG_TRY(read_attributes(values, element, (const char *[]){"Element", "To", NULL}, pool));
    WSAG_TRY(read_element(clause, values[0], pool));
    if (clause->element < PRICE)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "the %s cannot be changed; the price, the wait, the "
                           "length and the amounts can",
                           clause->text);
    WSAG_TRY(read_value(clause, values[1], pool));
    return clause->element == LENGTH && clause->number < WSAG_SECOND
               ? wsag_errorf(WSAG_ERR_INVALID, "a length is at least a second")
               : NULL;
}

static bool is(const xmlNode *element, const char *name)
{
    return wsag_xml_is(element, WSAG_NS_RULES, name);
}

static wsag_error_t *read_part(rule_t *rule, const xmlNode *part, apr_pool_t *pool)
{
    bool has_outcome = rule->response != WSAG_COUNTER;
    if (xmlFirstElementChild((xmlNode *)part) ||
        (*wsag_xml_text(part, pool) && !is(part, "Reject")))
        return wsag_errorf(WSAG_ERR_INVALID, "it must be empty; only Reject holds text");
    if (is(part, "If") && !has_outcome && !rule->changes->nelts)
        return read_condition(apr_array_push(rule->conditions), part, pool);
    if (is(part, "Change") && !has_outcome)
        return read_change(apr_array_push(rule->changes), part, pool);
    if (has_outcome || rule->changes->nelts || !(is(part, "Accept") || is(part, "Reject")))
        return wsag_errorf(WSAG_ERR_INVALID, "a Rule holds each If, and then one Accept, one "
                                             "Reject or each Change");
    const char *reason = wsag_xml_text(part, pool);
    rule->response = is(part, "Accept") ? WSAG_ACCEPT : WSAG_REJECT;
    rule->reason = *reason ? apr_pstrdup(pool, wsag_printable(reason, LONGEST_REASON, pool))
                           : "a rule rejects it";
    return read_attributes(NULL, part, (const char *[]){NULL}, pool);
}

static wsag_error_t *read_rule(rule_t *rule, const xmlNode *element, apr_pool_t *pool)
{
    WSAG_TRY(wsag_xml_expect(element, WSAG_NS_RULES, "Rule"));
    WSAG_TRY(wsag_xml_locate(
        wsag_error_wrapf(read_attributes(NULL, element, (const char *[]){NULL}, pool), "Rule"),
        element));
    *rule = (rule_t){apr_array_make(pool, 2, sizeof(clause_t)),
                     apr_array_make(pool, 1, sizeof(clause_t)), WSAG_COUNTER, NULL};
    WSAG_XML_EACH_CHILD (part, element) {
        const char *name = wsag_printable((const char *)part->name, 60, pool);
        WSAG_TRY(wsag_xml_locate(wsag_error_wrapf(read_part(rule, part, pool), "%s", name), part));
    }
    if (rule->response == WSAG_COUNTER && !rule->changes->nelts)
        return wsag_xml_errorf(WSAG_ERR_INVALID, element,
                               "the Rule has no Accept, Reject or Change");
    return NULL;
}

wsag_error_t *wsag_rulebook_read(const wsag_rulebook_t **rulebook, const xmlDoc *document,
                                 apr_pool_t *pool)
{
    const xmlNode *root = xmlDocGetRootElement(document);
    WSAG_TRY(wsag_xml_expect(root, WSAG_NS_RULES, "Rules"));
    wsag_rulebook_t *read = WSAG_NEW(pool, wsag_rulebook_t);
    read->rules = apr_array_make(pool, 8, sizeof(rule_t));
    WSAG_XML_EACH_CHILD (rule, root) {
        if (read->rules->nelts == MOST_RULES)
            return wsag_xml_errorf(WSAG_ERR_LIMIT, rule, "there are more than %d rules",
                                   MOST_RULES);
        WSAG_TRY(read_rule(apr_array_push(read->rules), rule, pool));
    }
    *rulebook = read;
    return NULL;
}

/* Where the deal has that number; NULL for an amount of something that it does not book. */
static int64_t *number_in(wsag_deal_facts_t *deal, const clause_t *clause)
{
    int64_t *const numbers[] = {[ROUND] = &deal->round,
                                [PRICE] = &deal->price,
                                [WAIT] = &deal->wait,
                                [LENGTH] = &deal->length};
    if (clause->element < AMOUNT)
        return numbers[clause->element];
    for (int i = 0; i < deal->amounts->nelts; i++) {
        wsag_demand_t *demand = &APR_ARRAY_IDX(deal->amounts, i, wsag_demand_t);
        if (wsag_same(demand->resource, clause->text))
            return &demand->amount;
    }
    return NULL;
}

static int64_t number_of(const clause_t *clause, const wsag_deal_facts_t *deal)
{
    return clause->is_share ? wsag_share_of(deal->list_price, clause->number) : clause->number;
}

static bool holds(const clause_t *clause, wsag_deal_facts_t *deal)
{
    const char *const texts[] = {deal->user, deal->template, deal->commitment, deal->change};
    int order;
    if (clause->element < ROUND) {
        order = !texts[clause->element] || strcasecmp(texts[clause->element], clause->text) != 0;
    } else {
        const int64_t *own = number_in(deal, clause);
        int64_t value = own ? *own : 0, other = number_of(clause, deal);
        order = (value > other) - (value < other);
    }
    return clause->orders & 1 << (order + 1);
}

static bool applies(const rule_t *rule, wsag_deal_facts_t *deal)
{
    for (int i = 0; i < rule->conditions->nelts; i++) {
        if (!holds(&APR_ARRAY_IDX(rule->conditions, i, clause_t), deal))
            return false;
    }
    return true;
}

static void make_changes(wsag_ruling_t *ruling, const rule_t *rule)
{
    wsag_stance_t *stance = &ruling->stance;
    for (int i = 0; i < rule->changes->nelts; i++) {
        const clause_t *change = &APR_ARRAY_IDX(rule->changes, i, clause_t);
        int64_t *number = number_in(&stance->deal, change);
        ruling->settles_price |= change->element == PRICE;
        if (!number || *number == number_of(change, &stance->deal))
            continue;
        *number = number_of(change, &stance->deal);
        stance->response = WSAG_COUNTER;
        stance->reshaped |= change->element != PRICE;
    }
}

wsag_ruling_t wsag_rulebook_apply(const wsag_rulebook_t *rulebook, const wsag_deal_facts_t *deal,
                                  apr_pool_t *pool)
{
    wsag_ruling_t ruling = {{WSAG_ACCEPT, *deal, false, NULL}, false};
    ruling.stance.deal.amounts = apr_array_copy(pool, deal->amounts);
    for (int i = 0; i < rulebook->rules->nelts; i++) {
        const rule_t *rule = &APR_ARRAY_IDX(rulebook->rules, i, rule_t);
        if (!applies(rule, &ruling.stance.deal))
            continue;
        if (rule->response == WSAG_REJECT)
            return (wsag_ruling_t){{WSAG_REJECT, *deal, false, rule->reason}, false};
        if (rule->response == WSAG_ACCEPT)
            return (wsag_ruling_t){ruling.stance, true};
        make_changes(&ruling, rule);
    }
    return ruling;
}
