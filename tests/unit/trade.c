/* A broker's books with its suppliers, its policy, and a clearing site. */
#include "ledger/accounts.h"
#include "tests/unit/world.h"
#include "trade/books.h"
#include "trade/centre.h"
#include "trade/policy.h"

#define EUROS(amount) ((wsag_money_t)((amount)*100) * (WSAG_MONEY_UNIT / 100))
#define SITE "[capacity]\ncpus = 4\n"
#define CENTRE "[clearing]\nmember = alice\nmember = BOB\nmember = admin\n"
#define PART(...)                                                                                  \
    ((wsag_remote_standing_t){.id = "a1", .currency = "EUR", .price = EUROS(2), __VA_ARGS__})

static wsag_money_t balance_of(const char *holder)
{
    wsag_db_t *db;
    wsag_account_t *account;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    ASSERT_OK(wsag_store_account(&account, db, holder, "EUR", test_pool));
    wsag_store_end_reading(core.store, db);
    return account ? account->balance : 0;
}

typedef struct booking_t {
    const char *id;
    wsag_remote_standing_t part;
} booking_t;

static wsag_error_t *book_in_step(wsag_step_t *step, void *argument)
{
    const booking_t *booking = argument;
    wsag_agreement_t *agreement;
    WSAG_TRY(wsag_store_agreement(&agreement, step->db, booking->id, step->pool));
    return wsag_trade_book(step, agreement ? wsag_case_of(step, agreement) : NULL, "north",
                           &booking->part);
}

/* Twice, which must make no difference. */
static void book(const char *id, wsag_remote_standing_t part)
{
    for (int i = 0; i < 2; i++)
        ASSERT_OK(wsag_step_run(&core, WSAG_SITE, book_in_step, &(booking_t){id, part}, test_pool));
}

static void a_supplier_gets_no_more_than_it_held(void)
{
    world_begin(SITE, 0);
    book("", PART(.held = EUROS(3)));
    book("", PART(.state = WSAG_OBSERVED, .charged = EUROS(1), .balance = EUROS(1)));
    ASSERT_MONEY(balance_of("supplier:north"), "1.00");
    book("", PART(.state = WSAG_COMPLETE, .charged = INT64_MAX, .balance = INT64_MAX));
    ASSERT_MONEY(balance_of("supplier:north"), "3.00");
    ASSERT_MONEY(balance_of(WSAG_PROVIDER_ACCOUNT), "-3.00");
}

/* Breaking this reservation costs its provider 0.15 by its own terms. */
static void the_owner_gets_the_larger_penalty_whichever_comes_first(void)
{
    static const struct {
        wsag_money_t paid_by_supplier;
        const char *balance;
    } cases[] = {{EUROS(5), "-5.00"}, {EUROS(0.1), "-0.15"}, {INT64_MAX, "-20.00"}};
    world_begin(SITE "[community]\nmost_passed_on = 20\n", 0);
    for (size_t i = 0; i < 2 * WSAG_COUNT(cases); i++) {
        const char *id = world_agree(FIXED(100, 3700, .cpus = 1));
        wsag_remote_standing_t part =
            PART(.state = WSAG_TERMINATED, .balance = -cases[i / 2].paid_by_supplier);
        part.id = id;
        if (i % 2)
            book(id, part);
        ASSERT_MONEY(world_find(id)->balance, "0.00");
        ASSERT_OK(world_command(wsag_core_terminate, &admin, id));
        book(id, part);
        ASSERT_MONEY(world_find(id)->balance, cases[i / 2].balance);
    }
}

static void the_community_limits_the_cost(void)
{
    const struct {
        wsag_remote_standing_t part;
        const char *refusal;
    } cases[] = {
        {PART(.held = EUROS(3), .metered = true, .ending_fee = EUROS(1)), NULL},
        {PART(.held = EUROS(3) + 1, .metered = true), "5.00 for it at most"},
        {PART(.metered = true, .ending_fee = EUROS(1) + 1), "ending it early"},
        {PART(), "only for what is used"},
        {PART(.metered = true, .shared_account = true), "share_accounts"},
        {{.currency = "USD", .price = 1}, "USD"},
    };
    const wsag_resale_t sale = {"eur", .most = EUROS(5), .ending_fee = EUROS(1), .metered = true};
    world_begin(SITE, 0);
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const wsag_remote_standing_t parts[] = {PART(.metered = true), cases[i].part};
        int culprit;
        wsag_error_t *err = wsag_trade_may_buy(&culprit, core.config, &sale, parts, 2, test_pool);
        if (!cases[i].refusal) {
            ASSERT_OK(err);
            continue;
        }
        ASSERT_FAILS(err, WSAG_ERR_REFUSED, cases[i].refusal);
        CU_ASSERT_EQUAL(culprit, 1);
    }
}

