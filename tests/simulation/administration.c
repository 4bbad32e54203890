#include "tests/simulation/administration.h"

#include "agreement/funds.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/request.h"

typedef struct closure_t {
    request_t request;
    wsag_maintenance_t window;
    bool force;
} closure_t;

static wsag_error_t *send_window(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    closure_t *closure = (closure_t *)request;
    wsag_maintenance_t window = {0, closure->window.slot_start, closure->window.slot_end,
                                 request->reason};
    WSAG_TRY(wsag_core_add_maintenance(&(wsag_losses_t){0}, core, &admin, &window, closure->force,
                                       pool));
    closure->window.key = window.key;
    return NULL;
}

static bool is_planned(const request_t *request, apr_pool_t *pool)
{
    apr_array_header_t *windows;
    REQUIRE_OK(wsag_store_maintenance(&windows, model_db(request->site), 0, WSAG_NEVER, pool));
    WSAG_EACH (const wsag_maintenance_t, window, windows) {
        if (wsag_same(window->reason, request->reason))
            return true;
    }
    return false;
}

int64_t add_maintenance(site_t *site, int64_t from, int64_t until, bool force)
{
    closure_t *closure =
        REQUEST(closure_t,
                {"add maintenance", apr_psprintf(test_pool, "%ld-%ld", from, until), &admin,
                 .send = send_window, is_planned, is_planned, site},
                {.slot_start = AT(from), .slot_end = AT(until)}, force);
    return request_make(&closure->request) ? closure->window.key : 0;
}

static wsag_error_t *send_removal(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    return wsag_core_remove_maintenance(core, &admin, ((closure_t *)request)->window.key, pool);
}

bool remove_maintenance(site_t *site, int64_t number)
{
    return request_make(
        &REQUEST(closure_t,
                 {"remove maintenance", NULL, &admin, .send = send_removal, .site = site},
                 .window = {.key = number})
             ->request);
}

typedef struct reload_t {
    request_t request;
    const wsag_config_t *config;
} reload_t;

/* One thread of the daemon takes its signals, so reloads never overlap. */
static wsag_error_t *send_config(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    provider.config = ((reload_t *)request)->config;
    wsag_error_t *err = wsag_core_reconfigure(core, provider.config, pool);
    if (!provider.crashed)
        model_require_capacity(&provider, core->config);
    pthread_mutex_unlock(&lock);
    return err;
}

bool change_capacity(int64_t cpus, int64_t gpus)
{
    return request_make(
        &REQUEST(reload_t,
                 {"change the capacity", apr_ltoa(test_pool, cpus), &admin, .send = send_config},
                 cast_config(cpus, gpus))
             ->request);
}

static wsag_error_t *send_grant(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    wsag_ledger_order_t order = {request->about, "EUR", .amount = WSAG_MONEY_UNIT,
                                 .reference = request->reason};
    return wsag_core_order(core, &admin, wsag_ledger_grant, &order, pool);
}

static bool is_granted(const request_t *request, apr_pool_t *pool)
{
    wsag_transfer_t *transfer;
    REQUIRE_OK(
        wsag_store_transfer_by_reference(&transfer, model_db(&provider), request->reason, pool));
    return transfer;
}

bool grant(const wsag_user_t *user)
{
    return request_make(REQUEST(request_t, "grant", user->name, &admin, .send = send_grant,
                                is_granted, is_granted));
}
