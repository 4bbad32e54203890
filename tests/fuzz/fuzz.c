#include "tests/fuzz/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

apr_pool_t *fuzz_pool, *fuzz_lasting_pool;
static fuzz_target_fn *target;

void fuzz_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: broken: %s\n", file, line, apr_pvsprintf(fuzz_pool, format, arguments));
    va_end(arguments);
    abort();
}

void fuzz_require_ok(wsag_error_t *err, const char *file, int line)
{
    if (err)
        fuzz_fail(file, line, "%s", err->message);
}

void fuzz_require_text(const char *actual, const char *expected, const char *file, int line)
{
    if (!wsag_same(actual, expected))
        fuzz_fail(file, line, "got\n%s\nin place of\n%s", actual, expected);
}

bool fuzz_accepts(wsag_error_t *err, const char *file, int line)
{
    if (!err)
        return true;
    if (!*err->message || err->code == WSAG_OK || err->code == WSAG_ERR_SYSTEM)
        fuzz_fail(file, line, "refused as %s: '%s'", wsag_code_name(err->code), err->message);
    wsag_error_clear(err);
    return false;
}

const char *fuzz_take_line(const char **text)
{
    size_t size = strcspn(*text, "\n");
    const char *line = apr_pstrmemdup(fuzz_pool, *text, size);
    *text += size + ((*text)[size] == '\n');
    return line;
}

const wsag_schemas_t *fuzz_schemas(void)
{
    static const wsag_schemas_t *schemas;
    if (!schemas)
        REQUIRE_OK(wsag_schemas_load(&schemas, NULL, fuzz_lasting_pool));
    return schemas;
}

int LLVMFuzzerInitialize(WSAG_UNUSED int *argc, WSAG_UNUSED char ***argv)
{
    static const struct {
        const char *name;
        fuzz_target_fn *run;
    } targets[] = {
        {"amounts", fuzz_amounts},         {"dialects", fuzz_dialects},
        {"expressions", fuzz_expressions}, {"locations", fuzz_locations},
        {"others", fuzz_others},           {"proposals", fuzz_proposals},
        {"requests", fuzz_requests},       {"rules", fuzz_rules},
    };
    for (size_t i = 0; i < WSAG_COUNT(targets); i++) {
        if (wsag_same(getenv("WSAG_FUZZ"), targets[i].name))
            target = targets[i].run;
    }
    if (!target) {
        fputs("WSAG_FUZZ must name a target\n", stderr);
        exit(2);
    }
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true); /* one whose clocks change */
    wsag_base_init();
    fuzz_pool = wsag_pool_create(NULL);
    fuzz_lasting_pool = wsag_pool_create(NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target(apr_pstrmemdup(fuzz_pool, (const char *)data, size), size);
    apr_pool_clear(fuzz_pool);
    return 0;
}
