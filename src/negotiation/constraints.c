#include "negotiation/constraints.h"

#include "negotiation/patterns.h"
#include "terms/compliance/item.h"
#include "terms/compliance/nodes.h"

enum {
    MOST_ITEMS = 32,
    COMPLAINTS_PER_ITEM = 3
};

typedef struct constraint_t {
    wsag_item_t item;
    const wsag_patterns_t *patterns; /* or NULL */
    bool required;
    double importance;
} constraint_t;

struct wsag_constraints_t {
    const wsag_declarations_t *declarations;
    apr_array_header_t *items; /* constraint_t */
    bool has_unknown;          /* a wsag:Constraint that says something */
};

static wsag_error_t *compile_item(constraint_t *constraint, double *work, const xmlNode *element,
                                  const wsag_xsd_t *xsd, wsag_document_survey_t *survey)
{
    const char *importance = wsag_xml_attribute(element, WSAG_NS_NEG, "Importance", xsd->pool);
    constraint->required =
        wsag_same(wsag_xml_attribute(element, WSAG_NS_NEG, "Type", xsd->pool), "Required");
    constraint->importance = importance ? (double)apr_atoi64(importance) : 0;
    WSAG_TRY(wsag_patterns_find(&constraint->patterns, work, element, xsd->pool));
    WSAG_TRY(wsag_item_compile(&constraint->item, element, xsd, survey));
    if (!wsag_xml_attribute(element, WSAG_NS_WSAG, "Name", xsd->pool))
        constraint->item.label = apr_psprintf(xsd->pool, "Item on line %ld", xmlGetLineNo(element));
    return NULL;
}

wsag_error_t *wsag_constraints_compile(const wsag_constraints_t **constraints, const xmlDoc *offer,
                                       const wsag_schemas_t *schemas, apr_pool_t *pool)
{
    wsag_constraints_t *made = WSAG_NEW(pool, wsag_constraints_t);
    *made = (wsag_constraints_t){wsag_schemas_declarations(schemas),
                                 apr_array_make(pool, 2, sizeof(constraint_t)), false};
    *constraints = made;
    wsag_xsd_t xsd = {made->declarations, apr_hash_make(pool), pool};
    wsag_document_survey_t *survey = wsag_survey_make(offer, pool);
    double work = 0;
    WSAG_XML_EACH_CHILD (child, xmlLastElementChild(xmlDocGetRootElement(offer))) {
        if (!wsag_xml_is(child, WSAG_NS_NEG, "Item"))
            made->has_unknown |=
                !wsag_node_is_value(child) || wsag_node_has_text(child) || child->properties;
        else if (made->items->nelts == MOST_ITEMS)
            return wsag_xml_errorf(WSAG_ERR_LIMIT, child, "an offer has at most %d Items",
                                   MOST_ITEMS);
        else
            WSAG_TRY(compile_item(apr_array_push(made->items), &work, child, &xsd, survey));
    }
    return NULL;
}

/* With all that lies below it, which a particle reaches. An empty value counts too. */
static size_t size_of_values(const xmlNode *node)
{
    if (node->type != XML_ELEMENT_NODE && node->type != XML_ATTRIBUTE_NODE &&
        node->type != XML_DOCUMENT_NODE)
        return node->type == XML_NAMESPACE_DECL ? 0 : (size_t)xmlStrlen(node->content);
    size_t size = 0;
    for (const xmlNode *child = node->children; child; child = child->next)
        size += size_of_values(child) + (child->type == XML_ELEMENT_NODE);
    for (const xmlAttr *attribute = node->type == XML_ELEMENT_NODE ? node->properties : NULL;
         attribute; attribute = attribute->next)
        size += size_of_values((const xmlNode *)attribute) + 1;
    return size;
}

static wsag_error_t *check_item(const constraint_t *constraint, double *work, wsag_review_t *review,
                                wsag_matcher_t *matcher)
{
    if (constraint->patterns) {
        apr_array_header_t *nodes;
        WSAG_TRY(wsag_survey_select(&nodes, review->offer, constraint->item.location));
        WSAG_EACH (xmlNode *, node, nodes)
            WSAG_TRY(wsag_patterns_weigh(work, constraint->patterns, size_of_values(*node)));
    }
    return wsag_item_check(&constraint->item, review, matcher);
}

wsag_error_t *wsag_constraints_check(wsag_shortfall_t *shortfall,
                                     const wsag_constraints_t *constraints,
                                     const xmlDoc *counter_offer, apr_pool_t *pool)
{
    wsag_review_t review = {.declarations = constraints->declarations,
                            .offer = wsag_survey_make(counter_offer, pool),
                            .pool = pool};
    wsag_matcher_t *matcher = wsag_matcher_make(pool);
    double work = 0;
    *shortfall = (wsag_shortfall_t){0};
    for (int i = 0; i < constraints->items->nelts; i++) {
        const constraint_t *constraint = &APR_ARRAY_IDX(constraints->items, i, constraint_t);
        wsag_review_t unheard = review;
        unheard.count = unheard.room = 0;
        if (constraint->required)
            wsag_review_section(&review, COMPLAINTS_PER_ITEM);
        WSAG_TRY(wsag_error_wrapf(
            check_item(constraint, &work, constraint->required ? &review : &unheard, matcher), "%s",
            constraint->item.label));
        shortfall->optional += unheard.count > 0;
        shortfall->importance += unheard.count ? constraint->importance : 0;
    }
    if (constraints->has_unknown)
        shortfall->required = "a Constraint is in a language that this site does not know";
    else if (review.complaints)
        shortfall->required = review.complaints->data;
    return NULL;
}
