#include "cli/profile.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <apr_file_io.h>
#include <apr_lib.h>
#include <jansson.h>

#include "base/config.h"
#include "base/file.h"
#include "base/json.h"

enum {
    LARGEST_FILE = 1024 * 1024,
    PRIVATE = 0600
};

typedef struct paths_t {
    const char *folder;
    const char *login;
    const char *authorities;
} paths_t;

static const char *from_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *wsag_profile_name(const wsag_cli_t *cli)
{
    const char *name = wsag_cli_option(cli, "profile");
    if (!name)
        name = from_environment("WSAG_PROFILE");
    return name ? name : "default";
}

static wsag_error_t *locate(paths_t *paths, const wsag_cli_t *cli)
{
    const char *name = wsag_profile_name(cli), *end = name;
    const char *settings = from_environment("XDG_CONFIG_HOME"), *home = from_environment("HOME");
    paths->folder = settings ? apr_pstrcat(cli->pool, settings, "/wsag", NULL)
                             : apr_pstrcat(cli->pool, home, "/.config/wsag", NULL);
    paths->login = apr_psprintf(cli->pool, "%s/%s.json", paths->folder, name);
    paths->authorities = apr_psprintf(cli->pool, "%s/%s.pem", paths->folder, name);
    if (!settings && !home)
        return wsag_errorf(WSAG_ERR_INVALID, "profiles need HOME or XDG_CONFIG_HOME to be set");
    while (apr_isalnum(*end) || (end > name && *end && strchr("._-", *end)))
        end++;
    if (*end || !*name)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "'%.60s' cannot name a profile: use letters, digits, '.', '_' and '-'",
                           name);
    return NULL;
}

static wsag_error_t *locate_saved(paths_t *paths, const wsag_cli_t *cli)
{
    WSAG_TRY(locate(paths, cli));
    if (access(paths->login, F_OK) < 0 && errno == ENOENT)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                           "not logged in: there is no profile '%s'\n"
                           "use 'wsag login', or --site SITE at a site of your own",
                           wsag_profile_name(cli));
    return NULL;
}

static wsag_error_t *load(wsag_client_options_t *login, const wsag_cli_t *cli)
{
    paths_t paths = {0};
    wsag_text_t *text;
    WSAG_TRY(locate_saved(&paths, cli));
    WSAG_TRY(wsag_file_read(&text, paths.login, LARGEST_FILE, cli->pool));
    /* Jansson's own message would quote the file, and with it the token. */
    json_t *saved = json_loadb(text->data, text->size, 0, NULL);
    wsag_json_keep(saved, cli->pool);
    int own_authorities, proxy = false;
    if (json_unpack(saved, "{ss s?s s?s s?s s?s s?b sb}", "address", &login->address, "user",
                    &login->user, "token", &login->token, "certificate", &login->certificate_file,
                    "key", &login->key_file, "proxy", &proxy, "own_authorities",
                    &own_authorities) < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "%s is damaged; use 'wsag login' again", paths.login);
    login->proxy = proxy;
    login->ca_file = own_authorities ? paths.authorities : NULL;
    return NULL;
}

/* It may be from an authority that is not in the site's folder, and for a proxy's name. While the
 * file is missing or unfit, the daemon still shows the one before. */
static const char *site_certificate(const char *site, apr_pool_t *pool)
{
    wsag_text_t *text;
    wsag_error_t *err = wsag_file_read(
        &text, apr_pstrcat(pool, site, "/" WSAG_FILE_CERTIFICATE, NULL), LARGEST_FILE, pool);
    const char *pem = err ? NULL : text->data;
    wsag_error_clear(err);
    return pem;
}

static wsag_error_t *load_site(wsag_client_options_t *login, const char *site, apr_pool_t *pool)
{
    wsag_config_t *config;
    wsag_text_t *token;
    WSAG_TRY(wsag_config_read(&config, site, pool));
    WSAG_TRY(wsag_file_read(&token, apr_pstrcat(pool, site, "/" WSAG_FILE_ADMIN_TOKEN, NULL),
                            LARGEST_FILE, pool));
    login->address = wsag_config_own_address(config, pool);
    login->pinned = site_certificate(site, pool);
    login->user = WSAG_ADMIN;
    login->token = token->data;
    login->ca_file = apr_pstrcat(pool, site, "/" WSAG_FILE_AUTHORITY, NULL);
    return NULL;
}

