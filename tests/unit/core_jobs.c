/* Jobs: when they run, and who pays for what. A stock job of an hour on one CPU costs 0.15. */
#include "store/driver.h"
#include "tests/unit/world.h"

#define TWO_CPUS "[capacity]\ncpus = 2\n"
#define HOUR 3600

static void a_job_on_time_is_charged_for_its_run(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.length = HOUR, .deadline = 2 * HOUR, .runs_for = 10));
    CU_ASSERT_EQUAL(world_find(id)->job_phase, WSAG_JOB_RUNNING);
    world_run_to(10);
    ASSERT_STATE(id, "Complete");
    ASSERT_MONEY(world_find(id)->price, "0.15");
    ASSERT_MONEY(world_find(id)->balance, "0.100139");
}

static void a_late_start_costs_the_provider_by_the_second(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.start = 10, .length = HOUR, .deadline = HOUR + 10));
    world_restart(17, NULL);
    world_run_to(2 * HOUR);
    ASSERT_STATE(id, "Complete");
    ASSERT_MONEY(world_find(id)->penalty, "0.07");
    ASSERT_MONEY(world_find(id)->balance, "0.08");
}

static void the_penalty_is_bounded(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.start = 10, .length = HOUR, .deadline = HOUR + 10));
    world_restart(5 * HOUR, NULL);
    world_run_to(7 * HOUR);
    ASSERT_MONEY(world_find(id)->balance, "-0.15");
}

static void a_job_that_fails_or_overruns_earns_nothing(void)
{
    world_begin(TWO_CPUS, 0);
    const char *fails =
        world_agree(JOB(.start = 10, .length = HOUR, .deadline = HOUR + 10, .exit_code = 3));
    const char *overruns =
        world_agree(JOB(.start = 10, .length = HOUR, .deadline = HOUR + 10, .runs_for = 2 * HOUR));
    world_restart(100, NULL);
    world_run_to(2 * HOUR);
    CU_ASSERT_EQUAL(world_find(overruns)->job_phase, WSAG_JOB_OVERRAN);
    ASSERT_MONEY(world_find(fails)->balance, "0.15");
    ASSERT_MONEY(world_find(overruns)->balance, "0.15");
}

static void a_result_that_waited_for_a_restart_is_not_late(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.length = 60, .deadline = 60));
    world_restart(HOUR, NULL);
    ASSERT_STATE(id, "Complete");
    ASSERT_MONEY(world_find(id)->penalty, "0.00");
    CU_ASSERT_EQUAL(pretended(pretender, id)->submissions, 1);
}

static void who_ends_a_job_decides_who_pays(void)
{
    world_begin("[capacity]\ncpus = 4\n", 0);
    const char *waiting = world_agree(JOB(.start = 100, .length = HOUR, .deadline = 9 * HOUR));
    const char *running = world_agree(JOB(.length = HOUR, .deadline = 9 * HOUR));
    const char *broken = world_agree(JOB(.length = HOUR, .deadline = 9 * HOUR));
    const char *lost = world_agree(JOB(.length = HOUR, .deadline = 9 * HOUR));
    ASSERT_FAILS(world_command(wsag_core_terminate, &bob, running), WSAG_ERR_NOT_FOUND, running);
    ASSERT_OK(world_command(wsag_core_terminate, &alice, waiting));
    ASSERT_OK(world_command(wsag_core_terminate, &alice, running));
    ASSERT_OK(world_command(wsag_core_terminate, &admin, broken));
    pretended(pretender, lost)->outcome =
        (wsag_job_status_t){WSAG_JOB_LOST, AT(0), AT(5), -1, .detail = "power cut"};
    world_run_to(200);
    ASSERT_MONEY(world_find(waiting)->balance, "0.00");
    ASSERT_MONEY(world_find(running)->balance, "0.10");
    ASSERT_MONEY(world_find(broken)->balance, "-0.30");
    ASSERT_MONEY(world_find(lost)->balance, "-0.30");
    ASSERT_STATE(lost, "Terminated");
    CU_ASSERT_EQUAL(pretended(pretender, waiting)->submissions, 0);
}

