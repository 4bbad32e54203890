/* The initiator's side of Hold, Commit and Abort: calls for the dialer, and their replies. Each is
 * harmless to repeat. */
#ifndef WSAG_REMOTE_HOLDS_H
#define WSAG_REMOTE_HOLDS_H

#include "remote/dialer.h"
#include "terms/states.h"

/** How an agreement stands at another site, by that site's word. A time that it lacks is 0. */
typedef struct wsag_remote_standing_t {
    const char *id; /* NULL after an Abort that found nothing */
    wsag_state_t state;
    int64_t revision;
    const char *awaits; /* "owner" for a hold that is firm; NULL unless it is Pending */
    apr_time_t start;
    apr_time_t end;
    apr_time_t held_until;
    apr_time_t undo_until;
    const char *currency; /* or NULL */
    wsag_money_t price;
    wsag_money_t held; /* of our money there */
    wsag_money_t charged;
    wsag_money_t penalty;
    wsag_money_t reward;
    wsag_money_t balance; /* what we have paid in all; negative if the site owes */

    /* Only from the reply to a hold. */
    wsag_money_t ending_fee;
    bool metered;
    bool shared_account;
} wsag_remote_standing_t;

/** What it has cost and can still cost. */
wsag_money_t wsag_most_cost(const wsag_remote_standing_t *standing);

/** `offer` is a wsag:AgreementOffer element with an AgreementId. */
wsag_dial_t wsag_dial_hold(const wsag_site_t *site, const char *offer, apr_interval_time_t hold,
                           apr_pool_t *pool);
wsag_dial_t wsag_dial_commit(const wsag_site_t *site, const char *id, bool undoable,
                             apr_pool_t *pool);

/** By the offer's AgreementId, which is known even if the reply to the hold was lost. */
wsag_dial_t wsag_dial_abort(const wsag_site_t *site, const char *agreement_id, apr_pool_t *pool);
wsag_dial_t wsag_dial_describe(const wsag_site_t *site, const char *id, apr_pool_t *pool);

/** The outcome of any of those. A reply that makes no sense is WSAG_ERR_UNAVAILABLE. */
wsag_error_t *wsag_standing_read(wsag_remote_standing_t *standing, const wsag_dial_t *call,
                                 apr_pool_t *pool);

#endif
