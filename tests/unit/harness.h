/* What the CUnit suites share. A suite defines `tests`, and the harness supplies main(). */
#ifndef WSAG_TESTS_HARNESS_H
#define WSAG_TESTS_HARNESS_H

#include <CUnit/CUnit.h>

#include "base/base.h"

/** Ends with CU_TEST_INFO_NULL. */
extern CU_TestInfo tests[];

// clang-format off
#define TEST(function) {#function, function}
// clang-format on

/** Cleared after each test. */
extern apr_pool_t *test_pool;

/** End the test, showing the message, unless the call succeeds. */
#define ASSERT_OK(call) test_assert_ok(call, __FILE__, __LINE__)

/** The call fails with `code` and a message that contains `words`. */
#define ASSERT_FAILS(call, code, words) test_assert_fails(call, code, words, __FILE__, __LINE__)

#define ASSERT_TEXT(actual, expected) test_assert_text(actual, expected, __FILE__, __LINE__)

void test_assert_ok(wsag_error_t *err, const char *file, unsigned line);
void test_assert_fails(wsag_error_t *err, wsag_code_t code, const char *words, const char *file,
                       unsigned line);
void test_assert_text(const char *actual, const char *expected, const char *file, unsigned line);

/** A number in [0, bound). Each test starts from the same seed: WSAG_SEED, or 1. */
uint64_t test_random(uint64_t bound);
int64_t test_between(int64_t least, int64_t most);
void test_seed(uint64_t seed);

/** The number in that variable of the environment. */
uint64_t test_setting(const char *name, uint64_t otherwise);

/** The path of a file of the source tree. */
const char *test_source_path(const char *relative);

/** The path of a file of the reference material (WSAG_SHARED, or ../shared beside the source).
 * Where that is absent: NULL after a message, and a failure as well if CI is "true". */
const char *test_shared_path(const char *relative);

/** A new, empty folder that is removed after the test. */
const char *test_folder(void);

/** Whether stores are made on the server WSAG_POSTGRES, which scripts/test prepares. */
bool test_on_postgresql(void);

/** The URL of a new store that is removed after the test. */
const char *test_store_url(void);

#endif
