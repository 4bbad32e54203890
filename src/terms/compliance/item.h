/* The Items of a template's CreationConstraints. */
#ifndef WSAG_TERMS_COMPLIANCE_ITEM_H
#define WSAG_TERMS_COMPLIANCE_ITEM_H

#include "terms/compliance/review.h"
#include "terms/compliance/shape.h"

typedef struct wsag_item_t {
    const char *label;
    const wsag_location_t *location;
    const wsag_shape_t *shape; /* NULL where anything will do */
    bool is_particle;
    bool optional;
    bool single;
    const apr_array_header_t *defaults; /* xmlNode *: what it selects in the template */
} wsag_item_t;

/** Compile a wsag:Item, and mark what it opens in `template`. */
wsag_error_t *wsag_item_compile(wsag_item_t *item, const xmlNode *element, const wsag_xsd_t *xsd,
                                wsag_document_survey_t *template);

/** Judge the offer, and mark what the Item opens in it. */
wsag_error_t *wsag_item_check(const wsag_item_t *item, wsag_review_t *review,
                              wsag_matcher_t *matcher);

/** Whether one of `items` (wsag_item_t) names such an element, in its particle or, unless
 * `in_particle`, in its Location. */
bool wsag_items_name(const apr_array_header_t *items, const char *name, bool in_particle);

#endif
