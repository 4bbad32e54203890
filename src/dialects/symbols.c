#include "dialects/symbols.h"

#include <strings.h>

#include "terms/builtins.h"
#include "terms/lexer.h"
#include "terms/location.h"

#define MEASURED "measurement"

const char *const wsag_schema_type_names[WSAG_TYPE_COUNT] = {
    [WSAG_TYPE_BOOLEAN] = "boolean", [WSAG_TYPE_NUMBER] = "decimal",
    [WSAG_TYPE_STRING] = "string",   [WSAG_TYPE_DURATION] = "duration",
    [WSAG_TYPE_TIME] = "dateTime",
};

typedef struct wsag_symbols_t {
    apr_hash_t *by_name;
    apr_array_header_t *all; /* wsag_symbol_t * */
    apr_hash_t *sights;      /* the set of "SERVICE<NAME" that have a Variable outside any choice */
    apr_hash_t *added;       /* from a service's name to the VariableSet that was added for it */
} symbols_t;

wsag_symbol_t *wsag_symbol_find(const wsag_rewrite_t *rewrite, const char *name)
{
    return apr_hash_get(rewrite->symbols->by_name, name, APR_HASH_KEY_STRING);
}

static wsag_symbol_t *add_symbol(wsag_rewrite_t *rewrite, const char *name)
{
    wsag_symbol_t *symbol = wsag_symbol_find(rewrite, name);
    if (symbol)
        return symbol;
    symbol = WSAG_NEW(rewrite->pool, wsag_symbol_t);
    *symbol = (wsag_symbol_t){.name = apr_pstrdup(rewrite->pool, name), .type = WSAG_UNKNOWN_TYPE};
    apr_hash_set(rewrite->symbols->by_name, symbol->name, APR_HASH_KEY_STRING, symbol);
    return APR_ARRAY_PUSH(rewrite->symbols->all, wsag_symbol_t *) = symbol;
}

static void become_builtin(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, const char *name)
{
    const wsag_builtin_t *builtin = rewrite->family ? NULL : wsag_builtin_find(name, rewrite->pool);
    symbol->is_builtin = builtin != NULL;
    symbol->type = builtin ? builtin->type : symbol->type;
}

wsag_symbol_t *wsag_symbol_get(wsag_rewrite_t *rewrite, const char *name)
{
    wsag_symbol_t *symbol = wsag_symbol_find(rewrite, name);
    if (!symbol) {
        symbol = add_symbol(rewrite, name);
        become_builtin(rewrite, symbol, name);
    }
    return symbol;
}

wsag_symbol_t *wsag_symbol_labelled(const wsag_rewrite_t *rewrite, const char *location)
{
    return wsag_symbol_find(rewrite, location + strspn(location, "/\\"));
}

/* Others name their own metrics Time or Duration, and compare them with plain numbers. */
static wsag_type_t type_of(const wsag_rewrite_t *rewrite, const char *metric)
{
    wsag_type_t type;
    if (!metric || !wsag_type_of_metric(&type, metric))
        return WSAG_UNKNOWN_TYPE;
    bool is_temporal = type == WSAG_TYPE_TIME || type == WSAG_TYPE_DURATION;
    return is_temporal && rewrite->family && strncmp(metric, "xs", 2) != 0 ? WSAG_UNKNOWN_TYPE
                                                                           : type;
}

const char *wsag_value_location(wsag_rewrite_t *rewrite, const char *name)
{
    char quote = strchr(name, '\'') ? '"' : '\'';
    return apr_psprintf(rewrite->pool, "//%s:Value[@Name=%c%s%c]",
                        wsag_rewrite_ours(rewrite)->prefix, quote, name, quote);
}

const xmlNode *wsag_choice_around(const xmlNode *term)
{
    const xmlNode *above = term->parent;
    while (wsag_xml_is(above, WSAG_NS_WSAG, "All"))
        above = above->parent;
    return wsag_xml_is(above, WSAG_NS_WSAG, "Terms") ? NULL : above;
}

/* With no `service`, of any. */
static const char *sight_of(const char *service, const wsag_symbol_t *symbol, apr_pool_t *pool)
{
    return service ? apr_pstrcat(pool, service, "<", symbol->name, NULL) : symbol->name;
}

