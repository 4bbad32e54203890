#include "tests/simulation/model.h"

#include <limits.h>

#include "agreement/case.h"
#include "agreement/pools.h"
#include "store/auctions.h"
#include "store/parts.h"
#include "store/tasks.h"
#include "store/workflows.h"
#include "tests/simulation/accounts.h"
#include "tests/simulation/auditor.h"
#include "tests/simulation/connections.h"
#include "tests/simulation/outside.h"
#include "tests/simulation/wrap.h"
#include "tests/unit/chem.h"

WRAPPED(wsag_case_save);

typedef struct model_t {
    site_t *site;
    wsag_db_t *db;
    apr_hash_t *by_id;
    apr_array_header_t *all; /* known_t * */
    apr_hash_t *reasons;     /* the numbers of requests */
    accounts_t *accounts;
    apr_pool_t *scratch_pool;
} model_t;

void model_begin(site_t *site)
{
    site->model = WSAG_NEW(test_pool, model_t);
    *site->model = (model_t){site,
                             connection_take(site->url, WSAG_ACCESS_READ, test_pool),
                             apr_hash_make(test_pool),
                             apr_array_make(test_pool, 64, sizeof(known_t *)),
                             apr_hash_make(test_pool),
                             accounts_create(test_pool),
                             wsag_pool_create(test_pool)};
}

known_t *model_known(site_t *site, const char *id)
{
    known_t *known = apr_hash_get(site->model->by_id, id, APR_HASH_KEY_STRING);
    if (!known) {
        known = APR_ARRAY_PUSH(site->model->all, known_t *) = WSAG_NEW(test_pool, known_t);
        known->site = site;
        known->id = apr_pstrdup(test_pool, id);
        apr_hash_set(site->model->by_id, known->id, APR_HASH_KEY_STRING, known);
    }
    return known;
}

const apr_array_header_t *model_all(const site_t *site)
{
    return site->model->all;
}

wsag_db_t *model_db(const site_t *site)
{
    return site->model->db;
}

bool model_remembers(const site_t *site, int request)
{
    return apr_hash_get(site->model->reasons, &request, sizeof request);
}

/* Only these are read again after a commit. model_end would notice a change to any other. */
wsag_error_t *__wrap_wsag_case_save(wsag_case_t *item)
{
    model_known((site_t *)item->step->core, item->agreement.id)->is_touched = true;
    return __real_wsag_case_save(item);
}

static void read_history(model_t *model, const wsag_agreement_t *agreement, int64_t after)
{
    apr_array_header_t *events;
    REQUIRE_OK(wsag_store_events_after(&events, model->db, agreement->key, after, ~0U, INT_MAX,
                                       model->scratch_pool));
    WSAG_EACH (const wsag_event_t, event, events) {
        REQUIRE(event->at >= agreement->created && event->at <= fibers_now(),
                "event %ld of %s has a wrong time", event->revision, agreement->id);
        const char *reason = strstr(event->why, "request ");
        int *request = reason ? WSAG_NEW(test_pool, int) : NULL;
        if (request && sscanf(reason, REASON, request) == 1) // NOLINT(cert-err34-c)
            apr_hash_set(model->reasons, request, sizeof *request, request);
    }
}

static void check_change(const wsag_agreement_t *before, const wsag_agreement_t *after)
{
    const char *id = after->id;
    REQUIRE(after->key == before->key && after->created == before->created &&
                after->revision >= before->revision,
            "%s has been replaced, or has lost history", id);
    REQUIRE(after->state == before->state || after->revision > before->revision,
            "%s has changed its state with no record", id);
    REQUIRE(!before->ended ||
                (after->state == before->state && after->ended == before->ended &&
                 (after->balance == before->balance || after->damages > before->damages)),
            "%s has changed after its end", id);
    REQUIRE(!before->observed ||
                (after->observed == before->observed && after->price == before->price),
            "%s was binding, and is no longer so at its price", id);
}

static known_t *with_key(const model_t *model, int64_t key)
{
    EACH_KNOWN (known, model->site) {
        if (known->is_stored && known->now.key == key)
            return known;
    }
    journal_fail("there is no agreement with the key %ld", key);
}

