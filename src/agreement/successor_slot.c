#include "agreement/successor_slot.h"

#include "agreement/capacity.h"
#include "agreement/lifecycle.h"
#include "agreement/pools.h"

/* What the two have of one resource. */
typedef struct pair_t {
    const wsag_booking_t *wanted;
    wsag_booking_t had; /* its amount is 0 if there is nothing */
} pair_t;

static wsag_error_t *pair_up(apr_array_header_t **pairs, wsag_case_t *item,
                             wsag_case_t *predecessor)
{
    apr_array_header_t *wanted, *had;
    WSAG_TRY(wsag_case_bookings(&wanted, item));
    WSAG_TRY(wsag_case_bookings(&had, predecessor));
    *pairs = apr_array_make(item->step->pool, wanted->nelts, sizeof(pair_t));
    for (int i = 0; i < wanted->nelts; i++) {
        pair_t *pair = apr_array_push(*pairs);
        *pair = (pair_t){.wanted = &APR_ARRAY_IDX(wanted, i, wsag_booking_t)};
        for (int j = 0; j < had->nelts; j++) {
            const wsag_booking_t *old = &APR_ARRAY_IDX(had, j, wsag_booking_t);
            if (old->live && old->source == pair->wanted->source &&
                wsag_same(old->resource, pair->wanted->resource))
                pair->had = *old;
        }
    }
    return wsag_pools_open(item->step, item->agreement.claim);
}

enum {
    PARTS = 3
};

/* An extra whose amount is not positive, or whose time is empty, stands for nothing. */
static bool extra_of(wsag_booking_t *extra, const wsag_case_t *item, const pair_t *pair, int part,
                     apr_time_t end)
{
    const wsag_booking_t *had = &pair->had;
    const apr_time_t edges[PARTS + 1] = {0, had->slot_start, had->slot_end, WSAG_NEVER};
    *extra = *pair->wanted;
    extra->agreement = item->agreement.key;
    extra->part = part;
    extra->live = true;
    extra->amount -= part == 2 ? had->amount : 0;
    extra->slot_start =
        WSAG_MAX(edges[part - 1], WSAG_MAX(item->agreement.slot_start, item->step->now));
    extra->slot_end =
        WSAG_MIN(edges[part], end + (extra->source ? 0 : item->step->core->config->gap));
    return extra->amount > 0 && extra->slot_start < extra->slot_end;
}

/* How much of the resource is lacking, if the slot is to last until `end`. */
static int64_t shortfall(const wsag_case_t *item, const pair_t *pair, apr_time_t end)
{
    int64_t lacking = 0;
    for (int part = 1; part <= PARTS; part++) {
        wsag_booking_t extra;
        if (!extra_of(&extra, item, pair, part, end))
            continue;
        int64_t spare = wsag_pools_free(item->step, &extra);
        lacking = WSAG_MAX(lacking, extra.amount - WSAG_MAX(0, spare));
    }
    return lacking;
}

static bool fits_until(const wsag_case_t *item, const apr_array_header_t *pairs, apr_time_t end)
{
    for (int i = 0; i < pairs->nelts; i++) {
        if (shortfall(item, &APR_ARRAY_IDX(pairs, i, pair_t), end))
            return false;
    }
    return true;
}

static apr_time_t latest_end(const wsag_case_t *item, const apr_array_header_t *pairs)
{
    apr_time_t fits = item->step->now, fails = item->agreement.slot_end;
    while (fails - fits > 1) {
        apr_time_t middle = fits + (fails - fits) / 2;
        *(fits_until(item, pairs, middle) ? &fits : &fails) = middle;
    }
    return fits;
}

/* Adds "; ..." for a shorter length and for smaller amounts, where those would fit in its slot. */
static void suggest(wsag_text_t *text, const wsag_case_t *item, const apr_array_header_t *pairs)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = text->pool;
    apr_interval_time_t length =
        latest_end(item, pairs) - agreement->margin - agreement->slot_start;
    length -= length % WSAG_SECOND;
    if (length > 0 && agreement->slot_start + length > item->step->now)
        wsag_text_addf(text, "; it could last %s in all, until %s", wsag_span_format(length, pool),
                       wsag_time_format(agreement->slot_start + length, pool));
    const char *amounts = "";
    for (int i = 0; i < pairs->nelts; i++) {
        const pair_t *pair = &APR_ARRAY_IDX(pairs, i, pair_t);
        const char *resource = pair->wanted->resource;
        int64_t lacking = shortfall(item, pair, agreement->slot_end);
        if (lacking == pair->wanted->amount)
            return;
        if (lacking)
            amounts =
                apr_psprintf(pool, "%s%s%s %s", amounts, *amounts ? ", " : "", resource,
                             wsag_amount_format(resource, pair->wanted->amount - lacking, pool));
    }
    if (*amounts)
        wsag_text_addf(text, "; for the whole time it could have %s", amounts);
}

static void choose(wsag_agreement_t *agreement, apr_time_t start)
{
    agreement->slot_start = start;
    agreement->slot_end = start + agreement->length + agreement->margin;
}

