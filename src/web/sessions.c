/* Logging in and out. */
#include "auth/sessions.h"
#include "groups/setup.h"
#include "web/visit.h"

static void set_cookie(wsag_call_t *call, const char *secret, apr_interval_time_t lifetime)
{
    wsag_request_set_header(call->request, "Set-Cookie",
                            apr_psprintf(call->pool,
                                         WSAG_SESSION_COOKIE
                                         "=%s; Max-Age=%" APR_INT64_T_FMT
                                         "; Path=/; Secure; HttpOnly; SameSite=Strict",
                                         secret, apr_time_sec(lifetime + WSAG_SECOND - 1)));
}

/* `csrf_token` is NULL where there is no session. */
static wsag_error_t *describe(wsag_visit_t *visit, const char *csrf_token, apr_time_t ends)
{
    wsag_call_t *call = &visit->call;
    wsag_db_t *db;
    apr_array_header_t *groups;
    WSAG_TRY(wsag_visit_delegate(visit));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_groups(&groups, db, call->pool));
    json_t *managed = json_array();
    for (int i = 0; i < groups->nelts; i++) {
        const wsag_group_t *group = &APR_ARRAY_IDX(groups, i, wsag_group_t);
        if (!group->remote && wsag_group_is_run_by(group, call->user))
            json_array_append_new(managed, json_string(group->name));
    }
    json_object_update_new(visit->reply,
                           json_pack("{so sb ss? ss?}", "manages", managed, "dynamic_prices",
                                     call->core->config->prices.rules->nelts > 0, "csrf_token",
                                     csrf_token, "expires", wsag_report_time(ends, call->pool)));
    return NULL;
}

wsag_error_t *wsag_serve_login(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    apr_time_t now = call->core->clock(), ends = now + call->core->config->session_lifetime;
    wsag_session_halves_t halves;
    if (call->user->expires)
        ends = WSAG_MIN(ends, call->user->expires);
    WSAG_TRY(wsag_session_begin(&halves, call->core->store, call->credentials.token, now, ends,
                                call->pool));
    set_cookie(call, halves.cookie, ends - now);
    return describe(visit, halves.header, ends);
}

wsag_error_t *wsag_serve_session(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    const char *secret = call->credentials.session;
    if (!secret)
        return describe(visit, NULL, 0);
    wsag_db_t *db;
    wsag_session_t *session;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_session_find(&session, db, secret, call->core->clock(), call->pool));
    return describe(visit, visit->csrf_token, session->ends);
}

wsag_error_t *wsag_serve_logout(wsag_visit_t *visit)
{
    wsag_call_t *call = &visit->call;
    if (call->credentials.session)
        WSAG_TRY(wsag_session_end(call->core->store, call->credentials.session, call->pool));
    set_cookie(call, "", 0);
    return NULL;
}
