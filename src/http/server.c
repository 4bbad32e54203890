#include "http/server.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "base/steady.h"
#include "http/handshakes.h"
#include "http/visitors.h"

#define STOP_POLL (WSAG_SECOND / 100)
#define SLOW_CLIENTS (2 * WSAG_SECOND) /* how long a stop waits for them to send, and to read */

enum {
    SMALL_BODY = 16 * 1024,               /* always has room */
    ALL_LARGE_BODIES = 256 * 1024 * 1024, /* on their way in, together */
    LARGEST_DISCARDED = 16 * 1024 * 1024, /* read to its end, so that the client sees the fault */
    CONNECTION_MEMORY = 32 * 1024,        /* bounds the headers */
    STREAM_BLOCK = 64 * 1024,
    BACKLOG = 4096
};

struct wsag_server_t {
    wsag_server_options_t options;
    struct MHD_Daemon *daemon;
    const wsag_config_t *_Atomic config;
    const wsag_tls_t *_Atomic tls;
    wsag_visitors_t *visitors;
    wsag_handshakes_t *handshakes;
    atomic_bool closed;
    atomic_bool drained;
    atomic_int arriving;
    atomic_int in_hand;
    atomic_int replying;
    atomic_size_t large_bytes;
};

typedef struct exchange_t {
    wsag_request_t request;
    wsag_server_t *server;
    struct MHD_Connection *connection;
    size_t received;
    size_t large_bytes;
    bool arriving;
    bool in_hand;
    bool replying;
    bool refilled;
    void (*next)(void *argument);
    void *next_argument;
} exchange_t;

wsag_error_t *wsag_server_listen(int *listener, const wsag_config_t *config, apr_pool_t *pool)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *address;
    int status = getaddrinfo(config->listen, apr_ltoa(pool, config->port), &hints, &address);
    if (status)
        return wsag_errorf(WSAG_ERR_INVALID, "cannot listen on %s: %s", config->listen,
                           gai_strerror(status));
    *listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* Connections inherit TCP_NODELAY. Without it, a TLS handshake waits for a delayed ACK. */
    bool listening = *listener >= 0 &&
                     !setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
                     !setsockopt(*listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) &&
                     !bind(*listener, address->ai_addr, address->ai_addrlen) &&
                     !listen(*listener, BACKLOG);
    status = errno;
    freeaddrinfo(address);
    if (listening)
        return NULL;
    close(*listener);
    return wsag_error_system(status, "cannot listen on %s port %d", config->listen,
                             (int)config->port);
}

static struct MHD_Connection *connection_of(const wsag_request_t *request)
{
    return ((const exchange_t *)request)->connection;
}

const char *wsag_request_header(const wsag_request_t *request, const char *name)
{
    return MHD_lookup_connection_value(connection_of(request), MHD_HEADER_KIND, name);
}

bool wsag_request_has_argument(const wsag_request_t *request, const char *name)
{
    return MHD_lookup_connection_value_n(connection_of(request), MHD_GET_ARGUMENT_KIND, name,
                                         strlen(name), NULL, NULL) == MHD_YES;
}

const char *wsag_request_cookie(const wsag_request_t *request, const char *name)
{
    return MHD_lookup_connection_value(connection_of(request), MHD_COOKIE_KIND, name);
}

static enum MHD_Result add_argument(void *arguments, WSAG_UNUSED enum MHD_ValueKind kind,
                                    const char *name, const char *value)
{
    apr_table_add(arguments, name, value ? value : "");
    return MHD_YES;
}

const apr_table_t *wsag_request_arguments(const wsag_request_t *request)
{
    apr_table_t *arguments = apr_table_make(request->pool, 4);
    MHD_get_connection_values(connection_of(request), MHD_GET_ARGUMENT_KIND, add_argument,
                              arguments);
    return arguments;
}

void wsag_request_set_header(wsag_request_t *request, const char *name, const char *value)
{
    if (!request->reply_headers)
        request->reply_headers = apr_table_make(request->pool, 8);
    apr_table_setn(request->reply_headers, name, value);
}

wsag_error_t *wsag_request_refusal(const wsag_request_t *request)
{
    if (request->refused == WSAG_ERR_LIMIT)
        return wsag_errorf(WSAG_ERR_LIMIT, "the request is larger than the limit of %zu bytes",
                           ((const exchange_t *)request)->server->options.largest_body);
    return request->refused
               ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "the site is busy or shutting down; try again")
               : NULL;
}

static void add_chain(wsag_credentials_t *credentials, const wsag_request_t *request,
                      const gnutls_datum_t *certificates, unsigned count)
{
    credentials->grid = ((const exchange_t *)request)->server->options.grid;
    if (!credentials->grid)
        return;
    wsag_text_t *chain = wsag_text_make(4000, request->pool);
    for (unsigned i = 0; i < count; i++)
        wsag_text_add_bytes(chain, (const char *)certificates[i].data, certificates[i].size);
    credentials->chain = chain;
    credentials->holder = wsag_grid_recall(credentials->grid, chain, apr_time_now(), request->pool);
}

