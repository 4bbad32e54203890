/* Whether the constraints leave any offer, and the guarantees anything to keep or to break. */
#include "lint/unknowns.h"
#include "terms/compliance/nodes.h"
#include "terms/conditions.h"

typedef struct promise_t {
    const wsag_guarantee_t *guarantee;
    const xmlNode *element;
    const char *label;
    Z3_ast delivered, applies, met, violated;
    bool is_sound; /* it can apply and be met, taken alone */
} promise_t;

static void state_items(wsag_inquiry_t *inquiry)
{
    WSAG_EACH (const wsag_linted_item_t, each, inquiry->items) {
        if (!each->type)
            continue;
        wsag_type_t type = wsag_type_of_simple(each->type);
        WSAG_EACH (const xmlNode *, node, each->item.defaults)
            wsag_value_at(inquiry, *node, NULL, type);
        if (!each->item.defaults->nelts)
            wsag_value_at(inquiry, NULL, each->item.location, type);
    }
}

static void state_rule(wsag_inquiry_t *inquiry, const wsag_condition_t *rule)
{
    const wsag_scope_t *scope = &rule->scope;
    Z3_ast holds = wsag_formula_is(inquiry, &rule->formula, scope, true);
    const char *label = apr_psprintf(inquiry->pool, "Rule \"%s\" says %s", scope->clause->name,
                                     rule->formula.label);
    wsag_logic_state(inquiry->logic, holds, scope->clause->element, label)->is_expected =
        wsag_scope_slots(scope, WSAG_FROM_MEASUREMENT) != 0;
    WSAG_EACH (const wsag_variable_t *, variable, scope->slots) {
        const apr_array_header_t *nodes = wsag_nodes_of(inquiry, *variable);
        WSAG_EACH (const xmlNode *, node, nodes)
            apr_hash_set(inquiry->ruled, wsag_place(inquiry, *node, NULL), APR_HASH_KEY_STRING,
                         rule);
    }
}

/* Only where a condition or an objective reads the price, since products are hard to solve for. */
static void state_price(wsag_inquiry_t *inquiry, const wsag_guarantee_t *guarantee, bool *is_stated)
{
    wsag_logic_t *logic = inquiry->logic;
    Z3_context z3 = logic->z3;
    uint64_t read = wsag_scope_slots(&guarantee->scope, WSAG_FROM_PRICE) &
                    (wsag_expression_slots(guarantee->condition.expression) |
                     wsag_expression_slots(guarantee->objective.expression));
    if (!read || *is_stated)
        return;
    *is_stated = true;
    Z3_ast slots[WSAG_EXPRESSION_MAX_SLOTS], zero = wsag_logic_number(logic, "0"), sum = zero;
    const xmlNode *source = xmlDocGetRootElement(inquiry->document);
    WSAG_EACH (const wsag_price_t, price, inquiry->rules->prices) {
        source = price->amount.element;
        if (wsag_is_open(inquiry, source))
            return;
        Z3_ast amount = wsag_formula_run(inquiry, &price->amount, &price->scope).value;
        sum = Z3_mk_add(
            z3, 2, (Z3_ast[]){sum, Z3_mk_ite(z3, wsag_delivers(inquiry, source), amount, zero)});
    }
    wsag_slots_bind(slots, inquiry, &guarantee->scope, read);
    Z3_ast total = Z3_mk_ite(z3, Z3_mk_gt(z3, sum, zero), sum, zero);
    Z3_ast error = Z3_mk_sub(z3, 2, (Z3_ast[]){slots[wsag_slot_from(read, 0)], total});
    wsag_logic_state(logic, wsag_logic_between(logic, error, "-1/2000000", "1/2000000"), source,
                     "the price is the sum of the Amounts");
}

