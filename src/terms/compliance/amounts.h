/* JSDL resources: an offer books only the kinds on offer, and cannot take an amount past its
 * constraint by writing it in another of JSDL's range forms. */
#ifndef WSAG_TERMS_COMPLIANCE_AMOUNTS_H
#define WSAG_TERMS_COMPLIANCE_AMOUNTS_H

#include "terms/compliance/review.h"

/** Note on each term of `template` the amounts, by name, of which `items` or the variables among
 * `guards` would select some form, with the marks that this would give. */
wsag_error_t *wsag_amounts_survey(wsag_document_survey_t *template, const apr_array_header_t *items,
                                  const apr_array_header_t *guards);

/** Judge the offer's description `term` against the template's `model`. */
void wsag_amounts_check(wsag_review_t *review, const xmlNode *model, const xmlNode *term);

#endif
