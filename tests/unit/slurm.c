/* What the Slurm adapter does beyond tests/unit/adapter.c, on a real Slurm. */
#include "tests/unit/slurm_site.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/front.h"
#include "jobs/slurm/command.h"
#include "jobs/slurm/ticket.h"

static const char *slurm_command(const char *line)
{
    char *rest = apr_pstrdup(test_pool, line), *output = "";
    wsag_slurm_command_t *command =
        wsag_command_make(slurm_options.conf, strsep(&rest, " "), test_pool);
    for (const char *word; (word = strsep(&rest, " "));)
        wsag_command_add(command, "%s", word);
    ASSERT_OK(wsag_command_run(&output, command));
    return output;
}

static const char *name_of(const job_t *job)
{
    return apr_psprintf(test_pool, "wsag-%s-%s", slurm_options.tag, job->spec.id);
}

/* One line for each time that Slurm was given the job. */
static const char *in_slurm(const job_t *job, const char *format)
{
    return slurm_command(apr_psprintf(test_pool, "squeue --noheader --states=all --name=%s -o%s",
                                      name_of(job), format));
}

static apr_time_t whole_seconds_on(int seconds)
{
    return wsag_whole_seconds(apr_time_now()) + seconds * WSAG_SECOND;
}

static wsag_error_t *book(job_t *booking, int64_t cpus, apr_time_t start, apr_time_t end)
{
    booking->spec.cpus = cpus;
    booking->spec.start = start;
    booking->spec.end = end;
    return adapter->confirm(adapter, &booking->spec, test_pool);
}

static job_t *new_reservation(void)
{
    job_t *reservation = new_job(NULL, NULL);
    reservation->spec.kind = WSAG_KIND_RESERVATION;
    reservation->spec.application = NULL;
    return reservation;
}

static bool is_held(const job_t *booking, int64_t cpus, apr_time_t start, apr_time_t end)
{
    apr_array_header_t *all;
    ASSERT_OK(wsag_cluster_reservations(&all, slurm_options.conf, test_pool));
    int named = 0, matching = 0;
    for (int i = 0; i < all->nelts; i++) {
        const wsag_slurm_reservation_t *held = &APR_ARRAY_IDX(all, i, wsag_slurm_reservation_t);
        bool its = strstr(held->name, name_of(booking));
        named += its;
        matching += its && held->cores == cpus && held->start == start && held->end == end;
    }
    return named == 1 && matching == 1;
}

static void release(const job_t *booking)
{
    ASSERT_OK(adapter->release(adapter, booking->spec.id, test_pool));
}

static void a_slot_changes_whole_or_not_at_all(void)
{
    start_site();
    const apr_time_t one = whole_seconds_on(3600), two = one + WSAG_HOUR, three = two + WSAG_HOUR;
    const apr_interval_time_t half = WSAG_HOUR / 2;
    job_t *first = new_reservation(), *second = new_reservation();
    ASSERT_OK(book(first, CLUSTER_CPUS, one + 1, two + 1));
    ASSERT_OK(book(first, CLUSTER_CPUS, one + 1, two + 1));
    ASSERT_OK(book(second, CLUSTER_CPUS, two + 1, three));
    CU_ASSERT(is_held(first, CLUSTER_CPUS, one, two) && is_held(second, CLUSTER_CPUS, two, three));

    /* Slurm itself would let an update do this. */
    ASSERT_FAILS(book(first, CLUSTER_CPUS, one, two + half), WSAG_ERR_REFUSED, "too few CPUs");
    CU_ASSERT(is_held(first, CLUSTER_CPUS, one, two));
    ASSERT_OK(book(first, CLUSTER_CPUS, one - half, two - half));
    CU_ASSERT(is_held(first, CLUSTER_CPUS, one - half, two - half));
    ASSERT_OK(book(first, CLUSTER_CPUS, one, one + WSAG_SECOND));
    CU_ASSERT(is_held(first, CLUSTER_CPUS, one, one + WSAG_SECOND));
    ASSERT_OK(book(first, 3, three, three + half));
    CU_ASSERT(is_held(first, 3, three, three + half));

    release(first);
    release(first);
    wsag_survey_t survey;
    ASSERT_OK(adapter->survey(&survey, adapter, test_pool));
    CU_ASSERT_FATAL(survey.bookings->nelts == 1 && survey.load->nelts == 0);
    ASSERT_TEXT(APR_ARRAY_IDX(survey.bookings, 0, const char *), second->spec.id);
    release(second);
}

