/* The parts of the Slurm adapter that need no Slurm. */
#include "tests/unit/harness.h"

#include <stdlib.h>

#include "base/file.h"
#include "jobs/slurm/load.h"
#include "jobs/slurm/verdict.h"

enum {
    NODES = 4,
    CORES = 8, /* of each */
    SECONDS = 40,
};

static wsag_partition_t partition_of(const char *names)
{
    static const int64_t cores = CORES;
    wsag_partition_t partition = {.threads = 2, .nodes = apr_hash_make(test_pool)};
    char *rest = apr_pstrdup(test_pool, names);
    for (const char *name; (name = strsep(&rest, " ")); partition.cores_in_service += CORES)
        apr_hash_set(partition.nodes, name, APR_HASH_KEY_STRING, &cores);
    return partition;
}

static void lists_of_nodes_are_read(void)
{
    static const struct {
        const char *list;
        int nodes;
    } cases[] = {{"a", 1},
                 {"(null)", 0},
                 {"", 0},
                 {"n[08-10]", 3},
                 {"n[8-10]", 1},
                 {"a,n[08,10],b", 3},
                 {"r[1-2]x[1-2]", 2},
                 {"n[09],r[1,2]x2", 3},
                 {"n[08-9223372036854775807]", 3},
                 {"n[08", 0}};
    wsag_partition_t partition = partition_of("a n08 n09 n10 r1x2 r2x2");
    for (size_t i = 0; i < WSAG_COUNT(cases); i++)
        CU_ASSERT_EQUAL(wsag_partition_cores_on(&partition, cases[i].list), cases[i].nodes * CORES);
}

static void numbers_out_of_range_do_not_wrap(void)
{
    static const char sinfo[] =
        "#!/bin/sh\necho 'n|all*|8|4294967296|4294967296|9223372036854775807|"
        "9223372036854775807-614739456000000000:00:00|up|idle|'";
    const char *folder = test_folder(), *path = apr_pstrdup(test_pool, getenv("PATH"));
    wsag_partition_t partition;
    ASSERT_OK(wsag_file_write(apr_pstrcat(test_pool, folder, "/sinfo", NULL), sinfo, strlen(sinfo),
                              0700, test_pool));
    setenv("PATH", folder, true);
    wsag_error_t *err = wsag_cluster_partition(&partition, NULL, NULL, test_pool);
    setenv("PATH", path, true);
    ASSERT_OK(err);
    CU_ASSERT_EQUAL(partition.cores, INT64_C(65535) * 65535);
    CU_ASSERT_EQUAL(partition.memory_per_core, 1024 * 1024);
    CU_ASSERT_EQUAL(partition.longest_job, 65535 * WSAG_DAY + UINT32_MAX * WSAG_SECOND);
}

static apr_time_t at(int64_t second)
{
    return WSAG_DAY + second * WSAG_SECOND;
}

/* Node 0 is not in the partition. Returns the cores that it takes there. */
static int64_t add_random_use(wsag_snapshot_t *snapshot, int64_t *start, int64_t *end)
{
    int64_t node = (int64_t)test_random(NODES + 1), cores = 1 + (int64_t)test_random(CORES);
    const char *nodes = apr_psprintf(test_pool, "n%d", (int)node);
    *start = (int64_t)test_random(SECONDS / 2);
    *end = *start + 1 + (int64_t)test_random(SECONDS / 2);
    if (test_random(2)) {
        *start = 0;
        APR_ARRAY_PUSH(snapshot->jobs, wsag_slurm_job_t) =
            (wsag_slurm_job_t){.name = "wsag-a-1", /* but not under an account of the site's */
                               .uid = 1,
                               .stage = WSAG_SLURM_ACTIVE,
                               .end = at(*end - 1),
                               .threads = 2 * cores - (int64_t)test_random(2),
                               .nodes = nodes};
        return node ? cores : 0;
    }
    bool own = test_random(3) == 0;
    APR_ARRAY_PUSH(snapshot->reservations, wsag_slurm_reservation_t) =
        (wsag_slurm_reservation_t){.name = own ? "wsag-a-1-1" : "wsag-ab-1-1",
                                   .start = at(*start),
                                   .end = at(*end),
                                   .cores = cores,
                                   .nodes = nodes};
    return node && !own ? cores : 0;
}

static void the_load_leaves_what_slurm_has_free(void)
{
    wsag_runner_t runner = {.accounts.named =
                                apr_array_make(test_pool, 0, sizeof(wsag_unix_account_t))};
    for (int round = 0; round < 300; round++) {
        int64_t sold = 1 + (int64_t)test_random(INT64_C(2) * NODES * CORES), used[SECONDS] = {0};
        apr_array_header_t *capacity = apr_array_make(test_pool, 1, sizeof(wsag_demand_t));
        wsag_demand_add(capacity, WSAG_RESOURCE_CPUS, sold);
        wsag_slurm_site_t site = {&runner, {.capacity = capacity}, "wsag-a-"};
        wsag_snapshot_t snapshot = {{.partition = partition_of("n1 n2 n3 n4")},
                                    apr_array_make(test_pool, 0, sizeof(wsag_slurm_reservation_t)),
                                    apr_array_make(test_pool, 0, sizeof(wsag_slurm_job_t)),
                                    at(0)};
        for (uint64_t count = test_random(14); count > 0; count--) {
            int64_t start, end, cores = add_random_use(&snapshot, &start, &end);
            while (start < end)
                used[start++] += cores;
        }
        wsag_survey_t survey;
        wsag_snapshot_survey(&survey, &snapshot, &site, test_pool);
        CU_ASSERT_EQUAL(survey.jobs->nelts, 0);
        for (int second = 0; second < SECONDS; second++) {
            int64_t left = sold, vacant = WSAG_MAX((int64_t)NODES * CORES - used[second], 0);
            for (int i = 0; i < survey.load->nelts; i++) {
                const wsag_load_t *load = &APR_ARRAY_IDX(survey.load, i, wsag_load_t);
                if (load->start <= at(second) && at(second) < load->end)
                    left -= load->demand.amount;
            }
            CU_ASSERT_EQUAL(left, WSAG_MIN(sold, vacant));
        }
    }
}

