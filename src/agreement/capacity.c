#include "agreement/capacity.h"

#include "agreement/pools.h"
#include "agreement/succession.h"
#include "store/searches.h"

enum {
    JOBS_TO_ADVANCE = 32 /* bounds what the end of one job costs */
};

static wsag_error_t *too_much(const wsag_demand_t *demand, int64_t all, bool claimed,
                              apr_pool_t *pool)
{
    const char *holder = claimed ? "the reservation" : "the site";
    if (!all)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s has no %s", holder, demand->resource);
    return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s: %s is more than the %s that %s has",
                       demand->resource, wsag_amount_format(demand->resource, demand->amount, pool),
                       wsag_amount_format(demand->resource, all, pool), holder);
}

wsag_error_t *wsag_capacity_plan(wsag_case_t *item, const apr_array_header_t *demands)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    apr_array_header_t *bookings, *reserved = apr_array_make(step->pool, 4, sizeof(wsag_demand_t));
    WSAG_TRY(wsag_case_bookings(&bookings, item));
    if (agreement->claim)
        WSAG_TRY(wsag_add_booked(reserved, step->db, agreement->claim));
    for (int i = 0; i < demands->nelts; i++) {
        const wsag_demand_t *demand = &APR_ARRAY_IDX(demands, i, wsag_demand_t);
        bool claimed = agreement->claim && (wsag_demand_of(reserved, demand->resource) ||
                                            agreement->kind == WSAG_KIND_BINDING ||
                                            agreement->kind == WSAG_KIND_RESERVATION ||
                                            wsag_same(demand->resource, WSAG_RESOURCE_CPUS));
        int64_t all =
            wsag_demand_of(claimed ? reserved : step->core->config->capacity, demand->resource);
        if (step->core->supply && !wsag_demand_of(step->core->config->capacity, demand->resource))
            continue; /* a broker counts only what it limits */
        if (demand->amount > all)
            return too_much(demand, all, claimed, step->pool);
        APR_ARRAY_PUSH(bookings, wsag_booking_t) =
            (wsag_booking_t){.resource = demand->resource,
                             .source = claimed ? agreement->claim : WSAG_FROM_SITE,
                             .amount = demand->amount,
                             .slot_end = 1};
    }
    return NULL;
}

static wsag_error_t *open_bookings(apr_array_header_t **bookings, wsag_case_t *item)
{
    WSAG_TRY(wsag_case_bookings(bookings, item));
    return wsag_pools_open(item->step, item->agreement.claim);
}

static void apply(void (*change)(wsag_step_t *, const wsag_booking_t *), const wsag_case_t *item,
                  const apr_array_header_t *bookings)
{
    for (int i = 0; i < bookings->nelts; i++) {
        if (APR_ARRAY_IDX(bookings, i, wsag_booking_t).live)
            change(item->step, &APR_ARRAY_IDX(bookings, i, wsag_booking_t));
    }
}

apr_interval_time_t wsag_time_to_book(const wsag_agreement_t *agreement)
{
    return agreement->kind != WSAG_KIND_JOB && agreement->booked_until
               ? agreement->slot_end - agreement->slot_start
               : agreement->length + agreement->margin;
}

/* The successor of what has begun has that start or none, and needs room only from now on. */
static apr_time_t fit_rest(const wsag_case_t *item, const apr_array_header_t *bookings,
                           apr_time_t from)
{
    apr_time_t now = item->step->now, begun = item->agreement.counts_from;
    apr_interval_time_t rest = WSAG_MAX(1, begun + wsag_time_to_book(&item->agreement) - now);
    return from <= begun && wsag_pools_fit(item->step, bookings, rest, now, now) == now
               ? begun
               : WSAG_NEVER;
}

wsag_error_t *wsag_capacity_search(apr_time_t *start, wsag_case_t *item, apr_time_t from,
                                   apr_time_t latest)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *bookings, *own;
    wsag_case_t *holder = item;
    WSAG_TRY(open_bookings(&bookings, item));
    if (wsag_is_pending_change(agreement))
        WSAG_TRY(wsag_case_load(&holder, item->step, agreement->predecessor));
    WSAG_TRY(open_bookings(&own, holder));
    apply(wsag_pools_give_back, item, own);
    from = WSAG_MAX(from, agreement->not_before);
    *start = holder != item && agreement->counts_from
                 ? fit_rest(item, bookings, from)
                 : wsag_pools_fit(item->step, bookings, wsag_time_to_book(agreement), from, latest);
    apply(wsag_pools_take, item, own);
    return NULL;
}

/* Hold from the slot's start to `end`, and from the site for `gap` more; nothing if that is empty.
 */
static wsag_error_t *rebook(wsag_case_t *item, apr_time_t end, apr_interval_time_t gap)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_succession_call_off(item));
    WSAG_TRY(open_bookings(&bookings, item));
    wsag_pools_changing(item->step);
    apply(wsag_pools_give_back, item, bookings);
    agreement->booked_until = bookings->nelts ? 0 : end;
    for (int i = 0; i < bookings->nelts; i++) {
        wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        apr_time_t until = booking->source ? end : end + gap;
        if (booking->live && booking->slot_end > WSAG_MAX(until, item->step->now))
            wsag_capacity_freed(item->step, booking->source);
        booking->live = until > agreement->slot_start && (!booking->source || !agreement->ended);
        if (booking->live) {
            booking->slot_start = agreement->slot_start;
            booking->slot_end = until;
            agreement->booked_until = WSAG_MAX(agreement->booked_until, until);
        }
    }
    apply(wsag_pools_take, item, bookings);
    return NULL;
}

