#include "agreement/deal_case.h"

#include "agreement/access.h"
#include "agreement/lifecycle.h"

wsag_msg_t wsag_deal_message(const wsag_deal_t *deal, int number)
{
    for (wsag_msg_t message = 0; message < WSAG_MSG_COUNT; message++) {
        if (deal->said & (1U << message) && number-- == 0)
            return message;
    }
    return WSAG_MSG_NONE;
}

bool wsag_deal_is_undecided(const wsag_deal_t *deal)
{
    return deal->stage < WSAG_STAGE_ACCEPTED;
}

wsag_error_t *wsag_deal_take(wsag_deal_t *deal, wsag_ally_t by, wsag_msg_t message)
{
    const wsag_alliance_move_t *move =
        wsag_alliance_move(WSAG_ALLY_PROVIDER, deal->stage, by, message);
    WSAG_TRY(wsag_alliance_take(&deal->stage, WSAG_ALLY_PROVIDER, by, message));
    if (move->to_requester && move->to != WSAG_STAGE_SAME)
        deal->said |= 1U << move->to_requester;
    return NULL;
}

wsag_error_t *wsag_deal_end(wsag_deal_t *deal, wsag_ally_t by, wsag_msg_t message,
                            const char *reason)
{
    wsag_stage_t before = deal->stage;
    WSAG_TRY(wsag_deal_take(deal, by, message));
    if (deal->stage != before && before != WSAG_STAGE_PRO_TERMINATED) {
        deal->ender = by;
        deal->reason = reason;
    }
    return NULL;
}

wsag_error_t *wsag_deal_case_load(wsag_deal_case_t *dealing, wsag_step_t *step, int64_t key)
{
    wsag_deal_t *deal;
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_deal(&deal, &keys, step->db, key, step->pool));
    *dealing = (wsag_deal_case_t){*deal, *deal, step, .count = keys->nelts};
    for (int i = 0; i < keys->nelts; i++)
        WSAG_TRY(wsag_case_load(&dealing->parts[i], step, APR_ARRAY_IDX(keys, i, int64_t)));
    return NULL;
}

static wsag_error_t *save(wsag_deal_case_t *dealing)
{
    wsag_deal_t *deal = &dealing->deal;
    wsag_case_t *first = dealing->parts[0];
    if (deal->stage == dealing->saved.stage && deal->acknowledged == dealing->saved.acknowledged)
        return NULL;
    /* Those who listen to a deal watch its first part. */
    if (deal->stage != dealing->saved.stage && !first->why)
        wsag_case_remark(first, apr_pstrcat(dealing->step->pool, "the Alliance2 offer is now ",
                                            wsag_stage_names[deal->stage], NULL));
    return wsag_store_save_deal(dealing->step->db, deal);
}

__attribute__((nonnull)) static wsag_stage_t stage_of(const wsag_case_t *part)
{
    return wsag_agreement_stage(&part->agreement);
}

/* The first part that is at that stage, or NULL. */
static wsag_case_t *part_at(const wsag_deal_case_t *dealing, wsag_stage_t stage)
{
    for (int i = 0; i < dealing->count; i++) {
        if (stage_of(dealing->parts[i]) == stage)
            return dealing->parts[i];
    }
    return NULL;
}

static wsag_ally_t ender_of(const wsag_case_t *part)
{
    if (part->ended_by_manager)
        return WSAG_ALLY_MANAGER;
    return part->agreement.ended_by == WSAG_CONSUMER ? WSAG_ALLY_REQUESTER : WSAG_ALLY_PROVIDER;
}

static wsag_error_t *break_off(wsag_deal_t *deal, const wsag_case_t *part)
{
    if (part->agreement.access == WSAG_DENIED)
        return wsag_deal_end(deal, WSAG_ALLY_MANAGER, WSAG_MSG_ACCESS_DENIED, part->why);
    if (part->agreement.state == WSAG_REJECTED && wsag_deal_is_undecided(deal))
        return wsag_deal_end(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_REJECT, part->why);
    /* An owner who used another port has not said Terminate on this one, and so has to hear it. */
    wsag_ally_t ender = ender_of(part);
    WSAG_TRY(wsag_deal_end(deal, ender == WSAG_ALLY_MANAGER ? ender : WSAG_ALLY_PROVIDER,
                           WSAG_MSG_TERMINATE, part->why));
    deal->ender = ender;
    return NULL;
}

/* A part that supersedes an agreement may have to wait for the adapter even now. */
static wsag_error_t *commit_parts(wsag_deal_case_t *dealing)
{
    for (int i = 0; i < dealing->count; i++) {
        wsag_case_t *part = dealing->parts[i];
        if (!part->agreement.uncommitted)
            continue;
        part->agreement.uncommitted = false;
        WSAG_TRY(wsag_proceed(part, "its owner acknowledged the acceptance"));
    }
    if (part_at(dealing, WSAG_STAGE_GRANTED))
        return NULL;
    for (int i = 0; i < dealing->count; i++) {
        if (wsag_binds_with_others(dealing->parts[i]))
            WSAG_TRY(wsag_make_binding(dealing->parts[i], "the suppliers of all parts are bound"));
    }
    return NULL;
}

