/* The processor time of one whole auction under each mechanism, without the daemon.
 * Usage: mechanisms BIDDERS. Prints "name value" lines. */
#include <stdio.h>
#include <stdlib.h>

#include "auction/recount.h"
#include "auth/authority.h"
#include "base/random.h"
#include "base/size.h"
#include "bench/rounds.h"

#define TIME_LIMIT (10 * WSAG_SECOND)
#define CENT (WSAG_MONEY_UNIT / 100)

enum {
    ROUNDS = 3,
    GOODS = 8,
    UNITS = 16,
    MOST_VALUE = 10000 /* cents */
};

typedef struct work_t {
    wsag_auction_rules_t rules;
    apr_array_header_t *offered; /* wsag_bid_t, one for each bidder */
    bool *proven;
    wsag_keypair_t keypair; /* everybody's; the checks cost the same */
    const char **transcript;
    apr_pool_t *iterpool;
} work_t;

static apr_array_header_t *make_bids(int bidders, bool bundles, apr_pool_t *pool)
{
    unsigned short seed[3] = {1, 2, 3};
    apr_array_header_t *bids = apr_array_make(pool, bidders, sizeof(wsag_bid_t));
    for (int i = 0; i < bidders; i++) {
        int64_t *bundle = apr_pcalloc(pool, GOODS * sizeof *bundle), units = bundles ? 0 : 1;
        for (long pick = bundles ? 1 + nrand48(seed) % 3 : 0; pick; pick--) {
            int64_t more = 1 + nrand48(seed) % 4;
            bundle[nrand48(seed) % GOODS] += more;
            units += more;
        }
        APR_ARRAY_PUSH(bids, wsag_bid_t) =
            (wsag_bid_t){apr_psprintf(pool, "bidder%d", i), i + 1,
                         units * (1 + nrand48(seed) % MOST_VALUE) * CENT, bundles ? bundle : NULL};
    }
    return bids;
}

/* The bidders take turns, one each tick, and offer their values. Refusals count as work too. */
static wsag_error_t *hold_auction(const void *argument)
{
    const work_t *work = argument;
    wsag_auction_standing_t standing = {0};
    wsag_auction_outcome_t outcome;
    apr_pool_clear(work->iterpool);
    apr_array_header_t *bids = apr_array_make(work->iterpool, 16, sizeof(wsag_bid_t));
    WSAG_EACH (const wsag_bid_t, offered, work->offered) {
        wsag_bid_t bid = *offered;
        wsag_error_t *err = wsag_rules_admit(&bid, &standing, &(wsag_stake_t){0}, &work->rules,
                                             bid.number * WSAG_SECOND, work->iterpool);
        if (!err)
            APR_ARRAY_PUSH(bids, wsag_bid_t) = bid;
        wsag_error_clear(err);
    }
    WSAG_TRY(wsag_rules_decide(&outcome, &work->rules, bids, TIME_LIMIT, work->iterpool));
    *work->proven = outcome.proven;
    return outcome.winners ? NULL : wsag_errorf(WSAG_ERR_INVALID, "nobody won");
}

typedef struct part_t {
    wsag_secret_bid_t secret;
    wsag_committed_t commitment;
    wsag_signed_statement_t reveal;
    wsag_bid_fate_t fate;
} part_t;

static wsag_error_t *acknowledge(const work_t *work, const part_t *part, const char *what)
{
    const char *text;
    const wsag_receipt_t receipt = {"a", what, part->secret.bidder, 1, part->commitment.seal, 1};
    return wsag_receipt_sign(&text, &receipt, &work->keypair, work->iterpool);
}

/* What all the bidders and the auctioneer sign and check. */
static wsag_error_t *hold_verifiably(const void *argument)
{
    const work_t *work = argument;
    apr_pool_t *pool = work->iterpool;
    apr_pool_clear(pool);
    wsag_announcement_t terms = {"a",   "admin",     "a slot",
                                 "EUR", work->rules, .reveal_by = 2 * WSAG_DAY};
    apr_array_header_t *parts = apr_array_make(pool, work->offered->nelts, sizeof(part_t));
    WSAG_TRY(wsag_announcement_write(&terms, pool));
    const char *roll = terms.digest;
    WSAG_EACH (const wsag_bid_t, bid, work->offered) {
        part_t *part = apr_array_push(parts);
        wsag_signed_statement_t sent;
        part->secret =
            (wsag_secret_bid_t){bid->bidder, bid->amount, wsag_random_hex(WSAG_NONCE_BYTES, pool)};
        WSAG_TRY(wsag_commitment_sign(&sent, &part->secret, &terms, &work->keypair, pool));
        WSAG_TRY(wsag_commitment_check(&part->commitment, sent.whole, &terms, pool));
        WSAG_TRY(acknowledge(work, part, WSAG_COMMITMENT));
        roll = wsag_roll_extend(roll, sent.digest, pool);
    }
    WSAG_EACH (part_t, part, parts) {
        wsag_money_t amount;
        WSAG_TRY(wsag_reveal_sign(&part->reveal, &part->secret, roll, &work->keypair, pool));
        WSAG_TRY(wsag_reveal_check(&amount, &part->reveal, part->reveal.whole, &part->commitment,
                                   roll, &terms, pool));
        WSAG_TRY(acknowledge(work, part, WSAG_REVEAL));
    }
    wsag_auction_outcome_t outcome;
    WSAG_TRY(wsag_rules_decide(&outcome, &work->rules, work->offered, 0, pool));
    const wsag_place_t *best = &APR_ARRAY_IDX(outcome.ranking, 0, wsag_place_t);
    APR_ARRAY_IDX(parts, best->bid->number - 1, part_t).fate =
        (wsag_bid_fate_t){1, true, best->price, 0};
    wsag_transcript_t transcript = {WSAG_VERIFIABLE, "a", WSAG_DAY,
                                    .record = wsag_recount_begin(&terms, pool)};
    WSAG_EACH (const part_t, part, parts)
        wsag_recount_add(transcript.record, part->commitment.statement.whole, part->reveal.whole,
                         &part->fate, pool);
    return wsag_transcript_sign(work->transcript, &transcript, &work->keypair, pool);
}

