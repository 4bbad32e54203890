#include "drive/calls.h"

#include <limits.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/size.h"

#define AT_HOST "Auctions"
#define AT_PROVIDER "PendingAgreementFactory"

enum {
    LONGEST_ID = 64,
    SEAL_DIGITS = 32
};

/* `fields` are names and texts in turn, up to a NULL. */
static const char *elements(const char *const *fields, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(300, pool);
    for (; *fields; fields += 2)
        wsag_dial_add(text, fields[0], fields[1]);
    return text->data;
}

#define ELEMENTS(pool, ...) elements((const char *const[]){__VA_ARGS__, NULL}, pool)

static wsag_dial_t call_of(const wsag_site_t *site, const char *service, const char *operation,
                           const char *content, apr_pool_t *pool)
{
    return (wsag_dial_t){site, service,
                         .body = apr_psprintf(pool, "<%s>%s</%s>", operation, content, operation)};
}

static wsag_dial_t as_member(wsag_dial_t call)
{
    call.as_member = true;
    return call;
}

wsag_dial_t wsag_dial_list_hosts(const wsag_site_t *registry)
{
    return (wsag_dial_t){registry, "Registry", .body = "<ListHosts/>"};
}

/* It shows that a reference was invited, and does not give the reference away. */
static const char *seal_of(const char *reference, apr_pool_t *pool)
{
    return apr_pstrndup(pool, wsag_digest(reference, strlen(reference), pool), SEAL_DIGITS);
}

wsag_dial_t wsag_dial_open_auction(const wsag_site_t *host, const wsag_wanted_auction_t *wanted,
                                   apr_pool_t *pool)
{
    wsag_text_t *description = wsag_text_make(200, pool);
    wsag_text_add(description, "invited:");
    for (int i = 0; i < wanted->invited->nelts; i++)
        wsag_text_addf(description, " %s",
                       seal_of(APR_ARRAY_IDX(wanted->invited, i, const char *), pool));
    const char *terms =
        ELEMENTS(pool, "Name", wanted->name, "Direction", "buy", "Mechanism",
                 wanted->second_price ? "second-price" : "first-price", "Currency",
                 wanted->currency, "Closes", wsag_duration_format(wanted->length, pool), "Reserve",
                 wsag_money_format(wanted->reserve, pool), "Deposit",
                 wsag_money_format(wanted->deposit, pool), "Binding",
                 wanted->deposit ? wsag_duration_format(wanted->binding, pool) : NULL,
                 "Description", description->data);
    return as_member(call_of(host, AT_HOST, "OpenAuction",
                             apr_pstrcat(pool, "<Terms>", terms, "</Terms>",
                                         ELEMENTS(pool, "Reference", wanted->reference), NULL),
                             pool));
}

wsag_dial_t wsag_dial_place_bid(const wsag_site_t *host, const char *auction, wsag_money_t amount,
                                const char *reference, apr_pool_t *pool)
{
    return as_member(call_of(host, AT_HOST, "PlaceBid",
                             ELEMENTS(pool, "Auction", auction, "Amount",
                                      wsag_money_format(amount, pool), "Reference", reference),
                             pool));
}

wsag_dial_t wsag_dial_close_auction(const wsag_site_t *host, const char *auction, apr_pool_t *pool)
{
    return as_member(call_of(host, AT_HOST, "CloseAuction", ELEMENTS(pool, "Id", auction), pool));
}

wsag_dial_t wsag_dial_get_auction(const wsag_site_t *host, const char *auction, int64_t after,
                                  apr_pool_t *pool)
{
    return as_member(
        call_of(host, AT_HOST, "GetAuction",
                ELEMENTS(pool, "Id", auction, "After", after ? apr_off_t_toa(pool, after) : NULL,
                         "Wait", after ? "PT1S" : NULL),
                pool));
}

wsag_dial_t wsag_dial_release_deposits(const wsag_site_t *host, const char *auction,
                                       const char *kept, apr_pool_t *pool)
{
    wsag_text_t *content = wsag_text_make(200, pool);
    wsag_dial_add(content, "Id", auction);
    for (char *rest = apr_pstrdup(pool, kept); rest && *rest;)
        wsag_dial_add(content, "Keep", strsep(&rest, "\n"));
    return as_member(call_of(host, AT_HOST, "ReleaseDeposits", content->data, pool));
}

wsag_dial_t wsag_dial_claim_deposit(const wsag_site_t *host, const char *auction,
                                    const char *reference, wsag_money_t amount, apr_pool_t *pool)
{
    return as_member(call_of(host, AT_HOST, "ClaimDeposit",
                             ELEMENTS(pool, "Id", auction, "Reference", reference, "Amount",
                                      wsag_money_format(amount, pool)),
                             pool));
}

