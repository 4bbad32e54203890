#include "jobs/slurm/site.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/config.h"
#include "base/file.h"
#include "base/size.h"
#include "jobs/record.h"

#define ADMINS_ACCOUNT "nobody"

enum {
    LONGEST_TAG = 16,
    LARGEST_PROGRAM = 256 * 1024 * 1024,
    FIRST_COUNTED = 3, /* after CPUs, memory and storage */
};

bool wsag_slurm_is_reachable(const char *path, apr_pool_t *scratch_pool)
{
    struct stat status;
    for (char *folder = apr_pstrdup(scratch_pool, path); strlen(folder) > 1;) {
        if (stat(folder, &status) == 0 && !(status.st_mode & S_IXOTH))
            return false;
        folder = dirname(folder);
    }
    return true;
}

wsag_error_t *wsag_slurm_measure(int64_t *cpus, int64_t *memory, const char *conf,
                                 apr_pool_t *scratch_pool)
{
    wsag_partition_t partition;
    WSAG_TRY(wsag_cluster_partition(&partition, conf, NULL, scratch_pool));
    *cpus = partition.cores;
    *memory = partition.cores * partition.memory_per_core;
    return NULL;
}

/* Every node has this account. It is not given where it would be shared with a user. */
static const apr_table_t *with_admin(const apr_table_t *named, apr_pool_t *pool)
{
    apr_table_t *accounts = named ? apr_table_copy(pool, named) : apr_table_make(pool, 1);
    const apr_array_header_t *entries = apr_table_elts(accounts);
    for (int i = 0; i < entries->nelts; i++) {
        const apr_table_entry_t *entry = &APR_ARRAY_IDX(entries, i, apr_table_entry_t);
        if (wsag_same(entry->key, WSAG_ADMIN) || wsag_same(entry->val, ADMINS_ACCOUNT))
            return accounts;
    }
    apr_table_add(accounts, WSAG_ADMIN, ADMINS_ACCOUNT);
    return accounts;
}

static wsag_error_t *check_options(const wsag_slurm_options_t *options, apr_pool_t *pool)
{
    const char *tag = options->tag ? options->tag : "";
    size_t size = strspn(tag, "abcdefghijklmnopqrstuvwxyz0123456789");
    if (size == 0 || size > LONGEST_TAG || tag[size])
        return wsag_errorf(WSAG_ERR_INVALID,
                           "set [slurm] tag to at most %d lower-case letters and digits that no "
                           "other site on the cluster has",
                           LONGEST_TAG);
    if (options->jobs.confirm_program)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "[jobs] confirm is for the local adapter; here Slurm confirms bookings");
    if (geteuid() == 0 && !wsag_slurm_is_reachable(options->jobs.site, pool))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "the jobs' accounts cannot reach %s; set [slurm] spool to a folder that "
                           "every account can reach on every node",
                           options->jobs.site);
    return NULL;
}

/* The nodes run this copy, so wsag need not be installed on them. */
static wsag_error_t *share_program(const wsag_slurm_site_t *site, apr_pool_t *pool)
{
    const mode_t open_to_all = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH;
    const char *copy =
        apr_psprintf(pool, "/proc/self/fd/%d/" WSAG_SLURM_BATCH_PROGRAM, site->runner->jobs);
    wsag_text_t *program;
    WSAG_TRY(wsag_file_read(&program, site->options.batch_program, LARGEST_PROGRAM, pool));
    WSAG_TRY(wsag_file_write(copy, program->data, program->size, open_to_all, pool));
    return chmod(copy, open_to_all) < 0 ? wsag_error_system(errno, "cannot share it") : NULL;
}

wsag_error_t *wsag_slurm_site_open(wsag_slurm_site_t *site, wsag_runner_t *runner,
                                   const wsag_slurm_options_t *options, apr_pool_t *pool)
{
    WSAG_TRY(check_options(options, pool));
    site->options = *options;
    site->options.jobs.accounts = with_admin(options->jobs.accounts, pool);
    site->options.jobs.reachable = true;
    site->options.jobs.cgroups = false;
    site->runner = runner;
    site->prefix = apr_psprintf(pool, "wsag-%s-", options->tag);
    WSAG_TRY(wsag_runner_open(runner, &site->options.jobs, pool));
    apr_pool_t *scratch_pool = wsag_pool_create(pool);
    wsag_error_t *err = share_program(site, scratch_pool);
    apr_pool_destroy(scratch_pool);
    return wsag_error_wrapf(err, "cannot copy " WSAG_SLURM_BATCH_PROGRAM " to %s/jobs",
                            options->jobs.site);
}

const char *wsag_slurm_site_counted(const wsag_slurm_site_t *site, int position)
{
    const apr_array_header_t *capacity = site->options.capacity;
    return position >= FIRST_COUNTED && position < capacity->nelts
               ? APR_ARRAY_IDX(capacity, position, wsag_demand_t).resource
               : NULL;
}

wsag_error_t *wsag_slurm_site_cluster(wsag_cluster_t *cluster, const wsag_slurm_site_t *site,
                                      apr_pool_t *pool)
{
    const wsag_slurm_options_t *options = &site->options;
    *cluster = (wsag_cluster_t){.licences = apr_array_make(pool, 0, sizeof(wsag_demand_t))};
    WSAG_TRY(wsag_cluster_partition(&cluster->partition, options->conf, options->partition, pool));
    if (wsag_slurm_site_counted(site, FIRST_COUNTED))
        WSAG_TRY(wsag_cluster_licences(&cluster->licences, options->conf, pool));
    cluster->bounds.memory_per_core = cluster->partition.memory_per_core;
    cluster->bounds.longest_job = cluster->partition.longest_job;
    for (int i = 0; i < WSAG_MOST_RESOURCES; i++) {
        const char *resource = wsag_slurm_site_counted(site, i);
        cluster->bounds.licensed[i] = resource && wsag_licence_find(cluster->licences, resource);
    }
    return NULL;
}

