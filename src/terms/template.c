#include "terms/template.h"

#include "terms/compliance/amounts.h"
#include "terms/compliance/changes.h"
#include "terms/compliance/guards.h"
#include "terms/compliance/item.h"
#include "terms/compliance/nodes.h"
#include "terms/compliance/tree.h"
#include "terms/conditions.h"
#include "terms/factory/placeholders.h"

enum {
    COMPLAINTS_PER_ITEM = 10,
    OTHER_COMPLAINTS = 100,
    MAX_SHOWN_BYTES = 100
};

struct wsag_template_t {
    const wsag_declarations_t *declarations;
    wsag_template_ref_t identity;
    wsag_document_survey_t *survey;
    apr_array_header_t *items;          /* wsag_item_t */
    apr_array_header_t *guards;         /* wsag_guard_t */
    apr_array_header_t *conditions;     /* wsag_condition_t */
    apr_array_header_t *unknown_checks; /* xmlNode *: each wsag:Constraint that says something */
    bool order_matters;
};

static const xmlNode *part(const xmlNode *parent, const char *name)
{
    return wsag_xml_child(parent, WSAG_NS_WSAG, name);
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

wsag_template_ref_t wsag_offer_template(const xmlDoc *offer, apr_pool_t *pool)
{
    const xmlNode *context = part(xmlDocGetRootElement(offer), "Context");
    return (wsag_template_ref_t){unless_empty(wsag_xml_text(part(context, "TemplateName"), pool)),
                                 unless_empty(wsag_xml_text(part(context, "TemplateId"), pool))};
}

/* An offer copies the Context, so what that says comes first. */
static wsag_error_t *read_identity(wsag_template_ref_t *identity, const xmlNode *root,
                                   apr_pool_t *pool)
{
    wsag_template_ref_t own = wsag_offer_template(root->doc, pool);
    const char *id = unless_empty(wsag_xml_attribute(root, WSAG_NS_WSAG, "TemplateId", pool));
    if (id && own.id && !wsag_same(id, own.id))
        return wsag_xml_errorf(WSAG_ERR_INVALID, part(part(root, "Context"), "TemplateId"),
                               "TemplateId differs from the template's own, \"%s\"",
                               wsag_printable(id, MAX_SHOWN_BYTES, pool));
    id = id ? id : own.id;
    const char *name = own.name ? own.name : unless_empty(wsag_xml_text(part(root, "Name"), pool));
    if (!name && !id)
        return wsag_xml_errorf(WSAG_ERR_INVALID, root, "a template needs a Name or a TemplateId");
    *identity = (wsag_template_ref_t){name ? name : id, id ? id : name};
    return NULL;
}

static wsag_error_t *read_constraints(wsag_template_t *template, const xmlNode *constraints,
                                      apr_pool_t *pool)
{
    wsag_xsd_t xsd = {template->declarations, apr_hash_make(pool), pool};
    template->items = apr_array_make(pool, 8, sizeof(wsag_item_t));
    template->unknown_checks = apr_array_make(pool, 0, sizeof(xmlNode *));
    WSAG_XML_EACH_CHILD (child, constraints) {
        if (wsag_xml_is(child, WSAG_NS_WSAG, "Item")) {
            wsag_item_t *item = apr_array_push(template->items);
            WSAG_TRY(wsag_item_compile(item, child, &xsd, template->survey));
            template->order_matters |= wsag_location_is_positional(item->location);
        } else if (!wsag_constraint_is_known(child) &&
                   (!wsag_node_is_value(child) || wsag_node_has_text(child) || child->properties)) {
            APR_ARRAY_PUSH(template->unknown_checks, xmlNode *) = child;
        }
    }
    return NULL;
}

static wsag_error_t *compile(const wsag_template_t **template, xmlDoc *document,
                             const wsag_schemas_t *schemas, apr_pool_t *pool)
{
    xmlNode *root = xmlDocGetRootElement(document);
    if (!wsag_xml_is(root, WSAG_NS_WSAG, "Template"))
        return wsag_xml_errorf(WSAG_ERR_INVALID, root, "found {%s}%s, not {%s}Template",
                               wsag_printable(wsag_xml_namespace(root), MAX_SHOWN_BYTES, pool),
                               wsag_node_label(root, pool), WSAG_NS_WSAG);
    WSAG_TRY(wsag_schemas_validate(schemas, root, pool));
    wsag_template_t *made = WSAG_NEW(pool, wsag_template_t);
    made->declarations = wsag_schemas_declarations(schemas);
    made->survey = wsag_survey_make(document, pool);
    WSAG_TRY(read_identity(&made->identity, root, pool));
    WSAG_TRY(read_constraints(made, part(root, "CreationConstraints"), pool));
    WSAG_TRY(wsag_conditions_compile(&made->conditions, document, pool));
    WSAG_TRY(wsag_guards_compile(&made->guards, document, pool));
    for (int i = 0; i < made->guards->nelts; i++)
        made->order_matters |=
            wsag_location_is_positional(APR_ARRAY_IDX(made->guards, i, wsag_guard_t).location);
    WSAG_TRY(wsag_xml_locate(wsag_survey_guard(made->survey, made->guards), root));
    WSAG_TRY(wsag_xml_locate(wsag_amounts_survey(made->survey, made->items, made->guards), root));
    *template = made;
    return NULL;
}

wsag_error_t *wsag_template_compile(const wsag_template_t **template, xmlDoc *document,
                                    const wsag_schemas_t *schemas, apr_pool_t *pool)
{
    return wsag_placeholders_blame(compile(template, document, schemas, pool), document, pool);
}

const xmlDoc *wsag_template_document(const wsag_template_t *template)
{
    return template->survey->document;
}

const apr_array_header_t *wsag_template_items(const wsag_template_t *template)
{
    return template->items;
}

wsag_template_ref_t wsag_template_identity(const wsag_template_t *template)
{
    return template->identity;
}

static void check_reference(wsag_review_t *review, const xmlNode *model, const xmlNode *context,
                            const char *field, const char *expected)
{
    apr_pool_t *pool = review->pool;
    const xmlNode *node = part(context, field);
    const char *given = unless_empty(wsag_xml_text(node, pool));
    if (given ? !wsag_same(given, expected)
              : unless_empty(wsag_xml_text(part(model, field), pool)) != NULL)
        WSAG_COMPLAIN(review, node ? node : context, "Context/%s is %s; allowed: \"%s\"", field,
                      node ? wsag_node_quote(node, pool) : "missing",
                      wsag_printable(expected, MAX_SHOWN_BYTES, pool));
}

static bool is_no_later(const xmlNode *time, const xmlNode *limit, apr_pool_t *pool)
{
    xmlSchemaType *type = xmlSchemaGetBuiltInType(XML_SCHEMAS_DATETIME);
    xmlSchemaVal *first = NULL, *second = NULL;
    int order = wsag_value_read(&first, type, wsag_xml_text(time, pool), pool) &&
                        wsag_value_read(&second, type, wsag_xml_text(limit, pool), pool)
                    ? xmlSchemaCompareValues(first, second)
                    : 1;
    xmlSchemaFreeValue(first);
    xmlSchemaFreeValue(second);
    return order == 0 || order == -1;
}

static void check_expiry(wsag_review_t *review, const xmlNode *model, const xmlNode *context)
{
    const xmlNode *limit = part(model, "ExpirationTime"), *time = part(context, "ExpirationTime");
    const wsag_notes_t *notes =
        time ? wsag_survey_read(review->offer, time) : wsag_survey_read(review->template, limit);
    if (limit && !(notes->marks & WSAG_OPENS_VALUE) &&
        !(time && is_no_later(time, limit, review->pool)))
        WSAG_COMPLAIN(review, time ? time : context,
                      "Context/ExpirationTime is %s; allowed: %s or earlier",
                      time ? wsag_node_quote(time, review->pool) : "missing",
                      wsag_node_quote(limit, review->pool));
}

static void check_context(const wsag_template_t *template, wsag_review_t *review,
                          const xmlNode *model, const xmlNode *context)
{
    int before = review->count;
    check_reference(review, model, context, "TemplateId", template->identity.id);
    check_reference(review, model, context, "TemplateName", template->identity.name);
    wsag_template_ref_t named = wsag_offer_template(context->doc, review->pool);
    if (!named.id && !named.name && review->count == before)
        WSAG_COMPLAIN(review, context, "the Context has neither TemplateId nor TemplateName");
    check_expiry(review, model, context);
    wsag_changes_in_element(review, model, context);
}

static wsag_error_t *check_constraints(const wsag_template_t *template, wsag_review_t *review)
{
    wsag_matcher_t *matcher = wsag_matcher_make(review->pool);
    for (int i = 0; i < template->items->nelts; i++) {
        const wsag_item_t *item = &APR_ARRAY_IDX(template->items, i, wsag_item_t);
        wsag_review_section(review, COMPLAINTS_PER_ITEM);
        WSAG_TRY(wsag_error_wrapf(wsag_item_check(item, review, matcher), "%s", item->label));
    }
    wsag_review_section(review, OTHER_COMPLAINTS);
    wsag_sources_t offer = {.offer = review->offer->document};
    for (int i = 0; i < template->conditions->nelts; i++) {
        const xmlNode *at;
        const char *breach = wsag_condition_check(
            &at, &APR_ARRAY_IDX(template->conditions, i, wsag_condition_t), &offer, review->pool);
        if (breach)
            WSAG_COMPLAIN(review, at, "%s", breach);
    }
    for (int i = 0; i < template->unknown_checks->nelts; i++)
        WSAG_COMPLAIN(review, xmlDocGetRootElement(review->offer->document),
                      "the Constraint on line %ld of the template is in a language that this site "
                      "does not know",
                      xmlGetLineNo(APR_ARRAY_IDX(template->unknown_checks, i, xmlNode *)));
    return NULL;
}

wsag_error_t *wsag_template_check(const wsag_template_t *template, const xmlDoc *offer,
                                  apr_pool_t *scratch_pool)
{
    const xmlNode *model = xmlDocGetRootElement(template->survey->document);
    const xmlNode *root = xmlDocGetRootElement(offer);
    if (!wsag_xml_is(root, WSAG_NS_WSAG, "AgreementOffer"))
        return wsag_xml_errorf(WSAG_ERR_INVALID, root, "found %s, not AgreementOffer",
                               wsag_node_label(root, scratch_pool));
    wsag_review_t review = {.declarations = template->declarations,
                            .items = template->items,
                            .template = template->survey,
                            .offer = wsag_survey_make(offer, scratch_pool),
                            .order_matters = template->order_matters,
                            .pool = scratch_pool};
    WSAG_TRY(check_constraints(template, &review));
    WSAG_TRY(wsag_survey_guard(review.offer, template->guards));
    check_context(template, &review, part(model, "Context"), part(root, "Context"));
    wsag_changes_in_guarded(&review, model, root);
    wsag_tree_check(&review, part(model, "Terms"), part(root, "Terms"));
    wsag_review_section(&review, 0);
    return review.complaints ? wsag_errorf(WSAG_ERR_NOT_COMPLIANT, "%s", review.complaints->data)
                             : NULL;
}
