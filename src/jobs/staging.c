#include "jobs/staging.h"

#include <strings.h>

#include <apr_escape.h>
#include <apr_lib.h>

#include "base/allow.h"
#include "base/file.h"
#include "base/letters.h"
#include "jobs/tree.h"

#define FILE_SCHEME "file://"

enum {
    LARGEST_AUTHORITY = 512 * 1024,
    MOST_TRANSFERS = 1000,
};

static bool begins(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool is_http(const char *url)
{
    return begins(url, "http://") || begins(url, "https://");
}

static bool is_known(const char *url)
{
    return is_http(url) || begins(url, "ftp://") || begins(url, FILE_SCHEME "/");
}

/* One spelling for scheme and host, since prefixes are compared byte by byte. */
static const char *normal_url(const char *url, apr_pool_t *pool)
{
    if (begins(url, FILE_SCHEME "localhost/"))
        return apr_pstrcat(pool, FILE_SCHEME, url + strlen(FILE_SCHEME "localhost"), NULL);
    if (begins(url, "file:/") && !begins(url, FILE_SCHEME))
        return apr_pstrcat(pool, FILE_SCHEME, url + strlen("file:"), NULL);
    char *normal = apr_pstrdup(pool, url);
    int slashes = 0;
    for (char *c = normal; is_known(url) && *c && *c != '?' && (slashes += *c == '/') < 3; c++)
        *c = (char)apr_tolower(*c);
    return normal;
}

static void allow(wsag_staging_rules_t *rules, const char *prefix, bool writable)
{
    APR_ARRAY_PUSH(rules->sources, const char *) = prefix;
    if (writable)
        APR_ARRAY_PUSH(rules->targets, const char *) = prefix;
}

static wsag_error_t *add_prefix(wsag_staging_rules_t *rules, const char *prefix, apr_pool_t *pool)
{
    if (!is_known(prefix))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "stage: '%s' begins with none of file:///, http://, https:// and ftp://",
                           prefix);
    allow(rules, prefix, true);
    if (!begins(prefix, FILE_SCHEME))
        return NULL;
    const char *path = apr_punescape_url(pool, prefix + strlen(FILE_SCHEME), NULL, NULL, false);
    if (!path)
        return wsag_errorf(WSAG_ERR_INVALID, "stage: '%s' holds a stray %%", prefix);
    APR_ARRAY_PUSH(rules->folders, const char *) = path;
    return NULL;
}

wsag_error_t *wsag_staging_rules_make(wsag_staging_rules_t *rules,
                                      const apr_array_header_t *prefixes, const char *authority,
                                      apr_pool_t *pool)
{
    *rules = (wsag_staging_rules_t){.sources = apr_array_make(pool, 8, sizeof(const char *)),
                                    .targets = apr_array_make(pool, 8, sizeof(const char *)),
                                    .hidden = apr_array_make(pool, 1, sizeof(const char *)),
                                    .folders = apr_array_make(pool, 0, sizeof(const char *)),
                                    .authority = ""};
    for (int i = 0; prefixes && i < prefixes->nelts; i++)
        WSAG_TRY(
            add_prefix(rules, normal_url(APR_ARRAY_IDX(prefixes, i, const char *), pool), pool));
    if (!authority)
        return NULL;
    wsag_text_t *text;
    WSAG_TRY(
        wsag_error_wrapf(wsag_file_read(&text, authority, LARGEST_AUTHORITY, pool), "stage_ca"));
    rules->authority = text->data;
    return strstr(text->data, "CERTIFICATE-----") && !strstr(text->data, "PRIVATE KEY-----")
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID,
                             "stage_ca: %s must hold PEM certificates, and no key", authority);
}

static const char *url_of(const char *path, apr_pool_t *pool)
{
    return apr_pstrcat(pool, FILE_SCHEME, apr_pescape_path(pool, path, true), NULL);
}

void wsag_staging_rules_add(wsag_staging_rules_t *rules, const char *path, bool writable)
{
    allow(rules, url_of(path, rules->sources->pool), writable);
}

void wsag_staging_rules_hide(wsag_staging_rules_t *rules, const char *path)
{
    APR_ARRAY_PUSH(rules->hidden, const char *) = url_of(path, rules->hidden->pool);
}

static bool is_run(const wsag_application_t *application, const char *file)
{
    for (int i = 0; i < application->arguments->nelts; i++) {
        const char *word = APR_ARRAY_IDX(application->arguments, i, const char *);
        if (begins(word, "./") && wsag_same(word + 2, file + (begins(file, "./") ? 2 : 0)))
            return true;
    }
    return false;
}

