/* Reading documents; wsag convert and wsag agreement import. */
#include "cli/documents.h"

#include "base/file.h"
#include "cli/output.h"
#include "dialects/job.h"
#include "terms/contract.h"
#include "terms/factory/placeholders.h"
#include "terms/template.h"

static const char *const remark_kinds[] = {[WSAG_REMARK_REPAIR] = "repaired",
                                           [WSAG_REMARK_NOT_MONITORED] = "not monitored",
                                           [WSAG_REMARK_NOTICE] = "note"};

static const char *stated(const wsag_cli_t *cli, const char *name)
{
    const char *value = wsag_cli_option(cli, name);
    return value ? wsag_trim(value, cli->pool) : NULL;
}

wsag_dialect_options_t wsag_document_options(const wsag_cli_t *cli, wsag_document_kind_t kind)
{
    return (wsag_dialect_options_t){.kind = kind,
                                    .settings = wsag_cli_values(cli, "set"),
                                    .zone = stated(cli, "zone"),
                                    .expires = stated(cli, "expires"),
                                    .currency = stated(cli, "currency"),
                                    .percent_of = stated(cli, "percent-of"),
                                    .interval = stated(cli, "interval"),
                                    .reward_cap = stated(cli, "reward-cap")};
}

/* In one write, since there may be tens of thousands. */
void wsag_remarks_report(const wsag_cli_t *cli, const apr_array_header_t *remarks, const char *path)
{
    wsag_text_t *lines = wsag_text_make(100 * (size_t)remarks->nelts, cli->pool);
    path = wsag_printable(path, SIZE_MAX, cli->pool);
    for (int i = 0; i < remarks->nelts && !cli->json; i++) {
        const wsag_remark_t *remark = &APR_ARRAY_IDX(remarks, i, wsag_remark_t);
        wsag_text_addf(lines, "%s:%ld: %s: %s\n", path, remark->line, remark_kinds[remark->kind],
                       remark->text);
    }
    fwrite(lines->data, 1, lines->size, stderr);
}

json_t *wsag_remarks_as_json(const apr_array_header_t *remarks)
{
    json_t *list = json_array();
    for (int i = 0; i < remarks->nelts; i++) {
        const wsag_remark_t *remark = &APR_ARRAY_IDX(remarks, i, wsag_remark_t);
        json_array_append_new(list,
                              json_pack("{sI ss ss}", "line", (json_int_t)remark->line, "kind",
                                        remark_kinds[remark->kind], "text", remark->text));
    }
    return list;
}

static wsag_error_t *interpret(wsag_document_t *document, wsag_cli_t *cli, const char *path,
                               const wsag_dialect_options_t *options)
{
    wsag_conversion_t *conversion = &document->conversion;
    WSAG_TRY(wsag_dialect_read(conversion, document->text->data, document->text->size, path,
                               options, cli->pool));
    wsag_remarks_report(cli, conversion->remarks, path);
    if (conversion->changed)
        document->text = wsag_dialect_write(conversion, cli->pool);
    return NULL;
}

wsag_error_t *wsag_document_read(wsag_document_t *document, wsag_cli_t *cli, const char *path,
                                 const wsag_dialect_options_t *options)
{
    WSAG_TRY(wsag_cli_read(&document->text, cli, path));
    return wsag_cli_bad_input(cli, interpret(document, cli, path, options));
}

static wsag_error_t *compile_as_a_site(xmlDoc *document, const wsag_schemas_t *schemas,
                                       apr_pool_t *pool)
{
    const wsag_template_t *template;
    const wsag_rules_t *rules;
    WSAG_TRY(wsag_rules_compile(&rules, document, pool));
    return wsag_xml_is(xmlDocGetRootElement(document), WSAG_NS_WSAG, "Template")
               ? wsag_template_compile(&template, document, schemas, pool)
               : NULL;
}

/* Whether the bytes can be printed as they are. */
static bool is_plain_utf8(const wsag_text_t *text)
{
    return strlen(text->data) == text->size && strncmp(text->data, "\xef\xbb\xbf", 3) != 0 &&
           xmlCheckUTF8(BAD_CAST text->data);
}

static void print_conversion(const wsag_cli_t *cli, const wsag_document_t *document,
                             const wsag_error_t *objection)
{
    const wsag_conversion_t *conversion = &document->conversion;
    const wsag_text_t *text =
        is_plain_utf8(document->text) ? document->text : wsag_dialect_write(conversion, cli->pool);
    if (cli->json) {
        wsag_output_json(
            stdout,
            json_pack("{ss sb so ss? ss}", "dialect", conversion->dialect, "changed",
                      conversion->changed, "remarks", wsag_remarks_as_json(conversion->remarks),
                      "objection",
                      objection ? wsag_printable(objection->message, SIZE_MAX, cli->pool) : NULL,
                      "xml", text->data));
        return;
    }
    if (objection)
        wsag_output_lines(stderr, "wsag: it is valid, but a site would refuse it: ", "  ",
                          objection->message, cli->pool);
    wsag_output_bytes(stdout, text->data, text->size, cli->pool);
}

