/* The regular expressions of XML Schema, which libxml2 runs. */
#ifndef WSAG_TERMS_PATTERN_H
#define WSAG_TERMS_PATTERN_H

#include <libxml/tree.h>
#include <libxml/xmlregexp.h>

#include "base/base.h"

enum {
    WSAG_PATTERN_MAX_CHOICES = 200
};

/** *pattern lives as long as `pool`, and is NULL if `text` is no pattern. Fails with
 * WSAG_ERR_LIMIT for one that would take too long to compile. */
wsag_error_t *wsag_pattern_compile(xmlRegexp **pattern, const char *text, apr_pool_t *pool);

#endif
