#include "jobs/watcher.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <apr_hash.h>

typedef struct watch_t {
    int descriptor; /* readable once the job has ended */
    char id[];      /* empty for the launcher */
} watch_t;

struct wsag_watcher_t {
    int events;
    int quit;
    void (*launcher_died)(void);
    wsag_thread_t thread;

    pthread_mutex_t watching;
    apr_pool_t *pool;    /* of the table alone, since any thread may grow it */
    apr_hash_t *watches; /* id to watch_t */

    pthread_mutex_t reporting;
    wsag_job_ended_fn *ended;
    void *listener;
};

static void forget(wsag_watcher_t *watcher, watch_t *watch)
{
    pthread_mutex_lock(&watcher->watching);
    apr_hash_set(watcher->watches, watch->id, APR_HASH_KEY_STRING, NULL);
    pthread_mutex_unlock(&watcher->watching);
    epoll_ctl(watcher->events, EPOLL_CTL_DEL, watch->descriptor, NULL);
    close(watch->descriptor);
}

static void *report_ends(void *object)
{
    wsag_watcher_t *watcher = object;
    struct epoll_event event;
    while (TEMP_FAILURE_RETRY(epoll_wait(watcher->events, &event, 1, -1)) == 1 && event.data.ptr) {
        watch_t *watch = event.data.ptr;
        forget(watcher, watch);
        pthread_mutex_lock(&watcher->reporting);
        if (!*watch->id)
            watcher->launcher_died();
        else if (watcher->ended)
            watcher->ended(watcher->listener, watch->id);
        pthread_mutex_unlock(&watcher->reporting);
        free(watch);
    }
    return NULL;
}

static void stop(void *object)
{
    wsag_watcher_t *watcher = object;
    if (watcher->thread.started) {
        eventfd_write(watcher->quit, 1);
        wsag_thread_join(&watcher->thread);
    }
    for (apr_hash_index_t *at = apr_hash_first(NULL, watcher->watches); at;
         at = apr_hash_next(at)) {
        watch_t *watch = apr_hash_this_val(at);
        close(watch->descriptor);
        free(watch);
    }
    close(watcher->quit);
    close(watcher->events);
    apr_pool_destroy(watcher->pool);
}

static bool await(const wsag_watcher_t *watcher, int descriptor, watch_t *watch)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = watch};
    return descriptor >= 0 && epoll_ctl(watcher->events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

/* Takes the descriptor. */
static wsag_error_t *remember(wsag_watcher_t *watcher, const char *id, int descriptor)
{
    size_t size = strlen(id) + 1;
    watch_t *watch = malloc(sizeof *watch + size);
    if (!watch)
        abort();
    watch->descriptor = descriptor;
    memcpy(watch->id, id, size);
    if (await(watcher, descriptor, watch)) {
        apr_hash_set(watcher->watches, watch->id, APR_HASH_KEY_STRING, watch);
        return NULL; // NOLINT(clang-analyzer-unix.Malloc): the table holds it
    }
    wsag_error_t *err =
        wsag_error_system(errno, "cannot watch %s%s", *id ? "job " : "the launcher", id);
    close(descriptor);
    free(watch);
    return err;
}

wsag_error_t *wsag_watcher_thread(wsag_thread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    wsag_error_t *err = wsag_thread_start(thread, run, argument, "watching jobs");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return err;
}

wsag_error_t *wsag_watcher_start(wsag_watcher_t **result, pid_t launcher, void (*died)(void),
                                 apr_pool_t *pool)
{
    wsag_watcher_t *watcher = *result = WSAG_NEW(pool, wsag_watcher_t);
    *watcher = (wsag_watcher_t){.events = epoll_create1(EPOLL_CLOEXEC),
                                .quit = eventfd(0, EFD_CLOEXEC),
                                .launcher_died = died,
                                .watching = PTHREAD_MUTEX_INITIALIZER,
                                .pool = wsag_pool_create(NULL),
                                .reporting = PTHREAD_MUTEX_INITIALIZER};
    watcher->watches = apr_hash_make(watcher->pool);
    wsag_pool_own(pool, watcher, stop);
    if (!await(watcher, watcher->quit, NULL))
        return wsag_error_system(errno, "cannot watch jobs");
    if (died)
        WSAG_TRY(remember(watcher, "", (int)syscall(SYS_pidfd_open, launcher, 0)));
    return wsag_watcher_thread(&watcher->thread, report_ends, watcher);
}

void wsag_watcher_listen(wsag_watcher_t *watcher, wsag_job_ended_fn *ended, void *listener)
{
    pthread_mutex_lock(&watcher->reporting);
    watcher->ended = ended;
    watcher->listener = listener;
    pthread_mutex_unlock(&watcher->reporting);
}

static wsag_error_t *add(wsag_watcher_t *watcher, wsag_job_record_t *record)
{
    int descriptor;
    WSAG_TRY(wsag_record_find_supervisor(&descriptor, record));
    return remember(watcher, record->id, descriptor >= 0 ? descriptor : eventfd(1, EFD_CLOEXEC));
}

wsag_error_t *wsag_watcher_add(wsag_watcher_t *watcher, wsag_job_record_t *record)
{
    pthread_mutex_lock(&watcher->watching);
    bool watched = apr_hash_get(watcher->watches, record->id, APR_HASH_KEY_STRING);
    wsag_error_t *err = watched ? NULL : add(watcher, record);
    pthread_mutex_unlock(&watcher->watching);
    return err;
}
