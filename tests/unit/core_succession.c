/* Agreements that take the place of others. */
#include "agreement/survey.h"
#include "tests/unit/world.h"

#define SITE "[capacity]\ncpus = 8\n"

enum {
    HOUR = 3600
};

static wsag_money_t paid(const char *id)
{
    return world_find(id)->balance;
}

static void a_reservation_grows_on_its_own_capacity_and_pays_once_for_each_hour(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 100 + 2 * HOUR, .cpus = 6));
    world_run_to(100 + HOUR);
    const char *new = world_agree(FIXED(100, 100 + 4 * HOUR, .cpus = 8, .supersedes = old));
    ASSERT_STATE(old, "Complete");
    CU_ASSERT_EQUAL(world_find(old)->successor, world_find(new)->key);
    ASSERT_MONEY(paid(old), "0.35");
    ASSERT_MONEY(world_find(new)->price, "1.275");
    ASSERT_MONEY(world_find(new)->held, "1.275");
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 5 * HOUR, .cpus = 1, .supersedes = old)),
                 WSAG_ERR_BAD_STATE, new);
    ASSERT_FAILS(world_command(wsag_core_terminate, &alice, old), WSAG_ERR_BAD_STATE, new);
    world_run_to(5 * HOUR);
    ASSERT_MONEY(paid(new), "1.275");
}

static void a_refusal_changes_nothing_and_names_what_would_fit(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 200, .cpus = 6));
    world_agree(FIXED(250, 400, .cpus = 5, .owner = &bob));
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 300, .cpus = 6, .supersedes = old)),
                 WSAG_ERR_NO_CAPACITY, "the earliest start is 2030-01-01T00:06:40Z");
    world_run_to(150);
    const wsag_agreement_t *before = world_find(old);
    ASSERT_FAILS(
        world_offer(NULL, FIXED(100, 300, .cpus = 6, .supersedes = old)), WSAG_ERR_NO_CAPACITY,
        "2m30s in all, until 2030-01-01T00:04:10Z; for the whole time it could have cpus 3");
    ASSERT_FAILS(world_offer(NULL, FIXED(400, 500, .cpus = 6, .supersedes = old)),
                 WSAG_ERR_BAD_STATE, "cannot be moved");
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 140, .cpus = 6, .supersedes = old)), WSAG_ERR_INVALID,
                 "50s has passed");
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 210, .cpus = 6, .supersedes = old, .owner = &bob)),
                 WSAG_ERR_NOT_FOUND, old);
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 210, .cpus = 6, .supersedes = old, .owner = &admin)),
                 WSAG_ERR_FORBIDDEN, "propose");
    ASSERT_FAILS(world_offer(NULL, SANDBOX(.length = 500, .supersedes = old)), WSAG_ERR_UNSUPPORTED,
                 "template 'reservation'");
    const wsag_agreement_t *after = world_find(old);
    CU_ASSERT(after->revision == before->revision && after->held == before->held &&
              after->slot_end == AT(200) && !after->successor);
    world_agree(FIXED(100, 250, .cpus = 6, .supersedes = old));
}

static void the_old_hold_counts_as_free(void)
{
    world_begin(SITE "[credit]\ndefault = 0.5\n", 0);
    const char *old = world_agree(FIXED(100, 100 + HOUR, .cpus = 8));
    const char *moved =
        world_agree(FIXED(200, 200 + HOUR, .cpus = 8, .supersedes = old, .hold = 60));
    ASSERT_MONEY(world_find(moved)->held, "0.00");
    ASSERT_OK(world_command(wsag_core_commit, &alice, moved));
    ASSERT_MONEY(world_find(moved)->held, "0.50");
    world_run_to(200 + HOUR / 2);
    ASSERT_FAILS(world_offer(NULL, FIXED(200, 200 + 2 * HOUR, .cpus = 8, .supersedes = moved)),
                 WSAG_ERR_NO_FUNDS, "it needs 0.425 EUR");
    world_agree(FIXED(200, 200 + HOUR, .cpus = 7, .supersedes = moved));
}

