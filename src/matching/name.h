/* Path names: ocean://HOST:PORT, and then /HOST:PORT for each step into a private network. */
#ifndef WSAG_MATCHING_NAME_H
#define WSAG_MATCHING_NAME_H

#include "base/base.h"

#define WSAG_NAME_SCHEME "ocean://"

enum {
    WSAG_NODE_NAME_ROOM = 256, /* with the NUL */
    WSAG_LONGEST_PATH = 4      /* hosts */
};

/** The one form in which names are compared. A site's https:// address is a name too. */
wsag_error_t *wsag_name_parse(const char **name, const char *text, apr_pool_t *pool);

/** Whether `text` is in that form. */
bool wsag_name_is_canonical(const char *text, apr_pool_t *scratch_pool);

/** Whether `name` is `outer`, or lies behind it. */
bool wsag_name_within(const char *name, const char *outer);

/** The last "HOST:PORT". */
const char *wsag_name_host(const char *name);

/** The "HOST:PORT" that the node `here` calls in order to reach another, `to`. */
const char *wsag_name_next_host(const char *here, const char *to, apr_pool_t *pool);

#endif
