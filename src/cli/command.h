/* What a command is, and what it has to work with. To add one, put a row in its file's table. */
#ifndef WSAG_CLI_COMMAND_H
#define WSAG_CLI_COMMAND_H

#include "base/clock.h"
#include "base/text.h"
#include "client/wsag.h"

typedef enum wsag_exit_t {
    WSAG_EXIT_OK,
    WSAG_EXIT_NO,              /* refused, not compliant, or an audit with findings */
    WSAG_EXIT_INPUT,           /* a bad command line, or a file that cannot be read */
    WSAG_EXIT_UNAVAILABLE,     /* a retry may succeed */
    WSAG_EXIT_NO_RESULT = 125, /* in place of a job's exit code */
} wsag_exit_t;

/** A table of these ends with a NULL name. */
typedef struct wsag_option_t {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;
} wsag_option_t;

typedef struct wsag_cli_t wsag_cli_t;

/** A table of these ends with a NULL name. */
typedef struct wsag_subcommand_t {
    const char *name; /* one word, or two */
    /* As the help shows them. Each is one word, in brackets if optional. "[WORD]..." at the end
     * repeats, and "[WORD...]" takes all that is left, whether or not it looks like an option. */
    const char *operands;
    const char *summary;
    const char *details;          /* or NULL */
    const wsag_option_t *options; /* or NULL */
    wsag_error_t *(*run)(wsag_cli_t *cli);
    bool offline; /* needs no `client` */
    /* Whether a first operand stands for --file, which takes the place of all operands; or NULL. */
    bool (*names_file)(const char *operand);
    const char *const *borrows; /* the commands whose options it takes too, and NULL; or NULL */
} wsag_subcommand_t;

extern const wsag_subcommand_t wsag_offer_commands[], wsag_booking_commands[],
    wsag_calendar_commands[], wsag_maintenance_commands[], wsag_file_commands[],
    wsag_follow_commands[], wsag_show_commands[], wsag_agreement_commands[], wsag_check_commands[],
    wsag_replay_commands[], wsag_template_commands[], wsag_session_commands[], wsag_user_commands[],
    wsag_record_commands[];
extern const wsag_subcommand_t wsag_statement_commands[], wsag_fund_commands[],
    wsag_notification_commands[], wsag_monitoring_commands[];
extern const wsag_subcommand_t wsag_document_commands[];
extern const wsag_subcommand_t wsag_grid_commands[];
extern const wsag_subcommand_t wsag_matching_commands[];
extern const wsag_subcommand_t wsag_price_commands[];
extern const wsag_subcommand_t wsag_site_commands[], wsag_clearing_commands[];
extern const wsag_subcommand_t wsag_transfer_commands[];
extern const wsag_subcommand_t wsag_workflow_commands[];
extern const wsag_subcommand_t wsag_auction_commands[], wsag_bid_commands[],
    wsag_verifiable_commands[], wsag_evaluator_commands[];
extern const wsag_subcommand_t wsag_group_commands[], wsag_group_report_commands[];
extern const wsag_subcommand_t wsag_registry_commands[];
extern const wsag_subcommand_t wsag_contract_commands[];
extern const wsag_subcommand_t wsag_negotiation_commands[];
extern const wsag_subcommand_t wsag_authoring_commands[], wsag_archive_commands[];
extern const wsag_subcommand_t wsag_change_commands[];
extern const wsag_subcommand_t wsag_alliance_commands[], wsag_catalogue_commands[];

struct wsag_cli_t {
    const char *const *words; /* the whole command line */
    const wsag_subcommand_t *command;
    apr_table_t *options;
    const char *const *operands; /* ends with NULL */
    bool json;
    apr_time_t now;
    wsag_client_t *client;
    const struct wsag_negotiation_options_t *negotiation; /* for the offer to be made; or NULL */
    int status; /* the exit code; left at 0, it follows from the error returned */
    apr_pool_t *pool;
};

/** The last value given; "" for a switch; NULL if the option was not given. */
const char *wsag_cli_option(const wsag_cli_t *cli, const char *name);

/** Every value given, as const char *. */
apr_array_header_t *wsag_cli_values(const wsag_cli_t *cli, const char *name);

/** The same, ending with NULL. */
const char *const *wsag_cli_list(const wsag_cli_t *cli, const char *name);

/** Blame the command line or a file for `err`, in the exit code. Passes NULL through. */
wsag_error_t *wsag_cli_bad_input(wsag_cli_t *cli, wsag_error_t *err);

/** The same, naming the option. */
wsag_error_t *wsag_cli_bad_option(wsag_cli_t *cli, const char *name, wsag_error_t *err);

/** Blame the command line if both options were given. */
wsag_error_t *wsag_cli_not_both(wsag_cli_t *cli, const char *one, const char *other);

/** A whole number in [1, most]; 0 if the option was not given. */
wsag_error_t *wsag_cli_count(int64_t *count, wsag_cli_t *cli, const char *name, int64_t most);

/** A positive length, rounded up to seconds; 0 if the option was not given. */
wsag_error_t *wsag_cli_seconds(int64_t *seconds, wsag_cli_t *cli, const char *name);

/** An xs:dateTime, or an xs:duration from now; NULL if the option was not given. */
wsag_error_t *wsag_cli_moment(const char **moment, wsag_cli_t *cli, const char *name);

/** The same as an instant, by this machine's clock; *time stays as it is without the option. */
wsag_error_t *wsag_cli_instant(apr_time_t *time, wsag_cli_t *cli, const char *name);

/** An xs:dateTime, for an option that names a time in the past; NULL if it was not given. */
wsag_error_t *wsag_cli_past(const char **bound, wsag_cli_t *cli, const char *name);

/** Read a file that the user named; "-" is standard input. */
wsag_error_t *wsag_cli_read(wsag_text_t **content, wsag_cli_t *cli, const char *path);

/** A place for a call's answer, which is freed when `pool` is cleared. */
wsag_record_t **wsag_cli_record(apr_pool_t *pool);

#endif