static void a_chain_of_extensions_keeps_to_the_limits(void)
{
    world_begin(SITE "[limits]\nlength = 5m\ncpus = 4\nlead = 10m\n", 0);
    const char *id = world_agree(FIXED(100, 200, .cpus = 2));
    ASSERT_FAILS(world_offer(NULL, FIXED(700, 800, .cpus = 2, .supersedes = id)),
                 WSAG_ERR_FORBIDDEN, "lead");
    for (int64_t end = 300; end <= 400; end += 100) {
        world_run_to(end - 110);
        id = world_agree(FIXED(100, end, .cpus = 4, .supersedes = id));
    }
    world_run_to(390);
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 401, .cpus = 4, .supersedes = id)),
                 WSAG_ERR_FORBIDDEN, "limit of 5m");
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 400, .cpus = 5, .supersedes = id)),
                 WSAG_ERR_FORBIDDEN, "limit of 4");
}

static void while_it_is_pending_both_are_held_and_neither_twice(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 200, .cpus = 5));
    const char *held = world_agree(FIXED(150, 250, .cpus = 6, .supersedes = old, .hold = 30));
    world_restart(1, NULL);
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 110, .cpus = 4)), WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_FAILS(world_offer(NULL, FIXED(240, 250, .cpus = 3)), WSAG_ERR_NO_CAPACITY, "no room");
    world_agree(FIXED(100, 250, .cpus = 2));
    ASSERT_FAILS(world_offer(NULL, FIXED(300, 400, .cpus = 1, .supersedes = old)),
                 WSAG_ERR_CONFLICT, held);
    world_audit();
    world_run_to(30);
    ASSERT_STATE(held, "Rejected");
    ASSERT_STATE(old, "Observed");
    world_agree(FIXED(200, 250, .cpus = 6));
    held = world_agree(FIXED(300, 400, .cpus = 1, .supersedes = old, .hold = 30));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, old));
    ASSERT_STATE(held, "Rejected");
}

static void claims_pass_on_and_are_never_stranded(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 200, .cpus = 4, .claimant = "bob"));
    const char *first = world_agree(JOB(.cpus = 3, .length = 80, .claim = old, .owner = &bob));
    world_run_to(110);
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 170, .cpus = 4, .supersedes = old)),
                 WSAG_ERR_CONFLICT, first);
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 200, .cpus = 2, .supersedes = old)),
                 WSAG_ERR_CONFLICT, first);
    const char *new = world_agree(FIXED(100, 400, .cpus = 3, .supersedes = old));
    CU_ASSERT_EQUAL(world_find(first)->claim, world_find(new)->key);
    const char *second = world_agree(JOB(.cpus = 1, .length = 100, .claim = old, .owner = &bob));
    CU_ASSERT_EQUAL(world_find(second)->slot_start, AT(180));
    world_run_to(250);
    ASSERT_STATE(first, "Complete");
    ASSERT_OK(world_command(wsag_core_terminate, &alice, new));
    ASSERT_STATE(second, "Terminated");
}

static void a_running_job_goes_on_with_its_bindings(void)
{
    world_begin(SITE, 0);
    wish_t wish = JOB(.cpus = 2, .length = HOUR, .deadline = HOUR, .runs_for = 2 * HOUR);
    const char *old = world_agree(wish), *pool = world_agree(FIXED(1, 3 * HOUR, .cpus = 2));
    const char *binding = world_agree(BINDING(.cpus = 1, .claim = pool, .task = old));
    world_run_to(HOUR / 2);
    wish =
        JOB(.cpus = 4, .length = 3 * HOUR, .deadline = 3 * HOUR, .runs_for = 1, .supersedes = old);
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_UNSUPPORTED, "its command");
    wish.runs_for = 2 * HOUR;
    const char *new = world_agree(wish);
    CU_ASSERT_EQUAL(pretended(pretender, old)->cpus, 5);
    world_agree(BINDING(.cpus = 2, .claim = pool, .task = old, .supersedes = binding));
    CU_ASSERT_EQUAL(pretended(pretender, old)->cpus, 6);
    world_restart(HOUR + 1, NULL);
    world_run_to(2 * HOUR);
    ASSERT_STATE(new, "Complete");
    CU_ASSERT(world_find(new)->exit_code == 0 && pretended(pretender, old)->submissions == 1);
    ASSERT_MONEY(paid(old), "0.15");
    ASSERT_MONEY(paid(new), "0.30");
}

