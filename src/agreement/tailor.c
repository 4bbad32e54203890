#include "agreement/tailor.h"

#include "agreement/pricing.h"
#include "agreement/quote.h"
#include "bargain/offers.h"
#include "terms/factory/narrowing.h"
#include "terms/factory/window.h"

/* A job cannot give up the time that its offer takes to arrive, as a reservation does. */
#define TIME_TO_SPARE WSAG_MINUTE

typedef struct tailor_t {
    wsag_core_t *core;
    const wsag_user_t *user;
    const wsag_rules_t *rules;
    wsag_sketch_t sketch;
    wsag_asked_window_t window;
    wsag_ceilings_t ceilings;
    wsag_contract_t *contract; /* of the sketch's defaults */
    apr_time_t now;
    apr_time_t start; /* of its slot */
    apr_pool_t *pool;
} tailor_t;

static wsag_error_t *begin(tailor_t *tailor, wsag_db_t *db, const wsag_template_request_t *order)
{
    const wsag_compiled_t *compiled;
    xmlDoc *document;
    WSAG_TRY(wsag_repository_copy(&document, &compiled, tailor->core->repository, db,
                                  order->template_name, tailor->pool));
    tailor->rules = compiled->rules;
    tailor->sketch = wsag_sketch_begin(document, compiled->template, order->schemas, tailor->pool);
    for (int i = 0; i < order->parameters->nelts; i++) {
        wsag_parameter_t parameter = APR_ARRAY_IDX(order->parameters, i, wsag_parameter_t);
        WSAG_TRY(wsag_sketch_set(&tailor->sketch, parameter.name, parameter.value));
    }
    xmlDoc *offer;
    WSAG_TRY(wsag_sketch_offer(&offer, &tailor->sketch, compiled->template));
    return wsag_window_open(&tailor->window, &tailor->sketch, tailor->now);
}

static int64_t limit_of(const tailor_t *tailor, const char *key)
{
    return wsag_limit_of(tailor->core->config->limits, tailor->user->name, tailor->user->admin,
                         key);
}

static void set_ceilings(tailor_t *tailor)
{
    apr_array_header_t *amounts = apr_array_copy(tailor->pool, tailor->core->config->capacity);
    for (int i = 0; i < amounts->nelts; i++) {
        wsag_demand_t *most = &APR_ARRAY_IDX(amounts, i, wsag_demand_t);
        most->amount = WSAG_MIN(most->amount, limit_of(tailor, most->resource));
    }
    tailor->ceilings = (wsag_ceilings_t){amounts, limit_of(tailor, WSAG_LIMIT_LENGTH)};
}

static wsag_error_t *narrow(tailor_t *tailor)
{
    xmlDoc *offer;
    WSAG_TRY(wsag_sketch_narrow(&tailor->sketch, &tailor->ceilings));
    WSAG_TRY(wsag_sketch_offer(&offer, &tailor->sketch, tailor->sketch.stored));
    return wsag_contract_read(&tailor->contract, tailor->rules, offer, tailor->now,
                              tailor->core->config->default_wall_time, tailor->pool);
}

/* What the slot holds besides the contract's length. */
static apr_interval_time_t margin_of(const tailor_t *tailor)
{
    const wsag_contract_t *contract = tailor->contract;
    return contract->kind == WSAG_KIND_JOB && !contract->relations.claim
               ? tailor->core->adapter->start_margin
               : 0;
}

static wsag_error_t *narrow_to_free(tailor_t *tailor)
{
    const wsag_contract_t *contract = tailor->contract;
    wsag_view_query_t query = {contract->not_before,
                               contract->not_before + contract->length + margin_of(tailor), 1,
                               contract->relations.claim};
    wsag_view_t view;
    WSAG_TRY(wsag_core_calendar(&view, tailor->core, tailor->user, &query, tailor->pool));
    for (int i = 0; i < tailor->ceilings.amounts->nelts; i++) {
        wsag_demand_t *most = &APR_ARRAY_IDX(tailor->ceilings.amounts, i, wsag_demand_t);
        for (int j = 0; j < view.capacity->nelts; j++) {
            if (wsag_same(APR_ARRAY_IDX(view.capacity, j, wsag_demand_t).resource, most->resource))
                most->amount = WSAG_MIN(most->amount, view.free[j]);
        }
    }
    return narrow(tailor);
}

