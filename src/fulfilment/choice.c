#include "fulfilment/choice.h"

#include <float.h>
#include <stdlib.h>

#include "fulfilment/exhaust.h"
#include "fulfilment/improve.h"

enum {
    MOST_EFFORT_EACH = 10000 /* so that a small loss is dealt with quickly */
};

/* For each resource, how much of it is asked for if it is overbooked, or else 0. */
static const double *weigh_resources(const wsag_contender_t *promises, int count,
                                     const wsag_calendar_t *calendar, apr_pool_t *pool)
{
    int resource_count = 0;
    for (const wsag_contender_t *promise = promises; promise < promises + count; promise++) {
        for (int i = 0; i < promise->share_count; i++)
            resource_count = WSAG_MAX(resource_count, promise->shares[i].resource + 1);
    }
    double *asked = apr_pcalloc(pool, resource_count * sizeof *asked);
    for (const wsag_contender_t *promise = promises; promise < promises + count; promise++) {
        for (int i = 0; i < promise->share_count; i++) {
            wsag_share_t share = promise->shares[i];
            if (wsag_calendar_free(calendar, share.resource, promise->start, promise->end) < 0)
                asked[share.resource] += (double)share.amount;
        }
    }
    return asked;
}

static wsag_piece_t piece_of(wsag_contender_t *promise, const double *asked)
{
    wsag_span_t reach = {promise->start, promise->end};
    if (promise->length && promise->earliest <= promise->latest)
        reach = wsag_spans_join(
            reach, (wsag_span_t){promise->earliest, promise->latest + promise->length});
    double size = DBL_EPSILON;
    for (int i = 0; i < promise->share_count; i++) {
        wsag_share_t share = promise->shares[i];
        size += asked[share.resource] > 0 ? (double)share.amount / asked[share.resource] : 0;
    }
    size *= (double)(promise->end - promise->start);
    return (wsag_piece_t){.promise = promise,
                          .reach = reach,
                          .density = (double)promise->worth / size,
                          .place = WSAG_AT_HOME,
                          .best_place = WSAG_OFF_BOARD};
}

static void put_aside_the_hopeless(wsag_packing_board_t *board)
{
    int count = 0;
    wsag_board_clear_below(board, WSAG_RANK_COUNT);
    for (int i = 0; i < board->count; i++) {
        wsag_piece_t *piece = board->pieces[i];
        if (wsag_board_find_place(board, piece) == WSAG_OFF_BOARD)
            piece->promise->fate = WSAG_FATE_HOPELESS;
        else
            board->pieces[count++] = piece;
    }
    board->count = count;
}

static void fill(wsag_packing_board_t *board,
                 apr_time_t (*find)(wsag_packing_board_t *, const wsag_piece_t *), int first,
                 int end)
{
    for (int i = first; i < end; i++) {
        if (board->pieces[i]->place == WSAG_OFF_BOARD)
            wsag_board_put(board, board->pieces[i], find(board, board->pieces[i]));
    }
}

static apr_time_t find_home(wsag_packing_board_t *board, const wsag_piece_t *piece)
{
    return wsag_board_fits_at_home(board, piece) ? WSAG_AT_HOME : WSAG_OFF_BOARD;
}

/* This keeps all with few moves, where there is room. */
static void place_the_least_free_first(wsag_packing_board_t *board)
{
    for (int i = 0; i < board->count; i++) {
        wsag_piece_t *piece = board->pieces[i];
        piece->priority = piece->promise->length ? -(double)piece->promise->latest : piece->density;
    }
    wsag_pieces_sort(board->pieces, board->count);
    for (int first = 0, end = 0; first < board->count; first = end) {
        while (end < board->count &&
               board->pieces[end]->promise->rank == board->pieces[first]->promise->rank)
            end++;
        fill(board, find_home, first, end);
        fill(board, wsag_board_earliest, first, end);
    }
    wsag_board_remember(board);
}

static void place_the_densest_first(wsag_packing_board_t *board)
{
    wsag_board_clear_below(board, WSAG_RANK_BYSTANDER);
    for (int i = 0; i < board->count; i++)
        board->pieces[i]->priority = board->pieces[i]->density;
    wsag_pieces_sort(board->pieces, board->count);
    fill(board, wsag_board_find_place, 0, board->count);
    wsag_board_remember(board);
}

