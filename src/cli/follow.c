/* wsag wait and wsag logs. */
#include "cli/follow.h"

#include "base/steady.h"
#include "cli/output.h"
#include "terms/states.h"

#define LONGEST_OUTAGE (5 * WSAG_MINUTE)

/* Milliseconds. New output does not wake a watch, so a running job is polled. */
enum {
    SHORTEST_POLL = 50,
    LONGEST_POLL = 1000,
    LONGEST_WATCH = 30000,
};

typedef struct stream_t {
    const char *name;
    FILE *file;
    int64_t offset;
} stream_t;

typedef struct follower_t {
    wsag_cli_t *cli;
    const char *id;
    bool report;
    bool copy_output;
    stream_t streams[2];
    wsag_record_t **latest;
    const char *reported;
    int poll;
    apr_pool_t *iterpool;
} follower_t;

static follower_t follower_of(wsag_cli_t *cli, const char *agreement)
{
    return (follower_t){.cli = cli,
                        .id = agreement,
                        .streams = {{"output", stdout, 0}, {"error", stderr, 0}},
                        .latest = wsag_cli_record(cli->pool),
                        .poll = SHORTEST_POLL,
                        .iterpool = wsag_pool_create(cli->pool)};
}

static bool has_ended(const wsag_record_t *agreement)
{
    const char *name = wsag_record_text(agreement, "state");
    int state = name ? wsag_state_named(WSAG_MACHINE_AGREEMENT, name) : -1;
    return state >= 0 && wsag_state_is_final(state);
}

static bool has_started(const wsag_record_t *agreement)
{
    const char *phase = wsag_record_text(agreement, "job_phase");
    return phase && !wsag_same(phase, "waiting");
}

/* `size` less a character that is cut off at the end, which a terminal has to get in one piece. */
static size_t whole_characters(const char *bytes, size_t size)
{
    for (size_t back = 1; back <= 3 && back < size; back++) {
        unsigned char byte = (unsigned char)bytes[size - back];
        if (byte < 0x80)
            break;
        if (byte >= 0xc0)
            return back < 2U + (byte >= 0xe0) + (byte >= 0xf0) ? size - back : size;
    }
    return size;
}

static wsag_error_t *copy_stream(follower_t *follower, stream_t *stream)
{
    for (;;) {
        const char *bytes;
        size_t size;
        WSAG_TRY(wsag_client_read(&bytes, &size, follower->cli->client, follower->id, stream->name,
                                  stream->offset));
        if (!size)
            return NULL;
        size = whole_characters(bytes, size);
        apr_pool_clear(follower->iterpool);
        wsag_output_bytes(stream->file, bytes, size, follower->iterpool);
        WSAG_TRY(wsag_output_flush());
        stream->offset += (int64_t)size;
        follower->poll = SHORTEST_POLL;
    }
}

static void report_progress(follower_t *follower)
{
    const wsag_record_t *agreement = *follower->latest;
    const char *stage = wsag_record_text(agreement, "state");
    const char *phase = wsag_record_text(agreement, "job_phase");
    const char *start = wsag_format_zoned_time(agreement, "start", follower->iterpool);
    if (wsag_same(stage, "Observed") && phase)
        stage = has_started(agreement) || !start
                    ? phase
                    : apr_pstrcat(follower->iterpool, "booked to start at ", start, NULL);
    else if (wsag_same(stage, "Observed") && start)
        stage = apr_psprintf(follower->iterpool, "booked from %s until %s", start,
                             wsag_format_zoned_time(agreement, "end", follower->iterpool));
    const char *revoked = wsag_format_zoned_time(agreement, "revoked", follower->iterpool);
    if (revoked)
        stage = apr_pstrcat(follower->iterpool, stage, "; revoked from ", revoked, NULL);
    if (wsag_same(stage, follower->reported))
        return;
    wsag_output_note(follower->cli, "%s: %s", follower->id, stage);
    follower->reported = apr_pstrdup(follower->cli->pool, stage);
}

static int next_watch(follower_t *follower)
{
    if (!*follower->latest || has_ended(*follower->latest))
        return 0;
    if (!follower->copy_output || !has_started(*follower->latest))
        return LONGEST_WATCH;
    int poll = follower->poll;
    follower->poll = WSAG_MIN(2 * poll, LONGEST_POLL);
    return poll;
}

