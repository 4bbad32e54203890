#include "base/spaces.h"

#include "base/letters.h"

const char *wsag_with_plain_spaces(const char *text, apr_pool_t *pool)
{
    static const char *const spaces[] = {"\u00A0", "\u2007", "\u202F"};
    char *plain = apr_pstrdup(pool, text), *to = plain;
    while (*text) {
        size_t size = 0;
        for (size_t i = 0; i < WSAG_COUNT(spaces) && !size; i++)
            size = wsag_starts_with(text, spaces[i]) ? strlen(spaces[i]) : 0;
        *to++ = (char)(size ? ' ' : *text);
        text += size ? size : 1;
    }
    *to = '\0';
    return plain;
}
