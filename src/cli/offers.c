/* wsag run and wsag offer. */
#include "cli/offers.h"

#include <limits.h>

#include <stdlib.h>

#include "base/money.h"
#include "cli/changes.h"
#include "cli/documents.h"
#include "cli/files.h"
#include "cli/follow.h"
#include "cli/job_file.h"
#include "cli/output.h"
#include "cli/terms.h"

wsag_error_t *wsag_offer_read_options(wsag_offer_options_t *options, wsag_cli_t *cli)
{
    *options = (wsag_offer_options_t){.agreement_id = wsag_cli_option(cli, "id"),
                                      .pending = wsag_cli_option(cli, "pending")};
    options->negotiation = cli->negotiation;
    options->max_price = cli->negotiation ? NULL : wsag_cli_option(cli, "max-price");
    if (options->max_price)
        WSAG_TRY(wsag_cli_bad_option(cli, "max-price",
                                     wsag_money_parse(&(wsag_money_t){0}, options->max_price)));
    options->supersedes = wsag_cli_option(cli, "supersedes");
    WSAG_TRY(wsag_cli_not_both(cli, "hold", "wait"));
    WSAG_TRY(wsag_cli_seconds(&options->hold, cli, "hold"));
    return wsag_keyring_read_option(options, cli);
}

static void note_promise(const wsag_cli_t *cli, const wsag_record_t *agreement)
{
    wsag_text_t *line = wsag_text_make(100, cli->pool);
    const char *id = wsag_record_text(agreement, "id");
    bool is_job = wsag_same(wsag_record_text(agreement, "kind"), "job");
    const char *last = is_job ? "deadline" : "end";
    const char *start = wsag_format_zoned_time(agreement, "start", cli->pool);
    const char *end = wsag_format_zoned_time(agreement, last, cli->pool);
    const char *lapse = wsag_format_zoned_time(agreement, "held_until", cli->pool);
    if (start)
        wsag_text_addf(line, ", start %s", start);
    if (end)
        wsag_text_addf(line, ", %s %s", last, end);
    wsag_output_note(cli, "%s: %s, price %s%s", id, wsag_record_text(agreement, "state"),
                     wsag_format_money(agreement, "price", cli->pool), line->data);
    if (lapse && wsag_cli_option(cli, "hold"))
        wsag_output_note(cli, "it is held until %s; keep it with 'wsag commit %s'", lapse, id);
    else if (lapse)
        wsag_output_note(cli, "%s has until %s to decide",
                         wsag_record_text(agreement, "proposed_by") ? "its owner" : "the site",
                         lapse);
    wsag_change_report(cli, agreement);
}

/* The agreement exists by now, so a failure to describe it must not look like a refusal. */
wsag_error_t *wsag_offer_announce(wsag_cli_t *cli, const wsag_record_t *created)
{
    const char *id = wsag_record_text(created, "id");
    wsag_record_t **agreement = wsag_cli_record(cli->pool);
    bool waiting = wsag_cli_option(cli, "wait");
    if (wsag_cli_option(cli, "auction") && wsag_cli_option(cli, "hold"))
        WSAG_TRY(wsag_error_wrapf(wsag_follow_bidding(cli, id), "agreement %s", id));
    if (!waiting && !cli->json)
        wsag_output_line("%s", id);
    fflush(stdout);
    wsag_error_clear(wsag_client_describe(agreement, cli->client, id));
    if (*agreement)
        note_promise(cli, *agreement);
    if (waiting)
        return wsag_error_wrapf(wsag_follow(cli, id, true), "agreement %s was made", id);
    if (cli->json)
        wsag_output_record(*agreement ? *agreement : created);
    return NULL;
}

wsag_error_t *wsag_offer_not_made(wsag_cli_t *cli, wsag_error_t *err)
{
    if (err && wsag_cli_option(cli, "wait"))
        cli->status = WSAG_EXIT_NO_RESULT;
    return err;
}

static wsag_error_t *read_environment(const char *const **environment, const wsag_cli_t *cli)
{
    apr_array_header_t *settings = wsag_cli_values(cli, "env");
    for (int i = 0; i < settings->nelts; i++) {
        const char **setting = &APR_ARRAY_IDX(settings, i, const char *);
        if (strchr(*setting, '='))
            continue;
        const char *value = getenv(*setting);
        if (!value)
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not set here; give NAME=value", *setting);
        *setting = apr_pstrcat(cli->pool, *setting, "=", value, NULL);
    }
    APR_ARRAY_PUSH(settings, const char *) = NULL;
    *environment = (const char *const *)settings->elts;
    return NULL;
}

