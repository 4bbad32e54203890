#include "broker/canvass.h"

#include <apr_hash.h>

#include "agreement/lifecycle.h"
#include "broker/conduct.h"
#include "broker/gaps.h"

/* From the choice of a common slot to its start: time to hold and commit. */
#define LEAD WSAG_SECOND

enum {
    MOST_PROBLEMS_TOLD = 8,
    NOT_ASKED = -1
};

typedef struct round_t {
    wsag_broker_t *broker;
    wsag_mandate_t *mandate;
    apr_time_t from;
    apr_array_header_t *calls;
    apr_hash_t *positions; /* of calls, by site and body, so that none is made twice */
    apr_pool_t *pool;
} round_t;

/* The positions of an option's calls. */
typedef struct question_t {
    wsag_prospect_t *option;
    int gaps, own_template, stock_template;
} question_t;

static int add_call(round_t *round, wsag_dial_t call)
{
    const char *key = apr_pstrcat(round->pool, call.site->name, " ", call.body, NULL);
    int *position = apr_hash_get(round->positions, key, APR_HASH_KEY_STRING);
    if (!position) {
        position = apr_pmemdup(round->pool, &round->calls->nelts, sizeof *position);
        apr_hash_set(round->positions, key, APR_HASH_KEY_STRING, position);
        APR_ARRAY_PUSH(round->calls, wsag_dial_t) = call;
    }
    return *position;
}

static int ask_template(round_t *round, const wsag_site_t *site, const char *name)
{
    wsag_text_t *body = wsag_text_make(100, round->pool);
    wsag_text_add(body, "<GetTemplate>");
    wsag_dial_add(body, "Name", name);
    wsag_text_add(body, "</GetTemplate>");
    return add_call(round,
                    (wsag_dial_t){.site = site, .service = "Administration", .body = body->data});
}

static apr_interval_time_t length_of(const wsag_mandate_t *mandate)
{
    return mandate->agreement->length + mandate->agreement->margin;
}

/* With nothing to choose or to align, the hold itself is the question. */
static int ask_gaps(round_t *round, const wsag_requirement_t *need, const wsag_prospect_t *option)
{
    const wsag_mandate_t *mandate = round->mandate;
    apr_array_header_t *demands = apr_array_copy(round->pool, need->wanted.demands);
    if (!demands->nelts || (!wsag_mandate_is_split(mandate) && need->options->nelts == 1))
        return NOT_ASKED;
    for (int i = 0; option->beside && i < demands->nelts; i++) {
        const char *resource = APR_ARRAY_IDX(demands, i, wsag_demand_t).resource;
        wsag_demand_add(demands, resource, wsag_demand_of(option->beside, resource));
    }
    const wsag_slot_query_t query = {demands, length_of(mandate), round->from, .until = WSAG_NEVER};
    return add_call(round, wsag_dial_gaps(option->site, &query, mandate->route, round->pool));
}

static question_t ask(round_t *round, const wsag_requirement_t *need, wsag_prospect_t *option)
{
    question_t question = {option, ask_gaps(round, need, option), NOT_ASKED, NOT_ASKED};
    if (option->template)
        return question;
    if (need->is_main)
        question.own_template = ask_template(round, option->site, round->mandate->template_name);
    question.stock_template =
        ask_template(round, option->site, wsag_need_stock_template(need, round->mandate));
    return question;
}

static wsag_dial_t *call_at(const round_t *round, int position)
{
    return position == NOT_ASKED ? NULL : &APR_ARRAY_IDX(round->calls, position, wsag_dial_t);
}

static void take_template(round_t *round, const question_t *question)
{
    wsag_dial_t *call = call_at(round, question->own_template);
    if (!call || call->code == WSAG_ERR_NOT_FOUND)
        call = call_at(round, question->stock_template);
    question->option->template = wsag_xml_child(call->reply, WSAG_NS_WSAG, "Template");
    if (call->reply && !question->option->template)
        wsag_broker_distrust(round->broker, call,
                             wsag_errorf(WSAG_ERR_INVALID, "it holds no template"), round->pool);
    if (!call->reply)
        question->option->problem = call->problem;
}

