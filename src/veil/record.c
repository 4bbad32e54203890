#include "veil/record.h"

#include "base/random.h"
#include "veil/board.h"

static json_t *winners(const char *winner, wsag_money_t price, apr_pool_t *pool)
{
    return wsag_json_keep(
        winner ? json_pack("[{ss ss}]", "bidder", winner, "price", wsag_money_format(price, pool))
               : json_array(),
        pool);
}

json_t *wsag_private_record(const char *board, const char *winner, wsag_money_t price,
                            apr_pool_t *pool)
{
    return wsag_json_keep(
        json_pack("{ss sO}", "board", board, "winners", winners(winner, price, pool)), pool);
}

wsag_receipt_t wsag_private_receipt(const char *auction, const char *bidder, int64_t number,
                                    const char *line, apr_pool_t *pool)
{
    return (wsag_receipt_t){auction, "ciphertext", bidder, number,
                            .digest = wsag_digest(line, strlen(line), pool)};
}

static json_t *evaluators(const wsag_board_t *board)
{
    json_t *list = json_array();
    for (int i = 0; i < board->charter.evaluators; i++)
        json_array_append_new(list, json_pack("{ss ss ss*}", "name", board->charter.names[i], "key",
                                              board->charter.keys[i], "offence",
                                              board->seats[i].offence));
    return list;
}

wsag_error_t *wsag_private_scrutiny(wsag_findings_t *findings, const wsag_transcript_t *transcript,
                                    apr_pool_t *pool)
{
    const char *text;
    json_t *stated;
    wsag_board_t *board;
    WSAG_TRY(wsag_says_unpack(transcript->record, "{ss so}", "board", &text, "winners", &stated));
    WSAG_TRY(wsag_error_wrapf(wsag_board_verify(&board, text, pool), "its board"));
    const wsag_charter_t *charter = &board->charter;
    const wsag_ballot_t *ballots = (const wsag_ballot_t *)board->ballots->elts;
    if (!wsag_same(charter->auction, transcript->auction))
        return wsag_errorf(WSAG_ERR_INVALID, "the board is another auction's");
    json_t *found = winners(board->winner < 0 ? NULL : ballots[board->winner].bidder,
                            wsag_charter_price(charter, board->level), pool);
    if (!json_equal(found, stated))
        return wsag_errorf(
            WSAG_ERR_SIGNATURE, "the evaluators found the winners %s, but the auctioneer states %s",
            wsag_says_text(found, pool), wsag_printable(wsag_says_text(stated, pool), 200, pool));
    for (int i = 0; i < board->ballots->nelts; i++)
        APR_ARRAY_PUSH(findings->received, wsag_receipt_t) =
            wsag_private_receipt(charter->auction, ballots[i].bidder, i + 1, ballots[i].line, pool);
    json_object_update_new(
        findings->report,
        json_pack("{ss ss si sO si so}", "mechanism", wsag_charter_mechanism(charter), "currency",
                  charter->currency, "bidders", board->ballots->nelts, "winners", found,
                  "threshold", charter->threshold, "evaluators", evaluators(board)));
    return NULL;
}
