#include "remote/holds.h"

#include "base/clock.h"

enum {
    LONGEST_ID = 64
};

wsag_money_t wsag_most_cost(const wsag_remote_standing_t *standing)
{
    wsag_money_t paid = WSAG_MIN(WSAG_MAX(0, standing->balance), INT64_MAX - standing->held);
    return WSAG_MAX(standing->price, standing->held + paid);
}

wsag_dial_t wsag_dial_hold(const wsag_site_t *site, const char *offer, apr_interval_time_t hold,
                           apr_pool_t *pool)
{
    return (wsag_dial_t){site, "PendingAgreementFactory",
                         .body = apr_pstrcat(pool, "<PlaceHold>", offer, "<Hold>",
                                             wsag_duration_format(hold, pool),
                                             "</Hold></PlaceHold>", NULL)};
}

static wsag_dial_t to_agreement(const wsag_site_t *site, const char *id, const char *body,
                                apr_pool_t *pool)
{
    return (wsag_dial_t){site, apr_pstrcat(pool, "Agreement/", id, NULL), .body = body};
}

wsag_dial_t wsag_dial_commit(const wsag_site_t *site, const char *id, bool undoable,
                             apr_pool_t *pool)
{
    return to_agreement(
        site, id, undoable ? "<Commit><Undoable>true</Undoable></Commit>" : "<Commit/>", pool);
}

wsag_dial_t wsag_dial_abort(const wsag_site_t *site, const char *agreement_id, apr_pool_t *pool)
{
    wsag_text_t *body = wsag_text_make(100, pool);
    wsag_text_add(body, "<Abort>");
    wsag_dial_add(body, "AgreementId", agreement_id);
    wsag_text_add(body, "</Abort>");
    return (wsag_dial_t){site, "PendingAgreementFactory", .body = body->data};
}

wsag_dial_t wsag_dial_describe(const wsag_site_t *site, const char *id, apr_pool_t *pool)
{
    return to_agreement(site, id, "<Describe/>", pool);
}

static wsag_error_t *read_time(apr_time_t *time, const xmlNode *summary, const char *name,
                               apr_pool_t *pool)
{
    const char *text = wsag_dial_text(summary, name, pool);
    return text ? wsag_error_wrapf(wsag_time_parse(time, text), "%s", name) : NULL;
}

/* It becomes a part of addresses. */
static bool is_id(const char *text)
{
    return text && *text && strlen(text) <= LONGEST_ID && !text[strspn(text, "0123456789abcdef")];
}

static wsag_error_t *read_money(wsag_remote_standing_t *standing, const xmlNode *summary,
                                apr_pool_t *pool)
{
    WSAG_TRY(wsag_dial_money(&standing->price, summary, "Price", pool));
    WSAG_TRY(wsag_dial_money(&standing->held, summary, "MoneyHeld", pool));
    WSAG_TRY(wsag_dial_money(&standing->charged, summary, "Charged", pool));
    WSAG_TRY(wsag_dial_money(&standing->penalty, summary, "Penalty", pool));
    WSAG_TRY(wsag_dial_money(&standing->reward, summary, "Reward", pool));
    WSAG_TRY(wsag_dial_money(&standing->balance, summary, "Balance", pool));
    return standing->price < 0 || standing->held < 0 || standing->charged < 0
               ? wsag_errorf(WSAG_ERR_INVALID, "a price is negative")
               : NULL;
}

/* Read a site:SummaryType. */
static wsag_error_t *read_summary(wsag_remote_standing_t *standing, const xmlNode *summary,
                                  apr_pool_t *pool)
{
    const char *name = wsag_dial_text(summary, "State", pool),
               *revision = wsag_dial_text(summary, "Revision", pool);
    int state = name ? wsag_state_named(WSAG_MACHINE_AGREEMENT, name) : -1;
    *standing = (wsag_remote_standing_t){.id = wsag_dial_text(summary, "Id", pool),
                                         .state = (wsag_state_t)state,
                                         .revision = revision ? apr_atoi64(revision) : 0,
                                         .awaits = wsag_dial_text(summary, "Awaits", pool),
                                         .currency = wsag_dial_text(summary, "Currency", pool)};
    if (state < 0 || !is_id(standing->id))
        return wsag_errorf(WSAG_ERR_INVALID, "it gives no agreement's id and state");
    WSAG_TRY(read_time(&standing->start, summary, "Start", pool));
    WSAG_TRY(read_time(&standing->end, summary, "End", pool));
    WSAG_TRY(read_time(&standing->held_until, summary, "HeldUntil", pool));
    WSAG_TRY(read_time(&standing->undo_until, summary, "UndoUntil", pool));
    return read_money(standing, summary, pool);
}

static wsag_error_t *read_conditions(wsag_remote_standing_t *standing, const xmlNode *reply,
                                     apr_pool_t *pool)
{
    standing->metered = wsag_same(wsag_dial_text(reply, "Metered", pool), "true");
    standing->shared_account = !wsag_same(wsag_dial_text(reply, "SharedAccount", pool), "false");
    return wsag_dial_money(&standing->ending_fee, reply, "EndingFee", pool);
}

wsag_error_t *wsag_standing_read(wsag_remote_standing_t *standing, const wsag_dial_t *call,
                                 apr_pool_t *pool)
{
    *standing = (wsag_remote_standing_t){.state = WSAG_REJECTED};
    WSAG_TRY(wsag_dial_error(call));
    const xmlNode *summary = wsag_xml_child(call->reply, WSAG_NS_SITE, "Agreement");
    if (!summary && wsag_xml_is(call->reply, WSAG_NS_SITE, "AbortResponse"))
        return NULL;
    wsag_error_t *err = read_summary(standing, summary, pool);
    if (!err && (wsag_xml_is(call->reply, WSAG_NS_SITE, "PlaceHoldResponse") ||
                 wsag_xml_is(call->reply, WSAG_NS_SITE, "HardenBidResponse")))
        err = read_conditions(standing, call->reply, pool);
    if (err)
        err->code = WSAG_ERR_UNAVAILABLE;
    return wsag_error_wrapf(err, "%s: its reply makes no sense", call->site->name);
}