static wsag_error_t *verify(const void *argument)
{
    const work_t *work = argument;
    apr_pool_t *pool = wsag_pool_create(work->iterpool);
    wsag_findings_t findings = wsag_findings_make(pool);
    wsag_transcript_t transcript;
    WSAG_TRY(wsag_transcript_read(&transcript, *work->transcript, pool));
    WSAG_TRY(wsag_recount(&findings, &transcript, pool));
    apr_pool_destroy(pool);
    return NULL;
}

static wsag_error_t *measure(const char *name, bench_task_t *task, const work_t *work)
{
    double best = (double)WSAG_NEVER;
    for (int round = 0; round < ROUNDS && (!round || best < WSAG_SECOND); round++)
        WSAG_TRY(wsag_error_wrapf(bench_improve(&best, task, work), "%s", name));
    printf("%s_us %f\n", name, best);
    return NULL;
}

static wsag_error_t *prepare(work_t *work, const char *mechanism, int bidders, apr_pool_t *pool)
{
    wsag_auction_rules_t *rules = &work->rules;
    *rules = (wsag_auction_rules_t){
        .opens = WSAG_SECOND, .closes = WSAG_DAY, .deposit = CENT, .winners = 1};
    WSAG_TRY(wsag_mechanism_named(&rules->mechanism, mechanism));
    if (wsag_same(mechanism, "english")) {
        rules->step = CENT;
    } else if (!rules->mechanism->sealed) {
        rules->start = MOST_VALUE * CENT;
        rules->step = rules->start / WSAG_MAX(bidders - 1, 1) + 1;
        rules->tick = WSAG_SECOND;
    }
    rules->goods = apr_array_make(pool, GOODS, sizeof(wsag_good_t));
    for (int i = 0; rules->mechanism->bundles && i < GOODS; i++)
        APR_ARRAY_PUSH(rules->goods, wsag_good_t) = (wsag_good_t){apr_itoa(pool, i), UNITS, 0};
    work->offered = make_bids(bidders, rules->mechanism->bundles, pool);
    return wsag_rules_check(rules);
}

static wsag_error_t *run(const char *count, apr_pool_t *pool)
{
    static const char *const names[] = {"first-price", "second-price", "english",
                                        "dutch",       "hybrid",       "combinatorial"};
    bool proven = false;
    const char *transcript = "";
    work_t work = {
        .proven = &proven, .transcript = &transcript, .iterpool = wsag_pool_create(pool)};
    wsag_identity_t made;
    int64_t bidders;
    WSAG_TRY(wsag_count_parse(&bidders, count, 2, WSAG_MOST_COMMITMENTS));
    for (size_t i = 0; i < WSAG_COUNT(names); i++) {
        WSAG_TRY(prepare(&work, names[i], (int)bidders, pool));
        WSAG_TRY(measure(names[i], hold_auction, &work));
    }
    printf("proven %d\n", proven);

    WSAG_TRY(wsag_identity_for_signing(&made, "bidder", apr_time_now(), pool));
    WSAG_TRY(wsag_x509_read(&work.keypair.certificate, made.certificate, "the signer", pool));
    WSAG_TRY(wsag_key_read(&work.keypair.key, work.keypair.certificate, made.key, "its key", pool));
    WSAG_TRY(prepare(&work, "second-price", (int)bidders, pool));
    WSAG_TRY(measure("verifiable", hold_verifiably, &work));
    printf("transcript_bytes %zu\n", strlen(transcript));
    return measure("verify", verify, &work);
}

int main(int argc, char **argv)
{
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = run(argc == 2 ? argv[1] : "", pool);
    if (err)
        fprintf(stderr, "mechanisms BIDDERS: %s\n", err->message);
    int status = err ? EXIT_FAILURE : EXIT_SUCCESS;
    wsag_error_clear(err);
    apr_pool_destroy(pool);
    return status;
}
