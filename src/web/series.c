/* Each objective over time. The kept samples pass through a monitor of their own, so the values
 * are those that the site judges. Memory does not grow with the samples, beyond their windows. */
#include "monitor/standing.h"
#include "store/samples.h"
#include "store/successions.h"
#include "web/phrases.h"
#include "web/visit.h"

enum {
    USUAL_STEPS = 200
};

typedef struct bucket_t {
    apr_time_t last;
    int64_t count;
    double least, sum, most;
} bucket_t;

typedef struct trace_t {
    const wsag_standing_t *term;
    const char *relation; /* NULL unless it compares `slot` with `threshold` */
    int slot;
    double threshold;
    bucket_t *buckets;
} trace_t;

/* The samples of one measurement that are still to come. */
typedef struct stream_t {
    wsag_series_t series;
    apr_array_header_t *points;
    int next;
    apr_pool_t *pool;
} stream_t;

typedef struct replay_t {
    wsag_db_t *db;
    wsag_monitor_t *monitor;
    wsag_view_query_t period;
    int trace_count, stream_count;
    trace_t *traces;
    stream_t *streams;
    apr_pool_t *pool;
} replay_t;

static double approximately(wsag_number_t number)
{
    return (double)number.numerator / (double)number.denominator;
}

static trace_t trace_of(const wsag_standing_t *term, int steps, apr_pool_t *pool)
{
    static const char *const relations[] = {"<", "<=", ">", ">=", "==", "!="};
    trace_t trace = {.term = term, .buckets = apr_pcalloc(pool, steps * sizeof(bucket_t))};
    uint64_t changing = wsag_scope_slots(&term->rule->scope, ~(unsigned)WSAG_FROM_AGREEMENT);
    for (size_t i = 0; i < WSAG_COUNT(relations) && !trace.relation; i++) {
        wsag_formula_t bound = {
            .expression = wsag_expression_bound(&trace.slot, term->rule->objective.expression,
                                                relations[i], pool)};
        wsag_result_t result;
        if (bound.expression && !(wsag_expression_slots(bound.expression) & changing) &&
            wsag_standing_evaluate(&result, term, &bound)) {
            trace.relation = relations[i];
            trace.threshold = approximately(result.value.number);
        }
    }
    return trace;
}

static void note(const trace_t *trace, const wsag_view_query_t *period, apr_time_t at)
{
    const wsag_standing_t *term = trace->term;
    wsag_result_t result;
    if (at < period->from || term->kept.seen != at || !term->qualified ||
        !wsag_standing_evaluate(&result, term, &term->rule->objective))
        return;
    double value =
        trace->relation ? approximately(term->values[trace->slot].number) : result.value.boolean;
    bucket_t *bucket = &trace->buckets[(wsag_wide_t)(at - period->from) * period->steps /
                                       (period->until - period->from)];
    *bucket = bucket->count ? (bucket_t){at, bucket->count + 1, WSAG_MIN(bucket->least, value),
                                         bucket->sum + value, WSAG_MAX(bucket->most, value)}
                            : (bucket_t){at, 1, value, value, value};
}

/* NULL at its end. */
static const wsag_sample_point_t *head_of(const stream_t *stream)
{
    return stream->next < stream->points->nelts
               ? &APR_ARRAY_IDX(stream->points, stream->next, wsag_sample_point_t)
               : NULL;
}

static wsag_error_t *refill(stream_t *stream, wsag_db_t *db, apr_time_t from)
{
    apr_pool_clear(stream->pool);
    stream->next = 0;
    return wsag_store_next_points(&stream->points, db, stream->series, from, stream->pool);
}

static apr_time_t next_instant(const replay_t *replay)
{
    apr_time_t at = WSAG_NEVER;
    for (int i = 0; i < replay->stream_count; i++) {
        const wsag_sample_point_t *point = head_of(&replay->streams[i]);
        at = point ? WSAG_MIN(at, point->at) : at;
    }
    return at;
}

static wsag_error_t *play_instant(const replay_t *replay, apr_time_t at, apr_pool_t *scratch_pool)
{
    apr_array_header_t *samples = apr_array_make(scratch_pool, 2, sizeof(wsag_sample_t));
    for (int i = 0; i < replay->stream_count; i++) {
        stream_t *stream = &replay->streams[i];
        const wsag_sample_point_t *point = head_of(stream);
        if (!point || point->at != at)
            continue;
        wsag_sample_t sample = {.at = at, .text = apr_pstrdup(scratch_pool, point->text)};
        /* One that an earlier version of the agreement took may be impossible in this one. */
        wsag_error_t *unfit = wsag_monitor_read(
            &sample, replay->monitor, wsag_monitor_metric_name(replay->monitor, i), scratch_pool);
        wsag_error_clear(unfit);
        if (!unfit)
            APR_ARRAY_PUSH(samples, wsag_sample_t) = sample;
        if (++stream->next == stream->points->nelts)
            WSAG_TRY(refill(stream, replay->db, at + 1));
    }
    wsag_monitor_feed(apr_array_make(scratch_pool, 0, sizeof(wsag_finding_t)), replay->monitor,
                      (const wsag_sample_t *)samples->elts, (size_t)samples->nelts, at);
    for (int i = 0; i < replay->trace_count; i++)
        note(&replay->traces[i], &replay->period, at);
    return NULL;
}

