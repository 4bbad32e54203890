#include "agreement/revoke.h"

#include "agreement/capacity.h"
#include "agreement/lifecycle.h"
#include "agreement/pools.h"
#include "agreement/worth.h"
#include "store/searches.h"

enum {
    MOST_TO_REVOKE = 1000 /* bounds what one offer costs */
};

wsag_error_t *wsag_evict(wsag_case_t *item, wsag_party_t party, const char *why)
{
    if (item->agreement.state == WSAG_PENDING)
        return wsag_reject(item, why);
    WSAG_TRY(wsag_terminate(item, party, why));
    return party == WSAG_REVOKER ? wsag_capacity_release(item) : wsag_capacity_drop(item);
}

wsag_error_t *wsag_revoke(wsag_case_t *item, apr_time_t at, const char *why)
{
    wsag_agreement_t *agreement = &item->agreement;
    bool unbooked = agreement->kind != WSAG_KIND_SERVICE && !agreement->booked_until;
    if (!wsag_in_force(agreement) || unbooked ||
        at <= WSAG_MAX(item->step->now, agreement->slot_start))
        return wsag_evict(item, WSAG_REVOKER, why);
    if (agreement->revoked && agreement->revoked <= at)
        return NULL;
    agreement->revoked = at;
    if (at < agreement->slot_end)
        WSAG_TRY(wsag_capacity_shorten(item, at));
    why = apr_psprintf(item->step->pool, "%s; it ends by %s", why,
                       wsag_time_format(at, item->step->pool));
    if (agreement->state == WSAG_OBSERVED)
        return wsag_case_move(item, WSAG_OBSERVED_AND_TERMINATING, why);
    wsag_case_remark(item, why);
    return NULL;
}

typedef struct candidate_t {
    wsag_case_t *item;
    apr_array_header_t *parts; /* wsag_booking_t: what it could be made to give up */
    bool needed;
} candidate_t;

static wsag_error_t *consider(candidate_t *candidate, const wsag_case_t *newcomer, int64_t key)
{
    wsag_step_t *step = newcomer->step;
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_case_load(&candidate->item, step, key));
    WSAG_TRY(wsag_case_bookings(&bookings, candidate->item));
    const wsag_agreement_t *agreement = &candidate->item->agreement;
    apr_interval_time_t gap = step->core->config->gap;
    apr_time_t end = step->now + agreement->notice;
    bool whole = end <= agreement->slot_start || (!agreement->notice && !gap);
    candidate->parts = apr_array_make(step->pool, bookings->nelts, sizeof(wsag_booking_t));
    /* A revoked job is not charged, so its owner could otherwise run it for nothing. */
    if (agreement->kind == WSAG_KIND_JOB && agreement->launched &&
        wsag_same(agreement->owner, newcomer->agreement.owner))
        return NULL;
    for (int i = 0; i < bookings->nelts; i++) {
        wsag_booking_t part = APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        part.slot_start = whole ? part.slot_start : end + gap;
        if (part.live && part.slot_start < part.slot_end)
            APR_ARRAY_PUSH(candidate->parts, wsag_booking_t) = part;
    }
    return NULL;
}

static void lend(wsag_step_t *step, const candidate_t *candidate, bool lent)
{
    for (int i = 0; i < candidate->parts->nelts; i++)
        (lent ? wsag_pools_give_back
              : wsag_pools_take)(step, &APR_ARRAY_IDX(candidate->parts, i, wsag_booking_t));
}

/* A trial, which leaves the calendar as it was. Marks those that must go, and returns the start. */
static apr_time_t choose(candidate_t *candidates, int count, const wsag_case_t *item,
                         const apr_array_header_t *bookings)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    apr_interval_time_t length = agreement->length + agreement->margin;
    for (int i = 0; i < count; i++)
        lend(step, &candidates[i], true);
    apr_time_t start =
        wsag_pools_fit(step, bookings, length, agreement->not_before, agreement->latest_start);
    for (int i = count - 1; i >= 0; i--) {
        lend(step, &candidates[i], false);
        candidates[i].needed =
            start != WSAG_NEVER && wsag_pools_fit(step, bookings, length, start, start) != start;
        if (candidates[i].needed)
            lend(step, &candidates[i], true);
    }
    for (int i = 0; i < count; i++) {
        if (candidates[i].needed)
            lend(step, &candidates[i], false);
    }
    return start;
}

typedef struct room_t {
    apr_time_t start;
    candidate_t *candidates;
    int count;
} room_t;

static wsag_error_t *plan_room(room_t *room, wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    apr_interval_time_t gap = step->core->config->gap;
    apr_array_header_t *keys, *bookings;
    WSAG_TRY(wsag_case_bookings(&bookings, item));
    WSAG_TRY(
        wsag_store_revocable(&keys, step->db, agreement->not_before,
                             agreement->latest_start + agreement->length + agreement->margin + gap,
                             MOST_TO_REVOKE, step->pool));
    candidate_t *candidates = apr_pcalloc(step->pool, keys->nelts * sizeof *candidates);
    for (int i = 0; i < keys->nelts; i++)
        WSAG_TRY(consider(&candidates[i], item, APR_ARRAY_IDX(keys, i, int64_t)));
    apr_time_t start = keys->nelts ? choose(candidates, keys->nelts, item, bookings) : WSAG_NEVER;
    *room = (room_t){start, candidates, keys->nelts};
    return NULL;
}

wsag_error_t *wsag_find_room(apr_time_t *start, wsag_case_t *item)
{
    room_t room;
    WSAG_TRY(plan_room(&room, item));
    *start = room.start;
    return NULL;
}

/* Or a user could end others' work for nothing, by cancelling at once what had displaced it. The
 * price is held already, so this needs no more of the owner's money. */
static wsag_error_t *answer_for(wsag_case_t *newcomer, const wsag_case_t *other, apr_time_t at)
{
    wsag_agreement_t *agreement = &newcomer->agreement;
    wsag_worth_t worth;
    if (agreement->observed || wsag_same(agreement->owner, other->agreement.owner))
        return NULL;
    WSAG_TRY(wsag_worth_of(&worth, other, WSAG_ENDING_REVOKED, at));
    agreement->fee_offset +=
        WSAG_MAX(0, WSAG_MIN(worth.forfeit.price, agreement->price - agreement->fee_offset));
    return NULL;
}

wsag_error_t *wsag_make_room(wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    room_t room;
    WSAG_TRY(plan_room(&room, item));
    apr_time_t end = room.start - step->core->config->gap;
    const char *actor = step->actor;
    step->actor = WSAG_SITE; /* who else is booking is not their business */
    for (int i = 0; i < room.count; i++) {
        wsag_case_t *other = room.candidates[i].item;
        apr_time_t at = WSAG_MAX(end, step->now + other->agreement.notice);
        if (!room.candidates[i].needed)
            continue;
        WSAG_TRY(answer_for(item, other, at));
        WSAG_TRY(wsag_revoke(other, at, "revoked to make room for a guaranteed agreement"));
    }
    step->actor = actor;
    return NULL;
}
