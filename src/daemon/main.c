#include <getopt.h>
#include <stdio.h>

#include "base/text.h"
#include "daemon/backup.h"
#include "daemon/init.h"
#include "daemon/migrate.h"
#include "daemon/serve.h"

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

static const char usage[] =
    "Usage: wsagd init SITE [OPTION]...\n"
    "       wsagd serve SITE [--port N] [--listen ADDRESS] [--moved]\n"
    "       wsagd check SITE\n"
    "       wsagd migrate SITE --to URL\n"
    "       wsagd backup SITE BACKUP\n"
    "       wsagd restore BACKUP SITE [--store URL] [--force]\n"
    "\n"
    "init makes a site in the folder SITE: its configuration, certificates, store, stock\n"
    "templates and the token of the user admin. serve runs it until SIGTERM or SIGINT,\n"
    "and reads the configuration and the certificate again on SIGHUP. check only checks them.\n"
    "migrate moves a stopped site from SQLite to an empty PostgreSQL database.\n"
    "backup copies a site, which may be serving, to the new folder BACKUP. restore makes a\n"
    "site of that in an empty folder, with its store where it was or at URL, and audits it.\n"
    "With --force it keeps the site whatever the audit finds.\n"
    "\n"
    "Options of init; SITE/wsagd.conf keeps them:\n"
    "  --port N          the port to serve on (8443)\n"
    "  --cpus N          the CPUs to sell (this machine's)\n"
    "  --memory SIZE     the memory to sell, such as 64G (this machine's)\n"
    "  --adapter NAME    what runs jobs: local (the default), slurm, or other sites: broker\n"
    "  --store URL       where agreements are kept (sqlite:store/wsag.db), or\n"
    "                    postgresql://USER:PASSWORD@HOST/DATABASE\n"
    "  --host NAME       the name that clients use, for the certificate (localhost)\n"
    "  --listen ADDRESS  the address to serve on (127.0.0.1)\n"
    "\n"
    "Options of serve, for one of several daemons on PostgreSQL:\n"
    "  --port, --listen  serve there, and not where SITE/wsagd.conf says\n"
    "  --moved           look for unfinished jobs here, though they were started elsewhere\n";

static int misused(const char *problem)
{
    fprintf(stderr, "%s%s%sTry 'wsagd --help'.\n", problem ? "wsagd: " : "", problem ? problem : "",
            problem ? "\n" : "");
    return EXIT_USAGE;
}

static int conclude(wsag_error_t *err, apr_pool_t *pool)
{
    apr_pool_destroy(pool);
    if (!err)
        return 0;
    fprintf(stderr, "wsagd: %s\n", err->message);
    wsag_error_clear(err);
    return EXIT_FAILED;
}

static int copy(char *const *words, int count, const wsag_init_options_t *options, bool force,
                bool misfit)
{
    bool restores = wsag_same(words[0], "restore");
    const wsag_init_options_t allowed = {.store = restores ? options->store : NULL};
    if (count != 3 || misfit || memcmp(options, &allowed, sizeof allowed) != 0)
        return misused("expected 'backup SITE BACKUP' or 'restore BACKUP SITE [--store URL]'");
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    return conclude(restores ? wsag_restore(words[1], words[2], options->store, force, pool)
                             : wsag_backup(words[1], words[2], pool),
                    pool);
}

static int run(const char *command, const char *site, const wsag_init_options_t *options,
               const char *target, bool moved)
{
    const wsag_serve_options_t serving = {options->port, options->listen, moved};
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = wsag_same(command, "init")    ? wsag_init(site, options, pool)
                        : wsag_same(command, "check") ? wsag_check_site(site, pool)
                        : target                      ? wsag_migrate(site, target, pool)
                                                      : wsag_serve(site, &serving, pool);
    return conclude(err, pool);
}

int main(int count, char **arguments)
{
    static const struct option known[] = {{"port", required_argument, NULL, 0},
                                          {"cpus", required_argument, NULL, 0},
                                          {"memory", required_argument, NULL, 0},
                                          {"adapter", required_argument, NULL, 0},
                                          {"store", required_argument, NULL, 0},
                                          {"host", required_argument, NULL, 0},
                                          {"listen", required_argument, NULL, 0},
                                          {"to", required_argument, NULL, 0},
                                          {"moved", no_argument, NULL, 'm'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {"force", no_argument, NULL, 'f'},
                                          {0}};
    wsag_init_options_t options = {0};
    const char *target = NULL;
    const char **values[] = {&options.port,  &options.cpus, &options.memory, &options.adapter,
                             &options.store, &options.host, &options.listen, &target};
    bool has_options = false, moved = false, force = false;
    for (int index = 0, found; (found = getopt_long(count, arguments, "h", known, &index)) != -1;) {
        if (found == '?')
            return misused(NULL);
        if (found == 'm' || found == 'f') {
            *(found == 'm' ? &moved : &force) = true;
            continue;
        }
        if (found)
            return fputs(found == 'h' ? usage : "wsagd " PACKAGE_VERSION "\n", stdout) < 0;
        if (strpbrk(optarg, "\r\n"))
            return misused("an option's value must be one line");
        *values[index] = optarg;
        has_options |= values[index] != &target;
    }
    const char *command = arguments[optind];
    if (force && !wsag_same(command, "restore"))
        return misused("only restore takes --force");
    if (wsag_same(command, "backup") || wsag_same(command, "restore"))
        return copy(arguments + optind, count - optind, &options, force, target || moved);
    bool migrates = wsag_same(command, "migrate"), checks = wsag_same(command, "check");
    if (count - optind != 2 ||
        !(wsag_same(command, "init") || wsag_same(command, "serve") || migrates || checks) ||
        migrates != (target != NULL) || ((migrates || checks) && has_options))
        return misused("expected 'init SITE', 'serve SITE', 'check SITE', 'backup SITE BACKUP', "
                       "'restore BACKUP SITE' or 'migrate SITE --to URL'");
    bool configures =
        options.cpus || options.memory || options.adapter || options.store || options.host;
    if (wsag_same(command, "serve") ? configures : moved)
        return misused(
            moved && !configures
                ? "only serve takes --moved"
                : "serve takes only --port, --listen and --moved; change SITE/wsagd.conf instead");
    return run(command, arguments[optind + 1], &options, target, moved);
}
