/* Local search, for a board of any size. */
#ifndef WSAG_FULFILMENT_IMPROVE_H
#define WSAG_FULFILMENT_IMPROVE_H

#include "fulfilment/board.h"

/** Improve the best places until all pieces have one, or the effort is spent. */
void wsag_improve(wsag_packing_board_t *board, apr_pool_t *scratch_pool);

#endif
