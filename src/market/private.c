#include "market/private.h"

#include "agreement/notary.h"
#include "evaluator/committee.h"
#include "veil/ballot.h"
#include "veil/record.h"

static wsag_error_t *read_names(wsag_charter_t *charter, const json_t *names)
{
    if (names && (!json_is_array(names) || json_array_size(names) > WSAG_MOST_EVALUATORS))
        return wsag_errorf(WSAG_ERR_INVALID, "the evaluators are a list of at most %d names",
                           WSAG_MOST_EVALUATORS);
    charter->evaluators = (int)json_array_size(names);
    for (int i = 0; i < charter->evaluators; i++) {
        charter->names[i] = json_string_value(json_array_get(names, (size_t)i));
        if (!charter->names[i])
            return wsag_errorf(WSAG_ERR_INVALID, "evaluator %d is not a name", i + 1);
    }
    return NULL;
}

static wsag_error_t *read_wishes(wsag_charter_t *charter, const char *parameters, apr_pool_t *pool)
{
    json_t *wishes, *names = NULL;
    const char *step = "1";
    WSAG_TRY(wsag_says_parse(&wishes, parameters ? parameters : "{}", pool));
    WSAG_TRY(wsag_says_unpack(wishes, "{s?o s?i s?s}", "evaluators", &names, "threshold",
                              &charter->threshold, "step", &step));
    WSAG_TRY(wsag_error_wrapf(wsag_money_parse(&charter->step, step), "step"));
    return read_names(charter, names);
}

/* The deposit is the highest price, so what is held says nothing about a bid. */
static wsag_error_t *set_prices(wsag_charter_t *charter, const wsag_auction_t *auction,
                                apr_pool_t *pool)
{
    wsag_money_t range = auction->deposit - auction->reserve;
    if (range <= 0 || !charter->step || range % charter->step ||
        range / charter->step >= WSAG_MOST_PRIVATE_PRICES)
        return wsag_errorf(
            WSAG_ERR_INVALID,
            "a private auction's prices go from its reserve, %s, to its deposit, %s, "
            "which has to be 1 to %d whole steps of %s",
            wsag_money_format(auction->reserve, pool), wsag_money_format(auction->deposit, pool),
            WSAG_MOST_PRIVATE_PRICES - 1, wsag_money_format(charter->step, pool));
    charter->lowest = auction->reserve;
    charter->levels = (int)(range / charter->step) + 1;
    return NULL;
}

static wsag_error_t *prepare(wsag_sale_t *sale, wsag_core_t *core, apr_pool_t *pool)
{
    const wsag_auction_t *auction = &sale->auction;
    wsag_charter_t charter = {auction->id, wsag_same(auction->mechanism, "second-price"),
                              auction->currency, .closes = auction->closes};
    if (auction->buying || auction->winners != 1 || auction->interlude ||
        (!charter.second_price && !wsag_same(auction->mechanism, "first-price")))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "a private auction sells one slot to one winner, at the first or the "
                           "second price, and has no interlude");
    WSAG_TRY(wsag_error_wrapf(read_wishes(&charter, sale->parameters, pool), "Parameters"));
    WSAG_TRY(set_prices(&charter, auction, pool));
    WSAG_TRY(wsag_committee_appoint(&charter, core, pool));
    if (!charter.threshold)
        charter.threshold = 2 * charter.evaluators / 3 + 1;
    wsag_board_t *board;
    WSAG_TRY(wsag_board_read(&board, wsag_charter_format(&charter, pool), false, pool));
    WSAG_TRY(wsag_error_wrapf(wsag_committee_work(board, wsag_conduct_key, core),
                              "the auction's key cannot be made"));
    sale->parameters = board->text->data;
    return NULL;
}

static wsag_error_t *examine(wsag_bidding_t *bidding, WSAG_UNUSED wsag_core_t *core, wsag_db_t *db,
                             apr_pool_t *pool)
{
    const char *key;
    wsag_board_t *board;
    WSAG_TRY(wsag_store_paper(&key, db, bidding->auction->key, WSAG_PAPER_PARAMETERS, pool));
    WSAG_TRY(wsag_board_read(&board, key, false, pool));
    return wsag_board_add(board, wsag_ballot_line(bidding->bidder->name, bidding->sealed, pool));
}

static const char *line_of(const wsag_tender_t *bid, apr_pool_t *pool)
{
    return wsag_ballot_line(bid->bidder, bid->sealed, pool);
}

static wsag_error_t *give_receipt(wsag_bidding_t *bidding, wsag_step_t *step)
{
    const wsag_tender_t *bid = &bidding->bid;
    const wsag_keypair_t *site;
    WSAG_TRY(wsag_ballot_check_room(bid->number - 1));
    WSAG_TRY(wsag_notary_keypair(&site, step->core));
    wsag_receipt_t receipt = wsag_private_receipt(bidding->auction->id, bid->bidder, bid->number,
                                                  line_of(bid, step->pool), step->pool);
    receipt.at = step->now;
    return wsag_receipt_sign(&bidding->receipt, &receipt, site, step->pool);
}

static wsag_error_t *decide(wsag_sale_t *sale, wsag_core_t *core, apr_pool_t *pool)
{
    wsag_board_t *board;
    WSAG_TRY(wsag_board_read(&board, sale->parameters, false, pool));
    board->trusting = true; /* each bid was examined when it came */
    WSAG_EACH (const wsag_tender_t, bid, sale->bids)
        WSAG_TRY(wsag_board_add(board, line_of(bid, pool)));
    board->trusting = false;
    size_t closed = board->text->size;
    WSAG_TRY(wsag_committee_work(board, wsag_conduct_search, core));
    sale->result = board->text->data + closed;
    if (board->winner >= 0) {
        wsag_tender_t *bid = &APR_ARRAY_IDX(sale->bids, board->winner, wsag_tender_t);
        bid->state = WSAG_BID_WON;
        bid->place = 1;
        bid->price = wsag_charter_price(&board->charter, board->level);
    }
    return NULL;
}

/* The winner is the one that the house acted on, so a verifier would see if that was wrong. */
static wsag_error_t *transcribe(json_t **record, const wsag_sale_t *sale, apr_pool_t *pool)
{
    wsag_text_t *board = wsag_text_make(strlen(sale->parameters), pool);
    const wsag_tender_t *winner = &(wsag_tender_t){0};
    wsag_text_add(board, sale->parameters);
    WSAG_EACH (const wsag_tender_t, bid, sale->bids) {
        wsag_text_add(board, line_of(bid, pool));
        wsag_text_add(board, "\n");
        winner = wsag_bid_has_won(bid) ? bid : winner;
    }
    wsag_text_add(board, sale->result ? sale->result : "");
    *record = wsag_private_record(board->data, winner->bidder, winner->price, pool);
    return NULL;
}

const wsag_auction_protocol_t wsag_private_protocol = {
    .name = WSAG_PRIVATE,
    .hides_amounts = true,
    .prepare = prepare,
    .examine = examine,
    .accept = give_receipt,
    .decide = decide,
    .transcribe = transcribe,
};
