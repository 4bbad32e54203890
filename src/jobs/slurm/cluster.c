#include "jobs/slurm/cluster.h"

#include <stdlib.h>
#include <strings.h>

#include "base/letters.h"
#include "base/random.h"
#include "base/text.h"
#include "jobs/slurm/command.h"

#define MEBIBYTE (INT64_C(1024) * 1024)
#define ABSENT "(null)"

enum {
    SEPARATOR_BYTES = 8,
};

typedef enum node_column_t {
    NODE_NAME,
    NODE_PARTITION,
    NODE_THREADS,
    NODE_SOCKETS,
    NODE_CORES_PER_SOCKET,
    NODE_MEMORY,
    NODE_TIME_LIMIT,
    NODE_PARTITION_STATE,
    NODE_STATE,
    NODE_COLUMNS
} node_column_t;

typedef enum job_column_t {
    JOB_NUMBER,
    JOB_UID,
    JOB_NAME,
    JOB_STATE,
    JOB_START,
    JOB_END,
    JOB_THREADS,
    JOB_NODES,
    JOB_RESERVATION,
    JOB_LICENCES,
    JOB_WAIT_STATUS,
    JOB_REASON,
    JOB_RESTARTS,
    JOB_REQUEST,
    JOB_COLUMNS
} job_column_t;

/* Several fields as one column. */
static const char request_fields[] =
    "Partition:0|,Account:0|,QOS:0|,Nice:0|,NumTasks:0|,cpus-per-task:0|,NumNodes:0|,MinCpus:0|,"
    "MinMemory:0|,MinTmpDisk:0|,Feature:0|,ReqNodes:0|,Contiguous:0|,OverSubscribe:0|,"
    "CoreSpec:0|,NTPerNode:0|,ReqSwitch:0|,tres-per-node";

static const char *const job_columns[JOB_COLUMNS] = {
    "JobID",    "UserID",      "Name",     "State",     "StartTime", "EndTime",    "NumCPUs",
    "NodeList", "Reservation", "Licenses", "exit_code", "Reason",    "RestartCnt", request_fields,
};

static const char *const final_states[] = {"COMPLETED", "FAILED",        "CANCELLED",
                                           "TIMEOUT",   "OUT_OF_MEMORY", "DEADLINE",
                                           "NODE_FAIL", "BOOT_FAIL",     "PREEMPTED"};

/* Slurm's numbers have 32 bits, and its counts of a node's parts 16. Nothing here can then
 * overflow, whatever it prints. */
static int64_t number_up_to(const char *text, int64_t most)
{
    int64_t number = strtoll(text, NULL, 10);
    return WSAG_MAX(WSAG_MIN(number, most), 0);
}

static int64_t number(const char *text)
{
    return number_up_to(text, UINT32_MAX);
}

/* Anything else, such as "N/A" or "Unknown", is a time that has not come. */
static apr_time_t instant(const char *text)
{
    int64_t seconds = number_up_to(text, INT64_MAX);
    return seconds > 0 && seconds < WSAG_NEVER / WSAG_SECOND ? seconds * WSAG_SECOND : WSAG_NEVER;
}

static wsag_slurm_command_t *query(const char *conf, const char *program, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = wsag_command_make(conf, program, pool);
    command->variables[0] = "SLURM_TIME_FORMAT=%s";
    return command;
}

/* If Slurm turns this down, that refuses nobody's booking and loses nobody's job. */
static wsag_error_t *ask(char **answer, const wsag_slurm_command_t *command)
{
    wsag_error_t *err = wsag_command_run(answer, command);
    if (err)
        err->code = WSAG_ERR_UNAVAILABLE;
    return err;
}

/* Cut the next row from `text`. Each of its columns ends with the separator. */
static bool take_row(const char **row, size_t columns, char **text, const char *separator)
{
    *text += strspn(*text, "\n");
    for (size_t i = 0; i < columns; i++) {
        char *end = strstr(*text, separator);
        if (!end)
            return false;
        row[i] = *text;
        *end = '\0';
        *text = end + strlen(separator);
    }
    return true;
}

