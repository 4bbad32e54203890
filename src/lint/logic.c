#include "lint/logic.h"

#include "base/steady.h"
#include "base/text.h"

enum {
    SHOWN_DECIMALS = 6
};

static void free_logic(void *object)
{
    wsag_logic_t *logic = object;
    Z3_solver_dec_ref(logic->z3, logic->solver);
    Z3_del_context(logic->z3);
}

wsag_logic_t *wsag_logic_make(apr_interval_time_t limit, apr_pool_t *pool)
{
    wsag_logic_t *logic = WSAG_NEW(pool, wsag_logic_t);
    Z3_config config = Z3_mk_config();
    *logic = (wsag_logic_t){.z3 = Z3_mk_context(config),
                            .facts = apr_array_make(pool, 16, sizeof(const wsag_fact_t *)),
                            .texts = apr_array_make(pool, 16, sizeof(const char *)),
                            .numbers = apr_hash_make(pool),
                            .pool = pool};
    Z3_del_config(config);
    logic->solver = Z3_mk_simple_solver(logic->z3);
    Z3_solver_inc_ref(logic->z3, logic->solver);
    wsag_pool_own(pool, logic, free_logic);
    logic->deadline = wsag_steady_now() + limit;
    return logic;
}

Z3_ast wsag_logic_unknown(wsag_logic_t *logic, wsag_type_t type)
{
    Z3_context z3 = logic->z3;
    return Z3_mk_fresh_const(z3, "x",
                             type == WSAG_TYPE_BOOLEAN  ? Z3_mk_bool_sort(z3)
                             : type == WSAG_TYPE_STRING ? Z3_mk_int_sort(z3)
                                                        : Z3_mk_real_sort(z3));
}

Z3_ast wsag_logic_number(const wsag_logic_t *logic, const char *digits)
{
    return Z3_mk_numeral(logic->z3, digits, Z3_mk_real_sort(logic->z3));
}

Z3_ast wsag_logic_constant(wsag_logic_t *logic, const wsag_value_t *value, wsag_type_t type)
{
    if (type == WSAG_TYPE_BOOLEAN)
        return (value->boolean ? Z3_mk_true : Z3_mk_false)(logic->z3);
    if (type != WSAG_TYPE_STRING)
        return wsag_logic_number(logic, wsag_number_format(value->number, logic->pool));
    Z3_ast number = apr_hash_get(logic->numbers, value->string, APR_HASH_KEY_STRING);
    if (!number) {
        number = Z3_mk_int(logic->z3, logic->texts->nelts, Z3_mk_int_sort(logic->z3));
        apr_hash_set(logic->numbers, value->string, APR_HASH_KEY_STRING, number);
        APR_ARRAY_PUSH(logic->texts, const char *) = value->string;
    }
    return number;
}

Z3_ast wsag_logic_whole(const wsag_logic_t *logic, Z3_ast number)
{
    Z3_context z3 = logic->z3;
    return Z3_mk_eq(z3, number, Z3_mk_int2real(z3, Z3_mk_fresh_const(z3, "n", Z3_mk_int_sort(z3))));
}

Z3_ast wsag_logic_and(const wsag_logic_t *logic, Z3_ast a, Z3_ast b)
{
    return a && b ? Z3_mk_and(logic->z3, 2, (Z3_ast[]){a, b}) : a ? a : b;
}

Z3_ast wsag_logic_or(const wsag_logic_t *logic, Z3_ast a, Z3_ast b)
{
    return a && b ? Z3_mk_or(logic->z3, 2, (Z3_ast[]){a, b}) : a ? a : b;
}

Z3_ast wsag_logic_between(const wsag_logic_t *logic, Z3_ast number, const char *least,
                          const char *most)
{
    return wsag_logic_and(
        logic, least ? Z3_mk_ge(logic->z3, number, wsag_logic_number(logic, least)) : NULL,
        most ? Z3_mk_le(logic->z3, number, wsag_logic_number(logic, most)) : NULL);
}

void wsag_logic_given(const wsag_logic_t *logic, Z3_ast formula)
{
    if (formula)
        Z3_solver_assert(logic->z3, logic->solver, formula);
}

wsag_fact_t *wsag_logic_premise(const wsag_logic_t *logic, Z3_ast formula, const xmlNode *source,
                                const char *label)
{
    wsag_fact_t *fact = WSAG_NEW(logic->pool, wsag_fact_t);
    *fact = (wsag_fact_t){Z3_mk_fresh_const(logic->z3, "fact", Z3_mk_bool_sort(logic->z3)), source,
                          label, false};
    wsag_logic_given(logic, Z3_mk_implies(logic->z3, fact->switch_on, formula));
    return fact;
}

wsag_fact_t *wsag_logic_state(wsag_logic_t *logic, Z3_ast formula, const xmlNode *source,
                              const char *label)
{
    wsag_fact_t *fact = wsag_logic_premise(logic, formula, source, label);
    APR_ARRAY_PUSH(logic->facts, const wsag_fact_t *) = fact;
    return fact;
}

void wsag_logic_withdraw(wsag_logic_t *logic, const wsag_fact_t *fact)
{
    const wsag_fact_t **facts = (const wsag_fact_t **)logic->facts->elts;
    int kept = 0;
    for (int i = 0; i < logic->facts->nelts; i++) {
        if (facts[i] != fact)
            facts[kept++] = facts[i];
    }
    logic->facts->nelts = kept;
}

