#include "broker/round.h"

#include <stdlib.h>

#include "agreement/lifecycle.h"
#include "agreement/scheduler.h"
#include "agreement/supply.h"
#include "base/random.h"
#include "broker/canvass.h"
#include "broker/conduct.h"
#include "broker/hosts.h"
#include "broker/offer.h"
#include "drive/calls.h"
#include "ledger/accounts.h"

#define PAUSE (WSAG_SECOND / 5)
#define AS_HOST "it hosts the auction, and so may not bid"

static apr_time_t now_of(const wsag_purchase_t *purchase)
{
    return purchase->broker->core->clock();
}

bool wsag_round_may_retry(const wsag_purchase_t *purchase, apr_time_t since)
{
    const wsag_core_t *core = purchase->broker->core;
    return now_of(purchase) < since + core->config->drive.patience &&
           !wsag_dialer_is_stopped(core->dialer) && wsag_scheduler_pause(core->scheduler, PAUSE);
}

wsag_error_t *wsag_round_check_running(const wsag_purchase_t *purchase)
{
    const wsag_core_t *core = purchase->broker->core;
    return wsag_dialer_is_stopped(core->dialer) || !wsag_scheduler_pause(core->scheduler, 0)
               ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "the site is stopping")
               : NULL;
}

/* So that a site which is restarted meanwhile misses nothing. */
static wsag_error_t *dial_patiently(const wsag_purchase_t *purchase, apr_array_header_t *calls)
{
    apr_time_t since = now_of(purchase);
    const apr_array_header_t *fresh = apr_array_copy(purchase->pool, calls);
    for (bool first = true;; first = false) {
        apr_array_header_t *due = apr_array_make(purchase->pool, 4, sizeof(wsag_dial_t));
        for (int i = 0; i < calls->nelts; i++) {
            if (first || wsag_dial_missed(&APR_ARRAY_IDX(calls, i, wsag_dial_t)))
                APR_ARRAY_PUSH(due, wsag_dial_t) = APR_ARRAY_IDX(fresh, i, wsag_dial_t);
        }
        if (!due->nelts || (!first && !wsag_round_may_retry(purchase, since)))
            return wsag_round_check_running(purchase);
        wsag_broker_dial(purchase->broker, due);
        const wsag_dial_t *answer = (const wsag_dial_t *)due->elts;
        WSAG_EACH (wsag_dial_t, call, calls) {
            if (first || wsag_dial_missed(call))
                *call = *answer++;
        }
    }
}

wsag_prospect_t *wsag_option_at(const wsag_requirement_t *need, const char *site)
{
    WSAG_EACH (wsag_prospect_t, option, need->options) {
        if (wsag_same(option->site->name, site))
            return option;
    }
    return NULL;
}

static wsag_requirement_t *need_of(const wsag_purchase_t *purchase,
                                   const wsag_invitation_t *invitation)
{
    WSAG_EACH (wsag_requirement_t, need, purchase->mandate.needs) {
        if (wsag_same(need->wanted.name, invitation->part))
            return need;
    }
    abort(); /* both come from the same offer */
}

wsag_invitation_t *wsag_round_leader(const wsag_bidding_round_t *round,
                                     const wsag_requirement_t *need)
{
    WSAG_EACH (wsag_invitation_t, invitation, round->invitations) {
        if (invitation->state == WSAG_RANKED && wsag_same(invitation->part, need->wanted.name))
            return invitation;
    }
    return NULL;
}

/* A registry may name others than it did before a restart, and the earlier ones still count. */
static wsag_error_t *recall(wsag_purchase_t *purchase, wsag_db_t *db,
                            const wsag_invitation_t *invitation)
{
    wsag_requirement_t *need = need_of(purchase, invitation);
    if (!wsag_option_at(need, invitation->site)) {
        wsag_site_t *site;
        WSAG_TRY(wsag_store_site(&site, db, invitation->site, purchase->pool));
        APR_ARRAY_PUSH(need->options, wsag_prospect_t) = (wsag_prospect_t){.site = site};
    }
    if (invitation->state == WSAG_DEFAULTED)
        wsag_option_at(need, invitation->site)->problem = "it defaulted on its bid";
    if (invitation->round > purchase->round->number)
        apr_array_clear(purchase->round->invitations);
    purchase->round->number = invitation->round;
    purchase->start = invitation->start;
    APR_ARRAY_PUSH(purchase->round->invitations, wsag_invitation_t) = *invitation;
    return NULL;
}

