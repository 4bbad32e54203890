/* Requests about agreements that exist. Each returns whether it was acknowledged. */
#ifndef WSAG_SIMULATION_COMMANDS_H
#define WSAG_SIMULATION_COMMANDS_H

#include "tests/simulation/model.h"

typedef enum verb_t {
    COMMIT,
    COMMIT_UNDOABLY,
    ABORT,
    ACCEPT,
    REJECT,
    TERMINATE,
    REVOKE, /* a termination by the provider */
    RELEASE,
    DESTROY,
    TERMINATE_FOR_GROUP,
} verb_t;

/** By whoever that is for. */
bool command(verb_t verb, const known_t *known);

/** Tell the provider whether a service of tests/simulation/probed.xml is up. */
bool measure(const known_t *service, bool up);

const wsag_user_t *owner_of(const known_t *known);

#endif