/* Its job writes to the same streams, so the offsets hold. */
static wsag_error_t *go_to_successor(follower_t *follower)
{
    for (const char *next; (next = wsag_record_text(*follower->latest, "superseded_by"));) {
        wsag_record_t *successor;
        WSAG_TRY(wsag_client_describe(&successor, follower->cli->client, next));
        if (follower->report)
            wsag_output_note(follower->cli, "%s: superseded by %s", follower->id, next);
        follower->id = apr_pstrdup(follower->cli->pool, next);
        follower->reported = NULL;
        wsag_record_free(*follower->latest);
        *follower->latest = successor;
    }
    return NULL;
}

/* Output is read after the state, so all of it has been copied once the state is final. */
static wsag_error_t *step(void *argument)
{
    follower_t *follower = argument;
    wsag_record_t *agreement;
    bool first = !*follower->latest;
    apr_pool_clear(follower->iterpool);
    WSAG_TRY(wsag_client_watch(&agreement, follower->cli->client, follower->id,
                               wsag_record_number(*follower->latest, "revision", 0),
                               next_watch(follower)));
    wsag_record_free(*follower->latest);
    *follower->latest = agreement;
    if (first)
        follower->id = apr_pstrdup(follower->cli->pool, wsag_record_text(agreement, "id"));
    WSAG_TRY(go_to_successor(follower));
    agreement = *follower->latest;
    if (follower->report && !has_ended(agreement))
        report_progress(follower);
    if (follower->copy_output && has_started(agreement)) {
        WSAG_TRY(copy_stream(follower, &follower->streams[0]));
        WSAG_TRY(copy_stream(follower, &follower->streams[1]));
    }
    return NULL;
}

wsag_error_t *wsag_through_outage(const wsag_cli_t *cli, wsag_error_t *(*attempt)(void *argument),
                                  void *argument, apr_pool_t *scratch_pool)
{
    wsag_error_t *err = attempt(argument);
    if (err && err->code == WSAG_ERR_UNAVAILABLE)
        wsag_output_note(cli, "%s; trying again for %s", err->message,
                         wsag_span_format(LONGEST_OUTAGE, scratch_pool));
    for (apr_time_t end = wsag_steady_now() + LONGEST_OUTAGE;
         err && err->code == WSAG_ERR_UNAVAILABLE && wsag_steady_now() < end;
         err = attempt(argument)) {
        wsag_error_clear(err);
        apr_sleep(WSAG_SECOND / 2);
    }
    return err;
}

static wsag_error_t *step_to_end(follower_t *follower)
{
    while (!has_ended(*follower->latest))
        WSAG_TRY(wsag_through_outage(follower->cli, step, follower, follower->iterpool));
    return NULL;
}

/* Why the agreement itself last moved. */
static const char *last_cause(const wsag_record_t *agreement)
{
    for (size_t i = wsag_record_count(agreement, "events"); i-- > 0;) {
        const wsag_record_t *event = wsag_record_item(agreement, "events", i);
        if (!wsag_record_text(event, "term"))
            return wsag_record_text(event, "why");
    }
    return NULL;
}

wsag_error_t *wsag_follow_bidding(wsag_cli_t *cli, const char *agreement)
{
    enum {
        PATIENCE_MS = 10000
    };
    wsag_record_t **news = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_describe(news, cli->client, agreement));
    while (wsag_same(wsag_record_text(*news, "awaits"), "adapter")) {
        int64_t revision = wsag_record_number(*news, "revision", 0);
        news = wsag_cli_record(cli->pool);
        WSAG_TRY(wsag_client_watch(news, cli->client, agreement, revision, PATIENCE_MS));
    }
    return wsag_same(wsag_record_text(*news, "state"), "Rejected")
               ? wsag_errorf(WSAG_ERR_REFUSED, "%s", last_cause(*news))
               : NULL;
}