static void a_job_on_a_draining_node_keeps_its_cores(void)
{
    wsag_runner_t runner = {.accounts.named =
                                apr_array_make(test_pool, 0, sizeof(wsag_unix_account_t))};
    wsag_slurm_site_t site = {&runner, .prefix = "wsag-a-"};
    wsag_snapshot_t snapshot = {{.partition = partition_of("n1")},
                                apr_array_make(test_pool, 0, sizeof(wsag_slurm_reservation_t)),
                                apr_array_make(test_pool, 0, sizeof(wsag_slurm_job_t)),
                                at(0)};
    for (int i = 0; i < 2; i++)
        APR_ARRAY_PUSH(snapshot.jobs, wsag_slurm_job_t) =
            (wsag_slurm_job_t){.name = "wsag-a-1",
                               .stage = WSAG_SLURM_ACTIVE,
                               .end = at(600),
                               .threads = 6,
                               .nodes = i ? "n1" : "draining"};
    CU_ASSERT_EQUAL(wsag_snapshot_free(&snapshot, &site, 0, NULL, at(0), at(30), test_pool),
                    CORES + 3);
    CU_ASSERT_EQUAL(wsag_snapshot_free(&snapshot, &site, 0, NULL, at(60), at(90), test_pool),
                    CORES);
    CU_ASSERT_EQUAL(wsag_snapshot_free(&snapshot, &site, 0, "2", at(0), at(30), test_pool), CORES);
}

static int64_t wild(void)
{
    const int64_t values[] = {0, -1, 5, INT64_MIN, INT64_MAX, at((int64_t)test_random(1000))};
    return values[test_random(WSAG_COUNT(values))];
}

static void no_report_costs_the_provider_anything(void)
{
    static const char *const states[] = {"COMPLETED", "FAILED",   "CANCELLED",
                                         "TIMEOUT",   "DEADLINE", "OUT_OF_MEMORY"};
    for (int round = 0; round < 3000; round++) {
        wsag_slurm_job_t job = {.state = states[test_random(WSAG_COUNT(states))],
                                .stage = WSAG_SLURM_ENDED,
                                .start = at(1),
                                .end = at(1 + (int64_t)test_random(100)),
                                .nodes = "n1"};
        wsag_evidence_t evidence = {
            .ticket = {.asked = at(0), .number = 1, .wall_time = 20 * WSAG_SECOND},
            .job = &job,
            .report = {(int32_t)test_random(8), (int32_t)wild(), wild(), wild(), {wild(), wild()}},
            .start_margin = 4 * WSAG_SECOND,
            .now = at(500)};
        memset(evidence.report.detail, '%', sizeof evidence.report.detail);
        wsag_job_outcome_t outcome = {0};
        wsag_verdict(&outcome, &evidence);
        CU_ASSERT(outcome.phase == WSAG_JOB_EXITED || outcome.phase == WSAG_JOB_OVERRAN);
        CU_ASSERT(outcome.exit_code >= 0 && outcome.exit_code <= 255);
        CU_ASSERT(outcome.started <= at(6) && outcome.started <= outcome.finished);
        CU_ASSERT(outcome.finished <= job.end + WSAG_SECOND && outcome.finished <= at(27));
        CU_ASSERT(outcome.usage.cpu_time >= 0 && outcome.usage.peak_memory >= 0);
    }
}

static void a_job_is_lost_only_if_slurm_took_it(void)
{
    wsag_evidence_t evidence = {.ticket.asked = at(0), .now = at(9)};
    wsag_job_outcome_t outcome = {0};
    wsag_verdict(&outcome, &evidence);
    CU_ASSERT_EQUAL(outcome.phase, WSAG_JOB_WAITING);
    evidence.ticket.number = 1;
    wsag_verdict(&outcome, &evidence);
    CU_ASSERT_EQUAL(outcome.phase, WSAG_JOB_LOST);
}

CU_TestInfo tests[] = {
    TEST(lists_of_nodes_are_read),
    TEST(numbers_out_of_range_do_not_wrap),
    TEST(the_load_leaves_what_slurm_has_free),
    TEST(a_job_on_a_draining_node_keeps_its_cores),
    TEST(no_report_costs_the_provider_anything),
    TEST(a_job_is_lost_only_if_slurm_took_it),
    CU_TEST_INFO_NULL,
};
