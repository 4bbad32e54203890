/* wsag alliance. */
#include <limits.h>

#include "base/money.h"
#include "base/size.h"
#include "base/xml.h"
#include "cli/documents.h"
#include "cli/follow.h"
#include "cli/offers.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "client/wsag_alliance.h"

enum {
    PATIENCE = 30000 /* milliseconds for one reply */
};

static wsag_error_t *read_int(int *value, wsag_cli_t *cli, const char *name)
{
    int64_t count;
    WSAG_TRY(wsag_cli_count(&count, cli, name, INT_MAX));
    *value = (int)count;
    return NULL;
}

static wsag_error_t *get_quote(wsag_record_t **quote, wsag_cli_t *cli)
{
    const char *memory = wsag_cli_option(cli, "memory"), *price = wsag_cli_option(cli, "max-price");
    wsag_quote_options_t need = {.application = cli->operands[0],
                                 .executable =
                                     wsag_cli_option(cli, "anywhere") ? cli->operands[0] : NULL,
                                 .arguments = cli->operands + 1,
                                 .model = wsag_cli_option(cli, "model"),
                                 .max_price = price ? wsag_trim(price, cli->pool) : NULL,
                                 .supersedes = wsag_cli_option(cli, "supersedes")};
    WSAG_TRY(read_int(&need.cpus, cli, "cpus"));
    WSAG_TRY(read_int(&need.speed, cli, "speed"));
    WSAG_TRY(read_int(&need.most_parts, cli, "parts"));
    WSAG_TRY(read_int(&need.limit, cli, "limit"));
    WSAG_TRY(wsag_cli_seconds(&need.wall_time, cli, "time"));
    WSAG_TRY(wsag_cli_moment(&need.deadline, cli, "deadline"));
    if (memory)
        WSAG_TRY(wsag_cli_bad_option(cli, "memory",
                                     wsag_size_parse(&need.memory, wsag_trim(memory, cli->pool))));
    if (price)
        WSAG_TRY(wsag_cli_bad_option(cli, "max-price",
                                     wsag_money_parse(&(wsag_money_t){0}, need.max_price)));
    return wsag_client_alliance_quote(quote, cli->client, &need);
}

static wsag_error_t *check_matches(const wsag_record_t *quote, apr_pool_t *pool)
{
    if (wsag_record_count(quote, "matches"))
        return NULL;
    wsag_text_t *text = wsag_text_make(200, pool);
    for (size_t i = 0; i < wsag_record_count(quote, "misses"); i++)
        wsag_text_addf(text, "\n%s", wsag_record_text(wsag_record_item(quote, "misses", i), NULL));
    return wsag_errorf(WSAG_ERR_NO_CAPACITY, "nothing in the catalogue matches%s", text->data);
}

static const char *format_parts(const wsag_record_t *match, const char *field, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(50, pool);
    for (size_t i = 0; i < wsag_record_count(match, field); i++) {
        const wsag_record_t *part = wsag_record_item(match, field, i);
        const char *resource = wsag_record_text(part, "resource");
        wsag_text_addf(text, "%s%s on %s", i ? " + " : "", wsag_format_plain(part, "cpus", pool),
                       resource ? resource : "the site");
    }
    return text->data;
}

static const char *format_start(const wsag_record_t *match, const char *field, apr_pool_t *pool)
{
    return wsag_format_time(wsag_record_item(match, "parts", 0), field, pool);
}

static const wsag_printed_column_t match_columns[] = {
    {"CPUS", "parts", format_parts},
    {"PRICE", "price", wsag_format_money},
    {"START", "start", format_start},
    {"FOUND BY", "found_by", wsag_format_plain},
    {0},
};

static wsag_error_t *quote(wsag_cli_t *cli)
{
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(get_quote(found, cli));
    WSAG_TRY(check_matches(*found, cli->pool));
    wsag_table_print(cli, match_columns, *found, "matches");
    return NULL;
}

static const char *describe_message(const wsag_record_t *message, apr_pool_t *pool)
{
    const char *kind = wsag_record_text(message, "kind"),
               *reason = wsag_record_text(message, "reason");
    return reason ? apr_psprintf(pool, "%s, from the %s: %s", kind,
                                 wsag_record_text(message, "required_by"), reason)
                  : kind;
}

