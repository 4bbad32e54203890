/* Threads of a part's own. `purpose` ends the sentence "cannot start a thread for". */
#ifndef WSAG_BASE_THREAD_H
#define WSAG_BASE_THREAD_H

#include <pthread.h>

#include "base/base.h"

/** Zero until it is started. */
typedef struct wsag_thread_t {
    pthread_t id;
    bool started;
} wsag_thread_t;

wsag_error_t *wsag_thread_start(wsag_thread_t *thread, void *(*body)(void *), void *argument,
                                const char *purpose);

/** Wait for its end, if it was started. */
void wsag_thread_join(wsag_thread_t *thread);

/** Start one that nobody joins. A failure is logged. */
bool wsag_thread_spawn(void *(*body)(void *), void *argument, const char *purpose);

#endif
