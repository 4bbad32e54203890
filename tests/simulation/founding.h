/* The stores that a run begins with: users, templates, a signer, the group and suppliers. */
#ifndef WSAG_SIMULATION_FOUNDING_H
#define WSAG_SIMULATION_FOUNDING_H

#include "tests/simulation/cast.h"

extern const char *const supplier_names[MOST_OTHERS];

typedef struct stores_t {
    const char *provider, *others[MOST_OTHERS]; /* their URLs */
} stores_t;

/** They are good for one run. What later runs use again is kept in `lasting_pool`. */
stores_t found_stores(layout_t layout, apr_pool_t *lasting_pool);

#endif
