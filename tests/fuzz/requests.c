/* The request path. The input's first line is "USER METHOD PATH", and the rest is the body, in SOAP
 * or in JSON as the path has it. Each input meets the same site, where $NAME stands for the id of
 * one of the things below. One that changes the site is followed by two days and an audit.
 * WSAG_FUZZ_SHOW=1 prints the replies. */
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <jansson.h>

#include "soap/call.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/site.h"
#include "web/api.h"

#define HEX "0123456789abcdef"
#define SHORTEST_ID 16
#define PATIENCE_NANOSECONDS 2000000

#define SOAP(user, service, body)                                                                  \
    user " POST /services/" service "\n<Envelope xmlns='" WSAG_NS_SOAP11 "'><Body>" body           \
         "</Body></Envelope>"
#define SITE(user, service, operation, content)                                                    \
    SOAP(user, service, "<" operation " xmlns='" WSAG_NS_SITE "'>" content "</" operation ">")
#define AGREEMENT(template) "alice POST /api/agreements\n{\"template\": \"" template "\"}"

// clang-format off
static struct {
    const char *name; /* or NULL */
    const char *request;
    const char *id;
} things[] = {
    {"$job", .request = AGREEMENT("batch")},
    {"$reservation", .request = AGREEMENT("reservation")},
    {"$sandbox", .request = AGREEMENT("sandbox")},
    {"$service", .request = AGREEMENT("service")},
    {"$monitored", .request = AGREEMENT("availability")},
    {"$negotiation", .request = SOAP("alice", "NegotiationFactory",
        "<InitiateNegotiationInput xmlns='" WSAG_NS_NEG "'><NegotiationContext>"
        "<NegotiationType><Negotiation/></NegotiationType>"
        "<AgreementResponder>NegotiationResponder</AgreementResponder>"
        "</NegotiationContext></InitiateNegotiationInput>")},
    {"$subscription", .request = SOAP("alice", "AgreementFactory",
        "<Subscribe xmlns='" WSAG_NS_WSNT "'><ConsumerReference>"
        "<Address xmlns='" WSAG_NS_WSA "'>https://receiver.invalid/</Address>"
        "</ConsumerReference></Subscribe>")},
    {"$auction", .request = SITE("admin", "Auctions", "OpenAuction",
        "<Terms><Mechanism>english</Mechanism><Closes>PT1H</Closes><Step>1</Step><Lot>"
        "<Booking><Resource>cpus</Resource><Amount>1</Amount></Booking>"
        "<Start>PT5H</Start><Duration>PT1H</Duration></Lot></Terms>")},
    {.request = SITE("admin", "Groups", "CreateGroup",
        "<Group>team</Group><Manager>alice</Manager>")},
    {.request = SITE("admin", "Groups", "SetGroupPartner",
        "<Group>team</Group><Provider>bob</Provider><Address>https://partner.invalid</Address>"
        "<Login>us</Login><Token>t</Token>")},
    {.request = SITE("admin", "Registry", "SetRegistrant",
        "<Name>alice</Name><Address>https://partner.invalid</Address><Reports>true</Reports>")},
    {.request = "alice POST /api/groups/team/members\n{\"name\": \"bob\"}"},
};
// clang-format on

/* The linker puts the functions below in place of those that need a connection. */
typedef struct exchange_t {
    wsag_request_t request;
    wsag_credentials_t credentials;
    apr_table_t *arguments;
    void (*next)(void *argument);
    void *next_argument;
} exchange_t;

static sem_t resumed;

// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__wrap_wsag_request_header(const wsag_request_t *request, const char *name)
{
    if (strcasecmp(name, "Content-Type") != 0)
        return NULL;
    return wsag_api_serves(request->path) ? "application/json" : "text/xml";
}

const char *__wrap_wsag_request_cookie(WSAG_UNUSED const wsag_request_t *request,
                                       WSAG_UNUSED const char *name)
{
    return NULL;
}

const apr_table_t *__wrap_wsag_request_arguments(const wsag_request_t *request)
{
    return ((const exchange_t *)request)->arguments;
}

bool __wrap_wsag_request_has_argument(const wsag_request_t *request, const char *name)
{
    return apr_table_get(((const exchange_t *)request)->arguments, name);
}

wsag_credentials_t __wrap_wsag_request_credentials(const wsag_request_t *request)
{
    return ((const exchange_t *)request)->credentials;
}

void __wrap_wsag_request_park(wsag_request_t *request, void (*next)(void *argument), void *argument)
{
    ((exchange_t *)request)->next = next;
    ((exchange_t *)request)->next_argument = argument;
}

void __wrap_wsag_request_resume(WSAG_UNUSED wsag_request_t *request)
{
    sem_post(&resumed);
}
// NOLINTEND(bugprone-reserved-identifier)

