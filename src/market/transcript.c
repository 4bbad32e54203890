#include "market/transcript.h"

#include "agreement/notary.h"
#include "auction/transcript.h"
#include "market/protocol.h"

/* The cause may tell of the winner's limits, so only the winner's own bid shows it. */
static json_t *list_undelivered(const wsag_sale_t *sale, apr_pool_t *pool)
{
    json_t *reasons = wsag_json_keep(json_object(), pool);
    WSAG_EACH (const wsag_tender_t, bid, sale->bids) {
        if (wsag_bid_has_won(bid) && bid->state == WSAG_BID_VOID)
            json_object_set_new(reasons, bid->bidder,
                                json_string("its reservation could not be made"));
    }
    return json_object_size(reasons) ? reasons : NULL;
}

wsag_error_t *wsag_house_transcript(const char **text, const wsag_core_t *core, wsag_db_t *db,
                                    const wsag_user_t *user, const char *id, apr_pool_t *pool)
{
    const wsag_auction_protocol_t *protocol;
    wsag_auction_t *auction;
    wsag_tender_t *own;
    WSAG_TRY(wsag_auction_find(&auction, db, id, pool));
    WSAG_TRY(wsag_auction_protocol_named(&protocol, auction->protocol, pool));
    if (!protocol->transcribe)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "a %s auction has no transcript", protocol->name);
    WSAG_TRY(wsag_store_bid_of(&own, db, auction->key, user->name, NULL, pool));
    if (!own && !user->admin && !wsag_same(auction->owner, user->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "a transcript is for those who took part");
    if (!auction->decided)
        return wsag_errorf(WSAG_ERR_BAD_STATE,
                           "the auction is %s, and has a transcript only once it is decided",
                           wsag_auction_state_name(auction->state));

    wsag_transcript_t transcript = {protocol->name, auction->id, .at = core->clock()};
    const wsag_keypair_t *site;
    wsag_sale_t sale;
    WSAG_TRY(wsag_notary_keypair(&site, core));
    WSAG_TRY(wsag_sale_load(&sale, db, auction, pool));
    WSAG_TRY(protocol->transcribe(&transcript.record, &sale, pool));
    transcript.undelivered = list_undelivered(&sale, pool);
    return wsag_transcript_sign(text, &transcript, site, pool);
}
