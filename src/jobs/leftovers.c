#include "jobs/leftovers.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <apr_hash.h>

#include "jobs/tree.h"
#include "jobs/workspace.h"

#define OWNER_LINK "owner"

enum {
    LONGEST_OWNER = 128
};

typedef struct leftover_t {
    const char *id;
    const char *owner;
    double size;
    double
        burden; /* with its owner's smaller ones, which is all that they have when its turn comes */
} leftover_t;

void wsag_leftovers_name_owner(const wsag_job_record_t *record, const wsag_order_t *order)
{
    (void)!symlinkat(order->fields[WSAG_FIELD_OWNER], record->folder, OWNER_LINK);
}

/* Without its guard, whose holder may be waiting for the caller's. An end never changes. */
static bool has_ended(int jobs, const char *id)
{
    int file;
    wsag_job_outcome_t outcome;
    wsag_error_clear(wsag_record_open_file(&file, jobs, id, WSAG_RECORD_FILE));
    if (file < 0)
        return false;
    bool is_read = read(file, &outcome, sizeof outcome) == sizeof outcome;
    close(file);
    return is_read && outcome.phase > WSAG_JOB_RUNNING;
}

static void add(apr_array_header_t *leftovers, int jobs, const char *id)
{
    char owner[LONGEST_OWNER] = "";
    int folder = has_ended(jobs, id) ? wsag_tree_open(jobs, id, O_DIRECTORY) : -1;
    if (folder < 0)
        return;
    (void)!readlinkat(folder, OWNER_LINK, owner, sizeof owner - 1);
    APR_ARRAY_PUSH(leftovers, leftover_t) =
        (leftover_t){apr_pstrdup(leftovers->pool, id), apr_pstrdup(leftovers->pool, owner),
                     (double)wsag_tree_size(folder), 0};
    close(folder);
}

static int smallest_first(const void *left, const void *right)
{
    const leftover_t *one = left, *other = right;
    return (one->size > other->size) - (one->size < other->size);
}

static int by_turn(const void *left, const void *right)
{
    const leftover_t *one = left, *other = right;
    return (one->burden < other->burden) - (one->burden > other->burden);
}

/* Returns what they take in all. A tree too deep to measure counts as the largest. */
static double rank(apr_array_header_t *leftovers)
{
    apr_hash_t *last_of = apr_hash_make(leftovers->pool);
    double total = 0;
    qsort(leftovers->elts, leftovers->nelts, sizeof(leftover_t), smallest_first);
    WSAG_EACH (leftover_t, each, leftovers) {
        const leftover_t *before = apr_hash_get(last_of, each->owner, APR_HASH_KEY_STRING);
        each->burden = each->size + (before ? before->burden : 0);
        apr_hash_set(last_of, each->owner, APR_HASH_KEY_STRING, each);
        total += each->size;
    }
    qsort(leftovers->elts, leftovers->nelts, sizeof(leftover_t), by_turn);
    return total;
}

/* The room is read on both sides of the measuring, since the job may be writing or deleting. */
static int64_t shortage(int workspace, int64_t booked, int64_t most)
{
    int64_t before = wsag_tree_room(workspace);
    if (before >= WSAG_MIN(booked, most))
        return 0;
    int64_t wanted = WSAG_MIN(booked - wsag_tree_size(workspace), most);
    int64_t after = wsag_tree_room(workspace);
    return wanted > 0 ? wanted - WSAG_MAX(before, after) : 0;
}

void wsag_leftovers_make_way(const wsag_runner_t *runner, int workspace, int64_t booked,
                             int64_t most)
{
    bool is_short = booked > 0 && shortage(workspace, booked, most) > 0;
    DIR *folder = is_short ? wsag_workspace_list(runner->jobs) : NULL;
    if (!folder)
        return;
    apr_pool_t *pool = wsag_pool_create(NULL);
    apr_array_header_t *leftovers = apr_array_make(pool, 64, sizeof(leftover_t));
    for (const struct dirent *entry; (entry = readdir(folder));)
        add(leftovers, runner->jobs, entry->d_name);
    closedir(folder);
    /* A job can feign a shortage, with files that are deleted but open. So only an excess goes. */
    double excess = rank(leftovers) - (double)runner->spared;
    double lacking = (double)shortage(workspace, booked, most); /* another may have made room */
    WSAG_EACH (const leftover_t, each, leftovers) {
        if (lacking <= 0 || excess <= 0)
            break;
        excess -= each->size;
        if (wsag_workspace_evict(runner->jobs, each->id))
            lacking -= each->size;
    }
    apr_pool_destroy(pool);
}
