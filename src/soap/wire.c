#include "soap/wire.h"

#include <stdlib.h>

#include "base/grid.h"
#include "gen/soapH.h"

#define FAULT_ACTION "http://docs.oasis-open.org/wsrf/fault"

static pthread_key_t context_key;

static void free_context(void *soap)
{
    soap_free(soap);
}

static void create_key(void)
{
    pthread_key_create(&context_key, free_context);
}

static int keep_output(struct soap *soap, const char *bytes, size_t size)
{
    wsag_call_t *call = soap->user;
    if (!call->output)
        call->output = wsag_text_make(size, call->pool);
    wsag_text_add_bytes(call->output, bytes, size);
    return SOAP_OK;
}

/* One for each thread, since a context is over 100 KiB. */
static struct soap *begin(wsag_call_t *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    struct soap *soap = pthread_getspecific(context_key);
    if (!soap) {
        soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_TREE | SOAP_ENC_PLAIN | SOAP_IO_BUFFER);
        if (!soap || pthread_setspecific(context_key, soap))
            abort();
        soap_set_namespaces(soap, namespaces);
        soap->fsend = keep_output;
        soap->fpoll = NULL;
    }
    soap->user = call;
    call->output = NULL;
    soap->error = SOAP_OK;
    soap->version = 0;
    soap_set_version(soap, (short)call->envelope.version);
    return soap;
}

/* soap_end forgets the namespaces that were read, and takes microseconds over tables of ids. */
static void end(struct soap *soap, bool has_read)
{
    if (has_read)
        soap_end(soap);
    else
        soap_dealloc(soap, NULL);
}

static void set_headers(struct soap *soap, bool fault)
{
    const wsag_call_t *call = soap->user;
    soap->header = NULL;
    if (!call->envelope.addressed)
        return;
    bool is_bes = call->service && call->service->bit == WSAG_AT_BES;
    const char *fault_action = is_bes ? WSAG_BES_ACTIONS "Fault" : FAULT_ACTION;
    const char *action = fault ? fault_action : wsag_reply_action(call->operation, call->pool);
    soap_header(soap);
    soap->header->__any =
        WSAG_OUT(wsag_envelope_reply_headers(&call->envelope, action, fault, call->pool));
}

int wsag_wire_outcome(struct soap *soap, wsag_error_t *err)
{
    wsag_call_t *call = soap->user;
    call->err = err;
    if (err || call->wait)
        return SOAP_STOP;
    set_headers(soap, false);
    return SOAP_OK;
}

static int open_body(struct soap *soap)
{
    soap->encodingStyle = NULL;
    return soap_begin_send(soap) || soap_envelope_begin_out(soap) || soap_putheader(soap) ||
           soap_body_begin_out(soap);
}

int wsag_wire_open_reply(struct soap *soap, wsag_error_t *err)
{
    return wsag_wire_outcome(soap, err) ? (soap->error = SOAP_STOP) : open_body(soap);
}

int wsag_wire_close_reply(struct soap *soap)
{
    return soap_body_end_out(soap) || soap_envelope_end_out(soap) || soap_end_send(soap);
}

int wsag_wire_reply(struct soap *soap, wsag_error_t *err, const char *xml)
{
    return wsag_wire_open_reply(soap, err) || soap_send(soap, xml) || wsag_wire_close_reply(soap);
}

/* libxml2 has read the message and judged it, so gSOAP gets only what it has to bind. */
static const char *reduced_message(const wsag_call_t *call)
{
    const wsag_operation_t *operation = call->operation;
    wsag_text_t *text = wsag_text_make(300, call->pool);
    wsag_text_add(text, call->envelope.version == WSAG_SOAP11
                            ? "<e:Envelope xmlns:e='" WSAG_NS_SOAP11 "'><e:Body>"
                            : "<e:Envelope xmlns:e='" WSAG_NS_SOAP12 "'><e:Body>");
    if (operation->flags & WSAG_READS_TREE)
        wsag_text_addf(text, "<o:%s xmlns:o='%s'/>", operation->element, operation->namespace);
    else
        wsag_xml_write(text, call->envelope.payload);
    wsag_text_add(text, "</e:Body></e:Envelope>");
    return text->data;
}

static int open_request(struct soap *soap, wsag_call_t *call)
{
    if (call->operation->flags & WSAG_UNBOUND)
        return SOAP_OK;
    if (!call->bound)
        call->bound = reduced_message(call);
    soap_begin(soap);
    soap->is = call->bound;
    return soap_begin_recv(soap) || soap_envelope_begin_in(soap) || soap_body_begin_in(soap);
}

void wsag_wire_dispatch(wsag_call_t *call)
{
    struct soap *soap = begin(call);
    if ((open_request(soap, call) || call->operation->skeleton(soap)) && soap->error != SOAP_STOP) {
        soap_set_fault(soap);
        call->err = wsag_errorf(WSAG_ERR_INVALID, "%s", soap_fault_string(soap));
    }
    end(soap, call->bound);
}

void wsag_wire_fault(wsag_call_t *call, const wsag_fault_t *fault)
{
    struct soap *soap = begin(call);
    set_headers(soap, true);
    *soap_faultcode(soap) = fault->code;
    *soap_faultstring(soap) = fault->reason;
    *soap_faultdetail(soap) = fault->detail;
    soap_serializefault(soap);
    /* Writing to memory does not fail. */
    (void)(open_body(soap) || soap_putfault(soap) || wsag_wire_close_reply(soap));
    end(soap, false);
}
