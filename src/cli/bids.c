/* wsag bid. */
#include "base/size.h"
#include "cli/auctions.h"
#include "cli/output.h"
#include "cli/private.h"
#include "cli/verifiable.h"
#include "client/wsag_auctions.h"

/* LOT or LOT=UNITS */
static wsag_error_t *read_share(wsag_amount_t *share, const char *text, apr_pool_t *pool)
{
    char *units = apr_pstrdup(pool, text);
    *share = (wsag_amount_t){strsep(&units, "="), 1};
    return units ? wsag_error_wrapf(wsag_count_parse(&share->amount, units, 1, INT64_MAX),
                                    "the units of %.60s", share->resource)
                 : NULL;
}

static wsag_error_t *read_bid(wsag_bid_options_t *options, wsag_cli_t *cli)
{
    apr_array_header_t *bundle = apr_array_make(cli->pool, 2, sizeof(wsag_amount_t));
    *options = (wsag_bid_options_t){.reference = wsag_cli_option(cli, "id")};
    WSAG_TRY(wsag_error_wrapf(wsag_auction_money(&options->amount, cli->operands[1], cli->pool),
                              "AMOUNT"));
    for (const char *const *text = cli->operands + 2; *text; text++)
        WSAG_TRY(read_share(apr_array_push(bundle), *text, cli->pool));
    APR_ARRAY_PUSH(bundle, wsag_amount_t) = (wsag_amount_t){0};
    options->bundle = (const wsag_amount_t *)bundle->elts;
    return NULL;
}

static wsag_error_t *await_outcome(wsag_cli_t *cli, const char *id)
{
    wsag_record_t **auction = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_get_auction(auction, cli->client, id, 0, 0));
    WSAG_TRY(wsag_auction_follow(auction, cli, true));
    wsag_auction_print(cli, *auction);
    return NULL;
}

static wsag_error_t *bid(wsag_cli_t *cli)
{
    wsag_record_t **auction = wsag_cli_record(cli->pool), **placed = wsag_cli_record(cli->pool);
    wsag_bid_options_t options;
    WSAG_TRY(wsag_cli_bad_input(cli, read_bid(&options, cli)));
    WSAG_TRY(wsag_client_get_auction(auction, cli->client, cli->operands[0], 0, 0));
    options.auction = apr_pstrdup(cli->pool, wsag_record_text(*auction, "id"));
    if (wsag_private_is_wanted(cli, *auction))
        WSAG_TRY(wsag_private_bid(placed, cli, &options));
    else if (wsag_same(wsag_record_text(*auction, "protocol"), "verifiable"))
        WSAG_TRY(wsag_bid_verifiably(placed, cli, auction, options.amount));
    else
        WSAG_TRY(wsag_client_bid(placed, cli->client, &options));
    const char *amount = wsag_format_money(*placed, "amount", cli->pool);
    wsag_output_note(cli, "your bid%s%s is %s, and %s is held for it", amount ? " of " : "",
                     amount ? amount : "", wsag_record_text(*placed, "state"),
                     wsag_format_money(*placed, "held", cli->pool));
    if (wsag_cli_option(cli, "wait"))
        return wsag_error_wrapf(await_outcome(cli, options.auction), "the bid was placed");
    if (cli->json)
        wsag_output_record(*placed);
    return NULL;
}

const wsag_subcommand_t wsag_bid_commands[] = {
    {.name = "bid",
     .operands = "AUCTION AMOUNT [LOT]...",
     .summary = "Bid in an auction; the money is held until you win or lose",
     .details = "A bid cannot be taken back, and a reservation that you win is paid for in full,\n"
                "used or not. Where a clock sets the price, AMOUNT is your limit. In a\n"
                "combinatorial auction it is for the bundle of all the LOTs, each NAME or "
                "NAME=UNITS.\n\n  wsag bid 3f2a 12.50 --wait\n  wsag bid 9c1e 30 am=4 pm=4",
     .options =
         (const wsag_option_t[]){
             {"wait", 'w', NULL, "until you win, or lose or are outbid, which exit with 1"},
             {"id", 0, "TEXT", "your name for it; the command is then refused if it is repeated"},
             WSAG_PRIVATE_BID_OPTION,
             {0}},
     .run = bid},
    {0},
};