static void a_deadline_that_cannot_be_kept_is_refused_with_the_earliest_time(void)
{
    world_begin(TWO_CPUS, 0);
    world_agree(JOB(.cpus = 2, .length = HOUR, .deadline = HOUR));
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 60, .deadline = HOUR + 59)), WSAG_ERR_NO_CAPACITY,
                 "the earliest start is 2030-01-01T01:00:00Z");
    ASSERT_FAILS(world_offer(NULL, JOB(.cpus = 3, .length = 60, .deadline = 9 * HOUR)),
                 WSAG_ERR_NO_CAPACITY, "3 is more than the 2 that the site has");
    world_agree(JOB(.length = 60, .deadline = HOUR + 60));
}

static void waiting_jobs_move_up_when_one_ends_early(void)
{
    world_begin(TWO_CPUS, 0);
    const char *ids[50];
    for (size_t i = 0; i < WSAG_COUNT(ids); i++)
        ids[i] = world_agree(JOB(.cpus = 2, .length = HOUR, .deadline = 99 * HOUR, .runs_for = 1));
    world_run_to(WSAG_COUNT(ids));
    for (size_t i = 0; i < WSAG_COUNT(ids); i++)
        CU_ASSERT_EQUAL(world_find(ids[i])->job_started, AT((int64_t)i));
}

static void a_missed_slot_does_not_spill_into_the_next_promise(void)
{
    world_begin(TWO_CPUS, 0);
    const char *missed = world_agree(JOB(.cpus = 2, .start = 10, .length = 100, .deadline = 110));
    const char *next = world_agree(JOB(.cpus = 2, .start = 110, .length = 100, .deadline = 210));
    world_restart(50, NULL);
    world_run_to(400);
    CU_ASSERT_EQUAL(world_find(next)->job_started, AT(110));
    CU_ASSERT_EQUAL(world_find(missed)->job_started, AT(210));
}

static void best_effort_jobs_fill_gaps_and_delay_no_promise(void)
{
    world_begin(TWO_CPUS, 0);
    world_agree(FIXED(100, 200, .cpus = 2));
    const char *too_long = world_agree(JOB(.length = 101));
    const char *fitting = world_agree(JOB(.length = 100));
    CU_ASSERT_EQUAL(world_find(fitting)->job_started, AT(0));
    const char *promised = world_agree(JOB(.cpus = 2, .length = 50, .deadline = 250));
    world_run_to(400);
    CU_ASSERT_EQUAL(world_find(promised)->job_started, AT(200));
    CU_ASSERT_EQUAL(world_find(too_long)->job_started, AT(250));
    ASSERT_STATE(fitting, "Complete");
}

static void a_best_effort_job_yields_only_to_what_would_be_refused(void)
{
    world_begin(TWO_CPUS, 0);
    const char *older = world_agree(JOB(.length = HOUR)), *newer = world_agree(JOB(.length = HOUR));
    world_run_to(10);
    world_agree(JOB(.length = 60, .deadline = 2 * HOUR));
    ASSERT_STATE(newer, "Observed");
    const char *urgent = world_agree(JOB(.length = 60, .deadline = 70, .owner = &bob));
    CU_ASSERT_EQUAL(world_find(urgent)->job_started, AT(10));
    ASSERT_STATE(older, "Observed");
    ASSERT_STATE(newer, "Terminated");
    ASSERT_MONEY(world_find(newer)->balance, "0.00");
}

static void an_adapter_that_is_down_delays_a_job_but_never_doubles_it(void)
{
    world_begin(TWO_CPUS, 0);
    pretender->down = true;
    const char *id = world_agree(JOB(.length = 5, .deadline = HOUR));
    world_run_to(20);
    pretender->down = false;
    world_run_to(100);
    ASSERT_STATE(id, "Complete");
    CU_ASSERT_EQUAL(pretended(pretender, id)->submissions, 1);
}

static wsag_adapter_t unchanged;

static wsag_error_t *status_overtaken_by_the_owner(wsag_job_status_t *status,
                                                   wsag_adapter_t *adapter, const char *id,
                                                   apr_pool_t *pool)
{
    adapter->status = unchanged.status;
    WSAG_TRY(adapter->status(status, adapter, id, pool));
    return wsag_core_terminate(&core, (wsag_command_t){&alice, id, NULL}, pool);
}

