#include "agreement/relations.h"

#include <limits.h>

#include "agreement/lifecycle.h"
#include "agreement/stock.h"
#include "agreement/succession.h"
#include "store/relations.h"

enum {
    MOST_NESTING = 8 /* of reservations */
};

static wsag_error_t *find_related(wsag_agreement_t **other, const wsag_case_t *item,
                                  const wsag_user_t *owner, const char *id)
{
    wsag_step_t *step = item->step;
    wsag_user_t as_consumer = *owner;
    as_consumer.admin = false; /* running the site gives no right to what others have booked */
    WSAG_TRY(wsag_latest_id(&id, step->db, id, step->pool));
    WSAG_TRY(wsag_core_find(other, step->db, &as_consumer, id, step->pool));
    if (wsag_in_force(*other))
        return NULL;
    return wsag_errorf(WSAG_ERR_BAD_STATE, "%s %s is %s", wsag_kind_names[(*other)->kind], id,
                       wsag_state_name(WSAG_MACHINE_AGREEMENT, (*other)->state));
}

static wsag_error_t *wrong_kind(const wsag_agreement_t *other, const char *wanted)
{
    return wsag_errorf(WSAG_ERR_INVALID, "%s is a %s, not %s", other->id,
                       wsag_kind_names[other->kind], wanted);
}

static wsag_error_t *confine(wsag_case_t *item, const wsag_agreement_t *outer)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    agreement->not_before = WSAG_MAX(agreement->not_before, outer->slot_start);
    apr_time_t end = WSAG_MIN(WSAG_MIN(agreement->deadline, agreement->expires), outer->slot_end);
    if (!agreement->length)
        agreement->length = end - agreement->not_before;
    agreement->latest_start =
        WSAG_MIN(agreement->latest_start, end - agreement->length - agreement->margin);
    if (agreement->length > 0 && agreement->not_before <= agreement->latest_start)
        return NULL;
    const char *period = apr_psprintf(
        pool, "%s %s lasts from %s to %s", wsag_kind_names[outer->kind], outer->id,
        wsag_time_format(outer->slot_start, pool), wsag_time_format(outer->slot_end, pool));
    if (end <= agreement->not_before)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s, which is outside the time asked for", period);
    return wsag_errorf(WSAG_ERR_NO_CAPACITY, "%s, which leaves %s for the %s that is asked for",
                       period, wsag_span_format(end - agreement->not_before, pool),
                       wsag_span_format(agreement->length + agreement->margin, pool));
}

wsag_error_t *wsag_enter_reservation(wsag_case_t *item, const wsag_agreement_t *reservation)
{
    int64_t outer = item->agreement.kind == WSAG_KIND_RESERVATION ? reservation->claim : 0;
    for (int depth = 2; outer; depth++) {
        wsag_case_t *next;
        if (depth == MOST_NESTING)
            return wsag_errorf(WSAG_ERR_LIMIT, "reservations lie %d deep at most", MOST_NESTING);
        WSAG_TRY(wsag_case_load(&next, item->step, outer));
        outer = next->agreement.claim;
    }
    item->agreement.claim = reservation->key;
    return confine(item, reservation);
}

wsag_error_t *wsag_relate_claim(wsag_case_t *item, const wsag_user_t *owner, const char *id)
{
    wsag_agreement_t *reservation;
    WSAG_TRY(find_related(&reservation, item, owner, id));
    if (reservation->kind != WSAG_KIND_RESERVATION)
        return wrong_kind(reservation, "a reservation");
    return wsag_enter_reservation(item, reservation);
}

static wsag_error_t *relate_task(wsag_case_t *item, const wsag_user_t *owner, const char *id)
{
    const wsag_contract_t *contract;
    WSAG_TRY(wsag_case_contract(&contract, item));
    wsag_agreement_t *task;
    WSAG_TRY(find_related(&task, item, owner, id));
    item->agreement.task = task->key;
    if (task->kind == WSAG_KIND_SANDBOX &&
        (wsag_demand_of(contract->demands, WSAG_RESOURCE_CPUS) ||
         wsag_demand_of(contract->demands, WSAG_RESOURCE_MEMORY)))
        return wsag_errorf(
            WSAG_ERR_UNSUPPORTED,
            "a sandbox runs nothing itself; bind CPUs and memory to one of its jobs");
    return task->kind == WSAG_KIND_JOB || task->kind == WSAG_KIND_SANDBOX
               ? NULL
               : wrong_kind(task, "a job or a sandbox");
}

static wsag_error_t *enter_sandbox(wsag_case_t *item, int64_t key)
{
    wsag_case_t *sandbox;
    if (item->agreement.sandbox && item->agreement.sandbox != key)
        return wsag_errorf(WSAG_ERR_INVALID, "its parents lie in two different sandboxes");
    item->agreement.sandbox = key;
    if (item->agreement.kind != WSAG_KIND_JOB)
        return NULL;
    WSAG_TRY(wsag_case_load(&sandbox, item->step, key));
    return confine(item, &sandbox->agreement);
}

static wsag_error_t *relate_parent(int64_t *key, wsag_case_t *item, const wsag_user_t *owner,
                                   const char *id)
{
    wsag_agreement_t *parent;
    WSAG_TRY(find_related(&parent, item, owner, id));
    *key = parent->key;
    int64_t sandbox = parent->kind == WSAG_KIND_SANDBOX ? parent->key : parent->sandbox;
    /* A claimant may hang from a reservation, but gets no way into its owner's sandbox by that. */
    bool may_enter = sandbox && wsag_same(parent->owner, owner->name) &&
                     item->agreement.kind != WSAG_KIND_SANDBOX;
    return may_enter ? enter_sandbox(item, sandbox) : NULL;
}

