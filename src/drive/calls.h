/* The calls of an auction for a job, for the dialer, and their replies. Each is harmless to repeat.
 */
#ifndef WSAG_DRIVE_CALLS_H
#define WSAG_DRIVE_CALLS_H

#include "remote/dialer.h"

/* To a registry. */

wsag_dial_t wsag_dial_list_hosts(const wsag_site_t *registry);

/* To a host. */

typedef struct wsag_wanted_auction_t {
    const char *reference;
    const char *name;
    const apr_array_header_t *invited; /* const char *: the references of the bids to come */
    bool second_price;
    const char *currency;
    wsag_money_t reserve;
    wsag_money_t deposit;
    apr_interval_time_t binding;
    apr_interval_time_t length; /* unless it is closed sooner */
} wsag_wanted_auction_t;

wsag_dial_t wsag_dial_open_auction(const wsag_site_t *host, const wsag_wanted_auction_t *wanted,
                                   apr_pool_t *pool);
wsag_dial_t wsag_dial_place_bid(const wsag_site_t *host, const char *auction, wsag_money_t amount,
                                const char *reference, apr_pool_t *pool);
wsag_dial_t wsag_dial_close_auction(const wsag_site_t *host, const char *auction, apr_pool_t *pool);

/** The reply waits a second for a revision later than `after`, unless that is 0. */
wsag_dial_t wsag_dial_get_auction(const wsag_site_t *host, const char *auction, int64_t after,
                                  apr_pool_t *pool);

/** `kept` has the references of the bids whose deposits stay, one to a line. */
wsag_dial_t wsag_dial_release_deposits(const wsag_site_t *host, const char *auction,
                                       const char *kept, apr_pool_t *pool);
wsag_dial_t wsag_dial_claim_deposit(const wsag_site_t *host, const char *auction,
                                    const char *reference, wsag_money_t amount, apr_pool_t *pool);

typedef struct wsag_bid_placing_t {
    const char *reference;
    int place;
    wsag_money_t price;
} wsag_bid_placing_t;

typedef struct wsag_auction_news_t {
    const char *id;
    int64_t revision;
    bool decided;
    apr_array_header_t *placings; /* wsag_bid_placing_t: the winner and the backups */
} wsag_auction_news_t;

/** The outcome of opening or getting one. */
wsag_error_t *wsag_auction_news_read(wsag_auction_news_t *news, const wsag_dial_t *call,
                                     apr_pool_t *pool);

/** Refuse to bid in the auction that `call` got, unless that buys and was opened for the bid with
 * this `reference`. Any buyer could otherwise spend the bidder's money at the host, or replace its
 * bid in someone else's auction. */
wsag_error_t *wsag_auction_vet(wsag_money_t *deposit, const wsag_dial_t *call,
                               const char *reference, apr_pool_t *pool);

/* To a provider. */

typedef struct wsag_call_for_bids_t {
    const char *job;
    const char *host; /* its address */
    const char *auction;
    const char *currency;
    apr_interval_time_t binding;
} wsag_call_for_bids_t;

/** `offer` is a wsag:AgreementOffer element, whose AgreementId is the bid's reference. */
wsag_dial_t wsag_dial_invite(const wsag_site_t *site, const char *offer,
                             const wsag_call_for_bids_t *terms, apr_pool_t *pool);

/** wsag_standing_read takes its outcome. */
wsag_dial_t wsag_dial_harden(const wsag_site_t *site, const char *reference, wsag_money_t price,
                             apr_interval_time_t hold, apr_pool_t *pool);
wsag_dial_t wsag_dial_release_bid(const wsag_site_t *site, const char *reference, apr_pool_t *pool);

#endif
