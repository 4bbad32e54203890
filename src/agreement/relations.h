/* Agreements that draw on, add to or hang from others. */
#ifndef WSAG_AGREEMENT_RELATIONS_H
#define WSAG_AGREEMENT_RELATIONS_H

#include "agreement/case.h"

/** Let a new agreement claim the reservation `id`, if its owner may. */
wsag_error_t *wsag_relate_claim(wsag_case_t *item, const wsag_user_t *owner, const char *id);

/** Check what a new agreement names, and narrow its window to that. Gives the keys (int64_t) of
 * all that it depends on. */
wsag_error_t *wsag_relate(apr_array_header_t **parents, wsag_case_t *item, const wsag_user_t *owner,
                          const wsag_relations_t *relations);

/** Store them, once the agreement has had its first move. */
wsag_error_t *wsag_relations_save(wsag_case_t *item, const apr_array_header_t *parents,
                                  const apr_array_header_t *claimants);

/** At the end of a step: end what depends on each agreement that has ended, and so on down. */
wsag_error_t *wsag_end_dependents(wsag_step_t *step);

/** A job that seems to be under way is spared when a parent runs out. Gives such a one, or NULL. */
wsag_error_t *wsag_ended_parent(const wsag_agreement_t **parent, const wsag_case_t *item);

/** For a job that turns out not to have started: end it if that is why it was spared. */
wsag_error_t *wsag_end_if_orphaned(wsag_case_t *item);

/** Have a new agreement claim a reservation, and keep to its time. */
wsag_error_t *wsag_enter_reservation(wsag_case_t *item, const wsag_agreement_t *reservation);

#endif
