#include "agreement/case.h"

#include "agreement/chores.h"
#include "agreement/outbox.h"
#include "agreement/supply.h"
#include "store/census.h"
#include "store/signers.h"

static wsag_case_t *add_case(wsag_step_t *step, const wsag_agreement_t *agreement)
{
    wsag_case_t *item = WSAG_NEW(step->pool, wsag_case_t);
    memcpy(&item->agreement, agreement, sizeof *agreement);
    memcpy(&item->saved, agreement, sizeof *agreement);
    item->step = step;
    item->new_events = apr_array_make(step->pool, 4, sizeof(wsag_event_t));
    APR_ARRAY_PUSH(step->cases, wsag_case_t *) = item;
    return item;
}

static void index_case(wsag_case_t *item)
{
    apr_hash_set(item->step->case_by_key, &item->agreement.key, sizeof(int64_t), item);
}

static wsag_rows_t no_rows(size_t size, apr_pool_t *pool)
{
    return (wsag_rows_t){apr_array_make(pool, 4, (int)size), apr_array_make(pool, 0, (int)size)};
}

static void add_terms(apr_array_header_t *terms, wsag_machine_t machine,
                      const apr_array_header_t *names)
{
    for (int i = 0; i < names->nelts; i++) {
        /* State 0 is where both kinds of term start. */
        wsag_term_t term = {.position = terms->nelts,
                            .machine = machine,
                            .name = APR_ARRAY_IDX(names, i, const char *)};
        APR_ARRAY_PUSH(terms, wsag_term_t) = term;
    }
}

wsag_case_t *wsag_case_create(wsag_step_t *step, const wsag_agreement_t *agreement,
                              const wsag_contract_t *contract, const char *offer)
{
    wsag_case_t *item = add_case(step, agreement);
    item->new_offer = offer;
    item->contract = contract;
    item->bookings = no_rows(sizeof(wsag_booking_t), step->pool);
    item->terms = no_rows(sizeof(wsag_term_t), step->pool);
    add_terms(item->terms.now, WSAG_MACHINE_GUARANTEE, contract->guarantee_terms);
    add_terms(item->terms.now, WSAG_MACHINE_SERVICE, contract->service_terms);
    return item;
}

wsag_case_t *wsag_case_imagine(wsag_step_t *step, const wsag_agreement_t *agreement)
{
    wsag_case_t *item = add_case(step, agreement);
    apr_array_pop(step->cases);
    item->bookings = no_rows(sizeof(wsag_booking_t), step->pool);
    return item;
}

wsag_case_t *wsag_case_of(wsag_step_t *step, const wsag_agreement_t *agreement)
{
    wsag_case_t *item = apr_hash_get(step->case_by_key, &agreement->key, sizeof(int64_t));
    if (!item)
        index_case(item = add_case(step, agreement));
    return item;
}

wsag_error_t *wsag_case_load(wsag_case_t **item, wsag_step_t *step, int64_t key)
{
    *item = apr_hash_get(step->case_by_key, &key, sizeof key);
    if (*item)
        return NULL;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_store_agreement_by_key(&agreement, step->db, key, step->pool));
    if (!agreement)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "the agreement is gone");
    *item = wsag_case_of(step, agreement);
    return NULL;
}

typedef wsag_error_t *load_fn(apr_array_header_t **records, wsag_db_t *db, int64_t agreement,
                              apr_pool_t *pool);

static wsag_error_t *load_rows(apr_array_header_t **records, wsag_rows_t *rows, load_fn *load,
                               const wsag_case_t *item)
{
    if (!rows->now) {
        WSAG_TRY(load(&rows->saved, item->step->db, item->agreement.key, item->step->pool));
        rows->now = apr_array_copy(item->step->pool, rows->saved);
    }
    *records = rows->now;
    return NULL;
}

wsag_error_t *wsag_case_terms(apr_array_header_t **terms, wsag_case_t *item)
{
    return load_rows(terms, &item->terms, wsag_store_terms, item);
}

wsag_error_t *wsag_case_bookings(apr_array_header_t **bookings, wsag_case_t *item)
{
    return load_rows(bookings, &item->bookings, wsag_store_bookings, item);
}

wsag_error_t *wsag_case_contract(const wsag_contract_t **contract, wsag_case_t *item)
{
    const wsag_step_t *step = item->step;
    if (!item->contract)
        WSAG_TRY(wsag_repository_contract(&item->contract, step->core->repository, step->db,
                                          &item->agreement, step->pool));
    *contract = item->contract;
    return NULL;
}

