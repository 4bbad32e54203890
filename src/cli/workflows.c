/* wsag workflow. */
#include "cli/follow.h"
#include "cli/gantt.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "client/wsag_workflows.h"

#define SHORTEST_PAUSE (WSAG_SECOND / 50)
#define LONGEST_PAUSE (2 * WSAG_SECOND)

typedef struct observer_t {
    wsag_cli_t *cli;
    const char *id;
    wsag_record_t **latest;
    bool reports; /* what has changed, on standard error */
} observer_t;

static void show(const wsag_cli_t *cli, const wsag_record_t *workflow)
{
    if (cli->json)
        wsag_output_record(workflow);
    else
        wsag_gantt_print(cli, workflow);
}

static bool has_changed(const wsag_record_t *now, const wsag_record_t *before, const char *field)
{
    return !wsag_same(wsag_record_text(now, field), wsag_record_text(before, field));
}

static void report_changes(const wsag_cli_t *cli, const wsag_record_t *now,
                           const wsag_record_t *before, apr_pool_t *pool)
{
    size_t known = wsag_record_count(before, "notes");
    apr_time_t last = wsag_field_time(wsag_record_item(before, "notes", known - 1), "at", 0);
    for (size_t i = 0; i < wsag_record_count(now, "notes"); i++) {
        const wsag_record_t *note = wsag_record_item(now, "notes", i);
        if (wsag_field_time(note, "at", 0) > last)
            wsag_output_note(cli, "%s", wsag_gantt_note(note, pool));
    }
    for (size_t i = 0; i < wsag_record_count(now, "tasks"); i++) {
        const wsag_record_t *task = wsag_record_item(now, "tasks", i);
        const char *state = wsag_record_text(task, "state"), *site = wsag_record_text(task, "site");
        if (has_changed(task, wsag_record_item(before, "tasks", i), "state") &&
            (wsag_same(state, "running") || wsag_same(state, "done")))
            wsag_output_note(cli, "%s: %s%s%s", wsag_record_text(task, "name"), state,
                             site ? " at " : "", site ? site : "");
    }
}

static wsag_error_t *look(void *argument)
{
    const observer_t *observer = argument;
    wsag_record_t *workflow;
    WSAG_TRY(wsag_client_get_workflow(&workflow, observer->cli->client, observer->id));
    apr_pool_t *pool = wsag_pool_create(observer->cli->pool);
    if (observer->reports)
        report_changes(observer->cli, workflow, *observer->latest, pool);
    apr_pool_destroy(pool);
    wsag_record_free(*observer->latest);
    *observer->latest = workflow;
    return NULL;
}

static bool has_ended(const wsag_record_t *workflow)
{
    return wsag_record_text(workflow, "ended") != NULL;
}

/* A refusal is told once all that was held has been given back. */
static bool is_decided(const wsag_record_t *workflow)
{
    const char *state = wsag_record_text(workflow, "state");
    return wsag_same(state, "refused") ? has_ended(workflow) : !wsag_same(state, "reserving");
}

static wsag_error_t *await(observer_t *observer, bool (*is_there)(const wsag_record_t *workflow))
{
    apr_interval_time_t pause = SHORTEST_PAUSE;
    apr_pool_t *iterpool = wsag_pool_create(observer->cli->pool);
    while (!is_there(*observer->latest)) {
        apr_pool_clear(iterpool);
        apr_sleep(pause);
        pause = WSAG_MIN(pause + pause / 8, LONGEST_PAUSE);
        WSAG_TRY(wsag_through_outage(observer->cli, look, observer, iterpool));
    }
    return NULL;
}

static wsag_error_t *show_or_follow(observer_t *observer)
{
    wsag_cli_t *cli = observer->cli;
    observer->reports = wsag_cli_option(cli, "wait");
    if (observer->reports)
        WSAG_TRY(await(observer, has_ended));
    cli->now = apr_time_now();
    show(cli, *observer->latest);
    if (observer->reports && !wsag_same(wsag_record_text(*observer->latest, "state"), "done"))
        cli->status = WSAG_EXIT_NO;
    return NULL;
}

static wsag_error_t *read_options(wsag_workflow_options_t *options, wsag_cli_t *cli)
{
    wsag_text_t *content;
    WSAG_TRY(wsag_cli_read(&content, cli, cli->operands[0]));
    *options = (wsag_workflow_options_t){content->data, content->size, cli->operands[0],
                                         .reference = wsag_cli_option(cli, "id")};
    WSAG_TRY(wsag_cli_moment(&options->start, cli, "start"));
    return wsag_cli_moment(&options->deadline, cli, "deadline");
}

static wsag_error_t *plan(wsag_cli_t *cli)
{
    wsag_workflow_options_t options;
    wsag_record_t **planned = wsag_cli_record(cli->pool);
    WSAG_TRY(read_options(&options, cli));
    WSAG_TRY(wsag_client_plan_workflow(planned, cli->client, &options));
    show(cli, *planned);
    return NULL;
}