static void report_end(const wsag_cli_t *cli, const wsag_record_t *agreement)
{
    const char *id = wsag_record_text(agreement, "id"), *cause = last_cause(agreement);
    const char *detail = wsag_record_text(wsag_record_child(agreement, "job"), "detail");
    wsag_output_note(cli, "%s: %s%s%s", id, wsag_record_text(agreement, "state"), cause ? ": " : "",
                     cause ? cause : "");
    if (detail && !(cause && strstr(cause, detail)))
        wsag_output_note(cli, "%s: %s", id, detail);
    for (size_t i = 0; i < wsag_record_count(agreement, "guarantees"); i++) {
        const wsag_record_t *guarantee = wsag_record_item(agreement, "guarantees", i);
        wsag_output_note(cli, "%s: guarantee '%s': %s", id, wsag_record_text(guarantee, "name"),
                         wsag_record_text(guarantee, "state"));
    }
    wsag_output_note(cli, "%s: charged %s, penalty %s", id,
                     wsag_format_money(agreement, "charged", cli->pool),
                     wsag_format_money(agreement, "penalty", cli->pool));
}

/* A job that was stopped has not succeeded, even if it exits with 0 when told to stop. */
static int exit_code_of(const wsag_record_t *agreement)
{
    const char *phase = wsag_record_text(agreement, "job_phase");
    if (!phase)
        return wsag_same(wsag_record_text(agreement, "state"), "Complete") ? WSAG_EXIT_OK
                                                                           : WSAG_EXIT_NO_RESULT;
    int64_t code = wsag_record_number(wsag_record_child(agreement, "job"), "exit_code", -1);
    return code >= (wsag_same(phase, "exited") ? 0 : 1) && code <= UINT8_MAX ? (int)code
                                                                             : WSAG_EXIT_NO_RESULT;
}

wsag_error_t *wsag_follow(wsag_cli_t *cli, const char *agreement, bool copy_output)
{
    follower_t follower = follower_of(cli, agreement);
    follower.report = true;
    follower.copy_output = copy_output && !cli->json;
    cli->status = WSAG_EXIT_NO_RESULT;
    WSAG_TRY(step_to_end(&follower));
    if (cli->json)
        wsag_output_record(*follower.latest);
    report_end(cli, *follower.latest);
    WSAG_TRY(wsag_output_flush());
    cli->status = exit_code_of(*follower.latest);
    return NULL;
}

wsag_error_t *wsag_follow_silently(wsag_record_t **ended, int *code, wsag_cli_t *cli,
                                   const char *agreement)
{
    follower_t follower = follower_of(cli, agreement);
    follower.copy_output = !cli->json;
    follower.latest = ended;
    WSAG_TRY(step_to_end(&follower));
    apr_pool_destroy(follower.iterpool);
    *code = exit_code_of(*ended);
    return NULL;
}

static wsag_error_t *wait_for_end(wsag_cli_t *cli)
{
    wsag_record_t **agreement = wsag_cli_record(cli->pool);
    cli->status = WSAG_EXIT_NO_RESULT;
    WSAG_TRY(wsag_client_describe(agreement, cli->client, cli->operands[0]));
    return wsag_follow(cli, wsag_record_text(*agreement, "id"), false);
}

static wsag_error_t *logs(wsag_cli_t *cli)
{
    if (cli->json)
        return wsag_cli_bad_option(
            cli, "json", wsag_errorf(WSAG_ERR_INVALID, "a job's output is copied as it is"));
    follower_t follower = follower_of(cli, cli->operands[0]);
    follower.copy_output = true;
    WSAG_TRY(step(&follower));
    if (!wsag_record_text(*follower.latest, "job_phase"))
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "agreement %s has no job", follower.id);
    if (wsag_cli_option(cli, "follow"))
        return step_to_end(&follower);
    if (!has_started(*follower.latest))
        wsag_output_note(cli, "the job has not started");
    return NULL;
}

static const wsag_option_t logs_options[] = {
    {"follow", 'f', NULL, "go on until the agreement ends"},
    {0},
};

const wsag_subcommand_t wsag_follow_commands[] = {
    {.name = "wait",
     .operands = "AGREEMENT",
     .summary = "Wait for an agreement to end, and exit with its job's exit code",
     .details =
         "The code is 125 if the job has none or wsag itself fails. An agreement with no job\n"
         "gives 0 if it is Complete. Interrupting the wait leaves the job running.",
     .run = wait_for_end},
    {.name = "logs",
     .operands = "AGREEMENT",
     .summary = "Copy a job's output and errors to standard output and standard error",
     .details = "On a terminal, control characters are shown as escapes; '| cat' passes them on.",
     .options = logs_options,
     .run = logs},
    {0},
};
