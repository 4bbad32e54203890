#include "agreement/successor_permit.h"

#include "agreement/cap.h"
#include "agreement/lifecycle.h"
#include "agreement/successor_money.h"

static wsag_error_t *load(wsag_case_t **item, wsag_permit_t **permit, wsag_step_t *step,
                          int64_t key)
{
    WSAG_TRY(wsag_case_load(item, step, key));
    WSAG_TRY(wsag_store_permit_of(permit, step->db, (*item)->agreement.id, step->pool));
    return *permit ? NULL : wsag_errorf(WSAG_ERR_NOT_FOUND, "an earlier permit is gone");
}

static wsag_error_t *cpu_time_until(int64_t *used, wsag_case_t *predecessor, apr_time_t until)
{
    const wsag_agreement_t *old = &predecessor->agreement;
    const wsag_contract_t *contract;
    apr_time_t from = old->kind == WSAG_KIND_JOB ? old->job_started : old->slot_start;
    apr_interval_time_t time = from ? until - WSAG_MAX(from, old->observed) : 0;
    WSAG_TRY(wsag_case_contract(&contract, predecessor));
    *used = wsag_cap_bill(predecessor, contract, WSAG_MAX(0, time)).cpu_time;
    return NULL;
}

wsag_error_t *wsag_successor_permit_describe(wsag_letter_t *request, const wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_case_t *earlier;
    wsag_permit_t *permit;
    *request = (wsag_letter_t){0};
    if (!agreement->predecessor)
        return NULL;
    WSAG_TRY(load(&earlier, &permit, item->step, agreement->predecessor));
    WSAG_TRY(cpu_time_until(&request->spent_cpu_time, earlier, agreement->created));
    wsag_money_t due = agreement->paid_before - earlier->agreement.paid_before;
    wsag_money_t unspent = WSAG_MAX(0, earlier->agreement.held - due);
    request->supersedes = permit->reference;
    request->parallel = permit->parallel;
    request->spent_money = agreement->paid_before;
    request->freed_money = WSAG_MIN(agreement->covered, unspent);
    request->freed_cpu_time = WSAG_MAX(0, permit->cpu_held - request->spent_cpu_time);
    while (earlier->agreement.predecessor) {
        WSAG_TRY(load(&earlier, &permit, item->step, earlier->agreement.predecessor));
        request->spent_cpu_time += permit->cpu_used;
    }
    return NULL;
}

static apr_interval_time_t longest_wait(const wsag_case_t *item, bool remote)
{
    const wsag_agreement_t *agreement = &item->agreement;
    const wsag_core_t *core = item->step->core;
    apr_interval_time_t wait = WSAG_MAX(agreement->hold, remote ? WSAG_CONFIRMATION_TIME : 0);
    if (agreement->undecided)
        wait = WSAG_MAX(wait, core->config->decision_timeout);
    bool adapter_asked =
        agreement->kind == WSAG_KIND_JOB || wsag_needs_confirmation(agreement, core->adapter);
    return wait + (adapter_asked ? WSAG_CONFIRMATION_TIME : 0);
}

static wsag_error_t *time_meanwhile(apr_interval_time_t *meanwhile, wsag_case_t **predecessor,
                                    const wsag_case_t *item, bool remote)
{
    const wsag_agreement_t *agreement = &item->agreement;
    *meanwhile = 0;
    if (!agreement->predecessor)
        return NULL;
    WSAG_TRY(wsag_case_load(predecessor, item->step, agreement->predecessor));
    *meanwhile = wsag_successor_money_meanwhile(agreement, &(*predecessor)->agreement,
                                                agreement->created + longest_wait(item, remote));
    return NULL;
}

wsag_error_t *wsag_successor_permit_provide_money(wsag_case_t *item, bool remote)
{
    wsag_case_t *predecessor;
    apr_interval_time_t meanwhile;
    WSAG_TRY(time_meanwhile(&meanwhile, &predecessor, item, remote));
    return meanwhile ? wsag_successor_money_provide(item, predecessor, meanwhile) : NULL;
}

wsag_error_t *wsag_successor_permit_provide_cpu(int64_t *cpu_time, wsag_case_t *item, bool remote)
{
    wsag_case_t *predecessor;
    apr_interval_time_t meanwhile;
    const wsag_contract_t *before, *after;
    WSAG_TRY(time_meanwhile(&meanwhile, &predecessor, item, remote));
    if (!meanwhile)
        return NULL;
    WSAG_TRY(wsag_case_contract(&before, predecessor));
    WSAG_TRY(wsag_case_contract(&after, item));
    int64_t more = wsag_cap_bill(predecessor, before, meanwhile).cpu_time -
                   wsag_cap_bill(item, after, meanwhile).cpu_time;
    *cpu_time += WSAG_MIN(WSAG_MAX(0, more), WSAG_NEVER - *cpu_time);
    return NULL;
}
