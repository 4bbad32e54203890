/* What the parts of the job reader share. Each reads the file's tree and builds a new one. */
#ifndef WSAG_DIALECTS_JOB_READER_H
#define WSAG_DIALECTS_JOB_READER_H

#include <apr_hash.h>

#include "dialects/job.h"

typedef struct wsag_job_reader_t {
    wsag_job_file_t *file;
    int most;
    apr_hash_t *said; /* the jobs of a sweep share their remarks */
    apr_pool_t *pool;

    /* Of the job in hand. An amount is 0 where the file states none. */
    const xmlNode *description;
    const xmlNode *application; /* POSIX, HPC Profile or SPMD; or NULL */
    xmlNode *identification;    /* the new one */
    apr_hash_t *mounts;         /* by a file system's name; "" for the working directory */
    const char *directory;      /* as it is written; "" for none */
    int64_t cpus_each;          /* on one machine */
    int64_t cpus;
    int64_t cpu_time; /* seconds */
    int64_t virtual_memory;
    int64_t processes; /* of an SPMD application */
    int64_t threads;
} wsag_job_reader_t;

void wsag_job_remark(wsag_job_reader_t *reader, wsag_remark_kind_t kind, const xmlNode *at,
                     const char *format, ...) WSAG_PRINTF(4, 5);

void wsag_job_order_remarks(wsag_job_file_t *file);

/** Refuse a child that is not among `names`, or is repeated, and remark on any other departure.
 * `names` are in the schema's order, with a space after each. One that ends in * may be repeated,
 * and one that starts with ~ has a namespace and a place of its own. `parent` may be NULL. */
wsag_error_t *wsag_job_check(wsag_job_reader_t *reader, const xmlNode *parent,
                             const char *namespace, const char *names);

/** Remark on each attribute that nothing reads; wsag_job_check does so for the children. */
void wsag_job_check_attributes(wsag_job_reader_t *reader, const xmlNode *element);

/** The first child with that local name in any letter case; NULL if there is none or no parent. */
xmlNode *wsag_job_part(const xmlNode *parent, const char *name);

/** The next sibling of the same name. */
xmlNode *wsag_job_next(const xmlNode *part);

#define WSAG_JOB_EACH(part, parent, name)                                                          \
    for (xmlNode * (part) = wsag_job_part(parent, name); (part); (part) = wsag_job_next(part))

bool wsag_job_is(const xmlNode *element, const char *name);

/** An unqualified attribute in any letter case, trimmed; or NULL. */
const char *wsag_job_attribute(const xmlNode *element, const char *name, apr_pool_t *pool);

/** False where `element` is NULL. */
wsag_error_t *wsag_job_flag(bool *flag, const xmlNode *element, apr_pool_t *pool);

/** A document with a root of JSDL's, or a wt:Jobs. */
xmlNode *wsag_job_new_root(const char *name, const char *origin, apr_pool_t *pool);

/** Add a last child, whose name may start with "posix:" or "wt:", with the line of `from`. */
xmlNode *wsag_job_add(xmlNode *parent, const char *name, const char *text, const xmlNode *from);

/** Keep a fact that has no effect on the job. */
void wsag_job_annotate(xmlNode *identification, const char *name, const char *text,
                       const xmlNode *from, apr_pool_t *pool);

/** Add the job that `definition` describes as it stands, whatever sweep it has. */
wsag_error_t *wsag_job_read_one(wsag_job_reader_t *reader, const xmlNode *definition,
                                const char *values);

/** Add each job of the Sweeps in `definition`. */
wsag_error_t *wsag_job_sweep(wsag_job_reader_t *reader, xmlNode *definition);

/* These fill in the new JobDescription. The application goes last, before the other two. */
wsag_error_t *wsag_job_find_application(wsag_job_reader_t *reader);
wsag_error_t *wsag_job_read_resources(wsag_job_reader_t *reader, xmlNode *resources);
wsag_error_t *wsag_job_read_staging(wsag_job_reader_t *reader, xmlNode *description);
wsag_error_t *wsag_job_read_application(wsag_job_reader_t *reader, xmlNode *application);

/** Whether a command is a file that is staged in, and has yet to be written as ./FILE. */
bool wsag_job_is_staged_in(const char *file, const xmlNode *description, apr_pool_t *pool);

/** Work out an SPMD application's processes and threads, from the CPUs where it says so. */
wsag_error_t *wsag_job_count_processes(wsag_job_reader_t *reader);

/** `path`, which `at` gives on the named file system, as the job sees it. NULL names none. */
wsag_error_t *wsag_job_resolve(const char **path, wsag_job_reader_t *reader, const char *system,
                               const xmlNode *at);

#endif
