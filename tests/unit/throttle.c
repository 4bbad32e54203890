#include "tests/unit/harness.h"

#include "base/clock.h"
#include "http/throttle.h"

#define START (1000 * WSAG_DAY)

/* The model is a bucket that holds a minute, gains with time, and loses a share to each request. */
static void requests_are_let_through_as_by_a_bucket(void)
{
    wsag_throttle_t *throttle = wsag_throttle_create(test_pool);
    for (int64_t user = 1; user <= 50; user++) {
        int64_t rate = 1 + (int64_t)test_random(100), price = WSAG_MINUTE / rate;
        apr_time_t now = START, level = WSAG_MINUTE;
        for (int i = 0; i < 1000; i++) {
            apr_time_t passed = (apr_time_t)test_random(test_random(200) ? price : WSAG_HOUR);
            now += passed;
            level = WSAG_MIN(level + passed, WSAG_MINUTE);
            CU_ASSERT_EQUAL_FATAL(wsag_throttle_request(throttle, user, rate, now),
                                  WSAG_MAX(price - level, 0));
            level -= level >= price ? price : 0;
        }
    }
}

static void a_flood_of_names_neither_frees_nor_holds_up_another(void)
{
    wsag_throttle_t *throttle = wsag_throttle_create(test_pool);
    wsag_attempt_t held = {.name = "ann", .rate = 3, .now = START}, other = held;
    for (int i = 0; i < held.rate; i++)
        wsag_throttle_failure(throttle, &held, test_pool);
    for (int i = 0; i < 30000; i++) {
        other.name = apr_itoa(test_pool, i);
        CU_ASSERT_EQUAL_FATAL(wsag_throttle_failure(throttle, &other, test_pool), 0);
    }
    CU_ASSERT_EQUAL(wsag_throttle_login(throttle, &held, test_pool), WSAG_MINUTE / 3);
    held.now += WSAG_MINUTE / 3;
    CU_ASSERT_EQUAL(wsag_throttle_login(throttle, &held, test_pool), 0);
}

CU_TestInfo tests[] = {
    TEST(requests_are_let_through_as_by_a_bucket),
    TEST(a_flood_of_names_neither_frees_nor_holds_up_another),
    CU_TEST_INFO_NULL,
};