static void a_reservation_can_be_shared_out(void)
{
    world_begin(SITE, 0);
    const char *whole = world_agree(FIXED(100, 3700, .cpus = 4));
    const char *share = world_agree(FIXED(200, 300, .cpus = 3, .claim = whole));
    ASSERT_FAILS(world_offer(NULL, FIXED(250, 400, .cpus = 2, .claim = whole)),
                 WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_FAILS(world_offer(NULL, FIXED(400, 500, .cpus = 1, .memory = 1 << 20, .claim = whole)),
                 WSAG_ERR_NO_CAPACITY, "has no memory");
    const char *job = world_agree(JOB(.cpus = 3, .length = 50, .claim = share)), *inner = share;
    for (int depth = 3; depth <= 8; depth++)
        inner = world_agree(FIXED(260, 300, .cpus = 1, .claim = inner));
    ASSERT_FAILS(world_offer(NULL, FIXED(260, 300, .cpus = 1, .claim = inner)), WSAG_ERR_LIMIT,
                 "deep");
    world_run_to(210);
    CU_ASSERT_EQUAL(world_find(job)->job_started, AT(200));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, whole));
    ASSERT_STATE(job, "Terminated");
    ASSERT_STATE(inner, "Terminated");
}

/* Returns the total that is cleared. */
static wsag_money_t state(const char *member, const char *other, wsag_money_t total)
{
    apr_array_header_t *positions = apr_array_make(test_pool, 1, sizeof(wsag_position_t));
    APR_ARRAY_PUSH(positions, wsag_position_t) =
        (wsag_position_t){.other = other, .currency = "eur", .stated = total};
    ASSERT_OK(wsag_step_run(&core, member, wsag_centre_hear, positions, test_pool));
    return APR_ARRAY_IDX(positions, 0, wsag_position_t).cleared;
}

static void nobody_moves_money_alone(void)
{
    world_begin(SITE CENTRE "[credit]\nEUR = 9\n", 0);
    ASSERT_MONEY(state("bob", "alice", -EUROS(100)), "0.00");
    ASSERT_MONEY(state("alice", "bob", EUROS(7)), "7.00");
    ASSERT_MONEY(state("alice", "bob", 0), "7.00");
    ASSERT_MONEY(state("alice", "bob", EUROS(50)), "9.00");
    ASSERT_MONEY(state("bob", "alice", -EUROS(4)), "-9.00");
    ASSERT_MONEY(state("alice", "bob", EUROS(3)), "4.00");
    ASSERT_MONEY(state("alice", "alice", EUROS(3)), "0.00");
    ASSERT_MONEY(balance_of("bob"), "4.00");
}

static void debts_net_out_however_they_are_stated(void)
{
    const char *const names[] = {"alice", "bob", "admin"};
    wsag_money_t owes[3][3] = {{0}};
    apr_array_header_t *dues;
    world_begin(SITE CENTRE, 0);
    for (int i = 0; i < 150; i++) {
        int one = (int)test_random(3), other = (one + 1 + (int)test_random(2)) % 3;
        owes[one][other] += (wsag_money_t)test_random(1000);
        if (test_random(2))
            state(names[one], names[other], owes[one][other] - owes[other][one]);
    }
    for (int i = 0; i < 9; i++)
        state(names[i / 3], names[i % 3], owes[i / 3][i % 3] - owes[i % 3][i / 3]);
    for (int i = 0; i < 3; i++) {
        wsag_money_t net = 0;
        for (int other = 0; other < 3; other++)
            net += owes[other][i] - owes[i][other];
        CU_ASSERT_EQUAL(balance_of(names[i]), net);
    }
    for (int round = 0; round < 2; round++)
        ASSERT_OK(wsag_step_run(&core, "admin", wsag_centre_settle, &dues, test_pool));
    CU_ASSERT_EQUAL(dues->nelts, 0);
    for (int i = 0; i < 3; i++)
        ASSERT_MONEY(balance_of(names[i]), "0.00");
}

static wsag_error_t *post_alone(wsag_step_t *step, void *amount)
{
    for (wsag_purpose_t purpose = WSAG_FOR_SUPPLY; purpose <= WSAG_FOR_SETTLEMENT; purpose++) {
        const wsag_transfer_t transfer = {
            .purpose = purpose,
            .payer = purpose == WSAG_FOR_SUPPLY ? WSAG_PROVIDER_ACCOUNT : WSAG_CLEARING_ACCOUNT,
            .payee = "bob",
            .amount = *(wsag_money_t *)amount,
            .actor = "admin",
            .reason = "a test"};
        if (purpose != WSAG_FOR_DAMAGES)
            WSAG_TRY(wsag_account_move(step->db, transfer, step->pool));
    }
    return NULL;
}

static void the_audit_finds_entries_without_records(void)
{
    wsag_db_t *db;
    wsag_audit_t audit;
    world_begin(SITE, 0);
    ASSERT_OK(wsag_step_run(&core, "admin", post_alone, &(wsag_money_t){1}, test_pool));
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    ASSERT_OK(wsag_core_audit(&audit, &core, db, test_pool));
    wsag_store_end_reading(core.store, db);
    CU_ASSERT_EQUAL(audit.findings->nelts, 3);
    ASSERT_OK(wsag_step_run(&core, "admin", post_alone, &(wsag_money_t){-1}, test_pool));
}

CU_TestInfo tests[] = {
    TEST(a_supplier_gets_no_more_than_it_held),
    TEST(the_owner_gets_the_larger_penalty_whichever_comes_first),
    TEST(the_community_limits_the_cost),
    TEST(a_reservation_can_be_shared_out),
    TEST(nobody_moves_money_alone),
    TEST(debts_net_out_however_they_are_stated),
    TEST(the_audit_finds_entries_without_records),
    CU_TEST_INFO_NULL,
};
