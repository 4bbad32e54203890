/* Jumps only lead forward, so one pass does: where paths meet, their registers are merged. */
#include "lint/symbolic.h"

#include "terms/steps.h"

typedef struct path_t {
    Z3_ast taken;
    Z3_ast registers[WSAG_EXPRESSION_MAX_DEPTH + 1];
} path_t;

/* A function of a string, of which the solver knows only the results for known texts. */
typedef struct reading_t {
    Z3_func_decl function;
    wsag_apply_fn *apply;
    wsag_value_t pattern;
    wsag_type_t type;
} reading_t;

wsag_interpreter_t wsag_interpreter_make(wsag_logic_t *logic)
{
    return (wsag_interpreter_t){logic, apr_array_make(logic->pool, 0, sizeof(reading_t))};
}

static Z3_ast read_string(const wsag_interpreter_t *interpreter, const wsag_instruction_t *step,
                          Z3_ast string, wsag_type_t type)
{
    Z3_context z3 = interpreter->logic->z3;
    reading_t *reading = (reading_t *)interpreter->readings->elts;
    const reading_t *end = reading + interpreter->readings->nelts;
    bool has_pattern = step->action == WSAG_STEP_APPLY;
    while (reading < end && (has_pattern || reading->apply != step->apply))
        reading++;
    if (reading == end) {
        Z3_sort from = Z3_mk_int_sort(z3);
        Z3_sort to = type == WSAG_TYPE_BOOLEAN ? Z3_mk_bool_sort(z3) : Z3_mk_real_sort(z3);
        reading = apr_array_push(interpreter->readings);
        *reading = (reading_t){Z3_mk_fresh_func_decl(z3, "f", 1, &from, to), step->apply,
                               has_pattern ? step[-1].constant : (wsag_value_t){0}, type};
    }
    Z3_ast result = Z3_mk_app(z3, reading->function, 1, &string);
    if (type == WSAG_TYPE_NUMBER)
        wsag_logic_given(interpreter->logic,
                         wsag_logic_between(interpreter->logic, result, "0", NULL));
    return result;
}

void wsag_interpreter_finish(const wsag_interpreter_t *interpreter)
{
    wsag_logic_t *logic = interpreter->logic;
    for (int i = 0; i < interpreter->readings->nelts; i++) {
        const reading_t *reading = &APR_ARRAY_IDX(interpreter->readings, i, reading_t);
        for (int j = 0; j < logic->texts->nelts; j++) {
            wsag_value_t operands[] = {{.string = APR_ARRAY_IDX(logic->texts, j, const char *)},
                                       reading->pattern};
            Z3_ast text = wsag_logic_constant(logic, operands, WSAG_TYPE_STRING);
            if (reading->apply(operands) == WSAG_EVALUATED)
                wsag_logic_given(
                    logic, Z3_mk_eq(logic->z3, Z3_mk_app(logic->z3, reading->function, 1, &text),
                                    wsag_logic_constant(logic, operands, reading->type)));
        }
    }
}

