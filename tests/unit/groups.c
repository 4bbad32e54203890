/* A job or a reservation costs 0.10 EUR, and 0.05 a CPU and hour. */
#include "agreement/access.h"
#include "agreement/funds.h"
#include "tests/unit/guild.h"

#define SITE "[capacity]\ncpus = 8\nmemory = 8G\nstorage = 8G\n"
#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)

/** A test that holds whether the manager is on the site or elsewhere. */
#define EITHER_WAY(name)                                                                           \
    static void name(void);                                                                        \
    static void name##_here(void)                                                                  \
    {                                                                                              \
        guild_begin(false, SITE);                                                                  \
        name();                                                                                    \
    }                                                                                              \
    static void name##_elsewhere(void)                                                             \
    {                                                                                              \
        guild_begin(true, SITE);                                                                   \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)
#define BOTH(name) TEST(name##_here), TEST(name##_elsewhere)

#define WORK(count, hours, ...)                                                                    \
    JOB(.cpus = (count), .length = (hours)*HOUR, .deadline = world_now() + DAY, __VA_ARGS__)

static void assert_money(const char *used, const char *held)
{
    const wsag_balance_t balances[] = {guild_member("alice").money, guild_balance("EUR")};
    for (size_t i = 0; i < WSAG_COUNT(balances); i++) {
        ASSERT_MONEY(balances[i].used, used);
        ASSERT_MONEY(balances[i].held, held);
    }
}

static void assert_both_at(const char *id, const char *state)
{
    ASSERT_TEXT(wsag_stage_state(wsag_agreement_stage(world_find(id))), state);
    ASSERT_TEXT(wsag_stage_state(guild_permit(id)->stage), state);
}

EITHER_WAY(a_job_is_held_for_and_refunded)
{
    const char *job = world_agree(WORK(2, 10, .runs_for = 3 * HOUR));
    assert_both_at(job, "contracted");
    assert_money("0.00", "1.10");
    CU_ASSERT(guild_member("alice").cpu.held == 20 * WSAG_HOUR);
    world_run_to(DAY);
    assert_both_at(job, "completed");
    assert_money("0.40", "0.00");
    CU_ASSERT(guild_member("alice").cpu.used == 6 * WSAG_HOUR);
    CU_ASSERT(guild_balance(WSAG_PARALLEL_SECONDS).used == 6 * WSAG_HOUR);
    CU_ASSERT(!guild_balance(WSAG_SERIAL_SECONDS).used && !guild_member("bob").money.used);
}

EITHER_WAY(each_limit_refuses_and_leaves_nothing)
{
    guild_set((wsag_settings_t){"alice", .privilege = "serial", .money_budget = "0.5"});
    ASSERT_FAILS(world_offer(NULL, WORK(2, 1, )), WSAG_ERR_ACCESS_DENIED, "serial work only");
    ASSERT_FAILS(world_offer(NULL, WORK(1, 9, )), WSAG_ERR_ACCESS_DENIED,
                 "it needs 0.55 EUR, and alice has 0.50 EUR available");
    guild_set((wsag_settings_t){"alice", .cpu_budget = "2h"});
    ASSERT_FAILS(world_offer(NULL, WORK(1, 3, )), WSAG_ERR_ACCESS_DENIED, "3h of CPU time");
    guild_allocate("0.15", NULL, NULL);
    ASSERT_FAILS(world_offer(NULL, WORK(1, 2, )), WSAG_ERR_NO_FUNDS, "the group chem has 0.15");
    guild_allocate("100", "1h", NULL);
    ASSERT_FAILS(world_offer(NULL, WORK(1, 2, )), WSAG_ERR_NO_FUNDS, "1h of serial CPU time");
    guild_set((wsag_settings_t){"alice", .money_cap = "0.12"});
    ASSERT_FAILS(world_offer(NULL, FIXED(HOUR, 2 * HOUR, .cpus = 1)), WSAG_ERR_ACCESS_DENIED,
                 "the cap of alice allows 0.12 EUR");
    guild_set((wsag_settings_t){"alice", .privilege = "none"});
    ASSERT_FAILS(world_offer(NULL, SANDBOX(.length = HOUR)), WSAG_ERR_ACCESS_DENIED, "no work");
    assert_money("0.00", "0.00");
    CU_ASSERT(!guild_member("alice").cpu.held && !guild_backlog());
}

