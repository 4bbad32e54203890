#include "client/parley.h"

#include "bargain/offers.h"
#include "client/agreements.h"
#include "client/ids.h"
#include "client/offer.h"

static const char *write_type(const wsag_client_t *client, const char *agreement, apr_pool_t *pool)
{
    if (!agreement)
        return "<Negotiation/>";
    wsag_text_t *type = wsag_text_make(300, pool);
    wsag_text_add(type,
                  "<Renegotiation><ResponderAgreementEPR><Address xmlns=\"" WSAG_NS_WSA "\">");
    wsag_text_add_xml(type,
                      apr_pstrcat(pool, client->site, "/services/Agreement/", agreement, NULL));
    wsag_text_add(type, "</Address></ResponderAgreementEPR></Renegotiation>");
    return type->data;
}

wsag_error_t *wsag_parley_open(wsag_parley_t *parley, const char *supersedes)
{
    wsag_client_t *client = parley->client;
    apr_pool_t *pool = client->scratch_pool;
    char *agreement = NULL;
    if (supersedes)
        WSAG_TRY(wsag_id_resolve(&agreement, client, supersedes));
    struct neg__InitiateNegotiationInputType request = {
        .NegotiationContext = {apr_psprintf(
            pool,
            "<NegotiationContext xmlns=\"" WSAG_NS_NEG "\"><NegotiationType>%s</NegotiationType>"
            "<AgreementResponder>NegotiationResponder</AgreementResponder></NegotiationContext>",
            write_type(client, agreement, pool))}};
    struct neg__InitiateNegotiationOutputType reply = {0};
    wsag_client_call_t call = {
        .client = client, .service = "NegotiationFactory", .repeat = WSAG_REPEATABLE};
    WSAG_TRY(WSAG_CALL(&call, InitiateNegotiation, &request, &reply));
    const struct wsa__EndpointReferenceType *reference = reply.CreatedNegotiationEPR;
    const char *slash = reference && reference->Address ? strrchr(reference->Address, '/') : NULL;
    if (!slash)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no negotiation's address");
    parley->service = apr_pstrcat(pool, "Negotiation", slash, NULL);
    return NULL;
}

void wsag_parley_close(const wsag_parley_t *parley)
{
    wsag_client_call_t call = {.client = parley->client, .service = parley->service};
    struct neg__TerminateInputType request = {0};
    struct neg__TerminateOutputType reply;
    wsag_error_clear(WSAG_CALL(&call, TerminateNegotiation, &request, &reply));
}

static const char *text_of(const xmlNode *parent, const char *name, apr_pool_t *pool)
{
    return wsag_xml_text(wsag_xml_child(parent, WSAG_NS_SITE, name), pool);
}

static wsag_error_t *read_number(int64_t *number, wsag_error_t *(*parse)(int64_t *, const char *),
                                 const xmlNode *appraisal, const char *name, apr_pool_t *pool)
{
    const char *text = text_of(appraisal, name, pool);
    return text ? wsag_error_wrapf(parse(number, text), "the site's %s", name) : NULL;
}

static wsag_error_t *read_appraisal(wsag_choice_t *choice, const xmlNode *appraisal,
                                    apr_pool_t *pool)
{
    wsag_deal_facts_t *deal = &choice->deal;
    *deal = (wsag_deal_facts_t){.template = text_of(appraisal, "Template", pool),
                                .commitment = text_of(appraisal, "Commitment", pool),
                                .change = text_of(appraisal, "Change", pool),
                                .amounts = apr_array_make(pool, 2, sizeof(wsag_demand_t))};
    choice->less = apr_array_make(pool, 1, sizeof(const char *));
    choice->reason = text_of(appraisal, "Reason", pool);
    choice->currency = text_of(appraisal, "Currency", pool);
    if (!text_of(appraisal, "Price", pool))
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's counter-offer states no price");
    WSAG_XML_EACH_CHILD (child, appraisal) {
        const char *resource = text_of(child, "Resource", pool),
                   *amount = text_of(child, "Amount", pool);
        if (resource && amount)
            wsag_demand_add(deal->amounts, resource, apr_atoi64(amount));
        else if (wsag_xml_is(child, WSAG_NS_SITE, "Less"))
            APR_ARRAY_PUSH(choice->less, const char *) = wsag_xml_text(child, pool);
    }
    WSAG_TRY(read_number(&choice->start, wsag_time_parse, appraisal, "Start", pool));
    WSAG_TRY(read_number(&choice->end, wsag_time_parse, appraisal, "End", pool));
    WSAG_TRY(read_number(&deal->length, wsag_duration_parse, appraisal, "Duration", pool));
    WSAG_TRY(read_number(&deal->list_price, wsag_money_parse, appraisal, "ListPrice", pool));
    return read_number(&deal->price, wsag_money_parse, appraisal, "Price", pool);
}

static wsag_error_t *read_answer(apr_array_header_t *choices, const wsag_parley_t *parley,
                                 xmlNode *answer)
{
    apr_pool_t *pool = parley->client->scratch_pool;
    wsag_heading_t heading;
    WSAG_TRY(wsag_heading_read(&heading, answer, pool));
    if (heading.state == WSAG_OFFER_REJECTED) {
        const char *reason = text_of(heading.detail, "Reason", pool);
        return wsag_errorf(wsag_code_named(text_of(heading.detail, "Code", pool)), "%s",
                           reason ? reason : "the site gave no reason");
    }
    wsag_choice_t choice = {heading.id, wsag_offer_for_agreement(answer, pool), .start = 0};
    WSAG_TRY(read_appraisal(&choice, heading.detail, pool));
    choice.deal.user = parley->client->user;
    choice.is_advisory = heading.state != WSAG_OFFER_ACCEPTABLE;
    choice.deal.wait = choice.start > apr_time_now() ? choice.start - parley->began : 0;
    APR_ARRAY_PUSH(choices, wsag_choice_t) = choice;
    return NULL;
}

