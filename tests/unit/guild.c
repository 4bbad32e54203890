#include "tests/unit/guild.h"

#include "agreement/messenger.h"

line_t to_manager, to_provider;

static wsag_core_t elsewhere, *manager;
static apr_pool_t *manager_pool;
static apr_array_header_t *strays; /* wsag_mail_t */

static wsag_error_t *hand_in(wsag_mail_t *mail, apr_pool_t *pool)
{
    return chem_hand_in(mail->from_manager ? &core : manager, mail, pool);
}

static wsag_error_t *carry(wsag_delivery_t *delivery)
{
    line_t line = delivery->to_manager ? to_manager : to_provider;
    wsag_mail_t mail = {&chem_peer, CHEM, !delivery->to_manager, delivery->letters, NULL};
    delivery->undelivered = line == CUT;
    if (line == HELD_UP)
        APR_ARRAY_PUSH(strays, wsag_mail_t) = chem_keep(mail);
    if (line != CUT && line != HELD_UP)
        ASSERT_OK(hand_in(&mail, delivery->pool));
    delivery->answers = mail.answers;
    return line == SOUND ? NULL : wsag_errorf(WSAG_ERR_UNAVAILABLE, "the line is bad");
}

void guild_replay(void)
{
    if (strays->nelts)
        ASSERT_OK(hand_in(&APR_ARRAY_IDX(strays, test_random(strays->nelts), wsag_mail_t),
                          wsag_pool_create_apart(test_pool)));
}

static void start_manager(void)
{
    manager_pool = wsag_pool_create(NULL);
    elsewhere = (wsag_core_t){.config = core.config,
                              .adapter = &pretender_create(0, core.clock, manager_pool)->adapter,
                              .send = carry,
                              .clock = core.clock};
    ASSERT_OK(wsag_store_open(&elsewhere.store, test_store_url(), true, manager_pool));
    ASSERT_OK(wsag_core_open(&elsewhere, manager_pool));
}

static wsag_db_t *snapshot(const wsag_core_t *site)
{
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, site->store));
    return db;
}

static void stop_manager(WSAG_UNUSED void *nothing)
{
    wsag_audit_t audit;
    wsag_db_t *db = snapshot(manager);
    ASSERT_OK(wsag_core_audit(&audit, manager, db, test_pool));
    wsag_store_end_reading(manager->store, db);
    ASSERT_TEXT(apr_array_pstrcat(test_pool, audit.findings, '\n'), "");
    wsag_core_stop(&elsewhere);
    apr_pool_destroy(manager_pool);
}

void guild_allocate(const char *money, const char *serial, const char *parallel)
{
    chem_allocate(&core, money, serial, parallel);
}

void guild_set(wsag_settings_t member)
{
    chem_set(manager, member);
}

void guild_begin(bool remote, const char *config)
{
    to_manager = to_provider = SOUND;
    strays = apr_array_make(test_pool, 0, sizeof(wsag_mail_t));
    world_send = carry;
    world_begin(config, 0);
    manager = remote ? &elsewhere : &core;
    if (remote) {
        start_manager();
        wsag_pool_own(wsag_pool_create(test_pool), NULL, stop_manager);
    }
    chem_found(&core, manager, (wsag_user_t *[]){&alice, &bob});
}

void guild_catch_up(void)
{
    wsag_core_catch_up(manager);
    wsag_core_catch_up(&core);
}

wsag_error_t *guild_terminate(const char *id)
{
    return wsag_core_terminate_for_group(manager, CHEM, &(wsag_command_t){&chem_peer, id, "enough"},
                                         test_pool);
}

wsag_membership_t guild_member(const char *name)
{
    wsag_db_t *db = snapshot(manager);
    wsag_membership_t membership = chem_member(db, name);
    wsag_store_end_reading(manager->store, db);
    return membership;
}

wsag_balance_t guild_balance(const char *unit)
{
    wsag_db_t *db = snapshot(&core);
    wsag_balance_t balance = chem_balance(db, unit);
    wsag_store_end_reading(core.store, db);
    return balance;
}

apr_array_header_t *guild_permits(void)
{
    wsag_db_t *db = snapshot(manager);
    apr_array_header_t *permits = chem_permits(db);
    wsag_store_end_reading(manager->store, db);
    return permits;
}

const wsag_permit_t *guild_permit(const char *id)
{
    return chem_permit(guild_permits(), id);
}

static int64_t backlog_of(const wsag_core_t *site)
{
    wsag_db_t *db = snapshot(site);
    int64_t letters = chem_backlog(db);
    wsag_store_end_reading(site->store, db);
    return letters;
}

int64_t guild_backlog(void)
{
    return backlog_of(&core) + backlog_of(manager);
}
