#include "broker/purchase.h"

#include "agreement/duty.h"
#include "agreement/lifecycle.h"
#include "broker/lots.h"
#include "broker/parts.h"
#include "trade/books.h"

typedef struct entry_t {
    wsag_purchase_t *purchase;
    wsag_entry_fn *write;
    bool too_late;
} entry_t;

/* The tracker may have finished with a part before its hold arrived, so the row may be gone. */
wsag_error_t *wsag_purchase_abandon_lots(wsag_step_t *step, wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        wsag_part_t *stored, part = lot->part;
        if (!part.key)
            continue;
        WSAG_TRY(wsag_store_part(&stored, step->db, part.reference, step->pool));
        part.key = stored ? stored->key : 0;
        part.agreement = stored ? stored->agreement : 0;
        part.abandoned = true;
        WSAG_TRY(wsag_part_send(step, &part, WSAG_ERRAND_END));
        if (part.state == WSAG_PART_ENDED && part.remote_id)
            WSAG_TRY(wsag_trade_write_off(step, part.site, part.remote_id));
    }
    return NULL;
}

static wsag_error_t *enter(wsag_step_t *step, void *argument)
{
    entry_t *entry = argument;
    const wsag_agreement_t *asked = &entry->purchase->effect->agreement;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_require_duty(step->core, step->db));
    WSAG_TRY(wsag_store_agreement(&agreement, step->db, asked->id, step->pool));
    entry->too_late =
        !agreement || agreement->created != asked->created || agreement->state != WSAG_PENDING;
    return entry->too_late ? wsag_purchase_abandon_lots(step, entry->purchase)
                           : entry->write(wsag_case_of(step, agreement), entry->purchase);
}

wsag_error_t *wsag_purchase_record(wsag_purchase_t *purchase, wsag_entry_fn *write)
{
    entry_t entry = {purchase, write, false};
    WSAG_TRY(wsag_step_run(purchase->broker->core, WSAG_SITE, enter, &entry, purchase->pool));
    return entry.too_late ? wsag_errorf(WSAG_ERR_REFUSED, "the offer has lapsed") : NULL;
}

static wsag_error_t *save_lots(wsag_case_t *item, wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        WSAG_TRY(wsag_store_save_part(item->step->db, &lot->part));
    return NULL;
}

wsag_error_t *wsag_purchase_abandon_parts(wsag_case_t *item)
{
    apr_array_header_t *earlier;
    WSAG_TRY(wsag_store_parts(&earlier, item->step->db, item->agreement.key, item->step->pool));
    WSAG_EACH (wsag_part_t, part, earlier) {
        part->abandoned = true;
        WSAG_TRY(wsag_part_send(item->step, part, WSAG_ERRAND_END));
    }
    return NULL;
}

/* Nobody holds more than is then left, so one user gets half, the next a quarter, and so on. */
wsag_error_t *wsag_purchase_check_share(const wsag_case_t *item, const char *site)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    wsag_user_t *owner;
    if (!agreement->uncommitted && !agreement->undecided)
        return NULL;
    WSAG_TRY(wsag_store_user(&owner, step->db, agreement->owner, step->pool));
    if (owner && owner->admin)
        return NULL;
    apr_array_header_t *holders = apr_array_make(step->pool, 8, sizeof(const char *));
    int own = 0;
    WSAG_TRY(wsag_store_holders_of_parts(holders, step->db, site));
    WSAG_EACH (const char *const, holder, holders)
        own += wsag_same(*holder, agreement->owner);
    if (own + 1 < step->core->config->supplier_holds - holders->nelts)
        return NULL;
    return wsag_errorf(WSAG_ERR_LIMIT,
                       "your pending offers have all your share of the broker's holds at %s, which "
                       "is %d now; commit or terminate one",
                       site, own);
}

