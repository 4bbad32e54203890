/* Promises that compete for the same times, as a search takes them off the calendar and puts them
 * back. */
#ifndef WSAG_FULFILMENT_BOARD_H
#define WSAG_FULFILMENT_BOARD_H

#include "fulfilment/choice.h"

/** A piece's place is a start, or one of these. */
#define WSAG_OFF_BOARD WSAG_NEVER
#define WSAG_AT_HOME INT64_MIN

typedef struct wsag_span_t {
    apr_time_t start, end;
} wsag_span_t;

typedef struct wsag_piece_t {
    wsag_contender_t *promise;
    wsag_span_t reach; /* all the time that it could take */
    double density;    /* its worth for what it takes of the scarce resources */
    double priority;   /* within its rank, for wsag_pieces_sort */
    apr_time_t place;
    apr_time_t best_place;
} wsag_piece_t;

typedef struct wsag_score_t {
    __int128 worth[WSAG_RANK_COUNT];
} wsag_score_t;

typedef struct wsag_packing_board_t {
    wsag_calendar_t *calendar;
    wsag_piece_t **pieces;
    int count;
    int placed;
    wsag_score_t score; /* of those that are placed */
    wsag_score_t best;  /* of their best places */
    int64_t effort;     /* that is left; each use of the calendar takes from it */
} wsag_packing_board_t;

static inline bool wsag_spans_overlap(wsag_span_t one, wsag_span_t other)
{
    return one.start < other.end && other.start < one.end;
}

static inline wsag_span_t wsag_spans_join(wsag_span_t one, wsag_span_t other)
{
    return (wsag_span_t){WSAG_MIN(one.start, other.start), WSAG_MAX(one.end, other.end)};
}

bool wsag_score_exceeds(const wsag_score_t *one, const wsag_score_t *other);

/** The time that it takes in `place`, which is on the board. */
wsag_span_t wsag_piece_span(const wsag_piece_t *piece, apr_time_t place);

/** The highest rank and priority first. */
void wsag_pieces_sort(wsag_piece_t **pieces, int count);

/** Whether or not it fits there. */
void wsag_board_put(wsag_packing_board_t *board, wsag_piece_t *piece, apr_time_t place);

/* These are for a piece that is off the board. Those that find a place may give WSAG_OFF_BOARD. */
bool wsag_board_fits_at_home(wsag_packing_board_t *board, const wsag_piece_t *piece);
apr_time_t wsag_board_first_from(wsag_packing_board_t *board, const wsag_piece_t *piece,
                                 apr_time_t from);
apr_time_t wsag_board_earliest(wsag_packing_board_t *board, const wsag_piece_t *piece);
apr_time_t wsag_board_find_place(wsag_packing_board_t *board, const wsag_piece_t *piece);

/** Note the places as the best, if they are better than those. */
void wsag_board_remember(wsag_packing_board_t *board);
void wsag_board_restore_best(wsag_packing_board_t *board);

/** Take off all but those of `rank` or above. */
void wsag_board_clear_below(wsag_packing_board_t *board, wsag_precedence_t rank);

#endif
