/* wsag grant, credit and correct. */
#include <strings.h>

#include "base/credit.h"
#include "base/size.h"
#include "cli/output.h"

typedef wsag_error_t *parse_fn(wsag_money_t *amount, const char *text);

static wsag_error_t *read_amount(const char **text, wsag_cli_t *cli, parse_fn *parse)
{
    wsag_money_t amount;
    *text = wsag_trim(cli->operands[1], cli->pool);
    return wsag_cli_bad_input(cli, wsag_error_wrapf(parse(&amount, *text), "'%.60s'", *text));
}

static void show_entry(const wsag_cli_t *cli, const wsag_record_t *entry)
{
    if (cli->json)
        wsag_output_record(entry);
    else
        wsag_output_line("%s", wsag_format_plain(entry, "number", cli->pool));
    wsag_output_note(
        cli, "%s%s of %s for %s, which left a balance of %s",
        wsag_record_number(entry, "repeated", false) ? "already made: " : "",
        wsag_record_text(entry, "purpose"), wsag_format_money(entry, "amount", cli->pool),
        wsag_record_text(entry, "account"), wsag_format_money(entry, "balance", cli->pool));
}

static wsag_error_t *grant(wsag_cli_t *cli)
{
    wsag_grant_options_t options = {.user = cli->operands[0],
                                    .currency = cli->operands[2],
                                    .reason = wsag_cli_option(cli, "reason"),
                                    .reference = wsag_cli_option(cli, "reference")};
    wsag_record_t **entry = wsag_cli_record(cli->pool);
    WSAG_TRY(read_amount(&options.amount, cli, wsag_money_parse));
    WSAG_TRY(wsag_client_grant(entry, cli->client, &options));
    show_entry(cli, *entry);
    return NULL;
}

static wsag_error_t *set_credit(wsag_cli_t *cli)
{
    const char *limit = NULL;
    wsag_record_t **account = wsag_cli_record(cli->pool);
    if (strcasecmp(wsag_trim(cli->operands[1], cli->pool), "default") != 0)
        WSAG_TRY(read_amount(&limit, cli, wsag_credit_parse));
    WSAG_TRY(
        wsag_client_set_credit(account, cli->client, cli->operands[0], cli->operands[2], limit));
    const char *holder = wsag_record_text(*account, "account");
    if (cli->json)
        wsag_output_record(*account);
    else if (wsag_record_text(*account, "credit_limit"))
        wsag_output_note(cli, "%s has a credit limit of %s, and %s available", holder,
                         wsag_format_money(*account, "credit_limit", cli->pool),
                         wsag_format_money(*account, "available", cli->pool));
    else
        wsag_output_note(cli, "%s has unlimited credit in %s", holder,
                         wsag_record_text(*account, "currency"));
    return NULL;
}

static wsag_error_t *correct(wsag_cli_t *cli)
{
    const char *amount, *reason = wsag_cli_option(cli, "reason");
    int64_t number;
    wsag_record_t **entry = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_bad_input(
        cli, wsag_count_parse(&number, wsag_trim(cli->operands[0], cli->pool), 1, INT64_MAX)));
    WSAG_TRY(read_amount(&amount, cli, wsag_money_parse));
    if (!reason)
        return wsag_cli_bad_input(cli,
                                  wsag_errorf(WSAG_ERR_INVALID, "a correction needs a --reason"));
    WSAG_TRY(wsag_client_correct(entry, cli->client, number, amount, reason));
    show_entry(cli, *entry);
    return NULL;
}

// clang-format off
#define REASON_OPTION {"reason", 0, "TEXT", "why; it appears on the user's statement"}
// clang-format on

const wsag_subcommand_t wsag_fund_commands[] = {
    {.name = "grant",
     .operands = "USER AMOUNT CURRENCY",
     .summary = "Put money into a user's account, as an administrator",
     .details = "Prints the entry's number.\n\n"
                "  wsag grant alice 250 EUR --reference invoice-1042 --reason 'paid in'",
     .options =
         (const wsag_option_t[]){
             REASON_OPTION,
             {"reference", 0, "TEXT", "a name for the grant; repeating it then grants only once"},
             {0}},
     .run = grant},
    {.name = "credit",
     .operands = "USER LIMIT CURRENCY",
     .summary = "Set how far below zero an account may go, as an administrator",
     .details = "LIMIT is an amount, 'unlimited', or 'default' for what wsagd.conf says. With 0\n"
                "the user can spend only what has been granted.\n\n  wsag credit alice 100 EUR",
     .run = set_credit},
    {.name = "correct",
     .operands = "ENTRY AMOUNT",
     .summary = "Correct an entry with a new one, as an administrator",
     .details = "AMOUNT is what the entry should have been, without a sign; 0 undoes it. Prints\n"
                "the number of the entry that moves the difference. Repeating it moves nothing.\n\n"
                "  wsag correct 17 0 --reason 'the node was down'",
     .options = (const wsag_option_t[]){REASON_OPTION, {0}},
     .run = correct},
    {0},
};
