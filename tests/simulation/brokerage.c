#include "tests/simulation/brokerage.h"

#include "ledger/accounts.h"
#include "store/parts.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/tally.h"

static wsag_money_t balance_at(const site_t *site, const char *holder)
{
    wsag_account_t *account;
    REQUIRE_OK(wsag_store_account(&account, model_db(site), holder, "EUR", test_pool));
    return account ? account->balance : 0;
}

/* Returns how many of its parts became contracts. */
static int compare_parts(const known_t *sold)
{
    apr_array_header_t *parts;
    int bound = 0, started = 0;
    REQUIRE_OK(wsag_store_parts(&parts, model_db(&provider), sold->now.key, test_pool));
    WSAG_EACH (const wsag_part_t, part, parts) {
        const known_t *bought =
            part->remote_id ? model_known(cast_site_named(part->site), part->remote_id) : NULL;
        bound += bought && bought->now.observed;
        started += bought && bought->starts;
    }
    REQUIRE(sold->now.observed || !bound, "a part of %s is binding, which never was", sold->id);
    /* A slot can pass while the broker is down, before it has had the parts started. */
    REQUIRE(sold->now.state != WSAG_COMPLETE || sold->now.kind != WSAG_KIND_JOB ||
                bound == parts->nelts,
            "%s is Complete without all of its parts", sold->id);
    REQUIRE(started <= 1 && (started || !sold->now.job_started), "job %s has run at %d suppliers",
            sold->id, started);
    tally("resold job complete", started && sold->now.state == WSAG_COMPLETE);
    tally("co-allocated", bound > 1);
    return bound;
}

void brokerage_compare(void)
{
    int accounted_for = 0, contracts = 0;
    EACH_KNOWN (sold, &provider)
        accounted_for += sold->is_stored ? compare_parts(sold) : 0;
    for (const site_t *supplier = others; supplier < others + other_count; supplier++) {
        EACH_KNOWN (bought, supplier)
            contracts += bought->is_stored && bought->now.observed;
        const char *account = apr_pstrcat(test_pool, WSAG_SUPPLIER_PREFIX, supplier->name, NULL);
        REQUIRE(balance_at(&provider, account) == -balance_at(supplier, BROKER),
                "the broker and %s differ on what is owed", supplier->name);
    }
    REQUIRE(contracts == accounted_for, "suppliers had %d contracts, and the broker %d parts",
            contracts, accounted_for);
}
