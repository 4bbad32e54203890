/* The requester of Alliance2. All that it says and hears goes through its table of moves. */
#include "terms/alliance.h"
#include "base/clock.h"
#include "client/ids.h"
#include "client/offer.h"
#include "client/record.h"
#include "client/wsag_alliance.h"

static const wsag_field_t part_fields[] = {
    WSAG_FIELD("resource", site__SubOfferType, Resource),
    WSAG_FIELD("cpus", site__SubOfferType, Cpus),
    WSAG_FIELD("start", site__SubOfferType, Start),
    {"offer", WSAG_FIELD_TEXT,
     .offset = offsetof(struct site__SubOfferType, wsag__AgreementOffer.xml)},
    {0},
};

static const wsag_field_t match_fields[] = {
    WSAG_FIELD("found_by", site__MatchType, FoundBy),
    WSAG_FIELD("price", site__MatchType, Price),
    WSAG_FIELD("currency", site__MatchType, Currency),
    WSAG_LIST("parts", site__MatchType, Part, part_fields),
    {0},
};

static const wsag_field_t message_fields[] = {
    WSAG_FIELD("kind", site__DealMessageType, Kind),
    WSAG_FIELD("required_by", site__DealMessageType, RequiredBy),
    WSAG_FIELD("reason", site__DealMessageType, Reason),
    {0},
};

static const wsag_field_t reply_fields[] = {
    WSAG_LIST("agreements", site__DealType, Agreement, NULL),
    WSAG_FIELD("provider_state", site__DealType, State),
    WSAG_LIST("messages", site__DealType, Message, message_fields),
    WSAG_FIELD("heard", site__DealType, Heard),
    {0},
};

struct deal {
    char *state;
    char *stage;
    struct site__DealType *reply;
    struct _site__OfferResponse *rejection;
};

static const wsag_field_t rejection_fields[] = {
    WSAG_LIST("alternatives", _site__OfferResponse, Alternative, match_fields),
    {0},
};

static const wsag_field_t deal_fields[] = {
    WSAG_FIELD("state", deal, state),
    WSAG_FIELD("stage", deal, stage),
    WSAG_MERGED(deal, reply, reply_fields),
    WSAG_MERGED(deal, rejection, rejection_fields),
    {0},
};

static wsag_error_t *say(wsag_stage_t *stage, wsag_msg_t message)
{
    return wsag_alliance_take(stage, WSAG_ALLY_REQUESTER, WSAG_ALLY_REQUESTER, message);
}

static wsag_error_t *hear(wsag_stage_t *stage, wsag_msg_t message)
{
    return wsag_alliance_take(stage, WSAG_ALLY_REQUESTER, WSAG_ALLY_PROVIDER, message);
}

static wsag_client_call_t begin_call(wsag_client_t *client)
{
    return (wsag_client_call_t){.client = client, .service = "Alliance", .repeat = WSAG_REPEATABLE};
}

/* gSOAP's parser passes over offers, so they are taken from the reply as it came. */
static wsag_error_t *take_offers(struct site__MatchType *matches, int count, const char *name,
                                 const wsag_client_t *client)
{
    xmlNode *reply = NULL;
    if (count)
        WSAG_TRY(wsag_call_reply(&reply, client));
    xmlNode *match = wsag_xml_child(reply, WSAG_NS_SITE, name);
    for (int i = 0; i < count; i++, match = xmlNextElementSibling(match)) {
        xmlNode *part = wsag_xml_child(match, WSAG_NS_SITE, "Part");
        for (int j = 0; j < matches[i].__sizePart; j++, part = xmlNextElementSibling(part)) {
            xmlNode *offer = wsag_xml_child(part, WSAG_NS_WSAG, "AgreementOffer");
            if (!offer)
                return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply lacks an offer");
            wsag_text_t *xml = wsag_text_make(4096, client->scratch_pool);
            wsag_xml_write(xml, offer);
            matches[i].Part[j].wsag__AgreementOffer.xml = xml->data;
        }
    }
    return NULL;
}

