#include "ledger/reports.h"

#include <strings.h>

#include "base/size.h"
#include "base/text.h"

/* The name as accounts spell it, or NULL for everyone. */
static wsag_error_t *find_holder(const char **holder, wsag_db_t *db,
                                 const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool)
{
    const wsag_user_t *user = enquiry->user;
    const char *name = enquiry->holder ? wsag_trim(enquiry->holder, pool) : NULL;
    if (!user->admin) {
        *holder = user->name;
        return !name || strcasecmp(name, user->name) == 0
                   ? NULL
                   : wsag_errorf(WSAG_ERR_FORBIDDEN,
                                 "only an administrator may see the accounts of others");
    }
    *holder = name ? wsag_account_of_site(name) : NULL;
    if (*holder || !name)
        return NULL;
    apr_array_header_t *accounts; /* a group and a member are no users */
    WSAG_TRY(wsag_store_accounts(&accounts, db, &(wsag_account_filter_t){name, .limit = 1}, pool));
    if (accounts->nelts) {
        *holder = name;
        return NULL;
    }
    wsag_user_t *other;
    WSAG_TRY(wsag_account_user(&other, db, name, pool));
    *holder = other->name;
    return NULL;
}

static wsag_error_t *find_range(wsag_range_t *range, wsag_db_t *db,
                                const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool)
{
    if (enquiry->until <= enquiry->from)
        return wsag_errorf(WSAG_ERR_INVALID, "the period has to end after it begins");
    return wsag_store_range(range, db, enquiry->from, enquiry->until, pool);
}

/* A cursor is the last account's "HOLDER CURRENCY". */
static wsag_error_t *read_cursor(wsag_account_filter_t *filter, const char *cursor,
                                 apr_pool_t *pool)
{
    if (!cursor)
        return NULL;
    const char *space = strchr(cursor, ' ');
    if (!space)
        return wsag_errorf(WSAG_ERR_INVALID, "the Cursor is not one that this site gave");
    filter->after_holder = apr_pstrmemdup(pool, cursor, space - cursor);
    filter->after_currency = space + 1;
    return NULL;
}

wsag_error_t *wsag_ledger_accounts(wsag_page_t *page, wsag_db_t *db,
                                   const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool)
{
    wsag_account_filter_t filter = {.limit = enquiry->limit + 1};
    WSAG_TRY(find_holder(&filter.holder, db, enquiry, pool));
    WSAG_TRY(read_cursor(&filter, enquiry->cursor, pool));
    *page = (wsag_page_t){0};
    WSAG_TRY(wsag_store_accounts(&page->items, db, &filter, pool));
    if (page->items->nelts > enquiry->limit) {
        const wsag_account_t *last = (wsag_account_t *)apr_array_pop(page->items) - 1;
        page->next_cursor = apr_pstrcat(pool, last->holder, " ", last->currency, NULL);
    }
    return NULL;
}

/* A cursor is the number of the next entry. */
static wsag_error_t *read_entries(wsag_page_t *page, wsag_db_t *db, const wsag_account_t *account,
                                  wsag_range_t range, const wsag_ledger_enquiry_t *enquiry,
                                  apr_pool_t *pool)
{
    int64_t next = 0;
    if (enquiry->cursor)
        WSAG_TRY(
            wsag_error_wrapf(wsag_count_parse(&next, enquiry->cursor, 1, INT64_MAX), "Cursor"));
    range.first = WSAG_MAX(range.first, next);
    WSAG_TRY(wsag_store_entries(&page->items, db, account, range, enquiry->limit + 1, pool));
    if (page->items->nelts > enquiry->limit)
        page->next_cursor = apr_psprintf(pool, "%" APR_INT64_T_FMT,
                                         ((wsag_transfer_t *)apr_array_pop(page->items))->key);
    return NULL;
}

wsag_error_t *wsag_ledger_statement(wsag_statement_page_t *statement, wsag_db_t *db,
                                    const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool)
{
    wsag_account_t account = {.currency =
                                  wsag_account_currency(wsag_trim(enquiry->currency, pool), pool)};
    wsag_range_t range = {0};
    WSAG_TRY(find_holder(&account.holder, db, enquiry, pool));
    WSAG_TRY(find_range(&range, db, enquiry, pool));
    if (!account.holder)
        account.holder = enquiry->user->name;
    *statement = (wsag_statement_page_t){.holder = account.holder, .currency = account.currency};
    WSAG_TRY(wsag_store_balance_before(&statement->opening, db, &account, range.first, pool));
    WSAG_TRY(wsag_store_balance_before(&statement->closing, db, &account, range.end, pool));
    return read_entries(&statement->page, db, &account, range, enquiry, pool);
}

static wsag_error_t *add_totals(apr_array_header_t *totals, wsag_db_t *db,
                                const wsag_account_t *account, wsag_range_t range)
{
    wsag_turnover_t by_purpose[WSAG_PURPOSE_COUNT];
    WSAG_TRY(wsag_error_wrapf(wsag_store_turnover(by_purpose, db, account, range),
                              "the totals of %s for this period", account->holder));
    for (wsag_purpose_t purpose = 0; purpose < WSAG_PURPOSE_COUNT; purpose++) {
        if (by_purpose[purpose].entries)
            APR_ARRAY_PUSH(totals, wsag_total_t) =
                (wsag_total_t){account, purpose, by_purpose[purpose]};
    }
    return NULL;
}

wsag_error_t *wsag_ledger_totals(wsag_page_t *page, wsag_db_t *db,
                                 const wsag_ledger_enquiry_t *enquiry, apr_pool_t *pool)
{
    wsag_page_t accounts;
    wsag_range_t range = {0};
    WSAG_TRY(find_range(&range, db, enquiry, pool));
    WSAG_TRY(wsag_ledger_accounts(&accounts, db, enquiry, pool));
    *page = (wsag_page_t){apr_array_make(pool, 8, sizeof(wsag_total_t)), accounts.next_cursor};
    for (int i = 0; i < accounts.items->nelts; i++)
        WSAG_TRY(
            add_totals(page->items, db, &APR_ARRAY_IDX(accounts.items, i, wsag_account_t), range));
    return NULL;
}
