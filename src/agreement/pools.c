#include "agreement/pools.h"

#include <stdlib.h>

#include "base/random.h"
#include "store/peers.h"

#define SITE_POOL "site"

typedef struct source_t {
    int64_t key;
    apr_pool_t *pool;
    apr_array_header_t *resources; /* wsag_demand_t; the calendar numbers them in this order */
    wsag_calendar_t *calendar;
} source_t;

struct wsag_pools_t {
    apr_pool_t *sources_pool;
    apr_hash_t *sources;
    int64_t stamp; /* the calendars are right if the store has the same */
    apr_pool_t *load_pool;
    apr_array_header_t *load; /* wsag_booking_t */
};

wsag_pools_t *wsag_pools_create(apr_pool_t *pool)
{
    wsag_pools_t *pools = WSAG_NEW(pool, wsag_pools_t);
    pools->sources_pool = wsag_pool_create_apart(pool);
    pools->sources = apr_hash_make(pools->sources_pool);
    pools->load_pool = wsag_pool_create_apart(pool);
    pools->load = apr_array_make(pools->load_pool, 0, sizeof(wsag_booking_t));
    return pools;
}

static source_t *source_of(const wsag_step_t *step, int64_t key)
{
    return apr_hash_get(step->core->pools->sources, &key, sizeof key);
}

static int resource_number(const source_t *source, const char *name)
{
    for (int i = 0; i < source->resources->nelts; i++) {
        if (wsag_same(APR_ARRAY_IDX(source->resources, i, wsag_demand_t).resource, name))
            return i;
    }
    return -1;
}

static wsag_share_t share_of(const source_t *source, const wsag_booking_t *booking)
{
    return (wsag_share_t){resource_number(source, booking->resource), booking->amount};
}

static void add_resource(source_t *source, const char *name, int64_t amount)
{
    APR_ARRAY_PUSH(source->resources, wsag_demand_t) =
        (wsag_demand_t){apr_pstrdup(source->pool, name), amount};
}

/* A resource that is booked but no longer declared is there with no capacity. */
static void fill_calendar(source_t *source, const apr_array_header_t *bookings)
{
    wsag_calendar_entry_t *entries = apr_palloc(bookings->pool, bookings->nelts * sizeof *entries);
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        if (resource_number(source, booking->resource) < 0)
            add_resource(source, booking->resource, 0);
        entries[i] = (wsag_calendar_entry_t){share_of(source, booking), booking->slot_start,
                                             booking->slot_end};
    }
    int count = source->resources->nelts;
    int64_t *amounts = apr_palloc(bookings->pool, count * sizeof *amounts);
    for (int i = 0; i < count; i++)
        amounts[i] = APR_ARRAY_IDX(source->resources, i, wsag_demand_t).amount;
    source->calendar = wsag_calendar_create(amounts, count, source->pool);
    wsag_calendar_add_all(source->calendar, entries, (size_t)bookings->nelts);
}

static void add_closure(apr_array_header_t *bookings, const wsag_step_t *step,
                        const wsag_maintenance_t *window)
{
    const apr_array_header_t *capacity = step->core->config->capacity;
    for (int i = 0; i < capacity->nelts; i++) {
        const wsag_demand_t *all = &APR_ARRAY_IDX(capacity, i, wsag_demand_t);
        APR_ARRAY_PUSH(bookings, wsag_booking_t) =
            (wsag_booking_t){.resource = all->resource,
                             .amount = all->amount,
                             .slot_start = window->slot_start,
                             .slot_end = window->slot_end};
    }
}

static wsag_error_t *describe_site(source_t *source, apr_array_header_t *taken, wsag_step_t *step)
{
    apr_array_header_t *windows;
    WSAG_TRY(wsag_store_maintenance(&windows, step->db, 0, WSAG_NEVER, taken->pool));
    for (int i = 0; i < windows->nelts; i++)
        add_closure(taken, step, &APR_ARRAY_IDX(windows, i, wsag_maintenance_t));
    apr_array_cat(taken, step->core->pools->load);
    apr_array_cat(source->resources, step->core->config->capacity);
    return NULL;
}

static wsag_error_t *describe_reservation(source_t *source, wsag_case_t *reservation)
{
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_case_bookings(&bookings, reservation));
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        add_resource(source, booking->resource, booking->amount);
    }
    return NULL;
}