static wsag_error_t *write_need(struct _site__QuoteRequest *request,
                                const wsag_quote_options_t *need, wsag_client_t *client)
{
    apr_pool_t *pool = client->scratch_pool;
    const char *const texts[] = {need->application, need->executable, need->model, need->deadline,
                                 need->max_price};
    for (size_t i = 0; i < WSAG_COUNT(texts); i++)
        WSAG_TRY(wsag_call_check_text(texts[i], "the request", pool));
    WSAG_TRY(wsag_call_check_seconds(need->wall_time, "the wall time"));
    *request = (struct _site__QuoteRequest){
        .Application = (char *)need->application,
        .Executable = (char *)need->executable,
        .Argument = (char **)need->arguments,
        .Cpus = need->cpus ? (int *)&need->cpus : NULL,
        .Memory = need->memory ? (LONG64 *)&need->memory : NULL,
        .Model = (char *)need->model,
        .Speed = need->speed ? (int *)&need->speed : NULL,
        .WallTime = need->wall_time
                        ? (char *)wsag_duration_format(need->wall_time * WSAG_SECOND, pool)
                        : NULL,
        .Deadline = (char *)need->deadline,
        .MaxPrice = (char *)need->max_price,
        .MostParts = need->most_parts ? (int *)&need->most_parts : NULL,
        .Limit = need->limit ? (int *)&need->limit : NULL,
    };
    WSAG_TRY(wsag_call_check_list(&request->__sizeArgument, need->arguments, "an argument", pool));
    return need->supersedes ? wsag_id_resolve(&request->Supersedes, client, need->supersedes)
                            : NULL;
}

wsag_error_t *wsag_client_alliance_quote(wsag_record_t **quote, wsag_client_t *client,
                                         const wsag_quote_options_t *options)
{
    static const wsag_field_t fields[] = {
        WSAG_LIST("matches", _site__Quote, Match, match_fields),
        WSAG_LIST("misses", _site__Quote, Miss, NULL),
        {0},
    };
    wsag_stage_t stage = WSAG_STAGE_START;
    wsag_client_call_t call = begin_call(client);
    struct _site__QuoteRequest request;
    struct _site__Quote reply = {0};
    wsag_connection_begin(client, quote);
    WSAG_TRY(write_need(&request, options, client));
    WSAG_TRY(say(&stage, WSAG_MSG_QUOTE_REQUEST));
    WSAG_TRY(WSAG_CALL(&call, QuoteRequest, &request, &reply));
    WSAG_TRY(hear(&stage, WSAG_MSG_QUOTE));
    WSAG_TRY(take_offers(reply.Match, reply.__sizeMatch, "Match", client));
    return wsag_reply_record(quote, &reply, fields);
}

static wsag_error_t *hear_all(wsag_stage_t *stage, const struct site__DealType *reply)
{
    if (!reply)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply lacks the deal");
    for (int i = 0; i < reply->__sizeMessage; i++)
        WSAG_TRY(hear(stage, wsag_msg_named(reply->Message[i].Kind)));
    return NULL;
}

/* Where the negotiation is over, this requester may have had a part in that which it has forgotten.
 * The provider's messages do not show that part, but its state does. */
static wsag_error_t *catch_up(wsag_stage_t *stage, const struct site__DealType *reply)
{
    int over = reply ? wsag_name_index(reply->State, wsag_stage_names, WSAG_STAGE_COUNT) : -1;
    if (over < 0 || !reply->__sizeAgreement)
        return hear_all(stage, reply);
    *stage = (wsag_stage_t)over;
    return NULL;
}

static wsag_error_t *record_deal(wsag_record_t **record, wsag_stage_t stage,
                                 struct site__DealType *reply,
                                 struct _site__OfferResponse *rejection)
{
    struct deal deal = {(char *)wsag_stage_state(stage), (char *)wsag_stage_names[stage], reply,
                        rejection ? rejection : &(struct _site__OfferResponse){0}};
    return wsag_reply_record(record, &deal, deal_fields);
}

static wsag_error_t *write_part(const char **written, const char *xml, int number, const char *id,
                                apr_pool_t *pool)
{
    xmlDoc *document;
    WSAG_TRY(
        wsag_xml_parse(&document, xml, strlen(xml), apr_psprintf(pool, "part %d", number), pool));
    xmlNode *offer = xmlDocGetRootElement(document);
    WSAG_TRY(wsag_xml_expect(offer, WSAG_NS_WSAG, "AgreementOffer"));
    if (id && number > 1)
        id = apr_psprintf(pool, "%s.%d", wsag_trim(id, pool), number);
    wsag_text_t *text;
    WSAG_TRY(wsag_draft_write(&text, &id, offer, pool));
    *written = text->data;
    return NULL;
}

