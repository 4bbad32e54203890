/* Reading a request's path, query and body into structs, by its route's table. */
#include <float.h>

#include "base/letters.h"
#include "base/size.h"
#include "terms/value.h"
#include "web/visit.h"

enum {
    USUAL_PAGE = 100,
    LARGEST_PAGE = 1000,
    MOST_STEPS = 1000
};

static const char *skip_byte_order_mark(const char *text)
{
    return strncmp(text, "\uFEFF", 3) == 0 ? text + 3 : text;
}

wsag_error_t *wsag_json_parse(json_t **value, const wsag_text_t *text, apr_pool_t *pool)
{
    const char *start = skip_byte_order_mark(text->data);
    json_error_t problem;
    *value = wsag_json_keep(json_loadb(start, text->size - (size_t)(start - text->data),
                                       JSON_REJECT_DUPLICATES, &problem),
                            pool);
    return *value ? NULL
                  : wsag_errorf(WSAG_ERR_MALFORMED, "line %d, column %d: not JSON in UTF-8: %s",
                                problem.line, problem.column, problem.text);
}

/* Jansson has made it a double. Up to DBL_DIG digits, this is the number as it was written. */
static const char *real_as_text(double real, apr_pool_t *pool)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", DBL_DIG, real);
    if (strtod(text, NULL) != real)
        snprintf(text, sizeof text, "%.*g", DBL_DECIMAL_DIG, real);
    return apr_pstrdup(pool, text);
}

const char *wsag_json_text(const json_t *value, apr_pool_t *pool)
{
    if (json_is_integer(value))
        return apr_off_t_toa(pool, json_integer_value(value));
    if (json_is_real(value))
        return real_as_text(json_real_value(value), pool);
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_string_value(value);
}

static wsag_error_t *read_scalar(void *place, int kind, const char *text)
{
    int64_t number;
    bool truth;
    if (kind == WSAG_INPUT_BOOLEAN) {
        WSAG_TRY(wsag_boolean_parse(&truth, text));
        *(enum xsd__boolean *)place = truth;
        return NULL;
    }
    WSAG_TRY(wsag_count_parse(&number, text, 0, kind == WSAG_INPUT_INT ? INT32_MAX : INT64_MAX));
    if (kind == WSAG_INPUT_INT)
        *(int *)place = (int)number;
    else
        *(LONG64 *)place = number;
    return NULL;
}

static void append_text(char *record, const wsag_input_t *input, const char *text, apr_pool_t *pool)
{
    const char ***list = (void *)(record + input->offset);
    int *count = (void *)(record + input->count_offset);
    const char **longer = apr_palloc(pool, (*count + 1) * sizeof *longer);
    for (int i = 0; i < *count; i++)
        longer[i] = (*list)[i];
    longer[(*count)++] = text;
    *list = longer;
}

static wsag_error_t *store(char *record, const wsag_input_t *input, json_t *value, apr_pool_t *pool)
{
    void *place = record + input->offset;
    const char *text = wsag_json_text(value, pool);
    if (input->kind == WSAG_INPUT_OBJECT) {
        *(json_t **)place = value;
        return json_is_object(value) ? NULL : wsag_errorf(WSAG_ERR_INVALID, "expected an object");
    }
    /* A number would not be exact, where it is money. */
    if (input->kind == WSAG_INPUT_TEXT && !json_is_string(value))
        return wsag_errorf(WSAG_ERR_INVALID, "expected a string");
    if (!text)
        return wsag_errorf(WSAG_ERR_INVALID, "expected one value");
    WSAG_TRY(wsag_call_check_text(text, "the value", pool));
    if (input->kind & WSAG_INPUT_POINTER)
        place = *(void **)place = WSAG_NEW(pool, LONG64);
    if (input->kind == WSAG_INPUT_TEXT)
        *(const char **)place = text;
    else if (input->kind == WSAG_INPUT_TEXTS)
        append_text(record, input, text, pool);
    else
        return read_scalar(place, input->kind & ~WSAG_INPUT_POINTER, text);
    return NULL;
}

