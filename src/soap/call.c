#include "soap/call.h"

#include "base/log.h"
#include "base/metrics.h"
#include "base/steady.h"
#include "soap/fault.h"
#include "soap/records.h"
#include "soap/wire.h"

#define LONGEST_WAIT (30 * WSAG_SECOND)

wsag_error_t *wsag_call_snapshot(wsag_db_t **db, wsag_call_t *call)
{
    wsag_error_t *err = call->db ? NULL : wsag_store_begin_reading(&call->db, call->core->store);
    if (err) {
        /* The cause names the database's address, and the caller may be a stranger. */
        wsag_log_at(WSAG_ERROR, "%s", err->message);
        wsag_error_clear(err);
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store cannot be reached");
    }
    *db = call->db;
    return NULL;
}

static void end_snapshot(wsag_call_t *call)
{
    if (call->db)
        wsag_store_end_reading(call->core->store, call->db);
    call->db = NULL;
}

wsag_error_t *wsag_call_agreement(wsag_agreement_t **agreement, wsag_db_t **db, wsag_call_t *call)
{
    WSAG_TRY(wsag_call_snapshot(db, call));
    return wsag_core_find(agreement, *db, call->user, call->id, call->pool);
}

wsag_error_t *wsag_call_patience(apr_time_t *until, wsag_call_t *call, const char *wait)
{
    apr_interval_time_t length;
    WSAG_TRY(wsag_error_wrapf(wsag_duration_parse(&length, wait), "Wait"));
    *until = call->core->clock() + WSAG_MIN(length, LONGEST_WAIT);
    call->patient = true;
    return NULL;
}

/* A time that is further off than any wait was set before the clock went back. */
bool wsag_call_may_wait(const wsag_call_t *call, apr_time_t until)
{
    apr_interval_time_t left = until - call->core->clock();
    return left > 0 && left <= LONGEST_WAIT;
}

typedef struct vigil_t {
    const wsag_agreement_t *agreement;
    apr_time_t until;
} vigil_t;

static void watch(wsag_call_t *call)
{
    const vigil_t *vigil = call->kept;
    wsag_core_watch(call->core, vigil->agreement, vigil->until, wsag_call_wake, call, call->pool);
}

wsag_error_t *wsag_call_await_change(wsag_call_t *call, const wsag_agreement_t *found,
                                     const char *wait)
{
    vigil_t *vigil = call->kept = WSAG_NEW(call->pool, vigil_t);
    vigil->agreement = found;
    WSAG_TRY(wsag_call_patience(&vigil->until, call, wait));
    call->wait = watch;
    return NULL;
}

const char *wsag_agreement_id_in(const char *text, apr_pool_t *pool)
{
    const char *slash = strrchr(text, '/');
    return wsag_trim(slash ? slash + 1 : text, pool);
}

const char *wsag_agreement_address(const char *site, const char *id, apr_pool_t *pool)
{
    return apr_pstrcat(pool, site, "/services/Agreement/", id, NULL);
}

static wsag_error_t *check_request(const wsag_call_t *call)
{
    WSAG_TRY(wsag_request_refusal(call->request));
    if (!call->service)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no service at %s",
                           wsag_printable(call->path, 200, call->pool));
    return NULL;
}

wsag_error_t *wsag_call_authorise(const wsag_call_t *call)
{
    if (call->operation->flags & WSAG_FOR_ADMIN && !call->user->admin)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "only an administrator may call %s",
                           call->operation->name);
    return call->operation->flags & WSAG_FOR_MEMBERS
               ? wsag_check_membership(call->user, call->core->config->drive.members, call->pool)
               : NULL;
}

static wsag_error_t *authenticate(wsag_call_t *call)
{
    const wsag_user_t *user;
    if (call->envelope.credentials.token)
        call->credentials = call->envelope.credentials;
    WSAG_TRY(wsag_call_identify(&user, call, &call->credentials));
    WSAG_TRY(
        wsag_operation_for(&call->operation, call->envelope.payload, call->service, call->pool));
    call->user = user;
    return NULL;
}

static wsag_error_t *admit(wsag_call_t *call)
{
    WSAG_TRY(check_request(call));
    WSAG_TRY(wsag_envelope_read(&call->envelope, call->request->body, call->pool));
    WSAG_TRY(authenticate(call));
    const wsag_operation_t *operation = call->operation;
    WSAG_TRY(wsag_call_authorise(call));
    if (call->id && !*call->id)
        return wsag_errorf(
            WSAG_ERR_NOT_FOUND,
            "this address names no %s; use the one that was returned when it was created",
            call->service->bit == WSAG_AT_SUBSCRIPTION  ? "subscription"
            : call->service->bit == WSAG_AT_NEGOTIATION ? "negotiation"
                                                        : "agreement");
    return operation->flags & WSAG_LENIENT
               ? NULL
               : wsag_schemas_validate(call->front->schemas, call->envelope.payload, call->pool);
}

