/* wsag user. */
#include <strings.h>

#include "cli/table.h"
#include "cli/when.h"

static void print_token(const wsag_cli_t *cli, const wsag_record_t *credential)
{
    if (cli->json) {
        wsag_output_record(credential);
        return;
    }
    wsag_output_line("%s", wsag_record_text(credential, "token"));
    if (wsag_record_text(credential, "expires"))
        wsag_output_note(cli, "the token expires at %s",
                         wsag_format_zoned_time(credential, "expires", cli->pool));
}

static wsag_error_t *read_expiry(const char **expires, wsag_cli_t *cli)
{
    *expires = wsag_cli_option(cli, "expires");
    if (!*expires || strcasecmp(*expires, "never") == 0)
        return NULL;
    return wsag_cli_bad_input(
        cli,
        wsag_error_wrapf(wsag_when_parse(expires, *expires, cli->now, cli->pool), "--expires"));
}

static wsag_error_t *add_user(wsag_cli_t *cli)
{
    const char *path = wsag_cli_option(cli, "certificate"), *expires;
    WSAG_TRY(read_expiry(&expires, cli));
    wsag_text_t *certificate = NULL;
    if (path)
        WSAG_TRY(wsag_cli_read(&certificate, cli, path));
    wsag_record_t **credential = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_add_user(credential, cli->client, cli->operands[0],
                                  wsag_cli_option(cli, "admin"),
                                  certificate ? certificate->data : NULL, expires));
    print_token(cli, *credential);
    return NULL;
}

static wsag_error_t *reset_token(wsag_cli_t *cli)
{
    wsag_record_t **credential = wsag_cli_record(cli->pool);
    const char *expires;
    WSAG_TRY(read_expiry(&expires, cli));
    WSAG_TRY(wsag_client_reset_token(credential, cli->client, cli->operands[0], expires));
    print_token(cli, *credential);
    return NULL;
}

static wsag_error_t *revoke_user(wsag_cli_t *cli)
{
    return wsag_client_revoke_user(cli->client, cli->operands[0]);
}

static wsag_error_t *list_users(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NAME", "name", wsag_format_plain},
        {"ADMINISTRATOR", "administrator", wsag_format_switch},
        {"TOKEN EXPIRES", "token_expires", wsag_format_time},
        {"REVOKED", "revoked", wsag_format_time},
        {0},
    };
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_list_users(list, cli->client));
    wsag_table_print(cli, columns, *list, "users");
    return NULL;
}

#define EXPIRES "expires", 0, "WHEN", "when the token ends, such as 90d, 2030-01-31 or never"

static const wsag_option_t reset_options[] = {{EXPIRES}, {0}};

static const wsag_option_t add_options[] = {
    {EXPIRES},
    {"admin", 0, NULL, "make the user an administrator"},
    {"certificate", 0, "FILE", "a client certificate (PEM) that also identifies the user"},
    {0},
};

const wsag_subcommand_t wsag_user_commands[] = {
    {.name = "user add",
     .operands = "NAME",
     .summary = "Add a user and print their token",
     .details = "The token is shown once: the site keeps only its hash.",
     .options = add_options,
     .run = add_user},
    {.name = "user list", .operands = "", .summary = "List the site's users", .run = list_users},
    {.name = "user reset",
     .operands = "NAME",
     .summary = "Replace a user's token and print the new one",
     .details = "The old token stops working at once, and a revocation is lifted. Only an\n"
                "administrator can give the new one a later end.",
     .options = reset_options,
     .run = reset_token},
    {.name = "user revoke",
     .operands = "NAME",
     .summary = "Shut a user out until their token is reset",
     .details = "Their token, certificates and sessions stop working. Their agreements go on.",
     .run = revoke_user},
    {0},
};
