#include "broker/parts.h"

#include "agreement/capacity.h"
#include "agreement/revoke.h"
#include "broker/bids.h"
#include "broker/broker.h"
#include "broker/tracker.h"

static wsag_error_t *locate_main_part(wsag_site_t **site, wsag_part_t **part, wsag_db_t *db,
                                      const wsag_agreement_t *agreement, apr_pool_t *pool)
{
    apr_array_header_t *parts;
    WSAG_TRY(wsag_store_parts(&parts, db, agreement->key, pool));
    *part = (wsag_part_t *)parts->elts;
    if (!parts->nelts || !(*part)->remote_id)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the %s is at no site",
                           wsag_kind_names[agreement->kind]);
    return wsag_store_site(site, db, (*part)->site, pool);
}

wsag_error_t *wsag_broker_locate_id(wsag_site_t **site, wsag_part_t **part, wsag_store_t *store,
                                    const char *id, apr_pool_t *pool)
{
    wsag_db_t *db;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_store_begin_reading(&db, store));
    wsag_error_t *err = wsag_store_agreement(&agreement, db, id, pool);
    if (!err)
        err = agreement ? locate_main_part(site, part, db, agreement, pool)
                        : wsag_no_such_agreement(id, pool);
    wsag_store_end_reading(store, db);
    return err;
}

const char *wsag_part_label(const wsag_part_t *part, apr_pool_t *pool)
{
    return apr_psprintf(pool, "part %s at %s", part->name, part->site);
}

wsag_error_t *wsag_part_send(wsag_step_t *step, wsag_part_t *part, wsag_errand_t errand)
{
    part->errand = part->state == WSAG_PART_ENDED ? WSAG_NO_ERRAND : errand;
    wsag_tracker_wake(wsag_broker_of(step->core)->tracker);
    return wsag_store_save_part(step->db, part);
}

static wsag_error_t *move_slot(wsag_case_t *item, apr_time_t start, apr_time_t end)
{
    item->agreement.slot_start = start;
    item->agreement.slot_end = end;
    return wsag_capacity_take(item);
}

/* A supplier moves a reservation only while it has no claims there, so these are still to be held.
 */
static wsag_error_t *keep_claims_inside(const wsag_case_t *reservation)
{
    const wsag_agreement_t *moved = &reservation->agreement;
    wsag_step_t *step = reservation->step;
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_store_live_bookings(&bookings, step->db, moved->key, step->pool));
    WSAG_EACH (const wsag_booking_t, booking, bookings) {
        wsag_case_t *claim;
        bool taken;
        if (booking->slot_start >= moved->slot_start && booking->slot_end <= moved->slot_end)
            continue;
        WSAG_TRY(wsag_case_load(&claim, step, booking->agreement));
        if (claim->agreement.ended)
            continue;
        WSAG_TRY(wsag_broker_take_slot(&taken, claim, booking->slot_start, booking->slot_end));
        if (!taken)
            WSAG_TRY(wsag_evict(claim, WSAG_PROVIDER, "its reservation has been moved"));
    }
    return NULL;
}

wsag_error_t *wsag_broker_take_slot(bool *taken, wsag_case_t *item, apr_time_t start,
                                    apr_time_t end)
{
    const wsag_agreement_t before = item->agreement;
    /* What arrives late at a supplier loses that moment, and keeps its end. */
    if (before.kind != WSAG_KIND_JOB)
        start = end - before.length;
    if (before.claim) {
        wsag_case_t *reservation;
        WSAG_TRY(wsag_case_load(&reservation, item->step, before.claim));
        start = WSAG_MAX(start, reservation->agreement.slot_start);
        end = WSAG_MIN(end, reservation->agreement.slot_end);
    }
    *taken = start < end;
    if (!*taken || (before.booked_until && start == before.slot_start && end == before.slot_end))
        return NULL;
    bool overbooked;
    WSAG_TRY(move_slot(item, start, end));
    WSAG_TRY(wsag_capacity_overbooked(&overbooked, item));
    *taken = !overbooked;
    if (*taken)
        return before.kind == WSAG_KIND_RESERVATION ? keep_claims_inside(item) : NULL;
    return before.booked_until ? move_slot(item, before.slot_start, before.slot_end)
                               : wsag_capacity_drop(item);
}

wsag_error_t *wsag_parts_are_bound(bool *bound, wsag_case_t *item)
{
    apr_array_header_t *parts;
    WSAG_TRY(wsag_store_parts(&parts, item->step->db, item->agreement.key, item->step->pool));
    *bound = parts->nelts > 0;
    WSAG_EACH (wsag_part_t, part, parts)
        *bound &= part->state == WSAG_PART_BOUND;
    return NULL;
}

/* One whose slot is over ends by itself, and would count as cut short if it were told to. */
static bool runs_out(const wsag_part_t *part, const wsag_agreement_t *agreement)
{
    return agreement->ended && part->state == WSAG_PART_ACTIVE && !part->is_job &&
           part->slot_end <= agreement->ended && !part->errand;
}

static wsag_error_t *follow(wsag_part_t *part, wsag_case_t *item, const wsag_agreement_t *before)
{
    const wsag_agreement_t *agreement = &item->agreement;
    if (part->state == WSAG_PART_ENDED || part->errand >= WSAG_ERRAND_END)
        return NULL;
    if (agreement->ended || agreement->ended_by) {
        part->abandoned = !agreement->observed;
        return runs_out(part, agreement) ? NULL : wsag_part_send(item->step, part, WSAG_ERRAND_END);
    }
    if (!before->observed)
        return wsag_part_send(item->step, part, WSAG_ERRAND_START);
    if (part->is_job || part->slot_end <= agreement->slot_end)
        return NULL;
    part->slot_end = agreement->slot_end;
    return wsag_part_send(item->step, part, WSAG_ERRAND_SHORTEN);
}

/* The step that makes an agreement binding is the decision: from then on its parts are started,
 * and until then they are undone, whoever dies in between. */
wsag_error_t *wsag_parts_follow(wsag_case_t *item, const wsag_agreement_t *before)
{
    wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    bool decided = agreement->observed && !before->observed;
    bool released = agreement->observed && agreement->kind != WSAG_KIND_JOB &&
                    agreement->slot_start == before->slot_start &&
                    agreement->slot_end < before->slot_end;
    if (!decided && !released && agreement->ended == before->ended &&
        agreement->ended_by == before->ended_by)
        return NULL;
    if (decided && agreement->kind == WSAG_KIND_JOB && !agreement->ended)
        agreement->launched = agreement->queued = true;
    apr_array_header_t *parts;
    WSAG_TRY(wsag_store_parts(&parts, step->db, agreement->key, step->pool));
    WSAG_EACH (wsag_part_t, part, parts)
        WSAG_TRY(follow(part, item, before));
    if (agreement->auctioned)
        WSAG_TRY(wsag_bids_follow(item, before));
    return item->refusal ? wsag_store_orphan_parts(step->db, agreement->key) : NULL;
}
