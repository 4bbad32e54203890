/* The standard's structure, from the leaves up, with what each element needs besides. */
#include <strings.h>

#include "dialects/model.h"
#include "terms/compliance/nodes.h"

#define REQUIRED WSAG_MODEL_REQUIRED
#define REPEATS WSAG_MODEL_REPEATS
#define FREE WSAG_MODEL_ANY_ATTRIBUTE
#define NOT_VACANT WSAG_MODEL_NOT_VACANT
#define CHILDREN(...)                                                                              \
    .children = (const wsag_model_t *const[])                                                      \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
#define LEAF(...)                                                                                  \
    &(const wsag_model_t)                                                                          \
    {                                                                                              \
        .name = __VA_ARGS__                                                                        \
    }

static const char *attribute(const wsag_rewrite_t *rewrite, const xmlNode *node, const char *name)
{
    return wsag_xml_attribute(node, WSAG_NS_WSAG, name, rewrite->pool);
}

/* Names are repeated in what is made from a term. */
static bool has_name(wsag_rewrite_t *rewrite, const xmlNode *term, const char *which)
{
    const char *name = attribute(rewrite, term, which);
    if (name && strlen(name) > WSAG_XML_MAX_NAME)
        wsag_rewrite_refuse(rewrite, term, "its %s is longer than %d bytes", which,
                            WSAG_XML_MAX_NAME);
    return name != NULL;
}

static void name_term(wsag_rewrite_t *rewrite, xmlNode *term)
{
    if (has_name(rewrite, term, "Name"))
        return;
    const char *name = apr_psprintf(rewrite->pool, "term-%d", ++rewrite->unnamed);
    WSAG_REPAIR(rewrite, term, "named this %s '%s'", term->name, name);
    wsag_rewrite_set(rewrite, term, "Name", name);
}

static void name_service_term(wsag_rewrite_t *rewrite, xmlNode *term)
{
    name_term(rewrite, term);
    if (has_name(rewrite, term, "ServiceName"))
        return;
    WSAG_REPAIR(rewrite, term, "gave it the ServiceName '" WSAG_USUAL_SERVICE "'");
    wsag_rewrite_set(rewrite, term, "ServiceName", WSAG_USUAL_SERVICE);
}

static void keep_in_place(wsag_rewrite_t *rewrite, xmlNode *node)
{
    WSAG_REPAIR(rewrite, node->type == XML_TEXT_NODE ? node->parent : node,
                "kept %s of %s in wt:Kept", wsag_stray_label(node, rewrite->pool),
                node->parent->name);
    wsag_rewrite_wrap(node, wsag_rewrite_ours(rewrite), "Kept");
}

static void remove_if_childless(wsag_rewrite_t *rewrite, xmlNode *element)
{
    if (xmlFirstElementChild(element))
        return;
    WSAG_REPAIR(rewrite, element, "left out an empty %s", element->name);
    wsag_rewrite_remove(rewrite, element);
}

/* Text that stands where the standard has one more level. */
static bool wrap_text(wsag_rewrite_t *rewrite, xmlNode *element, const char *name)
{
    if (xmlFirstElementChild(element) || !wsag_node_has_text(element))
        return false;
    WSAG_REPAIR(rewrite, element, "put the text of %s in a %s", element->name, name);
    wsag_rewrite_wrap_content(element, wsag_rewrite_standard(rewrite), name);
    return true;
}

/* Service terms. */

static const wsag_model_t variable = {
    "Variable",
    .flags = REPEATS,
    .attributes = {"Name", "Metric"},
    CHILDREN(LEAF("Location", .flags = REQUIRED)),
};

static const wsag_model_t variable_set = {
    "VariableSet",
    "Variables",
    WSAG_MODEL_MERGES | WSAG_MODEL_LONG,
    CHILDREN(&variable),
    .after = remove_if_childless,
};

static void begin_properties(wsag_rewrite_t *rewrite, xmlNode *properties)
{
    const xmlNode *first = xmlFirstElementChild(properties);
    name_service_term(rewrite, properties);
    if (!first || strcasecmp((const char *)first->name, variable.name) != 0)
        return;
    WSAG_REPAIR(rewrite, first, "put the variables in a VariableSet");
    wsag_rewrite_wrap_content(properties, wsag_rewrite_standard(rewrite), variable_set.name);
}

