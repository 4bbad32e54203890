/* wsag auction reveal, transcript and verify. */
#include "cli/verifiable.h"

#include "base/file.h"
#include "cli/auctions.h"
#include "cli/follow.h"
#include "cli/keyring.h"
#include "cli/private.h"
#include "cli/profile.h"
#include "cli/table.h"
#include "client/wsag_auctions.h"
#include "client/wsag_verifiable.h"

enum {
    LARGEST_TRANSCRIPT = 64 * 1024 * 1024
};

wsag_error_t *wsag_bids_folder(const char **folder, const wsag_cli_t *cli)
{
    WSAG_TRY(wsag_profile_keyring(folder, cli));
    *folder = apr_pstrcat(cli->pool, *folder, "/bids", NULL);
    return NULL;
}

static wsag_error_t *find_bidder(wsag_bidder_t *bidder, wsag_cli_t *cli)
{
    WSAG_TRY(wsag_keyring_signer(&bidder->signer_file, &bidder->signer_key_file, cli));
    return wsag_bids_folder(&bidder->folder, cli);
}

typedef struct revelation_t {
    wsag_cli_t *cli;
    wsag_record_t **bid;
    const wsag_record_t *auction;
    wsag_bidder_t bidder;
} revelation_t;

static wsag_error_t *send_reveal(void *argument)
{
    const revelation_t *revelation = argument;
    return wsag_client_reveal_bid(revelation->bid, revelation->cli->client, revelation->auction,
                                  &revelation->bidder);
}

static wsag_error_t *reveal(wsag_record_t **bid, wsag_cli_t *cli, wsag_record_t **auction)
{
    revelation_t revelation = {.cli = cli, .bid = bid};
    bool waits = wsag_cli_option(cli, "wait");
    WSAG_TRY(find_bidder(&revelation.bidder, cli));
    WSAG_TRY(waits ? wsag_auction_await_close(auction, cli) : NULL);
    revelation.auction = *auction;
    WSAG_TRY(waits ? wsag_through_outage(cli, send_reveal, &revelation, cli->pool)
                   : send_reveal(&revelation));
    wsag_output_note(cli, "your bid is revealed, and the site's receipt is in %s",
                     revelation.bidder.folder);
    return NULL;
}

wsag_error_t *wsag_bid_verifiably(wsag_record_t **bid, wsag_cli_t *cli, wsag_record_t **auction,
                                  const char *amount)
{
    bool waits = wsag_cli_option(cli, "wait");
    wsag_record_t **committed = waits ? wsag_cli_record(cli->pool) : bid;
    wsag_bidder_t bidder;
    if (cli->operands[2] || wsag_cli_option(cli, "id"))
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "a verifiable auction takes no LOT and no --id"));
    WSAG_TRY(find_bidder(&bidder, cli));
    WSAG_TRY(wsag_client_commit_bid(committed, cli->client, *auction, amount, &bidder));
    wsag_output_note(cli, "%s within %s after %s, or you forfeit %s",
                     waits ? "you have committed; this command has to be running to reveal the bid"
                           : "you have committed; now run 'wsag auction reveal'",
                     wsag_format_span(*auction, "interlude", cli->pool),
                     wsag_format_zoned_time(*auction, "closing", cli->pool),
                     wsag_format_money(*auction, "deposit", cli->pool));
    return waits ? wsag_error_wrapf(reveal(bid, cli, auction), "the bid is not revealed") : NULL;
}

static wsag_error_t *reveal_bid(wsag_cli_t *cli)
{
    wsag_record_t **auction = wsag_cli_record(cli->pool), **bid = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_get_auction(auction, cli->client, cli->operands[0], 0, 0));
    WSAG_TRY(reveal(bid, cli, auction));
    if (cli->json)
        wsag_output_record(*bid);
    return NULL;
}

static wsag_error_t *export_transcript(wsag_cli_t *cli)
{
    const char *path = wsag_cli_option(cli, "output"), *json;
    WSAG_TRY(wsag_keyring_meet_provider(cli));
    WSAG_TRY(wsag_client_export_transcript(&json, cli->client, cli->operands[0]));
    const char *line = apr_pstrcat(cli->pool, json, "\n", NULL);
    if (path)
        return wsag_cli_bad_input(cli, wsag_file_write(path, line, strlen(line), 0600, cli->pool));
    wsag_output_bytes(stdout, line, strlen(line), cli->pool);
    return NULL;
}

static wsag_error_t *read_text(const char **text, const char *path, apr_pool_t *pool)
{
    wsag_text_t *bytes;
    WSAG_TRY(wsag_file_read(&bytes, wsag_same(path, "-") ? "/dev/stdin" : path, LARGEST_TRANSCRIPT,
                            pool));
    const wsag_text_t *decoded = wsag_text_decode(bytes->data, bytes->size, pool);
    *text = decoded ? decoded->data : NULL;
    return decoded ? NULL : wsag_errorf(WSAG_ERR_MALFORMED, "%s is not text", path);
}

