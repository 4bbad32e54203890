#include "terms/compliance/simple.h"

#include "base/xml_pool.h"
#include "terms/compliance/facets.h"

static const wsag_simple_t *from_built_in(xmlSchemaType *built_in, apr_pool_t *pool)
{
    wsag_simple_t *type = WSAG_NEW(pool, wsag_simple_t);
    int kind = built_in->builtInType;
    bool is_text = kind == XML_SCHEMAS_STRING || kind == XML_SCHEMAS_ANYSIMPLETYPE ||
                   kind == XML_SCHEMAS_NORMSTRING;
    type->built_in = is_text ? xmlSchemaGetBuiltInType(XML_SCHEMAS_STRING) : built_in;
    type->spacing = is_text ? WSAG_TRIM : WSAG_COLLAPSE;
    if (built_in->flags & XML_SCHEMAS_TYPE_VARIETY_LIST) { /* such as xs:NMTOKENS */
        type->built_in = NULL;
        type->list_of = from_built_in(xmlSchemaGetBuiltInListSimpleTypeItemType(built_in), pool);
    }
    type->allowed = is_text ? "text" : apr_psprintf(pool, "an xs:%s", built_in->name);
    return type;
}

static const wsag_simple_t *any_text(apr_pool_t *pool)
{
    return from_built_in(xmlSchemaGetBuiltInType(XML_SCHEMAS_STRING), pool);
}

static wsag_error_t *from_definition(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                     const xmlNode *definition);

static wsag_error_t *from_name(const wsag_simple_t **type, const wsag_xsd_t *xsd, const char *text,
                               const xmlNode *at)
{
    wsag_qname_t name;
    WSAG_TRY(wsag_qname_resolve(&name, text, at, xsd->pool));
    xmlSchemaType *built_in =
        xmlSchemaGetPredefinedType((const xmlChar *)name.name, (const xmlChar *)name.namespace);
    if (built_in) {
        *type = built_in->builtInType == XML_SCHEMAS_ANYTYPE ? NULL
                                                             : from_built_in(built_in, xsd->pool);
        return NULL;
    }
    const xmlNode *definition = wsag_declarations_find(xsd->declarations, "simpleType", name);
    if (!definition)
        definition = wsag_declarations_find(xsd->declarations, "complexType", name);
    if (!definition)
        return wsag_xml_errorf(WSAG_ERR_INVALID, at, "no schema of this site has the type %s",
                               wsag_printable(text, 200, xsd->pool));
    return from_definition(type, xsd, definition);
}

static wsag_error_t *needs_simple_type(const xmlNode *node)
{
    return wsag_xml_errorf(WSAG_ERR_INVALID, node, "xs:%s needs a simple type", node->name);
}

static wsag_error_t *from_restriction(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                      const xmlNode *restriction)
{
    const wsag_simple_t *base;
    WSAG_TRY(wsag_xsd_known_attributes(restriction, "base"));
    WSAG_TRY(wsag_simple_of(&base, xsd, restriction, "base"));
    const xmlNode *first = wsag_xsd_first(restriction);
    if (wsag_xsd_is(first, "simpleType")) {
        WSAG_TRY(from_definition(&base, xsd, first));
        first = wsag_xsd_next(first);
    }
    return base ? wsag_facets_compile(type, xsd, first, base) : needs_simple_type(restriction);
}

static wsag_error_t *from_list(wsag_simple_t *type, const wsag_xsd_t *xsd, const xmlNode *list)
{
    WSAG_TRY(wsag_simple_of(&type->list_of, xsd, list, "itemType"));
    if (!type->list_of)
        return needs_simple_type(list);
    type->spacing = WSAG_COLLAPSE;
    type->allowed = apr_psprintf(xsd->pool, "a list of (%s)", type->list_of->allowed);
    return NULL;
}

static wsag_error_t *from_union(wsag_simple_t *type, const wsag_xsd_t *xsd, const xmlNode *node)
{
    WSAG_TRY(wsag_xsd_known_attributes(node, "memberTypes"));
    const char *named = wsag_xsd_attribute(xsd, node, "memberTypes");
    const apr_array_header_t *names = wsag_words(named ? named : "", xsd->pool);
    type->union_of = apr_array_make(xsd->pool, 2, sizeof(const wsag_simple_t *));
    for (int i = 0; i < names->nelts; i++)
        WSAG_TRY(from_name(apr_array_push(type->union_of), xsd,
                           APR_ARRAY_IDX(names, i, const char *), node));
    WSAG_XSD_EACH_CHILD (child, node)
        WSAG_TRY(from_definition(apr_array_push(type->union_of), xsd, child));
    wsag_text_t *allowed = wsag_text_make(64, xsd->pool);
    for (int i = 0; i < type->union_of->nelts; i++) {
        const wsag_simple_t *member = APR_ARRAY_IDX(type->union_of, i, const wsag_simple_t *);
        if (!member)
            return needs_simple_type(node);
        wsag_text_addf(allowed, "%s(%s)", i ? " or " : "", member->allowed);
    }
    type->spacing = WSAG_TRIM;
    type->allowed = allowed->data;
    return type->union_of->nelts ? NULL : needs_simple_type(node);
}

