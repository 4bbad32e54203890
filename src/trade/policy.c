#include "trade/policy.h"

#include "ledger/accounts.h"

static wsag_error_t *check_part(const wsag_remote_standing_t *part, const wsag_config_t *config,
                                const wsag_resale_t *sale, apr_pool_t *pool)
{
    if (part->shared_account && !config->shares_accounts)
        return wsag_errorf(WSAG_ERR_REFUSED,
                           "the broker's users could reach each other's files there, which "
                           "[community] share_accounts does not allow");
    if (!config->cost_percent || !wsag_most_cost(part))
        return NULL;
    const char *asked = wsag_account_currency(part->currency, pool);
    const char *own = wsag_account_currency(sale->currency, pool);
    if (!wsag_same(asked, own))
        return wsag_errorf(WSAG_ERR_REFUSED, "it charges in %s, and the broker in %s",
                           wsag_printable(asked, 20, pool), wsag_printable(own, 20, pool));
    if (sale->metered && !part->metered && part->price)
        return wsag_errorf(
            WSAG_ERR_REFUSED,
            "it charges for all that is booked, and the broker only for what is used");
    return NULL;
}

static wsag_money_t ending_fee_of(const wsag_remote_standing_t *part)
{
    return WSAG_MAX(0, part->ending_fee);
}

static wsag_error_t *check_sum(int *culprit,
                               wsag_money_t (*cost_of)(const wsag_remote_standing_t *),
                               const wsag_remote_standing_t *parts, int count, __int128 allowed,
                               const char *what, apr_pool_t *pool)
{
    __int128 cost = 0;
    *culprit = 0;
    for (int i = 0; i < count; i++) {
        if (cost_of(&parts[i]) > cost_of(&parts[*culprit]))
            *culprit = i;
        cost += cost_of(&parts[i]);
    }
    if (cost <= allowed)
        return NULL;
    return wsag_errorf(WSAG_ERR_REFUSED,
                       "%s would cost the community %s, which pays %s for it at most", what,
                       wsag_money_format((wsag_money_t)WSAG_MIN(cost, INT64_MAX), pool),
                       wsag_money_format((wsag_money_t)WSAG_MIN(allowed, INT64_MAX), pool));
}

wsag_error_t *wsag_trade_may_buy(int *culprit, const wsag_config_t *config,
                                 const wsag_resale_t *sale, const wsag_remote_standing_t *parts,
                                 int count, apr_pool_t *scratch_pool)
{
    __int128 percent = config->cost_percent;
    for (*culprit = 0; *culprit < count; ++*culprit)
        WSAG_TRY(check_part(&parts[*culprit], config, sale, scratch_pool));
    if (!percent)
        return NULL;
    WSAG_TRY(check_sum(culprit, wsag_most_cost, parts, count, sale->most * percent / 100, "it",
                       scratch_pool));
    wsag_error_t *err =
        check_sum(culprit, ending_fee_of, parts, count, sale->ending_fee * percent / 100,
                  "ending it early", scratch_pool);
    return sale->ending_fee ? err
                            : wsag_error_wrapf(err, "the broker has no fee or deposit of its own");
}
