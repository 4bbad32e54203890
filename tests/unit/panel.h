/* Evaluators in memory, for the tests and the benchmark of private auctions. */
#ifndef WSAG_TESTS_PANEL_H
#define WSAG_TESTS_PANEL_H

#include "veil/conduct.h"
#include "veil/evaluator.h"

#define PANEL_CLOSES (20000 * WSAG_DAY)

typedef struct panel_t panel_t;

struct panel_t {
    wsag_charter_t charter; /* its prices are 10, 12, 14 and so on */
    wsag_custody_t custodies[WSAG_MOST_EVALUATORS];
    unsigned dead; /* a bit for each seat */
    apr_time_t now;
    /** May replace what a seat replies; or NULL. */
    const char *(*meddle)(panel_t *panel, const wsag_evaluator_round_t *round, int seat,
                          const char *reply);
    wsag_board_t *board; /* the auctioneer's */
    apr_pool_t *pool;
};

/** The evaluators are e0, e1 and so on, and each has its name as its identity. */
wsag_error_t *panel_create(panel_t **panel, bool second_price, int levels, int threshold,
                           int evaluators, apr_pool_t *pool);

/** A wsag_carrier_fn. */
void panel_carry(void *panel, wsag_evaluator_round_t *round);

/** Have bidder bN bid a level, where N is the number of bids so far. */
wsag_error_t *panel_bid(panel_t *panel, int level);

#endif
