#include "tests/simulation/accounts.h"

#include <limits.h>

#include <apr_hash.h>

#include "store/transfers.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"

struct accounts_t {
    apr_hash_t *balances; /* wsag_money_t, by "HOLDER CURRENCY" */
    int64_t last_transfer;
};

accounts_t *accounts_create(apr_pool_t *pool)
{
    accounts_t accounts = {apr_hash_make(pool), 0};
    return apr_pmemdup(pool, &accounts, sizeof accounts);
}

static wsag_money_t *balance_of(const accounts_t *accounts, const char *holder,
                                const char *currency, apr_pool_t *scratch_pool)
{
    const char *name = apr_pstrcat(scratch_pool, holder, " ", currency, NULL);
    wsag_money_t *balance = apr_hash_get(accounts->balances, name, APR_HASH_KEY_STRING);
    if (!balance)
        apr_hash_set(accounts->balances, apr_pstrdup(test_pool, name), APR_HASH_KEY_STRING,
                     balance = WSAG_NEW(test_pool, wsag_money_t));
    return balance;
}

uint64_t accounts_intervals(const site_t *site, const wsag_agreement_t *service, const char *term,
                            apr_pool_t *scratch_pool)
{
    apr_array_header_t *violations;
    uint64_t intervals = 0;
    REQUIRE_OK(wsag_store_violations(&violations, model_db(site), service->key, scratch_pool));
    WSAG_EACH (const wsag_violation_t, violation, violations) {
        if (!violation->penalty || !wsag_same(violation->term, term))
            continue;
        uint64_t interval = UINT64_C(1) << (violation->at - service->began) / PENALTY_INTERVAL;
        REQUIRE(violation->penalty == PENALTY && !(intervals & interval),
                "an interval of %s of %s is charged twice", term, service->id);
        intervals |= interval;
    }
    return intervals;
}

static void check_payment(site_t *site, const wsag_transfer_t *transfer, apr_pool_t *scratch_pool)
{
    known_t *known = model_known(site, transfer->agreement);
    REQUIRE(known->is_stored && known->now.observed, "money moves for %s, which is no contract",
            known->id);
    if (transfer->purpose == WSAG_FOR_PRICE)
        REQUIRE(!known->prices_paid++ && known->now.ended,
                "the price of %s is charged twice, or before its end", known->id);
    if (transfer->purpose == WSAG_FOR_PENALTY && known->now.kind == WSAG_KIND_SERVICE)
        accounts_intervals(site, &known->now, transfer->term, scratch_pool);
}

/* No template here has a penalty for the consumer, which is all that may pass a limit. */
static wsag_money_t credit_of(const wsag_account_t *account)
{
    const char *holder = account->holder;
    if (!wsag_same(account->currency, "EUR") || wsag_same(holder, admin.name) ||
        strstr(holder, "site:") || strstr(holder, "supplier:"))
        return WSAG_UNLIMITED;
    return strchr(holder, ':') ? 0 : setting.credit * WSAG_MONEY_UNIT;
}

static apr_array_header_t *stored_accounts(const site_t *site, apr_pool_t *pool)
{
    apr_array_header_t *stored;
    REQUIRE_OK(wsag_store_accounts(&stored, model_db(site),
                                   &(wsag_account_filter_t){.limit = INT_MAX}, pool));
    return stored;
}

void accounts_check(accounts_t *accounts, site_t *site, apr_pool_t *scratch_pool)
{
    apr_array_header_t *transfers;
    REQUIRE_OK(wsag_store_transfers_after(&transfers, model_db(site), accounts->last_transfer,
                                          INT_MAX, scratch_pool));
    WSAG_EACH (const wsag_transfer_t, transfer, transfers) {
        accounts->last_transfer = transfer->key;
        *balance_of(accounts, transfer->payer, transfer->currency, scratch_pool) -=
            transfer->amount;
        *balance_of(accounts, transfer->payee, transfer->currency, scratch_pool) +=
            transfer->amount;
        if (transfer->agreement)
            check_payment(site, transfer, scratch_pool);
    }
    const apr_array_header_t *stored = stored_accounts(site, scratch_pool);
    WSAG_EACH (const wsag_account_t, account, stored) {
        REQUIRE(account->balance ==
                    *balance_of(accounts, account->holder, account->currency, scratch_pool),
                "the balance of %s is not that of its transfers", account->holder);
        REQUIRE(account->held >= 0 && account->held - account->balance <= credit_of(account),
                "%s has passed its limit", account->holder);
    }
}

void accounts_check_closed(const site_t *site, apr_pool_t *scratch_pool)
{
    const apr_array_header_t *stored = stored_accounts(site, scratch_pool);
    WSAG_EACH (const wsag_account_t, account, stored)
        REQUIRE(!account->held, "%s still holds %s", account->holder, account->currency);
}