static void reply(wsag_call_t *call)
{
    wsag_request_t *request = call->request;
    request->status = call->err ? wsag_fault_write(call) : 200;
    request->content_type = call->envelope.version == WSAG_SOAP11
                                ? "text/xml; charset=utf-8"
                                : "application/soap+xml; charset=utf-8";
    request->reply = call->output->data;
    request->reply_size = call->output->size;
}

static void advance(void *argument);

static void move_to_worker(void *argument)
{
    wsag_call_t *call = argument;
    call->on_worker = true;
    wsag_workers_run(call->front->workers, advance, call, call->pool);
}

static void repeat_on_worker(wsag_call_t *call)
{
    call->wait = NULL;
    move_to_worker(call);
}

bool wsag_call_defer(wsag_call_t *call, size_t size)
{
    if (size > WSAG_LARGEST_ON_EVENT_LOOP && !call->on_worker)
        call->wait = repeat_on_worker;
    return call->wait != NULL;
}

static void begin_waiting(void *argument)
{
    wsag_call_t *call = argument;
    if (!(call->operation->flags & WSAG_READS_TREE))
        wsag_envelope_free_tree(&call->envelope);
    call->on_worker = false;
    wsag_store_intend(call->intent);
    call->wait(call);
    wsag_store_intend(NULL);
}

/* On an event loop, or on a worker with the request parked. */
static void advance(void *argument)
{
    wsag_call_t *call = argument;
    if (!call->user && !call->err) {
        call->err = call->protocol->admit(call);
        call->intent = call->err ? NULL : wsag_call_intent(call);
    } else if (call->patient && !call->err) {
        call->err = wsag_call_check_user(call);
    }
    if (!call->err && call->operation->flags & WSAG_MAY_BLOCK) {
        end_snapshot(call); /* so that the handler can read what it writes */
        if (!call->on_worker) {
            wsag_request_park(call->request, move_to_worker, call);
            return;
        }
    }
    wsag_store_intend(call->intent);
    if (!call->err)
        call->protocol->dispatch(call);
    wsag_store_intend(NULL);
    end_snapshot(call);
    if (call->err || !call->wait) {
        call->protocol->reply(call);
        wsag_call_record(call);
        wsag_error_clear(call->err);
        call->err = NULL;
        if (call->on_worker)
            wsag_request_resume(call->request);
    } else if (call->on_worker) {
        begin_waiting(call);
    } else {
        wsag_request_park(call->request, begin_waiting, call);
    }
}

static wsag_error_t *check_packaging(const wsag_request_t *request, const char *type)
{
    const char *coding = wsag_request_header(request, "Content-Encoding");
    if (coding && (strcasestr(coding, "gzip") || strcasestr(coding, "deflate")))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "the request is compressed; send it as it is");
    if (type && strcasestr(type, "multipart/"))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "the request is multipart; turn MTOM and attachments off");
    return NULL;
}

/* A browser names the page that makes it post. Any page could otherwise use the browser's
 * certificate or saved password, or have it run what the reply repeats as part of the console. */
static wsag_error_t *check_sender(const wsag_request_t *request)
{
    return wsag_request_header(request, "Origin")
               ? wsag_errorf(WSAG_ERR_FORBIDDEN,
                             "the request has an Origin header, and web pages may not send SOAP")
               : NULL;
}

void wsag_call_begin(wsag_call_t *call)
{
    static const wsag_protocol_t soap = {admit, wsag_wire_dispatch, reply, "SOAP",
                                         wsag_describe_payload};
    wsag_request_t *request = call->request;
    const char *type = wsag_request_header(request, "Content-Type");
    call->envelope.version = type && strcasestr(type, "soap+xml") ? WSAG_SOAP12 : WSAG_SOAP11;
    call->credentials = wsag_request_credentials(request);
    call->err = check_sender(request);
    if (!call->err)
        call->err = check_packaging(request, type);
    wsag_call_start(call, &soap);
}

void wsag_call_start(wsag_call_t *call, const wsag_protocol_t *protocol)
{
    wsag_request_t *request = call->request;
    call->protocol = protocol;
    call->began = wsag_steady_now();
    bool slow = request->body->size > WSAG_LARGEST_ON_EVENT_LOOP ||
                wsag_credentials_take_time(&call->credentials);
    if (slow && !request->refused && !call->err)
        wsag_request_park(request, move_to_worker, call);
    else
        advance(call);
}

static void clear_error(void *call)
{
    wsag_error_clear(((wsag_call_t *)call)->err);
}

void wsag_call_wake(void *waiter, wsag_error_t *err)
{
    wsag_call_t *call = waiter;
    call->err = err;
    call->wait = NULL;
    call->waited = true;
    if (err) /* the client may be gone, and the call never continued */
        wsag_pool_own(call->pool, call, clear_error);
    wsag_request_resume(call->request);
}

void wsag_call_continue(wsag_call_t *call)
{
    advance(call);
}
