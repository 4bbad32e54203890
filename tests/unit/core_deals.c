/* Alliance2's provider, against a requester that hears late and speaks whenever its table lets it.
 */
#include "agreement/deal.h"
#include "tests/unit/world.h"

enum {
    HISTORIES = 120,
    MOVES = 12,
    HOLD = 20,
    DAY = 24 * 60 * 60
};

#define SITE "[capacity]\ncpus = 4\n"

typedef struct requester_t {
    const char *id;
    wsag_stage_t stage;
    int heard;
    wsag_deal_view_t view;
} requester_t;

static void look(requester_t *requester)
{
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    wsag_error_t *err = wsag_core_find_deal(&requester->view, db, &alice, requester->id, test_pool);
    wsag_store_end_reading(core.store, db);
    ASSERT_OK(err);
}

static const wsag_agreement_t *part(const requester_t *requester, int index)
{
    return &APR_ARRAY_IDX(requester->view.parts, index, wsag_agreement_t);
}

static requester_t offer_with(int parts, wish_t wish, wish_t last)
{
    requester_t requester = {.stage = WSAG_STAGE_OFFERED};
    apr_array_header_t *quotes = apr_array_make(test_pool, parts, sizeof(wsag_quote_t *));
    wish.hold = last.hold = HOLD;
    for (int i = 0; i < parts; i++)
        ASSERT_OK(world_quote(apr_array_push(quotes), i < parts - 1 ? wish : last, test_pool));
    ASSERT_OK(wsag_core_offer_deal(&requester.view, &core, quotes, test_pool));
    requester.id = requester.view.parts->nelts ? part(&requester, 0)->id : NULL;
    return requester;
}

static requester_t offer(int parts, wish_t wish)
{
    return offer_with(parts, wish, wish);
}

static wsag_error_t *take(requester_t *requester, wsag_ally_t by, wsag_msg_t message)
{
    return wsag_alliance_take(&requester->stage, WSAG_ALLY_REQUESTER, by, message);
}

static void hear(requester_t *requester)
{
    look(requester);
    for (wsag_msg_t next; (next = wsag_deal_message(&requester->view.deal, requester->heard));) {
        ASSERT_OK(take(requester, WSAG_ALLY_PROVIDER, next));
        requester->heard++;
    }
}

static void say(requester_t *requester, wsag_msg_t message)
{
    wsag_telling_t telling = {
        {&alice, requester->id, NULL}, message, requester->heard, WSAG_MSG_NONE};
    ASSERT_OK(take(requester, WSAG_ALLY_REQUESTER, message));
    ASSERT_OK(wsag_core_tell_deal(&requester->view, &core, &telling, test_pool));
    if (telling.reply) {
        hear(requester);
        ASSERT_OK(take(requester, WSAG_ALLY_PROVIDER, telling.reply));
    }
    wsag_core_catch_up(&core);
}

static void make_a_move(requester_t *requester)
{
    static const wsag_msg_t messages[] = {WSAG_MSG_ACCEPT_ACK, WSAG_MSG_REQ_TERMINATE,
                                          WSAG_MSG_REVOKE_REQ, WSAG_MSG_TERMINATE};
    int parts = requester->view.parts->nelts;
    const char *id = part(requester, (int)test_random((uint64_t)parts))->id;
    uint64_t roll = test_random(20);
    wsag_msg_t message = messages[test_random(roll % 4 ? 2 : 4)];
    if (roll < 4)
        hear(requester);
    else if (roll < 5)
        world_run_to(world_now() + 1 + (int64_t)test_random(HOLD));
    else if (roll < 7)
        wsag_error_clear(world_command(wsag_core_terminate, &admin, id));
    else if (roll < 8)
        wsag_error_clear(world_command(wsag_core_reject, &admin, id));
    else if (roll < 12)
        wsag_error_clear(world_command(wsag_core_accept, &admin, id));
    else if (wsag_alliance_move(WSAG_ALLY_REQUESTER, requester->stage, WSAG_ALLY_REQUESTER,
                                message))
        say(requester, message);
}

static void check_all_or_none(requester_t *requester)
{
    look(requester);
    wsag_stage_t stage = requester->view.deal.stage;
    for (int i = 0; i < requester->view.parts->nelts; i++) {
        CU_ASSERT_EQUAL(part(requester, i)->observed != 0, stage >= WSAG_STAGE_CONTRACTED);
        if (stage != WSAG_STAGE_CONTRACTED)
            CU_ASSERT_EQUAL(part(requester, i)->ended != 0, stage > WSAG_STAGE_ACCEPTED);
    }
}

static void both_end_in_one_state(void)
{
    unsigned endings = 0;
    world_begin(SITE, 0);
    for (int history = 0; history < HISTORIES; history++) {
        if (history == HISTORIES * 2 / 3)
            world_restart(world_now(), SITE "[pending]\nmanual = yes\n");
        requester_t requester = offer(1 + (int)test_random(3),
                                      JOB(.cpus = 1, .length = 10, .deadline = world_now() + 25));
        CU_ASSERT_PTR_NOT_NULL_FATAL(requester.id);
        if (test_random(2))
            hear(&requester);
        for (int move = 0; move < MOVES; move++) {
            make_a_move(&requester);
            check_all_or_none(&requester);
        }
        world_run_to(world_now() + 60);
        hear(&requester);
        ASSERT_TEXT(wsag_stage_names[requester.stage], wsag_stage_names[requester.view.deal.stage]);
        endings |= 1U << requester.stage;
    }
    CU_ASSERT(endings & 1U << WSAG_STAGE_UNCONTRACTED && endings & 1U << WSAG_STAGE_REQ_TERMINATED);
    CU_ASSERT_FALSE(endings &
                    (1U << WSAG_STAGE_CONTRACTED | ((1U << WSAG_STAGE_UNCONTRACTED) - 1)));
}

