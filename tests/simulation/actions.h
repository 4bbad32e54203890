/* All that happens by chance in a mix. */
#ifndef WSAG_SIMULATION_ACTIONS_H
#define WSAG_SIMULATION_ACTIONS_H

#include "base/base.h"

/** Choose how often each kind of action occurs in this run, and leave some out. Unless it is
 * `rough`, the provider does nothing that may break a promise. */
void actions_begin(bool rough);

/** Begin one, beside those that are under way. */
void actions_start_one(void);

#endif
