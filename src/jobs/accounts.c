#include "jobs/accounts.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "jobs/process.h"

enum {
    LEAST_ORDINARY_UID = 1000
};

static bool is_powerful_group(const wsag_accounts_t *accounts, gid_t gid)
{
    return gid == 0 || gid == accounts->daemon_gid;
}

static wsag_error_t *check_powerless(const wsag_accounts_t *accounts,
                                     const wsag_unix_account_t *account)
{
    if (account->uid == 0 || account->uid == accounts->daemon_uid ||
        is_powerful_group(accounts, account->gid))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "jobs may not run as uid %u and gid %u: one is root's or the daemon's",
                           account->uid, account->gid);
    return NULL;
}

static void load_groups(wsag_unix_account_t *account, const wsag_accounts_t *accounts,
                        const char *name, apr_pool_t *pool)
{
    int count = 0;
    gid_t *groups = NULL;
    while (getgrouplist(name, account->gid, groups, &count) < 0)
        groups = apr_palloc(pool, (size_t)count * sizeof *groups);
    account->groups = groups;
    for (int i = 0; groups && i < count; i++) {
        if (!is_powerful_group(accounts, groups[i]))
            groups[account->group_count++] = groups[i];
    }
}

static wsag_error_t *add_named(wsag_accounts_t *accounts, const char *user, const char *name,
                               apr_pool_t *pool)
{
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        return wsag_errorf(WSAG_ERR_INVALID, "this machine has no such account");
    wsag_unix_account_t *account = apr_array_push(accounts->named);
    *account = (wsag_unix_account_t){
        .user = apr_pstrdup(pool, user), .uid = entry->pw_uid, .gid = entry->pw_gid};
    load_groups(account, accounts, name, pool);
    return check_powerless(accounts, account);
}

wsag_error_t *wsag_accounts_load(wsag_accounts_t *accounts, const wsag_local_options_t *options,
                                 apr_pool_t *pool)
{
    *accounts = (wsag_accounts_t){
        .privileged = geteuid() == 0,
        .daemon_uid = options->daemon_uid,
        .daemon_gid = options->daemon_gid,
        .keeper = {.uid = geteuid(), .gid = getegid()},
        .named = apr_array_make(pool, 0, sizeof(wsag_unix_account_t)),
    };
    if (!accounts->privileged)
        return NULL;
    accounts->keeper = (wsag_unix_account_t){.uid = options->first_uid, .gid = options->first_uid};
    WSAG_TRY(wsag_error_wrapf(check_powerless(accounts, &accounts->keeper), "first_uid"));
    WSAG_TRY(wsag_accounts_check_unused(accounts, &accounts->keeper));
    const apr_array_header_t *names = options->accounts ? apr_table_elts(options->accounts) : NULL;
    for (int i = 0; names && i < names->nelts; i++) {
        const apr_table_entry_t *name = &APR_ARRAY_IDX(names, i, apr_table_entry_t);
        WSAG_TRY(wsag_error_wrapf(add_named(accounts, name->key, name->val, pool),
                                  "[accounts] %s = %s", name->key, name->val));
    }
    return NULL;
}

wsag_error_t *wsag_accounts_find(wsag_unix_account_t *account, const wsag_accounts_t *accounts,
                                 const char *owner, int64_t owner_number)
{
    *account = accounts->keeper;
    if (!accounts->privileged)
        return NULL;
    for (int i = 0; i < accounts->named->nelts; i++) {
        *account = APR_ARRAY_IDX(accounts->named, i, wsag_unix_account_t);
        if (wsag_same(account->user, owner))
            return NULL;
    }
    if (owner_number < 1 || owner_number > INT_MAX - (int64_t)accounts->keeper.uid)
        return wsag_errorf(WSAG_ERR_INVALID, "there is no uid for user number %lld",
                           (long long)owner_number);
    uid_t uid = accounts->keeper.uid + (uid_t)owner_number;
    *account = (wsag_unix_account_t){.uid = uid, .gid = uid};
    return check_powerless(accounts, account);
}

wsag_error_t *wsag_accounts_find_temporary(wsag_unix_account_t *account,
                                           const wsag_accounts_t *accounts, int64_t sandbox_number)
{
    *account = accounts->keeper;
    if (!accounts->privileged)
        return NULL;
    int64_t highest = (int64_t)accounts->keeper.uid - 2;
    if (sandbox_number < 1 || sandbox_number - 1 > highest - LEAST_ORDINARY_UID)
        return wsag_errorf(WSAG_ERR_INVALID, "there is no uid for sandbox number %lld",
                           (long long)sandbox_number);
    uid_t uid = (uid_t)(highest - (sandbox_number - 1));
    *account = (wsag_unix_account_t){.uid = uid, .gid = uid};
    return check_powerless(accounts, account);
}

bool wsag_accounts_give(const wsag_accounts_t *accounts, const wsag_unix_account_t *account,
                        int file)
{
    return !accounts->privileged || fchown(file, account->uid, account->gid) == 0;
}

wsag_error_t *wsag_accounts_check_unused(const wsag_accounts_t *accounts,
                                         const wsag_unix_account_t *account)
{
    if (accounts->privileged && !account->user &&
        (getpwuid(account->uid) || getgrgid(account->gid)))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "id %u belongs to an account or group of this machine; set first_uid "
                           "to the start of an unused range",
                           account->uid);
    return NULL;
}

/* Take the account's identity for good. */
static wsag_error_t *become(const wsag_accounts_t *accounts, const wsag_unix_account_t *account)
{
    if (accounts->privileged && (setgroups(account->group_count, account->groups) < 0 ||
                                 setresgid(account->gid, account->gid, account->gid) < 0 ||
                                 setresuid(account->uid, account->uid, account->uid) < 0))
        return wsag_error_system(errno, "cannot become uid %u", account->uid);
    return NULL;
}

static wsag_error_t *keep_only(uint32_t capabilities)
{
    return wsag_process_keep_capabilities(capabilities)
               ? NULL
               : wsag_error_system(errno, "cannot give up capabilities");
}

static wsag_error_t *become_keeper_with(const wsag_accounts_t *accounts, uint32_t capabilities)
{
    if (!accounts->privileged)
        return NULL;
    prctl(PR_SET_KEEPCAPS, 1);
    WSAG_TRY(become(accounts, &accounts->keeper));
    return keep_only(capabilities);
}

wsag_error_t *wsag_accounts_become_keeper(const wsag_accounts_t *accounts)
{
    return become_keeper_with(accounts, CAP_TO_MASK(CAP_KILL));
}

/* In a user namespace an account has power over its own files. Where it can have none, jobs are not
 * isolated, and all are the administrator's. */
void wsag_accounts_see_all(const wsag_accounts_t *accounts)
{
    if (!accounts->privileged)
        wsag_process_unshare(0);
}

wsag_error_t *wsag_accounts_become_meter(const wsag_accounts_t *accounts)
{
    wsag_accounts_see_all(accounts);
    return become_keeper_with(accounts, CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_FOWNER));
}

wsag_error_t *wsag_accounts_act_as(const wsag_accounts_t *accounts,
                                   const wsag_unix_account_t *account)
{
    uid_t keeper = accounts->keeper.uid;
    if (accounts->privileged && (setgroups(account->group_count, account->groups) < 0 ||
                                 setresgid(account->gid, account->gid, account->gid) < 0 ||
                                 setresuid(keeper, account->uid, keeper) < 0))
        return wsag_error_system(errno, "cannot act as uid %u", account->uid);
    return keep_only(0);
}
