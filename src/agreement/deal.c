/* What is asked of a deal. */
#include "agreement/capacity.h"
#include "agreement/deal_case.h"
#include "agreement/lifecycle.h"
#include "agreement/pools.h"
#include "agreement/quote.h"

static wsag_error_t *acknowledge(wsag_deal_case_t *dealing)
{
    if (dealing->deal.acknowledged)
        return NULL;
    dealing->deal.acknowledged = true;
    for (int i = 0; i < dealing->count; i++) {
        wsag_error_t *err = wsag_refresh_slot(dealing->parts[i]);
        if (err)
            return wsag_reject_for(dealing->parts[i], err);
    }
    return NULL;
}

static wsag_error_t *hear(wsag_deal_case_t *dealing, wsag_msg_t message, const char *why)
{
    if (message == WSAG_MSG_ACCEPT_ACK && dealing->deal.stage == WSAG_STAGE_ACCEPTED)
        WSAG_TRY(acknowledge(dealing));
    else
        WSAG_TRY(wsag_deal_end(&dealing->deal, WSAG_ALLY_REQUESTER, message, why));
    return wsag_deal_case_follow(dealing);
}

wsag_error_t *wsag_deal_acknowledge(wsag_case_t *part)
{
    wsag_deal_case_t dealing;
    WSAG_TRY(wsag_deal_case_load(&dealing, part->step, part->agreement.deal));
    return hear(&dealing, WSAG_MSG_ACCEPT_ACK, NULL);
}

wsag_error_t *wsag_deal_break(wsag_case_t *part, const char *why)
{
    wsag_deal_case_t dealing;
    WSAG_TRY(wsag_deal_case_load(&dealing, part->step, part->agreement.deal));
    if (dealing.deal.stage == WSAG_STAGE_CONTRACTED)
        WSAG_TRY(wsag_deal_end(&dealing.deal, WSAG_ALLY_PROVIDER, WSAG_MSG_PRO_TERMINATE, why));
    return wsag_deal_case_follow(&dealing);
}

static void take_view(wsag_deal_view_t *view, const wsag_deal_case_t *dealing)
{
    view->deal = dealing->deal;
    view->parts = apr_array_make(dealing->step->pool, dealing->count, sizeof(wsag_agreement_t));
    for (int i = 0; i < dealing->count; i++)
        APR_ARRAY_PUSH(view->parts, wsag_agreement_t) = dealing->parts[i]->agreement;
}

