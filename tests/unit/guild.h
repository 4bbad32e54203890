/* The world with a group, chem, to which alice and bob belong. Its manager is the world's own core
 * or a second one, reached over a line that the test can spoil. */
#ifndef WSAG_TESTS_GUILD_H
#define WSAG_TESTS_GUILD_H

#include "tests/unit/chem.h"
#include "tests/unit/world.h"

typedef enum line_t {
    SOUND,
    CUT,        /* nothing leaves */
    REPLY_LOST, /* letters are acted on */
    HELD_UP,    /* letters arrive only with guild_replay */
} line_t;

extern line_t to_manager, to_provider;

void guild_begin(bool remote, const char *config);

void guild_allocate(const char *money, const char *serial, const char *parallel);
void guild_set(wsag_settings_t member);

/** Let both sites send and do all that they can. */
void guild_catch_up(void);

/** Deliver one of the calls that were held up, if there is any. */
void guild_replay(void);

/** As the manager. Nothing is sent yet. */
wsag_error_t *guild_terminate(const char *id);

wsag_membership_t guild_member(const char *name);

/** Of the group at the provider. */
wsag_balance_t guild_balance(const char *unit);

/** The manager's wsag_permit_t, oldest first. */
apr_array_header_t *guild_permits(void);

/** The manager's for an agreement. */
const wsag_permit_t *guild_permit(const char *id);

/** How many letters wait at both sites. */
int64_t guild_backlog(void);

#endif
