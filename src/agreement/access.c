#include "agreement/access.h"

#include "agreement/cap.h"
#include "agreement/capacity.h"
#include "agreement/lifecycle.h"
#include "agreement/messenger.h"
#include "agreement/revoke.h"
#include "agreement/successor_permit.h"
#include "base/random.h"
#include "groups/manager.h"
#include "ledger/accounts.h"
#include "ledger/ledger.h"
#include "store/successions.h"

enum {
    REFERENCE_BYTES = 12
};

wsag_stage_t wsag_agreement_stage(const wsag_agreement_t *agreement)
{
    if (!agreement->observed && agreement->ended)
        return WSAG_STAGE_UNCONTRACTED;
    if (agreement->access == WSAG_ASKED)
        return WSAG_STAGE_ACCESSING;
    if (!agreement->observed)
        return agreement->undecided || agreement->unconfirmed ? WSAG_STAGE_GRANTED
                                                              : WSAG_STAGE_ACCEPTED;
    if (agreement->crossed || wsag_is_superseded(agreement))
        return WSAG_STAGE_TERMINATED;
    if (agreement->ended_by)
        return agreement->ended_by == WSAG_CONSUMER ? WSAG_STAGE_REQ_TERMINATED
                                                    : WSAG_STAGE_PRO_TERMINATED;
    return agreement->ended ? WSAG_STAGE_COMPLETED : WSAG_STAGE_CONTRACTED;
}

wsag_desk_t wsag_step_desk(const wsag_step_t *step)
{
    return (wsag_desk_t){step->db, step->actor, step->now, step->pool};
}

static wsag_error_t *load_permit(wsag_permit_t **permit, const wsag_case_t *item)
{
    WSAG_TRY(wsag_store_permit_of(permit, item->step->db, item->agreement.id, item->step->pool));
    return *permit ? NULL : wsag_errorf(WSAG_ERR_NOT_FOUND, "the agreement's permit is gone");
}

/* Only a manager on this site gives an answer at once. */
static wsag_error_t *tell(wsag_letter_t *answer, wsag_step_t *step, const wsag_permit_t *permit,
                          wsag_letter_t letter)
{
    const wsag_desk_t desk = wsag_step_desk(step);
    wsag_group_t *group;
    letter.partner = permit->partner;
    letter.reference = permit->reference;
    letter.agreement = permit->agreement;
    letter.member = permit->member;
    letter.parallel = permit->parallel;
    if (permit->partner)
        return wsag_step_post(step, &letter);
    WSAG_TRY(wsag_store_group(&group, step->db, permit->group_name, step->pool));
    return wsag_manager_hear(answer, &desk, group, 0, &letter);
}

/* Sets *cpu_time to what has to be held beyond a predecessor's hold. */
static wsag_error_t *check_allocation(int64_t *cpu_time, const wsag_case_t *item,
                                      const wsag_permit_t *permit, wsag_bill_t bill)
{
    const wsag_desk_t desk = wsag_step_desk(item->step);
    const char *whose = apr_pstrcat(desk.pool, "the group ", permit->group_name, NULL);
    wsag_letter_t old;
    WSAG_TRY(wsag_successor_permit_describe(&old, item));
    WSAG_TRY(
        wsag_budget_check(&desk, wsag_permit_money(permit), bill.money, old.freed_money, whose));
    int64_t freed = old.parallel == permit->parallel ? old.freed_cpu_time : 0;
    *cpu_time = WSAG_MAX(0, bill.cpu_time - freed);
    return wsag_budget_check(&desk, wsag_permit_cpu(permit), bill.cpu_time, freed, whose);
}

/* A refusal comes before anything is written. */
static wsag_error_t *take_limits(wsag_case_t *item, wsag_permit_t *permit,
                                 const wsag_letter_t *answer)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_desk_t desk = wsag_step_desk(item->step);
    const wsag_contract_t *contract;
    wsag_bill_t bill;
    int64_t cpu_time;
    WSAG_TRY(wsag_case_contract(&contract, item));
    WSAG_TRY(wsag_cap_fit(&bill, item, contract, answer->money, answer->cpu_time));
    WSAG_TRY(wsag_successor_permit_provide_cpu(&bill.cpu_time, item, permit->partner));
    WSAG_TRY(check_allocation(&cpu_time, item, permit, bill));
    agreement->access = WSAG_GRANTED;
    agreement->allowed = bill.length < agreement->length ? bill.length : 0;
    agreement->price = bill.price;
    agreement->most_cost = permit->money_held = bill.money;
    permit->stage = WSAG_STAGE_GRANTED;
    WSAG_TRY(wsag_ledger_hold(desk.db, item->step->core->config, agreement, NULL, desk.pool));
    WSAG_TRY(wsag_permit_hold_cpu(permit, &desk, cpu_time));
    return wsag_store_save_permit(desk.db, permit);
}