EITHER_WAY(a_job_stops_at_its_cap)
{
    guild_set((wsag_settings_t){"alice", .money_cap = "0.30"});
    const char *job = world_agree(WORK(2, 10, ));
    assert_money("0.00", "0.30");
    world_run_to(3 * HOUR);
    assert_both_at(job, "reqTerminated");
    ASSERT_TEXT(world_find(job)->job_detail, "stopped at its cap, after 2h");
    ASSERT_TEXT(guild_permit(job)->reason, "stopped at its cap, after 2h");
    assert_money("0.30", "0.00");

    guild_set((wsag_settings_t){"alice", .cpu_cap = "1h"});
    job = world_agree(WORK(4, 10, ));
    world_run_to(DAY);
    ASSERT_TEXT(world_find(job)->job_detail, "stopped at its cap, after 15m");
    assert_money("0.45", "0.00");
}

EITHER_WAY(a_job_stops_at_its_deadline)
{
    const char *job =
        world_agree(JOB(.cpus = 1, .length = HOUR, .deadline = HOUR, .runs_for = DAY));
    world_run_to(2 * HOUR);
    ASSERT_TEXT(world_find(job)->job_detail, "stopped at its deadline");
    assert_money("0.15", "0.00");

    job = world_agree(JOB(.cpus = 1, .length = HOUR, .start = 3 * HOUR, .deadline = 4 * HOUR));
    world_restart(3 * HOUR + 600, NULL);
    world_run_to(5 * HOUR);
    ASSERT_TEXT(world_find(job)->job_detail, "stopped at its deadline: the site was late");
    assert_both_at(job, "proTerminated");
    assert_money("-0.15", "0.00"); /* its penalty is twice its price */
}

EITHER_WAY(a_claim_passes_the_decision_but_its_time_is_counted_once)
{
    const char *room = world_agree(FIXED(HOUR, 3 * HOUR, .cpus = 2, .claimant = "bob"));
    guild_set((wsag_settings_t){"bob", .privilege = "serial"});
    ASSERT_FAILS(world_offer(NULL, WORK(2, 1, .owner = &bob, .claim = room)),
                 WSAG_ERR_ACCESS_DENIED, "serial work only");
    const char *job = world_agree(WORK(1, 1, .owner = &bob, .claim = room));
    ASSERT_FAILS(world_offer(NULL, BINDING(.owner = &bob, .cpus = 1, .claim = room, .task = job)),
                 WSAG_ERR_ACCESS_DENIED, "serial work only");
    world_run_to(DAY);
    CU_ASSERT(guild_member("alice").cpu.used == 4 * WSAG_HOUR && !guild_member("bob").cpu.used);
    ASSERT_MONEY(guild_member("bob").money.used, "0.10");
}

EITHER_WAY(the_manager_ends_a_negotiation_or_a_contract)
{
    const char *offer = world_agree(WORK(1, 2, .hold = 60)), *job = world_agree(WORK(1, 2, ));
    assert_both_at(offer, "negotiating");
    ASSERT_OK(guild_terminate(offer));
    guild_catch_up();
    assert_both_at(offer, "uncontracted");
    ASSERT_FAILS(world_command(wsag_core_commit, &alice, offer), WSAG_ERR_BAD_STATE, "is over");
    world_run_to(HOUR);
    ASSERT_OK(guild_terminate(job));
    guild_catch_up();
    assert_both_at(job, "reqTerminated");
    ASSERT_TEXT(world_find(job)->job_detail, "terminated by the manager of chem: enough");
    assert_money("0.15", "0.00");
    ASSERT_FAILS(guild_terminate(job), WSAG_ERR_NOT_FOUND, "no live agreement");
}

