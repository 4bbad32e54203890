#include "tests/unit/harness.h"

#include "auth/x509.h"
#include "tests/unit/panel.h"
#include "veil/ballot.h"
#include "veil/keys.h"
#include "veil/mixing.h"
#include "veil/proof.h"
#include "veil/record.h"
#include "veil/sealing.h"
#include "veil/search.h"

enum {
    SIGNATURE_SIZE = 2 * WSAG_SCALAR_SIZE
};

static panel_t *new_panel(bool second_price, int levels, int threshold, int evaluators)
{
    panel_t *panel;
    ASSERT_OK(panel_create(&panel, second_price, levels, threshold, evaluators, test_pool));
    return panel;
}

static panel_t *with_bids(panel_t *panel, const int *levels, int count)
{
    ASSERT_OK(wsag_conduct_key(panel->board, panel_carry, panel));
    for (int i = 0; i < count; i++)
        ASSERT_OK(panel_bid(panel, levels[i]));
    return panel;
}

/* The board as an outsider reads it. */
static wsag_board_t *decide(panel_t *panel)
{
    wsag_board_t *read;
    ASSERT_OK(wsag_conduct_search(panel->board, panel_carry, panel));
    ASSERT_OK(wsag_board_verify(&read, panel->board->text->data, test_pool));
    return read;
}

static void assert_outcome(const wsag_board_t *board, const int *levels, int count)
{
    int winner = -1, price = 0;
    for (int i = 0; i < count; i++)
        winner = winner < 0 || levels[i] > levels[winner] ? i : winner;
    for (int i = 0; i < count; i++) {
        if (i != winner || !board->charter.second_price)
            price = WSAG_MAX(price, levels[i]);
    }
    CU_ASSERT_EQUAL_FATAL(board->winner, winner);
    CU_ASSERT_EQUAL_FATAL(board->level, price);
}

static void the_winner_and_the_price_are_those_of_brute_force(void)
{
    for (int round = 0; round < 6; round++) {
        int evaluators = 2 + (int)test_random(2), prices = 2 + (int)test_random(7), levels[6];
        for (int i = 0; i < round; i++)
            levels[i] = (int)test_random((uint64_t)prices);
        panel_t *panel = new_panel(test_random(2), prices, 2, evaluators);
        assert_outcome(decide(with_bids(panel, levels, round)), levels, round);
    }
}

static wsag_scalar_t scalar_from(const panel_t *panel, const char *text)
{
    return wsag_scalar_hash(&panel->board->curve, text, strlen(text));
}

/* With two seats the polynomial is a line through their shares at 1 and 2. */
static wsag_scalar_t whole_secret(const panel_t *panel)
{
    const wsag_curve_t *curve = &panel->board->curve;
    wsag_scalar_t shares[2];
    for (int i = 0; i < 2; i++)
        shares[i] =
            wsag_keys_share(panel->board, i, scalar_from(panel, panel->custodies[i].secret));
    return wsag_scalar_subtract(curve, wsag_scalar_add(curve, shares[0], shares[0]), shares[1]);
}

static wsag_point_t plaintext(const wsag_board_t *board, wsag_scalar_t secret, int which)
{
    const wsag_cipher_t *cipher = &board->question.pair[which];
    return wsag_point_subtract(&board->curve, cipher->b,
                               wsag_point_times(&board->curve, cipher->a, secret));
}

static int zeros_in_question(const wsag_board_t *board, wsag_scalar_t secret)
{
    return wsag_point_same(&board->curve, plaintext(board, secret, 0), board->curve.neutral) +
           wsag_point_same(&board->curve, plaintext(board, secret, 1), board->curve.neutral);
}

/* Every set of four bids on three prices, with each question answered by the whole secret. */
static void answers_follow_from_the_outcome_alone_even_in_a_tie(void)
{
    for (int second_price = 0; second_price < 2; second_price++) {
        panel_t *panel = with_bids(new_panel(second_price, 3, 2, 2), (int[]){0, 1, 2}, 3);
        wsag_scalar_t secret = whole_secret(panel);
        const char *seen[4][3] = {0};
        for (int choice = 0; choice < 81; choice++) {
            int levels[] = {choice % 3, choice / 3 % 3, choice / 9 % 3, choice / 27};
            wsag_board_t board = *panel->board;
            board.answers = wsag_text_make(8, test_pool);
            board.ballots = apr_array_make(test_pool, 4, sizeof(wsag_ballot_t));
            for (int i = 0; i < 4; i++)
                APR_ARRAY_PUSH(board.ballots, wsag_ballot_t) =
                    APR_ARRAY_IDX(panel->board->ballots, levels[i], wsag_ballot_t);
            for (wsag_search_continue(&board); !board.decided; wsag_search_continue(&board)) {
                int zeros = zeros_in_question(&board, secret);
                CU_ASSERT_FATAL(zeros < 2);
                wsag_text_add(board.answers, zeros ? "y" : "n");
            }
            assert_outcome(&board, levels, 4);
            const char **answers = &seen[board.winner][board.level];
            *answers = *answers ? *answers : board.answers->data;
            ASSERT_TEXT(board.answers->data, *answers);
        }
    }
}