wsag_error_t *wsag_round_load(wsag_purchase_t *purchase)
{
    wsag_store_t *store = purchase->broker->core->store;
    apr_array_header_t *all;
    wsag_db_t *db;
    purchase->round->invitations = apr_array_make(purchase->pool, 8, sizeof(wsag_invitation_t));
    purchase->round->failed_hosts = apr_array_make(purchase->pool, 0, sizeof(const char *));
    WSAG_TRY(wsag_store_begin_reading(&db, store));
    wsag_error_t *err =
        wsag_store_invitations(&all, db, purchase->mandate.agreement->key, purchase->pool);
    for (int i = 0; !err && i < all->nelts; i++)
        err = recall(purchase, db, &APR_ARRAY_IDX(all, i, wsag_invitation_t));
    wsag_store_end_reading(store, db);
    return err;
}

/* A refused offer may be made again under the same id. */
static const char *job_name(const wsag_purchase_t *purchase)
{
    const wsag_agreement_t *agreement = purchase->mandate.agreement;
    return apr_psprintf(purchase->pool, "%s-%" APR_TIME_T_FMT, agreement->id, agreement->created);
}

static const char *currency_of(const wsag_purchase_t *purchase)
{
    return wsag_account_currency(purchase->mandate.agreement->currency, purchase->pool);
}

/* Anyone at the host can read this, so the job itself goes to the bidders alone. */
static const char *describe(const wsag_purchase_t *purchase, const wsag_requirement_t *need)
{
    apr_pool_t *pool = purchase->pool;
    wsag_text_t *text = wsag_text_make(100, pool);
    wsag_text_addf(text, "%s of %s", wsag_kind_names[need->kind],
                   wsag_span_format(purchase->mandate.agreement->length, pool));
    WSAG_EACH (wsag_demand_t, demand, need->wanted.demands)
        wsag_text_addf(text, ", %s=%s", demand->resource,
                       wsag_amount_format(demand->resource, demand->amount, pool));
    return wsag_printable(text->data, 90, pool);
}

static apr_array_header_t *references_for(const wsag_bidding_round_t *round,
                                          const wsag_requirement_t *need, apr_pool_t *pool)
{
    apr_array_header_t *references = apr_array_make(pool, 8, sizeof(const char *));
    WSAG_EACH (wsag_invitation_t, invitation, round->invitations) {
        if (wsag_same(invitation->part, need->wanted.name))
            APR_ARRAY_PUSH(references, const char *) = invitation->reference;
    }
    return references;
}

/* Gives each invitation its auction. One that is opened and then forgotten closes with no bids. */
static wsag_error_t *open_at(const wsag_purchase_t *purchase, const wsag_site_t *host)
{
    apr_pool_t *pool = purchase->pool;
    const wsag_bidding_round_t *round = purchase->round;
    const apr_array_header_t *needs = purchase->mandate.needs;
    apr_array_header_t *calls = apr_array_make(pool, needs->nelts, sizeof(wsag_dial_t));
    WSAG_EACH (wsag_requirement_t, need, needs) {
        /* At second prices, one part could take the reserve that is meant for all. */
        const wsag_wanted_auction_t wanted = {
            .reference = wsag_random_hex(12, pool),
            .name = describe(purchase, need),
            .invited = references_for(round, need, pool),
            .second_price = purchase->broker->core->config->drive.second_price && needs->nelts == 1,
            .currency = currency_of(purchase),
            .reserve = round->reserve,
            .deposit = round->deposit,
            .binding = purchase->broker->core->config->drive.binding,
            .length = WSAG_CONFIRMATION_TIME};
        APR_ARRAY_PUSH(calls, wsag_dial_t) = wsag_dial_open_auction(host, &wanted, pool);
    }
    WSAG_TRY(dial_patiently(purchase, calls));
    for (int i = 0; i < needs->nelts; i++) {
        wsag_auction_news_t news;
        WSAG_TRY(wsag_auction_news_read(&news, &APR_ARRAY_IDX(calls, i, wsag_dial_t), pool));
        WSAG_EACH (wsag_invitation_t, invitation, round->invitations) {
            if (need_of(purchase, invitation) == &APR_ARRAY_IDX(needs, i, wsag_requirement_t))
                invitation->auction = news.id;
        }
    }
    return NULL;
}

