/* Reading the command line. */
#ifndef WSAG_CLI_ARGUMENTS_H
#define WSAG_CLI_ARGUMENTS_H

#include "cli/command.h"

/** Those that every command takes, before or after its name. */
extern const wsag_option_t wsag_common_options[];

/** The command at `index` in the order of the help; NULL past the last. */
const wsag_subcommand_t *wsag_command_at(size_t index);

/** There has to be one. */
const wsag_subcommand_t *wsag_command_named(const char *name);

/** Whether `word` is the first of the two in the command's name. */
bool wsag_command_in_group(const wsag_subcommand_t *command, const char *word);

/** Set the command, options and operands. Where help is asked for, the command may stay NULL, and
 * the first operand is then the name of a group of commands, or NULL. */
wsag_error_t *wsag_arguments_parse(wsag_cli_t *cli, const char *const *words);

#endif
