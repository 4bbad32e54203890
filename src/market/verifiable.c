#include "market/verifiable.h"

#include "agreement/lifecycle.h"
#include "agreement/notary.h"
#include "auction/recount.h"
#include "auth/signers.h"
#include "market/deposits.h"

#define USUAL_INTERLUDE (10 * WSAG_MINUTE)

enum {
    LONGEST_STATEMENT = 8192
};

static const char *subject_of(const wsag_sale_t *sale, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(128, pool);
    WSAG_EACH (const wsag_lot_t, lot, sale->lots)
        wsag_text_addf(text, "%s from %s for %s", lot->demands,
                       wsag_time_format(lot->slot_start, pool),
                       wsag_span_format(lot->length, pool));
    if (sale->description)
        wsag_text_addf(text, "%s%s", text->size ? ": " : "", sale->description);
    return text->data;
}

static wsag_error_t *prepare(wsag_sale_t *sale, wsag_core_t *core, apr_pool_t *pool)
{
    wsag_auction_t *auction = &sale->auction;
    const wsag_keypair_t *site;
    if (sale->parameters)
        return wsag_errorf(WSAG_ERR_INVALID, "the site writes a verifiable auction's Parameters");
    WSAG_TRY(wsag_notary_keypair(&site, core));
    auction->interlude = auction->interlude ? auction->interlude : USUAL_INTERLUDE;
    wsag_announcement_t announcement = {.auction = auction->id,
                                        .owner = auction->owner,
                                        .subject = subject_of(sale, pool),
                                        .currency = auction->currency,
                                        .rules = sale->rules,
                                        .reveal_by = auction->closes + auction->interlude};
    WSAG_TRY(wsag_announcement_write(&announcement, pool));
    sale->parameters = wsag_says_text(announcement.json, pool);
    auction->progress = announcement.digest;
    return NULL;
}

static wsag_error_t *load_announcement(wsag_announcement_t *announcement, wsag_db_t *db,
                                       const wsag_auction_t *auction, apr_pool_t *pool)
{
    const char *text;
    WSAG_TRY(wsag_store_paper(&text, db, auction->key, WSAG_PAPER_PARAMETERS, pool));
    return wsag_announcement_parse(announcement, text, pool);
}

static wsag_error_t *parse(json_t **whole, const char *text, const char *what, apr_pool_t *pool)
{
    WSAG_TRY(wsag_check_length(what, text, LONGEST_STATEMENT));
    return wsag_error_wrapf(wsag_says_parse(whole, text, pool), "%s", what);
}

static wsag_error_t *read_commitment(wsag_committed_t *commitment, const char *text,
                                     const wsag_announcement_t *announcement, apr_pool_t *pool)
{
    json_t *whole;
    WSAG_TRY(parse(&whole, text, "the commitment", pool));
    return wsag_error_wrapf(wsag_commitment_check(commitment, whole, announcement, pool),
                            "the commitment");
}

static wsag_error_t *examine(wsag_bidding_t *bidding, wsag_core_t *core, wsag_db_t *db,
                             apr_pool_t *pool)
{
    wsag_announcement_t announcement;
    wsag_committed_t commitment;
    WSAG_TRY(load_announcement(&announcement, db, bidding->auction, pool));
    WSAG_TRY(read_commitment(&commitment, bidding->sealed, &announcement, pool));
    if (!wsag_same(commitment.bidder, bidding->bidder->name))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "the commitment was made for '%s', not for %s",
                           wsag_printable(commitment.bidder, 80, pool), bidding->bidder->name);
    return wsag_signer_check(db, bidding->bidder, commitment.statement.signer, core->clock(), pool);
}

/* Of a statement that has been checked. */
static wsag_error_t *digest_of(const char **digest, const char *text, apr_pool_t *pool)
{
    json_t *whole;
    WSAG_TRY(wsag_says_parse(&whole, text, pool));
    *digest = wsag_says_digest(json_object_get(whole, "says"), pool);
    return NULL;
}

