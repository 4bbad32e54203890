/* Ruin and recreate. A round picks a piece that is off the board, takes off others until it fits,
 * and refills the hole. A slightly worse result is accepted, less so as the effort runs out, since
 * a better one often lies behind it. */
#include "fulfilment/improve.h"

enum {
    MOST_LIFTED = 16,
    MOST_EXTRAS = 3,    /* that are lifted though the newcomer fits */
    MOST_HOPEFULS = 16, /* that are tried in the hole, besides those */
    SCANNED_FOR_ONE_EFFORT = 32,
};

/* How much of a newcomer's worth the first round may lose. */
#define FIRST_TOLERANCE 0.2

/* The share of placings that look beyond the first place. */
#define WANDERING 0.5

/* How much denser than it is a piece may seem when a hole is refilled. */
#define NOISE 0.4

typedef struct round_t {
    wsag_packing_board_t *board;
    uint64_t *seed;
    wsag_piece_t **found; /* room for all */
    wsag_piece_t *touched[1 + MOST_LIFTED + MOST_HOPEFULS];
    apr_time_t old_places[1 + MOST_LIFTED + MOST_HOPEFULS];
    int touched_count;
} round_t;

/* In [0, 1), from Knuth's MMIX generator: libc's may differ between two daemons' machines. */
static double draw(const round_t *round)
{
    *round->seed = *round->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*round->seed >> 11) / (double)(UINT64_C(1) << 53);
}

static int draw_below(const round_t *round, int bound)
{
    return (int)(draw(round) * bound);
}

static wsag_piece_t *take_found(const round_t *round, int index, int *count)
{
    wsag_piece_t *piece = round->found[index];
    round->found[index] = round->found[--*count];
    return piece;
}

static void touch(round_t *round, wsag_piece_t *piece)
{
    round->old_places[round->touched_count] = piece->place;
    round->touched[round->touched_count++] = piece;
}

/* Those that are placed in `span`, or else those that could be but are not. */
static int find(const round_t *round, wsag_span_t span, bool placed)
{
    wsag_packing_board_t *board = round->board;
    int count = 0;
    board->effort -= 1 + board->count / SCANNED_FOR_ONE_EFFORT;
    for (int i = 0; i < board->count; i++) {
        wsag_piece_t *piece = board->pieces[i];
        if (placed == (piece->place != WSAG_OFF_BOARD) &&
            wsag_spans_overlap(span, placed ? wsag_piece_span(piece, piece->place) : piece->reach))
            round->found[count++] = piece;
    }
    return count;
}

/* Of two at random, the denser or else the thinner. */
static wsag_piece_t *take_by_density(const round_t *round, int *count, bool denser)
{
    int one = draw_below(round, *count), other = draw_below(round, *count);
    bool is_denser = round->found[one]->density > round->found[other]->density;
    return take_found(round, is_denser == denser ? one : other, count);
}

static wsag_span_t pick_target(const round_t *round, const wsag_piece_t *newcomer)
{
    const wsag_contender_t *promise = newcomer->promise;
    if (!promise->length || promise->latest < promise->earliest || draw_below(round, 2))
        return wsag_piece_span(newcomer, WSAG_AT_HOME);
    double later = draw(round) * (double)(promise->latest - promise->earliest);
    return wsag_piece_span(newcomer, promise->earliest + (apr_time_t)later);
}

/* Home and the earliest start are not always best, so now and then it looks first from a time at
 * which a piece of this round began or ended. */
static apr_time_t find_some_place(const round_t *round, const wsag_piece_t *piece)
{
    const wsag_contender_t *promise = piece->promise;
    apr_time_t place = wsag_board_find_place(round->board, piece);
    if (place == WSAG_OFF_BOARD || !promise->length || !round->touched_count ||
        draw(round) > WANDERING)
        return place;
    int other = draw_below(round, round->touched_count);
    apr_time_t was = round->old_places[other];
    wsag_span_t span =
        wsag_piece_span(round->touched[other], was == WSAG_OFF_BOARD ? WSAG_AT_HOME : was);
    apr_time_t later =
        wsag_board_first_from(round->board, piece, draw_below(round, 2) ? span.start : span.end);
    return later == WSAG_OFF_BOARD ? place : later;
}

