#include "daemon/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <apr_escape.h>
#include <apr_file_io.h>
#include <openssl/evp.h>

#include "agreement/chores.h"
#include "base/file.h"
#include "base/letters.h"
#include "broker/broker.h"
#include "daemon/doubts.h"
#include "daemon/init.h"
#include "daemon/migrate.h"
#include "store/dump.h"
#include "store/trail.h"

/* A backup is the store's dump, the site's other files under FILES, and a manifest with a line for
 * each: "MODE SHA-256 PATH", with dashes for a folder's digest. The dump's line comes last. */
#define FILES "site/"
#define DUMP "store.dump"
#define MANIFEST "manifest"
#define NO_DIGEST "----------------------------------------------------------------"

enum {
    DIGEST_AT = sizeof "0644",
    PATH_AT = DIGEST_AT + sizeof NO_DIGEST,
    LARGEST_MANIFEST = 64 * 1024 * 1024
};

static const char *below(const char *folder, const char *name, apr_pool_t *pool)
{
    return apr_pstrcat(pool, folder, "/", name, NULL);
}

static wsag_error_t *digest_file(const char **digest, const char *path, apr_pool_t *pool)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return wsag_error_system(errno, "cannot read %s", path);
    unsigned char block[65536];
    unsigned size;
    ssize_t got;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_DigestInit(context, EVP_sha256());
    while ((got = read(file, block, sizeof block)) > 0)
        EVP_DigestUpdate(context, block, (size_t)got);
    wsag_error_t *err = got < 0 ? wsag_error_system(errno, "cannot read %s", path) : NULL;
    EVP_DigestFinal(context, block, &size);
    EVP_MD_CTX_free(context);
    close(file);
    *digest = apr_pescape_hex(pool, block, size, false);
    return err;
}

static wsag_error_t *copy_entry(const char *from, const char *to, bool is_folder, mode_t mode,
                                apr_pool_t *pool)
{
    apr_status_t status = is_folder ? apr_dir_make(to, APR_FPROT_OS_DEFAULT, pool)
                                    : apr_file_copy(from, to, APR_FPROT_OS_DEFAULT, pool);
    if (status || chmod(to, mode))
        return wsag_error_system(status ? status : errno, "cannot copy %s to %s", from, to);
    return NULL;
}

static wsag_error_t *sync_disk(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    wsag_error_t *err =
        folder < 0 || syncfs(folder) ? wsag_error_system(errno, "cannot sync %s", path) : NULL;
    if (folder >= 0)
        close(folder);
    return err;
}

typedef struct saving_t {
    const wsag_config_t *config;
    const char *draft;
    wsag_text_t *manifest;
    apr_pool_t *pool;
} saving_t;

static wsag_error_t *list(const saving_t *saving, const char *path, mode_t mode)
{
    const char *digest = NO_DIGEST;
    if (!S_ISDIR(mode))
        WSAG_TRY(digest_file(&digest, below(saving->draft, path, saving->pool), saving->pool));
    wsag_text_addf(saving->manifest, "%04o %s %s\n", mode & 0777, digest, path);
    return NULL;
}

static bool is_at(const FTSENT *entry, const char *path)
{
    struct stat status;
    return path && !stat(path, &status) && status.st_dev == entry->fts_statp->st_dev &&
           status.st_ino == entry->fts_statp->st_ino;
}

static wsag_error_t *save_entry(const saving_t *saving, FTS *walk, FTSENT *entry)
{
    apr_pool_t *pool = saving->pool;
    const char *name = entry->fts_path + strlen("./");
    if (!entry->fts_level || entry->fts_info == FTS_DP)
        return NULL;
    if (wsag_same(name, "jobs") || wsag_same(name, "store") || wsag_same(name, "wsagd.lock") ||
        is_at(entry, wsag_store_folder(saving->config->store, pool)) ||
        is_at(entry, saving->config->slurm_spool)) {
        fts_set(walk, entry, FTS_SKIP);
        return NULL;
    }
    if (entry->fts_errno)
        return wsag_error_system(entry->fts_errno, "cannot read %s", name);
    if (is_at(entry, saving->draft))
        return wsag_errorf(WSAG_ERR_INVALID, "a backup cannot lie inside its site");
    bool is_folder = entry->fts_info == FTS_D;
    if (!is_folder && entry->fts_info != FTS_F)
        return NULL;
    if (strchr(name, '\n'))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "the name '%s' holds a line break",
                           wsag_printable(name, 200, pool));
    const char *path = apr_pstrcat(pool, FILES, name, NULL);
    WSAG_TRY(copy_entry(name, below(saving->draft, path, pool), is_folder, is_folder ? 0700 : 0600,
                        pool));
    return list(saving, path, entry->fts_statp->st_mode);
}

