#include "veil/charter.h"

#include <apr_escape.h>

#include "base/letters.h"
#include "base/size.h"

#define HEADING "wsag private auction 1\n"

enum {
    LONGEST_CHARTER = 4096,
    FIXED_WORDS = 17
};

const char *wsag_public_key_format(const wsag_curve_t *curve, wsag_point_t key)
{
    wsag_text_t *bytes = wsag_text_make(WSAG_POINT_SIZE, curve->pool);
    wsag_point_write(bytes, curve, key);
    return apr_pescape_hex(curve->pool, bytes->data, bytes->size, false);
}

wsag_point_t wsag_public_key_parse(const wsag_curve_t *curve, const char *text)
{
    char form[WSAG_POINT_SIZE];
    size_t digits = strspn(text, "0123456789abcdef");
    if (text[digits] || digits != 2 * sizeof form)
        return NULL;
    apr_unescape_hex(form, text, APR_ESCAPE_STRING, false, NULL);
    wsag_point_t key = wsag_point_read(&(wsag_bytes_t){form, sizeof form, false}, curve);
    return key == curve->neutral ? NULL : key;
}

const char *wsag_charter_mechanism(const wsag_charter_t *charter)
{
    return charter->second_price ? "second-price" : "first-price";
}

wsag_money_t wsag_charter_price(const wsag_charter_t *charter, int level)
{
    return charter->lowest + level * charter->step;
}

wsag_error_t *wsag_charter_level(int *level, const wsag_charter_t *charter, wsag_money_t amount,
                                 apr_pool_t *scratch_pool)
{
    wsag_money_t highest = wsag_charter_price(charter, charter->levels - 1);
    if (amount < charter->lowest || amount > highest || (amount - charter->lowest) % charter->step)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "%s is not one of the auction's prices: %s to %s, in steps of %s",
                           wsag_money_format(amount, scratch_pool),
                           wsag_money_format(charter->lowest, scratch_pool),
                           wsag_money_format(highest, scratch_pool),
                           wsag_money_format(charter->step, scratch_pool));
    *level = (int)((amount - charter->lowest) / charter->step);
    return NULL;
}

const char *wsag_charter_format(const wsag_charter_t *charter, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(1000, pool);
    wsag_text_addf(text,
                   HEADING "auction %s\nrule %s\nprices %d from %s by %s %s\ncloses %s\n"
                           "threshold %d of %d\n",
                   charter->auction, wsag_charter_mechanism(charter), charter->levels,
                   wsag_money_format(charter->lowest, pool), wsag_money_format(charter->step, pool),
                   charter->currency, wsag_time_format(charter->closes, pool), charter->threshold,
                   charter->evaluators);
    for (int i = 0; i < charter->evaluators; i++)
        wsag_text_addf(text, "evaluator %s %s\n", charter->names[i], charter->keys[i]);
    wsag_text_add(text, "\n");
    return text->data;
}

static wsag_error_t *read_count(int *count, const char *text, int least, int most, const char *what)
{
    int64_t number;
    WSAG_TRY(wsag_error_wrapf(wsag_count_parse(&number, text, least, most), "%s", what));
    *count = (int)number;
    return NULL;
}

static wsag_error_t *read_terms(wsag_charter_t *charter, char *const *words)
{
    charter->auction = words[1];
    charter->second_price = wsag_same(words[3], "second-price");
    charter->currency = words[10];
    WSAG_TRY(read_count(&charter->levels, words[5], 2, WSAG_MOST_PRIVATE_PRICES,
                        "the number of prices"));
    WSAG_TRY(wsag_money_parse(&charter->lowest, words[7]));
    WSAG_TRY(wsag_money_parse(&charter->step, words[9]));
    if (charter->step <= 0 || charter->step > (INT64_MAX - charter->lowest) / charter->levels)
        return wsag_errorf(WSAG_ERR_INVALID, "the step between prices is zero or too large");
    WSAG_TRY(wsag_time_parse(&charter->closes, words[12]));
    WSAG_TRY(read_count(&charter->evaluators, words[16], 2, WSAG_MOST_EVALUATORS,
                        "the number of evaluators"));
    /* Two groups with nobody in common could each evaluate a set of bids. */
    return read_count(&charter->threshold, words[14], charter->evaluators / 2 + 1,
                      charter->evaluators, "the threshold, which must be a majority");
}

static wsag_error_t *check_evaluators(const wsag_charter_t *charter, apr_pool_t *pool)
{
    wsag_curve_t curve = wsag_curve_create(pool);
    for (int i = 0; i < charter->evaluators; i++) {
        if (!wsag_public_key_parse(&curve, charter->keys[i]))
            return wsag_errorf(WSAG_ERR_INVALID, "the key of %s is no key", charter->names[i]);
        for (int j = 0; j < i; j++) {
            if (wsag_same(charter->names[i], charter->names[j]) ||
                wsag_same(charter->keys[i], charter->keys[j]))
                return wsag_errorf(WSAG_ERR_INVALID, "%s and %s are the same evaluator",
                                   charter->names[j], charter->names[i]);
        }
    }
    return NULL;
}

static wsag_error_t *not_a_charter(void)
{
    return wsag_errorf(WSAG_ERR_MALFORMED, "it does not begin with a private auction's charter");
}

/* The words are taken by position. Writing them out again shows whether all else was in place. */
wsag_error_t *wsag_charter_parse(wsag_charter_t *charter, const char **text, apr_pool_t *pool)
{
    const char *end = strstr(*text, "\n\n");
    if (!end || end - *text > LONGEST_CHARTER || !wsag_starts_with(*text, HEADING))
        return not_a_charter();
    const char *given = apr_pstrndup(pool, *text, (size_t)(end + 2 - *text));
    for (const char *c = given; *c; c++) {
        if (*c != '\n' && (*c < ' ' || *c > '~'))
            return not_a_charter();
    }
    char *words[FIXED_WORDS + 3 * WSAG_MOST_EVALUATORS], *state;
    char *rest = apr_pstrdup(pool, given + strlen(HEADING));
    for (size_t i = 0; i < WSAG_COUNT(words); i++, rest = NULL) {
        char *word = apr_strtok(rest, " \n", &state);
        words[i] = word ? word : "";
    }
    WSAG_TRY(read_terms(charter, words));
    for (int i = 0; i < charter->evaluators; i++) {
        charter->names[i] = words[FIXED_WORDS + 3 * i + 1];
        charter->keys[i] = words[FIXED_WORDS + 3 * i + 2];
    }
    if (!wsag_same(given, wsag_charter_format(charter, pool)))
        return not_a_charter();
    *text = end + 2;
    return check_evaluators(charter, pool);
}
