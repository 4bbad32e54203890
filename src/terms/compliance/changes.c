#include "terms/compliance/changes.h"

#include <stdlib.h>

#include "terms/compliance/nodes.h"
#include "terms/compliance/simple.h"

typedef struct comparison_t {
    wsag_review_t *review;
    const wsag_guard_t *guard; /* NULL where the whole term is fixed */
} comparison_t;

static const char *why_fixed(comparison_t comparison)
{
    return comparison.guard ? apr_pstrcat(comparison.review->pool, comparison.guard->reason,
                                          ", and no Item opens it", NULL)
                            : "no Item opens it";
}

static unsigned marks(const wsag_document_survey_t *survey, const xmlNode *node)
{
    return wsag_survey_read(survey, node)->marks;
}

bool wsag_same_value(const wsag_review_t *review, const xmlNode *model, const xmlNode *node)
{
    const char *a = wsag_xml_content(model, review->pool);
    const char *b = wsag_xml_content(node, review->pool);
    if (wsag_same(a, b))
        return true;
    if (wsag_xml_is(node, WSAG_NS_POSIX, "Argument") ||
        wsag_xml_is(node, WSAG_NS_POSIX, "Environment"))
        return false; /* a program sees the padding */
    a = wsag_trim(a, review->pool);
    b = wsag_trim(b, review->pool);
    if (wsag_same(a, b))
        return true;
    wsag_xsd_t xsd = {.declarations = review->declarations, .pool = review->pool};
    const char *kind = node->type == XML_ELEMENT_NODE ? "element" : "attribute";
    return wsag_simple_same(wsag_simple_declared(&xsd, kind, wsag_node_name(node)), a, b,
                            review->pool);
}

static void complain_of_change(comparison_t comparison, const xmlNode *model, const xmlNode *node)
{
    apr_pool_t *pool = comparison.review->pool;
    WSAG_COMPLAIN(comparison.review, node, "%s is %s; allowed: the template's %s (%s)",
                  wsag_node_path(node, pool), wsag_node_quote(node, pool),
                  wsag_node_quote(model, pool), why_fixed(comparison));
}

static void compare_values(comparison_t comparison, const xmlNode *model, const xmlNode *node)
{
    if (!(marks(comparison.review->offer, node) & WSAG_OPENS_VALUE) &&
        !wsag_same_value(comparison.review, model, node))
        complain_of_change(comparison, model, node);
}

/* Elsewhere outside description terms, a new child would become part of an expression's text. */
static bool holds_optional_values(const xmlNode *element)
{
    static const char *const names[] = {"Context", "GuaranteeTerm", "BusinessValueList", "Penalty",
                                        "Reward"};
    return wsag_same(wsag_xml_namespace(element), WSAG_NS_WSAG) &&
           wsag_name_index((const char *)element->name, names, WSAG_COUNT(names)) >= 0;
}

static bool attributes_are_open(const wsag_document_survey_t *survey, const xmlNode *element)
{
    WSAG_EACH_ATTRIBUTE (attribute, element) {
        if (!wsag_node_is_hint(attribute) && !(marks(survey, attribute) & WSAG_OPENS_VALUE))
            return false;
    }
    return true;
}

static bool only_wraps_what_is_open(const wsag_document_survey_t *survey, const xmlNode *element)
{
    if (marks(survey, element) & WSAG_OPENS_BELOW)
        return true;
    if (wsag_node_is_value(element) || wsag_node_has_text(element) ||
        !attributes_are_open(survey, element))
        return false;
    WSAG_XML_EACH_CHILD (child, element) {
        if (!only_wraps_what_is_open(survey, child))
            return false;
    }
    return true;
}

/* How many there are of what is open is a matter for the Item's Multiplicity. */
static bool may_come_and_go(const wsag_document_survey_t *survey, const xmlNode *node)
{
    bool value_is_open = marks(survey, node) & WSAG_OPENS_VALUE;
    if (node->type == XML_ATTRIBUTE_NODE)
        return value_is_open || wsag_node_is_hint(node) || wsag_survey_is_open(survey, node);
    return wsag_survey_is_open(survey, node) || only_wraps_what_is_open(survey, node) ||
           (value_is_open && holds_optional_values(node->parent) &&
            attributes_are_open(survey, node));
}

static void note_added(comparison_t comparison, const xmlNode *node)
{
    wsag_review_t *review = comparison.review;
    if (!may_come_and_go(review->offer, node))
        WSAG_COMPLAIN(review, node, "%s is not in the template, and cannot be added (%s)",
                      wsag_node_path(node, review->pool), why_fixed(comparison));
}

static void note_removed(comparison_t comparison, const xmlNode *model, const xmlNode *parent)
{
    wsag_review_t *review = comparison.review;
    if (!may_come_and_go(review->template, model))
        WSAG_COMPLAIN(review, parent, "the template's %s cannot be left out (%s)",
                      wsag_node_path(model, review->pool), why_fixed(comparison));
}

static void compare_attributes(comparison_t comparison, const xmlNode *model, const xmlNode *node)
{
    WSAG_EACH_ATTRIBUTE (attribute, node) {
        const xmlNode *original = wsag_node_same_attribute(model, attribute);
        if (!original)
            note_added(comparison, attribute);
        else if (!wsag_node_is_hint(attribute))
            compare_values(comparison, original, attribute);
    }
    WSAG_EACH_ATTRIBUTE (original, model) {
        if (!wsag_node_same_attribute(node, original))
            note_removed(comparison, original, node);
    }
}