static wsag_error_t *exchange(apr_array_header_t *choices, const wsag_parley_t *parley,
                              const char *xml)
{
    wsag_client_call_t call = {
        .client = parley->client, .service = parley->service, .repeat = WSAG_REPEATABLE};
    struct neg__NegotiateInputType request = {1, &(xsd__document){xml}, 0, NULL};
    struct neg__NegotiateOutputType reply;
    xmlNode *answers;
    WSAG_TRY(WSAG_CALL(&call, Negotiate, &request, &reply));
    WSAG_TRY(wsag_call_reply(&answers, parley->client));
    WSAG_XML_EACH_CHILD (answer, answers)
        WSAG_TRY(read_answer(choices, parley, answer));
    return choices->nelts ? NULL : wsag_errorf(WSAG_ERR_REFUSED, "the site made no counter-offer");
}

/* A template with no id goes by its name. */
static const char *template_of(const xmlDoc *offer, apr_pool_t *pool)
{
    const xmlNode *context = wsag_xml_child(xmlDocGetRootElement(offer), WSAG_NS_WSAG, "Context");
    const xmlNode *id = wsag_xml_child(context, WSAG_NS_WSAG, "TemplateId");
    return wsag_xml_text(id ? id : wsag_xml_child(context, WSAG_NS_WSAG, "TemplateName"), pool);
}

wsag_error_t *wsag_parley_offer(apr_array_header_t *choices, wsag_parley_t *parley,
                                const xmlDoc *offer, const char *parent)
{
    apr_pool_t *pool = parley->client->scratch_pool;
    const wsag_heading_t heading = {.id = apr_psprintf(pool, "round-%d", ++parley->rounds),
                                    .parent = parent ? parent : template_of(offer, pool),
                                    .ends = WSAG_NEVER,
                                    .state = WSAG_OFFER_ADVISORY};
    xmlNode *root = xmlDocGetRootElement(wsag_offer_for_negotiation(offer, &heading, pool));
    wsag_text_t *xml = wsag_text_make(4096, pool);
    wsag_xml_write(xml, root);
    return wsag_draft_relocate(exchange(choices, parley, xml->data),
                               &(wsag_sent_t){"request", WSAG_LINES_BEFORE_BODY, root, xml},
                               parent ? NULL : parley->origin, pool);
}

struct shown {
    char *change, *reason, *template, *commitment, *start, *end, *length, *currency, *price,
        *list_price, *state;
    int __sizeBooking; // NOLINT(bugprone-reserved-identifier): WSAG_LIST expects gSOAP's name
    struct site__BookingType *Booking;
};

struct round {
    int number;
    char *bid;
    int __sizeOffer; // NOLINT(bugprone-reserved-identifier)
    struct shown *Offer;
};

static struct shown show(const wsag_choice_t *choice, apr_pool_t *pool)
{
    const wsag_deal_facts_t *deal = &choice->deal;
    struct site__BookingType *bookings = apr_palloc(pool, deal->amounts->nelts * sizeof *bookings);
    for (int i = 0; i < deal->amounts->nelts; i++) {
        const wsag_demand_t *demand = &APR_ARRAY_IDX(deal->amounts, i, wsag_demand_t);
        bookings[i] = (struct site__BookingType){(char *)demand->resource, demand->amount};
    }
    return (struct shown){
        (char *)deal->change,
        (char *)choice->reason,
        (char *)deal->template,
        (char *)deal->commitment,
        choice->start ? (char *)wsag_time_format(choice->start, pool) : NULL,
        choice->start ? (char *)wsag_time_format(choice->end, pool) : NULL,
        choice->start ? (char *)wsag_duration_format(deal->length, pool) : NULL,
        (char *)choice->currency,
        (char *)wsag_money_format(deal->price, pool),
        (char *)wsag_money_format(deal->list_price, pool),
        (char *)wsag_offer_state_names[choice->is_advisory ? WSAG_OFFER_ADVISORY
                                                           : WSAG_OFFER_ACCEPTABLE],
        deal->amounts->nelts,
        bookings};
}

wsag_error_t *wsag_parley_record(wsag_record_t **round, const wsag_parley_t *parley,
                                 const apr_array_header_t *choices, wsag_money_t bid)
{
    static const wsag_field_t offer_fields[] = {
        WSAG_FIELD("change", shown, change),
        WSAG_FIELD("reason", shown, reason),
        WSAG_FIELD("template", shown, template),
        WSAG_FIELD("commitment", shown, commitment),
        WSAG_FIELD("start", shown, start),
        WSAG_FIELD("end", shown, end),
        WSAG_FIELD("length", shown, length),
        WSAG_LIST("bookings", shown, Booking, wsag_booking_fields),
        WSAG_FIELD("currency", shown, currency),
        WSAG_FIELD("price", shown, price),
        WSAG_FIELD("list_price", shown, list_price),
        WSAG_FIELD("state", shown, state),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_FIELD("round", round, number),
        WSAG_FIELD("bid", round, bid),
        WSAG_LIST("offers", round, Offer, offer_fields),
        {0},
    };
    apr_pool_t *pool = parley->client->scratch_pool;
    struct round shown = {parley->rounds,
                          bid == WSAG_NO_BID ? NULL : (char *)wsag_money_format(bid, pool),
                          choices->nelts, apr_palloc(pool, choices->nelts * sizeof(struct shown))};
    for (int i = 0; i < choices->nelts; i++)
        shown.Offer[i] = show(&APR_ARRAY_IDX(choices, i, wsag_choice_t), pool);
    return wsag_reply_record(round, &shown, fields);
}
