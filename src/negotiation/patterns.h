/* The patterns in a client's Items. libxml2 backtracks, so their work is bounded before they run.
 */
#ifndef WSAG_NEGOTIATION_PATTERNS_H
#define WSAG_NEGOTIATION_PATTERNS_H

#include "base/xml.h"

typedef struct wsag_patterns_t wsag_patterns_t;

/** Find those of an Item, and add to *work what compiling it takes. NULL if it has none. */
wsag_error_t *wsag_patterns_find(const wsag_patterns_t **patterns, double *work,
                                 const xmlNode *item, apr_pool_t *pool);

/** Add to *work the most ways in which they could try a text of `size` bytes. Both calls fail with
 * WSAG_ERR_LIMIT once that is too much for one offer. */
wsag_error_t *wsag_patterns_weigh(double *work, const wsag_patterns_t *patterns, size_t size);

#endif
