#include "matching/name.h"

#include <stdlib.h>
#include <strings.h>

#include <apr_lib.h>

#include "base/letters.h"
#include "base/text.h"

#define SCHEME_SIZE (sizeof WSAG_NAME_SCHEME - 1)

/* Moves past one HOST[:PORT] and its slash. */
static bool add_host(wsag_text_t *name, const char **cursor)
{
    const char *host = *cursor;
    bool ipv6 = *host == '[';
    size_t size = ipv6 ? 1 + strspn(host + 1, "0123456789abcdef:.")
                       : strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789._-");
    if (!size || (ipv6 && host[size++] != ']'))
        return false;
    char *end = (char *)host + size;
    long port = *end == ':' && apr_isdigit(end[1]) ? strtol(end + 1, &end, 10) : 443;
    wsag_text_add_bytes(name, host, size);
    wsag_text_add(name, ":");
    wsag_text_add(name, apr_ltoa(name->pool, port));
    *cursor = end + (*end == '/');
    return port >= 1 && port <= 65535 && (!*end || *end == '/');
}

wsag_error_t *wsag_name_parse(const char **result, const char *text, apr_pool_t *pool)
{
    char *lower = wsag_lower(apr_pstrndup(pool, wsag_trim(text, pool), WSAG_NODE_NAME_ROOM));
    int room = strncmp(lower, WSAG_NAME_SCHEME, SCHEME_SIZE) == 0 ? WSAG_LONGEST_PATH
               : strncmp(lower, "https://", SCHEME_SIZE) == 0     ? 1
                                                                  : 0;
    wsag_text_t *name = wsag_text_make(strlen(lower) + 8, pool);
    bool valid = room && strlen(lower) < WSAG_NODE_NAME_ROOM;
    const char *at = valid ? lower + SCHEME_SIZE : "";
    do {
        wsag_text_add(name, name->size ? "/" : WSAG_NAME_SCHEME);
        valid = valid && room-- && add_host(name, &at);
    } while (valid && *at);
    *result = name->data;
    return valid && name->size < WSAG_NODE_NAME_ROOM
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID,
                             "'%s' is not a name like ocean://HOST:PORT or "
                             "ocean://GATEWAY:PORT/HOST:PORT, of at most %d hosts and %d bytes",
                             wsag_printable(text, 100, pool), WSAG_LONGEST_PATH,
                             WSAG_NODE_NAME_ROOM - 1);
}

bool wsag_name_is_canonical(const char *text, apr_pool_t *scratch_pool)
{
    const char *name;
    wsag_error_t *err = wsag_name_parse(&name, text, scratch_pool);
    bool canonical = !err && wsag_same(name, text);
    wsag_error_clear(err);
    return canonical;
}

bool wsag_name_within(const char *name, const char *outer)
{
    size_t size = strlen(outer);
    return strncmp(name, outer, size) == 0 && (!name[size] || name[size] == '/');
}

const char *wsag_name_host(const char *name)
{
    return strrchr(name, '/') + 1;
}

/* The name of the node in front of `name`; NULL for a public one. */
static const char *gateway_of(const char *name, apr_pool_t *pool)
{
    size_t size = (size_t)(wsag_name_host(name) - name);
    return size == SCHEME_SIZE ? NULL : apr_pstrmemdup(pool, name, size - 1);
}

const char *wsag_name_next_host(const char *here, const char *to, apr_pool_t *pool)
{
    const char *gateway = gateway_of(here, pool);
    const char *rest = wsag_name_within(to, here) ? to + strlen(here) + 1
                       : gateway                  ? wsag_name_host(gateway)
                                                  : to + SCHEME_SIZE;
    return apr_pstrmemdup(pool, rest, strcspn(rest, "/"));
}