/* Returns whether the best places are proven so. */
static bool search(wsag_packing_board_t *board, int64_t effort, apr_pool_t *pool)
{
    place_the_least_free_first(board);
    if (board->placed == board->count)
        return true;
    place_the_densest_first(board);
    board->effort = effort;
    if (board->count <= WSAG_MOST_TO_EXHAUST && wsag_exhaust(board, effort / 4))
        return true;
    wsag_improve(board, pool);
    return board->placed == board->count;
}

/* The search may have moved a piece for nothing, or not have noticed room for one. */
static void tidy(wsag_packing_board_t *board)
{
    fill(board, wsag_board_find_place, 0, board->count);
    for (int i = 0; i < board->count; i++) {
        wsag_piece_t *piece = board->pieces[i];
        apr_time_t place = piece->place;
        if (place == WSAG_AT_HOME || place == WSAG_OFF_BOARD)
            continue;
        wsag_board_put(board, piece, WSAG_OFF_BOARD);
        wsag_board_put(board, piece, wsag_board_fits_at_home(board, piece) ? WSAG_AT_HOME : place);
    }
    fill(board, wsag_board_find_place, 0, board->count);
}

static bool decide(wsag_packing_board_t *board, int64_t effort, apr_pool_t *pool)
{
    put_aside_the_hopeless(board);
    bool proven = search(board, effort, pool);
    wsag_board_restore_best(board);
    tidy(board);
    for (int i = 0; i < board->count; i++) {
        const wsag_piece_t *piece = board->pieces[i];
        piece->promise->new_start = piece->place;
        piece->promise->fate = piece->place == WSAG_AT_HOME     ? WSAG_FATE_STAYS
                               : piece->place == WSAG_OFF_BOARD ? WSAG_FATE_OUTWEIGHED
                                                                : WSAG_FATE_MOVES;
    }
    return proven;
}

static int by_reach(const void *left, const void *right)
{
    const wsag_piece_t *one = left, *other = right;
    if (one->reach.start != other->reach.start)
        return one->reach.start < other->reach.start ? -1 : 1;
    return (one->promise > other->promise) - (one->promise < other->promise);
}

/* The first of `pieces`, which are sorted by reach, and all that it competes with, even through
 * others. */
static wsag_packing_board_t next_board(wsag_piece_t *pieces, int count, wsag_piece_t **room)
{
    wsag_packing_board_t board = {.pieces = room};
    for (wsag_span_t reach = pieces->reach;
         board.count < count && wsag_spans_overlap(reach, pieces[board.count].reach);) {
        wsag_piece_t *piece = &pieces[board.count];
        reach = wsag_spans_join(reach, piece->reach);
        board.score.worth[piece->promise->rank] += piece->promise->worth;
        room[board.count++] = piece;
    }
    board.placed = board.count;
    return board;
}

bool wsag_fulfilment_choose(wsag_contender_t *promises, int count, wsag_calendar_t *calendar,
                            apr_pool_t *scratch_pool)
{
    if (!count)
        return true;
    const double *asked = weigh_resources(promises, count, calendar, scratch_pool);
    wsag_piece_t *pieces = apr_palloc(scratch_pool, count * sizeof *pieces);
    wsag_piece_t **room = (wsag_piece_t **)apr_palloc(scratch_pool, count * sizeof(void *));
    for (int i = 0; i < count; i++)
        pieces[i] = piece_of(&promises[i], asked);
    qsort(pieces, (size_t)count, sizeof *pieces, by_reach);
    int64_t effort_each = WSAG_MIN(MOST_EFFORT_EACH, WSAG_CHOICE_EFFORT / count);
    bool proven = true;
    for (int first = 0; first < count;) {
        wsag_packing_board_t board = next_board(pieces + first, count - first, room);
        board.calendar = calendar;
        int end = first + board.count;
        proven &= decide(&board, effort_each * board.count, scratch_pool);
        while (first < end)
            wsag_board_put(&board, &pieces[first++], WSAG_AT_HOME);
    }
    return proven;
}
