/* GRAM's attributes, as JSDL. */
#include "dialects/job_rsl.h"

#include <strings.h>

#include "base/size.h"

#define MEGABYTE (INT64_C(1) << 20)

/* The count and the command arrive as arguments, so no text of the user's becomes script. */
static const char copies[] =
    "n=$1; shift; exec 3<&0; all=; "
    "while [ $((n -= 1)) -ge 0 ]; do \"$@\" </proc/self/fd/3 3<&- & all=\"$all $!\"; done; "
    "code=0; for one in $all; do wait $one || code=$?; done; exit $code";

typedef struct request_t {
    wsag_job_reader_t *reader;
    apr_hash_t *unread; /* wsag_rsl_relation_t, by key */
    xmlNode *description;
    xmlNode *posix;
    const char *output_url;
    apr_pool_t *pool;
} request_t;

static const wsag_rsl_relation_t *take(request_t *request, const char *key)
{
    const wsag_rsl_relation_t *relation = apr_hash_get(request->unread, key, APR_HASH_KEY_STRING);
    apr_hash_set(request->unread, key, APR_HASH_KEY_STRING, NULL);
    return relation;
}

static wsag_error_t *expect(const wsag_rsl_relation_t *relation, const char *shape)
{
    return wsag_xml_errorf(WSAG_ERR_INVALID, relation->at, "%s takes %s", relation->name, shape);
}

/* The texts of a list, ending with NULL; NULL if it holds a list, or not `count` (0 for any). */
static const char **texts_of(const apr_array_header_t *list, int count, apr_pool_t *pool)
{
    if (!list || (count && list->nelts != count))
        return NULL;
    const char **texts = apr_pcalloc(pool, (size_t)(list->nelts + 1) * sizeof *texts);
    for (int i = 0; i < list->nelts; i++) {
        if (!(texts[i] = APR_ARRAY_IDX(list, i, wsag_rsl_value_t).text))
            return NULL;
    }
    return texts;
}

static wsag_error_t *read_text(const char **text, const wsag_rsl_relation_t *relation,
                               apr_pool_t *pool)
{
    const char **texts = relation ? texts_of(relation->values, 1, pool) : NULL;
    *text = texts ? texts[0] : NULL;
    return relation && !texts ? expect(relation, "one value; quote it if it holds spaces") : NULL;
}

/* 0 where there is no such relation. */
static wsag_error_t *read_count(int64_t *count, request_t *request,
                                const wsag_rsl_relation_t *relation)
{
    const char *text;
    *count = 0;
    WSAG_TRY(read_text(&text, relation, request->pool));
    if (!text)
        return NULL;
    WSAG_TRY(wsag_xml_locate(
        wsag_error_wrapf(wsag_count_parse(count, wsag_trim(text, request->pool), 1, INT32_MAX),
                         "%s", relation->name),
        relation->at));
    if (!relation->is_equation)
        wsag_job_remark(request->reader, WSAG_REMARK_REPAIR, relation->at,
                        "read the bound on %s as exactly %s", relation->name, text);
    return NULL;
}

static xmlNode *add_staging(request_t *request, const char *file, const char *end, const char *url,
                            const xmlNode *at)
{
    xmlNode *staging = wsag_job_add(request->description, "DataStaging", NULL, at);
    wsag_job_add(staging, "FileName", file, at);
    wsag_job_add(staging, "CreationFlag", "overwrite", at);
    if (end)
        wsag_job_add(wsag_job_add(staging, end, NULL, at), "URI", url, at);
    return staging;
}

/* A URL in place of a file is staged, to or from a file named after the attribute. */
static wsag_error_t *add_file(request_t *request, const char *key, const char *name,
                              const char *end)
{
    const wsag_rsl_relation_t *relation = take(request, key);
    const char *path;
    WSAG_TRY(read_text(&path, relation, request->pool));
    if (!path)
        return NULL;
    if (wsag_same(key, "stderr") && wsag_same(path, request->output_url)) {
        path = "stdout"; /* or one would replace the other at the target */
    } else if (strstr(path, "://")) {
        request->output_url = wsag_same(key, "stdout") ? path : NULL;
        add_staging(request, key, end, path, relation->at);
        path = key;
        wsag_job_remark(request->reader, WSAG_REMARK_REPAIR, relation->at,
                        "%s is staged as the file '%s'", relation->name, key);
    }
    if (wsag_same(key, "executable") &&
        wsag_job_is_staged_in(path, request->description, request->pool))
        path = apr_pstrcat(request->pool, "./", path, NULL);
    wsag_job_add(request->posix, name, path, relation->at);
    return NULL;
}

