/* wsag usage and wsag glue. */
#include "base/grid.h"
#include "base/xml.h"
#include "cli/output.h"
#include "client/wsag_grid.h"

#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

static wsag_error_t *refuse_json(wsag_cli_t *cli)
{
    return cli->json ? wsag_cli_bad_option(cli, "json",
                                           wsag_errorf(WSAG_ERR_INVALID, "the standard is in XML"))
                     : NULL;
}

static void print(const char *text, apr_pool_t *scratch_pool)
{
    wsag_output_bytes(stdout, text, strlen(text), scratch_pool);
}

static wsag_error_t *print_records(const wsag_record_t *page, apr_pool_t *scratch_pool)
{
    const char *xml = wsag_record_text(page, "xml");
    wsag_text_t *text = wsag_text_make(strlen(xml), scratch_pool);
    xmlDoc *document;
    WSAG_TRY(wsag_xml_parse(&document, xml, strlen(xml), "reply", scratch_pool));
    WSAG_XML_EACH_CHILD (record, xmlDocGetRootElement(document)) {
        wsag_xml_write(text, record);
        wsag_text_add(text, "\n");
    }
    print(text->data, scratch_pool);
    return NULL;
}

/* After an error the document is left unclosed, so that nothing takes it for the whole period. */
static wsag_error_t *usage(wsag_cli_t *cli)
{
    wsag_usage_options_t options = {cli->operands[0], .owner = wsag_cli_option(cli, "owner")};
    WSAG_TRY(refuse_json(cli));
    WSAG_TRY(wsag_cli_past(&options.from, cli, "from"));
    WSAG_TRY(wsag_cli_past(&options.until, cli, "until"));
    apr_pool_t *iterpool = wsag_pool_create(cli->pool);
    do {
        apr_pool_clear(iterpool);
        wsag_record_t **page = wsag_cli_record(iterpool);
        WSAG_TRY(wsag_client_usage_records(page, cli->client, &options));
        if (!options.cursor)
            fputs(DECLARATION, stdout);
        if (!options.cursor && !options.agreement)
            puts("<ur:UsageRecords xmlns:ur=\"" WSAG_NS_USAGE "\">");
        WSAG_TRY(print_records(*page, iterpool));
        options.cursor = wsag_record_number(*page, "next_cursor", 0);
    } while (options.cursor);
    if (!options.agreement)
        puts("</ur:UsageRecords>");
    return NULL;
}

static wsag_error_t *glue(wsag_cli_t *cli)
{
    wsag_record_t **description = wsag_cli_record(cli->pool);
    WSAG_TRY(refuse_json(cli));
    WSAG_TRY(wsag_client_glue(description, cli->client));
    print(apr_pstrcat(cli->pool, DECLARATION, wsag_record_text(*description, "xml"), "\n", NULL),
          cli->pool);
    return NULL;
}

static const wsag_option_t usage_options[] = {
    {"from", 0, "TIME", "only jobs that ended then or later"},
    {"until", 0, "TIME", "only jobs that ended before then"},
    {"owner", 0, "USER", "only this user's; an administrator gets everyone's by default"},
    {0},
};

const wsag_subcommand_t wsag_grid_commands[] = {
    {.name = "usage",
     .operands = "[AGREEMENT]",
     .summary = "Print the OGF Usage Record of a job that has ended, or of many",
     .details = "Periods that follow one another hold each job once.\n\n"
                "  wsag usage --from 2027-01-01 --until 2027-02-01 >january.xml",
     .options = usage_options,
     .run = usage},
    {.name = "glue", .operands = "", .summary = "Describe the site in GLUE 2.0", .run = glue},
    {0},
};
