#include "cli/private.h"

#include <stdlib.h>
#include <strings.h>

#include "cli/output.h"
#include "cli/verifiable.h"
#include "veil/charter.h"
#include "veil/record.h"

enum {
    ID_DIGITS = 16
};

wsag_error_t *wsag_private_read_options(wsag_auction_options_t *options, wsag_cli_t *cli)
{
    const char *const *names = wsag_cli_list(cli, "evaluator");
    int64_t threshold;
    WSAG_TRY(wsag_cli_count(&threshold, cli, "threshold", WSAG_MOST_EVALUATORS));
    WSAG_TRY(wsag_cli_not_both(cli, "private", "verifiable"));
    if (!wsag_cli_option(cli, "private"))
        return *names || threshold
                   ? wsag_cli_bad_input(cli,
                                        wsag_errorf(WSAG_ERR_INVALID,
                                                    "--evaluator and --threshold need --private"))
                   : NULL;
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_string(wsag_force_utf8(*names, cli->pool)));
    json_t *wishes = json_pack("{so si ss*}", "evaluators", list, "threshold", (int)threshold,
                               "step", options->step);
    char *text = json_dumps(wishes, JSON_COMPACT);
    options->parameters = apr_pstrdup(cli->pool, text);
    options->protocol = WSAG_PRIVATE;
    options->step = NULL;
    free(text);
    json_decref(wishes);
    return NULL;
}

bool wsag_private_is_wanted(const wsag_cli_t *cli, const wsag_record_t *auction)
{
    return wsag_cli_option(cli, "evaluators") ||
           wsag_same(wsag_record_text(auction, "protocol"), WSAG_PRIVATE);
}

wsag_error_t *wsag_private_bid(wsag_record_t **placed, wsag_cli_t *cli,
                               const wsag_bid_options_t *options)
{
    const char *path = wsag_cli_option(cli, "evaluators");
    wsag_text_t *bytes;
    if (!path)
        return wsag_cli_bad_input(
            cli,
            wsag_errorf(WSAG_ERR_INVALID,
                        "the auction is private: give --evaluators a file of the keys that you "
                        "trust, as 'wsag evaluator key' prints them at each evaluator's site"));
    /* With ids that only begin alike, a site could put each bidder in an auction of their own. */
    if (strlen(options->auction) != ID_DIGITS ||
        strncasecmp(options->auction, cli->operands[0], strlen(cli->operands[0])) != 0)
        return wsag_errorf(WSAG_ERR_SIGNATURE, "the site answered with another auction");
    WSAG_TRY(wsag_cli_read(&bytes, cli, path));
    const wsag_text_t *trusted = wsag_text_decode(bytes->data, bytes->size, cli->pool);
    if (!trusted)
        return wsag_cli_bad_option(cli, "evaluators",
                                   wsag_errorf(WSAG_ERR_INVALID, "%s is not text", path));
    wsag_private_bidder_t bidder = {.trusted = trusted->data};
    WSAG_TRY(wsag_bids_folder(&bidder.folder, cli));
    return wsag_client_private_bid(placed, cli->client, options, &bidder);
}

void wsag_private_print_charter(const wsag_record_t *auction, apr_pool_t *scratch_pool)
{
    const char *board = wsag_record_text(auction, "parameters");
    const char *end = board ? strstr(board, "\n\n") : NULL;
    if (end && wsag_same(wsag_record_text(auction, "protocol"), WSAG_PRIVATE))
        wsag_output_lines(stdout, "\n", "  ",
                          apr_pstrndup(scratch_pool, board, (size_t)(end - board)), scratch_pool);
}

void wsag_private_print_evaluators(const wsag_record_t *report)
{
    for (size_t i = 0; i < wsag_record_count(report, "evaluators"); i++) {
        const wsag_record_t *evaluator = wsag_record_item(report, "evaluators", i);
        const char *name = wsag_record_text(evaluator, "name");
        const char *offence = wsag_record_text(evaluator, "offence");
        wsag_output_line("The evaluator %s has the key %s.", name,
                         wsag_record_text(evaluator, "key"));
        if (offence)
            wsag_output_line("CAUGHT: %s %s, and the others decided without it.", name, offence);
    }
}

static wsag_error_t *show_key(wsag_cli_t *cli)
{
    wsag_record_t **evaluator = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_evaluator_key(evaluator, cli->client));
    if (cli->json)
        wsag_output_record(*evaluator);
    else
        wsag_output_line("%s %s", wsag_record_text(*evaluator, "key"),
                         wsag_record_text(*evaluator, "address"));
    return NULL;
}

const wsag_subcommand_t wsag_evaluator_commands[] = {
    {.name = "evaluator key",
     .operands = "",
     .summary = "Print the key with which the site evaluates private auctions",
     .details = "A bidder collects such lines in a file, for 'wsag bid --evaluators'.",
     .run = show_key},
    {0},
};