static wsag_error_t *add_launcher(bool *launched, request_t *request, int64_t count,
                                  const xmlNode *at)
{
    const wsag_rsl_relation_t *relation = take(request, "jobtype");
    const char *type, *digits = apr_off_t_toa(request->pool, count);
    WSAG_TRY(read_text(&type, relation, request->pool));
    bool is_mpi = type && strcasecmp(type, "mpi") == 0;
    bool is_single = type && strcasecmp(type, "single") == 0;
    if (type && !is_mpi && !is_single && strcasecmp(type, "multiple") != 0)
        return expect(relation, "single, multiple or mpi");
    *launched = is_mpi || (!is_single && count > 1);
    const char *const *word = is_mpi ? (const char *[]){"mpiexec", "-n", digits, NULL}
                                     : (const char *[]){"sh", "-c", copies, "copies", digits, NULL};
    for (int i = 0; *launched && word[i]; i++)
        wsag_job_add(request->posix, i ? "posix:Argument" : "posix:Executable", word[i], at);
    if (*launched)
        wsag_job_remark(request->reader, WSAG_REMARK_REPAIR, relation ? relation->at : at,
                        "the site's %s starts %s processes", word[0], digits);
    return NULL;
}

static wsag_error_t *add_command(request_t *request, int64_t count, const xmlNode *at)
{
    bool launched = false;
    if (!apr_hash_get(request->unread, "executable", APR_HASH_KEY_STRING))
        return wsag_xml_errorf(WSAG_ERR_INVALID, request->posix, "there is no executable");
    WSAG_TRY(add_launcher(&launched, request, count, at));
    WSAG_TRY(add_file(request, "executable", launched ? "posix:Argument" : "posix:Executable",
                      "Source"));
    const wsag_rsl_relation_t *arguments = take(request, "arguments");
    const char **words = arguments ? texts_of(arguments->values, 0, request->pool) : NULL;
    if (arguments && !words)
        return expect(arguments, "words; quote any that hold brackets");
    for (; words && *words; words++)
        wsag_job_add(request->posix, "posix:Argument", *words, arguments->at);
    WSAG_TRY(add_file(request, "stdin", "posix:Input", "Source"));
    WSAG_TRY(add_file(request, "stdout", "posix:Output", "Target"));
    return add_file(request, "stderr", "posix:Error", "Target");
}

typedef void pair_fn(request_t *request, const char *const *pair, const xmlNode *at);

static wsag_error_t *add_pairs(request_t *request, const char *key, pair_fn *add, const char *shape)
{
    const wsag_rsl_relation_t *relation = take(request, key);
    for (int i = 0; relation && i < relation->values->nelts; i++) {
        const char **pair =
            texts_of(APR_ARRAY_IDX(relation->values, i, wsag_rsl_value_t).items, 2, request->pool);
        if (!pair)
            return expect(relation, shape);
        add(request, pair, relation->at);
    }
    return NULL;
}

static void add_variable(request_t *request, const char *const *pair, const xmlNode *at)
{
    xmlSetProp(wsag_job_add(request->posix, "posix:Environment", pair[1], at), BAD_CAST "name",
               BAD_CAST pair[0]);
}

