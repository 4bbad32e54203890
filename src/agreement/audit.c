/* Checks what the store holds against the invariants, using none of the caches. */
#include "store/audit.h"
#include "store/auctions.h"

#include "agreement/chores.h"
#include "agreement/pools.h"
#include "groups/usage.h"
#include "ledger/audit.h"
#include "store/census.h"
#include "store/drive.h"
#include "store/parts.h"
#include "store/prices.h"
#include "store/registry.h"
#include "store/retention.h"
#include "store/successions.h"
#include "store/trade.h"
#include "store/workflows.h"
#include "terms/surcharges.h"

enum {
    PAGE = 1000,
    MOST_FINDINGS = 1000
};

#define BROKEN(...) wsag_errorf(WSAG_ERR_INVALID, __VA_ARGS__)

/* Each fails with WSAG_ERR_INVALID for a finding. */
typedef wsag_error_t *check_fn(wsag_db_t *db, const wsag_agreement_t *agreement, apr_pool_t *pool);

static wsag_error_t *replay(int *state, wsag_machine_t machine, const wsag_event_t *event)
{
    if (event->from_state != *state ||
        (event->to_state != *state && !wsag_state_can_move(machine, *state, event->to_state)))
        return BROKEN("event %d is not a move of its state machine", (int)event->revision);
    if (!*event->actor || !*event->why || !event->at)
        return BROKEN("event %d does not say who, when and why", (int)event->revision);
    *state = event->to_state;
    return NULL;
}

static wsag_error_t *check_history(wsag_db_t *db, const wsag_agreement_t *agreement,
                                   apr_pool_t *pool)
{
    if (wsag_is_purged(agreement))
        return NULL;
    apr_array_header_t *events, *terms;
    WSAG_TRY(wsag_store_events(&events, db, agreement->key, pool));
    WSAG_TRY(wsag_store_terms(&terms, db, agreement->key, pool));
    if (events->nelts != agreement->revision)
        return BROKEN("its history has gaps");
    int state = WSAG_UNBORN;
    int *term_states = apr_pcalloc(pool, terms->nelts * sizeof *term_states);
    for (int i = 0; i < events->nelts; i++) {
        const wsag_event_t *event = &APR_ARRAY_IDX(events, i, wsag_event_t);
        if (event->term == WSAG_WHOLE_AGREEMENT)
            WSAG_TRY(replay(&state, WSAG_MACHINE_AGREEMENT, event));
        else if (event->term >= 0 && event->term < terms->nelts)
            WSAG_TRY(replay(&term_states[event->term],
                            APR_ARRAY_IDX(terms, event->term, wsag_term_t).machine, event));
        else
            return BROKEN("event %d is about a term that it lacks", (int)event->revision);
    }
    if (state != (int)agreement->state)
        return BROKEN("its history does not lead to its state");
    for (int i = 0; i < terms->nelts; i++) {
        const wsag_term_t *term = &APR_ARRAY_IDX(terms, i, wsag_term_t);
        if (term->state != term_states[i])
            return BROKEN("its history does not lead to the state of term %d", i + 1);
        if (state == WSAG_COMPLETE && term->machine == WSAG_MACHINE_SERVICE &&
            (agreement->launched || !wsag_is_superseded(agreement)) &&
            term->state != WSAG_COMPLETED)
            return BROKEN("it is Complete, but term %d is not Completed", i + 1);
    }
    return NULL;
}

static wsag_error_t *check_bookings(wsag_db_t *db, const wsag_agreement_t *agreement,
                                    apr_pool_t *pool)
{
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_store_bookings(&bookings, db, agreement->key, pool));
    int live = 0;
    int64_t cpus = 0;
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        live += booking->live;
        if (booking->live && booking->slot_end > agreement->booked_until)
            return BROKEN("it holds %s for longer than it should", booking->resource);
        if (booking->live && agreement->ended && booking->slot_start < agreement->slot_start)
            return BROKEN("it holds %s from before its slot", booking->resource);
        if (booking->live && wsag_same(booking->resource, WSAG_RESOURCE_CPUS))
            cpus = booking->amount;
        if (booking->live && wsag_in_force(agreement) &&
            (booking->slot_start != agreement->slot_start ||
             booking->slot_end < agreement->slot_end))
            return BROKEN("its %s are booked for another time than its slot", booking->resource);
    }
    bool promised = agreement->kind != WSAG_KIND_SERVICE && !agreement->ended &&
                    !agreement->ended_by && !agreement->interrupted &&
                    !wsag_is_pending_change(agreement) &&
                    (agreement->commitment != WSAG_BEST_EFFORT || agreement->launched);
    promised &= agreement->access != WSAG_ASKED || agreement->booked_until;
    if (promised && (live != bookings->nelts || (!live && !agreement->booked_until)))
        return BROKEN("it is promised capacity that is not booked");
    if (cpus != agreement->booked_cpus)
        return BROKEN("its record has other CPUs than its bookings");
    return NULL;
}

