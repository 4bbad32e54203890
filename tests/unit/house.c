/* The auction house's handling of money, lots and time. tests/unit/mechanisms.c has the rules. */
#include "agreement/outbox.h"
#include "agreement/subscriptions.h"
#include "market/deposits.h"
#include "store/retention.h"
#include "store/table.h"
#include "tests/unit/saleroom.h"

#define TERMS(...) ((wsag_auction_t){__VA_ARGS__})
#define ALL_CPUS(from, until)                                                                      \
    ((wsag_lot_t){.demands = "cpus=4", AT(from), ((until) - (from)) * WSAG_SECOND})
#define ASSERT_ACCOUNT(user, its_balance, its_hold)                                                \
    do {                                                                                           \
        ASSERT_MONEY(saleroom_account(user).balance, its_balance);                                 \
        ASSERT_MONEY(saleroom_account(user).held, its_hold);                                       \
    } while (0)

static const char *sell_to_bob(void)
{
    const char *id = saleroom_sell(TERMS(.reserve = EUR(2), .deposit = EUR(1)), ALL_CPUS(20, 50));
    ASSERT_OK(saleroom_bid(id, &alice, 6, NULL));
    ASSERT_OK(saleroom_bid(id, &bob, 9, NULL));
    return id;
}

static void the_lot_passes_to_the_winner_with_nobody_in_between(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *id = sell_to_bob();
    const char *eager = world_agree(JOB(.owner = &carol, .cpus = 4, .length = 25));
    CU_ASSERT_EQUAL(world_find(eager)->slot_start, AT(50));
    ASSERT_FAILS(world_offer(NULL, FIXED(30, 31, .cpus = 1)), WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_ACCOUNT("bob", "0.00", "10.00");
    saleroom_run_to(10);
    ASSERT_TEXT(saleroom_story(id), "awarded: alice 6 lost, bob 9 won for 6");
    CU_ASSERT_EQUAL(world_find(eager)->slot_start, AT(50));
    CU_ASSERT_EQUAL(world_find(saleroom_prize(id, 0))->slot_start, AT(20));
    ASSERT_ACCOUNT("alice", "0.00", "0.00");
    ASSERT_ACCOUNT("bob", "0.00", "6.00");
    saleroom_run_to(50);
    ASSERT_STATE(saleroom_prize(id, 0), "Complete");
    ASSERT_ACCOUNT("bob", "-6.00", "0.00");
}

static void a_winner_has_no_cheaper_way_out(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *prizes[3], *ids[3];
    for (int i = 0; i < 3; i++) {
        ids[i] = saleroom_sell(TERMS(.reserve = EUR(30)), LOT(20, 50));
        ASSERT_OK(saleroom_bid(ids[i], &bob, 33, NULL));
    }
    saleroom_run_to(10);
    for (int i = 0; i < 3; i++)
        prizes[i] = saleroom_prize(ids[i], 0);
    ASSERT_FAILS(world_command(wsag_core_abort, &bob, prizes[0]), WSAG_ERR_BAD_STATE, "in force");
    ASSERT_FAILS(
        world_offer(NULL, FIXED(20, 21, .cpus = 1, .owner = &bob, .supersedes = prizes[0])),
        WSAG_ERR_UNSUPPORTED, "template");
    ASSERT_OK(world_command(wsag_core_terminate, &bob, prizes[0]));
    ASSERT_OK(world_release(&bob, prizes[1], 27));
    saleroom_run_to(31);
    ASSERT_OK(world_command(wsag_core_terminate, &bob, prizes[2]));
    ASSERT_ACCOUNT("bob", "-90.00", "0.00");
}

static void a_bid_that_is_held_stands_when_the_credit_is_gone(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *id = sell_to_bob();
    saleroom_restart(5, "[capacity]\ncpus = 4\n[credit]\nEUR = 0\n");
    ASSERT_FAILS(saleroom_bid(id, &carol, 9, NULL), WSAG_ERR_UNSUPPORTED, "no auctions");
    saleroom_run_to(50);
    ASSERT_ACCOUNT("bob", "-6.00", "0.00");
}

static void what_is_not_sold_returns(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *some = saleroom_sell(TERMS(.winners = 4, .reserve = EUR(1)), LOT(20, 30));
    const char *none = saleroom_sell(TERMS(.winners = 4, .all_or_none = true), LOT(30, 40));
    ASSERT_OK(saleroom_bid(some, &alice, 3, NULL));
    ASSERT_OK(saleroom_bid(none, &bob, 3, NULL));
    saleroom_run_to(10);
    ASSERT_TEXT(saleroom_story(some), "awarded: alice 3 won for 1");
    ASSERT_TEXT(saleroom_story(none), "unawarded: bob 3 lost");
    ASSERT_ACCOUNT("bob", "0.00", "0.00");
    ASSERT_FAILS(world_offer(NULL, FIXED(20, 30, .cpus = 4)), WSAG_ERR_NO_CAPACITY, "no room");
    world_agree(FIXED(20, 30, .cpus = 3));
    world_agree(FIXED(30, 40, .cpus = 4));
}

static void bundles_become_a_reservation_for_each_lot(void)
{
    const wsag_lot_t lots[] = {LOT(20, 30, .name = "am", .units = 2),
                               LOT(30, 40, .name = "pm", .units = 2)};
    const char *id;
    saleroom_begin(SALEROOM, 0);
    ASSERT_OK(saleroom_open(&id, &admin, TERMS(.mechanism = "combinatorial"), lots, 2));
    ASSERT_OK(saleroom_bid(id, &alice, 30, "am am pm"));
    ASSERT_OK(saleroom_bid(id, &alice, 4, "pm"));
    ASSERT_OK(saleroom_bid(id, &bob, 8, "am"));
    ASSERT_OK(saleroom_bid(id, &carol, 5, "pm"));
    ASSERT_FAILS(saleroom_bid(id, &carol, 5, NULL), WSAG_ERR_INVALID, "names the lots");
    ASSERT_FAILS(saleroom_bid(id, &carol, 5, "am pm am"), WSAG_ERR_INVALID, "twice");
    ASSERT_FAILS(saleroom_bid(id, &carol, 5, "am am am"), WSAG_ERR_INVALID, "am");
    ASSERT_ACCOUNT("alice", "0.00", "30.00");
    saleroom_run_to(10);
    ASSERT_TEXT(saleroom_story(id),
                "awarded: alice 30 won for 8, alice 4 lost, bob 8 lost, carol 5 won for 0");
    ASSERT_MONEY(world_find(saleroom_prize(id, 0))->price, "5.333333");
    ASSERT_MONEY(world_find(saleroom_prize(id, 1))->price, "2.666667");
    saleroom_run_to(40);
    ASSERT_ACCOUNT("alice", "-8.00", "0.00");
}

static void late_bids_prolong_an_auction_but_not_into_its_slot(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *id = saleroom_sell(
        TERMS(.mechanism = "english", .step = EUR(1), .tick = 6 * WSAG_SECOND), LOT(17, 30));
    saleroom_run_to(9);
    ASSERT_OK(saleroom_bid(id, &alice, 1, NULL));
    saleroom_run_to(14);
    ASSERT_OK(saleroom_bid(id, &bob, 2, NULL));
    ASSERT_OK(saleroom_bid(id, &bob, 3, NULL));
    ASSERT_TEXT(saleroom_story(id), "open: alice 1 outbid, bob 2 replaced, bob 3 standing");
    world_run_to(16);
    ASSERT_FAILS(saleroom_bid(id, &alice, 9, NULL), WSAG_ERR_BAD_STATE, "late");
    saleroom_run_to(16);
    ASSERT_STATE(saleroom_prize(id, 0), "Observed");
}

static void limits_and_groups_are_not_bypassed(void)
{
    saleroom_begin(SALEROOM "[limits]\ncpus = 2\n[auctions]\nbids = 1\nopen = 1\n", 0);
    const char *large = saleroom_sell(TERMS(0), ALL_CPUS(20, 30));
    const char *small = saleroom_sell(TERMS(0), LOT(30, 40)), *id;
    wsag_user_t member = bob;
    member.affiliation = "physics";
    ASSERT_FAILS(saleroom_bid(large, &alice, 5, NULL), WSAG_ERR_FORBIDDEN, "your limit of 2");
    ASSERT_FAILS(saleroom_bid(small, &member, 5, NULL), WSAG_ERR_FORBIDDEN, "physics");
    ASSERT_OK(saleroom_bid(small, &alice, 5, NULL));
    ASSERT_FAILS(saleroom_bid(small, &bob, 5, NULL), WSAG_ERR_LIMIT, "which is the most");
    ASSERT_OK(saleroom_open(&id, &alice, TERMS(.buying = true), NULL, 0));
    ASSERT_FAILS(saleroom_open(&id, &alice, TERMS(.buying = true), NULL, 0), WSAG_ERR_LIMIT, "1");
}

static void a_winner_whose_reservation_is_refused_pays_nothing_and_holds_up_no_other(void)
{
    saleroom_begin(SALEROOM, 0);
    wsag_lot_t pair = LOT(20, 30);
    pair.demands = "cpus=2";
    const char *id = saleroom_sell(TERMS(.winners = 2, .reserve = EUR(1)), pair);
    ASSERT_OK(saleroom_bid(id, &alice, 5, NULL));
    ASSERT_OK(saleroom_bid(id, &bob, 4, NULL));
    saleroom_restart(5, SALEROOM "[limits bob]\ncpus = 1\n");
    saleroom_run_to(10);
    ASSERT_TEXT(saleroom_story(id), "awarded: alice 5 won for 1, bob 4 void for 1");
    ASSERT_ACCOUNT("bob", "0.00", "0.00");
    world_agree(FIXED(20, 30, .cpus = 2));
}

static void a_site_that_was_down_until_the_slot_charges_nothing(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *id = sell_to_bob();
    saleroom_restart(25, NULL);
    saleroom_run_to(25);
    ASSERT_TEXT(saleroom_story(id), "unawarded: alice 6 lost, bob 9 void for 6");
    ASSERT_ACCOUNT("bob", "0.00", "0.00");
    world_agree(FIXED(26, 50, .cpus = 4));
}

static void lost_capacity_cancels_an_auction_and_is_paid_for_after_it(void)
{
    wsag_losses_t losses;
    saleroom_begin(SALEROOM, 0);
    const char *id = sell_to_bob();
    ASSERT_OK(world_maintenance(&losses, 49, 60, true));
    saleroom_run_to(1);
    ASSERT_TEXT(saleroom_story(id), "cancelled: alice 6 void, bob 9 void");
    id = saleroom_sell(TERMS(.reserve = EUR(2)), LOT(20, 30));
    ASSERT_OK(saleroom_bid(id, &bob, 5, NULL));
    saleroom_run_to(10);
    ASSERT_OK(world_maintenance(&losses, 20, 21, true));
    ASSERT_ACCOUNT("bob", "2.00", "0.00");
}

static void a_provider_that_breaks_off_a_slot_pays_its_whole_price(void)
{
    saleroom_begin(SALEROOM, 0);
    const char *id = sell_to_bob();
    saleroom_run_to(40);
    ASSERT_OK(world_command(wsag_core_terminate, &admin, saleroom_prize(id, 0)));
    ASSERT_ACCOUNT("bob", "6.00", "0.00");
}

static void a_cluster_keeps_the_lot_and_then_the_reservation(void)
{
    saleroom_begin(SALEROOM "[pending]\nmanual = yes\ntimeout = 3s\n", 4);
    const char *id = sell_to_bob();
    saleroom_run_to(19);
    ASSERT_STATE(saleroom_prize(id, 0), "Observed");
    CU_ASSERT_EQUAL(pretended(pretender, saleroom_prize(id, 0))->held.demand.amount, 4);
}

static void terms_that_cannot_be_kept_open_nothing(void)
{
    const wsag_lot_t lot = LOT(20, 30),
                     two[] = {LOT(20, 30, .name = "a", .units = 4), LOT(25, 35, .name = "b")};
    const struct {
        wsag_auction_t terms;
        const char *cause;
    } cases[] = {
        {{.closes = AT(20)}, "after the auction is decided"},
        {{.closes = AT(0)}, "has passed"},
        {{.closes = AT(8 * 86400)}, "within 7d"},
        {{.currency = "<x>"}, "three letters"},
        {{.protocol = "secret"}, "no protocol"},
        {{.binding = 1}, "Binding"},
        {{.interlude = 1}, "Interlude"},
        {{.buying = true}, "no lots"},
        {{.winners = 5}, "more than the 4"},
    };
    const char *id;
    saleroom_begin(SALEROOM, 0);
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        wsag_error_t *err = saleroom_open(&id, &admin, cases[i].terms, &lot, 1);
        ASSERT_FAILS(err, err ? err->code : WSAG_ERR_INVALID, cases[i].cause);
    }
    ASSERT_FAILS(saleroom_open(&id, &admin, TERMS(.mechanism = "combinatorial"), two, 2),
                 WSAG_ERR_NO_CAPACITY, "lot b");
    ASSERT_FAILS(
        saleroom_open(&id, &admin, TERMS(.mechanism = "combinatorial", .closes = AT(11)), two, 1),
        WSAG_ERR_INVALID, "after the auction is decided");
    world_agree(FIXED(20, 35, .cpus = 4));
}

