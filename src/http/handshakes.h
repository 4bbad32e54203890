/* Where TLS handshakes wait for their clients. libmicrohttpd's event loop would try an unfinished
 * one again and again, at the cost of a whole processor, so its connection is suspended. */
#ifndef WSAG_HTTP_HANDSHAKES_H
#define WSAG_HTTP_HANDSHAKES_H

#include <microhttpd.h>

#include "base/clock.h"

typedef struct wsag_handshakes_t wsag_handshakes_t;

/** A handshake that takes longer than `timeout` in all is broken off. */
wsag_error_t *wsag_handshakes_start(wsag_handshakes_t **handshakes, apr_interval_time_t timeout,
                                    apr_pool_t *pool);

/** For each connection, when it is opened and when it is closed. */
void wsag_handshakes_enter(wsag_handshakes_t *handshakes, struct MHD_Connection *connection);
void wsag_handshakes_leave(struct MHD_Connection *connection);

/** Break off all that wait, now or later. Returns when none is suspended. */
void wsag_handshakes_stop(wsag_handshakes_t *handshakes);

#endif
