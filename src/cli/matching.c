/* wsag match. */
#include "cli/table.h"
#include "client/wsag_matching.h"
#include "matching/message.h"
#include "matching/name.h"
#include "matching/proposal.h"

static wsag_error_t *read_proposal(const wsag_proposal_t **proposal, wsag_cli_t *cli, int operand,
                                   const char *side)
{
    wsag_error_t *err = wsag_proposal_parse(proposal, cli->operands[operand], cli->pool);
    return wsag_cli_bad_input(cli, wsag_error_wrapf(err, "the %s proposal", side));
}

static wsag_error_t *search(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NODE", "node", wsag_format_plain},
        {"HOPS", "hops", wsag_format_plain},
        {"SELLS", "sell", wsag_format_plain},
        {0},
    };
    const wsag_proposal_t *buy;
    const char *at = wsag_cli_option(cli, "at");
    int64_t hops;
    if (cli->operands[0])
        WSAG_TRY(read_proposal(&buy, cli, 0, "buy"));
    if (at)
        WSAG_TRY(wsag_cli_bad_option(cli, "at", wsag_name_parse(&at, at, cli->pool)));
    WSAG_TRY(wsag_cli_not_both(cli, "hops", "at"));
    WSAG_TRY(wsag_cli_count(&hops, cli, "hops", WSAG_MOST_HOPS));
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_match(found, cli->client,
                               &(wsag_match_options_t){cli->operands[0], (int)hops, at}));
    if (!wsag_record_count(*found, "matches"))
        cli->status = WSAG_EXIT_NO;
    if (cli->json)
        wsag_output_record(*found);
    else if (cli->status)
        wsag_output_note(cli, "nothing matches");
    else
        wsag_table_print(cli, columns, *found, "matches");
    if (wsag_record_number(*found, "partial", 0))
        wsag_output_note(cli, "there may be more: this site has no peers, a node did not answer, "
                              "or a limit was reached");
    return NULL;
}

static wsag_error_t *peers(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"PEER", "node", wsag_format_plain},
        {"RATING", "rating", wsag_format_plain},
        {"SEARCHES", "searches", wsag_format_plain},
        {"HITS", "hits", wsag_format_plain},
        {"LATENCY", "latency", wsag_format_span},
        {"FAILURES", "failures", wsag_format_plain},
        {0},
    };
    wsag_record_t **node = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_node(node, cli->client));
    if (cli->json) {
        wsag_output_record(*node);
        return NULL;
    }
    wsag_output_line("This site is %s", wsag_record_text(*node, "node"));
    for (size_t i = 0; i < wsag_record_count(*node, "sells"); i++)
        wsag_output_line("It sells %s",
                         wsag_record_text(wsag_record_item(*node, "sells", i), NULL));
    if (wsag_record_text(*node, "last_failure"))
        wsag_output_line("Last failure: %s", wsag_record_text(*node, "last_failure"));
    wsag_table_print(cli, columns, *node, "peers");
    return NULL;
}

static wsag_error_t *check(wsag_cli_t *cli)
{
    const wsag_proposal_t *buy, *sell;
    WSAG_TRY(read_proposal(&buy, cli, 0, "buy"));
    WSAG_TRY(read_proposal(&sell, cli, 1, "sell"));
    bool match = wsag_proposals_match(buy, sell);
    if (cli->json)
        wsag_output_json(stdout, json_pack("{sb}", "match", match));
    else
        wsag_output_line("%s", match ? "they match" : "they do not match");
    cli->status = match ? WSAG_EXIT_OK : WSAG_EXIT_NO;
    return NULL;
}

static const wsag_option_t search_options[] = {
    {"hops", 0, "N", "go no further than this"},
    {"at", 0, "NAME", "ask only this node, such as ocean://GATEWAY:PORT/HOST:PORT"},
    {0},
};

const wsag_subcommand_t wsag_matching_commands[] = {
    {.name = "match search",
     .operands = "PROPOSAL",
     .summary = "Search the matching network for sellers",
     .details = "Exits with 1 if there is none.\n\n"
                "  wsag match search 'cpus >= 32 and memory >= 64G and (gpu or clock >= 3GHz)'",
     .options = search_options,
     .run = search},
    {.name = "match who",
     .operands = "",
     .summary = "List the nodes within reach that have discovery on",
     .options = search_options,
     .run = search},
    {.name = "match peers",
     .operands = "",
     .summary = "Show the site's node and its peers, as an administrator",
     .run = peers},
    {.name = "match check",
     .operands = "BUY SELL",
     .summary = "Say whether two proposals match, without a site",
     .run = check,
     .offline = true},
    {0},
};