static wsag_error_t *default_on(wsag_step_t *step, void *sale)
{
    const wsag_auction_t *auction = &((wsag_sale_t *)sale)->auction;
    wsag_tender_t *bid = (wsag_tender_t *)((wsag_sale_t *)sale)->bids->elts;
    WSAG_TRY(wsag_deposit_forfeit(step, auction, bid, EUR(2), "it defaulted"));
    return wsag_store_update_bid(step->db, bid);
}

static void a_buyers_deposits_stay_while_the_bids_bind(void)
{
    const wsag_auction_t terms = {
        .buying = true, .reserve = EUR(50), .deposit = EUR(3), .binding = 20 * WSAG_SECOND};
    const char *id, *forgotten;
    saleroom_begin(SALEROOM, 0);
    ASSERT_OK(saleroom_open(&id, &alice, terms, NULL, 0));
    ASSERT_OK(saleroom_open(&forgotten, &alice, terms, NULL, 0));
    ASSERT_OK(saleroom_bid(forgotten, &admin, 7, NULL));
    ASSERT_OK(saleroom_bid(id, &bob, 7, NULL));
    ASSERT_OK(saleroom_bid(id, &carol, 9, NULL));
    ASSERT_FAILS(wsag_house_close(&core, (wsag_command_t){&bob, id, NULL}, test_pool),
                 WSAG_ERR_FORBIDDEN, "alice's");
    world_run_to(10);
    ASSERT_FAILS(world_command(wsag_house_cancel, &alice, id), WSAG_ERR_BAD_STATE, "has closed");
    saleroom_run_to(29);
    ASSERT_TEXT(saleroom_story(id), "awarded: bob 7 won for 9, carol 9 backup for 50");
    ASSERT_ACCOUNT("carol", "0.00", "3.00");
    ASSERT_OK(wsag_step_run(&core, WSAG_SITE, default_on, (void *)saleroom_find(id), test_pool));
    saleroom_run_to(30);
    ASSERT_ACCOUNT("alice", "2.00", "0.00");
    ASSERT_ACCOUNT("bob", "-2.00", "0.00");
    ASSERT_ACCOUNT("carol", "0.00", "0.00");

    wsag_purge_t purge = {.what = WSAG_OLD_AUCTIONS, .ended_before = AT(31)};
    ASSERT_OK(wsag_store_transact(core.store, wsag_store_purge, &purge));
    CU_ASSERT(saleroom_find(id) && !saleroom_find(forgotten));
}

