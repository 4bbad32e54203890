/* The offer that a broker makes to a supplier. No I/O. */
#ifndef WSAG_BROKER_OFFER_H
#define WSAG_BROKER_OFFER_H

#include "broker/needs.h"

typedef struct wsag_time_bounds_t {
    apr_time_t start;
    apr_time_t deadline; /* or WSAG_NEVER */
} wsag_time_bounds_t;

/** The time within which each part has to lie. `start` is as below. */
wsag_time_bounds_t wsag_offer_bounds(const wsag_mandate_t *mandate, apr_time_t start);

/** Fill in the template of the need's chosen option. `start` is the common one, where the mandate
 * is split. Fails with WSAG_ERR_UNSUPPORTED if the template has no place for something. */
wsag_error_t *wsag_offer_for_need(const char **text, const wsag_mandate_t *mandate,
                                  const wsag_requirement_t *need, const char *reference,
                                  apr_time_t start, apr_pool_t *pool);

#endif