/* Sets *hole to the time that it has freed. Returns whether the newcomer is placed. */
static bool ruin(wsag_span_t *hole, round_t *round, wsag_piece_t *newcomer)
{
    wsag_packing_board_t *board = round->board;
    *hole = pick_target(round, newcomer);
    int count = find(round, *hole, true), extras = draw_below(round, MOST_EXTRAS + 1);
    apr_time_t place = count ? WSAG_OFF_BOARD : wsag_board_find_place(board, newcomer);
    while (count && round->touched_count < MOST_LIFTED && (place == WSAG_OFF_BOARD || extras--)) {
        wsag_piece_t *piece = take_by_density(round, &count, false);
        if (piece->promise->rank > newcomer->promise->rank && !piece->promise->length)
            continue;
        *hole = wsag_spans_join(*hole, wsag_piece_span(piece, piece->place));
        touch(round, piece);
        wsag_board_put(board, piece, WSAG_OFF_BOARD);
        if (place == WSAG_OFF_BOARD)
            place = find_some_place(round, newcomer);
    }
    touch(round, newcomer);
    wsag_board_put(board, newcomer, place);
    return place != WSAG_OFF_BOARD;
}

static bool is_touched(const round_t *round, const wsag_piece_t *piece)
{
    for (int i = 0; i < round->touched_count; i++) {
        if (round->touched[i] == piece)
            return true;
    }
    return false;
}

static void recreate(round_t *round, wsag_span_t hole)
{
    int count = find(round, hole, false);
    for (int hopefuls = 0; count && hopefuls < MOST_HOPEFULS; hopefuls++) {
        wsag_piece_t *piece = take_by_density(round, &count, true);
        if (!is_touched(round, piece))
            touch(round, piece);
    }
    for (int i = 0; i < round->touched_count; i++) {
        round->found[i] = round->touched[i];
        round->found[i]->priority = round->found[i]->density * (1 + NOISE * draw(round));
    }
    wsag_pieces_sort(round->found, round->touched_count);
    for (int i = 0; i < round->touched_count; i++) {
        wsag_piece_t *piece = round->found[i];
        if (piece->place == WSAG_OFF_BOARD)
            wsag_board_put(round->board, piece, find_some_place(round, piece));
    }
}

static void play(round_t *round, double tolerance)
{
    wsag_packing_board_t *board = round->board;
    int count = find(round, (wsag_span_t){INT64_MIN, INT64_MAX}, false);
    wsag_piece_t *newcomer = take_by_density(round, &count, true);
    wsag_score_t least = board->score;
    least.worth[newcomer->promise->rank] -=
        (int64_t)(tolerance * draw(round) * (double)newcomer->promise->worth);
    wsag_span_t hole;
    if (ruin(&hole, round, newcomer)) {
        recreate(round, hole);
        wsag_board_remember(board);
        if (!wsag_score_exceeds(&least, &board->score))
            return;
    }
    for (int i = 0; i < round->touched_count; i++)
        wsag_board_put(board, round->touched[i], round->old_places[i]);
}

void wsag_improve(wsag_packing_board_t *board, apr_pool_t *scratch_pool)
{
    wsag_piece_t **found = (wsag_piece_t **)apr_palloc(scratch_pool, board->count * sizeof(void *));
    uint64_t seed = 1;
    wsag_board_restore_best(board);
    for (int64_t all = board->effort; board->effort > 0 && board->placed < board->count;)
        play(&(round_t){.board = board, .seed = &seed, .found = found},
             FIRST_TOLERANCE * (double)board->effort / (double)all);
}
