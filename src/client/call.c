#include "client/call.h"

#include <errno.h>

#include "base/clock.h"
#include "base/demand.h"
#include "base/steady.h"

#define FIRST_PAUSE (WSAG_SECOND / 50)

enum {
    LONGEST_WAIT = 30 /* seconds */
};

wsag_error_t *wsag_call_check_list(int *count, const char *const *texts, const char *what,
                                   apr_pool_t *scratch_pool)
{
    for (*count = 0; texts && texts[*count]; ++*count)
        WSAG_TRY(wsag_call_check_text(texts[*count], what, scratch_pool));
    return NULL;
}

wsag_error_t *wsag_call_check_seconds(int64_t seconds, const char *what)
{
    if (seconds >= 0 && seconds < WSAG_NEVER / WSAG_SECOND)
        return NULL;
    return wsag_errorf(WSAG_ERR_INVALID, "%s is %s", what, seconds < 0 ? "negative" : "too long");
}

wsag_error_t *wsag_call_check_amounts(const wsag_amount_t *amounts)
{
    for (; amounts && amounts->resource; amounts++) {
        if (!wsag_is_resource_name(amounts->resource))
            return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not the name of a resource",
                               amounts->resource);
        if (amounts->amount < 1)
            return wsag_errorf(WSAG_ERR_INVALID, "the amount of %s has to be more than zero",
                               amounts->resource);
    }
    return NULL;
}

char *wsag_call_wait_for(wsag_client_call_t *call, int milliseconds)
{
    if (milliseconds <= 0)
        return NULL;
    call->held_for = WSAG_MIN(milliseconds / 1000 + 1, LONGEST_WAIT);
    return (char *)wsag_duration_format(apr_time_from_msec(milliseconds),
                                        call->client->scratch_pool);
}

wsag_error_t *wsag_call_reply(xmlNode **element, const wsag_client_t *client)
{
    xmlDoc *envelope;
    WSAG_TRY(wsag_xml_parse(&envelope, client->reply->data, client->reply->size, "the site's reply",
                            client->scratch_pool));
    *element = xmlFirstElementChild(
        wsag_xml_child(xmlDocGetRootElement(envelope), WSAG_NS_SOAP11, "Body"));
    return *element ? NULL : wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply has no SOAP body");
}

/* NULL if the reply is not a fault. gSOAP would not parse one that comes with status 401 or 503. */
static wsag_error_t *read_fault(const wsag_client_t *client)
{
    xmlNode *fault = NULL;
    wsag_error_clear(wsag_call_reply(&fault, client));
    if (!wsag_xml_is(fault, WSAG_NS_SOAP11, "Fault"))
        return NULL;
    const xmlNode *detail = xmlFirstElementChild(wsag_xml_child(fault, "", "detail"));
    const xmlNode *code = wsag_xml_child(detail, WSAG_NS_BF, "ErrorCode");
    const char *message =
        wsag_xml_text(wsag_xml_child(fault, "", "faultstring"), client->scratch_pool);
    return wsag_errorf(wsag_code_named(wsag_xml_text(code, client->scratch_pool)), "%s",
                       message ? message : "the site gave no reason");
}

static wsag_error_t *cannot_connect(const wsag_client_t *client, int status)
{
    if (client->distrust != X509_V_OK)
        return wsag_errorf(WSAG_ERR_UNAUTHENTICATED, "the certificate of %s is not trusted: %s",
                           client->site, X509_verify_cert_error_string(client->distrust));
    const char *cause = soap_fault_string(client->soap);
    if (status == SOAP_SSL_ERROR)
        cause = "the TLS handshake failed";
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "cannot connect to %s: %s", client->site,
                       cause ? cause : "no reason is known");
}

static wsag_error_t *broken_off(const wsag_client_call_t *call, int status)
{
    const wsag_client_t *client = call->client;
    if (wsag_steady_now() - call->attempt_began >= client->soap->recv_timeout * WSAG_SECOND)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s did not answer within %d s", client->site,
                           client->soap->recv_timeout);
    if (status == SOAP_EOF || client->reply->size < client->soap->length)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s closed the connection", client->site);
    if (status >= 200 && status < 600)
        return wsag_errorf(status >= 500 ? WSAG_ERR_UNAVAILABLE : WSAG_ERR_MALFORMED,
                           "%s answered with HTTP status %d and no SOAP fault", client->site,
                           status);
    return wsag_errorf(WSAG_ERR_MALFORMED, "%s sent a reply that is not a wsag site's (gSOAP %d)",
                       client->site, status);
}

static void note_failure(wsag_client_call_t *call, int status)
{
    const wsag_client_t *client = call->client;
    if (status == SOAP_TCP_ERROR || status == SOAP_SSL_ERROR) {
        call->err = cannot_connect(client, status);
    } else if ((call->err = read_fault(client))) {
        if (call->err->code != WSAG_ERR_THROTTLED) /* which tells nothing of earlier attempts */
            call->in_doubt =
                call->err->code == WSAG_ERR_UNAVAILABLE; /* it may have lost its store */
    } else {
        call->err = broken_off(call, status);
        call->in_doubt = true;
    }
    if (status != SOAP_CLI_FAULT && status != SOAP_SVR_FAULT)
        soap_force_closesock(client->soap);
}

