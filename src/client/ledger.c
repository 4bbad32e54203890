/* Calls on the site's ledger. */
#include "base/random.h"
#include "client/call.h"
#include "client/record.h"

/* The members that each of the three enquiries has. */
#define PAGE_OF(options)                                                                           \
    .Account = (char *)(options)->account, .Cursor = (char *)(options)->cursor,                    \
    .Limit = (options)->limit ? (int *)&(options)->limit : NULL

static wsag_error_t *begin(wsag_client_call_t *call, wsag_client_t *client, wsag_record_t **record,
                           const char *account, const char *currency)
{
    apr_pool_t *pool = wsag_connection_begin(client, record);
    *call = (wsag_client_call_t){
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    WSAG_TRY(wsag_call_check_text(account, "the account", pool));
    return wsag_call_check_text(currency, "the currency", pool);
}

wsag_error_t *wsag_client_accounts(wsag_record_t **page, wsag_client_t *client,
                                   const wsag_ledger_options_t *options)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, page, options->account, NULL));
    struct _site__ListAccounts request = {PAGE_OF(options)};
    struct _site__ListAccountsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListAccounts, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_ListAccounts);
}

wsag_error_t *wsag_client_statement(wsag_record_t **page, wsag_client_t *client,
                                    const wsag_ledger_options_t *options)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, page, options->account, options->currency));
    if (!options->currency)
        return wsag_errorf(WSAG_ERR_INVALID, "a statement needs a currency");
    struct _site__GetStatement request = {PAGE_OF(options), .Currency = (char *)options->currency,
                                          .From = (char *)options->from,
                                          .Until = (char *)options->until};
    struct _site__GetStatementResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetStatement, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_GetStatement);
}

wsag_error_t *wsag_client_totals(wsag_record_t **page, wsag_client_t *client,
                                 const wsag_ledger_options_t *options)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, page, options->account, NULL));
    struct _site__GetTotals request = {PAGE_OF(options), .From = (char *)options->from,
                                       .Until = (char *)options->until};
    struct _site__GetTotalsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetTotals, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_GetTotals);
}

wsag_error_t *wsag_client_grant(wsag_record_t **entry, wsag_client_t *client,
                                const wsag_grant_options_t *grant)
{
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, entry, grant->user, grant->currency));
    apr_pool_t *pool = client->scratch_pool;
    const char *reference = grant->reference ? grant->reference : wsag_random_hex(8, pool);
    WSAG_TRY(wsag_call_check_text(reference, "the reference", pool));
    WSAG_TRY(wsag_call_check_text(grant->reason, "the reason", pool));
    call.advice_in_doubt = apr_pstrcat(pool,
                                       "the grant may have been made; to have exactly one, "
                                       "send it again with the reference ",
                                       reference, NULL);
    struct _site__Grant request = {(char *)grant->user, (char *)grant->currency,
                                   (char *)grant->amount, (char *)reference, (char *)grant->reason};
    struct _site__GrantResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Grant, &request, &reply));
    return wsag_reply_record(entry, &reply, wsag_reply_Grant);
}

wsag_error_t *wsag_client_set_credit(wsag_record_t **account, wsag_client_t *client,
                                     const char *user, const char *currency, const char *limit)
{
    static const wsag_field_t fields[] = {
        WSAG_MERGED(_site__SetCreditResponse, Standing, wsag_account_fields), {0}};
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, account, user, currency));
    call.advice_in_doubt = "the limit may have been set";
    struct _site__SetCredit request = {(char *)user, (char *)currency, (char *)limit};
    struct _site__SetCreditResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, SetCredit, &request, &reply));
    return wsag_reply_record(account, &reply, fields);
}

wsag_error_t *wsag_client_correct(wsag_record_t **entry, wsag_client_t *client, int64_t number,
                                  const char *amount, const char *reason)
{
    static const wsag_field_t fields[] = {
        WSAG_MERGED(_site__CorrectResponse, Posting, wsag_posting_fields), {0}};
    wsag_client_call_t call;
    WSAG_TRY(begin(&call, client, entry, NULL, NULL));
    WSAG_TRY(wsag_call_check_text(reason, "the reason", client->scratch_pool));
    call.advice_in_doubt = "the correction may have been made; sending it again is harmless";
    struct _site__Correct request = {number, (char *)amount, (char *)(reason ? reason : "")};
    struct _site__CorrectResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Correct, &request, &reply));
    return wsag_reply_record(entry, &reply, fields);
}
