/* A resource manager that others use too has to agree to every slot. */
#include "agreement/survey.h"
#include "tests/unit/world.h"

#define SITE "[capacity]\ncpus = 8\n"

static void others_take(int64_t cpus, int64_t from, int64_t until)
{
    APR_ARRAY_PUSH(pretender->others, wsag_load_t) =
        (wsag_load_t){{WSAG_RESOURCE_CPUS, cpus}, AT(from), AT(until)};
}

static void reconcile(void)
{
    ASSERT_OK(wsag_reconcile(&core));
    wsag_core_catch_up(&core);
}

static void the_load_of_others_counts(void)
{
    world_begin(SITE, 8);
    others_take(6, 100, 200);
    const char *id;
    ASSERT_FAILS(world_offer(&id, FIXED(150, 160, .cpus = 4)), WSAG_ERR_REFUSED,
                 "the earliest start is 2030-01-01T00:03:20Z");
    others_take(6, 200, 300);
    id = world_agree(RESERVATION(.cpus = 4, .start = 150, .length = 10));
    CU_ASSERT_EQUAL(world_find(id)->slot_start, AT(300));
    CU_ASSERT_EQUAL(pretended(pretender, id)->held.start, AT(300));
}

static void what_is_held_follows_the_agreement(void)
{
    world_begin(SITE, 8);
    const char *id = world_agree(FIXED(100, 200, .cpus = 8));
    const char *claim = world_agree(JOB(.length = 10, .claim = id));
    CU_ASSERT_EQUAL(pretended(pretender, claim)->held.demand.amount, 0);
    ASSERT_OK(world_release(&alice, id, 0));
    CU_ASSERT_EQUAL(pretended(pretender, id)->held.end, AT(110));
    world_run_to(110);
    CU_ASSERT(pretended(pretender, id)->released);
}

static void a_job_moves_up_only_if_the_cluster_agrees(void)
{
    world_begin(SITE, 8);
    world_agree(JOB(.cpus = 8, .length = 100, .deadline = 100, .runs_for = 5));
    const char *second =
        world_agree(JOB(.cpus = 8, .length = 100, .deadline = 1000, .runs_for = 5));
    const char *third = world_agree(JOB(.cpus = 8, .length = 100, .deadline = 1000, .runs_for = 5));
    world_run_to(7);
    apr_time_t started = world_find(second)->job_started;
    CU_ASSERT(started >= AT(5) && started <= AT(7));
    others_take(1, 108, 150);
    world_run_to(199);
    CU_ASSERT_EQUAL(world_find(third)->slot_start, AT(200));
    world_run_to(205);
    ASSERT_STATE(third, "Complete");
}

static void a_reservation_does_not_go_back_without_its_claims(void)
{
    world_begin(SITE, 8);
    const char *id = world_agree(RESERVATION(.cpus = 8, .start = 100, .length = 50));
    pretender->down = true;
    ASSERT_OK(world_maintenance(&(wsag_losses_t){0}, 100, 200, true));
    const char *claim = world_agree(JOB(.length = 10, .claim = id));
    CU_ASSERT_EQUAL(world_find(claim)->slot_start, AT(200));
    ASSERT_OK(wsag_core_remove_maintenance(&core, &admin, world_window.key, test_pool));
    others_take(8, 200, 300);
    pretender->down = false;
    world_run_to(60);
    CU_ASSERT_EQUAL(world_find(id)->ended_by, WSAG_PROVIDER);
    ASSERT_STATE(claim, "Terminated");
}

static void a_booking_that_went_missing_is_made_again_or_broken(void)
{
    world_begin(SITE, 8);
    const char *restored = world_agree(FIXED(100, 200, .cpus = 8)),
               *broken = world_agree(FIXED(200, 300, .cpus = 8));
    const char *moved = world_agree(JOB(.cpus = 8, .start = 300, .length = 50, .deadline = 1000));
    world_run_to(1);
    pretended(pretender, restored)->held = pretended(pretender, broken)->held =
        pretended(pretender, moved)->held = (wsag_load_t){0};
    others_take(1, 250, 400);
    reconcile();
    world_run_to(20);
    CU_ASSERT_EQUAL(pretended(pretender, restored)->held.start, AT(100));
    ASSERT_STATE(broken, "Terminated");
    CU_ASSERT_EQUAL(pretended(pretender, moved)->held.start, AT(400));
}