static wsag_error_t *denial(const wsag_permit_t *permit, const wsag_letter_t *answer)
{
    return wsag_errorf(WSAG_ERR_ACCESS_DENIED, "the manager of %s denied access: %s",
                       permit->group_name, answer->reason ? answer->reason : "it gave no reason");
}

static wsag_error_t *draw_up(wsag_permit_t *permit, wsag_case_t *item,
                             const wsag_contract_t *contract, const char *affiliation)
{
    wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    wsag_group_t *group;
    wsag_partner_t *manager = NULL;
    WSAG_TRY(wsag_store_group(&group, step->db, affiliation, step->pool));
    if (!group)
        return wsag_errorf(WSAG_ERR_ACCESS_DENIED, "your group, %s, is not known here",
                           wsag_printable(affiliation, 80, step->pool));
    if (group->remote)
        WSAG_TRY(wsag_store_partner(&manager, step->db, group->name, group->manager, step->pool));
    if (agreement->currency &&
        !wsag_same(wsag_account_currency(agreement->currency, step->pool), group->currency))
        return wsag_errorf(WSAG_ERR_NO_FUNDS, "it is priced in %s, and the group %s has only %s",
                           wsag_printable(agreement->currency, 100, step->pool), group->name,
                           group->currency);
    int64_t cpus = agreement->kind == WSAG_KIND_SERVICE
                       ? 0
                       : wsag_demand_of(contract->demands, WSAG_RESOURCE_CPUS);
    /* A binding's CPUs are added to those that its task has. */
    bool parallel = cpus > (agreement->kind == WSAG_KIND_BINDING ? 0 : 1);
    *permit = (wsag_permit_t){
        .group_name = group->name,
        .keeper = WSAG_ALLY_PROVIDER,
        .partner = manager ? manager->key : 0,
        .reference = wsag_random_hex(REFERENCE_BYTES, step->pool),
        .agreement = agreement->id,
        .member = agreement->owner,
        .parallel = parallel,
        .created = step->now,
        .account = wsag_group_account(group->name, step->pool),
        .currency = group->currency,
        .cpu_unit = parallel ? WSAG_PARALLEL_SECONDS : WSAG_SERIAL_SECONDS,
        .stage = WSAG_STAGE_ACCESSING,
    };
    return NULL;
}

wsag_error_t *wsag_access_ask(wsag_case_t *item, const wsag_user_t *owner)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_contract_t *contract;
    wsag_permit_t permit = {0};
    wsag_letter_t answer = {0};
    int64_t cpu_time;
    WSAG_TRY(wsag_case_contract(&contract, item));
    WSAG_TRY(draw_up(&permit, item, contract, owner->affiliation));
    agreement->payer = permit.account;
    agreement->access = WSAG_ASKED;
    WSAG_TRY(wsag_successor_permit_provide_money(item, permit.partner));
    wsag_bill_t most = wsag_cap_bill(item, contract, agreement->length),
                least = wsag_cap_least(item, contract);
    least.money = WSAG_MIN(least.money, most.money);
    WSAG_TRY(wsag_successor_permit_provide_cpu(&least.cpu_time, item, permit.partner));
    most.cpu_time = WSAG_MAX(most.cpu_time, least.cpu_time);
    WSAG_TRY(check_allocation(&cpu_time, item, &permit, least));
    wsag_letter_t request;
    WSAG_TRY(wsag_successor_permit_describe(&request, item));
    request.message = WSAG_MSG_ACCESS_REQ;
    request.role = owner->role;
    request.currency = agreement->currency ? permit.currency : NULL;
    request.money = most.money;
    request.cpu_time = most.cpu_time;
    request.least_money = least.money;
    request.least_cpu_time = least.cpu_time;
    WSAG_TRY(tell(&answer, item->step, &permit, request));
    if (permit.partner)
        return wsag_store_save_permit(item->step->db, &permit);
    return answer.message == WSAG_MSG_ACCESS_SUCCEED ? take_limits(item, &permit, &answer)
                                                     : denial(&permit, &answer);
}

wsag_error_t *wsag_access_defer_room(wsag_case_t *item)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t start;
    WSAG_TRY(wsag_find_room(&start, item));
    if (start == WSAG_NEVER)
        return wsag_capacity_no_room(item);
    agreement->slot_start = start;
    agreement->slot_end = start + agreement->length;
    return NULL;
}

