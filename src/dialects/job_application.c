/* POSIX, HPC Profile and SPMD applications, as one POSIXApplication. */
#include <strings.h>

#include "dialects/job_reader.h"
#include "terms/parts.h"

#define COMMAND_PARTS "Executable Argument* Input Output Error WorkingDirectory Environment* "

static const char *const limits[] = {
    "WallTimeLimit",     "FileSizeLimit",        "CoreDumpLimit",      "DataSegmentLimit",
    "LockedMemoryLimit", "OpenDescriptorsLimit", "PipeSizeLimit",      "StackSizeLimit",
    "CPUTimeLimit",      "ProcessCountLimit",    "VirtualMemoryLimit", "ThreadCountLimit"};

static const struct {
    const char *name;
    const char *namespace; /* of its parts; NULL for its own */
    const char *parts;
} kinds[] = {
    {"POSIXApplication", WSAG_NS_POSIX,
     COMMAND_PARTS "WallTimeLimit FileSizeLimit CoreDumpLimit DataSegmentLimit LockedMemoryLimit "
                   "MemoryLimit OpenDescriptorsLimit PipeSizeLimit StackSizeLimit CPUTimeLimit "
                   "ProcessCountLimit VirtualMemoryLimit ThreadCountLimit UserName GroupName "},
    {"HPCProfileApplication", NULL, COMMAND_PARTS "UserName "},
    {"SPMDApplication", WSAG_NS_POSIX,
     COMMAND_PARTS "~WallTimeLimit ~MemoryLimit ~CPUTimeLimit UserName ~NumberOfProcesses "
                   "~ProcessesPerHost ~ThreadsPerProcess ~SPMDVariation "},
};

wsag_error_t *wsag_job_find_application(wsag_job_reader_t *reader)
{
    const xmlNode *section = wsag_job_part(reader->description, "Application");
    WSAG_TRY(wsag_job_check(reader, section, WSAG_NS_JSDL,
                            "ApplicationName ApplicationVersion Description ~POSIXApplication "
                            "~HPCProfileApplication ~SPMDApplication "));
    for (size_t i = 0; i < WSAG_COUNT(kinds); i++) {
        const xmlNode *found = wsag_job_part(section, kinds[i].name);
        if (!found)
            continue;
        if (reader->application)
            return wsag_xml_errorf(WSAG_ERR_INVALID, found, "there is both a %s and a %s",
                                   reader->application->name, found->name);
        reader->application = found;
        const char *namespace = kinds[i].namespace ? kinds[i].namespace : wsag_xml_namespace(found);
        WSAG_TRY(wsag_job_check(reader, found, namespace, kinds[i].parts));
    }
    return NULL;
}

/* `actual` names the attribute that asks for `cpus` in place of a number. */
static wsag_error_t *read_count(int64_t *count, const xmlNode *element, const char *actual,
                                int64_t cpus, apr_pool_t *pool)
{
    const char *wanted = wsag_job_attribute(element, actual, pool);
    if (element && *wsag_xml_text(element, pool))
        return wsag_part_whole(count, element, 1, INT32_MAX, pool);
    *count = wsag_same(wanted, "true") || wsag_same(wanted, "1") ? WSAG_MIN(cpus, INT32_MAX) : 0;
    return NULL;
}

wsag_error_t *wsag_job_count_processes(wsag_job_reader_t *reader)
{
    const xmlNode *spmd = reader->application;
    if (!wsag_job_is(spmd, "SPMDApplication"))
        return NULL;
    WSAG_TRY(read_count(&reader->threads, wsag_job_part(spmd, "ThreadsPerProcess"),
                        "actualIndividualCPUCount", reader->cpus_each, reader->pool));
    WSAG_TRY(read_count(&reader->processes, wsag_job_part(spmd, "NumberOfProcesses"),
                        "actualTotalCPUCount", reader->cpus, reader->pool));
    if (!reader->processes)
        reader->processes =
            WSAG_MAX(WSAG_MIN(reader->cpus, INT32_MAX) / WSAG_MAX(reader->threads, 1), 1);
    return NULL;
}

