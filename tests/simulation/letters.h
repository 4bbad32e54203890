/* The line between the provider and the group's manager, and what that manager does. */
#ifndef WSAG_SIMULATION_LETTERS_H
#define WSAG_SIMULATION_LETTERS_H

#include "agreement/core.h"

wsag_send_fn letters_send;

/** Once all is over, the manager must know just what the provider's agreements say. */
void letters_compare(void);

#endif
