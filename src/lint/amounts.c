/* Amounts with no limit. "No limit" is tested as passing ENDLESS while the values that are held
 * still stay within MODEST: no product of a few of those comes near it. */
#include "lint/unknowns.h"
#include "terms/compliance/nodes.h"

#define MODEST "10000000000000000000"
#define ZEROS "0000000000000000000000000000000000000000"
#define ENDLESS "1" ZEROS ZEROS ZEROS ZEROS
#define TELLING "1000000" /* a witness gives from this to ten times as much */

typedef struct amount_t {
    const wsag_formula_t *formula;
    const wsag_scope_t *scope;
    const char *name;
    Z3_ast due;
    bool favours_consumer; /* the more, the better for whoever writes the offer */
} amount_t;

static bool is_numeric(const wsag_variable_t *variable)
{
    return variable->type != WSAG_TYPE_BOOLEAN && variable->type != WSAG_TYPE_STRING;
}

/* Values that make the amount pass every limit, upward or else downward, by the `moving` slots
 * alone; NULL if there are none. */
static const char *runaway(wsag_inquiry_t *inquiry, const amount_t *amount, uint64_t moving,
                           bool upward)
{
    wsag_logic_t *logic = inquiry->logic;
    const wsag_scope_t *scope = amount->scope;
    uint64_t read = wsag_expression_slots(amount->formula->expression);
    if (!(read & moving))
        return NULL;
    Z3_ast slots[WSAG_EXPRESSION_MAX_SLOTS], held = NULL;
    wsag_slots_bind(slots, inquiry, scope, read);
    wsag_symbolic_t result = wsag_formula_run(inquiry, amount->formula, scope);
    Z3_ast due = wsag_logic_and(logic, amount->due, result.defined);
    WSAG_EACH_SLOT (slot, read & ~moving) {
        if (is_numeric(wsag_scope_variable(scope, slot)))
            held = wsag_logic_and(logic, held,
                                  wsag_logic_between(logic, slots[slot], "-" MODEST, MODEST));
    }
    Z3_ast goal = wsag_logic_between(logic, result.value, upward ? ENDLESS : NULL,
                                     upward ? NULL : "-" ENDLESS);
    wsag_solver_question_t question = {
        wsag_logic_and(logic, wsag_logic_and(logic, due, held), goal), NULL, true};
    wsag_solver_answer_t answer =
        wsag_inquire(inquiry, question, amount->formula->element,
                     apr_psprintf(inquiry->pool, "%s has a limit", amount->name));
    if (answer.possible != Z3_L_TRUE)
        return NULL;

    /* The same case again, with numbers that people can read. */
    WSAG_EACH_SLOT (slot, read & ~moving)
        due = wsag_logic_and(
            logic, due,
            Z3_mk_eq(logic->z3, slots[slot], wsag_logic_value(logic, answer.example, slots[slot])));
    goal = wsag_logic_between(logic, result.value, upward ? TELLING : "-" TELLING,
                              upward ? TELLING "0" : "0");
    question.goal = wsag_logic_and(logic, due, goal);
    wsag_solver_answer_t plain = wsag_logic_ask(logic, question);
    Z3_model example = plain.example ? plain.example : answer.example;
    return apr_psprintf(inquiry->pool, "%s gives %s",
                        wsag_slots_shown(inquiry, example, scope, read),
                        wsag_logic_show(logic, example, result.value, WSAG_TYPE_NUMBER));
}

/* The slots whose numbers an offer states, and a node that holds one of them. */
static uint64_t open_numbers(const xmlNode **first, const wsag_inquiry_t *inquiry,
                             const amount_t *amount)
{
    uint64_t slots = 0;
    WSAG_EACH_SLOT (slot, wsag_expression_slots(amount->formula->expression)) {
        const wsag_variable_t *variable = wsag_scope_variable(amount->scope, slot);
        const apr_array_header_t *nodes = wsag_nodes_of(inquiry, variable);
        WSAG_EACH (const xmlNode *, node, nodes) {
            if (!is_numeric(variable) || !wsag_is_open(inquiry, *node))
                continue;
            *first = slots ? amount->formula->element : *node;
            slots |= WSAG_SLOT_BIT(slot);
        }
    }
    return slots;
}

