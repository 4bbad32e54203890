/* Measurements, and the evidence of violations. */
#include "client/agreements.h"
#include "client/ids.h"
#include "client/record.h"

enum {
    BATCH_SAMPLES = 4000,
    BATCH_BYTES = 900 * 1024, /* the site takes 1 MiB */
    MARKUP_BYTES = 170        /* of one sample, with its time */
};

static wsag_error_t *prepare(struct site__SampleType *sample, const wsag_observation_t *observation,
                             size_t place, apr_pool_t *pool)
{
    int *row = WSAG_NEW(pool, int);
    *row = observation->row ? observation->row : (int)place;
    *sample = (struct site__SampleType){(char *)observation->name, (char *)observation->value,
                                        (char *)observation->at, row};
    if (!sample->Name || !sample->Value)
        return wsag_errorf(WSAG_ERR_INVALID, "row %d: a sample needs a name and a value", *row);
    WSAG_TRY(
        wsag_error_wrapf(wsag_call_check_text(sample->Name, "the name", pool), "row %d", *row));
    WSAG_TRY(wsag_error_wrapf(wsag_call_check_text(sample->At, "the time", pool), "row %d", *row));
    return wsag_error_wrapf(wsag_call_check_text(sample->Value, "the value", pool), "row %d", *row);
}

/* Samples of one instant stay together where they can, since they are judged together. */
static size_t batch_size(const struct site__SampleType *samples, size_t count)
{
    size_t size = 1, whole = 0;
    for (size_t bytes = 0; size < count; size++) {
        bytes += MARKUP_BYTES + strlen(samples[size].Name) + strlen(samples[size].Value);
        whole = wsag_same(samples[size].At, samples[size - 1].At) ? whole : size;
        if (size == BATCH_SAMPLES || bytes > BATCH_BYTES)
            return whole ? whole : size;
    }
    return count;
}

wsag_error_t *wsag_client_measure(wsag_record_t **counts, wsag_client_t *client,
                                  const char *agreement, const wsag_observation_t *observations,
                                  size_t count)
{
    wsag_client_call_t aimed = {.client = client,
                                .repeat = WSAG_REPEATABLE,
                                .advice_in_doubt =
                                    "the samples may have been taken; send them again"};
    WSAG_TRY(wsag_id_begin_on(&aimed, agreement, counts));
    struct site__SampleType *samples = apr_palloc(client->scratch_pool, count * sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        WSAG_TRY(prepare(&samples[i], &observations[i], i + 1, client->scratch_pool));
        aimed.repeat = observations[i].at ? aimed.repeat : WSAG_ONCE;
    }
    struct _site__MeasureResponse total = {0};
    for (size_t sent = 0; sent < count;) {
        wsag_client_call_t call = aimed;
        struct _site__Measure request = {(int)batch_size(samples + sent, count - sent),
                                         samples + sent};
        struct _site__MeasureResponse reply = {0};
        wsag_error_t *err = WSAG_CALL(&call, Measure, &request, &reply);
        if (err)
            return sent ? wsag_error_wrapf(
                              err, "the first %zu samples were taken, but not the next batch", sent)
                        : err;
        total = (struct _site__MeasureResponse){
            total.Stored + reply.Stored, total.Repeated + reply.Repeated, total.Late + reply.Late};
        sent += (size_t)request.__sizeSample;
    }
    return wsag_reply_record(counts, &total, wsag_reply_Measure);
}

wsag_error_t *wsag_client_explain(wsag_record_t **page, wsag_client_t *client,
                                  const char *agreement, const char *term, int64_t after)
{
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(wsag_id_begin_on(&call, agreement, page));
    WSAG_TRY(wsag_call_check_text(term, "the term", client->scratch_pool));
    struct _site__Explain request = {.After = &after, .Term = (char *)term};
    struct _site__ExplainResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Explain, &request, &reply));
    return wsag_reply_record(page, &reply, wsag_reply_Explain);
}
