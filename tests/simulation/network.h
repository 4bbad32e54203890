/* Takes a broker's calls straight to its suppliers' SOAP fronts, in place of the dialer and the
 * HTTP server. A supplier's address is "https://NAME". */
#ifndef WSAG_SIMULATION_NETWORK_H
#define WSAG_SIMULATION_NETWORK_H

#include "remote/dialer.h"
#include "tests/simulation/site.h"

wsag_dialer_t *network_dialer(site_t *site, apr_pool_t *pool);

#endif
