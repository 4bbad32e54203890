#include "ledger/orders.h"

#include "base/text.h"
#include "ledger/accounts.h"

enum {
    LONGEST_NAME = 200,
    LONGEST_REASON = 500
};

static wsag_error_t *clean(const char **text, const char *what, size_t longest, apr_pool_t *pool)
{
    const char *trimmed = wsag_trim(*text ? *text : "", pool);
    if (!*trimmed)
        return wsag_errorf(WSAG_ERR_INVALID, "the %s is missing", what);
    if (strlen(trimmed) > longest)
        return wsag_errorf(WSAG_ERR_LIMIT, "the %s is longer than %d bytes", what, (int)longest);
    *text = trimmed;
    return NULL;
}

static wsag_error_t *open_users(wsag_ledger_order_t *order, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_user_t *user;
    WSAG_TRY(clean(&order->currency, "currency", LONGEST_NAME, pool));
    WSAG_TRY(wsag_account_user(&user, db, order->user, pool));
    return wsag_account_open(&order->account, db, user->name, order->currency, pool);
}

static wsag_error_t *check_repeat(const wsag_ledger_order_t *order, apr_pool_t *pool)
{
    const wsag_transfer_t *earlier = order->transfer;
    if (wsag_same(earlier->payee, order->account->holder) &&
        wsag_same(earlier->currency, order->account->currency) && earlier->amount == order->amount)
        return NULL;
    return wsag_errorf(WSAG_ERR_CONFLICT,
                       "the reference '%s' belongs to entry %" APR_INT64_T_FMT
                       ", a grant of %s %s to %s",
                       wsag_printable(order->reference, LONGEST_NAME, pool), earlier->key,
                       wsag_money_format(earlier->amount, pool),
                       wsag_printable(earlier->currency, LONGEST_NAME, pool), earlier->payee);
}

wsag_error_t *wsag_ledger_grant(wsag_ledger_order_t *order, wsag_db_t *db, const char *actor,
                                apr_time_t now, apr_pool_t *pool)
{
    if (order->amount <= 0)
        return wsag_errorf(WSAG_ERR_INVALID, "a grant has to be more than zero");
    if (order->reason && *wsag_trim(order->reason, pool))
        WSAG_TRY(clean(&order->reason, "reason", LONGEST_REASON, pool));
    else
        order->reason = NULL;
    WSAG_TRY(clean(&order->reference, "reference", LONGEST_NAME, pool));
    WSAG_TRY(open_users(order, db, pool));
    WSAG_TRY(wsag_store_transfer_by_reference(&order->transfer, db, order->reference, pool));
    order->repeated = order->transfer != NULL;
    if (order->repeated)
        return check_repeat(order, pool);

    wsag_account_t *grants;
    WSAG_TRY(wsag_account_open(&grants, db, WSAG_GRANTS_ACCOUNT, order->currency, pool));
    order->transfer = WSAG_NEW(pool, wsag_transfer_t);
    *order->transfer = (wsag_transfer_t){.at = now,
                                         .purpose = WSAG_FOR_GRANT,
                                         .amount = order->amount,
                                         .actor = actor,
                                         .reason = order->reason,
                                         .reference = order->reference};
    return wsag_account_post(db, order->transfer, grants, order->account, pool);
}

wsag_error_t *wsag_ledger_set_credit(wsag_ledger_order_t *order, wsag_db_t *db,
                                     WSAG_UNUSED const char *actor, WSAG_UNUSED apr_time_t now,
                                     apr_pool_t *pool)
{
    WSAG_TRY(open_users(order, db, pool));
    order->account->credit = order->amount;
    WSAG_TRY(wsag_store_update_account(db, order->account));
    return wsag_store_drop_unused_account(db, order->account);
}

static wsag_error_t *find_correctable(wsag_transfer_t **original, wsag_db_t *db, int64_t key,
                                      apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_transfer(original, db, key, pool));
    if (!*original)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no entry %" APR_INT64_T_FMT, key);
    if ((*original)->corrects)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "that entry is a correction; correct entry %" APR_INT64_T_FMT " again",
                           (*original)->corrects);
    return NULL;
}

/* Sets order->transfer to the last correction, if there is one. */
static wsag_error_t *amount_so_far(wsag_money_t *amount, wsag_ledger_order_t *order, wsag_db_t *db,
                                   const wsag_transfer_t *original, apr_pool_t *pool)
{
    apr_array_header_t *corrections;
    WSAG_TRY(wsag_store_corrections(&corrections, db, original->key, pool));
    *amount = original->amount;
    order->transfer = NULL;
    for (int i = 0; i < corrections->nelts; i++) {
        wsag_transfer_t *each = order->transfer = &APR_ARRAY_IDX(corrections, i, wsag_transfer_t);
        bool adds = wsag_same(each->payer, original->payer);
        WSAG_TRY(wsag_money_add(amount, adds ? each->amount : -each->amount));
    }
    return NULL;
}

wsag_error_t *wsag_ledger_correct(wsag_ledger_order_t *order, wsag_db_t *db, const char *actor,
                                  apr_time_t now, apr_pool_t *pool)
{
    wsag_transfer_t *original;
    wsag_money_t so_far;
    WSAG_TRY(clean(&order->reason, "reason", LONGEST_REASON, pool));
    WSAG_TRY(find_correctable(&original, db, order->entry, pool));
    WSAG_TRY(amount_so_far(&so_far, order, db, original, pool));
    order->repeated = so_far == order->amount;
    if (order->repeated)
        return order->transfer ? NULL
                               : wsag_errorf(WSAG_ERR_INVALID,
                                             "that entry is for %s already; give what it should "
                                             "have been, or 0 to undo it",
                                             wsag_money_format(so_far, pool));
    wsag_account_t *payer, *payee;
    bool adds = order->amount > so_far;
    WSAG_TRY(
        wsag_account_open(adds ? &payer : &payee, db, original->payer, original->currency, pool));
    WSAG_TRY(
        wsag_account_open(adds ? &payee : &payer, db, original->payee, original->currency, pool));
    order->transfer = WSAG_NEW(pool, wsag_transfer_t);
    *order->transfer =
        (wsag_transfer_t){.at = now,
                          .purpose = WSAG_FOR_CORRECTION,
                          .amount = adds ? order->amount - so_far : so_far - order->amount,
                          .agreement = original->agreement,
                          .term = original->term,
                          .corrects = original->key,
                          .actor = actor,
                          .reason = order->reason};
    return wsag_account_post(db, order->transfer, payer, payee, pool);
}
