#include "groups/roster.h"

#include <strings.h>

#include <apr_hash.h>

#include "auth/users.h"
#include "base/text.h"
#include "groups/manager.h"
#include "groups/setup.h"

enum {
    MOST_AT_ONCE = 2000, /* they are one transaction, for which all others wait */
    MOST_PROBLEMS = 20
};

wsag_error_t *wsag_roster_is_here(const wsag_group_t *group)
{
    return group->remote ? wsag_errorf(WSAG_ERR_BAD_STATE,
                                       "%s is managed on another site; ask that one", group->name)
                         : NULL;
}

static wsag_error_t *read_limit(int64_t *limit, const char *text, const char *what,
                                const char *unit, apr_pool_t *pool)
{
    if (!text)
        return NULL;
    return wsag_error_wrapf(wsag_budget_parse(limit, text, unit), "the %s '%s'", what,
                            wsag_printable(text, 60, pool));
}

static bool is_default(const char *text)
{
    return text && strcasecmp(text, "default") == 0;
}

static wsag_error_t *read_privilege(int *privilege, const char *text, apr_pool_t *pool)
{
    for (int i = 0; text && i < WSAG_PRIVILEGE_COUNT; i++) {
        if (strcasecmp(text, wsag_privilege_names[i]) == 0) {
            *privilege = i;
            return NULL;
        }
    }
    return text ? wsag_errorf(WSAG_ERR_INVALID,
                              "'%s' is not a privilege; give serial, parallel or none",
                              wsag_printable(text, 60, pool))
                : NULL;
}

static wsag_error_t *read_rules(wsag_role_t *rules, const wsag_settings_t *settings,
                                const wsag_group_t *group, apr_pool_t *pool)
{
    WSAG_TRY(read_privilege(&rules->privilege, settings->privilege, pool));
    WSAG_TRY(read_limit(&rules->money_cap, settings->money_cap, "cap", group->currency, pool));
    return read_limit(&rules->cpu_cap, settings->cpu_cap, "CPU cap", WSAG_CPU_SECONDS, pool);
}

wsag_error_t *wsag_roster_set_role(const wsag_desk_t *desk, const wsag_group_t *group,
                                   const wsag_settings_t *settings)
{
    wsag_role_t *earlier,
        role = {group->name, settings->name, WSAG_SERIAL_WORK, WSAG_UNLIMITED, WSAG_UNLIMITED};
    WSAG_TRY(wsag_roster_is_here(group));
    WSAG_TRY(wsag_check_name(role.name, "role", desk->pool));
    if (settings->role || settings->money_budget || settings->cpu_budget)
        return wsag_errorf(WSAG_ERR_INVALID, "only a member has a role and budgets");
    WSAG_TRY(wsag_store_role(&earlier, desk->db, group->name, role.name, desk->pool));
    role = earlier ? *earlier : role;
    WSAG_TRY(read_rules(&role, settings, group, desk->pool));
    return wsag_store_save_role(desk->db, &role, !earlier);
}

static wsag_error_t *read_own_rules(wsag_member_t *member, wsag_settings_t settings,
                                    const wsag_group_t *group, apr_pool_t *pool)
{
    wsag_role_t rules = {
        .privilege = is_default(settings.privilege) ? WSAG_AS_ROLE : member->privilege,
        .money_cap = is_default(settings.money_cap) ? WSAG_AS_ROLE : member->money_cap,
        .cpu_cap = is_default(settings.cpu_cap) ? WSAG_AS_ROLE : member->cpu_cap,
    };
    const char **texts[] = {&settings.privilege, &settings.money_cap, &settings.cpu_cap};
    for (size_t i = 0; i < WSAG_COUNT(texts); i++)
        *texts[i] = is_default(*texts[i]) ? NULL : *texts[i];
    WSAG_TRY(read_rules(&rules, &settings, group, pool));
    member->privilege = rules.privilege;
    member->money_cap = rules.money_cap;
    member->cpu_cap = rules.cpu_cap;
    return NULL;
}

static wsag_error_t *read_role(wsag_member_t *member, const wsag_desk_t *desk, const char *name)
{
    wsag_role_t *role;
    if (!name)
        return NULL;
    WSAG_TRY(wsag_store_role(&role, desk->db, member->group_name, name, desk->pool));
    if (!role)
        return wsag_errorf(WSAG_ERR_INVALID, "%s has no role '%s'; add that first",
                           member->group_name, wsag_printable(name, 80, desk->pool));
    member->role = role->name;
    return NULL;
}

static wsag_error_t *set_budgets(wsag_member_t *member, const wsag_desk_t *desk,
                                 const wsag_group_t *group, const wsag_settings_t *settings)
{
    const char *account = wsag_member_account(group->name, member->name, desk->pool);
    int64_t money = member->money_budget, cpu = member->cpu_budget;
    WSAG_TRY(read_limit(&money, settings->money_budget, "budget", group->currency, desk->pool));
    WSAG_TRY(read_limit(&cpu, settings->cpu_budget, "CPU budget", WSAG_CPU_SECONDS, desk->pool));
    WSAG_TRY(wsag_budget_set(&member->money_budget, desk, (wsag_purse_t){account, group->currency},
                             money));
    return wsag_budget_set(&member->cpu_budget, desk, (wsag_purse_t){account, WSAG_CPU_SECONDS},
                           cpu);
}

