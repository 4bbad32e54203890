#include "tests/unit/panel.h"

#include "base/random.h"
#include "veil/ballot.h"

wsag_error_t *panel_create(panel_t **result, bool second_price, int levels, int threshold,
                           int evaluators, apr_pool_t *pool)
{
    panel_t *panel = *result = WSAG_NEW(pool, panel_t);
    *panel = (panel_t){{"a1", second_price, "EUR", 10 * WSAG_MONEY_UNIT, 2 * WSAG_MONEY_UNIT,
                        levels, PANEL_CLOSES, threshold, .evaluators = evaluators},
                       .now = PANEL_CLOSES,
                       .pool = pool};
    for (int i = 0; i < evaluators; i++) {
        panel->charter.names[i] = apr_psprintf(pool, "e%d", i);
        panel->charter.keys[i] = wsag_evaluator_key(panel->charter.names[i], pool);
    }
    const char *charter = wsag_charter_format(&panel->charter, pool);
    for (int i = 0; i < evaluators; i++)
        panel->custodies[i] = (wsag_custody_t){wsag_random_hex(32, pool), charter, NULL};
    return wsag_board_read(&panel->board, charter, false, pool);
}

void panel_carry(void *argument, wsag_evaluator_round_t *round)
{
    panel_t *panel = argument;
    for (int seat = 0; seat < panel->charter.evaluators; seat++) {
        if (!(round->seats & 1U << seat))
            continue;
        const char **reply = &round->replies[seat];
        wsag_error_t *err =
            panel->dead & 1U << seat
                ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "is down")
                : wsag_evaluator_answer(reply, &panel->custodies[seat], panel->charter.names[seat],
                                        round->kind, round->shown, panel->now, panel->pool);
        if (err)
            round->problems[seat] = apr_pstrdup(panel->pool, err->message);
        else if (panel->meddle)
            *reply = panel->meddle(panel, round, seat, *reply);
        wsag_error_clear(err);
    }
}

wsag_error_t *panel_bid(panel_t *panel, int level)
{
    wsag_board_t *board = panel->board;
    const char *bidder = apr_psprintf(panel->pool, "b%d", board->ballots->nelts);
    return wsag_board_add(
        board, wsag_ballot_line(bidder, wsag_ballot_make(board, bidder, level), panel->pool));
}
