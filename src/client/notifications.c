/* Subscriptions, and watching events. */
#include <apr_lib.h>

#include "base/clock.h"
#include "client/ids.h"
#include "client/record.h"

#define MANAGER "SubscriptionManager/"

typedef struct made_t {
    char *id;
    char *ends;
    char *secret;
} made_t;

static wsag_error_t *aim(wsag_client_call_t *call, const char *agreement, wsag_record_t **record)
{
    wsag_connection_begin(call->client, record);
    call->service = "AgreementFactory";
    return agreement ? wsag_id_aim(call, agreement) : NULL;
}

static wsag_error_t *write_topics(char **expression, const char *const *topics, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(200, pool);
    wsag_text_add(text, "<wsnt:TopicExpression Dialect=\"" WSAG_TOPIC_DIALECTS "Full\">");
    for (const char *const *topic = topics; *topic; topic++) {
        WSAG_TRY(wsag_call_check_text(*topic, "the topic", pool));
        wsag_text_add(text, topic == topics ? "site:" : "|site:");
        wsag_text_add_xml(text, *topic);
    }
    wsag_text_add(text, "</wsnt:TopicExpression>");
    *expression = text->data;
    return NULL;
}

static wsag_error_t *write_length(char **duration, int64_t seconds, apr_pool_t *pool)
{
    WSAG_TRY(wsag_call_check_seconds(seconds, "the length"));
    *duration = (char *)wsag_duration_format(seconds * WSAG_SECOND, pool);
    return NULL;
}

static wsag_error_t *read_made(wsag_record_t **record, const wsag_client_t *client)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("id", made_t, id),
        WSAG_FIELD("ends", made_t, ends),
        WSAG_FIELD("secret", made_t, secret),
        {0},
    };
    apr_pool_t *pool = client->scratch_pool;
    xmlNode *reply;
    WSAG_TRY(wsag_call_reply(&reply, client));
    const xmlNode *reference = wsag_xml_child(reply, WSAG_NS_WSNT, "SubscriptionReference");
    const char *address = wsag_xml_text(wsag_xml_child(reference, WSAG_NS_WSA, "Address"), pool);
    char *last = address ? strrchr(address, '/') : NULL;
    if (!last)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply names no subscription");
    const made_t made = {
        last + 1,
        (char *)wsag_xml_text(wsag_xml_child(reply, WSAG_NS_WSNT, "TerminationTime"), pool),
        (char *)wsag_xml_text(wsag_xml_child(reply, WSAG_NS_SITE, "Secret"), pool),
    };
    return wsag_reply_record(record, &made, fields);
}

wsag_error_t *wsag_client_subscribe(wsag_record_t **made, wsag_client_t *client,
                                    const wsag_subscription_options_t *options)
{
    wsag_client_call_t call = {.client = client};
    WSAG_TRY(aim(&call, options->agreement, made));
    apr_pool_t *pool = client->scratch_pool;
    WSAG_TRY(wsag_call_check_text(options->receiver, "the receiver", pool));
    char *expression, *webhook = "<site:Webhook/>";
    struct wsnt__FilterType filter = {1, &expression};
    struct wsnt__SubscriptionPolicyType policy = {1, &webhook};
    struct wsa__EndpointReferenceType receiver = {.Address = (char *)options->receiver};
    struct _wsnt__Subscribe request = {.ConsumerReference = &receiver,
                                       .SubscriptionPolicy = options->soap ? NULL : &policy};
    if (options->topics && *options->topics) {
        WSAG_TRY(write_topics(&expression, options->topics, pool));
        request.Filter = &filter;
    }
    if (options->length)
        WSAG_TRY(write_length(&request.InitialTerminationTime, options->length, pool));
    struct _wsnt__SubscribeResponse reply;
    WSAG_TRY(WSAG_CALL(&call, Subscribe, &request, &reply));
    return read_made(made, client);
}

static wsag_error_t *aim_at_manager(wsag_client_call_t *call, const char *subscription,
                                    wsag_record_t **record)
{
    apr_pool_t *pool = wsag_connection_begin(call->client, record);
    char *id = apr_pstrdup(pool, wsag_trim(subscription, pool)), *end = id;
    for (; apr_isxdigit(*end); end++)
        *end = (char)apr_tolower(*end);
    if (end == id || *end)
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a subscription's id", subscription);
    call->service = apr_pstrcat(pool, MANAGER, id, NULL);
    return NULL;
}