static void a_mix_hides_the_count_and_where_the_zero_is(void)
{
    panel_t *panel = with_bids(new_panel(true, 2, 2, 2), (int[]){1, 0}, 2);
    const wsag_curve_t *curve = &panel->board->curve;
    wsag_scalar_t secret = whole_secret(panel);
    unsigned places = 0;
    ASSERT_OK(wsag_board_reach(panel->board, WSAG_ENTRY_MIX));
    for (int i = 0; i < 64 && places != 3; i++) {
        wsag_board_t board = *panel->board;
        const wsag_text_t *mix = wsag_mix_make(&board, 0);
        CU_ASSERT_FATAL(wsag_mix_take(&board, 0, &(wsag_bytes_t){mix->data, mix->size, false},
                                      wsag_board_purpose(&board, WSAG_ENTRY_MIX, "e0")));
        CU_ASSERT_EQUAL(zeros_in_question(&board, secret), 1);
        int place = wsag_point_same(curve, plaintext(&board, secret, 1), curve->neutral);
        CU_ASSERT_FALSE(wsag_point_same(curve, plaintext(&board, secret, !place), curve->base));
        places |= 1U << place;
    }
    CU_ASSERT_EQUAL(places, 3);
}

static wsag_error_t *offer(panel_t *panel, const char *bidder, const char *sealed)
{
    return wsag_board_add(panel->board, wsag_ballot_line(bidder, sealed, test_pool));
}

static const char *encoded(const wsag_text_t *bytes)
{
    return wsag_base64_encode(bytes->data, bytes->size, test_pool);
}

static void a_malformed_or_borrowed_bid_is_refused_with_its_bidder(void)
{
    panel_t *panel = with_bids(new_panel(true, 4, 2, 2), NULL, 0);
    panel_t *elsewhere = with_bids(new_panel(true, 4, 2, 2), NULL, 0);
    const wsag_board_t *board = panel->board;
    const char *sealed = wsag_ballot_make(board, "ann", 2);
    ASSERT_FAILS(offer(panel, "eve", wsag_ballot_make_from(board, "eve", (int[]){1, 0, 1, 0, 0})),
                 WSAG_ERR_INVALID, "bid of eve is malformed");
    ASSERT_FAILS(offer(panel, "eve", sealed), WSAG_ERR_INVALID, "bid of eve");
    ASSERT_FAILS(offer(elsewhere, "ann", sealed), WSAG_ERR_INVALID, "another bidder or auction");
    ASSERT_FAILS(offer(panel, "eve", "AAAA"), WSAG_ERR_INVALID, "has 3 bytes");
    ASSERT_FAILS(offer(panel, "eve", "not base64"), WSAG_ERR_MALFORMED, "bid eve");
    for (int i = 0; i < 20; i++) {
        wsag_text_t *bytes = wsag_base64_decode(sealed, test_pool);
        ((unsigned char *)bytes->data)[test_random(bytes->size)] ^= 1U << test_random(8);
        ASSERT_FAILS(offer(panel, "ann", encoded(bytes)), WSAG_ERR_INVALID, "bid of ann");
    }
    CU_ASSERT_EQUAL(board->ballots->nelts, 0);
    ASSERT_OK(offer(panel, "ann", sealed));
    ASSERT_FAILS(offer(panel, "ann", sealed), WSAG_ERR_CONFLICT, "ann has bid already");
}

static const char *signed_by_first(const panel_t *panel, wsag_entry_kind_t kind,
                                   const wsag_text_t *content)
{
    return wsag_board_sign(panel->board, kind, 0, scalar_from(panel, "e0"), content);
}

static wsag_entry_kind_t cheats_with;

