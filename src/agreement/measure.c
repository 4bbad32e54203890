/* Taking a batch of measurements: all of it, or none. */
#include <stdlib.h>

#include "agreement/duty.h"
#include "agreement/judge.h"
#include "store/samples.h"
#include "store/successions.h"

/* How far ahead of ours a sender's clock may be. */
#define CLOCK_SKEW (2 * WSAG_SECOND)

enum {
    LONGEST_VALUE = 256,
    MOST_COMPLAINTS = 50
};

typedef struct entry_t {
    wsag_sample_point_t point; /* first, so that the store's pointer is the entry's */
    wsag_sample_t sample;
    const wsag_measurement_t *sent;
} entry_t;

typedef struct intake_t {
    wsag_measuring_t *batch;
    entry_t *entries;
    wsag_text_t *complaints;
    int complaint_count;
} intake_t;

static void complain(intake_t *intake, const wsag_measurement_t *sent, wsag_error_t *err)
{
    if (err && intake->complaint_count++ < MOST_COMPLAINTS)
        wsag_text_addf(intake->complaints, "row %d: %s\n", sent->row, err->message);
    wsag_error_clear(err);
}

static wsag_error_t *refusal(const intake_t *intake)
{
    if (!intake->complaint_count)
        return NULL;
    return wsag_errorf(WSAG_ERR_INVALID, "%sno sample was taken, since %d of %d cannot be",
                       intake->complaints->data, intake->complaint_count,
                       intake->batch->measurements->nelts);
}

static wsag_error_t *authorise(wsag_case_t **item, wsag_step_t *step, const wsag_measuring_t *batch)
{
    const wsag_user_t *user = batch->user;
    wsag_agreement_t *agreement;
    WSAG_TRY(
        wsag_core_find(&agreement, step->db, &(wsag_user_t){.admin = true}, batch->id, step->pool));
    if (wsag_is_superseded(agreement))
        WSAG_TRY(wsag_store_heir(&agreement, step->db, batch->id, step->pool));
    *item = wsag_case_of(step, agreement);
    if (user && !user->admin) {
        if (wsag_same(user->name, agreement->owner))
            return wsag_errorf(WSAG_ERR_FORBIDDEN,
                               "an agreement's owner may not send its measurements; "
                               "only the provider may, or a monitor that the template names");
        bool trusted = false;
        if (agreement->monitor)
            WSAG_TRY(wsag_monitors_trust(&trusted, *item, user->name));
        if (!trusted)
            return wsag_no_such_agreement(batch->id, step->pool);
    }
    if (agreement->ended || !agreement->began)
        return wsag_errorf(WSAG_ERR_BAD_STATE,
                           "the agreement takes no measurements: its service has %s",
                           agreement->ended ? "ended" : "not begun");
    return agreement->monitor ? NULL
                              : wsag_errorf(WSAG_ERR_INVALID, "the agreement measures nothing");
}

static wsag_error_t *read_entry(entry_t *entry, const wsag_case_t *item,
                                const wsag_monitor_t *monitor)
{
    apr_pool_t *pool = item->step->pool;
    const char *name = entry->sent->name;
    apr_time_t at = entry->point.at;
    if (strnlen(entry->point.text, LONGEST_VALUE + 1) > LONGEST_VALUE)
        return wsag_errorf(WSAG_ERR_LIMIT, "%s: the value is longer than %d bytes",
                           wsag_printable(name, 80, pool), LONGEST_VALUE);
    entry->sample = (wsag_sample_t){.at = at, .text = entry->point.text};
    WSAG_TRY(wsag_monitor_read(&entry->sample, monitor, name, pool));
    if (entry->sent->at != WSAG_NEVER && at > item->step->now + CLOCK_SKEW)
        return wsag_errorf(WSAG_ERR_INVALID, "%s: %s is in the future", name,
                           wsag_time_format(at, pool));
    if (at < item->agreement.began)
        return wsag_errorf(WSAG_ERR_INVALID, "%s: %s is before the service began, at %s", name,
                           wsag_time_format(at, pool),
                           wsag_time_format(item->agreement.began, pool));
    return NULL;
}

/* Samples with no time are taken now and together, but each repeat of a name a microsecond later.
 * Their times go on rising if the clock is set back. */
static void read_entries(intake_t *intake, wsag_case_t *item, const wsag_monitor_t *monitor)
{
    const apr_array_header_t *measurements = intake->batch->measurements;
    apr_pool_t *pool = item->step->pool;
    apr_hash_t *repeats = apr_hash_make(pool);
    apr_time_t now =
        WSAG_MAX(item->step->now, WSAG_MAX(item->agreement.began, item->agreement.stamped + 1));
    for (int i = 0; i < measurements->nelts; i++) {
        entry_t *entry = &intake->entries[i];
        const wsag_measurement_t *sent = entry->sent =
            &APR_ARRAY_IDX(measurements, i, wsag_measurement_t);
        entry->point = (wsag_sample_point_t){sent->at, wsag_trim(sent->text, pool), NULL};
        if (sent->at == WSAG_NEVER) {
            const entry_t *before = apr_hash_get(repeats, sent->name, APR_HASH_KEY_STRING);
            entry->point.at = before ? before->point.at + 1 : now;
            item->agreement.stamped = WSAG_MAX(item->agreement.stamped, entry->point.at);
            apr_hash_set(repeats, sent->name, APR_HASH_KEY_STRING, entry);
        }
        complain(intake, sent,
                 sent->problem ? wsag_errorf(WSAG_ERR_INVALID, "%s", sent->problem)
                               : read_entry(entry, item, monitor));
    }
}

