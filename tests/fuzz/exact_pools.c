/* A pool cuts its pieces from large blocks and keeps those for later, so AddressSanitizer sees no
 * overrun and no use after the pool is cleared. These functions stand in for APR's, in calls from
 * APR itself too, and give each piece a block of its own. */
#include <dlfcn.h>
#include <stdlib.h>

#include "base/base.h"

#ifdef __SANITIZE_ADDRESS__

#include <sanitizer/lsan_interface.h>

#define KEY "pieces"

typedef struct piece_t {
    struct piece_t *older;
    void *memory;
} piece_t;

/* While the list of a pool's pieces grows, its memory comes from the pool itself. */
static _Thread_local bool is_listing;

static apr_status_t free_pieces(void *head)
{
    for (const piece_t *piece = ((piece_t *)head)->older; piece; piece = piece->older)
        free(piece->memory);
    return APR_SUCCESS;
}

/* The cleanup comes before the pool's first piece, so it runs after all that could use one. */
static void *keep(void *memory, apr_pool_t *pool)
{
    piece_t *head;
    is_listing = true;
    apr_pool_userdata_get((void **)&head, KEY, pool);
    if (!head) {
        head = WSAG_NEW(pool, piece_t);
        apr_pool_userdata_setn(head, KEY, free_pieces, pool);
    }
    head->older = apr_pmemdup(pool, &(piece_t){head->older, memory}, sizeof(piece_t));
    is_listing = false;
    __lsan_ignore_object(memory); /* the search for leaks does not look into APR's blocks */
    return memory;
}

void *apr_palloc(apr_pool_t *pool, apr_size_t size)
{
    static __typeof__(apr_palloc) *_Atomic original;
    if (!original)
        original = (__typeof__(apr_palloc) *)dlsym(RTLD_NEXT, "apr_palloc");
    return is_listing ? original(pool, size) : keep(malloc(size), pool);
}

char *apr_psprintf(apr_pool_t *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = apr_pvsprintf(pool, format, arguments);
    va_end(arguments);
    return apr_pstrdup(pool, text);
}

#endif
