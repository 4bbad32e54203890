/* A template's Items and Constraints. */
#include <strings.h>

#include <apr_cstr.h>

#include "dialects/guarantees.h"
#include "dialects/infix.h"
#include "terms/compliance/nodes.h"
#include "terms/conditions.h"

typedef struct section_t {
    wsag_rewrite_t *rewrite;
    xmlNode *element;
    xmlNode *variables; /* wt:Variables, once a rule has needed it */
} section_t;

/* GFD.192's prose shows facets in an xs:restriction, which its schema has no place for. */
static void fix_restriction(wsag_rewrite_t *rewrite, xmlNode *constraint)
{
    xmlNode *restriction = wsag_xml_child(constraint, WSAG_NS_XS, "restriction");
    if (!restriction || wsag_xml_child(restriction, WSAG_NS_XS, "restriction"))
        return;
    for (xmlNode *next = restriction; (next = xmlNextElementSibling(next));) {
        if (wsag_xml_is(next, WSAG_NS_XS, "restriction"))
            return; /* how they combine would be a guess, so a site refuses them */
    }
    WSAG_REPAIR(rewrite, restriction, "an ItemConstraint cannot hold an xs:restriction directly");
    if (xmlHasProp(restriction, BAD_CAST "base")) {
        wsag_rewrite_wrap(restriction, wsag_rewrite_namespace(rewrite, WSAG_NS_XS, "xs"),
                          "simpleType");
        return;
    }
    while (restriction->children)
        wsag_rewrite_move(restriction->children, constraint);
    wsag_rewrite_remove(rewrite, restriction);
}

/* To Velocity ## starts a comment, so WSAG4J's templates escape ##other. */
static void unescape_wildcards(wsag_rewrite_t *rewrite, xmlNode *element)
{
    const char *namespace = wsag_xml_attribute(element, "", "namespace", rewrite->pool);
    if (namespace && strstr(namespace, "\\#")) {
        const char *plain = apr_array_pstrcat(
            rewrite->pool, apr_cstr_split(namespace, "\\", false, rewrite->pool), '\0');
        WSAG_REPAIR(rewrite, element, "read %s as %s", namespace, plain);
        xmlSetProp(element, BAD_CAST "namespace", BAD_CAST plain);
    }
    WSAG_XML_EACH_CHILD (child, element)
        unescape_wildcards(rewrite, child);
}

static void declare_for_rules(section_t *section, wsag_symbol_t *symbol)
{
    wsag_rewrite_t *rewrite = section->rewrite;
    symbol->is_read = true;
    if (symbol->is_declared)
        return;
    if (!section->variables)
        section->variables = wsag_rewrite_add_ours(
            rewrite, wsag_rewrite_add(rewrite, section->element, "Constraint", NULL), "Variables",
            NULL);
    wsag_symbol_add_variable(rewrite, symbol, section->variables);
}

static void add_rule(section_t *section, const xmlNode *source, const char *name,
                     const char *expression, const apr_array_header_t *read)
{
    wsag_rewrite_t *rewrite = section->rewrite;
    xmlNode *constraint = wsag_rewrite_add(rewrite, section->element, "Constraint", NULL);
    const wsag_symbol_t *measured = NULL;
    constraint->line = source->line;
    xmlSetProp(wsag_rewrite_add_ours(rewrite, constraint, "Rule", expression), BAD_CAST "Name",
               BAD_CAST name);
    WSAG_REPAIR(rewrite, source, "the rule '%s' is: %s", name, expression);
    for (int i = 0; i < read->nelts; i++) {
        wsag_symbol_t *symbol = APR_ARRAY_IDX(read, i, wsag_symbol_t *);
        declare_for_rules(section, symbol);
        symbol->is_constrained = true;
        measured = symbol->value || symbol->is_path ? measured : symbol;
    }
    if (measured)
        WSAG_UNMONITORED(rewrite, source, "what the rule '%s' says of '%s', which no offer gives",
                         name, measured->name);
}

static const char *write_facet(const xmlNode *facet, const char *name, apr_pool_t *pool)
{
    static const char *const facets[] = {"minInclusive", "minExclusive", "maxInclusive",
                                         "maxExclusive", "enumeration"};
    static const char *const signs[] = {">=", ">", "<=", "<", "=="};
    int row = wsag_name_index((const char *)facet->name, facets, WSAG_COUNT(facets));
    const char *value = wsag_xml_attribute(facet, "", "value", pool);
    if (row < 0 || !value)
        return "?";
    return apr_psprintf(pool, "%s %s %s", name, signs[row],
                        wsag_is_number(value) ? value : wsag_infix_quote(value, pool));
}

