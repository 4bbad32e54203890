/* Alliance2 for a requester. The provider's messages travel in the replies. */
#include "agreement/deal.h"
#include "negotiation/matchmaking.h"
#include "soap/reports.h"
#include "soap/wire.h"

#define USUAL_HOLD WSAG_MINUTE
#define LONGEST_BINDING "PT30S" /* that a reply waits for an AcceptAck to take effect */

enum {
    USUAL_MATCHES = 4,
    LARGEST_REQUEST = 64 * 1024 /* each resource that is tried gets a copy */
};

/* What a request remembers while it waits for the provider. */
typedef struct exchange_t {
    wsag_deal_view_t view;
    int heard;
    wsag_msg_t reply;
    apr_time_t until;
    bool wants_news;
} exchange_t;

static wsag_error_t *begin_enquiry(wsag_enquiry_t *enquiry, wsag_call_t *call,
                                   const char *supersedes)
{
    *enquiry = (wsag_enquiry_t){call->core, NULL, call->front->schemas, .offer.owner = call->user};
    enquiry->offer.supersedes = supersedes ? wsag_agreement_id_in(supersedes, call->pool) : NULL;
    return wsag_call_snapshot(&enquiry->db, call);
}

static struct site__MatchType report_match(const wsag_alternative_t *parts, int count,
                                           wsag_money_t price, apr_pool_t *pool)
{
    struct site__MatchType match = {.Price = wsag_report_money(price, pool),
                                    .Currency = WSAG_OUT(parts->contract->currency),
                                    .__sizePart = count,
                                    .Part = apr_palloc(pool, count * sizeof *match.Part)};
    for (int i = 0; i < count; i++) {
        const wsag_contract_t *contract = parts[i].contract;
        wsag_text_t *xml = wsag_text_make(4096, pool);
        wsag_xml_write(xml, xmlDocGetRootElement(parts[i].document));
        match.Part[i] =
            (struct site__SubOfferType){WSAG_OUT(contract->name),
                                        wsag_demand_of(contract->demands, WSAG_RESOURCE_CPUS),
                                        wsag_report_time(parts[i].start, pool),
                                        {xml->data}};
    }
    return match;
}

static const char *token(const char *text, apr_pool_t *pool)
{
    return text && *wsag_trim(text, pool) ? wsag_trim(text, pool) : NULL;
}

static wsag_error_t *read_need(wsag_need_t *need, const struct _site__QuoteRequest *in,
                               const wsag_call_t *call)
{
    apr_pool_t *pool = call->pool;
    *need = (wsag_need_t){.application = token(in->Application, pool),
                          .executable = token(in->Executable, pool),
                          .arguments = (const char *const *)in->Argument,
                          .argument_count = in->__sizeArgument,
                          .cpus = in->Cpus ? *in->Cpus : 0,
                          .memory = in->Memory ? *in->Memory : 0,
                          .model = token(in->Model, pool),
                          .speed = in->Speed ? *in->Speed : 0,
                          .deadline = token(in->Deadline, pool),
                          .max_price = INT64_MAX,
                          .most_parts = in->MostParts ? *in->MostParts : 1,
                          .limit = in->Limit ? *in->Limit : USUAL_MATCHES};
    if ((in->Cpus && need->cpus < 1) || need->memory < 0 || need->speed < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "Cpus, Memory and Speed must be positive");
    if (call->request->body->size > LARGEST_REQUEST)
        return wsag_errorf(WSAG_ERR_LIMIT, "a QuoteRequest may have %d bytes", LARGEST_REQUEST);
    WSAG_TRY(wsag_check_range("MostParts", need->most_parts, WSAG_MOST_PARTS));
    WSAG_TRY(wsag_check_range("Limit", need->limit, WSAG_MOST_MATCHES));
    if (in->WallTime)
        WSAG_TRY(wsag_error_wrapf(wsag_duration_parse(&need->wall_time, in->WallTime), "WallTime"));
    return in->MaxPrice
               ? wsag_error_wrapf(wsag_money_parse(&need->max_price, in->MaxPrice), "MaxPrice")
               : NULL;
}

