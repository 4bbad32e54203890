/* Requests to the auction house. Amounts are in cents. */
#ifndef WSAG_SIMULATION_AUCTIONS_H
#define WSAG_SIMULATION_AUCTIONS_H

#include "store/auctions.h"
#include "store/users.h"

typedef enum mechanism_t {
    FIRST_PRICE,
    SECOND_PRICE,
    ENGLISH,
    DUTCH,
    HYBRID,
    COMBINATORIAL,
    PURCHASE, /* bob's, in which the lowest bid wins */
    MECHANISM_COUNT
} mechanism_t;

/** Its id, or NULL. It takes bids for `bidding` seconds, and its slots begin ten after that. */
const char *auction_open(mechanism_t mechanism, int64_t bidding);

bool auction_bid(const char *id, const wsag_user_t *bidder, int cents);
bool auction_cancel(const char *id);

/** As it is now. */
const wsag_auction_t *auction_find(const char *id);

#endif