static void set_problem(const wsag_purchase_t *purchase, const char *site, const char *from,
                        const char *to)
{
    WSAG_EACH (wsag_requirement_t, need, purchase->mandate.needs) {
        wsag_prospect_t *option = wsag_option_at(need, site);
        if (option && wsag_same(option->problem, from))
            option->problem = to;
    }
}

static void list_invitations(wsag_purchase_t *purchase, const wsag_site_t *host)
{
    const wsag_mandate_t *mandate = &purchase->mandate;
    const wsag_agreement_t *agreement = mandate->agreement;
    bool waits = mandate->contract->supply->tentative && !wsag_is_wanted_for_good(agreement);
    apr_time_t last_commit = waits ? agreement->created + agreement->hold : now_of(purchase);
    purchase->round->invitations = apr_array_make(purchase->pool, 8, sizeof(wsag_invitation_t));
    WSAG_EACH (wsag_requirement_t, need, mandate->needs) {
        WSAG_EACH (wsag_prospect_t, option, need->options) {
            if (!option->gaps)
                continue;
            APR_ARRAY_PUSH(purchase->round->invitations, wsag_invitation_t) = (wsag_invitation_t){
                .agreement = agreement->key,
                .round = purchase->round->number,
                .part = need->wanted.name,
                .site = option->site->name,
                .reference = apr_pstrcat(purchase->pool, mandate->route, ".",
                                         wsag_random_hex(12, purchase->pool), NULL),
                .host = host->name,
                .start = purchase->start,
                .expires = last_commit + WSAG_CONFIRMATION_TIME};
        }
    }
}

static wsag_error_t *write_invitations(wsag_case_t *item, wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_invitation_t, invitation, purchase->round->invitations)
        WSAG_TRY(wsag_store_save_invitation(item->step->db, invitation));
    return NULL;
}

static bool has_failed(const wsag_bidding_round_t *round, const wsag_site_t *host)
{
    return wsag_name_index(host->name, (const char *const *)round->failed_hosts->elts,
                           (size_t)round->failed_hosts->nelts) >= 0;
}

/* Takes `err`. */
static void drop_host(const wsag_purchase_t *purchase, const char *host, wsag_error_t *err)
{
    purchase->round->trouble = apr_pstrcat(purchase->pool, "the host ", err->message, NULL);
    APR_ARRAY_PUSH(purchase->round->failed_hosts, const char *) = host;
    wsag_error_clear(err);
}

wsag_error_t *wsag_round_begin(wsag_purchase_t *purchase)
{
    apr_array_header_t *hosts;
    WSAG_TRY(wsag_broker_hosts(&hosts, purchase->broker, &purchase->mandate, purchase->pool));
    purchase->round->number++;
    WSAG_EACH (wsag_site_t, host, hosts) {
        if (has_failed(purchase->round, host))
            continue;
        set_problem(purchase, host->name, NULL, AS_HOST);
        WSAG_TRY(
            wsag_canvass(&purchase->start, purchase->broker, &purchase->mandate, purchase->pool));
        set_problem(purchase, host->name, AS_HOST, NULL);
        list_invitations(purchase, host);
        wsag_error_t *err = open_at(purchase, host);
        if (!err)
            return wsag_purchase_record(purchase, write_invitations);
        drop_host(purchase, host->name, err);
    }
    return wsag_errorf(WSAG_ERR_REFUSED, "no auction could be held: %s", purchase->round->trouble);
}