static wsag_error_t *from_complex_type(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                       const xmlNode *definition)
{
    const xmlNode *content = wsag_xml_child(definition, WSAG_NS_XS, "simpleContent");
    const xmlNode *derivation = content ? wsag_xsd_first(content) : NULL;
    *type = NULL;
    if (!derivation)
        return content ? needs_simple_type(content) : NULL;
    if (wsag_xsd_is(derivation, "restriction"))
        return from_restriction(type, xsd, derivation);
    if (wsag_xsd_is(derivation, "extension"))
        WSAG_TRY(wsag_simple_of(type, xsd, derivation, "base"));
    return *type ? NULL : needs_simple_type(content);
}

static wsag_error_t *from_definition(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                     const xmlNode *definition)
{
    if (wsag_xsd_is(definition, "complexType"))
        return from_complex_type(type, xsd, definition);
    if (!wsag_xsd_is(definition, "simpleType"))
        return wsag_xsd_misplaced(definition);
    const xmlNode *how = wsag_xsd_first(definition);
    if (!how || wsag_xsd_next(how))
        return wsag_xml_errorf(WSAG_ERR_INVALID, definition,
                               "xs:simpleType needs one restriction, list or union");
    if (wsag_xsd_is(how, "restriction"))
        return from_restriction(type, xsd, how);
    wsag_simple_t *made = WSAG_NEW(xsd->pool, wsag_simple_t);
    *type = made;
    if (wsag_xsd_is(how, "list"))
        return from_list(made, xsd, how);
    return wsag_xsd_is(how, "union") ? from_union(made, xsd, how) : wsag_xsd_misplaced(how);
}

wsag_error_t *wsag_simple_of(const wsag_simple_t **type, const wsag_xsd_t *xsd, const xmlNode *node,
                             const char *attribute)
{
    *type = NULL;
    if (wsag_xsd_is(node, "complexType"))
        return from_complex_type(type, xsd, node);
    const char *name = wsag_xsd_attribute(xsd, node, attribute);
    const xmlNode *inner = wsag_xsd_first(node);
    if (name)
        return from_name(type, xsd, name, node);
    if (wsag_xsd_is(inner, "simpleType") || wsag_xsd_is(inner, "complexType"))
        return from_definition(type, xsd, inner);
    return NULL;
}

const wsag_simple_t *wsag_simple_declared(const wsag_xsd_t *xsd, const char *kind,
                                          wsag_qname_t name)
{
    const xmlNode *declaration =
        name.name ? wsag_declarations_find(xsd->declarations, kind, name) : NULL;
    if (!declaration)
        return NULL;
    /* Validation holds a document to its schema, whether or not the type can be read here. */
    const wsag_simple_t *type;
    wsag_error_t *err = wsag_simple_of(&type, xsd, declaration, "type");
    if (err)
        type = NULL;
    wsag_error_clear(err);
    return type;
}

wsag_error_t *wsag_simple_restrict(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                                   const xmlNode *parent, const wsag_simple_t *declared)
{
    const xmlNode *first = wsag_xsd_first(parent);
    const wsag_simple_t *base = declared ? declared : any_text(xsd->pool);
    xmlSchemaType *needed = wsag_facets_need(xsd, first, base->built_in);
    if (wsag_xsd_is(first, "simpleType")) {
        WSAG_TRY(from_definition(&base, xsd, first));
        first = wsag_xsd_next(first);
    } else if (needed) {
        base = from_built_in(needed, xsd->pool);
    }
    return wsag_facets_compile(type, xsd, first, base);
}

/* A fixed value is an enumeration of one. */
wsag_error_t *wsag_simple_fix(const wsag_simple_t **type, const wsag_xsd_t *xsd,
                              const xmlNode *declaration)
{
    const char *fixed = wsag_xsd_attribute(xsd, declaration, "fixed");
    if (!fixed)
        return NULL;
    xmlNode *facet = xmlNewNode(declaration->ns, (const xmlChar *)"enumeration");
    wsag_pool_own(xsd->pool, facet, wsag_xml_free_node);
    xmlNewProp(facet, (const xmlChar *)"value", (const xmlChar *)fixed);
    const wsag_simple_t *base = *type ? *type : any_text(xsd->pool);
    if (!wsag_simple_accepts(base, fixed, xsd->pool))
        return wsag_xml_errorf(WSAG_ERR_INVALID, declaration, "the fixed value must be %s",
                               base->allowed);
    return wsag_facets_compile(type, xsd, facet, base);
}
