/* The first round of a purchase: what the suppliers offer, and when they have room. */
#ifndef WSAG_BROKER_CANVASS_H
#define WSAG_BROKER_CANVASS_H

#include "broker/needs.h"

/** Ask all options that are not out, and choose one for each need. Sets *start to the common start.
 * Holds nothing. Fails with WSAG_ERR_REFUSED, saying what each supplier said. */
wsag_error_t *wsag_canvass(apr_time_t *start, wsag_broker_t *broker, wsag_mandate_t *mandate,
                           apr_pool_t *pool);

#endif
