/* Usage: convert FILE
 * Times a document's conversion from bytes to bytes, beside a bare libxml2 parse. */
#include <stdio.h>

#include <libxml/parser.h>

#include "base/file.h"
#include "bench/rounds.h"
#include "dialects/dialects.h"

enum {
    ROUNDS = 7
};

typedef struct input_t {
    wsag_text_t *text;
    apr_pool_t *scratch_pool;
} input_t;

static wsag_error_t *parse(const void *work)
{
    const input_t *input = work;
    xmlFreeDoc(xmlReadMemory(input->text->data, (int)input->text->size, NULL, NULL, 0));
    return NULL;
}

static wsag_error_t *convert(const void *work)
{
    const input_t *input = work;
    wsag_conversion_t conversion;
    WSAG_TRY(wsag_dialect_read(&conversion, input->text->data, input->text->size, "document",
                               &(wsag_dialect_options_t){.from_elsewhere = true},
                               input->scratch_pool));
    wsag_dialect_write(&conversion, input->scratch_pool);
    apr_pool_clear(input->scratch_pool);
    return NULL;
}

static wsag_error_t *compare(const char *path, apr_pool_t *pool)
{
    input_t input = {.scratch_pool = wsag_pool_create(pool)};
    double parse_us = (double)WSAG_HOUR, convert_us = (double)WSAG_HOUR;
    WSAG_TRY(wsag_file_read(&input.text, path, WSAG_DIALECT_MAX_BYTES, pool));
    for (int round = 0; round < ROUNDS; round++) {
        /* The allocator tidies up after one task during the next, so each runs once untimed. */
        WSAG_TRY(convert(&input));
        WSAG_TRY(bench_improve(&convert_us, convert, &input));
        WSAG_TRY(parse(&input));
        WSAG_TRY(bench_improve(&parse_us, parse, &input));
    }
    printf("parse_us %.1f\nconvert_us %.1f\n", parse_us, convert_us);
    return NULL;
}

int main(int argc, char **argv)
{
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err =
        argc == 2 ? compare(argv[1], pool) : wsag_errorf(WSAG_ERR_INVALID, "usage: convert FILE");
    return bench_finish(err, pool);
}
