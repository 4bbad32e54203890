/* Administrators' orders to the ledger, as steps of the core. */
#ifndef WSAG_AGREEMENT_FUNDS_H
#define WSAG_AGREEMENT_FUNDS_H

#include "agreement/core.h"
#include "ledger/orders.h"

/** Have `carry_out` act on `order`, and wait for the commit. A correction also shows in the history
 * and the balance of the agreement that it concerns. */
wsag_error_t *wsag_core_order(wsag_core_t *core, const wsag_user_t *administrator,
                              wsag_order_fn *carry_out, wsag_ledger_order_t *order,
                              apr_pool_t *pool);

#endif
