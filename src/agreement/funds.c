#include "agreement/funds.h"

#include "agreement/access.h"
#include "agreement/case.h"
#include "ledger/ledger.h"

typedef struct ordering_t {
    wsag_order_fn *carry_out;
    wsag_ledger_order_t *order;
} ordering_t;

static wsag_error_t *note_correction(wsag_step_t *step, const wsag_ledger_order_t *order)
{
    const wsag_transfer_t *transfer = order->transfer;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_store_agreement(&agreement, step->db, transfer->agreement, step->pool));
    if (!agreement)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "the entry's agreement is gone");
    if (!wsag_same(transfer->payer, wsag_ledger_payer(agreement)) &&
        !wsag_same(transfer->payee, wsag_ledger_payer(agreement)))
        return NULL;
    wsag_case_t *item = wsag_case_of(step, agreement);
    wsag_case_remark(item,
                     apr_psprintf(step->pool, "entry %" APR_INT64_T_FMT " was corrected to %s: %s",
                                  order->entry, wsag_money_format(order->amount, step->pool),
                                  wsag_printable(order->reason, 500, step->pool)));
    WSAG_TRY(wsag_ledger_count(&item->agreement, transfer));
    return wsag_access_report(item, NULL);
}

static wsag_error_t *run_order(wsag_step_t *step, void *argument)
{
    const ordering_t *ordering = argument;
    wsag_ledger_order_t *order = ordering->order;
    WSAG_TRY(ordering->carry_out(order, step->db, step->actor, step->now, step->pool));
    return order->transfer && order->transfer->agreement && !order->repeated
               ? note_correction(step, order)
               : NULL;
}

wsag_error_t *wsag_core_order(wsag_core_t *core, const wsag_user_t *administrator,
                              wsag_order_fn *carry_out, wsag_ledger_order_t *order,
                              apr_pool_t *pool)
{
    if (!administrator->admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "only an administrator may change an account");
    return wsag_step_run(core, administrator->name, run_order, &(ordering_t){carry_out, order},
                         pool);
}
