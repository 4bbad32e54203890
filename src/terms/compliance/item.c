#include "terms/compliance/item.h"

#include "terms/compliance/nodes.h"

enum {
    MAX_SHOWN_BYTES = 400
};

static wsag_error_t *read_multiplicity(wsag_item_t *item, const xmlNode *element, apr_pool_t *pool)
{
    static const char *const names[] = {"0_TO_1", "0_TO_N", "1", "1_TO_N"};
    const xmlNode *annotation = wsag_xml_child(element, WSAG_NS_ENGINE, "ConstraintAnnotation");
    const xmlNode *node = wsag_xml_child(annotation, WSAG_NS_ENGINE, "Multiplicity");
    if (!node)
        node = wsag_xml_child(annotation, "", "Multiplicity");
    const char *name = node ? wsag_xml_text(node, pool) : "1_TO_N";
    if (wsag_name_index(name, names, WSAG_COUNT(names)) < 0)
        return wsag_xml_errorf(WSAG_ERR_INVALID, node,
                               "Multiplicity is %s; it must be 0_TO_1, 0_TO_N, 1 or 1_TO_N",
                               wsag_node_quote(node, pool));
    item->optional = *name == '0';
    item->single = !strchr(name, 'N');
    return NULL;
}

/* By the name that the Location ends in, or else the one name of all that it selects. */
static const wsag_simple_t *declared_type(const wsag_item_t *item, const wsag_xsd_t *xsd)
{
    const char *text = wsag_location_text(item->location);
    const char *last_step = strrchr(text, '/');
    bool is_attribute = strchr(last_step ? last_step : text, '@') != NULL;
    wsag_qname_t name =
        strchr(text, '|') ? (wsag_qname_t){0} : wsag_location_last_name(item->location);
    if (name.name)
        return wsag_simple_declared(xsd, is_attribute ? "attribute" : "element", name);
    const xmlNode *const *defaults = (const xmlNode *const *)item->defaults->elts;
    if (!item->defaults->nelts)
        return NULL;
    for (int i = 1; i < item->defaults->nelts; i++) {
        if (wsag_node_order(defaults[0], defaults[i]) != 0)
            return NULL;
    }
    return wsag_simple_declared(xsd,
                                defaults[0]->type == XML_ELEMENT_NODE ? "element" : "attribute",
                                wsag_node_name(defaults[0]));
}

static wsag_error_t *read_constraint(wsag_item_t *item, const xmlNode *constraint,
                                     const wsag_xsd_t *xsd)
{
    const xmlNode *first = wsag_xsd_first(constraint);
    item->is_particle = wsag_is_particle(first);
    if (item->is_particle)
        return wsag_shape_compile(&item->shape, xsd, first);
    if (!first)
        return NULL;
    wsag_shape_t *shape = WSAG_NEW(xsd->pool, wsag_shape_t);
    shape->any_attribute = true;
    item->shape = shape;
    return wsag_simple_restrict(&shape->text, xsd, constraint, declared_type(item, xsd));
}

wsag_error_t *wsag_item_compile(wsag_item_t *item, const xmlNode *element, const wsag_xsd_t *xsd,
                                wsag_document_survey_t *template)
{
    const xmlNode *location = wsag_xml_child(element, WSAG_NS_WSAG, "Location");
    item->label =
        wsag_xml_attribute(element, WSAG_NS_WSAG, "Name", xsd->pool)
            ? wsag_node_label(element, xsd->pool)
            : apr_psprintf(xsd->pool, "Item on line %ld of the template", xmlGetLineNo(element));
    WSAG_TRY(read_multiplicity(item, element, xsd->pool));
    WSAG_TRY(wsag_location_compile(&item->location, location, xsd->pool));
    apr_array_header_t *defaults;
    WSAG_TRY(wsag_xml_locate(wsag_survey_select(&defaults, template, item->location), location));
    item->defaults = defaults;
    WSAG_TRY(read_constraint(item, wsag_xml_child(element, WSAG_NS_WSAG, "ItemConstraint"), xsd));
    for (int i = 0; i < defaults->nelts; i++)
        wsag_survey_open(template, APR_ARRAY_IDX(defaults, i, xmlNode *), item->is_particle);
    return NULL;
}

