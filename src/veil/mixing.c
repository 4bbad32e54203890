#include "veil/mixing.h"

#include "veil/keys.h"
#include "veil/proof.h"
#include "veil/search.h"

static bool are_enough(const wsag_board_t *board, unsigned seats)
{
    return __builtin_popcount(seats) == board->charter.threshold;
}

static bool may_join(const wsag_board_t *board, unsigned seats, int seat)
{
    return !board->decided && board->seats[seat].enrolled && !(seats & 1U << seat) &&
           !are_enough(board, seats);
}

static wsag_claim_t mixture(const wsag_board_t *board, const char *purpose,
                            const wsag_cipher_t *mixed)
{
    wsag_claim_t claim = {purpose, .cases = 2, .equations = 4, .secrets = 2};
    for (int swapped = 0; swapped < 2; swapped++) {
        for (int i = 0; i < 2; i++) {
            const wsag_cipher_t *source = &board->question.pair[i ^ swapped];
            claim.each[swapped][i] = (wsag_equation_t){source->a, mixed[i].a, i};
            claim.each[swapped][2 + i] = (wsag_equation_t){source->b, mixed[i].b, i};
        }
    }
    return claim;
}

bool wsag_mix_is_due(const wsag_board_t *board, int seat)
{
    return may_join(board, board->question.mixers, seat);
}

wsag_text_t *wsag_mix_make(const wsag_board_t *board, int seat)
{
    const wsag_curve_t *curve = &board->curve;
    wsag_text_t *content = wsag_text_make(400, curve->pool);
    int swapped = BN_is_odd(wsag_scalar_random(curve));
    wsag_scalar_t factors[2];
    wsag_cipher_t mixed[2];
    for (int i = 0; i < 2; i++) {
        const wsag_cipher_t *source = &board->question.pair[i ^ swapped];
        factors[i] = wsag_scalar_random(curve);
        mixed[i] = (wsag_cipher_t){wsag_point_times(curve, source->a, factors[i]),
                                   wsag_point_times(curve, source->b, factors[i])};
        wsag_cipher_write(content, curve, mixed[i]);
    }
    wsag_claim_t claim = mixture(
        board, wsag_board_purpose(board, WSAG_ENTRY_MIX, board->charter.names[seat]), mixed);
    wsag_proof_write(content, curve, &claim, swapped, factors);
    return content;
}

bool wsag_mix_take(wsag_board_t *board, int seat, wsag_bytes_t *content, const char *purpose)
{
    wsag_cipher_t mixed[2];
    for (int i = 0; i < 2; i++) {
        mixed[i] = wsag_cipher_read(content, &board->curve);
        /* A factor of zero has a true proof, and would turn anything into zero. */
        content->bad |= mixed[i].a == board->curve.neutral;
    }
    wsag_claim_t claim = mixture(board, purpose, mixed);
    if (!wsag_proof_holds(content, &board->curve, &claim) || !wsag_bytes_done(content))
        return false;
    memcpy(board->question.pair, mixed, sizeof mixed);
    board->question.mixers |= 1U << seat;
    return true;
}

static wsag_claim_t decryption(const wsag_board_t *board, const char *purpose, int seat,
                               const wsag_point_t *shares)
{
    wsag_claim_t claim =
        wsag_claim_key(&board->curve, purpose, wsag_keys_public_share(board, seat));
    for (int i = 0; i < 2; i++)
        claim.each[0][claim.equations++] =
            (wsag_equation_t){board->question.pair[i].a, shares[i], 0};
    return claim;
}

bool wsag_shares_are_due(const wsag_board_t *board, int seat)
{
    return are_enough(board, board->question.mixers) &&
           may_join(board, board->question.openers, seat);
}

wsag_text_t *wsag_shares_make(const wsag_board_t *board, int seat, wsag_scalar_t key_share)
{
    const wsag_curve_t *curve = &board->curve;
    wsag_text_t *content = wsag_text_make(200, curve->pool);
    wsag_point_t shares[2];
    for (int i = 0; i < 2; i++) {
        shares[i] = wsag_point_times(curve, board->question.pair[i].a, key_share);
        wsag_point_write(content, curve, shares[i]);
    }
    wsag_claim_t claim =
        decryption(board, wsag_board_purpose(board, WSAG_ENTRY_SHARES, board->charter.names[seat]),
                   seat, shares);
    wsag_proof_write(content, curve, &claim, 0, &key_share);
    return content;
}

/* Lagrange's coefficient at zero. With ten seats neither product passes 10!. */
static wsag_scalar_t weight(const wsag_board_t *board, int seat)
{
    int above = 1, below = 1;
    for (int other = 0; other < board->charter.evaluators; other++) {
        if (other != seat && board->question.openers & 1U << other) {
            above *= other + 1;
            below *= other - seat;
        }
    }
    return wsag_scalar_divide(&board->curve, wsag_scalar_of(&board->curve, above),
                              wsag_scalar_of(&board->curve, below));
}

static bool holds_zero(const wsag_board_t *board, int which)
{
    const wsag_curve_t *curve = &board->curve;
    const wsag_zero_test_t *question = &board->question;
    wsag_point_t mask = curve->neutral;
    for (int seat = 0; seat < board->charter.evaluators; seat++) {
        if (question->openers & 1U << seat)
            mask = wsag_point_add(
                curve, mask,
                wsag_point_times(curve, question->shares[seat][which], weight(board, seat)));
    }
    return wsag_point_same(curve, mask, question->pair[which].b);
}

bool wsag_shares_take(wsag_board_t *board, int seat, wsag_bytes_t *content, const char *purpose)
{
    wsag_point_t *shares = board->question.shares[seat];
    for (int i = 0; i < 2; i++)
        shares[i] = wsag_point_read(content, &board->curve);
    wsag_claim_t claim = decryption(board, purpose, seat, shares);
    if (!wsag_proof_holds(content, &board->curve, &claim) || !wsag_bytes_done(content))
        return false;
    board->question.openers |= 1U << seat;
    if (are_enough(board, board->question.openers)) {
        wsag_text_add(board->answers, holds_zero(board, 0) || holds_zero(board, 1) ? "y" : "n");
        wsag_search_continue(board);
    }
    return true;
}
