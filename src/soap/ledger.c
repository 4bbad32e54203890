/* Accounts, statements, totals, grants, credit limits and corrections. */
#include "agreement/funds.h"
#include "ledger/reports.h"
#include "soap/reports.h"
#include "soap/wire.h"
#include "store/auctions.h"

enum {
    USUAL_PAGE = 500,
    LARGEST_PAGE = 1000
};

/* Each of the three enquiries has these elements. */
#define ENQUIRY(call, in)                                                                          \
    {                                                                                              \
        .user = (call)->user, .holder = (in)->Account, .until = WSAG_NEVER,                        \
        .cursor = (in)->Cursor, .limit = (in)->Limit ? *(in)->Limit : USUAL_PAGE                   \
    }

static wsag_error_t *begin(wsag_db_t **db, wsag_ledger_enquiry_t *enquiry, wsag_call_t *call,
                           const char *from, const char *until)
{
    WSAG_TRY(wsag_check_range("Limit", enquiry->limit, LARGEST_PAGE));
    WSAG_TRY(wsag_read_time(&enquiry->from, "From", from));
    WSAG_TRY(wsag_read_time(&enquiry->until, "Until", until));
    return wsag_call_snapshot(db, call);
}

static wsag_error_t *report_account(struct site__AccountType *report, const wsag_call_t *call,
                                    wsag_db_t *db, const wsag_account_t *stored)
{
    apr_pool_t *pool = call->pool;
    wsag_account_t *account = apr_pmemdup(pool, stored, sizeof *stored);
    wsag_user_t *holder;
    wsag_money_t sealed = 0; /* would tell an administrator what the holder has bid */
    if (account->held && !wsag_same(account->holder, call->user->name))
        WSAG_TRY(wsag_store_sealed_holds(&sealed, db, account->holder, account->currency));
    account->held -= sealed;
    WSAG_TRY(wsag_store_user(&holder, db, account->holder, pool));
    wsag_money_t credit = wsag_account_credit(account, call->core->config, holder);
    *report = (struct site__AccountType){
        .Account = WSAG_OUT(account->holder),
        .Currency = WSAG_OUT(account->currency),
        .Balance = wsag_report_money(account->balance, pool),
        .Held = wsag_report_money(account->held, pool),
    };
    if (credit != WSAG_UNLIMITED) {
        report->CreditLimit = wsag_report_money(credit, pool);
        report->Available = wsag_report_money(wsag_account_available(account, credit), pool);
    }
    return NULL;
}

WSAG_HANDLER(ListAccounts, struct _site__ListAccounts, struct _site__ListAccountsResponse)
{
    wsag_ledger_enquiry_t enquiry = ENQUIRY(call, in);
    wsag_db_t *db;
    wsag_page_t page;
    WSAG_TRY(begin(&db, &enquiry, call, NULL, NULL));
    WSAG_TRY(wsag_ledger_accounts(&page, db, &enquiry, call->pool));
    out->NextCursor = WSAG_OUT(page.next_cursor);
    out->Standing = apr_palloc(call->pool, page.items->nelts * sizeof *out->Standing);
    for (int i = 0; i < page.items->nelts; i++)
        WSAG_TRY(report_account(&out->Standing[out->__sizeStanding++], call, db,
                                &APR_ARRAY_IDX(page.items, i, wsag_account_t)));
    return NULL;
}

/* One side of a transfer. */
static struct site__EntryType report_entry(wsag_transfer_t *transfer, bool pays, apr_pool_t *pool)
{
    return (struct site__EntryType){
        .Number = transfer->key,
        .At = WSAG_OUT(wsag_time_format(transfer->at, pool)),
        .Account = WSAG_OUT(pays ? transfer->payer : transfer->payee),
        .Currency = WSAG_OUT(transfer->currency),
        .Purpose = WSAG_OUT(wsag_purpose_name(transfer->purpose)),
        .Amount = wsag_report_money(pays ? -transfer->amount : transfer->amount, pool),
        .Balance =
            wsag_report_money(pays ? transfer->payer_balance : transfer->payee_balance, pool),
        .Counterparty = WSAG_OUT(pays ? transfer->payee : transfer->payer),
        .Agreement = WSAG_OUT(transfer->agreement),
        .Term = WSAG_OUT(transfer->term),
        .Corrects = transfer->corrects ? &transfer->corrects : NULL,
        .By = WSAG_OUT(transfer->actor),
        .Reason = WSAG_OUT(transfer->reason),
        .Reference = WSAG_OUT(transfer->reference),
    };
}

