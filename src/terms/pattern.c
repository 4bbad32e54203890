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

/* Each may let a part be skipped, and libxml2's time grows with the cube of those in a row. */
static int count_choices(const char *text)
{
    int count = 0;
    for (; *text; text += *text == '\\' && text[1] ? 2 : 1)
        count += strchr("?*{(", *text) != NULL;
    return count;
}

wsag_error_t *wsag_pattern_compile(xmlRegexp **pattern, const char *text, apr_pool_t *pool)
{
    if (count_choices(text) > WSAG_PATTERN_MAX_CHOICES)
        return wsag_errorf(WSAG_ERR_LIMIT, "a pattern has at most %d of the signs ?, *, { and (",
                           WSAG_PATTERN_MAX_CHOICES);
    xmlSetStructuredErrorFunc(NULL, ignore_error); /* for this thread */
    *pattern = has_only_xml_characters(text) ? xmlRegexpCompile(BAD_CAST text) : NULL;
    wsag_pool_own(pool, *pattern, free_pattern);
    return NULL;
}