/* Links are followed, since certificates are often kept elsewhere. */
static wsag_error_t *save_files(const saving_t *saving)
{
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return wsag_error_system(errno, "cannot read the site's folder");
    wsag_error_t *err = NULL;
    for (FTSENT *entry; !err && (entry = fts_read(walk));)
        err = save_entry(saving, walk, entry);
    fts_close(walk);
    return err;
}

static wsag_error_t *save(const saving_t *saving, const char *site, const char *backup)
{
    apr_pool_t *pool = saving->pool;
    if (chdir(site) || mkdir(below(saving->draft, FILES, pool), 0700))
        return wsag_error_system(errno, "cannot copy %s", site);
    WSAG_TRY(save_files(saving));
    WSAG_TRY(wsag_store_dump(saving->config->store, below(saving->draft, DUMP, pool), pool));
    WSAG_TRY(list(saving, DUMP, 0600));
    WSAG_TRY(wsag_file_write(below(saving->draft, MANIFEST, pool), saving->manifest->data,
                             saving->manifest->size, 0600, pool));
    WSAG_TRY(sync_disk(saving->draft));
    if (rename(saving->draft, backup))
        return wsag_error_system(errno, "cannot make %s", backup);
    return wsag_file_sync_entry(backup, pool);
}

static wsag_error_t *make_absolute(const char **path, apr_pool_t *pool)
{
    char *merged;
    apr_status_t status = apr_filepath_merge(&merged, NULL, *path, 0, pool);
    if (status)
        return wsag_error_system(status, "cannot find %s", *path);
    for (size_t size = strlen(merged); size > 1 && merged[size - 1] == '/';)
        merged[--size] = '\0';
    *path = merged;
    return NULL;
}

wsag_error_t *wsag_backup(const char *site, const char *backup, apr_pool_t *pool)
{
    wsag_config_t *config;
    struct stat status;
    WSAG_TRY(wsag_config_read(&config, site, pool));
    WSAG_TRY(wsag_store_check_url(config->store, pool));
    WSAG_TRY(make_absolute(&backup, pool));
    if (!lstat(backup, &status))
        return wsag_errorf(WSAG_ERR_CONFLICT, "%s exists; each backup needs a new name", backup);
    umask(077);
    char *draft = apr_pstrcat(pool, backup, ".partial-XXXXXX", NULL);
    if (!mkdtemp(draft))
        return wsag_error_system(errno, "cannot make %s", backup);
    wsag_error_t *err =
        save(&(saving_t){config, draft, wsag_text_make(0, pool), pool}, site, backup);
    if (err) {
        wsag_empty_folder(draft);
        rmdir(draft);
        return err;
    }
    printf("Backed up %s to %s, which holds its secrets.\n", site, backup);
    return NULL;
}

typedef struct restoring_t {
    const char *backup;
    bool force;
    const char *settings; /* the text of wsagd.conf */
    mode_t settings_mode;
    wsag_config_t *config;
    wsag_audit_t audit;
    apr_array_header_t *doubtful; /* run ids */
    apr_pool_t *pool;
} restoring_t;

static wsag_error_t *damaged(const char *backup, const char *what, apr_pool_t *pool)
{
    return wsag_errorf(WSAG_ERR_INVALID, "the backup %s is damaged, in %s", backup,
                       wsag_printable(what, 200, pool));
}

static wsag_error_t *restore_entry(restoring_t *restoring, const char *line)
{
    apr_pool_t *pool = restoring->pool;
    const char *path = strlen(line) > PATH_AT ? line + PATH_AT : "", *digest = NO_DIGEST;
    const char *from = below(restoring->backup, path, pool);
    bool is_file_of_site = wsag_starts_with(path, FILES);
    if (!(is_file_of_site || wsag_same(path, DUMP)) || strstr(path, "/../") || strstr(path, "//"))
        return damaged(restoring->backup, MANIFEST, pool);
    bool is_folder = line[DIGEST_AT] == '-';
    if (!is_folder)
        WSAG_TRY(digest_file(&digest, from, pool));
    if (strncmp(digest, line + DIGEST_AT, strlen(digest)) != 0)
        return damaged(restoring->backup, path, pool);
    mode_t mode = (mode_t)strtoul(line, NULL, 8) & 0777;
    if (wsag_same(path, FILES WSAG_FILE_CONFIG))
        restoring->settings_mode &= mode;
    else if (is_file_of_site)
        return copy_entry(from, path + strlen(FILES), is_folder, mode, pool);
    return NULL;
}

static wsag_error_t *restore_files(restoring_t *restoring)
{
    apr_pool_t *pool = restoring->pool;
    wsag_text_t *manifest;
    WSAG_TRY(wsag_file_read(&manifest, below(restoring->backup, MANIFEST, pool), LARGEST_MANIFEST,
                            pool));
    if (!strstr(manifest->data, " " DUMP "\n"))
        return damaged(restoring->backup, MANIFEST, pool);
    char *rest;
    for (const char *line = apr_strtok(manifest->data, "\n", &rest); line;
         line = apr_strtok(NULL, "\n", &rest))
        WSAG_TRY(restore_entry(restoring, line));
    return NULL;
}

