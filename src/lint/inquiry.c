#include "lint/inquiry.h"

#include <stdarg.h>

enum {
    MOST_FACTS_LISTED = 10
};

const char *wsag_place(const wsag_inquiry_t *inquiry, const xmlNode *node,
                       const wsag_location_t *location)
{
    return node ? apr_psprintf(inquiry->pool, "%pp", (const void *)node)
                : wsag_location_expanded(location, inquiry->pool);
}

const apr_array_header_t *wsag_items_at(const wsag_inquiry_t *inquiry, const char *place)
{
    const apr_array_header_t *items = apr_hash_get(inquiry->items_at, place, APR_HASH_KEY_STRING);
    return items ? items : apr_array_make(inquiry->pool, 0, sizeof(const wsag_linted_item_t *));
}

const apr_array_header_t *wsag_nodes_of(const wsag_inquiry_t *inquiry,
                                        const wsag_variable_t *variable)
{
    apr_array_header_t *nodes = NULL;
    if (variable->location)
        wsag_error_clear(wsag_survey_select(&nodes, inquiry->survey, variable->location));
    return nodes ? nodes : apr_array_make(inquiry->pool, 0, sizeof(const xmlNode *));
}

bool wsag_is_open(const wsag_inquiry_t *inquiry, const xmlNode *node)
{
    return (wsag_survey_read(inquiry->survey, node)->marks & WSAG_OPENS_VALUE) ||
           wsag_survey_is_open(inquiry->survey, node);
}

long wsag_line_of(const xmlNode *node)
{
    return xmlGetLineNo(node->type == XML_ATTRIBUTE_NODE ? node->parent : node);
}

void wsag_report(wsag_inquiry_t *inquiry, wsag_lint_finding_kind_t kind, const xmlNode *at,
                 const char *witness, const char *format, ...)
{
    const char *key = apr_psprintf(inquiry->pool, "%d %pp", kind, (const void *)at);
    if (apr_hash_get(inquiry->reported, key, APR_HASH_KEY_STRING))
        return;
    apr_hash_set(inquiry->reported, key, APR_HASH_KEY_STRING, key);
    va_list arguments;
    va_start(arguments, format);
    const char *reason = apr_pvsprintf(inquiry->pool, format, arguments);
    va_end(arguments);
    APR_ARRAY_PUSH(inquiry->findings, wsag_lint_finding_t) = (wsag_lint_finding_t){
        kind, wsag_line_of(at), wsag_printable(reason, SIZE_MAX, inquiry->pool),
        witness && *witness ? witness : NULL};
}

wsag_solver_answer_t wsag_inquire(wsag_inquiry_t *inquiry, wsag_solver_question_t question,
                                  const xmlNode *at, const char *what)
{
    wsag_solver_answer_t answer = wsag_logic_ask(inquiry->logic, question);
    if (inquiry->logic->is_out_of_time)
        wsag_report(
            inquiry, WSAG_FOUND_UNKNOWN, xmlDocGetRootElement(inquiry->document), NULL,
            "the time ran out before the solver was asked whether %s, or any later question", what);
    else if (answer.possible == Z3_L_UNDEF)
        wsag_report(inquiry, WSAG_FOUND_UNKNOWN, at, NULL,
                    "the solver could not tell, in the time that it had, whether %s", what);
    return answer;
}

const char *wsag_facts_listed(const wsag_inquiry_t *inquiry, const char *opening,
                              const apr_array_header_t *facts, const wsag_fact_t *except)
{
    wsag_text_t *text = wsag_text_make(100, inquiry->pool);
    int count = 0;
    WSAG_EACH (const wsag_fact_t *, fact, facts) {
        if (*fact != except && ++count <= MOST_FACTS_LISTED)
            wsag_text_addf(text, "%s%s (line %ld)", text->size ? "; " : opening, (*fact)->label,
                           wsag_line_of((*fact)->source));
    }
    if (count > MOST_FACTS_LISTED)
        wsag_text_addf(text, "; and %d more", count - MOST_FACTS_LISTED);
    return text->data;
}
