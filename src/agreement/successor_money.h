/* The money and the guarantees of a successor. Its terms describe the whole of the service, so it
 * is let off what they would charge for the time before it took over. */
#ifndef WSAG_AGREEMENT_SUCCESSOR_MONEY_H
#define WSAG_AGREEMENT_SUCCESSOR_MONEY_H

#include "agreement/case.h"

/** Price it as if it took over now, and hold what the predecessor's hold would not cover. A
 * proposal holds nothing until it is accepted, nor a group member's until it is allowed. */
wsag_error_t *wsag_successor_money_hold(wsag_case_t *item, wsag_case_t *predecessor, bool begun);

/** For how long `old` can still be in use if `agreement` takes over as late as `until`. */
apr_interval_time_t wsag_successor_money_meanwhile(const wsag_agreement_t *agreement,
                                                   const wsag_agreement_t *old, apr_time_t until);

/** Raise most_cost by what the two would cost more if the old terms ran for that much longer. The
 * next wsag_successor_money_hold takes that off again. */
wsag_error_t *wsag_successor_money_provide(wsag_case_t *item, wsag_case_t *predecessor,
                                           apr_interval_time_t meanwhile);

/** What an agreement owes for being superseded now: for its use, and as a fee for ending early. */
wsag_error_t *wsag_successor_money_dues(wsag_money_t *charge, wsag_money_t *fee,
                                        wsag_case_t *predecessor);

/** The predecessor has been settled: hold all that the successor can cost, and go on judging. */
wsag_error_t *wsag_successor_money_take(wsag_case_t *item, wsag_case_t *predecessor);

#endif
