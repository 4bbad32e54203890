#include "cli/gantt.h"

#include "cli/chart.h"
#include "cli/table.h"
#include "cli/when.h"

static bool is_in(const wsag_record_t *record, const char *state)
{
    return wsag_same(wsag_record_text(record, "state"), state);
}

static wsag_extent_t extent_of(const wsag_record_t *task, const char *start, const char *end,
                               apr_time_t open_end)
{
    wsag_extent_t extent = {wsag_field_time(task, start, WSAG_NEVER),
                            wsag_field_time(task, end, open_end)};
    if (extent.start != WSAG_NEVER)
        extent.end = WSAG_MAX(extent.end, extent.start + 1);
    return extent;
}

/* Once it is over, the picture is of what happened, and the rest of the plan is cut off. */
static wsag_chart_t fit(const wsag_cli_t *cli, const wsag_record_t *workflow)
{
    apr_time_t from = WSAG_NEVER, until = wsag_field_time(workflow, "end", 0);
    bool ran = until != 0;
    for (size_t i = 0; i < wsag_record_count(workflow, "tasks"); i++) {
        const wsag_record_t *task = wsag_record_item(workflow, "tasks", i);
        from = WSAG_MIN(from, wsag_field_time(task, "planned_start", WSAG_NEVER));
        from = WSAG_MIN(from, wsag_field_time(task, "started", WSAG_NEVER));
        if (!ran)
            until = WSAG_MAX(until, wsag_field_time(task, "planned_end", 0));
    }
    return wsag_chart_fit(from, WSAG_MAX(until, from + WSAG_SECOND), cli->pool);
}

static char mark_of_run(const wsag_record_t *task)
{
    if (is_in(task, "done"))
        return '#';
    return is_in(task, "running") ? '>' : 'X';
}

static void print_picture(const wsag_cli_t *cli, const wsag_record_t *workflow)
{
    const wsag_chart_t chart = fit(cli, workflow);
    apr_time_t deadline = wsag_field_time(workflow, "deadline", 0);
    bool is_plan = is_in(workflow, "planned");
    wsag_chart_heading(&chart);
    for (size_t i = 0; i < wsag_record_count(workflow, "tasks"); i++) {
        const wsag_record_t *task = wsag_record_item(workflow, "tasks", i);
        const char *site = wsag_record_text(task, "site");
        char *row = wsag_chart_blank(&chart);
        wsag_chart_bar(row, &chart, extent_of(task, "planned_start", "planned_end", 0),
                       is_plan ? '=' : '.');
        wsag_chart_bar(row, &chart, (wsag_extent_t){deadline, deadline + 1}, '|');
        wsag_chart_bar(row, &chart, extent_of(task, "start", "end", 0), '=');
        wsag_chart_bar(row, &chart, extent_of(task, "started", "finished", cli->now),
                       mark_of_run(task));
        wsag_chart_row(
            &chart,
            apr_pstrcat(cli->pool, wsag_record_text(task, "name"), site ? " @" : NULL, site, NULL),
            row);
    }
    wsag_chart_legend(is_plan ? (const char *[]){"= slot", "| deadline", NULL}
                              : (const char *[]){". first plan", "= slot", "> running", "# done",
                                                 "X stopped", "| deadline", NULL});
}

/* The most telling of the times that a task has. */
static const char *format_when(const wsag_record_t *task, const char *const fields[3],
                               apr_pool_t *pool)
{
    const char *field = wsag_record_text(task, fields[0]) ? fields[0]
                        : is_in(task, "planned")          ? fields[2]
                                                          : fields[1];
    return wsag_format_time(task, field, pool);
}

static const char *format_start(const wsag_record_t *task, const char *field, apr_pool_t *pool)
{
    return format_when(task, (const char *[]){field, "start", "planned_start"}, pool);
}

static const char *format_end(const wsag_record_t *task, const char *field, apr_pool_t *pool)
{
    return format_when(task, (const char *[]){field, "end", "planned_end"}, pool);
}

static const char *format_sentence(const wsag_record_t *record, const char *field, apr_pool_t *pool)
{
    const char *text = wsag_record_text(record, field);
    return text ? wsag_when_localize(text, pool) : NULL;
}

const char *wsag_gantt_note(const wsag_record_t *note, apr_pool_t *pool)
{
    const char *task = wsag_record_text(note, "task");
    return apr_psprintf(pool, "%s%s%s", task ? task : "", task ? ": " : "",
                        format_sentence(note, "what", pool));
}

static const char *format_progress(const wsag_record_t *workflow, const char *field,
                                   apr_pool_t *pool)
{
    const char *reason = format_sentence(workflow, "reason", pool);
    if (is_in(workflow, "planned"))
        return "planned; nothing is held";
    return apr_psprintf(pool, "%s, %s of %s tasks done%s%s", wsag_record_text(workflow, field),
                        wsag_format_plain(workflow, "done_count", pool),
                        wsag_format_plain(workflow, "task_count", pool), reason ? "; " : "",
                        reason ? reason : "");
}

static const char *format_deadline(const wsag_record_t *workflow, const char *field,
                                   apr_pool_t *pool)
{
    const char *verdict = wsag_record_text(workflow, "ended") ? ", missed" : ", at risk";
    return apr_pstrcat(pool, wsag_format_zoned_time(workflow, field, pool),
                       wsag_record_number(workflow, "late", 0) ? verdict : NULL, NULL);
}

static void print_heading(const wsag_record_t *workflow, apr_pool_t *pool)
{
    bool is_plan = is_in(workflow, "planned"), is_over = wsag_record_text(workflow, "ended");
    const wsag_printed_column_t fields[] = {
        {"Workflow", "id", wsag_format_plain},
        {"Name", "name", wsag_format_plain},
        {"State", "state", format_progress},
        {is_over ? "Ended" : "Ends by", "end", wsag_format_zoned_time},
        {"Deadline", "deadline", format_deadline},
        {"Price", "price", wsag_format_money},
        {is_plan ? NULL : "Charged", "charged", wsag_format_money},
        {0},
    };
    wsag_table_print_fields(fields, workflow, pool);
}

void wsag_gantt_print(const wsag_cli_t *cli, const wsag_record_t *workflow)
{
    static const wsag_printed_column_t columns[] = {
        {"TASK", "name", wsag_format_plain}, {"STATE", "state", wsag_format_plain},
        {"SITE", "site", wsag_format_plain}, {"FROM", "started", format_start},
        {"UNTIL", "finished", format_end},   {"JOB", "job", wsag_format_plain},
        {"NOTE", "detail", format_sentence}, {0},
    };
    print_heading(workflow, cli->pool);
    putchar('\n');
    print_picture(cli, workflow);
    putchar('\n');
    wsag_table_print(cli, columns, workflow, "tasks");
    for (size_t i = 0; i < wsag_record_count(workflow, "notes"); i++) {
        const wsag_record_t *note = wsag_record_item(workflow, "notes", i);
        if (!i)
            putchar('\n');
        wsag_output_line("%s  %s", wsag_format_time(note, "at", cli->pool),
                         wsag_gantt_note(note, cli->pool));
    }
}