static wsag_error_t *read_source(source_t *source, wsag_step_t *step, wsag_case_t *reservation,
                                 apr_pool_t *scratch_pool)
{
    apr_array_header_t *taken;
    WSAG_TRY(wsag_store_live_bookings(&taken, step->db, source->key, scratch_pool));
    WSAG_TRY(reservation ? describe_reservation(source, reservation)
                         : describe_site(source, taken, step));
    fill_calendar(source, taken);
    return NULL;
}

static wsag_error_t *load_source(wsag_step_t *step, int64_t key)
{
    wsag_pools_t *pools = step->core->pools;
    wsag_case_t *reservation = NULL;
    if (key != WSAG_FROM_SITE)
        WSAG_TRY(wsag_case_load(&reservation, step, key));
    if (source_of(step, key))
        return NULL;
    apr_pool_t *pool = wsag_pool_create(pools->sources_pool),
               *scratch_pool = wsag_pool_create(NULL);
    source_t *source = WSAG_NEW(pool, source_t);
    *source = (source_t){key, pool, apr_array_make(pool, 4, sizeof(wsag_demand_t)), NULL};
    wsag_error_t *err = read_source(source, step, reservation, scratch_pool);
    apr_pool_destroy(scratch_pool);
    if (err)
        apr_pool_destroy(pool);
    else
        apr_hash_set(pools->sources, &source->key, sizeof key, source);
    return err;
}

static void apply(const source_t *source, const wsag_booking_t *booking, bool taken)
{
    (taken ? wsag_calendar_add : wsag_calendar_remove)(source->calendar, share_of(source, booking),
                                                       booking->slot_start, booking->slot_end);
}

static void drop_source(wsag_pools_t *pools, source_t *source)
{
    apr_hash_set(pools->sources, &source->key, sizeof source->key, NULL);
    apr_pool_destroy(source->pool);
}

/* Each change is "+ RESOURCE AMOUNT START END", or the same with "-". */
static bool replay(const source_t *site, const char *changes, apr_pool_t *scratch_pool)
{
    for (char *rest = apr_pstrdup(scratch_pool, changes); *rest; rest++) {
        bool taken = *strsep(&rest, " ") == '+';
        wsag_booking_t booking = {.resource = strsep(&rest, " ")};
        booking.amount = apr_strtoi64(rest, &rest, 10);
        booking.slot_start = apr_strtoi64(rest, &rest, 10);
        booking.slot_end = apr_strtoi64(rest, &rest, 10);
        if (resource_number(site, booking.resource) < 0)
            return false;
        apply(site, &booking, taken);
    }
    return true;
}

/* Bring the site's calendar as far as other daemons' steps lead. Reservations' are small. */
static wsag_error_t *follow_shifts(wsag_step_t *step)
{
    wsag_pools_t *pools = step->core->pools;
    const source_t *site = source_of(step, WSAG_FROM_SITE);
    apr_array_header_t *shifts;
    WSAG_TRY(wsag_store_shifts(&shifts, step->db, pools->stamp, step->pool));
    for (int i = 0; site && i < shifts->nelts; i++) {
        const wsag_shift_t *shift = &APR_ARRAY_IDX(shifts, i, wsag_shift_t);
        bool follows = shift->old_stamp == pools->stamp && replay(site, shift->changes, step->pool);
        pools->stamp = follows ? shift->new_stamp : wsag_random_number();
    }
    for (apr_hash_index_t *at = apr_hash_first(NULL, pools->sources); at; at = apr_hash_next(at)) {
        if (apr_hash_this_val(at) != site)
            drop_source(pools, apr_hash_this_val(at));
    }
    return NULL;
}

static const char *describe_capacity(const wsag_step_t *step)
{
    const apr_array_header_t *capacity = step->core->config->capacity;
    wsag_text_t *description = wsag_text_make(100, step->pool);
    for (int i = 0; i < capacity->nelts; i++) {
        const wsag_demand_t *all = &APR_ARRAY_IDX(capacity, i, wsag_demand_t);
        wsag_text_addf(description, "%s=%" APR_INT64_T_FMT " ", all->resource, all->amount);
    }
    return description->data;
}