static void a_job_terminated_during_a_failed_start_still_ends(void)
{
    world_begin(TWO_CPUS, 0);
    pretender->down = true;
    const char *id = world_agree(JOB(.length = 5, .deadline = HOUR));
    pretender->down = false;
    unchanged = pretender->adapter;
    pretender->adapter.status = status_overtaken_by_the_owner;
    world_run_to(10);
    ASSERT_STATE(id, "Terminated");
}

static void a_late_commit_cannot_make_the_site_miss_a_slot(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.start = 10, .length = 100, .deadline = 110, .hold = 60));
    world_run_to(11);
    ASSERT_FAILS(world_command(wsag_core_commit, &alice, id), WSAG_ERR_NO_CAPACITY, "has passed");
}

static void hanging_from_what_is_revoked_does_not_make_a_job_free(void)
{
    world_begin(TWO_CPUS, 0);
    const char *parent = world_agree(JOB(.length = 2 * HOUR));
    const char *id = world_agree(JOB(.length = 2 * HOUR, .deadline = 2 * HOUR, .parent = parent));
    world_run_to(HOUR);
    world_agree(JOB(.length = 1, .deadline = HOUR + 1, .owner = &bob));
    ASSERT_STATE(id, "Terminated");
    ASSERT_MONEY(world_find(parent)->balance, "0.00");
    ASSERT_MONEY(world_find(id)->balance, "0.15");
}

static void lose(const char *id)
{
    wsag_job_status_t *outcome = &pretended(pretender, wsag_run_id(world_find(id)))->outcome;
    *outcome = (wsag_job_status_t){WSAG_JOB_LOST, outcome->started, AT(world_now() + 1), -1,
                                   .detail = "power cut"};
    world_run_to(world_now() + 1);
}

static void a_lost_job_is_rerun_as_often_as_its_owner_allows(void)
{
    world_begin(TWO_CPUS, 2);
    const char *saved = world_agree(JOB(.length = 100, .deadline = HOUR, .reruns = 1));
    const char *unlucky = world_agree(JOB(.length = 100, .deadline = HOUR, .reruns = 1));
    lose(saved);
    lose(unlucky);
    lose(unlucky);
    world_run_to(200);
    ASSERT_STATE(saved, "Complete");
    CU_ASSERT_EQUAL(world_find(saved)->job_started, AT(1));
    ASSERT_MONEY(world_find(saved)->penalty, "0.00");
    ASSERT_STATE(unlucky, "Terminated");
    CU_ASSERT(world_find(unlucky)->penalty > 0);
    CU_ASSERT_EQUAL(pretended(pretender, saved)->submissions, 1);
}

static void assert_ends_when_the_adapter_is_back(const char *id, const char *parent)
{
    world_run_to(150);
    ASSERT_STATE(parent, "Complete");
    ASSERT_STATE(id, "Observed");
    pretender->down = false;
    world_run_to(HOUR);
    ASSERT_STATE(id, "Terminated");
}

static void a_lost_job_is_not_rerun_once_its_parent_has_run_out(void)
{
    world_begin(TWO_CPUS, 0);
    const char *parent = world_agree(FIXED(0, 100, .cpus = 1));
    const char *id =
        world_agree(JOB(.length = 50, .deadline = HOUR, .reruns = 1, .parent = parent));
    pretender->down = true;
    lose(id);
    assert_ends_when_the_adapter_is_back(id, parent);
    CU_ASSERT_EQUAL(world_find(id)->reruns, 0);
    CU_ASSERT_EQUAL(world_find(id)->ended_by, WSAG_PROVIDER);
}

static void a_start_that_failed_is_not_repeated_once_the_parent_has_run_out(void)
{
    world_begin(TWO_CPUS, 0);
    const char *parent = world_agree(FIXED(0, 100, .cpus = 1));
    pretender->down = true;
    const char *id = world_agree(JOB(.length = 50, .deadline = HOUR, .parent = parent));
    assert_ends_when_the_adapter_is_back(id, parent);
    CU_ASSERT_EQUAL(world_find(id)->job_started, 0);
    ASSERT_MONEY(world_find(id)->balance, "0.00");
}