wsag_error_t *wsag_relate(apr_array_header_t **parents, wsag_case_t *item, const wsag_user_t *owner,
                          const wsag_relations_t *relations)
{
    const wsag_agreement_t *agreement = &item->agreement;
    *parents = apr_array_make(item->step->pool, 0, sizeof(int64_t));
    if (relations->claim) {
        WSAG_TRY(wsag_relate_claim(item, owner, relations->claim));
        APR_ARRAY_PUSH(*parents, int64_t) = agreement->claim;
    }
    if (relations->task) {
        WSAG_TRY(relate_task(item, owner, relations->task));
        APR_ARRAY_PUSH(*parents, int64_t) = agreement->task;
    }
    for (int i = 0; i < relations->parents->nelts; i++)
        WSAG_TRY(relate_parent(apr_array_push(*parents), item, owner,
                               APR_ARRAY_IDX(relations->parents, i, const char *)));
    /* Named before anything is booked, since undoing that would cost a reload of the calendar. */
    for (int i = 0; i < relations->claimants->nelts; i++) {
        const char **name = &APR_ARRAY_IDX(relations->claimants, i, const char *);
        wsag_user_t *user;
        if (wsag_same(*name, WSAG_EVERYONE)) {
            WSAG_TRY(wsag_stock_admit(item, owner));
            continue;
        }
        WSAG_TRY(wsag_store_user(&user, item->step->db, *name, item->step->pool));
        if (!user)
            return wsag_errorf(WSAG_ERR_INVALID, "the claimant '%s' is not a user here",
                               wsag_printable(*name, 80, item->step->pool));
        *name = user->name;
    }
    return NULL;
}

wsag_error_t *wsag_relations_save(wsag_case_t *item, const apr_array_header_t *parents,
                                  const apr_array_header_t *claimants)
{
    wsag_db_t *db = item->step->db;
    if (parents->nelts || claimants->nelts || item->agreement.resold)
        WSAG_TRY(wsag_case_save(item));
    if (item->agreement.resold)
        WSAG_TRY(wsag_store_add_dependency(db, item->agreement.claim, item->agreement.key));
    for (int i = 0; i < parents->nelts; i++)
        WSAG_TRY(
            wsag_store_add_dependency(db, APR_ARRAY_IDX(parents, i, int64_t), item->agreement.key));
    for (int i = 0; i < claimants->nelts; i++)
        WSAG_TRY(wsag_store_add_claimant(db, item->agreement.key,
                                         APR_ARRAY_IDX(claimants, i, const char *)));
    return NULL;
}

static wsag_error_t *end_with(wsag_case_t *item, const wsag_agreement_t *parent)
{
    const wsag_agreement_t *child = &item->agreement;
    bool ran_out =
        parent->state == WSAG_COMPLETE && parent->kind != WSAG_KIND_JOB && child->observed;
    /* Its own end is at hand. A job may have started up to WSAG_START_GRACE late. */
    if (child->ended || (ran_out && child->booked_until && child->slot_end <= parent->slot_end &&
                         (child->launched || child->kind != WSAG_KIND_JOB)))
        return NULL;
    wsag_party_t party = parent->ended_by ? parent->ended_by : WSAG_CONSUMER;
    bool is_job = child->kind == WSAG_KIND_JOB;
    bool lies_inside = child->claim == parent->key || (is_job && child->sandbox == parent->key);
    /* This job was promised a slot inside its parent's, and has not had it. And stock is the
     * provider's, whoever ends it. */
    if (lies_inside && ((ran_out && is_job) || parent->stock))
        party = WSAG_PROVIDER;
    /* Its own capacity is still there: it ends because its owner tied it to the parent. */
    if (party == WSAG_PROVIDER && !lies_inside)
        party = WSAG_REVOKER;
    if (party == WSAG_REVOKER && is_job && child->commitment == WSAG_GUARANTEED &&
        child->claim != parent->key)
        party = WSAG_CONSUMER;
    return wsag_terminate(item, party,
                          apr_psprintf(item->step->pool, "it depends on %s %s, which has ended",
                                       wsag_kind_names[parent->kind], parent->id));
}

wsag_error_t *wsag_ended_parent(const wsag_agreement_t **parent, const wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    apr_array_header_t *keys;
    *parent = NULL;
    WSAG_TRY(wsag_store_parents(&keys, step->db, item->agreement.key, step->pool));
    for (int i = 0; i < keys->nelts && !*parent; i++) {
        wsag_case_t *other;
        WSAG_TRY(wsag_case_load(&other, step, APR_ARRAY_IDX(keys, i, int64_t)));
        *parent = other->agreement.ended ? &other->agreement : NULL;
    }
    return NULL;
}

wsag_error_t *wsag_end_if_orphaned(wsag_case_t *item)
{
    const wsag_agreement_t *parent;
    WSAG_TRY(wsag_ended_parent(&parent, item));
    return parent && !item->agreement.ended_by ? end_with(item, parent) : NULL;
}

wsag_error_t *wsag_end_dependents(wsag_step_t *step)
{
    for (int i = 0; i < step->ended->nelts; i++) {
        const wsag_agreement_t *parent = &APR_ARRAY_IDX(step->ended, i, wsag_case_t *)->agreement;
        apr_array_header_t *keys;
        WSAG_TRY(wsag_store_dependents(&keys, step->db, parent->key, INT_MAX, step->pool));
        for (int j = 0; j < keys->nelts; j++) {
            wsag_case_t *item;
            WSAG_TRY(wsag_case_load(&item, step, APR_ARRAY_IDX(keys, j, int64_t)));
            WSAG_TRY(end_with(item, parent));
        }
    }
    return NULL;
}
