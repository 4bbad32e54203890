/* DataStaging, with the extensions of UNICORE, ARC and Genesis II. */
#include <strings.h>

#include <apr_escape.h>
#include <libxml/uri.h>

#include "base/letters.h"
#include "dialects/job_reader.h"

#define HERE "file://./"

static wsag_error_t *add_creation(wsag_job_reader_t *reader, xmlNode *added, const xmlNode *staging)
{
    static const char *const flags[] = {"overwrite", "append", "dontOverwrite"};
    const xmlNode *given = wsag_job_part(staging, "CreationFlag");
    const char *text = given ? wsag_xml_text(given, reader->pool) : flags[0];
    for (size_t i = 0; i < WSAG_COUNT(flags); i++) {
        if (strcasecmp(text, flags[i]) != 0)
            continue;
        if (!given || !wsag_same(text, flags[i]))
            wsag_job_remark(reader, WSAG_REMARK_REPAIR, given ? given : staging,
                            "took the CreationFlag to be %s", flags[i]);
        wsag_job_add(added, "CreationFlag", flags[i], given ? given : staging);
        return NULL;
    }
    return wsag_xml_errorf(WSAG_ERR_INVALID, given,
                           "the CreationFlag '%s' is not overwrite, append or dontOverwrite",
                           wsag_printable(text, 60, reader->pool));
}

static const char *escaped(const char *text, const char *spared, apr_pool_t *pool)
{
    xmlChar *made = xmlURIEscapeStr(BAD_CAST text, BAD_CAST spared);
    const char *copy = apr_pstrdup(pool, (const char *)made);
    xmlFree(made);
    return copy;
}

/* "" where `end` is there but names no URI; NULL where it is not. */
static wsag_error_t *read_uri(const char **uri, wsag_job_reader_t *reader, const xmlNode *end)
{
    *uri = NULL;
    if (!end)
        return NULL;
    WSAG_TRY(wsag_job_check(reader, end, WSAG_NS_JSDL, "URI "));
    *uri = wsag_xml_text(end, reader->pool);
    return NULL;
}

static void add_end(xmlNode *added, const char *name, const char *uri, const xmlNode *from)
{
    wsag_job_add(wsag_job_add(added, name, NULL, from), "URI", uri, from);
}

static wsag_error_t *add_source(wsag_job_reader_t *reader, xmlNode *added, const xmlNode *staging,
                                const char *file)
{
    const xmlNode *source = wsag_job_part(staging, "Source");
    const xmlNode *data = wsag_job_part(staging, "InlineData");
    const char *uri;
    WSAG_TRY(read_uri(&uri, reader, source));
    bool is_inline = uri && strncasecmp(uri, "inline:", strlen("inline:")) == 0;
    if (data ? uri && *uri && !is_inline : is_inline)
        return wsag_xml_errorf(WSAG_ERR_INVALID, source, "%s",
                               data ? "the file has both a Source and InlineData"
                                    : "the Source is inline, but there is no InlineData");
    if (data) {
        const char *content = escaped(wsag_xml_content(data, reader->pool), "/", reader->pool);
        add_end(added, "Source", apr_pstrcat(reader->pool, "data:,", content, NULL), data);
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, data, "InlineData became a data: URI");
    } else if (uri && (!*uri || wsag_starts_with(uri, HERE))) {
        uri = *uri ? uri + strlen(HERE) : escaped(file, "/", reader->pool);
        add_end(added, "Source", uri, source);
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, source, "the Source is the submitter's %s",
                        uri);
    } else if (uri) {
        add_end(added, "Source", uri, source);
    }
    return NULL;
}

static wsag_error_t *add_target(wsag_job_reader_t *reader, xmlNode *added, const xmlNode *staging)
{
    const xmlNode *target = wsag_job_part(staging, "Target");
    const char *uri;
    WSAG_TRY(read_uri(&uri, reader, target));
    if (uri && *uri)
        add_end(added, "Target", uri, target);
    else if (uri)
        wsag_job_remark(reader, WSAG_REMARK_REPAIR, target,
                        "the Target has no URI, so the file stays for 'wsag download'");
    return NULL;
}