/* The last byte is in a proof, or in a dealing the share of the last seat. */
static const char *falsify(panel_t *panel, const wsag_evaluator_round_t *round, int seat,
                           const char *reply)
{
    if (seat || round->kind != cheats_with)
        return reply;
    if (round->kind == WSAG_ENTRY_COMPLAINT)
        return signed_by_first(panel, round->kind,
                               wsag_complaint_make(panel->board, 1, 0,
                                                   scalar_from(panel, panel->custodies[0].secret)));
    wsag_text_t *bytes = wsag_base64_decode(strrchr(reply, ' ') + 1, test_pool);
    bytes->data[bytes->size - 1] ^= 1;
    bytes->data += SIGNATURE_SIZE;
    bytes->size -= SIGNATURE_SIZE;
    return signed_by_first(panel, round->kind, bytes);
}

static const char *mix_by_zero(panel_t *panel, const wsag_evaluator_round_t *round, int seat,
                               const char *reply)
{
    if (seat || round->kind != WSAG_ENTRY_MIX)
        return reply;
    const wsag_board_t *board = panel->board;
    const wsag_curve_t *curve = &board->curve;
    wsag_text_t *content = wsag_text_make(400, test_pool);
    wsag_claim_t claim = {wsag_board_purpose(board, WSAG_ENTRY_MIX, "e0"), 2, 4, .secrets = 2};
    for (int i = 0; i < 4; i++) {
        wsag_point_write(content, curve, curve->neutral);
        for (int swapped = 0; swapped < 2; swapped++) {
            const wsag_cipher_t *source = &board->question.pair[i % 2 ^ swapped];
            claim.each[swapped][i] =
                (wsag_equation_t){i < 2 ? source->a : source->b, curve->neutral, i % 2};
        }
    }
    wsag_scalar_t zero = wsag_scalar_of(curve, 0);
    wsag_proof_write(content, curve, &claim, 0, (wsag_scalar_t[]){zero, zero});
    return signed_by_first(panel, WSAG_ENTRY_MIX, content);
}

static void a_cheating_evaluator_is_named_and_changes_nothing(void)
{
    static const struct {
        wsag_entry_kind_t kind;
        const char *offence;
    } cheats[] = {
        {WSAG_ENTRY_ENROLMENT, "enrolled a key that is not its own"},
        {WSAG_ENTRY_DEALING, "dealt a false share of the key"},
        {WSAG_ENTRY_COMPLAINT, "signed a false complaint"},
        {WSAG_ENTRY_MIX, "signed a false mix"},
        {WSAG_ENTRY_SHARES, "signed a false decryption"},
        {WSAG_ENTRY_BID, "signed a false mix"},
    };
    const int levels[] = {1, 1};
    for (size_t i = 0; i < WSAG_COUNT(cheats); i++) {
        panel_t *panel = new_panel(true, 2, 2, 3);
        cheats_with = cheats[i].kind;
        panel->meddle = cheats_with == WSAG_ENTRY_BID ? mix_by_zero : falsify;
        const wsag_board_t *board = decide(with_bids(panel, levels, 2));
        assert_outcome(board, levels, 2);
        ASSERT_TEXT(board->seats[0].offence, cheats[i].offence);
        CU_ASSERT(!board->seats[1].offence && !board->seats[2].offence);
    }
}

static void a_true_complaint_cannot_be_repeated_without_end(void)
{
    panel_t *panel = new_panel(true, 2, 2, 3);
    cheats_with = WSAG_ENTRY_DEALING;
    panel->meddle = falsify;
    const char *key = with_bids(panel, NULL, 0)->board->text->data;
    const char *complaint =
        APR_ARRAY_IDX(panel->board->sound, panel->board->sound->nelts - 1, const char *);
    wsag_board_t *board;
    ASSERT_OK(wsag_board_read(&board, key, false, test_pool));
    ASSERT_OK(wsag_board_add(board, complaint));
    ASSERT_OK(wsag_board_add(board, complaint));
    ASSERT_FAILS(wsag_board_add(board, complaint), WSAG_ERR_BAD_STATE,
                 "'complaint e2' is out of turn");
    CU_ASSERT_PTR_NULL(board->seats[2].offence);
}

static const char *die_after_mixing(panel_t *panel, const wsag_evaluator_round_t *round, int seat,
                                    const char *reply)
{
    if (panel->board->answers->size == 1 && round->kind == WSAG_ENTRY_MIX)
        panel->dead |= 1U << seat;
    return reply;
}

