/* What a broker's community lets it pay. */
#ifndef WSAG_TRADE_POLICY_H
#define WSAG_TRADE_POLICY_H

#include "remote/holds.h"
#include "store/agreements.h"

/** What an agreement's owner pays the broker. */
typedef struct wsag_resale_t {
    const char *currency;
    wsag_money_t most;
    wsag_money_t ending_fee; /* for ending it unused */
    bool metered;            /* a job that ends early costs less */
} wsag_resale_t;

/** Whether the community lets a sale stand on these held parts. Fails with WSAG_ERR_REFUSED, and
 * sets *culprit to the index of the part to do without. */
wsag_error_t *wsag_trade_may_buy(int *culprit, const wsag_config_t *config,
                                 const wsag_resale_t *sale, const wsag_remote_standing_t *parts,
                                 int count, apr_pool_t *scratch_pool);

#endif