static wsag_error_t *stay(wsag_case_t *item, const apr_array_header_t *pairs, apr_time_t begun)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    choose(agreement, begun);
    if (fits_until(item, pairs, agreement->slot_end))
        return NULL;
    wsag_text_t *text = wsag_text_make(200, pool);
    suggest(text, item, pairs);
    return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s has no room for that until %s%s",
                       agreement->claim ? "the reservation" : "the site",
                       wsag_time_format(agreement->slot_end, pool), text->data);
}

static wsag_error_t *check_start(const wsag_case_t *item, apr_time_t begun)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    apr_interval_time_t used = item->step->now - WSAG_MAX(begun, agreement->job_started);
    if (begun < agreement->not_before)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "it began at %s, and cannot be moved",
                           wsag_time_format(begun, pool));
    if (begun > agreement->latest_start)
        return wsag_errorf(WSAG_ERR_BAD_STATE,
                           "it began at %s, so its deadline must be %s or later",
                           wsag_time_format(begun, pool),
                           wsag_time_format(begun + agreement->length + agreement->margin, pool));
    if (agreement->length <= used)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "its length counts from its start, and %s has passed since then",
                           wsag_span_format(used - used % WSAG_SECOND, pool));
    return NULL;
}

static wsag_error_t *no_room(wsag_case_t *item, const apr_array_header_t *pairs, apr_time_t from)
{
    wsag_text_t *text = wsag_text_make(200, item->step->pool);
    wsag_error_t *err = wsag_capacity_no_room(item);
    wsag_code_t code = err->code;
    wsag_text_add(text, err->message);
    wsag_error_clear(err);
    choose(&item->agreement, WSAG_MAX(from, item->agreement.not_before));
    suggest(text, item, pairs);
    return wsag_errorf(code, "%s", text->data);
}

static bool has_passed(const wsag_agreement_t *agreement, apr_time_t now, bool afresh)
{
    if (agreement->slot_end <= now)
        return true;
    return afresh && agreement->kind == WSAG_KIND_JOB &&
           now > agreement->slot_start + WSAG_START_GRACE / 2;
}

wsag_error_t *wsag_successor_slot_place(wsag_case_t *item, wsag_case_t *predecessor,
                                        apr_time_t begun, bool afresh)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t now = item->step->now, from = agreement->slot_end ? now : agreement->created, start;
    if (begun)
        WSAG_TRY(check_start(item, begun));
    if (begun ? agreement->slot_start == begun && agreement->commitment != WSAG_BEST_EFFORT
              : !has_passed(agreement, now, afresh))
        return NULL;
    apr_array_header_t *pairs;
    WSAG_TRY(wsag_successor_slot_drop(item));
    WSAG_TRY(pair_up(&pairs, item, predecessor));
    if (begun)
        return stay(item, pairs, begun);
    WSAG_TRY(wsag_capacity_search(&start, item, from, agreement->latest_start));
    if (start == WSAG_NEVER)
        return no_room(item, pairs, from);
    choose(agreement, start);
    return NULL;
}

static bool books_nothing(const wsag_agreement_t *agreement)
{
    return agreement->kind == WSAG_KIND_SERVICE ||
           (agreement->commitment == WSAG_BEST_EFFORT && !agreement->job_started);
}

wsag_error_t *wsag_successor_slot_take(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_step_t *step = item->step;
    apr_array_header_t *pairs, *held;
    WSAG_TRY(wsag_store_extras(&held, step->db, item->agreement.key, step->pool));
    if (held->nelts || books_nothing(&item->agreement))
        return NULL;
    WSAG_TRY(pair_up(&pairs, item, predecessor));
    for (int i = 0; i < pairs->nelts; i++) {
        for (int part = 1; part <= PARTS; part++) {
            wsag_booking_t extra;
            if (!extra_of(&extra, item, &APR_ARRAY_IDX(pairs, i, pair_t), part,
                          item->agreement.slot_end))
                continue;
            wsag_pools_changing(step);
            wsag_pools_take(step, &extra);
            WSAG_TRY(wsag_store_add_booking(step->db, &extra));
        }
    }
    return NULL;
}

wsag_error_t *wsag_successor_slot_drop(wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    apr_array_header_t *extras;
    WSAG_TRY(wsag_store_extras(&extras, step->db, item->agreement.key, step->pool));
    if (!extras->nelts)
        return NULL;
    WSAG_TRY(wsag_pools_open(step, item->agreement.claim));
    wsag_pools_changing(step);
    for (int i = 0; i < extras->nelts; i++) {
        const wsag_booking_t *extra = &APR_ARRAY_IDX(extras, i, wsag_booking_t);
        wsag_pools_give_back(step, extra);
        wsag_capacity_freed(step, extra->source);
    }
    return wsag_store_remove_extras(step->db, item->agreement.key);
}

wsag_error_t *wsag_successor_slot_settle(wsag_case_t *item, wsag_case_t *predecessor)
{
    WSAG_TRY(wsag_successor_slot_drop(item));
    WSAG_TRY(wsag_capacity_drop(predecessor));
    return books_nothing(&item->agreement) ? NULL : wsag_capacity_take(item);
}
