#include "cli/arguments.h"

#include <stdarg.h>

#include <apr_getopt.h>

#include "base/letters.h"

enum {
    FIRST_WITHOUT_LETTER = 256
};

const wsag_option_t wsag_common_options[] = {
    {"site", 0, "SITE", "act as admin of the site in this folder (or set WSAG_SITE)"},
    {"profile", 0, "NAME", "use this login, not 'default' (or set WSAG_PROFILE)"},
    {"json", 0, NULL, "write JSON, for programs"},
    {"timeout", 0, "LENGTH", "how long to wait for each answer (default 60s)"},
    {"help", 'h', NULL, "describe the command"},
    {0},
};

const wsag_subcommand_t *wsag_command_at(size_t index)
{
    static const wsag_subcommand_t *const tables[] = {
        wsag_offer_commands,        wsag_booking_commands,    wsag_change_commands,
        wsag_negotiation_commands,  wsag_calendar_commands,   wsag_price_commands,
        wsag_file_commands,         wsag_follow_commands,     wsag_notification_commands,
        wsag_show_commands,         wsag_agreement_commands,  wsag_monitoring_commands,
        wsag_check_commands,        wsag_document_commands,   wsag_replay_commands,
        wsag_template_commands,     wsag_authoring_commands,  wsag_archive_commands,
        wsag_statement_commands,    wsag_fund_commands,       wsag_maintenance_commands,
        wsag_session_commands,      wsag_user_commands,       wsag_record_commands,
        wsag_contract_commands,     wsag_grid_commands,       wsag_group_commands,
        wsag_group_report_commands, wsag_alliance_commands,   wsag_catalogue_commands,
        wsag_matching_commands,     wsag_site_commands,       wsag_clearing_commands,
        wsag_registry_commands,     wsag_transfer_commands,   wsag_workflow_commands,
        wsag_auction_commands,      wsag_verifiable_commands, wsag_bid_commands,
        wsag_evaluator_commands,
    };
    for (size_t i = 0; i < WSAG_COUNT(tables); i++) {
        for (const wsag_subcommand_t *command = tables[i]; command->name; command++) {
            if (index-- == 0)
                return command;
        }
    }
    return NULL;
}

const wsag_subcommand_t *wsag_command_named(const char *name)
{
    size_t index = 0;
    while (!wsag_same(wsag_command_at(index)->name, name))
        index++;
    return wsag_command_at(index);
}

bool wsag_command_in_group(const wsag_subcommand_t *command, const char *word)
{
    return wsag_starts_with(command->name, word) && command->name[strlen(word)] == ' ';
}

static void WSAG_PRINTF(2, 3) note_complaint(void *complaint, const char *format, ...)
{
    wsag_text_t *text = complaint;
    va_list arguments;
    va_start(arguments, format);
    wsag_text_add(text, apr_pvsprintf(text->pool, format, arguments));
    va_end(arguments);
}

static void add_options(apr_array_header_t *known, const wsag_option_t *options)
{
    for (; options && options->name; options++) {
        int key = options->letter ? options->letter : FIRST_WITHOUT_LETTER + known->nelts;
        APR_ARRAY_PUSH(known, apr_getopt_option_t) =
            (apr_getopt_option_t){options->name, key, options->value != NULL, NULL};
    }
}

static const apr_getopt_option_t *known_options(const wsag_cli_t *cli, const wsag_option_t *own)
{
    apr_array_header_t *known = apr_array_make(cli->pool, 16, sizeof(apr_getopt_option_t));
    add_options(known, wsag_common_options);
    add_options(known, own);
    for (const char *const *name = cli->command ? cli->command->borrows : NULL; name && *name;
         name++)
        add_options(known, wsag_command_named(*name)->options);
    APR_ARRAY_PUSH(known, apr_getopt_option_t) = (apr_getopt_option_t){0};
    return (const apr_getopt_option_t *)known->elts;
}

/* APR refuses a bare "-", so while it reads, this takes the place of one. */
static const char dash_in_disguise[] = "dash";

static const char *undisguised(const char *word)
{
    return word == dash_in_disguise ? "-" : word;
}