static wsag_error_t *run(wsag_cli_t *cli)
{
    wsag_workflow_options_t options;
    observer_t observer = {cli, .latest = wsag_cli_record(cli->pool)};
    WSAG_TRY(read_options(&options, cli));
    WSAG_TRY(wsag_client_run_workflow(observer.latest, cli->client, &options));
    observer.id = apr_pstrdup(cli->pool, wsag_record_text(*observer.latest, "id"));
    WSAG_TRY(
        wsag_error_wrapf(await(&observer, is_decided), "workflow %s was started", observer.id));
    const wsag_record_t *workflow = *observer.latest;
    if (wsag_same(wsag_record_text(workflow, "state"), "refused"))
        return wsag_errorf(WSAG_ERR_REFUSED, "%s\nnothing is held any longer",
                           wsag_record_text(workflow, "reason"));
    wsag_output_note(cli, "workflow %s is reserved, to end by %s for %s", observer.id,
                     wsag_format_zoned_time(workflow, "end", cli->pool),
                     wsag_format_money(workflow, "price", cli->pool));
    if (cli->json || wsag_cli_option(cli, "wait"))
        return show_or_follow(&observer);
    wsag_output_line("%s", observer.id);
    return NULL;
}

static wsag_error_t *status(wsag_cli_t *cli)
{
    observer_t observer = {cli, cli->operands[0], wsag_cli_record(cli->pool), false};
    WSAG_TRY(look(&observer));
    observer.id = apr_pstrdup(cli->pool, wsag_record_text(*observer.latest, "id"));
    return show_or_follow(&observer);
}

static const char *format_done(const wsag_record_t *workflow, const char *field, apr_pool_t *pool)
{
    return apr_psprintf(pool, "%s/%s", wsag_format_plain(workflow, field, pool),
                        wsag_format_plain(workflow, "task_count", pool));
}

static wsag_error_t *fetch_page(wsag_record_t **page, const wsag_cli_t *cli, const char *cursor)
{
    return wsag_client_list_workflows(page, cli->client, cursor);
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"ID", "id", wsag_format_plain},
        {"OWNER", "owner", wsag_format_plain},
        {"STATE", "state", wsag_format_plain},
        {"DONE", "done_count", format_done},
        {"END", "end", wsag_format_time},
        {"DEADLINE", "deadline", wsag_format_time},
        {"CHARGED", "charged", wsag_format_money},
        {"NAME", "name", wsag_format_plain},
        {0},
    };
    return wsag_table_print_pages(cli, columns, fetch_page, "workflows");
}

static wsag_error_t *cancel(wsag_cli_t *cli)
{
    WSAG_TRY(
        wsag_client_cancel_workflow(cli->client, cli->operands[0], wsag_cli_option(cli, "reason")));
    wsag_output_done(cli, "cancelled", cli->operands[0]);
    return NULL;
}

// clang-format off
#define WINDOW_OPTIONS                                                                             \
    {"start", 0, "TIME", "not before this, in place of the file's Start"},                         \
    {"deadline", 0, "TIME", "in place of the file's Deadline"}
#define WAIT_OPTION {"wait", 'w', NULL, "follow it to its end; exit with 1 unless every task is done"}
// clang-format on

const wsag_subcommand_t wsag_workflow_commands[] = {
    {.name = "workflow plan",
     .operands = "FILE",
     .summary = "Show where and when a graph of jobs would run, and its price",
     .details = "Nothing is held.\n\n" WSAG_ABOUT_TIMES,
     .options = (const wsag_option_t[]){WINDOW_OPTIONS, {0}},
     .run = plan},
    {.name = "workflow run",
     .operands = "FILE",
     .summary = "Reserve a slot for every job of a graph, or for none, and have them run",
     .details = "Prints the workflow's id. The site carries it on after this command has ended."
                "\n\n" WSAG_ABOUT_TIMES "\n\n  wsag workflow run survey.xml --deadline 'fri 17:00'",
     .options =
         (const wsag_option_t[]){
             WINDOW_OPTIONS,
             WAIT_OPTION,
             {"id", 0, "TEXT", "your name for it; repeating the command then starts no other"},
             {0}},
     .run = run},
    {.name = "workflow status",
     .operands = "WORKFLOW",
     .summary = "Show a workflow's progress, with a Gantt picture",
     .options = (const wsag_option_t[]){WAIT_OPTION, {0}},
     .run = status},
    {.name = "workflow list",
     .operands = "",
     .summary = "List workflows, newest first",
     .run = list},
    {.name = "workflow cancel",
     .operands = "WORKFLOW",
     .summary = "Stop a workflow's jobs and give back its slots",
     .options = (const wsag_option_t[]){{"reason", 0, "TEXT", "why, for its record"}, {0}},
     .run = cancel},
    {0},
};