static void lost_capacity_reruns_a_job_and_warns_of_its_deadline(void)
{
    world_begin(TWO_CPUS, 0);
    const char *id = world_agree(JOB(.length = HOUR, .deadline = HOUR + 100, .reruns = 3));
    wsag_losses_t losses;
    world_run_to(10);
    CU_ASSERT_FALSE(world_find(id)->warned);
    ASSERT_OK(world_maintenance(&losses, 20, 105, false));
    CU_ASSERT_EQUAL(pretender_busy_cpus(pretender), 0);
    CU_ASSERT(world_find(id)->warned);
    world_run_to(2 * HOUR);
    CU_ASSERT_EQUAL(world_find(id)->job_started, AT(105));
    ASSERT_MONEY(world_find(id)->penalty, "0.05");
}

static void a_revoked_job_that_misses_its_slot_is_booked_for_no_longer_than_its_notice(void)
{
    wsag_losses_t losses;
    world_begin("[capacity]\ncpus = 2\n", 0);
    wish_t wish = JOB(.cpus = 1, .start = 10, .length = 100, .deadline = 110, .preemptible = true);
    const char *id = world_agree(wish);
    ASSERT_OK(world_maintenance(&losses, 50, 60, true));
    ASSERT_STATE(id, "ObservedAndTerminating");
    world_restart(20, NULL);
    ASSERT_STATE(id, "Terminated");

    wish.start += 100;
    wish.deadline += 100;
    id = world_agree(wish);
    ASSERT_OK(world_maintenance(&losses, 150, 160, true));
    ASSERT_OK(wsag_core_remove_maintenance(&core, &admin, world_window.key, test_pool));
    world_restart(120, NULL);
    CU_ASSERT_EQUAL(world_find(id)->job_started, AT(120));
    CU_ASSERT_EQUAL(world_find(id)->booked_until, AT(150));
    ASSERT_OK(world_maintenance(&losses, 170, 180, false));
}

static wsag_db_t sound_reader;

static wsag_error_t *fail_on_agreements(wsag_db_t *db, const wsag_statement_t *statement)
{
    return strstr(statement->sql, "FROM agreements") ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "disk")
                                                     : sound_reader.execute(db, statement);
}

static void a_late_retry_is_not_refused_while_the_store_cannot_say_if_it_was_accepted(void)
{
    world_begin("[capacity]\ncpus = 2\n", 0);
    const wish_t wish = JOB(.name = "once", .cpus = 1, .length = 10, .deadline = 20);
    const char *id = world_agree(wish);
    world_run_to(100);
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    wsag_store_end_reading(core.store, db); /* so that it is the next to be used */
    sound_reader = *db;
    db->execute = fail_on_agreements;
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_UNAVAILABLE, "disk");
    db->execute = sound_reader.execute;
    ASSERT_TEXT(world_agree(wish), id);
}

CU_TestInfo tests[] = {
    TEST(a_late_retry_is_not_refused_while_the_store_cannot_say_if_it_was_accepted),
    TEST(a_revoked_job_that_misses_its_slot_is_booked_for_no_longer_than_its_notice),
    TEST(a_lost_job_is_rerun_as_often_as_its_owner_allows),
    TEST(a_lost_job_is_not_rerun_once_its_parent_has_run_out),
    TEST(a_start_that_failed_is_not_repeated_once_the_parent_has_run_out),
    TEST(lost_capacity_reruns_a_job_and_warns_of_its_deadline),
    TEST(a_job_on_time_is_charged_for_its_run),
    TEST(a_late_start_costs_the_provider_by_the_second),
    TEST(the_penalty_is_bounded),
    TEST(a_job_that_fails_or_overruns_earns_nothing),
    TEST(a_result_that_waited_for_a_restart_is_not_late),
    TEST(who_ends_a_job_decides_who_pays),
    TEST(a_deadline_that_cannot_be_kept_is_refused_with_the_earliest_time),
    TEST(waiting_jobs_move_up_when_one_ends_early),
    TEST(a_missed_slot_does_not_spill_into_the_next_promise),
    TEST(best_effort_jobs_fill_gaps_and_delay_no_promise),
    TEST(a_best_effort_job_yields_only_to_what_would_be_refused),
    TEST(an_adapter_that_is_down_delays_a_job_but_never_doubles_it),
    TEST(a_job_terminated_during_a_failed_start_still_ends),
    TEST(a_late_commit_cannot_make_the_site_miss_a_slot),
    TEST(hanging_from_what_is_revoked_does_not_make_a_job_free),
    CU_TEST_INFO_NULL,
};
