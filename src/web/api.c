#include "web/api.h"

#include <stdlib.h>
#include <strings.h>

#include "auth/sessions.h"
#include "base/letters.h"
#include "base/size.h"
#include "soap/records.h"
#include "web/visit.h"

#define JSON_TYPE "application/json"

enum {
    LONGEST_REASON = 2000
};

bool wsag_api_serves(const char *path)
{
    return wsag_same(path, "/api") || wsag_starts_with(path, "/api/");
}

static bool matches(apr_table_t *places, const char *pattern, const char *path, apr_pool_t *pool)
{
    size_t fixed = strcspn(pattern, "{");
    if (!pattern[fixed] || strncmp(pattern, path, fixed) != 0)
        return wsag_same(pattern, path);
    const char *name = pattern + fixed + 1, *rest = strchr(name, '}') + 1, *value = path + fixed;
    size_t size = wsag_same(name, "name}") ? strlen(value) : strcspn(value, "/");
    if (!size || !wsag_same(rest, value + size))
        return false;
    apr_table_set(places, apr_pstrmemdup(pool, name, (size_t)(rest - 1 - name)),
                  apr_pstrmemdup(pool, value, size));
    return true;
}

static wsag_error_t *find_route(wsag_visit_t *visit)
{
    wsag_request_t *request = visit->call.request;
    const char *method = wsag_same(request->method, "HEAD") ? "GET" : request->method;
    wsag_text_t *others = wsag_text_make(20, request->pool);
    for (const wsag_route_t *route = wsag_routes; route->method; route++) {
        if (!matches(visit->places, route->path, request->path, request->pool))
            continue;
        if (wsag_same(route->method, method)) {
            visit->route = route;
            return NULL;
        }
        wsag_text_addf(others, "%s%s", others->size ? ", " : "", route->method);
    }
    const char *path = wsag_printable(request->path, 200, request->pool);
    if (!others->size)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no route %s; GET /api lists them", path);
    request->status = 405;
    wsag_request_set_header(request, "Allow", others->data);
    return wsag_errorf(WSAG_ERR_UNSUPPORTED, "%s takes only %s", path, others->data);
}

/* A page from elsewhere can make a browser post any other type, with its credentials. */
static wsag_error_t *check_type(wsag_request_t *request)
{
    const char *type = wsag_request_header(request, "Content-Type");
    if (!wsag_same(request->method, "POST") ||
        (type && strcspn(type, "; ") == strlen(JSON_TYPE) &&
         strncasecmp(type, JSON_TYPE, strlen(JSON_TYPE)) == 0))
        return NULL;
    request->status = 415;
    return wsag_errorf(WSAG_ERR_UNSUPPORTED, "the Content-Type must be " JSON_TYPE);
}

static void name_operation(wsag_visit_t *visit)
{
    const wsag_route_t *route = visit->route;
    if (route->operation)
        visit->operation = *wsag_operation_named(route->operation);
    else
        visit->operation.name =
            apr_pstrcat(visit->call.pool, route->method, " ", route->path, NULL);
    visit->operation.flags |=
        route->flags | (route->role == WSAG_ADMINISTRATOR ? WSAG_FOR_ADMIN : 0);
    visit->call.operation = &visit->operation;
}

static wsag_error_t *read_credentials(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    const wsag_session_halves_t halves = {wsag_request_cookie(call->request, WSAG_SESSION_COOKIE),
                                          visit->csrf_token};
    call->credentials = wsag_request_credentials(call->request);
    if (call->credentials.token || !halves.cookie)
        return NULL;
    call->credentials.session = wsag_session_secret(halves, call->pool);
    return halves.header ? NULL
                         : wsag_errorf(WSAG_ERR_UNAUTHENTICATED,
                                       "the cookie counts only with the login's csrf_token in the "
                                       "header X-CSRF-Token");
}

/* All that needs the connection, which is out of reach once the request is parked. */
static wsag_error_t *receive(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    wsag_request_t *request = call->request;
    visit->from_browser = wsag_request_header(request, "Sec-Fetch-Mode") != NULL;
    visit->csrf_token = wsag_request_header(request, "X-CSRF-Token");
    visit->arguments = wsag_request_arguments(request);
    visit->places = apr_table_make(call->pool, 1);
    WSAG_TRY(wsag_request_refusal(request));
    WSAG_TRY(find_route(visit));
    name_operation(visit);
    if (visit->route->role != WSAG_ANYONE)
        WSAG_TRY(read_credentials(visit));
    return check_type(request);
}

static wsag_error_t *admit_login(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    WSAG_TRY(wsag_visit_read(visit));
    call->credentials.name = wsag_trim(visit->asked.name, call->pool);
    call->credentials.token = visit->asked.token;
    return wsag_call_identify(&call->user, call, &call->credentials);
}

static wsag_error_t *admit(wsag_call_t *call)
{
    wsag_visit_t *visit = (wsag_visit_t *)call;
    if (visit->route->serve == wsag_serve_login)
        return admit_login(visit);
    if (visit->route->role != WSAG_ANYONE) {
        WSAG_TRY(wsag_call_identify(&call->user, call, &call->credentials));
        WSAG_TRY(wsag_call_authorise(call));
    }
    WSAG_TRY(wsag_visit_read(visit));
    call->id = visit->asked.id;
    return NULL;
}

wsag_error_t *wsag_visit_reply(wsag_visit_t *visit, json_t *value)
{
    visit->reply = wsag_json_keep(value, visit->call.pool);
    return value ? NULL : wsag_errorf(WSAG_ERR_SYSTEM, "the reply holds text that is not UTF-8");
}

