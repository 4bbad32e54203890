/* A row holds a run of samples, so that a batch costs a few rows and not one for each sample. */
#include "store/samples.h"

#include <stdlib.h>

#include "base/text.h"
#include "store/table.h"

enum {
    LONGEST_RUN = 900 /* bytes; a longer row would spill out of its page */
};

typedef struct run_t {
    int64_t agreement;
    int metric;
    apr_time_t last_at;
    apr_time_t first_at;
    const char *run;
} run_t;

static const wsag_column_t columns[] = {
    WSAG_COLUMN(run_t, KEY, agreement), WSAG_COLUMN(run_t, KEY, metric),
    WSAG_COLUMN(run_t, KEY, last_at),   WSAG_COLUMN(run_t, FIXED, first_at),
    WSAG_COLUMN(run_t, FIXED, run),
};
static const wsag_table_t table = WSAG_TABLE("samples", run_t, columns);

#define OF_SERIES "WHERE agreement = ?1 AND metric = ?2 "
#define SERIES_AND(series, ...)                                                                    \
    WSAG_ARGS(WSAG_NUMBER((series).agreement), WSAG_NUMBER((series).metric), __VA_ARGS__)

static void decode(apr_array_header_t *points, apr_time_t at, const char *run)
{
    for (const char *end = run + strlen(run); run < end;) {
        char *rest;
        at += strtoll(run, &rest, 10);
        size_t size = strtoul(rest, &rest, 10);
        rest += rest < end;
        size = WSAG_MIN(size, (size_t)(end - rest));
        APR_ARRAY_PUSH(points, wsag_sample_point_t) =
            (wsag_sample_point_t){at, apr_pstrmemdup(points->pool, rest, size), NULL};
        run = rest + size + 1;
    }
}

typedef struct writer_t {
    wsag_db_t *db;
    run_t row;
    wsag_text_t *text;
} writer_t;

static wsag_error_t *flush(writer_t *writer)
{
    if (!writer->text->size)
        return NULL;
    writer->row.run = writer->text->data;
    writer->text->size = 0;
    return wsag_db_insert(writer->db, &table, &writer->row);
}

