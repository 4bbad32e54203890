#include "cli/samples.h"

#include <stdlib.h>

#include "base/file.h"
#include "tests/unit/harness.h"

#define FIRST "2027-03-01T09:00:00Z"
#define SECOND "2027-03-13T09:00:30Z"

/* The local zone must make no difference. */
static wsag_error_t *read_bytes(const char **summary, const char *bytes, size_t size)
{
    const char *path = apr_pstrcat(test_pool, test_folder(), "/s.csv", NULL);
    apr_array_header_t *samples;
    setenv("TZ", "CET-1", true);
    ASSERT_OK(wsag_file_write(path, bytes, size, 0600, test_pool));
    WSAG_TRY(wsag_samples_read(&samples, path, test_pool));
    *summary = "";
    for (int i = 0; i < samples->nelts; i++) {
        const wsag_csv_sample_t *sample = &APR_ARRAY_IDX(samples, i, wsag_csv_sample_t);
        *summary =
            apr_psprintf(test_pool, "%s%s %s=%s;", *summary,
                         wsag_time_format(sample->at, test_pool), sample->name, sample->value);
    }
    return NULL;
}

static void every_spelling_gives_the_same_samples(void)
{
    static const char *const files[] = {
        "time,name,value\n" FIRST ",x,1234.5\n" SECOND ",x,99.125\n",
        "\xef\xbb\xbfTime,x,y\r\n" SECOND ",99.125,\r\n\r\n" FIRST ",\"1,234.5\"",
        "Report, March\r\r VALUE ; Metric ; Timestamp ;\r1.234,5;x;01.03.2027 "
        "09:00\r;;\r99,125;x;13.03.2027 10:00:30 +01:00\r",
        "# export\nDate\tTime\tx\n3/1/2027\t9:00 AM\t1234.5\nDate\tTime\tx\n3/13/2027\t09:00:30 "
        "AM\t\xc2\xa0"
        "99.125\n",
        ",time,x\n0,1803891600,1234.5\n1,1804928430000,99.125\n",
    };
    const char *summary = NULL, *expected = FIRST " x=1234.5;" SECOND " x=99.125;";
    for (size_t i = 0; i < WSAG_COUNT(files); i++) {
        ASSERT_OK(read_bytes(&summary, files[i], strlen(files[i])));
        ASSERT_TEXT(summary, expected);
    }
    char wide[200] = "\xff\xfe";
    for (size_t i = 0; files[0][i]; i++)
        wide[2 + 2 * i] = files[0][i];
    ASSERT_OK(read_bytes(&summary, wide, 2 + 2 * strlen(files[0])));
    ASSERT_TEXT(summary, expected);
    ASSERT_FAILS(read_bytes(&summary, wide + 2, 20), WSAG_ERR_INVALID, "is not text");
}

static void bad_rows_are_named(void)
{
    static const char *const cases[][2] = {
        {"", "has no header"},
        {"time,x\n0000000000,1\n", "row 2: '0000000000' is neither a date nor seconds"},
        {"time,x\n", "holds no samples"},
        {"time,x\r\n\r\n" FIRST ",99,5\r\n", "row 3: it has 3 cells and the header has 2"},
        {"time;x\n" FIRST ";1,234\n", "row 2: '1,234' could be a decimal or thousands"},
        {"time;x\n" FIRST ";1,5\n" SECOND ";1.234",
         "row 3: '1.234' could be a decimal or thousands"},
        {"time,x\n01/02/2027 10:00,1\n",
         "row 2: '01/02/2027 10:00' could have the day or the month first"},
        {"time,x\n10:00,1\n", "row 2: '10:00' is not a date"},
        {"time,x\n5m,1\n", "row 2: '5m' is not a date"},
        {"time,x\n46447.5,1\n", "row 2: '46447.5' is neither a date nor seconds"},
        {"time,x\n" FIRST ",\"a\nb\"\n2027-02-30 10:00,1\n",
         "row 4: '2027-02-30 10:00' is not a date"},
        {"time,name,value\n" FIRST ",x,\n", "row 2: 'x' has no value"},
        {"time,x\n,1\n", "row 2: it has no time"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const char *summary;
        ASSERT_FAILS(read_bytes(&summary, cases[i][0], strlen(cases[i][0])), WSAG_ERR_INVALID,
                     cases[i][1]);
    }
}

CU_TestInfo tests[] = {
    TEST(every_spelling_gives_the_same_samples),
    TEST(bad_rows_are_named),
    CU_TEST_INFO_NULL,
};
