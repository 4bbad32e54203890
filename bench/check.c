/* Usage: check TEMPLATE OFFER
 * Times the judgement of a compliant offer, its parse and validation included, beside a bare
 * libxml2 parse of the same bytes. */
#include <stdio.h>
#include <stdlib.h>

#include <libxml/parser.h>

#include "base/file.h"
#include "bench/rounds.h"
#include "terms/template.h"

enum {
    ROUNDS = 40
};

typedef struct work_t {
    const wsag_schemas_t *schemas;
    const wsag_template_t *template;
    wsag_text_t *offer;
    apr_pool_t *scratch_pool;
} work_t;

static wsag_error_t *parse(const void *given)
{
    const work_t *work = given;
    xmlFreeDoc(xmlReadMemory(work->offer->data, (int)work->offer->size, NULL, NULL, 0));
    return NULL;
}

static wsag_error_t *check(const void *given)
{
    const work_t *work = given;
    apr_pool_t *pool = work->scratch_pool;
    xmlDoc *offer;
    WSAG_TRY(wsag_xml_parse(&offer, work->offer->data, work->offer->size, "offer", pool));
    WSAG_TRY(wsag_schemas_validate(work->schemas, xmlDocGetRootElement(offer), pool));
    WSAG_TRY(wsag_template_check(work->template, offer, pool));
    apr_pool_clear(pool);
    return NULL;
}

static wsag_error_t *run(const char *template_path, const char *offer_path, apr_pool_t *pool)
{
    work_t work = {.scratch_pool = wsag_pool_create(pool)};
    xmlDoc *template;
    WSAG_TRY(wsag_schemas_load(&work.schemas, NULL, pool));
    WSAG_TRY(wsag_xml_read_file(&template, template_path, pool));
    WSAG_TRY(wsag_template_compile(&work.template, template, work.schemas, pool));
    WSAG_TRY(wsag_file_read(&work.offer, offer_path, WSAG_XML_MAX_BYTES, pool));
    double parse_us = (double)WSAG_HOUR, check_us = (double)WSAG_HOUR;
    for (int round = 0; round < ROUNDS; round++) {
        WSAG_TRY(bench_improve(&check_us, check, &work));
        WSAG_TRY(bench_improve(&parse_us, parse, &work));
    }
    printf("parse_us %.1f\ncheck_us %.1f\n", parse_us, check_us);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: check TEMPLATE OFFER\n", stderr);
        return 2;
    }
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = run(argv[1], argv[2], pool);
    return bench_finish(err, pool);
}
