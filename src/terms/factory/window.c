#include "terms/factory/window.h"

#include "terms/clauses.h"
#include "terms/factory/editing.h"
#include "terms/schedule.h"
#include "terms/value.h"

#define FAR_AHEAD (36500 * WSAG_DAY)

static void try_time(wsag_sketch_t *sketch, xmlNode *term, wsag_time_part_t part, apr_time_t time)
{
    if (time == WSAG_NEVER)
        return;
    apr_pool_t *pool = sketch->pool;
    xmlNode *node = wsag_time_part(term, part);
    const char *before = apr_pstrdup(pool, wsag_xml_content(node, pool));
    if (!node)
        node = wsag_edit_add(
            term, (wsag_qname_t){wsag_xml_namespace(term), wsag_time_part_name(term, part)},
            wsag_schemas_declarations(sketch->schemas), pool);
    wsag_edit_set(node, wsag_time_format(time, pool));
    xmlDoc *offer;
    wsag_error_t *err = wsag_sketch_offer(&offer, sketch, sketch->stored);
    if (err && before)
        wsag_edit_set(node, before);
    else if (err)
        wsag_edit_remove(node);
    wsag_error_clear(err);
}

void wsag_window_set(const wsag_asked_window_t *window, wsag_sketch_t *sketch, apr_time_t start,
                     apr_time_t end)
{
    if (!window->term)
        return;
    try_time(sketch, window->term, WSAG_TIME_START, start);
    try_time(sketch, window->term, WSAG_TIME_END, end);
}

static bool selects(const wsag_opening_t *opening, const xmlNode *term, wsag_time_part_t part)
{
    wsag_qname_t name = wsag_location_last_name(opening->location);
    return wsag_same(name.namespace, wsag_xml_namespace(term)) &&
           wsag_same(name.name, wsag_time_part_name(term, part));
}

static wsag_error_t *find_window(wsag_asked_window_t *window, const wsag_sketch_t *sketch)
{
    apr_array_header_t *clauses, *openings;
    *window = (wsag_asked_window_t){0};
    WSAG_TRY(wsag_clauses_list(&clauses, sketch->document, sketch->pool));
    WSAG_EACH_CLAUSE(clause, clauses)
    {
        if (clause->delivered && wsag_is_time_term(clause->content))
            window->term = (xmlNode *)clause->content;
    }
    WSAG_TRY(wsag_sketch_openings(&openings, sketch));
    for (int i = 0; i < openings->nelts && window->term; i++) {
        const wsag_opening_t *opening = &APR_ARRAY_IDX(openings, i, wsag_opening_t);
        window->start_asked |= opening->asked && opening->nodes->nelts &&
                               selects(opening, window->term, WSAG_TIME_START);
        window->end_asked |= opening->asked && selects(opening, window->term, WSAG_TIME_END);
    }
    return NULL;
}

static wsag_error_t *states_length(bool *stated, const wsag_sketch_t *sketch, const xmlNode *term)
{
    const wsag_location_t *location;
    apr_array_header_t *limits;
    apr_table_t *prefixes = apr_table_make(sketch->pool, 1);
    apr_table_addn(prefixes, "posix", WSAG_NS_POSIX);
    WSAG_TRY(wsag_location_parse(&location, "//posix:WallTimeLimit", prefixes, sketch->pool));
    WSAG_TRY(wsag_location_select(&limits, location, sketch->document, sketch->pool));
    *stated = wsag_time_part(term, WSAG_TIME_DURATION) || wsag_first_delivered(limits);
    return NULL;
}

/* Leaves *time alone where the term has no such part. */
static wsag_error_t *read_time(apr_time_t *time, const xmlNode *term, wsag_time_part_t part,
                               apr_time_t now, apr_pool_t *pool)
{
    const xmlNode *node = wsag_time_part(term, part);
    return node ? wsag_moment_parse(time, wsag_xml_text(node, pool), now) : NULL;
}

/* How long the stored template's window is; 0 or less where it has no end, or that has passed. */
static wsag_error_t *stored_width(apr_interval_time_t *width, const wsag_sketch_t *sketch,
                                  apr_time_t now)
{
    wsag_sketch_t stored = *sketch;
    stored.document = (xmlDoc *)wsag_template_document(sketch->stored);
    wsag_asked_window_t window;
    apr_time_t start = now, end = 0;
    WSAG_TRY(find_window(&window, &stored));
    WSAG_TRY(read_time(&start, window.term, WSAG_TIME_START, now, sketch->pool));
    WSAG_TRY(read_time(&end, window.term, WSAG_TIME_END, now, sketch->pool));
    *width = end - start;
    return NULL;
}

wsag_error_t *wsag_window_open(wsag_asked_window_t *window, wsag_sketch_t *sketch, apr_time_t now)
{
    WSAG_TRY(find_window(window, sketch));
    if (!window->term)
        return NULL;
    apr_time_t start = now;
    WSAG_TRY(read_time(&start, window->term, WSAG_TIME_START, now, sketch->pool));
    bool is_stale = start < now && !window->start_asked;
    start = is_stale ? now : start;

    bool has_length;
    apr_interval_time_t width = FAR_AHEAD;
    WSAG_TRY(states_length(&has_length, sketch, window->term));
    if (!has_length)
        WSAG_TRY(stored_width(&width, sketch, now));
    bool moves_end = !window->end_asked && wsag_time_part(window->term, WSAG_TIME_END) && width > 0;
    wsag_window_set(window, sketch, is_stale ? start : WSAG_NEVER,
                    moves_end ? start + width : WSAG_NEVER);
    return NULL;
}