static void record(wsag_case_t *item, wsag_event_kind_t kind, int term, int from, int to,
                   const char *why)
{
    APR_ARRAY_PUSH(item->new_events, wsag_event_t) = (wsag_event_t){
        .revision = ++item->agreement.revision,
        .kind = kind,
        .at = item->step->now,
        .actor = item->step->actor,
        .term = term,
        .from_state = from,
        .to_state = to,
        .why = why,
    };
}

static wsag_error_t *check_move(wsag_machine_t machine, int from, int to)
{
    if (wsag_state_can_move(machine, from, to))
        return NULL;
    return wsag_errorf(WSAG_ERR_BAD_STATE, "it is %s, and cannot become %s",
                       from == WSAG_UNBORN ? "new" : wsag_state_name(machine, from),
                       wsag_state_name(machine, to));
}

wsag_error_t *wsag_case_move(wsag_case_t *item, wsag_state_t to, const char *why)
{
    int from = item->agreement.revision ? (int)item->agreement.state : WSAG_UNBORN;
    WSAG_TRY(check_move(WSAG_MACHINE_AGREEMENT, from, to));
    item->agreement.state = to;
    item->why = why;
    record(item, WSAG_EVENT_MOVE, WSAG_WHOLE_AGREEMENT, from, to, why);
    return NULL;
}

wsag_error_t *wsag_case_move_term(wsag_case_t *item, wsag_term_t *term, int to, const char *why)
{
    WSAG_TRY(check_move(term->machine, term->state, to));
    record(item, WSAG_EVENT_MOVE, term->position, term->state, to, why);
    term->state = to;
    return NULL;
}

void wsag_case_note(wsag_case_t *item, wsag_event_kind_t kind, const wsag_term_t *term,
                    const char *what)
{
    int state = term ? term->state : (int)item->agreement.state;
    record(item, kind, term ? term->position : WSAG_WHOLE_AGREEMENT, state, state, what);
}

void wsag_case_remark(wsag_case_t *item, const char *what)
{
    wsag_case_note(item, WSAG_EVENT_REMARK, NULL, what);
}

bool wsag_in_force(const wsag_agreement_t *agreement)
{
    return agreement->observed && !agreement->ended && !agreement->ended_by;
}

wsag_error_t *wsag_add_booked(apr_array_header_t *demands, wsag_db_t *db, int64_t key)
{
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_store_bookings(&bookings, db, key, demands->pool));
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        wsag_demand_add(demands, booking->resource, booking->amount);
    }
    return NULL;
}

wsag_error_t *wsag_step_schedule(wsag_step_t *step, int64_t key, wsag_task_kind_t kind,
                                 apr_time_t due)
{
    step->first_due = WSAG_MIN(step->first_due, due);
    return due == WSAG_NEVER ? wsag_store_unschedule(step->db, key, kind)
                             : wsag_store_schedule(step->db, key, kind, due);
}

apr_time_t wsag_case_due(const wsag_case_t *item, wsag_task_kind_t kind)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_time_t due = wsag_chores[kind]->due(agreement);
    bool at_once =
        wsag_chores[kind]->perform && (due == agreement->created || due == agreement->ended);
    return at_once ? WSAG_MIN(due, item->step->now) : due;
}

/* Both are copies of the same bytes, padding included. */
static bool differ(const void *now, const void *saved, size_t size)
{
    return memcmp(now, saved, size) != 0;
}

typedef wsag_error_t *write_fn(wsag_db_t *db, void *record, int64_t key, bool is_new);

static wsag_error_t *write_term(wsag_db_t *db, void *record, int64_t key, bool is_new)
{
    ((wsag_term_t *)record)->agreement = key;
    return is_new ? wsag_store_add_term(db, record) : wsag_store_update_term(db, record);
}

static wsag_error_t *write_booking(wsag_db_t *db, void *record, int64_t key, bool is_new)
{
    ((wsag_booking_t *)record)->agreement = key;
    return is_new ? wsag_store_add_booking(db, record) : wsag_store_update_booking(db, record);
}

