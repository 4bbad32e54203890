#include "web/links.h"

#include <pthread.h>

#include "agreement/links.h"
#include "auth/users.h"
#include "base/letters.h"
#include "soap/call.h"
#include "web/api.h"

enum {
    LARGEST_PIECE = 1024 * 1024,
    MOST_DOWNLOADS = 256, /* each holds a piece in memory */
    MOST_FOR_OWNER = 32,  /* so that one link cannot take them all */
};

typedef struct download_t {
    wsag_call_t call;
    const char *range;
    const char *if_range;
    wsag_file_request_t file;
    wsag_file_facts_t facts;
    const char *tag;
    char *buffer;
    apr_pool_t *piece_pool;
    int64_t *place;
} download_t;

static pthread_mutex_t places_lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t places[MOST_DOWNLOADS]; /* the key of the file's owner; or 0 */

bool wsag_links_serve(const wsag_request_t *request)
{
    return wsag_starts_with(request->path, WSAG_LINKS) &&
           (wsag_same(request->method, "GET") || wsag_same(request->method, "HEAD"));
}

static wsag_error_t *admit(wsag_call_t *call)
{
    download_t *download = (download_t *)call;
    wsag_db_t *db;
    WSAG_TRY(wsag_request_refusal(call->request));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_link_read(&download->file, call->core, db, call->path, call->pool));
    WSAG_TRY(wsag_call_let_in(call, download->file.user, false));
    call->user = download->file.user;
    return NULL;
}

/* Only "bytes=N-" is heeded, which is how a download is resumed. */
static int64_t first_byte(const download_t *download)
{
    static const char unit[] = "bytes=";
    const char *range = download->range;
    if (!range || !wsag_starts_with(range, unit) ||
        (download->if_range && !wsag_same(download->if_range, download->tag)))
        return 0;
    char *end;
    int64_t first = apr_strtoi64(range + strlen(unit), &end, 10);
    return wsag_same(end, "-") && first > 0 && first < download->facts.size ? first : 0;
}

static void leave(void *download)
{
    pthread_mutex_lock(&places_lock);
    *((download_t *)download)->place = 0;
    pthread_mutex_unlock(&places_lock);
}

static wsag_error_t *take_place(download_t *download)
{
    int64_t owner = download->file.user->key, *vacant = NULL;
    int taken = 0;
    pthread_mutex_lock(&places_lock);
    for (int64_t *place = places; place < places + MOST_DOWNLOADS; place++) {
        taken += *place == owner;
        vacant = *place ? vacant : place;
    }
    if (vacant && taken < MOST_FOR_OWNER) {
        *vacant = owner;
        download->place = vacant;
    }
    pthread_mutex_unlock(&places_lock);
    if (!download->place)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE,
                           "the site serves %d files at once, and %d of one user's; try again",
                           MOST_DOWNLOADS, MOST_FOR_OWNER);
    wsag_pool_own(download->call.pool, download, leave);
    return NULL;
}

static wsag_error_t *open_file(download_t *download)
{
    wsag_call_t *call = &download->call;
    wsag_db_t *db;
    WSAG_TRY(take_place(download));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_stat_file(&download->facts, call->core, db, &download->file, call->pool));
    download->tag = apr_psprintf(call->pool, "\"%" APR_INT64_T_FMT "-%" APR_INT64_T_FMT "\"",
                                 download->facts.size, download->facts.changed);
    download->file.offset = first_byte(download);
    return NULL;
}

static void dispatch(wsag_call_t *call)
{
    call->err = open_file((download_t *)call);
}

/* The last piece is held back if the file has changed, so that nobody takes a mixture for whole. */
static wsag_error_t *read_piece(size_t *size, download_t *download, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_core_t *core = download->call.core;
    wsag_file_facts_t facts = download->facts;
    wsag_file_request_t link;
    /* A slow reader must not keep it going past its end or its owner's. */
    WSAG_TRY(wsag_link_read(&link, core, db, download->call.path, pool));
    WSAG_TRY(wsag_check_standing(link.user, false, core->clock(), pool));
    WSAG_TRY(wsag_core_get_file(download->buffer, size, core, db, &download->file, pool));
    download->file.offset += (int64_t)*size;
    if (download->file.offset == facts.size)
        WSAG_TRY(wsag_core_stat_file(&facts, core, db, &download->file, pool));
    if (facts.size != download->facts.size || facts.changed != download->facts.changed)
        *size = 0;
    return NULL;
}

static void refill(void *argument)
{
    download_t *download = argument;
    wsag_call_t *call = &download->call;
    size_t size = (size_t)WSAG_MIN(download->facts.size - download->file.offset, LARGEST_PIECE);
    if (!download->buffer)
        download->buffer = apr_palloc(call->pool, size);
    wsag_db_t *db;
    wsag_error_t *err = wsag_store_begin_reading(&db, call->core->store);
    if (!err) {
        err = read_piece(&size, download, db, download->piece_pool);
        wsag_store_end_reading(call->core->store, db);
    }
    call->request->reply = download->buffer;
    call->request->reply_size = err ? 0 : size;
    wsag_error_clear(err);
    wsag_request_resume(call->request);
}

static void begin_refill(wsag_request_t *request)
{
    download_t *download = request->state;
    apr_pool_clear(download->piece_pool);
    wsag_workers_run(download->call.front->workers, refill, download, download->piece_pool);
}

static void reply(wsag_call_t *call)
{
    const download_t *download = (download_t *)call;
    wsag_request_t *request = call->request;
    int64_t first = download->file.offset, size = download->facts.size;
    wsag_request_set_header(request, "Cache-Control", "no-store");
    wsag_request_set_header(request, "X-Content-Type-Options", "nosniff");
    if (call->err) {
        request->status =
            call->err->code == WSAG_ERR_UNAUTHENTICATED ? 403 : wsag_api_status(call->err->code);
        request->content_type = "text/plain; charset=utf-8";
        request->reply = apr_pstrcat(call->pool, call->err->message, "\n", NULL);
        request->reply_size = strlen(request->reply);
        return;
    }
    request->status = first ? 206 : 200;
    request->content_type = "application/octet-stream";
    wsag_request_set_header(request, "Content-Disposition", "attachment");
    wsag_request_set_header(request, "ETag", download->tag);
    if (first)
        wsag_request_set_header(request, "Content-Range",
                                apr_psprintf(call->pool,
                                             "bytes %" APR_INT64_T_FMT "-%" APR_INT64_T_FMT
                                             "/%" APR_INT64_T_FMT,
                                             first, size - 1, size));
    request->stream_size = size - first;
    request->refill = begin_refill;
}

void wsag_links_handle(wsag_front_t *front, wsag_request_t *request)
{
    static const wsag_protocol_t link = {.admit = admit, .dispatch = dispatch, .reply = reply};
    static const wsag_operation_t get = {.name = "GET " WSAG_LINKS, .flags = WSAG_MAY_BLOCK};
    download_t *download = WSAG_NEW(request->pool, download_t);
    wsag_call_open(&download->call, front, request);
    download->call.operation = &get;
    download->piece_pool = wsag_pool_create(request->pool);
    download->range = wsag_request_header(request, "Range");
    download->if_range = wsag_request_header(request, "If-Range");
    wsag_call_start(&download->call, &link);
}
