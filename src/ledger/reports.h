/* Balances, statements and totals, read from a snapshot a page at a time. A user may see only
 * their own accounts, and an administrator all of them. */
#ifndef WSAG_LEDGER_REPORTS_H
#define WSAG_LEDGER_REPORTS_H

#include "ledger/accounts.h"

typedef struct wsag_ledger_enquiry_t {
    const wsag_user_t *user;
    const char *holder;   /* NULL: all that the user may see; for a statement, the user */
    const char *currency; /* for a statement */
    apr_time_t from;
    apr_time_t until;   /* or WSAG_NEVER */
    const char *cursor; /* from the page before, or NULL */
    int limit;          /* of accounts; in a statement, of entries */
} wsag_ledger_enquiry_t;

typedef struct wsag_page_t {
    apr_array_header_t *items;
    const char *next_cursor; /* NULL on the last */
} wsag_page_t;

/** A page of wsag_account_t. */
wsag_error_t *wsag_ledger_accounts(wsag_page_t *page, wsag_db_t *db,
                                   const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool);

typedef struct wsag_statement_page_t {
    const char *holder;
    const char *currency;
    wsag_money_t opening; /* of the period, not of the page */
    wsag_money_t closing;
    wsag_page_t page; /* wsag_transfer_t */
} wsag_statement_page_t;

/** An account that has not been made yet has an empty statement. */
wsag_error_t *wsag_ledger_statement(wsag_statement_page_t *statement, wsag_db_t *db,
                                    const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool);

typedef struct wsag_total_t {
    const wsag_account_t *account;
    wsag_purpose_t purpose;
    wsag_turnover_t turnover;
} wsag_total_t;

/** A page of wsag_total_t, for the purposes that have entries. It may be empty and not the last. */
wsag_error_t *wsag_ledger_totals(wsag_page_t *page, wsag_db_t *db,
                                 const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool);

#endif
