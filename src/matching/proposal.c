/* Reads a proposal straight into its alternatives, taking each "not" down to the constraints. */
#include <strings.h>

#include <apr_lib.h>

#include "base/demand.h"
#include "base/letters.h"
#include "base/spaces.h"
#include "base/text.h"
#include "matching/constraint.h"

enum {
    DEEPEST = 16
};

typedef struct reader_t {
    const char *text;
    const char *at;
    apr_array_header_t *constraints;
    int depth;
    apr_pool_t *pool;
} reader_t;

typedef struct choice_t {
    int count;
    wsag_conjunction_t each[WSAG_MOST_ALTERNATIVES];
} choice_t;

static wsag_error_t *locate(wsag_error_t *err, const reader_t *reader, const char *at)
{
    return wsag_error_wrapf(err, "column %d", (int)(at - reader->text) + 1);
}

static wsag_error_t *expected(const reader_t *reader, const char *what)
{
    return locate(*reader->at ? wsag_errorf(WSAG_ERR_INVALID, "expected %s at '%s'", what,
                                            wsag_printable(reader->at, 20, reader->pool))
                              : wsag_errorf(WSAG_ERR_INVALID, "expected %s at the end", what),
                  reader, reader->at);
}

static void advance(reader_t *reader, size_t size)
{
    reader->at += size;
    reader->at += strspn(reader->at, " \t\r\n");
}

static size_t word_size(const char *text)
{
    const char *end = text;
    while ((apr_isascii(*end) && apr_isalnum(*end)) || (*end && strchr("._-+/", *end)))
        end++;
    return (size_t)(end - text);
}

static bool is_next(const reader_t *reader, const char *token)
{
    return strncasecmp(reader->at, token, strlen(token)) == 0 &&
           (!apr_isalpha(*token) || word_size(reader->at) == strlen(token));
}

static bool take(reader_t *reader, const char *token)
{
    bool found = is_next(reader, token);
    advance(reader, found ? strlen(token) : 0);
    return found;
}

/* "" where there is none. */
static char *take_word(reader_t *reader)
{
    size_t size = is_next(reader, "and") || is_next(reader, "or") ? 0 : word_size(reader->at);
    char *word = apr_pstrmemdup(reader->pool, reader->at, size);
    advance(reader, size);
    return word;
}

static unsigned take_relation(reader_t *reader)
{
    static const struct {
        const char *sign;
        unsigned relation;
    } signs[] = {{"<=", WSAG_BELOW | WSAG_EQUAL},
                 {">=", WSAG_ABOVE | WSAG_EQUAL},
                 {"!=", WSAG_BELOW | WSAG_ABOVE},
                 {"==", WSAG_EQUAL},
                 {"=", WSAG_EQUAL},
                 {"<", WSAG_BELOW},
                 {">", WSAG_ABOVE}};
    for (size_t i = 0; i < WSAG_COUNT(signs); i++) {
        if (take(reader, signs[i].sign))
            return signs[i].relation;
    }
    return WSAG_PRESENT;
}

static wsag_error_t *read_value(wsag_constraint_t *constraint, reader_t *reader)
{
    const char *start = reader->at, *value = take_word(reader);
    if (!*value)
        return expected(reader, "a value");
    const char *unit = apr_isdigit(*value) && apr_isalpha(*reader->at) ? take_word(reader) : "";
    wsag_error_t *err =
        wsag_measure_parse(&constraint->value, constraint->attribute, value, unit, reader->pool);
    if (!err && constraint->value.word &&
        !(constraint->relation & WSAG_BELOW) != !(constraint->relation & WSAG_ABOVE))
        err = wsag_errorf(WSAG_ERR_INVALID, "'%.40s' is a word, which takes only = or !=", value);
    return locate(err, reader, start);
}

static wsag_error_t *read_constraint(choice_t *choice, reader_t *reader, bool negated)
{
    int position = reader->constraints->nelts;
    if (position == WSAG_MOST_CONSTRAINTS)
        return wsag_errorf(WSAG_ERR_LIMIT, "a proposal has at most %d constraints", position);
    char *attribute = apr_isalpha(*reader->at) ? take_word(reader) : NULL;
    if (!attribute || !*attribute)
        return expected(reader, "the name of an attribute");
    wsag_lower(attribute);
    wsag_constraint_t *constraint = apr_array_push(reader->constraints);
    *constraint = (wsag_constraint_t){attribute, .relation = take_relation(reader)};
    if (constraint->relation != WSAG_PRESENT)
        WSAG_TRY(read_value(constraint, reader));
    constraint->relation ^= negated ? WSAG_PRESENT : 0;
    choice->count = 1;
    choice->each[0] = (wsag_conjunction_t)1 << position;
    return NULL;
}

