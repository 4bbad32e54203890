#include "negotiation/patterns.h"

#include "terms/compliance/xsd.h"

enum {
    LONGEST_PATTERN = 200,
    MOST_WAYS = 200000,
    WIDEST_RANGE = 16,      /* a wider {m,n} counts as a star */
    SIZE_FOR_COMPILING = 8, /* compiling costs no more than trying a text this long */
};

typedef struct pattern_t {
    double choices; /* among its alternatives, options and narrow ranges */
    int stars;
} pattern_t;

struct wsag_patterns_t {
    apr_array_header_t *each;   /* pattern_t */
    apr_array_header_t *values; /* size_t: the sizes of the Item's own, which compiling tries */
};

static const char *after_escape(const char *at)
{
    if (at[1] == 'p' || at[1] == 'P')
        at += strcspn(at, "}") - 1;
    return at[1] ? at + 2 : at + 1;
}

/* A class may end with another, which is taken from it. The last bracket then stands alone. */
static const char *after_class(const char *at)
{
    while (*at && *at != ']')
        at = *at == '\\' ? after_escape(at) : at + 1;
    return at;
}

static double read_range(const char *text, int *stars)
{
    char *end;
    double least = strtod(text, &end);
    double width = *end == ',' ? strtod(end + 1, NULL) - least : 0;
    if (width >= 0 && width <= WIDEST_RANGE && strncmp(end, ",}", 2) != 0)
        return width + 1;
    ++*stars;
    return 1;
}

/* Up to the end of the group that *at is in. */
static double read_choices(const char **at, int *stars)
{
    double earlier_branches = 0, branch = 1;
    while (**at) {
        char sign = **at;
        *at = sign == '\\' ? after_escape(*at) : sign == '[' ? after_class(*at) : *at + 1;
        if (sign == ')')
            break;
        if (sign == '|') {
            earlier_branches += branch;
            branch = 1;
        }
        branch *= sign == '('   ? read_choices(at, stars)
                  : sign == '{' ? read_range(*at, stars)
                  : sign == '?' ? 2
                                : 1;
        *stars += sign == '*' || sign == '+';
    }
    return earlier_branches + branch;
}

static wsag_error_t *add_pattern(wsag_patterns_t *patterns, const char *text, const xmlNode *node)
{
    if (strlen(text) > LONGEST_PATTERN || strstr(text, ")*") || strstr(text, ")+") ||
        strstr(text, "){"))
        return wsag_xml_errorf(WSAG_ERR_LIMIT, node,
                               "a pattern in NegotiationConstraints has at "
                               "most %d bytes, and repeats no group",
                               LONGEST_PATTERN);
    pattern_t *pattern = apr_array_push(patterns->each);
    pattern->choices = read_choices(&text, &pattern->stars);
    return NULL;
}

static wsag_error_t *collect(wsag_patterns_t *patterns, const xmlNode *node, apr_pool_t *pool)
{
    const char *value = wsag_xml_attribute(node, "", "value", pool);
    const char *fixed = wsag_xml_attribute(node, "", "fixed", pool);
    if (value && wsag_xsd_is(node, "pattern"))
        WSAG_TRY(add_pattern(patterns, value, node));
    if (value && wsag_xsd_is(node, "enumeration"))
        APR_ARRAY_PUSH(patterns->values, size_t) = strlen(value);
    if (fixed)
        APR_ARRAY_PUSH(patterns->values, size_t) = strlen(fixed);
    WSAG_XML_EACH_CHILD (child, node)
        WSAG_TRY(collect(patterns, child, pool));
    return NULL;
}

wsag_error_t *wsag_patterns_find(const wsag_patterns_t **patterns, double *work,
                                 const xmlNode *item, apr_pool_t *pool)
{
    wsag_patterns_t *found = WSAG_NEW(pool, wsag_patterns_t);
    *found = (wsag_patterns_t){apr_array_make(pool, 1, sizeof(pattern_t)),
                               apr_array_make(pool, 1, sizeof(size_t))};
    APR_ARRAY_PUSH(found->values, size_t) = SIZE_FOR_COMPILING;
    WSAG_TRY(collect(found, item, pool));
    WSAG_EACH (size_t, size, found->values)
        WSAG_TRY(wsag_xml_locate(wsag_patterns_weigh(work, found, *size), item));
    *patterns = found->each->nelts ? found : NULL;
    return NULL;
}

/* The stars can share the text out in (size + stars) over stars ways. One is counted even where
 * there is none, since the text may be many values. */
wsag_error_t *wsag_patterns_weigh(double *work, const wsag_patterns_t *patterns, size_t size)
{
    WSAG_EACH (const pattern_t, pattern, patterns->each) {
        double ways = pattern->choices;
        for (int star = 1; star <= WSAG_MAX(pattern->stars, 1); star++)
            ways *= ((double)size + star) / star;
        *work += ways;
    }
    if (*work <= MOST_WAYS)
        return NULL;
    return wsag_errorf(WSAG_ERR_LIMIT,
                       "the offer's patterns could try more than %d ways to match; use fewer of "
                       "'*', '+' and '?', or select less text",
                       MOST_WAYS);
}
