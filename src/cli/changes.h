/* The options that say how to change an agreement. */
#ifndef WSAG_CLI_CHANGES_H
#define WSAG_CLI_CHANGES_H

#include "cli/terms.h"
#include "client/wsag_change.h"

// clang-format off
#define WSAG_CHANGE_OPTIONS                                                                        \
    {"by", 0, "LENGTH", "this much longer"},                                                       \
    {"shorten", 0, "LENGTH", "this much shorter"},                                                 \
    {"for", 0, "LENGTH", "this long in all, from its start; a job's whole wall time"},             \
    {"until", 0, "TIME", "the new end"},                                                           \
    {"from", 0, "TIME", "the new start, if it has not begun"},                                     \
    {"earliest", 0, NULL, "take the earliest time with room, from that start on"},                 \
    {"deadline", 'd', "TIME", "by when it must end; a job's moves by itself"},                     \
    WSAG_AMOUNT_OPTIONS,                                                                           \
    {"allow", 0, "USER", "let this user draw on the reservation too; may be repeated"}
// clang-format on

/** For a new agreement that supersedes another: say what it has, and what became of that one. */
void wsag_change_report(const wsag_cli_t *cli, const wsag_record_t *agreement);

#endif
