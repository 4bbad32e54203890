/* The files that a daemon reads again, and that may be root's alone. */
#ifndef WSAG_DAEMON_READER_H
#define WSAG_DAEMON_READER_H

#include "daemon/privilege.h"

typedef enum wsag_site_file_t {
    WSAG_READ_CONFIG,
    WSAG_READ_CERTIFICATE,
    WSAG_READ_KEY,
    WSAG_READ_ADMIN_TOKEN,
    WSAG_READ_RULES /* the file that [strategy] names */
} wsag_site_file_t;

/** In place of a reader: read them here. */
#define WSAG_NO_READER (-1)

/** As root, fork a process that stays root, reads these files and no others, and ends with the
 * caller. Call it in the site's folder, before there are threads. */
wsag_error_t *wsag_reader_start(int *reader, wsag_daemon_account_t daemon);

/** For one thread at a time. */
wsag_error_t *wsag_reader_fetch(wsag_text_t **content, int reader, wsag_site_file_t file,
                                apr_pool_t *pool);

#endif
