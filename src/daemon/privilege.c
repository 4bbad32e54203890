#include "daemon/privilege.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

wsag_error_t *wsag_daemon_account(wsag_daemon_account_t *account, const wsag_config_t *config)
{
    if (geteuid() != 0) {
        *account = (wsag_daemon_account_t){geteuid(), getegid()};
    } else if (!config->user) {
        *account =
            (wsag_daemon_account_t){(uid_t)config->first_uid - 1, (gid_t)config->first_uid - 1};
    } else {
        const struct passwd *entry = getpwnam(config->user);
        if (!entry || !entry->pw_uid || !entry->pw_gid)
            return wsag_errorf(WSAG_ERR_INVALID, "user: '%s' is not an unprivileged account here",
                               config->user);
        *account = (wsag_daemon_account_t){entry->pw_uid, entry->pw_gid};
    }
    return NULL;
}

/* The daemon writes in this folder, so root follows no link that it finds there. */
static bool hand_over_file(int folder, const char *name, wsag_daemon_account_t account)
{
    struct stat status;
    int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    bool done = file >= 0 && !fstat(file, &status) &&
                (!S_ISREG(status.st_mode) || status.st_nlink != 1 ||
                 !fchownat(file, "", account.uid, account.gid, AT_EMPTY_PATH));
    close(file);
    return done;
}

static wsag_error_t *hand_over(const char *path, wsag_daemon_account_t account)
{
    DIR *folder = opendir(path);
    bool done = folder && !fchown(dirfd(folder), account.uid, account.gid);
    for (const struct dirent *entry; done && (entry = readdir(folder));)
        done = hand_over_file(dirfd(folder), entry->d_name, account);
    wsag_error_t *err = done ? NULL : wsag_error_system(errno, "cannot take over %s", path);
    if (folder)
        closedir(folder);
    return err;
}

wsag_error_t *wsag_give_up_root(wsag_daemon_account_t account, const char *store_folder)
{
    if (geteuid() != 0)
        return NULL;
    if (store_folder)
        WSAG_TRY(hand_over(store_folder, account));
    /* A change of user cancels the request to end with the parent. */
    int parent_signal = 0;
    prctl(PR_GET_PDEATHSIG, &parent_signal);
    if (setgroups(0, NULL) || setresgid(account.gid, account.gid, account.gid) ||
        setresuid(account.uid, account.uid, account.uid) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_PDEATHSIG, parent_signal))
        return wsag_error_system(errno, "cannot become user %u", (unsigned)account.uid);
    return NULL;
}
