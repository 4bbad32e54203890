/* wsag contract and wsag signer. */
#include "base/file.h"
#include "cli/keyring.h"
#include "cli/table.h"
#include "client/wsag_contracts.h"

static wsag_error_t *export_contract(wsag_cli_t *cli)
{
    const char *path = wsag_cli_option(cli, "output"), *xml;
    size_t size;
    WSAG_TRY(wsag_keyring_meet_provider(cli));
    WSAG_TRY(wsag_client_export_contract(&xml, &size, cli->client, cli->operands[0]));
    const char *text = apr_pstrcat(cli->pool, apr_pstrmemdup(cli->pool, xml, size), "\n", NULL);
    if (path)
        return wsag_cli_bad_input(cli, wsag_file_write(path, text, size + 1, 0600, cli->pool));
    if (cli->json)
        wsag_output_json(stdout, json_pack("{ss}", "contract", text));
    else
        wsag_output_bytes(stdout, text, size + 1, cli->pool);
    return NULL;
}

static void print_fields(const wsag_record_t *report, const wsag_printed_column_t *fields,
                         apr_pool_t *pool)
{
    for (; fields->heading; fields++) {
        const char *value = fields->format(report, fields->field, pool);
        if (value)
            wsag_output_line("  %-12s %s", fields->heading, value);
    }
}

static void print_report(const wsag_record_t *report, apr_pool_t *pool)
{
    static const wsag_printed_column_t signer[] = {
        {"signer", "subject", wsag_format_plain},
        {"fingerprint", "fingerprint", wsag_format_plain},
        {0},
    };
    static const wsag_printed_column_t offered[] = {
        {"user", "user", wsag_format_plain},
        {"template", "template", wsag_format_plain},
        {"name", "name", wsag_format_plain},
        {"AgreementId", "agreement_id", wsag_format_plain},
        {"supersedes", "supersedes", wsag_format_plain},
        {0},
    };
    static const wsag_printed_column_t decided[] = {
        {"agreement", "id", wsag_format_plain},
        {"address", "address", wsag_format_plain},
        {"made", "made", wsag_format_zoned_time},
        {"start", "start", wsag_format_zoned_time},
        {"end", "end", wsag_format_zoned_time},
        {"price", "price", wsag_format_money},
        {0},
    };
    wsag_output_line("The consumer signed the offer, with all its terms:");
    print_fields(wsag_record_child(report, "consumer"), signer, pool);
    print_fields(report, offered, pool);
    wsag_output_line("The provider countersigned that, with its decision:");
    print_fields(wsag_record_child(report, "provider"), signer, pool);
    print_fields(report, decided, pool);
    wsag_output_line("Both signatures hold, and both signers are trusted.");
}

static wsag_error_t *verify_contract(wsag_cli_t *cli)
{
    wsag_text_t *xml;
    wsag_trusted_t trusted;
    WSAG_TRY(wsag_cli_read(&xml, cli, cli->operands[0]));
    WSAG_TRY(wsag_keyring_trusted(&trusted.consumers, cli, "consumer"));
    WSAG_TRY(wsag_keyring_trusted(&trusted.providers, cli, "provider"));
    wsag_record_t **report = wsag_cli_record(cli->pool);
    wsag_error_t *err =
        wsag_verify_contract(report, xml->data, xml->size, cli->operands[0], &trusted);
    if (err)
        return err->code == WSAG_ERR_SIGNATURE ? err : wsag_cli_bad_input(cli, err);
    if (cli->json)
        wsag_output_record(*report);
    else
        print_report(*report, cli->pool);
    return NULL;
}

static void print_signer(const wsag_cli_t *cli, const wsag_record_t *signer)
{
    if (cli->json)
        wsag_output_record(signer);
    else
        wsag_output_line("%s", wsag_record_text(signer, "fingerprint"));
}

static wsag_error_t *new_signer(wsag_cli_t *cli)
{
    wsag_record_t **signer = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_keyring_make(signer, cli));
    print_signer(cli, *signer);
    return NULL;
}

static wsag_error_t *add_signer(wsag_cli_t *cli)
{
    const char *path = cli->operands[0], *key = wsag_cli_option(cli, "key");
    wsag_text_t *pem;
    WSAG_TRY(wsag_cli_read(&pem, cli, path));
    if (!key && strstr(pem->data, "PRIVATE KEY-----"))
        key = path;
    wsag_record_t **signer = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_add_signer(signer, cli->client, path, key));
    WSAG_TRY(wsag_keyring_adopt(cli, wsag_record_text(*signer, "certificate"), key));
    if (!key)
        wsag_output_note(cli, "--sign will not use it, since no --key was given");
    print_signer(cli, *signer);
    return NULL;
}