wsag_credentials_t wsag_request_credentials(const wsag_request_t *request)
{
    wsag_credentials_t credentials = {0};
    char *token = NULL;
    char *name = MHD_basic_auth_get_username_password(connection_of(request), &token);
    if (name && token) {
        credentials.name = apr_pstrdup(request->pool, name);
        credentials.token = apr_pstrdup(request->pool, token);
    }
    MHD_free(name);
    MHD_free(token);

    unsigned count = 0;
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection_of(request), MHD_CONNECTION_INFO_GNUTLS_SESSION);
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(info->tls_session, &count);
    if (chain && count && !credentials.token) {
        credentials.certificate = apr_pmemdup(request->pool, chain->data, chain->size);
        credentials.certificate_size = chain->size;
        add_chain(&credentials, request, chain, count);
    }
    return credentials;
}

void wsag_request_park(wsag_request_t *request, void (*next)(void *argument), void *argument)
{
    exchange_t *exchange = (exchange_t *)request;
    exchange->next = next;
    exchange->next_argument = argument;
}

void wsag_request_resume(wsag_request_t *request)
{
    MHD_resume_connection(connection_of(request));
}

static void note_arrival(exchange_t *exchange)
{
    if (exchange->arriving)
        exchange->server->arriving--;
    exchange->arriving = false;
}

static void put_down(exchange_t *exchange)
{
    if (exchange->in_hand)
        exchange->server->in_hand--;
    exchange->in_hand = false;
}

static int add_header(void *response, const char *name, const char *value)
{
    MHD_add_response_header(response, name, value);
    return true;
}

/* While it waits for a piece it is in hand, since the server cannot stop with one parked. */
static ssize_t read_stream(void *context, WSAG_UNUSED uint64_t position, char *bytes, size_t room)
{
    exchange_t *exchange = context;
    wsag_request_t *request = &exchange->request;
    size_t size = WSAG_MIN(room, request->reply_size);
    bool broken = exchange->refilled && !size;
    exchange->refilled = false;
    put_down(exchange);
    if (size) {
        memcpy(bytes, request->reply, size);
        request->reply += size;
        request->reply_size -= size;
        return (ssize_t)size;
    }
    exchange->in_hand = exchange->refilled = true;
    exchange->server->in_hand++;
    if (broken || exchange->server->drained)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    MHD_suspend_connection(exchange->connection);
    request->refill(request);
    return 0;
}

static enum MHD_Result send_reply(exchange_t *exchange)
{
    const wsag_request_t *request = &exchange->request;
    struct MHD_Response *response =
        request->refill
            ? MHD_create_response_from_callback((uint64_t)request->stream_size, STREAM_BLOCK,
                                                read_stream, exchange, NULL)
            : MHD_create_response_from_buffer(request->reply_size, (void *)request->reply,
                                              MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, request->content_type);
    if (request->reply_headers)
        apr_table_do(add_header, response, request->reply_headers, NULL);
    if (request->status == MHD_HTTP_UNAUTHORIZED &&
        !MHD_get_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE))
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Basic realm=\"wsag\"");
    if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED &&
        !MHD_get_response_header(response, MHD_HTTP_HEADER_ALLOW))
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD, POST");
    if (exchange->server->closed)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    if (exchange->server->closed && request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    enum MHD_Result queued = MHD_queue_response(exchange->connection, request->status, response);
    MHD_destroy_response(response);
    exchange->replying = true;
    exchange->server->replying++;
    put_down(exchange);
    return queued;
}

static enum MHD_Result handle(exchange_t *exchange)
{
    wsag_server_t *server = exchange->server;
    wsag_request_t *request = &exchange->request;
    if (!exchange->in_hand) {
        exchange->in_hand = true;
        server->in_hand++;
        if (server->drained)
            request->refused = WSAG_ERR_UNAVAILABLE;
        note_arrival(exchange);
    }
    exchange->next = NULL;
    if (!request->status)
        server->options.handler(server->options.front, request);
    if (!exchange->next)
        return send_reply(exchange);
    MHD_suspend_connection(exchange->connection);
    exchange->next(exchange->next_argument);
    return MHD_YES;
}

static enum MHD_Result begin(wsag_server_t *server, struct MHD_Connection *connection,
                             const char *path, const char *method, void **state)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    exchange_t *exchange = *state = WSAG_NEW(pool, exchange_t);
    *exchange = (exchange_t){.request = {pool, method, path}, server, connection};
    wsag_request_t *request = &exchange->request;
    exchange->arriving = true;
    server->arriving++;
    if (server->closed)
        request->refused = WSAG_ERR_UNAVAILABLE;
    request->client = wsag_visitor_behind(connection, server->config, pool);
    const char *declared = wsag_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t size = declared ? strtoull(declared, NULL, 10) : 0;
    request->body = wsag_text_make(WSAG_MIN(size, SMALL_BODY), pool);
    if (size <= server->options.largest_body)
        return MHD_YES;
    request->refused = WSAG_ERR_LIMIT;
    return size > LARGEST_DISCARDED || wsag_request_header(request, MHD_HTTP_HEADER_EXPECT)
               ? handle(exchange)
               : MHD_YES;
}

