#include "evaluator/committee.h"

#include "base/log.h"
#include "remote/dialer.h"

/* Judging a request's worth of bids takes a busy site longer than an ordinary call. */
#define LEAST_PATIENCE_WITH_BIDS (20 * WSAG_SECOND)

typedef struct committee_t {
    const wsag_charter_t *charter;
    wsag_core_t *core;
    wsag_site_t *sites[WSAG_MOST_EVALUATORS]; /* NULL for one that is not in the list */
    apr_pool_t *pool;
} committee_t;

static wsag_error_t *name_all(wsag_charter_t *charter, wsag_db_t *db, apr_pool_t *pool)
{
    apr_array_header_t *sites;
    WSAG_TRY(wsag_store_sites(&sites, db, WSAG_SITE_EVALUATOR, pool));
    if (sites->nelts < 2 || sites->nelts > WSAG_MOST_EVALUATORS)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "a private auction needs 2 to %d evaluators, and the site lists %d; see "
                           "'wsag site add --as evaluator'",
                           WSAG_MOST_EVALUATORS, sites->nelts);
    WSAG_EACH (wsag_site_t, site, sites)
        charter->names[charter->evaluators++] = site->name;
    return NULL;
}

static wsag_error_t *find_sites(committee_t *committee, wsag_charter_t *unnamed)
{
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, committee->core->store));
    wsag_error_t *err = unnamed ? name_all(unnamed, db, committee->pool) : NULL;
    for (int i = 0; !err && i < committee->charter->evaluators; i++)
        err = wsag_store_site(&committee->sites[i], db, committee->charter->names[i],
                              committee->pool);
    wsag_store_end_reading(committee->core->store, db);
    return err;
}

wsag_error_t *wsag_committee_appoint(wsag_charter_t *charter, wsag_core_t *core, apr_pool_t *pool)
{
    committee_t committee = {charter, core, .pool = pool};
    wsag_dial_t calls[WSAG_MOST_EVALUATORS];
    WSAG_TRY(find_sites(&committee, charter->evaluators ? NULL : charter));
    for (int i = 0; i < charter->evaluators; i++) {
        const wsag_site_t *site = committee.sites[i];
        if (!site || !(site->roles & WSAG_SITE_EVALUATOR))
            return wsag_errorf(WSAG_ERR_NOT_FOUND, "the site lists no evaluator '%s'",
                               wsag_printable(charter->names[i], 80, pool));
        charter->names[i] = site->name;
        calls[i] = (wsag_dial_t){site, "Evaluator", .body = "<GetEvaluatorKey/>"};
    }
    wsag_dial_all(core->dialer, calls, charter->evaluators, pool);
    wsag_curve_t curve = wsag_curve_create(pool);
    for (int i = 0; i < charter->evaluators; i++) {
        WSAG_TRY(wsag_dial_error(&calls[i]));
        charter->keys[i] = wsag_dial_text(calls[i].reply, "Key", pool);
        if (!charter->keys[i] || !wsag_public_key_parse(&curve, charter->keys[i]))
            return wsag_errorf(WSAG_ERR_INVALID, "%s: its reply has no key", charter->names[i]);
    }
    return NULL;
}

static void carry(void *argument, wsag_evaluator_round_t *round)
{
    const committee_t *committee = argument;
    apr_pool_t *pool = committee->pool, *scratch_pool = wsag_pool_create(pool);
    wsag_text_t *body = wsag_text_make(strlen(round->shown) + 2000, scratch_pool);
    wsag_text_add(body, "<Evaluate>");
    wsag_dial_add(body, "Charter", wsag_charter_format(committee->charter, scratch_pool));
    wsag_dial_add(body, "Kind", wsag_entry_kind_names[round->kind]);
    wsag_dial_add(body, "Shown", round->shown);
    wsag_text_add(body, "</Evaluate>");
    apr_interval_time_t timeout =
        WSAG_MAX(committee->core->config->site_timeout,
                 round->kind == WSAG_ENTRY_BID ? LEAST_PATIENCE_WITH_BIDS : 0);
    wsag_dial_t calls[WSAG_MOST_EVALUATORS];
    int seats[WSAG_MOST_EVALUATORS], count = 0;
    for (int seat = 0; seat < committee->charter->evaluators; seat++) {
        if (!(round->seats & 1U << seat))
            continue;
        round->problems[seat] = "is not in the list of sites";
        seats[count] = seat;
        calls[count] =
            (wsag_dial_t){committee->sites[seat], "Evaluator", body->data, .timeout = timeout};
        count += committee->sites[seat] != NULL;
    }
    wsag_dial_all(committee->core->dialer, calls, count, scratch_pool);
    for (int i = 0; i < count; i++) {
        const char *entries = wsag_dial_text(calls[i].reply, "Entries", pool);
        round->replies[seats[i]] = entries ? entries : "";
        round->problems[seats[i]] = calls[i].code ? apr_pstrdup(pool, calls[i].problem) : NULL;
    }
    apr_pool_destroy(scratch_pool);
}

wsag_error_t *wsag_committee_work(wsag_board_t *board,
                                  wsag_error_t *(*task)(wsag_board_t *, wsag_carrier_fn *, void *),
                                  wsag_core_t *core)
{
    const wsag_charter_t *charter = &board->charter;
    committee_t committee = {charter, core, .pool = board->curve.pool};
    WSAG_TRY(find_sites(&committee, NULL));
    wsag_error_t *err = task(board, carry, &committee);
    for (int i = 0; i < charter->evaluators; i++) {
        if (board->seats[i].offence)
            wsag_warn("in auction %s the evaluator %s %s", charter->auction, charter->names[i],
                      board->seats[i].offence);
    }
    return err;
}
