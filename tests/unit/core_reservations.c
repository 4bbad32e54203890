/* Reservations, and what claims them, is bound from them or hangs from them. */
#include <stdlib.h>

#include "agreement/step.h"
#include "store/driver.h"
#include "tests/unit/world.h"

#define SITE "[capacity]\ncpus = 8\nmemory = 8G\n[resources]\ngpus = 2\n"
#define HOUR 3600
#define NOTICE 300 /* the stock template's */

static void counted_resources_are_counted_over_the_whole_interval(void)
{
    world_begin(SITE, 0);
    world_agree(FIXED(100, 200, .gpus = 2));
    ASSERT_FAILS(world_offer(NULL, FIXED(50, 101, .cpus = 1, .gpus = 1)), WSAG_ERR_NO_CAPACITY,
                 "the earliest start is 2030-01-01T00:03:20Z");
    const char *id = world_agree(RESERVATION(.cpus = 1, .gpus = 1, .start = 50, .length = 51));
    CU_ASSERT_EQUAL(world_find(id)->slot_start, AT(200));
}

static void back_to_back_bookings_both_run_also_after_downtime(void)
{
    world_begin(SITE, 0);
    const char *first = world_agree(FIXED(10, 20, .cpus = 8)),
               *second = world_agree(FIXED(20, 40, .cpus = 8));
    const char *job = world_agree(JOB(.cpus = 8, .length = 10, .claim = second));
    world_restart(25, NULL);
    ASSERT_STATE(first, "Complete");
    CU_ASSERT(world_find(second)->launched);
    CU_ASSERT_EQUAL(world_find(job)->job_started, AT(25));
}

static void a_hold_keeps_its_slot_until_it_lapses_or_is_committed(void)
{
    world_begin(SITE, 0);
    const char *lapsing = world_agree(FIXED(100, 200, .cpus = 8, .hold = 10));
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 200, .cpus = 1)), WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 5, .claim = lapsing)), WSAG_ERR_BAD_STATE,
                 "Pending");
    world_restart(10, NULL);
    ASSERT_STATE(lapsing, "Rejected");
    ASSERT_FAILS(world_command(wsag_core_commit, &alice, lapsing), WSAG_ERR_BAD_STATE,
                 "hold is over");
    const char *kept = world_agree(FIXED(100, 200, .cpus = 8, .hold = 10));
    ASSERT_FAILS(world_command(wsag_core_commit, &admin, kept), WSAG_ERR_FORBIDDEN, "owner");
    ASSERT_OK(world_command(wsag_core_commit, &alice, kept));
    world_run_to(50);
    ASSERT_STATE(kept, "Observed");
    ASSERT_FAILS(world_offer(NULL, RESERVATION(.cpus = 1, .length = 5, .hold = 2 * HOUR)),
                 WSAG_ERR_LIMIT, "1h at most");
}

static void the_gap_follows_every_use(void)
{
    world_begin("[capacity]\ncpus = 1\ngap = 30s\n", 0);
    const char *first = world_agree(FIXED(100, 200, .cpus = 1));
    ASSERT_FAILS(world_offer(NULL, FIXED(50, 71, .cpus = 1)), WSAG_ERR_NO_CAPACITY, "00:03:50Z");
    world_agree(FIXED(50, 70, .cpus = 1));
    const char *job = world_agree(JOB(.start = 100, .length = 10, .deadline = HOUR));
    world_run_to(120);
    ASSERT_OK(world_release(&alice, first, 0));
    world_restart(121, NULL);
    world_run_to(300);
    CU_ASSERT_EQUAL(world_find(job)->job_started, AT(150));
    CU_ASSERT_EQUAL(world_find(first)->booked_until, 0);
}

