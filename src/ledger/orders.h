/* What an administrator does to accounts, inside a transaction. Each is harmless to repeat. */
#ifndef WSAG_LEDGER_ORDERS_H
#define WSAG_LEDGER_ORDERS_H

#include "store/transfers.h"

typedef struct wsag_ledger_order_t {
    const char *user;      /* for a grant or a limit */
    const char *currency;  /* likewise */
    int64_t entry;         /* the transfer to correct */
    wsag_money_t amount;   /* to grant; the limit; or what the entry should have been */
    const char *reason;    /* a correction needs one */
    const char *reference; /* a grant needs one */

    /* The outcome. */
    wsag_account_t *account;   /* of a limit */
    wsag_transfer_t *transfer; /* of a grant or a correction */
    bool repeated;             /* that transfer was there already */
} wsag_ledger_order_t;

typedef wsag_error_t *wsag_order_fn(wsag_ledger_order_t *order, wsag_db_t *db, const char *actor,
                                    apr_time_t now, apr_pool_t *pool);

/** Fails with WSAG_ERR_CONFLICT if the reference is that of a different grant. */
wsag_order_fn wsag_ledger_grant;

/** The amount may be WSAG_UNLIMITED or WSAG_DEFAULT_CREDIT. What is held stays held. */
wsag_order_fn wsag_ledger_set_credit;

/** Move the difference between the amount and what the entry comes to with its corrections so far.
 * Like a penalty, that is owed whatever the limits. */
wsag_order_fn wsag_ledger_correct;

#endif