WSAG_HANDLER(GetStatement, struct _site__GetStatement, struct _site__GetStatementResponse)
{
    wsag_ledger_enquiry_t enquiry = ENQUIRY(call, in);
    wsag_db_t *db;
    wsag_statement_page_t statement;
    enquiry.currency = in->Currency;
    WSAG_TRY(begin(&db, &enquiry, call, in->From, in->Until));
    WSAG_TRY(wsag_ledger_statement(&statement, db, &enquiry, call->pool));
    const apr_array_header_t *transfers = statement.page.items;
    *out = (struct _site__GetStatementResponse){
        .Account = WSAG_OUT(statement.holder),
        .Currency = WSAG_OUT(statement.currency),
        .From = wsag_report_time(enquiry.from, call->pool),
        .Until = wsag_report_time(enquiry.until, call->pool),
        .Opening = wsag_report_money(statement.opening, call->pool),
        .Closing = wsag_report_money(statement.closing, call->pool),
        .Entry = apr_palloc(call->pool, transfers->nelts * sizeof *out->Entry),
        .NextCursor = WSAG_OUT(statement.page.next_cursor),
    };
    for (int i = 0; i < transfers->nelts; i++) {
        wsag_transfer_t *transfer = &APR_ARRAY_IDX(transfers, i, wsag_transfer_t);
        out->Entry[out->__sizeEntry++] =
            report_entry(transfer, wsag_same(transfer->payer, statement.holder), call->pool);
    }
    return NULL;
}

static struct site__TotalType report_total(const wsag_total_t *total, apr_pool_t *pool)
{
    const wsag_turnover_t *sums = &total->turnover;
    return (struct site__TotalType){
        .Account = WSAG_OUT(total->account->holder),
        .Currency = WSAG_OUT(total->account->currency),
        .Purpose = WSAG_OUT(wsag_purpose_name(total->purpose)),
        .Entries = sums->entries,
        .Paid = wsag_report_money(sums->paid, pool),
        .Received = wsag_report_money(sums->received, pool),
        .Net = wsag_report_money(sums->received - sums->paid, pool),
    };
}

WSAG_HANDLER(GetTotals, struct _site__GetTotals, struct _site__GetTotalsResponse)
{
    wsag_ledger_enquiry_t enquiry = ENQUIRY(call, in);
    wsag_db_t *db;
    wsag_page_t page;
    WSAG_TRY(begin(&db, &enquiry, call, in->From, in->Until));
    WSAG_TRY(wsag_ledger_totals(&page, db, &enquiry, call->pool));
    out->NextCursor = WSAG_OUT(page.next_cursor);
    out->Total = apr_palloc(call->pool, page.items->nelts * sizeof *out->Total);
    for (int i = 0; i < page.items->nelts; i++)
        out->Total[out->__sizeTotal++] =
            report_total(&APR_ARRAY_IDX(page.items, i, wsag_total_t), call->pool);
    return NULL;
}

/* Reports the user's side of the transfer, where it has one. */
static wsag_error_t *move_money(struct site__PostingType **posting, wsag_call_t *call,
                                wsag_order_fn *carry_out, wsag_ledger_order_t order,
                                const char *amount)
{
    apr_pool_t *pool = call->pool;
    WSAG_TRY(wsag_error_wrapf(wsag_money_parse(&order.amount, wsag_trim(amount, pool)), "Amount"));
    WSAG_TRY(wsag_core_order(call->core, call->user, carry_out, &order, pool));
    struct site__EntryType *entry = WSAG_NEW(pool, struct site__EntryType);
    *entry = report_entry(order.transfer, !wsag_account_of_site(order.transfer->payer), pool);
    *posting = WSAG_NEW(pool, struct site__PostingType);
    **posting = (struct site__PostingType){entry, order.repeated};
    return NULL;
}

WSAG_HANDLER(Grant, struct _site__Grant, struct _site__GrantResponse)
{
    wsag_ledger_order_t order = {.user = in->Account,
                                 .currency = in->Currency,
                                 .reason = in->Reason,
                                 .reference = in->Reference};
    return move_money(&out->Posting, call, wsag_ledger_grant, order, in->Amount);
}

WSAG_HANDLER(Correct, struct _site__Correct, struct _site__CorrectResponse)
{
    wsag_ledger_order_t order = {.entry = in->Number, .reason = in->Reason};
    return move_money(&out->Posting, call, wsag_ledger_correct, order, in->Amount);
}

WSAG_HANDLER(SetCredit, struct _site__SetCredit, struct _site__SetCreditResponse)
{
    wsag_ledger_order_t order = {
        .user = in->Account, .currency = in->Currency, .amount = WSAG_DEFAULT_CREDIT};
    wsag_db_t *db;
    if (in->CreditLimit)
        WSAG_TRY(wsag_credit_parse(&order.amount, wsag_trim(in->CreditLimit, call->pool)));
    WSAG_TRY(wsag_core_order(call->core, call->user, wsag_ledger_set_credit, &order, call->pool));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    out->Standing = WSAG_NEW(call->pool, struct site__AccountType);
    return report_account(out->Standing, call, db, order.account);
}
