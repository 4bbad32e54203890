/* The record of a verifiable auction: its announcement, and each bid with what became of it. */
#ifndef WSAG_AUCTION_RECOUNT_H
#define WSAG_AUCTION_RECOUNT_H

#include "auction/commitment.h"
#include "auction/transcript.h"

typedef struct wsag_bid_fate_t {
    int place; /* in the ranking, from 1; or 0 */
    bool won;
    wsag_money_t price; /* if it has a place */
    wsag_money_t forfeited;
} wsag_bid_fate_t;

/** With no bids yet. It lasts as long as `pool`. */
json_t *wsag_recount_begin(const wsag_announcement_t *announcement, apr_pool_t *pool);

/** Add the next bid. `reveal` is NULL if there was none. */
void wsag_recount_add(json_t *record, json_t *commitment, json_t *reveal,
                      const wsag_bid_fate_t *fate, apr_pool_t *scratch_pool);

/** Check every statement in a record, and decide its auction again. */
wsag_scrutiny_fn wsag_recount;

#endif
