/* From what a caller names an agreement by, to its id. */
#ifndef WSAG_CLIENT_IDS_H
#define WSAG_CLIENT_IDS_H

#include "client/call.h"

/** Asks the site only about a prefix. *id is in the client's scratch pool. */
wsag_error_t *wsag_id_resolve(char **id, wsag_client_t *client, const char *agreement);

/** Set the call's service. Whatever address the caller gives, it goes to the client's own site. */
wsag_error_t *wsag_id_aim(wsag_client_call_t *call, const char *agreement);

/** The same, at the start of a public call. */
wsag_error_t *wsag_id_begin_on(wsag_client_call_t *call, const char *agreement,
                               wsag_record_t **record);

#endif
