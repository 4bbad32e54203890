/* Workflows on the real core and store, with the clock in the test's hand. */
#include "workflow/workflows.h"

#include "store/retention.h"
#include "tests/unit/flows.h"
#include "tests/unit/world.h"
#include "workflow/conductor.h"
#include "workflow/flow.h"

#define SITE "[capacity]\ncpus = 4\n[pending]\nholds = 2\n"
#define CONTENT "result"

static wsag_conductor_t *conductor;
static const wsag_schemas_t *schemas;
static apr_hash_t *delivered;    /* "JOB PATH" */
static const char *out_of_reach; /* the job whose files are; or NULL */
static int slow_copies;          /* each takes five seconds */

static wsag_error_t *get_file(char *buffer, size_t *size, WSAG_UNUSED wsag_adapter_t *adapter,
                              const wsag_job_spec_t *spec, const char *path, int64_t offset,
                              WSAG_UNUSED apr_pool_t *pool)
{
    CU_ASSERT_EQUAL(pretended(pretender, spec->id)->status.phase, WSAG_JOB_EXITED);
    if (wsag_same(spec->id, out_of_reach))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "its site is away");
    if (!wsag_same(path, "out"))
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "cannot read '%s'", path);
    *size = offset ? 0 : sizeof CONTENT;
    memcpy(buffer, CONTENT, *size);
    return NULL;
}

static wsag_error_t *put_file(WSAG_UNUSED wsag_adapter_t *adapter, const wsag_job_spec_t *spec,
                              const char *path, WSAG_UNUSED int64_t offset, const char *bytes,
                              WSAG_UNUSED size_t size, WSAG_UNUSED unsigned flags,
                              WSAG_UNUSED apr_pool_t *pool)
{
    CU_ASSERT_EQUAL(pretended(pretender, spec->id)->submissions, 0);
    apr_hash_set(delivered, apr_pstrcat(test_pool, spec->id, " ", path, NULL), APR_HASH_KEY_STRING,
                 apr_pstrdup(test_pool, bytes));
    if (slow_copies-- > 0)
        world_dawdle();
    return NULL;
}

static void stop_conductor(WSAG_UNUSED void *nothing)
{
    wsag_conductor_stop(conductor);
}

static void begin(int64_t cluster_cpus)
{
    world_begin(SITE, cluster_cpus);
    ASSERT_OK(wsag_schemas_load(&schemas, NULL, test_pool));
    pretender->adapter.get_file = get_file;
    pretender->adapter.put_file = put_file;
    delivered = apr_hash_make(test_pool);
    out_of_reach = NULL;
    slow_copies = 0;
    conductor = wsag_conductor_create(&core, pretender->pool);
    wsag_pool_own(wsag_pool_create(test_pool), NULL, stop_conductor);
}

static void restart_at(int64_t time)
{
    wsag_conductor_stop(conductor);
    world_restart(time, NULL);
    conductor = wsag_conductor_create(&core, pretender->pool);
}

static void settle(void)
{
    do
        wsag_core_catch_up(&core);
    while (wsag_conductor_catch_up(conductor));
}

static void run_to(int64_t time)
{
    for (settle(); world_now() < time; settle())
        world_run_to(world_now() + 1);
}

static wsag_error_t *submit(const char **id, const char *xml)
{
    const wsag_submission_t sent = {&alice, "w.xml", xml, strlen(xml), .schemas = schemas};
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    wsag_error_t *err = wsag_workflow_start(id, &core, db, &sent, test_pool);
    wsag_store_end_reading(core.store, db);
    return err;
}

static const char *start(const char *xml)
{
    const char *id;
    ASSERT_OK(submit(&id, xml));
    return id;
}

static wsag_error_t *load(wsag_flow_t **flow, const char *id)
{
    wsag_workflow_t *workflow;
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    wsag_error_t *err = wsag_workflow_find(&workflow, db, &alice, id, test_pool);
    if (!err)
        err = wsag_flow_load(flow, &core, db, workflow, test_pool);
    wsag_store_end_reading(core.store, db);
    return err;
}

static wsag_flow_t *flow_of(const char *id)
{
    wsag_flow_t *flow = NULL;
    ASSERT_OK(load(&flow, id));
    return flow;
}

