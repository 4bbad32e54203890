/* Jansson's values among pools and texts. Inline, so that only who uses it links Jansson. */
#ifndef WSAG_BASE_JSON_H
#define WSAG_BASE_JSON_H

#include <jansson.h>

#include "base/text.h"

static inline void wsag_json_release(void *value)
{
    json_decref(value);
}

/** Have `value`, which may be NULL, released with `pool`, and return it. */
static inline json_t *wsag_json_keep(json_t *value, apr_pool_t *pool)
{
    wsag_pool_own(pool, value, wsag_json_release);
    return value;
}

static inline int wsag_json_add_bytes(const char *bytes, size_t size, void *text)
{
    wsag_text_add_bytes(text, bytes, size);
    return 0;
}

/** Add `value` to `text`. The flags are json_dumps's. */
static inline void wsag_json_write(wsag_text_t *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, wsag_json_add_bytes, text, flags);
}

#endif
