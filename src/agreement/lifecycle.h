/* The moves of an agreement, each with all that goes with it. */
#ifndef WSAG_AGREEMENT_LIFECYCLE_H
#define WSAG_AGREEMENT_LIFECYCLE_H

#include "agreement/case.h"

/** How long after its slot has begun a job may start without being late or needing a new slot. */
#define WSAG_START_GRACE WSAG_SECOND

/** How long an adapter has to confirm a hold. */
#define WSAG_CONFIRMATION_TIME WSAG_MINUTE

/** Whether the adapter has to agree to its slot. */
bool wsag_needs_confirmation(const wsag_agreement_t *agreement, const wsag_adapter_t *adapter);

/** The hold of wsag_core_hold, as part of a step. A retry gets the earlier agreement. */
wsag_error_t *wsag_hold_in(wsag_case_t **item, wsag_step_t *step, const wsag_quote_t *quote);

/** When nothing would be left of a Pending agreement. */
apr_time_t wsag_latest_hold(const wsag_agreement_t *agreement);

/** The first move: to Observed, or to Pending if someone has to be asked. */
wsag_error_t *wsag_admit(wsag_case_t *item);

/** One of those whom a pending offer awaited has agreed. It becomes binding after the last. */
wsag_error_t *wsag_proceed(wsag_case_t *item, const char *why);

/** Whether wsag_proceed leaves that to its deal. At a broker the suppliers of each part answer in
 * their own time, and those of the last may still refuse. */
bool wsag_binds_with_others(const wsag_case_t *item);

/** For one that awaits nobody. */
wsag_error_t *wsag_make_binding(wsag_case_t *item, const char *why);

/** Find a pending offer a slot that has not passed yet, if it needs one. */
wsag_error_t *wsag_refresh_slot(wsag_case_t *item);

/** Turn down a pending offer. One whose initiator is still waiting leaves nothing behind. */
wsag_error_t *wsag_reject(wsag_case_t *item, const char *why);

/** The same for the reason in `refusal`, unless that is a failure of the store. */
wsag_error_t *wsag_reject_for(wsag_case_t *item, wsag_error_t *refusal);

/** The service terms become Ready. */
wsag_error_t *wsag_begin_service(wsag_case_t *item, const char *why);

/** The reverse. */
wsag_error_t *wsag_suspend_service(wsag_case_t *item, const char *why);

/** End it early; where a job may be running, as soon as that has stopped. */
wsag_error_t *wsag_terminate(wsag_case_t *item, wsag_party_t party, const char *why);

/** Settle it, give back its capacity and make it final. */
wsag_error_t *wsag_finish(wsag_case_t *item, wsag_state_t state, const char *why);

#endif
