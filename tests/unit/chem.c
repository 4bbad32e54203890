#include "tests/unit/chem.h"

#include <limits.h>

#include "auth/users.h"
#include "groups/setup.h"
#include "groups/usage.h"
#include "tests/unit/harness.h"

wsag_user_t chem_peer = {.name = "peer"};

static void change(wsag_core_t *site, const char *group, wsag_change_fn *body, void *argument)
{
    const wsag_user_t administrator = {.name = WSAG_ADMIN, .admin = true};
    ASSERT_OK(wsag_core_change_group(site, &administrator, group, body, argument, test_pool));
}

static wsag_error_t *create(const wsag_desk_t *desk, WSAG_UNUSED wsag_group_t *none,
                            WSAG_UNUSED void *argument)
{
    return wsag_group_create(desk, CHEM, NULL, chem_peer.name);
}

static wsag_error_t *connect_to(const wsag_desk_t *desk, wsag_group_t *group, void *provider)
{
    return wsag_group_set_partner(
        desk, group,
        &(wsag_partner_t){.caller = provider, .address = "there", .login = "peer", .token = "x"});
}

static wsag_error_t *join(const wsag_desk_t *desk, wsag_group_t *group, void *user)
{
    ((wsag_user_t *)user)->affiliation = CHEM;
    return wsag_group_affiliate(desk, group, ((wsag_user_t *)user)->name);
}

static wsag_error_t *allocate(const wsag_desk_t *desk, wsag_group_t *group, void *argument)
{
    const char **limits = argument;
    return wsag_group_allocate(desk, group, limits[0], limits[1], limits[2]);
}

void chem_allocate(wsag_core_t *provider, const char *money, const char *serial,
                   const char *parallel)
{
    change(provider, CHEM, allocate, (const char *[]){money, serial, parallel});
}

static wsag_error_t *set(const wsag_desk_t *desk, wsag_group_t *group, void *members)
{
    return wsag_roster_set_members(&(wsag_enrolment_t){0}, desk, group, members);
}

void chem_set(wsag_core_t *manager, wsag_settings_t member)
{
    apr_array_header_t *members = apr_array_make(test_pool, 1, sizeof member);
    APR_ARRAY_PUSH(members, wsag_settings_t) = member;
    change(manager, CHEM, set, members);
}

static void found_at(wsag_core_t *site)
{
    const char *token;
    ASSERT_OK(wsag_user_add(&token, site->store, &chem_peer, NULL, test_pool));
    change(site, NULL, create, NULL);
}

void chem_found(wsag_core_t *provider, wsag_core_t *manager, wsag_user_t *members[2])
{
    found_at(provider);
    if (manager != provider) {
        found_at(manager);
        change(provider, CHEM, connect_to, NULL);
        change(manager, CHEM, connect_to, "peer");
    }
    chem_allocate(provider, "100", NULL, NULL);
    for (int i = 0; i < 2; i++) {
        change(provider, CHEM, join, members[i]);
        chem_set(manager, (wsag_settings_t){members[i]->name, .privilege = "parallel",
                                            .money_budget = "10"});
    }
}

wsag_error_t *chem_hand_in(wsag_core_t *site, wsag_mail_t *mail, apr_pool_t *pool)
{
    wsag_latch_t latch = WSAG_LATCH;
    wsag_core_receive(site, mail, wsag_latch_open, &latch, pool);
    return wsag_latch_wait(&latch);
}

wsag_mail_t chem_keep(wsag_mail_t mail)
{
    apr_array_header_t *letters = apr_array_copy(test_pool, mail.letters);
    for (int i = 0; i < letters->nelts; i++) {
        wsag_letter_t *letter = &APR_ARRAY_IDX(letters, i, wsag_letter_t);
        const char **texts[] = {&letter->reference,  &letter->agreement, &letter->member,
                                &letter->supersedes, &letter->currency,  &letter->reason};
        for (size_t j = 0; j < WSAG_COUNT(texts); j++)
            *texts[j] = apr_pstrdup(test_pool, *texts[j]);
    }
    mail.letters = letters;
    return mail;
}

static wsag_group_t *group_in(wsag_db_t *db)
{
    wsag_group_t *group;
    ASSERT_OK(wsag_store_group(&group, db, CHEM, test_pool));
    return group;
}

wsag_membership_t chem_member(wsag_db_t *db, const char *name)
{
    wsag_membership_t membership;
    ASSERT_OK(
        wsag_roster_member(&membership, &(wsag_desk_t){db, .pool = test_pool}, group_in(db), name));
    return membership;
}

apr_array_header_t *chem_permits(wsag_db_t *db)
{
    apr_array_header_t *permits;
    wsag_permit_filter_t filter = wsag_usage_filter(group_in(db));
    filter.limit = INT_MAX;
    ASSERT_OK(wsag_store_permits(&permits, db, &filter, test_pool));
    return permits;
}

const wsag_permit_t *chem_permit(const apr_array_header_t *permits, const char *id)
{
    int i = permits->nelts - 1;
    while (i >= 0 && !wsag_same(APR_ARRAY_IDX(permits, i, wsag_permit_t).agreement, id))
        i--;
    return i < 0 ? NULL : &APR_ARRAY_IDX(permits, i, wsag_permit_t);
}

wsag_balance_t chem_balance(wsag_db_t *db, const char *unit)
{
    const wsag_group_t *group = group_in(db);
    wsag_balance_t balance;
    int64_t budget = wsag_same(unit, WSAG_SERIAL_SECONDS)     ? group->serial_budget
                     : wsag_same(unit, WSAG_PARALLEL_SECONDS) ? group->parallel_budget
                                                              : group->money_budget;
    ASSERT_OK(wsag_budget_balance(&balance, &(wsag_desk_t){db, .pool = test_pool},
                                  (wsag_purse_t){"group:" CHEM, unit}, budget));
    return balance;
}

int64_t chem_backlog(wsag_db_t *db)
{
    apr_array_header_t *backlogs;
    ASSERT_OK(wsag_store_backlogs(&backlogs, db, test_pool));
    return backlogs->nelts ? APR_ARRAY_IDX(backlogs, 0, wsag_backlog_t).letters : 0;
}