static wsag_error_t *find_account(wsag_unix_account_t *account, const wsag_slurm_site_t *site,
                                  const wsag_order_t *order)
{
    const wsag_accounts_t *accounts = &site->runner->accounts;
    const char *owner = order->fields[WSAG_FIELD_OWNER];
    WSAG_TRY(wsag_accounts_find(account, accounts, owner, order->head.owner_number));
    if (accounts->privileged && !account->user)
        return wsag_errorf(
            WSAG_ERR_FORBIDDEN,
            "Slurm needs a real account, and the site's [accounts] names none for %s", owner);
    if (!accounts->privileged && !order->head.owner_is_admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "only the administrator may book here: a site that was not started as "
                           "root can use Slurm under its own account alone");
    return NULL;
}

static wsag_error_t *check_bounds(const wsag_slurm_site_t *site, const wsag_order_t *order,
                                  const wsag_needs_t *needs, const wsag_slurm_bounds_t *bounds,
                                  apr_pool_t *pool)
{
    const wsag_order_head_t *head = &order->head;
    for (int i = 0; i < WSAG_MOST_RESOURCES; i++) {
        const char *resource = wsag_slurm_site_counted(site, i);
        if (resource && needs->amounts[i] && !bounds->licensed[i])
            return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                               "Slurm cannot reserve %s: it has no licence of that name", resource);
    }
    if (head->argument_count && head->wall_time > bounds->longest_job)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "Slurm's partition runs no job longer than %s",
                           wsag_span_format(bounds->longest_job, pool));
    if (bounds->memory_per_core && (head->memory - 1) / head->cpus >= bounds->memory_per_core)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "Slurm cannot reserve memory, so a job may have only what comes with "
                           "its CPUs: %s for each",
                           wsag_size_format(bounds->memory_per_core, pool));
    return NULL;
}

wsag_error_t *wsag_slurm_site_admit(wsag_unix_account_t *account, const wsag_slurm_site_t *site,
                                    const wsag_order_t *order, const wsag_needs_t *needs,
                                    const wsag_slurm_bounds_t *bounds, apr_pool_t *scratch_pool)
{
    const wsag_order_head_t *head = &order->head;
    WSAG_TRY(find_account(account, site, order));
    WSAG_TRY(wsag_runner_check_booking(order));
    if (wsag_order_has(order, WSAG_FIELD_SANDBOX))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "Slurm has no sandboxes: it needs real accounts");
    if (head->storage)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "Slurm cannot reserve storage");
    if (head->memory && !head->argument_count)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "Slurm cannot reserve memory");
    if (head->cpus < 1 || head->cpus > INT32_MAX)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "a booking on Slurm needs from 1 to %d CPUs",
                           INT32_MAX);
    bool sound =
        head->start >= 0 && head->start <= WSAG_NEVER && head->end >= 0 && head->end <= WSAG_NEVER;
    for (int i = 0; i < WSAG_MOST_RESOURCES; i++)
        sound = sound && needs->amounts[i] >= 0 && needs->amounts[i] <= INT32_MAX;
    if (!sound)
        return wsag_errorf(WSAG_ERR_INVALID, "a time or an amount is outside what Slurm counts");
    return bounds ? check_bounds(site, order, needs, bounds, scratch_pool) : NULL;
}

static const char *id_in(const wsag_slurm_site_t *site, const char *name)
{
    size_t size = strlen(site->prefix);
    if (strncmp(name, site->prefix, size) != 0)
        return NULL;
    wsag_error_t *err = wsag_record_check_id(name + size);
    bool valid = !err;
    wsag_error_clear(err);
    return valid ? name + size : NULL;
}

const char *wsag_slurm_site_booking(const wsag_slurm_site_t *site,
                                    const wsag_slurm_reservation_t *reservation, apr_pool_t *pool)
{
    const char *name = reservation->name, *edition = strrchr(name, '-');
    return edition ? id_in(site, apr_pstrmemdup(pool, name, (size_t)(edition - name))) : NULL;
}

/* Anyone can name a job, so its account has to be one of the site's too. */
const char *wsag_slurm_site_job(const wsag_slurm_site_t *site, const wsag_slurm_job_t *job)
{
    const wsag_accounts_t *accounts = &site->runner->accounts;
    bool known = !accounts->privileged && job->uid == accounts->keeper.uid;
    for (int i = 0; i < accounts->named->nelts; i++)
        known = known || job->uid == APR_ARRAY_IDX(accounts->named, i, wsag_unix_account_t).uid;
    return known ? id_in(site, job->name) : NULL;
}

const char *wsag_slurm_site_licences(const wsag_slurm_site_t *site, const wsag_cluster_t *cluster,
                                     const wsag_needs_t *needs, const apr_array_header_t *except,
                                     apr_pool_t *pool)
{
    apr_array_header_t *licences = apr_array_make(pool, 0, sizeof(wsag_demand_t));
    for (int i = 0; i < WSAG_MOST_RESOURCES; i++) {
        const char *resource = wsag_slurm_site_counted(site, i);
        if (cluster->bounds.licensed[i] && needs->amounts[i] &&
            !(except && wsag_licence_find(except, resource)))
            wsag_demand_add(licences, wsag_licence_find(cluster->licences, resource)->resource,
                            needs->amounts[i]);
    }
    return wsag_licence_list(licences, pool);
}