WSAG_HANDLER(QuoteRequest, struct _site__QuoteRequest, struct _site__Quote)
{
    wsag_need_t need;
    wsag_enquiry_t enquiry;
    wsag_matches_t matches;
    WSAG_TRY(read_need(&need, in, call));
    WSAG_TRY(begin_enquiry(&enquiry, call, in->Supersedes));
    WSAG_TRY(wsag_match(&matches, &enquiry, &need, call->pool));
    out->Match = apr_palloc(call->pool, matches.found->nelts * sizeof *out->Match);
    for (int i = 0; i < matches.found->nelts; i++) {
        const wsag_match_t *match = &APR_ARRAY_IDX(matches.found, i, wsag_match_t);
        out->Match[out->__sizeMatch++] =
            report_match((const wsag_alternative_t *)match->parts->elts, match->parts->nelts,
                         match->price, call->pool);
        out->Match[i].FoundBy = WSAG_OUT(match->found_by);
    }
    out->__sizeMiss = matches.misses->nelts;
    out->Miss = (char **)matches.misses->elts;
    return NULL;
}

static struct site__DealMessageType report_message(const wsag_deal_t *deal, wsag_msg_t message)
{
    bool is_ending = message > WSAG_MSG_ACCEPT || message == WSAG_MSG_ACCESS_DENIED;
    struct site__DealMessageType report = {.Kind = WSAG_OUT(wsag_msg_names[message])};
    if (is_ending && deal->reason) {
        report.RequiredBy = WSAG_OUT(wsag_ally_names[deal->ender]);
        report.Reason = WSAG_OUT(deal->reason);
    }
    return report;
}

static struct site__DealType *report_deal(const exchange_t *exchange, apr_pool_t *pool)
{
    const wsag_deal_t *deal = &exchange->view.deal;
    const apr_array_header_t *parts = exchange->view.parts;
    struct site__DealType *report = WSAG_NEW(pool, struct site__DealType);
    report->State = WSAG_OUT(wsag_stage_state(deal->stage));
    report->Agreement = apr_palloc(pool, parts->nelts * sizeof *report->Agreement);
    for (int i = 0; i < parts->nelts; i++)
        report->Agreement[report->__sizeAgreement++] =
            WSAG_OUT(APR_ARRAY_IDX(parts, i, wsag_agreement_t).id);
    report->Message = apr_palloc(pool, WSAG_MSG_COUNT * sizeof *report->Message);
    for (wsag_msg_t message; (message = wsag_deal_message(deal, report->Heard)); report->Heard++) {
        if (report->Heard >= exchange->heard)
            report->Message[report->__sizeMessage++] = report_message(deal, message);
    }
    if (exchange->reply)
        report->Message[report->__sizeMessage++] = report_message(deal, exchange->reply);
    return report;
}

static void watch(wsag_call_t *call)
{
    const exchange_t *exchange = call->kept;
    wsag_core_watch(call->core, &APR_ARRAY_IDX(exchange->view.parts, 0, wsag_agreement_t),
                    exchange->until, wsag_call_wake, call, call->pool);
}

static wsag_error_t *begin_exchange(wsag_call_t *call, const char *wait)
{
    exchange_t *exchange = call->kept = WSAG_NEW(call->pool, exchange_t);
    exchange->wants_news = wait != NULL;
    return wsag_call_patience(&exchange->until, call, wait ? wait : LONGEST_BINDING);
}

static wsag_error_t *look_up(wsag_call_t *call, const char *id)
{
    exchange_t *exchange = call->kept;
    wsag_db_t *db;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    return wsag_core_find_deal(&exchange->view, db, call->user, id, call->pool);
}

static wsag_error_t *answer(struct site__DealType **report, wsag_call_t *call)
{
    const exchange_t *exchange = call->kept;
    const wsag_deal_t *deal = &exchange->view.deal;
    bool is_open = deal->stage == WSAG_STAGE_ACCEPTED || deal->stage == WSAG_STAGE_CONTRACTED;
    bool has_news = exchange->reply || wsag_deal_message(deal, exchange->heard);
    bool is_binding = deal->stage == WSAG_STAGE_ACCEPTED && deal->acknowledged;
    bool is_quiet = wsag_deal_is_undecided(deal) || (is_open && !has_news);
    if (wsag_call_may_wait(call, exchange->until) &&
        (is_binding || (is_quiet && exchange->wants_news)))
        call->wait = watch;
    else
        *report = report_deal(exchange, call->pool);
    return NULL;
}

static const char *text_of(const wsag_call_t *call, const char *name)
{
    return wsag_xml_text(wsag_xml_child(call->envelope.payload, WSAG_NS_SITE, name), call->pool);
}

