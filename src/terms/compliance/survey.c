#include "terms/compliance/survey.h"

#include "terms/clauses.h"
#include "terms/compliance/nodes.h"

wsag_document_survey_t *wsag_survey_make(const xmlDoc *document, apr_pool_t *pool)
{
    wsag_document_survey_t *survey = WSAG_NEW(pool, wsag_document_survey_t);
    *survey = (wsag_document_survey_t){document, apr_hash_make(pool), pool};
    return survey;
}

static bool is_within(const xmlNode *node, const xmlNode *ancestor)
{
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

wsag_error_t *wsag_survey_select(apr_array_header_t **nodes, const wsag_document_survey_t *survey,
                                 const wsag_location_t *location)
{
    WSAG_TRY(wsag_location_select(nodes, location, survey->document, survey->pool));
    const xmlNode *last = xmlLastElementChild(xmlDocGetRootElement(survey->document));
    if (wsag_xml_is(last, WSAG_NS_WSAG, "CreationConstraints")) {
        while ((*nodes)->nelts &&
               is_within(APR_ARRAY_IDX(*nodes, (*nodes)->nelts - 1, xmlNode *), last))
            apr_array_pop(*nodes);
    }
    return NULL;
}

const wsag_notes_t *wsag_survey_read(const wsag_document_survey_t *survey, const xmlNode *node)
{
    static const wsag_notes_t none;
    const wsag_notes_t *notes = apr_hash_get(survey->notes, &node, sizeof node);
    return notes ? notes : &none;
}

wsag_notes_t *wsag_survey_write(wsag_document_survey_t *survey, const xmlNode *node)
{
    wsag_notes_t *notes = apr_hash_get(survey->notes, &node, sizeof node);
    if (!notes) {
        notes = WSAG_NEW(survey->pool, wsag_notes_t);
        notes->node = node;
        apr_hash_set(survey->notes, &notes->node, sizeof node, notes);
    }
    return notes;
}

void wsag_survey_open(wsag_document_survey_t *survey, const xmlNode *node, bool by_particle)
{
    const xmlNode *term = wsag_node_term(node);
    bool on_term = node->type == XML_ATTRIBUTE_NODE && node->parent == term;
    if (node == term || (on_term && !wsag_same((const char *)node->name, "Obligated")))
        return;
    unsigned marks = !by_particle && wsag_node_is_value(node) ? WSAG_OPENS_VALUE : 0;
    if (wsag_is_description(term))
        marks |= WSAG_OPENS_BELOW;
    if (marks)
        wsag_survey_write(survey, node)->marks |= marks;
}

bool wsag_survey_is_open(const wsag_document_survey_t *survey, const xmlNode *node)
{
    while (node && !(wsag_survey_read(survey, node)->marks & WSAG_OPENS_BELOW))
        node = node->parent;
    return node != NULL;
}

static void note_guarded(wsag_document_survey_t *survey, wsag_spot_t spot)
{
    const xmlNode *node = spot.node;
    const xmlNode *root = xmlDocGetRootElement(survey->document), *term = wsag_node_term(node);
    if (node == root || (!spot.guard->is_variable && wsag_survey_is_open(survey, node)))
        return;
    if (spot.guard->is_variable)
        wsag_survey_write(survey, node)->marks |= WSAG_READ;
    wsag_notes_t *notes = wsag_survey_write(survey, term ? term : root);
    if (!notes->guarded)
        notes->guarded = apr_array_make(survey->pool, 4, sizeof(wsag_spot_t));
    APR_ARRAY_PUSH(notes->guarded, wsag_spot_t) = spot;
}

wsag_error_t *wsag_survey_guard(wsag_document_survey_t *survey, const apr_array_header_t *guards)
{
    for (int i = 0; i < guards->nelts; i++) {
        const wsag_guard_t *guard = &APR_ARRAY_IDX(guards, i, wsag_guard_t);
        apr_array_header_t *nodes;
        WSAG_TRY(wsag_survey_select(&nodes, survey, guard->location));
        for (int j = 0; j < nodes->nelts; j++)
            note_guarded(survey, (wsag_spot_t){APR_ARRAY_IDX(nodes, j, const xmlNode *), guard, j});
    }
    return NULL;
}