/* ISA limits measurements with Items too, and there is no node for one of those to select. */
static const char *write_facets(const xmlNode *constraint, const char *name, apr_pool_t *pool)
{
    const xmlNode *facets = wsag_xml_child(wsag_xml_child(constraint, WSAG_NS_XS, "simpleType"),
                                           WSAG_NS_XS, "restriction");
    wsag_text_t *bounds = wsag_text_make(60, pool), *members = wsag_text_make(60, pool);
    WSAG_XML_EACH_CHILD (facet, facets ? facets : constraint) {
        bool is_member = wsag_xml_is(facet, WSAG_NS_XS, "enumeration");
        wsag_text_t *text = is_member ? members : bounds;
        wsag_text_add(text, !text->size ? "" : is_member ? " or " : " and ");
        wsag_text_add(text, write_facet(facet, name, pool));
    }
    if (members->size)
        wsag_text_addf(bounds, "%s(%s)", bounds->size ? " and " : "", members->data);
    return bounds->size ? bounds->data : "true";
}

static bool translate_rule(section_t *section, const xmlNode *source, const char *name,
                           const char *text)
{
    wsag_rewrite_t *rewrite = section->rewrite;
    apr_array_header_t *read = apr_array_make(rewrite->pool, 4, sizeof(wsag_symbol_t *));
    const char *expression;
    wsag_error_t *err = wsag_translate(&expression, read, rewrite, text, WSAG_TYPE_BOOLEAN, true);
    bool is_understood = !err;
    if (err)
        WSAG_UNMONITORED(rewrite, source, "'%s' was not understood, so it refuses every offer: %s",
                         name, err->message);
    else
        add_rule(section, source, name, expression, read);
    wsag_error_clear(err);
    return is_understood;
}

static void translate_item(section_t *section, xmlNode *item, apr_hash_t *opened)
{
    wsag_rewrite_t *rewrite = section->rewrite;
    apr_pool_t *pool = rewrite->pool;
    xmlNode *location = wsag_rewrite_part(item, "Location");
    const wsag_symbol_t *symbol = wsag_symbol_labelled(rewrite, wsag_xml_text(location, pool));
    if (!symbol || symbol->is_path || !(symbol->value || symbol->variables))
        return;
    if (symbol->value) {
        WSAG_REPAIR(rewrite, location, "the Item selects the value '%s'", symbol->value);
        wsag_rewrite_retext(rewrite, location, wsag_value_location(rewrite, symbol->value));
        apr_hash_set(opened, symbol->value, APR_HASH_KEY_STRING, item);
        return;
    }
    const char *name = wsag_xml_attribute(item, WSAG_NS_WSAG, "Name", pool);
    if (translate_rule(section, item, name ? name : symbol->name,
                       write_facets(wsag_rewrite_part(item, "ItemConstraint"),
                                    wsag_symbol_spelling(symbol, pool), pool)))
        wsag_rewrite_remove(rewrite, item);
}

static void translate_constraint(section_t *section, xmlNode *constraint)
{
    static const char *const parts[] = {"Name", "Content", NULL};
    wsag_rewrite_t *rewrite = section->rewrite;
    const char *name = wsag_xml_text(wsag_any_child(constraint, "Name"), rewrite->pool);
    const xmlNode *content = wsag_any_child(constraint, "Content");
    name = name ? name : wsag_any_attribute(constraint, "Name", rewrite->pool);
    if (wsag_is_vacant(constraint) || wsag_constraint_is_known(constraint))
        return;
    if (!content || !wsag_node_is_value(content) || wsag_surplus(constraint, parts)) {
        WSAG_UNMONITORED(rewrite, constraint,
                         "this Constraint is in no known language, so it refuses every offer");
        return;
    }
    name = name ? name : apr_psprintf(rewrite->pool, "rule-%d", ++rewrite->unnamed);
    if (translate_rule(section, content, name, wsag_xml_text(content, rewrite->pool)))
        wsag_rewrite_remove(rewrite, constraint);
}