/* After a restart the templates have to be fetched again. The round keeps its start. */
static void fetch_templates(wsag_purchase_t *purchase)
{
    apr_time_t other_start;
    WSAG_EACH (wsag_invitation_t, invitation, purchase->round->invitations) {
        if (!wsag_option_at(need_of(purchase, invitation), invitation->site)->template) {
            wsag_error_clear(
                wsag_canvass(&other_start, purchase->broker, &purchase->mandate, purchase->pool));
            return;
        }
    }
}

static wsag_error_t *make_invitation(wsag_dial_t *call, const wsag_purchase_t *purchase,
                                     const wsag_invitation_t *invitation, const wsag_site_t *host)
{
    wsag_requirement_t *need = need_of(purchase, invitation);
    const char *offer;
    need->chosen = wsag_option_at(need, invitation->site);
    if (!need->chosen->template)
        return wsag_errorf(WSAG_ERR_REFUSED, "it gave no template");
    WSAG_TRY(wsag_offer_for_need(&offer, &purchase->mandate, need, invitation->reference,
                                 purchase->start, purchase->pool));
    const wsag_call_for_bids_t terms = {job_name(purchase), host->address, invitation->auction,
                                        currency_of(purchase),
                                        WSAG_MAX(invitation->expires - now_of(purchase), 1)};
    *call = wsag_dial_invite(need->chosen->site, offer, &terms, purchase->pool);
    return NULL;
}

/* Who has bid is for the host to say. The answers only explain why others have not. */
static wsag_error_t *invite(wsag_purchase_t *purchase, const wsag_site_t *host)
{
    apr_array_header_t *calls = apr_array_make(purchase->pool, 8, sizeof(wsag_dial_t));
    apr_array_header_t *asked = apr_array_make(purchase->pool, 8, sizeof(wsag_prospect_t *));
    fetch_templates(purchase);
    WSAG_EACH (wsag_invitation_t, invitation, purchase->round->invitations) {
        wsag_prospect_t *option = wsag_option_at(need_of(purchase, invitation), invitation->site);
        wsag_dial_t call;
        wsag_error_t *err = make_invitation(&call, purchase, invitation, host);
        if (err) {
            option->problem = apr_pstrdup(purchase->pool, err->message);
            wsag_error_clear(err);
            continue;
        }
        APR_ARRAY_PUSH(calls, wsag_dial_t) = call;
        APR_ARRAY_PUSH(asked, wsag_prospect_t *) = option;
    }
    WSAG_TRY(dial_patiently(purchase, calls));
    for (int i = 0; i < calls->nelts; i++) {
        const wsag_dial_t *call = &APR_ARRAY_IDX(calls, i, wsag_dial_t);
        bool may_pass = wsag_dial_missed(call) || (call->code == WSAG_ERR_NO_CAPACITY &&
                                                   wsag_mandate_is_split(&purchase->mandate));
        if (may_pass)
            purchase->round->trouble =
                apr_pstrcat(purchase->pool, call->site->name, ": ", call->problem, NULL);
        else if (call->code)
            APR_ARRAY_IDX(asked, i, wsag_prospect_t *)->problem = call->problem;
    }
    return NULL;
}

static wsag_error_t *call_host(wsag_dial_t *call, const wsag_purchase_t *purchase)
{
    apr_array_header_t *calls = apr_array_make(purchase->pool, 1, sizeof(wsag_dial_t));
    APR_ARRAY_PUSH(calls, wsag_dial_t) = *call;
    WSAG_TRY(dial_patiently(purchase, calls));
    *call = APR_ARRAY_IDX(calls, 0, wsag_dial_t);
    return wsag_dial_error(call);
}

static wsag_error_t *await_decision(wsag_auction_news_t *news, const wsag_purchase_t *purchase,
                                    const wsag_site_t *host, const char *auction)
{
    wsag_dial_t call = wsag_dial_close_auction(host, auction, purchase->pool);
    WSAG_TRY(call_host(&call, purchase));
    apr_time_t since = now_of(purchase);
    for (*news = (wsag_auction_news_t){0}; !news->decided;) {
        int64_t seen = news->revision;
        call = wsag_dial_get_auction(host, auction, seen, purchase->pool);
        WSAG_TRY(call_host(&call, purchase));
        WSAG_TRY(wsag_auction_news_read(news, &call, purchase->pool));
        bool is_first = !seen && news->revision;
        if (!news->decided && !is_first && !wsag_round_may_retry(purchase, since))
            return wsag_errorf(WSAG_ERR_REFUSED, "%s: it did not decide in time", host->name);
    }
    return NULL;
}