static void check_offered(wsag_inquiry_t *inquiry, const amount_t *amount)
{
    const xmlNode *at = NULL;
    uint64_t open = open_numbers(&at, inquiry, amount);
    const char *witness = runaway(inquiry, amount, open, amount->favours_consumer);
    if (witness)
        wsag_report(inquiry, WSAG_FOUND_OPEN_MONEY, at, witness, "an offer can %s %s without limit",
                    amount->favours_consumer ? "raise" : "lower", amount->name);
}

/* That the only price is nothing for some numbers of an offer, and not for the template's. */
static void check_free(wsag_inquiry_t *inquiry, const amount_t *amount)
{
    wsag_logic_t *logic = inquiry->logic;
    const xmlNode *at = NULL;
    uint64_t open = open_numbers(&at, inquiry, amount);
    uint64_t read = wsag_expression_slots(amount->formula->expression);
    Z3_ast slots[WSAG_EXPRESSION_MAX_SLOTS], zero = wsag_logic_number(logic, "0");
    wsag_slots_bind(slots, inquiry, amount->scope, read);
    WSAG_EACH_SLOT (slot, open) {
        const wsag_variable_t *variable = wsag_scope_variable(amount->scope, slot);
        slots[slot] = wsag_default_at(
            inquiry, APR_ARRAY_IDX(wsag_nodes_of(inquiry, variable), 0, xmlNode *), variable->type);
        if (!slots[slot])
            slots[slot] = wsag_logic_unknown(logic, variable->type);
    }
    if (!open)
        return;
    Z3_ast usual =
        wsag_symbolic_run(&inquiry->interpreter, amount->formula->expression, slots).value;
    wsag_symbolic_t offered = wsag_formula_run(inquiry, amount->formula, amount->scope);
    Z3_ast goal[] = {offered.defined, Z3_mk_le(logic->z3, offered.value, zero),
                     Z3_mk_gt(logic->z3, usual, zero)};
    wsag_solver_answer_t answer =
        wsag_inquire(inquiry, (wsag_solver_question_t){Z3_mk_and(logic->z3, 3, goal), NULL, true},
                     amount->formula->element, "an offer can bring the price down to nothing");
    if (answer.possible == Z3_L_TRUE)
        wsag_report(inquiry, WSAG_FOUND_OPEN_MONEY, at,
                    wsag_slots_shown(inquiry, answer.example, amount->scope, read),
                    "an offer can bring the price down to nothing");
}

static amount_t amount_of(wsag_inquiry_t *inquiry, const char *part, const wsag_formula_t *formula,
                          const wsag_scope_t *scope, bool favours_consumer)
{
    const xmlNode *term = scope->clause->element;
    return (amount_t){
        formula, scope,
        apr_psprintf(inquiry->pool, "the %s of %s", part, wsag_node_label(term, inquiry->pool)),
        wsag_delivers(inquiry, term), favours_consumer};
}

static Z3_ast when_due(wsag_inquiry_t *inquiry, const wsag_guarantee_t *guarantee,
                       const wsag_compensation_t *compensation, bool is_met)
{
    wsag_logic_t *logic = inquiry->logic;
    const wsag_scope_t *scope = &guarantee->scope;
    Z3_ast slots[WSAG_EXPRESSION_MAX_SLOTS];
    Z3_ast due = wsag_logic_and(logic, wsag_formula_is(inquiry, &guarantee->condition, scope, true),
                                wsag_formula_is(inquiry, &guarantee->objective, scope, is_met));
    wsag_slots_bind(slots, inquiry, scope, guarantee->counted);
    WSAG_EACH_SLOT (slot, compensation->count ? guarantee->counted : 0)
        due = wsag_logic_and(logic, due,
                             wsag_logic_between(logic, slots[slot], "1",
                                                apr_off_t_toa(inquiry->pool, compensation->count)));
    return wsag_logic_and(logic, due, wsag_delivers(inquiry, scope->clause->element));
}