static const wsag_work_t *task_of(const wsag_flow_t *flow, const char *name)
{
    const wsag_work_t *task = flow->tasks;
    while (!wsag_same(task->name, name))
        task++;
    return task;
}

static const wsag_agreement_t *job_of(const wsag_flow_t *flow, const char *name)
{
    return wsag_flow_agreement(flow, task_of(flow, name)->job);
}

static int second_of(apr_time_t time)
{
    return (int)((time - AT(0)) / WSAG_SECOND);
}

/* "a:0-10" for a task that ran then, "a=0-20" for one with that slot, and else its stage. */
static const char *story(const char *id)
{
    static const char *const stages[] = {"unplaced", "done", "failed", "skipped"};
    const wsag_flow_t *flow = flow_of(id);
    wsag_text_t *text = wsag_text_make(100, test_pool);
    WSAG_EACH_TASK (task, flow) {
        const wsag_agreement_t *job = job_of(flow, task->name);
        const wsag_agreement_t *slot = wsag_flow_agreement(flow, task->reservation);
        wsag_text_addf(text, "%s%s", text->size ? " " : "", task->name);
        if (task->stage == WSAG_WORK_DONE)
            wsag_text_addf(text, ":%d-%d", second_of(job->job_started),
                           second_of(job->job_finished));
        else if (slot)
            wsag_text_addf(text, "=%d-%d", second_of(slot->slot_start), second_of(slot->slot_end));
        else
            wsag_text_addf(text, "(%s)", stages[task->stage]);
    }
    return text->data;
}

#define ASSERT_ENDED(id, expected)                                                                 \
    CU_ASSERT(flow_of(id)->workflow.state == WSAG_WORKFLOW_##expected &&                           \
              flow_of(id)->workflow.ended)

static void lose(const char *id, const char *name)
{
    pretended_t *job = pretended(pretender, job_of(flow_of(id), name)->id);
    job->outcome = (wsag_job_status_t){WSAG_JOB_LOST, job->status.started, AT(world_now()), -1,
                                       .detail = "the power failed"};
    pretender_tick(pretender);
}

static const char *diamond(const char *attributes)
{
    return WORKFLOW(attributes, TASK("a", .cpus = 4), TASK("b", "a", 20, .cpus = 2),
                    TASK("c", "a", .cpus = 2), TASK("d", "b c", .cpus = 4));
}

static void each_slot_follows_its_inputs_and_others_cannot_get_between(void)
{
    begin(0);
    const char *id = start(diamond("Deadline='1m' Slack='2s'"));
    run_to(0);
    ASSERT_TEXT(story(id), "a=0-12 b=12-34 c=12-24 d=34-46");
    const char *rival = world_agree(JOB(.cpus = 4, .length = 30, .deadline = 500, .owner = &bob));
    run_to(50);
    ASSERT_TEXT(story(id), "a:0-10 b:12-32 c:12-22 d:34-44");
    ASSERT_ENDED(id, DONE);
    CU_ASSERT_EQUAL(world_find(rival)->job_started, AT(44));
}

static void a_task_moves_up_into_its_own_slot_when_its_inputs_are_early(void)
{
    begin(0);
    const char *id = start(WORKFLOW("Deadline='5m'", TASK("a", NULL, 30, 5, 4),
                                    TASK("b", "a", 60, 5, 4), TASK("c", "b", 60, 5, 4)));
    run_to(20);
    ASSERT_TEXT(story(id), "a:0-5 b:5-10 c:10-15");
    ASSERT_ENDED(id, DONE);
}