/* A gap that is open by now counts as open all along, since a booking may arrive a little late. */
static void take_answer(round_t *round, const question_t *question, apr_time_t now)
{
    wsag_prospect_t *option = question->option;
    wsag_dial_t *call = call_at(round, question->gaps);
    apr_array_header_t *gaps = apr_array_make(round->pool, 2, sizeof(wsag_slot_t));
    if (!option->template)
        take_template(round, question);
    option->quoted = call != NULL;
    if (call)
        wsag_gaps_read(gaps, round->broker, call);
    else
        APR_ARRAY_PUSH(gaps, wsag_slot_t) = (wsag_slot_t){0, WSAG_NEVER};
    if (call && !gaps->nelts)
        option->problem = call->reply ? "it has no room at any time" : call->problem;
    for (int i = 0; i < gaps->nelts; i++) {
        wsag_slot_t *gap = &APR_ARRAY_IDX(gaps, i, wsag_slot_t);
        gap->start = gap->start <= now + WSAG_START_GRACE ? 0 : gap->start;
    }
    option->gaps = option->problem ? NULL : gaps;
}

/* Returns whether any option was passed over for having failed lately. */
static bool ask_all(round_t *round, bool desperate)
{
    apr_array_header_t *questions = apr_array_make(round->pool, 8, sizeof(question_t));
    bool passed_over = false;
    round->calls = apr_array_make(round->pool, 8, sizeof(wsag_dial_t));
    round->positions = apr_hash_make(round->pool);
    WSAG_EACH (wsag_requirement_t, need, round->mandate->needs) {
        WSAG_EACH (wsag_prospect_t, option, need->options) {
            option->gaps = NULL;
            if (option->problem)
                continue;
            if (!desperate && wsag_broker_is_wary(round->broker, option->site))
                passed_over = true;
            else
                APR_ARRAY_PUSH(questions, question_t) = ask(round, need, option);
        }
    }
    wsag_broker_dial(round->broker, round->calls);
    apr_time_t now = round->broker->core->clock();
    for (int i = 0; i < questions->nelts; i++)
        take_answer(round, &APR_ARRAY_IDX(questions, i, question_t), now);
    return passed_over;
}

/* The error for a need whose options are out, or have no room. */
static wsag_error_t *unmet(const wsag_requirement_t *need, const wsag_mandate_t *mandate,
                           apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(200, pool);
    int told = 0;
    WSAG_EACH (wsag_prospect_t, option, need->options) {
        if (option->problem && told++ < MOST_PROBLEMS_TOLD)
            wsag_text_addf(text, "%s%s: %s", told > 1 ? "; " : "", option->site->name,
                           option->problem);
    }
    if (told > MOST_PROBLEMS_TOLD)
        wsag_text_addf(text, "; and %d more", told - MOST_PROBLEMS_TOLD);
    return wsag_errorf(WSAG_ERR_REFUSED, "no supplier can provide %s%s: %s",
                       wsag_mandate_is_split(mandate) ? "part " : "it",
                       wsag_mandate_is_split(mandate) ? need->wanted.name : "", text->data);
}

static wsag_error_t *explain(const wsag_mandate_t *mandate, apr_time_t start, apr_pool_t *pool)
{
    WSAG_EACH (wsag_requirement_t, need, mandate->needs) {
        bool possible = false;
        WSAG_EACH (wsag_prospect_t, option, need->options)
            possible |= option->gaps != NULL;
        if (!possible)
            return unmet(need, mandate, pool);
    }
    const char *span = wsag_span_format(length_of(mandate), pool);
    if (start == WSAG_NEVER)
        return wsag_errorf(WSAG_ERR_REFUSED, "the suppliers have no common slot of %s", span);
    return wsag_errorf(WSAG_ERR_REFUSED,
                       "the suppliers have no room for %s that starts by %s; the earliest start is "
                       "%s, to end at %s",
                       span, wsag_time_format(mandate->agreement->latest_start, pool),
                       wsag_time_format(start, pool),
                       wsag_time_format(start + length_of(mandate), pool));
}

static apr_time_t soonest_start(const round_t *round)
{
    const wsag_agreement_t *agreement = round->mandate->agreement;
    const wsag_core_t *core = round->broker->core;
    apr_interval_time_t lead = agreement->auctioned ? core->config->drive.lead : LEAD;
    apr_time_t soon = core->clock() + (wsag_mandate_is_split(round->mandate) ? lead : 0);
    return WSAG_MAX(agreement->not_before, WSAG_MIN(soon, agreement->latest_start));
}

wsag_error_t *wsag_canvass(apr_time_t *start, wsag_broker_t *broker, wsag_mandate_t *mandate,
                           apr_pool_t *pool)
{
    round_t round = {broker, mandate, .pool = pool};
    for (bool desperate = false, more = true; more; desperate = true) {
        round.from = soonest_start(&round);
        more = ask_all(&round, desperate);
        *start = wsag_plan(mandate->needs, soonest_start(&round), length_of(mandate));
        if (*start != WSAG_NEVER &&
            *start <= WSAG_MAX(mandate->agreement->latest_start, mandate->agreement->not_before))
            return NULL;
    }
    return explain(mandate, *start, pool);
}