static enum MHD_Result receive(exchange_t *exchange, const char *bytes, size_t size)
{
    wsag_server_t *server = exchange->server;
    wsag_request_t *request = &exchange->request;
    exchange->received += size;
    if (exchange->received > server->options.largest_body)
        request->refused = WSAG_ERR_LIMIT;
    if (!request->refused && exchange->received > SMALL_BODY) {
        exchange->large_bytes += size;
        if (atomic_fetch_add(&server->large_bytes, size) + size > ALL_LARGE_BODIES)
            request->refused = WSAG_ERR_UNAVAILABLE;
    }
    if (!request->refused)
        wsag_text_add_bytes(request->body, bytes, size);
    return exchange->received > LARGEST_DISCARDED ? MHD_NO : MHD_YES;
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, WSAG_UNUSED const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    if (!*state)
        return begin(server, connection, path, method, state);
    size_t arrived = *size;
    *size = 0;
    return arrived ? receive(*state, bytes, arrived) : handle(*state);
}

static void on_completed(WSAG_UNUSED void *context, WSAG_UNUSED struct MHD_Connection *connection,
                         void **state, WSAG_UNUSED enum MHD_RequestTerminationCode cause)
{
    exchange_t *exchange = *state;
    if (!exchange)
        return;
    note_arrival(exchange);
    put_down(exchange);
    if (exchange->replying)
        exchange->server->replying--;
    if (exchange->large_bytes)
        exchange->server->large_bytes -= exchange->large_bytes;
    apr_pool_destroy(exchange->request.pool);
    *state = NULL;
}

static enum MHD_Result on_accept(void *context, const struct sockaddr *peer,
                                 WSAG_UNUSED socklen_t size)
{
    wsag_server_t *server = context;
    return !server->closed && wsag_visitors_admit(server->visitors, peer, server->config) ? MHD_YES
                                                                                          : MHD_NO;
}

/* What a connection keeps. Its TLS session is gone before it is reported closed. */
typedef struct line_t {
    void *ticket;
    wsag_handshake_t handshake;
} line_t;

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    wsag_server_t *server = context;
    line_t *line = *state;
    if (event != MHD_CONNECTION_NOTIFY_STARTED) {
        wsag_handshake_note_return(&line->handshake);
        wsag_visitors_leave(line->ticket);
        free(line);
        return;
    }
    if (!(line = *state = malloc(sizeof *line)))
        abort();
    line->ticket = wsag_visitors_enter(server->visitors, connection);
    gnutls_session_t session =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    wsag_handshakes_enter(server->handshakes, &line->handshake, connection, session);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, server->tls->credentials);
    /* A certificate is known by its fingerprint, so one from any issuer is asked for. */
    gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUEST);
}

wsag_error_t *wsag_server_start(wsag_server_t **result, const wsag_server_options_t *options,
                                apr_pool_t *pool)
{
    const wsag_config_t *config = options->config;
    wsag_server_t *server = *result = WSAG_NEW(pool, wsag_server_t);
    server->options = *options;
    server->config = config;
    server->tls = options->tls;
    server->visitors = wsag_visitors_create(pool);
    WSAG_TRY(wsag_handshakes_start(&server->handshakes, config->idle_timeout, pool));
    int64_t loops = config->workers ? config->workers : WSAG_MIN(sysconf(_SC_NPROCESSORS_ONLN), 16);
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TLS, 0,
        on_accept, server, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, options->listener,
        MHD_OPTION_THREAD_POOL_SIZE, loops > 1 ? (unsigned)loops : 0,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)config->connections,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)apr_time_sec(config->idle_timeout),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_HTTPS_MEM_CERT, options->tls->chain,
        MHD_OPTION_HTTPS_MEM_KEY, options->tls->key,
        MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2",
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_END);
    // clang-format on
    if (server->daemon)
        return NULL;
    wsag_handshakes_stop(server->handshakes);
    return wsag_errorf(WSAG_ERR_SYSTEM, "cannot start the HTTPS server");
}

void wsag_server_show(wsag_server_t *server, const wsag_tls_t *tls)
{
    server->tls = tls;
}

void wsag_server_reconfigure(wsag_server_t *server, const wsag_config_t *config)
{
    server->config = config;
}

void wsag_server_close(wsag_server_t *server)
{
    server->closed = true;
}

static void await_none(const atomic_int *count, apr_time_t until)
{
    while (*count && wsag_steady_now() < until)
        apr_sleep(STOP_POLL);
}

void wsag_server_drain(wsag_server_t *server, apr_interval_time_t patience)
{
    apr_time_t now = wsag_steady_now();
    await_none(&server->arriving, now + WSAG_MIN(patience, SLOW_CLIENTS));
    server->drained = true;
    await_none(&server->in_hand, now + patience);
}

void wsag_server_stop(wsag_server_t *server)
{
    server->closed = server->drained = true;
    await_none(&server->in_hand, WSAG_NEVER);
    await_none(&server->replying, wsag_steady_now() + SLOW_CLIENTS);
    wsag_handshakes_stop(server->handshakes);
    MHD_stop_daemon(server->daemon);
}