static void end_properties(wsag_rewrite_t *rewrite, xmlNode *properties)
{
    if (xmlFirstElementChild(properties))
        APR_ARRAY_PUSH(rewrite->properties, xmlNode *) = properties;
    remove_if_childless(rewrite, properties);
}

#define SERVICE_TERM(name)                                                                         \
    name, .flags = REPEATS | WSAG_MODEL_LONG, .attributes = {"Name", "ServiceName"}

static const wsag_model_t properties = {
    SERVICE_TERM("ServiceProperties"),
    CHILDREN(&variable_set),
    begin_properties,
    end_properties,
};

static const wsag_model_t description = {SERVICE_TERM("ServiceDescriptionTerm"),
                                         .before = name_service_term,
                                         .after = wsag_fix_description};
static const wsag_model_t reference = {SERVICE_TERM("ServiceReference"),
                                       .before = name_service_term, .after = wsag_fix_description};

/* Guarantees. */

static void refuse_in_compensation(wsag_rewrite_t *rewrite, xmlNode *node)
{
    wsag_rewrite_refuse(rewrite, node, "%s in %s is not understood, and may change what is owed",
                        wsag_stray_label(node, rewrite->pool), node->parent->name);
}

static void begin_interval(wsag_rewrite_t *rewrite, xmlNode *interval)
{
    wrap_text(rewrite, interval, "TimeInterval");
}

static const wsag_model_t interval = {
    "AssessmentInterval",
    .flags = REQUIRED,
    CHILDREN(LEAF("TimeInterval"), LEAF("Count")),
    begin_interval,
    .stray = refuse_in_compensation,
};

static const wsag_model_t *const compensation[] = {
    &interval, LEAF("ValueUnit"), LEAF("ValueExpression", "ValueExpr", FREE | REQUIRED), NULL};

static const wsag_model_t penalty = {"Penalty", .flags = REPEATS | NOT_VACANT,
                                     .children = compensation, .stray = refuse_in_compensation};
static const wsag_model_t reward = {"Reward", .flags = REPEATS | NOT_VACANT,
                                    .children = compensation, .stray = refuse_in_compensation};

static void keep_as_business_value(wsag_rewrite_t *rewrite, xmlNode *node)
{
    const char *what = wsag_stray_label(node, rewrite->pool);
    WSAG_UNMONITORED(rewrite, node, "%s is no part of a guarantee in the standard", what);
    rewrite->conversion->changed = true;
    xmlNode *kept = wsag_rewrite_wrap(node, wsag_rewrite_ours(rewrite), "Kept");
    xmlSetProp(kept, BAD_CAST "What", BAD_CAST what);
    wsag_rewrite_wrap(kept, wsag_rewrite_standard(rewrite), "CustomBusinessValue");
}

/* Atos's own Penalty says everything in attributes. */
static void begin_business_values(wsag_rewrite_t *rewrite, xmlNode *list)
{
    WSAG_EACH_MOVABLE (child, list) {
        if (child->type != XML_ELEMENT_NODE || !child->properties || xmlFirstElementChild(child) ||
            !wsag_model_matches(&penalty, child))
            continue;
        WSAG_REPAIR(rewrite, child, "put this Penalty in a CustomBusinessValue");
        wsag_rewrite_wrap(child, wsag_rewrite_standard(rewrite), "CustomBusinessValue");
    }
}

static const wsag_model_t business_values = {
    "BusinessValueList",
    .flags = REQUIRED | WSAG_MODEL_MERGES,
    CHILDREN(LEAF("Importance", "Important", NOT_VACANT), &penalty, &reward,
             LEAF("Preference", .flags = NOT_VACANT),
             LEAF("CustomBusinessValue", .flags = REPEATS | FREE)),
    begin_business_values,
    .stray = keep_as_business_value,
};

/* The guarantee's list of business values is fitted last, so it takes in what has no place. */
static void move_to_business_values(wsag_rewrite_t *rewrite, xmlNode *node)
{
    xmlNode *term = node->parent;
    while (!wsag_xml_is(term, WSAG_NS_WSAG, "GuaranteeTerm"))
        term = term->parent;
    xmlNode *list = xmlLastElementChild(term);
    while (list && !wsag_model_matches(&business_values, list))
        list = xmlPreviousElementSibling(list);
    WSAG_REPAIR(rewrite, node, "moved %s to the guarantee's business values",
                wsag_stray_label(node, rewrite->pool));
    list = list ? list : wsag_rewrite_add(rewrite, term, business_values.name, NULL);
    if (!wsag_model_matches(&business_values, node)) {
        wsag_rewrite_move(node, list);
        return;
    }
    while (node->children)
        wsag_rewrite_move(node->children, list);
    wsag_rewrite_remove(rewrite, node);
}