static void what_cannot_be_had_is_refused_before_anything_is_held(void)
{
    const char *id;
    begin(0);
    world_agree(FIXED(15, 100, .cpus = 3, .owner = &bob));
    ASSERT_FAILS(submit(&id, diamond("Deadline='2m' Slack='2s'")), WSAG_ERR_NO_CAPACITY,
                 "no room to end by 2030-01-01T00:02:00Z; with what is free, it would end at "
                 "2030-01-01T00:02:14");
    ASSERT_FAILS(submit(&id, WORKFLOW("Deadline='1h'", TASK("a"), TASK("b", "a", .cpus = 5))),
                 WSAG_ERR_NO_CAPACITY, "w.xml:3: task 'b': cpus: it needs 5, and the site has 4");
    ASSERT_FAILS(submit(&id, WORKFLOW("Deadline='1h'", TASK("a", .cpus = 5000))),
                 WSAG_ERR_NOT_COMPLIANT, "w.xml:2: task 'a': ");
    ASSERT_FAILS(load(&(wsag_flow_t *){NULL}, id), WSAG_ERR_NOT_FOUND, "no workflow");
}

static void if_one_slot_is_taken_meanwhile_none_is_kept_or_paid_for(void)
{
    begin(4);
    const char *id = start(diamond("Deadline='1m' Slack='2s'"));
    APR_ARRAY_PUSH(pretender->others, wsag_load_t) = (wsag_load_t){{"cpus", 1}, AT(40), AT(100)};
    run_to(10);
    const wsag_flow_t *flow = flow_of(id);
    ASSERT_ENDED(id, REFUSED);
    CU_ASSERT(strstr(flow->workflow.reason, "task 'd' got no slot: the cluster is busy") != NULL);
    CU_ASSERT_EQUAL(flow->holdings->nelts, 4);
    for (int i = 0; i < flow->holdings->nelts; i++) {
        const wsag_agreement_t *held =
            &APR_ARRAY_IDX(flow->holdings, i, wsag_holding_t *)->agreement;
        CU_ASSERT(!held->observed && !held->charged);
        CU_ASSERT(!pretended(pretender, held->id)->held.demand.amount);
    }
}

static void a_failure_skips_only_the_tasks_that_need_it(void)
{
    begin(0);
    const char *id = start(WORKFLOW("Deadline='5m' Slack='2s' Restarts='3'",
                                    TASK("a", NULL, 10, 3, .exit_code = 7), TASK("b", "a"),
                                    TASK("c", "b"), TASK("x", NULL, 5)));
    run_to(6);
    ASSERT_TEXT(story(id), "a(failed) b(skipped) c(skipped) x:0-5");
    ASSERT_ENDED(id, FAILED);
    ASSERT_TEXT(flow_of(id)->workflow.reason, "task 'a': its job ended with the code 7");
}

static void a_lost_task_is_run_again_only_as_often_as_allowed(void)
{
    begin(0);
    const char *id = start(diamond("Deadline='1m' Slack='2s' Restarts='1'"));
    run_to(6);
    lose(id, "a");
    run_to(6);
    ASSERT_TEXT(story(id), "a=6-18 b=18-40 c=18-30 d=40-52");
    run_to(8);
    lose(id, "a");
    run_to(8);
    ASSERT_TEXT(story(id), "a(failed) b(skipped) c(skipped) d(skipped)");
    ASSERT_ENDED(id, FAILED);
}

static void a_restart_does_not_pass_the_highest_price(void)
{
    begin(0);
    const char *id =
        start(WORKFLOW("Deadline='5m' Slack='2s' Restarts='1' MaxPrice='0.21'", TASK("a")));
    run_to(6);
    lose(id, "a");
    run_to(8);
    const wsag_work_t *task = task_of(flow_of(id), "a");
    CU_ASSERT(task->restarts == 1 && !task->job && strstr(task->detail, "above its MaxPrice"));
}

static void a_task_that_runs_out_of_time_gets_its_overtime(void)
{
    begin(0);
    const char *id = start(WORKFLOW(
        "Deadline='1m' Slack='2s'",
        TASK("a", NULL, 10, 15, .attributes = "Restarts='1' Overtime='10s'"), TASK("b", "a")));
    run_to(11);
    ASSERT_TEXT(story(id), "a=10-32 b=32-44");
    run_to(40);
    ASSERT_TEXT(story(id), "a:10-25 b:25-35");
}

