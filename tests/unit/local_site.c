#include "tests/unit/local_site.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "jobs/record.h"

wsag_local_options_t site_options;
static apr_pool_t *adapter_pool;

void close_site(void)
{
    if (adapter_pool)
        apr_pool_destroy(adapter_pool);
    adapter_pool = NULL;
}

static void close_after_test(WSAG_UNUSED void *object)
{
    close_site();
}

void make_site(void)
{
    site_options = (wsag_local_options_t){.site = test_folder(),
                                          .daemon_uid = DAEMON_ID,
                                          .daemon_gid = DAEMON_ID,
                                          .first_uid = FIRST_UID,
                                          .output_limit = TEST_OUTPUT_LIMIT,
                                          .default_storage = TEST_DEFAULT_STORAGE,
                                          .cgroups = true};
    wsag_pool_own(test_pool, NULL, close_after_test);
}

wsag_error_t *open_site(void)
{
    close_site();
    adapter_pool = wsag_pool_create(NULL);
    wsag_adapter_t *opened;
    WSAG_TRY(wsag_local_adapter_open(&opened, &site_options, adapter_pool));
    use_adapter(opened);
    return NULL;
}

void start_site(void)
{
    make_site();
    restart_site();
}

void restart_site(void)
{
    ASSERT_OK(open_site());
}

const char *public_folder(void)
{
    const char *folder = test_folder();
    CU_ASSERT_FATAL(chmod(folder, 0755) == 0);
    return folder;
}

const char *put_file(const char *folder, const char *name, const char *content)
{
    const char *path = apr_pstrcat(test_pool, folder, "/", name, NULL);
    ASSERT_OK(wsag_file_write(path, content, strlen(content), 0755, test_pool));
    return path;
}

const char *path_in(const job_t *job, const char *name)
{
    return apr_pstrcat(test_pool, site_options.site, "/jobs/", job->spec.id, "/", name, NULL);
}

pid_t supervisor_of(const job_t *job)
{
    int jobs = open(path_in(job, ".."), O_RDONLY | O_CLOEXEC);
    wsag_job_record_t record;
    ASSERT_OK(wsag_record_look(&record, jobs, job->spec.id));
    wsag_record_close(&record);
    close(jobs);
    CU_ASSERT_FATAL(record.supervisor > 0);
    return record.supervisor;
}

bool need_root(void)
{
    if (geteuid() != 0)
        printf("skipped: only root can switch accounts ... ");
    return geteuid() == 0;
}

void name_account(const char *user, const char *account)
{
    apr_table_t *accounts = apr_table_make(test_pool, 1);
    apr_table_set(accounts, user, account);
    site_options.accounts = accounts;
}

void let_go(const job_t *job)
{
    ASSERT_OK(adapter->put_file(adapter, &job->spec, "go", 0, "", 0, 0, test_pool));
}

void cancel_and_await(const job_t *job)
{
    ASSERT_OK(adapter->cancel(adapter, job->spec.id, test_pool));
    CU_ASSERT_EQUAL(await_end(job).phase, WSAG_JOB_CANCELLED);
}
