/* The regular expressions of XML Schema, which libxml2 runs. */
#ifndef WSAG_TERMS_PATTERN_H
#define WSAG_TERMS_PATTERN_H

#include <libxml/tree.h>
#include <libxml/xmlregexp.h>

#include "base/base.h"

/** It lives as long as `pool`. NULL if `text` is no pattern. */
xmlRegexp *wsag_pattern_compile(const char *text, apr_pool_t *pool);

#endif