static wsag_error_t *add_placing(apr_array_header_t *placings, const xmlNode *bid, apr_pool_t *pool)
{
    const char *rank = wsag_dial_text(bid, "Rank", pool);
    wsag_bid_placing_t placing = {.reference = wsag_dial_text(bid, "Reference", pool)};
    int64_t place;
    if (!rank || !placing.reference)
        return NULL;
    WSAG_TRY(wsag_count_parse(&place, rank, 1, INT_MAX));
    WSAG_TRY(wsag_dial_money(&placing.price, bid, "Price", pool));
    placing.place = (int)place;
    APR_ARRAY_PUSH(placings, wsag_bid_placing_t) = placing;
    return placing.price < 0 ? wsag_errorf(WSAG_ERR_INVALID, "a price is negative") : NULL;
}

wsag_error_t *wsag_auction_news_read(wsag_auction_news_t *news, const wsag_dial_t *call,
                                     apr_pool_t *pool)
{
    WSAG_TRY(wsag_dial_error(call));
    const xmlNode *auction = wsag_xml_child(call->reply, WSAG_NS_SITE, "Auction");
    const char *state = wsag_dial_text(auction, "State", pool),
               *revision = wsag_dial_text(auction, "Revision", pool);
    *news =
        (wsag_auction_news_t){.id = wsag_dial_text(auction, "Id", pool),
                              .revision = revision ? apr_atoi64(revision) : 0,
                              .decided = !wsag_same(state, "open") && !wsag_same(state, "closed"),
                              .placings = apr_array_make(pool, 4, sizeof(wsag_bid_placing_t))};
    if (!state || !news->id || strlen(news->id) > LONGEST_ID ||
        news->id[strspn(news->id, "0123456789abcdef")])
        return wsag_errorf(WSAG_ERR_INVALID, "%s: its reply gives no auction's id and state",
                           call->site->name);
    WSAG_XML_EACH_CHILD (child, auction) {
        if (wsag_xml_is(child, WSAG_NS_SITE, "Bid"))
            WSAG_TRY(wsag_error_wrapf(add_placing(news->placings, child, pool),
                                      "%s: its reply makes no sense", call->site->name));
    }
    return NULL;
}

wsag_error_t *wsag_auction_vet(wsag_money_t *deposit, const wsag_dial_t *call,
                               const char *reference, apr_pool_t *pool)
{
    const xmlNode *terms =
        wsag_xml_child(wsag_xml_child(call->reply, WSAG_NS_SITE, "Auction"), WSAG_NS_SITE, "Terms");
    const char *description = wsag_dial_text(terms, "Description", pool);
    *deposit = 0;
    if (wsag_xml_child(terms, WSAG_NS_SITE, "Deposit"))
        WSAG_TRY(wsag_dial_money(deposit, terms, "Deposit", pool));
    if (!wsag_same(wsag_dial_text(terms, "Direction", pool), "buy"))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "this site bids only in an auction that buys");
    return description && strstr(description, seal_of(reference, pool))
               ? NULL
               : wsag_errorf(WSAG_ERR_FORBIDDEN, "that auction was not opened for this offer");
}

wsag_dial_t wsag_dial_invite(const wsag_site_t *site, const char *offer,
                             const wsag_call_for_bids_t *terms, apr_pool_t *pool)
{
    const char *rest = ELEMENTS(pool, "Job", terms->job, "Host", terms->host, "Auction",
                                terms->auction, "Currency", terms->currency, "Binding",
                                wsag_duration_format(terms->binding, pool));
    return as_member(
        call_of(site, AT_PROVIDER, "InviteBid", apr_pstrcat(pool, offer, rest, NULL), pool));
}

wsag_dial_t wsag_dial_harden(const wsag_site_t *site, const char *reference, wsag_money_t price,
                             apr_interval_time_t hold, apr_pool_t *pool)
{
    return call_of(site, AT_PROVIDER, "HardenBid",
                   ELEMENTS(pool, "AgreementId", reference, "Price", wsag_money_format(price, pool),
                            "HoldFor", wsag_duration_format(hold, pool)),
                   pool);
}

wsag_dial_t wsag_dial_release_bid(const wsag_site_t *site, const char *reference, apr_pool_t *pool)
{
    return call_of(site, AT_PROVIDER, "ReleaseBid", ELEMENTS(pool, "AgreementId", reference), pool);
}
