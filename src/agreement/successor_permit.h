/* What a group's manager is told of the contract that a successor would replace. */
#ifndef WSAG_AGREEMENT_SUCCESSOR_PERMIT_H
#define WSAG_AGREEMENT_SUCCESSOR_PERMIT_H

#include "agreement/case.h"
#include "store/permits.h"

/** Fill in the request's `supersedes`, what the line has spent and what would be freed, and set
 * `parallel` as the predecessor has it. All zeros for an agreement that replaces none. */
wsag_error_t *wsag_successor_permit_describe(wsag_letter_t *request, const wsag_case_t *item);

/** A manager is asked once, and the old terms run on while a change is Pending. Where they are
 * dearer, raise most_cost by the most that this can add. `remote` is whether the manager is. */
wsag_error_t *wsag_successor_permit_provide_money(wsag_case_t *item, bool remote);

/** The same for CPU time, which is added to *cpu_time. */
wsag_error_t *wsag_successor_permit_provide_cpu(int64_t *cpu_time, wsag_case_t *item, bool remote);

#endif
