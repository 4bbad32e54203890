/* Alliance2's requester. */
#include "agreement/deal.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/offers.h"

typedef struct bargain_t {
    offering_t offering;
    known_t *parts[WSAG_MOST_PARTS];
    int count;
} bargain_t;

static wsag_error_t *send_offer(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    bargain_t *bargain = (bargain_t *)request;
    apr_array_header_t *quotes = apr_array_make(pool, bargain->count, sizeof(wsag_quote_t *));
    wsag_db_t *db;
    wsag_deal_view_t view;
    WSAG_TRY(request_snapshot(&db, core, pool));
    for (int i = 0; i < bargain->count; i++) {
        const known_t *part = bargain->parts[i];
        const wsag_offer_t offer = wish_offer(*part->wish, offer_write(part, pool));
        WSAG_TRY(wsag_core_quote(apr_array_push(quotes), core, db, &offer, pool));
    }
    WSAG_TRY(wsag_core_offer_deal(&view, core, quotes, pool));
    return view.parts->nelts ? NULL : wsag_errorf(WSAG_ERR_REFUSED, "%s", view.deal.reason);
}

static bool has_all_parts(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    const bargain_t *bargain = (bargain_t *)request;
    bool all = true;
    for (int i = 0; i < bargain->count; i++)
        all &= bargain->parts[i]->acknowledged = bargain->parts[i]->is_stored;
    return all;
}

known_t *offer_deal(wish_t wish, int count)
{
    bargain_t *bargain = REQUEST(
        bargain_t, {.request = {"Alliance2 Offer", .send = send_offer, .is_done = has_all_parts}},
        .count = count);
    for (int i = 0; i < count; i++)
        bargain->parts[i] = offer_prepare(wish);
    bargain->offering.known = bargain->parts[0];
    return offer_make(&bargain->offering);
}

typedef struct message_t {
    request_t request;
    const known_t *part;
    wsag_msg_t message;
    int heard;
} message_t;

static wsag_deal_t deal_of(const known_t *part, apr_pool_t *pool)
{
    wsag_deal_t *deal;
    apr_array_header_t *keys;
    REQUIRE_OK(wsag_store_deal(&deal, &keys, model_db(&provider), part->now.deal, pool));
    return *deal;
}

static wsag_error_t *send_message(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    const message_t *sent = (message_t *)request;
    wsag_telling_t telling = {
        {request->user, sent->part->id, request->reason}, sent->message, sent->heard, 0};
    return wsag_core_tell_deal(&(wsag_deal_view_t){0}, core, &telling, pool);
}

static bool is_heard(const request_t *request, apr_pool_t *pool)
{
    const message_t *sent = (message_t *)request;
    const wsag_deal_t deal = deal_of(sent->part, pool);
    return deal.stage > WSAG_STAGE_ACCEPTED ||
           (sent->message == WSAG_MSG_REVOKE_REQ && deal.stage == WSAG_STAGE_ACCEPTED) ||
           (sent->message == WSAG_MSG_ACCEPT_ACK && deal.acknowledged);
}

bool deal_tell(known_t *part, wsag_msg_t message)
{
    message_t *sent = REQUEST(
        message_t,
        {wsag_msg_names[message], part->id, part->wish->owner, .send = send_message, is_heard},
        .part = part, message);
    const wsag_deal_t deal = deal_of(part, test_pool);
    while (wsag_deal_message(&deal, sent->heard))
        sent->heard++;
    return request_make(&sent->request);
}