wsag_error_t *wsag_client_resubscribe(wsag_record_t **renewed, wsag_client_t *client,
                                      const char *subscription, int64_t length)
{
    static const wsag_field_t fields[] = {WSAG_FIELD("ends", _wsnt__RenewResponse, TerminationTime),
                                          {0}};
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(aim_at_manager(&call, subscription, renewed));
    struct _wsnt__Renew request = {0};
    WSAG_TRY(write_length(&request.TerminationTime, length, client->scratch_pool));
    struct _wsnt__RenewResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Renew, &request, &reply));
    return wsag_reply_record(renewed, &reply, fields);
}

wsag_error_t *wsag_client_unsubscribe(wsag_client_t *client, const char *subscription)
{
    wsag_client_call_t call = {.client = client};
    WSAG_TRY(aim_at_manager(&call, subscription, NULL));
    struct _wsnt__Unsubscribe request = {0};
    struct _wsnt__UnsubscribeResponse reply;
    return WSAG_CALL(&call, Unsubscribe, &request, &reply);
}

wsag_error_t *wsag_client_list_subscriptions(wsag_record_t **list, wsag_client_t *client)
{
    static const wsag_field_t subscription_fields[] = {
        WSAG_FIELD("id", site__SubscriptionType, Id),
        WSAG_FIELD("subscriber", site__SubscriptionType, Subscriber),
        WSAG_FIELD("format", site__SubscriptionType, Format),
        WSAG_FIELD("receiver", site__SubscriptionType, Receiver),
        WSAG_FIELD("agreement", site__SubscriptionType, Agreement),
        WSAG_LIST("topics", site__SubscriptionType, Topic, NULL),
        WSAG_FIELD("ends", site__SubscriptionType, Ends),
        WSAG_FIELD("backlog", site__SubscriptionType, Backlog),
        WSAG_FIELD("problem", site__SubscriptionType, Problem),
        {0},
    };
    static const wsag_field_t fields[] = {WSAG_LIST("subscriptions",
                                                    _site__ListSubscriptionsResponse, Subscription,
                                                    subscription_fields),
                                          {0}};
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(aim(&call, NULL, list));
    struct _site__ListSubscriptions request;
    struct _site__ListSubscriptionsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListSubscriptions, &request, &reply));
    return wsag_reply_record(list, &reply, fields);
}

wsag_error_t *wsag_client_events(wsag_record_t **batch, wsag_client_t *client,
                                 const char *agreement, const char *position, int milliseconds)
{
    static const wsag_field_t event_fields[] = {
        WSAG_FIELD("agreement", site__NewsType, Agreement),
        WSAG_FIELD("agreement_id", site__NewsType, AgreementId),
        WSAG_FIELD("owner", site__NewsType, Owner),
        WSAG_FIELD("revision", site__NewsType, Revision),
        WSAG_FIELD("at", site__NewsType, At),
        WSAG_FIELD("by", site__NewsType, By),
        WSAG_FIELD("kind", site__NewsType, Kind),
        WSAG_FIELD("term", site__NewsType, Term),
        WSAG_FIELD("from", site__NewsType, From),
        WSAG_FIELD("to", site__NewsType, To),
        WSAG_FIELD("why", site__NewsType, Why),
        WSAG_FIELD("penalty", site__NewsType, Penalty),
        WSAG_FIELD("currency", site__NewsType, Currency),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("events", _site__WatchResponse, Event, event_fields),
        WSAG_FIELD("position", _site__WatchResponse, Position),
        WSAG_FIELD("ended", _site__WatchResponse, Ended),
        {0},
    };
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    WSAG_TRY(aim(&call, agreement, batch));
    WSAG_TRY(wsag_call_check_text(position, "the position", client->scratch_pool));
    struct _site__Watch request = {(char *)position, wsag_call_wait_for(&call, milliseconds)};
    struct _site__WatchResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, Watch, &request, &reply));
    return wsag_reply_record(batch, &reply, fields);
}
