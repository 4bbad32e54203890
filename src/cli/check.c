/* wsag check, which needs no site. */
#include "cli/documents.h"
#include "cli/output.h"
#include "terms/template.h"

static wsag_error_t *read_document(xmlDoc **document, wsag_cli_t *cli, const char *path,
                                   wsag_document_kind_t kind)
{
    wsag_dialect_options_t options = wsag_document_options(cli, kind);
    wsag_document_t read;
    if (kind == WSAG_OFFER_DOCUMENT) /* the placeholders are the template's */
        options.settings = NULL;
    WSAG_TRY(wsag_document_read(&read, cli, path, &options));
    *document = read.conversion.document;
    return wsag_xml_expect(xmlDocGetRootElement(*document), WSAG_NS_WSAG,
                           kind == WSAG_OFFER_DOCUMENT ? "AgreementOffer" : "Template");
}

/* *verdict is why the offer does not comply, or NULL. An error means that there is no verdict. */
static wsag_error_t *judge(wsag_error_t **verdict, wsag_cli_t *cli)
{
    xmlDoc *source, *offer;
    const wsag_schemas_t *schemas;
    const wsag_template_t *template;
    WSAG_TRY(read_document(&source, cli, cli->operands[0], WSAG_TEMPLATE_DOCUMENT));
    WSAG_TRY(read_document(&offer, cli, cli->operands[1], WSAG_OFFER_DOCUMENT));
    WSAG_TRY(wsag_schemas_load(&schemas, wsag_cli_option(cli, "schemas"), cli->pool));
    WSAG_TRY(wsag_template_compile(&template, source, schemas, cli->pool));
    *verdict = wsag_schemas_validate(schemas, xmlDocGetRootElement(offer), cli->pool);
    if (!*verdict)
        *verdict = wsag_template_check(template, offer, cli->pool);
    return NULL;
}

static wsag_error_t *check(wsag_cli_t *cli)
{
    wsag_error_t *verdict = NULL;
    WSAG_TRY(wsag_cli_bad_input(cli, judge(&verdict, cli)));
    if (cli->json)
        wsag_output_json(
            stdout, json_pack("{sb so}", "compliant", !verdict, "reasons",
                              wsag_output_json_lines(verdict ? verdict->message : "", cli->pool)));
    else
        wsag_output_lines(stdout, "", "", verdict ? verdict->message : "compliant", cli->pool);
    cli->status = verdict ? WSAG_EXIT_NO : WSAG_EXIT_OK;
    wsag_error_clear(verdict);
    return NULL;
}

static const wsag_option_t options[] = {
    {"schemas", 0, "FOLDER", "also use each *.xsd here, such as SITE/schemas"},
    WSAG_PLACEHOLDER_OPTION,
    WSAG_DIALECT_OPTIONS,
    {0},
};

const wsag_subcommand_t wsag_check_commands[] = {
    {.name = "check",
     .operands = "TEMPLATE OFFER",
     .summary = "Judge an offer against a template, without a site",
     .details =
         "Exits with 0 if the offer complies, with 1 and the reasons if it does not, and with\n"
         "2 if a file cannot be read or the template is broken. Capacity is not checked.",
     .options = options,
     .run = check,
     .offline = true},
    {0},
};