/* MPI's standard gives every implementation an mpiexec with -n. */
static wsag_error_t *add_launcher(wsag_job_reader_t *reader, xmlNode *posix)
{
    const xmlNode *spmd = reader->application, *variation = wsag_job_part(spmd, "SPMDVariation");
    const xmlNode *placement = wsag_job_part(spmd, "ProcessesPerHost");
    const char *uri = variation ? wsag_xml_text(variation, reader->pool) : "";
    const char *name = strrchr(uri, '/') ? strrchr(uri, '/') + 1 : uri;
    if (!strcasestr(name, "MPI") && !strcasestr(name, "MVAPICH"))
        return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, variation ? variation : spmd,
                               "the SPMDVariation '%s' names no MPI, so there is no way to start "
                               "it; use http://www.ogf.org/jsdl/2007/02/jsdl-spmd/MPI",
                               wsag_printable(uri, 100, reader->pool));
    const char *count = apr_off_t_toa(reader->pool, reader->processes);
    wsag_job_remark(reader, WSAG_REMARK_REPAIR, variation,
                    "the site's own 'mpiexec -n %s' starts the %s program", count, name);
    if (placement)
        wsag_job_remark(reader, WSAG_REMARK_NOTICE, placement,
                        "ProcessesPerHost has no effect: the site decides where processes run");
    wsag_job_add(posix, "posix:Executable", "mpiexec", spmd);
    wsag_job_add(posix, "posix:Argument", "-n", spmd);
    wsag_job_add(posix, "posix:Argument", count, spmd);
    return NULL;
}

static wsag_error_t *read_value(const char **value, wsag_job_reader_t *reader,
                                const xmlNode *element, bool trimmed)
{
    if (xmlFirstElementChild((xmlNode *)element))
        return wsag_xml_errorf(WSAG_ERR_INVALID, element, "%s holds elements, not text",
                               element->name);
    *value = (trimmed ? wsag_xml_text : wsag_xml_content)(element, reader->pool);
    return wsag_job_resolve(value, reader,
                            wsag_job_attribute(element, "filesystemName", reader->pool), element);
}

/* Catalogues of applications capitalise these. Any other name is taken as it is written. */
static const char *command_named(const char *name)
{
    static const char *const commands[] = {"bash",     "cat", "date", "echo",
                                           "hostname", "ls",  "perl", "sleep"};
    for (size_t i = 0; i < WSAG_COUNT(commands); i++) {
        if (strcasecmp(name, commands[i]) == 0)
            return commands[i];
    }
    return name;
}

bool wsag_job_is_staged_in(const char *file, const xmlNode *description, apr_pool_t *pool)
{
    if (*file == '/' || strncmp(file, "./", 2) == 0)
        return false;
    const char *dotted = apr_pstrcat(pool, "./", file, NULL);
    WSAG_JOB_EACH (staging, description, "DataStaging") {
        const char *name = wsag_xml_text(wsag_job_part(staging, "FileName"), pool);
        if (wsag_job_part(staging, "Source") && (wsag_same(name, file) || wsag_same(name, dotted)))
            return true;
    }
    return false;
}

static wsag_error_t *find_command(const char **command, const xmlNode **at,
                                  wsag_job_reader_t *reader, const xmlNode *description)
{
    const xmlNode *section = wsag_job_part(reader->description, "Application");
    const xmlNode *name = wsag_job_part(section, "ApplicationName");
    const xmlNode *version = wsag_job_part(section, "ApplicationVersion");
    if ((*at = wsag_job_part(reader->application, "Executable")))
        return read_value(command, reader, *at, true);
    if ((*at = name)) {
        *command = command_named(wsag_xml_text(name, reader->pool));
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, name,
                        "there is no Executable, so the command is '%s'%s", *command,
                        version ? ", in whichever version the site has" : "");
        return NULL;
    }
    *at = wsag_job_part(description, "DataStaging");
    *command = "true";
    if (!*at || xmlFirstElementChild((xmlNode *)reader->application))
        return wsag_xml_errorf(WSAG_ERR_INVALID, section ? section : reader->description,
                               "the job has no Executable or ApplicationName%s",
                               *at ? "" : ", and stages no file");
    wsag_job_remark(reader, WSAG_REMARK_REPAIR, *at,
                    "the job only stages files, so it runs 'true'");
    return NULL;
}

static wsag_error_t *add_command(wsag_job_reader_t *reader, xmlNode *posix)
{
    const xmlNode *at, *description = posix->parent->parent;
    const char *value = "";
    WSAG_TRY(find_command(&value, &at, reader, description));
    if (!*value)
        return wsag_xml_errorf(WSAG_ERR_INVALID, at, "%s is empty", at->name);
    if (wsag_job_is_staged_in(value, description, reader->pool)) {
        value = apr_pstrcat(reader->pool, "./", value, NULL);
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, at, "the command is the staged file %s", value);
    }
    if (reader->processes)
        WSAG_TRY(add_launcher(reader, posix));
    wsag_job_add(posix, reader->processes ? "posix:Argument" : "posix:Executable", value, at);
    WSAG_JOB_EACH (argument, reader->application, "Argument") {
        WSAG_TRY(read_value(&value, reader, argument, false));
        wsag_job_add(posix, "posix:Argument", value, argument);
    }
    return NULL;
}

