/* The wsag group commands that change something. */
#include "cli/members.h"
#include "cli/output.h"
#include "cli/sites.h"

static wsag_error_t *create(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_create_group(cli->client, cli->operands[0],
                                      wsag_cli_option(cli, "currency"),
                                      wsag_cli_option(cli, "manager")));
    wsag_output_done(cli, "created", cli->operands[0]);
    return NULL;
}

static wsag_error_t *allocate(wsag_cli_t *cli)
{
    const char *money = wsag_cli_option(cli, "money"), *serial = wsag_cli_option(cli, "serial"),
               *parallel = wsag_cli_option(cli, "parallel");
    if (!money && !serial && !parallel)
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "give --money, --serial or --parallel"));
    WSAG_TRY(wsag_client_allocate(cli->client, cli->operands[0], money, serial, parallel));
    wsag_output_done(cli, "allocated", cli->operands[0]);
    return NULL;
}

static wsag_error_t *set_partner(wsag_cli_t *cli, const char *provider, const char *address)
{
    wsag_partner_options_t partner = {.provider = provider, .address = address};
    WSAG_TRY(wsag_cli_calling(&partner.login, &partner.token, &partner.authority, cli));
    WSAG_TRY(wsag_client_set_partner(cli->client, cli->operands[0], &partner));
    wsag_output_done(cli, "registered", address);
    return NULL;
}

static wsag_error_t *set_manager(wsag_cli_t *cli)
{
    return set_partner(cli, NULL, cli->operands[1]);
}

static wsag_error_t *set_provider(wsag_cli_t *cli)
{
    return set_partner(cli, cli->operands[1], cli->operands[2]);
}

static wsag_error_t *join(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_affiliate(cli->client, cli->operands[0], cli->operands + 1));
    wsag_output_done(cli, "joined", cli->operands[0]);
    return NULL;
}

static wsag_error_t *leave(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_affiliate(cli->client, NULL, cli->operands));
    wsag_output_done(cli, "left", "their group");
    return NULL;
}

static wsag_member_options_t read_settings(const wsag_cli_t *cli)
{
    return (wsag_member_options_t){.name = cli->operands[1],
                                   .role = wsag_cli_option(cli, "role"),
                                   .privilege = wsag_cli_option(cli, "privilege"),
                                   .money_cap = wsag_cli_option(cli, "cap"),
                                   .cpu_cap = wsag_cli_option(cli, "cpu-cap"),
                                   .money_budget = wsag_cli_option(cli, "budget"),
                                   .cpu_budget = wsag_cli_option(cli, "cpu-budget")};
}

static wsag_error_t *set_role(wsag_cli_t *cli)
{
    wsag_member_options_t role = read_settings(cli);
    WSAG_TRY(wsag_client_set_role(cli->client, cli->operands[0], &role));
    wsag_output_done(cli, "set", role.name);
    return NULL;
}

static wsag_error_t *set_members(wsag_cli_t *cli, const wsag_member_options_t *members, int count)
{
    wsag_record_t **outcome = wsag_cli_record(cli->pool);
    WSAG_TRY(
        wsag_client_set_members(outcome, cli->client, cli->operands[0], members, (size_t)count));
    int added = (int)wsag_record_number(*outcome, "added", 0),
        changed = (int)wsag_record_number(*outcome, "changed", 0);
    if (cli->json)
        wsag_output_record(*outcome);
    wsag_output_note(cli, "%d added, %d changed, %d as before", added, changed,
                     count - added - changed);
    return NULL;
}

static wsag_error_t *set_member(wsag_cli_t *cli)
{
    wsag_member_options_t member = read_settings(cli);
    return set_members(cli, &member, 1);
}

static wsag_error_t *import(wsag_cli_t *cli)
{
    apr_array_header_t *members, *ignored;
    WSAG_TRY(wsag_cli_bad_input(
        cli, wsag_members_read(&members, &ignored, cli->operands[1], cli->pool)));
    for (int i = 0; i < ignored->nelts; i++)
        wsag_output_note(cli, "the column '%.60s' is not used",
                         APR_ARRAY_IDX(ignored, i, const char *));
    return set_members(cli, (const wsag_member_options_t *)members->elts, members->nelts);
}

static wsag_error_t *terminate(wsag_cli_t *cli)
{
    wsag_record_t **outcome = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_terminate_for_group(outcome, cli->client, cli->operands[0],
                                             cli->operands[1], wsag_cli_option(cli, "reason")));
    if (cli->json)
        wsag_output_record(*outcome);
    wsag_output_note(cli, "its provider is told to end %s",
                     wsag_record_text(*outcome, "agreement"));
    return NULL;
}

