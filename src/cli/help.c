#include "cli/help.h"

#include <stdio.h>

#include "cli/arguments.h"

static void print_options(const char *heading, const wsag_option_t *options, apr_pool_t *pool)
{
    if (options)
        printf("\n%s:\n", heading);
    for (; options && options->name; options++) {
        const char *letter = options->letter ? apr_psprintf(pool, "-%c,", options->letter) : "";
        printf("  %3s --%-22s %s\n", letter,
               apr_pstrcat(pool, options->name, " ", options->value, NULL), options->help);
    }
}

static void print_command(const wsag_subcommand_t *command, apr_pool_t *pool)
{
    printf("Usage: wsag %s [OPTION...]%s%s\n\n%s.\n", command->name, *command->operands ? " " : "",
           command->operands, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    if (strstr(command->operands, "AGREEMENT"))
        puts("\nAGREEMENT is an id, a unique prefix of one, or an endpoint address.");
    print_options("Options", command->options, pool);
    for (const char *const *name = command->borrows; name && *name; name++)
        printf("%s%s%s", name == command->borrows ? "\nFurther options: those of " : "", *name,
               name[1] ? ", " : ".\n");
}

static void print_commands(const char *group)
{
    puts("\nCommands:");
    const wsag_subcommand_t *command;
    for (size_t i = 0; (command = wsag_command_at(i)); i++) {
        if (!group || wsag_command_in_group(command, group))
            printf("  %-20s  %s\n", command->name, command->summary);
    }
}

/* The man page and the shells' completion are made from what --help-all prints. */
void wsag_help_print(const wsag_cli_t *cli)
{
    bool all = !cli->command && wsag_cli_option(cli, "help-all");
    if (cli->command) {
        print_command(cli->command, cli->pool);
    } else {
        puts("Usage: wsag [OPTION...] COMMAND ...\n\n"
             "Book compute with a promise attached, at a WS-Agreement site.");
        if (!all)
            print_commands(cli->operands[0]);
        puts("\n'wsag COMMAND --help' describes one command, and 'wsag --help-all' all of them.\n"
             "'wsag --version' prints the version.\n\n"
             "Exit codes: 0 done, 1 refused, 2 bad command line or file, 3 site unavailable.");
    }
    print_options("Options of every command", wsag_common_options, cli->pool);
    for (size_t i = 0; all && wsag_command_at(i); i++) {
        putchar('\n');
        print_command(wsag_command_at(i), cli->pool);
    }
}
