/* Pieces of files in a workspace, as adapter.h's put_file and get_file move them. The caller has
 * taken the identity of the workspace's owner. */
#ifndef WSAG_JOBS_FILES_H
#define WSAG_JOBS_FILES_H

#include "base/base.h"

enum {
    WSAG_LARGEST_PIECE = 16 * 1024 * 1024,
    WSAG_PIECE_FACTS = 256, /* a flag: read the file's wsag_file_facts_t, and not its bytes */
};

typedef struct wsag_file_piece_t {
    const char *path; /* as its owner typed it */
    int64_t offset;
    char *bytes;
    size_t size;
    unsigned flags; /* put_file's */
} wsag_file_piece_t;

/** Check all but the bytes. Does not block. */
wsag_error_t *wsag_piece_check(const wsag_file_piece_t *piece, apr_pool_t *scratch_pool);

/** Write it durably, unless the workspace, which holds `used` bytes, would grow past `limit`. */
wsag_error_t *wsag_piece_write(const wsag_file_piece_t *piece, int workspace, int64_t used,
                               int64_t limit, apr_pool_t *scratch_pool);

/** Read up to piece->size bytes, and set that to the number read. */
wsag_error_t *wsag_piece_read(wsag_file_piece_t *piece, int workspace, apr_pool_t *scratch_pool);

#endif