static void note_sight(wsag_rewrite_t *rewrite, const char *service, const wsag_symbol_t *symbol)
{
    apr_hash_t *sights = rewrite->symbols->sights;
    apr_hash_set(sights, sight_of(service, symbol, rewrite->pool), APR_HASH_KEY_STRING, symbol);
    apr_hash_set(sights, symbol->name, APR_HASH_KEY_STRING, symbol);
}

static void relocate(wsag_rewrite_t *rewrite, xmlNode *location, const wsag_symbol_t *symbol)
{
    const char *written = wsag_xml_text(location, rewrite->pool);
    WSAG_REPAIR(rewrite, location, "'%s' is %s, not what its Location selects", symbol->name,
                symbol->value ? "a value of the agreement" : "a measurement");
    wsag_rewrite_comment(rewrite, location, written);
    wsag_rewrite_retext(rewrite, location,
                        symbol->value ? wsag_value_location(rewrite, symbol->value) : MEASURED);
}

/* An outside service is Ready for as long as its agreement is observed. */
static void presume_ready(wsag_rewrite_t *rewrite, const xmlNode *variable, const char *name)
{
    xmlNode *term =
        wsag_rewrite_add(rewrite, variable->parent->parent->parent, "ServiceDescriptionTerm", NULL);
    wsag_rewrite_set(rewrite, term, "Name", apr_pstrcat(rewrite->pool, name, "-default", NULL));
    wsag_rewrite_set(rewrite, term, "ServiceName", WSAG_USUAL_SERVICE);
    xmlNode *measurement = wsag_rewrite_add_ours(
        rewrite, wsag_rewrite_add_ours(rewrite, term, "Monitoring", NULL), "Measurement", NULL);
    xmlSetProp(measurement, BAD_CAST "Name", BAD_CAST name);
    wsag_rewrite_add_ours(rewrite, measurement, "Default", "Ready");
    WSAG_REPAIR(rewrite, variable, "'%s' is Ready until a sample says otherwise", name);
}

static bool selects_state(const char *location)
{
    const char *step = strrchr(location, '/'), *colon = step ? strchr(step, ':') : NULL;
    return colon && wsag_same(colon + 1, "State");
}

static void read_location(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, xmlNode *variable)
{
    xmlNode *location = wsag_rewrite_part(variable, "Location");
    const char *text = wsag_xml_text(location, rewrite->pool);
    const wsag_symbol_t *labelled = wsag_symbol_labelled(rewrite, text);
    symbol->value = symbol->value || !labelled ? symbol->value : labelled->value;
    bool is_path = wsag_location_is_path(text);
    bool is_live = is_path && (strstr(text, "ServiceTermState") || selects_state(text));
    if (is_live && selects_state(text) && !symbol->is_declared &&
        !wsag_choice_around(variable->parent->parent))
        presume_ready(rewrite, variable, symbol->name);
    if (symbol->value || is_live || (is_path && labelled))
        relocate(rewrite, location, symbol);
    else if (is_path)
        symbol->is_path = true;
    else
        become_builtin(rewrite, symbol, text);
}

static void gather_variable(wsag_rewrite_t *rewrite, xmlNode *variable, const char *service)
{
    const char *name = wsag_xml_attribute(variable, WSAG_NS_WSAG, "Name", rewrite->pool);
    if (!name)
        return;
    wsag_symbol_t *symbol = add_symbol(rewrite, name);
    if (symbol->type == WSAG_UNKNOWN_TYPE)
        symbol->type =
            type_of(rewrite, wsag_xml_attribute(variable, WSAG_NS_WSAG, "Metric", rewrite->pool));
    read_location(rewrite, symbol, variable);
    if (!symbol->variables)
        symbol->variables = apr_array_make(rewrite->pool, 1, sizeof(xmlNode *));
    APR_ARRAY_PUSH(symbol->variables, xmlNode *) = variable;
    symbol->is_declared = true;
    note_sight(rewrite, service, symbol);
}