wsag_error_t *wsag_pools_fitted_capacity(apr_array_header_t **capacity, wsag_db_t *db,
                                         apr_pool_t *pool)
{
    wsag_pool_record_t *record;
    WSAG_TRY(wsag_store_find_pool(&record, db, SITE_POOL, pool));
    *capacity = apr_array_make(pool, 4, sizeof(wsag_demand_t));
    for (char *rest = apr_pstrdup(pool, record ? record->capacities : ""); strchr(rest, '=');) {
        const char *resource = wsag_trim(strsep(&rest, "="), pool);
        wsag_demand_add(*capacity, resource, apr_strtoi64(rest, &rest, 10));
    }
    return NULL;
}

/* Steps may run between a reload that has failed and the return of the old settings. */
static wsag_error_t *check_capacity(const wsag_step_t *step, const wsag_pool_record_t *record)
{
    if (wsag_same(record->capacities, describe_capacity(step)))
        return NULL;
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s",
                       step->core->peers
                           ? "another daemon has changed the site's capacity; restart this one"
                           : "a change of the site's capacity is being taken back; try again");
}

/* A step that is undone, or a batch that is lost, leaves a stamp that the store does not have. */
static wsag_error_t *check_stamp(wsag_step_t *step, bool adopting)
{
    wsag_pools_t *pools = step->core->pools;
    wsag_pool_record_t *record;
    if (step->pool_record)
        return NULL;
    WSAG_TRY(wsag_store_pool(&record, step->db, SITE_POOL, step->pool));
    if (pools->stamp != record->stamp && !adopting) {
        WSAG_TRY(check_capacity(step, record));
        if (step->core->peers)
            WSAG_TRY(follow_shifts(step));
    }
    if (pools->stamp != record->stamp) {
        apr_pool_clear(pools->sources_pool);
        pools->sources = apr_hash_make(pools->sources_pool);
        pools->stamp = record->stamp;
    }
    step->pool_record = record;
    if (!adopting && wsag_peers_present(step->core->peers))
        step->shift = wsag_text_make(0, step->pool);
    return NULL;
}

wsag_error_t *wsag_pools_open(wsag_step_t *step, int64_t source)
{
    WSAG_TRY(check_stamp(step, false));
    WSAG_TRY(load_source(step, WSAG_FROM_SITE));
    return source == WSAG_FROM_SITE ? NULL : load_source(step, source);
}

void wsag_pools_forget(wsag_pools_t *pools)
{
    pools->stamp = wsag_random_number();
}

void wsag_pools_changing(wsag_step_t *step)
{
    if (step->core->pools->stamp == step->pool_record->stamp)
        step->core->pools->stamp = wsag_random_number();
}

void wsag_pools_restored(wsag_step_t *step)
{
    if (step->pool_record)
        step->core->pools->stamp = step->pool_record->stamp;
}

static void change(wsag_step_t *step, const wsag_booking_t *booking, bool taken)
{
    apply(source_of(step, booking->source), booking, taken);
    if (step->shift && booking->source == WSAG_FROM_SITE)
        wsag_text_addf(step->shift,
                       "%c %s %" APR_INT64_T_FMT " %" APR_INT64_T_FMT " %" APR_INT64_T_FMT "\n",
                       taken ? '+' : '-', booking->resource, booking->amount, booking->slot_start,
                       booking->slot_end);
}

void wsag_pools_take(wsag_step_t *step, const wsag_booking_t *booking)
{
    change(step, booking, true);
}

void wsag_pools_give_back(wsag_step_t *step, const wsag_booking_t *booking)
{
    change(step, booking, false);
}

/* Each daemon counts it for itself. */
static void apply_load(wsag_step_t *step, bool taken)
{
    const apr_array_header_t *load = step->core->pools->load;
    for (int i = 0; i < load->nelts; i++)
        apply(source_of(step, WSAG_FROM_SITE), &APR_ARRAY_IDX(load, i, wsag_booking_t), taken);
}

int64_t wsag_pools_free(wsag_step_t *step, const wsag_booking_t *booking)
{
    const source_t *source = source_of(step, booking->source);
    return wsag_calendar_free(source->calendar, resource_number(source, booking->resource),
                              booking->slot_start, booking->slot_end);
}

static apr_time_t fit_in(wsag_step_t *step, int64_t key, const apr_array_header_t *bookings,
                         apr_interval_time_t length, apr_time_t from, apr_time_t latest)
{
    const source_t *source = source_of(step, key);
    wsag_share_t shares[WSAG_MOST_RESOURCES];
    int count = 0;
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        if (booking->source != key)
            continue;
        shares[count] = share_of(source, booking);
        if (shares[count++].resource < 0)
            return WSAG_NEVER;
    }
    if (from > latest || from == WSAG_NEVER)
        return WSAG_NEVER;
    return count ? wsag_calendar_earliest_fit(source->calendar, shares, count, length, from, latest)
                 : from;
}