wsag_error_t *wsag_visit_delegate(wsag_visit_t *visit)
{
    const wsag_route_t *route = visit->route;
    void *out = apr_pcalloc(visit->call.pool, route->handler->out_size);
    WSAG_TRY(route->handler->run(&visit->call, visit->in, out));
    return visit->call.wait || !route->fields
               ? NULL
               : wsag_visit_reply(visit, wsag_fields_json(out, route->fields));
}

static wsag_error_t *cut_page(const wsag_visit_t *visit)
{
    const json_t *all = json_object_get(visit->reply, visit->route->paged);
    int64_t next = 0, count = (int64_t)json_array_size(all);
    int limit;
    WSAG_TRY(wsag_visit_limit(&limit, visit));
    if (visit->asked.cursor)
        WSAG_TRY(
            wsag_error_wrapf(wsag_count_parse(&next, visit->asked.cursor, 0, INT32_MAX), "cursor"));
    json_t *page = json_array();
    while (next < count && limit--)
        json_array_append(page, json_array_get(all, (size_t)next++));
    json_object_set_new(visit->reply, visit->route->paged, page);
    json_object_set_new(visit->reply, "next_cursor",
                        next < count ? json_string(apr_off_t_toa(visit->call.pool, next))
                                     : json_null());
    return NULL;
}

static void dispatch(wsag_call_t *call)
{
    wsag_visit_t *visit = (wsag_visit_t *)call;
    call->err = (visit->route->serve ? visit->route->serve : wsag_visit_delegate)(visit);
    if (!call->err && visit->route->paged)
        call->err = cut_page(visit);
}

json_t *wsag_error_json(const wsag_error_t *err, apr_pool_t *scratch_pool)
{
    json_t *reasons = json_array();
    for (char *rest = apr_pstrdup(scratch_pool, err->message), *line;
         (line = strsep(&rest, "\n"));) {
        if (*line)
            json_array_append_new(reasons,
                                  json_string(wsag_printable(line, LONGEST_REASON, scratch_pool)));
    }
    return json_pack("{ss so}", "error", wsag_code_name(err->code), "reasons", reasons);
}

unsigned wsag_api_status(wsag_code_t code)
{
    static const unsigned statuses[WSAG_CODE_COUNT] = {
        [WSAG_ERR_UNAUTHENTICATED] = 401, [WSAG_ERR_FORBIDDEN] = 403,
        [WSAG_ERR_ACCESS_DENIED] = 403,   [WSAG_ERR_NOT_FOUND] = 404,
        [WSAG_ERR_CONFLICT] = 409,        [WSAG_ERR_BAD_STATE] = 409,
        [WSAG_ERR_NO_CAPACITY] = 409,     [WSAG_ERR_NO_FUNDS] = 409,
        [WSAG_ERR_REFUSED] = 409,         [WSAG_ERR_LIMIT] = 413,
        [WSAG_ERR_SYSTEM] = 500,          [WSAG_ERR_UNAVAILABLE] = 503,
        [WSAG_ERR_THROTTLED] = 429};
    return statuses[code] ? statuses[code] : 400;
}

static void refuse(wsag_visit_t *visit)
{
    const wsag_call_t *call = &visit->call;
    wsag_request_t *request = call->request;
    if (!request->status)
        request->status = wsag_api_status(call->err->code);
    /* A browser answers a challenge for Basic with a prompt of its own. */
    if (request->status == 401 && (visit->from_browser || call->credentials.session))
        wsag_request_set_header(request, "WWW-Authenticate", "Cookie realm=\"wsag\"");
    visit->reply = wsag_json_keep(wsag_error_json(call->err, call->pool), call->pool);
}

static void reply(wsag_call_t *call)
{
    wsag_visit_t *visit = (wsag_visit_t *)call;
    wsag_request_t *request = call->request;
    wsag_request_set_header(request, "Cache-Control", "no-store");
    wsag_request_set_header(request, "X-Content-Type-Options", "nosniff");
    if (call->err)
        refuse(visit);
    else
        request->status = 200;
    if (request->reply)
        return;
    wsag_text_t *text = wsag_text_make(1000, call->pool);
    if (visit->reply)
        wsag_json_write(text, visit->reply, JSON_REAL_PRECISION(15));
    wsag_text_add(text, visit->reply ? "\n" : "{}\n");
    request->content_type = JSON_TYPE;
    request->reply = text->data;
    request->reply_size = text->size;
}

static int describe_entry(void *details, const char *name, const char *value)
{
    wsag_describe_field(details, name, value);
    return true;
}

static void describe(wsag_text_t *details, const wsag_call_t *call)
{
    const wsag_visit_t *visit = (const wsag_visit_t *)call;
    apr_table_do(describe_entry, details, visit->places, NULL);
    apr_table_do(describe_entry, details, visit->arguments, NULL);
    const char *name, *text;
    json_t *value;
    json_object_foreach (visit->body, name, value) {
        if ((text = wsag_json_text(value, call->pool)))
            wsag_describe_field(details, name, text);
    }
}

void wsag_api_handle(wsag_front_t *front, wsag_request_t *request)
{
    static const wsag_protocol_t json = {admit, dispatch, reply, "JSON", describe};
    if (request->state) {
        wsag_call_continue(request->state);
        return;
    }
    wsag_visit_t *visit = WSAG_NEW(request->pool, wsag_visit_t);
    wsag_call_open(&visit->call, front, request);
    visit->call.err = receive(visit);
    wsag_call_start(&visit->call, &json);
}