/* While it was Pending it held only what its predecessor did not. */
static wsag_error_t *hold_what_is_left(wsag_permit_t *permit, wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    const wsag_desk_t desk = wsag_step_desk(item->step);
    const wsag_contract_t *contract;
    apr_time_t since =
        agreement->kind == WSAG_KIND_JOB ? agreement->job_started : agreement->slot_start;
    apr_interval_time_t passed = since ? WSAG_MAX(0, desk.now - since) : 0;
    WSAG_TRY(wsag_case_contract(&contract, item));
    permit->money_held = agreement->most_cost;
    return wsag_permit_hold_cpu(
        permit, &desk,
        wsag_cap_bill(item, contract, WSAG_MAX(0, agreement->length - passed)).cpu_time);
}

wsag_error_t *wsag_access_contracted(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    wsag_permit_t *permit;
    wsag_letter_t answer;
    if (!agreement->payer)
        return NULL;
    if (agreement->allowed)
        wsag_case_remark(item, apr_psprintf(step->pool, "its cap lets it run for %s",
                                            wsag_span_format(agreement->allowed, step->pool)));
    WSAG_TRY(load_permit(&permit, item));
    if (agreement->predecessor)
        WSAG_TRY(hold_what_is_left(permit, item));
    permit->stage = WSAG_STAGE_CONTRACTED;
    WSAG_TRY(wsag_store_save_permit(step->db, permit));
    return tell(&answer, step, permit,
                (wsag_letter_t){.message = WSAG_MSG_CONTRACTED,
                                .money = permit->money_held,
                                .cpu_time = permit->cpu_held});
}

/* As with money, what the provider failed to see through costs nothing. */
static wsag_error_t *count_cpu_time(int64_t *used, wsag_case_t *item, const wsag_permit_t *permit)
{
    const wsag_agreement_t *agreement = &item->agreement;
    const wsag_contract_t *contract;
    bool is_job = agreement->kind == WSAG_KIND_JOB;
    bool failed =
        is_job ? agreement->job_phase >= WSAG_JOB_CANCELLED &&
                     (agreement->job_phase == WSAG_JOB_LOST || agreement->ended_by != WSAG_CONSUMER)
               : agreement->ended_by == WSAG_PROVIDER;
    apr_time_t from =
        is_job ? agreement->job_started : WSAG_MAX(agreement->slot_start, agreement->observed);
    apr_time_t until =
        is_job ? agreement->job_finished : WSAG_MIN(agreement->slot_end, agreement->ended);
    if (from && agreement->predecessor)
        from = WSAG_MAX(from, agreement->observed);
    if (wsag_is_superseded(agreement))
        until = agreement->ended;
    *used = 0;
    if (!permit->cpu_held || !agreement->observed || failed || !from || until <= from)
        return NULL;
    WSAG_TRY(wsag_case_contract(&contract, item));
    *used = WSAG_MIN(wsag_cap_bill(item, contract, until - from).cpu_time, permit->cpu_held);
    return NULL;
}

static wsag_msg_t last_word(const wsag_agreement_t *agreement)
{
    if (agreement->observed)
        return wsag_alliance_notice(wsag_agreement_stage(agreement));
    return agreement->ended_by ? WSAG_MSG_TERMINATE : WSAG_MSG_UNCONTRACTED;
}

wsag_error_t *wsag_access_report(wsag_case_t *item, const char *why)
{
    const wsag_agreement_t *agreement = &item->agreement;
    const wsag_desk_t desk = wsag_step_desk(item->step);
    wsag_permit_t *permit;
    wsag_letter_t answer;
    if (!agreement->payer || !agreement->ended)
        return NULL;
    WSAG_TRY(load_permit(&permit, item));
    if (!permit->closed) {
        int64_t used;
        WSAG_TRY(count_cpu_time(&used, item, permit));
        WSAG_TRY(wsag_permit_settle_cpu(permit, &desk, used));
        permit->reason = why;
    }
    permit->closed = true;
    permit->stage = wsag_agreement_stage(agreement);
    permit->money_held = 0;
    permit->money_used = agreement->balance;
    if (agreement->access != WSAG_DENIED)
        WSAG_TRY(tell(&answer, item->step, permit,
                      (wsag_letter_t){.message = last_word(agreement),
                                      .money = permit->money_used,
                                      .cpu_time = permit->cpu_used,
                                      .revision = agreement->revision,
                                      .reason = permit->reason}));
    return item->refusal ? wsag_store_erase_permit(desk.db, permit)
                         : wsag_store_save_permit(desk.db, permit);
}

wsag_error_t *wsag_access_cross(wsag_case_t *item, wsag_party_t party, const char *why)
{
    wsag_agreement_t *agreement = &item->agreement;
    if (!agreement->payer || party != WSAG_CONSUMER ||
        wsag_agreement_stage(agreement) != WSAG_STAGE_PRO_TERMINATED)
        return NULL;
    agreement->crossed = true;
    wsag_case_remark(item, apr_pstrcat(item->step->pool, "also ", why, NULL));
    return wsag_access_report(item, NULL);
}

