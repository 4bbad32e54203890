#include "tests/unit/books.h"

#include "agreement/case.h"

wsag_money_t money(const char *text)
{
    wsag_money_t amount = 0;
    ASSERT_OK(wsag_money_parse(&amount, text));
    return amount;
}

wsag_error_t *books_order(wsag_order_fn *carry_out, wsag_ledger_order_t *order)
{
    if (!order->currency)
        order->currency = "EUR";
    return wsag_core_order(&core, &admin, carry_out, order, test_pool);
}

typedef struct due_t {
    int64_t key;
    wsag_payment_t payment;
} due_t;

static wsag_error_t *pay(wsag_step_t *step, void *argument)
{
    const due_t *due = argument;
    wsag_case_t *item;
    WSAG_TRY(wsag_case_load(&item, step, due->key));
    WSAG_TRY(wsag_ledger_pay(step->db, core.config, &item->agreement, due->payment, step->now,
                             step->pool));
    if (due->payment.purpose != WSAG_FOR_PENALTY)
        return NULL;
    wsag_case_remark(item, "a term was broken");
    wsag_violation_t violation = {.agreement = due->key,
                                  .revision = item->agreement.revision,
                                  .term = "Term",
                                  .penalty = due->payment.amount,
                                  .evidence = "none",
                                  .explanation = "",
                                  .metrics = ""};
    return wsag_store_add_violation(step->db, &violation);
}

void books_pay(const char *id, wsag_purpose_t purpose, wsag_party_t payer, wsag_money_t amount)
{
    due_t due = {world_find(id)->key, {purpose, "Term", payer, amount}};
    ASSERT_OK(wsag_step_run(&core, WSAG_SITE, pay, &due, test_pool));
}

wsag_account_t books_account(const char *holder)
{
    wsag_db_t *db;
    wsag_account_t *account;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    wsag_error_t *err = wsag_store_account(&account, db, holder, "EUR", test_pool);
    wsag_store_end_reading(core.store, db);
    ASSERT_OK(err);
    return account ? *account : (wsag_account_t){0};
}

wsag_statement_page_t books_statement(const char *holder, int64_t from, int64_t until)
{
    wsag_ledger_enquiry_t enquiry = {&admin, holder, "eur", AT(from), AT(until), .limit = 7};
    apr_array_header_t *all = apr_array_make(test_pool, 8, sizeof(wsag_transfer_t));
    wsag_statement_page_t statement;
    do {
        wsag_db_t *db;
        ASSERT_OK(wsag_store_begin_reading(&db, core.store));
        wsag_error_t *err = wsag_ledger_statement(&statement, db, &enquiry, test_pool);
        wsag_store_end_reading(core.store, db);
        ASSERT_OK(err);
        apr_array_cat(all, statement.page.items);
        enquiry.cursor = statement.page.next_cursor;
    } while (enquiry.cursor);
    statement.page.items = all;
    return statement;
}
