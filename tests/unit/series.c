/* The store's runs of samples, against an array with a place for each instant. */
#include "store/samples.h"

#include <stdlib.h>

#include "base/text.h"
#include "store/table.h"
#include "tests/unit/harness.h"

enum {
    INSTANTS = 3000
};

static const wsag_series_t series = {1, 2};
static const char *model[INSTANTS];

static int by_time(const void *a, const void *b)
{
    return (int)((*(wsag_sample_point_t *const *)a)->at - (*(wsag_sample_point_t *const *)b)->at);
}

static wsag_error_t *add_batch(wsag_db_t *db)
{
    static const char *const values[] = {"1", "", "0.25", "1 2 3", " 12 3 x ", "grüße"};
    size_t count = 1 + test_random(test_random(2) ? 3 : 300);
    uint64_t spread = 1 + test_random(INSTANTS), first = test_random(INSTANTS - spread + 1);
    wsag_sample_point_t **points = apr_palloc(test_pool, count * sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[i] = WSAG_NEW(test_pool, wsag_sample_point_t);
        points[i]->at = (apr_time_t)(first + test_random(spread));
        points[i]->text = values[test_random(WSAG_COUNT(values))];
    }
    qsort(points, count, sizeof *points, by_time);
    WSAG_TRY(wsag_store_add_points(db, series, points, count, test_pool));
    for (size_t i = 0; i < count; i++) {
        CU_ASSERT(wsag_same(points[i]->kept, model[points[i]->at]));
        if (!model[points[i]->at])
            model[points[i]->at] = points[i]->text;
    }
    return NULL;
}

static void list_point(void *list, apr_time_t at, const char *text)
{
    wsag_text_addf(list, "%d=%s,", (int)at, text);
}

/* The model's points before `until`, from the `before`th before `edge` on but none before `from`.
 */
static const char *expected(int from, int edge, int before, int until)
{
    while (before && edge > from)
        before -= model[--edge] != NULL;
    wsag_text_t *list = wsag_text_make(0, test_pool);
    for (int at = edge; at < until; at++) {
        if (model[at])
            list_point(list, at, model[at]);
    }
    return list->data;
}

static wsag_error_t *compare(wsag_db_t *db)
{
    int from = (int)test_random(INSTANTS), until = from + (int)test_random(INSTANTS - from),
        limit = 1 + (int)test_random(200);
    wsag_text_t *scanned = wsag_text_make(0, test_pool), *last = wsag_text_make(0, test_pool);
    apr_array_header_t *points;
    WSAG_TRY(wsag_store_scan_points(db, series, from, list_point, scanned, test_pool));
    WSAG_TRY(wsag_store_last_points(&points, db, series, from, until, limit, test_pool));
    for (int i = 0; i < points->nelts; i++)
        list_point(last, APR_ARRAY_IDX(points, i, wsag_sample_point_t).at,
                   APR_ARRAY_IDX(points, i, wsag_sample_point_t).text);
    CU_ASSERT_STRING_EQUAL(scanned->data, expected(0, from, 1, INSTANTS));
    CU_ASSERT_STRING_EQUAL(last->data, expected(from, until, limit, until));
    return NULL;
}

/* It is undone at its end, since its samples belong to no agreement. */
static wsag_error_t *exercise(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    WSAG_TRY(wsag_db_run(db,
                         test_on_postgresql() ? "SET LOCAL session_replication_role = replica"
                                              : "PRAGMA defer_foreign_keys = ON",
                         WSAG_NO_ARGS));
    for (int round = 0; round < 150; round++) {
        WSAG_TRY(add_batch(db));
        WSAG_TRY(compare(db));
    }
    return wsag_errorf(WSAG_ERR_REFUSED, "reached the end");
}

static void runs_agree_with_the_model(void)
{
    wsag_store_t *store;
    ASSERT_OK(wsag_store_open(&store, test_store_url(), true, test_pool));
    ASSERT_FAILS(wsag_store_transact(store, exercise, NULL), WSAG_ERR_REFUSED, "reached the end");
}

CU_TestInfo tests[] = {
    TEST(runs_agree_with_the_model),
    CU_TEST_INFO_NULL,
};
