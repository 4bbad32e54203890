#include "terms/pattern.h"

#include <libxml/chvalid.h>
#include <libxml/xmlerror.h>

static void ignore_error(WSAG_UNUSED void *context, WSAG_UNUSED xmlError *error)
{
}

static void free_pattern(void *pattern)
{
    xmlRegFreeRegexp(pattern);
}

/* At anything else in a character class, libxml2 allocates for ever. */
static bool has_only_xml_characters(const char *text)
{
    for (int size; *text; text += size) {
        size = (int)strnlen(text, 4);
        int character = xmlGetUTF8Char(BAD_CAST text, &size);
        if (!xmlIsCharQ(character))
            return false;
    }
    return true;
}

xmlRegexp *wsag_pattern_compile(const char *text, apr_pool_t *pool)
{
    if (!has_only_xml_characters(text))
        return NULL;
    xmlSetStructuredErrorFunc(NULL, ignore_error); /* for this thread */
    xmlRegexp *pattern = xmlRegexpCompile(BAD_CAST text);
    wsag_pool_own(pool, pattern, free_pattern);
    return pattern;
}
