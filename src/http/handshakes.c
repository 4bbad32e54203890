#include "http/handshakes.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/steady.h"
#include "base/thread.h"

enum {
    EVENTS_AT_ONCE = 64,
    SWEEP_MILLISECONDS = 1000
};

struct wsag_handshakes_t {
    apr_interval_time_t timeout;
    int poller;
    int bell;
    wsag_thread_t thread;
    atomic_int suspended;

    pthread_mutex_t lock; /* over the rest */
    LIST_HEAD(, wsag_handshake_t) waiting;
    bool stopping;
};

static void resume(wsag_handshake_t *handshake)
{
    epoll_ctl(handshake->all->poller, EPOLL_CTL_DEL, handshake->socket, NULL);
    LIST_REMOVE(handshake, link);
    MHD_resume_connection(handshake->connection);
}

static void resume_overdue(wsag_handshakes_t *all, apr_time_t now)
{
    for (wsag_handshake_t *each = LIST_FIRST(&all->waiting), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if (each->deadline <= now)
            resume(each);
    }
}

static void *watch(void *argument)
{
    wsag_handshakes_t *all = argument;
    apr_time_t swept = 0;
    bool idle = true;
    for (bool stopping = false; !stopping;) {
        struct epoll_event events[EVENTS_AT_ONCE];
        int count = epoll_wait(all->poller, events, EVENTS_AT_ONCE, idle ? -1 : SWEEP_MILLISECONDS);
        apr_time_t now = wsag_steady_now();
        pthread_mutex_lock(&all->lock);
        stopping = all->stopping;
        for (int i = 0; i < count; i++) {
            if (events[i].data.ptr)
                resume(events[i].data.ptr);
            else
                eventfd_read(all->bell, &(eventfd_t){0});
        }
        if (stopping || now >= swept + apr_time_from_msec(SWEEP_MILLISECONDS))
            resume_overdue(all, swept = stopping ? WSAG_NEVER : now);
        idle = LIST_EMPTY(&all->waiting);
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

/* False if it may not wait. */
static bool suspend(wsag_handshake_t *handshake)
{
    wsag_handshakes_t *all = handshake->all;
    struct epoll_event readable = {EPOLLIN, {.ptr = handshake}};
    pthread_mutex_lock(&all->lock);
    bool waits = !all->stopping && wsag_steady_now() < handshake->deadline &&
                 !epoll_ctl(all->poller, EPOLL_CTL_ADD, handshake->socket, &readable);
    if (waits) {
        handshake->suspended = true;
        all->suspended++;
        if (LIST_EMPTY(&all->waiting))
            eventfd_write(all->bell, 1);
        LIST_INSERT_HEAD(&all->waiting, handshake, link);
        MHD_suspend_connection(handshake->connection);
    }
    pthread_mutex_unlock(&all->lock);
    return waits;
}

void wsag_handshake_note_return(wsag_handshake_t *handshake)
{
    if (handshake->suspended)
        handshake->all->suspended--;
    handshake->suspended = false;
}

static ssize_t receive(void *argument, void *bytes, size_t room)
{
    wsag_handshake_t *handshake = argument;
    wsag_handshake_note_return(handshake);
    ssize_t size = recv(handshake->socket, bytes, room, 0);
    if (size < 0 && errno == EAGAIN && handshake->deadline)
        errno = suspend(handshake) ? EAGAIN : ETIMEDOUT;
    return size;
}

static int note_finish(gnutls_session_t session, WSAG_UNUSED unsigned type,
                       WSAG_UNUSED unsigned when, unsigned incoming,
                       WSAG_UNUSED const gnutls_datum_t *message)
{
    if (incoming)
        ((wsag_handshake_t *)gnutls_transport_get_ptr(session))->deadline = 0;
    return 0;
}

void wsag_handshakes_enter(wsag_handshakes_t *all, wsag_handshake_t *handshake,
                           struct MHD_Connection *connection, gnutls_session_t session)
{
    *handshake = (wsag_handshake_t){.all = all,
                                    .connection = connection,
                                    .socket = gnutls_transport_get_int(session),
                                    .deadline = wsag_steady_now() + all->timeout};
    gnutls_transport_set_ptr2(session, handshake, gnutls_transport_get_ptr(session));
    gnutls_transport_set_pull_function(session, receive);
    gnutls_handshake_set_hook_function(session, GNUTLS_HANDSHAKE_FINISHED, GNUTLS_HOOK_POST,
                                       note_finish);
}

wsag_error_t *wsag_handshakes_start(wsag_handshakes_t **result, apr_interval_time_t timeout,
                                    apr_pool_t *pool)
{
    wsag_handshakes_t *all = *result = WSAG_NEW(pool, wsag_handshakes_t);
    *all = (wsag_handshakes_t){.timeout = timeout,
                               .poller = epoll_create1(EPOLL_CLOEXEC),
                               .bell = eventfd(0, EFD_CLOEXEC),
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    if (epoll_ctl(all->poller, EPOLL_CTL_ADD, all->bell, &(struct epoll_event){.events = EPOLLIN}))
        return wsag_error_system(errno, "cannot watch the TLS handshakes");
    return wsag_thread_start(&all->thread, watch, all, "the TLS handshakes");
}

void wsag_handshakes_stop(wsag_handshakes_t *all)
{
    pthread_mutex_lock(&all->lock);
    all->stopping = true;
    pthread_mutex_unlock(&all->lock);
    eventfd_write(all->bell, 1);
    wsag_thread_join(&all->thread);
    close(all->bell);
    close(all->poller);
    while (all->suspended)
        apr_sleep(WSAG_SECOND / 1000);
}
