/* The ledger through the real core. A reservation costs 0.10, and 0.05 for each CPU and hour. */
#include "store/table.h"
#include "tests/unit/books.h"

#define CPUS "[capacity]\ncpus = 8\n"
#define PREPAID CPUS "[credit]\ndefault = 0\n"
#define HOUR INT64_C(3600)
#define FOR_20_CENTS(...) FIXED(HOUR, 2 * HOUR, .cpus = 2, __VA_ARGS__)
#define ORDER(...) (&(wsag_ledger_order_t){__VA_ARGS__})

static wsag_error_t *grant(const char *user, wsag_money_t amount, const char *reference)
{
    return books_order(wsag_ledger_grant,
                       ORDER(.user = user, .amount = amount, .reference = reference));
}

static wsag_error_t *correct(int64_t entry, const char *amount)
{
    return books_order(wsag_ledger_correct,
                       ORDER(.entry = entry, .amount = money(amount), .reason = "a mistake"));
}

static void amounts_are_read_exactly_or_refused(void)
{
    wsag_money_t amount;
    ASSERT_MONEY(money("+007.250000000"), "7.25");
    ASSERT_MONEY(money(".000001"), "0.000001");
    CU_ASSERT(money("9223372036854.775807") == INT64_MAX);
    ASSERT_FAILS(wsag_money_parse(&amount, "9223372036854.775808"), WSAG_ERR_ARITHMETIC, "large");
    ASSERT_FAILS(wsag_money_parse(&amount, "10000000000000000000000000000000000000000000"),
                 WSAG_ERR_ARITHMETIC, "large");
    ASSERT_FAILS(wsag_money_parse(&amount, "0.0000001"), WSAG_ERR_INVALID, "6 decimal places");
    const char *const bad[] = {"", ".", "-1", "1,50", "1,000.00", "1e3", "5 EUR", "1.2.3", "NaN"};
    for (size_t i = 0; i < WSAG_COUNT(bad); i++)
        ASSERT_FAILS(wsag_money_parse(&amount, bad[i]), WSAG_ERR_INVALID, "1250.50");
    for (int i = 0; i < 1000; i++) {
        amount = (wsag_money_t)(test_random(INT64_MAX) >> test_random(63));
        CU_ASSERT(money(wsag_money_format(amount, test_pool)) == amount);
    }
}

static void bad_settings_name_their_line(void)
{
    const char *const bad[] = {"[ledger]\nsite_fee = 0.05", "[ledger]\nsite_fee = 101%",
                               "[ledger]\nsite_fee = 2,5%", "[credit]\nEUR = none",
                               "[credit]\nEUR = -5"};
    wsag_config_t *config;
    for (size_t i = 0; i < WSAG_COUNT(bad); i++)
        ASSERT_FAILS(wsag_config_parse(&config, bad[i], "conf", test_pool), WSAG_ERR_INVALID,
                     "conf:2: ");
    ASSERT_FAILS(wsag_config_parse(&config, "[credit]\nEUR = 1\neur = 2", "conf", test_pool),
                 WSAG_ERR_INVALID, "conf:3: eur: it was already set");
}

static void what_is_free_or_refused_makes_no_account(void)
{
    world_begin(CPUS, 0);
    world_agree((wish_t){.kind = WSAG_KIND_SERVICE});
    ASSERT_FAILS(world_offer(NULL, FIXED(HOUR, 2 * HOUR, .cpus = 9)), WSAG_ERR_NO_CAPACITY, "");
    world_agree(FOR_20_CENTS(.hold = 60));
    ASSERT_MONEY(books_account("alice").held, "0.20");
    world_run_to(61);
    CU_ASSERT(!books_account("alice").holder && !books_account(WSAG_PROVIDER_ACCOUNT).holder);
}

static void an_offer_past_the_limit_is_told_what_is_missing(void)
{
    world_begin(PREPAID, 0);
    world_agree(FOR_20_CENTS(.owner = &admin));
    ASSERT_OK(grant("Alice", money("0.399999"), "a"));
    world_agree(FOR_20_CENTS(.hold = 60));
    ASSERT_FAILS(world_offer(NULL, FOR_20_CENTS()), WSAG_ERR_NO_FUNDS,
                 "it needs 0.20 EUR, and you have 0.199999 EUR available");
    ASSERT_OK(books_order(wsag_ledger_set_credit, ORDER(.user = "alice", .amount = 1)));
    world_agree(FOR_20_CENTS());
    ASSERT_FAILS(world_offer(NULL, FIXED(HOUR, 2 * HOUR, .cpus = 9)), WSAG_ERR_NO_FUNDS, "");
}