static const char *plain(const char *path)
{
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static void stage_in(request_t *request, const char *const *pair, const xmlNode *at)
{
    add_staging(request, plain(pair[1]), "Source", pair[0], at);
}

static void stage_out(request_t *request, const char *const *pair, const xmlNode *at)
{
    add_staging(request, plain(pair[0]), "Target", pair[1], at);
}

static wsag_error_t *add_environment(request_t *request)
{
    const wsag_rsl_relation_t *libraries = take(request, "librarypath");
    WSAG_TRY(add_pairs(request, "environment", add_variable, "pairs like (NAME VALUE)"));
    if (!libraries)
        return NULL;
    const char **paths = texts_of(libraries->values, 0, request->pool);
    if (!paths)
        return expect(libraries, "paths");
    wsag_text_t *joined = wsag_text_make(100, request->pool);
    for (; *paths; paths++)
        wsag_text_addf(joined, "%s%s", *paths, paths[1] ? ":" : "");
    add_variable(request, (const char *[]){"LD_LIBRARY_PATH", joined->data}, libraries->at);
    return NULL;
}

static wsag_error_t *add_transfers(request_t *request)
{
    WSAG_TRY(add_pairs(request, "filestagein", stage_in, "pairs like (URL FILE)"));
    WSAG_TRY(add_pairs(request, "filestageinshared", stage_in, "pairs like (URL FILE)"));
    WSAG_TRY(add_pairs(request, "filestageout", stage_out, "pairs like (FILE URL)"));
    const wsag_rsl_relation_t *removal = take(request, "filecleanup");
    const char **files = removal ? texts_of(removal->values, 0, request->pool) : NULL;
    if (removal && !files)
        return expect(removal, "the names of files");
    for (; files && *files; files++) {
        xmlNode *staging = wsag_job_part(request->description, "DataStaging");
        /* On the transfer itself, it spares a result that was not delivered. */
        while (staging &&
               !wsag_same(wsag_xml_text(staging->children, request->pool), plain(*files)))
            staging = wsag_job_next(staging);
        staging = staging ? staging : add_staging(request, plain(*files), NULL, NULL, removal->at);
        if (!wsag_job_part(staging, "DeleteOnTermination"))
            xmlAddNextSibling(wsag_job_part(staging, "CreationFlag"),
                              wsag_job_add(staging, "DeleteOnTermination", "true", removal->at));
    }
    return NULL;
}

static wsag_error_t *add_minutes(request_t *request, const wsag_rsl_relation_t *relation,
                                 const char *name)
{
    int64_t minutes;
    WSAG_TRY(read_count(&minutes, request, relation));
    if (minutes)
        wsag_job_add(request->posix, name, apr_off_t_toa(request->pool, minutes * 60),
                     relation->at);
    return NULL;
}

/* max_time is whichever of the two a scheduler likes, and here that is wall time. */
static wsag_error_t *add_times(request_t *request)
{
    const wsag_rsl_relation_t *wall = take(request, "maxwalltime");
    const wsag_rsl_relation_t *cpu = take(request, "maxcputime");
    const wsag_rsl_relation_t *either = take(request, "maxtime");
    if (wall && either)
        wsag_job_remark(request->reader, WSAG_REMARK_NOTICE, either->at, "%s gives way to %s",
                        either->name, wall->name);
    WSAG_TRY(add_minutes(request, wall ? wall : either, "posix:WallTimeLimit"));
    return add_minutes(request, cpu, "posix:CPUTimeLimit");
}

static void add_amount(request_t *request, xmlNode *resources, const char *name, int64_t amount,
                       const xmlNode *at)
{
    wsag_job_add(wsag_job_add(resources, name, NULL, at), "Exact",
                 apr_off_t_toa(request->pool, amount), at);
}

/* Memory is given for each process, and a job is held to what it books. */
static wsag_error_t *add_memory(request_t *request, xmlNode *resources, int64_t count)
{
    static const char *const keys[] = {"minmemory", "memory", "maxmemory"};
    int64_t most = 0, megabytes;
    const xmlNode *at = NULL;
    for (size_t i = 0; i < WSAG_COUNT(keys); i++) {
        const wsag_rsl_relation_t *relation = take(request, keys[i]);
        WSAG_TRY(read_count(&megabytes, request, relation));
        at = megabytes > most ? relation->at : at;
        most = WSAG_MAX(most, megabytes);
    }
    if (__builtin_mul_overflow(most * MEGABYTE, count, &most))
        return wsag_xml_errorf(WSAG_ERR_INVALID, at, "the memory times the count is too large");
    if (!at)
        return NULL;
    add_amount(request, resources, "TotalPhysicalMemory", most, at);
    wsag_job_remark(request->reader, WSAG_REMARK_REPAIR, at, "booked %s of memory in all",
                    wsag_size_format(most, request->pool));
    return NULL;
}

static wsag_error_t *add_plain(request_t *request, const char *key, xmlNode *parent,
                               const char *name)
{
    const wsag_rsl_relation_t *relation = take(request, key);
    const char *text;
    WSAG_TRY(read_text(&text, relation, request->pool));
    if (text && !(parent == request->posix && wsag_same(text, ".")))
        wsag_job_add(parent, name, plain(text), relation->at);
    return NULL;
}

/* These steer GRAM's job manager or a scheduler, and leave what the job does alone. */
static wsag_error_t *keep_unread(request_t *request, xmlNode *identification,
                                 const wsag_rsl_relation_t *relation)
{
    static const char *const idle[] = {
        "queue",      "hostcount",    "label",           "scratchdir",
        "gasscache",  "grammyjob",    "twophase",        "savestate",
        "expiration", "proxytimeout", "subjobcommstype", "subjobstarttype",
        "loglevel",   "logpattern",   "remoteiourl",     "resourcemanagercontact"};
    const char *text;
    bool is_dry_run = wsag_same(relation->key, "dryrun");
    if (!is_dry_run && wsag_name_index(relation->key, idle, WSAG_COUNT(idle)) < 0)
        return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, relation->at,
                               "%s is not understood, and the job may depend on it; take it out if "
                               "it does not",
                               relation->name);
    WSAG_TRY(read_text(&text, relation, request->pool));
    if (is_dry_run && text && strcasecmp(text, "no") != 0)
        return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, relation->at,
                               "there are no dry runs; 'wsag convert' shows what would run");
    wsag_job_annotate(identification, relation->name, text, relation->at, request->pool);
    wsag_job_remark(request->reader, WSAG_REMARK_NOTICE, relation->at,
                    "%s has no effect here, and is kept as a JobAnnotation", relation->name);
    return NULL;
}