static wsag_error_t *read_hold(apr_interval_time_t *hold, const wsag_call_t *call)
{
    *hold = WSAG_MIN(USUAL_HOLD, call->core->config->longest_hold);
    if (text_of(call, "Hold"))
        WSAG_TRY(wsag_error_wrapf(wsag_duration_parse(hold, text_of(call, "Hold")), "Hold"));
    return *hold ? NULL : wsag_errorf(WSAG_ERR_INVALID, "the Hold is zero");
}

/* Leaves the last part in the enquiry. */
static wsag_error_t *quote_parts(apr_array_header_t *quotes, wsag_enquiry_t *enquiry,
                                 const wsag_call_t *call)
{
    WSAG_XML_EACH_CHILD (part, call->envelope.payload) {
        if (!wsag_xml_is(part, WSAG_NS_WSAG, "AgreementOffer"))
            break;
        if (quotes->nelts && enquiry->offer.supersedes)
            return wsag_errorf(WSAG_ERR_INVALID, "an offer that supersedes has only one part");
        enquiry->offer.document = wsag_xml_copy(part, call->pool);
        WSAG_TRY(wsag_core_quote(apr_array_push(quotes), call->core, enquiry->db, &enquiry->offer,
                                 call->pool));
    }
    return NULL;
}

static wsag_error_t *report_alternatives(struct _site__OfferResponse *out,
                                         const wsag_enquiry_t *enquiry, apr_pool_t *pool)
{
    apr_array_header_t *found;
    const wsag_error_t *refusal;
    WSAG_TRY(wsag_find_alternatives(&found, &refusal, enquiry, pool));
    out->Alternative = apr_palloc(pool, found->nelts * sizeof *out->Alternative);
    for (int i = 0; i < found->nelts; i++) {
        const wsag_alternative_t *other = &APR_ARRAY_IDX(found, i, wsag_alternative_t);
        out->Alternative[out->__sizeAlternative++] =
            report_match(other, 1, other->contract->price, pool);
    }
    return NULL;
}

WSAG_HANDLER(Offer, struct _site__Offer, struct _site__OfferResponse)
{
    if (call->waited) {
        const exchange_t *exchange = call->kept;
        WSAG_TRY(look_up(call, APR_ARRAY_IDX(exchange->view.parts, 0, wsag_agreement_t).id));
        return answer(&out->Deal, call);
    }
    wsag_enquiry_t enquiry;
    WSAG_TRY(begin_exchange(call, text_of(call, "Wait")));
    WSAG_TRY(begin_enquiry(&enquiry, call, text_of(call, "Supersedes")));
    WSAG_TRY(read_hold(&enquiry.offer.hold, call));
    wsag_deal_view_t *view = &((exchange_t *)call->kept)->view;
    apr_array_header_t *quotes = apr_array_make(call->pool, 1, sizeof(wsag_quote_t *));
    wsag_error_t *refusal = quote_parts(quotes, &enquiry, call);
    WSAG_TRY(refusal ? wsag_deal_turn_down(view, refusal, call->pool)
                     : wsag_core_offer_deal(view, call->core, quotes, call->pool));
    if (!refusal && quotes->nelts == 1 && !view->parts->nelts &&
        view->deal.ender == WSAG_ALLY_PROVIDER)
        WSAG_TRY(report_alternatives(out, &enquiry, call->pool));
    return answer(&out->Deal, call);
}

WSAG_HANDLER(Tell, struct _site__Tell, struct _site__TellResponse)
{
    const char *id = wsag_agreement_id_in(in->Agreement, call->pool);
    if (!call->waited)
        WSAG_TRY(begin_exchange(call, in->Wait));
    exchange_t *exchange = call->kept;
    exchange->heard = in->Heard ? *in->Heard : 0;
    if (exchange->heard < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "Heard is negative");
    if (call->waited || !in->Message) {
        WSAG_TRY(look_up(call, id));
        return answer(&out->Deal, call);
    }
    wsag_telling_t telling = {{call->user, id, in->Reason},
                              wsag_msg_named(wsag_trim(in->Message, call->pool)),
                              in->Heard ? *in->Heard : WSAG_MSG_COUNT,
                              WSAG_MSG_NONE};
    if (!telling.message)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "'%s' is not AcceptAck, RevokeReq, Terminate or ReqTerminate",
                           wsag_printable(in->Message, 80, call->pool));
    WSAG_TRY(wsag_core_tell_deal(&exchange->view, call->core, &telling, call->pool));
    exchange->reply = telling.reply;
    return answer(&out->Deal, call);
}
