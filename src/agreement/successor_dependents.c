#include "agreement/successor_dependents.h"

#include <limits.h>

#include "agreement/capacity.h"
#include "agreement/pools.h"
#include "store/relations.h"
#include "store/successions.h"

static wsag_error_t *stranded(wsag_step_t *step, int64_t key, const char *need)
{
    wsag_case_t *other;
    WSAG_TRY(wsag_case_load(&other, step, key));
    return wsag_errorf(WSAG_ERR_CONFLICT,
                       "that would strand %s %s, which needs %s; change or terminate it first",
                       wsag_kind_names[other->agreement.kind], other->agreement.id, need);
}

static wsag_error_t *check_time(const wsag_case_t *item, int64_t key, apr_time_t start,
                                apr_time_t end)
{
    apr_pool_t *pool = item->step->pool;
    if (start >= item->agreement.slot_start && end <= item->agreement.slot_end)
        return NULL;
    return stranded(item->step, key,
                    apr_psprintf(pool, "it from %s to %s", wsag_time_format(start, pool),
                                 wsag_time_format(end, pool)));
}

static wsag_error_t *check_claims(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_step_t *step = item->step;
    const wsag_contract_t *before, *after;
    apr_array_header_t *claims;
    WSAG_TRY(wsag_case_contract(&before, predecessor));
    WSAG_TRY(wsag_case_contract(&after, item));
    WSAG_TRY(wsag_store_live_bookings(&claims, step->db, predecessor->agreement.key, step->pool));
    WSAG_TRY(wsag_pools_open(step, predecessor->agreement.key));
    for (int i = claims->nelts - 1; i >= 0; i--) {
        wsag_booking_t claim = APR_ARRAY_IDX(claims, i, wsag_booking_t);
        WSAG_TRY(check_time(item, claim.agreement, claim.slot_start, claim.slot_end));
        claim.slot_start = WSAG_MAX(claim.slot_start, step->now);
        if (claim.slot_start >= claim.slot_end)
            continue;
        int64_t peak =
            wsag_demand_of(before->demands, claim.resource) - wsag_pools_free(step, &claim);
        if (peak > wsag_demand_of(after->demands, claim.resource))
            return stranded(step, claim.agreement,
                            apr_psprintf(step->pool, "%s %s with any claims beside it",
                                         claim.resource,
                                         wsag_amount_format(claim.resource, peak, step->pool)));
    }
    return NULL;
}

static wsag_error_t *check_lodgers(const wsag_case_t *item, int64_t sandbox)
{
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_lodgers(&keys, item->step->db, sandbox, item->step->pool));
    for (int i = 0; i < keys->nelts; i++) {
        wsag_case_t *lodger;
        WSAG_TRY(wsag_case_load(&lodger, item->step, APR_ARRAY_IDX(keys, i, int64_t)));
        const wsag_agreement_t *job = &lodger->agreement;
        if (job->kind == WSAG_KIND_JOB)
            WSAG_TRY(check_time(item, job->key, job->slot_start, job->slot_end));
    }
    return NULL;
}

wsag_error_t *wsag_successor_dependents_check(wsag_case_t *item, wsag_case_t *predecessor)
{
    if (item->agreement.kind == WSAG_KIND_RESERVATION)
        return check_claims(item, predecessor);
    return item->agreement.kind == WSAG_KIND_SANDBOX
               ? check_lodgers(item, predecessor->agreement.key)
               : NULL;
}

static void relink(int64_t *link, const wsag_agreement_t *successor)
{
    if (*link == successor->predecessor)
        *link = successor->key;
}

static wsag_error_t *adopt(const wsag_case_t *item, int64_t key)
{
    wsag_case_t *child;
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_case_load(&child, item->step, key));
    WSAG_TRY(wsag_case_bookings(&bookings, child));
    relink(&child->agreement.claim, &item->agreement);
    relink(&child->agreement.task, &item->agreement);
    relink(&child->agreement.sandbox, &item->agreement);
    for (int i = 0; i < bookings->nelts; i++)
        relink(&APR_ARRAY_IDX(bookings, i, wsag_booking_t).source, &item->agreement);
    return wsag_case_save(child);
}

wsag_error_t *wsag_successor_dependents_take(wsag_case_t *item, wsag_case_t *predecessor)
{
    wsag_step_t *step = item->step;
    const wsag_agreement_t *old = &predecessor->agreement;
    apr_array_header_t *keys, *lodgers;
    WSAG_TRY(wsag_case_save(predecessor));
    WSAG_TRY(wsag_store_dependents(&keys, step->db, old->key, INT_MAX, step->pool));
    if (old->kind == WSAG_KIND_SANDBOX) {
        WSAG_TRY(wsag_store_lodgers(&lodgers, step->db, old->key, step->pool));
        apr_array_cat(keys, lodgers);
    }
    for (int i = 0; i < keys->nelts; i++)
        WSAG_TRY(adopt(item, APR_ARRAY_IDX(keys, i, int64_t)));
    if (old->kind == WSAG_KIND_RESERVATION)
        wsag_capacity_freed(step, item->agreement.key);
    return wsag_store_bequeath(step->db, old->key, item->agreement.key);
}
