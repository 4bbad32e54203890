#include "terms/compliance/facets.h"

#include "terms/pattern.h"

enum {
    MAX_SHOWN_BYTES = 200,
    MAX_ALLOWED_BYTES = 2000
};

static const char *const names[WSAG_FACET_KINDS] = {
    "minInclusive", "minExclusive", "maxInclusive", "maxExclusive", "totalDigits", "fractionDigits",
    "length",       "minLength",    "maxLength",    "whiteSpace",   "enumeration", "pattern"};

static const struct {
    const char *before;
    const char *after;
} wording[WSAG_FACET_KINDS] = {
    [WSAG_MIN_INCLUSIVE] = {"at least ", ""},
    [WSAG_MIN_EXCLUSIVE] = {"more than ", ""},
    [WSAG_MAX_INCLUSIVE] = {"at most ", ""},
    [WSAG_MAX_EXCLUSIVE] = {"less than ", ""},
    [WSAG_TOTAL_DIGITS] = {"at most ", " digits"},
    [WSAG_FRACTION_DIGITS] = {"at most ", " digits after the point"},
    [WSAG_LENGTH] = {"of length ", ""},
    [WSAG_MIN_LENGTH] = {"of length ", " or more"},
    [WSAG_MAX_LENGTH] = {"of length ", " or less"},
    [WSAG_ENUMERATION] = {"equal to \"", "\""},
    [WSAG_PATTERN] = {"matching \"", "\""},
};

static int kind_of(const xmlNode *node)
{
    return wsag_same(wsag_xml_namespace(node), WSAG_NS_XS)
               ? wsag_name_index((const char *)node->name, names, WSAG_FACET_KINDS)
               : -1;
}

static void free_value(void *value)
{
    xmlSchemaFreeValue(value);
}

static wsag_error_t *bad_value(const wsag_facet_t *facet, const xmlNode *node, const char *wanted,
                               apr_pool_t *pool)
{
    return wsag_xml_errorf(WSAG_ERR_INVALID, node, "xs:%s is \"%s\"; it must be %s", node->name,
                           wsag_printable(facet->text, MAX_SHOWN_BYTES, pool), wanted);
}

static wsag_error_t *read_value(wsag_facet_t *facet, const wsag_simple_t *type, const xmlNode *node,
                                apr_pool_t *pool)
{
    facet->text = wsag_simple_normalise(type, facet->text, pool);
    if (kind_of(node) == WSAG_ENUMERATION && !wsag_simple_accepts(type->base, facet->text, pool))
        return bad_value(facet, node, type->base->allowed, pool);
    const wsag_simple_t *member = wsag_simple_member(type, facet->text, pool);
    bool readable =
        member && (!member->built_in ||
                   wsag_value_read(&facet->value, member->built_in,
                                   wsag_simple_normalise(member, facet->text, pool), pool));
    wsag_pool_own(pool, facet->value, free_value);
    if (!readable || (kind_of(node) != WSAG_ENUMERATION && wsag_same(facet->text, "NaN")))
        return bad_value(facet, node, type->base->allowed, pool);
    return NULL;
}

static wsag_error_t *read_pattern(wsag_facet_t *facet, const xmlNode *node, apr_pool_t *pool)
{
    WSAG_TRY(wsag_xml_locate(wsag_pattern_compile(&facet->pattern, facet->text, pool), node));
    return facet->pattern ? NULL : bad_value(facet, node, "an XML Schema regular expression", pool);
}

static wsag_error_t *read_spacing(wsag_simple_t *type, const wsag_facet_t *facet,
                                  const xmlNode *node, apr_pool_t *pool)
{
    static const char *const spacings[] = {"preserve", "replace", "collapse"};
    int spacing = wsag_name_index(wsag_trim(facet->text, pool), spacings, WSAG_COUNT(spacings));
    if (spacing < 0)
        return bad_value(facet, node, "preserve, replace or collapse", pool);
    if (type->spacing == WSAG_COLLAPSE && spacing != WSAG_COLLAPSE)
        return bad_value(facet, node, "collapse for this type", pool);
    type->spacing = (wsag_spacing_t)spacing;
    return NULL;
}

static bool applies(int kind, const xmlSchemaType *built_in)
{
    if (kind <= WSAG_MAX_EXCLUSIVE)
        return wsag_built_in_is_ordered(built_in);
    return kind > WSAG_FRACTION_DIGITS || wsag_built_in_is_decimal(built_in);
}