wsag_error_t *wsag_staging_describe(wsag_order_t *order, const wsag_application_t *application,
                                    const char *home, apr_pool_t *pool)
{
    const apr_array_header_t *staging = application->staging;
    if (!staging || !staging->nelts)
        return NULL;
    const char *given = application->working_directory ? application->working_directory : "";
    const char *folder = *given == '/' ? wsag_path_below(given, home) : given;
    if (!folder)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "files are staged in the workspace, so the working directory must be "
                           "relative or below %s",
                           home);
    folder += strspn(folder, "/");
    const char **strings =
        apr_palloc(pool, (size_t)staging->nelts * WSAG_TRANSFER_STRINGS * sizeof *strings);
    order->transfers = strings;
    order->head.transfer_count = (uint32_t)staging->nelts * WSAG_TRANSFER_STRINGS;
    for (int i = 0; i < staging->nelts; i++, strings += WSAG_TRANSFER_STRINGS) {
        const wsag_staging_t *one = &APR_ARRAY_IDX(staging, i, wsag_staging_t);
        strings[WSAG_TRANSFER_CREATION] = apr_itoa(pool, (int)one->creation);
        strings[WSAG_TRANSFER_DELETE] = one->delete_on_termination ? "1" : "";
        strings[WSAG_TRANSFER_FILE] = *folder && *one->file != '/'
                                          ? apr_pstrcat(pool, folder, "/", one->file, NULL)
                                          : one->file;
        strings[WSAG_TRANSFER_SOURCE] = one->source ? normal_url(one->source, pool) : "";
        strings[WSAG_TRANSFER_TARGET] = one->target ? normal_url(one->target, pool) : "";
        strings[WSAG_TRANSFER_RUN] = is_run(application, one->file) ? "1" : "";
    }
    return NULL;
}

static wsag_error_t *check_url(const wsag_staging_rules_t *rules,
                               const apr_array_header_t *prefixes, const char *url, const char *way)
{
    if (!*url)
        return NULL;
    if (!is_known(url))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "cannot stage %s '%.200s': use file:///, http://, https:// or ftp://",
                           way, url);
    if (!wsag_address_allowed(prefixes, url) || wsag_address_allowed(rules->hidden, url))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "this site does not allow staging %s '%.200s': a URL must lie below one "
                           "of [jobs] stage, and hold no space, user name or '..'",
                           way, url);
    return NULL;
}

static wsag_error_t *check_transfer(const wsag_staging_rules_t *rules, const char *const *transfer)
{
    const char *file = transfer[WSAG_TRANSFER_FILE], *flaw = wsag_path_flaw(file);
    const char *target = transfer[WSAG_TRANSFER_TARGET];
    if (flaw)
        return wsag_errorf(WSAG_ERR_INVALID, "the path '%.200s' of a staged file %s", file, flaw);
    if (!wsag_starts_with(transfer[WSAG_TRANSFER_SOURCE], WSAG_DATA_URL))
        WSAG_TRY(check_url(rules, rules->sources, transfer[WSAG_TRANSFER_SOURCE], "from"));
    WSAG_TRY(check_url(rules, rules->targets, target, "to"));
    if (*transfer[WSAG_TRANSFER_CREATION] - '0' == WSAG_APPEND && is_http(target))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "HTTP has no way to append to '%.200s'", target);
    return NULL;
}

wsag_error_t *wsag_staging_check(const wsag_staging_rules_t *rules, const wsag_order_t *order)
{
    uint32_t count = order->head.transfer_count;
    if (count > MOST_TRANSFERS * WSAG_TRANSFER_STRINGS || count % WSAG_TRANSFER_STRINGS)
        return wsag_errorf(WSAG_ERR_LIMIT, "a job may stage at most %d files", MOST_TRANSFERS);
    for (uint32_t i = 0; i < count; i += WSAG_TRANSFER_STRINGS)
        WSAG_TRY(check_transfer(rules, order->transfers + i));
    return NULL;
}

wsag_order_t wsag_staging_order(const wsag_staging_rules_t *rules, const wsag_order_t *job,
                                int64_t limit, apr_pool_t *pool)
{
    apr_array_header_t *arguments = apr_array_make(pool, 8, sizeof(const char *));
    APR_ARRAY_PUSH(arguments, const char *) = rules->authority;
    apr_array_cat(arguments, rules->targets);
    return (wsag_order_t){.head = {.argument_count = (uint32_t)arguments->nelts,
                                   .transfer_count = job->head.transfer_count,
                                   .bandwidth = job->head.bandwidth,
                                   .paced = job->head.paced,
                                   .transfer_size = job->head.transfer_size,
                                   .storage = limit},
                          .fields[WSAG_FIELD_ID] = job->fields[WSAG_FIELD_ID],
                          .arguments = (const char *const *)arguments->elts,
                          .transfers = job->transfers};
}
