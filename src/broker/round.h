/* One round of buying by auction: an auction at one host for each part, up to its ranking. Each
 * invitation is stored before it is sent and each call can be repeated, so a round that is cut off
 * is taken up again with the same outcome. */
#ifndef WSAG_BROKER_ROUND_H
#define WSAG_BROKER_ROUND_H

#include "broker/purchase.h"
#include "store/drive.h"

typedef struct wsag_bidding_round_t {
    int number;                       /* from 1; 0 before the first */
    apr_array_header_t *invitations;  /* wsag_invitation_t, by place once they are ranked */
    wsag_money_t reserve;             /* the most that the broker pays for all the parts */
    wsag_money_t deposit;             /* for each bid */
    const char *trouble;              /* the last that any round met; or NULL */
    apr_array_header_t *failed_hosts; /* const char *: their names */
} wsag_bidding_round_t;

/** Find the agreement's last round, and rule out the sites that have defaulted on it. */
wsag_error_t *wsag_round_load(wsag_purchase_t *purchase);

/** Fails with WSAG_ERR_REFUSED, saying what each site said, if no host or no supplier is left. */
wsag_error_t *wsag_round_begin(wsag_purchase_t *purchase);

/** Invite, close and rank, unless that has been done. */
wsag_error_t *wsag_round_finish(wsag_purchase_t *purchase);

/** The best invitation for a part that may still be hardened; or NULL. */
wsag_invitation_t *wsag_round_leader(const wsag_bidding_round_t *round,
                                     const wsag_requirement_t *need);

/** NULL if the site is no longer one of the need's. */
wsag_prospect_t *wsag_option_at(const wsag_requirement_t *need, const char *site);

/** Wait a moment and return true, unless `[drive] patience` has passed `since` or the site stops.
 */
bool wsag_round_may_retry(const wsag_purchase_t *purchase, apr_time_t since);

/** A call that failed because this site is stopping says nothing about the other. */
wsag_error_t *wsag_round_check_running(const wsag_purchase_t *purchase);

#endif
