/* Files on their way to a workspace. */
#ifndef WSAG_CLIENT_FILES_H
#define WSAG_CLIENT_FILES_H

#include "client/connection.h"

/** Fail unless each of `uploads`, which may be NULL, can be read and has a name of its own. *bytes
 * is the sum of their sizes. */
wsag_error_t *wsag_uploads_check(int64_t *bytes, const wsag_file_t *uploads,
                                 apr_pool_t *scratch_pool);

#endif