EITHER_WAY(only_an_allowed_offer_displaces_others)
{
    const char *other =
        world_agree(FIXED(HOUR, 2 * HOUR, .owner = &admin, .cpus = 8, .preemptible = true));
    guild_set((wsag_settings_t){"bob", .privilege = "none"});
    ASSERT_FAILS(world_offer(NULL, FIXED(HOUR, 2 * HOUR, .owner = &bob, .cpus = 1)),
                 WSAG_ERR_ACCESS_DENIED, "no work");
    CU_ASSERT(wsag_in_force(world_find(other)) && !world_find(other)->revoked);
    CU_ASSERT(world_find(world_agree(FIXED(HOUR, 2 * HOUR, .cpus = 1)))->slot_start == AT(HOUR));
    world_run_to(HOUR);
    ASSERT_STATE(other, "Terminated");
}

EITHER_WAY(a_correction_reaches_the_member)
{
    const char *job = world_agree(WORK(1, 2, ));
    world_run_to(DAY);
    wsag_db_t *db;
    apr_array_header_t *entries;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    ASSERT_OK(wsag_store_transfers(&entries, db, job, test_pool));
    wsag_store_end_reading(core.store, db);
    wsag_ledger_order_t order = {.entry = APR_ARRAY_IDX(entries, 0, wsag_transfer_t).key,
                                 .amount = WSAG_MONEY_UNIT / 20,
                                 .reason = "slow node"};
    ASSERT_OK(wsag_core_order(&core, &admin, wsag_ledger_correct, &order, test_pool));
    guild_catch_up();
    assert_money("0.05", "0.00");
}

#define LONGER_AND_SMALLER(...) FIXED(0, 9 * HOUR, .cpus = 1, __VA_ARGS__)

/* A hold is Pending until a manager elsewhere has answered. */
static void assert_denied(wish_t hold, const char *words)
{
    const char *id;
    wsag_error_t *err = world_offer(&id, hold);
    if (err) {
        ASSERT_FAILS(err, WSAG_ERR_ACCESS_DENIED, words);
        return;
    }
    ASSERT_STATE(id, "Rejected");
    CU_ASSERT_PTR_NOT_NULL(strstr(guild_permit(id)->reason, words));
}

/* For the hour that it may be held, 8 CPUs cost 0.45 and not the 0.06 of the new terms. */
EITHER_WAY(a_held_change_is_allowed_for_what_the_old_terms_take_meanwhile)
{
    const char *old = world_agree(FIXED(0, 2 * HOUR, .cpus = 8));
    const wish_t change = LONGER_AND_SMALLER(.supersedes = old, .hold = HOUR);
    guild_set((wsag_settings_t){"alice", .money_budget = "0.93"});
    assert_denied(change, "it needs 0.938");
    guild_set((wsag_settings_t){"alice", .money_budget = "0.94", .money_cap = "0.93"});
    assert_denied(change, "allows 0.93 EUR");
    guild_set((wsag_settings_t){"alice", .money_cap = "0.94", .cpu_cap = "15h59m"});
    assert_denied(change, "it needs 16h of CPU time");
    guild_set((wsag_settings_t){"alice", .cpu_cap = "16h", .cpu_budget = "16h"});
    const char *new = world_agree(change);
    world_run_to(HOUR - 1);
    ASSERT_OK(world_command(wsag_core_commit, &alice, new));
    guild_catch_up();
    CU_ASSERT(guild_member("alice").money.available >= 0);
    world_run_to(DAY);
    CU_ASSERT(guild_member("alice").money.available >= 0);
    CU_ASSERT(guild_member("alice").cpu.used == 16 * WSAG_HOUR - 7 * WSAG_SECOND);
}

