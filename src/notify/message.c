#include "notify/message.h"

#include <stdlib.h>

#include <apr_base64.h>
#include <jansson.h>
#include <openssl/hmac.h>

#include "base/json.h"
#include "base/random.h"
#include "soap/call.h"
#include "soap/notification.h"

#define NOTIFY_ACTION WSAG_WSN_ACTIONS "NotificationConsumer/Notify"

enum {
    ID_DIGITS = 32
};

/* In the order of site:NewsType. */
static const struct field_t {
    const char *element;
    const char *member;
    size_t offset;
} fields[] = {
// clang-format off
#define FIELD(element, member) {element, #member, offsetof(wsag_news_t, member)}
    // clang-format on
    FIELD("Agreement", agreement),
    FIELD("AgreementId", agreement_id),
    FIELD("Owner", owner),
    FIELD("Revision", revision),
    FIELD("At", at),
    FIELD("By", by),
    FIELD("Kind", kind),
    FIELD("Term", term),
    FIELD("From", from),
    FIELD("To", to),
    FIELD("Why", why),
    FIELD("Penalty", penalty),
    FIELD("Currency", currency),
};

static bool is_revision(const struct field_t *field)
{
    return field->offset == offsetof(wsag_news_t, revision);
}

static const char *text_of(const wsag_news_t *news, const struct field_t *field, apr_pool_t *pool)
{
    return is_revision(field) ? apr_psprintf(pool, "%" APR_INT64_T_FMT, news->revision)
                              : *(const char *const *)((const char *)news + field->offset);
}

typedef struct message_t {
    const wsag_subscription_t *subscription;
    const apr_array_header_t *news;
    const char *id;
    const char *site;
    apr_array_header_t *headers;
    wsag_text_t *body;
    apr_pool_t *pool;
} message_t;

static void add_header(message_t *message, const char *name, const char *value)
{
    APR_ARRAY_PUSH(message->headers, const char *) =
        apr_pstrcat(message->pool, name, ": ", value, NULL);
}

/* The same whenever the same events are sent again. */
static const char *message_id(const message_t *message)
{
    wsag_text_t *content = wsag_text_make(200, message->pool);
    wsag_text_add(content, message->subscription->id);
    for (int i = 0; i < message->news->nelts; i++) {
        const wsag_news_t *news = &APR_ARRAY_IDX(message->news, i, wsag_news_t);
        wsag_text_addf(content, " %s %" PRId64, news->agreement, news->revision);
    }
    return apr_pstrmemdup(message->pool, wsag_digest(content->data, content->size, message->pool),
                          ID_DIGITS);
}

static void add_reference(wsag_text_t *body, const char *element, const char *address)
{
    wsag_text_addf(body, "<wsnt:%s><wsa:Address>", element);
    wsag_text_add_xml(body, address);
    wsag_text_addf(body, "</wsa:Address></wsnt:%s>", element);
}

static void add_notification(message_t *message, const wsag_news_t *news)
{
    wsag_text_t *body = message->body;
    apr_pool_t *pool = message->pool;
    wsag_text_add(body, "<wsnt:NotificationMessage>");
    add_reference(body, "SubscriptionReference",
                  wsag_subscription_address(message->site, message->subscription->id, pool));
    wsag_text_addf(body, "<wsnt:Topic Dialect='" WSAG_TOPIC_DIALECTS "Simple'>site:%s</wsnt:Topic>",
                   news->kind);
    add_reference(body, "ProducerReference",
                  wsag_same(news->kind, wsag_topic_name(WSAG_AUCTION_TOPIC))
                      ? apr_pstrcat(pool, message->site, "/services/Auctions", NULL)
                      : wsag_agreement_address(message->site, news->agreement, pool));
    wsag_text_add(body, "<wsnt:Message><site:Event>");
    for (const struct field_t *field = fields; field < fields + WSAG_COUNT(fields); field++) {
        const char *text = text_of(news, field, pool);
        if (!text)
            continue;
        wsag_text_addf(body, "<site:%s>", field->element);
        wsag_text_add_xml(body, text);
        wsag_text_addf(body, "</site:%s>", field->element);
    }
    wsag_text_add(body, "</site:Event></wsnt:Message></wsnt:NotificationMessage>");
}

