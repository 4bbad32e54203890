#include "store/format.h"

#include "base/embedded.h"
#include "base/letters.h"
#include "base/text.h"

extern const wsag_embedded_t wsag_store_formats[];

#define SECTION "\n-- In "

const char *wsag_respell(const char *sql, const wsag_spelling_t *spellings, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(strlen(sql), pool);
    while (*sql) {
        const wsag_spelling_t *spelling = spellings;
        while (spelling->ours &&
               (*sql != *spelling->ours || !wsag_starts_with(sql, spelling->ours)))
            spelling++;
        if (spelling->ours) {
            wsag_text_add(text, spelling->theirs);
            sql += strlen(spelling->ours);
        } else {
            wsag_text_add_bytes(text, sql++, 1);
        }
    }
    return text->data;
}

wsag_error_t *wsag_format_check(int version, wsag_access_t access)
{
    int latest = 0;
    while (wsag_store_formats[latest].name)
        latest++;
    if (version < (access == WSAG_ACCESS_CREATE ? 0 : 1))
        return wsag_errorf(WSAG_ERR_INVALID, "it is not a wsag store");
    if (version > latest)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "it has format %d, and this release reads up to %d; use a newer wsagd",
                           version, latest);
    return NULL;
}

const char *wsag_format_script(int version, const char *database, apr_pool_t *pool)
{
    if (!wsag_store_formats[version].name)
        return NULL;
    const char *own = apr_pstrcat(pool, SECTION, database, ":", NULL);
    wsag_text_t *script = wsag_text_make(wsag_store_formats[version].size, pool);
    for (const char *part = wsag_store_formats[version].data, *end; *part; part = end) {
        end = strstr(part + 1, SECTION);
        end = end ? end : part + strlen(part);
        if (!script->size || wsag_starts_with(part, own) || wsag_starts_with(part, SECTION "both:"))
            wsag_text_add_bytes(script, part, (size_t)(end - part));
    }
    return script->data;
}