static void nobody_can_book_the_whole_site_for_good(void)
{
    enum {
        DAY = 86400
    };
    world_begin(SITE, 0);
    int64_t all = core.config->cpus;
    ASSERT_FAILS(world_offer(NULL, FIXED(DAY, 32 * DAY, .cpus = all)), WSAG_ERR_FORBIDDEN,
                 "the whole site for 30d; you have 0s, and this needs 31d");
    const char *first = world_agree(FIXED(DAY, 21 * DAY, .cpus = all));
    const char *half = world_agree(FIXED(21 * DAY, 41 * DAY, .cpus = all / 2, .memory = 1 << 20));
    ASSERT_FAILS(world_offer(NULL, RESERVATION(.cpus = 1, .length = 60, .hold = 5)),
                 WSAG_ERR_FORBIDDEN, "you have 30d");
    ASSERT_FAILS(world_offer(NULL, FIXED(21 * DAY, 42 * DAY, .cpus = all / 2, .memory = 1 << 20,
                                         .supersedes = half)),
                 WSAG_ERR_FORBIDDEN, "this needs 12h");
    world_agree(JOB(.cpus = 1, .length = 60, .claim = first));
    world_agree(JOB(.cpus = 1, .length = 60));
    world_agree(FIXED(50 * DAY, 80 * DAY, .cpus = all, .owner = &bob));
    world_agree(FIXED(100 * DAY, 200 * DAY, .cpus = all, .owner = &admin));

    world_restart(2 * DAY, NULL);
    ASSERT_FAILS(world_offer(NULL, FIXED(90 * DAY, 92 * DAY, .cpus = all)), WSAG_ERR_FORBIDDEN,
                 "you have 29d");
    ASSERT_OK(world_command(wsag_core_terminate, &alice, half));
    const char *last = world_agree(FIXED(81 * DAY, 91 * DAY, .cpus = all));

    world_restart(3 * DAY, SITE "[limits]\nquota = 1d\n[limits bob]\nquota = none\n");
    world_agree(FIXED(81 * DAY, 90 * DAY, .cpus = all, .supersedes = last));
    world_agree(FIXED(200 * DAY, 300 * DAY, .cpus = all, .owner = &bob));
}

static int make_and_end_until_refused(const wsag_user_t *owner)
{
    int made = 0;
    const char *id;
    wsag_error_t *err = NULL;
    for (; made < 30 && !(err = world_offer(&id, FIXED(90 * 24 * HOUR, 91 * 24 * HOUR,
                                                       .cpus = 1, .owner = owner)));
         made++)
        ASSERT_OK(world_command(wsag_core_terminate, owner, id));
    if (err)
        ASSERT_FAILS(err, WSAG_ERR_FORBIDDEN, "may take 40K of the site's store in 30d");
    return made;
}

static void nobody_fills_the_store_with_free_agreements(void)
{
    world_begin(SITE, 0);
    const apr_array_header_t *unset = core.config->limits;
    CU_ASSERT_EQUAL(wsag_limit_of(unset, "alice", false, WSAG_LIMIT_INTAKE), INT64_C(4) << 30);
    CU_ASSERT_EQUAL(wsag_limit_of(unset, "admin", true, WSAG_LIMIT_INTAKE), WSAG_NEVER);

    world_restart(1, SITE "[limits]\nintake = 40K\n");
    const wish_t first = FIXED(100, 200, .cpus = 1, .name = "first");
    world_agree(first);
    for (int i = 0; i < 20; i++)
        ASSERT_FAILS(world_offer(NULL, FIXED(100, 200, .cpus = 8)), WSAG_ERR_NO_CAPACITY, "room");
    int all = 1 + make_and_end_until_refused(&alice);
    CU_ASSERT(all > 4 && all < 20);
    world_agree(first); /* a retry adds nothing */
    CU_ASSERT_EQUAL(make_and_end_until_refused(&bob), all);
    CU_ASSERT_EQUAL(make_and_end_until_refused(&admin), 30);
    world_run_to(15 * 24 * HOUR);
    CU_ASSERT(abs(make_and_end_until_refused(&alice) - all / 2) <= 1);
}

