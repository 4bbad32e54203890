/* Local jobs' files: pieces put and got, sandboxes, staging by file: URLs, and old folders. */
#include "tests/unit/local_site.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define KIBIBYTE INT64_C(1024)

static wsag_error_t *put_at(const job_t *job, const char *path, int64_t offset, const char *text)
{
    return adapter->put_file(adapter, &job->spec, path, offset, text, strlen(text), 0, test_pool);
}

static wsag_error_t *try_get(const char **text, const job_t *job, const char *path, int64_t offset)
{
    size_t size = 1000;
    char *buffer = apr_pcalloc(test_pool, size + 1);
    *text = buffer;
    WSAG_TRY(adapter->get_file(buffer, &size, adapter, &job->spec, path, offset, test_pool));
    CU_ASSERT_EQUAL(size, strlen(buffer));
    return NULL;
}

static const char *get(const job_t *job, const char *path)
{
    const char *text;
    ASSERT_OK(try_get(&text, job, path, 0));
    return text;
}

#define ASSERT_GET_FAILS(job, path, code, words)                                                   \
    ASSERT_FAILS(try_get(&(const char *){NULL}, job, path, 0), code, words)

static const char *filler(int64_t size)
{
    return memset(apr_pcalloc(test_pool, (size_t)size + 1), 'x', (size_t)size);
}

