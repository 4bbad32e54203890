#include "terms/compliance/amounts.h"

#include "base/jsdl.h"
#include "terms/compliance/changes.h"
#include "terms/compliance/item.h"
#include "terms/compliance/nodes.h"
#include "terms/resources.h"

static const char *const forms[] = {"Exact", "UpperBoundedRange", "LowerBoundedRange", "Range"};
static const char *const bounds[] = {"LowerBound", "UpperBound"};
static const char *const kinds[] = {WSAG_JSDL_AMOUNTS};

/* These say where to run, and book nothing. */
static const char *const wishes[] = {"CandidateHosts", "OperatingSystem", "CPUArchitecture"};

#define IS_AMONG(node, names) is_among(node, names, WSAG_COUNT(names))

static bool is_among(const xmlNode *node, const char *const *names, size_t count)
{
    return node && node->type == XML_ELEMENT_NODE &&
           wsag_name_index((const char *)node->name, names, count) >= 0 &&
           wsag_same(wsag_xml_namespace(node), WSAG_NS_JSDL);
}

/* The element, such as TotalCPUCount, for which `node` gives a number; or NULL. */
static const xmlNode *amount_of(const xmlNode *node)
{
    if (IS_AMONG(node, bounds) && IS_AMONG(node->parent, forms))
        return node->parent->parent;
    return IS_AMONG(node, forms) && !wsag_xml_is(node, WSAG_NS_JSDL, "Range") ? node->parent : NULL;
}

static void ensure_children(xmlNode *element, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (wsag_xml_child(element, WSAG_NS_JSDL, names[i]))
            continue;
        xmlNode *child = xmlNewChild(element, NULL, (const xmlChar *)names[i], NULL);
        xmlSetNs(child, xmlNewNs(child, (const xmlChar *)WSAG_NS_JSDL, NULL));
    }
}

/* Give a copy of the template every amount in every form, and point its terms to the originals. */
static void fill_out(xmlNode *copy, const xmlNode *original)
{
    static const char *const resources[] = {"Resources"};
    copy->_private = (void *)original;
    if (wsag_xml_is(copy, WSAG_NS_JSDL, "JobDescription"))
        ensure_children(copy, resources, WSAG_COUNT(resources));
    else if (IS_AMONG(copy, resources))
        ensure_children(copy, kinds, WSAG_COUNT(kinds));
    else if (wsag_xml_is(copy, WSAG_NS_JSDL, "Range"))
        ensure_children(copy, bounds, WSAG_COUNT(bounds));
    else if (IS_AMONG(copy, kinds) || IS_AMONG(xmlFirstElementChild(copy), forms))
        ensure_children(copy, forms, WSAG_COUNT(forms));
    xmlNode *counterpart = xmlFirstElementChild((xmlNode *)original);
    WSAG_XML_EACH_CHILD (child, copy) {
        fill_out(child, counterpart);
        counterpart = xmlNextElementSibling(counterpart);
    }
}

static wsag_error_t *note_reach(wsag_document_survey_t *template,
                                const wsag_document_survey_t *probe,
                                const wsag_location_t *location, unsigned mark)
{
    apr_array_header_t *nodes;
    WSAG_TRY(wsag_survey_select(&nodes, probe, location));
    for (int i = 0; i < nodes->nelts; i++) {
        const xmlNode *amount = amount_of(APR_ARRAY_IDX(nodes, i, xmlNode *));
        const xmlNode *term = amount ? wsag_node_term(amount) : NULL;
        if (!term)
            continue;
        wsag_notes_t *notes = wsag_survey_write(template, term->_private);
        if (!notes->amounts)
            notes->amounts = apr_hash_make(template->pool);
        const char *name = apr_pstrdup(template->pool, (const char *)amount->name);
        uintptr_t marks = (uintptr_t)apr_hash_get(notes->amounts, name, APR_HASH_KEY_STRING);
        apr_hash_set(notes->amounts, name, APR_HASH_KEY_STRING, (void *)(marks | mark));
    }
    return NULL;
}

static wsag_error_t *probe_with_all(wsag_document_survey_t *template,
                                    const wsag_document_survey_t *probe,
                                    const apr_array_header_t *items,
                                    const apr_array_header_t *guards)
{
    for (int i = 0; i < items->nelts; i++) {
        const wsag_item_t *item = &APR_ARRAY_IDX(items, i, wsag_item_t);
        if (item->shape && !item->is_particle)
            WSAG_TRY(note_reach(template, probe, item->location, WSAG_OPENS_VALUE));
    }
    for (int i = 0; i < guards->nelts; i++) {
        const wsag_guard_t *guard = &APR_ARRAY_IDX(guards, i, wsag_guard_t);
        if (guard->is_variable)
            WSAG_TRY(note_reach(template, probe, guard->location, WSAG_READ));
    }
    return NULL;
}

wsag_error_t *wsag_amounts_survey(wsag_document_survey_t *template, const apr_array_header_t *items,
                                  const apr_array_header_t *guards)
{
    apr_pool_t *scratch_pool = wsag_pool_create(template->pool);
    xmlDoc *copy = xmlCopyDoc((xmlDoc *)template->document, 1);
    fill_out(xmlDocGetRootElement(copy), xmlDocGetRootElement(template->document));
    wsag_error_t *err =
        probe_with_all(template, wsag_survey_make(copy, scratch_pool), items, guards);
    apr_pool_destroy(scratch_pool);
    xmlFreeDoc(copy);
    return err;
}

typedef struct inspection_t {
    wsag_review_t *review;
    apr_hash_t *amounts;
} inspection_t;