static void limits_hold_on_every_path(void)
{
    world_begin(
        SITE
        "[limits]\nlength = 100s\ncpus = 4\nlead = 1000s\n[limits Bob]\ncpus = 8\nlength = none\n",
        0);
    ASSERT_FAILS(world_offer(NULL, FIXED(1, 102, .cpus = 1)), WSAG_ERR_FORBIDDEN,
                 "length: 1m41s is more than your limit of 1m40s");
    ASSERT_FAILS(world_offer(NULL, FIXED(1, 2, .cpus = 5, .hold = 5)), WSAG_ERR_FORBIDDEN,
                 "cpus: 5");
    ASSERT_FAILS(world_offer(NULL, FIXED(1001, 1002, .cpus = 1, .pending = true)),
                 WSAG_ERR_FORBIDDEN, "lead time");
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 101)), WSAG_ERR_FORBIDDEN, "length");
    const char *shared = world_agree(FIXED(1, 2000, .cpus = 8, .owner = &bob, .claimant = "alice"));
    ASSERT_FAILS(world_offer(NULL, RESERVATION(.cpus = 1, .length = 10)), WSAG_ERR_NO_CAPACITY,
                 "starts by 2030-01-01T00:16:40Z");
    ASSERT_FAILS(world_offer(NULL, JOB(.cpus = 5, .length = 10, .claim = shared)),
                 WSAG_ERR_FORBIDDEN, "cpus");
    const char *job = world_agree(JOB(.cpus = 2, .length = 100, .claim = shared));
    ASSERT_FAILS(world_offer(NULL, BINDING(.cpus = 1, .claim = shared, .task = job)),
                 WSAG_ERR_FORBIDDEN, "length");
    world_agree(BINDING(.cpus = 2, .length = 50, .claim = shared, .task = job));
    ASSERT_FAILS(world_offer(NULL, BINDING(.cpus = 1, .length = 50, .claim = shared, .task = job)),
                 WSAG_ERR_FORBIDDEN, "cpus: 5");
    world_agree(FIXED(5000, 9000, .cpus = 8, .owner = &admin));

    apr_array_header_t *slots, *demands = apr_array_make(test_pool, 1, sizeof(wsag_demand_t));
    wsag_demand_add(demands, WSAG_RESOURCE_CPUS, 4);
    wsag_slot_query_t query = {demands, 10 * WSAG_SECOND, 0, WSAG_NEVER, NULL, 5};
    ASSERT_OK(wsag_core_find_slots(&slots, &core, &alice, &query, test_pool));
    CU_ASSERT_EQUAL(slots->nelts, 0);
    query.length = 101 * WSAG_SECOND;
    ASSERT_FAILS(wsag_core_find_slots(&slots, &core, &alice, &query, test_pool), WSAG_ERR_FORBIDDEN,
                 "length");
}

static void only_the_owner_and_those_named_may_claim(void)
{
    world_begin(SITE, 0);
    const char *own = world_agree(FIXED(10, 100, .cpus = 2)),
               *open = world_agree(FIXED(10, 100, .cpus = 2, .claimant = "BOB"));
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 5, .claim = own, .owner = &bob)),
                 WSAG_ERR_NOT_FOUND, own);
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 5, .claim = own, .owner = &admin)),
                 WSAG_ERR_NOT_FOUND, own);
    const char *job = world_agree(JOB(.length = 5, .claim = open, .owner = &bob));
    ASSERT_FAILS(world_offer(NULL, BINDING(.cpus = 1, .claim = own, .task = job)),
                 WSAG_ERR_NOT_FOUND, job);
    ASSERT_FAILS(world_command(wsag_core_terminate, &bob, open), WSAG_ERR_FORBIDDEN, "alice's");
    ASSERT_FAILS(world_release(&bob, open, 0), WSAG_ERR_FORBIDDEN, "alice's");
    ASSERT_FAILS(world_offer(NULL, FIXED(10, 100, .cpus = 1, .claimant = "carol")),
                 WSAG_ERR_INVALID, "'carol' is not a user");
}