/* [[DAYS-]HOURS:]MINUTES:SECONDS, or "infinite". */
static apr_interval_time_t time_limit(const char *text)
{
    if (!strchr(text, ':'))
        return WSAG_NEVER;
    const char *dash = strchr(text, '-');
    int64_t seconds = 0;
    for (const char *at = dash ? dash + 1 : text; at;
         at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL)
        seconds = WSAG_MIN(seconds * 60 + number(at), UINT32_MAX);
    return (dash ? number_up_to(text, UINT16_MAX) * WSAG_DAY : 0) + seconds * WSAG_SECOND;
}

/* A node that merely does not respond is left to Slurm, which soon calls it down. */
static bool is_in_service(const char *const *row)
{
    static const char *const troubles[] = {"down", "drain", "fail", "future", "inval"};
    bool serving = wsag_same(row[NODE_PARTITION_STATE], "up");
    for (size_t i = 0; i < WSAG_COUNT(troubles); i++)
        serving = serving && !wsag_starts_with(row[NODE_STATE], troubles[i]);
    return serving;
}

static void add_node(wsag_partition_t *partition, const char *const *row, apr_pool_t *pool)
{
    int64_t cores = WSAG_MAX(number_up_to(row[NODE_SOCKETS], UINT16_MAX) *
                                 number_up_to(row[NODE_CORES_PER_SOCKET], UINT16_MAX),
                             1);
    int64_t threads = WSAG_MAX(number(row[NODE_THREADS]) / cores, 1);
    int64_t mebibytes = number(row[NODE_MEMORY]); /* 1 unless slurm.conf gives it */
    int64_t share = mebibytes > 1 ? mebibytes / cores * MEBIBYTE : 0;
    bool first = partition->cores == 0;
    partition->name = apr_pstrndup(pool, row[NODE_PARTITION], strcspn(row[NODE_PARTITION], "*"));
    partition->longest_job = time_limit(row[NODE_TIME_LIMIT]);
    partition->threads = first ? threads : WSAG_MIN(partition->threads, threads);
    partition->memory_per_core = first ? share : WSAG_MIN(partition->memory_per_core, share);
    partition->cores += cores;
    if (!is_in_service(row))
        return;
    partition->cores_in_service += cores;
    apr_hash_set(partition->nodes, row[NODE_NAME], APR_HASH_KEY_STRING,
                 apr_pmemdup(pool, &cores, sizeof cores));
}

wsag_error_t *wsag_cluster_partition(wsag_partition_t *partition, const char *conf,
                                     const char *name, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = query(conf, "sinfo", pool);
    wsag_command_add(command, "--noheader");
    wsag_command_add(command, "--Node");
    wsag_command_add(command, "--all");
    wsag_command_add(command, "--format=%s", "%N|%P|%c|%X|%Y|%m|%l|%a|%T|");
    if (name)
        wsag_command_add(command, "--partition=%s", name);
    char *text;
    WSAG_TRY(ask(&text, command));
    *partition = (wsag_partition_t){.nodes = apr_hash_make(pool)};
    for (const char *row[NODE_COLUMNS]; take_row(row, NODE_COLUMNS, &text, "|");) {
        if (name || strchr(row[NODE_PARTITION], '*'))
            add_node(partition, row, pool);
    }
    if (partition->cores == 0)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE,
                           "Slurm has no nodes in the partition %s; set [slurm] partition",
                           name ? name : "that is its default");
    return NULL;
}

/* Of a line of KEY=VALUE words. */
static const char *value_of(const char *line, const char *key, apr_pool_t *pool)
{
    size_t size = strlen(key);
    for (const char *at = line; *at; at += strcspn(at, " "), at += strspn(at, " ")) {
        if (strncmp(at, key, size) == 0 && at[size] == '=')
            return apr_pstrndup(pool, at + size + 1, strcspn(at + size + 1, " "));
    }
    return ABSENT;
}

/* The lines of "scontrol show" that start with `key`. */
static wsag_error_t *show(apr_array_header_t **lines, const char *conf, const char *what,
                          const char *key, apr_pool_t *pool)
{
    wsag_slurm_command_t *command = query(conf, "scontrol", pool);
    wsag_command_add(command, "--oneliner");
    wsag_command_add(command, "show");
    wsag_command_add(command, "%s", what);
    char *text;
    WSAG_TRY(ask(&text, command));
    *lines = apr_array_make(pool, 0, sizeof(const char *));
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (wsag_starts_with(line, key))
            APR_ARRAY_PUSH(*lines, const char *) = line;
    }
    return NULL;
}