static wsag_error_t *add_texts(wsag_job_reader_t *reader, xmlNode *posix, const char *const *names)
{
    for (; *names; names++) {
        const xmlNode *given = wsag_job_part(reader->application, strchr(*names, ':') + 1);
        const char *value = "";
        if (given)
            WSAG_TRY(read_value(&value, reader, given, true));
        if (*value)
            wsag_job_add(posix, *names, value, given);
        else if (given)
            wsag_job_remark(reader, WSAG_REMARK_REPAIR, given, "left out the empty %s",
                            given->name);
    }
    return NULL;
}

static void add_variable(xmlNode *posix, const char *name, const char *value, const xmlNode *from)
{
    xmlSetProp(wsag_job_add(posix, "posix:Environment", value, from), BAD_CAST "name",
               BAD_CAST name);
}

static wsag_error_t *add_environment(wsag_job_reader_t *reader, xmlNode *posix)
{
    bool sets_threads = false;
    WSAG_JOB_EACH (variable, reader->application, "Environment") {
        const char *name = wsag_job_attribute(variable, "name", reader->pool), *value = "";
        if (!name || xmlValidateNCName(BAD_CAST name, 0) != 0)
            return wsag_xml_errorf(WSAG_ERR_INVALID, variable, "'%s' cannot name a variable",
                                   wsag_printable(name ? name : "", 60, reader->pool));
        WSAG_TRY(read_value(&value, reader, variable, false));
        add_variable(posix, name, value, variable);
        sets_threads |= wsag_same(name, "OMP_NUM_THREADS");
    }
    if (reader->threads && !sets_threads) {
        const xmlNode *threads = wsag_job_part(reader->application, "ThreadsPerProcess");
        const char *count = apr_off_t_toa(reader->pool, reader->threads);
        add_variable(posix, "OMP_NUM_THREADS", count, threads);
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, threads, "set OMP_NUM_THREADS to %s", count);
    }
    return NULL;
}

static wsag_error_t *add_limits(wsag_job_reader_t *reader, xmlNode *posix)
{
    for (size_t i = 0; i < WSAG_COUNT(limits); i++) {
        const xmlNode *given = wsag_job_part(reader->application, limits[i]);
        int64_t value = wsag_same(limits[i], "CPUTimeLimit")         ? reader->cpu_time
                        : wsag_same(limits[i], "VirtualMemoryLimit") ? reader->virtual_memory
                                                                     : 0;
        if (given)
            WSAG_TRY(wsag_part_whole(&value, given, 0, INT64_MAX, reader->pool));
        if (given || value)
            wsag_job_add(posix, apr_pstrcat(reader->pool, "posix:", limits[i], NULL),
                         apr_off_t_toa(reader->pool, value),
                         given ? given : wsag_job_part(reader->description, "Resources"));
    }
    return NULL;
}

wsag_error_t *wsag_job_read_application(wsag_job_reader_t *reader, xmlNode *application)
{
    static const char *const paths[] = {"posix:Input", "posix:Output", "posix:Error",
                                        "posix:WorkingDirectory", NULL};
    static const char *const identity[] = {"posix:UserName", "posix:GroupName", NULL};
    const xmlNode *given = reader->application;
    xmlNode *posix =
        wsag_job_add(application, "posix:POSIXApplication", NULL, given ? given : application);
    if (given && wsag_job_is(given, "HPCProfileApplication"))
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, given, "read %s as a POSIXApplication",
                        given->name);
    WSAG_XML_EACH_CHILD (fact, wsag_job_part(reader->description, "Application")) {
        if (fact == given)
            continue;
        wsag_job_annotate(reader->identification, (const char *)fact->name,
                          wsag_xml_text(fact, reader->pool), fact, reader->pool);
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, fact, "kept %s as a JobAnnotation", fact->name);
    }
    WSAG_TRY(add_command(reader, posix));
    WSAG_TRY(add_texts(reader, posix, paths));
    WSAG_TRY(add_environment(reader, posix));
    WSAG_TRY(add_limits(reader, posix));
    return add_texts(reader, posix, identity);
}