/* Only the provider sends samples, so by default this is reported where the consumer would pay. */
static void check_repeats(wsag_inquiry_t *inquiry, const wsag_guarantee_t *guarantee,
                          const xmlNode *at, const char *name)
{
    if (guarantee->timing == WSAG_ON_ARRIVAL &&
        (inquiry->options->strict || !guarantee->provider_obligated))
        wsag_report(inquiry, WSAG_FOUND_UNBOUNDED_PENALTY, at, NULL,
                    "%s is due again and again as samples come, and there is no wt:Cap", name);
}

static void check_penalty(wsag_inquiry_t *inquiry, const wsag_guarantee_t *guarantee,
                          const wsag_compensation_t *penalty)
{
    const wsag_scope_t *scope = &guarantee->scope;
    amount_t amount =
        amount_of(inquiry, "Penalty", &penalty->amount, scope, guarantee->provider_obligated);
    amount.due = when_due(inquiry, guarantee, penalty, false);
    bool is_capped = guarantee->cap.expression;
    if (!is_capped || !amount.favours_consumer)
        check_offered(inquiry, &amount);
    if (is_capped)
        return;
    uint64_t moving =
        wsag_scope_slots(scope, WSAG_FROM_MEASUREMENT | WSAG_FROM_TIMING | WSAG_FROM_ACCOUNT);
    const char *witness = runaway(inquiry, &amount, moving, true);
    if (witness)
        wsag_report(inquiry, WSAG_FOUND_UNBOUNDED_PENALTY, penalty->amount.element, witness,
                    "%s has no limit; put min() around it, or give the term a wt:Cap", amount.name);
    if (penalty->count)
        check_repeats(inquiry, guarantee, penalty->amount.element, amount.name);
}

static void check_guarantee(wsag_inquiry_t *inquiry, const wsag_guarantee_t *guarantee)
{
    const wsag_scope_t *scope = &guarantee->scope;
    bool is_capped = guarantee->cap.expression;
    WSAG_EACH (const wsag_compensation_t, penalty, guarantee->penalties)
        check_penalty(inquiry, guarantee, penalty);
    WSAG_EACH (const wsag_compensation_t, reward, guarantee->rewards) {
        amount_t amount =
            amount_of(inquiry, "Reward", &reward->amount, scope, !guarantee->provider_obligated);
        amount.due = when_due(inquiry, guarantee, reward, true);
        if (!is_capped || !amount.favours_consumer)
            check_offered(inquiry, &amount);
    }
    amount_t cap = amount_of(inquiry, "Cap", &guarantee->cap, scope, guarantee->provider_obligated);
    check_offered(inquiry, &cap);
    for (int i = 0; !is_capped && i < guarantee->remedies.count; i++) {
        if (guarantee->remedies.each[i].amount)
            check_repeats(inquiry, guarantee, scope->clause->element, "a Remedy");
    }
}

static void check_part(wsag_inquiry_t *inquiry, const char *part, const wsag_formula_t *formula,
                       const wsag_scope_t *scope, bool favours_consumer)
{
    amount_t amount = amount_of(inquiry, part, formula, scope, favours_consumer);
    check_offered(inquiry, &amount);
}

void wsag_lint_amounts(wsag_inquiry_t *inquiry)
{
    const wsag_rules_t *rules = inquiry->rules;
    WSAG_EACH (const wsag_guarantee_t, guarantee, rules->guarantees)
        check_guarantee(inquiry, guarantee);
    WSAG_EACH (const wsag_guarantee_t, meter, rules->meters)
        check_part(inquiry, "Metered", &meter->objective, &meter->scope, false);
    WSAG_EACH (const wsag_price_t, price, rules->prices) {
        amount_t amount = amount_of(inquiry, "Amount", &price->amount, &price->scope, false);
        check_offered(inquiry, &amount);
        if (rules->prices->nelts == 1)
            check_free(inquiry, &amount);
        check_part(inquiry, "consumer's fee", &price->consumer_fee, &price->scope, false);
        check_part(inquiry, "provider's fee", &price->provider_fee, &price->scope, true);
    }
}