/* Takes `refusal`. */
static wsag_error_t *refuse(wsag_case_t *item, wsag_error_t *refusal)
{
    item->refused_as = refusal->code;
    return wsag_reject_for(item, refusal);
}

static wsag_error_t *secure_slot(wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_time_t now = item->step->now, latest = agreement->latest_start;
    bool found;
    if (agreement->booked_until || agreement->kind == WSAG_KIND_SERVICE ||
        !wsag_may_make_room(agreement))
        return wsag_refresh_slot(item);
    apr_time_t from = now <= agreement->slot_start + WSAG_START_GRACE / 2 ? 0 : now;
    WSAG_TRY(wsag_capacity_book(&found, item, from, latest));
    if (!found && from <= latest) {
        WSAG_TRY(wsag_make_room(item));
        WSAG_TRY(wsag_capacity_book(&found, item, 0, latest));
    }
    return found ? NULL : wsag_capacity_no_room(item);
}

static wsag_error_t *take_answer(wsag_case_t *item, wsag_permit_t *permit,
                                 const wsag_letter_t *answer)
{
    if (answer->message == WSAG_MSG_ACCESS_DENIED) {
        item->agreement.access = WSAG_DENIED;
        return refuse(item, denial(permit, answer));
    }
    wsag_error_t *refusal = take_limits(item, permit, answer);
    refusal = refusal ? refusal : secure_slot(item);
    return refusal ? refuse(item, refusal) : wsag_proceed(item, "its group's manager allowed it");
}

/* Sets *item to NULL where the offer has been erased. */
static wsag_error_t *find_case(wsag_case_t **item, wsag_permit_t **permit, wsag_step_t *step,
                               int64_t partner, const char *reference)
{
    const wsag_permit_t like = {
        .keeper = WSAG_ALLY_PROVIDER, .partner = partner, .reference = reference};
    wsag_agreement_t *agreement = NULL;
    WSAG_TRY(wsag_store_permit(permit, step->db, &like, step->pool));
    if (*permit)
        WSAG_TRY(wsag_store_agreement(&agreement, step->db, (*permit)->agreement, step->pool));
    *item = agreement ? wsag_case_of(step, agreement) : NULL;
    return NULL;
}

/* An order to end it holds for whatever took its place while the order was on its way. */
static wsag_error_t *follow_changes(wsag_case_t **item)
{
    wsag_step_t *step = (*item)->step;
    wsag_agreement_t *heir;
    WSAG_TRY(wsag_store_heir(&heir, step->db, (*item)->agreement.id, step->pool));
    *item = heir ? wsag_case_of(step, heir) : *item;
    return NULL;
}

wsag_error_t *wsag_access_hear(wsag_step_t *step, int64_t partner, const wsag_letter_t *letter)
{
    wsag_case_t *item;
    wsag_permit_t *permit;
    bool is_answer =
        letter->message == WSAG_MSG_ACCESS_SUCCEED || letter->message == WSAG_MSG_ACCESS_DENIED;
    WSAG_TRY(find_case(&item, &permit, step, partner, letter->reference));
    if (item && !is_answer && wsag_is_superseded(&item->agreement))
        WSAG_TRY(follow_changes(&item));
    const wsag_alliance_move_t *move =
        item ? wsag_alliance_move(WSAG_ALLY_PROVIDER, wsag_agreement_stage(&item->agreement),
                                  WSAG_ALLY_MANAGER, letter->message)
             : NULL;
    if (!move || move->to == WSAG_STAGE_SAME)
        return NULL;
    if (is_answer)
        return take_answer(item, permit, letter);
    item->ended_by_manager = true;
    return wsag_terminate(item, WSAG_CONSUMER,
                          apr_psprintf(step->pool, "terminated by the manager of %s%s%s",
                                       permit->group_name, letter->reason ? ": " : "",
                                       letter->reason ? letter->reason : ""));
}

wsag_error_t *wsag_access_give_up(wsag_step_t *step, const wsag_letter_t *request,
                                  const char *problem)
{
    wsag_case_t *item;
    wsag_permit_t *permit;
    WSAG_TRY(find_case(&item, &permit, step, request->partner, request->reference));
    if (!item || wsag_agreement_stage(&item->agreement) != WSAG_STAGE_ACCESSING)
        return NULL;
    return wsag_reject(item, apr_psprintf(step->pool, "the manager of %s cannot be asked: %s",
                                          permit->group_name, problem));
}
