/* First each piece stays at home or does not. The rest then take their earliest places, in every
 * order. That misses nothing: where a set fits at all, it fits with no piece able to start sooner,
 * and placing those in the order of their starts gives each just that start. */
#include "fulfilment/exhaust.h"

typedef struct search_t {
    wsag_packing_board_t *board;
    int64_t reserve;
    bool cut_short;
} search_t;

static bool must_stop(search_t *search)
{
    search->cut_short |= search->board->effort <= search->reserve;
    return search->cut_short;
}

// NOLINTBEGIN(misc-no-recursion): twice WSAG_MOST_TO_EXHAUST deep at most
static void try_orders(search_t *search, apr_time_t last_start)
{
    wsag_packing_board_t *board = search->board;
    apr_time_t starts[WSAG_MOST_TO_EXHAUST];
    wsag_score_t bound = board->score;
    int count = board->count;
    wsag_board_remember(board);
    for (int i = 0; i < count; i++) {
        const wsag_piece_t *piece = board->pieces[i];
        starts[i] =
            piece->place == WSAG_OFF_BOARD ? wsag_board_earliest(board, piece) : WSAG_OFF_BOARD;
        if (starts[i] != WSAG_OFF_BOARD)
            bound.worth[piece->promise->rank] += piece->promise->worth;
    }
    for (int i = 0; i < count && wsag_score_exceeds(&bound, &board->best); i++) {
        if (starts[i] == WSAG_OFF_BOARD || starts[i] < last_start || must_stop(search))
            continue;
        wsag_board_put(board, board->pieces[i], starts[i]);
        try_orders(search, starts[i]);
        wsag_board_put(board, board->pieces[i], WSAG_OFF_BOARD);
    }
}

/* `bound` leaves out those before `next` that neither stay nor can move. */
static void try_homes(search_t *search, int next, wsag_score_t bound)
{
    wsag_packing_board_t *board = search->board;
    if (!wsag_score_exceeds(&bound, &board->best) || must_stop(search))
        return;
    if (next == board->count) {
        try_orders(search, WSAG_AT_HOME);
        return;
    }
    wsag_piece_t *piece = board->pieces[next];
    if (wsag_board_fits_at_home(board, piece)) {
        wsag_board_put(board, piece, WSAG_AT_HOME);
        try_homes(search, next + 1, bound);
        wsag_board_put(board, piece, WSAG_OFF_BOARD);
    }
    if (wsag_board_earliest(board, piece) == WSAG_OFF_BOARD)
        bound.worth[piece->promise->rank] -= piece->promise->worth;
    try_homes(search, next + 1, bound);
}
// NOLINTEND(misc-no-recursion)

bool wsag_exhaust(wsag_packing_board_t *board, int64_t reserve)
{
    search_t search = {board, reserve, false};
    wsag_score_t all = {0};
    wsag_board_clear_below(board, WSAG_RANK_COUNT);
    for (int i = 0; i < board->count; i++)
        all.worth[board->pieces[i]->promise->rank] += board->pieces[i]->promise->worth;
    try_homes(&search, 0, all);
    return !search.cut_short;
}