static wsag_error_t *check_tasks(wsag_db_t *db, const wsag_agreement_t *agreement, apr_pool_t *pool)
{
    for (wsag_task_kind_t kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        wsag_task_t *task;
        WSAG_TRY(wsag_store_task(&task, db, agreement->key, kind, pool));
        if (!task != (wsag_chores[kind]->due(agreement) == WSAG_NEVER))
            return BROKEN("its '%s' task is %s", wsag_chores[kind]->name,
                          task ? "left over" : "missing");
    }
    return NULL;
}

static wsag_error_t *check_surcharges(WSAG_UNUSED wsag_db_t *db, const wsag_agreement_t *agreement,
                                      apr_pool_t *pool)
{
    apr_array_header_t *surcharges;
    return wsag_surcharges_parse(&surcharges, agreement->surcharges, pool);
}

static wsag_error_t *check_agreement(wsag_audit_t *audit, wsag_db_t *db,
                                     const wsag_agreement_t *agreement, apr_pool_t *scratch_pool)
{
    static check_fn *const checks[] = {check_history, check_bookings, check_tasks, check_surcharges,
                                       wsag_ledger_check};
    for (size_t i = 0; i < WSAG_COUNT(checks); i++) {
        wsag_error_t *err = checks[i](db, agreement, scratch_pool);
        if (err && err->code == WSAG_ERR_UNAVAILABLE)
            return err;
        if (err && audit->findings->nelts < MOST_FINDINGS)
            APR_ARRAY_PUSH(audit->findings, const char *) = apr_psprintf(
                audit->findings->pool, "agreement %s: %s", agreement->id, err->message);
        wsag_error_clear(err);
    }
    return NULL;
}

static wsag_error_t *check_all(wsag_audit_t *audit, wsag_db_t *db,
                               const apr_array_header_t *capacity, bool is_broker, apr_time_t now,
                               apr_pool_t *pool)
{
    *audit = (wsag_audit_t){0, apr_array_make(pool, 0, sizeof(const char *))};
    WSAG_TRY(wsag_store_check_structure(audit->findings, db));
    WSAG_TRY(wsag_store_check_successions(audit->findings, db));
    if (is_broker)
        WSAG_TRY(wsag_store_check_parts(audit->findings, db));
    WSAG_TRY(wsag_store_check_workflows(audit->findings, db));
    WSAG_TRY(wsag_store_check_auctions(audit->findings, db));
    WSAG_TRY(wsag_store_check_census(audit->findings, db));
    WSAG_TRY(wsag_store_check_prices(audit->findings, db));
    WSAG_TRY(wsag_store_check_registry(audit->findings, db));
    WSAG_TRY(wsag_store_check_bookings(audit->findings, db, capacity, now));
    WSAG_TRY(wsag_ledger_check_accounts(audit->findings, db, pool));
    WSAG_TRY(wsag_groups_check(audit->findings, db, pool));
    WSAG_TRY(wsag_store_check_trade(audit->findings, db));
    WSAG_TRY(wsag_store_check_drive(audit->findings, db));
    apr_pool_t *page_pool = wsag_pool_create(pool);
    wsag_filter_t filter = {.hidden_too = true, .limit = PAGE};
    for (int found = PAGE; found == PAGE; audit->agreements += found) {
        apr_array_header_t *page;
        apr_pool_clear(page_pool);
        WSAG_TRY(wsag_store_agreements(&page, db, &filter, page_pool));
        for (found = 0; found < page->nelts; found++) {
            const wsag_agreement_t *agreement = &APR_ARRAY_IDX(page, found, wsag_agreement_t);
            WSAG_TRY(check_agreement(audit, db, agreement, page_pool));
            filter.before_key = agreement->key;
        }
    }
    return NULL;
}

wsag_error_t *wsag_core_audit(wsag_audit_t *audit, wsag_core_t *core, wsag_db_t *db,
                              apr_pool_t *pool)
{
    return check_all(audit, db, core->config->capacity, core->supply != NULL, core->clock(), pool);
}

wsag_error_t *wsag_audit_copy(wsag_audit_t *audit, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *capacity;
    WSAG_TRY(wsag_pools_fitted_capacity(&capacity, db, pool));
    return check_all(audit, db, capacity, false, apr_time_now(), pool);
}
