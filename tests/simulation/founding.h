/* The stores that a run begins with: users, templates, a signer and the group. */
#ifndef WSAG_SIMULATION_FOUNDING_H
#define WSAG_SIMULATION_FOUNDING_H

#include "base/base.h"

typedef struct stores_t {
    const char *provider, *manager; /* their URLs; the second may be NULL */
} stores_t;

/** They are good for one run. What later runs use again is kept in `lasting_pool`. */
stores_t found_stores(bool remote_manager, apr_pool_t *lasting_pool);

#endif