static wsag_error_t *add_facet(wsag_simple_t *type, const xmlNode *node, apr_pool_t *pool)
{
    int kind = kind_of(node);
    if (kind < 0 || wsag_xsd_first(node))
        return wsag_xsd_misplaced(kind < 0 ? node : wsag_xsd_first(node));
    WSAG_TRY(wsag_xsd_known_attributes(node, "value fixed"));
    wsag_facet_t *facet = WSAG_NEW(pool, wsag_facet_t);
    facet->text =
        wsag_xml_content((const xmlNode *)xmlHasNsProp(node, (const xmlChar *)"value", NULL), pool);
    if (!facet->text)
        return wsag_xml_errorf(WSAG_ERR_INVALID, node, "xs:%s has no value", node->name);
    if (!applies(kind, type->built_in))
        return wsag_xml_errorf(WSAG_ERR_INVALID, node, "xs:%s does not apply to %s", node->name,
                               type->base->allowed);
    if (type->facets[kind] && kind < WSAG_ENUMERATION)
        return wsag_xml_errorf(WSAG_ERR_INVALID, node, "xs:%s is given twice", node->name);
    facet->alternative = type->facets[kind];
    type->facets[kind] = facet;
    if (kind <= WSAG_MAX_EXCLUSIVE || kind == WSAG_ENUMERATION)
        return read_value(facet, type, node, pool);
    if (kind == WSAG_PATTERN)
        return read_pattern(facet, node, pool);
    if (kind == WSAG_WHITE_SPACE)
        return read_spacing(type, facet, node, pool);
    facet->text = wsag_trim(facet->text, pool);
    return wsag_xsd_count(&facet->count, facet->text, node);
}

static bool allows_nothing(const wsag_simple_t *type)
{
    const wsag_facet_t *const *facets = type->facets;
    for (int low = WSAG_MIN_INCLUSIVE; low <= WSAG_MIN_EXCLUSIVE; low++) {
        for (int high = WSAG_MAX_INCLUSIVE; high <= WSAG_MAX_EXCLUSIVE; high++) {
            int order = facets[low] && facets[high]
                            ? xmlSchemaCompareValues(facets[low]->value, facets[high]->value)
                            : -1;
            if (order == 1 || (!order && (low == WSAG_MIN_EXCLUSIVE || high == WSAG_MAX_EXCLUSIVE)))
                return true;
        }
    }
    return facets[WSAG_MIN_LENGTH] && facets[WSAG_MAX_LENGTH] &&
           facets[WSAG_MIN_LENGTH]->count > facets[WSAG_MAX_LENGTH]->count;
}

static bool is_facet_position(const xmlNode *node)
{
    return node && !wsag_xsd_is(node, "attribute") && !wsag_xsd_is(node, "attributeGroup") &&
           !wsag_xsd_is(node, "anyAttribute");
}

static const char *describe(const wsag_xsd_t *xsd, const xmlNode *node, const wsag_simple_t *base)
{
    wsag_text_t *text = wsag_text_make(MAX_SHOWN_BYTES, xsd->pool);
    wsag_text_add(text, base->allowed);
    for (int previous = -1; is_facet_position(node); node = wsag_xsd_next(node)) {
        int kind = kind_of(node);
        if (kind < 0 || kind == WSAG_WHITE_SPACE)
            continue;
        wsag_text_addf(text, "%s%s%s%s", kind == previous ? "" : ", ",
                       kind == previous ? " or \"" : wording[kind].before,
                       wsag_xsd_attribute(xsd, node, "value"), wording[kind].after);
        previous = kind;
    }
    return wsag_printable(text->data, MAX_ALLOWED_BYTES, xsd->pool);
}

wsag_error_t *wsag_facets_compile(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                  const xmlNode *first, const wsag_simple_t *base)
{
    wsag_simple_t *made = apr_pmemdup(xsd->pool, base, sizeof *base);
    memset(made->facets, 0, sizeof made->facets);
    made->base = base;
    *type = made;
    const xmlNode *node = first;
    for (; is_facet_position(node); node = wsag_xsd_next(node))
        WSAG_TRY(add_facet(made, node, xsd->pool));
    if (node && !wsag_xsd_is(node->parent->parent, "simpleContent"))
        return wsag_xsd_misplaced(node);
    made->allowed = describe(xsd, first, base);
    if (allows_nothing(made))
        return wsag_xml_errorf(WSAG_ERR_INVALID, first, "no value can be %s", made->allowed);
    return NULL;
}

static xmlSchemaType *type_of_bound(const char *text, apr_pool_t *pool)
{
    static const xmlSchemaValType kinds[] = {XML_SCHEMAS_DECIMAL,  XML_SCHEMAS_DOUBLE,
                                             XML_SCHEMAS_DATETIME, XML_SCHEMAS_DURATION,
                                             XML_SCHEMAS_DATE,     XML_SCHEMAS_TIME};
    for (size_t i = 0; text && i < WSAG_COUNT(kinds); i++) {
        xmlSchemaVal *value;
        bool readable = wsag_value_read(&value, xmlSchemaGetBuiltInType(kinds[i]), text, pool);
        xmlSchemaFreeValue(value);
        if (readable)
            return xmlSchemaGetBuiltInType(kinds[i]);
    }
    return xmlSchemaGetBuiltInType(XML_SCHEMAS_DECIMAL);
}

xmlSchemaType *wsag_facets_need(const wsag_xsd_t *xsd, const xmlNode *first,
                                const xmlSchemaType *declared)
{
    xmlSchemaType *needed = NULL;
    for (const xmlNode *node = first; node; node = wsag_xsd_next(node)) {
        int kind = kind_of(node);
        if (kind < 0 || applies(kind, declared))
            continue;
        if (kind > WSAG_MAX_EXCLUSIVE)
            return xmlSchemaGetBuiltInType(XML_SCHEMAS_DECIMAL);
        if (!needed || wsag_built_in_is_decimal(needed))
            needed = type_of_bound(wsag_xsd_attribute(xsd, node, "value"), xsd->pool);
    }
    return needed;
}
