#include "base/metrics.h"

#include <pthread.h>
#include <time.h>

#include "base/clock.h"
#include "base/steady.h"

enum {
    MOST_OPERATIONS = 256,
    LONGEST_NAME = 64
};

static const apr_interval_time_t bounds[] = {500,   1000,   2500,   5000,    10000,
                                             25000, 100000, 250000, 1000000, 10000000};

typedef struct histogram_t {
    int64_t counts[WSAG_COUNT(bounds) + 1];
    apr_interval_time_t sum;
} histogram_t;

typedef struct operation_t {
    char name[LONGEST_NAME];
    int64_t outcomes[WSAG_CODE_COUNT];
    histogram_t lengths;
} operation_t;

typedef struct metrics_t {
    int64_t transactions;
    int64_t failed_commits;
    histogram_t commits;
    int operation_count;
    operation_t operations[MOST_OPERATIONS];
} metrics_t;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static metrics_t metrics;

static void observe(histogram_t *histogram, apr_interval_time_t length)
{
    size_t bucket = 0;
    while (bucket < WSAG_COUNT(bounds) && length > bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += length;
}

void wsag_metrics_request(const char *operation, wsag_code_t outcome, apr_time_t began)
{
    apr_interval_time_t length = wsag_steady_now() - began;
    pthread_mutex_lock(&lock);
    operation_t *found = metrics.operations, *end = found + metrics.operation_count;
    while (found < end && strncmp(found->name, operation, LONGEST_NAME - 1) != 0)
        found++;
    if (found < metrics.operations + MOST_OPERATIONS) {
        if (found == end) {
            apr_cpystrn(found->name, operation, LONGEST_NAME);
            metrics.operation_count++;
        }
        found->outcomes[outcome]++;
        observe(&found->lengths, length);
    }
    pthread_mutex_unlock(&lock);
}

void wsag_metrics_commit(int transactions, bool failed, apr_time_t began)
{
    apr_interval_time_t length = wsag_steady_now() - began;
    pthread_mutex_lock(&lock);
    metrics.transactions += transactions;
    metrics.failed_commits += failed;
    observe(&metrics.commits, length);
    pthread_mutex_unlock(&lock);
}

void wsag_metrics_family(wsag_text_t *page, const char *name, const char *type, const char *help)
{
    wsag_text_addf(page, "# HELP wsag_%s %s\n# TYPE wsag_%s %s\n", name, help, name, type);
}

static void add_series(wsag_text_t *page, const char *name, const char *labels)
{
    wsag_text_addf(page, *labels ? "wsag_%s{%s} " : "wsag_%s%s ", name, labels);
}

void wsag_metrics_count(wsag_text_t *page, const char *name, const char *labels, int64_t count)
{
    add_series(page, name, labels);
    wsag_text_addf(page, "%" APR_INT64_T_FMT "\n", count);
}

void wsag_metrics_seconds(wsag_text_t *page, const char *name, const char *labels,
                          apr_interval_time_t length)
{
    add_series(page, name, labels);
    wsag_text_addf(page, "%.6f\n", (double)length / WSAG_SECOND);
}

static void write_histogram(wsag_text_t *page, const char *name, const char *labels,
                            const histogram_t *histogram)
{
    apr_pool_t *pool = page->pool;
    const char *buckets = apr_pstrcat(pool, name, "_bucket", NULL);
    int64_t count = 0;
    for (size_t i = 0; i < WSAG_COUNT(histogram->counts); i++) {
        const char *bound = i < WSAG_COUNT(bounds)
                                ? apr_psprintf(pool, "%.4f", (double)bounds[i] / WSAG_SECOND)
                                : "+Inf";
        count += histogram->counts[i];
        wsag_metrics_count(page, buckets,
                           apr_psprintf(pool, "%s%sle=\"%s\"", labels, *labels ? "," : "", bound),
                           count);
    }
    wsag_metrics_seconds(page, apr_pstrcat(pool, name, "_sum", NULL), labels, histogram->sum);
    wsag_metrics_count(page, apr_pstrcat(pool, name, "_count", NULL), labels, count);
}

static void write_requests(wsag_text_t *page, const metrics_t *copy)
{
    const operation_t *end = copy->operations + copy->operation_count;
    wsag_metrics_family(page, "requests_total", "counter", "Requests that were answered.");
    for (const operation_t *each = copy->operations; each < end; each++) {
        for (wsag_code_t code = WSAG_OK; code < WSAG_CODE_COUNT; code++) {
            if (each->outcomes[code])
                wsag_metrics_count(page, "requests_total",
                                   apr_psprintf(page->pool, "operation=\"%s\",outcome=\"%s\"",
                                                each->name, code ? wsag_code_name(code) : "OK"),
                                   each->outcomes[code]);
        }
    }
    wsag_metrics_family(page, "request_seconds", "histogram", "From a whole request to its reply.");
    for (const operation_t *each = copy->operations; each < end; each++)
        write_histogram(page, "request_seconds",
                        apr_psprintf(page->pool, "operation=\"%s\"", each->name), &each->lengths);
}

void wsag_metrics_write(wsag_text_t *page)
{
    pthread_mutex_lock(&lock);
    const metrics_t *copy = apr_pmemdup(page->pool, &metrics,
                                        offsetof(metrics_t, operations) +
                                            (size_t)metrics.operation_count * sizeof(operation_t));
    pthread_mutex_unlock(&lock);
    write_requests(page, copy);
    wsag_metrics_family(page, "commit_seconds", "histogram", "Writing a batch of transactions.");
    write_histogram(page, "commit_seconds", "", &copy->commits);
    wsag_metrics_family(page, "commit_failures_total", "counter", "Batches that were lost.");
    wsag_metrics_count(page, "commit_failures_total", "", copy->failed_commits);
    wsag_metrics_family(page, "transactions_total", "counter", "Transactions in all batches.");
    wsag_metrics_count(page, "transactions_total", "", copy->transactions);
}