static const char *format_fingerprint(const wsag_record_t *record, const char *field,
                                      apr_pool_t *pool)
{
    return apr_pstrndup(pool, wsag_record_text(record, field), 16);
}

static wsag_error_t *list_signers(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"FINGERPRINT", "fingerprint", format_fingerprint},
        {"ADDED", "added", wsag_format_time},
        {"EXPIRES", "expires", wsag_format_time},
        {"WITHDRAWN", "withdrawn", wsag_format_time},
        {"SUBJECT", "subject", wsag_format_plain},
        {0},
    };
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_list_signers(list, cli->client, wsag_cli_option(cli, "user")));
    wsag_table_print(cli, columns, *list, "signers");
    return NULL;
}

static void print_certificate(const wsag_cli_t *cli, const wsag_record_t *signer)
{
    const char *pem = wsag_record_text(signer, "certificate");
    if (pem)
        wsag_output_bytes(stdout, pem, strlen(pem), cli->pool);
}

static wsag_error_t *export_signers(wsag_cli_t *cli)
{
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_not_both(cli, "provider", "user"));
    WSAG_TRY(wsag_cli_option(cli, "provider")
                 ? wsag_client_parties(found, cli->client)
                 : wsag_client_list_signers(found, cli->client, wsag_cli_option(cli, "user")));
    if (cli->json) {
        wsag_output_record(*found);
        return NULL;
    }
    print_certificate(cli, *found);
    for (size_t i = 0; i < wsag_record_count(*found, "signers"); i++)
        print_certificate(cli, wsag_record_item(*found, "signers", i));
    return NULL;
}

static wsag_error_t *withdraw_signer(wsag_cli_t *cli)
{
    wsag_record_t **signer = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_withdraw_signer(signer, cli->client, cli->operands[0],
                                         wsag_cli_option(cli, "user")));
    wsag_output_done(cli, "withdrawn", wsag_record_text(*signer, "fingerprint"));
    return NULL;
}

// clang-format off
#define USER_OPTION {"user", 'u', "NAME", "another user's, for an administrator"}
// clang-format on

static const wsag_option_t export_options[] = {
    {"output", 'o', "FILE", "write it here, not to standard output"},
    {0},
};

static const wsag_option_t verify_options[] = {
    {"consumer", 0, "FILE", "trust these certificates, or authorities, for the consumer"},
    {"provider", 0, "FILE", "the same for the provider; both may be repeated"},
    {0},
};

static const wsag_option_t add_options[] = {
    {"key", 0, "FILE", "its key, for --sign (default: in the certificate's file)"},
    {0},
};

static const wsag_option_t user_options[] = {USER_OPTION, {0}};

static const wsag_option_t certificate_options[] = {
    USER_OPTION,
    {"provider", 0, NULL, "the one with which the site countersigns"},
    {0},
};

const wsag_subcommand_t wsag_contract_commands[] = {
    {.name = "contract export",
     .operands = "AGREEMENT",
     .summary = "Print the contract of an agreement that was made with --sign",
     .options = export_options,
     .run = export_contract},
    {.name = "contract verify",
     .operands = "FILE",
     .summary = "Check a contract's signatures and say who signed what, without a site",
     .details =
         "By default it trusts your own signers, and your site. Exits with 0 if the contract\n"
         "holds, with 1 if it does not, and with 2 if a file cannot be read.",
     .options = verify_options,
     .run = verify_contract,
     .offline = true},
    {.name = "signer new",
     .operands = "",
     .summary = "Make a key for --sign, and register its certificate",
     .details = "The first --sign does this by itself. The key stays on this machine.",
     .run = new_signer},
    {.name = "signer add",
     .operands = "CERTIFICATE",
     .summary = "Register a certificate of your own for signing",
     .details = "Only the certificate is sent. The key stays where it is.",
     .options = add_options,
     .run = add_signer},
    {.name = "signer list",
     .operands = "",
     .summary = "List the certificates that are registered for signing",
     .options = user_options,
     .run = list_signers},
    {.name = "signer export",
     .operands = "",
     .summary = "Print those certificates, for whoever is to verify a contract",
     .options = certificate_options,
     .run = export_signers},
    {.name = "signer withdraw",
     .operands = "FINGERPRINT",
     .summary = "Have the site refuse a signer from now on",
     .details = "What it has signed stays valid.",
     .options = user_options,
     .run = withdraw_signer},
    {0},
};