static void set_timeout(const wsag_logic_t *logic, unsigned milliseconds)
{
    Z3_context z3 = logic->z3;
    Z3_params settings = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, settings);
    Z3_params_set_uint(z3, settings, Z3_mk_string_symbol(z3, "timeout"), milliseconds);
    Z3_params_set_bool(z3, settings, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_params_set_bool(z3, settings, Z3_mk_string_symbol(z3, "core.minimize"), true);
    Z3_solver_set_params(z3, logic->solver, settings);
    Z3_params_dec_ref(z3, settings);
}

static apr_array_header_t *read_core(const wsag_logic_t *logic, const apr_array_header_t *facts)
{
    Z3_context z3 = logic->z3;
    apr_array_header_t *against = apr_array_make(logic->pool, 4, sizeof(const wsag_fact_t *));
    Z3_ast_vector core = Z3_solver_get_unsat_core(z3, logic->solver);
    Z3_ast_vector_inc_ref(z3, core);
    for (int i = 0; i < facts->nelts; i++) {
        const wsag_fact_t *fact = APR_ARRAY_IDX(facts, i, const wsag_fact_t *);
        for (unsigned j = 0; j < Z3_ast_vector_size(z3, core); j++) {
            if (Z3_ast_vector_get(z3, core, j) == fact->switch_on)
                APR_ARRAY_PUSH(against, const wsag_fact_t *) = fact;
        }
    }
    Z3_ast_vector_dec_ref(z3, core);
    return against;
}

typedef struct kept_model_t {
    Z3_context z3;
    Z3_model model;
} kept_model_t;

static void free_model(void *object)
{
    const kept_model_t *kept = object;
    Z3_model_dec_ref(kept->z3, kept->model);
}

static Z3_model keep_model(const wsag_logic_t *logic)
{
    kept_model_t kept = {logic->z3, Z3_solver_get_model(logic->z3, logic->solver)};
    Z3_model_inc_ref(kept.z3, kept.model);
    wsag_pool_own(logic->pool, apr_pmemdup(logic->pool, &kept, sizeof kept), free_model);
    return kept.model;
}

wsag_solver_answer_t wsag_logic_ask(wsag_logic_t *logic, wsag_solver_question_t question)
{
    wsag_solver_answer_t answer = {Z3_L_UNDEF, NULL, NULL};
    apr_interval_time_t allowed = apr_time_as_msec(logic->deadline - wsag_steady_now()) / 2;
    logic->is_out_of_time = allowed < 1;
    if (logic->is_out_of_time)
        return answer;
    apr_pool_t *scratch_pool = wsag_pool_create(logic->pool);
    const apr_array_header_t *facts =
        question.more ? apr_array_append(scratch_pool, logic->facts, question.more) : logic->facts;
    apr_array_header_t *assumed = apr_array_make(scratch_pool, facts->nelts, sizeof(Z3_ast));
    for (int i = 0; i < facts->nelts; i++) {
        const wsag_fact_t *fact = APR_ARRAY_IDX(facts, i, const wsag_fact_t *);
        if (!question.only_enforced || !fact->is_expected)
            APR_ARRAY_PUSH(assumed, Z3_ast) = fact->switch_on;
    }
    set_timeout(logic, (unsigned)WSAG_MIN(allowed, INT32_MAX));
    Z3_solver_push(logic->z3, logic->solver);
    wsag_logic_given(logic, question.goal);
    answer.possible = Z3_solver_check_assumptions(
        logic->z3, logic->solver, (unsigned)assumed->nelts, (Z3_ast *)assumed->elts);
    if (answer.possible == Z3_L_TRUE)
        answer.example = keep_model(logic);
    else if (answer.possible == Z3_L_FALSE)
        answer.against = read_core(logic, facts);
    Z3_solver_pop(logic->z3, logic->solver, 1);
    apr_pool_destroy(scratch_pool);
    return answer;
}

Z3_ast wsag_logic_value(const wsag_logic_t *logic, Z3_model example, Z3_ast term)
{
    Z3_ast value = term;
    Z3_model_eval(logic->z3, example, term, true, &value);
    return value;
}

const char *wsag_logic_show(const wsag_logic_t *logic, Z3_model example, Z3_ast term,
                            wsag_type_t type)
{
    Z3_context z3 = logic->z3;
    Z3_ast found = wsag_logic_value(logic, example, term);
    wsag_value_t value = {0};
    int64_t numerator, denominator;
    if (type == WSAG_TYPE_BOOLEAN) {
        value.boolean = Z3_get_bool_value(z3, found) == Z3_L_TRUE;
    } else if (Z3_is_algebraic_number(z3, found)) {
        return apr_pstrdup(logic->pool, Z3_get_numeral_decimal_string(z3, found, SHOWN_DECIMALS));
    } else if (!Z3_is_numeral_ast(z3, found) ||
               !Z3_get_numeral_small(z3, found, &numerator, &denominator)) {
        return wsag_printable(apr_pstrdup(logic->pool, Z3_ast_to_string(z3, found)), 60,
                              logic->pool);
    } else if (type != WSAG_TYPE_STRING) {
        value.number = (wsag_number_t){numerator, denominator};
    } else if (numerator >= 0 && numerator < logic->texts->nelts) {
        value.string = APR_ARRAY_IDX(logic->texts, numerator, const char *);
    } else {
        return "some other text";
    }
    return wsag_value_format(&value, type, logic->pool);
}
