#include "agreement/settle.h"

#include "agreement/judge.h"
#include "agreement/lifecycle.h"
#include "agreement/successor_money.h"
#include "store/successions.h"
#include "terms/surcharges.h"

static wsag_error_t *pay(wsag_case_t *item, wsag_purpose_t purpose, wsag_party_t payer,
                         wsag_money_t amount)
{
    return wsag_pay(
        item, (wsag_payment_t){
                  .purpose = purpose, .term = "", .payer = payer, .amount = WSAG_MAX(0, amount)});
}

/* As its terms have it, with the time before it took over from another. */
static wsag_money_t whole_price(const wsag_agreement_t *agreement)
{
    return agreement->price + agreement->rebate;
}

static wsag_error_t *charge(wsag_case_t *item, wsag_money_t for_the_whole)
{
    return pay(item, WSAG_FOR_PRICE, WSAG_CONSUMER, for_the_whole - item->agreement.rebate);
}

/* Once the price is charged. With that, it never comes to more than the price. */
static wsag_error_t *deposit_after(wsag_money_t *deposit, const wsag_case_t *item,
                                   apr_interval_time_t used)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *surcharges;
    WSAG_TRY(wsag_surcharges_parse(&surcharges, agreement->surcharges, item->step->pool));
    *deposit = WSAG_MIN(wsag_surcharges_deposit(surcharges, used),
                        WSAG_MAX(0, agreement->price - agreement->charged));
    return NULL;
}

wsag_money_t wsag_added_fee(const wsag_agreement_t *agreement, wsag_money_t paid_anyway)
{
    return agreement->predecessor ? agreement->fee_offset
                                  : WSAG_MAX(0, agreement->fee_offset - paid_anyway);
}

static wsag_error_t *charge_fee(wsag_case_t *item, wsag_party_t party, apr_interval_time_t used)
{
    const wsag_contract_t *contract;
    if (party != WSAG_CONSUMER && party != WSAG_PROVIDER)
        return NULL;
    WSAG_TRY(wsag_case_contract(&contract, item));
    wsag_money_t fee = wsag_contract_fee(contract, party == WSAG_PROVIDER, used, item->step->pool);
    if (party == WSAG_PROVIDER)
        return pay(item, WSAG_FOR_FEE, party, fee);
    wsag_money_t deposit;
    WSAG_TRY(deposit_after(&deposit, item, used));
    fee += wsag_added_fee(&item->agreement, item->agreement.charged + fee + deposit);
    return pay(item, WSAG_FOR_FEE, party, WSAG_MAX(0, fee) + deposit);
}

static apr_interval_time_t past_deadline(const wsag_agreement_t *agreement, apr_time_t time)
{
    return WSAG_MAX(0, time - agreement->deadline);
}

static bool failed_by_provider(const wsag_agreement_t *agreement)
{
    return agreement->job_phase == WSAG_JOB_LOST ||
           (agreement->job_phase == WSAG_JOB_CANCELLED && agreement->ended_by == WSAG_PROVIDER);
}

static bool is_late_start(const wsag_agreement_t *job, apr_time_t start)
{
    return start > job->deadline - job->length + WSAG_START_GRACE;
}

bool wsag_started_late(const wsag_agreement_t *job)
{
    return is_late_start(job, job->job_started);
}

static apr_interval_time_t delay_of(const wsag_case_t *item, bool succeeded)
{
    const wsag_agreement_t *agreement = &item->agreement;
    /* The owner has to run it again, and was promised its result by the deadline. */
    if (failed_by_provider(agreement))
        return agreement->deadline == WSAG_NEVER
                   ? 0
                   : past_deadline(agreement, agreement->ended) + agreement->length;
    if (agreement->job_phase == WSAG_JOB_CANCELLED)
        return agreement->job_started || agreement->ended_by != WSAG_CONSUMER
                   ? 0
                   : past_deadline(agreement, agreement->ended - item->hindered);
    apr_time_t finished = agreement->job_finished - item->hindered;
    if (succeeded && is_late_start(agreement, agreement->job_started - item->hindered))
        return past_deadline(agreement, finished);
    /* It is owed what it would have been under the terms that it was started with. */
    return succeeded && agreement->job_finished <= agreement->missed_until
               ? WSAG_MAX(0, finished - agreement->missed_deadline)
               : 0;
}

static wsag_job_facts_t facts_of(const wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    bool succeeded = agreement->job_phase == WSAG_JOB_EXITED && agreement->exit_code == 0;
    return (wsag_job_facts_t){
        .delay = delay_of(item, succeeded),
        .succeeded = succeeded,
        .ran = agreement->job_started != 0,
        .started = agreement->job_started,
        .finished = agreement->job_finished,
        .cpu_time = agreement->cpu_time,
        .exit_code = agreement->exit_code,
        .peak_memory = agreement->peak_memory,
    };
}

static apr_interval_time_t run_time(const wsag_job_facts_t *facts)
{
    return facts->ran ? WSAG_MAX(0, facts->finished - facts->started) : 0;
}

