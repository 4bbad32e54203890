#include "auction/recount.h"

#include <apr_hash.h>

typedef struct entry_t {
    wsag_committed_t commitment;
    json_t *reveal; /* or JSON's null */
    json_t *stated;
    wsag_money_t amount;
    wsag_bid_fate_t fate;
} entry_t;

typedef struct count_t {
    wsag_announcement_t announcement;
    apr_array_header_t *entries; /* entry_t */
    const char *roll;
    wsag_findings_t *findings;
    apr_pool_t *pool;
} count_t;

static json_t *fate_json(const wsag_bid_fate_t *fate, apr_pool_t *scratch_pool)
{
    const char *ranked = fate->won ? "won" : "backup";
    json_t *json = fate->place ? json_pack("{ss si ss}", "state", ranked, "place", fate->place,
                                           "price", wsag_money_format(fate->price, scratch_pool))
                               : json_pack("{ss}", "state", fate->forfeited ? "void" : "lost");
    if (fate->forfeited)
        json_object_set_new(json, "forfeited",
                            json_string(wsag_money_format(fate->forfeited, scratch_pool)));
    return json;
}

json_t *wsag_recount_begin(const wsag_announcement_t *announcement, apr_pool_t *pool)
{
    return wsag_json_keep(json_pack("{sO s[]}", "announcement", announcement->json, "bids"), pool);
}

void wsag_recount_add(json_t *record, json_t *commitment, json_t *reveal,
                      const wsag_bid_fate_t *fate, apr_pool_t *scratch_pool)
{
    json_array_append_new(json_object_get(record, "bids"),
                          json_pack("{sO sO? so}", WSAG_COMMITMENT, commitment, WSAG_REVEAL, reveal,
                                    "outcome", fate_json(fate, scratch_pool)));
}

static int number_of(const count_t *count, const entry_t *entry)
{
    return (int)(entry - (const entry_t *)count->entries->elts) + 1;
}

static void account_for(count_t *count, const entry_t *entry, const char *what, const char *digest)
{
    APR_ARRAY_PUSH(count->findings->received, wsag_receipt_t) =
        (wsag_receipt_t){count->announcement.auction, what,   entry->commitment.bidder,
                         number_of(count, entry),     digest, 0};
}

static wsag_error_t *read_commitment(count_t *count, json_t *bid, apr_hash_t *bidders)
{
    entry_t *entry = apr_array_push(count->entries);
    json_t *whole;
    WSAG_TRY(wsag_says_unpack(bid, "{so so so}", WSAG_COMMITMENT, &whole, WSAG_REVEAL,
                              &entry->reveal, "outcome", &entry->stated));
    WSAG_TRY(wsag_error_wrapf(
        wsag_commitment_check(&entry->commitment, whole, &count->announcement, count->pool),
        "its commitment"));
    const char *bidder = entry->commitment.bidder, *digest = entry->commitment.statement.digest;
    if (apr_hash_get(bidders, bidder, APR_HASH_KEY_STRING))
        return wsag_errorf(WSAG_ERR_INVALID, "%s has an earlier bid",
                           wsag_printable(bidder, 80, count->pool));
    apr_hash_set(bidders, bidder, APR_HASH_KEY_STRING, bidder);
    count->roll = wsag_roll_extend(count->roll, digest, count->pool);
    account_for(count, entry, WSAG_COMMITMENT, digest);
    return NULL;
}