static void it_waits_for_a_threshold_and_can_begin_again_with_others(void)
{
    const int levels[] = {1, 3, 2};
    panel_t *panel = with_bids(new_panel(true, 4, 3, 4), levels, 3);
    const char *closed = apr_pstrdup(test_pool, panel->board->text->data);
    panel->meddle = die_after_mixing;
    ASSERT_FAILS(wsag_conduct_search(panel->board, panel_carry, panel), WSAG_ERR_UNAVAILABLE,
                 "3 of the 4 evaluators; e0: is down; e1: is down");
    panel->meddle = NULL;
    panel->dead = 1U << 1;
    ASSERT_OK(wsag_board_read(&panel->board, closed, true, test_pool));
    assert_outcome(decide(panel), levels, 3);
}

static void an_evaluator_opens_nothing_early_unmixed_or_for_a_second_set(void)
{
    const int levels[] = {1, 3};
    panel_t *panel = with_bids(new_panel(true, 4, 2, 3), levels, 1);
    const char *only_one = apr_pstrdup(test_pool, panel->board->text->data), *reply;
    ASSERT_OK(panel_bid(panel, levels[1]));
    const char *both = apr_pstrdup(test_pool, panel->board->text->data);
    panel->now--;
    ASSERT_FAILS(wsag_conduct_search(panel->board, panel_carry, panel), WSAG_ERR_UNAVAILABLE,
                 "does not close until");
    panel->now++;
    const wsag_board_t *board = decide(panel);

    const char *mix = APR_ARRAY_IDX(board->sound, board->sound->nelts - 12, const char *);
    const char *too_few[] = {"", mix};
    for (size_t i = 0; i < WSAG_COUNT(too_few); i++)
        ASSERT_FAILS(wsag_evaluator_answer(&reply, &panel->custodies[1], "e1", WSAG_ENTRY_SHARES,
                                           too_few[i], panel->now, test_pool),
                     WSAG_ERR_BAD_STATE, "no 'shares' entry is due");

    ASSERT_OK(wsag_board_read(&panel->board, only_one, true, test_pool));
    ASSERT_FAILS(wsag_conduct_search(panel->board, panel_carry, panel), WSAG_ERR_UNAVAILABLE,
                 "did not sign");
    ASSERT_OK(wsag_board_read(&panel->board, both, true, test_pool));
    ASSERT_OK(panel_bid(panel, 2));
    ASSERT_FAILS(wsag_conduct_search(panel->board, panel_carry, panel), WSAG_ERR_UNAVAILABLE,
                 "another set of bids has been evaluated");
}

static void assert_rejected(const char *text)
{
    wsag_board_t *board;
    wsag_error_t *err = wsag_board_verify(&board, text, test_pool);
    CU_ASSERT_PTR_NOT_NULL(err);
    wsag_error_clear(err);
}

static void a_transcript_with_a_line_changed_dropped_or_doubled_is_rejected(void)
{
    const char *text = decide(with_bids(new_panel(true, 2, 2, 2), (int[]){0, 1}, 2))->text->data;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (end == line)
            continue;
        char *changed = apr_pstrdup(test_pool, text);
        changed[line - text + (ptrdiff_t)test_random((uint64_t)(end - line))] ^= 1;
        assert_rejected(changed);
        assert_rejected(apr_psprintf(test_pool, "%.*s%s", (int)(line - text), text, end + 1));
        assert_rejected(apr_psprintf(test_pool, "%.*s%s", (int)(end + 1 - text), text, line));
    }
}

static wsag_error_t *scrutinise(wsag_findings_t *findings, const panel_t *panel,
                                const char *auction, const char *winner, int price)
{
    const wsag_transcript_t transcript = {
        WSAG_PRIVATE, auction,
        .record = wsag_private_record(panel->board->text->data, winner, price * WSAG_MONEY_UNIT,
                                      test_pool)};
    *findings = wsag_findings_make(test_pool);
    return wsag_private_scrutiny(findings, &transcript, test_pool);
}

