/* Comparing and folding ASCII text, whatever the locale. Needs the C library alone. */
#ifndef WSAG_BASE_LETTERS_H
#define WSAG_BASE_LETTERS_H

#include <stdbool.h>
#include <string.h>

static inline bool wsag_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/** Change `text`, which may be NULL, to lower case, and return it. */
static inline char *wsag_lower(char *text)
{
    for (char *c = text; c && *c; c++) {
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    }
    return text;
}

#endif