/* As "bid 1 lost". */
static const char *deliver_one(const wsag_subscription_t *subscription)
{
    wsag_latch_t latch = WSAG_LATCH;
    wsag_batch_t batch;
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    ASSERT_OK(wsag_news_next(&batch, db, subscription, 1, test_pool));
    wsag_store_end_reading(core.store, db);
    wsag_delivery_note_t receipt = {subscription->key, batch.cursors, NULL, false};
    wsag_core_record_delivery(&core, &receipt, wsag_latch_open, &latch, test_pool);
    ASSERT_OK(wsag_latch_wait(&latch));
    const wsag_news_t *news = (const wsag_news_t *)batch.news->elts;
    return batch.news->nelts ? apr_pstrcat(test_pool, news->term, " ", news->to, NULL) : "nothing";
}

static bool is_purged(const char *id)
{
    wsag_purge_t purge = {.what = WSAG_OLD_AUCTIONS, .ended_before = AT(99)};
    ASSERT_OK(wsag_store_transact(core.store, wsag_store_purge, &purge));
    return !saleroom_find(id);
}

static void only_the_outcome_that_is_stored_is_told_and_it_is_kept_until_then(void)
{
    wsag_subscription_t early = {.topics = 1U << WSAG_AUCTION_TOPIC, .ends = WSAG_NEVER},
                        late = early;
    saleroom_begin(SALEROOM, 0);
    const char *id = saleroom_sell(TERMS(.mechanism = "english", .step = EUR(1)), ALL_CPUS(20, 30));
    ASSERT_OK(wsag_core_subscribe(&early, &core, &bob, NULL, test_pool));
    ASSERT_OK(saleroom_bid(id, &bob, 1, NULL));
    ASSERT_OK(saleroom_bid(id, &alice, 2, NULL));
    ASSERT_OK(saleroom_bid(id, &bob, 3, NULL));
    ASSERT_OK(wsag_core_subscribe(&late, &core, &bob, NULL, test_pool));
    saleroom_restart(5, SALEROOM "[limits bob]\ncpus = 1\n");
    saleroom_run_to(10);
    ASSERT_TEXT(deliver_one(&late), "bid 3 void");
    ASSERT_TEXT(deliver_one(&early), "bid 1 outbid");
    CU_ASSERT(!is_purged(id));
    ASSERT_TEXT(deliver_one(&early), "bid 3 void");
    ASSERT_TEXT(deliver_one(&early), "nothing");
    CU_ASSERT(is_purged(id));
}