const char *wsag_profile_site(const wsag_cli_t *cli)
{
    const char *site = wsag_cli_option(cli, "site");
    return site || wsag_cli_option(cli, "profile") || from_environment("WSAG_PROFILE")
               ? site
               : from_environment("WSAG_SITE");
}

wsag_error_t *wsag_profile_choose(wsag_client_options_t *login, const wsag_cli_t *cli)
{
    const char *site = wsag_profile_site(cli);
    if (site && wsag_cli_option(cli, "profile"))
        return wsag_errorf(WSAG_ERR_INVALID, "give --site or --profile, not both");
    return site ? load_site(login, site, cli->pool) : load(login, cli);
}

wsag_error_t *wsag_profile_keyring(const char **folder, const wsag_cli_t *cli)
{
    const char *site = wsag_profile_site(cli);
    paths_t paths = {0};
    if (!site)
        WSAG_TRY(locate(&paths, cli));
    *folder = apr_psprintf(cli->pool, "%s/%s.keyring", site ? site : paths.folder,
                           site ? WSAG_ADMIN : wsag_profile_name(cli));
    return NULL;
}

wsag_error_t *wsag_profile_connect(wsag_cli_t *cli, const wsag_client_options_t *login)
{
    int64_t timeout;
    WSAG_TRY(wsag_cli_seconds(&timeout, cli, "timeout"));
    wsag_client_options_t options = *login;
    options.timeout = (int)WSAG_MIN(timeout, INT32_MAX);
    options.patience = WSAG_MIN(options.timeout, 10);
    return wsag_cli_bad_input(cli, wsag_client_open(&cli->client, &options));
}

static wsag_error_t *write_login(const char *path, const wsag_client_options_t *login,
                                 apr_pool_t *pool)
{
    json_t *saved = json_pack("{ss ss* ss* ss* ss* sb sb}", "address", login->address, "user",
                              login->user, "token", login->token, "certificate",
                              login->certificate_file, "key", login->key_file, "proxy",
                              login->proxy, "own_authorities", login->ca_file != NULL);
    wsag_json_keep(saved, pool);
    char *text = json_dumps(saved, JSON_INDENT(2));
    if (!text)
        return wsag_errorf(WSAG_ERR_INVALID, "the address, name, token or path is not UTF-8");
    wsag_pool_own(pool, text, free);
    return wsag_file_write(path, text, strlen(text), PRIVATE, pool);
}

wsag_error_t *wsag_profile_save(const wsag_cli_t *cli, const wsag_client_options_t *login)
{
    paths_t paths = {0};
    WSAG_TRY(locate(&paths, cli));
    apr_status_t status = apr_dir_make_recursive(
        paths.folder, APR_FPROT_UREAD | APR_FPROT_UWRITE | APR_FPROT_UEXECUTE, cli->pool);
    if (status != APR_SUCCESS)
        return wsag_error_system(status, "cannot make %s", paths.folder);
    if (login->ca_file) {
        wsag_text_t *pem;
        WSAG_TRY(wsag_file_read(&pem, login->ca_file, LARGEST_FILE, cli->pool));
        WSAG_TRY(wsag_file_write(paths.authorities, pem->data, pem->size, PRIVATE, cli->pool));
    }
    return write_login(paths.login, login, cli->pool);
}

wsag_error_t *wsag_profile_remove(const wsag_cli_t *cli)
{
    paths_t paths = {0};
    WSAG_TRY(locate_saved(&paths, cli));
    if (unlink(paths.login) < 0 || (unlink(paths.authorities) < 0 && errno != ENOENT))
        return wsag_error_system(errno, "cannot remove the profile from %s", paths.folder);
    return NULL;
}