/* Each is withdrawn in turn, so that what follows is not all found impossible for its sake. */
static void find_contradictions(wsag_inquiry_t *inquiry)
{
    for (;;) {
        wsag_solver_answer_t answer = wsag_inquire(inquiry, (wsag_solver_question_t){0},
                                                   xmlDocGetRootElement(inquiry->document),
                                                   "any offer meets the constraints");
        if (answer.possible != Z3_L_FALSE || !answer.against->nelts)
            return;
        const wsag_fact_t *last = APR_ARRAY_IDX(answer.against, 0, const wsag_fact_t *);
        WSAG_EACH (const wsag_fact_t *, fact, answer.against)
            last = wsag_line_of((*fact)->source) >= wsag_line_of(last->source) ? *fact : last;
        wsag_report(inquiry, WSAG_FOUND_CONTRADICTION, last->source, NULL,
                    "%s, and nothing meets that%s", last->label,
                    wsag_facts_listed(inquiry, " together with: ", answer.against, last));
        wsag_logic_withdraw(inquiry->logic, last);
    }
}

static const xmlNode *condition_of(const xmlNode *term)
{
    const xmlNode *condition = wsag_xml_child(term, WSAG_NS_WSAG, "QualifyingCondition");
    return condition ? condition : term;
}

/* What an offer may rewrite could say anything. */
static void add_promise(apr_array_header_t *promises, wsag_inquiry_t *inquiry,
                        const wsag_guarantee_t *guarantee)
{
    const wsag_scope_t *scope = &guarantee->scope;
    const xmlNode *element = scope->clause->element;
    const char *label = wsag_node_label(element, inquiry->pool);
    Z3_ast slots[WSAG_EXPRESSION_MAX_SLOTS];
    wsag_slots_bind(slots, inquiry, scope, wsag_scope_slots(scope, ~0U));
    if (guarantee->unmonitored)
        wsag_report(inquiry, WSAG_FOUND_NOT_MONITORED, element, NULL, "%s is never judged: %s",
                    label, guarantee->unmonitored);
    else if (wsag_scope_slots(scope, WSAG_FROM_JOB) && !wsag_may_be_job(inquiry))
        wsag_report(inquiry, WSAG_FOUND_NEVER_APPLIES, element, NULL,
                    "%s is judged when the job has ended, and the terms have no job", label);
    else if (!wsag_is_open(inquiry, guarantee->objective.element) &&
             !wsag_is_open(inquiry, condition_of(element)))
        APR_ARRAY_PUSH(promises, promise_t) =
            (promise_t){.guarantee = guarantee,
                        .element = element,
                        .label = label,
                        .delivered = wsag_delivers(inquiry, element),
                        .applies = wsag_formula_is(inquiry, &guarantee->condition, scope, true),
                        .met = wsag_formula_is(inquiry, &guarantee->objective, scope, true),
                        .violated = wsag_formula_is(inquiry, &guarantee->objective, scope, false)};
}

static wsag_solver_answer_t can(wsag_inquiry_t *inquiry, const promise_t *promise, const char *what,
                                Z3_ast outcome)
{
    Z3_ast goal = wsag_logic_and(inquiry->logic, promise->delivered, promise->applies);
    return wsag_inquire(
        inquiry, (wsag_solver_question_t){.goal = wsag_logic_and(inquiry->logic, goal, outcome)},
        promise->element, apr_psprintf(inquiry->pool, "%s can %s", promise->label, what));
}

static const char *because(const wsag_inquiry_t *inquiry, const promise_t *promise,
                           const wsag_solver_answer_t *answer)
{
    const char *condition = promise->guarantee->condition.label;
    return apr_pstrcat(inquiry->pool, condition ? " while " : "", condition ? condition : "",
                       wsag_facts_listed(inquiry, ", given: ", answer->against, NULL), NULL);
}