wsag_error_t *wsag_cluster_is_unsure(bool *unsure, const char *conf,
                                     const wsag_partition_t *partition, apr_pool_t *scratch_pool)
{
    apr_array_header_t *lines;
    WSAG_TRY(show(&lines, conf, "nodes", "NodeName", scratch_pool));
    *unsure = false;
    for (int i = 0; i < lines->nelts; i++) {
        const char *line = APR_ARRAY_IDX(lines, i, const char *);
        const char *state = value_of(line, "State", scratch_pool);
        bool silent = strstr(state, "NOT_RESPONDING") || strstr(line, " SlurmdStartTime=None");
        *unsure |= silent && !strstr(state, "POWER") &&
                   wsag_partition_cores_on(partition, value_of(line, "NodeName", scratch_pool));
    }
    return NULL;
}

wsag_error_t *wsag_cluster_licences(apr_array_header_t **licences, const char *conf,
                                    apr_pool_t *pool)
{
    apr_array_header_t *lines;
    WSAG_TRY(show(&lines, conf, "licenses", "LicenseName", pool));
    *licences = apr_array_make(pool, lines->nelts, sizeof(wsag_demand_t));
    for (int i = 0; i < lines->nelts; i++) {
        const char *line = APR_ARRAY_IDX(lines, i, const char *);
        wsag_demand_add(*licences, value_of(line, "LicenseName", pool),
                        number(value_of(line, "Total", pool)));
    }
    return NULL;
}

/* Such as "matlab:2,ansys". */
static const apr_array_header_t *read_licences(const char *text, apr_pool_t *pool)
{
    apr_array_header_t *licences = apr_array_make(pool, 0, sizeof(wsag_demand_t));
    char *rest = wsag_same(text, ABSENT) ? NULL : apr_pstrdup(pool, text);
    for (char *count; (count = strsep(&rest, ",;"));) {
        const char *name = strsep(&count, ":*");
        wsag_demand_add(licences, name, count ? number(count) : 1);
    }
    return licences;
}

/* Which days are a weekend depends on the controller's zone, so every day counts. */
static apr_interval_time_t period_of(const char *flags)
{
    if (strstr(flags, "HOURLY"))
        return WSAG_HOUR;
    if (strstr(flags, "WEEKLY"))
        return 7 * WSAG_DAY;
    return strstr(flags, "DAILY") || strstr(flags, "WEEK") ? WSAG_DAY : 0;
}

wsag_error_t *wsag_cluster_reservations(apr_array_header_t **reservations, const char *conf,
                                        apr_pool_t *pool)
{
    apr_array_header_t *lines;
    WSAG_TRY(show(&lines, conf, "reservations", "ReservationName", pool));
    *reservations = apr_array_make(pool, lines->nelts, sizeof(wsag_slurm_reservation_t));
    for (int i = 0; i < lines->nelts; i++) {
        const char *line = APR_ARRAY_IDX(lines, i, const char *);
        const char *flags = value_of(line, "Flags", pool);
        APR_ARRAY_PUSH(*reservations, wsag_slurm_reservation_t) = (wsag_slurm_reservation_t){
            .name = value_of(line, "ReservationName", pool),
            .start = instant(value_of(line, "StartTime", pool)),
            .end = instant(value_of(line, "EndTime", pool)),
            .period = period_of(flags),
            .cores = number(value_of(line, "CoreCnt", pool)),
            .nodes = value_of(line, "Nodes", pool),
            .users = value_of(line, "Users", pool),
            .licences = read_licences(value_of(line, "Licenses", pool), pool),
            .maintenance = strstr(flags, "MAINT"),
        };
    }
    return NULL;
}

static wsag_slurm_stage_t stage_of(const char *state)
{
    if (wsag_name_index(state, final_states, WSAG_COUNT(final_states)) >= 0)
        return WSAG_SLURM_ENDED;
    bool held = strstr(state, "_HOLD") || wsag_same(state, "SPECIAL_EXIT");
    return held || wsag_same(state, "PENDING") ? WSAG_SLURM_QUEUED : WSAG_SLURM_ACTIVE;
}

/* Slurm itself gives a released job a begin time of the present. */
static bool is_withheld(const char *reason, apr_time_t start)
{
    return wsag_same(reason, "JobHeldUser") || wsag_starts_with(reason, "Dependency") ||
           (wsag_same(reason, "BeginTime") && start > apr_time_now() + 2 * WSAG_SECOND);
}