/* Take the options out of the operands, whose first word is a name and is dropped. */
static wsag_error_t *take_options(wsag_cli_t *cli, const wsag_option_t *own, bool anywhere)
{
    const apr_getopt_option_t *table = known_options(cli, own);
    apr_array_header_t *words = apr_array_make(cli->pool, 16, sizeof(const char *));
    for (const char *const *word = cli->operands; *word; word++)
        APR_ARRAY_PUSH(words, const char *) = wsag_same(*word, "-") ? dash_in_disguise : *word;
    apr_getopt_t *reader;
    apr_getopt_init(&reader, cli->pool, words->nelts, (const char *const *)words->elts);
    wsag_text_t *complaint = wsag_text_make(0, cli->pool);
    reader->interleave = anywhere;
    reader->errfn = note_complaint;
    reader->errarg = complaint;
    int key;
    const char *value;
    apr_status_t status;
    while ((status = apr_getopt_long(reader, table, &key, &value)) == APR_SUCCESS) {
        const apr_getopt_option_t *option = table;
        while (option->optch != key)
            option++;
        apr_table_addn(cli->options, option->name, value ? undisguised(value) : "");
    }
    for (int i = reader->ind; i < reader->argc; i++)
        reader->argv[i] = undisguised(reader->argv[i]);
    cli->operands = reader->argv + reader->ind;
    if (status == APR_EOF)
        return NULL;
    const char *after_name = strstr(complaint->data, ": ");
    return wsag_errorf(WSAG_ERR_INVALID, "%s",
                       wsag_trim(after_name ? after_name + 2 : "bad option", cli->pool));
}

/* Leaves the last word of the command's name as the first operand. */
static wsag_error_t *find_command(wsag_cli_t *cli)
{
    const char *first = cli->operands[0], *second = cli->operands[1];
    wsag_text_t *choices = wsag_text_make(0, cli->pool);
    const wsag_subcommand_t *command;
    for (size_t i = 0; (command = wsag_command_at(i)); i++) {
        const char *rest =
            wsag_command_in_group(command, first) ? command->name + strlen(first) + 1 : NULL;
        if (rest ? wsag_same(rest, second) : wsag_same(command->name, first)) {
            cli->operands += rest != NULL;
            cli->command = command;
            return NULL;
        }
        if (rest)
            wsag_text_addf(choices, "%s%s", choices->size ? ", " : "", rest);
    }
    if (!choices->size)
        return wsag_errorf(WSAG_ERR_INVALID, "there is no command '%s'", first);
    if (wsag_same(second, "--help") || wsag_same(second, "-h"))
        apr_table_setn(cli->options, "help", "");
    return wsag_cli_option(cli, "help")
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID, "'%s' needs one of: %s", first, choices->data);
}

static wsag_error_t *check_operands(const wsag_cli_t *cli)
{
    const char *const *given = cli->operands;
    char *wanted = apr_pstrdup(cli->pool, cli->command->operands), *rest;
    for (char *name = apr_strtok(wanted, " ", &rest); name; name = apr_strtok(NULL, " ", &rest)) {
        if (strstr(name, "...") || (!*given && *name == '['))
            return NULL;
        if (!*given++)
            return wsag_errorf(WSAG_ERR_INVALID, "%s is missing", name);
    }
    return *given ? wsag_errorf(WSAG_ERR_INVALID, "'%s' is one word too many", *given) : NULL;
}

wsag_error_t *wsag_arguments_parse(wsag_cli_t *cli, const char *const *words)
{
    static const wsag_option_t before_command[] = {
        {"version", 0, NULL, NULL}, {"help-all", 0, NULL, NULL}, {0}};
    cli->options = apr_table_make(cli->pool, 8);
    cli->words = cli->operands = words;
    WSAG_TRY(take_options(cli, before_command, false));
    if (wsag_cli_option(cli, "help-all"))
        apr_table_setn(cli->options, "help", "");
    if (wsag_same(cli->operands[0], "help")) {
        apr_table_setn(cli->options, "help", "");
        cli->operands++;
    }
    if (!cli->operands[0])
        return wsag_cli_option(cli, "help") || wsag_cli_option(cli, "version")
                   ? NULL
                   : wsag_errorf(WSAG_ERR_INVALID, "a command is missing");
    WSAG_TRY(find_command(cli));
    if (!cli->command)
        return NULL;
    WSAG_TRY(take_options(cli, cli->command->options, !strstr(cli->command->operands, "...]")));
    bool (*names_file)(const char *) = cli->command->names_file;
    if (names_file && !wsag_cli_option(cli, "file") && names_file(cli->operands[0])) {
        apr_table_setn(cli->options, "file", cli->operands[0]);
        WSAG_TRY(take_options(cli, cli->command->options, true));
    }
    bool has_file = names_file && wsag_cli_option(cli, "file");
    return has_file || wsag_cli_option(cli, "help") ? NULL : check_operands(cli);
}
