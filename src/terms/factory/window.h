/* Moving the default start and end of a sketch. */
#ifndef WSAG_TERMS_FACTORY_WINDOW_H
#define WSAG_TERMS_FACTORY_WINDOW_H

#include "base/clock.h"
#include "terms/factory/sketch.h"

typedef struct wsag_asked_window_t {
    xmlNode *term; /* the time term that is delivered, or NULL */
    bool start_asked;
    bool end_asked; /* also where a parameter removed it */
} wsag_asked_window_t;

/** Free the defaults that no parameter set from their stored times, so that the sketch asks for
 * the same length at any time from `now`, or from the start that was asked for. */
wsag_error_t *wsag_window_open(wsag_asked_window_t *window, wsag_sketch_t *sketch, apr_time_t now);

/** Set each of the two times, where the stored template lets an offer give it that value.
 * WSAG_NEVER leaves one as it is. */
void wsag_window_set(const wsag_asked_window_t *window, wsag_sketch_t *sketch, apr_time_t start,
                     apr_time_t end);

#endif