static int by_time(const void *left, const void *right)
{
    const entry_t *a = left, *b = right;
    if (a->point.at != b->point.at)
        return a->point.at < b->point.at ? -1 : 1;
    return (a->sent > b->sent) - (a->sent < b->sent);
}

static void sort_by_time(entry_t *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (entries[i].point.at < entries[i - 1].point.at) {
            qsort(entries, count, sizeof *entries, by_time);
            return;
        }
    }
}

static wsag_error_t *keep(entry_t *entries, size_t count, const wsag_case_t *item)
{
    apr_pool_t *pool = item->step->pool;
    apr_array_header_t *by_metric = apr_array_make(pool, 4, sizeof(apr_array_header_t *));
    for (size_t i = 0; i < count; i++) {
        while (by_metric->nelts <= entries[i].sample.metric)
            APR_ARRAY_PUSH(by_metric, apr_array_header_t *) =
                apr_array_make(pool, 0, sizeof(wsag_sample_point_t *));
        APR_ARRAY_PUSH(APR_ARRAY_IDX(by_metric, entries[i].sample.metric, apr_array_header_t *),
                       wsag_sample_point_t *) = &entries[i].point;
    }
    for (int metric = 0; metric < by_metric->nelts; metric++) {
        const apr_array_header_t *points = APR_ARRAY_IDX(by_metric, metric, apr_array_header_t *);
        if (points->nelts)
            WSAG_TRY(wsag_store_add_points(
                item->step->db, (wsag_series_t){wsag_first_key(&item->agreement), metric},
                (wsag_sample_point_t **)points->elts, (size_t)points->nelts, pool));
    }
    return NULL;
}

static wsag_error_t *contradiction(const entry_t *entry, apr_pool_t *pool)
{
    if (wsag_same(entry->point.kept, entry->point.text))
        return NULL;
    return wsag_errorf(WSAG_ERR_CONFLICT, "%s was already %s at %s, and cannot be %s too",
                       entry->sent->name, wsag_printable(entry->point.kept, 80, pool),
                       wsag_time_format(entry->point.at, pool),
                       wsag_printable(entry->point.text, 80, pool));
}

static wsag_error_t *take(wsag_step_t *step, void *argument)
{
    wsag_measuring_t *batch = argument;
    size_t count = (size_t)batch->measurements->nelts;
    intake_t intake = {batch, apr_palloc(step->pool, count * sizeof(entry_t)),
                       wsag_text_make(0, step->pool), 0};
    wsag_case_t *item;
    wsag_monitor_t *monitor;
    if (!batch->user)
        WSAG_TRY(wsag_require_duty(step->core, step->db));
    WSAG_TRY(authorise(&item, step, batch));
    WSAG_TRY(wsag_monitors_get(&monitor, item));
    read_entries(&intake, item, monitor);
    WSAG_TRY(refusal(&intake));
    sort_by_time(intake.entries, count);
    WSAG_TRY(keep(intake.entries, count, item));

    wsag_sample_t *fresh = apr_palloc(step->pool, count * sizeof *fresh);
    batch->stored = batch->late = 0;
    for (size_t i = 0; i < count; i++) {
        if (intake.entries[i].point.kept)
            complain(&intake, intake.entries[i].sent,
                     contradiction(&intake.entries[i], step->pool));
        else
            fresh[batch->stored++] = intake.entries[i].sample;
    }
    WSAG_TRY(refusal(&intake));
    batch->repeated = (int)count - batch->stored;
    return batch->stored ? wsag_judge(&batch->late, item, fresh, (size_t)batch->stored) : NULL;
}

void wsag_core_measure(wsag_core_t *core, wsag_measuring_t *batch, wsag_done_fn *done, void *waiter,
                       apr_pool_t *pool)
{
    if (!batch->measurements->nelts)
        done(waiter, wsag_errorf(WSAG_ERR_INVALID, "the batch holds no sample"));
    else if (batch->measurements->nelts > WSAG_MOST_MEASUREMENTS)
        done(waiter, wsag_errorf(WSAG_ERR_LIMIT, "a batch holds at most %d samples",
                                 WSAG_MOST_MEASUREMENTS));
    else
        wsag_step_submit(core, batch->user ? batch->user->name : WSAG_SITE, take, batch, done,
                         waiter, pool);
}