static wsag_error_t *convert_job(wsag_document_t *document, wsag_cli_t *cli, const char *path)
{
    wsag_job_file_t file;
    const wsag_text_t *given = document->text;
    WSAG_TRY(wsag_job_file_read(&file, given->data, given->size, path, cli->pool));
    wsag_remarks_report(cli, file.remarks, path);
    wsag_conversion_t *conversion = &document->conversion;
    document->text = wsag_job_file_write(&file, cli->pool);
    *conversion = (wsag_conversion_t){.document = wsag_job_file_document(&file, cli->pool),
                                      .dialect = file.dialect,
                                      .changed = !wsag_same(given->data, document->text->data),
                                      .remarks = file.remarks};
    return NULL;
}

static wsag_error_t *convert_file(wsag_cli_t *cli)
{
    static const char *const kinds[] = {"", "template", "offer"};
    const char *as = stated(cli, "as");
    int kind = as ? wsag_name_index(as, kinds, WSAG_COUNT(kinds)) : WSAG_ANY_DOCUMENT;
    if (kind < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "--as: give template or offer");
    wsag_dialect_options_t options = wsag_document_options(cli, (wsag_document_kind_t)kind);
    options.from_elsewhere = true;
    wsag_document_t document = {0};
    const wsag_schemas_t *schemas;
    const char *path = cli->operands[0];
    WSAG_TRY(wsag_file_read(&document.text, wsag_same(path, "-") ? "/dev/stdin" : path,
                            WSAG_DIALECT_MAX_BYTES, cli->pool));
    bool is_job = wsag_is_job_file(document.text->data, document.text->size, cli->pool);
    WSAG_TRY(is_job ? convert_job(&document, cli, path)
                    : interpret(&document, cli, path, &options));
    WSAG_TRY(wsag_schemas_load(&schemas, wsag_cli_option(cli, "schemas"), cli->pool));
    xmlDoc *converted = document.conversion.document;
    WSAG_TRY(wsag_placeholders_blame(
        wsag_schemas_validate(schemas, xmlDocGetRootElement(converted), cli->pool), converted,
        cli->pool));
    wsag_error_t *objection = is_job ? NULL : compile_as_a_site(converted, schemas, cli->pool);
    print_conversion(cli, &document, objection);
    wsag_error_clear(objection);
    return NULL;
}

static wsag_error_t *convert(wsag_cli_t *cli)
{
    return wsag_cli_bad_input(cli, convert_file(cli));
}

static wsag_error_t *import(wsag_cli_t *cli)
{
    const char *owner = stated(cli, "owner"), *path = cli->operands[0];
    if (!owner)
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "give the user who is the consumer, with --owner"));
    wsag_dialect_options_t options = wsag_document_options(cli, WSAG_OFFER_DOCUMENT);
    options.from_elsewhere = true;
    wsag_document_t document;
    wsag_record_t **imported = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_document_read(&document, cli, path, &options));
    WSAG_TRY(wsag_dialect_blame(wsag_client_import(imported, cli->client, owner,
                                                   document.text->data, document.text->size, path),
                                &document.conversion, cli->pool));
    const char *id = wsag_record_text(*imported, "id");
    if (cli->json)
        wsag_output_json(stdout, json_pack("{ss so}", "id", id, "remarks",
                                           wsag_remarks_as_json(document.conversion.remarks)));
    else
        wsag_output_line("%s", id);
    return NULL;
}

static const wsag_option_t convert_options[] = {
    {"as", 0, "KIND", "template or offer, for a dialect that has one root element for both"},
    WSAG_PLACEHOLDER_OPTION,
    WSAG_DIALECT_OPTIONS,
    {"schemas", 0, "FOLDER", "also use each *.xsd here, such as SITE/schemas"},
    {0},
};

static const wsag_option_t import_options[] = {
    {"owner", 0, "USER", "the consumer, who is paid its penalties and charged its price"},
    WSAG_PLACEHOLDER_OPTION,
    WSAG_DIALECT_OPTIONS,
    {0},
};

const wsag_subcommand_t wsag_document_commands[] = {
    {.name = "convert",
     .operands = "FILE",
     .summary = "Print the standard form of a document, without a site",
     .details =
         "Reads the WSAG4J, Atos, ISA, SPECS and Cloud4SOA dialects. Each repair goes to standard\n"
         "error with its line. Exits with 2 where money or time would be a guess; the options\n"
         "state what the document does not. Reads JSDL and RSL job files too.",
     .options = convert_options,
     .run = convert,
     .offline = true},
    {.name = "agreement import",
     .operands = "FILE",
     .summary = "Take over an agreement that was made elsewhere",
     .details = "Prints its id, which is the same each time. It needs no template, and may be in\n"
                "any dialect that 'wsag convert' reads. For administrators.",
     .options = import_options,
     .run = import},
    {0},
};
