/* What becomes of an agreement's parts as the agreement moves. */
#ifndef WSAG_BROKER_PARTS_H
#define WSAG_BROKER_PARTS_H

#include "agreement/case.h"
#include "store/parts.h"
#include "store/sites.h"

/** The main part of a job or a sandbox, and its supplier, on a snapshot of its own. Fails with
 * WSAG_ERR_BAD_STATE while it has none. */
wsag_error_t *wsag_broker_locate_id(wsag_site_t **site, wsag_part_t **part, wsag_store_t *store,
                                    const char *id, apr_pool_t *pool);

/** Save a part with an errand, which the tracker repeats until it is done. */
wsag_error_t *wsag_part_send(wsag_step_t *step, wsag_part_t *part, wsag_errand_t errand);

/** Give an agreement the slot that its suppliers have. Sets *taken unless that would overbook the
 * broker's limits or lie outside its reservation, in which case nothing changes. */
wsag_error_t *wsag_broker_take_slot(bool *taken, wsag_case_t *item, apr_time_t start,
                                    apr_time_t end);

/** "part NAME at SITE". */
const char *wsag_part_label(const wsag_part_t *part, apr_pool_t *pool);

/* For the supply line. */
wsag_error_t *wsag_parts_are_bound(bool *bound, wsag_case_t *item);
wsag_error_t *wsag_parts_follow(wsag_case_t *item, const wsag_agreement_t *before);

#endif