/* `seen` has a bit for each of the route's inputs. */
static wsag_error_t *take(unsigned *seen, wsag_visit_t *visit, const char *name, json_t *value)
{
    apr_pool_t *pool = visit->call.pool;
    const wsag_input_t *inputs = visit->route->inputs, *input = inputs;
    wsag_text_t *others = wsag_text_make(100, pool);
    for (; input->name && !wsag_same(input->name, name); input++)
        wsag_text_addf(others, "%s%s", others->size ? ", " : "", input->name);
    if (!input->name)
        return wsag_errorf(WSAG_ERR_INVALID, "%s: unknown here; this route takes %s",
                           wsag_printable(name, 80, pool), others->size ? others->data : "nothing");
    if (json_is_null(value))
        return NULL;
    unsigned bit = 1U << (input - inputs);
    if (*seen & bit && input->kind != WSAG_INPUT_TEXTS)
        return wsag_errorf(WSAG_ERR_INVALID, "%s: given twice", name);
    *seen |= bit;
    return wsag_error_wrapf(
        store(input->asked ? (void *)&visit->asked : visit->in, input, value, pool), "%s", name);
}

static wsag_error_t *take_table(unsigned *seen, wsag_visit_t *visit, const apr_table_t *table)
{
    const apr_array_header_t *entries = apr_table_elts(table);
    for (int i = 0; i < entries->nelts; i++) {
        const apr_table_entry_t *entry = &APR_ARRAY_IDX(entries, i, apr_table_entry_t);
        if (*entry->key)
            WSAG_TRY(take(seen, visit, entry->key,
                          wsag_json_keep(json_string_nocheck(entry->val), visit->call.pool)));
    }
    return NULL;
}

static wsag_error_t *take_body(unsigned *seen, wsag_visit_t *visit)
{
    const wsag_text_t *text = visit->call.request->body;
    if (!apr_is_empty_table(visit->arguments))
        return wsag_errorf(WSAG_ERR_INVALID, "a POST takes its fields in the body, not in a query");
    if (!text->size || visit->route->serve == wsag_serve_samples)
        return NULL;
    const char *name;
    json_t *body, *value;
    WSAG_TRY(wsag_json_parse(&body, text, visit->call.pool));
    if (!json_is_object(body))
        return wsag_errorf(WSAG_ERR_INVALID, "the body must be a JSON object");
    visit->body = body;
    json_object_foreach (body, name, value)
        WSAG_TRY(take(seen, visit, name, value));
    return NULL;
}

wsag_error_t *wsag_visit_read(wsag_visit_t *visit)
{
    const wsag_route_t *route = visit->route;
    unsigned seen = 0;
    if (route->handler)
        visit->in = apr_pcalloc(visit->call.pool, route->handler->in_size);
    WSAG_TRY(take_table(&seen, visit, visit->places));
    WSAG_TRY(wsag_same(route->method, "POST") ? take_body(&seen, visit)
                                              : take_table(&seen, visit, visit->arguments));
    for (const wsag_input_t *input = route->inputs; input->name; input++, seen >>= 1) {
        if (input->required && !(seen & 1))
            return wsag_errorf(WSAG_ERR_INVALID, "%s: missing", input->name);
    }
    return NULL;
}

wsag_error_t *wsag_visit_limit(int *limit, const wsag_visit_t *visit)
{
    *limit = visit->asked.limit ? *visit->asked.limit : USUAL_PAGE;
    return wsag_check_range("limit", *limit, LARGEST_PAGE);
}

wsag_error_t *wsag_visit_period(wsag_view_query_t *period, const wsag_visit_t *visit)
{
    const wsag_asked_t *asked = &visit->asked;
    period->steps = asked->steps ? *asked->steps : period->steps;
    WSAG_TRY(wsag_check_range("steps", period->steps, MOST_STEPS));
    WSAG_TRY(wsag_read_time(&period->from, "from", asked->from));
    WSAG_TRY(wsag_read_time(&period->until, "until", asked->until));
    return asked->from && asked->until && period->until <= period->from
               ? wsag_errorf(WSAG_ERR_INVALID, "until: the period must end after it starts")
               : NULL;
}

wsag_error_t *wsag_visit_template(wsag_version_t **version, const char **xml, wsag_visit_t *visit)
{
    wsag_db_t *db;
    apr_pool_t *pool = visit->call.pool;
    WSAG_TRY(wsag_call_snapshot(&db, &visit->call));
    WSAG_TRY(wsag_repository_find(version, db, visit->asked.name, visit->asked.version, pool));
    return wsag_store_template_text(xml, db, (*version)->key, pool);
}

const char *wsag_visit_xml(const wsag_visit_t *visit)
{
    const char *xml = skip_byte_order_mark(visit->asked.xml), *end = strstr(xml, "?>");
    return end && wsag_starts_with(xml, "<?xml ") ? end + strlen("?>") : xml;
}
