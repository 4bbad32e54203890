/* Trees of files that a job controls, and may be changing. Needs the C library alone. Failures set
 * errno. */
#ifndef WSAG_JOBS_TREE_H
#define WSAG_JOBS_TREE_H

#include <sys/stat.h>

#include "base/base.h"

#define WSAG_TREE_UNMEASURABLE (INT64_MAX / 2)

enum {
    WSAG_TREE_DEEPEST_PATH = 64,
    WSAG_TREE_LEAST_COST = 512, /* of any entry, so that empty files are not free */
};

/** What follows `folder` in `path`; NULL if the path is not the folder or below it. */
const char *wsag_path_below(const char *path, const char *folder);

/** Why `path` cannot name a file below a folder, to follow the path in a sentence; or NULL. */
const char *wsag_path_flaw(const char *path);

/** As openat, but fails with EXDEV where ".." or a link leads out of `folder`. Never waits for a
 * FIFO. */
int wsag_tree_open(int folder, const char *path, int flags);

/** Likewise open the folder that holds `path`, and point `name` at the rest. With `make`, missing
 * folders are made, durably. */
int wsag_tree_open_parent(const char **name, int folder, const char *path, bool make);

/** The bytes of disk that a file counts for. */
int64_t wsag_tree_cost(const struct stat *file);

/** Those of all below `folder` that the caller may see; WSAG_TREE_UNMEASURABLE if it is too deep to
 * tell. */
int64_t wsag_tree_size(int folder);

/** What jobs may still fill of the disk that holds `file`. Negative once they are into the reserve
 * that is kept for the store. */
int64_t wsag_tree_room(int file);

/** Remove what it can of all below `folder`. */
void wsag_tree_empty(int folder);

/** Remove a file or a tree of any depth, following no link. It need not exist. */
bool wsag_tree_remove(int parent, const char *name);

/** What errno means for a path that was given to these. */
const char *wsag_tree_strerror(int number);

#endif