static void waiting_tasks_move_when_their_slots_are_broken_or_missed(void)
{
    begin(0);
    const char *id = start(diamond("Deadline='50s' Slack='2s'"));
    run_to(11);
    ASSERT_OK(world_maintenance(&(wsag_losses_t){0}, 12, 60, true));
    run_to(11);
    ASSERT_TEXT(story(id), "a:0-10 b=60-82 c=60-72 d=82-94");
    run_to(75);
    restart_at(200);
    run_to(220);
    ASSERT_TEXT(story(id), "a:0-10 b:60-80 c:60-70 d:201-211");
    ASSERT_ENDED(id, DONE);
}

static void inputs_that_outlast_the_slack_get_a_slot_with_more(void)
{
    begin(0);
    const char *id = start(WORKFLOW("Deadline='1m' Slack='2s'", TASK("a"), TASK("b", "a")));
    slow_copies = 100;
    run_to(40);
    ASSERT_TEXT(story(id), "a:0-10 b:20-30");
    CU_ASSERT_EQUAL(task_of(flow_of(id), "b")->slack, 10 * WSAG_SECOND);
}

static void a_slot_that_comes_too_late_is_not_sought_for_ever(void)
{
    begin(4);
    pretender->dawdle = world_dawdle;
    const char *id = start(WORKFLOW("Deadline='5m' Slack='2s'", TASK("a")));
    for (int turn = 0; turn < 40; turn++) {
        wsag_core_catch_up(&core);
        wsag_conductor_catch_up(conductor);
    }
    CU_ASSERT_FATAL(flow_of(id)->holdings->nelts < 10);
    run_to(120);
    ASSERT_ENDED(id, DONE);
}

static void files_that_stay_out_of_reach_are_made_again(void)
{
    begin(0);
    const char *id =
        start(WORKFLOW("Deadline='1m' Slack='2s' Restarts='1'", TASK("a"), TASK("b", "a")));
    run_to(1);
    out_of_reach = job_of(flow_of(id), "a")->id;
    run_to(50);
    ASSERT_TEXT(story(id), "a:13-23 b:23-33");
    ASSERT_ENDED(id, DONE);
}

static void a_job_that_has_just_got_its_inputs_is_not_given_up_unseen(void)
{
    begin(0);
    const char *id = start(WORKFLOW("Deadline='1m' Slack='2s'", TASK("a"), TASK("b", "a")));
    run_to(13);
    wsag_flow_t *earlier = flow_of(id);
    wsag_agreement_t *job = (wsag_agreement_t *)job_of(earlier, "b");
    job->uncommitted = true;
    earlier->tasks[1].job = 0;
    ASSERT_FAILS(wsag_flow_save(earlier), WSAG_ERR_UNAVAILABLE, "has just got its inputs");
    run_to(22);
    ASSERT_TEXT(story(id), "a:0-10 b:12-22");
}

static wsag_error_t *purge_before(int64_t time)
{
    wsag_purge_t purge = {.what = WSAG_OLD_WORKFLOWS, .ended_before = AT(time)};
    return wsag_store_transact(core.store, wsag_store_purge, &purge);
}

static void only_its_owner_cancels_it_and_retention_then_removes_it(void)
{
    begin(0);
    const char *id = start(diamond("Deadline='1m' Slack='2s'"));
    run_to(15);
    ASSERT_FAILS(world_command(wsag_workflow_cancel, &bob, id), WSAG_ERR_NOT_FOUND, "no workflow");
    ASSERT_OK(purge_before(100));
    ASSERT_OK(world_command(wsag_workflow_cancel, &alice, id));
    run_to(15);
    ASSERT_TEXT(story(id), "a:0-10 b(skipped) c(skipped) d(skipped)");
    CU_ASSERT_EQUAL(pretender_busy_cpus(pretender), 0);
    ASSERT_OK(purge_before(15));
    ASSERT_ENDED(id, CANCELLED);
    ASSERT_OK(purge_before(16));
    ASSERT_FAILS(load(&(wsag_flow_t *){NULL}, id), WSAG_ERR_NOT_FOUND, "no workflow");
}

static void disturb(const char *id, int count)
{
    const char *name = apr_psprintf(test_pool, "t%d", (int)test_random((uint64_t)count));
    const wsag_agreement_t *job = job_of(flow_of(id), name);
    int64_t soon = world_now() + 1 + (int64_t)test_random(20);
    switch (test_random(4)) {
    case 0:
        restart_at(soon);
        break;
    case 1:
        wsag_error_clear(world_maintenance(&(wsag_losses_t){0}, soon, soon + 5, true));
        break;
    case 2:
        slow_copies = 1;
        break;
    default:
        if (job && job->job_phase == WSAG_JOB_RUNNING)
            lose(id, name);
    }
}

