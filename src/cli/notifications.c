/* wsag watch, and the commands on subscriptions. */
#include "cli/follow.h"
#include "cli/table.h"
#include "cli/when.h"

enum {
    LONGEST_WATCH = 30000 /* milliseconds */
};

static const char *format_change(const wsag_record_t *event, apr_pool_t *pool)
{
    const char *kind = wsag_record_text(event, "kind"), *term = wsag_record_text(event, "term");
    bool is_move = wsag_same(kind, "state") || wsag_same(kind, "auction");
    const char *what = is_move ? wsag_record_text(event, "to") : kind;
    const char *penalty = wsag_format_money(event, "penalty", pool);
    return apr_psprintf(pool, "%s%s%s%s%s", term ? term : "", term ? " " : "", what,
                        penalty ? ", penalty " : "", penalty ? penalty : "");
}

static void print_event(const wsag_cli_t *cli, const wsag_record_t *event, apr_pool_t *pool)
{
    if (cli->json) {
        wsag_output_record_line(event);
        return;
    }
    const char *why = wsag_record_text(event, "why");
    wsag_output_line("%s  %s  %s: %s", wsag_format_time(event, "at", pool),
                     wsag_record_text(event, "agreement"), format_change(event, pool),
                     wsag_when_localize(why ? why : "", pool));
}

typedef struct watcher_t {
    wsag_cli_t *cli;
    const char *agreement;
    const char *position;
    wsag_record_t **latest; /* holds the position */
    apr_pool_t *iterpool;
} watcher_t;

static wsag_error_t *print_next(void *argument)
{
    watcher_t *watcher = argument;
    wsag_record_t *batch;
    WSAG_TRY(wsag_client_events(&batch, watcher->cli->client, watcher->agreement, watcher->position,
                                LONGEST_WATCH));
    if (!watcher->position)
        wsag_output_note(watcher->cli, "watching");
    wsag_record_free(*watcher->latest);
    *watcher->latest = batch;
    watcher->position = wsag_record_text(batch, "position");
    apr_pool_clear(watcher->iterpool);
    for (size_t i = 0; i < wsag_record_count(batch, "events"); i++)
        print_event(watcher->cli, wsag_record_item(batch, "events", i), watcher->iterpool);
    /* A prefix that was unique may not stay so. */
    if (watcher->agreement == watcher->cli->operands[0] && watcher->agreement &&
        wsag_record_count(batch, "events"))
        watcher->agreement =
            apr_pstrdup(watcher->cli->pool,
                        wsag_record_text(wsag_record_item(batch, "events", 0), "agreement"));
    return wsag_output_flush();
}

/* Leaves the watcher with no agreement if there is none. */
static wsag_error_t *find_successor(void *argument)
{
    watcher_t *watcher = argument;
    wsag_record_t **ended = wsag_cli_record(watcher->iterpool);
    WSAG_TRY(wsag_client_describe(ended, watcher->cli->client, watcher->agreement));
    watcher->agreement = apr_pstrdup(watcher->cli->pool, wsag_record_text(*ended, "superseded_by"));
    watcher->position = "0";
    return NULL;
}

static wsag_error_t *watch(wsag_cli_t *cli)
{
    const char *agreement = cli->operands[0];
    watcher_t watcher = {cli, agreement, agreement && !wsag_cli_option(cli, "new") ? "0" : NULL,
                         wsag_cli_record(cli->pool), wsag_pool_create(cli->pool)};
    WSAG_TRY(print_next(&watcher));
    for (;;) {
        if (wsag_record_number(*watcher.latest, "ended", false)) {
            WSAG_TRY(wsag_through_outage(cli, find_successor, &watcher, watcher.iterpool));
            if (!watcher.agreement)
                return NULL;
        }
        WSAG_TRY(wsag_through_outage(cli, print_next, &watcher, watcher.iterpool));
    }
}

