#include "veil/conduct.h"

#include "base/letters.h"
#include "veil/evaluator.h"
#include "veil/mixing.h"

enum {
    LONGEST_ENTRY = 2048 /* of an evaluator */
};

typedef struct conductor_t {
    wsag_board_t *board;
    wsag_carrier_fn *carry;
    void *carrier;
    const char *problems[WSAG_MOST_EVALUATORS];
} conductor_t;

static const char *trouble_with(const conductor_t *conductor, int seat)
{
    const wsag_board_t *board = conductor->board;
    if (board->seats[seat].offence)
        return board->seats[seat].offence;
    if (conductor->problems[seat])
        return conductor->problems[seat];
    return board->stage > WSAG_ENTRY_ENROLMENT && !board->seats[seat].enrolled ? "did not enrol"
                                                                               : NULL;
}

static wsag_error_t *find_helpers(unsigned *seats, const conductor_t *conductor)
{
    const wsag_charter_t *charter = &conductor->board->charter;
    wsag_text_t *troubles = wsag_text_make(100, conductor->board->curve.pool);
    *seats = 0;
    for (int seat = 0; seat < charter->evaluators; seat++) {
        const char *trouble = trouble_with(conductor, seat);
        if (trouble)
            wsag_text_addf(troubles, "; %s: %s", charter->names[seat], trouble);
        else
            *seats |= 1U << seat;
    }
    return __builtin_popcount(*seats) >= charter->threshold
               ? NULL
               : wsag_errorf(WSAG_ERR_UNAVAILABLE, "it takes %d of the %d evaluators%s",
                             charter->threshold, charter->evaluators, troubles->data);
}

/* Only what was asked for gets to the board, or a reply could close a stage for everyone. */
static wsag_error_t *take_reply(wsag_board_t *board, const wsag_evaluator_round_t *round, int seat)
{
    apr_pool_t *pool = board->curve.pool;
    const apr_array_header_t *lines = wsag_board_lines(round->replies[seat], pool);
    const char *start = apr_psprintf(pool, "%s %s ", wsag_entry_kind_names[round->kind],
                                     board->charter.names[seat]);
    int least = round->kind != WSAG_ENTRY_COMPLAINT && round->kind != WSAG_ENTRY_BID;
    int most = round->kind == WSAG_ENTRY_COMPLAINT ? board->charter.evaluators : least;
    if (lines->nelts < least || lines->nelts > most)
        return wsag_errorf(WSAG_ERR_INVALID, "its reply has %d entries", lines->nelts);
    WSAG_EACH (const char *, line, lines) {
        if (!wsag_starts_with(*line, start) || strlen(*line) > LONGEST_ENTRY)
            return wsag_errorf(WSAG_ERR_INVALID, "its reply is not what was asked for");
        WSAG_TRY(wsag_board_add(board, *line));
    }
    return NULL;
}

static void hold_round(conductor_t *conductor, wsag_entry_kind_t kind, const char *shown,
                       unsigned seats)
{
    wsag_board_t *board = conductor->board;
    wsag_evaluator_round_t round = {kind, shown, .seats = seats};
    conductor->carry(conductor->carrier, &round);
    for (int seat = 0; seat < board->charter.evaluators; seat++) {
        if (!(seats & 1U << seat))
            continue;
        wsag_error_t *err = round.problems[seat] ? NULL : take_reply(board, &round, seat);
        conductor->problems[seat] =
            err ? apr_pstrdup(board->curve.pool, err->message) : round.problems[seat];
        wsag_error_clear(err);
    }
}

/* As many of the sound entries from *next on as one request holds. */
static const char *showing(const wsag_board_t *board, int *next)
{
    wsag_text_t *text = wsag_text_make(4096, board->curve.pool);
    for (; *next < board->sound->nelts; ++*next) {
        const char *line = APR_ARRAY_IDX(board->sound, *next, const char *);
        if (text->size + strlen(line) >= WSAG_LONGEST_SHOWING)
            break;
        wsag_text_add(text, line);
        wsag_text_add(text, "\n");
    }
    return text->data;
}

wsag_error_t *wsag_conduct_key(wsag_board_t *board, wsag_carrier_fn *carry, void *carrier)
{
    conductor_t conductor = {board, carry, .carrier = carrier};
    unsigned seats;
    WSAG_TRY(find_helpers(&seats, &conductor));
    for (wsag_entry_kind_t kind = WSAG_ENTRY_ENROLMENT; kind < WSAG_ENTRY_BID; kind++) {
        hold_round(&conductor, kind, showing(board, &(int){0}), seats);
        WSAG_TRY(find_helpers(&seats, &conductor));
        WSAG_TRY(wsag_board_reach(board, kind + 1));
    }
    return NULL;
}

/* Mixes come one at a time, and shares as many at once as are missing. */
static void advance(conductor_t *conductor, unsigned helpers, int first_entry)
{
    const wsag_board_t *board = conductor->board;
    int threshold = board->charter.threshold;
    bool mixing = __builtin_popcount(board->question.mixers) < threshold;
    int wanted = mixing ? 1 : threshold - __builtin_popcount(board->question.openers);
    unsigned seats = 0;
    for (int seat = 0; seat < board->charter.evaluators; seat++) {
        if (helpers & 1U << seat && __builtin_popcount(seats) < wanted &&
            (mixing ? wsag_mix_is_due : wsag_shares_are_due)(board, seat))
            seats |= 1U << seat;
    }
    hold_round(conductor, mixing ? WSAG_ENTRY_MIX : WSAG_ENTRY_SHARES, showing(board, &first_entry),
               seats);
}

wsag_error_t *wsag_conduct_search(wsag_board_t *board, wsag_carrier_fn *carry, void *carrier)
{
    conductor_t conductor = {board, carry, .carrier = carrier};
    unsigned seats;
    int shown = 0;
    WSAG_TRY(wsag_board_reach(board, WSAG_ENTRY_MIX));
    while (!board->decided && shown < board->sound->nelts) {
        WSAG_TRY(find_helpers(&seats, &conductor));
        hold_round(&conductor, WSAG_ENTRY_BID, showing(board, &shown), seats);
    }
    while (!board->decided) {
        WSAG_TRY(find_helpers(&seats, &conductor));
        advance(&conductor, seats, shown);
    }
    return NULL;
}