static void claims_stay_within_their_reservation(void)
{
    world_begin(SITE, 0);
    const char *id = world_agree(FIXED(10, 30, .cpus = 4));
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 21, .claim = id)), WSAG_ERR_NO_CAPACITY,
                 "leaves 20s for the 21s");
    ASSERT_FAILS(world_offer(NULL, JOB(.cpus = 5, .length = 1, .claim = id)), WSAG_ERR_NO_CAPACITY,
                 "4 that the reservation has");
    const char *first = world_agree(JOB(.cpus = 3, .length = 10, .claim = id, .gpus = 1));
    const char *second = world_agree(JOB(.cpus = 3, .length = 10, .claim = id, .runs_for = 99));
    ASSERT_FAILS(world_offer(NULL, JOB(.cpus = 2, .length = 1, .claim = id)), WSAG_ERR_NO_CAPACITY,
                 "the reservation has no room");
    ASSERT_FAILS(world_offer(NULL, FIXED(10, 11, .gpus = 2)), WSAG_ERR_NO_CAPACITY, "no room");
    world_run_to(30);
    CU_ASSERT_EQUAL(world_find(first)->job_started, AT(10));
    CU_ASSERT_EQUAL(world_find(second)->job_phase, WSAG_JOB_OVERRAN);
    ASSERT_STATE(second, "Complete");
    ASSERT_STATE(id, "Complete");
}

static void unused_time_is_released_and_not_charged(void)
{
    world_begin(SITE, 0);
    const char *id = world_agree(FIXED(HOUR, 5 * HOUR, .cpus = 8)); /* 1.70 */
    const char *job = world_agree(JOB(.length = 2 * HOUR, .claim = id));
    ASSERT_OK(world_release(&alice, id, 0));
    CU_ASSERT_EQUAL(world_find(id)->slot_end, AT(3 * HOUR));
    ASSERT_FAILS(world_release(&alice, id, 0), WSAG_ERR_BAD_STATE, "its claims use it");
    const char *unused = world_agree(FIXED(3 * HOUR, 5 * HOUR, .cpus = 8));
    ASSERT_OK(world_release(&alice, unused, 0));
    world_run_to(3 * HOUR);
    ASSERT_STATE(job, "Complete");
    ASSERT_MONEY(world_find(id)->charged, "0.85");
    ASSERT_MONEY(world_find(unused)->charged, "0.00");
}

static void released_time_does_not_come_back_with_a_move(void)
{
    world_begin(SITE, 0);
    const char *id = world_agree(RESERVATION(.cpus = 8, .start = HOUR, .length = 4 * HOUR));
    ASSERT_OK(world_release(&alice, id, 3 * HOUR));
    wsag_losses_t losses;
    ASSERT_OK(world_maintenance(&losses, HOUR, 2 * HOUR, false));
    CU_ASSERT_EQUAL(world_find(id)->slot_end, AT(4 * HOUR));
    world_run_to(9 * HOUR);
    ASSERT_MONEY(world_find(id)->charged, "0.85");
}

static void a_hold_is_released_whole_or_not_at_all(void)
{
    world_begin(SITE, 0);
    const char *id = world_agree(FIXED(100, 200, .cpus = 8, .hold = 60));
    ASSERT_FAILS(world_release(&alice, id, 150), WSAG_ERR_BAD_STATE, "Pending");
    ASSERT_STATE(id, "Pending");
    ASSERT_OK(world_release(&alice, id, 0));
    world_agree(FIXED(100, 200, .cpus = 8));
}

