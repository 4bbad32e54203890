#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"

enum {
    LONGEST_VALUE = 2000
};

const char *const wsag_level_names[] = {"debug", "info", "warning", "error", NULL};

static _Atomic wsag_level_t lowest = WSAG_INFO;

void wsag_log_from(wsag_level_t level)
{
    lowest = level;
}

bool wsag_logs(wsag_level_t level)
{
    return level >= lowest;
}

/* Users put credentials in the addresses of their receivers and files. */
static const char *without_url_secrets(const char *value, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(strlen(value), pool);
    for (const char *rest; (rest = strstr(value, "://"));) {
        rest += strlen("://");
        wsag_text_add_bytes(text, value, (size_t)(rest - value));
        const char *end = rest + strcspn(rest, " \n");
        const char *query = memchr(rest, '?', (size_t)(end - rest)), *bare = query ? query : end;
        const char *at = memrchr(rest, '@', (size_t)(bare - rest)), *host = at ? at : rest;
        wsag_text_addf(text, "%s%.*s%s", at ? "..." : "", (int)(bare - host), host,
                       query ? "?..." : "");
        value = end;
    }
    wsag_text_add(text, value);
    return text->data;
}

void wsag_text_add_field(wsag_text_t *text, const char *key, const char *value)
{
    value = wsag_printable(without_url_secrets(value, text->pool), LONGEST_VALUE, text->pool);
    const char *quote = !*value || strpbrk(value, " \"=\\") ? "\"" : "";
    wsag_text_addf(text, " %s=%s", key, quote);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            wsag_text_add(text, "\\");
        wsag_text_add_bytes(text, value, 1);
    }
    wsag_text_add(text, quote);
}

/* A full disk may take part of a line, and the next must not run on from it. */
static void write_line(const wsag_text_t *line)
{
    static bool torn;
    flockfile(stderr);
    torn = torn && fwrite("\n", 1, 1, stderr) != 1;
    if (!torn) {
        size_t written = fwrite(line->data, 1, line->size, stderr);
        torn = written && written < line->size;
    }
    funlockfile(stderr);
}

void wsag_log_fields(wsag_level_t level, const char *message, ...)
{
    if (!wsag_logs(level))
        return;
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_text_t *line = wsag_text_make(200, pool);
    wsag_text_addf(line, "time=%s level=%s", wsag_time_format(apr_time_now(), pool),
                   wsag_level_names[level]);
    wsag_text_add_field(line, "message", message);
    va_list fields;
    va_start(fields, message);
    for (const char *key; (key = va_arg(fields, const char *));) {
        const char *value = va_arg(fields, const char *);
        if (value)
            wsag_text_add_field(line, key, value);
    }
    va_end(fields);
    wsag_text_add(line, "\n");
    write_line(line);
    apr_pool_destroy(pool);
}

void wsag_log_at(wsag_level_t level, const char *format, ...)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    va_list arguments;
    va_start(arguments, format);
    wsag_log_fields(level, apr_pvsprintf(pool, format, arguments), NULL);
    va_end(arguments);
    apr_pool_destroy(pool);
}

void wsag_log_error(wsag_error_t *err)
{
    if (err)
        wsag_log_fields(WSAG_ERROR, err->message, "code", wsag_code_name(err->code), NULL);
    wsag_error_clear(err);
}