static wsag_error_t *read_job(wsag_job_options_t *job, wsag_cli_t *cli)
{
    *job =
        (wsag_job_options_t){.command = cli->operands, .sandbox = wsag_cli_option(cli, "sandbox")};
    WSAG_TRY(wsag_cli_not_both(cli, "best-effort", "deadline"));
    WSAG_TRY(wsag_cli_not_both(cli, "best-effort", "in"));
    WSAG_TRY(wsag_terms_read(&job->booking, cli));
    WSAG_TRY(wsag_cli_seconds(&job->booking.length, cli, "time"));
    WSAG_TRY(wsag_cli_count(&job->booking.reruns, cli, "reruns", INT_MAX));
    WSAG_TRY(wsag_cli_moment(&job->booking.start, cli, "start"));
    WSAG_TRY(wsag_cli_moment(&job->booking.deadline, cli, "deadline"));
    WSAG_TRY(wsag_cli_bad_option(cli, "env", read_environment(&job->environment, cli)));
    return wsag_files_read_options(job, cli);
}

static wsag_error_t *run(wsag_cli_t *cli)
{
    wsag_job_options_t job;
    wsag_offer_options_t options;
    WSAG_TRY(read_job(&job, cli));
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    if (wsag_cli_option(cli, "file"))
        return wsag_job_file_run(cli, &job, &options);
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_offer_not_made(cli, wsag_client_run(created, cli->client, &job, &options)));
    WSAG_TRY(wsag_offer_announce(cli, *created));
    return wsag_files_collect(cli, wsag_record_text(*created, "id"));
}

static wsag_error_t *offer(wsag_cli_t *cli)
{
    wsag_dialect_options_t stated = wsag_document_options(cli, WSAG_OFFER_DOCUMENT);
    wsag_document_t document;
    wsag_offer_options_t options;
    WSAG_TRY(wsag_document_read(&document, cli, cli->operands[0], &stated));
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    wsag_record_t **created = wsag_cli_record(cli->pool);
    wsag_error_t *err = wsag_client_offer(created, cli->client, document.text->data,
                                          document.text->size, cli->operands[0], &options);
    WSAG_TRY(wsag_offer_not_made(cli, wsag_dialect_blame(err, &document.conversion, cli->pool)));
    return wsag_offer_announce(cli, *created);
}

// clang-format off
#define WAIT_OPTIONS                                                                               \
    {"wait", 'w', NULL, "show progress and output, and exit with the job's exit code"},            \
    {"pending", 0, NULL, "let the site decide later"}
// clang-format on

static const wsag_option_t run_options[] = {
    {"file", 'f', "FILE", "run what this JSDL or RSL file describes; other options override it"},
    WSAG_AMOUNT_OPTIONS,
    {"time", 't', "LENGTH", "the longest that the job may run, such as 90s, 10m or 1h30m"},
    {"deadline", 'd', "TIME", "when the site promises that it will have finished"},
    {"start", 0, "TIME", "start no sooner than this"},
    {"in", 0, "RESERVATION", "run in this reservation"},
    {"sandbox", 0, "SANDBOX", "run with this sandbox's account and workspace"},
    {"best-effort", 0, NULL, "no deadline: run when there is a gap"},
    WSAG_PREEMPTIBLE_OPTION,
    {"reruns", 0, "N", "run it again, up to N times, if the provider loses it"},
    {"env", 'e', "NAME[=VALUE]", "set a variable, by default to its value here; may be repeated"},
    {"stage-in", 0, "URL[=FILE]", "have the site fetch this first; may be repeated"},
    {"stage-out", 0, "FILE=URL", "have the site deliver this afterwards; may be repeated"},
    {"upload", 0, "FILE", "send this file from here first; may be repeated"},
    {"download", 0, "FILE", "with --wait, fetch this file afterwards; may be repeated"},
    WSAG_SUPPLIER_OPTIONS,
    WSAG_PART_OPTION,
    WSAG_BUY_BY_AUCTION_OPTIONS,
    WSAG_IN_PART_OPTION,
    WSAG_AGREEMENT_OPTIONS,
    WAIT_OPTIONS,
    WSAG_OFFER_OPTIONS,
    {0},
};

static const wsag_option_t file_options[] = {
    {"supersedes", 0, "AGREEMENT", "have it take the place of this one"},
    WAIT_OPTIONS,
    WSAG_OFFER_OPTIONS,
    WSAG_PLACEHOLDER_OPTION,
    WSAG_DIALECT_OPTIONS,
    {0},
};

const wsag_subcommand_t wsag_offer_commands[] = {
    {.name = "run",
     .operands = "COMMAND [ARGUMENT...]",
     .summary = "Run a job with a promised deadline",
     .details =
         "Prints the agreement's id. No shell reads the command, and what is left out comes\n"
         "from the template (batch). A COMMAND that ends in .jsdl, .rsl, .xrsl or .xml\n"
         "is taken as --file.\n\n" WSAG_ABOUT_TIMES "\n\n"
         "  wsag run --cpus 2 --time 10m --deadline 1h --wait -- sh -c 'nproc; date'",
     .options = run_options,
     .run = run,
     .names_file = wsag_names_job_file},
    {.name = "offer",
     .operands = "FILE",
     .summary = "Send a wsag:AgreementOffer",
     .details =
         "Prints the agreement's id. FILE may be - for standard input. A template is offered\n"
         "as it stands:\n\n"
         "  wsag template make availability domain=example.org | wsag offer -",
     .options = file_options,
     .run = offer},
    {0},
};