static wsag_error_t *check_switches(wsag_job_reader_t *reader, const xmlNode *staging)
{
    static const struct {
        const char *name;
        const char *fact;
        bool needed; /* by a job that sets it */
    } switches[] = {
        {"HandleAsArchive", "the site unpacks no archive", true},
        {"AlwaysStageOut", "files are staged out after any exit", false},
        {"IsExecutable", "a staged file is executable if the command names it as ./FILE", false},
    };
    for (size_t i = 0; i < WSAG_COUNT(switches); i++) {
        const xmlNode *given = wsag_job_part(staging, switches[i].name);
        bool set;
        WSAG_TRY(wsag_job_flag(&set, given, reader->pool));
        if (set && switches[i].needed)
            return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, given, "%s is true, but %s", given->name,
                                   switches[i].fact);
        if (given)
            wsag_job_remark(reader, WSAG_REMARK_REPAIR, given, "left out %s: %s", given->name,
                            switches[i].fact);
    }
    return NULL;
}

static wsag_error_t *add_staging(wsag_job_reader_t *reader, xmlNode *description,
                                 const xmlNode *staging)
{
    WSAG_TRY(
        wsag_job_check(reader, staging, WSAG_NS_JSDL,
                       "FileName FilesystemName CreationFlag DeleteOnTermination Source Target "
                       "~InlineData ~HandleAsArchive ~AlwaysStageOut ~IsExecutable "));
    WSAG_TRY(check_switches(reader, staging));
    const xmlNode *name = wsag_job_part(staging, "FileName");
    const xmlNode *system = wsag_job_part(staging, "FilesystemName");
    const xmlNode *deletion = wsag_job_part(staging, "DeleteOnTermination");
    const char *file = wsag_xml_text(name, reader->pool);
    bool deleted;
    if (!file || !*file)
        return wsag_xml_errorf(WSAG_ERR_INVALID, staging, "DataStaging needs a FileName");
    WSAG_TRY(wsag_job_resolve(&file, reader, wsag_xml_text(system, reader->pool), system));
    WSAG_TRY(wsag_job_flag(&deleted, deletion, reader->pool));
    xmlNode *added = wsag_job_add(description, "DataStaging", NULL, staging);
    wsag_job_add(added, "FileName", file, name);
    WSAG_TRY(add_creation(reader, added, staging));
    if (deletion)
        wsag_job_add(added, "DeleteOnTermination", deleted ? "true" : "false", deletion);
    WSAG_TRY(add_source(reader, added, staging, file));
    return add_target(reader, added, staging);
}

wsag_error_t *wsag_job_read_staging(wsag_job_reader_t *reader, xmlNode *description)
{
    WSAG_JOB_EACH (staging, reader->description, "DataStaging")
        WSAG_TRY(add_staging(reader, description, staging));
    return NULL;
}

/* A job file from someone else must not send off whatever its user can read. */
static wsag_error_t *read_reference(const char **path, const xmlNode *source, apr_pool_t *pool)
{
    const char *uri = wsag_xml_text(source, pool);
    *path = apr_punescape_url(pool, uri, NULL, NULL, false);
    if (*path && **path != '/' && !strstr(apr_pstrcat(pool, "/", *path, "/", NULL), "/../"))
        return NULL;
    return wsag_xml_errorf(WSAG_ERR_INVALID, source,
                           "the Source '%s' is neither a URL nor a file in or below the job file's "
                           "folder; use file:// for one of the site's",
                           wsag_printable(uri, 100, pool));
}

wsag_error_t *wsag_job_take_uploads(apr_array_header_t **uploads, xmlNode *definition,
                                    apr_pool_t *pool)
{
    const xmlNode *description = wsag_job_part(definition, "JobDescription");
    const xmlNode *posix =
        wsag_job_part(wsag_job_part(description, "Application"), "POSIXApplication");
    const char *folder = wsag_xml_text(wsag_job_part(posix, "WorkingDirectory"), pool);
    *uploads = apr_array_make(pool, 0, sizeof(wsag_job_upload_t));
    WSAG_JOB_EACH (staging, description, "DataStaging") {
        xmlNode *source = wsag_job_part(staging, "Source");
        const char *uri = wsag_xml_text(source, pool);
        if (!uri || uri[strcspn(uri, ":/")] == ':')
            continue;
        wsag_job_upload_t *upload = apr_array_push(*uploads);
        WSAG_TRY(read_reference(&upload->path, source, pool));
        upload->name = apr_pstrcat(pool, folder ? folder : "", folder ? "/" : "",
                                   wsag_xml_text(wsag_job_part(staging, "FileName"), pool), NULL);
        upload->overwrites =
            wsag_same(wsag_xml_text(wsag_job_part(staging, "CreationFlag"), pool), "overwrite");
        upload->line = xmlGetLineNo(source);
        xmlUnlinkNode(source);
        xmlFreeNode(source);
    }
    return NULL;
}