static wsag_error_t *settle_job(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    bool cancelled = agreement->job_phase == WSAG_JOB_CANCELLED;
    const wsag_job_facts_t facts = facts_of(item);
    apr_interval_time_t used = run_time(&facts);
    wsag_money_t amount = whole_price(agreement);
    WSAG_TRY(wsag_judge_end(&amount, item, &facts,
                            !cancelled || failed_by_provider(agreement) || facts.delay, used));
    if (cancelled ? facts.ran && agreement->ended_by == WSAG_CONSUMER
                  : !failed_by_provider(agreement))
        WSAG_TRY(charge(item, amount));
    /* Nobody pays for withdrawing a job that is late already. */
    bool excused = agreement->ended_by == WSAG_CONSUMER && facts.delay;
    if (cancelled)
        return excused ? NULL : charge_fee(item, agreement->ended_by, used);
    if (!agreement->surcharges || failed_by_provider(agreement))
        return NULL;
    wsag_money_t deposit;
    WSAG_TRY(deposit_after(&deposit, item, used));
    return pay(item, WSAG_FOR_FEE, WSAG_CONSUMER, deposit);
}

static wsag_error_t *settle_service(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_interval_time_t used =
        WSAG_MAX(0, WSAG_MIN(agreement->ended, agreement->expires) - agreement->began);
    wsag_money_t amount = agreement->ended_by == WSAG_PROVIDER ? 0 : whole_price(agreement);
    WSAG_TRY(wsag_judge_end(&amount, item, NULL, false, used));
    WSAG_TRY(charge(item, amount));
    return charge_fee(item, agreement->ended_by, used);
}

static apr_time_t slot_used_from(const wsag_agreement_t *agreement)
{
    bool began_late = agreement->observed > agreement->slot_start + WSAG_START_GRACE;
    apr_time_t from = began_late ? agreement->observed : agreement->slot_start;
    if (agreement->predecessor && agreement->began)
        from = agreement->began;
    return from;
}

static apr_interval_time_t slot_time_used(const wsag_agreement_t *agreement)
{
    return WSAG_MAX(0, WSAG_MIN(agreement->ended, agreement->slot_end) - slot_used_from(agreement));
}

/* Of `time` from `offset` into its slot. */
static wsag_error_t *price_of_time(wsag_money_t *price, wsag_case_t *item,
                                   apr_interval_time_t offset, apr_interval_time_t time)
{
    const wsag_agreement_t *agreement = &item->agreement;
    const wsag_contract_t *contract = NULL;
    if (agreement->surcharges)
        WSAG_TRY(wsag_case_contract(&contract, item));
    *price = wsag_contract_part_of(contract, whole_price(agreement), agreement->length, offset,
                                   offset + time);
    return NULL;
}

static wsag_error_t *settle_slot(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_interval_time_t used = slot_time_used(agreement);
    wsag_money_t amount;
    WSAG_TRY(price_of_time(&amount, item,
                           WSAG_MAX(0, slot_used_from(agreement) - agreement->slot_start), used));
    WSAG_TRY(wsag_judge_end(&amount, item, NULL, false, used));
    if (agreement->ended_by != WSAG_PROVIDER)
        WSAG_TRY(charge(item, amount));
    bool released = !agreement->ended_by && !agreement->revoked &&
                    agreement->slot_end - agreement->slot_start < agreement->length;
    return charge_fee(item, released ? WSAG_CONSUMER : agreement->ended_by, used);
}

/* Its guarantees are not closed: the successor goes on judging them. */
static wsag_error_t *settle_superseded(wsag_case_t *item)
{
    wsag_money_t used, fee;
    WSAG_TRY(wsag_successor_money_dues(&used, &fee, item));
    WSAG_TRY(pay(item, WSAG_FOR_PRICE, WSAG_CONSUMER, used));
    return pay(item, WSAG_FOR_FEE, WSAG_CONSUMER, fee);
}

wsag_error_t *wsag_settle(wsag_case_t *item)
{
    if (wsag_is_superseded(&item->agreement))
        return settle_superseded(item);
    switch (item->agreement.kind) {
    case WSAG_KIND_JOB:
        return settle_job(item);
    case WSAG_KIND_SERVICE:
        return settle_service(item);
    default:
        return settle_slot(item);
    }
}

wsag_error_t *wsag_settle_foresee(wsag_forfeit_t *forfeit, wsag_case_t *imagined,
                                  wsag_party_t party, apr_time_t at)
{
    wsag_agreement_t *agreement = &imagined->agreement;
    bool is_job = agreement->kind == WSAG_KIND_JOB;
    agreement->ended = agreement->job_finished = at;
    agreement->ended_by = party;
    agreement->job_phase = WSAG_JOB_CANCELLED;
    const wsag_job_facts_t facts = facts_of(imagined);
    apr_interval_time_t used = is_job ? run_time(&facts) : slot_time_used(agreement);
    *forfeit = (wsag_forfeit_t){.price = agreement->price};
    if (party == WSAG_REVOKER)
        return is_job ? NULL
                      : price_of_time(&forfeit->price, imagined, used,
                                      agreement->slot_end - agreement->slot_start - used);
    const wsag_contract_t *contract;
    WSAG_TRY(wsag_case_contract(&contract, imagined));
    forfeit->fee = WSAG_MAX(0, wsag_contract_fee(contract, true, used, imagined->step->pool));
    return wsag_judge_foresee(&forfeit->penalty, imagined, is_job ? &facts : NULL);
}
