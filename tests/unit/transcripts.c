/* An auctioneer who has the key to its transcripts, and cheats in each way that it can. */
#include "auction/recount.h"
#include "auth/authority.h"
#include "base/random.h"
#include "tests/unit/harness.h"

enum {
    ANN,
    BOB,
    CY, /* who does not reveal */
    SITE,
    PARTIES
};

static const char *const names[PARTIES] = {"ann", "bob", "cy", "shill"};
static const wsag_money_t amounts[PARTIES] = {9000000, 6000000, 7000000, 8990000};

static wsag_keypair_t keys[PARTIES];
static wsag_announcement_t announcement;
static wsag_secret_bid_t secrets[PARTIES];
static wsag_signed_statement_t commitments[PARTIES], reveals[PARTIES];

static const wsag_bid_fate_t lost = {0}, forfeit = {.forfeited = 1000000};

static wsag_bid_fate_t winning_at(wsag_money_t price)
{
    return (wsag_bid_fate_t){1, true, price, 0};
}

static const char *roll_of(int count)
{
    const char *roll = announcement.digest;
    for (int i = 0; i < count; i++)
        roll = wsag_roll_extend(roll, commitments[i].digest, test_pool);
    return roll;
}

static void hold_auction(void)
{
    announcement = (wsag_announcement_t){"a1",
                                         "admin",
                                         "4 cpus, Zürich",
                                         "EUR",
                                         .rules = {.opens = WSAG_SECOND,
                                                   .closes = WSAG_HOUR,
                                                   .reserve = 2000000,
                                                   .deposit = 1000000,
                                                   .winners = 1},
                                         .reveal_by = WSAG_DAY};
    ASSERT_OK(wsag_mechanism_named(&announcement.rules.mechanism, "second-price"));
    ASSERT_OK(wsag_announcement_write(&announcement, test_pool));
    for (int i = 0; i < PARTIES; i++) {
        wsag_identity_t made;
        ASSERT_OK(wsag_identity_for_signing(&made, names[i], apr_time_now(), test_pool));
        ASSERT_OK(wsag_x509_read(&keys[i].certificate, made.certificate, names[i], test_pool));
        ASSERT_OK(wsag_key_read(&keys[i].key, keys[i].certificate, made.key, names[i], test_pool));
        secrets[i] =
            (wsag_secret_bid_t){names[i], amounts[i], wsag_random_hex(WSAG_NONCE_BYTES, test_pool)};
        ASSERT_OK(
            wsag_commitment_sign(&commitments[i], &secrets[i], &announcement, &keys[i], test_pool));
    }
    for (int i = 0; i < PARTIES; i++)
        ASSERT_OK(wsag_reveal_sign(&reveals[i], &secrets[i], roll_of(i == SITE ? PARTIES : SITE),
                                   &keys[i], test_pool));
}

typedef struct line_t {
    int party;
    wsag_bid_fate_t fate;
} line_t;

#define RECORD(...) record_of((line_t[]){__VA_ARGS__, {.party = PARTIES}})

static json_t *record_of(const line_t *line)
{
    json_t *record = wsag_recount_begin(&announcement, test_pool);
    for (; line->party < PARTIES; line++)
        wsag_recount_add(record, commitments[line->party].whole,
                         line->fate.forfeited ? NULL : reveals[line->party].whole, &line->fate,
                         test_pool);
    return record;
}

static json_t *honest_record(void)
{
    return RECORD({ANN, winning_at(amounts[BOB])}, {BOB, lost}, {CY, forfeit});
}

static const char *signed_text(json_t *record)
{
    const char *text;
    const wsag_transcript_t transcript = {WSAG_VERIFIABLE, "a1", WSAG_DAY, .record = record};
    ASSERT_OK(wsag_transcript_sign(&text, &transcript, &keys[SITE], test_pool));
    return text;
}

static wsag_findings_t findings;

static wsag_error_t *verify_text(const char *text)
{
    wsag_transcript_t transcript;
    findings = wsag_findings_make(test_pool);
    WSAG_TRY(wsag_transcript_read(&transcript, text, test_pool));
    return wsag_recount(&findings, &transcript, test_pool);
}

static wsag_error_t *verify(json_t *record)
{
    return verify_text(signed_text(record));
}

