/* wsag extend and wsag propose. */
#include "cli/changes.h"

#include "cli/offers.h"
#include "cli/output.h"

enum {
    USUAL_TIME_TO_ANSWER = 24 * 60 * 60 /* seconds */
};

static wsag_error_t *read_length(wsag_change_t *change, wsag_cli_t *cli)
{
    static const char *const ways[] = {"by", "shorten", "for", "until"};
    int64_t shorter;
    for (size_t i = 0; i < WSAG_COUNT(ways); i++) {
        for (size_t j = 0; j < i; j++)
            WSAG_TRY(wsag_cli_not_both(cli, ways[j], ways[i]));
    }
    WSAG_TRY(wsag_cli_seconds(&change->longer, cli, "by"));
    WSAG_TRY(wsag_cli_seconds(&shorter, cli, "shorten"));
    change->longer -= shorter;
    WSAG_TRY(wsag_cli_seconds(&change->length, cli, "for"));
    return wsag_cli_moment(&change->end, cli, "until");
}

/* Refuses a command line that changes nothing. */
static wsag_error_t *read_change(wsag_change_t *change, wsag_cli_t *cli)
{
    *change = (wsag_change_t){.earliest = wsag_cli_option(cli, "earliest"),
                              .claimants = wsag_cli_list(cli, "allow")};
    WSAG_TRY(read_length(change, cli));
    WSAG_TRY(wsag_cli_moment(&change->start, cli, "from"));
    WSAG_TRY(wsag_cli_moment(&change->deadline, cli, "deadline"));
    WSAG_TRY(wsag_terms_read_amounts(&change->amounts, cli, ""));
    if (change->longer || change->length || change->end || change->start || change->deadline ||
        change->amounts->resource || *change->claimants)
        return NULL;
    return wsag_cli_bad_input(
        cli, wsag_errorf(WSAG_ERR_INVALID, "say what to change, as in --by 30m or --cpus 8"));
}

static wsag_error_t *send_change(wsag_cli_t *cli, const wsag_offer_options_t *options)
{
    wsag_change_t change;
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(read_change(&change, cli));
    WSAG_TRY(wsag_client_change(created, cli->client, cli->operands[0], &change, options));
    return wsag_offer_announce(cli, *created);
}

static wsag_error_t *extend(wsag_cli_t *cli)
{
    wsag_offer_options_t options;
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    return send_change(cli, &options);
}

static wsag_error_t *propose(wsag_cli_t *cli)
{
    const char *reason = wsag_cli_option(cli, "reason");
    wsag_offer_options_t options = {.proposal = reason ? reason : ""};
    WSAG_TRY(wsag_cli_seconds(&options.hold, cli, "within"));
    options.hold = options.hold ? options.hold : USUAL_TIME_TO_ANSWER;
    return send_change(cli, &options);
}

void wsag_change_report(const wsag_cli_t *cli, const wsag_record_t *agreement)
{
    const char *id = wsag_record_text(agreement, "supersedes");
    if (!id)
        return;
    const char *booked = wsag_format_bookings(agreement, "bookings", cli->pool);
    const char *end = wsag_format_zoned_time(agreement, "end", cli->pool);
    if (booked && *booked && end)
        wsag_output_note(cli, "it has %s until %s", booked, end);
    wsag_record_t **old = wsag_cli_record(cli->pool);
    wsag_error_clear(wsag_client_describe(old, cli->client, id));
    if (wsag_record_text(*old, "superseded_by"))
        wsag_output_note(cli, "it supersedes %s, whose price was %s and for which you paid %s", id,
                         wsag_format_money(*old, "price", cli->pool),
                         wsag_format_money(*old, "balance", cli->pool));
    else
        wsag_output_note(cli, "%s stays as it is until then", id);
}

static const wsag_option_t extend_options[] = {
    WSAG_CHANGE_OPTIONS,
    WSAG_OFFER_OPTIONS,
    {0},
};

static const wsag_option_t propose_options[] = {
    WSAG_CHANGE_OPTIONS,
    {"reason", 0, "TEXT", "what the owner is told"},
    {"within", 0, "LENGTH", "how long the owner has to answer (default 1d)"},
    {0},
};

const wsag_subcommand_t wsag_change_commands[] = {
    {.name = "extend",
     .operands = "AGREEMENT",
     .summary = "Make an agreement longer, shorter, larger or smaller, or move it",
     .details = "Prints the id of the agreement that takes its place, with the price of what is\n"
                "left. A job that runs goes on running. A refusal changes nothing, and names what\n"
                "would fit. To see the price first, use --hold.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag extend 3f2a --by 30m --cpus 8",
     .options = extend_options,
     .run = extend},
    {.name = "propose",
     .operands = "AGREEMENT",
     .summary = "Ask an agreement's owner for a change, as an administrator",
     .details = "Prints the proposal's id. The owner is warned, and answers with 'wsag accept' or\n"
                "'wsag reject'; 'wsag terminate' withdraws it.\n\n"
                "  wsag propose 3f2a --from 'tomorrow 14:00' --reason 'new disks'",
     .options = propose_options,
     .run = propose},
    {0},
};