static wsag_error_t *find_slot(wsag_slot_t *slot, const tailor_t *tailor)
{
    const wsag_contract_t *contract = tailor->contract;
    /* The user's limit is on the length alone, so the margin must not take the query past it. */
    apr_interval_time_t length =
        WSAG_MAX(contract->length, WSAG_MIN(contract->length + margin_of(tailor),
                                            limit_of(tailor, WSAG_LIMIT_LENGTH)));
    apr_time_t until =
        WSAG_MIN(tailor->window.end_asked ? contract->deadline : WSAG_NEVER, contract->expires);
    wsag_slot_query_t query = {contract->demands,         length, contract->not_before, WSAG_NEVER,
                               contract->relations.claim, 1};
    apr_array_header_t *slots;
    WSAG_TRY(wsag_core_find_slots(&slots, tailor->core, tailor->user, &query, tailor->pool));
    if (!slots->nelts)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY, "there is no room for that at any time that you "
                                                 "may book");
    *slot = APR_ARRAY_IDX(slots, 0, wsag_slot_t);
    if (slot->start <= tailor->core->clock())
        slot->start = contract->not_before;
    bool is_pinned = tailor->window.start_asked;
    if (slot->start == contract->not_before || (!is_pinned && slot->start + length <= until))
        return NULL;
    return wsag_errorf(WSAG_ERR_NO_CAPACITY,
                       "there is no room for that %s %s; the earliest start is %s",
                       is_pinned ? "at" : "by",
                       wsag_time_format(is_pinned ? contract->not_before : until, tailor->pool),
                       wsag_time_format(slot->start, tailor->pool));
}

static apr_time_t end_for(const tailor_t *tailor, apr_time_t start)
{
    const wsag_contract_t *contract = tailor->contract;
    if (tailor->window.end_asked || contract->commitment == WSAG_BEST_EFFORT)
        return contract->deadline;
    return start + contract->length + margin_of(tailor) +
           (contract->kind == WSAG_KIND_JOB ? TIME_TO_SPARE : 0);
}

static wsag_error_t *place(tailor_t *tailor)
{
    wsag_slot_t slot = {0};
    if (tailor->window.start_asked)
        WSAG_TRY(narrow_to_free(tailor));
    WSAG_TRY(find_slot(&slot, tailor));
    tailor->start = slot.start;
    wsag_window_set(&tailor->window, &tailor->sketch, slot.start, end_for(tailor, slot.start));
    if (tailor->window.start_asked && slot.free_until != WSAG_NEVER)
        tailor->ceilings.length =
            WSAG_MIN(tailor->ceilings.length, slot.free_until - slot.start - margin_of(tailor));
    WSAG_TRY(narrow(tailor));
    if (tailor->contract->commitment == WSAG_BEST_EFFORT ||
        slot.start + tailor->contract->length <= tailor->contract->deadline)
        return NULL;
    return wsag_errorf(WSAG_ERR_NO_CAPACITY,
                       "there is no room by the template's own deadline; the earliest start is %s",
                       wsag_time_format(slot.start, tailor->pool));
}

/* Hold the result to its own constraints, and to all that the site asks of an offer. */
static wsag_error_t *finish(const char **text, tailor_t *tailor, wsag_db_t *db)
{
    const wsag_template_t *made;
    wsag_quote_t *quote;
    wsag_offer_t offer = {.owner = tailor->user};
    wsag_sketch_t *sketch = &tailor->sketch;
    WSAG_TRY(wsag_template_compile(&made, sketch->document, sketch->schemas, tailor->pool));
    WSAG_TRY(wsag_sketch_offer(&offer.document, sketch, made));
    WSAG_TRY(wsag_core_quote(&quote, tailor->core, db, &offer, tailor->pool));
    if (quote->contract && wsag_is_priced_dynamically(tailor->core->config, quote->contract) &&
        !quote->contract->relations.claim) {
        WSAG_TRY(wsag_price_at(quote->contract, tailor->core, db, tailor->start, tailor->pool));
        wsag_offer_set_max_price(xmlDocGetRootElement(sketch->document), quote->contract->price,
                                 tailor->pool);
    }
    return wsag_xml_store_form(text, sketch->document, tailor->pool);
}

wsag_error_t *wsag_core_tailor(const char **text, wsag_core_t *core, wsag_db_t *db,
                               const wsag_template_request_t *order, apr_pool_t *pool)
{
    if (order->parameters->nelts > WSAG_MOST_PARAMETERS)
        return wsag_errorf(WSAG_ERR_LIMIT, "there are more than %d parameters",
                           WSAG_MOST_PARAMETERS);
    tailor_t tailor = {.core = core, .user = order->user, .now = core->clock(), .pool = pool};
    WSAG_TRY(begin(&tailor, db, order));
    set_ceilings(&tailor);
    WSAG_TRY(narrow(&tailor));
    if (tailor.contract->length)
        WSAG_TRY(place(&tailor));
    return finish(text, &tailor, db);
}