static void a_record_shows_a_false_outcome_a_missing_bid_and_a_cheat(void)
{
    panel_t *panel = new_panel(true, 2, 2, 3);
    wsag_findings_t findings;
    cheats_with = WSAG_ENTRY_SHARES;
    panel->meddle = falsify;
    const wsag_board_t *board = decide(with_bids(panel, (int[]){0, 1}, 2));
    ASSERT_FAILS(scrutinise(&findings, panel, "a1", "b0", 10), WSAG_ERR_SIGNATURE, "states");
    ASSERT_FAILS(scrutinise(&findings, panel, "a1", "b1", 12), WSAG_ERR_SIGNATURE, "states");
    ASSERT_FAILS(scrutinise(&findings, panel, "a2", "b1", 10), WSAG_ERR_INVALID, "another auction");
    ASSERT_OK(scrutinise(&findings, panel, "a1", "b1", 10));
    const json_t *first = json_array_get(json_object_get(findings.report, "evaluators"), 0);
    ASSERT_TEXT(json_string_value(json_object_get(first, "offence")), "signed a false decryption");

    const char *line = APR_ARRAY_IDX(board->ballots, 1, wsag_ballot_t).line;
    wsag_receipt_t receipt = wsag_private_receipt("a1", "b1", 2, line, test_pool);
    ASSERT_OK(wsag_findings_require(&findings, &receipt, test_pool));
    receipt = wsag_private_receipt("a1", "b1", 2, "bid b1 AAAA", test_pool);
    ASSERT_FAILS(wsag_findings_require(&findings, &receipt, test_pool), WSAG_ERR_SIGNATURE,
                 "left out");
}

static void a_bidder_encrypts_only_for_a_key_that_trusted_evaluators_made(void)
{
    panel_t *panel = with_bids(new_panel(true, 2, 2, 2), NULL, 0);
    const char *const *keys = panel->charter.keys, *sealed;
    const char *both = apr_psprintf(test_pool, "# ours\r\n\r\n %s a\r\n%s", keys[1], keys[0]);
    ASSERT_OK(wsag_sealing_check_trust(&panel->charter, both, test_pool));
    both = apr_psprintf(test_pool, "%s a\r%s b\r", keys[0], keys[1]);
    ASSERT_OK(wsag_sealing_check_trust(&panel->charter, both, test_pool));
    ASSERT_FAILS(wsag_sealing_check_trust(&panel->charter, keys[0], test_pool), WSAG_ERR_SIGNATURE,
                 "said to be e1");
    ASSERT_FAILS(wsag_sealing_check_trust(&panel->charter, "\nnorth", test_pool), WSAG_ERR_INVALID,
                 "line 2");

    wsag_board_t *board;
    char *text = apr_pstrdup(test_pool, panel->board->text->data);
    *strstr(text, "dealing e1") = '\0';
    ASSERT_OK(wsag_board_read(&board, text, false, test_pool));
    ASSERT_FAILS(wsag_seal(&sealed, board, "ann", 10 * WSAG_MONEY_UNIT), WSAG_ERR_INVALID,
                 "comes from 1 evaluators, and needs 2");
}

static void a_charter_needs_a_majority_of_distinct_evaluators(void)
{
    panel_t *panel;
    wsag_board_t *board;
    int level;
    ASSERT_FAILS(panel_create(&panel, true, 4, 2, 4, test_pool), WSAG_ERR_INVALID, "majority");
    ASSERT_FAILS(panel_create(&panel, true, 257, 2, 2, test_pool), WSAG_ERR_INVALID, "prices");
    panel = new_panel(true, 4, 2, 2);
    ASSERT_FAILS(wsag_charter_level(&level, &panel->charter, 11 * WSAG_MONEY_UNIT, test_pool),
                 WSAG_ERR_INVALID, "10.00 to 16.00, in steps of 2.00");
    panel->charter.keys[1] = panel->charter.keys[0];
    ASSERT_FAILS(
        wsag_board_read(&board, wsag_charter_format(&panel->charter, test_pool), false, test_pool),
        WSAG_ERR_INVALID, "e0 and e1 are the same evaluator");
}

CU_TestInfo tests[] = {
    TEST(the_winner_and_the_price_are_those_of_brute_force),
    TEST(answers_follow_from_the_outcome_alone_even_in_a_tie),
    TEST(a_mix_hides_the_count_and_where_the_zero_is),
    TEST(a_malformed_or_borrowed_bid_is_refused_with_its_bidder),
    TEST(a_cheating_evaluator_is_named_and_changes_nothing),
    TEST(a_true_complaint_cannot_be_repeated_without_end),
    TEST(it_waits_for_a_threshold_and_can_begin_again_with_others),
    TEST(an_evaluator_opens_nothing_early_unmixed_or_for_a_second_set),
    TEST(a_transcript_with_a_line_changed_dropped_or_doubled_is_rejected),
    TEST(a_record_shows_a_false_outcome_a_missing_bid_and_a_cheat),
    TEST(a_bidder_encrypts_only_for_a_key_that_trusted_evaluators_made),
    TEST(a_charter_needs_a_majority_of_distinct_evaluators),
    CU_TEST_INFO_NULL,
};