static const char *content_of(const char *path)
{
    wsag_text_t *text;
    ASSERT_OK(wsag_file_read(&text, path, 10000, test_pool));
    return text->data;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void files_go_in_before_a_job_and_come_out_after(void)
{
    static const char script[] = "#!/bin/sh\ncat 'in put/a' >out; echo more >>'in put/a'\n";
    start_site();
    job_t *job = new_job("./run", NULL);
    ASSERT_GET_FAILS(job, "out", WSAG_ERR_NOT_FOUND, "no files");
    ASSERT_OK(put_at(job, "in put/a", 0, "a longer text that is replaced"));
    ASSERT_OK(put_at(job, "in put/a", 0, "one "));
    ASSERT_OK(put_at(job, "in put//./a", 4, "two"));
    ASSERT_OK(put_at(job, "in put/a", 4, "two"));
    ASSERT_FAILS(put_at(job, "in put/a", 8, "x"), WSAG_ERR_INVALID, "would leave a gap");
    ASSERT_OK(adapter->put_file(adapter, &job->spec, "run", 0, script, strlen(script),
                                WSAG_PUT_EXECUTABLE, test_pool));
    ASSERT_END(status_of(job), WSAG_JOB_WAITING, -1);
    output_of(job);
    restart_site();
    ASSERT_TEXT(get(job, "out"), "one two");
    const char *rest;
    ASSERT_OK(try_get(&rest, job, "in put/a", 4));
    ASSERT_TEXT(rest, "twomore\n");
    ASSERT_OK(try_get(&rest, job, "out", 100));
    ASSERT_TEXT(rest, "");
    ASSERT_GET_FAILS(job, "absent", WSAG_ERR_NOT_FOUND, "cannot read 'absent'");
}

static void no_path_leads_out_of_the_workspace(void)
{
    static const char *const typed[] = {"",          ".",         "a/",         "..",
                                        "../record", "a/../../x", "/etc/passwd"};
    start_site();
    const char *outside = public_folder(), *secret = put_file(outside, "secret", "secret");
    CU_ASSERT_FATAL(chmod(outside, 0777) == 0 && chmod(secret, 0666) == 0);
    job_t *job =
        new_script(apr_psprintf(test_pool,
                                "ln -s %s file; ln -s %s folder; ln -s .. up; mkfifo fifo; "
                                "mkdir d; echo in >d/f; ln -s d/f inner; :>mine; chmod 0 mine",
                                secret, outside));
    output_of(job);
    for (size_t i = 0; i < WSAG_COUNT(typed); i++) {
        ASSERT_FAILS(put_at(job, typed[i], 0, "x"), WSAG_ERR_INVALID, "name a file");
        ASSERT_GET_FAILS(job, typed[i], WSAG_ERR_INVALID, "name a file");
    }
    ASSERT_GET_FAILS(job, "file", WSAG_ERR_FORBIDDEN, "leads out");
    ASSERT_GET_FAILS(job, "folder/secret", WSAG_ERR_FORBIDDEN, "leads out");
    ASSERT_GET_FAILS(job, "up/record", WSAG_ERR_FORBIDDEN, "leads out");
    ASSERT_GET_FAILS(job, "mine", WSAG_ERR_FORBIDDEN, "Permission denied");
    ASSERT_GET_FAILS(job, "fifo", WSAG_ERR_INVALID, "not an ordinary file");
    ASSERT_GET_FAILS(job, "d", WSAG_ERR_INVALID, "not an ordinary file");
    ASSERT_TEXT(get(job, "inner"), "in\n");
    ASSERT_FAILS(put_at(job, "folder/new/x", 0, "x"), WSAG_ERR_FORBIDDEN, "leads out");
    ASSERT_FAILS(put_at(job, "file", 1, "x"), WSAG_ERR_INVALID, "not an ordinary file");
    ASSERT_FAILS(put_at(job, "d/f/x", 0, "x"), WSAG_ERR_INVALID, "Not a directory");
    ASSERT_OK(put_at(job, "file", 0, "replaces the link"));
    ASSERT_TEXT(content_of(secret), "secret");
    CU_ASSERT_FALSE(exists(apr_pstrcat(test_pool, outside, "/new", NULL)));
}

static void files_stay_within_the_storage(void)
{
    start_site();
    job_t *job = new_script("mkdir hidden; mv a hidden; chmod 0 hidden");
    job->spec.storage = 128 * KIBIBYTE;
    ASSERT_OK(put_at(job, "a", 0, filler(128 * KIBIBYTE)));
    ASSERT_FAILS(put_at(job, "a", 128 * KIBIBYTE, "x"), WSAG_ERR_LIMIT, "storage of 128K");
    ASSERT_FAILS(put_at(job, "empty", 0, ""), WSAG_ERR_LIMIT, "does not fit");
    ASSERT_OK(put_at(job, "a", 0, filler(64 * KIBIBYTE)));
    output_of(job);
    ASSERT_FAILS(put_at(job, "b", 0, filler(80 * KIBIBYTE)), WSAG_ERR_LIMIT, "does not fit");
    chmod(path_in(job, "work/hidden"), 0700);

    job = new_job("true", NULL);
    ASSERT_FAILS(put_at(job, "a", 0, filler(TEST_DEFAULT_STORAGE + 1)), WSAG_ERR_LIMIT, "of 4M");
    ASSERT_OK(put_at(job, "a", 0, filler(TEST_DEFAULT_STORAGE)));
}

static job_t *new_sandbox(int64_t number)
{
    job_t *sandbox = new_job("true", NULL);
    sandbox->spec.kind = WSAG_KIND_SANDBOX;
    sandbox->spec.application = NULL;
    sandbox->spec.sandbox = sandbox->spec.id;
    sandbox->spec.sandbox_number = number;
    return sandbox;
}

static job_t *inside(const job_t *sandbox, const char *script)
{
    job_t *job = new_script(script);
    job->spec.sandbox = sandbox->spec.id;
    job->spec.sandbox_number = sandbox->spec.sandbox_number;
    job->spec.storage = job->spec.sandbox_storage = sandbox->spec.storage;
    return job;
}

static wsag_error_t *release(const job_t *agreement)
{
    return adapter->release(adapter, agreement->spec.id, test_pool);
}

static void a_sandbox_is_shared_until_it_is_released(void)
{
    start_site();
    job_t *sandbox = new_sandbox(2), *other = new_sandbox(3);
    ASSERT_OK(put_at(sandbox, "data", 0, "uploaded "));
    output_of(inside(sandbox, "echo first >>data; ln -s .. up; chmod 0 ."));
    ASSERT_TEXT(output_of(inside(other, "ls")), "");
    job_t *running = inside(sandbox, "cat data; sleep 60");
    await_output(submit(running), "uploaded first");
    restart_site();
    ASSERT_END(status_of(running), WSAG_JOB_RUNNING, -1);
    ASSERT_FAILS(release(sandbox), WSAG_ERR_UNAVAILABLE, "still runs");
    ASSERT_TEXT(get(running, "data"), "uploaded first\n");
    cancel_and_await(running);

    /* A tree that is too deep to measure is an overrun, but no reason to remove files. */
    job_t *deep =
        inside(sandbox, "mkdir -p $(printf 'd/%.0s' $(seq 500)); chmod 0 d/d .; sleep 60");
    ASSERT_END(await_end(submit(deep)), WSAG_JOB_OVERRAN, 137);
    ASSERT_OK(put_at(sandbox, "data", 0, ""));
    CU_ASSERT(exists(path_in(sandbox, "shared/d")));

    ASSERT_OK(release(sandbox));
    ASSERT_OK(release(sandbox));
    CU_ASSERT_FALSE(exists(path_in(sandbox, "shared")));
    ASSERT_FAILS(put_at(sandbox, "late", 0, "x"), WSAG_ERR_NOT_FOUND, "has been removed");
    ASSERT_FAILS(adapter->submit(adapter, &inside(sandbox, "true")->spec, test_pool),
                 WSAG_ERR_NOT_FOUND, "has been removed");
    ASSERT_CONTAINS(stream_of(running, WSAG_STREAM_OUTPUT), "uploaded");

    job_t *alone = new_script("echo kept >file");
    output_of(alone);
    ASSERT_OK(release(alone));
    ASSERT_TEXT(get(alone, "file"), "kept\n");
}

static void a_sandbox_has_an_account_of_its_own(void)
{
    if (!need_root())
        return;
    make_site();
    name_account("alice", "nobody");
    restart_site();
    for (int number = 1; number <= 2; number++) {
        job_t *sandbox = new_sandbox(number);
        int uid = DAEMON_ID - number;
        ASSERT_OK(put_at(sandbox, "a/b", 0, ""));
        ASSERT_TEXT(output_of(inside(sandbox, "echo $(id -u) $(stat -c %u:%g a a/b)")),
                    apr_psprintf(test_pool, "%d %d:%d %d:%d\n", uid, uid, uid, uid, uid));
    }
    ASSERT_FAILS(put_at(new_sandbox(0), "a", 0, ""), WSAG_ERR_INVALID, "no uid");
    ASSERT_FAILS(put_at(new_sandbox(FIRST_UID - 1), "a", 0, ""), WSAG_ERR_INVALID, "no uid");
}

static void a_sandboxs_storage_holds_its_jobs_and_can_grow(void)
{
    start_site();
    job_t *sandbox = new_sandbox(1);
    sandbox->spec.storage = 100 * KIBIBYTE;
    job_t *job = inside(sandbox, "echo started; " WAIT_TO_GO "head -c 200K /dev/zero >a");
    await_output(submit(job), "started");
    sandbox->spec.storage = 300 * KIBIBYTE;
    ASSERT_OK(adapter->share(adapter, &sandbox->spec, test_pool));
    let_go(job);
    ASSERT_END(await_end(job), WSAG_JOB_EXITED, 0);
    wsag_job_status_t status = await_end(submit(inside(sandbox, "cp a b; sleep 60")));
    ASSERT_END(status, WSAG_JOB_OVERRAN, 137);
    ASSERT_CONTAINS(status.detail, "storage of 300K");
}

static job_t *staging(job_t *job, wsag_staging_t one)
{
    if (!job->application.staging)
        job->application.staging = apr_array_make(test_pool, 2, sizeof one);
    APR_ARRAY_PUSH(job->application.staging, wsag_staging_t) = one;
    return job;
}

static const char *depot;

static const char *in_depot(const char *name)
{
    return apr_pstrcat(test_pool, depot, "/", name, NULL);
}

static const char *url(const char *name)
{
    return apr_pstrcat(test_pool, "file://", in_depot(name), NULL);
}

static void start_site_with_depot(void)
{
    depot = public_folder();
    CU_ASSERT_FATAL(chmod(depot, 0777) == 0);
    make_site();
    apr_array_header_t *prefixes = apr_array_make(test_pool, 1, sizeof(const char *));
    APR_ARRAY_PUSH(prefixes, const char *) = url("");
    APR_ARRAY_PUSH(prefixes, const char *) = "http://127.0.0.1:1/data";
    site_options.stage_prefixes = prefixes;
    restart_site();
}

static void creation_flags_and_deletion_are_obeyed(void)
{
    static const struct {
        wsag_creation_t creation;
        const char *seen, *sent;
        int exit_code;
    } cases[] = {{WSAG_OVERWRITE, "new", "result", 0},
                 {WSAG_APPEND, "oldnew", "earlierresult", 0},
                 {WSAG_DONT_OVERWRITE, "old", "earlier", 126}};
    start_site_with_depot();
    put_file(depot, "so urce", "new");
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        CU_ASSERT_FATAL(chmod(put_file(depot, "target", "earlier"), 0666) == 0);
        job_t *job = new_script("cat in/put; printf result >out");
        job->application.working_directory = "/job/here";
        staging(job, (wsag_staging_t){"in/put", url("so%20urce"), NULL, cases[i].creation, true});
        staging(job, (wsag_staging_t){"out", NULL, url("target"), cases[i].creation, true});
        ASSERT_OK(put_at(job, "here/in/put", 0, "old"));
        ASSERT_END(await_end(submit(job)), WSAG_JOB_EXITED, cases[i].exit_code);
        ASSERT_TEXT(stream_of(job, WSAG_STREAM_OUTPUT), cases[i].seen);
        ASSERT_TEXT(content_of(in_depot("target")), cases[i].sent);
        CU_ASSERT_FALSE(exists(path_in(job, "work/here/in/put")));
        CU_ASSERT_EQUAL(exists(path_in(job, "work/here/out")), cases[i].exit_code != 0);
    }
    job_t *job = staging(new_script("cat a; sleep 60"),
                         (wsag_staging_t){"a", url("so%20urce"), .delete_on_termination = true});
    await_output(submit(job), "new");
    cancel_and_await(job);
    CU_ASSERT_FALSE(exists(path_in(job, "work/a")));
}

