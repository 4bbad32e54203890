#include "authoring/meaning.h"

#include "terms/compliance/nodes.h"
#include "terms/compliance/simple.h"
#include "terms/conditions.h"
#include "terms/rules.h"
#include "terms/steps.h"

wsag_meanings_t wsag_meanings_make(const wsag_schemas_t *schemas, apr_pool_t *pool)
{
    return (wsag_meanings_t){{wsag_schemas_declarations(schemas), apr_hash_make(pool), pool},
                             apr_hash_make(pool)};
}

static bool write_steps(wsag_text_t *text, const wsag_expression_t *expression,
                        const wsag_scope_t *scope);

static bool write_variable(wsag_text_t *text, const wsag_variable_t *variable,
                           const wsag_scope_t *scope)
{
    const wsag_aggregate_t *window = variable->aggregate;
    if (!window) {
        wsag_text_add(text, variable->name);
        return true;
    }
    bool is_percentile = window->statistic == WSAG_STATISTIC_PERCENTILE;
    wsag_text_addf(text, "%d %s %d %" APR_INT64_T_FMT, window->statistic,
                   is_percentile ? wsag_number_format(window->share, text->pool) : "",
                   window->window.unit, window->window.count);
    return write_steps(text, window->of, scope);
}

/* Parentheses, spaces, words for symbols and units leave no trace in the steps. False where there
 * is a pattern, whose text they have lost. */
static bool write_steps(wsag_text_t *text, const wsag_expression_t *expression,
                        const wsag_scope_t *scope)
{
    for (int i = 0; i < expression->count; i++) {
        const wsag_instruction_t *step = &expression->steps[i];
        wsag_text_addf(text, "(%d %d ", step->action, step->target);
        if (step->action == WSAG_STEP_CONSTANT) {
            if (step->type == WSAG_NO_OPERAND)
                return false;
            const char *value = step->type == WSAG_TYPE_STRING ? step->constant.string
                                : step->type == WSAG_TYPE_BOOLEAN
                                    ? (step->constant.boolean ? "true" : "false")
                                    : wsag_number_format(step->constant.number, text->pool);
            wsag_text_addf(text, "%d %d %s", step->type, (int)strlen(value), value);
        } else if (step->action == WSAG_STEP_VARIABLE) {
            if (!write_variable(text, wsag_scope_variable(scope, step->slot), scope))
                return false;
        } else if (step->action >= WSAG_STEP_APPLY && step->action <= WSAG_STEP_PICK) {
            wsag_text_add(text, wsag_operation_name(step->apply));
        } else if (step->action >= WSAG_STEP_JUMP) {
            wsag_text_addf(text, "%d", step->destination);
        }
        wsag_text_add(text, ")");
    }
    return true;
}

static void learn(const wsag_meanings_t *meanings, const wsag_formula_t *formula,
                  const wsag_scope_t *scope)
{
    wsag_text_t *text = wsag_text_make(200, meanings->xsd.pool);
    if (formula->element && write_steps(text, formula->expression, scope))
        apr_hash_set(meanings->formulas, &formula->element, sizeof(const xmlNode *), text->data);
}

static void learn_term(const wsag_meanings_t *meanings, const wsag_guarantee_t *term)
{
    const apr_array_header_t *amounts =
        apr_array_append(meanings->xsd.pool, term->penalties, term->rewards);
    learn(meanings, &term->condition, &term->scope);
    learn(meanings, &term->objective, &term->scope);
    learn(meanings, &term->cap, &term->scope);
    for (int i = 0; i < amounts->nelts; i++)
        learn(meanings, &APR_ARRAY_IDX(amounts, i, wsag_compensation_t).amount, &term->scope);
}

static wsag_error_t *learn_all(const wsag_meanings_t *meanings, const xmlDoc *template)
{
    const wsag_rules_t *rules;
    apr_array_header_t *conditions;
    WSAG_TRY(wsag_rules_compile(&rules, template, meanings->xsd.pool));
    for (int i = 0; i < rules->guarantees->nelts + rules->meters->nelts; i++)
        learn_term(meanings, wsag_rules_term(rules, i));
    for (int i = 0; i < rules->prices->nelts; i++) {
        const wsag_price_t *price = &APR_ARRAY_IDX(rules->prices, i, wsag_price_t);
        learn(meanings, &price->amount, &price->scope);
        learn(meanings, &price->consumer_fee, &price->scope);
        learn(meanings, &price->provider_fee, &price->scope);
    }
    WSAG_TRY(wsag_conditions_compile(&conditions, template, meanings->xsd.pool));
    for (int i = 0; i < conditions->nelts; i++) {
        const wsag_condition_t *rule = &APR_ARRAY_IDX(conditions, i, wsag_condition_t);
        learn(meanings, &rule->formula, &rule->scope);
    }
    return NULL;
}