static void take_in(model_t *model, known_t *known, const wsag_agreement_t *agreement)
{
    if (known->is_stored)
        check_change(&known->now, agreement);
    else
        known->first = agreement->forebear ? with_key(model, agreement->forebear) : known;
    int64_t revision = known->is_stored ? known->now.revision : 0;
    if (agreement->revision > revision)
        read_history(model, agreement, revision);
    const char *owner = known->now.owner;
    known->is_stored = true;
    known->now = *agreement;
    known->now.id = known->id;
    known->now.owner = owner ? owner : apr_pstrdup(test_pool, agreement->owner);
    if (!wsag_same(known->run_id, wsag_run_id(agreement)))
        known->run_id = apr_pstrdup(test_pool, wsag_run_id(agreement));
}

/* Of a promise that stands, going by what was asked for and not by the bookings. */
static bool takes(const known_t *known, int64_t source, apr_time_t time)
{
    const wsag_agreement_t *agreement = &known->now;
    return known->is_stored && known->wish && !known->is_reshaped && wsag_in_force(agreement) &&
           !agreement->revoked && !agreement->interrupted && agreement->claim == source &&
           (agreement->commitment != WSAG_BEST_EFFORT || agreement->launched) &&
           agreement->slot_start <= time && time < agreement->slot_end;
}

static int64_t cpus_of(const wish_t *wish)
{
    return wish->cpus + (wish->part != NULL);
}

static void check_capacity(const model_t *model, const apr_array_header_t *capacity)
{
    EACH_KNOWN (known, model->site) {
        const int64_t source = known->now.claim;
        const apr_time_t time = WSAG_MAX(known->now.slot_start, fibers_now());
        if (!takes(known, source, time))
            continue;
        const wish_t site = {.cpus = wsag_demand_of(capacity, WSAG_RESOURCE_CPUS),
                             .gpus = wsag_demand_of(capacity, "gpus")};
        const wish_t *room = source ? with_key(model, source)->wish : &site;
        int64_t cpus = 0, gpus = 0;
        for (int i = 0; i < model->all->nelts; i++) {
            const known_t *other = APR_ARRAY_IDX(model->all, i, known_t *);
            cpus += takes(other, source, time) ? cpus_of(other->wish) : 0;
            gpus += takes(other, source, time) ? other->wish->gpus : 0;
        }
        REQUIRE(!room || (cpus <= cpus_of(room) && gpus <= room->gpus),
                "%ld CPUs and %ld GPUs are promised beside %s, which is too many", cpus, gpus,
                known->id);
    }
}

static const apr_array_header_t *capacity_in(const model_t *model)
{
    apr_array_header_t *capacity;
    REQUIRE_OK(wsag_pools_fitted_capacity(&capacity, model->db, model->scratch_pool));
    return capacity;
}

void model_require_capacity(const site_t *site, const wsag_config_t *config)
{
    REQUIRE(wsag_demand_of(capacity_in(site->model), WSAG_RESOURCE_CPUS) == config->cpus,
            "the store does not have the capacity that is in force");
}

static const wsag_agreement_t *look_up(const model_t *model, const known_t *known)
{
    wsag_agreement_t *agreement;
    REQUIRE_OK(wsag_store_agreement(&agreement, model->db, known->id, model->scratch_pool));
    REQUIRE(agreement || !known->is_stored ||
                (!known->acknowledged && known->now.synchronous && !known->now.observed),
            "agreement %s has vanished", known->id);
    return agreement;
}

static void note_commit(const site_t *site, const apr_array_header_t *changed)
{
    wsag_text_t *text = wsag_text_make(200, changed->pool);
    WSAG_EACH (const wsag_agreement_t, agreement, changed)
        wsag_text_addf(text, " %s %s %s/%d", wsag_kind_names[agreement->kind], agreement->id,
                       wsag_state_name(WSAG_MACHINE_AGREEMENT, agreement->state),
                       (int)agreement->revision);
    journal_step(STEP_COMMIT, "%s: commit%s", site->name, text->data);
}

/* The connection that has written still has the pages in its cache. */
void model_inspect(site_t *site, wsag_db_t *writer, const apr_array_header_t *tables)
{
    model_t *model = site->model;
    apr_pool_t *pool = model->scratch_pool;
    wsag_db_t *reader = model->db;
    model->db = writer;
    apr_pool_clear(pool);
    apr_array_header_t *changed = apr_array_make(pool, 4, sizeof(wsag_agreement_t));
    REQUIRE_OK(model->db->begin(model->db));
    EACH_KNOWN (known, model->site) {
        if (!known->is_touched)
            continue;
        const wsag_agreement_t *agreement = look_up(model, known);
        known->is_touched = false;
        known->is_stored &= agreement != NULL;
        if (agreement)
            APR_ARRAY_PUSH(changed, wsag_agreement_t) = *agreement;
    }
    note_commit(site, changed);
    WSAG_EACH (const wsag_agreement_t, agreement, changed)
        take_in(model, model_known(site, agreement->id), agreement);
    check_capacity(model, capacity_in(model));
    const changes_t changes = {tables, changed};
    if (changes_move_money(&changes))
        accounts_check(model->accounts, site, pool);
    audit_changes(model->db, &changes, pool);
    if (site->is_broker)
        audit_parts(model->db, pool);
    REQUIRE_OK(model->db->end(model->db, true));
    model->db = reader;
}