static void only_a_penalty_passes_the_limit(void)
{
    world_begin(PREPAID, 0);
    ASSERT_OK(grant("alice", money("0.50"), "a"));
    const char *id = world_agree(FOR_20_CENTS());
    world_agree(FOR_20_CENTS());
    books_pay(id, WSAG_FOR_REWARD, WSAG_CONSUMER, money("0.15"));
    ASSERT_MONEY(world_find(id)->held, "0.05");
    books_pay(id, WSAG_FOR_FEE, WSAG_CONSUMER, money("1"));
    ASSERT_MONEY(world_find(id)->unpaid, "0.85");
    ASSERT_MONEY(books_account("alice").balance, "0.20");
    for (int i = 0; i < 3; i++)
        books_pay(id, WSAG_FOR_PENALTY, WSAG_CONSUMER, money("2.75"));
    ASSERT_MONEY(world_find(id)->penalty, "8.25");
    ASSERT_MONEY(books_account("alice").balance, "-8.05");
    ASSERT_MONEY(books_account("alice").held, "0.20");
}

static void small_charges_give_the_site_fee_of_their_sum(void)
{
    world_begin(CPUS "[ledger]\nsite_fee = 2.5 %", 0);
    const char *id = world_agree(FOR_20_CENTS());
    for (int i = 0; i < 20; i++)
        books_pay(id, WSAG_FOR_PRICE, WSAG_CONSUMER, 10);
    CU_ASSERT(books_account(WSAG_FEES_ACCOUNT).balance == 5);
    CU_ASSERT(books_account(WSAG_PROVIDER_ACCOUNT).balance == 195);
}

static void repeated_orders_move_nothing(void)
{
    world_begin(CPUS, 0);
    ASSERT_OK(grant("alice", money("100"), "a"));
    ASSERT_OK(correct(1, "10"));
    world_restart(1, NULL);
    ASSERT_OK(grant("ALICE", money("100"), " a "));
    ASSERT_OK(correct(1, "10"));
    ASSERT_FAILS(grant("bob", money("100"), "a"), WSAG_ERR_CONFLICT, "100.00 EUR to alice");
    ASSERT_FAILS(grant("alice", money("99"), "a"), WSAG_ERR_CONFLICT, "entry 1");
    ASSERT_FAILS(correct(2, "0"), WSAG_ERR_INVALID, "correct entry 1 again");
    ASSERT_FAILS(correct(3, "0"), WSAG_ERR_NOT_FOUND, "no entry 3");
    ASSERT_FAILS(grant(WSAG_FEES_ACCOUNT, 1, "b"), WSAG_ERR_NOT_FOUND, "no user");
    ASSERT_FAILS(wsag_core_order(&core, &alice, wsag_ledger_grant, ORDER(0), test_pool),
                 WSAG_ERR_FORBIDDEN, "administrator");
    ASSERT_MONEY(books_account("alice").balance, "10.00");
}

static void overflow_moves_nothing_and_stops_no_settlement(void)
{
    world_begin(CPUS, 0);
    ASSERT_OK(grant("alice", INT64_MAX, "a"));
    ASSERT_FAILS(grant("alice", 1, "b"), WSAG_ERR_ARITHMETIC, "the balance of alice");
    ASSERT_FAILS(grant("bob", 2, "b"), WSAG_ERR_ARITHMETIC, "the balance of site:grants");
    const char *id = world_agree(FOR_20_CENTS()), *bobs = world_agree(FOR_20_CENTS(.owner = &bob));
    books_pay(id, WSAG_FOR_PENALTY, WSAG_PROVIDER, 1);
    CU_ASSERT(world_find(id)->unpaid == 1 && world_find(id)->penalty == 0);
    for (int i = 0; i < 3; i++)
        books_pay(bobs, WSAG_FOR_PENALTY, WSAG_CONSUMER, INT64_MAX);
    world_run_to(2 * HOUR);
    ASSERT_STATE(id, "Complete");
    ASSERT_STATE(bobs, "Complete");
    ASSERT_MONEY(world_find(id)->unpaid, "0.200001");
    CU_ASSERT(books_account("alice").balance == INT64_MAX && books_account("alice").held == 0);
    CU_ASSERT(books_account("bob").balance == -INT64_MAX);
}

static void entries_keep_their_order_when_the_clock_goes_back(void)
{
    world_begin(CPUS, 0);
    world_run_to(100);
    ASSERT_OK(grant("alice", 1, "a"));
    world_restart(50, NULL);
    ASSERT_OK(grant("alice", 2, "b"));
    CU_ASSERT(books_statement("alice", 0, 100).page.items->nelts == 0);
    CU_ASSERT(books_statement("alice", 100, 101).closing == 3);
}

/* Entries: 1 a grant, 2 a charge, 3 its site fee, 4 its correction. Agreement 2 is live. */
static void make_history(void)
{
    world_begin(CPUS "[ledger]\nsite_fee = 10%", 0);
    ASSERT_OK(grant("alice", money("5"), "a"));
    const char *id = world_agree(FOR_20_CENTS());
    world_agree(FIXED(5 * HOUR, 6 * HOUR, .cpus = 1));
    world_run_to(2 * HOUR);
    ASSERT_OK(correct(2, "0.05"));
    ASSERT_MONEY(world_find(id)->balance, "0.05");
    world_audit();
}

static wsag_error_t *run_sql(void *sql, wsag_db_t *db)
{
    return wsag_db_run(db, sql, WSAG_NO_ARGS);
}