static void note_messages(const wsag_cli_t *cli, const wsag_record_t *deal)
{
    for (size_t i = 0; i < wsag_record_count(deal, "messages"); i++)
        wsag_output_note(cli, "heard %s",
                         describe_message(wsag_record_item(deal, "messages", i), cli->pool));
    for (size_t i = 0; i < wsag_record_count(deal, "alternatives"); i++) {
        const wsag_record_t *other = wsag_record_item(deal, "alternatives", i);
        wsag_output_note(cli, "the provider would accept %s, from %s, for %s",
                         format_parts(other, "parts", cli->pool),
                         format_start(other, "start", cli->pool),
                         wsag_format_money(other, "price", cli->pool));
    }
}

static bool is_at(const wsag_record_t *deal, const char *stage)
{
    return wsag_same(wsag_record_text(deal, "stage"), stage);
}

/* With no message it listens. */
static wsag_error_t *go_on(const wsag_record_t **deal, wsag_cli_t *cli, const char *message)
{
    wsag_record_t **next = wsag_cli_record(cli->pool);
    if (message) {
        WSAG_TRY(wsag_client_alliance_say(next, cli->client, *deal, message,
                                          wsag_cli_option(cli, "reason")));
        wsag_output_note(cli, "said %s", message);
    } else {
        WSAG_TRY(wsag_client_alliance_listen(next, cli->client, *deal, PATIENCE));
    }
    note_messages(cli, *deal = *next);
    return NULL;
}

static wsag_error_t *await_decision(const wsag_record_t **deal, wsag_cli_t *cli)
{
    while (!is_at(*deal, "accepted") && wsag_same(wsag_record_text(*deal, "state"), "negotiating"))
        WSAG_TRY(go_on(deal, cli, NULL));
    return NULL;
}

static const char *part_id(const wsag_record_t *deal, size_t index)
{
    return wsag_record_text(wsag_record_item(deal, "agreements", index), NULL);
}

static wsag_error_t *follow_parts(wsag_cli_t *cli, const wsag_record_t *deal)
{
    int status = 0;
    for (size_t i = 0; part_id(deal, i); i++) {
        WSAG_TRY(wsag_follow(cli, part_id(deal, i), true));
        status = status ? status : cli->status;
    }
    cli->status = status;
    return NULL;
}

static wsag_error_t *conclude(wsag_cli_t *cli, const wsag_record_t *deal)
{
    note_messages(cli, deal);
    WSAG_TRY(await_decision(&deal, cli));
    if (is_at(deal, "accepted") && !wsag_cli_option(cli, "hold"))
        WSAG_TRY(go_on(&deal, cli, "AcceptAck"));
    bool made = !is_at(deal, "uncontracted");
    if (made && wsag_cli_option(cli, "wait"))
        return follow_parts(cli, deal);
    if (cli->json)
        wsag_output_record(deal);
    for (size_t i = 0; made && !cli->json && part_id(deal, i); i++)
        wsag_output_line("%s", part_id(deal, i));
    return made ? NULL : wsag_errorf(WSAG_ERR_REFUSED, "no contract was made");
}

static wsag_error_t *read_deal_options(wsag_deal_options_t *options, wsag_cli_t *cli)
{
    *options = (wsag_deal_options_t){.agreement_id = wsag_cli_option(cli, "id"),
                                     .supersedes = wsag_cli_option(cli, "supersedes"),
                                     .wait = PATIENCE};
    WSAG_TRY(wsag_cli_not_both(cli, "hold", "wait"));
    return wsag_cli_seconds(&options->hold, cli, "hold");
}

/* The user's agreement with that AgreementId, or NULL. */
static wsag_error_t *find_earlier(const char **id, wsag_cli_t *cli, const char *agreement_id)
{
    wsag_record_t **user = wsag_cli_record(cli->pool), **page = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_whoami(user, cli->client));
    const wsag_list_options_t filter = {.owner = wsag_record_text(*user, "name"),
                                        .agreement_id = wsag_trim(agreement_id, cli->pool)};
    WSAG_TRY(wsag_client_list(page, cli->client, &filter));
    *id = wsag_record_text(wsag_record_item(*page, "agreements", 0), "id");
    return NULL;
}

