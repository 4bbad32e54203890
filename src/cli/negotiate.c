/* wsag negotiate: `run`, `reserve` or `offer`, with haggling before the agreement is made. */

#include "base/size.h"
#include "base/xml.h"
#include "cli/arguments.h"
#include "cli/job_file.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "cli/when.h"
#include "client/wsag_negotiation.h"

typedef struct audience_t {
    wsag_cli_t *cli;
    bool has_listed;
} audience_t;

static const char *format_change(const wsag_record_t *offer, const char *field,
                                 WSAG_UNUSED apr_pool_t *pool)
{
    const char *change = wsag_record_text(offer, field);
    return wsag_same(change, "none") ? "as asked" : change;
}

static const char *format_price(const wsag_record_t *offer, const char *field, apr_pool_t *pool)
{
    const char *price = wsag_format_money(offer, field, pool);
    return wsag_same(wsag_record_text(offer, "state"), "Advisory")
               ? apr_pstrcat(pool, price, " (beyond your funds)", NULL)
               : price;
}

static const wsag_printed_column_t columns[] = {
    {"#", NULL, NULL},
    {"OFFER", "change", format_change},
    {"START", "start", wsag_format_time},
    {"END", "end", wsag_format_time},
    {"LENGTH", "length", wsag_format_span},
    {"BOOKS", "bookings", wsag_format_bookings},
    {"TEMPLATE", "template", wsag_format_plain},
    {"COMMITMENT", "commitment", wsag_format_plain},
    {"PRICE", "price", format_price},
    {0},
};

static void list_offers(const wsag_cli_t *cli, const wsag_record_t *round)
{
    wsag_printed_table_t *table = wsag_table_begin(cli, columns);
    for (size_t i = 0; i < wsag_record_count(round, "offers"); i++) {
        const char *cells[WSAG_COUNT(columns)] = {apr_itoa(cli->pool, (int)i + 1)};
        for (size_t j = 1; columns[j].heading; j++)
            cells[j] = columns[j].format(wsag_record_item(round, "offers", i), columns[j].field,
                                         cli->pool);
        wsag_table_add_row(table, cells);
    }
    wsag_table_end(table);
}

static int ask(const wsag_record_t *round, apr_pool_t *pool)
{
    int64_t count = (int64_t)wsag_record_count(round, "offers"), number = 0;
    for (char line[100]; !number;) {
        fflush(stdout);
        fprintf(stderr, "Take which offer (1 to %d, or Enter for none)? ", (int)count);
        if (!fgets(line, sizeof line, stdin) || !*wsag_trim(line, pool))
            return WSAG_WALK_AWAY;
        wsag_error_clear(wsag_count_parse(&number, wsag_trim(line, pool), 1, count));
        number = number > count ? 0 : WSAG_MAX(number, 0);
    }
    return (int)number - 1;
}

static void report(const wsag_cli_t *cli, const wsag_record_t *round)
{
    apr_pool_t *pool = cli->pool;
    const char *bid = wsag_record_text(round, "bid");
    for (size_t i = 0; i < wsag_record_count(round, "offers"); i++) {
        const wsag_record_t *offer = wsag_record_item(round, "offers", i);
        const char *start = wsag_format_time(offer, "start", pool);
        bool is_new = wsag_record_number(round, "round", 0) == 1 ||
                      !wsag_same(wsag_record_text(offer, "change"), "none");
        const char *goods = is_new && start
                                ? apr_psprintf(pool, "%s: %s for %s from %s, at ",
                                               format_change(offer, "change", pool),
                                               wsag_format_bookings(offer, "bookings", pool),
                                               wsag_format_span(offer, "length", pool), start)
                                : "";
        wsag_output_note(cli, "round %d: %sthe site offers %s%s",
                         (int)wsag_record_number(round, "round", 0),
                         bid ? apr_psprintf(pool, "you bid %s; ", bid) : "", goods,
                         format_price(offer, "price", pool));
    }
}

static int review(const wsag_record_t *round, void *context)
{
    audience_t *audience = context;
    wsag_cli_t *cli = audience->cli;
    const char *reason = wsag_record_text(wsag_record_item(round, "offers", 0), "reason");
    if (reason && !cli->json && wsag_record_number(round, "round", 0) == 1)
        wsag_output_lines(stderr, "wsag: ", "wsag: ", wsag_when_localize(reason, cli->pool),
                          cli->pool);
    if (!wsag_cli_option(cli, "choices") && !wsag_cli_option(cli, "ask")) {
        report(cli, round);
        return WSAG_LET_STRATEGY_CHOOSE;
    }
    if (cli->json)
        wsag_output_record(round);
    else
        list_offers(cli, round);
    audience->has_listed = wsag_cli_option(cli, "choices");
    return audience->has_listed ? WSAG_WALK_AWAY : ask(round, cli->pool);
}

static wsag_error_t *read_options(wsag_negotiation_options_t *options, wsag_cli_t *cli)
{
    int64_t rounds;
    options->max_price = wsag_cli_option(cli, "max-price");
    options->strategy = wsag_cli_option(cli, "strategy");
    options->bid = wsag_cli_option(cli, "bid");
    options->time_weight = wsag_cli_option(cli, "time-weight");
    options->pace = wsag_cli_option(cli, "pace");
    options->rules_file = wsag_cli_option(cli, "rules");
    WSAG_TRY(wsag_cli_not_both(cli, "ask", "choices"));
    WSAG_TRY(wsag_cli_not_both(cli, "ask", "json"));
    WSAG_TRY(wsag_cli_not_both(cli, "choices", "wait"));
    WSAG_TRY(wsag_cli_moment(&options->latest_start, cli, "latest"));
    WSAG_TRY(wsag_cli_moment(&options->latest_end, cli, "latest-end"));
    WSAG_TRY(wsag_cli_seconds(&options->least_length, cli, "min-length"));
    WSAG_TRY(wsag_terms_read_amounts(&options->least, cli, "min-"));
    WSAG_TRY(wsag_cli_count(&rounds, cli, "rounds", 1000));
    options->rounds = (int)rounds;
    return wsag_cli_bad_input(cli, wsag_client_check_negotiation(options));
}