static wsag_error_t *save_rows(const wsag_case_t *item, wsag_rows_t *rows, write_fn *write)
{
    if (!rows->now)
        return NULL;
    size_t size = (size_t)rows->now->elt_size;
    for (int i = 0; i < rows->now->nelts; i++) {
        char *row = rows->now->elts + i * size;
        bool is_new = i >= rows->saved->nelts;
        if (is_new || differ(row, rows->saved->elts + i * size, size))
            WSAG_TRY(write(item->step->db, row, item->agreement.key, is_new));
    }
    rows->saved = apr_array_copy(item->step->pool, rows->now);
    return NULL;
}

static wsag_error_t *save_agreement(wsag_case_t *item)
{
    wsag_step_t *step = item->step;
    wsag_agreement_t *agreement = &item->agreement;
    bool is_new = !agreement->key;
    if (is_new) {
        WSAG_TRY(wsag_store_add_agreement(step->db, agreement, item->new_offer));
        index_case(item);
    } else if (differ(agreement, &item->saved, sizeof *agreement)) {
        WSAG_TRY(wsag_store_update_agreement(step->db, agreement));
        WSAG_TRY(wsag_store_recount(step->db, &item->saved, agreement));
        item->changed |= agreement->revision != item->saved.revision;
    }
    for (wsag_task_kind_t kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        if (wsag_chores[kind]->due(agreement) !=
            (is_new ? WSAG_NEVER : wsag_chores[kind]->due(&item->saved)))
            WSAG_TRY(wsag_step_schedule(step, agreement->key, kind, wsag_case_due(item, kind)));
    }
    memcpy(&item->saved, agreement, sizeof *agreement);
    return NULL;
}

static void remark_on_unpaid(wsag_case_t *item)
{
    wsag_money_t unpaid = item->agreement.unpaid - item->saved.unpaid;
    apr_pool_t *pool = item->step->pool;
    if (unpaid)
        wsag_case_remark(item, apr_psprintf(pool,
                                            "%s fell due and was not paid: it would pass the "
                                            "credit limit, or the largest sum that can be kept",
                                            wsag_money_format(unpaid, pool)));
}

static void sum_up_alarms(wsag_case_t *item)
{
    apr_time_t *alarmed = &item->agreement.alarmed;
    WSAG_EACH (const wsag_event_t, event, item->new_events) {
        if (event->kind == WSAG_EVENT_WARNING || event->kind == WSAG_EVENT_VIOLATION)
            *alarmed = WSAG_MAX(*alarmed, event->at);
    }
    if (!item->terms.now)
        return;
    if (*alarmed == WSAG_NEVER)
        *alarmed = item->step->now;
    WSAG_EACH (const wsag_term_t, term, item->terms.now) {
        if (term->machine == WSAG_MACHINE_GUARANTEE && term->state == WSAG_VIOLATED)
            *alarmed = WSAG_NEVER;
    }
}

static void sum_up_bookings(wsag_case_t *item)
{
    if (!item->bookings.now)
        return;
    item->agreement.booked_cpus = 0;
    WSAG_EACH (const wsag_booking_t, booking, item->bookings.now) {
        if (booking->live && wsag_same(booking->resource, WSAG_RESOURCE_CPUS))
            item->agreement.booked_cpus = booking->amount;
    }
}

wsag_error_t *wsag_case_save(wsag_case_t *item)
{
    const wsag_supply_line_t *supply = item->step->core->supply;
    if (supply && item->agreement.key && item->agreement.kind != WSAG_KIND_SERVICE)
        WSAG_TRY(supply->follow(item, &item->saved));
    if (item->refusal) {
        item->changed = true;
        if (item->agreement.key)
            WSAG_TRY(wsag_store_recount(item->step->db, &item->saved, NULL));
        return wsag_store_erase_agreement(item->step->db, item->agreement.key);
    }
    remark_on_unpaid(item);
    sum_up_alarms(item);
    sum_up_bookings(item);
    WSAG_TRY(save_agreement(item));
    if (item->new_deed)
        WSAG_TRY(wsag_store_set_deed(item->step->db, item->agreement.key, item->new_deed));
    item->new_deed = NULL;
    WSAG_TRY(save_rows(item, &item->terms, write_term));
    WSAG_TRY(save_rows(item, &item->bookings, write_booking));
    for (int i = 0; i < item->new_events->nelts; i++) {
        wsag_event_t *event = &APR_ARRAY_IDX(item->new_events, i, wsag_event_t);
        event->agreement = item->agreement.key;
        WSAG_TRY(wsag_store_add_event(item->step->db, event));
    }
    WSAG_TRY(wsag_outbox_post(item));
    apr_array_clear(item->new_events);
    return NULL;
}