static void parts_that_do_not_fit_together_leave_nothing(void)
{
    world_begin(SITE, 0);
    requester_t requester = offer(3, FIXED(100, 200, .cpus = 2));
    CU_ASSERT_PTR_NULL(requester.id);
    CU_ASSERT_EQUAL(wsag_deal_message(&requester.view.deal, 1), WSAG_MSG_REJECT);
    CU_ASSERT_PTR_NOT_NULL(strstr(requester.view.deal.reason, "part 3: there is no room"));
    world_agree(FIXED(100, 200, .cpus = 4));
    ASSERT_FAILS(world_offer(NULL, FIXED(100, 200, .cpus = 1)), WSAG_ERR_NO_CAPACITY, "no room");
}

static void a_refused_offer_displaces_nobody(void)
{
    world_begin(SITE, 0);
    const char *weak = world_agree(FIXED(DAY, DAY + 100, .cpus = 4, .preemptible = true));
    CU_ASSERT_PTR_NULL(offer(2, FIXED(DAY, DAY + 100, .cpus = 3)).id);
    ASSERT_STATE(weak, "Observed");
    ASSERT_FAILS(world_offer(NULL, FIXED(DAY, DAY + 100, .cpus = 1, .preemptible = true)),
                 WSAG_ERR_NO_CAPACITY, "no room");
}

static void a_revoked_part_does_not_make_the_others_free(void)
{
    world_begin(SITE, 0);
    for (int64_t day = 0; day < 2; day++) {
        int64_t now = world_now(), later = now + DAY;
        requester_t requester =
            offer_with(2, JOB(.cpus = 4, .length = 3600, .deadline = now + 4000),
                       FIXED(later, later + 100, .cpus = 4, .preemptible = true));
        hear(&requester);
        say(&requester, WSAG_MSG_ACCEPT_ACK);
        world_run_to(now + 1800);
        world_agree(FIXED(later, later + 100, .cpus = 4));
        ASSERT_STATE(part(&requester, 1)->id, "Terminated");
        ASSERT_STATE(requester.id, "Observed");
        if (day)
            say(&requester, WSAG_MSG_REQ_TERMINATE);
        world_run_to(later + 200);
        hear(&requester);
        ASSERT_TEXT(wsag_stage_names[requester.stage], day ? "reqTerminated" : "proTerminated");
        ASSERT_MONEY(part(&requester, 0)->balance, day ? "0.20" : "0.30");
    }
}

static void an_acceptance_that_comes_too_late_is_terminated(void)
{
    world_begin(SITE, 0);
    requester_t requester = offer(2, JOB(.cpus = 1, .length = 10, .deadline = 12));
    hear(&requester);
    world_run_to(5);
    say(&requester, WSAG_MSG_ACCEPT_ACK);
    hear(&requester);
    CU_ASSERT_EQUAL(requester.stage, WSAG_STAGE_UNCONTRACTED);
    ASSERT_TEXT(requester.view.deal.reason, "its slot has passed, and no other would keep it");
    check_all_or_none(&requester);
}

static void a_commit_of_one_part_binds_all(void)
{
    world_begin(SITE, 0);
    requester_t requester = offer(2, JOB(.cpus = 1, .length = 10, .deadline = 100));
    ASSERT_OK(world_command(wsag_core_commit, &alice, part(&requester, 1)->id));
    ASSERT_STATE(requester.id, "Observed");
    world_run_to(20);
    look(&requester);
    CU_ASSERT_EQUAL(requester.view.deal.stage, WSAG_STAGE_COMPLETED);
}

static void a_running_part_that_has_had_notice_can_be_terminated(void)
{
    wsag_losses_t losses;
    world_begin(SITE, 0);
    requester_t requester =
        offer(2, JOB(.cpus = 1, .length = 100, .deadline = 101, .preemptible = true));
    hear(&requester);
    say(&requester, WSAG_MSG_ACCEPT_ACK);
    ASSERT_OK(world_maintenance(&losses, 50, 60, true));
    ASSERT_STATE(requester.id, "ObservedAndTerminating");
    ASSERT_OK(world_command(wsag_core_terminate, &alice, requester.id));
    look(&requester);
    CU_ASSERT(part(&requester, 0)->ended && part(&requester, 1)->ended);
}

CU_TestInfo tests[] = {
    TEST(a_running_part_that_has_had_notice_can_be_terminated),
    TEST(both_end_in_one_state),
    TEST(parts_that_do_not_fit_together_leave_nothing),
    TEST(a_refused_offer_displaces_nobody),
    TEST(a_revoked_part_does_not_make_the_others_free),
    TEST(an_acceptance_that_comes_too_late_is_terminated),
    TEST(a_commit_of_one_part_binds_all),
    CU_TEST_INFO_NULL,
};
