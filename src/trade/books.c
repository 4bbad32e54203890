#include "trade/books.h"

#include "agreement/access.h"
#include "agreement/damages.h"
#include "base/log.h"
#include "ledger/accounts.h"
#include "store/trade.h"

/* So that no supplier's figures can fill up an account of the site's. */
#define LARGEST_INVOICE (1000000000 * WSAG_MONEY_UNIT)

const char *wsag_supplier_account(const char *site, apr_pool_t *pool)
{
    return apr_pstrcat(pool, WSAG_SUPPLIER_PREFIX, site, NULL);
}

static wsag_money_t bounded(wsag_money_t amount)
{
    return WSAG_MAX(-LARGEST_INVOICE, WSAG_MIN(amount, LARGEST_INVOICE));
}

static wsag_error_t *post(const wsag_step_t *step, const wsag_case_t *item, wsag_invoice_t *invoice,
                          wsag_money_t balance)
{
    apr_pool_t *pool = step->pool;
    const char *reason = apr_psprintf(pool, "agreement %s at %s%s%s", invoice->part, invoice->site,
                                      item ? ", for " : "", item ? item->agreement.id : "");
    wsag_error_t *err =
        wsag_account_move(step->db,
                          (wsag_transfer_t){.at = step->now,
                                            .purpose = WSAG_FOR_SUPPLY,
                                            .payer = WSAG_PROVIDER_ACCOUNT,
                                            .payee = wsag_supplier_account(invoice->site, pool),
                                            .currency = invoice->currency,
                                            .amount = balance - invoice->balance,
                                            .reason = reason},
                          pool);
    if (!err)
        invoice->balance = balance;
    if (!err || err->code != WSAG_ERR_ARITHMETIC)
        return err;
    wsag_log_error(
        wsag_error_wrapf(err, "%s cannot be booked", reason)); /* it would only come again */
    return NULL;
}

static wsag_error_t *add_damages(wsag_case_t *item, wsag_money_t amount)
{
    item->agreement.damages += amount;
    WSAG_TRY(wsag_pass_on_damages(item));
    return item->agreement.ended ? wsag_access_report(item, NULL) : NULL;
}

static wsag_error_t *take_damages(wsag_case_t *item, wsag_invoice_t *invoice, wsag_money_t damages)
{
    const wsag_agreement_t *agreement = &item->agreement;
    if (damages <= invoice->damages ||
        !wsag_same(invoice->currency, wsag_account_currency(agreement->currency, item->step->pool)))
        return NULL;
    wsag_money_t more = damages - invoice->damages;
    invoice->damages = damages;
    wsag_case_remark(item,
                     apr_psprintf(item->step->pool, "%s owes %s for failing its part",
                                  invoice->site, wsag_money_format(damages, item->step->pool)));
    return add_damages(item, more);
}

wsag_error_t *wsag_trade_book(wsag_step_t *step, wsag_case_t *item, const char *site,
                              const wsag_remote_standing_t *part)
{
    apr_pool_t *pool = step->pool;
    wsag_invoice_t *stored;
    WSAG_TRY(wsag_store_invoice(&stored, step->db, site, part->id, pool));
    wsag_invoice_t invoice =
        stored ? *stored
               : (wsag_invoice_t){site, part->id, wsag_account_currency(part->currency, pool),
                                  .most = wsag_most_cost(part)};
    bool is_over = wsag_state_is_final(part->state);
    if (is_over && part->balance > invoice.most)
        wsag_warn(
            "%s asks %s for its agreement %s, which could cost %s at most; only that is booked",
            site, wsag_money_format(part->balance, pool), part->id,
            wsag_money_format(invoice.most, pool));
    WSAG_TRY(post(step, item, &invoice, bounded(WSAG_MIN(part->balance, invoice.most))));
    if (item)
        WSAG_TRY(take_damages(item, &invoice,
                              WSAG_MIN(bounded(part->charged), invoice.most) - invoice.balance));
    if (is_over && !invoice.balance && !invoice.damages)
        return stored ? wsag_store_drop_invoice(step->db, &invoice) : NULL;
    if (stored && stored->balance == invoice.balance && stored->damages == invoice.damages)
        return NULL;
    return wsag_store_save_invoice(step->db, &invoice, !stored);
}

wsag_error_t *wsag_trade_write_off(wsag_step_t *step, const char *site, const char *id)
{
    return wsag_trade_book(step, NULL, site,
                           &(wsag_remote_standing_t){.id = id, .state = WSAG_TERMINATED});
}

wsag_error_t *wsag_trade_book_forfeit(wsag_case_t *item, const char *host, const char *reference,
                                      wsag_money_t amount)
{
    wsag_step_t *step = item->step;
    wsag_invoice_t invoice = {
        host, reference, .currency = wsag_account_currency(item->agreement.currency, step->pool)};
    WSAG_TRY(post(step, item, &invoice, -bounded(amount)));
    invoice.damages = -invoice.balance;
    if (!invoice.damages)
        return NULL;
    WSAG_TRY(wsag_store_save_invoice(step->db, &invoice, true));
    return add_damages(item, invoice.damages);
}
