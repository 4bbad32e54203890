/* What a template's Items and Variables select in one document: the template itself, or an offer.
 */
#ifndef WSAG_TERMS_COMPLIANCE_SURVEY_H
#define WSAG_TERMS_COMPLIANCE_SURVEY_H

#include <apr_hash.h>

#include "terms/location.h"

enum {
    WSAG_OPENS_VALUE = 1, /* an Item with no particle selects this value */
    WSAG_OPENS_BELOW = 2, /* an Item selects it inside a description term */
    WSAG_READ = 4,        /* a Variable selects it */
};

/** A Location whose nodes are fixed unless opened, even in a description term. */
typedef struct wsag_guard_t {
    const wsag_location_t *location;
    const char *reason;
    bool is_variable;
    bool has_default; /* of a variable: it selects something in the template */
} wsag_guard_t;

/** A node to be paired with its like in the other document. */
typedef struct wsag_spot_t {
    const xmlNode *node;
    const wsag_guard_t *guard; /* NULL among siblings */
    int rank;                  /* among what the guard selects, or among the siblings */
} wsag_spot_t;

typedef struct wsag_notes_t {
    const xmlNode *node;
    unsigned marks;
    apr_array_header_t *guarded; /* wsag_spot_t: of a term, or of the root for what is in none */
    apr_hash_t *amounts;         /* of a template's term: see amounts.h */
} wsag_notes_t;

typedef struct wsag_document_survey_t {
    const xmlDoc *document;
    apr_hash_t *notes;
    apr_pool_t *pool;
} wsag_document_survey_t;

wsag_document_survey_t *wsag_survey_make(const xmlDoc *document, apr_pool_t *pool);

/** What the Location selects, leaving out the inside of a template's constraints. */
wsag_error_t *wsag_survey_select(apr_array_header_t **nodes, const wsag_document_survey_t *survey,
                                 const wsag_location_t *location);

/** Never NULL. */
const wsag_notes_t *wsag_survey_read(const wsag_document_survey_t *survey, const xmlNode *node);
wsag_notes_t *wsag_survey_write(wsag_document_survey_t *survey, const xmlNode *node);

/** Mark what an Item opens by selecting `node`. */
void wsag_survey_open(wsag_document_survey_t *survey, const xmlNode *node, bool by_particle);

/** Whether an Item opens everything at and below `node`. */
bool wsag_survey_is_open(const wsag_document_survey_t *survey, const xmlNode *node);

/** Note what each wsag_guard_t selects. */
wsag_error_t *wsag_survey_guard(wsag_document_survey_t *survey, const apr_array_header_t *guards);

#endif
