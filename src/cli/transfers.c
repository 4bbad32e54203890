/* wsag transfer and wsag link. */
#include "base/rate.h"
#include "base/size.h"
#include "cli/offers.h"
#include "cli/output.h"
#include "cli/terms.h"
#include "client/wsag_transfers.h"
#include "terms/application.h"

/* No scheme of a URL is a hexadecimal number. */
static wsag_end_t end_of(const char *text, apr_pool_t *pool)
{
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    return digits && text[digits] == ':'
               ? (wsag_end_t){apr_pstrmemdup(pool, text, digits), text + digits + 1}
               : (wsag_end_t){NULL, text};
}

static wsag_error_t *read_ends(wsag_transfer_options_t *transfer, const wsag_cli_t *cli)
{
    const wsag_end_t *source = &transfer->source;
    transfer->source = end_of(cli->operands[0], cli->pool);
    transfer->target = end_of(cli->operands[1], cli->pool);
    if (!source->agreement && !wsag_is_url(source->place))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "'%.200s' is neither a URL nor AGREEMENT:FILE; for a file on this "
                           "machine, use 'wsag upload'",
                           source->place);
    if (!source->agreement && !transfer->size)
        return wsag_errorf(WSAG_ERR_INVALID, "say how large the file may be, with --size");
    return NULL;
}

static wsag_error_t *read_transfer(wsag_transfer_options_t *transfer, wsag_cli_t *cli)
{
    const char *size = wsag_cli_option(cli, "size"), *rate = wsag_cli_option(cli, "rate");
    *transfer = (wsag_transfer_options_t){.over = wsag_cli_option(cli, "over")};
    WSAG_TRY(wsag_cli_not_both(cli, "hold", "over"));
    WSAG_TRY(wsag_terms_read(&transfer->booking, cli));
    WSAG_TRY(wsag_cli_seconds(&transfer->booking.length, cli, "time"));
    WSAG_TRY(wsag_cli_moment(&transfer->booking.start, cli, "start"));
    WSAG_TRY(wsag_cli_moment(&transfer->booking.deadline, cli, "deadline"));
    if (size)
        WSAG_TRY(wsag_cli_bad_option(cli, "size", wsag_size_parse(&transfer->size, size)));
    if (rate)
        WSAG_TRY(wsag_cli_bad_option(cli, "rate", wsag_rate_parse(&transfer->rate, rate)));
    return wsag_cli_bad_input(cli, read_ends(transfer, cli));
}

static wsag_error_t *transfer_file(wsag_cli_t *cli)
{
    wsag_transfer_options_t transfer;
    wsag_offer_options_t options;
    WSAG_TRY(read_transfer(&transfer, cli));
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(
        wsag_offer_not_made(cli, wsag_client_transfer(created, cli->client, &transfer, &options)));
    return wsag_offer_announce(cli, *created);
}

static wsag_error_t *link_file(wsag_cli_t *cli)
{
    wsag_period_t period;
    WSAG_TRY(wsag_terms_read_interval(&period, cli, WSAG_DAY));
    wsag_record_t **link = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_link(link, cli->client, cli->operands[0], cli->operands[1],
                              wsag_time_format(period.until, cli->pool)));
    if (cli->json)
        wsag_output_record(*link);
    else
        wsag_output_line("%s", wsag_record_text(*link, "url"));
    if (wsag_record_number(*link, "size", -1) < 0)
        wsag_output_note(cli, "there is no such file yet");
    return NULL;
}

static const wsag_option_t transfer_options[] = {
    {"size", 0, "SIZE", "the most that the file may have; by default its size in a workspace"},
    {"rate", 0, "RATE", "the bandwidth to reserve, such as 100Mbit/s, or 10M/s for bytes"},
    {"deadline", 'd', "TIME", "when the site promises that the file will have arrived"},
    {"start", 0, "TIME", "start no sooner than this"},
    {"time", 't', "LENGTH", "a longer slot than the rate needs, for an end that may be slow"},
    {"in", 0, "RESERVATION", "take storage, bandwidth or both from this reservation"},
    {"over", 0, "RESERVATION", "bind the bandwidth from this reservation"},
    WSAG_SUPPLIER_OPTIONS,
    WSAG_PART_OPTION,
    WSAG_IN_PART_OPTION,
    WSAG_AGREEMENT_OPTIONS,
    {"wait", 'w', NULL, "follow it to its end, and exit with 0 if the file has arrived"},
    WSAG_OFFER_OPTIONS,
    {0},
};

static const wsag_option_t link_options[] = {
    {"for", 0, "LENGTH", "how long it is good; a day by default"},
    {"until", 0, "TIME", "when it ends"},
    {0},
};

const wsag_subcommand_t wsag_transfer_commands[] = {
    {.name = "transfer",
     .operands = "SOURCE TARGET",
     .summary = "Move a file at a reserved rate, by a promised deadline",
     .details =
         "Prints the agreement's id. Each end is a URL that the site allows, or AGREEMENT:FILE\n"
         "for a file in a sandbox; a source may also be a job's. A TARGET that is only a name\n"
         "lies in the transfer's own workspace.\n\n" WSAG_ABOUT_TIMES "\n\n"
         "  wsag transfer https://data.example.org/run7.h5 3f2a:run7.h5 --size 40G -d 2h",
     .options = transfer_options,
     .run = transfer_file},
    {.name = "link",
     .operands = "AGREEMENT NAME",
     .summary = "Print a URL for a file in the workspace of a job or a sandbox",
     .details = "Anyone who has the URL can read that file until the link ends, so another site\n"
                "can stage it in or transfer it.",
     .options = link_options,
     .run = link_file},
    {0},
};