static void bindings_add_to_a_share_while_they_last(void)
{
    world_begin(SITE, 0);
    const char *one = world_agree(FIXED(1, 50, .cpus = 3)),
               *other = world_agree(FIXED(20, 30, .cpus = 4));
    const char *job = world_agree(JOB(.cpus = 1, .start = 10, .length = 100, .deadline = 110));
    world_agree(BINDING(.cpus = 2, .claim = one, .task = job));
    world_agree(BINDING(.cpus = 4, .claim = other, .task = job));
    world_agree(BINDING(.cpus = 1, .claim = one, .process = 4242, .length = 15));
    ASSERT_FAILS(world_offer(NULL, BINDING(.cpus = 1, .claim = one, .task = job)),
                 WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_FAILS(world_offer(NULL, BINDING(.gpus = 1, .claim = one, .task = job)),
                 WSAG_ERR_NO_CAPACITY, "the reservation has no gpus");
    static const int64_t expected[][3] = {{10, 3, 1}, {20, 7, 0}, {30, 3, 0}, {50, 1, 0}};
    for (size_t i = 0; i < WSAG_COUNT(expected); i++) {
        world_restart(expected[i][0], NULL);
        CU_ASSERT_EQUAL(pretended(pretender, job)->cpus, expected[i][1]);
        CU_ASSERT_EQUAL(pretender->process_cpus, expected[i][2]);
    }
    ASSERT_STATE(job, "Observed");
}

static void dependents_end_with_their_parent_all_the_way_down(void)
{
    world_begin(SITE, 0);
    const char *sandbox = world_agree(SANDBOX(.length = HOUR));
    const char *room =
        world_agree(FIXED(1, 2 * HOUR, .cpus = 4, .parent = sandbox, .claimant = "bob"));
    const char *job = world_agree(JOB(.length = 100, .deadline = 100, .parent = sandbox));
    const char *child = world_agree(JOB(.length = 100, .deadline = 100, .parent = job));
    const char *guest =
        world_agree(JOB(.length = 100, .claim = room, .parent = room, .owner = &bob));
    const char *binding = world_agree(BINDING(.cpus = 1, .claim = room, .task = child));
    ASSERT_FAILS(world_offer(NULL, BINDING(.cpus = 1, .claim = room, .task = sandbox)),
                 WSAG_ERR_UNSUPPORTED, "runs nothing");
    ASSERT_FAILS(world_offer(NULL, JOB(.length = HOUR + 1, .parent = job)), WSAG_ERR_NO_CAPACITY,
                 "sandbox");
    world_run_to(5);
    ASSERT_TEXT(pretended(pretender, child)->sandbox, sandbox);
    CU_ASSERT_PTR_NULL(pretended(pretender, guest)->sandbox);
    ASSERT_OK(world_command(wsag_core_terminate, &alice, sandbox));
    const char *all[] = {sandbox, room, job, child, guest, binding};
    for (size_t i = 0; i < WSAG_COUNT(all); i++) {
        ASSERT_STATE(all[i], "Terminated");
        ASSERT_MONEY(world_find(all[i])->penalty, "0.00");
    }
    CU_ASSERT_EQUAL(pretender_busy_cpus(pretender), 0);
    CU_ASSERT(pretended(pretender, sandbox)->released);
    ASSERT_FAILS(world_offer(NULL, JOB(.length = 1, .parent = sandbox)), WSAG_ERR_BAD_STATE,
                 "Terminated");
}

static void the_provider_does_not_pay_for_what_is_only_tied_to_a_broken_promise(void)
{
    world_begin(SITE, 0);
    const char *small = world_agree(FIXED(HOUR, HOUR + 60, .cpus = 1));
    const char *large = world_agree(FIXED(2 * HOUR, 9 * HOUR, .cpus = 4, .parent = small));
    ASSERT_OK(world_command(wsag_core_terminate, &admin, small));
    ASSERT_STATE(large, "Terminated");
    CU_ASSERT(world_find(small)->balance < 0);
    ASSERT_MONEY(world_find(large)->balance, "0.00");
}

static void nobody_has_their_own_running_job_revoked(void)
{
    world_begin("[capacity]\ncpus = 1\nmemory = 8G\n", 0);
    const char *job =
        world_agree(JOB(.length = 9 * HOUR, .deadline = 10 * HOUR, .preemptible = true));
    world_run_to(5);
    ASSERT_FAILS(world_offer(NULL, FIXED(HOUR, 2 * HOUR, .cpus = 1)), WSAG_ERR_NO_CAPACITY,
                 "no room");
    world_agree(FIXED(HOUR, 2 * HOUR, .cpus = 1, .owner = &bob));
    ASSERT_STATE(job, "ObservedAndTerminating");
}

static void a_preemptible_reservation_gets_its_notice(void)
{
    world_begin(SITE, 0);
    const char *cheap = world_agree(FIXED(1, HOUR, .cpus = 6, .preemptible = true));
    const char *spared = world_agree(FIXED(1, HOUR, .cpus = 1, .preemptible = true));
    const char *job = world_agree(JOB(.length = HOUR - 1, .deadline = HOUR, .claim = cheap));
    world_run_to(10);
    ASSERT_FAILS(world_offer(NULL, FIXED(9 + NOTICE, 900, .cpus = 4)), WSAG_ERR_NO_CAPACITY,
                 "no room");
    ASSERT_FAILS(world_offer(NULL, FIXED(600, 900, .cpus = 4, .preemptible = true)),
                 WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_FAILS(world_offer(NULL, FIXED(600, 900, .cpus = 4, .hold = 5)), WSAG_ERR_NO_CAPACITY,
                 "no room");
    ASSERT_STATE(cheap, "Observed");
    world_agree(FIXED(600, 900, .cpus = 4, .owner = &bob));
    ASSERT_STATE(cheap, "ObservedAndTerminating");
    ASSERT_STATE(spared, "Observed");
    ASSERT_OK(world_command(wsag_core_terminate, &admin, spared));
    CU_ASSERT_EQUAL(world_find(spared)->revoked, AT(10 + NOTICE));
    world_run_to(599);
    ASSERT_STATE(spared, "Terminated");
    ASSERT_STATE(job, "Observed");
    world_run_to(600);
    ASSERT_STATE(job, "Terminated");
    ASSERT_MONEY(world_find(job)->balance, "0.00");
}

/* In the hours from `hour`, in place of a preemptible one that costs 0.26. */
static const char *displace(int hour, int hours, const wsag_user_t *victim)
{
    world_agree(
        FIXED(hour * HOUR, (hour + 1) * HOUR, .cpus = 8, .preemptible = true, .owner = victim));
    return world_agree(FIXED(hour * HOUR, (hour + hours) * HOUR, .cpus = 1));
}

static wsag_money_t cost_of_ending(const char *id)
{
    ASSERT_OK(world_command(wsag_core_terminate, &alice, id));
    return world_find(id)->balance;
}

static void displacing_others_and_then_cancelling_is_paid_for(void)
{
    world_begin(SITE, 0);
    ASSERT_MONEY(cost_of_ending(displace(1, 8, &bob)), "0.26");
    ASSERT_MONEY(cost_of_ending(displace(1, 1, &bob)), "0.15"); /* its own price */
    ASSERT_MONEY(cost_of_ending(displace(1, 8, &alice)), "0.00");
    const char *released = displace(1, 8, &bob);
    ASSERT_OK(world_release(&alice, released, 0));
    ASSERT_MONEY(world_find(released)->balance, "0.26");

    /* No change sheds it, or has it paid twice. */
    const char *moved = displace(1, 8, &bob);
    ASSERT_MONEY(
        cost_of_ending(world_agree(FIXED(2 * HOUR, 10 * HOUR, .cpus = 1, .supersedes = moved))),
        "0.26");
    const char *shrunk = displace(1, 8, &bob);
    ASSERT_MONEY(
        cost_of_ending(world_agree(FIXED(HOUR, 2 * HOUR, .cpus = 1, .supersedes = shrunk))),
        "0.00");
    ASSERT_MONEY(world_find(shrunk)->balance, "0.26");

    /* What it has used counts towards it. */
    const char *little_used = displace(1, 8, &bob), *much_used = displace(10, 8, &bob);
    const char *whole = displace(20, 1, &bob);
    world_run_to(3 * HOUR);
    ASSERT_MONEY(cost_of_ending(little_used), "0.26");
    world_run_to(16 * HOUR);
    ASSERT_MONEY(cost_of_ending(much_used), "0.375");
    world_run_to(22 * HOUR);
    ASSERT_MONEY(world_find(whole)->balance, "0.15");
}

static void maintenance_moves_what_it_can_and_breaks_only_by_force(void)
{
    world_begin(SITE, 0);
    const char *movable = world_agree(JOB(.start = 1000, .length = 100, .deadline = HOUR));
    const char *fixed = world_agree(FIXED(1000, 1100, .cpus = 1));
    const char *claim = world_agree(JOB(.length = 10, .deadline = 1100, .claim = fixed));
    const char *cheap = world_agree(FIXED(1, 2000, .cpus = 1, .preemptible = true));
    wsag_losses_t losses;
    ASSERT_FAILS(world_maintenance(&losses, 1050, 1200, false), WSAG_ERR_CONFLICT, fixed);
    CU_ASSERT_EQUAL(world_find(movable)->slot_start, AT(1000));
    ASSERT_OK(
        world_command(wsag_core_terminate, &alice, world_agree(FIXED(1100, 1200, .cpus = 7))));
    ASSERT_OK(world_maintenance(&losses, 1050, 1200, true));
    CU_ASSERT(losses.moved == 1 && losses.broken == 1);
    CU_ASSERT_EQUAL(world_find(movable)->slot_start, AT(1200));
    CU_ASSERT_EQUAL(world_find(cheap)->revoked, AT(1050));
    ASSERT_STATE(fixed, "Terminated");
    CU_ASSERT_EQUAL(world_find(fixed)->balance, -world_find(fixed)->price);
    ASSERT_MONEY(world_find(claim)->penalty, "0.10");
    world_restart(1, NULL);
    ASSERT_FAILS(world_offer(NULL, FIXED(1199, 1200, .gpus = 1)), WSAG_ERR_NO_CAPACITY,
                 "00:20:00Z");
    ASSERT_OK(wsag_core_remove_maintenance(&core, &admin, world_window.key, test_pool));
    CU_ASSERT_EQUAL(world_find(movable)->slot_start, AT(1000));
}

static void claims_that_also_book_from_the_site_are_revoked_with_their_reservation(void)
{
    world_begin(SITE, 0);
    const char *cheap = world_agree(FIXED(1, HOUR, .cpus = 2, .preemptible = true));
    const char *later = world_agree(FIXED(HOUR, 2 * HOUR, .cpus = 2, .preemptible = true));
    const char *jobs[] = {
        world_agree(JOB(.length = HOUR - 1, .deadline = HOUR, .claim = cheap, .gpus = 1)),
        world_agree(JOB(.start = 2000, .length = 10, .deadline = HOUR, .claim = cheap, .gpus = 1)),
        world_agree(JOB(.length = HOUR, .deadline = 2 * HOUR, .claim = later, .gpus = 1))};
    world_run_to(10);
    wsag_losses_t losses;
    ASSERT_OK(world_maintenance(&losses, 1000, 3 * HOUR, false));
    world_audit();
    world_run_to(999);
    CU_ASSERT_EQUAL(pretender_busy_cpus(pretender), 1);
    world_run_to(1000);
    for (size_t i = 0; i < WSAG_COUNT(jobs); i++) {
        ASSERT_STATE(jobs[i], "Terminated");
        ASSERT_MONEY(world_find(jobs[i])->balance, "0.00");
    }
}

static void lost_capacity_breaks_the_newest_of_equal_promises(void)
{
    world_begin(SITE, 0);
    const char *oldest = world_agree(FIXED(100, 200, .cpus = 3));
    const char *movable =
        world_agree(JOB(.cpus = 2, .start = 100, .length = 100, .deadline = HOUR));
    const char *newest = world_agree(FIXED(100, 200, .cpus = 3));
    const char *undeclared = world_agree(FIXED(500, 600, .gpus = 1));
    world_restart(1, "[capacity]\ncpus = 4\n");
    ASSERT_STATE(oldest, "Observed");
    CU_ASSERT_EQUAL(world_find(movable)->slot_start, AT(200));
    ASSERT_STATE(newest, "Terminated");
    ASSERT_STATE(undeclared, "Terminated");
}

static struct {
    wsag_db_t sound_writer;
    wsag_quote_t *quote;
    wsag_latch_t answer;
} intruder;

/* The offer is queued ahead of the step that puts the old settings back. */
static wsag_error_t *fail_to_note_capacity(wsag_db_t *db, const wsag_statement_t *statement)
{
    if (!strstr(statement->sql, "UPDATE pools"))
        return intruder.sound_writer.execute(db, statement);
    db->execute = intruder.sound_writer.execute;
    wsag_core_hold(&core, intruder.quote, wsag_latch_open, &intruder.answer);
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "disk");
}

static wsag_error_t *spoil_writer(wsag_step_t *step, WSAG_UNUSED void *argument)
{
    intruder.sound_writer = *step->db;
    step->db->execute = fail_to_note_capacity;
    return NULL;
}

static void capacity_from_a_reload_that_fails_is_never_sold(void)
{
    world_begin("[capacity]\ncpus = 2\n", 0);
    const wish_t wish = FIXED(100, 200, .cpus = 2);
    world_agree(wish);
    wsag_config_t *larger;
    ASSERT_OK(wsag_config_parse(&larger, "[capacity]\ncpus = 4\n", "config", test_pool));
    intruder.answer = (wsag_latch_t)WSAG_LATCH;
    ASSERT_OK(world_quote(&intruder.quote, wish, wsag_pool_create_apart(test_pool)));
    apr_pool_t *pool = wsag_pool_create_apart(test_pool);
    ASSERT_OK(wsag_step_run(&core, WSAG_SITE, spoil_writer, NULL, pool));

    ASSERT_FAILS(wsag_core_reconfigure(&core, larger, pool), WSAG_ERR_UNAVAILABLE, "disk");
    ASSERT_FAILS(wsag_latch_wait(&intruder.answer), WSAG_ERR_UNAVAILABLE, "capacity");
    ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_NO_CAPACITY, "no room");
    ASSERT_OK(wsag_core_reconfigure(&core, larger, pool));
    world_agree(wish);
}