/* The login's own receipts are from its own site. */
static wsag_error_t *read_evidence(wsag_auction_evidence_t *evidence, wsag_cli_t *cli)
{
    apr_array_header_t *receipts = apr_array_make(cli->pool, 2, sizeof(const char *));
    for (const char *const *path = wsag_cli_list(cli, "receipt"); *path; path++)
        WSAG_TRY(read_text(apr_array_push(receipts), *path, cli->pool));
    APR_ARRAY_PUSH(receipts, const char *) = NULL;
    *evidence = (wsag_auction_evidence_t){.receipts = (const char *const *)receipts->elts};
    WSAG_TRY(wsag_keyring_trusted(&evidence->providers, cli, "provider"));
    return wsag_cli_option(cli, "provider") ? NULL : wsag_bids_folder(&evidence->folder, cli);
}

static void print_report(const wsag_cli_t *cli, const wsag_record_t *report)
{
    static const wsag_printed_column_t fields[] = {
        {"auction", "auction", wsag_format_plain},
        {"protocol", "protocol", wsag_format_plain},
        {"mechanism", "mechanism", wsag_format_plain},
        {"direction", "direction", wsag_format_plain},
        {"subject", "subject", wsag_format_plain},
        {"reserve", "reserve", wsag_format_money},
        {"bidders", "bidders", wsag_format_plain},
        {"receipts", "receipts", wsag_format_plain},
        {0},
    };
    static const wsag_printed_column_t columns[] = {
        {"BID", "number", wsag_format_plain},
        {"BIDDER", "bidder", wsag_format_plain},
        {"AMOUNT", "amount", wsag_format_plain},
        {"OUTCOME", "state", wsag_format_plain},
        {"PRICE", "price", wsag_format_plain},
        {"FORFEITED", "forfeited", wsag_format_plain},
        {0},
    };
    const char *currency = wsag_record_text(report, "currency");
    wsag_table_print_fields(fields, report, cli->pool);
    if (wsag_record_count(report, "bids"))
        wsag_table_print(cli, columns, report, "bids");
    wsag_private_print_evaluators(report);
    for (size_t i = 0; i < wsag_record_count(report, "winners"); i++) {
        const wsag_record_t *winner = wsag_record_item(report, "winners", i);
        wsag_output_line("%s wins at %s %s.", wsag_record_text(winner, "bidder"),
                         wsag_record_text(winner, "price"), currency ? currency : "");
        if (wsag_record_text(winner, "undelivered"))
            wsag_output_line(
                "The lot was not delivered, and nothing is due. The auctioneer says: %s.",
                wsag_printable(wsag_record_text(winner, "undelivered"), 200, cli->pool));
    }
    wsag_output_line("The transcript holds. %s signed it, and is trusted.",
                     wsag_record_text(wsag_record_child(report, "provider"), "subject"));
}

static wsag_error_t *verify_transcript(wsag_cli_t *cli)
{
    wsag_record_t **report = wsag_cli_record(cli->pool);
    wsag_auction_evidence_t evidence;
    const char *json = NULL;
    WSAG_TRY(wsag_cli_bad_input(cli, read_text(&json, cli->operands[0], cli->pool)));
    WSAG_TRY(wsag_cli_bad_input(cli, read_evidence(&evidence, cli)));
    wsag_error_t *err = wsag_verify_auction(report, json, &evidence);
    if (err)
        return err->code == WSAG_ERR_SIGNATURE ? err : wsag_cli_bad_input(cli, err);
    if (cli->json)
        wsag_output_record(*report);
    else
        print_report(cli, *report);
    return NULL;
}

static const wsag_option_t reveal_options[] = {
    {"wait", 'w', NULL, "wait for the auction to close first"},
    {0},
};

static const wsag_option_t transcript_options[] = {
    {"output", 'o', "FILE", "write it here, not to standard output"},
    {0},
};

static const wsag_option_t verify_options[] = {
    {"provider", 0, "FILE", "trust these certificates, or authorities, for the auctioneer"},
    {"receipt", 0, "FILE", "require what this receipt is for; both may be repeated"},
    {0},
};

const wsag_subcommand_t wsag_verifiable_commands[] = {
    {.name = "auction reveal",
     .operands = "AUCTION",
     .summary = "Reveal your bid in a verifiable auction that has closed",
     .details = "Run it with the login that made the bid. A bid that is not revealed in time\n"
                "forfeits its deposit.",
     .options = reveal_options,
     .run = reveal_bid},
    {.name = "auction transcript",
     .operands = "AUCTION",
     .summary = "Print the site's signed account of a verifiable or private auction",
     .options = transcript_options,
     .run = export_transcript},
    {.name = "auction verify",
     .operands = "FILE",
     .summary = "Check a transcript and work out the outcome again, without a site",
     .details =
         "Without --provider it trusts your site, and requires what your own receipts are for.\n"
         "Exits with 0 if the transcript holds, with 1 if it does not, and with 2 if a file\n"
         "cannot be read.",
     .options = verify_options,
     .run = verify_transcript,
     .offline = true},
    {0},
};
