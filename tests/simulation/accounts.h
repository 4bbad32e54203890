/* The model's own books, kept from the transfers as they appear. */
#ifndef WSAG_SIMULATION_ACCOUNTS_H
#define WSAG_SIMULATION_ACCOUNTS_H

#include "tests/simulation/site.h"

/** Of tests/simulation/probed.xml. */
#define PENALTY (WSAG_MONEY_UNIT / 100)
#define PENALTY_INTERVAL (10 * WSAG_SECOND)

typedef struct accounts_t accounts_t;

accounts_t *accounts_create(apr_pool_t *pool);

/** After a commit: balances are those of the transfers, within their limits, and nothing is paid
 * twice. */
void accounts_check(accounts_t *accounts, site_t *site, apr_pool_t *scratch_pool);

/** At the end of a run: no money is held. */
void accounts_check_closed(const site_t *site, apr_pool_t *scratch_pool);

/** The intervals of a service in which that term has been charged, with a bit for each. */
uint64_t accounts_intervals(const site_t *site, const wsag_agreement_t *service, const char *term,
                            apr_pool_t *scratch_pool);

#endif