static wsag_error_t *find_part(wsag_agreement_t **part, wsag_db_t *db, const wsag_user_t *user,
                               const char *id, apr_pool_t *pool)
{
    WSAG_TRY(wsag_core_find(part, db, user, id, pool));
    if (!user->admin && !wsag_same((*part)->owner, user->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "you may claim it, but its offer was not yours");
    return (*part)->deal ? NULL
                         : wsag_errorf(WSAG_ERR_UNSUPPORTED,
                                       "agreement %s was not made by an Alliance2 Offer", id);
}

wsag_error_t *wsag_core_find_deal(wsag_deal_view_t *view, wsag_db_t *db, const wsag_user_t *user,
                                  const char *id, apr_pool_t *pool)
{
    wsag_agreement_t *part;
    wsag_deal_t *deal;
    apr_array_header_t *keys;
    WSAG_TRY(find_part(&part, db, user, id, pool));
    WSAG_TRY(wsag_store_deal(&deal, &keys, db, part->deal, pool));
    *view = (wsag_deal_view_t){*deal, apr_array_make(pool, keys->nelts, sizeof *part)};
    for (int i = 0; i < keys->nelts; i++) {
        WSAG_TRY(wsag_store_agreement_by_key(&part, db, APR_ARRAY_IDX(keys, i, int64_t), pool));
        APR_ARRAY_PUSH(view->parts, wsag_agreement_t) = *part;
    }
    return NULL;
}

/* A message that comes too late has crossed the provider's only if its sender had not heard those.
 * So the requester's own table is played up to what it had heard. */
static wsag_error_t *check_turn(const wsag_deal_t *deal, const wsag_telling_t *telling)
{
    const wsag_ally_t requester = WSAG_ALLY_REQUESTER;
    wsag_stage_t stage = WSAG_STAGE_OFFERED;
    for (int i = 0; i < telling->heard && wsag_deal_message(deal, i); i++) {
        wsag_msg_t message = wsag_deal_message(deal, i);
        if (message == WSAG_MSG_REVOKE_ACC)
            WSAG_TRY(wsag_alliance_take(&stage, requester, requester, WSAG_MSG_REVOKE_REQ));
        if (message > WSAG_MSG_REQ_TERMINATE && stage == WSAG_STAGE_ACCEPTED)
            WSAG_TRY(wsag_alliance_take(&stage, requester, requester, WSAG_MSG_ACCEPT_ACK));
        WSAG_TRY(wsag_alliance_take(&stage, requester, WSAG_ALLY_PROVIDER, message));
    }
    if (telling->message == WSAG_MSG_REQ_TERMINATE && stage == WSAG_STAGE_ACCEPTED)
        stage = WSAG_STAGE_CONTRACTED;
    return wsag_alliance_take(&stage, requester, requester, telling->message);
}

typedef struct errand_t {
    wsag_deal_view_t *view;
    wsag_telling_t *telling;
    const apr_array_header_t *quotes;
} errand_t;

static wsag_error_t *tell(wsag_step_t *step, void *argument)
{
    const errand_t *errand = argument;
    wsag_telling_t *telling = errand->telling;
    const wsag_command_t *command = &telling->command;
    wsag_agreement_t *part;
    wsag_deal_case_t dealing;
    WSAG_TRY(find_part(&part, step->db, command->user, command->id, step->pool));
    if (!wsag_same(part->owner, command->user->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "only %s, who made the offer, speaks for it",
                           part->owner);
    wsag_case_of(step, part);
    WSAG_TRY(wsag_deal_case_load(&dealing, step, part->deal));
    WSAG_TRY(check_turn(&dealing.deal, telling));
    const wsag_alliance_move_t *move = wsag_alliance_move(WSAG_ALLY_PROVIDER, dealing.deal.stage,
                                                          WSAG_ALLY_REQUESTER, telling->message);
    if (move && move->to == WSAG_STAGE_SAME)
        telling->reply = move->to_requester;
    const char *what = telling->message == WSAG_MSG_REVOKE_REQ ? "revoked" : "terminated";
    WSAG_TRY(hear(&dealing, telling->message, wsag_command_why(command, what, step->pool)));
    take_view(errand->view, &dealing);
    return NULL;
}

wsag_error_t *wsag_core_tell_deal(wsag_deal_view_t *view, wsag_core_t *core,
                                  wsag_telling_t *telling, apr_pool_t *pool)
{
    return wsag_step_run(core, telling->command.user->name, tell, &(errand_t){view, telling, NULL},
                         pool);
}

static wsag_error_t *add_part(wsag_deal_case_t *dealing, wsag_quote_t *quote)
{
    wsag_case_t **part = &dealing->parts[dealing->count++];
    quote->agreement.deal = dealing->deal.key;
    WSAG_TRY(wsag_hold_in(part, dealing->step, quote));
    for (int i = 0; i < dealing->count - 1; i++) {
        if (dealing->parts[i] == *part)
            return wsag_errorf(WSAG_ERR_INVALID, "it has the AgreementId of part %d", i + 1);
    }
    return wsag_case_save(*part);
}

/* Returns `refusal`. Where only the parts have touched the site's calendar they are taken out of
 * it, since undoing the step would have it loaded again. */
static wsag_error_t *take_back(const wsag_deal_case_t *dealing, wsag_error_t *refusal)
{
    bool is_simple = !dealing->step->freed;
    for (int i = 0; i < dealing->count && is_simple; i++) {
        const wsag_case_t *part = dealing->parts[i];
        is_simple = !part || (part->agreement.deal == dealing->deal.key && !part->agreement.claim);
    }
    for (int i = 0; i < dealing->count && is_simple; i++) {
        wsag_error_t *err = dealing->parts[i] ? wsag_capacity_drop(dealing->parts[i]) : NULL;
        is_simple = !err;
        wsag_error_clear(err);
    }
    if (is_simple)
        wsag_pools_restored(dealing->step);
    return refusal;
}

/* A retry finds the deal through its first part, and must name just the same parts. */
static wsag_error_t *offer(wsag_step_t *step, void *argument)
{
    const errand_t *errand = argument;
    wsag_quote_t **quotes = (wsag_quote_t **)errand->quotes->elts;
    int count = errand->quotes->nelts;
    wsag_agreement_t *earlier;
    wsag_deal_case_t dealing = {.step = step};
    WSAG_TRY(wsag_quote_earlier(&earlier, quotes[0], step->db));
    if (earlier) {
        dealing.deal.key = earlier->deal;
    } else {
        WSAG_TRY(wsag_deal_take(&dealing.deal, WSAG_ALLY_REQUESTER, WSAG_MSG_OFFER));
        WSAG_TRY(wsag_store_save_deal(step->db, &dealing.deal));
    }
    bool fits = dealing.deal.key != 0;
    for (int i = 0; i < count && fits; i++) {
        wsag_error_t *err = add_part(&dealing, quotes[i]);
        if (err && i && !earlier)
            err = take_back(&dealing, err);
        WSAG_TRY(count > 1 ? wsag_error_wrapf(err, "part %d", i + 1) : err);
        fits = dealing.parts[i]->agreement.deal == dealing.deal.key &&
               !(earlier && dealing.parts[i]->why);
    }
    if (fits)
        WSAG_TRY(wsag_deal_case_load(&dealing, step, dealing.deal.key));
    if (!fits || dealing.count != count)
        return wsag_errorf(WSAG_ERR_CONFLICT,
                           "an AgreementId of its has been used for another offer");
    WSAG_TRY(wsag_deal_case_follow(&dealing));
    take_view(errand->view, &dealing);
    return NULL;
}

wsag_error_t *wsag_deal_turn_down(wsag_deal_view_t *view, wsag_error_t *refusal, apr_pool_t *pool)
{
    const unsigned verdicts = 1U << WSAG_ERR_NOT_COMPLIANT | 1U << WSAG_ERR_NO_CAPACITY |
                              1U << WSAG_ERR_REFUSED | 1U << WSAG_ERR_FORBIDDEN |
                              1U << WSAG_ERR_NO_FUNDS | 1U << WSAG_ERR_ACCESS_DENIED;
    if (!refusal || !(verdicts & 1U << refusal->code))
        return refusal;
    bool denied = refusal->code == WSAG_ERR_ACCESS_DENIED;
    const char *reason = apr_pstrdup(pool, refusal->message);
    wsag_error_clear(refusal);
    *view = (wsag_deal_view_t){.parts = apr_array_make(pool, 0, sizeof(wsag_agreement_t))};
    WSAG_TRY(wsag_deal_take(&view->deal, WSAG_ALLY_REQUESTER, WSAG_MSG_OFFER));
    if (!denied)
        return wsag_deal_end(&view->deal, WSAG_ALLY_PROVIDER, WSAG_MSG_REJECT, reason);
    WSAG_TRY(wsag_deal_take(&view->deal, WSAG_ALLY_PROVIDER, WSAG_MSG_ACCESS_REQ));
    return wsag_deal_end(&view->deal, WSAG_ALLY_MANAGER, WSAG_MSG_ACCESS_DENIED, reason);
}

wsag_error_t *wsag_core_offer_deal(wsag_deal_view_t *view, wsag_core_t *core,
                                   const apr_array_header_t *quotes, apr_pool_t *pool)
{
    const char *owner = APR_ARRAY_IDX(quotes, 0, wsag_quote_t *)->agreement.owner;
    return wsag_deal_turn_down(
        view, wsag_step_run(core, owner, offer, &(errand_t){view, NULL, quotes}, pool), pool);
}