static wsag_error_t *set_slot(wsag_case_t *item, apr_time_t start, apr_time_t end)
{
    wsag_agreement_t *agreement = &item->agreement;
    if (agreement->booked_until && start == agreement->slot_start && end == agreement->slot_end)
        return NULL;
    agreement->slot_start = start;
    agreement->slot_end = end;
    agreement->unconfirmed |= agreement->confirmed_start && item->step->core->adapter->survey;
    return rebook(item, end, item->step->core->config->gap);
}

wsag_error_t *wsag_capacity_move(wsag_case_t *item, apr_time_t start)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_time_t end = start + wsag_time_to_book(agreement);
    return set_slot(item, start, agreement->revoked ? WSAG_MIN(end, agreement->revoked) : end);
}

wsag_error_t *wsag_capacity_book(bool *found, wsag_case_t *item, apr_time_t from, apr_time_t latest)
{
    apr_time_t start;
    if (item->agreement.revoked) /* it ends then, whatever slot it has */
        latest = WSAG_MIN(latest, item->agreement.revoked - 1);
    WSAG_TRY(wsag_capacity_search(&start, item, from, latest));
    *found = start != WSAG_NEVER;
    return *found ? wsag_capacity_move(item, start) : NULL;
}

wsag_error_t *wsag_capacity_no_room(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    apr_interval_time_t length = wsag_time_to_book(agreement);
    const char *span = wsag_span_format(agreement->length, pool);
    apr_time_t start;
    WSAG_TRY(wsag_capacity_search(&start, item, item->step->now, WSAG_NEVER));
    if (start == WSAG_NEVER)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s has no room for %s at any time from %s",
                           agreement->claim ? "the reservation" : "the site", span,
                           wsag_time_format(agreement->not_before, pool));
    return wsag_errorf(
        WSAG_ERR_NO_CAPACITY,
        "there is no room for %s that starts by %s; the earliest start is %s, to end at %s", span,
        wsag_time_format(agreement->latest_start, pool), wsag_time_format(start, pool),
        wsag_time_format(start + length, pool));
}

wsag_error_t *wsag_capacity_take(wsag_case_t *item)
{
    return rebook(item, item->agreement.slot_end, item->step->core->config->gap);
}

wsag_error_t *wsag_capacity_shorten(wsag_case_t *item, apr_time_t end)
{
    return set_slot(item, item->agreement.slot_start, end);
}

wsag_error_t *wsag_capacity_drop(wsag_case_t *item)
{
    return item->agreement.booked_until ? rebook(item, 0, 0) : NULL;
}

wsag_error_t *wsag_capacity_release(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_interval_time_t gap = item->step->core->config->gap;
    apr_time_t end = WSAG_MIN(item->step->now, agreement->slot_end);
    if (!gap || !agreement->launched || end + gap <= item->step->now || !agreement->booked_until)
        return wsag_capacity_drop(item);
    return rebook(item, end, WSAG_MIN(gap, agreement->booked_until - end));
}

wsag_error_t *wsag_capacity_overbooked(bool *overbooked, wsag_case_t *item)
{
    apr_array_header_t *bookings;
    WSAG_TRY(open_bookings(&bookings, item));
    if (wsag_is_pending_change(&item->agreement))
        WSAG_TRY(
            wsag_store_extras(&bookings, item->step->db, item->agreement.key, item->step->pool));
    *overbooked = false;
    for (int i = 0; i < bookings->nelts; i++) {
        wsag_booking_t rest = APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        rest.slot_start = WSAG_MAX(rest.slot_start, item->step->now);
        *overbooked |=
            rest.live && rest.slot_start < rest.slot_end && wsag_pools_free(item->step, &rest) < 0;
    }
    return NULL;
}

void wsag_capacity_freed(wsag_step_t *step, int64_t source)
{
    int64_t *key = apr_pmemdup(step->pool, &source, sizeof source);
    if (!step->freed)
        step->freed = apr_hash_make(step->pool);
    apr_hash_set(step->freed, key, sizeof *key, key);
}

static wsag_error_t *advance(wsag_step_t *step, const apr_array_header_t *keys)
{
    for (int i = 0; i < keys->nelts; i++) {
        wsag_case_t *item;
        WSAG_TRY(wsag_case_load(&item, step, APR_ARRAY_IDX(keys, i, int64_t)));
        const wsag_agreement_t *agreement = &item->agreement;
        if (agreement->state != WSAG_OBSERVED || agreement->launched || agreement->unconfirmed ||
            agreement->successor || (agreement->booked_until && agreement->slot_start <= step->now))
            continue;
        /* Where each move has to be confirmed, only one that starts the job is worth it. */
        bool only_now = !agreement->booked_until || step->core->adapter->survey;
        bool found;
        WSAG_TRY(wsag_capacity_book(&found, item, step->now,
                                    only_now ? WSAG_MIN(step->now, agreement->latest_start)
                                             : agreement->slot_start));
    }
    return NULL;
}

wsag_error_t *wsag_capacity_advance(wsag_step_t *step)
{
    if (!step->freed)
        return NULL;
    apr_hash_t *freed = apr_hash_copy(step->pool, step->freed);
    for (apr_hash_index_t *each = apr_hash_first(step->pool, freed); each;
         each = apr_hash_next(each)) {
        int64_t source = *(int64_t *)apr_hash_this_val(each);
        apr_array_header_t *keys;
        WSAG_TRY(wsag_store_delayed_jobs(&keys, step->db, source, JOBS_TO_ADVANCE, step->pool));
        WSAG_TRY(advance(step, keys));
        if (source == WSAG_FROM_SITE) {
            WSAG_TRY(
                wsag_store_unbooked_jobs(&keys, step->db, step->now, JOBS_TO_ADVANCE, step->pool));
            WSAG_TRY(advance(step, keys));
        }
    }
    return NULL;
}