static exchange_t *exchange_of(const wsag_text_t *text, apr_pool_t *pool)
{
    const char *body = text->data;
    char *line = apr_pstrdup(pool, fuzz_take_line(&body));
    const char *user = strsep(&line, " "), *method = strsep(&line, " "), *path = strsep(&line, "?");
    exchange_t *exchange = WSAG_NEW(pool, exchange_t);
    *exchange = (exchange_t){.request = {.pool = pool,
                                         .method = method ? method : "GET",
                                         .path = path ? path : "/",
                                         .body = wsag_text_make(0, pool)},
                             .arguments = apr_table_make(pool, 4)};
    if (*user)
        exchange->credentials = (wsag_credentials_t){user, .token = site_token(user)};
    for (char *value; (value = strsep(&line, "&"));) {
        const char *name = strsep(&value, "=");
        apr_table_add(exchange->arguments, name, value ? value : "");
    }
    wsag_text_add_bytes(exchange->request.body, body, text->size - (size_t)(body - text->data));
    return exchange;
}

static bool is_resumed_soon(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + PATIENCE_NANOSECONDS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + PATIENCE_NANOSECONDS) % 1000000000;
    return sem_timedwait(&resumed, &until) == 0;
}

/* As the server does. True if the call waited for news, which never comes, and was sent away. */
static bool serve(exchange_t *exchange)
{
    wsag_request_t *request = &exchange->request;
    wsag_front_t *front = site_open();
    bool dismissed = false;
    while (!request->reply) {
        exchange->next = NULL;
        if (wsag_api_serves(request->path))
            wsag_api_handle(front, request);
        else
            wsag_front_handle(front, request);
        if (!exchange->next)
            break;
        exchange->next(exchange->next_argument);
        while (!is_resumed_soon()) {
            if (((const volatile wsag_call_t *)request->state)->patient && (dismissed = true))
                wsag_core_dismiss_watchers(front->core);
            if (site_has_changed())
                site_pass(0);
        }
    }
    return dismissed;
}

static void check_json(const wsag_request_t *request)
{
    json_t *reply = json_loadb(request->reply, request->reply_size, JSON_ALLOW_NUL, NULL);
    REQUIRE(json_is_object(reply));
    REQUIRE(request->status == 200 || json_array_size(json_object_get(reply, "reasons")));
    json_decref(reply);
}

static void check_reply(const wsag_request_t *request)
{
    xmlDoc *document;
    REQUIRE(request->reply && request->status >= 200);
    const char *reply = apr_pstrmemdup(fuzz_pool, request->reply, request->reply_size);
    if (getenv("WSAG_FUZZ_SHOW"))
        printf("%u %s %s\n%s\n", request->status, request->method, request->path, reply);
    if (strstr(request->content_type, "json"))
        check_json(request);
    if (strstr(request->content_type, "xml"))
        REQUIRE_OK(wsag_xml_parse_large(&document, reply, request->reply_size, INT32_MAX, "reply",
                                        fuzz_pool));
    if (request->status != 200 && strstr(reply, "the store failed"))
        fuzz_fail(__FILE__, __LINE__, "%s", reply);
}

static const char *first_id_in(const char *text)
{
    while (*text && strspn(text, HEX) < SHORTEST_ID)
        text++;
    return apr_pstrmemdup(fuzz_lasting_pool, text, strspn(text, HEX));
}

static wsag_text_t *with_ids(const char *input, size_t size)
{
    wsag_text_t *text = wsag_text_make(size, fuzz_pool);
    const char *end = input + size;
    for (const char *sign; (sign = memchr(input, '$', (size_t)(end - input)));) {
        const char *id = "$", *name = "$";
        for (size_t i = 0; i < WSAG_COUNT(things); i++) {
            if (things[i].name && strncmp(sign, things[i].name, strlen(things[i].name)) == 0) {
                name = things[i].name;
                id = things[i].id;
            }
        }
        wsag_text_add_bytes(text, input, (size_t)(sign - input));
        wsag_text_add(text, id);
        input = sign + strlen(name);
    }
    wsag_text_add_bytes(text, input, (size_t)(end - input));
    return text;
}

static void make_things(void)
{
    sem_init(&resumed, false, 0);
    for (size_t i = 0; i < WSAG_COUNT(things); i++) {
        apr_pool_t *pool = wsag_pool_create(NULL);
        exchange_t *exchange =
            exchange_of(with_ids(things[i].request, strlen(things[i].request)), pool);
        serve(exchange);
        const char *reply =
            apr_pstrmemdup(fuzz_pool, exchange->request.reply, exchange->request.reply_size);
        things[i].id = first_id_in(reply);
        if (exchange->request.status != 200 || (things[i].name && !*things[i].id))
            fuzz_fail(__FILE__, __LINE__, "%s\ngave %s", things[i].request, reply);
        apr_pool_destroy(pool);
    }
    site_pass(0);
    site_save();
}

void fuzz_requests(const char *input, size_t size)
{
    if (!things[0].id)
        make_things();
    apr_pool_t *pool = wsag_pool_create(NULL);
    exchange_t *exchange = exchange_of(with_ids(input, size), pool);
    bool dismissed = serve(exchange), refused_login = exchange->request.status == 429;
    check_reply(&exchange->request);
    apr_pool_destroy(pool);
    if (site_has_changed()) {
        site_pass(0);
        site_pass(2 * WSAG_DAY);
        site_audit();
    }
    if (site_has_changed() || dismissed || refused_login)
        site_close();
}
