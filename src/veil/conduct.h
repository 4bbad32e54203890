/* The auctioneer's side. It has no secret: it carries entries between the evaluators, and passes
 * over any that fails or cheats. Where too few are left it fails with WSAG_ERR_UNAVAILABLE, naming
 * each and why. */
#ifndef WSAG_VEIL_CONDUCT_H
#define WSAG_VEIL_CONDUCT_H

#include "veil/board.h"

/** A request for wsag_evaluator_answer, to some of the seats at once. */
typedef struct wsag_evaluator_round_t {
    wsag_entry_kind_t kind;
    const char *shown;
    unsigned seats; /* a bit for each */

    /* Results: one of the two for each of those seats, lasting as long as the board. */
    const char *replies[WSAG_MOST_EVALUATORS];
    const char *problems[WSAG_MOST_EVALUATORS];
} wsag_evaluator_round_t;

typedef void wsag_carrier_fn(void *carrier, wsag_evaluator_round_t *round);

/** Take a board that has only its charter to where it has a key. */
wsag_error_t *wsag_conduct_key(wsag_board_t *board, wsag_carrier_fn *carry, void *carrier);

/** Take a board that has its bids to its outcome. Beginning again gives the same one. */
wsag_error_t *wsag_conduct_search(wsag_board_t *board, wsag_carrier_fn *carry, void *carrier);

#endif