typedef struct damage_t {
    const char *sql, *finding;
} damage_t;

/* Fails with the findings, which undoes the damage. */
static wsag_error_t *damage_and_audit(void *argument, wsag_db_t *db)
{
    wsag_audit_t audit;
    WSAG_TRY(wsag_db_run(db, ((const damage_t *)argument)->sql, WSAG_NO_ARGS));
    WSAG_TRY(wsag_core_audit(&audit, &core, db, test_pool));
    return wsag_errorf(WSAG_ERR_INVALID, "%s", apr_array_pstrcat(test_pool, audit.findings, '\n'));
}

static void the_audit_finds_wrong_holds_and_outcomes(void)
{
    static damage_t damages[] = {
        {"UPDATE bids SET held = 1 WHERE state = 0", "what it holds differs"},
        {"UPDATE bids SET amount = 2 * amount WHERE state = 0", "less is held"},
        {"UPDATE bids SET held = 1 WHERE state = 5", "for nothing"},
        {"UPDATE bids SET amount = 2 * amount WHERE state = 5", "a better bid lost"},
        {"UPDATE bids SET price = 1 WHERE state = 3", "between the reserve and its amount"},
        {"UPDATE bids SET state = 3, price = amount WHERE state = 5", "too many winners"},
        {"UPDATE bids SET state = 0 WHERE state = 5", "does not fit"},
        {"UPDATE bids SET at = 1", "came late"},
        {"UPDATE bids SET forfeited = 1", "forfeits"},
        {"UPDATE bids SET bidder = 'carol' WHERE state = 3", "another owner"},
        {"DELETE FROM auction_awards", "do not add up"},
        {"UPDATE auctions SET ended = 1", "still set aside"},
    };
    saleroom_begin(SALEROOM, 0);
    sell_to_bob();
    ASSERT_OK(saleroom_bid(saleroom_sell(TERMS(.closes = AT(55)), LOT(60, 70)), &carol, 3, NULL));
    saleroom_run_to(10);
    for (size_t i = 0; i < WSAG_COUNT(damages); i++)
        ASSERT_FAILS(wsag_store_transact(core.store, damage_and_audit, &damages[i]),
                     WSAG_ERR_INVALID, damages[i].finding);
}

CU_TestInfo tests[] = {
    TEST(the_lot_passes_to_the_winner_with_nobody_in_between),
    TEST(a_winner_has_no_cheaper_way_out),
    TEST(a_bid_that_is_held_stands_when_the_credit_is_gone),
    TEST(what_is_not_sold_returns),
    TEST(bundles_become_a_reservation_for_each_lot),
    TEST(late_bids_prolong_an_auction_but_not_into_its_slot),
    TEST(limits_and_groups_are_not_bypassed),
    TEST(a_winner_whose_reservation_is_refused_pays_nothing_and_holds_up_no_other),
    TEST(a_site_that_was_down_until_the_slot_charges_nothing),
    TEST(lost_capacity_cancels_an_auction_and_is_paid_for_after_it),
    TEST(a_provider_that_breaks_off_a_slot_pays_its_whole_price),
    TEST(a_cluster_keeps_the_lot_and_then_the_reservation),
    TEST(terms_that_cannot_be_kept_open_nothing),
    TEST(a_buyers_deposits_stay_while_the_bids_bind),
    TEST(only_the_outcome_that_is_stored_is_told_and_it_is_kept_until_then),
    TEST(the_audit_finds_wrong_holds_and_outcomes),
    CU_TEST_INFO_NULL,
};