void wsag_symbols_gather(wsag_rewrite_t *rewrite)
{
    apr_pool_t *pool = rewrite->pool;
    rewrite->symbols = WSAG_NEW(pool, symbols_t);
    *rewrite->symbols =
        (symbols_t){apr_hash_make(pool), apr_array_make(pool, 16, sizeof(wsag_symbol_t *)),
                    apr_hash_make(pool), apr_hash_make(pool)};
    for (int i = 0; i < rewrite->values->nelts; i++) {
        const xmlNode *value = APR_ARRAY_IDX(rewrite->values, i, xmlNode *);
        /* Atos's requirements may share a name with what is measured. */
        if (rewrite->family == WSAG_FAMILY_ATOS)
            break;
        wsag_symbol_t *symbol = add_symbol(rewrite, wsag_xml_attribute(value, "", "Name", pool));
        symbol->value = symbol->name;
        symbol->type = type_of(rewrite, wsag_xml_attribute(value, "", "Metric", pool));
    }
    for (int i = 0; i < rewrite->properties->nelts; i++) {
        xmlNode *properties = APR_ARRAY_IDX(rewrite->properties, i, xmlNode *);
        const char *service = wsag_xml_attribute(properties, WSAG_NS_WSAG, "ServiceName", pool);
        WSAG_XML_EACH_CHILD (variable, xmlFirstElementChild(properties))
            gather_variable(rewrite, variable, service);
    }
}

/* Give it a type, if no use has. */
static void settle_type(wsag_symbol_t *symbol)
{
    if (symbol->type == WSAG_UNKNOWN_TYPE)
        symbol->type = WSAG_TYPE_NUMBER;
}

void wsag_symbol_measure(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol)
{
    for (int i = 0; !symbol->is_read && symbol->variables && i < symbol->variables->nelts; i++) {
        xmlNode *location = xmlFirstElementChild(APR_ARRAY_IDX(symbol->variables, i, xmlNode *));
        const char *text = wsag_xml_text(location, rewrite->pool);
        if (wsag_location_is_path(text) || wsag_builtin_find(text, rewrite->pool))
            relocate(rewrite, location, symbol);
    }
    symbol->is_path = symbol->is_builtin = false;
}

static void set_metric(wsag_rewrite_t *rewrite, xmlNode *variable, wsag_type_t type)
{
    wsag_rewrite_set(rewrite, variable, "Metric",
                     apr_pstrcat(rewrite->pool, "xs:", wsag_schema_type_names[type], NULL));
}

void wsag_symbol_add_variable(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, xmlNode *parent)
{
    xmlNode *variable = wsag_rewrite_add(rewrite, parent, "Variable", NULL);
    wsag_rewrite_set(rewrite, variable, "Name", symbol->name);
    set_metric(rewrite, variable, symbol->type);
    const xmlNode *model = symbol->is_path ? APR_ARRAY_IDX(symbol->variables, 0, xmlNode *) : NULL;
    wsag_rewrite_add(rewrite, variable, "Location",
                     symbol->value ? wsag_value_location(rewrite, symbol->value)
                     : model       ? wsag_xml_text(model, rewrite->pool)
                                   : MEASURED);
    symbol->is_declared = true;
}

static xmlNode *add_properties(wsag_rewrite_t *rewrite, xmlNode *guarantee, const char *service,
                               const char *whose)
{
    if (!wsag_xml_is(guarantee->parent, WSAG_NS_WSAG, "All"))
        wsag_rewrite_wrap(guarantee, wsag_rewrite_standard(rewrite), "All");
    xmlNode *properties = xmlAddPrevSibling(
        guarantee, wsag_rewrite_add(rewrite, guarantee->parent, "ServiceProperties", NULL));
    properties->line = guarantee->line;
    wsag_rewrite_set(rewrite, properties, "Name",
                     apr_pstrcat(rewrite->pool, "variables of ", whose, NULL));
    wsag_rewrite_set(rewrite, properties, "ServiceName", service);
    return wsag_rewrite_add(rewrite, properties, "VariableSet", NULL);
}

/* An offer may leave out an alternative, and must then equal its template in all the rest. So what
 * only an alternative needs is declared in it. */
