/* What the runs have achieved, so that the simulation cannot quietly stop testing something. */
#ifndef WSAG_SIMULATION_TALLY_H
#define WSAG_SIMULATION_TALLY_H

#include <stdbool.h>

/** Count a chance for one of the goals of tally.c. Returns `reached`. */
bool tally(const char *goal, bool reached);

/** A goal that was never reached; or NULL. */
const char *tally_missing(void);

void tally_print(void);

#endif
