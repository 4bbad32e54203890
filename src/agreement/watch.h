/* Requests that are parked until an agreement changes. */
#ifndef WSAG_AGREEMENT_WATCH_H
#define WSAG_AGREEMENT_WATCH_H

#include "agreement/core.h"

struct wsag_step_t;

typedef struct wsag_watches_t wsag_watches_t;

typedef struct wsag_watch_t {
    int64_t key;
    apr_time_t until; /* WSAG_NEVER for an offer that awaits its decision */
    wsag_done_fn *done;
    void *waiter;
    int64_t revision; /* that its waiter has seen */
    struct wsag_watch_t *next;
} wsag_watch_t;

wsag_watches_t *wsag_watches_create(apr_pool_t *pool);

/** Call it as a step finishes, so that no change falls between what the step saw and this. */
void wsag_watches_add(wsag_core_t *core, wsag_watch_t *watch);

/** Sets *changed to whether what is watched has left the watch's revision. */
typedef wsag_error_t *wsag_changed_fn(bool *changed, struct wsag_step_t *step,
                                      const wsag_watch_t *watch);

/** Add a copy of `watch`, in a step that first asks whether it can be released at once. */
void wsag_watches_begin(wsag_core_t *core, wsag_watch_t watch, wsag_changed_fn *has_changed,
                        apr_pool_t *pool);

/** `refusal` is why the agreement was erased, or NULL if it only changed. With WSAG_OK, its code is
 * WSAG_ERR_REFUSED. */
void wsag_watches_tell(wsag_watches_t *watches, int64_t key, int64_t revision, const char *refusal,
                       wsag_code_t code);

/** Changes may have gone untold: release every watch, and fail those that await a decision. */
void wsag_watches_doubt(wsag_watches_t *watches);

/** Release those whose time has come. Returns when to call it again. */
apr_time_t wsag_watches_expire(wsag_watches_t *watches, apr_time_t now);

/** Fail every watch, present and future, that would end by `last`. */
void wsag_watches_close(wsag_watches_t *watches, apr_time_t last);

#endif
