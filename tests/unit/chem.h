/* The group chem, at any provider and manager. The two may be one site. */
#ifndef WSAG_TESTS_CHEM_H
#define WSAG_TESTS_CHEM_H

#include "agreement/groups.h"
#include "groups/roster.h"
#include "store/permits.h"

#define CHEM "chem"

/** As whom each site calls the other. */
extern wsag_user_t chem_peer;

/** It has 100 EUR, and each member has 10 EUR and may do parallel work. */
void chem_found(wsag_core_t *provider, wsag_core_t *manager, wsag_user_t *members[2]);

void chem_allocate(wsag_core_t *provider, const char *money, const char *serial,
                   const char *parallel);
void chem_set(wsag_core_t *manager, wsag_settings_t member);

/** Give letters to a site, and wait for its answers. */
wsag_error_t *chem_hand_in(wsag_core_t *site, wsag_mail_t *mail, apr_pool_t *pool);

/** A copy that lasts as long as the test. */
wsag_mail_t chem_keep(wsag_mail_t mail);

/* Of the manager's store. */

wsag_membership_t chem_member(wsag_db_t *db, const char *name);

/** Its wsag_permit_t, oldest first. */
apr_array_header_t *chem_permits(wsag_db_t *db);

/** The last of those for an agreement; or NULL. */
const wsag_permit_t *chem_permit(const apr_array_header_t *permits, const char *id);

/** Of the provider's. */
wsag_balance_t chem_balance(wsag_db_t *db, const char *unit);

/** How many letters wait in either. */
int64_t chem_backlog(wsag_db_t *db);

#endif