static void the_database_refuses_to_change_an_entry(void)
{
    char *const changes[] = {
        "UPDATE transfers SET amount = 1", "DELETE FROM transfers WHERE key = 4",
        test_on_postgresql() ? "TRUNCATE transfers"
                             : "REPLACE INTO transfers SELECT * FROM transfers WHERE key = 2",
        test_on_postgresql() ? "TRUNCATE accounts CASCADE"
                             : "REPLACE INTO transfers SELECT NULL, at, purpose, payer, payee, "
                               "currency, 1, 0, 0, NULL, "
                               "NULL, 0, actor, reason, reference FROM transfers WHERE key = 1"};
    make_history();
    for (size_t i = 0; i < WSAG_COUNT(changes); i++)
        ASSERT_FAILS(wsag_store_transact(core.store, run_sql, changes[i]), WSAG_ERR_UNAVAILABLE,
                     "append-only");
}

/* Fails with the findings, which also undoes the damage. */
static wsag_error_t *damage_and_audit(void *sql, wsag_db_t *db)
{
    wsag_audit_t audit;
    if (test_on_postgresql()) {
        WSAG_TRY(run_sql("DROP TRIGGER transfers_stay ON transfers", db));
    } else {
        WSAG_TRY(run_sql("DROP TRIGGER transfers_stay", db));
        WSAG_TRY(run_sql("DROP TRIGGER transfers_stay_as_they_are", db));
    }
    WSAG_TRY(run_sql(sql, db));
    WSAG_TRY(wsag_core_audit(&audit, &core, db, test_pool));
    return wsag_errorf(WSAG_ERR_REFUSED, "%s", apr_array_pstrcat(test_pool, audit.findings, '\n'));
}

static void the_audit_finds_planted_damage(void)
{
    char *const damages[][2] = {
        {"UPDATE accounts SET balance = 1 WHERE holder = 'alice'",
         "alice EUR: its balance differs"},
        {"UPDATE accounts SET balance = 1 WHERE holder = 'site:fees'", "EUR: its balances do not"},
        {"INSERT INTO accounts VALUES ('bob', 'USD', 5, 0, -1)", "currency USD"},
        {"UPDATE accounts SET held = 0", "alice EUR: what it holds differs"},
        {"UPDATE agreements SET held = 1 WHERE key = 1", "its hold differs"},
        {"UPDATE agreements SET held = 0 WHERE key = 2", "its hold differs"},
        {"UPDATE agreements SET owner = 'bob' WHERE key = 2", "bob EUR: it has entries or holds"},
        {"UPDATE agreements SET owner = 'bob' WHERE key = 1", "not between its two parties"},
        {"UPDATE agreements SET currency = 'USD' WHERE key = 1", "in another currency"},
        {"UPDATE agreements SET charged = 0", "its totals differ"},
        {"UPDATE agreements SET most_cost = 1 WHERE key = 1", "more than it can cost"},
        {"INSERT INTO violations VALUES (1, 99, 'T', 1, 1, 5, '', '', 0, 0, '')",
         "its violations differ"},
        {"DELETE FROM transfers WHERE key = 1", "running balance is wrong at entry 2"},
        {"DELETE FROM transfers WHERE key = 4", "site:provider EUR: its balance differs"},
        {"UPDATE transfers SET amount = 1 WHERE key = 3", "running balance is wrong at entry 3"},
        {"UPDATE transfers SET at = 1 WHERE key = 3", "entry 3: it is dated before"},
        {"UPDATE transfers SET corrects = 1 WHERE key = 4", "entry 4: its accounts or details"},
        {"UPDATE transfers SET reason = NULL", "entry 4: its accounts or details"},
        {"UPDATE transfers SET payer = 'site:fees' WHERE key = 1", "entry 1: its accounts"},
        {"UPDATE transfers SET payee = 'alice' WHERE key = 3", "entry 3: its accounts"},
        {"UPDATE transfers SET purpose = 99 WHERE key = 2", "entry 2: its accounts"},
    };
    make_history();
    for (size_t i = 0; i < WSAG_COUNT(damages); i++)
        ASSERT_FAILS(wsag_store_transact(core.store, damage_and_audit, damages[i][0]),
                     WSAG_ERR_REFUSED, damages[i][1]);
}

CU_TestInfo tests[] = {
    TEST(amounts_are_read_exactly_or_refused),
    TEST(bad_settings_name_their_line),
    TEST(what_is_free_or_refused_makes_no_account),
    TEST(an_offer_past_the_limit_is_told_what_is_missing),
    TEST(only_a_penalty_passes_the_limit),
    TEST(small_charges_give_the_site_fee_of_their_sum),
    TEST(repeated_orders_move_nothing),
    TEST(overflow_moves_nothing_and_stops_no_settlement),
    TEST(entries_keep_their_order_when_the_clock_goes_back),
    TEST(the_database_refuses_to_change_an_entry),
    TEST(the_audit_finds_planted_damage),
    CU_TEST_INFO_NULL,
};