static wsag_error_t *offer(wsag_record_t **deal, wsag_client_t *client, const char *const *parts,
                           wsag_deal_options_t options)
{
    apr_pool_t *pool = client->scratch_pool;
    apr_array_header_t *documents = apr_array_make(pool, 1, sizeof(struct wsag_wire_document));
    for (int i = 0; parts[i]; i++)
        WSAG_TRY(write_part(&((struct wsag_wire_document *)apr_array_push(documents))->xml,
                            parts[i], i + 1, options.agreement_id, pool));
    WSAG_TRY(wsag_call_check_seconds(options.hold, "the hold"));
    wsag_client_call_t call = begin_call(client);
    struct _site__Offer request = {
        .__sizeAgreementOffer = documents->nelts,
        .wsag__AgreementOffer = (struct wsag_wire_document *)documents->elts,
        .Hold =
            options.hold ? (char *)wsag_duration_format(options.hold * WSAG_SECOND, pool) : NULL,
        .Wait = wsag_call_wait_for(&call, options.wait)};
    if (options.supersedes)
        WSAG_TRY(wsag_id_resolve(&request.Supersedes, client, options.supersedes));
    struct _site__OfferResponse reply = {0};
    wsag_stage_t stage = WSAG_STAGE_START;
    WSAG_TRY(say(&stage, WSAG_MSG_OFFER));
    WSAG_TRY(WSAG_CALL(&call, Offer, &request, &reply));
    WSAG_TRY(catch_up(&stage, reply.Deal));
    WSAG_TRY(take_offers(reply.Alternative, reply.__sizeAlternative, "Alternative", client));
    return record_deal(deal, stage, reply.Deal, &reply);
}

wsag_error_t *wsag_client_alliance_offer(wsag_record_t **deal, wsag_client_t *client,
                                         const char *const *parts,
                                         const wsag_deal_options_t *options)
{
    wsag_connection_begin(client, deal);
    return offer(deal, client, parts, options ? *options : (wsag_deal_options_t){0});
}

wsag_error_t *wsag_client_alliance_choose(wsag_record_t **deal, wsag_client_t *client,
                                          const wsag_record_t *match,
                                          const wsag_deal_options_t *options)
{
    size_t count = wsag_record_count(match, "parts");
    const char **parts =
        apr_pcalloc(wsag_connection_begin(client, deal), (count + 1) * sizeof *parts);
    if (!count)
        return wsag_errorf(WSAG_ERR_INVALID, "that is not a match");
    for (size_t i = 0; i < count; i++)
        parts[i] = wsag_record_text(wsag_record_item(match, "parts", i), "offer");
    return offer(deal, client, parts, options ? *options : (wsag_deal_options_t){0});
}

static wsag_error_t *exchange(wsag_record_t **next, wsag_client_call_t *call,
                              const wsag_record_t *deal, struct _site__Tell request)
{
    const char *name = wsag_record_text(deal, "stage");
    int index = name ? wsag_name_index(name, wsag_stage_names, WSAG_STAGE_COUNT) : -1;
    if (index < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "that is not a deal");
    wsag_stage_t stage = (wsag_stage_t)index;
    if (request.Message)
        WSAG_TRY(say(&stage, wsag_msg_named(request.Message)));
    request.Agreement = (char *)wsag_record_text(wsag_record_item(deal, "agreements", 0), NULL);
    request.Heard = &(int){(int)wsag_record_number(deal, "heard", 0)};
    if (!request.Agreement)
        return wsag_errorf(WSAG_ERR_BAD_STATE,
                           "the offer was turned down; there is no more to hear");
    struct _site__TellResponse reply = {0};
    WSAG_TRY(WSAG_CALL(call, Tell, &request, &reply));
    WSAG_TRY(hear_all(&stage, reply.Deal));
    return record_deal(next, stage, reply.Deal, NULL);
}

wsag_error_t *wsag_client_alliance_say(wsag_record_t **next, wsag_client_t *client,
                                       const wsag_record_t *deal, const char *message,
                                       const char *reason)
{
    wsag_client_call_t call = begin_call(client);
    WSAG_TRY(wsag_call_check_text(reason, "the reason", wsag_connection_begin(client, next)));
    if (!wsag_msg_named(message))
        return wsag_errorf(WSAG_ERR_INVALID, "Alliance2 has no such message");
    return exchange(next, &call, deal,
                    (struct _site__Tell){.Message = (char *)message, .Reason = (char *)reason});
}

wsag_error_t *wsag_client_alliance_listen(wsag_record_t **next, wsag_client_t *client,
                                          const wsag_record_t *deal, int milliseconds)
{
    wsag_client_call_t call = begin_call(client);
    wsag_connection_begin(client, next);
    return exchange(next, &call, deal,
                    (struct _site__Tell){.Wait = wsag_call_wait_for(&call, milliseconds)});
}

wsag_error_t *wsag_client_alliance_resume(wsag_record_t **deal, wsag_client_t *client,
                                          const char *agreement)
{
    wsag_client_call_t call = begin_call(client);
    wsag_stage_t stage = WSAG_STAGE_OFFERED;
    struct _site__Tell request = {0};
    struct _site__TellResponse reply = {0};
    wsag_connection_begin(client, deal);
    WSAG_TRY(wsag_id_resolve(&request.Agreement, client, agreement));
    WSAG_TRY(WSAG_CALL(&call, Tell, &request, &reply));
    WSAG_TRY(catch_up(&stage, reply.Deal));
    return record_deal(deal, stage, reply.Deal, NULL);
}