static const wsag_option_t partner_options[] = {WSAG_CALLING_OPTIONS, {0}};

// clang-format off
#define RULE_OPTIONS                                                                               \
    {"privilege", 0, "WORK", "serial (one CPU), parallel or none"},                                \
    {"cap", 0, "AMOUNT", "the most that one agreement may cost"},                                  \
    {"cpu-cap", 0, "LENGTH", "the most CPU time that one agreement may take"}
// clang-format on

const wsag_subcommand_t wsag_group_commands[] = {
    {.name = "group create",
     .operands = "GROUP",
     .summary = "Add a group or change its manager, as an administrator",
     .details = "It has no money until that is allocated.\n\n"
                "  wsag group create chem --manager maria",
     .options =
         (const wsag_option_t[]){
             {"manager", 0, "USER", "who keeps its members; or as whom its own site calls here"},
             {"currency", 0, "CURRENCY", "of its budgets (default EUR)"},
             {0}},
     .run = create},
    {.name = "group allocate",
     .operands = "GROUP",
     .summary = "Set what a group may use here in all, as an administrator",
     .details = "Each is a new total, not an addition, and may be 'unlimited'.\n\n"
                "  wsag group allocate chem --money 5000 --serial 2000h --parallel 40000h",
     .options = (const wsag_option_t[]){{"money", 0, "AMOUNT", "at first 0"},
                                        {"serial", 0, "LENGTH", "CPU time for work on one CPU"},
                                        {"parallel", 0, "LENGTH", "CPU time for work on several"},
                                        {0}},
     .run = allocate},
    {.name = "group join",
     .operands = "GROUP USER [USER]...",
     .summary = "Have a group decide on and pay for users' agreements, as an administrator",
     .run = join},
    {.name = "group leave",
     .operands = "USER [USER]...",
     .summary = "Have users pay for their own agreements again, as an administrator",
     .run = leave},
    {.name = "group manager",
     .operands = "GROUP ADDRESS",
     .summary = "Register the site that manages a group, as an administrator",
     .details = "  wsag group manager chem https://chem.example:8443 --user hpc --ca chem-ca.pem",
     .options = partner_options,
     .run = set_manager},
    {.name = "group provider",
     .operands = "GROUP USER ADDRESS",
     .summary = "Register a site that provides for a group, as an administrator",
     .details = "USER is the user here as whom that site calls.\n\n"
                "  wsag group provider chem hpc https://hpc.example:8443 --user chem --ca hpc.pem",
     .options = partner_options,
     .run = set_provider},
    {.name = "group role",
     .operands = "GROUP ROLE",
     .summary = "Add a role or change what it may do, as a group's manager",
     .details = "A new role does serial work, with no caps. A cap may be 'unlimited'.\n\n"
                "  wsag group role chem staff --privilege parallel --cap 50",
     .options = (const wsag_option_t[]){RULE_OPTIONS, {0}},
     .run = set_role},
    {.name = "group set",
     .operands = "GROUP MEMBER",
     .summary = "Add a member or change their limits, as a group's manager",
     .details =
         "A budget is a new total, not an addition. A limit may be 'unlimited'; a privilege\n"
         "or a cap may also be 'default', for that of the role.\n\n"
         "  wsag group set chem alice --role staff --budget 200 --cpu-cap 48h",
     .options = (const wsag_option_t[]){{"role", 0, "ROLE", "at first 'member'"},
                                        {"budget", 0, "AMOUNT", "money in all; at first 0"},
                                        {"cpu-budget", 0, "LENGTH", "CPU time in all"},
                                        RULE_OPTIONS,
                                        {0}},
     .run = set_member},
    {.name = "group import",
     .operands = "GROUP FILE",
     .summary = "Add or change members from a CSV file, as a group's manager",
     .details = "The columns are name and any of role, privilege, budget, cap, cpu budget and\n"
                "cpu cap, as for 'group set'. An empty cell changes nothing. If any row is wrong,\n"
                "none is taken.",
     .run = import},
    {.name = "group terminate",
     .operands = "GROUP ID",
     .summary = "End a member's negotiation or agreement, as a group's manager",
     .details = "ID is an agreement's id, or a unique prefix of one, as 'group report' shows it.",
     .options = (const wsag_option_t[]){{"reason", 0, "TEXT", "why; the member sees it"}, {0}},
     .run = terminate},
    {0},
};
