/* One judgement of an offer: the two documents, and the complaints so far. */
#ifndef WSAG_TERMS_COMPLIANCE_REVIEW_H
#define WSAG_TERMS_COMPLIANCE_REVIEW_H

#include "terms/compliance/survey.h"
#include "terms/declarations.h"

typedef struct wsag_review_t {
    const wsag_declarations_t *declarations;
    const apr_array_header_t *items; /* wsag_item_t */
    const wsag_document_survey_t *template;
    wsag_document_survey_t *offer;
    bool order_matters; /* some Location counts positions */
    apr_pool_t *pool;

    wsag_text_t *complaints; /* NULL while there are none */
    int count;               /* in this section, shown or not */
    int room;                /* how many the section shows; 0 in a trial */
} wsag_review_t;

/** Whether the next complaint will be shown. */
static inline bool wsag_review_is_heard(const wsag_review_t *review)
{
    return review->count < review->room;
}

/** Count a complaint about the offer's node `at`. Its arguments are only evaluated if it is shown.
 */
#define WSAG_COMPLAIN(review, at, ...)                                                             \
    ((wsag_review_is_heard(review) ? wsag_review_say(review, at, __VA_ARGS__) : (void)0),          \
     (void)(review)->count++)

void wsag_review_say(wsag_review_t *review, const xmlNode *at, const char *format, ...)
    WSAG_PRINTF(3, 4);

/** End a section, saying how many complaints it left out, and begin one that shows `room`. */
void wsag_review_section(wsag_review_t *review, int room);

#endif