static xmlNode *place_for(wsag_rewrite_t *rewrite, const wsag_symbol_t *symbol, xmlNode *guarantee,
                          const char *service)
{
    if (wsag_choice_around(guarantee)) {
        if (!guarantee->_private)
            guarantee->_private =
                add_properties(rewrite, guarantee, service,
                               wsag_xml_attribute(guarantee, WSAG_NS_WSAG, "Name", rewrite->pool));
        WSAG_XML_EACH_CHILD (variable, guarantee->_private) {
            if (wsag_same(wsag_any_attribute(variable, "Name", rewrite->pool), symbol->name))
                return NULL;
        }
        return guarantee->_private;
    }
    xmlNode *set = apr_hash_get(rewrite->symbols->added, service, APR_HASH_KEY_STRING);
    if (!set) {
        set = add_properties(rewrite, guarantee, service, service);
        apr_hash_set(rewrite->symbols->added, service, APR_HASH_KEY_STRING, set);
    }
    note_sight(rewrite, service, symbol);
    return set;
}

static bool is_seen(const wsag_rewrite_t *rewrite, const char *service, const wsag_symbol_t *symbol)
{
    return apr_hash_get(rewrite->symbols->sights, sight_of(service, symbol, rewrite->pool),
                        APR_HASH_KEY_STRING);
}

void wsag_symbol_declare(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, xmlNode *guarantee)
{
    const char *first = NULL;
    symbol->is_read = true;
    for (xmlNode *scope = xmlFirstElementChild(guarantee);
         wsag_xml_is(scope, WSAG_NS_WSAG, "ServiceScope"); scope = xmlNextElementSibling(scope)) {
        const char *service = wsag_xml_attribute(scope, WSAG_NS_WSAG, "ServiceName", rewrite->pool);
        if (service && is_seen(rewrite, service, symbol))
            return;
        first = first ? first : service;
    }
    if (symbol->is_builtin || (!first && is_seen(rewrite, NULL, symbol)))
        return;
    xmlNode *set = place_for(rewrite, symbol, guarantee, first ? first : WSAG_USUAL_SERVICE);
    if (!set)
        return;
    WSAG_REPAIR(rewrite, guarantee, "declared '%s' as %s", symbol->name,
                symbol->value || symbol->is_path ? "a value of the agreement" : "a measurement");
    wsag_symbol_add_variable(rewrite, symbol, set);
}

static void fix_metric(wsag_rewrite_t *rewrite, xmlNode *variable, const wsag_symbol_t *symbol)
{
    const char *metric = wsag_xml_attribute(variable, WSAG_NS_WSAG, "Metric", rewrite->pool);
    wsag_type_t stated;
    if (!metric || !wsag_type_of_metric(&stated, metric))
        stated = WSAG_TYPE_STRING;
    if (stated == symbol->type)
        return;
    WSAG_REPAIR(rewrite, variable, "'%s' is a %s; its Metric was %s", symbol->name,
                wsag_type_names[symbol->type], metric ? metric : "absent");
    if (metric)
        wsag_rewrite_comment(rewrite, variable, metric);
    set_metric(rewrite, variable, symbol->type);
}

/* ISA's metrics are in another file. Unread ones get a type too, or an offer with fewer
 * expressions than its template would declare them differently. */
void wsag_symbols_finish(wsag_rewrite_t *rewrite)
{
    for (int i = 0; i < rewrite->symbols->all->nelts; i++) {
        wsag_symbol_t *symbol = APR_ARRAY_IDX(rewrite->symbols->all, i, wsag_symbol_t *);
        if (!symbol->variables || symbol->is_builtin ||
            !(symbol->is_read || rewrite->family == WSAG_FAMILY_ISA))
            continue;
        settle_type(symbol);
        for (int j = 0; j < symbol->variables->nelts; j++)
            fix_metric(rewrite, APR_ARRAY_IDX(symbol->variables, j, xmlNode *), symbol);
    }
}

const char *wsag_symbol_spelling(const wsag_symbol_t *symbol, apr_pool_t *pool)
{
    wsag_token_t token;
    wsag_error_t *err = wsag_token_read(&token, symbol->name, pool);
    bool is_plain = !err && token.kind == WSAG_TOKEN_NAME && wsag_same(token.text, symbol->name);
    wsag_error_clear(err);
    return is_plain ? symbol->name : apr_pstrcat(pool, "`", symbol->name, "`", NULL);
}