static xmlNode *add_item(wsag_rewrite_t *rewrite, xmlNode *section, const xmlNode *value,
                         const wsag_symbol_t *symbol)
{
    xmlNode *item = wsag_rewrite_add(rewrite, section, "Item", NULL);
    item->line = value->line;
    wsag_rewrite_set(rewrite, item, "Name", symbol->name);
    wsag_rewrite_add(rewrite, item, "Location", wsag_value_location(rewrite, symbol->name));
    xmlNode *constraint = wsag_rewrite_add(rewrite, item, "ItemConstraint", NULL);
    WSAG_REPAIR(rewrite, value, "added an Item, so that an offer sets '%s'", symbol->name);
    if (!symbol->is_read || symbol->type == WSAG_TYPE_STRING)
        return item;
    xmlNs *xs = wsag_rewrite_namespace(rewrite, WSAG_NS_XS, "xs");
    xmlSetProp(wsag_rewrite_add_in(wsag_rewrite_add_in(constraint, xs, "simpleType", NULL), xs,
                                   "restriction", NULL),
               BAD_CAST "base",
               BAD_CAST apr_psprintf(rewrite->pool, "%s:%s", xs->prefix,
                                     wsag_schema_type_names[symbol->type]));
    return item;
}

/* What the template leaves empty, or has a rule for, is the offer's to set. A value that only some
 * alternatives have gets no Item, which would refuse the offers that choose another. */
static void open_values(section_t *section, apr_hash_t *opened)
{
    wsag_rewrite_t *rewrite = section->rewrite;
    xmlNode *first_constraint = wsag_rewrite_part(section->element, "Constraint");
    for (int i = 0; i < rewrite->values->nelts; i++) {
        const xmlNode *value = APR_ARRAY_IDX(rewrite->values, i, xmlNode *);
        const char *name = wsag_xml_attribute(value, "", "Name", rewrite->pool);
        const wsag_symbol_t *symbol = wsag_symbol_find(rewrite, name);
        if (!symbol || !symbol->value || apr_hash_get(opened, name, APR_HASH_KEY_STRING) ||
            (value->children && !symbol->is_constrained) ||
            (!symbol->is_read && wsag_choice_around(value->parent->parent)))
            continue;
        xmlNode *item = add_item(rewrite, section->element, value, symbol);
        apr_hash_set(opened, name, APR_HASH_KEY_STRING, item);
        if (first_constraint)
            xmlAddPrevSibling(first_constraint, item);
    }
}

static void translate_section(wsag_rewrite_t *rewrite, xmlNode *element)
{
    section_t section = {rewrite, element, NULL};
    apr_hash_t *opened = apr_hash_make(rewrite->pool);
    WSAG_EACH_MOVABLE (child, element) {
        if (wsag_xml_is(child, WSAG_NS_WSAG, "Item"))
            translate_item(&section, child, opened);
        else if (child->type == XML_ELEMENT_NODE)
            translate_constraint(&section, child);
    }
    open_values(&section, opened);
}

/* ISA writes True and False. */
static void spell_booleans(wsag_rewrite_t *rewrite)
{
    for (int i = 0; i < rewrite->values->nelts; i++) {
        xmlNode *value = APR_ARRAY_IDX(rewrite->values, i, xmlNode *);
        const wsag_symbol_t *symbol =
            wsag_symbol_find(rewrite, wsag_xml_attribute(value, "", "Name", rewrite->pool));
        const char *text = wsag_xml_text(value, rewrite->pool);
        const char *word = strcasecmp(text, "true") == 0 ? "true" : "false";
        if (symbol && symbol->type == WSAG_TYPE_BOOLEAN && strcasecmp(text, word) == 0)
            wsag_translation_apply(rewrite, value, word);
    }
}

void wsag_rewrite_constraints(wsag_rewrite_t *rewrite)
{
    xmlNode *element = wsag_rewrite_part(rewrite->root, "CreationConstraints");
    WSAG_XML_EACH_CHILD (item, element) {
        xmlNode *constraint = wsag_rewrite_part(item, "ItemConstraint");
        if (constraint) {
            fix_restriction(rewrite, constraint);
            unescape_wildcards(rewrite, constraint);
        }
    }
    if (!rewrite->is_foreign)
        return;
    if (element)
        translate_section(rewrite, element);
    spell_booleans(rewrite);
    wsag_symbols_finish(rewrite);
}