static void add_number(wsag_text_t *text, uint64_t number)
{
    char digits[24], *first = digits + sizeof digits;
    *--first = ' ';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    wsag_text_add_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

static wsag_error_t *write_point(writer_t *writer, const wsag_sample_point_t *point)
{
    size_t size = strlen(point->text);
    if (writer->text->size + size > LONGEST_RUN)
        WSAG_TRY(flush(writer));
    if (!writer->text->size)
        writer->row.first_at = writer->row.last_at = point->at;
    add_number(writer->text, (uint64_t)(point->at - writer->row.last_at));
    add_number(writer->text, size);
    wsag_text_add_bytes(writer->text, point->text, size);
    wsag_text_add_bytes(writer->text, " ", 1);
    writer->row.last_at = point->at;
    return NULL;
}

/* Write the points of one old run, or of none, together with `count` new ones. */
static wsag_error_t *merge(writer_t *writer, const apr_array_header_t *old,
                           wsag_sample_point_t *const *points, size_t count)
{
    const wsag_sample_point_t *next = (wsag_sample_point_t *)old->elts, *end = next + old->nelts,
                              *last = NULL;
    for (size_t i = 0; i < count; i++) {
        while (next < end && next->at <= points[i]->at)
            WSAG_TRY(write_point(writer, last = next++));
        points[i]->kept = last && last->at == points[i]->at ? last->text : NULL;
        if (!points[i]->kept)
            WSAG_TRY(write_point(writer, last = points[i]));
    }
    while (next < end)
        WSAG_TRY(write_point(writer, next++));
    return flush(writer);
}

wsag_error_t *wsag_store_add_points(wsag_db_t *db, wsag_series_t series,
                                    wsag_sample_point_t *const *points, size_t count,
                                    apr_pool_t *pool)
{
    writer_t writer = {db,
                       {.agreement = series.agreement, .metric = series.metric},
                       wsag_text_make(LONGEST_RUN + 50, pool)};
    apr_array_header_t *old = apr_array_make(pool, 0, sizeof(wsag_sample_point_t));
    while (count) {
        run_t *run;
        WSAG_TRY(wsag_db_find(&run, db, &table,
                              OF_SERIES "AND last_at >= ?3 ORDER BY last_at LIMIT 1",
                              SERIES_AND(series, WSAG_NUMBER(points[0]->at)), pool));
        bool inside = run && run->first_at <= points[0]->at;
        apr_time_t bound = !run ? INT64_MAX : inside ? run->last_at + 1 : run->first_at;
        size_t taken = 0;
        while (taken < count && points[taken]->at < bound)
            taken++;
        apr_array_clear(old);
        if (inside) {
            decode(old, run->first_at, run->run);
            WSAG_TRY(wsag_db_run(db, "DELETE FROM samples " OF_SERIES "AND last_at = ?3",
                                 SERIES_AND(series, WSAG_NUMBER(run->last_at))));
        }
        WSAG_TRY(merge(&writer, old, points, taken));
        points += taken;
        count -= taken;
    }
    return NULL;
}

typedef struct scan_t {
    apr_time_t from;
    wsag_point_fn *each;
    void *reader;
    apr_pool_t *run_pool;
    apr_pool_t *pool;
    wsag_sample_point_t
        before; /* held back until a later one shows that it is the last before `from` */
} scan_t;

static void hand_over_before(scan_t *scan)
{
    if (scan->before.text)
        scan->each(scan->reader, scan->before.at, scan->before.text);
    scan->before.text = NULL;
}

static void scan_run(void *reader, const wsag_sql_value_t *row)
{
    scan_t *scan = reader;
    apr_pool_clear(scan->run_pool);
    apr_array_header_t *points = apr_array_make(scan->run_pool, 128, sizeof(wsag_sample_point_t));
    decode(points, row[0].number, row[1].text);
    for (int i = 0; i < points->nelts; i++) {
        const wsag_sample_point_t *point = &APR_ARRAY_IDX(points, i, wsag_sample_point_t);
        if (point->at < scan->from) {
            scan->before =
                (wsag_sample_point_t){point->at, apr_pstrdup(scan->pool, point->text), NULL};
        } else {
            hand_over_before(scan);
            scan->each(scan->reader, point->at, point->text);
        }
    }
}

wsag_error_t *wsag_store_scan_points(wsag_db_t *db, wsag_series_t series, apr_time_t from,
                                     wsag_point_fn *each, void *reader, apr_pool_t *scratch_pool)
{
    scan_t scan = {from, each, reader, wsag_pool_create(scratch_pool), scratch_pool, {0}};
    WSAG_TRY(wsag_db_scan(db,
                          "SELECT first_at, run FROM samples " OF_SERIES "AND last_at >= coalesce("
                          "(SELECT max(last_at) FROM samples " OF_SERIES "AND last_at < ?3), 0) "
                          "ORDER BY last_at",
                          SERIES_AND(series, WSAG_NUMBER(from)), scan_run, &scan));
    hand_over_before(&scan);
    apr_pool_destroy(scan.run_pool);
    return NULL;
}

wsag_error_t *wsag_store_last_points(apr_array_header_t **result, wsag_db_t *db,
                                     wsag_series_t series, apr_time_t from, apr_time_t until,
                                     int limit, apr_pool_t *pool)
{
    apr_array_header_t *runs, *all = apr_array_make(pool, limit, sizeof(wsag_sample_point_t));
    WSAG_TRY(wsag_db_select(
        &runs, db, &table,
        OF_SERIES "AND last_at >= ?3 AND last_at <= coalesce("
                  "(SELECT min(last_at) FROM samples " OF_SERIES "AND last_at >= ?4), ?4) "
                  "ORDER BY last_at DESC LIMIT ?5 + 1",
        SERIES_AND(series, WSAG_NUMBER(from), WSAG_NUMBER(until), WSAG_NUMBER(limit)), pool));
    for (int i = runs->nelts - 1; i >= 0; i--)
        decode(all, APR_ARRAY_IDX(runs, i, run_t).first_at, APR_ARRAY_IDX(runs, i, run_t).run);
    const wsag_sample_point_t *points = (wsag_sample_point_t *)all->elts;
    int end = all->nelts;
    while (end > 0 && points[end - 1].at >= until)
        end--;
    *result = apr_array_make(pool, limit, sizeof(wsag_sample_point_t));
    for (int i = WSAG_MAX(0, end - limit); i < end; i++) {
        if (points[i].at >= from)
            APR_ARRAY_PUSH(*result, wsag_sample_point_t) = points[i];
    }
    return NULL;
}

wsag_error_t *wsag_store_next_points(apr_array_header_t **points, wsag_db_t *db,
                                     wsag_series_t series, apr_time_t from, apr_pool_t *pool)
{
    apr_array_header_t *runs, *all = apr_array_make(pool, 1024, sizeof(wsag_sample_point_t));
    WSAG_TRY(wsag_db_select(&runs, db, &table,
                            OF_SERIES "AND last_at >= ?3 ORDER BY last_at LIMIT 8",
                            SERIES_AND(series, WSAG_NUMBER(from)), pool));
    for (int i = 0; i < runs->nelts; i++)
        decode(all, APR_ARRAY_IDX(runs, i, run_t).first_at, APR_ARRAY_IDX(runs, i, run_t).run);
    *points = apr_array_make(pool, all->nelts, sizeof(wsag_sample_point_t));
    for (int i = 0; i < all->nelts; i++) {
        if (APR_ARRAY_IDX(all, i, wsag_sample_point_t).at >= from)
            APR_ARRAY_PUSH(*points, wsag_sample_point_t) =
                APR_ARRAY_IDX(all, i, wsag_sample_point_t);
    }
    return NULL;
}