static int order_spots(const wsag_spot_t *a, const wsag_spot_t *b)
{
    if (a->guard != b->guard)
        return a->guard < b->guard ? -1 : 1;
    return a->guard ? wsag_place_order(a->node, b->node) : wsag_node_order(a->node, b->node);
}

static int order_spots_stably(const void *a, const void *b)
{
    int order = order_spots(a, b);
    return order ? order : ((const wsag_spot_t *)a)->rank - ((const wsag_spot_t *)b)->rank;
}

typedef struct spots_t {
    const wsag_spot_t *next;
    int left;
} spots_t;

static spots_t all_of(const apr_array_header_t *spots)
{
    return spots ? (spots_t){(const wsag_spot_t *)spots->elts, spots->nelts} : (spots_t){0};
}

static spots_t sorted(spots_t spots, apr_pool_t *pool)
{
    if (spots.left < 2)
        return spots;
    wsag_spot_t *copy = apr_pmemdup(pool, spots.next, sizeof *copy * (size_t)spots.left);
    qsort(copy, (size_t)spots.left, sizeof *copy, order_spots_stably);
    return (spots_t){copy, spots.left};
}

static const xmlNode *take(spots_t *spots, comparison_t *comparison)
{
    spots->left--;
    if (spots->next->guard)
        comparison->guard = spots->next->guard;
    return spots->next++->node;
}

static void compare(comparison_t comparison, const xmlNode *model, const xmlNode *node);

/* An Item opens a value that a Variable reads, but a second one would leave in doubt which is
 * read and which is booked. The template's own, or else the first, is the only one. */
static void note_unpaired(comparison_t comparison, const wsag_spot_t *spot)
{
    if (spot->guard && spot->guard->is_variable && (spot->guard->has_default || spot->rank))
        WSAG_COMPLAIN(comparison.review, spot->node,
                      "%s must be given once, where the template has it (%s)",
                      wsag_node_path(spot->node, comparison.review->pool), spot->guard->reason);
    else
        note_added(comparison, spot->node);
}

/* Pair the first of each name with the first, and so on. Most offers keep the template's order. */
static void align(comparison_t comparison, spots_t models, spots_t nodes, const xmlNode *parent)
{
    for (bool in_step = true; models.left || nodes.left;) {
        int order = !models.left ? 1 : !nodes.left ? -1 : order_spots(models.next, nodes.next);
        if (order && in_step) {
            in_step = false;
            models = sorted(models, comparison.review->pool);
            nodes = sorted(nodes, comparison.review->pool);
        } else if (order < 0) {
            const xmlNode *model = take(&models, &comparison);
            note_removed(comparison, model, parent);
        } else if (order > 0) {
            take(&nodes, &comparison);
            note_unpaired(comparison, nodes.next - 1);
        } else {
            const xmlNode *model = take(&models, &comparison), *node = take(&nodes, &comparison);
            if (!nodes.next[-1].guard || !wsag_survey_is_open(comparison.review->offer, node))
                compare(comparison, model, node);
        }
    }
}

static bool has_rule_of_its_own(const xmlNode *child)
{
    static const char *const names[] = {"AgreementInitiator", "ExpirationTime", "TemplateId",
                                        "TemplateName"};
    return wsag_xml_is(child->parent, WSAG_NS_WSAG, "Context") && !wsag_node_term(child) &&
           (wsag_xml_is(child, WSAG_NS_TERMS, "NegotiatedPrice") ||
            wsag_xml_is(child, WSAG_NS_TERMS, "MaxPrice") ||
            (wsag_same(wsag_xml_namespace(child), WSAG_NS_WSAG) &&
             wsag_name_index((const char *)child->name, names, WSAG_COUNT(names)) >= 0));
}

static spots_t fixed_children(const wsag_document_survey_t *survey, const xmlNode *element,
                              apr_pool_t *pool)
{
    apr_array_header_t *spots = apr_array_make(pool, 4, sizeof(wsag_spot_t));
    WSAG_XML_EACH_CHILD (child, element) {
        wsag_spot_t spot = {child, NULL, spots->nelts};
        if (!(marks(survey, child) & WSAG_OPENS_BELOW) && !has_rule_of_its_own(child))
            APR_ARRAY_PUSH(spots, wsag_spot_t) = spot;
    }
    return all_of(spots);
}

static void compare(comparison_t comparison, const xmlNode *model, const xmlNode *node)
{
    wsag_review_t *review = comparison.review;
    if (node->type == XML_ELEMENT_NODE)
        compare_attributes(comparison, model, node);
    if (wsag_node_is_value(model) && wsag_node_is_value(node))
        compare_values(comparison, model, node);
    else if (!wsag_node_has_text(model) && !wsag_node_has_text(node))
        align(comparison, fixed_children(review->template, model, review->pool),
              fixed_children(review->offer, node, review->pool), node);
    else if (!wsag_xml_equal(model, node, review->pool))
        complain_of_change(comparison, model, node);
}

void wsag_changes_in_element(wsag_review_t *review, const xmlNode *model, const xmlNode *node)
{
    compare((comparison_t){review, NULL}, model, node);
}

void wsag_changes_in_attributes(wsag_review_t *review, const xmlNode *model, const xmlNode *node)
{
    compare_attributes((comparison_t){review, NULL}, model, node);
}

void wsag_changes_in_guarded(wsag_review_t *review, const xmlNode *model, const xmlNode *node)
{
    align((comparison_t){review, NULL}, all_of(wsag_survey_read(review->template, model)->guarded),
          all_of(wsag_survey_read(review->offer, node)->guarded), node);
}