static bool has_marks(const wsag_review_t *review, const xmlNode *node, unsigned marks)
{
    return (wsag_survey_read(review->offer, node)->marks & marks) == marks;
}

static bool widens_nothing(const xmlNode *attribute, apr_pool_t *pool)
{
    const char *text = wsag_xml_text(attribute, pool);
    return attribute->ns || wsag_same(text, "false") || text[strspn(text, "+-0.")] == '\0';
}

/* `model` is the template's number in that form, or NULL. */
static void check_number(wsag_review_t *review, const xmlNode *model, const xmlNode *number,
                         unsigned needed)
{
    apr_pool_t *pool = review->pool;
    if (!has_marks(review, number, needed) && !(model && wsag_same_value(review, model, number))) {
        WSAG_COMPLAIN(review, number, "%s is %s; allowed: only the form of %s that the template %s",
                      wsag_node_path(number, pool), wsag_node_quote(number, pool),
                      wsag_node_label(amount_of(number), pool),
                      needed & WSAG_OPENS_VALUE ? "constrains" : "reads");
        return;
    }
    WSAG_EACH_ATTRIBUTE (attribute, number) {
        const xmlNode *original = model ? wsag_node_same_attribute(model, attribute) : NULL;
        if (!widens_nothing(attribute, pool) && !has_marks(review, attribute, WSAG_OPENS_VALUE) &&
            !(original && wsag_same_value(review, original, attribute)))
            WSAG_COMPLAIN(review, attribute,
                          "%s is %s, which changes a constrained amount, and no Item opens it",
                          wsag_node_path(attribute, pool), wsag_node_quote(attribute, pool));
    }
}

static bool holds_what_is_open(const wsag_review_t *review, const xmlNode *element)
{
    WSAG_XML_EACH_CHILD (child, element) {
        if (has_marks(review, child, WSAG_OPENS_BELOW) || holds_what_is_open(review, child))
            return true;
    }
    return false;
}

/* Opening a whole job is not an offer of every kind of resource: an Item has to name the kind. */
static bool an_item_offers(const wsag_review_t *review, const xmlNode *kind)
{
    return wsag_items_name(review->items, (const char *)kind->name, false) &&
           (wsag_survey_is_open(review->offer, kind) || holds_what_is_open(review, kind));
}

static const char *counted_name(const xmlNode *element, apr_pool_t *pool)
{
    return wsag_xml_is(element, WSAG_NS_TERMS, "Counted")
               ? wsag_xml_attribute(element, "", "Name", pool)
               : NULL;
}

/* The child of the template's `model` that stands for the same thing as the offer's `child`. */
static const xmlNode *original_of(const xmlNode *model, const xmlNode *child, apr_pool_t *pool)
{
    const char *name = counted_name(child, pool);
    WSAG_XML_EACH_CHILD (candidate, model) {
        if (wsag_node_order(candidate, child) == 0 &&
            (!name || wsag_same(name, counted_name(candidate, pool))))
            return candidate;
    }
    return NULL;
}

/* An Item on one Name offers no other. Where the template has JSDL's bandwidth, that is the form
 * which it limits and prices. */
static bool offers_counted(const wsag_review_t *review, const xmlNode *model,
                           const xmlNode *counted, const char *name)
{
    static const char other_form[] = "IndividualNetworkBandwidth";
    if (wsag_same(name, WSAG_RESOURCE_BANDWIDTH) &&
        (wsag_xml_child(model, WSAG_NS_JSDL, other_form) ||
         wsag_items_name(review->items, other_form, false)))
        return false;
    return has_marks(review, counted, WSAG_OPENS_BELOW) ||
           (wsag_items_name(review->items, "Counted", true) &&
            wsag_survey_is_open(review->offer, counted));
}

/* What `child`, which the template's `model` lacks, would book that is not on offer; or NULL. */
static const char *unoffered(const wsag_review_t *review, const xmlNode *model,
                             const xmlNode *child)
{
    bool books = wsag_xml_is(child->parent, WSAG_NS_JSDL, "Resources")
                     ? !IS_AMONG(child, wishes)
                     : wsag_xml_is(child, WSAG_NS_POSIX, "MemoryLimit");
    if (!books)
        return NULL;
    const char *name = counted_name(child, review->pool);
    if (!name)
        return an_item_offers(review, child) ? NULL : wsag_node_label(child, review->pool);
    return offers_counted(review, model, child, name)
               ? NULL
               : apr_psprintf(review->pool, "Counted \"%s\"",
                              wsag_printable(name, 60, review->pool));
}

static void inspect(const inspection_t *inspection, const xmlNode *model, const xmlNode *element)
{
    wsag_review_t *review = inspection->review;
    WSAG_XML_EACH_CHILD (child, element) {
        const xmlNode *original = original_of(model, child, review->pool);
        const char *lacking = original ? NULL : unoffered(review, model, child);
        const xmlNode *amount = inspection->amounts ? amount_of(child) : NULL;
        uintptr_t needed =
            amount ? (uintptr_t)apr_hash_get(inspection->amounts, amount->name, APR_HASH_KEY_STRING)
                   : 0;
        if (lacking)
            WSAG_COMPLAIN(review, child, "the template does not offer %s", lacking);
        else if (needed)
            check_number(review, original, child, (unsigned)needed);
        else
            inspect(inspection, original, child);
    }
}

void wsag_amounts_check(wsag_review_t *review, const xmlNode *model, const xmlNode *term)
{
    inspection_t inspection = {review, wsag_survey_read(review->template, model)->amounts};
    inspect(&inspection, model, term);
}
