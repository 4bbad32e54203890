#include "agreement/watch.h"

#include "agreement/case.h"
#include "agreement/scheduler.h"

enum {
    BUCKETS = 1024
};

struct wsag_watches_t {
    pthread_mutex_t lock;
    wsag_watch_t *buckets[BUCKETS];
    apr_time_t first_expiry;
    apr_time_t closed_before; /* to watches that would end earlier */
};

wsag_watches_t *wsag_watches_create(apr_pool_t *pool)
{
    wsag_watches_t *watches = WSAG_NEW(pool, wsag_watches_t);
    pthread_mutex_init(&watches->lock, NULL);
    watches->first_expiry = WSAG_NEVER;
    return watches;
}

static wsag_error_t *closed(void)
{
    return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the site is shutting down");
}

void wsag_watches_add(wsag_core_t *core, wsag_watch_t *watch)
{
    wsag_watches_t *watches = core->watches;
    apr_time_t until = watch->until;
    pthread_mutex_lock(&watches->lock);
    if (until < watches->closed_before) {
        watch->done(watch->waiter, closed());
    } else {
        watch->next = watches->buckets[watch->key % BUCKETS];
        watches->buckets[watch->key % BUCKETS] = watch;
        watches->first_expiry = WSAG_MIN(watches->first_expiry, until);
    }
    pthread_mutex_unlock(&watches->lock);
    wsag_scheduler_wake(core->scheduler, until);
}

/* Its waiter may free it at once. */
static void release(wsag_watch_t **link, wsag_error_t *err)
{
    const wsag_watch_t *watch = *link;
    *link = watch->next;
    watch->done(watch->waiter, err);
}

void wsag_watches_tell(wsag_watches_t *watches, int64_t key, int64_t revision, const char *refusal,
                       wsag_code_t code)
{
    pthread_mutex_lock(&watches->lock);
    for (wsag_watch_t **link = &watches->buckets[key % BUCKETS]; *link;) {
        if ((*link)->key == key && (*link)->revision < revision)
            release(link,
                    refusal ? wsag_errorf(code ? code : WSAG_ERR_REFUSED, "%s", refusal) : NULL);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&watches->lock);
}

void wsag_watches_doubt(wsag_watches_t *watches)
{
    pthread_mutex_lock(&watches->lock);
    for (wsag_watch_t **link = watches->buckets; link < watches->buckets + BUCKETS; link++) {
        while (*link)
            release(link, (*link)->until == WSAG_NEVER
                              ? wsag_errorf(WSAG_ERR_UNAVAILABLE,
                                            "the store was out of reach while the offer was being "
                                            "decided; send it again with the same AgreementId")
                              : NULL);
    }
    pthread_mutex_unlock(&watches->lock);
}

static void sweep(wsag_watches_t *watches, apr_time_t now)
{
    watches->first_expiry = WSAG_NEVER;
    for (int i = 0; i < BUCKETS; i++) {
        for (wsag_watch_t **link = &watches->buckets[i]; *link;) {
            bool is_closed = (*link)->until < watches->closed_before;
            if (is_closed || (*link)->until <= now) {
                release(link, is_closed ? closed() : NULL);
            } else {
                watches->first_expiry = WSAG_MIN(watches->first_expiry, (*link)->until);
                link = &(*link)->next;
            }
        }
    }
}

apr_time_t wsag_watches_expire(wsag_watches_t *watches, apr_time_t now)
{
    pthread_mutex_lock(&watches->lock);
    if (watches->first_expiry <= now)
        sweep(watches, now);
    apr_time_t next = watches->first_expiry;
    pthread_mutex_unlock(&watches->lock);
    return next;
}

void wsag_watches_close(wsag_watches_t *watches, apr_time_t last)
{
    pthread_mutex_lock(&watches->lock);
    watches->closed_before = last + 1;
    sweep(watches, 0);
    pthread_mutex_unlock(&watches->lock);
}

typedef struct request_t {
    wsag_watch_t watch;
    wsag_core_t *core;
    wsag_changed_fn *has_changed;
    bool changed;
} request_t;

static wsag_error_t *compare(wsag_step_t *step, void *argument)
{
    request_t *request = argument;
    return request->has_changed(&request->changed, step, &request->watch);
}

static void begin_watching(void *waiter, wsag_error_t *err)
{
    request_t *request = waiter;
    if (err || request->changed)
        request->watch.done(request->watch.waiter, err);
    else
        wsag_watches_add(request->core, &request->watch);
}

void wsag_watches_begin(wsag_core_t *core, wsag_watch_t watch, wsag_changed_fn *has_changed,
                        apr_pool_t *pool)
{
    request_t *request = WSAG_NEW(pool, request_t);
    *request = (request_t){watch, core, has_changed, false};
    wsag_step_submit(core, WSAG_SITE, compare, request, begin_watching, request, pool);
}

static wsag_error_t *agreement_has_changed(bool *changed, wsag_step_t *step,
                                           const wsag_watch_t *watch)
{
    wsag_case_t *item;
    WSAG_TRY(wsag_case_load(&item, step, watch->key));
    *changed = item->agreement.revision != watch->revision;
    return NULL;
}

void wsag_core_watch(wsag_core_t *core, const wsag_agreement_t *found, apr_time_t until,
                     wsag_done_fn *done, void *waiter, apr_pool_t *pool)
{
    wsag_watch_t watch = {found->key, until, done, waiter, found->revision, NULL};
    wsag_watches_begin(core, watch, agreement_has_changed, pool);
}