static const wsag_model_t target = {
    "KPITarget",
    CHILDREN(LEAF("KPIName", .flags = REQUIRED),
             LEAF("CustomServiceLevel", "Target", REQUIRED | FREE)),
    .stray = move_to_business_values,
};

static void begin_objective(wsag_rewrite_t *rewrite, xmlNode *objective)
{
    if (wrap_text(rewrite, objective, "CustomServiceLevel") && !rewrite->family)
        rewrite->family = WSAG_FAMILY_ISA;
}

static void end_objective(wsag_rewrite_t *rewrite, xmlNode *objective)
{
    if (xmlFirstElementChild(objective))
        return;
    WSAG_REPAIR(rewrite, objective, "added the missing CustomServiceLevel");
    wsag_rewrite_add(rewrite, objective, "CustomServiceLevel", NULL);
}

static const wsag_model_t objective = {
    "ServiceLevelObjective",
    .flags = REQUIRED,
    CHILDREN(&target, LEAF("CustomServiceLevel", .flags = FREE)),
    begin_objective,
    end_objective,
    move_to_business_values,
};

static const wsag_model_t scope = {
    "ServiceScope",
    .flags = REPEATS | WSAG_MODEL_EXTENSIBLE,
    .attributes = {"ServiceName"},
    .children = (const wsag_model_t *const[]){NULL},
    .stray = keep_in_place,
};

static void fix_obligated(wsag_rewrite_t *rewrite, xmlNode *term)
{
    static const char *const roles[] = {"ServiceProvider", "ServiceConsumer"};
    const xmlNode *given =
        (xmlNode *)xmlHasNsProp(term, BAD_CAST "Obligated", BAD_CAST WSAG_NS_WSAG);
    if (!given || wsag_name_index(wsag_xml_content(given, rewrite->pool), roles, 2) >= 0)
        return;
    const char *written = wsag_xml_text(given, rewrite->pool);
    for (size_t i = 0; i < WSAG_COUNT(roles); i++) {
        if (wsag_is_spelling_of(written, roles[i]) ||
            wsag_is_spelling_of(written, roles[i] + strlen("Service"))) {
            WSAG_REPAIR(rewrite, term, "read Obligated '%s' as %s", written, roles[i]);
            wsag_rewrite_set(rewrite, term, "Obligated", roles[i]);
            return;
        }
    }
    wsag_rewrite_refuse(rewrite, term,
                        "Obligated is '%s', which does not say who pays; write %s or %s", written,
                        roles[0], roles[1]);
}

static void begin_guarantee(wsag_rewrite_t *rewrite, xmlNode *term)
{
    name_term(rewrite, term);
    fix_obligated(rewrite, term);
    APR_ARRAY_PUSH(rewrite->guarantees, xmlNode *) = term;
}

static const wsag_model_t guarantee = {
    "GuaranteeTerm",
    .flags = REPEATS,
    .attributes = {"Name", "Obligated"},
    CHILDREN(&scope, LEAF("QualifyingCondition", .flags = FREE), &objective, &business_values),
    begin_guarantee,
    .stray = move_to_business_values,
};

/* The term tree. */

/* Strays that follow each other, as in the drafts, become one description term. */
static void keep_as_description(wsag_rewrite_t *rewrite, xmlNode *node)
{
    xmlNode *term = node->prev;
    while (term && term->type != XML_ELEMENT_NODE)
        term = term->prev;
    WSAG_REPAIR(rewrite, node, "put %s in a description term",
                wsag_stray_label(node, rewrite->pool));
    if (term && term->_private == rewrite)
        wsag_rewrite_move(node, term);
    else
        wsag_rewrite_wrap(node, wsag_rewrite_standard(rewrite), description.name)->_private =
            rewrite;
}

static const wsag_model_t all, exactly_one, one_or_more;
static const wsag_model_t *const any_term[] = {&guarantee, &description, &properties,  &reference,
                                               &all,       &exactly_one, &one_or_more, NULL};

#define COMPOSITOR(name)                                                                           \
    name, .flags = REPEATS | WSAG_MODEL_UNORDERED | WSAG_MODEL_LONG, .children = any_term,         \
          .after = remove_if_childless, .stray = keep_as_description

