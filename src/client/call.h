/* One SOAP call, with its credentials, time-outs, retries and faults. */
#ifndef WSAG_CLIENT_CALL_H
#define WSAG_CLIENT_CALL_H

#include <signal.h>

#include "base/xml.h"
#include "client/connection.h"
#include "replies/fields.h"

enum {
    WSAG_LINES_BEFORE_BODY = 1 /* in a request: the XML declaration */
};

/** Whether sending a request twice is as good as sending it once. */
typedef enum wsag_repeat_t {
    WSAG_ONCE,
    WSAG_REPEATABLE,
} wsag_repeat_t;

typedef struct wsag_client_call_t {
    wsag_client_t *client;
    const char *service; /* the part of the address after "/services/" */
    wsag_repeat_t repeat;
    int held_for; /* seconds that the site is asked to wait, on top of the time-out */
    const char *advice_in_doubt; /* for the error, where a repeatable call's outcome is unknown */

    /* The rest is WSAG_CALL's own. */
    const char *endpoint;
    bool in_doubt; /* an attempt failed, but the site may have carried out the request */
    apr_time_t attempt_began;
    int attempts;
    apr_time_t first_failure;
    wsag_error_t *err;
    sigset_t signals;
} wsag_client_call_t;

/** Call the stub of `Operation`, and yield an error or NULL. The reply lasts until the client's
 * next call, so no request may point into one. */
#define WSAG_CALL(call, Operation, request, reply)                                                 \
    ({                                                                                             \
        while (wsag_call_next_attempt(call))                                                       \
            wsag_call_end_attempt(call, soap_call___wsag__##Operation((call)->client->soap,        \
                                                                      (call)->endpoint, NULL,      \
                                                                      request, reply));            \
        (call)->err;                                                                               \
    })

bool wsag_call_next_attempt(wsag_client_call_t *call);
void wsag_call_end_attempt(wsag_client_call_t *call, int status);

/** The Wait of a request that the site may hold for `milliseconds`; NULL unless that is positive.
 */
char *wsag_call_wait_for(wsag_client_call_t *call, int milliseconds);

/** The element in the Body of the latest reply, with all that gSOAP's parser drops. */
wsag_error_t *wsag_call_reply(xmlNode **element, const wsag_client_t *client);

/** Put a document in a message as a file, unless it is not well-formed. */
wsag_error_t *wsag_call_enclose(struct site__FileType *file, const char *xml, size_t size,
                                const char *origin, apr_pool_t *pool);

/** The same for a list that ends with NULL, which it counts. A NULL list is empty. */
wsag_error_t *wsag_call_check_list(int *count, const char *const *texts, const char *what,
                                   apr_pool_t *scratch_pool);

/** Refuse a length that is negative, or too long to count in microseconds. */
wsag_error_t *wsag_call_check_seconds(int64_t seconds, const char *what);

/** Refuse a name that no resource can have, and an amount below 1. NULL passes. */
wsag_error_t *wsag_call_check_amounts(const wsag_amount_t *amounts);

/** The same, and give them as the Bookings of a request. */
wsag_error_t *wsag_call_bookings(struct site__BookingType **bookings, int *count,
                                 const wsag_amount_t *amounts, apr_pool_t *pool);

#endif
