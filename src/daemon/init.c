#include "daemon/init.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <apr_file_io.h>

#include "agreement/repository.h"
#include "auth/authority.h"
#include "auth/users.h"
#include "base/file.h"
#include "base/random.h"
#include "base/size.h"
#include "broker/broker.h"
#include "daemon/adapters.h"
#include "daemon/slurm.h"

extern const wsag_embedded_t wsag_stock_templates[];

/* Sites on one machine get accounts from different blocks, in a range that distributions leave
 * unused. */
enum {
    FIRST_UID = 1880000000,
    UID_BLOCKS = 1000,
    UID_BLOCK = 100000
};

static const char *or_else(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

/* Half of what is free where the site will be. */
static const char *spare_storage(const char *site, apr_pool_t *pool)
{
    struct statvfs disk = {0};
    for (char *path = apr_pstrdup(pool, site);
         statvfs(path, &disk) && !wsag_same(path, ".") && !wsag_same(path, "/");)
        path = dirname(path);
    return apr_psprintf(pool, "%luM", (unsigned long)(disk.f_bavail * disk.f_frsize >> 21) + 1);
}

static const char *write_config(const char *site, const wsag_init_options_t *options,
                                apr_pool_t *pool)
{
    int64_t memory_mib = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    /* A broker's capacity only caps what it resells at once. */
    bool is_broker = wsag_same(options->adapter, WSAG_BROKER_ADAPTER);
    const char *vast = "1000000T";
    return apr_psprintf(
        pool,
        "# docs/configuration.md lists every key. Send wsagd SIGHUP after a change.\n\n"
        "[server]\nlisten = %s\nhost = %s\nport = %s\n\n"
        "[store]\nurl = %s\n\n"
        "# What the site sells.\n[capacity]\ncpus = %s\nmemory = %s\nstorage = %s\n\n"
        "[jobs]\nadapter = %s\nfirst_uid = %d\n",
        or_else(options->listen, "127.0.0.1"), or_else(options->host, "localhost"),
        or_else(options->port, "8443"), or_else(options->store, "sqlite:store/wsag.db"),
        or_else(options->cpus,
                is_broker ? "1000000000" : apr_ltoa(pool, sysconf(_SC_NPROCESSORS_ONLN))),
        or_else(options->memory,
                is_broker ? vast : apr_psprintf(pool, "%" APR_INT64_T_FMT "M", memory_mib)),
        is_broker ? vast : spare_storage(site, pool), or_else(options->adapter, "local"),
        FIRST_UID + (int)(wsag_random_number() % UID_BLOCKS) * UID_BLOCK);
}

static wsag_error_t *write_text(const char *name, const char *text, mode_t mode, apr_pool_t *pool)
{
    return wsag_file_write(name, text, strlen(text), mode, pool);
}

static wsag_error_t *add_stock_templates(wsag_store_t *store, bool for_broker, apr_pool_t *pool)
{
    const wsag_schemas_t *schemas;
    WSAG_TRY(wsag_schemas_load(&schemas, NULL, pool));
    wsag_repository_t *repository = wsag_repository_create(store, schemas, pool);
    for (const wsag_embedded_t *file = wsag_stock_templates; file->name; file++) {
        xmlDoc *document;
        wsag_publication_t added = {.version = {.added = apr_time_now(), .added_by = WSAG_ADMIN}};
        WSAG_TRY(wsag_xml_parse(&document, file->data, file->size, file->name, pool));
        if (for_broker)
            wsag_broker_adapt_template(document);
        WSAG_TRY(wsag_repository_add(&added, repository, document, pool));
    }
    return NULL;
}

static wsag_error_t *fill_store(const wsag_config_t *config, apr_pool_t *pool)
{
    const char *folder = wsag_store_folder(config->store, pool);
    if (folder && mkdir(folder, 0700))
        return wsag_error_system(errno, "cannot make %s, a new folder for the store", folder);
    wsag_store_t *store;
    WSAG_TRY(wsag_store_open(&store, config->store, true, pool));
    WSAG_TRY(wsag_store_transact(store, wsag_store_check_unused, pool));
    wsag_user_t admin = {.name = WSAG_ADMIN, .admin = true, .created = apr_time_now()};
    const char *token;
    WSAG_TRY(wsag_user_add(&token, store, &admin, NULL, pool));
    WSAG_TRY(write_text(WSAG_FILE_ADMIN_TOKEN, apr_pstrcat(pool, token, "\n", NULL), 0600, pool));
    return add_stock_templates(store, wsag_same(config->adapter, WSAG_BROKER_ADAPTER), pool);
}

static wsag_error_t *fill_site(const wsag_config_t *config, const char *text, apr_pool_t *pool)
{
    wsag_identity_t identity;
    WSAG_TRY(wsag_identity_create(&identity, config->host, apr_time_now(), pool));
    WSAG_TRY(write_text(WSAG_FILE_AUTHORITY, identity.authority, 0644, pool));
    WSAG_TRY(write_text(WSAG_FILE_CERTIFICATE, identity.certificate, 0644, pool));
    WSAG_TRY(write_text(WSAG_FILE_KEY, identity.key, 0600, pool));
    WSAG_TRY(wsag_identity_for_signing(&identity, apr_psprintf(pool, "wsag site %s", config->host),
                                       apr_time_now(), pool));
    WSAG_TRY(write_text(WSAG_FILE_SIGNER, identity.certificate, 0644, pool));
    WSAG_TRY(write_text(WSAG_FILE_SIGNER_KEY, identity.key, 0600, pool));
    apr_pool_t *store_pool = wsag_pool_create(pool);
    wsag_error_t *err = fill_store(config, store_pool);
    apr_pool_destroy(store_pool);
    /* Last, since it is what makes the folder a site. A database's URL may hold a password. */
    return err ? err
               : write_text(WSAG_FILE_CONFIG, text,
                            wsag_store_folder(config->store, pool) ? 0644 : 0600, pool);
}

static bool is_empty_here(void)
{
    DIR *folder = opendir(".");
    int entries = 0;
    while (folder && entries < 3 && readdir(folder))
        entries++;
    return folder && !closedir(folder) && entries < 3;
}

static int remove_entry(const char *path, WSAG_UNUSED const struct stat *status,
                        WSAG_UNUSED int type, struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

void wsag_empty_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

wsag_error_t *wsag_enter_empty_folder(const char *site, apr_pool_t *pool)
{
    apr_status_t status = apr_dir_make_recursive(site, APR_FPROT_OS_DEFAULT, pool);
    if (status || chdir(site))
        return wsag_error_system(status ? status : errno, "cannot make %s", site);
    if (!is_empty_here())
        return wsag_errorf(WSAG_ERR_CONFLICT, "%s is not empty; a site needs a folder of its own",
                           site);
    if (chmod(".", 0755))
        return wsag_error_system(errno, "cannot set the permissions of %s", site);
    umask(077);
    return NULL;
}

wsag_error_t *wsag_init(const char *site, const wsag_init_options_t *options, apr_pool_t *pool)
{
    wsag_init_options_t sized = *options;
    const char *section = "";
    if (wsag_same(options->adapter, "slurm"))
        WSAG_TRY(wsag_daemon_slurm_settings(&section, &sized, site, pool));
    const char *text = apr_pstrcat(pool, write_config(site, &sized, pool), section, NULL);
    wsag_config_t *config;
    WSAG_TRY(wsag_config_parse(&config, text, "the new " WSAG_FILE_CONFIG, pool));
    WSAG_TRY(wsag_check_adapter(config));

    WSAG_TRY(wsag_enter_empty_folder(site, pool));
    wsag_error_t *err = fill_site(config, text, pool);
    if (err) {
        wsag_empty_folder(".");
        return err;
    }
    printf("Made a site for %s in %s. Start it with: wsagd serve %s\n",
           wsag_config_address(config, pool), site, site);
    return NULL;
}