static wsag_error_t *decide(count_t *count)
{
    const wsag_auction_rules_t *rules = &count->announcement.rules;
    apr_array_header_t *bids = apr_array_make(count->pool, 16, sizeof(wsag_bid_t));
    WSAG_EACH (entry_t, entry, count->entries) {
        wsag_signed_statement_t reveal;
        if (json_is_null(entry->reveal)) {
            entry->fate.forfeited = rules->deposit;
            continue;
        }
        WSAG_TRY(wsag_error_wrapf(wsag_reveal_check(&entry->amount, &reveal, entry->reveal,
                                                    &entry->commitment, count->roll,
                                                    &count->announcement, count->pool),
                                  "bid %d: its reveal", number_of(count, entry)));
        account_for(count, entry, WSAG_REVEAL, reveal.digest);
        APR_ARRAY_PUSH(bids, wsag_bid_t) =
            (wsag_bid_t){entry->commitment.bidder, number_of(count, entry), entry->amount, NULL};
    }
    wsag_auction_outcome_t outcome;
    WSAG_TRY(wsag_rules_decide(&outcome, rules, bids, 0, count->pool));
    json_t *winners = json_object_get(count->findings->report, "winners");
    /* A seller has no use for backups, since its winners have paid. */
    int ranked = rules->direction == WSAG_BUYING ? outcome.ranking->nelts : outcome.winners;
    for (int i = 0; i < ranked; i++) {
        const wsag_place_t *place = &APR_ARRAY_IDX(outcome.ranking, i, wsag_place_t);
        APR_ARRAY_IDX(count->entries, place->bid->number - 1, entry_t).fate =
            (wsag_bid_fate_t){i + 1, i < outcome.winners, place->price, 0};
        if (i < outcome.winners)
            json_array_append_new(winners,
                                  json_pack("{ss ss}", "bidder", place->bid->bidder, "price",
                                            wsag_money_format(place->price, count->pool)));
    }
    return NULL;
}

static wsag_error_t *compare(count_t *count, const entry_t *entry)
{
    apr_pool_t *pool = count->pool;
    json_t *line = wsag_json_keep(fate_json(&entry->fate, pool), pool);
    if (!json_equal(line, entry->stated))
        return wsag_errorf(
            WSAG_ERR_SIGNATURE, "bid %d, of %s: the rules give %s, but the auctioneer states %s",
            number_of(count, entry), wsag_printable(entry->commitment.bidder, 80, pool),
            wsag_says_text(line, pool),
            wsag_printable(wsag_says_text(entry->stated, pool), 200, pool));
    json_object_update_new(
        line,
        json_pack("{si ss ss ss*}", "number", number_of(count, entry), "bidder",
                  entry->commitment.bidder, "signer",
                  wsag_x509_fingerprint(entry->commitment.statement.signer, pool), "amount",
                  json_is_null(entry->reveal) ? NULL : wsag_money_format(entry->amount, pool)));
    json_array_append(json_object_get(count->findings->report, "bids"), line);
    return NULL;
}

wsag_error_t *wsag_recount(wsag_findings_t *findings, const wsag_transcript_t *transcript,
                           apr_pool_t *pool)
{
    count_t count = {
        .entries = apr_array_make(pool, 16, sizeof(entry_t)), .findings = findings, .pool = pool};
    json_t *announced, *bids;
    WSAG_TRY(
        wsag_says_unpack(transcript->record, "{so so}", "announcement", &announced, "bids", &bids));
    WSAG_TRY(wsag_announcement_read(&count.announcement, announced, pool));
    if (!wsag_same(count.announcement.auction, transcript->auction))
        return wsag_errorf(WSAG_ERR_INVALID, "the announcement is another auction's");
    if (!json_is_array(bids) || json_array_size(bids) > WSAG_MOST_COMMITMENTS)
        return wsag_errorf(WSAG_ERR_LIMIT, "the bids must be a list of at most %d",
                           WSAG_MOST_COMMITMENTS);
    json_object_update(findings->report, announced);
    json_object_update_new(findings->report,
                           json_pack("{si si s[] s[]}", "lots", count.announcement.rules.winners,
                                     "bidders", (int)json_array_size(bids), "winners", "bids"));

    apr_hash_t *bidders = apr_hash_make(pool);
    count.roll = count.announcement.digest;
    for (size_t i = 0; i < json_array_size(bids); i++)
        WSAG_TRY(wsag_error_wrapf(read_commitment(&count, json_array_get(bids, i), bidders),
                                  "bid %zu", i + 1));
    WSAG_TRY(decide(&count));
    WSAG_EACH (const entry_t, entry, count.entries)
        WSAG_TRY(compare(&count, entry));
    return NULL;
}