static bool differ(const wsag_member_t *a, const wsag_member_t *b)
{
    return !wsag_same(a->role, b->role) || a->privilege != b->privilege ||
           a->money_cap != b->money_cap || a->cpu_cap != b->cpu_cap ||
           a->money_budget != b->money_budget || a->cpu_budget != b->cpu_budget;
}

static wsag_error_t *set_member(wsag_enrolment_t *outcome, apr_hash_t *seen,
                                const wsag_desk_t *desk, const wsag_group_t *group,
                                const wsag_settings_t *settings)
{
    wsag_member_t *earlier, member = {.group_name = group->name,
                                      .name = settings->name,
                                      .role = WSAG_USUAL_ROLE,
                                      .privilege = WSAG_AS_ROLE,
                                      .money_cap = WSAG_AS_ROLE,
                                      .cpu_cap = WSAG_AS_ROLE,
                                      .cpu_budget = WSAG_UNLIMITED};
    WSAG_TRY(wsag_check_name(member.name, "member", desk->pool));
    WSAG_TRY(wsag_store_member(&earlier, desk->db, group->name, member.name, desk->pool));
    member = earlier ? *earlier : member;
    if (apr_hash_get(seen, member.name, APR_HASH_KEY_STRING))
        return wsag_errorf(WSAG_ERR_INVALID, "%s is listed twice", member.name);
    apr_hash_set(seen, member.name, APR_HASH_KEY_STRING, settings);
    WSAG_TRY(read_role(&member, desk, settings->role));
    WSAG_TRY(read_own_rules(&member, *settings, group, desk->pool));
    WSAG_TRY(set_budgets(&member, desk, group, settings));
    outcome->added += !earlier;
    outcome->changed += earlier && differ(earlier, &member);
    return wsag_store_save_member(desk->db, &member, !earlier);
}

wsag_error_t *wsag_roster_set_members(wsag_enrolment_t *outcome, const wsag_desk_t *desk,
                                      const wsag_group_t *group, const apr_array_header_t *members)
{
    apr_hash_t *seen = apr_hash_make(desk->pool);
    wsag_text_t *problems = wsag_text_make(0, desk->pool);
    *outcome = (wsag_enrolment_t){0};
    WSAG_TRY(wsag_roster_is_here(group));
    if (members->nelts > MOST_AT_ONCE)
        return wsag_errorf(WSAG_ERR_LIMIT, "at most %d members can be set at once", MOST_AT_ONCE);
    for (int i = 0, count = 0; i < members->nelts && count < MOST_PROBLEMS; i++) {
        const wsag_settings_t *settings = &APR_ARRAY_IDX(members, i, wsag_settings_t);
        wsag_error_t *err = set_member(outcome, seen, desk, group, settings);
        if (err && err->code == WSAG_ERR_UNAVAILABLE)
            return err;
        if (err && settings->row)
            err = wsag_error_wrapf(err, "row %d", settings->row);
        if (err)
            wsag_text_addf(problems, "%s%s", count++ ? "\n" : "", err->message);
        wsag_error_clear(err);
    }
    return problems->size ? wsag_errorf(WSAG_ERR_INVALID, "%s", problems->data) : NULL;
}

static wsag_error_t *describe(wsag_membership_t *membership, const wsag_desk_t *desk,
                              const wsag_group_t *group, const wsag_member_t *member)
{
    const char *account = wsag_member_account(group->name, member->name, desk->pool);
    *membership = (wsag_membership_t){.member = *member, .currency = group->currency};
    WSAG_TRY(wsag_member_resolve(&membership->member, desk));
    WSAG_TRY(wsag_budget_balance(&membership->money, desk, (wsag_purse_t){account, group->currency},
                                 member->money_budget));
    return wsag_budget_balance(&membership->cpu, desk, (wsag_purse_t){account, WSAG_CPU_SECONDS},
                               member->cpu_budget);
}

wsag_error_t *wsag_roster_member(wsag_membership_t *membership, const wsag_desk_t *desk,
                                 const wsag_group_t *group, const char *name)
{
    wsag_member_t *member;
    WSAG_TRY(wsag_roster_is_here(group));
    WSAG_TRY(wsag_store_member(&member, desk->db, group->name, name, desk->pool));
    return member ? describe(membership, desk, group, member)
                  : wsag_errorf(WSAG_ERR_NOT_FOUND, "the manager of %s has no member '%s'",
                                group->name, wsag_printable(name, 80, desk->pool));
}

wsag_error_t *wsag_roster_members(apr_array_header_t **memberships, const wsag_desk_t *desk,
                                  const wsag_group_t *group, const char *after, int limit)
{
    apr_array_header_t *members;
    WSAG_TRY(wsag_roster_is_here(group));
    WSAG_TRY(wsag_store_members(&members, desk->db, group->name, after, limit, desk->pool));
    *memberships = apr_array_make(desk->pool, members->nelts, sizeof(wsag_membership_t));
    for (int i = 0; i < members->nelts; i++)
        WSAG_TRY(describe(apr_array_push(*memberships), desk, group,
                          &APR_ARRAY_IDX(members, i, wsag_member_t)));
    return NULL;
}
