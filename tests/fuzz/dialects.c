/* What `wsag convert` takes: other software's templates and agreements, and job files in JSDL or
 * RSL. Converting the result again must change nothing. */
#include "dialects/job.h"
#include "terms/contract.h"
#include "terms/template.h"
#include "tests/fuzz/fuzz.h"

static void convert_job(const char *input, size_t size)
{
    wsag_job_file_t file, again;
    apr_array_header_t *uploads;
    if (!ACCEPTS(wsag_job_file_read(&file, input, size, "job", fuzz_pool)))
        return;
    REQUIRE(file.jobs->nelts >= 1 && file.jobs->nelts <= WSAG_MOST_SWEPT_JOBS);
    const wsag_text_t *text = wsag_job_file_write(&file, fuzz_pool);
    if (text->size <= WSAG_XML_MAX_BYTES) {
        REQUIRE_OK(wsag_job_file_read(&again, text->data, text->size, "again", fuzz_pool));
        REQUIRE_TEXT(wsag_job_file_write(&again, fuzz_pool)->data, text->data);
    }
    xmlNode *first = APR_ARRAY_IDX(file.jobs, 0, wsag_described_job_t).definition;
    ACCEPTS(wsag_job_take_uploads(&uploads, first, fuzz_pool));
}

static wsag_error_t *compile(xmlDoc *document)
{
    const wsag_rules_t *rules;
    const wsag_template_t *template;
    WSAG_TRY(wsag_rules_compile(&rules, document, fuzz_pool));
    return wsag_xml_is(xmlDocGetRootElement(document), WSAG_NS_WSAG, "Template")
               ? wsag_template_compile(&template, document, fuzz_schemas(), fuzz_pool)
               : NULL;
}

/* False if it is refused. */
static bool convert_document(const char *input, size_t size, const wsag_dialect_options_t *options)
{
    wsag_conversion_t conversion, again;
    if (!ACCEPTS(wsag_dialect_read(&conversion, input, size, "document", options, fuzz_pool)))
        return false;
    WSAG_EACH (wsag_remark_t, remark, conversion.remarks)
        REQUIRE(*remark->text && wsag_is_utf8(remark->text) && !strchr(remark->text, '\n'));
    const wsag_text_t *text = wsag_dialect_write(&conversion, fuzz_pool);
    if (!ACCEPTS(wsag_schemas_validate(fuzz_schemas(), xmlDocGetRootElement(conversion.document),
                                       fuzz_pool)))
        return true;
    ACCEPTS(wsag_dialect_blame(compile(conversion.document), &conversion, fuzz_pool));
    REQUIRE_OK(wsag_dialect_read(&again, text->data, text->size, "again", NULL, fuzz_pool));
    if (again.changed)
        REQUIRE_TEXT(wsag_dialect_write(&again, fuzz_pool)->data, text->data);
    return true;
}

void fuzz_dialects(const char *input, size_t size)
{
    static const wsag_dialect_options_t none = {.from_elsewhere = true};
    static const wsag_dialect_options_t all = {.from_elsewhere = true,
                                               .zone = "Europe/Madrid",
                                               .currency = "EUR",
                                               .percent_of = "100",
                                               .interval = "monthly",
                                               .reward_cap = "50"};
    if (wsag_is_job_file(input, size, fuzz_pool))
        convert_job(input, size);
    else if (!convert_document(input, size, &none))
        convert_document(input, size, &all);
}