static bool has_option(const wsag_option_t *options, const char *name)
{
    while (options->name && !wsag_same(options->name, name))
        options++;
    return options->name != NULL;
}

static wsag_error_t *check_options(wsag_cli_t *cli, const wsag_subcommand_t *command)
{
    for (const char *const *name = cli->command->borrows; *name; name++) {
        for (const wsag_option_t *option = wsag_command_named(*name)->options; option->name;
             option++) {
            if (wsag_cli_option(cli, option->name) && !has_option(command->options, option->name))
                return wsag_errorf(WSAG_ERR_INVALID,
                                   "--%s is an option of '%s', and this is "
                                   "negotiated as for '%s'",
                                   option->name, *name, command->name);
        }
    }
    return NULL;
}

/* Any other file is a job's, and `run` says what is wrong with it. */
static bool holds_offer(const char *path, apr_pool_t *pool)
{
    xmlDoc *document = NULL;
    wsag_error_t *err = wsag_same(path, "-") ? NULL : wsag_xml_read_file(&document, path, pool);
    wsag_error_clear(err);
    return !err && document &&
           wsag_same(wsag_xml_namespace(xmlDocGetRootElement(document)), WSAG_NS_WSAG);
}

static wsag_error_t *choose_command(const wsag_subcommand_t **command, wsag_cli_t *cli)
{
    const char *file = wsag_cli_option(cli, "file");
    if (file && !wsag_cli_option(cli, "offer") && holds_offer(file, cli->pool)) {
        apr_table_setn(cli->options, "offer", file);
        apr_table_unset(cli->options, "file");
    }
    bool has_offer = wsag_cli_option(cli, "offer");
    *command = wsag_command_named(has_offer ? "offer" : file || *cli->operands ? "run" : "reserve");
    if (has_offer && *cli->operands)
        return wsag_errorf(WSAG_ERR_INVALID, "give an offer or a command, not both");
    if (has_offer)
        cli->operands = wsag_cli_list(cli, "offer");
    return check_options(cli, *command);
}

static wsag_error_t *negotiate(wsag_cli_t *cli)
{
    audience_t audience = {cli, false};
    wsag_negotiation_options_t *options = WSAG_NEW(cli->pool, wsag_negotiation_options_t);
    *options = (wsag_negotiation_options_t){.review = review, .context = &audience};
    const wsag_subcommand_t *command;
    WSAG_TRY(wsag_cli_bad_input(cli, choose_command(&command, cli)));
    WSAG_TRY(read_options(options, cli));
    cli->negotiation = options;
    wsag_error_t *err = command->run(cli);
    options->context = NULL; /* it is about to go */
    if (!audience.has_listed)
        return err;
    wsag_error_clear(err);
    return NULL;
}

static const wsag_option_t options[] = {
    {"offer", 0, "FILE", "negotiate this wsag:AgreementOffer"},
    {"max-price", 0, "AMOUNT", "pay no more than this"},
    {"latest", 0, "TIME", "start no later than this"},
    {"latest-end", 0, "TIME", "end no later than this"},
    {"min-cpus", 0, "N", "take fewer CPUs, down to this many"},
    {"min-memory", 0, "SIZE", "take less memory, down to this"},
    {"min-storage", 0, "SIZE", "take less storage, down to this"},
    {"min-resource", 0, "NAME=N", "take less of another resource; may be repeated"},
    {"min-length", 0, "LENGTH", "take a shorter time, down to this"},
    {"choices", 0, NULL, "list the site's offers, and make no agreement"},
    {"ask", 0, NULL, "list them, and ask which to take"},
    {"strategy", 0, "NAME", "utility (the default), yes-no or bargain"},
    {"rules", 0, "FILE", "bargain by these rules"},
    {"bid", 0, "AMOUNT", "the price to open with"},
    {"time-weight", 0, "PERCENT", "how much an early start counts against the price (default 50%)"},
    {"rounds", 0, "N", "in how many rounds to go up to --max-price (default 5)"},
    {"pace", 0, "PACE", "steady (the default), firm to concede late, or eager"},
    {0},
};

const wsag_subcommand_t wsag_negotiation_commands[] = {
    {.name = "negotiate",
     .operands = "[COMMAND...]",
     .summary = "Take the best that the site can offer, within your limits",
     .details =
         "Negotiates a job if there is a COMMAND, the offer in a file, or else a reservation, and\n"
         "takes the options of 'run', 'offer' or 'reserve' too. Prints the agreement's id. A "
         "later\n"
         "time is taken freely, less of something only down to a --min option, and other prices\n"
         "only with --max-price. The site is not told your limits.\n\n" WSAG_ABOUT_TIMES "\n\n"
         "  wsag negotiate --cpus 16 --from 9am --for 2h --latest 3pm --max-price 2.50\n"
         "  wsag negotiate --cpus 8 --time 10m --deadline 30m --choices -- ./simulate",
     .options = options,
     .borrows = (const char *const[]){"run", "reserve", "offer", NULL},
     .run = negotiate,
     .names_file = wsag_names_job_file},
    {0},
};
