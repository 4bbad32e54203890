/* wsag ls, and the commands that end or decide an agreement. */
#include <strings.h>
#include <unistd.h>

#include "cli/table.h"
#include "terms/states.h"

enum {
    PAGE = 1000,
    SCREENFUL = 50
};

static const char *state_name(int state)
{
    return wsag_state_name(WSAG_MACHINE_AGREEMENT, state);
}

static const char *kind_name(int kind)
{
    return kind < WSAG_KIND_COUNT ? wsag_kind_names[kind] : NULL;
}

/* The name that was typed in any letter case. `name_of` gives NULL past the last. */
static wsag_error_t *spell(const char **name, const char *typed, const char *(*name_of)(int),
                           apr_pool_t *pool)
{
    wsag_text_t *choices = wsag_text_make(100, pool);
    for (int i = 0; (*name = name_of(i)); i++) {
        if (strcasecmp(*name, typed) == 0)
            return NULL;
        wsag_text_addf(choices, "%s%s", i ? ", " : "", *name);
    }
    return wsag_errorf(WSAG_ERR_INVALID, "'%s' is none of %s", typed, choices->data);
}

static wsag_error_t *read_states(const char *const **states, const wsag_cli_t *cli)
{
    apr_array_header_t *names = apr_array_make(cli->pool, 8, sizeof(const char *));
    char *typed = apr_array_pstrcat(cli->pool, wsag_cli_values(cli, "state"), ','), *rest;
    for (char *word = apr_strtok(typed, ", ", &rest); word; word = apr_strtok(NULL, ", ", &rest))
        WSAG_TRY(spell(apr_array_push(names), word, state_name, cli->pool));
    APR_ARRAY_PUSH(names, const char *) = NULL;
    *states = (const char *const *)names->elts;
    return NULL;
}

static wsag_error_t *read_filter(wsag_list_options_t *filter, int64_t *most, wsag_cli_t *cli)
{
    *filter = (wsag_list_options_t){.template_name = wsag_cli_option(cli, "template"),
                                    .owner = wsag_cli_option(cli, "owner"),
                                    .agreement_id = wsag_cli_option(cli, "id")};
    WSAG_TRY(wsag_cli_bad_option(cli, "state", read_states(&filter->states, cli)));
    const char *kind = wsag_cli_option(cli, "kind");
    if (kind)
        WSAG_TRY(
            wsag_cli_bad_option(cli, "kind", spell(&filter->kind, kind, kind_name, cli->pool)));
    WSAG_TRY(wsag_cli_count(&filter->cursor, cli, "cursor", INT64_MAX));
    WSAG_TRY(wsag_cli_count(most, cli, "limit", INT64_MAX));
    if (!*most)
        *most = isatty(STDOUT_FILENO) && !cli->json && !wsag_cli_option(cli, "all") ? SCREENFUL
                                                                                    : INT64_MAX;
    return NULL;
}

/* What sets the agreement apart from a plain promise. */
static const char *format_terms(const wsag_record_t *summary, const char *field,
                                WSAG_UNUSED apr_pool_t *pool)
{
    const char *level = wsag_record_text(summary, field);
    if (wsag_record_text(summary, "revoked"))
        return "revoked";
    if (wsag_record_text(summary, "held_until"))
        return "held";
    return wsag_same(level, "guaranteed") ? NULL : level;
}

static const char *format_length(const wsag_record_t *summary, const char *field, apr_pool_t *pool)
{
    apr_interval_time_t length =
        wsag_field_time(summary, field, 0) - wsag_field_time(summary, "start", WSAG_NEVER);
    if (length <= 0)
        return NULL;
    return wsag_span_format((length + WSAG_SECOND / 2) / WSAG_SECOND * WSAG_SECOND, pool);
}

/* The end of a slot stands for the deadline of anything but a job. */
static const char *format_deadline(const wsag_record_t *summary, const char *field,
                                   apr_pool_t *pool)
{
    return wsag_record_text(summary, "job_phase") ? wsag_format_time(summary, field, pool) : NULL;
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"ID", "id", wsag_format_plain},
        {"OWNER", "owner", wsag_format_plain},
        {"KIND", "kind", wsag_format_plain},
        {"STATE", "state", wsag_format_plain},
        {"JOB", "job_phase", wsag_format_plain},
        {"FROM", "start", wsag_format_time},
        {"FOR", "end", format_length},
        {"DEADLINE", "deadline", format_deadline},
        {"TERMS", "commitment", format_terms},
        {"PRICE", "price", wsag_format_money},
        {"PENALTY", "penalty", wsag_format_plain},
        {"NAME", "title", wsag_format_title},
        {0},
    };
    wsag_list_options_t filter;
    int64_t left;
    WSAG_TRY(read_filter(&filter, &left, cli));
    wsag_printed_table_t *table = wsag_table_begin(cli, columns);
    do {
        wsag_record_t *page;
        filter.limit = (int)WSAG_MIN(left, PAGE);
        WSAG_TRY(wsag_client_list(&page, cli->client, &filter));
        wsag_table_add(table, page, "agreements");
        left -= (int64_t)wsag_record_count(page, "agreements");
        filter.cursor = wsag_record_number(page, "next_cursor", 0);
        wsag_record_free(page);
    } while (filter.cursor && left > 0);
    wsag_table_end(table);
    if (filter.cursor && cli->json)
        wsag_output_json(stderr, json_pack("{sI}", "next_cursor", (json_int_t)filter.cursor));
    if (filter.cursor)
        wsag_output_note(cli, "there are more: go on with --cursor %" APR_INT64_T_FMT,
                         filter.cursor);
    return NULL;
}