static void strays_are_removed(void)
{
    world_begin(SITE, 8);
    pretended_t *stray = pretended(pretender, "0123456789abcdef");
    stray->held = (wsag_load_t){{WSAG_RESOURCE_CPUS, 1}, AT(0), AT(100)};
    stray->status.phase = WSAG_JOB_RUNNING;
    reconcile();
    CU_ASSERT(stray->released);
    CU_ASSERT_EQUAL(stray->status.phase, WSAG_JOB_CANCELLED);
}

static void nothing_is_promised_during_an_outage(void)
{
    world_begin(SITE, 8);
    const char *earlier = world_agree(FIXED(1000, 1100, .cpus = 4));
    pretender->down = true;
    ASSERT_FAILS(world_offer(NULL, FIXED(1000, 1100, .cpus = 4)), WSAG_ERR_REFUSED,
                 "not confirmed in time");
    ASSERT_OK(world_command(wsag_core_terminate, &alice, earlier));
    pretender->down = false;
    world_restart(200, NULL);
    CU_ASSERT(pretended(pretender, earlier)->released);
    world_agree(FIXED(1000, 1100, .cpus = 8));
}

static void a_lasting_loss_breaks_the_newest_promise_that_is_due(void)
{
    world_begin(SITE, 8);
    const char *older = world_agree(FIXED(1, 200, .cpus = 4)),
               *newer = world_agree(FIXED(1, 200, .cpus = 4));
    const char *later = world_agree(FIXED(500, 600, .cpus = 8));
    others_take(2, 10, 10000);
    for (int64_t time = 10; time <= 40; time += 10) {
        ASSERT_STATE(newer, "Observed");
        world_run_to(time);
        reconcile();
    }
    ASSERT_STATE(newer, "Terminated");
    ASSERT_STATE(older, "Observed");
    ASSERT_STATE(later, "Observed");
}

static void a_job_starts_however_slowly_its_slots_are_confirmed(void)
{
    world_begin(SITE, 8);
    pretender->dawdle = world_dawdle;
    const char *id = world_agree(JOB(.length = 100, .deadline = 1000));
    world_run_to(60);
    CU_ASSERT_EQUAL(world_find(id)->job_started, AT(10));
}

static void an_offer_does_not_push_out_what_it_depends_on(void)
{
    world_begin("[capacity]\ncpus = 4\n", 4);
    const char *parent = world_agree(FIXED(1000, 2000, .cpus = 4, .preemptible = true));
    ASSERT_FAILS(world_offer(NULL, FIXED(1000, 1100, .cpus = 1, .parent = parent, .pending = true)),
                 WSAG_ERR_NO_CAPACITY, "that it depends on");
    ASSERT_STATE(parent, "Observed");
    ASSERT_FAILS(world_offer(NULL, FIXED(1000, 1100, .cpus = 1, .parent = parent)),
                 WSAG_ERR_NO_CAPACITY, "that it depends on");
    ASSERT_STATE(parent, "Observed");
}

CU_TestInfo tests[] = {
    TEST(an_offer_does_not_push_out_what_it_depends_on),
    TEST(a_job_starts_however_slowly_its_slots_are_confirmed),
    TEST(a_lasting_loss_breaks_the_newest_promise_that_is_due),
    TEST(the_load_of_others_counts),
    TEST(what_is_held_follows_the_agreement),
    TEST(a_job_moves_up_only_if_the_cluster_agrees),
    TEST(a_reservation_does_not_go_back_without_its_claims),
    TEST(a_booking_that_went_missing_is_made_again_or_broken),
    TEST(strays_are_removed),
    TEST(nothing_is_promised_during_an_outage),
    CU_TEST_INFO_NULL,
};
