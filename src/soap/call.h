/* One request on its way: read, authenticate, validate, dispatch, reply. */
#ifndef WSAG_SOAP_CALL_H
#define WSAG_SOAP_CALL_H

#include "soap/envelope.h"
#include "soap/front.h"
#include "soap/operations.h"

typedef struct wsag_call_t wsag_call_t;

/** The steps that differ between SOAP and the JSON API. */
typedef struct wsag_protocol_t {
    wsag_error_t *(*admit)(wsag_call_t *call); /* sets `operation` and `user` */
    void (*dispatch)(wsag_call_t *call);       /* sets `err`, `wait`, or else what `reply` needs */
    void (*reply)(wsag_call_t *call);

    /* For the audit trail; see records.h. */
    const char *name;
    void (*describe)(wsag_text_t *details, const wsag_call_t *call);
} wsag_protocol_t;

/** An operation's handler, apart from the wire. `in` and `out` are the structs of its messages. */
typedef struct wsag_handler_t {
    wsag_error_t *(*run)(wsag_call_t *call, void *in, void *out);
    size_t in_size, out_size;
} wsag_handler_t;

struct wsag_call_t {
    const wsag_protocol_t *protocol;
    wsag_front_t *front;
    wsag_core_t *core;
    wsag_request_t *request;
    apr_pool_t *pool;
    const char *site; /* "https://HOST:PORT" */
    const char *path;
    const wsag_service_t *service;
    const char *id; /* of the agreement or subscription that is addressed */

    wsag_credentials_t credentials;
    wsag_envelope_t envelope;
    const wsag_operation_t *operation;
    const wsag_user_t *user;
    wsag_db_t *db; /* private: see wsag_call_snapshot */
    bool on_worker;
    apr_time_t began;             /* private */
    struct wsag_intent_t *intent; /* private */
    const char *bound;            /* private: what gSOAP gets of the message */

    /* To wait without holding a thread, a handler sets `wait` and returns. That is called once the
     * request is parked, and has wsag_call_wake told. If there is no error then, the handler runs
     * again with `waited` set. The payload is gone by then, unless the operation reads the tree. */
    void (*wait)(wsag_call_t *call);
    bool waited;
    bool patient; /* private: it may wait long */
    void *kept;   /* the handler's, between its two runs */

    wsag_error_t *err;
    const char *fault;        /* the detail's element, if the handler knows better than the table */
    const char *fault_ending; /* XML: what that element adds to a BaseFault */
    wsag_text_t *output;
};

/** Make `call` the state of the request. */
void wsag_call_open(wsag_call_t *call, wsag_front_t *front, wsag_request_t *request);

/** Take a SOAP message on its way. */
void wsag_call_begin(wsag_call_t *call);

/** The same in another protocol, for a call that has its `credentials`. */
void wsag_call_start(wsag_call_t *call, const wsag_protocol_t *protocol);

void wsag_call_continue(wsag_call_t *call);

/** For a protocol's `admit`: who has these credentials, and whether the call's user may ask for its
 * operation. */
wsag_error_t *wsag_call_identify(const wsag_user_t **user, wsag_call_t *call,
                                 const wsag_credentials_t *credentials);
wsag_error_t *wsag_call_authorise(const wsag_call_t *call);

/** The end of wsag_call_identify, for a user who is known otherwise: standing and rate limit. */
wsag_error_t *wsag_call_let_in(wsag_call_t *call, const wsag_user_t *user, bool by_token);

/** Refuse a call whose user has been revoked, or whose token or session has ended, since it began.
 */
wsag_error_t *wsag_call_check_user(wsag_call_t *call);

/** A wsag_done_fn whose waiter is the call. */
void wsag_call_wake(void *call, wsag_error_t *err);

/** For a handler that is about to work through `size` bytes. If true, it returns at once, and runs
 * again where it holds up no other connection. */
bool wsag_call_defer(wsag_call_t *call, size_t size);

/** A snapshot that lasts until the handler returns. */
wsag_error_t *wsag_call_snapshot(wsag_db_t **db, wsag_call_t *call);

/** The agreement that the call is addressed to, if its user may see it. */
wsag_error_t *wsag_call_agreement(wsag_agreement_t **agreement, wsag_db_t **db, wsag_call_t *call);

/** When a reply is due that may be held back for `wait`, an xs:duration; in 30 s at the latest. */
wsag_error_t *wsag_call_patience(apr_time_t *until, wsag_call_t *call, const char *wait);

/** For a call that has been woken: whether it may wait on, until that time. */
bool wsag_call_may_wait(const wsag_call_t *call, apr_time_t until);

/** Have the handler run again once the agreement is no longer as it was found, or after `wait`. */
wsag_error_t *wsag_call_await_change(wsag_call_t *call, const wsag_agreement_t *found,
                                     const char *wait);

/** Quote `offer`, and have the handler run again, with the quote as `kept`, once it is held. */
wsag_error_t *wsag_call_make_agreement(wsag_call_t *call, const wsag_offer_t *offer);

/** The same for the offer in the payload, with the extensions beside it. */
wsag_error_t *wsag_call_take_offer(wsag_call_t *call, bool synchronous);

/** The id in `text`, which is an agreement's id or address. */
const char *wsag_agreement_id_in(const char *text, apr_pool_t *pool);

/** An agreement's endpoint address. */
const char *wsag_agreement_address(const char *site, const char *id, apr_pool_t *pool);

#endif