static wsag_error_t *combine(choice_t *left, const choice_t *right, bool both)
{
    int count = both ? left->count * right->count : left->count + right->count;
    if (count > WSAG_MOST_ALTERNATIVES)
        return wsag_errorf(WSAG_ERR_LIMIT, "a proposal has at most %d alternatives",
                           WSAG_MOST_ALTERNATIVES);
    for (int i = count - 1; i >= (both ? 0 : left->count); i--)
        left->each[i] = both ? left->each[i / right->count] | right->each[i % right->count]
                             : right->each[i - left->count];
    left->count = count;
    return NULL;
}

// NOLINTBEGIN(misc-no-recursion): DEEPEST limits it
static wsag_error_t *read_list(choice_t *choice, reader_t *reader, bool of_and, bool negated);

static wsag_error_t *read_operand(choice_t *choice, reader_t *reader, bool negated)
{
    while (take(reader, "not"))
        negated = !negated;
    if (!take(reader, "("))
        return read_constraint(choice, reader, negated);
    if (++reader->depth > DEEPEST)
        return wsag_errorf(WSAG_ERR_LIMIT, "brackets nest at most %d deep", DEEPEST);
    WSAG_TRY(read_list(choice, reader, false, negated));
    reader->depth--;
    return take(reader, ")") ? NULL : expected(reader, "'and', 'or' or ')'");
}

static wsag_error_t *read_list(choice_t *choice, reader_t *reader, bool of_and, bool negated)
{
    bool both = of_and != negated;
    *choice = (choice_t){.count = both};
    do {
        choice_t next = {0};
        WSAG_TRY(of_and ? read_operand(&next, reader, negated)
                        : read_list(&next, reader, true, negated));
        WSAG_TRY(combine(choice, &next, both));
    } while (take(reader, of_and ? "and" : "or"));
    return NULL;
}
// NOLINTEND(misc-no-recursion)

wsag_error_t *wsag_proposal_parse(const wsag_proposal_t **result, const char *text,
                                  apr_pool_t *pool)
{
    if (strnlen(text, WSAG_LONGEST_PROPOSAL + 1) > WSAG_LONGEST_PROPOSAL)
        return wsag_errorf(WSAG_ERR_LIMIT, "a proposal has at most %d bytes",
                           WSAG_LONGEST_PROPOSAL);
    text = wsag_with_plain_spaces(text, pool);
    reader_t reader = {text, text, apr_array_make(pool, 4, sizeof(wsag_constraint_t)), 0, pool};
    choice_t choice;
    advance(&reader, 0);
    WSAG_TRY(read_list(&choice, &reader, false, false));
    if (*reader.at)
        return expected(&reader, "'and' or 'or'");
    wsag_proposal_t *proposal = WSAG_NEW(pool, wsag_proposal_t);
    proposal->text = apr_pstrdup(pool, text);
    proposal->constraints = (const wsag_constraint_t *)reader.constraints->elts;
    proposal->size = reader.constraints->nelts;
    proposal->count = choice.count;
    memcpy(proposal->alternatives, choice.each, sizeof choice.each);
    const char *impossible = wsag_drop_impossible(proposal);
    *result = proposal;
    return impossible ? wsag_errorf(WSAG_ERR_INVALID, "nothing can meet all that is said of %.60s",
                                    impossible)
                      : NULL;
}

const char *wsag_proposal_text(const wsag_proposal_t *proposal)
{
    return proposal->text;
}

static const char *amount_text(const wsag_demand_t *amount, apr_pool_t *pool)
{
    const char *name = amount->resource, *brief = wsag_amount_format(name, amount->amount, pool);
    int64_t read_back = 0;
    if (wsag_same(name, "bandwidth"))
        return apr_psprintf(pool, "%" APR_INT64_T_FMT "bps", amount->amount);
    wsag_error_clear(wsag_amount_parse(&read_back, name, brief));
    return read_back == amount->amount
               ? brief
               : apr_psprintf(pool, "%" APR_INT64_T_FMT "B", amount->amount);
}

const char *wsag_proposal_of_amounts(const apr_array_header_t *amounts, const char *relation,
                                     apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(100, pool);
    for (int i = 0; i < amounts->nelts; i++) {
        const wsag_demand_t *amount = &APR_ARRAY_IDX(amounts, i, wsag_demand_t);
        if (amount->amount > 0)
            wsag_text_addf(text, "%s%s %s %s", text->size ? " and " : "", amount->resource,
                           relation, amount_text(amount, pool));
    }
    return text->data;
}