static wsag_error_t *offer_cheapest(wsag_cli_t *cli)
{
    wsag_deal_options_t options;
    wsag_record_t **found = wsag_cli_record(cli->pool), **deal = wsag_cli_record(cli->pool);
    WSAG_TRY(read_deal_options(&options, cli));
    WSAG_TRY(get_quote(found, cli));
    /* The command's own first run may have taken the room or the money. */
    const char *earlier = NULL;
    if (options.agreement_id && !wsag_record_count(*found, "matches"))
        WSAG_TRY(find_earlier(&earlier, cli, options.agreement_id));
    if (earlier) {
        wsag_output_note(cli, "going on with the offer that already has this --id");
        WSAG_TRY(wsag_client_alliance_resume(deal, cli->client, earlier));
        return conclude(cli, *deal);
    }
    WSAG_TRY(check_matches(*found, cli->pool));
    const wsag_record_t *match = wsag_record_item(*found, "matches", 0);
    wsag_output_note(cli, "offering %s for %s", wsag_format_money(match, "price", cli->pool),
                     format_parts(match, "parts", cli->pool));
    WSAG_TRY(wsag_client_alliance_choose(deal, cli->client, match, &options));
    return conclude(cli, *deal);
}

static wsag_error_t *run(wsag_cli_t *cli)
{
    return wsag_offer_not_made(cli, offer_cheapest(cli));
}

static wsag_error_t *offer_files(wsag_cli_t *cli)
{
    wsag_deal_options_t options;
    apr_array_header_t *parts = apr_array_make(cli->pool, 2, sizeof(const char *));
    WSAG_TRY(read_deal_options(&options, cli));
    for (const char *const *path = cli->operands; *path; path++) {
        wsag_dialect_options_t stated = wsag_document_options(cli, WSAG_OFFER_DOCUMENT);
        wsag_document_t read;
        xmlDoc *document;
        WSAG_TRY(wsag_document_read(&read, cli, *path, &stated));
        WSAG_TRY(wsag_xml_parse(&document, read.text->data, read.text->size, *path, cli->pool));
        WSAG_TRY(wsag_xml_store_form(apr_array_push(parts), document, cli->pool));
    }
    APR_ARRAY_PUSH(parts, const char *) = NULL;
    wsag_record_t **deal = wsag_cli_record(cli->pool);
    WSAG_TRY(
        wsag_client_alliance_offer(deal, cli->client, (const char *const *)parts->elts, &options));
    return conclude(cli, *deal);
}

static wsag_error_t *offer(wsag_cli_t *cli)
{
    return wsag_offer_not_made(cli, offer_files(cli));
}

static wsag_error_t *resume(const wsag_record_t **deal, wsag_cli_t *cli)
{
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_alliance_resume(found, cli->client, cli->operands[0]));
    *deal = *found;
    return NULL;
}

static void print_state(const wsag_cli_t *cli, const wsag_record_t *deal)
{
    if (cli->json)
        wsag_output_record(deal);
    else
        wsag_output_line("%s", wsag_record_text(deal, "state"));
}

static wsag_error_t *show(wsag_cli_t *cli)
{
    const wsag_record_t *deal;
    WSAG_TRY(resume(&deal, cli));
    print_state(cli, deal);
    for (size_t i = 0; !cli->json && part_id(deal, i); i++)
        wsag_output_line("part %s", part_id(deal, i));
    for (size_t i = 0; !cli->json && i < wsag_record_count(deal, "messages"); i++)
        wsag_output_line("heard %s",
                         describe_message(wsag_record_item(deal, "messages", i), cli->pool));
    return NULL;
}

static wsag_error_t *acknowledge(wsag_cli_t *cli)
{
    const wsag_record_t *deal;
    WSAG_TRY(resume(&deal, cli));
    WSAG_TRY(await_decision(&deal, cli));
    WSAG_TRY(go_on(&deal, cli, "AcceptAck"));
    print_state(cli, deal);
    return is_at(deal, "uncontracted") ? wsag_errorf(WSAG_ERR_REFUSED, "no contract was made")
                                       : NULL;
}

