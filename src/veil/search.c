#include "veil/search.h"

#include "veil/ballot.h"

/* How many of the bids [from, to) reach a level. */
static wsag_cipher_t count(const wsag_board_t *board, int level, int from, int to)
{
    const wsag_curve_t *curve = &board->curve;
    wsag_cipher_t sum = {curve->neutral, curve->neutral};
    for (int i = from; i < to; i++) {
        const wsag_ballot_t *ballot = &APR_ARRAY_IDX(board->ballots, i, wsag_ballot_t);
        sum = wsag_cipher_add(curve, sum, wsag_ballot_mark(curve, &board->charter, ballot, level));
    }
    return sum;
}

static wsag_cipher_t plus(const wsag_curve_t *curve, wsag_cipher_t cipher, int number)
{
    wsag_point_t shift = wsag_point_times(curve, curve->base, wsag_scalar_of(curve, number));
    return (wsag_cipher_t){cipher.a, wsag_point_add(curve, cipher.b, shift)};
}

/* A zero that no bidder can foresee is added, since a ciphertext without randomness cannot be
 * mixed. */
static void ask(wsag_board_t *board, wsag_cipher_t one, wsag_cipher_t other)
{
    const wsag_curve_t *curve = &board->curve;
    wsag_cipher_t zero =
        wsag_cipher_make(curve, board->joint[0], false,
                         wsag_scalar_hash(curve, board->context, strlen(board->context)));
    board->question = (wsag_zero_test_t){
        .pair = {wsag_cipher_add(curve, one, zero), wsag_cipher_add(curve, other, zero)}};
}

/* "Is the price below this level?" It is if no bid reaches it, or for a second price just one. */
static void ask_about_price(wsag_board_t *board, int level)
{
    wsag_cipher_t reaching = count(board, level, 0, board->ballots->nelts);
    ask(board, reaching, plus(&board->curve, reaching, board->charter.second_price ? -1 : 1));
}

/* "Is the winner at this place or later?" So it is if a bid there is above the price, as one at
 * most can be; or if none there is, and no earlier bid reaches the price. The two exclude each
 * other, so a tie looks like any other outcome. */
static void ask_about_winner(wsag_board_t *board, int place)
{
    wsag_cipher_t above = count(board, board->level + 1, place, board->ballots->nelts);
    ask(board, plus(&board->curve, above, -1),
        wsag_cipher_add(&board->curve, above, count(board, board->level, 0, place)));
}

/* Halve [0, size) by the answers, of which `upward` means "at the middle or past it". Sets *at to
 * the one value that is left, or else to the middle to ask about. */
static bool narrow(int *at, const char **answers, int size, char upward)
{
    int low = 0, high = size - 1;
    while (low < high) {
        *at = (low + high + 1) / 2;
        if (!**answers)
            return false;
        if (*(*answers)++ == upward)
            low = *at;
        else
            high = *at - 1;
    }
    *at = high;
    return true;
}

void wsag_search_continue(wsag_board_t *board)
{
    const char *answers = board->answers->data;
    int bids = board->ballots->nelts;
    if (!narrow(&board->level, &answers, bids ? board->charter.levels : 1, 'n'))
        ask_about_price(board, board->level);
    else if (!narrow(&board->winner, &answers, bids, 'y'))
        ask_about_winner(board, board->winner);
    else
        board->decided = true;
}