static void a_job_that_starts_during_the_hold_is_not_moved(void)
{
    world_begin(SITE, 0);
    wish_t wish = JOB(.start = 10, .length = 50, .deadline = 500, .runs_for = 70);
    wish.supersedes = world_agree(wish);
    wish.hold = 100;
    wish.start = 200;
    const char *moved = world_agree(wish);
    world_run_to(20);
    ASSERT_FAILS(world_command(wsag_core_commit, &alice, moved), WSAG_ERR_BAD_STATE,
                 "cannot be moved");
    ASSERT_OK(world_command(wsag_core_terminate, &alice, moved));
    wish = JOB(.start = 30, .length = 50, .deadline = 500, .runs_for = 70);
    wish.supersedes = world_agree(wish);
    wish.hold = wish.length = 100;
    const char *longer = world_agree(wish);
    world_run_to(40);
    ASSERT_OK(world_command(wsag_core_commit, &alice, longer));
    world_run_to(100);
    CU_ASSERT_EQUAL(world_find(longer)->exit_code, 0);
}

/* The site is down for the first 30 s of its slot. */
static const char *late_job(int64_t runs_for, int64_t new_length)
{
    int64_t now = world_now();
    wish_t wish =
        JOB(.start = now + 10, .length = 100, .deadline = now + 110, .runs_for = runs_for);
    wish.supersedes = world_agree(wish);
    world_restart(now + 40, NULL);
    wish.length = new_length;
    wish.deadline = now + 40 + new_length;
    const char *id = new_length ? world_agree(wish) : wish.supersedes;
    world_run_to(now + 1000);
    return id;
}

static void a_late_job_is_owed_the_same_whether_or_not_it_is_extended(void)
{
    world_begin(SITE, 0);
    ASSERT_MONEY(world_find(late_job(80, 0))->penalty, "0.10");
    ASSERT_MONEY(world_find(late_job(80, 500))->penalty, "0.10");
    ASSERT_MONEY(world_find(late_job(150, 0))->penalty, "0.00");
    ASSERT_MONEY(world_find(late_job(150, 500))->penalty, "0.00");
}

static void growing_at_the_end_does_not_raise_what_the_provider_owes(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(1, 1 + 10 * HOUR, .cpus = 1));
    world_run_to(1 + 9 * HOUR);
    const char *new = world_agree(FIXED(1, 1 + 10 * HOUR, .cpus = 8, .supersedes = old));
    ASSERT_OK(world_command(wsag_core_terminate, &admin, new));
    ASSERT_MONEY(paid(old), "0.54");
    ASSERT_MONEY(paid(new), "-0.95");
}

static void a_sandbox_keeps_its_account_and_its_jobs(void)
{
    world_begin(SITE "storage = 1G\n", 0);
    const char *old = world_agree(SANDBOX(.length = 100, .storage = 1000));
    const char *job = world_agree(JOB(.start = 50, .length = 40, .deadline = 100, .parent = old));
    world_run_to(10);
    ASSERT_FAILS(world_offer(NULL, SANDBOX(.length = 60, .supersedes = old)), WSAG_ERR_CONFLICT,
                 job);
    world_agree(SANDBOX(.length = 500, .storage = 1000, .supersedes = old, .hold = 5));
    world_run_to(20);
    world_agree(SANDBOX(.length = 200, .storage = 5000, .supersedes = old));
    CU_ASSERT_EQUAL(pretended(pretender, old)->storage, 5000);
    world_run_to(199);
    ASSERT_TEXT(pretended(pretender, job)->sandbox, old);
    CU_ASSERT(!pretended(pretender, old)->released);
    world_run_to(200);
    CU_ASSERT(pretended(pretender, old)->released);
}