static wsag_error_t *audit(restoring_t *restoring, wsag_db_t *db)
{
    WSAG_TRY(wsag_audit_copy(&restoring->audit, db, restoring->pool));
    const apr_array_header_t *findings = restoring->audit.findings;
    wsag_store_note(db, "backup", restoring->backup);
    if (!findings->nelts)
        return NULL;
    const char *listed = apr_array_pstrcat(restoring->pool, findings, '\n');
    if (!restoring->force)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "the backup is not good, since its audit finds:\n%s\n"
                           "If you have no better one, restore it with --force",
                           listed);
    fprintf(stderr, "wsagd: restoring it, though its audit finds:\n%s\n", listed);
    wsag_store_note(db, "findings", apr_itoa(restoring->pool, findings->nelts));
    return NULL;
}

static wsag_error_t *take_up(void *argument, wsag_db_t *db)
{
    restoring_t *restoring = argument;
    WSAG_TRY(audit(restoring, db));
    return wsag_doubt_starts(restoring->doubtful, db, apr_time_now());
}

static wsag_error_t *restore_store(restoring_t *restoring, apr_pool_t *pool)
{
    const char *url = restoring->config->store;
    wsag_store_t *store;
    WSAG_TRY(wsag_store_load(url, below(restoring->backup, DUMP, pool), pool));
    WSAG_TRY(wsag_store_open(&store, url, false, pool));
    wsag_store_intend(
        &(wsag_intent_t){.act = {.actor = WSAG_SITE, .interface = "wsagd", .operation = "Restore"},
                         .details = wsag_text_make(0, pool)});
    wsag_error_t *err = wsag_store_transact(store, take_up, restoring);
    wsag_store_intend(NULL);
    return err;
}

static wsag_error_t *restore(restoring_t *restoring)
{
    WSAG_TRY(restore_files(restoring));
    apr_pool_t *store_pool = wsag_pool_create(NULL);
    wsag_error_t *err = restore_store(restoring, store_pool);
    apr_pool_destroy(store_pool);
    WSAG_TRY(err);
    /* A broker's jobs have their records at its suppliers. */
    if (!wsag_same(restoring->config->adapter, WSAG_BROKER_ADAPTER))
        WSAG_TRY(wsag_doubts_write(restoring->doubtful, restoring->pool));
    WSAG_TRY(sync_disk("."));
    /* Last, since it is what makes the folder a site. */
    return wsag_file_write(WSAG_FILE_CONFIG, restoring->settings, strlen(restoring->settings),
                           restoring->settings_mode, restoring->pool);
}

static wsag_error_t *read_settings(restoring_t *restoring, const char *url)
{
    apr_pool_t *pool = restoring->pool;
    const char *files = below(restoring->backup, "site", pool);
    WSAG_TRY(wsag_config_read(&restoring->config, files, pool));
    const char *old_url = restoring->config->store;
    url = url ? url : old_url;
    WSAG_TRY(wsag_store_check_url(url, pool));
    bool is_embedded = wsag_store_folder(url, pool);
    if (is_embedded != (wsag_store_folder(old_url, pool) != NULL))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "--store: the backup needs %s",
                           is_embedded ? "a PostgreSQL database" : "sqlite:FOLDER/FILE");
    restoring->config->store = url;
    restoring->settings_mode = is_embedded ? 0644 : 0600;
    return wsag_switch_store(&restoring->settings, below(files, WSAG_FILE_CONFIG, pool), old_url,
                             url, pool);
}

wsag_error_t *wsag_restore(const char *backup, const char *site, const char *store, bool force,
                           apr_pool_t *pool)
{
    restoring_t restoring = {
        backup, force, .doubtful = apr_array_make(pool, 0, sizeof(const char *)), .pool = pool};
    WSAG_TRY(make_absolute(&restoring.backup, pool));
    if (access(below(restoring.backup, MANIFEST, pool), R_OK))
        return wsag_error_system(errno, "%s is not a backup: cannot read its " MANIFEST,
                                 restoring.backup);
    WSAG_TRY(read_settings(&restoring, store));
    WSAG_TRY(wsag_enter_empty_folder(site, pool));
    wsag_error_t *err = restore(&restoring);
    if (err) {
        wsag_empty_folder(".");
        return err;
    }
    printf("Restored %s and audited its %" APR_INT64_T_FMT " agreements.\n"
           "Stop the old site. If its folder jobs is left, move that here, or the jobs that may "
           "have run since the backup count as lost.\nThen start it with: wsagd serve %s\n",
           site, (int64_t)restoring.audit.agreements, site);
    return NULL;
}
