#include "agreement/janitor.h"

#include "agreement/duty.h"
#include "agreement/pricing.h"
#include "agreement/scheduler.h"
#include "base/log.h"
#include "store/census.h"
#include "store/custodies.h"
#include "store/retention.h"

#define ROUND (5 * WSAG_SECOND)
#define BREATHER (WSAG_SECOND / 100)

/* Each of these takes one step, and the writer has no part in it unless there is work. */

static wsag_error_t *count_some(bool *finished, wsag_core_t *core)
{
    wsag_db_t *db;
    int64_t key = 0;
    *finished = true;
    WSAG_TRY(wsag_duty_begin_reading(&db, core));
    if (!db)
        return NULL;
    wsag_error_t *err = wsag_store_census_step(&key, db);
    wsag_store_end_reading(core->store, db);
    *finished = !key;
    return err || !key ? err : wsag_store_transact(core->store, wsag_store_extend_census, NULL);
}

typedef struct chore_t {
    wsag_purge_t purge;
    const char *name;
    apr_time_t last_pass;
} chore_t;

static wsag_error_t *purge_some(bool *finished, chore_t *chore, wsag_core_t *core,
                                apr_interval_time_t kept)
{
    wsag_purge_t *purge = &chore->purge;
    apr_time_t now = core->clock();
    wsag_db_t *db = NULL;
    if (kept && (now < chore->last_pass || now >= chore->last_pass + WSAG_MIN(kept, WSAG_DAY)))
        WSAG_TRY(wsag_duty_begin_reading(&db, core));
    *finished = !db;
    if (*finished)
        return NULL;
    bool found = false;
    purge->ended_before = now - kept;
    wsag_error_t *err = wsag_store_seek_remains(&found, finished, purge, db);
    wsag_store_end_reading(core->store, db);
    WSAG_TRY(err);
    if (*finished) {
        if (purge->rows)
            wsag_log("retention has removed %" APR_INT64_T_FMT " rows of old %s", purge->rows,
                     chore->name);
        *chore = (chore_t){{.what = purge->what}, chore->name, now};
    }
    wsag_purge_t attempt = *purge;
    if (found)
        WSAG_TRY(wsag_store_transact(core->store, wsag_store_purge, &attempt));
    *purge = attempt;
    return NULL;
}

static wsag_error_t *take_steps(bool *finished, chore_t *chores, wsag_core_t *core)
{
    bool counted, samples_done, agreements_done, workflows_done, custodies_done, auctions_done;
    WSAG_TRY(wsag_adjust_prices(core, false));
    WSAG_TRY(count_some(&counted, core));
    WSAG_TRY(purge_some(&samples_done, &chores[0], core, core->config->keep_samples));
    WSAG_TRY(purge_some(&agreements_done, &chores[1], core, core->config->keep_agreements));
    WSAG_TRY(purge_some(&workflows_done, &chores[2], core, core->config->keep_agreements));
    WSAG_TRY(purge_some(&custodies_done, &chores[3], core, WSAG_CUSTODY_KEPT));
    WSAG_TRY(purge_some(&auctions_done, &chores[4], core, core->config->keep_agreements));
    *finished = counted && samples_done && agreements_done && workflows_done && custodies_done &&
                auctions_done;
    return NULL;
}

static void *keep_house(void *argument)
{
    wsag_core_t *core = argument;
    chore_t chores[] = {{{.what = WSAG_OLD_SAMPLES}, "samples", 0},
                        {{.what = WSAG_OLD_AGREEMENTS}, "agreements", 0},
                        {{.what = WSAG_OLD_WORKFLOWS}, "workflows", 0},
                        {{.what = WSAG_OLD_CUSTODIES}, "private auctions", 0},
                        {{.what = WSAG_OLD_AUCTIONS}, "auctions", 0}};
    bool failing = false, finished = false;
    while (wsag_scheduler_pause(core->scheduler, finished || failing ? ROUND : BREATHER)) {
        wsag_error_t *err = take_steps(&finished, chores, core);
        if (err && !failing)
            wsag_warn("prices, the census and retention have to wait: %s", err->message);
        failing = err != NULL;
        wsag_error_clear(err);
    }
    return NULL;
}

wsag_error_t *wsag_janitor_start(wsag_core_t *core)
{
    return wsag_thread_start(&core->janitor, keep_house, core, "housekeeping");
}

void wsag_janitor_stop(wsag_core_t *core)
{
    wsag_thread_join(&core->janitor);
}
