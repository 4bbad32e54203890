/* Branch and bound, for a board with few pieces. */
#ifndef WSAG_FULFILMENT_EXHAUST_H
#define WSAG_FULFILMENT_EXHAUST_H

#include "fulfilment/board.h"

enum {
    WSAG_MOST_TO_EXHAUST = 12
};

/** Improve the best places until none can be better, or the effort is down to `reserve`. Returns
 * whether it got to the end. */
bool wsag_exhaust(wsag_packing_board_t *board, int64_t reserve);

#endif
