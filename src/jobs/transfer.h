/* Moving the bytes of one file to or from a URL. Part of the stager. */
#ifndef WSAG_JOBS_TRANSFER_H
#define WSAG_JOBS_TRANSFER_H

#include "jobs/order.h"
#include "jobs/pace.h"
#include "terms/application.h"

typedef struct wsag_file_transfer_t {
    const char *url;
    int file;                         /* the workspace's, at the place to read or write */
    int source;                       /* for a download with an empty URL: the file to copy */
    int64_t room;                     /* for a download; lessened by what it writes */
    bool sized;                       /* the room is a wt:Transfer's Size */
    const _Atomic int64_t *bandwidth; /* to keep to; NULL for as fast as it goes */
    wsag_pace_t pace;
    wsag_creation_t creation;           /* for an upload */
    bool executable;                    /* for a download */
    const char *authority;              /* PEM; empty for the machine's */
    const apr_array_header_t *prefixes; /* where a redirection may lead */
    char cause[WSAG_DETAIL_SIZE];       /* of a failure */
} wsag_file_transfer_t;

bool wsag_transfer_download(wsag_file_transfer_t *transfer);
bool wsag_transfer_upload(wsag_file_transfer_t *transfer);

/** Open its URL, which is a file: one that has to exist, as `file`. */
bool wsag_transfer_open(wsag_file_transfer_t *transfer);

/** Open the folder that holds the file at its file: URL, or give -1. *name lasts. */
int wsag_transfer_open_parent(const char **name, wsag_file_transfer_t *transfer);

/** Set the cause to say that the file is larger than the room, and return false. */
bool wsag_transfer_fail_as_large(wsag_file_transfer_t *transfer);

/** Set the cause, and return false. */
bool wsag_transfer_fail(wsag_file_transfer_t *transfer, const char *format, ...) WSAG_PRINTF(2, 3);

#endif