static void check_order(const wsag_flow_t *flow, const task_spec_t *specs)
{
    for (int i = 0; i < flow->count; i++) {
        const wsag_agreement_t *job = job_of(flow, specs[i].name);
        CU_ASSERT_EQUAL(job->job_finished - job->job_started, specs[i].runs_for * WSAG_SECOND);
        for (int j = 0; j < i; j++) {
            const char *key = apr_psprintf(test_pool, "%s t%d.in", job->id, j);
            const char *input = apr_hash_get(delivered, key, APR_HASH_KEY_STRING);
            CU_ASSERT(wsag_same(input, flow_needs(specs, i, j) ? CONTENT : NULL));
            CU_ASSERT(!input || job_of(flow, specs[j].name)->job_finished <= job->job_started);
        }
    }
}

/* Rivals alone cannot make it end later than it was reserved to; nothing keeps it from ending. */
static void run_random_workflows(int64_t cluster_cpus)
{
    enum {
        TASKS = 6
    };
    begin(cluster_cpus);
    for (int round = 0; round < 8; round++) {
        task_spec_t specs[TASKS];
        const char *id = start(
            WORKFLOW("Deadline='1h' Slack='3s' Restarts='10'", flow_random_tasks(specs, TASKS, 4)));
        bool calm = round < 3;
        apr_time_t promised = 0;
        if (!calm && !test_random(2))
            restart_at(world_now());
        settle();
        const wsag_flow_t *flow = flow_of(id);
        WSAG_EACH_TASK (task, flow)
            promised = WSAG_MAX(promised, wsag_flow_agreement(flow, task->reservation)->slot_end);
        for (int turn = 0; turn < 200 && !flow_of(id)->workflow.ended; turn++) {
            if (turn < 5)
                world_agree(JOB(.cpus = 1 + test_random(4), .length = 1 + test_random(9),
                                .deadline = world_now() + 3000, .owner = &bob));
            if (!calm && turn < 8)
                disturb(id, TASKS);
            run_to(world_now() + 3);
        }
        flow = flow_of(id);
        CU_ASSERT_FATAL(flow->workflow.state == WSAG_WORKFLOW_DONE && flow->workflow.ended);
        CU_ASSERT(!calm || flow->workflow.ended <= promised);
        check_order(flow, specs);
    }
}

static void random_workflows_survive_rivals_and_faults(void)
{
    run_random_workflows(0);
}

static void they_do_so_where_each_slot_must_be_confirmed(void)
{
    run_random_workflows(4);
}

CU_TestInfo tests[] = {
    TEST(each_slot_follows_its_inputs_and_others_cannot_get_between),
    TEST(a_task_moves_up_into_its_own_slot_when_its_inputs_are_early),
    TEST(what_cannot_be_had_is_refused_before_anything_is_held),
    TEST(if_one_slot_is_taken_meanwhile_none_is_kept_or_paid_for),
    TEST(a_failure_skips_only_the_tasks_that_need_it),
    TEST(a_lost_task_is_run_again_only_as_often_as_allowed),
    TEST(a_restart_does_not_pass_the_highest_price),
    TEST(a_task_that_runs_out_of_time_gets_its_overtime),
    TEST(waiting_tasks_move_when_their_slots_are_broken_or_missed),
    TEST(inputs_that_outlast_the_slack_get_a_slot_with_more),
    TEST(a_slot_that_comes_too_late_is_not_sought_for_ever),
    TEST(files_that_stay_out_of_reach_are_made_again),
    TEST(a_job_that_has_just_got_its_inputs_is_not_given_up_unseen),
    TEST(only_its_owner_cancels_it_and_retention_then_removes_it),
    TEST(random_workflows_survive_rivals_and_faults),
    TEST(they_do_so_where_each_slot_must_be_confirmed),
    CU_TEST_INFO_NULL,
};