static void a_site_with_an_unanswered_offer_starts_with_another_capacity(void)
{
    world_begin("[capacity]\ncpus = 2\n", 4);
    wsag_quote_t *quote;
    wsag_latch_t answer = WSAG_LATCH;
    ASSERT_OK(world_quote(&quote, FIXED(100, 200, .cpus = 2), wsag_pool_create_apart(test_pool)));
    pretender->down = true;
    wsag_core_hold(&core, quote, wsag_latch_open, &answer);
    world_run_to(1);
    world_restart(2, "[capacity]\ncpus = 4\n");
    wsag_error_clear(wsag_latch_wait(&answer));
    pretender->down = false;
    world_agree(FIXED(100, 200, .cpus = 4));
}

static void bound_storage_never_lowers_a_limit(void)
{
    world_begin(SITE "[jobs]\ndefault_storage = 1000B\n", 0);
    const char *disk = world_agree(RESERVATION(.storage = 10, .length = HOUR));
    const char *sandbox = world_agree(SANDBOX(.length = HOUR)),
               *job = world_agree(JOB(.length = 100));
    world_agree(BINDING(.storage = 5, .claim = disk, .task = sandbox));
    world_agree(BINDING(.storage = 5, .claim = disk, .task = job));
    CU_ASSERT_EQUAL(pretended(pretender, sandbox)->storage, 1005);
    CU_ASSERT_EQUAL(pretended(pretender, job)->storage, 1005);
}