/* The site sets no constraints, and squeue does not list the nodes that a job has excluded. */
static bool is_self_limited(const char *reason)
{
    return strstr(reason, "PerUser") || wsag_starts_with(reason, "AssocMaxJobs") ||
           wsag_same(reason, "BadConstraints");
}

/* A job's name may hold any text, and so pose as more rows. The separator is a secret, and goes
 * in the environment, which other accounts cannot read. */
wsag_error_t *wsag_cluster_jobs(apr_array_header_t **jobs, const char *conf, apr_pool_t *pool)
{
    const char *separator = apr_pstrcat(pool, "|", wsag_random_hex(SEPARATOR_BYTES, pool), NULL);
    wsag_text_t *format = wsag_text_make(0, pool);
    for (size_t i = 0; i < JOB_COLUMNS; i++)
        wsag_text_addf(format, "%s%s:0%s", i ? "," : "SQUEUE_FORMAT2=", job_columns[i], separator);
    wsag_slurm_command_t *command = query(conf, "squeue", pool);
    command->variables[1] = format->data;
    wsag_command_add(command, "--noheader");
    wsag_command_add(command, "--all");
    wsag_command_add(command, "--states=all");
    char *text;
    WSAG_TRY(ask(&text, command));
    *jobs = apr_array_make(pool, 0, sizeof(wsag_slurm_job_t));
    for (const char *row[JOB_COLUMNS]; take_row(row, JOB_COLUMNS, &text, separator);)
        APR_ARRAY_PUSH(*jobs, wsag_slurm_job_t) = (wsag_slurm_job_t){
            .number = number(row[JOB_NUMBER]),
            .uid = (uid_t)number(row[JOB_UID]),
            .name = row[JOB_NAME],
            .state = row[JOB_STATE],
            .stage = stage_of(row[JOB_STATE]),
            .start = instant(row[JOB_START]),
            .end = instant(row[JOB_END]),
            .threads = number(row[JOB_THREADS]),
            .nodes = row[JOB_NODES],
            .reservation = wsag_same(row[JOB_RESERVATION], ABSENT) ? NULL : row[JOB_RESERVATION],
            .licences = read_licences(row[JOB_LICENCES], pool),
            .wait_status = (int)number(row[JOB_WAIT_STATUS]),
            .held = strstr(row[JOB_REASON], "Reservation") && strstr(row[JOB_REASON], "eleted"),
            .withheld = is_withheld(row[JOB_REASON], instant(row[JOB_START])),
            .self_limited = is_self_limited(row[JOB_REASON]),
            .requeued = number(row[JOB_RESTARTS]) > 0,
            .request = row[JOB_REQUEST],
        };
    return NULL;
}

wsag_error_t *wsag_cluster_cancel(const char *conf, int64_t job, apr_pool_t *scratch_pool)
{
    wsag_slurm_command_t *command = wsag_command_make(conf, "scancel", scratch_pool);
    wsag_command_add(command, "%" APR_INT64_T_FMT, job);
    return ask(NULL, command);
}

const wsag_demand_t *wsag_licence_find(const apr_array_header_t *licences, const char *resource)
{
    size_t size = strlen(resource);
    for (int i = 0; i < licences->nelts; i++) {
        const wsag_demand_t *licence = &APR_ARRAY_IDX(licences, i, wsag_demand_t);
        if (strcspn(licence->resource, "@") == size &&
            strncasecmp(licence->resource, resource, size) == 0)
            return licence;
    }
    return NULL;
}

int64_t wsag_licence_count(const apr_array_header_t *licences, const char *resource)
{
    const wsag_demand_t *licence = wsag_licence_find(licences, resource);
    return licence ? licence->amount : 0;
}

const char *wsag_licence_list(const apr_array_header_t *licences, apr_pool_t *pool)
{
    wsag_text_t *list = wsag_text_make(0, pool);
    for (int i = 0; i < licences->nelts; i++) {
        const wsag_demand_t *licence = &APR_ARRAY_IDX(licences, i, wsag_demand_t);
        wsag_text_addf(list, "%s%s:%" APR_INT64_T_FMT, i ? "," : "", licence->resource,
                       licence->amount);
    }
    return list->data;
}