/* A bid counts only under the reference that its site was invited with. */
static void take_placings(const wsag_bidding_round_t *round, const char *auction,
                          const apr_array_header_t *placings)
{
    WSAG_EACH (wsag_invitation_t, invitation, round->invitations) {
        if (!wsag_same(invitation->auction, auction))
            continue;
        invitation->state = WSAG_PASSED;
        WSAG_EACH (wsag_bid_placing_t, placing, placings) {
            if (wsag_same(placing->reference, invitation->reference) &&
                placing->price <= round->reserve) {
                invitation->state = WSAG_RANKED;
                invitation->place = placing->place;
                invitation->price = placing->price;
            }
        }
    }
}

static int by_place(const void *one, const void *other)
{
    const wsag_invitation_t *a = one, *b = other;
    return a->place != b->place ? a->place - b->place : (a->key > b->key) - (a->key < b->key);
}

static void tell_ranking(wsag_case_t *item, const wsag_bidding_round_t *round, const char *part)
{
    apr_pool_t *pool = item->step->pool;
    wsag_text_t *text = wsag_text_make(200, pool);
    int ranked = 0;
    WSAG_EACH (wsag_invitation_t, each, round->invitations) {
        if (!wsag_same(each->part, part))
            continue;
        if (!text->size)
            wsag_text_addf(text, "auction %s at %s for part %s: ", each->auction, each->host, part);
        if (each->state != WSAG_RANKED)
            continue;
        const char *joint = ranked == 1 ? "; backups: " : ", ";
        wsag_text_addf(text, "%s%s %s %s", ranked ? joint : "", each->site,
                       ranked ? "at" : "won at", wsag_money_format(each->price, pool));
        ranked++;
    }
    wsag_text_add(text, ranked ? "" : "no bids");
    wsag_case_remark(item, wsag_printable(text->data, 500, pool));
}

static wsag_error_t *write_ranking(wsag_case_t *item, wsag_purchase_t *purchase)
{
    WSAG_EACH (wsag_requirement_t, need, purchase->mandate.needs)
        tell_ranking(item, purchase->round, need->wanted.name);
    return write_invitations(item, purchase);
}

static wsag_error_t *find_host(wsag_site_t **host, const wsag_purchase_t *purchase,
                               const char *name)
{
    wsag_store_t *store = purchase->broker->core->store;
    wsag_db_t *db;
    WSAG_TRY(wsag_store_begin_reading(&db, store));
    wsag_error_t *err = wsag_store_site(host, db, name, purchase->pool);
    wsag_store_end_reading(store, db);
    return err;
}

wsag_error_t *wsag_round_finish(wsag_purchase_t *purchase)
{
    wsag_bidding_round_t *round = purchase->round;
    const wsag_invitation_t *first = (const wsag_invitation_t *)round->invitations->elts;
    wsag_site_t *host;
    if (!round->invitations->nelts || first->state != WSAG_INVITED)
        return NULL;
    WSAG_TRY(find_host(&host, purchase, first->host));
    WSAG_TRY(invite(purchase, host));
    WSAG_EACH (wsag_invitation_t, invitation, round->invitations) {
        wsag_auction_news_t news;
        if (invitation->state != WSAG_INVITED)
            continue;
        invitation->state = WSAG_PASSED;
        if (has_failed(round, host))
            continue;
        wsag_error_t *err = await_decision(&news, purchase, host, invitation->auction);
        if (err)
            drop_host(purchase, host->name, err);
        else
            take_placings(round, invitation->auction, news.placings);
    }
    WSAG_TRY(wsag_round_check_running(purchase));
    qsort(round->invitations->elts, (size_t)round->invitations->nelts, sizeof *first, by_place);
    return wsag_purchase_record(purchase, write_ranking);
}
