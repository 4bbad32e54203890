/* Jansson's values in pools; inputs.c has these. */
#ifndef WSAG_WEB_JSON_H
#define WSAG_WEB_JSON_H

#include "base/json.h"
#include "base/text.h"
#include "replies/fields.h"

/** It lives as long as `pool`. */
wsag_error_t *wsag_json_parse(json_t **value, const wsag_text_t *text, apr_pool_t *pool);

/** A string, a number or a boolean as text; NULL for anything else. */
const char *wsag_json_text(const json_t *value, apr_pool_t *pool);

#endif
