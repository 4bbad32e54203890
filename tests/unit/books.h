/* The ledger of a world, in the words of its tests. Amounts are decimal texts, in EUR. */
#ifndef WSAG_TESTS_BOOKS_H
#define WSAG_TESTS_BOOKS_H

#include "agreement/funds.h"
#include "ledger/ledger.h"
#include "ledger/reports.h"
#include "tests/unit/world.h"

wsag_money_t money(const char *text);

/** As admin, and in EUR unless the order has a currency. */
wsag_error_t *books_order(wsag_order_fn *carry_out, wsag_ledger_order_t *order);

/** Have the core make a payment for an agreement, as settling it would. */
void books_pay(const char *id, wsag_purpose_t purpose, wsag_party_t payer, wsag_money_t amount);

/** All zero if there is no such account. */
wsag_account_t books_account(const char *holder);

/** All its pages in one. Times are as in world.h. */
wsag_statement_page_t books_statement(const char *holder, int64_t from, int64_t until);

#endif
