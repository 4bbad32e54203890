#include "fulfilment/board.h"

#include <stdlib.h>

bool wsag_score_exceeds(const wsag_score_t *one, const wsag_score_t *other)
{
    for (int rank = WSAG_RANK_COUNT - 1; rank >= 0; rank--) {
        if (one->worth[rank] != other->worth[rank])
            return one->worth[rank] > other->worth[rank];
    }
    return false;
}

wsag_span_t wsag_piece_span(const wsag_piece_t *piece, apr_time_t place)
{
    const wsag_contender_t *promise = piece->promise;
    return place == WSAG_AT_HOME ? (wsag_span_t){promise->start, promise->end}
                                 : (wsag_span_t){place, place + promise->length};
}

static int by_priority(const void *left, const void *right)
{
    const wsag_piece_t *one = *(wsag_piece_t *const *)left, *other = *(wsag_piece_t *const *)right;
    if (one->promise->rank != other->promise->rank)
        return one->promise->rank > other->promise->rank ? -1 : 1;
    if (one->priority != other->priority)
        return one->priority > other->priority ? -1 : 1;
    return (one->promise > other->promise) - (one->promise < other->promise);
}

void wsag_pieces_sort(wsag_piece_t **pieces, int count)
{
    qsort((void *)pieces, (size_t)count, sizeof(wsag_piece_t *), by_priority);
}

static void count_in(wsag_packing_board_t *board, const wsag_piece_t *piece, int sign)
{
    const wsag_contender_t *promise = piece->promise;
    if (piece->place == WSAG_OFF_BOARD)
        return;
    wsag_span_t span = wsag_piece_span(piece, piece->place);
    for (int i = 0; i < promise->share_count; i++)
        (sign > 0 ? wsag_calendar_add : wsag_calendar_remove)(board->calendar, promise->shares[i],
                                                              span.start, span.end);
    board->effort -= promise->share_count;
    board->placed += sign;
    board->score.worth[promise->rank] += (__int128)sign * promise->worth;
}

void wsag_board_put(wsag_packing_board_t *board, wsag_piece_t *piece, apr_time_t place)
{
    if (piece->place == place)
        return;
    count_in(board, piece, -1);
    piece->place = place;
    count_in(board, piece, 1);
}

bool wsag_board_fits_at_home(wsag_packing_board_t *board, const wsag_piece_t *piece)
{
    const wsag_contender_t *promise = piece->promise;
    for (int i = 0; i < promise->share_count; i++) {
        board->effort--;
        if (wsag_calendar_free(board->calendar, promise->shares[i].resource, promise->start,
                               promise->end) < promise->shares[i].amount)
            return false;
    }
    return true;
}

apr_time_t wsag_board_first_from(wsag_packing_board_t *board, const wsag_piece_t *piece,
                                 apr_time_t from)
{
    const wsag_contender_t *promise = piece->promise;
    from = WSAG_MAX(from, promise->earliest);
    if (!promise->length || from > promise->latest)
        return WSAG_OFF_BOARD;
    board->effort -= promise->share_count;
    return wsag_calendar_earliest_fit(board->calendar, promise->shares, promise->share_count,
                                      promise->length, from, promise->latest);
}

apr_time_t wsag_board_earliest(wsag_packing_board_t *board, const wsag_piece_t *piece)
{
    return wsag_board_first_from(board, piece, piece->promise->earliest);
}

apr_time_t wsag_board_find_place(wsag_packing_board_t *board, const wsag_piece_t *piece)
{
    return wsag_board_fits_at_home(board, piece) ? WSAG_AT_HOME : wsag_board_earliest(board, piece);
}

void wsag_board_remember(wsag_packing_board_t *board)
{
    if (!wsag_score_exceeds(&board->score, &board->best))
        return;
    board->best = board->score;
    for (int i = 0; i < board->count; i++)
        board->pieces[i]->best_place = board->pieces[i]->place;
}

void wsag_board_restore_best(wsag_packing_board_t *board)
{
    for (int i = 0; i < board->count; i++)
        wsag_board_put(board, board->pieces[i], board->pieces[i]->best_place);
}

void wsag_board_clear_below(wsag_packing_board_t *board, wsag_precedence_t rank)
{
    for (int i = 0; i < board->count; i++) {
        if (board->pieces[i]->promise->rank < rank)
            wsag_board_put(board, board->pieces[i], WSAG_OFF_BOARD);
    }
}
