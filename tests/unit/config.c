#include "tests/unit/harness.h"

#include "base/config.h"
#include "base/file.h"
#include "base/size.h"

#define KIBIBYTE INT64_C(1024)
#define MEBIBYTE (1024 * KIBIBYTE)
#define GIBIBYTE (1024 * MEBIBYTE)

static wsag_config_t *parse(const char *text)
{
    wsag_config_t *config;
    ASSERT_OK(wsag_config_parse(&config, text, "conf", test_pool));
    return config;
}

static void counts_stay_in_their_range(void)
{
    static const char *const bad[] = {"", "x", "1.5", "0x10", "1e3", "-6", "11", "1 0"};
    int64_t count;
    ASSERT_OK(wsag_count_parse(&count, "-5", -5, 10));
    CU_ASSERT_EQUAL(count, -5);
    ASSERT_OK(wsag_count_parse(&count, " 010 ", -5, 10));
    CU_ASSERT_EQUAL(count, 10);
    for (size_t i = 0; i < WSAG_COUNT(bad); i++)
        ASSERT_FAILS(wsag_count_parse(&count, bad[i], -5, 10), WSAG_ERR_INVALID, "from -5 to 10");
    ASSERT_FAILS(wsag_count_parse(&count, "9223372036854775808", 0, INT64_MAX), WSAG_ERR_INVALID,
                 "whole number");
}

static void sizes_are_read_as_people_type_them(void)
{
    static const struct {
        const char *text;
        int64_t bytes;
    } cases[] = {
        {"100B", 100},
        {"64kb", 64 * KIBIBYTE},
        {"512M", 512 * MEBIBYTE},
        {"1.5 GiB", 1536 * MEBIBYTE},
        {".25g", 256 * MEBIBYTE},
        {"\t2 T \r", 2048 * GIBIBYTE},
        {"1.125K", 1152},
        {"0.1K", 102},
        {"1023P", 1023 * GIBIBYTE * MEBIBYTE},
    };
    static const char *const bad[] = {"",     "512", "G",     "0M",  "-1G",   "0.5B",  "1,5G",
                                      "1e3K", "2X",  "1GiBs", "1BB", "1024P", "1.2.3M"};
    int64_t bytes;
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        ASSERT_OK(wsag_size_parse(&bytes, cases[i].text));
        CU_ASSERT_EQUAL(bytes, cases[i].bytes);
    }
    for (size_t i = 0; i < WSAG_COUNT(bad); i++)
        ASSERT_FAILS(wsag_size_parse(&bytes, bad[i]), WSAG_ERR_INVALID, "not a size");
}

static void a_fraction_that_is_whole_bytes_is_exact(void)
{
    for (int part = 1; part < 1024; part++) {
        int64_t bytes;
        const char *text = apr_psprintf(test_pool, "3.%010ldM", part * 9765625L); /* part / 1024 */
        ASSERT_OK(wsag_size_parse(&bytes, text));
        CU_ASSERT_EQUAL(bytes, 3 * MEBIBYTE + part * KIBIBYTE);
    }
}

static void a_formatted_size_reads_back_within_its_rounding(void)
{
    ASSERT_TEXT(wsag_size_format(0, test_pool), "0B");
    ASSERT_TEXT(wsag_size_format(1023, test_pool), "1023B");
    ASSERT_TEXT(wsag_size_format(1536 * MEBIBYTE, test_pool), "1.5G");
    ASSERT_TEXT(wsag_size_format(GIBIBYTE - 1, test_pool), "1G");
    ASSERT_TEXT(wsag_size_format(INT64_MAX, test_pool), "8192P");
    for (int i = 0; i < 2000; i++) {
        int64_t bytes = 1 + (int64_t)test_random(UINT64_C(1) << test_random(60)), read;
        ASSERT_OK(wsag_size_parse(&read, wsag_size_format(bytes, test_pool)));
        CU_ASSERT(WSAG_MAX(read - bytes, bytes - read) <= bytes / 20 + 1);
    }
}

static void the_defaults_are_safe(void)
{
    const wsag_config_t *config = parse("");
    ASSERT_TEXT(config->listen, "127.0.0.1");
    ASSERT_TEXT(wsag_config_address(config, test_pool), "https://localhost:8443");
    CU_ASSERT_FALSE(config->network);
    CU_ASSERT_PTR_NULL(config->confirm_program);
    CU_ASSERT_EQUAL(config->shared_paths->nelts + config->callback_prefixes->nelts, 0);
    CU_ASSERT_EQUAL(config->output_limit, 64 * MEBIBYTE);
}

