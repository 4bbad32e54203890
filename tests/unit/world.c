#include "tests/unit/world.h"

#include <stdatomic.h>

#include "auth/users.h"
#include "store/tasks.h"

wsag_core_t core;
pretender_t *pretender;
wsag_user_t admin, alice, bob;
wsag_send_fn *world_send;

static _Atomic apr_time_t now;
static const wsag_schemas_t *schemas;
static const char *store_url;
static apr_pool_t *run_pool; /* of one run of the site */

static apr_time_t read_clock(void)
{
    return now;
}

int64_t world_now(void)
{
    return (now - AT(0)) / WSAG_SECOND;
}

void world_dawdle(void)
{
    now += 5 * WSAG_SECOND;
}

static void fill_store(void)
{
    wsag_user_t *users[] = {&admin, &alice, &bob};
    const char *names[] = {WSAG_ADMIN, "alice", "bob"}, *token;
    for (size_t i = 0; i < WSAG_COUNT(users); i++) {
        *users[i] = (wsag_user_t){.name = names[i], .admin = i == 0};
        ASSERT_OK(wsag_user_add(&token, core.store, users[i], NULL, test_pool));
    }
    for (wsag_kind_t kind = 0; kind < WSAG_KIND_COUNT; kind++) {
        wsag_publication_t added = {.version = {.added = now, .added_by = WSAG_ADMIN}};
        ASSERT_OK(wsag_repository_add(&added, core.repository, stock_template(kind, test_pool),
                                      test_pool));
    }
}

static void start_site(const char *text, bool create)
{
    wsag_config_t *config = (wsag_config_t *)core.config;
    if (text)
        ASSERT_OK(wsag_config_parse(&config, text, "config", test_pool));
    run_pool = wsag_pool_create(NULL);
    core = (wsag_core_t){.config = config, .adapter = &pretender->adapter, .clock = read_clock};
    core.send = world_send;
    ASSERT_OK(wsag_store_open(&core.store, store_url, create, run_pool));
    core.repository = wsag_repository_create(core.store, schemas, run_pool);
    if (create)
        fill_store();
    ASSERT_OK(wsag_core_open(&core, run_pool));
    wsag_core_catch_up(&core);
}

static void stop_site(WSAG_UNUSED void *nothing)
{
    wsag_core_stop(&core);
    apr_pool_destroy(run_pool);
}

static void audit_at_end(WSAG_UNUSED void *nothing)
{
    world_audit();
}

void world_begin(const char *config, int64_t cluster_cpus)
{
    now = AT(0);
    store_url = test_store_url();
    ASSERT_OK(wsag_schemas_load(&schemas, NULL, test_pool));
    pretender = pretender_create(cluster_cpus, read_clock, test_pool);
    start_site(config, true);
    /* Before anything else of the pool's, such as its subpools, goes. */
    apr_pool_t *ending = wsag_pool_create(test_pool);
    wsag_pool_own(ending, NULL, stop_site);
    wsag_pool_own(ending, NULL, audit_at_end);
}

void world_restart(int64_t time, const char *config)
{
    stop_site(NULL);
    now = AT(time);
    pretender_tick(pretender);
    start_site(config, false);
}

static wsag_db_t *snapshot(void)
{
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, core.store));
    return db;
}

static apr_time_t next_due(void)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    apr_time_t next = pretender_next_end(pretender);
    wsag_db_t *db = snapshot();
    for (wsag_task_kind_t kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        apr_array_header_t *tasks;
        ASSERT_OK(wsag_store_next_tasks(&tasks, db, kind, 1, pool));
        if (tasks->nelts)
            next = WSAG_MIN(next, APR_ARRAY_IDX(tasks, 0, wsag_task_t).due);
    }
    wsag_store_end_reading(core.store, db);
    apr_pool_destroy(pool);
    return next;
}

void world_run_to(int64_t time)
{
    do {
        apr_time_t next = next_due() + WSAG_SECOND - 1; /* retries fall between the seconds */
        now = WSAG_MAX(now, WSAG_MIN(next - next % WSAG_SECOND, AT(time)));
        pretender_tick(pretender);
        wsag_core_catch_up(&core);
    } while (now < AT(time) || pretender_next_end(pretender) <= now);
}

void world_audit(void)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_audit_t audit;
    wsag_db_t *db = snapshot();
    wsag_error_t *err = wsag_core_audit(&audit, &core, db, pool);
    wsag_store_end_reading(core.store, db);
    ASSERT_TEXT(err ? err->message : apr_array_pstrcat(pool, audit.findings, '\n'), "");
    wsag_error_clear(err);
    apr_pool_destroy(pool);
}

static bool is_open(wsag_latch_t *latch)
{
    pthread_mutex_lock(&latch->lock);
    bool open = latch->open;
    pthread_mutex_unlock(&latch->lock);
    return open;
}

wsag_error_t *world_quote(wsag_quote_t **quote, wish_t wish, apr_pool_t *pool)
{
    wish.owner = wish.owner ? wish.owner : &alice;
    wsag_offer_t offer = wish_offer(wish, wish_write(wish, pool));
    ASSERT_OK(wsag_schemas_validate(schemas, xmlDocGetRootElement(offer.document), pool));
    wsag_db_t *db = snapshot();
    wsag_error_t *err = wsag_core_quote(quote, &core, db, &offer, pool);
    wsag_store_end_reading(core.store, db);
    return err;
}

wsag_error_t *world_offer(const char **id, wish_t wish)
{
    apr_pool_t *pool = wsag_pool_create_apart(test_pool);
    wsag_quote_t *quote;
    WSAG_TRY(world_quote(&quote, wish, pool));
    if (id)
        *id = apr_pstrdup(test_pool, wsag_quote_id(quote));
    wsag_latch_t latch = WSAG_LATCH;
    wsag_core_hold(&core, quote, wsag_latch_open, &latch);
    wsag_core_catch_up(&core);
    while (!is_open(&latch))
        world_run_to(world_now() + 1);
    apr_pool_clear(pool);
    return wsag_latch_wait(&latch);
}

const char *world_agree(wish_t wish)
{
    const char *id = NULL;
    ASSERT_OK(world_offer(&id, wish));
    return id;
}

const wsag_agreement_t *world_find(const char *id)
{
    wsag_agreement_t *agreement;
    wsag_db_t *db = snapshot();
    wsag_error_t *err = wsag_core_find(&agreement, db, &admin, id, test_pool);
    wsag_store_end_reading(core.store, db);
    ASSERT_OK(err);
    return agreement;
}

/* What a step leaves in its pool may point into the templates, which go at a restart. */
static apr_pool_t *step_pool(void)
{
    return wsag_pool_create_apart(run_pool);
}

static wsag_error_t *and_catch_up(wsag_error_t *err)
{
    wsag_core_catch_up(&core);
    return err;
}

wsag_error_t *world_command(command_fn *command, const wsag_user_t *user, const char *id)
{
    return and_catch_up(command(&core, (wsag_command_t){user, id, NULL}, step_pool()));
}

wsag_error_t *world_release(const wsag_user_t *user, const char *id, int64_t from)
{
    return and_catch_up(wsag_core_release(&(apr_time_t){AT(from)}, &core,
                                          (wsag_command_t){user, id, NULL}, step_pool()));
}

wsag_maintenance_t world_window;

wsag_error_t *world_maintenance(wsag_losses_t *losses, int64_t from, int64_t until, bool force)
{
    world_window = (wsag_maintenance_t){.slot_start = AT(from), .slot_end = AT(until)};
    return and_catch_up(
        wsag_core_add_maintenance(losses, &core, &admin, &world_window, force, step_pool()));
}