static void assert_staging_fails(const char *script, wsag_staging_t one, int code,
                                 const char *words)
{
    job_t *job = staging(new_script(script), one);
    wsag_job_status_t status = await_end(submit(job));
    ASSERT_END(status, WSAG_JOB_EXITED, code);
    ASSERT_CONTAINS(status.detail, words);
    ASSERT_CONTAINS(stream_of(job, WSAG_STREAM_ERROR), words);
    ASSERT_TEXT(stream_of(job, WSAG_STREAM_OUTPUT), "");
}

static void staging_has_the_jobs_identity_and_its_failures_are_the_owners(void)
{
    start_site_with_depot();
    const char *key = put_file(site_options.site, "server.key", "secret");
    CU_ASSERT_FATAL(symlink(key, in_depot("link")) == 0);
    CU_ASSERT_FATAL(chmod(put_file(depot, "private", "x"), 0) == 0);
    put_file(depot, "large", filler(TEST_DEFAULT_STORAGE + 1));
    assert_staging_fails("echo ran", (wsag_staging_t){"a", .source = url("absent")}, 126,
                         "No such");
    assert_staging_fails("cat a", (wsag_staging_t){"a", .source = url("link")}, 126, "No such");
    assert_staging_fails("cat a", (wsag_staging_t){"a", .source = url("private")}, 126, "denied");
    assert_staging_fails("cat a", (wsag_staging_t){"a", .source = url("")}, 126, "not an ordinary");
    assert_staging_fails("ls", (wsag_staging_t){"a", .source = url("large")}, 126, "does not fit");
    wsag_staging_t out = {"a", .target = url("result")};
    assert_staging_fails("exit 3", out, 3, "cannot stage 'a' out to file://");
    assert_staging_fails("ln -s /etc/passwd a", out, 126, "leads out of the workspace");
    assert_staging_fails("mkfifo a", out, 126, "not an ordinary file");
    CU_ASSERT_FALSE(exists(in_depot("result")));

    job_t *job = new_script(apr_psprintf(test_pool, "test ! -e %s && head -c 4 a", depot));
    staging(job, (wsag_staging_t){"a", .source = "FILE:/etc/passwd", .target = out.target});
    ASSERT_TEXT(output_of(job), "root");
    struct stat file;
    CU_ASSERT(stat(in_depot("result"), &file) == 0 &&
              file.st_uid == (geteuid() ? geteuid() : FIRST_UID + 2));
}

