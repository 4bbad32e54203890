/* Where TLS handshakes wait for their clients. libmicrohttpd's event loop would try an unfinished
 * one again and again, at the cost of a whole processor, so its connection is suspended. */
#ifndef WSAG_HTTP_HANDSHAKES_H
#define WSAG_HTTP_HANDSHAKES_H

#include <sys/queue.h>

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "base/clock.h"

typedef struct wsag_handshakes_t wsag_handshakes_t;

/** Its members are private. */
typedef struct wsag_handshake_t {
    wsag_handshakes_t *all;
    struct MHD_Connection *connection;
    int socket;
    apr_time_t deadline; /* by the steady clock; 0 once it is finished */
    bool suspended;      /* until its event loop has come back to it */
    LIST_ENTRY(wsag_handshake_t) link;
} wsag_handshake_t;

/** A handshake that takes longer than `timeout` in all is broken off. */
wsag_error_t *wsag_handshakes_start(wsag_handshakes_t **handshakes, apr_interval_time_t timeout,
                                    apr_pool_t *pool);

/** For each new connection. `handshake` must last as long as that. */
void wsag_handshakes_enter(wsag_handshakes_t *handshakes, wsag_handshake_t *handshake,
                           struct MHD_Connection *connection, gnutls_session_t session);

/** Its event loop has the connection again. Call it when that is closed. */
void wsag_handshake_note_return(wsag_handshake_t *handshake);

/** Break off all that wait, now or later. Returns when none is suspended. */
void wsag_handshakes_stop(wsag_handshakes_t *handshakes);

#endif