static wsag_error_t *index_relations(request_t *request, const apr_array_header_t *relations)
{
    static const char *const amounts[] = {"count",     "hostcount",   "memory",     "minmemory",
                                          "maxmemory", "maxwalltime", "maxcputime", "maxtime"};
    const wsag_rsl_relation_t *first = (const wsag_rsl_relation_t *)relations->elts;
    for (const wsag_rsl_relation_t *each = first; each < first + relations->nelts; each++) {
        if (apr_hash_get(request->unread, each->key, APR_HASH_KEY_STRING))
            return wsag_xml_errorf(WSAG_ERR_INVALID, each->at, "%s is given twice", each->name);
        if (!each->is_equation && wsag_name_index(each->key, amounts, WSAG_COUNT(amounts)) < 0)
            return expect(each, "=, not a bound");
        apr_hash_set(request->unread, each->key, APR_HASH_KEY_STRING, each);
    }
    const wsag_rsl_relation_t *directory =
        apr_hash_get(request->unread, "directory", APR_HASH_KEY_STRING);
    const char *path;
    WSAG_TRY(read_text(&path, directory, request->pool));
    for (const wsag_rsl_relation_t *each = first; each < first + relations->nelts; each++) {
        if (each->uses_home && each != directory && path && *plain(path) && !wsag_same(path, "."))
            return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, each->at,
                                   "the workspace has no fixed path; give %s relative to the "
                                   "directory, and not from $(HOME)",
                                   each->name);
        if (each->uses_home)
            wsag_job_remark(request->reader, WSAG_REMARK_REPAIR, each->at,
                            "in %s, the home directory became '.', the workspace", each->name);
    }
    return NULL;
}

static wsag_error_t *add_identification(request_t *request, xmlNode *identification,
                                        const apr_array_header_t *relations)
{
    const wsag_rsl_relation_t *project = take(request, "project");
    bool has_job_name = apr_hash_get(request->unread, "jobname", APR_HASH_KEY_STRING);
    const char *text;
    WSAG_TRY(add_plain(request, has_job_name ? "jobname" : "name", identification, "JobName"));
    for (int i = 0; i < relations->nelts; i++) {
        const wsag_rsl_relation_t *unread =
            take(request, APR_ARRAY_IDX(relations, i, wsag_rsl_relation_t).key);
        if (unread)
            WSAG_TRY(keep_unread(request, identification, unread));
    }
    WSAG_TRY(read_text(&text, project, request->pool));
    if (text)
        wsag_job_add(identification, "JobProject", text, project->at);
    return NULL;
}

wsag_error_t *wsag_rsl_translate(wsag_job_reader_t *reader, xmlNode *jobs,
                                 const apr_array_header_t *relations)
{
    const xmlNode *at = APR_ARRAY_IDX(relations, 0, wsag_rsl_relation_t).at;
    request_t request = {reader, apr_hash_make(reader->pool), .pool = reader->pool};
    request.description =
        wsag_job_add(wsag_job_add(jobs, "JobDefinition", NULL, at), "JobDescription", NULL, at);
    xmlNode *identification = wsag_job_add(request.description, "JobIdentification", NULL, at);
    request.posix = wsag_job_add(wsag_job_add(request.description, "Application", NULL, at),
                                 "posix:POSIXApplication", NULL, at);
    xmlNode *resources = wsag_job_add(request.description, "Resources", NULL, at);
    WSAG_TRY(index_relations(&request, relations));
    const wsag_rsl_relation_t *counted = take(&request, "count");
    int64_t count;
    WSAG_TRY(read_count(&count, &request, counted));
    if (counted)
        add_amount(&request, resources, "TotalCPUCount", count, counted->at);
    WSAG_TRY(add_memory(&request, resources, WSAG_MAX(count, 1)));
    WSAG_TRY(add_transfers(&request));
    WSAG_TRY(add_command(&request, WSAG_MAX(count, 1), counted ? counted->at : at));
    WSAG_TRY(add_plain(&request, "directory", request.posix, "posix:WorkingDirectory"));
    WSAG_TRY(add_environment(&request));
    WSAG_TRY(add_times(&request));
    return add_identification(&request, identification, relations);
}