static void write_notify(message_t *message)
{
    bool older = message->subscription->soap_version == WSAG_SOAP11;
    add_header(message, "Content-Type",
               older ? "text/xml; charset=utf-8"
                     : "application/soap+xml; charset=utf-8; action=\"" NOTIFY_ACTION "\"");
    if (older)
        add_header(message, "SOAPAction", "\"" NOTIFY_ACTION "\"");
    wsag_text_addf(message->body,
                   "<s:Envelope xmlns:s='%s' xmlns:wsa='" WSAG_NS_WSA "' xmlns:wsnt='" WSAG_NS_WSNT
                   "' xmlns:site='" WSAG_NS_SITE "'><s:Header><wsa:Action>" NOTIFY_ACTION
                   "</wsa:Action><wsa:MessageID>urn:wsag:message:%s</wsa:MessageID>%s</s:Header>"
                   "<s:Body><wsnt:Notify>",
                   older ? WSAG_NS_SOAP11 : WSAG_NS_SOAP12, message->id,
                   message->subscription->soap_headers);
    for (int i = 0; i < message->news->nelts; i++)
        add_notification(message, &APR_ARRAY_IDX(message->news, i, wsag_news_t));
    wsag_text_add(message->body, "</wsnt:Notify></s:Body></s:Envelope>");
}

static json_t *event_object(const wsag_news_t *news, apr_pool_t *pool)
{
    json_t *object = json_object();
    for (const struct field_t *field = fields; field < fields + WSAG_COUNT(fields); field++)
        json_object_set_new(object, field->member,
                            is_revision(field) ? json_integer(news->revision)
                                               : json_pack("s?", text_of(news, field, pool)));
    return object;
}

static const char *signature(const char *secret, const char *content, apr_pool_t *pool)
{
    unsigned char *key = apr_palloc(pool, strlen(secret)), digest[EVP_MAX_MD_SIZE];
    unsigned size;
    int key_size = apr_base64_decode_binary(key, secret + strlen(WSAG_SECRET_PREFIX));
    if (!HMAC(EVP_sha256(), key, key_size, (const unsigned char *)content, strlen(content), digest,
              &size))
        abort();
    char encoded[2 * sizeof digest];
    apr_base64_encode_binary(encoded, digest, (int)size);
    return apr_pstrcat(pool, "v1,", encoded, NULL);
}

/* The headers and the signature are those of Standard Webhooks. */
static void write_webhook(message_t *message, apr_time_t now)
{
    apr_pool_t *pool = message->pool;
    json_t *events = json_array();
    for (int i = 0; i < message->news->nelts; i++)
        json_array_append_new(events,
                              event_object(&APR_ARRAY_IDX(message->news, i, wsag_news_t), pool));
    json_t *root = json_pack("{ss ss so}", "site", message->site, "subscription",
                             message->subscription->id, "events", events);
    wsag_json_write(message->body, root, JSON_COMPACT);
    json_decref(root);

    const char *sent = apr_psprintf(pool, "%" APR_TIME_T_FMT, apr_time_sec(now));
    const char *content = apr_pstrcat(pool, message->id, ".", sent, ".", message->body->data, NULL);
    add_header(message, "Content-Type", "application/json");
    add_header(message, "webhook-id", message->id);
    add_header(message, "webhook-timestamp", sent);
    add_header(message, "webhook-signature",
               signature(message->subscription->secret, content, pool));
}

void wsag_message_write(wsag_outgoing_t *request, const wsag_core_t *core,
                        const wsag_subscription_t *subscription, const apr_array_header_t *news,
                        apr_pool_t *pool)
{
    message_t message = {
        .subscription = subscription,
        .news = news,
        .site = wsag_printable(wsag_config_address(core->config, pool), SIZE_MAX, pool),
        .headers = apr_array_make(pool, 4, sizeof(const char *)),
        .body = wsag_text_make(1000 * (size_t)news->nelts, pool),
        .pool = pool,
    };
    message.id = message_id(&message);
    if (subscription->channel == WSAG_BY_WEBHOOK)
        write_webhook(&message, core->clock());
    else
        write_notify(&message);
    request->address = subscription->receiver;
    request->headers = message.headers;
    request->body = message.body;
}
