/* Who owes what. docs/reservations.md has the table. */
#ifndef WSAG_AGREEMENT_SETTLE_H
#define WSAG_AGREEMENT_SETTLE_H

#include "agreement/case.h"

/** Charge for an agreement that was in force and has ended, and judge its job. */
wsag_error_t *wsag_settle(wsag_case_t *item);

/** What the provider loses by ending an agreement early. */
typedef struct wsag_forfeit_t {
    wsag_money_t price, penalty, fee;
} wsag_forfeit_t;

/** If `party`, the provider or the revoker, ended it `at`. Changes only the case, which is one from
 * wsag_case_imagine. */
wsag_error_t *wsag_settle_foresee(wsag_forfeit_t *forfeit, wsag_case_t *imagined,
                                  wsag_party_t party, apr_time_t at);

/** Whether a job was started too late to have its whole wall time before its deadline. */
bool wsag_started_late(const wsag_agreement_t *job);

/** What is added to its terms' fee if the consumer ends it early. A successor inherits that amount.
 * In the first of a line, fee_offset is the least that it then costs in all. */
wsag_money_t wsag_added_fee(const wsag_agreement_t *agreement, wsag_money_t paid_anyway);

#endif
