#include "terms/factory/sketch.h"

#include "base/xml_pool.h"
#include "terms/compliance/nodes.h"
#include "terms/compliance/survey.h"
#include "terms/factory/editing.h"

static xmlNode *part(const xmlNode *parent, const char *name)
{
    return wsag_xml_child(parent, WSAG_NS_WSAG, name);
}

static xmlNode *constraints_of(const xmlDoc *document)
{
    return part(xmlDocGetRootElement(document), "CreationConstraints");
}

wsag_sketch_t wsag_sketch_begin(xmlDoc *document, const wsag_template_t *stored,
                                const wsag_schemas_t *schemas, apr_pool_t *pool)
{
    xmlNode *context = part(xmlDocGetRootElement(document), "Context");
    if (!part(context, "TemplateName"))
        wsag_edit_set(wsag_edit_add(context, (wsag_qname_t){WSAG_NS_WSAG, "TemplateName"},
                                    wsag_schemas_declarations(schemas), pool),
                      wsag_template_identity(stored).name);
    return (wsag_sketch_t){document, stored, schemas, apr_hash_make(pool), pool};
}

static const char *name_of(const xmlNode *item, apr_pool_t *pool)
{
    return wsag_xml_attribute(item, WSAG_NS_WSAG, "Name", pool);
}

static wsag_error_t *read_opening(wsag_opening_t *opening, const wsag_sketch_t *sketch,
                                  xmlNode *item)
{
    const char *name = name_of(item, sketch->pool);
    opening->item = item;
    opening->asked = name && apr_hash_get(sketch->asked, name, APR_HASH_KEY_STRING);
    WSAG_TRY(wsag_location_compile(&opening->location, part(item, "Location"), sketch->pool));
    return wsag_survey_select(&opening->nodes,
                              &(wsag_document_survey_t){sketch->document, NULL, sketch->pool},
                              opening->location);
}

wsag_error_t *wsag_sketch_openings(apr_array_header_t **openings, const wsag_sketch_t *sketch)
{
    *openings = apr_array_make(sketch->pool, 16, sizeof(wsag_opening_t));
    WSAG_XML_EACH_CHILD (item, constraints_of(sketch->document)) {
        if (wsag_xml_is(item, WSAG_NS_WSAG, "Item"))
            WSAG_TRY(read_opening(apr_array_push(*openings), sketch, item));
    }
    return NULL;
}

static wsag_error_t *find_item(xmlNode **found, const wsag_sketch_t *sketch, const char *name)
{
    wsag_text_t *others = wsag_text_make(128, sketch->pool);
    WSAG_XML_EACH_CHILD (item, constraints_of(sketch->document)) {
        const char *own = name_of(item, sketch->pool);
        if (own && wsag_same(own, name)) {
            *found = item;
            return NULL;
        }
        if (own)
            wsag_text_addf(others, "%s%s", others->size ? ", " : "", own);
    }
    return wsag_errorf(WSAG_ERR_INVALID, "the template has no Item of that name; it has %s",
                       others->size ? wsag_printable(others->data, 600, sketch->pool) : "none");
}

/* A JSDL amount with no number is not valid, so it goes with its last one. */
static void remove_value(xmlNode *node)
{
    xmlNode *parent = node->parent;
    bool is_amount = wsag_xml_is(parent->parent, WSAG_NS_JSDL, "Resources");
    wsag_edit_remove(is_amount && xmlChildElementCount(parent) == 1 ? parent : node);
}

static wsag_error_t *set_value(xmlNode *node, const char *value, apr_pool_t *pool)
{
    const char *sign = strchr(value, '=');
    if (wsag_xml_is(node, WSAG_NS_TERMS, "Counted") && sign) {
        const char *name = apr_pstrmemdup(pool, value, (size_t)(sign - value));
        xmlSetProp(node, BAD_CAST "Name", BAD_CAST wsag_trim(name, pool));
        value = sign + 1;
    } else if (wsag_xml_is(node, WSAG_NS_TERMS, "Counted") && !xmlHasProp(node, BAD_CAST "Name")) {
        return wsag_errorf(WSAG_ERR_INVALID, "give a resource and an amount, as in gpus=2");
    }
    wsag_edit_set(node, value);
    return NULL;
}

static wsag_error_t *apply(wsag_sketch_t *sketch, const char *name, const char *value)
{
    wsag_opening_t opening;
    xmlNode *item = NULL;
    WSAG_TRY(find_item(&item, sketch, name));
    WSAG_TRY(read_opening(&opening, sketch, item));
    int count = opening.asked ? 0 : opening.nodes->nelts;
    xmlNode *node = count ? APR_ARRAY_IDX(opening.nodes, 0, xmlNode *) : NULL;
    if (count > 1 || (node && !wsag_node_is_value(node)))
        return wsag_errorf(WSAG_ERR_INVALID, "its Item selects more than one value");
    apr_hash_set(sketch->asked, name, APR_HASH_KEY_STRING, name);
    if (!*value) {
        if (node)
            remove_value(node);
        return NULL;
    }
    if (!node)
        node = wsag_edit_grow(sketch->document, opening.location,
                              wsag_schemas_declarations(sketch->schemas), sketch->pool)
                   .node;
    return node ? set_value(node, value, sketch->pool)
                : wsag_errorf(WSAG_ERR_INVALID,
                              "its Item's Location does not say where to add the value");
}

wsag_error_t *wsag_sketch_set(wsag_sketch_t *sketch, const char *name, const char *value)
{
    name = wsag_trim(name, sketch->pool);
    return wsag_error_wrapf(apply(sketch, name, value), "parameter '%s'",
                            wsag_printable(name, 100, sketch->pool));
}

void wsag_template_to_offer(xmlDoc *document)
{
    xmlNode *root = xmlDocGetRootElement(document);
    wsag_edit_remove(constraints_of(document));
    xmlRemoveProp(xmlHasNsProp(root, BAD_CAST "TemplateId", BAD_CAST WSAG_NS_WSAG));
    xmlRemoveProp(xmlHasNsProp(root, BAD_CAST "AgreementId", BAD_CAST WSAG_NS_WSAG));
    xmlNodeSetName(root, BAD_CAST "AgreementOffer");
}

wsag_error_t *wsag_sketch_offer(xmlDoc **offer, const wsag_sketch_t *sketch,
                                const wsag_template_t *template)
{
    *offer = xmlCopyDoc(sketch->document, 1);
    wsag_pool_own(sketch->pool, *offer, wsag_xml_free_document);
    wsag_template_to_offer(*offer);
    WSAG_TRY(wsag_schemas_validate(sketch->schemas, xmlDocGetRootElement(*offer), sketch->pool));
    return wsag_template_check(template, *offer, sketch->pool);
}