/* Where no group pays, the provider has played the manager's part in admitting the parts. */
static wsag_error_t *follow_negotiation(wsag_deal_case_t *dealing)
{
    wsag_deal_t *deal = &dealing->deal;
    if (deal->acknowledged && !part_at(dealing, WSAG_STAGE_UNCONTRACTED) &&
        !part_at(dealing, WSAG_STAGE_GRANTED))
        WSAG_TRY(commit_parts(dealing));
    const wsag_case_t *refused = part_at(dealing, WSAG_STAGE_UNCONTRACTED);
    if (deal->stage == WSAG_STAGE_OFFERED)
        WSAG_TRY(wsag_deal_take(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_ACCESS_REQ));
    if (refused)
        return break_off(deal, refused);
    if (part_at(dealing, WSAG_STAGE_ACCESSING))
        return NULL;
    if (deal->stage == WSAG_STAGE_ACCESSING)
        WSAG_TRY(wsag_deal_take(deal, WSAG_ALLY_MANAGER, WSAG_MSG_ACCESS_SUCCEED));
    if (part_at(dealing, WSAG_STAGE_GRANTED))
        return NULL;
    if (deal->stage == WSAG_STAGE_GRANTED)
        WSAG_TRY(wsag_deal_take(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_ACCEPT));
    return deal->acknowledged ? wsag_deal_take(deal, WSAG_ALLY_REQUESTER, WSAG_MSG_ACCEPT_ACK)
                              : NULL;
}

static const char *reason_of(const wsag_case_t *part, const char *what, apr_pool_t *pool)
{
    return part->why ? part->why : apr_psprintf(pool, "part %s was %s", part->agreement.id, what);
}

/* A part that is revoked or lost leaves the others their promise and their price. Their owner could
 * otherwise have them for nothing, by adding a part that is sure to be revoked. */
static wsag_error_t *follow_contract(wsag_deal_case_t *dealing)
{
    wsag_deal_t *deal = &dealing->deal;
    const wsag_case_t *asked = part_at(dealing, WSAG_STAGE_REQ_TERMINATED);
    const wsag_case_t *broken = part_at(dealing, WSAG_STAGE_PRO_TERMINATED);
    const wsag_case_t *changed = part_at(dealing, WSAG_STAGE_TERMINATED);
    if (asked)
        return wsag_deal_end(deal, ender_of(asked), WSAG_MSG_REQ_TERMINATE,
                             reason_of(asked, "terminated", dealing->step->pool));
    if (part_at(dealing, WSAG_STAGE_CONTRACTED))
        return NULL;
    if (broken)
        return wsag_deal_end(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_PRO_TERMINATE,
                             reason_of(broken, "ended early", dealing->step->pool));
    if (changed)
        return wsag_deal_end(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_PRO_TERMINATE_AGREED,
                             reason_of(changed, "superseded", dealing->step->pool));
    return wsag_deal_take(deal, WSAG_ALLY_PROVIDER, WSAG_MSG_COMPLETED);
}

static wsag_error_t *end_parts(const wsag_deal_case_t *dealing)
{
    const wsag_deal_t *deal = &dealing->deal;
    wsag_party_t party = deal->ender == WSAG_ALLY_PROVIDER ? WSAG_PROVIDER : WSAG_CONSUMER;
    for (int i = 0; i < dealing->count; i++) {
        if (!dealing->parts[i]->agreement.ended)
            WSAG_TRY(wsag_terminate(dealing->parts[i], party, deal->reason));
    }
    return NULL;
}

static bool is_crossed(const wsag_deal_case_t *dealing)
{
    for (int i = 0; i < dealing->count; i++) {
        if (dealing->parts[i]->agreement.crossed)
            return true;
    }
    return false;
}

static wsag_error_t *cross_parts(const wsag_deal_case_t *dealing)
{
    for (int i = 0; i < dealing->count; i++) {
        wsag_case_t *part = dealing->parts[i];
        if (stage_of(part) != WSAG_STAGE_PRO_TERMINATED)
            continue;
        part->agreement.crossed = true;
        WSAG_TRY(wsag_access_report(part, NULL));
    }
    return NULL;
}

wsag_error_t *wsag_deal_case_follow(wsag_deal_case_t *dealing)
{
    wsag_deal_t *deal = &dealing->deal;
    if (deal->stage <= WSAG_STAGE_ACCEPTED)
        WSAG_TRY(follow_negotiation(dealing));
    if (deal->stage == WSAG_STAGE_CONTRACTED)
        WSAG_TRY(follow_contract(dealing));
    if (deal->stage == WSAG_STAGE_PRO_TERMINATED && is_crossed(dealing))
        WSAG_TRY(wsag_deal_take(deal, WSAG_ALLY_MANAGER, WSAG_MSG_REQ_TERMINATE));
    if (deal->stage > WSAG_STAGE_ACCEPTED && deal->stage != WSAG_STAGE_CONTRACTED)
        WSAG_TRY(end_parts(dealing));
    if (deal->stage == WSAG_STAGE_TERMINATED && dealing->saved.stage == WSAG_STAGE_PRO_TERMINATED)
        WSAG_TRY(cross_parts(dealing));
    return save(dealing);
}

wsag_error_t *wsag_follow_deals(wsag_step_t *step)
{
    int64_t last = 0;
    for (int i = 0; i < step->cases->nelts; i++) {
        int64_t key = APR_ARRAY_IDX(step->cases, i, wsag_case_t *)->agreement.deal;
        if (!key || key == last)
            continue;
        wsag_deal_case_t dealing;
        WSAG_TRY(wsag_deal_case_load(&dealing, step, last = key));
        WSAG_TRY(wsag_deal_case_follow(&dealing));
    }
    return NULL;
}