static wsag_error_t *subscribe(wsag_cli_t *cli)
{
    wsag_subscription_options_t options = {
        .receiver = wsag_trim(cli->operands[0], cli->pool),
        .agreement = cli->operands[1],
        .topics = wsag_cli_list(cli, "topic"),
        .soap = wsag_cli_option(cli, "soap"),
    };
    wsag_record_t **made = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_seconds(&options.length, cli, "for"));
    WSAG_TRY(wsag_client_subscribe(made, cli->client, &options));
    const char *secret = wsag_record_text(*made, "secret");
    if (cli->json)
        wsag_output_record(*made);
    else
        wsag_output_line("%s%s%s", wsag_record_text(*made, "id"), secret ? " " : "",
                         secret ? secret : "");
    wsag_output_note(cli, "subscribed until %s%s", wsag_format_zoned_time(*made, "ends", cli->pool),
                     secret ? "; keep the secret, which is not shown again" : "");
    return NULL;
}

static wsag_error_t *resubscribe(wsag_cli_t *cli)
{
    int64_t length;
    wsag_record_t **renewed = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_seconds(&length, cli, "for"));
    if (!length)
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "say for how long, as in --for 30d"));
    WSAG_TRY(wsag_client_resubscribe(renewed, cli->client, cli->operands[0], length));
    if (cli->json)
        wsag_output_record(*renewed);
    wsag_output_note(cli, "subscribed until %s",
                     wsag_format_zoned_time(*renewed, "ends", cli->pool));
    return NULL;
}

static wsag_error_t *unsubscribe(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_unsubscribe(cli->client, cli->operands[0]));
    wsag_output_done(cli, "unsubscribed", cli->operands[0]);
    return NULL;
}

static const char *format_topics(const wsag_record_t *subscription, const char *field,
                                 apr_pool_t *pool)
{
    return wsag_format_joined(subscription, field, ",", pool);
}

static wsag_error_t *list_subscriptions(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"ID", "id", wsag_format_plain},
        {"SUBSCRIBER", "subscriber", wsag_format_plain},
        {"AGREEMENT", "agreement", wsag_format_plain},
        {"TOPICS", "topics", format_topics},
        {"ENDS", "ends", wsag_format_time},
        {"FORMAT", "format", wsag_format_plain},
        {"RECEIVER", "receiver", wsag_format_plain},
        {"BACKLOG", "backlog", wsag_format_plain},
        {"PROBLEM", "problem", wsag_format_plain},
        {0},
    };
    wsag_record_t **list = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_list_subscriptions(list, cli->client));
    wsag_table_print(cli, columns, *list, "subscriptions");
    return NULL;
}

static const wsag_option_t watch_options[] = {
    {"new", 0, NULL, "leave out what has happened to AGREEMENT so far"},
    {0},
};

static const wsag_option_t subscribe_options[] = {
    {"topic", 0, "TOPIC", "state, warning, violation, remark or auction; repeat it, or get all"},
    {"for", 0, "LENGTH", "how long it lasts (default the longest that the site allows)"},
    {"soap", 0, NULL, "send WS-BaseNotification's Notify in place of signed JSON"},
    {0},
};

static const wsag_option_t resubscribe_options[] = {
    {"for", 0, "LENGTH", "how long it lasts from now"},
    {0},
};

const wsag_subcommand_t wsag_notification_commands[] = {
    {.name = "watch",
     .operands = "[AGREEMENT]",
     .summary = "Print events as they happen, one to a line",
     .details = "With an agreement, prints its history and goes on until it ends. Without, prints "
                "what\nhappens to any of yours from now on; to anyone's, for an administrator.",
     .options = watch_options,
     .run = watch},
    {.name = "subscribe",
     .operands = "URL [AGREEMENT]",
     .summary = "Have the events of an agreement, or of all of yours, sent to a URL",
     .details = "Prints the subscription's id, and the secret that signs each message.\n\n"
                "  wsag subscribe https://hooks.example.org/sla --topic warning --topic violation",
     .options = subscribe_options,
     .run = subscribe},
    {.name = "subscriptions",
     .operands = "",
     .summary = "List your subscriptions, and how their deliveries fare",
     .run = list_subscriptions},
    {.name = "resubscribe",
     .operands = "SUBSCRIPTION",
     .summary = "Give a subscription a new end",
     .options = resubscribe_options,
     .run = resubscribe},
    {.name = "unsubscribe",
     .operands = "SUBSCRIPTION",
     .summary = "End a subscription, and drop what it has yet to deliver",
     .run = unsubscribe},
    {0},
};
