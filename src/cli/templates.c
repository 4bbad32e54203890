/* wsag template. */
#include "cli/documents.h"
#include "cli/table.h"

static wsag_error_t *add_template(wsag_cli_t *cli)
{
    const char *path = cli->operands[0];
    wsag_dialect_options_t options = wsag_document_options(cli, WSAG_TEMPLATE_DOCUMENT);
    wsag_document_t document;
    wsag_record_t **added = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_document_read(&document, cli, path, &options));
    WSAG_TRY(wsag_dialect_blame(wsag_client_add_template(added, cli->client, document.text->data,
                                                         document.text->size, path),
                                &document.conversion, cli->pool));
    if (cli->json)
        wsag_output_record(*added);
    else
        wsag_output_line("%s, version %s: %s", wsag_record_text(*added, "name"),
                         wsag_format_plain(*added, "version", cli->pool),
                         wsag_record_number(*added, "changed", true) ? "added" : "unchanged");
    return NULL;
}

static wsag_error_t *list_templates(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NAME", "name", wsag_format_plain},
        {"VERSION", "version", wsag_format_plain},
        {"TEMPLATE-ID", "template_id", wsag_format_plain},
        {"ADDED", "added", wsag_format_time},
        {"BY", "added_by", wsag_format_plain},
        {"RETIRED", "retired", wsag_format_time},
        {0},
    };
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_list_templates(list, cli->client, wsag_cli_option(cli, "all")));
    wsag_table_print(cli, columns, *list, "templates");
    return NULL;
}

static void print_template(const wsag_cli_t *cli, const wsag_record_t *found)
{
    const char *xml = apr_pstrcat(cli->pool, wsag_record_text(found, "xml"), "\n", NULL);
    if (cli->json)
        wsag_output_record(found);
    else
        wsag_output_bytes(stdout, xml, strlen(xml), cli->pool);
}

static wsag_error_t *show_template(wsag_cli_t *cli)
{
    int64_t version;
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_count(&version, cli, "version", INT32_MAX));
    WSAG_TRY(wsag_client_get_template(found, cli->client, cli->operands[0], (int)version));
    print_template(cli, *found);
    return NULL;
}

static wsag_error_t *make_template(wsag_cli_t *cli)
{
    wsag_record_t **made = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_make_template(made, cli->client, cli->operands[0], cli->operands + 1));
    print_template(cli, *made);
    return NULL;
}

static wsag_error_t *retire_template(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_retire_template(cli->client, cli->operands[0]));
    wsag_output_done(cli, "retired", cli->operands[0]);
    return NULL;
}

static const wsag_option_t add_options[] = {
    WSAG_PLACEHOLDER_OPTION,
    WSAG_DIALECT_OPTIONS,
    {0},
};

static const wsag_option_t list_options[] = {
    {"all", 'a', NULL, "include earlier and retired versions"},
    {0},
};

static const wsag_option_t show_options[] = {
    {"version", 0, "N", "this version (default: the latest)"},
    {0},
};

const wsag_subcommand_t wsag_template_commands[] = {
    {.name = "template add",
     .operands = "FILE",
     .summary = "Publish a template as the next version of its name",
     .details = "Agreements keep the version that they were made under.",
     .options = add_options,
     .run = add_template},
    {.name = "template list",
     .operands = "",
     .summary = "List the templates on offer",
     .options = list_options,
     .run = list_templates},
    {.name = "template show",
     .operands = "NAME",
     .summary = "Print a template's XML",
     .options = show_options,
     .run = show_template},
    {.name = "template make",
     .operands = "NAME [ITEM=VALUE]...",
     .summary = "Print a template narrowed to your limits and to what is free",
     .details = "Each ITEM=VALUE sets what the template's Item of that name selects.\n\n"
                "  wsag template make reservation cpus=16 duration=PT2H",
     .run = make_template},
    {.name = "template retire",
     .operands = "NAME",
     .summary = "Take no more offers for a template",
     .details = "Agreements that were made under it go on.",
     .run = retire_template},
    {0},
};