/* The site reads its own terms only as the content of a term, and Counted only in Resources. */
static bool is_stray(const xmlNode *node)
{
    if (!wsag_same(wsag_xml_namespace(node), WSAG_NS_TERMS))
        return false;
    if (wsag_xml_is(node, WSAG_NS_TERMS, "NegotiatedPrice") ||
        wsag_xml_is(node, WSAG_NS_TERMS, "MaxPrice"))
        return wsag_node_term(node) != NULL;
    if (wsag_xml_is(node, WSAG_NS_TERMS, "Counted"))
        return !wsag_xml_is(node->parent, WSAG_NS_JSDL, "Resources");
    const xmlNode *term = wsag_node_term(node);
    return !term ||
           !wsag_same(wsag_xml_namespace(xmlFirstElementChild((xmlNode *)term)), WSAG_NS_TERMS);
}

/* A Location with "//" also finds a look-alike that the offer has put somewhere harmless. That
 * must not stand in for the real thing. */
static bool is_present(const wsag_item_t *item, const apr_array_header_t *nodes)
{
    for (int i = 0; i < nodes->nelts; i++) {
        const xmlNode *node = APR_ARRAY_IDX(nodes, i, xmlNode *);
        if (!item->defaults->nelts && !is_stray(node))
            return true;
        for (int j = 0; j < item->defaults->nelts; j++) {
            const xmlNode *model = APR_ARRAY_IDX(item->defaults, j, xmlNode *);
            if (!wsag_node_term(model) || wsag_place_order(node->parent, model->parent) == 0)
                return true;
        }
    }
    return false;
}

static void check_count(const wsag_item_t *item, const apr_array_header_t *nodes,
                        wsag_review_t *review)
{
    if (!item->optional && !is_present(item, nodes))
        WSAG_COMPLAIN(
            review, xmlDocGetRootElement(review->offer->document),
            "%s: the offer has nothing at %s%s%s%s", item->label,
            wsag_printable(wsag_location_text(item->location), MAX_SHOWN_BYTES, review->pool),
            nodes->nelts ? " where the template has it" : "",
            item->shape && item->shape->text ? "; allowed: " : "",
            item->shape && item->shape->text ? item->shape->text->allowed : "");
    if (item->single && nodes->nelts > 1)
        WSAG_COMPLAIN(review, APR_ARRAY_IDX(nodes, 1, xmlNode *),
                      "%s: %s is given %d times; allowed: once", item->label,
                      wsag_node_path(APR_ARRAY_IDX(nodes, 1, xmlNode *), review->pool),
                      nodes->nelts);
}

wsag_error_t *wsag_item_check(const wsag_item_t *item, wsag_review_t *review,
                              wsag_matcher_t *matcher)
{
    apr_array_header_t *nodes;
    WSAG_TRY(wsag_survey_select(&nodes, review->offer, item->location));
    check_count(item, nodes, review);
    for (int i = 0; i < nodes->nelts; i++) {
        const xmlNode *node = APR_ARRAY_IDX(nodes, i, xmlNode *);
        wsag_misfit_t misfit = {0};
        if (item->shape)
            WSAG_TRY(wsag_shape_match(&misfit, item->shape, node, wsag_review_is_heard(review),
                                      matcher));
        if (misfit.reason)
            WSAG_COMPLAIN(review, misfit.at, "%s: %s", item->label, misfit.reason);
        wsag_survey_open(review->offer, node, item->is_particle);
    }
    return NULL;
}

bool wsag_items_name(const apr_array_header_t *items, const char *name, bool in_particle)
{
    for (int i = 0; i < items->nelts; i++) {
        const wsag_item_t *item = &APR_ARRAY_IDX(items, i, wsag_item_t);
        if ((!in_particle && wsag_mentions(wsag_location_text(item->location), name)) ||
            (item->is_particle && wsag_shape_names(item->shape, name)))
            return true;
    }
    return false;
}
