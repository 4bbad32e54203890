/* Measurements, and the evidence of violations. */
#include <stdlib.h>

#include "soap/reports.h"
#include "soap/wire.h"
#include "store/samples.h"
#include "store/successions.h"

enum {
    USUAL_PAGE = 20,
    LARGEST_PAGE = 100,
    SAMPLES_SHOWN = 50
};

static wsag_measurement_t read_sample(const xmlNode *element, int row, apr_pool_t *pool)
{
    static const char *const names[] = {"Name", "Value", "At", "Row"};
    const char *parts[WSAG_COUNT(names)] = {0};
    bool strange = !wsag_xml_is(element, WSAG_NS_SITE, "Sample");
    WSAG_XML_EACH_CHILD (part, element) {
        int index = wsag_name_index((const char *)part->name, names, WSAG_COUNT(names));
        strange |= index < 0 || parts[index] || !wsag_same(wsag_xml_namespace(part), WSAG_NS_SITE);
        if (!strange)
            parts[index] = wsag_xml_text(part, pool);
    }
    if (strange || !parts[0] || !parts[1])
        return (wsag_measurement_t){
            "", "", 0, row,
            "expected a Sample with a Name, a Value and perhaps At, in " WSAG_NS_SITE};
    wsag_measurement_t measurement = {parts[0], parts[1], WSAG_NEVER,
                                      parts[3] ? (int)apr_atoi64(parts[3]) : row, NULL};
    const char *at = parts[2];
    wsag_error_t *err = wsag_read_time(&measurement.at, "At", at);
    measurement.problem = err ? apr_pstrcat(pool, wsag_printable(measurement.name, 80, pool), ": ",
                                            err->message, NULL)
                              : NULL;
    wsag_error_clear(err);
    return measurement;
}

static void submit(wsag_call_t *call)
{
    wsag_core_measure(call->core, call->kept, wsag_call_wake, call, call->pool);
}

/* Checked here and not by the schema, so that a fault can name every row that is wrong. */
WSAG_HANDLER(Measure, struct _site__Measure, struct _site__MeasureResponse)
{
    if (call->waited) {
        const wsag_measuring_t *batch = call->kept;
        *out = (struct _site__MeasureResponse){batch->stored, batch->repeated, batch->late};
        return NULL;
    }
    apr_array_header_t *measurements = apr_array_make(call->pool, 8, sizeof(wsag_measurement_t));
    WSAG_XML_EACH_CHILD (element, call->envelope.payload) {
        wsag_measurement_t measurement = read_sample(element, measurements->nelts + 1, call->pool);
        APR_ARRAY_PUSH(measurements, wsag_measurement_t) = measurement;
    }

    wsag_measuring_t *batch = call->kept = WSAG_NEW(call->pool, wsag_measuring_t);
    *batch = (wsag_measuring_t){.user = call->user, .id = call->id, .measurements = measurements};
    call->wait = submit;
    return NULL;
}

static wsag_error_t *add_samples(apr_array_header_t *samples, wsag_db_t *db, int64_t first_key,
                                 const wsag_violation_t *violation, char *numbered_name)
{
    char *name;
    wsag_series_t series = {first_key, (int)strtol(numbered_name, &name, 10)};
    apr_array_header_t *points;
    WSAG_TRY(wsag_store_last_points(&points, db, series, violation->samples_from,
                                    violation->samples_until, SAMPLES_SHOWN, samples->pool));
    for (int i = 0; i < points->nelts; i++) {
        const wsag_sample_point_t *point = &APR_ARRAY_IDX(points, i, wsag_sample_point_t);
        APR_ARRAY_PUSH(samples, struct site__SampleType) = (struct site__SampleType){
            name + (*name == ' '), WSAG_OUT(wsag_printable(point->text, 1000, samples->pool)),
            wsag_report_time(point->at, samples->pool), NULL};
    }
    return NULL;
}

static wsag_error_t *explain(struct site__ExplanationType *explanation, wsag_db_t *db,
                             int64_t first_key, const wsag_violation_t *violation, apr_pool_t *pool)
{
    apr_array_header_t *samples = apr_array_make(pool, 4, sizeof(struct site__SampleType));
    char *rest;
    for (char *line = apr_strtok(apr_pstrdup(pool, violation->metrics), "\n", &rest); line;
         line = apr_strtok(NULL, "\n", &rest))
        WSAG_TRY(add_samples(samples, db, first_key, violation, line));
    *explanation = (struct site__ExplanationType){
        .Violation = WSAG_NEW(pool, struct site__ViolationType),
        .Text = WSAG_OUT(violation->explanation),
        .From = wsag_report_time(violation->samples_from, pool),
        .Until = wsag_report_time(violation->samples_until, pool),
        .__sizeSample = samples->nelts,
        .Sample = (struct site__SampleType *)samples->elts,
    };
    *explanation->Violation = wsag_report_violation(violation, pool);
    return NULL;
}

static wsag_error_t *check_term(wsag_db_t *db, const wsag_agreement_t *agreement, const char *name,
                                apr_pool_t *pool)
{
    apr_array_header_t *terms;
    WSAG_TRY(wsag_store_terms(&terms, db, agreement->key, pool));
    for (int i = 0; i < terms->nelts; i++) {
        const wsag_term_t *term = &APR_ARRAY_IDX(terms, i, wsag_term_t);
        if (term->machine == WSAG_MACHINE_GUARANTEE && wsag_same(term->name, name))
            return NULL;
    }
    return wsag_errorf(WSAG_ERR_INVALID, "the agreement has no guarantee '%s'",
                       wsag_printable(name, 80, pool));
}

WSAG_HANDLER(Explain, struct _site__Explain, struct _site__ExplainResponse)
{
    wsag_agreement_t *agreement;
    wsag_db_t *db;
    apr_array_header_t *violations;
    int limit = in->Limit ? *in->Limit : USUAL_PAGE;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_find_evidence(&agreement, db, call->user, call->id, call->pool));
    WSAG_TRY(wsag_check_range("Limit", limit, LARGEST_PAGE));
    if (in->Term)
        WSAG_TRY(check_term(db, agreement, in->Term, call->pool));
    WSAG_TRY(wsag_store_violations_after(&violations, db, agreement->key,
                                         in->After ? *in->After : 0, in->Term, limit + 1,
                                         call->pool));
    out->More = violations->nelts > limit;
    out->__sizeExplanation = WSAG_MIN(violations->nelts, limit);
    out->Explanation = apr_palloc(call->pool, limit * sizeof *out->Explanation);
    for (int i = 0; i < out->__sizeExplanation; i++)
        WSAG_TRY(explain(&out->Explanation[i], db, wsag_first_key(agreement),
                         &APR_ARRAY_IDX(violations, i, wsag_violation_t), call->pool));
    return NULL;
}