EITHER_WAY(a_pending_change_holds_only_what_it_needs_more)
{
    const char *old = world_agree(FIXED(DAY, DAY + 2 * HOUR, .cpus = 4));
    const char *new =
        world_agree(FIXED(DAY, DAY + 3 * HOUR, .cpus = 4, .supersedes = old, .hold = HOUR));
    for (int round = 0; round < 2; round++) {
        assert_money("0.00", "0.70");
        CU_ASSERT(guild_member("alice").cpu.held == 12 * WSAG_HOUR);
        CU_ASSERT(guild_balance(WSAG_PARALLEL_SECONDS).held == 12 * WSAG_HOUR);
        world_audit();
        ASSERT_OK(world_command(wsag_core_commit, &alice, new));
        guild_catch_up();
    }
    guild_set((wsag_settings_t){"alice", .money_budget = "0.1"});
    world_agree(FIXED(DAY, DAY + HOUR, .cpus = 4, .supersedes = new));
    guild_catch_up();
    assert_money("0.00", "0.30");
}

static void an_order_that_crosses_a_change_ends_the_successor(void)
{
    guild_begin(true, SITE);
    const char *old = world_agree(FIXED(0, 2 * HOUR, .cpus = 1));
    to_provider = CUT;
    ASSERT_OK(guild_terminate(old));
    const char *new = world_agree(LONGER_AND_SMALLER(.supersedes = old));
    to_provider = SOUND;
    guild_catch_up();
    assert_both_at(new, "reqTerminated");
    assert_money("0.00", "0.00");
}

static void an_unreachable_manager_means_no_contract(void)
{
    guild_begin(true, SITE);
    to_manager = CUT;
    ASSERT_FAILS(world_offer(NULL, WORK(8, 2, )), WSAG_ERR_REFUSED, "cannot be asked");
    CU_ASSERT(!guild_backlog() && !guild_permits()->nelts && world_now() == 0);

    to_manager = REPLY_LOST;
    ASSERT_FAILS(world_offer(NULL, WORK(8, 2, )), WSAG_ERR_REFUSED, "cannot be asked");
    to_manager = HELD_UP;
    ASSERT_FAILS(world_offer(NULL, WORK(8, 2, )), WSAG_ERR_REFUSED, "cannot be asked");
    to_manager = SOUND;
    guild_catch_up();
    for (int i = 0; i < 10; i++)
        guild_replay();
    assert_money("0.00", "0.00");
    CU_ASSERT(world_find(world_agree(WORK(8, 2, )))->slot_start == AT(0));
}

static void a_terminate_that_crosses_contracted_ends_the_contract(void)
{
    guild_begin(true, SITE);
    const char *job = world_agree(WORK(1, 2, .hold = 60));
    ASSERT_OK(guild_terminate(job));
    ASSERT_OK(world_command(wsag_core_commit, &alice, job));
    world_run_to(HOUR);
    assert_money("0.00", "0.20");
    guild_catch_up();
    assert_both_at(job, "reqTerminated");
    assert_money("0.15", "0.00");
}

static void terminations_that_cross_end_in_terminated(void)
{
    guild_begin(true, SITE);
    const char *job = world_agree(WORK(1, 2, ));
    ASSERT_OK(guild_terminate(job));
    ASSERT_OK(world_command(wsag_core_terminate, &admin, job));
    guild_catch_up();
    assert_both_at(job, "terminated");
}

CU_TestInfo tests[] = {
    BOTH(a_job_is_held_for_and_refunded),
    BOTH(each_limit_refuses_and_leaves_nothing),
    BOTH(a_job_stops_at_its_cap),
    BOTH(a_job_stops_at_its_deadline),
    BOTH(a_claim_passes_the_decision_but_its_time_is_counted_once),
    BOTH(the_manager_ends_a_negotiation_or_a_contract),
    BOTH(only_an_allowed_offer_displaces_others),
    BOTH(a_correction_reaches_the_member),
    BOTH(a_held_change_is_allowed_for_what_the_old_terms_take_meanwhile),
    BOTH(a_pending_change_holds_only_what_it_needs_more),
    TEST(an_order_that_crosses_a_change_ends_the_successor),
    TEST(an_unreachable_manager_means_no_contract),
    TEST(a_terminate_that_crosses_contracted_ends_the_contract),
    TEST(terminations_that_cross_end_in_terminated),
    CU_TEST_INFO_NULL,
};