/* As a crash between sbatch and the note of its answer leaves it, or with another number. */
static void change_number(const job_t *job, int64_t number)
{
    wsag_job_record_t record;
    wsag_ticket_t ticket;
    int jobs = ((wsag_local_t *)adapter)->runner.jobs;
    ASSERT_OK(wsag_record_open(&record, jobs, job->spec.id));
    ASSERT_OK(wsag_ticket_read(&ticket, jobs, job->spec.id));
    ticket.number = number;
    ASSERT_OK(wsag_ticket_write(&ticket, &record));
    wsag_record_close(&record);
}

static void a_lost_answer_submits_nothing_twice(void)
{
    start_site();
    job_t *blocker = new_reservation(), *job = new_job("echo", "ran", NULL);
    ASSERT_OK(book(blocker, CLUSTER_CPUS, apr_time_now(), whole_seconds_on(600)));
    CU_ASSERT(status_of(submit(job)).queued);
    restart_site();
    change_number(job, 0);
    submit(job);
    ASSERT_TEXT(in_slurm(job, "%T"), "PENDING\n");
    release(blocker);
    ASSERT_TEXT(output_of(job), "ran\n");
}

static void a_job_that_slurm_got_twice_runs_once(void)
{
    start_site();
    job_t *job = submit(new_script("echo ran; sleep 60"));
    await_output(job, "ran");
    slurm_command(apr_psprintf(test_pool,
                               "sbatch --output=/dev/null --chdir=%s/jobs/%s --job-name=%s %s "
                               "--wrap=../" WSAG_SLURM_BATCH_PROGRAM,
                               slurm_options.jobs.site, job->spec.id, name_of(job),
                               geteuid() == 0 ? "--uid=games --gid=games" : "--quiet"));
    AWAIT(strstr(in_slurm(job, "%T"), "FAILED"));
    ASSERT_END(status_of(job), WSAG_JOB_RUNNING, -1);
    ASSERT_TEXT(stream_of(job, WSAG_STREAM_OUTPUT), "ran\n");
    ASSERT_OK(adapter->cancel(adapter, job->spec.id, test_pool));
    ASSERT_END(await_end(job), WSAG_JOB_CANCELLED, 128 + SIGKILL);
}

/* Under another tag and number, Slurm's job is nothing to do with the site's. */
static void a_result_outlives_slurms_memory(void)
{
    start_site();
    job_t *blocker = new_reservation(), *job = new_script("echo ran; exit 7");
    ASSERT_OK(book(blocker, CLUSTER_CPUS, apr_time_now(), whole_seconds_on(600)));
    submit(job);
    restart_site();
    release(blocker);
    AWAIT(wsag_same(in_slurm(job, "%T"), "FAILED\n"));
    change_number(job, INT32_MAX);
    slurm_options.tag = "other";
    restart_site();
    ASSERT_END(status_of(job), WSAG_JOB_EXITED, 7);
    CU_ASSERT(usage_of(job).peak_memory > 0);
}

static void a_job_that_missed_its_slot_still_runs(void)
{
    start_site();
    job_t *job = new_job("echo", "ran", NULL);
    slurm_command("scontrol update PartitionName=main MaxNodes=0");
    ASSERT_OK(book(job, 1, apr_time_now(), whole_seconds_on(3)));
    submit(job);
    AWAIT(wsag_same(in_slurm(job, "%v"), "(null)\n"));
    slurm_command("scontrol update PartitionName=main MaxNodes=UNLIMITED");
    ASSERT_TEXT(output_of(job), "ran\n");
    release(job);
}

static void a_restarted_controller_refuses_nothing(void)
{
    start_site();
    job_t *booking = new_reservation(), *job = submit(new_script("echo up; sleep 60"));
    await_output(job, "up");
    tell_slurm("down");
    tell_slurm("up");
    wsag_error_t *err = book(booking, 1, whole_seconds_on(600), whole_seconds_on(700));
    if (err)
        ASSERT_FAILS(err, WSAG_ERR_UNAVAILABLE, "its nodes");
    slurm_command("scontrol reconfigure"); /* which has the nodes report at once */
    AWAIT(!strstr(slurm_command("scontrol show nodes"), "SlurmdStartTime=None"));
    ASSERT_OK(book(booking, 1, whole_seconds_on(600), whole_seconds_on(700)));
    release(booking);
    ASSERT_END(status_of(job), WSAG_JOB_RUNNING, -1);
    ASSERT_OK(adapter->cancel(adapter, job->spec.id, test_pool));
    await_end(job);
}

/* Comes last, since the node may take a while to return. */
static void a_failed_node_loses_its_job(void)
{
    start_site();
    job_t *job = submit(new_script("echo up; sleep 60"));
    await_output(job, "up");
    slurm_command("scontrol update NodeName=n1 State=DOWN Reason=failure");
    wsag_job_status_t status = await_end(job);
    ASSERT_END(status, WSAG_JOB_LOST, -1);
    ASSERT_CONTAINS(status.detail, "NODE_FAIL");
}