static wsag_error_t *sign_for(const char **receipt, const wsag_step_t *step,
                              const wsag_auction_t *auction, const wsag_tender_t *bid,
                              const char *what, const char *digest)
{
    const wsag_keypair_t *site;
    WSAG_TRY(wsag_notary_keypair(&site, step->core));
    return wsag_receipt_sign(
        receipt, &(wsag_receipt_t){auction->id, what, bid->bidder, bid->number, digest, step->now},
        site, step->pool);
}

static wsag_error_t *enrol(wsag_bidding_t *bidding, wsag_step_t *step)
{
    wsag_auction_t *auction = bidding->auction;
    const char *digest;
    if (bidding->bid.number > WSAG_MOST_COMMITMENTS)
        return wsag_errorf(WSAG_ERR_LIMIT, "a verifiable auction takes %d bids at most",
                           WSAG_MOST_COMMITMENTS);
    WSAG_TRY(digest_of(&digest, bidding->sealed, step->pool));
    auction->progress = wsag_roll_extend(auction->progress, digest, step->pool);
    return sign_for(&bidding->receipt, step, auction, &bidding->bid, WSAG_COMMITMENT, digest);
}

/* Nobody forfeits for the site's absence. It cannot tell when that began, so all of the time to
 * reveal starts again, and a sale that cannot wait so long is called off. */
static wsag_error_t *ripen(wsag_auction_t *auction, const apr_array_header_t *lots, apr_time_t back,
                           wsag_step_t *step)
{
    apr_time_t owed = back + auction->interlude, slot = WSAG_NEVER;
    int64_t unrevealed = 0;
    WSAG_EACH (const wsag_lot_t, lot, lots)
        slot = WSAG_MIN(slot, lot->slot_start);
    if (back > auction->closing && owed > step->now)
        WSAG_TRY(wsag_store_count_unopened_bids(&unrevealed, step->db, auction->key));
    apr_time_t until = WSAG_MIN(owed, slot - WSAG_LEAST_LEAD);
    if (unrevealed ? until <= step->now : step->now - WSAG_START_GRACE > slot)
        return wsag_auction_end(step, auction,
                                "the site was down, and cannot finish it before its slot");
    if (!unrevealed)
        return NULL;
    auction->due = until;
    auction->reason = apr_pstrcat(step->pool, "the site was down, so bids may be revealed until ",
                                  wsag_time_format(until, step->pool), NULL);
    return wsag_auction_publish(step, auction);
}

static wsag_error_t *decide(wsag_sale_t *sale, wsag_core_t *core, apr_pool_t *pool)
{
    WSAG_EACH (wsag_tender_t, bid, sale->bids) {
        if (bid->opening)
            continue;
        bid->state = WSAG_BID_VOID;
        bid->forfeited = sale->auction.deposit;
        bid->detail = "the bid was not revealed";
    }
    return wsag_sale_rank(sale, core, pool);
}

/* The fates are those that the house carried out, so a verifier would see if they were wrong. */
static wsag_error_t *transcribe(json_t **record, const wsag_sale_t *sale, apr_pool_t *pool)
{
    wsag_announcement_t announcement;
    WSAG_TRY(wsag_announcement_parse(&announcement, sale->parameters, pool));
    *record = wsag_recount_begin(&announcement, pool);
    WSAG_EACH (const wsag_tender_t, bid, sale->bids) {
        json_t *commitment, *reveal = NULL;
        bool won = wsag_bid_has_won(bid), ranked = won || bid->state == WSAG_BID_BACKUP;
        const wsag_bid_fate_t fate = {ranked ? bid->place : 0, won, bid->price, bid->forfeited};
        WSAG_TRY(wsag_says_parse(&commitment, bid->sealed, pool));
        WSAG_TRY(bid->opening ? wsag_says_parse(&reveal, bid->opening, pool) : NULL);
        wsag_recount_add(*record, commitment, reveal, &fate, pool);
    }
    return NULL;
}

const wsag_auction_protocol_t wsag_verifiable_protocol = {
    .name = WSAG_VERIFIABLE,
    .hides_amounts = true,
    .prepare = prepare,
    .examine = examine,
    .accept = enrol,
    .ripen = ripen,
    .decide = decide,
    .transcribe = transcribe,
};

typedef struct disclosure_t {
    wsag_revealing_t *revealing;
    wsag_auction_rules_t rules;
    wsag_money_t amount;
    const char *digest;
} disclosure_t;

