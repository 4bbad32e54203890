/* Taking capacity back: by right from preemptible agreements, and at a price from the rest. */
#ifndef WSAG_AGREEMENT_REVOKE_H
#define WSAG_AGREEMENT_REVOKE_H

#include "agreement/case.h"

/** End it now. A job takes a moment to stop, but what it held is promised to others at once. */
wsag_error_t *wsag_evict(wsag_case_t *item, wsag_party_t party, const char *why);

/** End an agreement that is not guaranteed at `at`, which must leave it its notice. */
wsag_error_t *wsag_revoke(wsag_case_t *item, apr_time_t at, const char *why);

/** Revoke as little as it takes for a new agreement to fit its window; nothing, if that cannot be
 * done with the notice that each is due. What the site loses by that on other users' agreements
 * goes into the fee_offset of one that is not binding yet; see wsag_added_fee. */
wsag_error_t *wsag_make_room(wsag_case_t *item);

/** The start that wsag_make_room would make room for, or WSAG_NEVER. Changes nothing. */
wsag_error_t *wsag_find_room(apr_time_t *start, wsag_case_t *item);

/** An offer that someone may yet withdraw or decline takes nothing from others. */
static inline bool wsag_may_make_room(const wsag_agreement_t *agreement)
{
    return agreement->commitment == WSAG_GUARANTEED && !agreement->undecided &&
           !agreement->uncommitted && !agreement->predecessor;
}

#endif