static Z3_ast plus(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_add(z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast minus(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_sub(z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast times(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_mul(z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast differs(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_not(z3, Z3_mk_eq(z3, a, b));
}

static Z3_ast least(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_ite(z3, Z3_mk_le(z3, a, b), a, b);
}

static Z3_ast greatest(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_ite(z3, Z3_mk_ge(z3, a, b), a, b);
}

static Z3_ast absolute(Z3_context z3, Z3_ast a)
{
    return greatest(z3, a, Z3_mk_unary_minus(z3, a));
}

static Z3_ast round_down(Z3_context z3, Z3_ast a)
{
    return Z3_mk_int2real(z3, Z3_mk_real2int(z3, a));
}

static Z3_ast round_up(Z3_context z3, Z3_ast a)
{
    return Z3_mk_unary_minus(z3, round_down(z3, Z3_mk_unary_minus(z3, a)));
}

static Z3_ast round_even(Z3_context z3, Z3_ast a)
{
    Z3_ast half = Z3_mk_real(z3, 1, 2), raised = plus(z3, a, half);
    Z3_ast nearest = round_down(z3, raised), halved = times(z3, nearest, half);
    Z3_ast odd_tie[] = {Z3_mk_eq(z3, nearest, raised), differs(z3, halved, round_down(z3, halved))};
    return Z3_mk_ite(z3, Z3_mk_and(z3, 2, odd_tie), minus(z3, a, half), nearest);
}

static Z3_ast modulo(Z3_context z3, Z3_ast a, Z3_ast b)
{
    Z3_ast quotient = Z3_mk_div(z3, a, b);
    Z3_ast whole = Z3_mk_ite(z3, Z3_mk_ge(z3, quotient, Z3_mk_real(z3, 0, 1)),
                             round_down(z3, quotient), round_up(z3, quotient));
    return minus(z3, a, times(z3, b, whole));
}

static Z3_ast exists(Z3_context z3, WSAG_UNUSED Z3_ast a)
{
    return Z3_mk_true(z3);
}

static const struct {
    const char *name;
    Z3_ast (*of_two)(Z3_context z3, Z3_ast a, Z3_ast b);
    Z3_ast (*of_one)(Z3_context z3, Z3_ast a);
} meanings[] = {
    {"==", Z3_mk_eq, NULL},      {"!=", differs, NULL},    {"<", Z3_mk_lt, NULL},
    {"<=", Z3_mk_le, NULL},      {">", Z3_mk_gt, NULL},    {">=", Z3_mk_ge, NULL},
    {"min", least, NULL},        {"max", greatest, NULL},  {"+", plus, NULL},
    {"*", times, NULL},          {"/", Z3_mk_div, NULL},   {"%", modulo, NULL},
    {"!", NULL, Z3_mk_not},      {"abs", NULL, absolute},  {"floor", NULL, round_down},
    {"round", NULL, round_even}, {"ceil", NULL, round_up}, {"-", minus, Z3_mk_unary_minus},
    {"exists", NULL, exists},
};

static Z3_ast apply(const wsag_interpreter_t *interpreter, const wsag_instruction_t *step,
                    const path_t *path, Z3_ast *defined)
{
    const wsag_logic_t *logic = interpreter->logic;
    Z3_context z3 = logic->z3;
    const Z3_ast *operands = &path->registers[step->target];
    const char *name = wsag_operation_name(step->apply);
    if (wsag_same(name, "/") || wsag_same(name, "%"))
        *defined = wsag_logic_and(
            logic, *defined,
            Z3_mk_implies(z3, path->taken, differs(z3, operands[1], Z3_mk_real(z3, 0, 1))));
    for (size_t i = 0; i < WSAG_COUNT(meanings); i++) {
        if (wsag_same(meanings[i].name, name))
            return step->action == WSAG_STEP_APPLY_ALONE
                       ? meanings[i].of_one(z3, operands[0])
                       : meanings[i].of_two(z3, operands[0], operands[1]);
    }
    return read_string(interpreter, step, operands[0],
                       wsag_same(name, "size") ? WSAG_TYPE_NUMBER : WSAG_TYPE_BOOLEAN);
}

/* A register that the paths fill with different types is one that nothing reads any more. */
static void merge(const wsag_logic_t *logic, path_t **place, const path_t *path, apr_pool_t *pool)
{
    Z3_context z3 = logic->z3;
    path_t *merged = *place;
    if (!merged) {
        *place = apr_pmemdup(pool, path, sizeof *path);
        return;
    }
    for (size_t i = 0; i < WSAG_COUNT(path->registers); i++) {
        Z3_ast own = path->registers[i], other = merged->registers[i];
        if (own != other)
            merged->registers[i] = own && other && Z3_get_sort(z3, own) == Z3_get_sort(z3, other)
                                       ? Z3_mk_ite(z3, path->taken, own, other)
                                       : NULL;
    }
    merged->taken = wsag_logic_or(logic, merged->taken, path->taken);
}

static void branch(const wsag_logic_t *logic, path_t **place, path_t *path,
                   const wsag_instruction_t *step, apr_pool_t *pool)
{
    Z3_ast before = path->taken, jumps = path->registers[step->target];
    if (step->action == WSAG_STEP_JUMP_IF_FALSE)
        jumps = Z3_mk_not(logic->z3, jumps);
    path->taken = wsag_logic_and(logic, before, jumps);
    merge(logic, place, path, pool);
    path->taken = wsag_logic_and(logic, before, Z3_mk_not(logic->z3, jumps));
}

wsag_symbolic_t wsag_symbolic_run(const wsag_interpreter_t *interpreter,
                                  const wsag_expression_t *expression, const Z3_ast *slots)
{
    wsag_logic_t *logic = interpreter->logic;
    apr_pool_t *pool = wsag_pool_create(logic->pool);
    path_t **arrivals = apr_pcalloc(pool, sizeof(path_t *) * (size_t)(expression->count + 1));
    wsag_symbolic_t result = {.defined = Z3_mk_true(logic->z3)};
    merge(logic, arrivals, &(path_t){.taken = result.defined}, pool);
    for (int i = 0; i < expression->count; i++) {
        const wsag_instruction_t *step = &expression->steps[i];
        path_t *path = arrivals[i];
        Z3_ast *target = &path->registers[step->target];
        if (step->action == WSAG_STEP_CONSTANT && step->type != WSAG_NO_OPERAND)
            *target = wsag_logic_constant(logic, &step->constant, (wsag_type_t)step->type);
        else if (step->action == WSAG_STEP_VARIABLE)
            *target = slots[step->slot];
        else if (step->action == WSAG_STEP_COPY)
            target[1] = target[0];
        else if (step->action >= WSAG_STEP_APPLY && step->action <= WSAG_STEP_PICK)
            *target = apply(interpreter, step, path, &result.defined);
        else if (step->action == WSAG_STEP_JOIN_SIDES || step->action == WSAG_STEP_JOIN_BRANCH)
            target[0] = target[1];
        else if (step->action > WSAG_STEP_JUMP)
            branch(logic, &arrivals[step->destination], path, step, pool);
        merge(logic, &arrivals[step->action == WSAG_STEP_JUMP ? step->destination : i + 1], path,
              pool);
    }
    result.value = arrivals[expression->count]->registers[0];
    apr_pool_destroy(pool);
    return result;
}
