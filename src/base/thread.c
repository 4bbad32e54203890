#include "base/thread.h"

#include "base/log.h"

wsag_error_t *wsag_thread_start(wsag_thread_t *thread, void *(*body)(void *), void *argument,
                                const char *purpose)
{
    int status = pthread_create(&thread->id, NULL, body, argument);
    thread->started = !status;
    return status ? wsag_error_system(status, "cannot start a thread for %s", purpose) : NULL;
}

void wsag_thread_join(wsag_thread_t *thread)
{
    if (!thread->started)
        return;
    pthread_join(thread->id, NULL);
    thread->started = false;
}

bool wsag_thread_spawn(void *(*body)(void *), void *argument, const char *purpose)
{
    wsag_thread_t thread;
    wsag_error_t *err = wsag_thread_start(&thread, body, argument, purpose);
    if (err)
        wsag_log_error(err);
    else
        pthread_detach(thread.id);
    return thread.started;
}