static wsag_error_t *claim(int party, const char *what, const wsag_signed_statement_t *statement)
{
    wsag_receipt_t receipt = {"a1", what, names[party], party + 1, statement->digest, WSAG_MINUTE};
    const char *text;
    X509 *signer;
    ASSERT_OK(wsag_receipt_sign(&text, &receipt, &keys[SITE], test_pool));
    ASSERT_OK(wsag_receipt_read(&receipt, &signer, text, test_pool));
    return wsag_findings_require(&findings, &receipt, test_pool);
}

static void an_honest_transcript_holds(void)
{
    hold_auction();
    ASSERT_OK(verify(honest_record()));
    ASSERT_TEXT(wsag_says_text(json_object_get(findings.report, "winners"), test_pool),
                "[{\"bidder\":\"ann\",\"price\":\"6.00\"}]");
    ASSERT_OK(claim(BOB, WSAG_REVEAL, &reveals[BOB]));
    ASSERT_OK(claim(CY, WSAG_COMMITMENT, &commitments[CY]));
    ASSERT_OK(verify(wsag_recount_begin(&announcement, test_pool)));
}

static void a_false_outcome_is_caught(void)
{
    hold_auction();
    ASSERT_FAILS(verify(RECORD({ANN, winning_at(amounts[BOB] + 1)}, {BOB, lost}, {CY, forfeit})),
                 WSAG_ERR_SIGNATURE, "bid 1, of ann: the rules give");
    ASSERT_FAILS(verify(RECORD({ANN, lost}, {BOB, winning_at(amounts[BOB])}, {CY, forfeit})),
                 WSAG_ERR_SIGNATURE, "the rules give");
    ASSERT_FAILS(
        verify(RECORD({ANN, winning_at(amounts[BOB])}, {BOB, lost}, {CY, {.forfeited = 5000000}})),
        WSAG_ERR_SIGNATURE, "bid 3, of cy");
}

static void commitments_cannot_change_once_a_bid_is_seen(void)
{
    hold_auction();
    const wsag_bid_fate_t won = winning_at(amounts[BOB]);
    ASSERT_FAILS(
        verify(RECORD({ANN, winning_at(amounts[SITE])}, {BOB, lost}, {CY, forfeit}, {SITE, lost})),
        WSAG_ERR_SIGNATURE, "another roll");
    ASSERT_FAILS(verify(RECORD({ANN, won}, {BOB, lost})), WSAG_ERR_SIGNATURE, "another roll");
    ASSERT_FAILS(verify(RECORD({BOB, lost}, {ANN, won}, {CY, forfeit})), WSAG_ERR_SIGNATURE,
                 "another roll");
    ASSERT_FAILS(verify(RECORD({ANN, won}, {BOB, lost}, {BOB, lost})), WSAG_ERR_INVALID,
                 "bob has an earlier bid");
    announcement.rules.reserve++;
    ASSERT_OK(wsag_announcement_write(&announcement, test_pool));
    ASSERT_FAILS(verify(honest_record()), WSAG_ERR_SIGNATURE, "other terms");
}

static void a_reveal_opens_only_its_own_commitment(void)
{
    hold_auction();
    ASSERT_OK(
        wsag_reveal_sign(&reveals[BOB], &secrets[BOB], roll_of(SITE), &keys[SITE], test_pool));
    ASSERT_FAILS(verify(honest_record()), WSAG_ERR_SIGNATURE, "needs the signer of the commitment");
    json_object_set_new(reveals[BOB].says, "amount", json_string("6.0"));
    ASSERT_OK(wsag_statement_sign(&reveals[BOB], reveals[BOB].says, &keys[BOB], test_pool));
    ASSERT_FAILS(verify(honest_record()), WSAG_ERR_INVALID, "must be written as 6.00");
    secrets[BOB].amount++;
    ASSERT_OK(wsag_reveal_sign(&reveals[BOB], &secrets[BOB], roll_of(SITE), &keys[BOB], test_pool));
    ASSERT_FAILS(verify(honest_record()), WSAG_ERR_SIGNATURE, "not the bid that was committed to");
    ASSERT_OK(
        wsag_statement_sign(&commitments[BOB], commitments[BOB].says, &keys[SITE], test_pool));
    ASSERT_FAILS(verify(honest_record()), WSAG_ERR_SIGNATURE, "names another signer");

    secrets[ANN].amount = 1;
    ASSERT_OK(wsag_commitment_sign(commitments, secrets, &announcement, keys, test_pool));
    ASSERT_OK(wsag_reveal_sign(reveals, secrets, roll_of(1), keys, test_pool));
    ASSERT_FAILS(verify(RECORD({ANN, winning_at(1)})), WSAG_ERR_REFUSED, "below the reserve");
}