/* OpenSSL writes to its socket with write(2), and the disposition of SIGPIPE is the program's. */
static sigset_t broken_pipe(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    return set;
}

static void discard_broken_pipe(const sigset_t *mask_before)
{
    sigset_t set = broken_pipe();
    if (!sigismember(mask_before, SIGPIPE))
        TEMP_FAILURE_RETRY(sigtimedwait(&set, NULL, &(struct timespec){0}));
    pthread_sigmask(SIG_SETMASK, mask_before, NULL);
}

/* A site that may have taken the request is asked again, since only it knows the outcome. So is one
 * that has asked for a pause. One that refuses the connection may be starting, and gets a second.
 */
static int seconds_to_retry(const wsag_client_call_t *call)
{
    const wsag_client_t *client = call->client;
    if (call->err->code == WSAG_ERR_THROTTLED)
        return client->patience;
    if (call->err->code != WSAG_ERR_UNAVAILABLE)
        return 0;
    if (call->in_doubt)
        return call->repeat == WSAG_ONCE ? 0 : client->patience;
    return client->soap->errnum == ECONNREFUSED ? WSAG_MIN(client->patience, 1) : 0;
}

static bool pause_for_retry(wsag_client_call_t *call)
{
    int seconds = call->err ? seconds_to_retry(call) : 0;
    if (seconds <= 0)
        return false;
    bool throttled = call->err->code == WSAG_ERR_THROTTLED;
    if (call->attempts == 1)
        call->first_failure = wsag_steady_now();
    apr_interval_time_t asked = throttled ? call->client->retry_after * WSAG_SECOND : 0;
    if (wsag_steady_now() + asked - call->first_failure >= seconds * WSAG_SECOND)
        return false;
    apr_sleep(asked ? asked : FIRST_PAUSE << WSAG_MIN(call->attempts - 1, 6));
    wsag_error_clear(call->err);
    call->err = NULL;
    return true;
}

static void warn_of_doubt(wsag_client_call_t *call)
{
    const char *warning = call->repeat == WSAG_ONCE
                              ? "the request may or may not have been carried out"
                              : call->advice_in_doubt;
    wsag_error_t *cause = call->err;
    if (!cause || !call->in_doubt || !warning)
        return;
    call->err = wsag_errorf(cause->code, "%s\n%s", cause->message, warning);
    wsag_error_clear(cause);
}

bool wsag_call_next_attempt(wsag_client_call_t *call)
{
    if (call->attempts && !pause_for_retry(call)) {
        warn_of_doubt(call);
        return false;
    }
    wsag_client_t *client = call->client;
    call->attempts++;
    call->attempt_began = wsag_steady_now();
    call->endpoint =
        apr_pstrcat(client->scratch_pool, client->site, "/services/", call->service, NULL);
    client->reply = wsag_text_make(0, client->scratch_pool);
    client->distrust = X509_V_OK;
    client->retry_after = 0;

    struct soap *soap = client->soap;
    soap_end(soap);
    soap->header = NULL;
    soap->fpreparerecv = NULL;
    soap->userid = client->user;
    soap->passwd = client->token;
    soap->connect_timeout = soap->send_timeout = client->timeout;
    soap->recv_timeout = soap->transfer_timeout = client->timeout + call->held_for;

    sigset_t set = broken_pipe();
    pthread_sigmask(SIG_BLOCK, &set, &call->signals);
    return true;
}

void wsag_call_end_attempt(wsag_client_call_t *call, int status)
{
    if (status != SOAP_OK)
        note_failure(call, status);
    discard_broken_pipe(&call->signals);
}

wsag_error_t *wsag_call_bookings(struct site__BookingType **bookings, int *count,
                                 const wsag_amount_t *amounts, apr_pool_t *pool)
{
    apr_array_header_t *all = apr_array_make(pool, 4, sizeof(struct site__BookingType));
    for (const wsag_amount_t *each = amounts; each && each->resource; each++)
        APR_ARRAY_PUSH(all, struct site__BookingType) =
            (struct site__BookingType){(char *)each->resource, each->amount};
    *bookings = (struct site__BookingType *)all->elts;
    *count = all->nelts;
    return wsag_call_check_amounts(amounts);
}

wsag_error_t *wsag_call_enclose(struct site__FileType *file, const char *xml, size_t size,
                                const char *origin, apr_pool_t *pool)
{
    xmlDoc *well_formed;
    *file = (struct site__FileType){(char *)wsag_printable(origin, 200, pool),
                                    {.__ptr = (unsigned char *)xml, .__size = (int)size}};
    return wsag_xml_parse(&well_formed, xml, size, file->Name, pool);
}
