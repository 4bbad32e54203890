/* One short story for each protocol, for the sweeps. */
#ifndef WSAG_SIMULATION_SCENARIOS_H
#define WSAG_SIMULATION_SCENARIOS_H

#include "tests/simulation/cast.h"

typedef struct scenario_t {
    const char *name;
    bool (*play)(void); /* whether its users got what they wanted */
    setting_t setting;
} scenario_t;

/** Ends with one that has no name. */
extern const scenario_t scenarios[];

#endif