static const wsag_model_t all = {COMPOSITOR("All")}, exactly_one = {COMPOSITOR("ExactlyOne")},
                          one_or_more = {COMPOSITOR("OneOrMore")};

static void begin_terms(wsag_rewrite_t *rewrite, xmlNode *terms)
{
    const xmlNode *first = xmlFirstElementChild(terms);
    if (!first || (wsag_model_matches(&all, first) && first == xmlLastElementChild(terms)))
        return;
    WSAG_REPAIR(rewrite, terms, "put the terms in an All");
    wsag_rewrite_wrap_content(terms, wsag_rewrite_standard(rewrite), all.name);
}

static const wsag_model_t terms = {"Terms", .flags = REQUIRED | WSAG_MODEL_LONG, CHILDREN(&all),
                                   begin_terms};

/* Documents. */

static const wsag_model_t context = {
    "Context",
    .flags = REQUIRED | WSAG_MODEL_EXTENSIBLE,
    CHILDREN(LEAF("AgreementInitiator", .flags = FREE), LEAF("AgreementResponder", .flags = FREE),
             LEAF("ServiceProvider"), LEAF("ExpirationTime", .flags = NOT_VACANT),
             LEAF("TemplateId"), LEAF("TemplateName")),
    wsag_fix_context,
    .stray = keep_in_place,
};

static const wsag_model_t item = {
    "Item",
    .flags = REPEATS | WSAG_MODEL_EXTENSIBLE,
    .attributes = {"Name"},
    CHILDREN(LEAF("Location", .flags = REQUIRED), LEAF("ItemConstraint", .flags = REQUIRED)),
    .stray = keep_in_place,
};

static void keep_as_constraint(wsag_rewrite_t *rewrite, xmlNode *node)
{
    WSAG_REPAIR(rewrite, node, "put %s in a Constraint", wsag_stray_label(node, rewrite->pool));
    wsag_rewrite_wrap(node, wsag_rewrite_standard(rewrite), "Constraint");
}

static const wsag_model_t constraints = {
    "CreationConstraints",
    .flags = REQUIRED | WSAG_MODEL_LONG,
    CHILDREN(&item, LEAF("Constraint", .flags = REPEATS | FREE)),
    .stray = keep_as_constraint,
};

/* An agreement's resource properties give its id as an element. */
static void begin_offer(wsag_rewrite_t *rewrite, xmlNode *root)
{
    xmlNode *id = wsag_rewrite_part(root, "AgreementId");
    if (!id || attribute(rewrite, root, "AgreementId"))
        return;
    WSAG_REPAIR(rewrite, id, "made the AgreementId an attribute");
    wsag_rewrite_set(rewrite, root, "AgreementId", wsag_xml_text(id, rewrite->pool));
    wsag_rewrite_remove(rewrite, id);
}

/* Atos knows a template by its attribute, and never reads the Context's copy. */
static void end_template(wsag_rewrite_t *rewrite, xmlNode *root)
{
    const char *id = attribute(rewrite, root, "TemplateId");
    xmlNode *copy = wsag_rewrite_part(wsag_rewrite_part(root, "Context"), "TemplateId");
    const char *written = wsag_xml_text(copy, rewrite->pool);
    if (rewrite->family != WSAG_FAMILY_ATOS || !id || !copy || wsag_same(id, written))
        return;
    WSAG_REPAIR(rewrite, copy, "replaced the TemplateId '%s' with the template's own, '%s'",
                written, id);
    wsag_rewrite_retext(rewrite, copy, id);
}

static const wsag_model_t offer = {
    "AgreementOffer",
    .attributes = {"AgreementId"},
    CHILDREN(LEAF("Name"), &context, &terms),
    begin_offer,
};

static const wsag_model_t template = {
    "Template",
    .attributes = {"AgreementId", "TemplateId"},
    CHILDREN(LEAF("Name"), &context, &terms, &constraints),
    .after = end_template,
};

void wsag_rewrite_structure(wsag_rewrite_t *rewrite)
{
    bool is_template = wsag_xml_is(rewrite->root, WSAG_NS_WSAG, template.name);
    if (!wsag_any_child(rewrite->root, terms.name))
        wsag_rewrite_refuse(rewrite, rewrite->root, "the document has no Terms");
    else
        wsag_model_fit(rewrite, rewrite->root, is_template ? &template : &offer);
}