static void a_proposal_binds_only_when_its_owner_accepts(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 200, .cpus = 4));
    wish_t wish = FIXED(300, 900, .cpus = 4, .supersedes = old, .hold = 50, .proposal = "disks");
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_FORBIDDEN, "only an administrator");
    wish.owner = &admin;
    const char *declined = world_agree(wish);
    ASSERT_MONEY(world_find(declined)->held, "0.00");
    ASSERT_FAILS(world_command(wsag_core_accept, &admin, declined), WSAG_ERR_FORBIDDEN,
                 "its owner");
    ASSERT_OK(world_command(wsag_core_reject, &alice, declined));
    ASSERT_STATE(old, "Observed");
    const char *accepted = world_agree(wish);
    ASSERT_OK(world_command(wsag_core_accept, &alice, accepted));
    ASSERT_STATE(old, "Complete");
    ASSERT_TEXT(world_find(accepted)->owner, "alice");
}

static void a_proposal_can_be_retried_after_what_it_replaced_is_destroyed(void)
{
    world_begin(SITE, 0);
    const char *old = world_agree(FIXED(100, 200, .cpus = 4));
    wish_t wish = FIXED(300, 900, .name = "move", .owner = &admin, .cpus = 4, .supersedes = old,
                        .hold = 50, .proposal = "disks");
    const char *proposed = world_agree(wish);
    ASSERT_OK(world_command(wsag_core_accept, &alice, proposed));
    ASSERT_OK(world_command(wsag_core_destroy, &alice, old));
    ASSERT_TEXT(world_agree(wish), proposed);
    wish.name = "another";
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_NOT_FOUND, old);
}

static void a_cluster_is_asked_last_and_may_say_no(void)
{
    world_begin(SITE, 8);
    const char *old = world_agree(FIXED(100, 200, .cpus = 8));
    const pretended_t *booking = pretended(pretender, old);
    const char *held = world_agree(FIXED(100, 300, .cpus = 8, .supersedes = old, .hold = 90));
    world_run_to(70);
    CU_ASSERT_EQUAL(booking->held.end, AT(200));
    ASSERT_OK(world_command(wsag_core_commit, &alice, held));
    CU_ASSERT_EQUAL(booking->held.end, AT(300));
    APR_ARRAY_PUSH(pretender->others, wsag_load_t) =
        (wsag_load_t){{WSAG_RESOURCE_CPUS, 1}, AT(350), AT(500)};
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 400, .cpus = 8, .supersedes = held)),
                 WSAG_ERR_REFUSED, "it could last 4m10s in all");
    ASSERT_OK(wsag_reconcile(&core));
    CU_ASSERT(booking->held.end == AT(300) && !booking->released);
    world_run_to(300);
    CU_ASSERT(booking->released);
}

static void what_the_adapter_did_is_undone_if_its_answer_never_comes(void)
{
    world_begin(SITE, 8);
    wish_t wish = JOB(.length = 100, .deadline = 1000, .runs_for = 500);
    const char *old = wish.supersedes = world_agree(wish);
    world_run_to(10);
    pretender->mute = true;
    wish.length = 600;
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_REFUSED, "not confirmed in time");
    pretender->mute = false;
    world_restart(80, NULL);
    CU_ASSERT_EQUAL(pretended(pretender, old)->held.end, AT(100));
    world_run_to(110);
    CU_ASSERT_EQUAL(world_find(old)->job_finished, AT(100));
}

CU_TestInfo tests[] = {
    TEST(a_reservation_grows_on_its_own_capacity_and_pays_once_for_each_hour),
    TEST(a_refusal_changes_nothing_and_names_what_would_fit),
    TEST(the_old_hold_counts_as_free),
    TEST(a_chain_of_extensions_keeps_to_the_limits),
    TEST(while_it_is_pending_both_are_held_and_neither_twice),
    TEST(claims_pass_on_and_are_never_stranded),
    TEST(a_running_job_goes_on_with_its_bindings),
    TEST(a_job_that_starts_during_the_hold_is_not_moved),
    TEST(a_late_job_is_owed_the_same_whether_or_not_it_is_extended),
    TEST(growing_at_the_end_does_not_raise_what_the_provider_owes),
    TEST(a_sandbox_keeps_its_account_and_its_jobs),
    TEST(a_proposal_binds_only_when_its_owner_accepts),
    TEST(a_proposal_can_be_retried_after_what_it_replaced_is_destroyed),
    TEST(a_cluster_is_asked_last_and_may_say_no),
    TEST(what_the_adapter_did_is_undone_if_its_answer_never_comes),
    CU_TEST_INFO_NULL,
};
