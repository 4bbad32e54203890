#include "agreement/spec.h"

#include "agreement/cap.h"
#include "agreement/case.h"
#include "store/searches.h"
#include "store/successions.h"

#define LEAST_UNBOOKED_MEMORY (INT64_C(256) << 20)

static void set_amounts(wsag_job_spec_t *spec, const apr_array_header_t *resources)
{
    spec->resources = resources;
    spec->cpus = wsag_demand_of(resources, WSAG_RESOURCE_CPUS);
    spec->memory = wsag_demand_of(resources, WSAG_RESOURCE_MEMORY);
    spec->storage = wsag_demand_of(resources, WSAG_RESOURCE_STORAGE);
}

wsag_job_spec_t wsag_spec_of(const wsag_core_t *core, const wsag_agreement_t *agreement,
                             const wsag_contract_t *contract, const wsag_user_t *owner)
{
    wsag_job_spec_t spec = {
        .id = wsag_run_id(agreement),
        .owner = owner->name,
        .owner_number = owner->key,
        .owner_is_admin = owner->admin,
        .kind = agreement->kind,
        .best_effort = agreement->commitment == WSAG_BEST_EFFORT,
        .start = agreement->slot_start,
        .end = agreement->slot_end,
        .wall_time = wsag_cap_wall_time(agreement),
        .application = contract->application,
        .paced =
            contract->application && (contract->application->transfer ||
                                      wsag_demand_of(contract->demands, WSAG_RESOURCE_BANDWIDTH)),
        .reservation = contract->relations.claim,
        .process = agreement->process,
        .process_birth = agreement->process_birth,
    };
    set_amounts(&spec, contract->demands);
    int64_t fair_share =
        core->config->memory / core->config->cpus * WSAG_MIN(spec.cpus, core->config->cpus);
    if (spec.kind == WSAG_KIND_JOB)
        spec.memory_limit = spec.memory ? spec.memory : WSAG_MAX(fair_share, LEAST_UNBOOKED_MEMORY);
    return spec;
}

static wsag_error_t *read_agreement(wsag_agreement_t **agreement, wsag_db_t *db, int64_t key,
                                    apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_agreement_by_key(agreement, db, key, pool));
    return *agreement ? NULL : wsag_errorf(WSAG_ERR_NOT_FOUND, "a related agreement is gone");
}

static wsag_error_t *add_bound(apr_array_header_t *total, wsag_db_t *db, int64_t task,
                               const wsag_agreement_t *of_process)
{
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_bindings(&keys, db, task, of_process->process, of_process->process_birth,
                                 total->pool));
    for (int i = 0; i < keys->nelts; i++) {
        wsag_agreement_t *binding;
        WSAG_TRY(read_agreement(&binding, db, APR_ARRAY_IDX(keys, i, int64_t), total->pool));
        if (binding->launched)
            WSAG_TRY(wsag_add_booked(total, db, binding->key));
    }
    return NULL;
}

/* The workspace is the sandbox's, so its storage counts too. */
static wsag_error_t *add_sandbox(wsag_job_spec_t *spec, const wsag_core_t *core, wsag_db_t *db,
                                 int64_t key, apr_pool_t *pool)
{
    wsag_agreement_t *sandbox;
    apr_array_header_t *total = apr_array_make(pool, 1, sizeof(wsag_demand_t));
    WSAG_TRY(read_agreement(&sandbox, db, key, pool));
    WSAG_TRY(wsag_add_booked(total, db, key));
    if (!wsag_demand_of(total, WSAG_RESOURCE_STORAGE))
        wsag_demand_add(total, WSAG_RESOURCE_STORAGE, core->config->default_storage);
    WSAG_TRY(add_bound(total, db, key, sandbox));
    spec->sandbox = wsag_run_id(sandbox);
    spec->sandbox_number = wsag_first_key(sandbox);
    spec->sandbox_storage = wsag_demand_of(total, WSAG_RESOURCE_STORAGE);
    spec->storage += spec->sandbox_storage;
    return NULL;
}

wsag_error_t *wsag_spec_read(wsag_job_spec_t *spec, const wsag_core_t *core, wsag_db_t *db,
                             const wsag_agreement_t *agreement, apr_pool_t *pool)
{
    const wsag_contract_t *contract;
    wsag_user_t *owner;
    if (agreement->task && agreement->observed) {
        wsag_agreement_t *task;
        WSAG_TRY(read_agreement(&task, db, agreement->task, pool));
        if (wsag_is_superseded(task)) /* since this binding ended, or was read */
            WSAG_TRY(wsag_store_heir(&task, db, task->id, pool));
        agreement = task;
    }
    WSAG_TRY(wsag_repository_contract(&contract, core->repository, db, agreement, pool));
    WSAG_TRY(wsag_store_user(&owner, db, agreement->owner, pool));
    if (!owner)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "its owner is no longer a user");
    *spec = wsag_spec_of(core, agreement, contract, owner);
    for (int64_t claim = agreement->claim; claim;) { /* the adapter knows only the outermost */
        wsag_agreement_t *reservation;
        WSAG_TRY(read_agreement(&reservation, db, claim, pool));
        spec->reservation = wsag_run_id(reservation);
        claim = reservation->claim;
    }
    if (agreement->kind == WSAG_KIND_SANDBOX) {
        spec->storage = 0;
        return add_sandbox(spec, core, db, agreement->key, pool);
    }
    if (agreement->launched && agreement->kind != WSAG_KIND_RESERVATION) {
        apr_array_header_t *total = apr_array_copy(pool, contract->demands);
        if (agreement->process)
            apr_array_clear(total);
        WSAG_TRY(add_bound(total, db, agreement->process ? 0 : agreement->key, agreement));
        int64_t booked_memory = spec->memory;
        bool has_default = !spec->storage && !agreement->sandbox && !agreement->process;
        set_amounts(spec, total);
        if (has_default && spec->storage)
            spec->storage += core->config->default_storage;
        spec->memory_limit += agreement->process ? 0 : spec->memory - booked_memory;
    }
    return agreement->sandbox && agreement->kind == WSAG_KIND_JOB
               ? add_sandbox(spec, core, db, agreement->sandbox, pool)
               : NULL;
}
