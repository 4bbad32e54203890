/* What hangs from an agreement passes to its successor. */
#ifndef WSAG_AGREEMENT_SUCCESSOR_DEPENDENTS_H
#define WSAG_AGREEMENT_SUCCESSOR_DEPENDENTS_H

#include "agreement/case.h"

/** Fails with WSAG_ERR_CONFLICT, naming it, if the slot or the amounts of `item` would strand a
 * claim or a job in a sandbox. */
wsag_error_t *wsag_successor_dependents_check(wsag_case_t *item, wsag_case_t *predecessor);

/** The predecessor has ended, and its subscribers get that before what happens to `item`. */
wsag_error_t *wsag_successor_dependents_take(wsag_case_t *item, wsag_case_t *predecessor);

#endif