/* These transcripts hold in themselves. */
static void a_receipt_proves_that_a_bid_was_left_out(void)
{
    hold_auction();
    ASSERT_OK(verify(RECORD({ANN, forfeit}, {BOB, winning_at(2000000)}, {CY, forfeit})));
    ASSERT_OK(claim(ANN, WSAG_COMMITMENT, &commitments[ANN]));
    ASSERT_FAILS(claim(ANN, WSAG_REVEAL, &reveals[ANN]), WSAG_ERR_SIGNATURE, "reveal of ann");

    ASSERT_OK(wsag_reveal_sign(reveals, secrets, roll_of(1), keys, test_pool));
    ASSERT_OK(verify(RECORD({ANN, winning_at(2000000)})));
    ASSERT_FAILS(claim(BOB, WSAG_COMMITMENT, &commitments[BOB]), WSAG_ERR_SIGNATURE, "left out");

    ASSERT_OK(verify(RECORD({BOB, forfeit}, {ANN, forfeit})));
    ASSERT_FAILS(claim(ANN, WSAG_COMMITMENT, &commitments[ANN]), WSAG_ERR_SIGNATURE, "as bid 1");
}

static void require_caught(json_t *whole, bool signed_again)
{
    wsag_error_t *err =
        signed_again ? verify(whole) : verify_text(wsag_says_text(whole, test_pool));
    CU_ASSERT_PTR_NOT_NULL(err);
    wsag_error_clear(err);
}

static json_t *altered(const json_t *value)
{
    if (json_is_integer(value))
        return json_integer(json_integer_value(value) + (INT64_C(1) << 32));
    if (!json_is_string(value))
        return json_true();
    char *text = apr_pstrdup(test_pool, json_string_value(value));
    text[0] = text[0] == '1' ? '2' : '1';
    return json_string(text);
}

/* Alter, remove and add to each member below `node` in turn. Returns how many there are. */
static int tamper(json_t *whole, json_t *node, bool signed_again)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(node); i++)
        count += tamper(whole, json_array_get(node, i), signed_again);
    if (!json_is_object(node))
        return count;
    json_t *members = wsag_json_keep(json_copy(node), test_pool), *value;
    const char *name;
    json_object_foreach (members, name, value) {
        json_object_set_new(node, name, altered(value));
        require_caught(whole, signed_again);
        json_object_del(node, name);
        require_caught(whole, signed_again);
        json_object_set(node, name, value);
        count += 1 + tamper(whole, value, signed_again);
    }
    json_object_set_new(node, "extra", json_null());
    require_caught(whole, signed_again);
    json_object_del(node, "extra");
    return count;
}

static void no_member_can_be_altered(void)
{
    hold_auction();
    json_t *record = honest_record(), *whole;
    CU_ASSERT_EQUAL(tamper(record, record, true), 70);
    ASSERT_OK(wsag_says_parse(&whole, signed_text(record), test_pool));
    CU_ASSERT_EQUAL(tamper(whole, whole, false), 78);
    const char *text = wsag_says_text(whole, test_pool);
    ASSERT_OK(verify_text(text));
    ASSERT_FAILS(verify_text(apr_pstrcat(test_pool, "{\"says\":{},", text + 1, NULL)),
                 WSAG_ERR_MALFORMED, "duplicate");
}

CU_TestInfo tests[] = {
    TEST(an_honest_transcript_holds),
    TEST(a_false_outcome_is_caught),
    TEST(commitments_cannot_change_once_a_bid_is_seen),
    TEST(a_reveal_opens_only_its_own_commitment),
    TEST(a_receipt_proves_that_a_bid_was_left_out),
    TEST(no_member_can_be_altered),
    CU_TEST_INFO_NULL,
};
