/* Runs gSOAP's skeletons and serializers from memory to memory; the HTTP server owns the socket. */
#ifndef WSAG_SOAP_WIRE_H
#define WSAG_SOAP_WIRE_H

#include "soap/call.h"

/** Pass the call to its handler through the generated skeleton. Afterwards it has a reply, an
 * error, or something to wait for. */
void wsag_wire_dispatch(wsag_call_t *call);

typedef struct wsag_fault_t {
    const char *code; /* a QName */
    const char *reason;
    const char *detail; /* XML */
} wsag_fault_t;

void wsag_wire_fault(wsag_call_t *call, const wsag_fault_t *fault);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/** Define wsag_handler_NAME. Its body has `call`, `in` and `out`, and returns an error. */
#define WSAG_HANDLER(name, input, output)                                                          \
    static wsag_error_t *handle_##name(wsag_call_t *call, input *in, output *out);                 \
    int __wsag__##name(struct soap *soap, input *in, output *out)                                  \
    {                                                                                              \
        return wsag_wire_outcome(soap, handle_##name(soap->user, in, out));                        \
    }                                                                                              \
    static wsag_error_t *run_##name(wsag_call_t *call, void *in, void *out)                        \
    {                                                                                              \
        return handle_##name(call, in, out);                                                       \
    }                                                                                              \
    const wsag_handler_t wsag_handler_##name = {run_##name, sizeof(input), sizeof(output)};        \
    static wsag_error_t *handle_##name(WSAG_UNUSED wsag_call_t *call, WSAG_UNUSED input *in,       \
                                       WSAG_UNUSED output *out)

/** The same for an operation that is WSAG_UNBOUND, with wsag_serve_NAME as its skeleton. `in` is
 * NULL, and `out` is a struct `output` that gSOAP writes as `element`. */
#define WSAG_UNBOUND_HANDLER(name, input, output, element)                                         \
    static wsag_error_t *handle_##name(wsag_call_t *call, input *in, struct output *out);          \
    int soap_put_##output(struct soap *, const struct output *, const char *, const char *);       \
    int wsag_serve_##name(struct soap *soap)                                                       \
    {                                                                                              \
        struct output out = {0};                                                                   \
        return wsag_wire_open_reply(soap, handle_##name(soap->user, NULL, &out)) ||                \
               soap_put_##output(soap, &out, element, "") || wsag_wire_close_reply(soap);          \
    }                                                                                              \
    WSAG_HANDLER(name, input, struct output)
// NOLINTEND(bugprone-macro-parentheses)

int wsag_serve_CreateAgreement(struct soap *soap);
int wsag_serve_CreatePendingAgreement(struct soap *soap);
int wsag_serve_GetResourceProperty(struct soap *soap);
int wsag_serve_GetMultipleResourceProperties(struct soap *soap);

int wsag_wire_outcome(struct soap *soap, wsag_error_t *err);
int wsag_wire_open_reply(struct soap *soap, wsag_error_t *err);
int wsag_wire_close_reply(struct soap *soap);

/** What a skeleton does with a handler's outcome, where the Body's element is `xml` already. */
int wsag_wire_reply(struct soap *soap, wsag_error_t *err, const char *xml);

/** gSOAP's structs are not const, but it only reads a reply. */
#define WSAG_OUT(string) ((char *)(string))

#endif