apr_time_t wsag_pools_fit(wsag_step_t *step, const apr_array_header_t *bookings,
                          apr_interval_time_t length, apr_time_t from, apr_time_t latest)
{
    int64_t claim = WSAG_FROM_SITE;
    for (int i = 0; i < bookings->nelts; i++)
        claim = WSAG_MAX(claim, APR_ARRAY_IDX(bookings, i, wsag_booking_t).source);
    if (claim) {
        const wsag_case_t *reservation = apr_hash_get(step->case_by_key, &claim, sizeof claim);
        from = WSAG_MAX(from, reservation->agreement.slot_start);
        latest = WSAG_MIN(latest, reservation->agreement.slot_end - length);
    }
    for (;;) {
        apr_time_t start =
            fit_in(step, WSAG_FROM_SITE, bookings, length + step->core->config->gap, from, latest);
        from = claim ? fit_in(step, claim, bookings, length, start, latest) : start;
        if (from == start)
            return start;
    }
}

wsag_calendar_t *wsag_pools_site_calendar(const wsag_step_t *step)
{
    return source_of(step, WSAG_FROM_SITE)->calendar;
}

wsag_share_t wsag_pools_share(const wsag_step_t *step, const wsag_booking_t *booking)
{
    return share_of(source_of(step, booking->source), booking);
}

void wsag_pools_close_for(wsag_step_t *step, const wsag_maintenance_t *window, bool closed)
{
    apr_array_header_t *closure = apr_array_make(step->pool, 4, sizeof(wsag_booking_t));
    add_closure(closure, step, window);
    wsag_pools_changing(step);
    for (int i = 0; i < closure->nelts; i++)
        change(step, &APR_ARRAY_IDX(closure, i, wsag_booking_t), closed);
}

wsag_error_t *wsag_pools_set_load(wsag_step_t *step, const apr_array_header_t *load)
{
    wsag_pools_t *pools = step->core->pools;
    WSAG_TRY(wsag_pools_open(step, WSAG_FROM_SITE));
    apply_load(step, false);
    apr_pool_clear(pools->load_pool);
    pools->load = apr_array_make(pools->load_pool, load->nelts, sizeof(wsag_booking_t));
    for (int i = 0; i < load->nelts; i++) {
        const wsag_load_t *taken = &APR_ARRAY_IDX(load, i, wsag_load_t);
        if (taken->demand.amount > 0 && taken->end > taken->start &&
            wsag_demand_of(step->core->config->capacity, taken->demand.resource))
            APR_ARRAY_PUSH(pools->load, wsag_booking_t) =
                (wsag_booking_t){.resource = apr_pstrdup(pools->load_pool, taken->demand.resource),
                                 .amount = taken->demand.amount,
                                 .slot_start = taken->start,
                                 .slot_end = taken->end};
    }
    apply_load(step, true);
    return NULL;
}

wsag_error_t *wsag_pools_adopt_capacity(bool *differs, wsag_step_t *step)
{
    const char *capacities = describe_capacity(step);
    WSAG_TRY(check_stamp(step, true));
    *differs = !wsag_same(step->pool_record->capacities, capacities);
    if (*differs) {
        step->pool_record->capacities = capacities;
        wsag_pools_changing(step);
    }
    return NULL;
}

wsag_error_t *wsag_pools_finish(wsag_step_t *step)
{
    wsag_pools_t *pools = step->core->pools;
    if (!step->pool_record || step->pool_record->stamp == pools->stamp)
        return NULL;
    for (int i = 0; i < step->cases->nelts; i++) {
        const wsag_agreement_t *agreement =
            &APR_ARRAY_IDX(step->cases, i, wsag_case_t *)->agreement;
        source_t *source =
            agreement->ended && agreement->key ? source_of(step, agreement->key) : NULL;
        if (source)
            drop_source(pools, source);
    }
    if (step->shift)
        WSAG_TRY(wsag_store_add_shift(step->db, &(wsag_shift_t){0, step->pool_record->stamp,
                                                                pools->stamp, step->shift->data}));
    step->pool_record->stamp = pools->stamp;
    return wsag_store_update_pool(step->db, step->pool_record);
}
