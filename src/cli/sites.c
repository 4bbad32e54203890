/* wsag site add, list and remove. */
#include "cli/sites.h"

#include "cli/session.h"
#include "cli/table.h"
#include "client/wsag_trade.h"

wsag_error_t *wsag_cli_calling(const char **login, const char **token, const char **authority,
                               wsag_cli_t *cli)
{
    const char *path = wsag_cli_option(cli, "ca");
    wsag_text_t *pem = NULL;
    if (!(*login = wsag_cli_option(cli, "user")))
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "give the --user as whom this site calls there"));
    if (path)
        WSAG_TRY(wsag_cli_read(&pem, cli, path));
    const wsag_text_t *text = pem ? wsag_text_decode(pem->data, pem->size, cli->pool) : NULL;
    if (pem && !text)
        return wsag_cli_bad_option(cli, "ca",
                                   wsag_errorf(WSAG_ERR_INVALID, "%s is not in PEM form", path));
    *authority = text ? text->data : NULL;
    return wsag_cli_bad_input(cli, wsag_cli_token(token, cli));
}

static wsag_error_t *add(wsag_cli_t *cli)
{
    wsag_site_options_t site = {cli->operands[0], cli->operands[1],
                                .caller = wsag_cli_option(cli, "caller"),
                                .roles = wsag_cli_list(cli, "as")};
    WSAG_TRY(wsag_cli_calling(&site.login, &site.token, &site.authority, cli));
    WSAG_TRY(wsag_client_add_site(cli->client, &site));
    wsag_output_done(cli, "added", site.name);
    return NULL;
}

static wsag_error_t *remove_site(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_remove_site(cli->client, cli->operands[0]));
    wsag_output_done(cli, "removed", cli->operands[0]);
    return NULL;
}

static const char *format_words(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    return wsag_format_joined(record, field, ", ", pool);
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NAME", "name", wsag_format_plain},     {"ADDRESS", "address", wsag_format_plain},
        {"ROLES", "roles", format_words},        {"USER", "login", wsag_format_plain},
        {"CALLER", "caller", wsag_format_plain}, {0}};
    wsag_record_t **sites = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_sites(sites, cli->client));
    wsag_table_print(cli, columns, *sites, "sites");
    return NULL;
}

const wsag_subcommand_t wsag_site_commands[] = {
    {.name = "site add",
     .operands = "NAME ADDRESS",
     .summary = "Add or change a site that this one may call, as an administrator",
     .details = "The address has to be under 'allow' in the [sites] section of wsagd.conf.\n\n"
                "  wsag site add north https://north.example:8443 --user hub --ca north-ca.pem",
     .options =
         (const wsag_option_t[]){
             WSAG_CALLING_OPTIONS,
             {"caller", 0, "USER", "the user here as whom that site calls"},
             {"as", 0, "ROLE", "supplier (default), registry, peer, clearing, host or evaluator"},
             {0}},
     .run = add},
    {.name = "site list",
     .operands = "",
     .summary = "List the sites that this one may call, as an administrator",
     .run = list},
    {.name = "site remove",
     .operands = "NAME",
     .summary = "Begin nothing more with a site, as an administrator",
     .details = "What has been bought there is still followed to its end.",
     .run = remove_site},
    {0},
};
