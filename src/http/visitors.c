#include "http/visitors.h"

#include <stdatomic.h>
#include <strings.h>

#include "base/log.h"
#include "base/random.h"
#include "base/steady.h"

enum {
    SLOT_BITS = 15 /* two addresses share a count by a chance of one in 32,768 */
};

struct wsag_visitors_t {
    uint64_t factors[2];
    _Atomic apr_time_t quiet_until;
    atomic_int counts[1 << SLOT_BITS];
};

wsag_visitors_t *wsag_visitors_create(apr_pool_t *pool)
{
    wsag_visitors_t *visitors = WSAG_NEW(pool, wsag_visitors_t);
    for (size_t i = 0; i < WSAG_COUNT(visitors->factors); i++)
        visitors->factors[i] = (uint64_t)wsag_random_number() << 1 | 1;
    return visitors;
}

/* Multiply and shift, by secret factors, so that nobody can pick whose count to share. */
static atomic_int *count_of(wsag_visitors_t *visitors, struct in6_addr ip)
{
    uint64_t halves[2];
    ip = wsag_ip_holder(ip);
    memcpy(halves, &ip, sizeof halves);
    uint64_t hash = halves[0] * visitors->factors[0] + halves[1] * visitors->factors[1];
    return &visitors->counts[hash >> (64 - SLOT_BITS)];
}

bool wsag_visitors_admit(wsag_visitors_t *visitors, const struct sockaddr *peer,
                         const wsag_config_t *config)
{
    struct in6_addr ip = wsag_ip_of(peer);
    int64_t most = config->connections_per_address;
    if (!most || *count_of(visitors, ip) < most || wsag_networks_hold(config->proxies, &ip))
        return true;
    if (wsag_steady_now() >= visitors->quiet_until) {
        visitors->quiet_until = wsag_steady_now() + WSAG_MINUTE;
        apr_pool_t *pool = wsag_pool_create(NULL);
        wsag_warn("%s has %d connections, and is refused more", wsag_ip_format(&ip, pool),
                  (int)most);
        apr_pool_destroy(pool);
    }
    return false;
}

static struct in6_addr peer_of(struct MHD_Connection *connection)
{
    return wsag_ip_of(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
}

void *wsag_visitors_enter(wsag_visitors_t *visitors, struct MHD_Connection *connection)
{
    atomic_int *count = count_of(visitors, peer_of(connection));
    ++*count;
    return count;
}

void wsag_visitors_leave(void *ticket)
{
    --*(atomic_int *)ticket;
}

static enum MHD_Result add_hops(void *context, WSAG_UNUSED enum MHD_ValueKind kind,
                                const char *name, const char *value)
{
    apr_array_header_t *hops = context;
    if (strcasecmp(name, "X-Forwarded-For") == 0) {
        for (char *rest = apr_pstrdup(hops->pool, value); rest;)
            APR_ARRAY_PUSH(hops, const char *) = wsag_trim(strsep(&rest, ","), hops->pool);
    }
    return MHD_YES;
}

struct in6_addr wsag_visitor_behind(struct MHD_Connection *connection, const wsag_config_t *config,
                                    apr_pool_t *scratch_pool)
{
    struct in6_addr ip = peer_of(connection), before;
    if (!wsag_networks_hold(config->proxies, &ip))
        return ip;
    apr_array_header_t *hops = apr_array_make(scratch_pool, 2, sizeof(const char *));
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_hops, hops);
    for (const char **hop; wsag_networks_hold(config->proxies, &ip) &&
                           (hop = apr_array_pop(hops)) && wsag_ip_parse(&before, *hop);)
        ip = before;
    return ip;
}