static wsag_error_t *write_asking(wsag_case_t *item, wsag_purchase_t *purchase)
{
    WSAG_TRY(wsag_purchase_abandon_parts(item));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots) {
        wsag_error_t *err = wsag_purchase_check_share(item, lot->part.site);
        if (err && err->code == WSAG_ERR_LIMIT) {
            wsag_lot_fail(lot, apr_pstrdup(purchase->pool, err->message));
            wsag_error_clear(err);
            break;
        }
        WSAG_TRY(err);
        WSAG_TRY(wsag_store_save_part(item->step->db, &lot->part));
    }
    return NULL;
}

wsag_error_t *wsag_purchase_record_asking(wsag_purchase_t *purchase)
{
    return wsag_purchase_record(purchase, write_asking);
}

static wsag_error_t *take_slot(wsag_case_t *item, wsag_purchase_t *purchase, apr_time_t start,
                               apr_time_t end)
{
    const wsag_agreement_t *agreement = &item->agreement;
    bool taken;
    WSAG_TRY(wsag_broker_take_slot(&taken, item, start, end));
    /* What is free in a reservation is for its supplier to say, who may have later news. */
    if (!taken && !agreement->claim)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY, "the slot at %s is more than the broker may sell",
                           APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t).part.site);
    purchase->effect->agreement.slot_start = agreement->slot_start;
    purchase->effect->agreement.slot_end = agreement->slot_end;
    return NULL;
}

wsag_error_t *wsag_purchase_write_holds(wsag_case_t *item, wsag_purchase_t *purchase)
{
    const wsag_part_t *first = &APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t).part;
    apr_time_t common_end = purchase->start + item->agreement.length + item->agreement.margin;
    WSAG_TRY(wsag_mandate_is_split(&purchase->mandate)
                 ? take_slot(item, purchase, purchase->start, common_end)
                 : take_slot(item, purchase, first->slot_start, first->slot_end));
    wsag_text_t *places = wsag_text_make(100, item->step->pool);
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        wsag_text_addf(places, "%s%s",
                       places->size ? ", " : "held: ", wsag_part_label(&lot->part, places->pool));
    wsag_case_remark(item, wsag_printable(places->data, 500, places->pool));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        WSAG_TRY(wsag_trade_book(item->step, item, lot->part.site, &lot->standing));
    return save_lots(item, purchase);
}

wsag_error_t *wsag_purchase_record_holds(wsag_purchase_t *purchase)
{
    return wsag_purchase_record(purchase, wsag_purchase_write_holds);
}

/* Its owner's final commit has to be passed on before the part's own window ends. */
static void narrow_window(wsag_case_t *item, const wsag_part_lot_t *lot)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t end = lot->standing.undo_until;
    end -= WSAG_MIN((end - item->step->now) / 2, WSAG_CONFIRMATION_TIME);
    if (end < agreement->undo_until)
        agreement->undo_until = agreement->hold_until = end;
}

/* A supplier gives another slot for one that has passed while it was held. */
static wsag_error_t *write_commits(wsag_case_t *item, wsag_purchase_t *purchase)
{
    apr_array_header_t *held;
    WSAG_TRY(wsag_store_parts(&held, item->step->db, item->agreement.key, item->step->pool));
    const wsag_part_t *first = &APR_ARRAY_IDX(purchase->lots, 0, wsag_part_lot_t).part;
    if (held->nelts == 1 && APR_ARRAY_IDX(held, 0, wsag_part_t).slot_end != first->slot_end)
        WSAG_TRY(take_slot(item, purchase, first->slot_start, first->slot_end));
    WSAG_EACH (wsag_part_lot_t, lot, purchase->lots)
        narrow_window(item, lot);
    return save_lots(item, purchase);
}

wsag_error_t *wsag_purchase_record_commits(wsag_purchase_t *purchase)
{
    return wsag_purchase_record(purchase, write_commits);
}

static wsag_error_t *write_failure(wsag_case_t *item, wsag_purchase_t *purchase)
{
    return wsag_purchase_abandon_lots(item->step, purchase);
}

wsag_error_t *wsag_purchase_record_failure(wsag_purchase_t *purchase)
{
    return wsag_purchase_record(purchase, write_failure);
}
