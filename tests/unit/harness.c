#include "tests/unit/harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <CUnit/Basic.h>
#include <libpq-fe.h>

apr_pool_t *test_pool;
static uint64_t random_state;

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

void test_assert_ok(wsag_error_t *err, const char *file, unsigned line)
{
    bool passed = !err;
    const char *message = err ? apr_pstrdup(test_pool, err->message) : "";
    wsag_error_clear(err);
    CU_assertImplementation(passed, line, message, file, "", CU_TRUE);
}

void test_assert_fails(wsag_error_t *err, wsag_code_t code, const char *words, const char *file,
                       unsigned line)
{
    const char *message =
        apr_psprintf(test_pool, "expected %s with '%s', got %s: %s", wsag_code_name(code), words,
                     wsag_code_name(err ? err->code : WSAG_OK), err ? err->message : "");
    bool passed = err && err->code == code && strstr(err->message, words);
    wsag_error_clear(err);
    CU_assertImplementation(passed, line, message, file, "", CU_FALSE);
}

void test_assert_text(const char *actual, const char *expected, const char *file, unsigned line)
{
    const char *message = apr_psprintf(test_pool, "expected '%s', got '%s'", expected, actual);
    CU_assertImplementation(wsag_same(actual, expected), line, message, file, "", CU_FALSE);
}

uint64_t test_setting(const char *name, uint64_t otherwise)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

void test_seed(uint64_t seed)
{
    random_state = seed;
}

uint64_t test_random(uint64_t bound)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint64_t)((unsigned __int128)random_state * bound >> 64);
}

int64_t test_between(int64_t least, int64_t most)
{
    return least + (int64_t)test_random((uint64_t)(most - least + 1));
}

const char *test_source_path(const char *relative)
{
    return apr_pstrcat(test_pool, setting("WSAG_SOURCE", "."), "/", relative, NULL);
}

const char *test_shared_path(const char *relative)
{
    const char *folder = setting("WSAG_SHARED", test_source_path("../shared"));
    if (access(folder, R_OK) == 0)
        return apr_pstrcat(test_pool, folder, "/", relative, NULL);
    printf("skipped: no reference material in %s\n", folder);
    CU_ASSERT_FALSE(wsag_same(getenv("CI"), "true"));
    return NULL;
}

static int remove_entry(const char *path, WSAG_UNUSED const struct stat *status,
                        WSAG_UNUSED int type, WSAG_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void)
{
    char *path = apr_pstrcat(test_pool, setting("TMPDIR", "/tmp"), "/wsag-test-XXXXXX", NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(path));
    wsag_pool_own(test_pool, path, remove_folder);
    return path;
}

bool test_on_postgresql(void)
{
    return getenv("WSAG_POSTGRES");
}

static void tell_server(void *sql)
{
    PGconn *server = PQconnectdb(getenv("WSAG_POSTGRES"));
    PGresult *result = PQexec(server, sql);
    ASSERT_TEXT(PQerrorMessage(server), "");
    PQclear(result);
    PQfinish(server);
}

const char *test_store_url(void)
{
    static int made;
    const char *server = getenv("WSAG_POSTGRES");
    if (!server)
        return apr_pstrcat(test_pool, "sqlite:", test_folder(), "/wsag.db", NULL);
    const char *name = apr_psprintf(test_pool, "unit_%d_%d", (int)getpid(), made++);
    tell_server(
        apr_psprintf(test_pool, "CREATE DATABASE %s TEMPLATE blank STRATEGY file_copy", name));
    wsag_pool_own(test_pool, apr_psprintf(test_pool, "DROP DATABASE %s (FORCE)", name),
                  tell_server);
    return apr_psprintf(test_pool, "%.*s/%s", (int)(strrchr(server, '/') - server), server, name);
}

static void set_up(void)
{
    test_pool = wsag_pool_create(NULL);
    test_seed(test_setting("WSAG_SEED", 1));
}

static void tear_down(void)
{
    apr_pool_destroy(test_pool);
}

int main(WSAG_UNUSED int argc, char **argv)
{
    CU_SuiteInfo suites[] = {{argv[0], NULL, NULL, set_up, tear_down, tests}, CU_SUITE_INFO_NULL};
    wsag_base_init();
    if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
