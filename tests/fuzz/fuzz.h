/* What the fuzz targets share. A target takes any bytes, and ends the process where the product
 * breaks one of its promises. docs/testing.md says how to run them. */
#ifndef WSAG_TESTS_FUZZ_H
#define WSAG_TESTS_FUZZ_H

#include "base/clock.h"
#include "base/xml.h"
#include "terms/schemas.h"

/** 2030-01-01T00:00:00Z, so that an input does the same on any day. */
#define FUZZ_NOW (INT64_C(1893456000) * WSAG_SECOND)

/** A NUL follows the `size` bytes, and nothing that may be read follows that. */
typedef void fuzz_target_fn(const char *input, size_t size);

fuzz_target_fn fuzz_amounts, fuzz_dialects, fuzz_expressions, fuzz_locations, fuzz_others,
    fuzz_proposals, fuzz_requests, fuzz_rules;

/** The first is cleared after each input, and the second never. */
extern apr_pool_t *fuzz_pool, *fuzz_lasting_pool;

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, "%s", #condition))
#define REQUIRE_OK(call) fuzz_require_ok(call, __FILE__, __LINE__)
#define REQUIRE_TEXT(actual, expected) fuzz_require_text(actual, expected, __FILE__, __LINE__)

/** Whether the call succeeds. A refusal must have a message, and must not blame the system. */
#define ACCEPTS(call) fuzz_accepts(call, __FILE__, __LINE__)

void fuzz_fail(const char *file, int line, const char *format, ...) WSAG_PRINTF(3, 4)
    __attribute__((noreturn));
void fuzz_require_ok(wsag_error_t *err, const char *file, int line);
void fuzz_require_text(const char *actual, const char *expected, const char *file, int line);
bool fuzz_accepts(wsag_error_t *err, const char *file, int line);

/** A copy of the first line of *text, which moves to the next. */
const char *fuzz_take_line(const char **text);

/** The built-in ones. */
const wsag_schemas_t *fuzz_schemas(void);

/** The files of templates/. */
extern const wsag_embedded_t wsag_stock_templates[];

/* libFuzzer's interface, which replay.c calls too. The variable WSAG_FUZZ names the target. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