static wsag_error_t *admit(wsag_staging_t one)
{
    return adapter->admit(adapter, &staging(new_job("true", NULL), one)->spec);
}

static void staging_that_the_site_does_not_allow_is_refused_at_once(void)
{
    start_site_with_depot();
    const char *const forbidden[] = {
        "http://127.0.0.1:1/database",
        "http://127.0.0.1:1/data/../x",
        "https://127.0.0.1:1/data/x",
        "ftp://127.0.0.1:1/data/x",
        url("%2e%2e/x"),
        apr_pstrcat(test_pool, "file://", site_options.site, NULL),
    };
    for (size_t i = 0; i < WSAG_COUNT(forbidden); i++) {
        ASSERT_FAILS(admit((wsag_staging_t){"a", .source = forbidden[i]}), WSAG_ERR_FORBIDDEN,
                     "from");
        ASSERT_FAILS(admit((wsag_staging_t){"a", .target = forbidden[i]}), WSAG_ERR_FORBIDDEN,
                     "to");
    }
    ASSERT_OK(admit((wsag_staging_t){"a", .source = "HTTP://127.0.0.1:1/data/X"}));
    ASSERT_FAILS(admit((wsag_staging_t){"a", .target = "file:///etc/x"}), WSAG_ERR_FORBIDDEN, "to");
    ASSERT_FAILS(admit((wsag_staging_t){"a", .source = "gsiftp://127.0.0.1:1/a"}),
                 WSAG_ERR_UNSUPPORTED, "use file:///");
    ASSERT_FAILS(
        admit((wsag_staging_t){"a", NULL, "http://127.0.0.1:1/data/x", WSAG_APPEND, false}),
        WSAG_ERR_UNSUPPORTED, "append");
    ASSERT_FAILS(admit((wsag_staging_t){"../a", .source = url("x")}), WSAG_ERR_INVALID, "'..'");
    job_t *job = staging(new_job("true", NULL), (wsag_staging_t){"a", .source = url("x")});
    job->application.working_directory = "/tmp";
    ASSERT_FAILS(adapter->admit(adapter, &job->spec), WSAG_ERR_INVALID, "working directory");

    APR_ARRAY_IDX(site_options.stage_prefixes, 0, const char *) = forbidden[5];
    ASSERT_FAILS(open_site(), WSAG_ERR_INVALID, "part of the site");
    APR_ARRAY_IDX(site_options.stage_prefixes, 0, const char *) = "/srv/data";
    ASSERT_FAILS(open_site(), WSAG_ERR_INVALID, "begins with none of");
}