CU_TestInfo tests[] = {
    TEST(capacity_from_a_reload_that_fails_is_never_sold),
    TEST(a_site_with_an_unanswered_offer_starts_with_another_capacity),
    TEST(bound_storage_never_lowers_a_limit),
    TEST(counted_resources_are_counted_over_the_whole_interval),
    TEST(back_to_back_bookings_both_run_also_after_downtime),
    TEST(a_hold_keeps_its_slot_until_it_lapses_or_is_committed),
    TEST(the_gap_follows_every_use),
    TEST(nobody_can_book_the_whole_site_for_good),
    TEST(nobody_fills_the_store_with_free_agreements),
    TEST(limits_hold_on_every_path),
    TEST(only_the_owner_and_those_named_may_claim),
    TEST(claims_stay_within_their_reservation),
    TEST(unused_time_is_released_and_not_charged),
    TEST(released_time_does_not_come_back_with_a_move),
    TEST(a_hold_is_released_whole_or_not_at_all),
    TEST(bindings_add_to_a_share_while_they_last),
    TEST(dependents_end_with_their_parent_all_the_way_down),
    TEST(the_provider_does_not_pay_for_what_is_only_tied_to_a_broken_promise),
    TEST(nobody_has_their_own_running_job_revoked),
    TEST(a_preemptible_reservation_gets_its_notice),
    TEST(displacing_others_and_then_cancelling_is_paid_for),
    TEST(maintenance_moves_what_it_can_and_breaks_only_by_force),
    TEST(claims_that_also_book_from_the_site_are_revoked_with_their_reservation),
    TEST(lost_capacity_breaks_the_newest_of_equal_promises),
    CU_TEST_INFO_NULL,
};