/* A reveal that is in may be sent again at any time, for its receipt. */
static wsag_error_t *find_bid(wsag_revealing_t *revealing, wsag_db_t *db, apr_pool_t *pool)
{
    WSAG_TRY(wsag_auction_find(&revealing->auction, db, revealing->auction_id, pool));
    const wsag_auction_t *auction = revealing->auction;
    if (!wsag_same(auction->protocol, WSAG_VERIFIABLE))
        return wsag_errorf(WSAG_ERR_INVALID, "a bid in a %s auction is not revealed",
                           auction->protocol);
    WSAG_TRY(
        wsag_store_bid_of(&revealing->bid, db, auction->key, revealing->bidder->name, NULL, pool));
    if (!revealing->bid)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "you have no bid in this auction");
    if (auction->state == WSAG_AUCTION_CANCELLED)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the auction was cancelled");
    if (auction->state == WSAG_AUCTION_OPEN)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the reveal is early: the auction closes at %s",
                           wsag_time_format(auction->closing, pool));
    if (!revealing->bid->opening && auction->decided)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the reveal is late, and the deposit is forfeited");
    return NULL;
}

static wsag_error_t *examine_reveal(disclosure_t *disclosure, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_revealing_t *revealing = disclosure->revealing;
    wsag_announcement_t announcement;
    wsag_committed_t commitment;
    wsag_signed_statement_t reveal;
    json_t *whole;
    WSAG_TRY(find_bid(revealing, db, pool));
    WSAG_TRY(load_announcement(&announcement, db, revealing->auction, pool));
    WSAG_TRY(read_commitment(&commitment, revealing->bid->sealed, &announcement, pool));
    WSAG_TRY(parse(&whole, revealing->reveal, "the reveal", pool));
    WSAG_TRY(wsag_error_wrapf(wsag_reveal_check(&disclosure->amount, &reveal, whole, &commitment,
                                                revealing->auction->progress, &announcement, pool),
                              "the reveal"));
    disclosure->rules = announcement.rules;
    disclosure->digest = reveal.digest;
    return NULL;
}

/* Time that was added for an outage ends with the last reveal. */
static wsag_error_t *note_reveal(wsag_auction_t *auction, wsag_step_t *step)
{
    int64_t unrevealed = 1;
    if (step->now >= auction->closing + auction->interlude)
        WSAG_TRY(wsag_store_count_unopened_bids(&unrevealed, step->db, auction->key));
    if (!unrevealed) {
        auction->due = step->now;
        return wsag_auction_publish(step, auction);
    }
    /* So that a decision which has begun is made again. */
    auction->revision++;
    return wsag_store_update_auction(step->db, auction);
}

static wsag_error_t *store_reveal(const disclosure_t *disclosure, wsag_step_t *step)
{
    const wsag_revealing_t *revealing = disclosure->revealing;
    wsag_tender_t *bid = revealing->bid;
    bid->amount = disclosure->amount;
    bid->opening = revealing->reveal;
    WSAG_TRY(
        wsag_deposit_hold(step, revealing->auction, bid, revealing->bidder,
                          wsag_rules_hold(&disclosure->rules, &(wsag_stake_t){1, bid->amount})));
    WSAG_TRY(wsag_store_update_bid(step->db, bid));
    return note_reveal(revealing->auction, step);
}

static wsag_error_t *take_reveal(wsag_step_t *step, void *argument)
{
    const disclosure_t *disclosure = argument;
    wsag_revealing_t *revealing = disclosure->revealing;
    WSAG_TRY(find_bid(revealing, step->db, step->pool));
    WSAG_TRY(revealing->bid->opening ? NULL : store_reveal(disclosure, step));
    return sign_for(&revealing->receipt, step, revealing->auction, revealing->bid, WSAG_REVEAL,
                    disclosure->digest);
}

wsag_error_t *wsag_house_reveal(wsag_revealing_t *revealing, wsag_core_t *core, apr_pool_t *pool)
{
    disclosure_t disclosure = {.revealing = revealing};
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = examine_reveal(&disclosure, db, pool);
    wsag_store_end_reading(core->store, db);
    return err ? err : wsag_step_run(core, revealing->bidder->name, take_reveal, &disclosure, pool);
}