static wsag_error_t *revoke_offer(wsag_cli_t *cli)
{
    const wsag_record_t *deal;
    WSAG_TRY(resume(&deal, cli));
    WSAG_TRY(go_on(&deal, cli, "RevokeReq"));
    print_state(cli, deal);
    return is_at(deal, "accepted")
               ? wsag_errorf(WSAG_ERR_REFUSED,
                             "it has been accepted; see 'wsag alliance terminate'")
               : NULL;
}

static wsag_error_t *terminate(wsag_cli_t *cli)
{
    const wsag_record_t *deal;
    WSAG_TRY(resume(&deal, cli));
    WSAG_TRY(go_on(&deal, cli, is_at(deal, "contracted") ? "ReqTerminate" : "Terminate"));
    print_state(cli, deal);
    return NULL;
}

// clang-format off
#define SUPERSEDES_OPTION {"supersedes", 0, "AGREEMENT", "re-negotiate that agreement"}
#define NEED_OPTIONS                                                                               \
    {"cpus", 'c', "N", "how many CPUs in all"},                                                    \
    {"memory", 'm', "SIZE", "how much memory on each resource, such as 512M or 4G"},               \
    {"time", 't', "LENGTH", "the longest that the job may run"},                                   \
    {"deadline", 'd', "TIME", "when the site promises that it will have finished"},                \
    {"model", 0, "TEXT", "only this model of CPU"},                                                \
    {"speed", 0, "MHZ", "no slower a CPU than this"},                                              \
    {"max-price", 0, "AMOUNT", "the most to pay"},                                                 \
    {"anywhere", 0, NULL, "failing that, run it as a command on any resource that fits"},          \
    {"parts", 0, "N", "if no one resource is enough, spread it over up to N"},                     \
    {"limit", 0, "N", "how many matches to compare (default 4)"}
#define DEAL_OPTIONS                                                                               \
    {"wait", 'w', NULL, "show progress and output, and exit with the job's exit code"},            \
    {"hold", 0, "LENGTH", "stop at Accept, leaving this long for 'wsag alliance acknowledge'"},    \
    {"id", 0, "ID", "your AgreementId: repeating the command then makes no second one"}
// clang-format on

static const wsag_option_t quote_options[] = {NEED_OPTIONS, SUPERSEDES_OPTION, {0}};
static const wsag_option_t run_options[] = {NEED_OPTIONS, SUPERSEDES_OPTION, DEAL_OPTIONS, {0}};
static const wsag_option_t offer_options[] = {SUPERSEDES_OPTION, DEAL_OPTIONS, {0}};
static const wsag_option_t ending_options[] = {{"reason", 0, "TEXT", "why, for the others"}, {0}};

const wsag_subcommand_t wsag_alliance_commands[] = {
    {.name = "alliance quote",
     .operands = "APPLICATION [ARGUMENT...]",
     .summary = "Find resources in the catalogue that have an application",
     .details = "Sets nothing aside.\n\n" WSAG_ABOUT_TIMES,
     .options = quote_options,
     .run = quote},
    {.name = "alliance run",
     .operands = "APPLICATION [ARGUMENT...]",
     .summary = "Contract for the cheapest of those, and run the application",
     .details = "Prints the id of each part.\n\n" WSAG_ABOUT_TIMES
                "\n\n  wsag alliance run --cpus 8 --parts 4 --time 2h -- blast -query genes.fa",
     .options = run_options,
     .run = run},
    {.name = "alliance offer",
     .operands = "FILE [FILE]...",
     .summary = "Contract for all of several wsag:AgreementOffers, or for none",
     .details = "Prints the id of each part.",
     .options = offer_options,
     .run = offer},
    {.name = "alliance acknowledge",
     .operands = "AGREEMENT",
     .summary = "Make an accepted offer a contract",
     .run = acknowledge},
    {.name = "alliance revoke",
     .operands = "AGREEMENT",
     .summary = "Take back an offer that has not been accepted yet",
     .options = ending_options,
     .run = revoke_offer},
    {.name = "alliance terminate",
     .operands = "AGREEMENT",
     .summary = "End a negotiation or a contract, with all its parts",
     .options = ending_options,
     .run = terminate},
    {.name = "alliance show",
     .operands = "AGREEMENT",
     .summary = "Show an offer's state, its parts and the provider's messages",
     .run = show},
    {0},
};
