/* What a broker owes its suppliers, and what they owe it. */
#ifndef WSAG_TRADE_BOOKS_H
#define WSAG_TRADE_BOOKS_H

#include "agreement/case.h"
#include "remote/holds.h"

/** The holder of a supplier's account, whose balance is what this site owes it. */
const char *wsag_supplier_account(const char *site, apr_pool_t *pool);

/** Bring the books into line with how a part stands. The first standing, which should be that of
 * the hold, fixes the most that the part can cost. `item` is the agreement that stands or stood on
 * it, or NULL; its owner gets what the supplier pays for failing. Harmless to repeat. */
wsag_error_t *wsag_trade_book(wsag_step_t *step, wsag_case_t *item, const char *site,
                              const wsag_remote_standing_t *part);

/** A host owes this site what a bidder has forfeited there, and the agreement's owner gets it. Once
 * for each `reference`. */
wsag_error_t *wsag_trade_book_forfeit(wsag_case_t *item, const char *host, const char *reference,
                                      wsag_money_t amount);

/** For a part that was undone, and so costs nothing whatever its supplier says. */
wsag_error_t *wsag_trade_write_off(wsag_step_t *step, const char *site, const char *id);

#endif