static void files_are_put_staged_and_fetched(void)
{
    start_site();
    const char *outside = test_folder();
    const char *url = apr_pstrcat(test_pool, "file://", outside, "/", NULL);
    apr_array_header_t *prefixes = apr_array_make(test_pool, 1, sizeof(const char *));
    APR_ARRAY_PUSH(prefixes, const char *) = url;
    slurm_options.jobs.stage_prefixes = prefixes;
    restart_site();
    CU_ASSERT_FATAL(chmod(outside, 0777) == 0);
    ASSERT_OK(
        wsag_file_write(apr_pstrcat(test_pool, outside, "/in", NULL), "b", 1, 0644, test_pool));

    job_t *job = new_script("cat put staged >made");
    job->application.staging = apr_array_make(test_pool, 2, sizeof(wsag_staging_t));
    APR_ARRAY_PUSH(job->application.staging, wsag_staging_t) =
        (wsag_staging_t){.file = "staged", .source = apr_pstrcat(test_pool, url, "in", NULL)};
    APR_ARRAY_PUSH(job->application.staging, wsag_staging_t) =
        (wsag_staging_t){.file = "made", .target = apr_pstrcat(test_pool, url, "out", NULL)};
    ASSERT_OK(adapter->put_file(adapter, &job->spec, "put", 0, "a", 1, false, test_pool));
    output_of(job);
    char fetched[8] = "";
    size_t size = sizeof fetched - 1;
    ASSERT_OK(adapter->get_file(fetched, &size, adapter, &job->spec, "made", 0, test_pool));
    ASSERT_TEXT(fetched, "ab");
    wsag_text_t *delivered;
    ASSERT_OK(
        wsag_file_read(&delivered, apr_pstrcat(test_pool, outside, "/out", NULL), 8, test_pool));
    ASSERT_TEXT(delivered->data, "ab");
}

static wsag_error_t *send_unchecked(wsag_order_t order)
{
    wsag_needs_t needs = {0};
    order.head.piece_size = sizeof needs;
    return wsag_launcher_exchange(((wsag_local_t *)adapter)->launcher, &order, (const char *)&needs,
                                  NULL, NULL);
}

static void the_helper_checks_what_the_front_should_have(void)
{
    start_site();
    const char *words[] = {"true"};
    wsag_order_t order = wsag_order_booking(WSAG_VERB_SUBMIT, &new_job("true", NULL)->spec);
    order.arguments = words;
    order.head.argument_count = 1;
    for (int confirming = 0; confirming <= 1; confirming++) {
        order.head.verb = confirming ? WSAG_VERB_CONFIRM : WSAG_VERB_SUBMIT;
        wsag_order_t bad = order;
        bad.fields[WSAG_FIELD_OWNER] = "root";
        bad.head.owner_is_admin = false;
        ASSERT_FAILS(send_unchecked(bad), WSAG_ERR_FORBIDDEN, "account");
        bad = order;
        bad.fields[WSAG_FIELD_ID] = "1 Users=root";
        ASSERT_FAILS(send_unchecked(bad), WSAG_ERR_INVALID, "hexadecimal");
        bad = order;
        bad.head.cpus = 0;
        ASSERT_FAILS(send_unchecked(bad), WSAG_ERR_UNSUPPORTED, "CPUs");
        bad = order;
        bad.head.end = -1;
        ASSERT_FAILS(send_unchecked(bad), WSAG_ERR_INVALID, "outside");
    }
    order.head.verb = WSAG_VERB_BIND;
    ASSERT_FAILS(send_unchecked(order), WSAG_ERR_UNSUPPORTED, "no such order");

    job_t *binding = new_reservation();
    binding->spec.kind = WSAG_KIND_BINDING;
    ASSERT_FAILS(adapter->admit(adapter, &binding->spec), WSAG_ERR_UNSUPPORTED, "no bindings");
}

CU_TestInfo tests[] = {
    TEST(a_slot_changes_whole_or_not_at_all),
    TEST(a_lost_answer_submits_nothing_twice),
    TEST(a_job_that_slurm_got_twice_runs_once),
    TEST(a_result_outlives_slurms_memory),
    TEST(a_job_that_missed_its_slot_still_runs),
    TEST(files_are_put_staged_and_fetched),
    TEST(the_helper_checks_what_the_front_should_have),
    TEST(a_restarted_controller_refuses_nothing),
    TEST(a_failed_node_loses_its_job),
    CU_TEST_INFO_NULL,
};