void model_note_start(site_t *site, const char *run_id)
{
    REQUIRE(!pretended(outside_pretender(site), run_id)->status.started,
            "job %s is submitted again", run_id);
    EACH_KNOWN (known, site) {
        if (!known->is_stored || !known->now.launched || !wsag_same(known->run_id, run_id))
            continue;
        const wish_t *wish = known->first->wish;
        REQUIRE(known->now.observed, "job %s is started with no contract", known->id);
        REQUIRE(++known->first->starts <= 1 + (wish ? wish->reruns : known->now.most_reruns),
                "job %s is started more often than its owner asked", known->id);
        return;
    }
    journal_fail("job %s is started, and the store does not say so", run_id);
}

void model_note_announcement(site_t *site, const char *id, bool accepted)
{
    known_t *known = model_known(site, id);
    REQUIRE(known->is_stored && known->now.state != WSAG_PENDING &&
                accepted == (known->now.observed != 0),
            "the initiator of %s is told a decision that the store does not have", id);
    known->announcements++;
}

const char *model_unfinished(site_t *site)
{
    const model_t *model = site->model;
    apr_pool_t *pool = model->scratch_pool;
    EACH_KNOWN (known, model->site) {
        if (known->is_stored && !known->now.ended)
            return apr_psprintf(pool, "agreement %s has not ended", known->id);
    }
    if (!site->serving ||
        fibers_now() < WSAG_MAX(site->out_until[TO_STORE], site->out_until[TO_OUTSIDE]))
        return "a site is down or cut off";
    if (!site->is_broker && !outside_is_idle(site))
        return "the adapter still has a job or a slot";
    apr_array_header_t *found;
    for (wsag_task_kind_t kind = 0; kind < WSAG_TASK_KIND_COUNT; kind++) {
        REQUIRE_OK(wsag_store_next_tasks(&found, model->db, kind, 1, pool));
        if (found->nelts)
            return apr_psprintf(pool, "a task of kind %d is left", kind);
    }
    REQUIRE_OK(wsag_store_live_workflows(&found, model->db, pool));
    if (found->nelts)
        return "a workflow has not ended";
    REQUIRE_OK(wsag_store_auctions(&found, model->db, false, 0, 1, pool));
    if (found->nelts)
        return "an auction has not ended";
    REQUIRE_OK(wsag_store_parts_with_errands(&found, model->db, pool));
    if (found->nelts)
        return "a supplier has yet to be told something";
    found = apr_array_make(pool, 0, sizeof(const char *));
    REQUIRE_OK(wsag_store_active_sites(found, model->db));
    if (found->nelts)
        return "the broker has yet to hear that a part has ended";
    return chem_backlog(model->db) ? "letters are waiting" : NULL;
}

static void check_outcome(site_t *site, const known_t *known)
{
    const wsag_agreement_t *agreement = look_up(site->model, known);
    REQUIRE(!agreement == !known->is_stored, "%s was stored unseen", known->id);
    if (!agreement)
        return;
    REQUIRE(agreement->revision == known->now.revision, "%s was changed unseen", known->id);
    REQUIRE(!agreement->booked_until && !agreement->held && !agreement->unreleased,
            "%s has ended, and still holds something", known->id);
    REQUIRE(!agreement->acceptance_address || known->announcements,
            "the initiator of %s was never told", known->id);
    if (agreement->kind == WSAG_KIND_JOB && agreement->observed && !agreement->successor &&
        !site->is_broker)
        REQUIRE(pretended(outside_pretender(site), known->run_id)->status.started ==
                    agreement->job_started,
                "job %s did not start when its record says", known->id);
}

void model_end(site_t *site)
{
    model_t *model = site->model;
    REQUIRE_OK(model->db->begin(model->db));
    EACH_KNOWN (known, model->site)
        check_outcome(site, known);
    accounts_check_closed(site, model->scratch_pool);
    audit_all(model->db, model->scratch_pool);
    REQUIRE_OK(model->db->end(model->db, true));
}