static void check_alone(wsag_inquiry_t *inquiry, promise_t *promise)
{
    const wsag_guarantee_t *guarantee = promise->guarantee;
    wsag_solver_answer_t applies = can(inquiry, promise, "apply", NULL);
    if (applies.possible == Z3_L_FALSE)
        wsag_report(inquiry, WSAG_FOUND_NEVER_APPLIES, condition_of(promise->element), NULL,
                    "%s can never apply: %s%s", promise->label,
                    guarantee->condition.label ? apr_psprintf(inquiry->pool, "%s is never true",
                                                              guarantee->condition.label)
                                               : "no offer can choose it",
                    wsag_facts_listed(inquiry, ", given: ", applies.against, NULL));
    if (applies.possible != Z3_L_TRUE)
        return;
    wsag_solver_answer_t met = can(inquiry, promise, "be met", promise->met);
    wsag_solver_answer_t violated = can(inquiry, promise, "be violated", promise->violated);
    uint64_t read = wsag_expression_slots(guarantee->condition.expression) |
                    wsag_expression_slots(guarantee->objective.expression);
    const xmlNode *objective = promise->guarantee->objective.element;
    promise->is_sound = met.possible == Z3_L_TRUE;
    /* A lack of samples may be the way to meet it, or to break it. */
    if (met.possible == Z3_L_FALSE && guarantee->missing != WSAG_FULFILLED)
        wsag_report(inquiry, WSAG_FOUND_NEVER_MET, objective,
                    wsag_slots_shown(inquiry, applies.example, &guarantee->scope, read),
                    "%s can never be met: %s is never true%s", promise->label,
                    guarantee->objective.label, because(inquiry, promise, &met));
    else if (promise->is_sound && violated.possible == Z3_L_FALSE &&
             guarantee->missing != WSAG_VIOLATED &&
             (guarantee->timing != WSAG_AT_START || !inquiry->is_offer))
        wsag_report(inquiry, WSAG_FOUND_ALWAYS_MET, objective, NULL,
                    "%s promises nothing: %s is never false%s", promise->label,
                    guarantee->objective.label, because(inquiry, promise, &violated));
}

/* An offer settles a condition on agreed values, so the guarantee has to be keepable where that
 * holds. One on measurements may be meant for when another guarantee has failed. */
static Z3_ast in_force(const wsag_inquiry_t *inquiry, const promise_t *promise)
{
    const wsag_guarantee_t *guarantee = promise->guarantee;
    bool is_agreed = !(wsag_expression_slots(guarantee->condition.expression) &
                       wsag_scope_slots(&guarantee->scope, WSAG_FROM_DELIVERY));
    return wsag_logic_and(inquiry->logic, promise->delivered, is_agreed ? promise->applies : NULL);
}

/* Each guarantee is held against those before it, which can all be kept together. */
static void check_together(wsag_inquiry_t *inquiry, const apr_array_header_t *promises)
{
    wsag_logic_t *logic = inquiry->logic;
    apr_array_header_t *kept = apr_array_make(inquiry->pool, 8, sizeof(const wsag_fact_t *));
    WSAG_EACH (const promise_t, promise, promises) {
        if (!promise->is_sound)
            continue;
        Z3_ast holds = Z3_mk_implies(
            logic->z3, wsag_logic_and(logic, promise->delivered, promise->applies), promise->met);
        wsag_solver_question_t question = {wsag_logic_and(logic, in_force(inquiry, promise), holds),
                                           kept, false};
        wsag_solver_answer_t answer = {.possible = Z3_L_TRUE};
        if (kept->nelts)
            answer = wsag_inquire(
                inquiry, question, promise->element,
                apr_psprintf(inquiry->pool, "%s can be met with the others", promise->label));
        if (answer.possible == Z3_L_FALSE)
            wsag_report(inquiry, WSAG_FOUND_CONFLICT, promise->guarantee->objective.element, NULL,
                        "%s wants %s, which cannot be met%s", promise->label,
                        promise->guarantee->objective.label,
                        wsag_facts_listed(inquiry, " together with: ", answer.against, NULL));
        else
            APR_ARRAY_PUSH(kept, const wsag_fact_t *) =
                wsag_logic_premise(logic, holds, promise->guarantee->objective.element,
                                   apr_psprintf(inquiry->pool, "%s wants %s", promise->label,
                                                promise->guarantee->objective.label));
    }
}

void wsag_lint_logic(wsag_inquiry_t *inquiry)
{
    apr_array_header_t *promises = apr_array_make(inquiry->pool, 8, sizeof(promise_t));
    bool has_price = false;
    state_items(inquiry);
    WSAG_EACH (const wsag_condition_t, rule, inquiry->conditions)
        state_rule(inquiry, rule);
    WSAG_EACH (const wsag_guarantee_t, guarantee, inquiry->rules->guarantees) {
        add_promise(promises, inquiry, guarantee);
        state_price(inquiry, guarantee, &has_price);
    }
    wsag_domains_finish(inquiry);
    wsag_interpreter_finish(&inquiry->interpreter);
    find_contradictions(inquiry);
    WSAG_EACH (promise_t, promise, promises)
        check_alone(inquiry, promise);
    check_together(inquiry, promises);
}