static void a_file_reads_the_same_however_it_was_saved(void)
{
    static const char *const texts[] = {
        "[server]\nhost=::1\nport=99\n[jobs]\nnetwork=yes\nshare=/a\nshare=/b c\n"
        "default_time=90s\n[accounts]\nalice=al\n",
        "\xEF\xBB\xBF# note\r\n[ Server ]\r\n  HOST = ::1 \r\n\tport: 99 ; why\r\n\r\n[JOBS]\r\n"
        "  Network = On\r\n  share = /a\r\n  share = /b c\r\n default_time = 1m30s\r\n"
        "[Accounts]\r\nalice = al",
        "# note\r[server] # why\rhost=::1\t# why\rport=99\r\r[jobs]\rnetwork=yes # why\rshare=/a\r"
        "share=/b c\rdefault_time=90s\r[accounts]\ralice=al\r",
    };
    for (size_t i = 0; i < WSAG_COUNT(texts); i++) {
        const wsag_config_t *config = parse(texts[i]);
        ASSERT_TEXT(wsag_config_address(config, test_pool), "https://[::1]:99");
        CU_ASSERT(config->network);
        ASSERT_TEXT(apr_array_pstrcat(test_pool, config->shared_paths, '|'), "/a|/b c");
        CU_ASSERT_EQUAL(config->default_wall_time, 90 * WSAG_SECOND);
        ASSERT_TEXT(apr_table_get(config->accounts, "alice"), "al");
    }
}

static void a_mistake_is_named_with_its_line(void)
{
    static const char *const cases[][2] = {
        {"[server]\n\nprot = 1", "conf:3: there is no key 'prot' in section [server]"},
        {"[server]\r\n\r\nprot = 1", "conf:3: there is no key"},
        {"[resource]\ngpus = 2", "conf:2: there is no section [resource]"},
        {"[limits]\nlenght = 1d", "conf:2: lenght: only length, lead and quota take a time"},
        {"port = 1", "conf:1: there is no key 'port'"},
        {"[server]\nport = 65536\nnonsense", "conf:2: port: '65536' is not a whole number"},
        {"[server]\nnonsense\nport = 0", "conf:2: expected [section] or key = value"},
        {"[server\nport = 1", "conf:1: expected [section]"},
        {"[server]\nport =", "conf:2: 'port' has no value"},
        {"[server]\nport = 1\nPort = 2", "conf:3: 'Port' was already set on line 2"},
        {"[server]\nidle_timeout = 5ms", "conf:2: idle_timeout: '5ms' is less than a second"},
        {"[capacity]\nmemory = 512", "conf:2: memory: '512' is not a size"},
        {"[jobs]\nnetwork = maybe", "conf:2: network: 'maybe' is neither yes nor no"},
        {"[accounts]\na = x\na = y", "conf:3: 'a' has an account already"},
    };
    wsag_config_t *config;
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        ASSERT_FAILS(wsag_config_parse(&config, cases[i][0], "conf", test_pool), WSAG_ERR_INVALID,
                     cases[i][1]);
}

static void a_long_line_is_never_cut_short(void)
{
    for (size_t size = 1; size < 400; size++) {
        const char *value = memset(apr_pcalloc(test_pool, size + 1), 'x', size);
        const char *text = apr_psprintf(test_pool, "#%s\n[server]\nhost = %s\n", value, value);
        wsag_config_t *config;
        wsag_error_t *err = wsag_config_parse(&config, text, "conf", test_pool);
        if (err && size > 150)
            ASSERT_FAILS(err, WSAG_ERR_LIMIT, "conf:3: the line is longer");
        else {
            ASSERT_OK(err);
            ASSERT_TEXT(config->host, value);
        }
    }
}

static void a_site_is_read_from_its_folder(void)
{
    static const char plain[] = "[capacity]\ncpus = 8\nmemory = 1G\nstorage = 1G\n",
                      wide[] = "[\0c\0";
    const char *site = test_folder();
    const char *path = apr_pstrcat(test_pool, site, "/" WSAG_FILE_CONFIG, NULL);
    wsag_config_t *config;
    ASSERT_FAILS(wsag_config_read(&config, site, test_pool), WSAG_ERR_SYSTEM, "wsagd init");
    ASSERT_OK(wsag_file_write(path, wide, sizeof wide - 1, 0600, test_pool));
    ASSERT_FAILS(wsag_config_read(&config, site, test_pool), WSAG_ERR_INVALID, "not text");
    ASSERT_OK(wsag_file_write(path, "\n", 1, 0600, test_pool));
    ASSERT_FAILS(wsag_config_read(&config, site, test_pool), WSAG_ERR_INVALID, "has no 'cpus'");
    ASSERT_OK(wsag_file_write(path, plain, strlen("[capacity]\ncpus = 8\n"), 0600, test_pool));
    ASSERT_FAILS(wsag_config_read(&config, site, test_pool), WSAG_ERR_INVALID, "has no 'memory'");
    ASSERT_OK(wsag_file_write(path, plain, sizeof plain - 1, 0600, test_pool));
    ASSERT_OK(wsag_config_read(&config, site, test_pool));
    CU_ASSERT_EQUAL(config->cpus, 8);
}

CU_TestInfo tests[] = {
    TEST(counts_stay_in_their_range),
    TEST(sizes_are_read_as_people_type_them),
    TEST(a_fraction_that_is_whole_bytes_is_exact),
    TEST(a_formatted_size_reads_back_within_its_rounding),
    TEST(the_defaults_are_safe),
    TEST(a_file_reads_the_same_however_it_was_saved),
    TEST(a_mistake_is_named_with_its_line),
    TEST(a_long_line_is_never_cut_short),
    TEST(a_site_is_read_from_its_folder),
    CU_TEST_INFO_NULL,
};