static void old_folders_go_and_their_jobs_never_start_again(void)
{
    start_site();
    job_t *ended = new_script("mkdir -p a/b; chmod 0 a; echo ran");
    job_t *cancelled = new_job("echo", "ran", NULL), *lapsed = new_job("true", NULL);
    job_t *booked = new_job("cat", "data", NULL), *sandbox = new_sandbox(1);
    job_t *running = submit(new_job("sleep", "60", NULL));
    booked->spec.end = apr_time_now() + WSAG_HOUR;
    ASSERT_OK(put_at(booked, "data", 0, "kept"));
    ASSERT_OK(put_at(sandbox, "data", 0, "kept"));
    ASSERT_OK(put_at(lapsed, "data", 0, "dropped"));
    ASSERT_OK(adapter->cancel(adapter, cancelled->spec.id, test_pool));
    output_of(ended);
    apr_time_t finished = status_of(ended).finished;
    site_options.keep = WSAG_SECOND / 10;
    restart_site();
    AWAIT(!exists(path_in(ended, "")) && !exists(path_in(cancelled, "")) &&
          !exists(path_in(lapsed, "")));

    site_options.keep = 0;
    restart_site();
    CU_ASSERT_EQUAL(await_end(submit(ended)).finished, finished);
    ASSERT_END(await_end(submit(cancelled)), WSAG_JOB_CANCELLED, -1);
    ASSERT_GET_FAILS(ended, "a", WSAG_ERR_NOT_FOUND, "has been removed");
    ASSERT_OK(adapter->cancel(adapter, ended->spec.id, test_pool));
    ASSERT_END(status_of(ended), WSAG_JOB_EXITED, 0);
    ASSERT_TEXT(stream_of(ended, WSAG_STREAM_OUTPUT), "");
    ASSERT_TEXT(output_of(booked), "kept");
    ASSERT_TEXT(get(sandbox, "data"), "kept");
    ASSERT_END(status_of(running), WSAG_JOB_RUNNING, -1);
    cancel_and_await(running);
}

CU_TestInfo tests[] = {
    TEST(files_go_in_before_a_job_and_come_out_after),
    TEST(no_path_leads_out_of_the_workspace),
    TEST(files_stay_within_the_storage),
    TEST(a_sandbox_is_shared_until_it_is_released),
    TEST(a_sandbox_has_an_account_of_its_own),
    TEST(a_sandboxs_storage_holds_its_jobs_and_can_grow),
    TEST(creation_flags_and_deletion_are_obeyed),
    TEST(staging_has_the_jobs_identity_and_its_failures_are_the_owners),
    TEST(staging_that_the_site_does_not_allow_is_refused_at_once),
    TEST(old_folders_go_and_their_jobs_never_start_again),
    CU_TEST_INFO_NULL,
};
