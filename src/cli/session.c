/* wsag login, logout and whoami. */
#include "cli/session.h"

#include <stdlib.h>
#include <unistd.h>

#include <apr_file_info.h>
#include <apr_lib.h>

#include "base/letters.h"
#include "cli/output.h"
#include "cli/profile.h"

static wsag_error_t *ask_for_token(const char **token, apr_pool_t *pool)
{
    apr_size_t room = 256;
    char *typed = apr_pcalloc(pool, room);
    apr_status_t status = apr_password_get("Token: ", typed, &room);
    *token = wsag_trim(typed, pool);
    return status == APR_SUCCESS ? NULL : wsag_error_system(status, "cannot read the token");
}

wsag_error_t *wsag_cli_token(const char **token, wsag_cli_t *cli)
{
    static const char mark[] = "\uFEFF";
    const char *path = wsag_cli_option(cli, "token-file");
    if (!path && isatty(STDIN_FILENO))
        return ask_for_token(token, cli->pool);
    wsag_text_t *text;
    WSAG_TRY(wsag_cli_read(&text, cli, path ? path : "-"));
    if (strlen(text->data) != text->size)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "the token holds zero bytes, as UTF-16 does; save it as UTF-8");
    bool marked = wsag_starts_with(text->data, mark);
    *token = wsag_trim(text->data + (marked ? strlen(mark) : 0), cli->pool);
    return NULL;
}

/* The profile names these files and keeps no copy, so the key stays where its owner put it. */
static const char *full_path(const wsag_cli_t *cli, const char *option)
{
    const char *path = wsag_cli_option(cli, option);
    char *full;
    return path && apr_filepath_merge(&full, NULL, path, 0, cli->pool) == APR_SUCCESS ? full : path;
}

static wsag_error_t *read_credentials(wsag_client_options_t *login, wsag_cli_t *cli)
{
    login->user = wsag_cli_option(cli, "user");
    login->certificate_file = full_path(cli, "cert");
    login->key_file = full_path(cli, "key");
    WSAG_TRY(wsag_cli_not_both(cli, "user", "cert"));
    WSAG_TRY(wsag_cli_not_both(cli, "user", "key"));
    WSAG_TRY(wsag_cli_not_both(cli, "token-file", "cert"));
    WSAG_TRY(wsag_cli_not_both(cli, "user", "proxy"));
    bool named = login->user || login->certificate_file;
    login->proxy = wsag_cli_option(cli, "proxy") || (!named && getenv("X509_USER_PROXY"));
    if (!named && !login->proxy)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "--user NAME is missing, or else --cert FILE or --proxy");
    return login->user ? wsag_cli_token(&login->token, cli) : NULL;
}

static void print_user(const wsag_cli_t *cli, const wsag_record_t *user, const char *address)
{
    static const char *const details[] = {"subject", "group", "role"};
    const char *name = wsag_record_text(user, "name");
    bool administrator = wsag_record_number(user, "administrator", false);
    if (cli->json) {
        char *text = wsag_record_json(user);
        json_t *all = json_loads(text, 0, NULL);
        free(text);
        json_object_set_new(all, "address", json_string(address));
        wsag_output_json(stdout, all);
        return;
    }
    wsag_output_line("%s%s at %s", name, administrator ? " (administrator)" : "", address);
    for (size_t i = 0; i < WSAG_COUNT(details); i++) {
        if (wsag_record_text(user, details[i]))
            wsag_output_line("  %-9s %s", details[i], wsag_record_text(user, details[i]));
    }
    for (size_t i = 0; i < wsag_record_count(user, "attributes"); i++)
        wsag_output_line("  attribute %s",
                         wsag_record_text(wsag_record_item(user, "attributes", i), NULL));
}

static wsag_error_t *advise_authority(wsag_error_t *err, wsag_cli_t *cli)
{
    if (!err || wsag_cli_option(cli, "ca") ||
        !wsag_starts_with(err->message, "the certificate of "))
        return err;
    wsag_error_t *advised =
        wsag_errorf(err->code, "%s\ngive the site's ca.pem with --ca", err->message);
    wsag_error_clear(err);
    return advised;
}

static wsag_error_t *log_in(wsag_cli_t *cli)
{
    const char *address = wsag_trim(cli->operands[0], cli->pool);
    wsag_client_options_t login = {
        .address =
            strstr(address, "://") ? address : apr_pstrcat(cli->pool, "https://", address, NULL),
        .ca_file = wsag_cli_option(cli, "ca"),
    };
    WSAG_TRY(wsag_cli_bad_input(cli, read_credentials(&login, cli)));
    WSAG_TRY(wsag_profile_connect(cli, &login));
    wsag_record_t **user = wsag_cli_record(cli->pool);
    WSAG_TRY(advise_authority(wsag_client_whoami(user, cli->client), cli));
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_profile_save(cli, &login)));
    print_user(cli, *user, login.address);
    wsag_output_note(cli, "saved as profile '%s'", wsag_profile_name(cli));
    return NULL;
}

static wsag_error_t *log_out(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_profile_remove(cli)));
    wsag_output_done(cli, "removed", wsag_profile_name(cli));
    return NULL;
}

static wsag_error_t *who_am_i(wsag_cli_t *cli)
{
    wsag_client_options_t login = {0};
    wsag_record_t **user = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_profile_choose(&login, cli));
    WSAG_TRY(wsag_client_whoami(user, cli->client));
    print_user(cli, *user, login.address);
    return NULL;
}

static const wsag_option_t login_options[] = {
    {"user", 'u', "NAME", "your name at the site"},
    {"ca", 0, "FILE", "the site's ca.pem (default: the system's authorities)"},
    {"token-file", 0, "FILE", "read the token from here"},
    {"cert", 0, "FILE", "in place of a name and token: your client certificate"},
    {"key", 0, "FILE", "its key (default: in the certificate's file)"},
    {"proxy", 0, NULL, "or else your grid proxy (X509_USER_PROXY, or /tmp/x509up_uUID)"},
    {0},
};

const wsag_subcommand_t wsag_session_commands[] = {
    {.name = "login",
     .operands = "ADDRESS",
     .summary = "Check your credentials with a site, and save them as a profile",
     .details = "The token is asked for without echo, or read from standard input.\n\n"
                "  wsag login https://hpc.example.org:8443 --user alice --ca ca.pem",
     .options = login_options,
     .run = log_in,
     .offline = true},
    {.name = "logout",
     .operands = "",
     .summary = "Remove a profile",
     .details = "The token stays valid at the site until 'wsag user reset'.",
     .run = log_out,
     .offline = true},
    {.name = "whoami", .operands = "", .summary = "Ask the site who you are", .run = who_am_i},
    {0},
};