static wsag_error_t *print_state(wsag_cli_t *cli)
{
    wsag_record_t **agreement = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_error_wrapf(wsag_client_describe(agreement, cli->client, cli->operands[0]),
                              "it is done, but the new state is unknown"));
    if (cli->json)
        wsag_output_record(*agreement);
    else
        wsag_output_line("%s is %s", wsag_record_text(*agreement, "id"),
                         wsag_record_text(*agreement, "state"));
    if (wsag_record_text(*agreement, "revoked") && !wsag_record_text(*agreement, "ended"))
        wsag_output_note(cli, "its owner has notice until %s",
                         wsag_format_zoned_time(*agreement, "revoked", cli->pool));
    return NULL;
}

static wsag_error_t *terminate(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_terminate(cli->client, cli->operands[0], wsag_cli_option(cli, "reason")));
    return print_state(cli);
}

static wsag_error_t *commit(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_commit(cli->client, cli->operands[0]));
    return print_state(cli);
}

static wsag_error_t *release(wsag_cli_t *cli)
{
    apr_time_t from = 0;
    WSAG_TRY(wsag_cli_instant(&from, cli, "from"));
    wsag_record_t **released = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_release(released, cli->client, cli->operands[0],
                                 from ? wsag_time_format(from, cli->pool) : NULL));
    wsag_output_note(cli, "released from %s", wsag_format_zoned_time(*released, "end", cli->pool));
    return print_state(cli);
}

static wsag_error_t *decide(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_decide(cli->client, cli->operands[0],
                                wsag_same(cli->command->name, "accept"),
                                wsag_cli_option(cli, "reason")));
    return print_state(cli);
}

static wsag_error_t *destroy(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_destroy(cli->client, cli->operands[0]));
    wsag_output_done(cli, "destroyed", cli->operands[0]);
    return NULL;
}

static const wsag_option_t list_options[] = {
    {"state", 's', "STATE", "only in these states, such as pending,observed"},
    {"kind", 0, "KIND", "only this kind: job, reservation, binding, sandbox or service"},
    {"template", 0, "NAME", "only those made under this template"},
    {"owner", 0, "USER", "only this user's"},
    {"id", 0, "ID", "only the one with this AgreementId"},
    {"limit", 'n', "N", "at most this many (default: 50 on a terminal, else all)"},
    {"all", 'a', NULL, "all of them, on a terminal too"},
    {"cursor", 0, "N", "go on where a limited listing stopped"},
    {0},
};

static const wsag_option_t release_options[] = {
    {"from", 0, "TIME", "keep it until then (default: now)"},
    {0},
};

static const wsag_option_t reason_options[] = {
    {"reason", 0, "TEXT", "why; kept in the agreement's history"},
    {0},
};

const wsag_subcommand_t wsag_agreement_commands[] = {
    {.name = "ls",
     .operands = "",
     .summary = "List your agreements, newest first",
     .details = "An administrator sees everyone's.",
     .options = list_options,
     .run = list},
    {.name = "commit",
     .operands = "AGREEMENT",
     .summary = "Keep an agreement that was made with --hold",
     .details = "'wsag terminate' gives the hold up.",
     .run = commit},
    {.name = "release",
     .operands = "AGREEMENT",
     .summary = "Give back the unused time of a reservation or a binding",
     .details = "A reservation goes on for as long as its jobs and bindings need it.",
     .options = release_options,
     .run = release},
    {.name = "terminate",
     .operands = "AGREEMENT",
     .summary = "End an agreement early, with its job and all that depends on it",
     .options = reason_options,
     .run = terminate},
    {.name = "destroy",
     .operands = "AGREEMENT",
     .summary = "Remove an agreement that has ended from view",
     .details = "The site keeps its records.",
     .run = destroy},
    {.name = "accept",
     .operands = "AGREEMENT",
     .summary = "Accept a pending offer as an administrator, or a change that is proposed to you",
     .options = reason_options,
     .run = decide},
    {.name = "reject",
     .operands = "AGREEMENT",
     .summary = "Reject a pending offer as an administrator, or a change that is proposed to you",
     .options = reason_options,
     .run = decide},
    {0},
};
