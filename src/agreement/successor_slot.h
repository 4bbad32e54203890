/* The capacity of a successor. While that is Pending it holds only its extras: what it needs beyond
 * what its predecessor holds, before, during and after the predecessor's slot. */
#ifndef WSAG_AGREEMENT_SUCCESSOR_SLOT_H
#define WSAG_AGREEMENT_SUCCESSOR_SLOT_H

#include "agreement/case.h"

/** Choose its slot, which must start at `begun` unless that is 0. The refusal names what would fit.
 */
wsag_error_t *wsag_successor_slot_place(wsag_case_t *item, wsag_case_t *predecessor,
                                        apr_time_t begun, bool afresh);

/** Hold the extras of the slot that was chosen, unless it does already. It must have been saved. */
wsag_error_t *wsag_successor_slot_take(wsag_case_t *item, wsag_case_t *predecessor);

wsag_error_t *wsag_successor_slot_drop(wsag_case_t *item);

/** Exchange the extras and the predecessor's slot for a whole slot. */
wsag_error_t *wsag_successor_slot_settle(wsag_case_t *item, wsag_case_t *predecessor);

#endif
