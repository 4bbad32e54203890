/* How much of the site's future one user may have booked, and of its store may fill. */
#ifndef WSAG_AGREEMENT_QUOTA_H
#define WSAG_AGREEMENT_QUOTA_H

#include "agreement/case.h"

typedef struct wsag_quotas_t wsag_quotas_t;

wsag_quotas_t *wsag_quotas_create(apr_pool_t *pool);

/** Refuse a new agreement, whose bookings are planned, if it would take its owner past the quota.
 * A change counts only for what it adds. */
wsag_error_t *wsag_check_quota(wsag_case_t *item, const wsag_user_t *owner);

/** Refuse a new agreement if its owner's have lately taken too much of the store. Neither of these
 * asks the store. */
wsag_error_t *wsag_check_intake(const wsag_case_t *item, const wsag_user_t *owner);

/** Once it is admitted. */
void wsag_count_intake(const wsag_case_t *item, const wsag_user_t *owner);

#endif