void wsag_meanings_learn(const wsag_meanings_t *meanings, const xmlDoc *template)
{
    wsag_error_clear(learn_all(meanings, template));
}

const char *wsag_own_text(const xmlNode *node, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(32, pool);
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
            wsag_text_add(text, (const char *)child->content);
    }
    /* These reach the job exactly as they are written. */
    bool is_exact = wsag_xml_is(node, WSAG_NS_POSIX, "Argument") ||
                    wsag_xml_is(node, WSAG_NS_POSIX, "Environment");
    return is_exact ? text->data : wsag_trim(text->data, pool);
}

bool wsag_amounts_order(int *order, const char *a, const char *b)
{
    static const wsag_type_t types[] = {WSAG_TYPE_NUMBER, WSAG_TYPE_DURATION, WSAG_TYPE_TIME};
    for (size_t i = 0; i < WSAG_COUNT(types) && (*a == 'P') == (*b == 'P'); i++) {
        wsag_value_t first, second;
        wsag_error_t *err = wsag_value_parse(&first, types[i], a, 0);
        if (!err)
            err = wsag_value_parse(&second, types[i], b, 0);
        if (!err) {
            *order = wsag_number_compare(first.number, second.number);
            return true;
        }
        wsag_error_clear(err);
    }
    return false;
}

static const char *path_meaning(const xmlNode *element, const char *text, apr_pool_t *pool)
{
    const wsag_location_t *location = NULL;
    if (!wsag_xml_is(element->parent, WSAG_NS_WSAG, "Item") && !wsag_location_is_path(text))
        return text;
    wsag_error_t *err = wsag_location_compile(&location, element, pool);
    text = err ? text : wsag_location_expanded(location, pool);
    wsag_error_clear(err);
    return text;
}

static const char *name_meaning(const xmlNode *attribute, const char *text, apr_pool_t *pool)
{
    wsag_qname_t name = {0};
    wsag_error_clear(wsag_qname_resolve(&name, text, attribute->parent, pool));
    return name.namespace && name.name ? apr_psprintf(pool, "{%s}%s", name.namespace, name.name)
                                       : text;
}

static const char *meaning_of(const wsag_meanings_t *meanings, const xmlNode *node)
{
    static const char *const naming[] = {"base", "type", "ref", "itemType"};
    apr_pool_t *pool = meanings->xsd.pool;
    const char *text = wsag_own_text(node, pool), *name = (const char *)node->name;
    const char *formula = apr_hash_get(meanings->formulas, &node, sizeof(const xmlNode *));
    if (wsag_xml_is(node, WSAG_NS_WSAG, "Location"))
        return path_meaning(node, text, pool);
    if (node->type != XML_ATTRIBUTE_NODE)
        return formula ? formula : text;
    if (wsag_same(wsag_xml_namespace(node->parent), WSAG_NS_XS) &&
        wsag_name_index(name, naming, WSAG_COUNT(naming)) >= 0)
        return name_meaning(node, text, pool);
    wsag_type_t type;
    bool is_type = wsag_same(name, "Metric") && wsag_type_of_metric(&type, text);
    return is_type && strchr(text, ':') ? strrchr(text, ':') + 1 : text;
}

bool wsag_means_the_same(const wsag_meanings_t *meanings, const xmlNode *a, const xmlNode *b)
{
    apr_pool_t *pool = meanings->xsd.pool;
    const char *first = wsag_own_text(a, pool), *second = wsag_own_text(b, pool);
    if (wsag_same(meaning_of(meanings, a), meaning_of(meanings, b)))
        return true;
    if (wsag_xml_is(a, WSAG_NS_WSAG, "Location"))
        return false;
    bool is_attribute = a->type == XML_ATTRIBUTE_NODE;
    if (is_attribute && wsag_same(wsag_xml_namespace(a->parent), WSAG_NS_XS)) {
        int order;
        return wsag_same((const char *)a->name, "value") &&
               wsag_amounts_order(&order, first, second) && !order;
    }
    return wsag_simple_same(wsag_simple_declared(&meanings->xsd,
                                                 is_attribute ? "attribute" : "element",
                                                 wsag_node_name(a)),
                            first, second, pool);
}