/* Early enough for every window to be right when the period begins. */
static apr_time_t warm_up_from(const replay_t *replay)
{
    apr_interval_time_t longest = 0;
    WSAG_EACH_TERM (term, replay->monitor) {
        WSAG_EACH_SLOT (slot, term->rule->judged_windows) {
            wsag_periods_t window = wsag_standing_variable(term, slot)->aggregate->window;
            if (window.unit == WSAG_PERIOD_AGREEMENT)
                return 0;
            longest = WSAG_MAX(longest, 2 * wsag_period_length(window) + term->rule->lateness);
        }
    }
    return replay->period.from - longest;
}

/* The time of the last sample before `until`; or 0. */
static wsag_error_t *last_before(apr_time_t *at, const replay_t *replay, wsag_series_t series,
                                 apr_time_t until)
{
    apr_array_header_t *points;
    WSAG_TRY(wsag_store_last_points(&points, replay->db, series, 0, until, 1, replay->pool));
    *at = points->nelts ? APR_ARRAY_IDX(points, 0, wsag_sample_point_t).at : 0;
    return NULL;
}

static wsag_error_t *play(const replay_t *replay)
{
    for (int i = 0; i < replay->stream_count; i++) {
        apr_time_t first;
        WSAG_TRY(last_before(&first, replay, replay->streams[i].series, warm_up_from(replay)));
        WSAG_TRY(refill(&replay->streams[i], replay->db, first));
    }
    apr_pool_t *iterpool = wsag_pool_create(replay->pool);
    for (apr_time_t at; (at = next_instant(replay)) < replay->period.until;) {
        apr_pool_clear(iterpool);
        WSAG_TRY(play_instant(replay, at, iterpool));
    }
    return NULL;
}

/* Sets the period to all that the samples span. */
static wsag_error_t *open_streams(replay_t *replay, int64_t key)
{
    replay->stream_count = wsag_measured_count(replay->monitor->rules->variables);
    replay->streams = apr_palloc(replay->pool, replay->stream_count * sizeof(stream_t));
    for (int i = 0; i < replay->stream_count; i++) {
        stream_t *stream = &replay->streams[i];
        apr_time_t last;
        *stream = (stream_t){.series = {key, i}, .pool = wsag_pool_create(replay->pool)};
        WSAG_TRY(refill(stream, replay->db, 0));
        WSAG_TRY(last_before(&last, replay, stream->series, WSAG_NEVER));
        replay->period.until = WSAG_MAX(replay->period.until, last ? last + 1 : 0);
    }
    replay->period.from = next_instant(replay);
    return NULL;
}

static const char *unit_of(const wsag_variable_t *variable)
{
    if (variable->aggregate && variable->aggregate->statistic == WSAG_STATISTIC_RATIO)
        return "share";
    return variable->type == WSAG_TYPE_NUMBER ? NULL : "seconds";
}

static json_t *trace_json(const trace_t *trace, int steps, apr_pool_t *pool)
{
    const wsag_guarantee_t *rule = trace->term->rule;
    const wsag_variable_t *variable =
        trace->relation ? wsag_standing_variable(trace->term, trace->slot) : NULL;
    json_t *points = json_array();
    for (const bucket_t *bucket = trace->buckets; bucket < trace->buckets + steps; bucket++) {
        if (bucket->count)
            json_array_append_new(
                points,
                json_pack("{ss sI sf sf sf}", "at", wsag_time_format(bucket->last, pool), "count",
                          (json_int_t)bucket->count, "least", bucket->least, "mean",
                          bucket->sum / (double)bucket->count, "most", bucket->most));
    }
    return json_pack("{ss ss ss ss? ss? so so}", "term", rule->scope.clause->name, "objective",
                     rule->objective.label, "label",
                     variable ? wsag_variable_words(variable, pool) : "whether the objective holds",
                     "unit", variable ? unit_of(variable) : "share", "relation", trace->relation,
                     "threshold", variable ? json_real(trace->threshold) : json_null(), "points",
                     points);
}

wsag_error_t *wsag_serve_series(wsag_visit_t *visit)
{
    apr_pool_t *pool = visit->call.pool;
    replay_t replay = {.period.steps = USUAL_STEPS, .pool = pool};
    wsag_agreement_t *agreement;
    const wsag_contract_t *contract;
    WSAG_TRY(wsag_call_agreement(&agreement, &replay.db, &visit->call));
    WSAG_TRY(wsag_repository_contract(&contract, visit->call.core->repository, replay.db, agreement,
                                      pool));
    wsag_monitor_options_t options = {.since =
                                          agreement->began ? agreement->began : agreement->created};
    WSAG_TRY(wsag_monitor_open(&replay.monitor, contract, &options, pool));
    WSAG_TRY(open_streams(&replay, wsag_first_key(agreement)));
    WSAG_TRY(wsag_visit_period(&replay.period, visit));

    replay.trace_count = replay.monitor->rules->guarantees->nelts;
    replay.traces = apr_palloc(pool, replay.trace_count * sizeof(trace_t));
    for (int i = 0; i < replay.trace_count; i++)
        replay.traces[i] = trace_of(&replay.monitor->terms[i], replay.period.steps, pool);
    if (replay.period.from < replay.period.until)
        WSAG_TRY(play(&replay));
    json_t *series = json_array();
    for (int i = 0; i < replay.trace_count; i++) {
        if (replay.traces[i].term->rule->scope.clause->delivered)
            json_array_append_new(series, trace_json(&replay.traces[i], replay.period.steps, pool));
    }
    return wsag_visit_reply(
        visit, json_pack("{ss? ss? so}", "from", wsag_report_time(replay.period.from, pool),
                         "until", wsag_report_time(replay.period.until, pool), "series", series));
}
