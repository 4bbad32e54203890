/* What the adapter holds or runs for an agreement passes to its successor, under the same run id.
 *
 * The adapter is asked last, and before the successor binds, for its slot and for whatever a
 * running job gains. So no crash can leave a job short of what was promised. What the job loses is
 * taken afterwards, by the successor's share task. If the successor falls through after the adapter
 * was asked, the predecessor's own tasks put things back. */
#ifndef WSAG_AGREEMENT_SUCCESSOR_RUN_H
#define WSAG_AGREEMENT_SUCCESSOR_RUN_H

#include "agreement/chores.h"

/** In place of the adapter's `confirm`, for a Pending successor. */
wsag_error_t *wsag_successor_run_ask(const wsag_effect_t *effect, const wsag_job_spec_t *spec);

/** Have the adapter go back to what was agreed for the predecessor. */
void wsag_successor_run_undo(wsag_case_t *predecessor);

void wsag_successor_run_take(wsag_case_t *item, wsag_case_t *predecessor);

#endif
