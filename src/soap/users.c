/* Users and their tokens. */
#include <strings.h>

#include "soap/reports.h"
#include "soap/wire.h"

#define LONGEST_TOKEN_LIFE (36525 * WSAG_DAY)

/* 0 stands for never. */
static wsag_error_t *read_expiry(apr_time_t *expires, const char *given, const wsag_call_t *call)
{
    apr_time_t now = call->core->clock();
    apr_interval_time_t length = call->core->config->token_lifetime;
    const char *text = given ? wsag_trim(given, call->pool) : NULL;
    *expires = !text && length ? now + length : 0;
    if (text && strcasecmp(text, "never") != 0) {
        bool is_length = *text == 'P';
        WSAG_TRY(wsag_error_wrapf(is_length ? wsag_duration_parse(&length, text)
                                            : wsag_time_parse(expires, text),
                                  "Expires"));
        if (is_length)
            *expires = now + length;
        if (*expires <= now)
            return wsag_errorf(WSAG_ERR_INVALID, "the token would have expired already");
    }
    return *expires - now > LONGEST_TOKEN_LIFE
               ? wsag_errorf(WSAG_ERR_INVALID, "a token expires within 100 years, or never")
               : NULL;
}

WSAG_HANDLER(AddUser, struct _site__AddUser, struct _site__AddUserResponse)
{
    wsag_user_t user = {.name = in->Name,
                        .admin = in->Administrator && *in->Administrator,
                        .created = call->core->clock()};
    WSAG_TRY(read_expiry(&user.expires, in->Expires, call));
    out->Expires = wsag_report_time(user.expires, call->pool);
    return wsag_user_add((const char **)&out->Token, call->core->store, &user, in->Certificate,
                         call->pool);
}

static wsag_error_t *check_may_change(const wsag_user_t *caller, const char *name, const char *how)
{
    if (!caller->admin && strcasecmp(name, caller->name) != 0)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "only an administrator may %s another user's token",
                           how);
    if (strcasecmp(name, WSAG_ADMIN) == 0)
        return wsag_errorf(WSAG_ERR_FORBIDDEN, "the token of " WSAG_ADMIN
                                               " is kept in the site's " WSAG_FILE_ADMIN_TOKEN
                                               "; write another there, and send wsagd SIGHUP");
    return NULL;
}

WSAG_HANDLER(ResetToken, struct _site__ResetToken, struct _site__ResetTokenResponse)
{
    WSAG_TRY(check_may_change(call->user, in->Name, "reset"));
    wsag_reset_t reset = {.name = in->Name,
                          .token = wsag_new_token(call->pool),
                          .within_term = !call->user->admin,
                          .now = call->core->clock()};
    WSAG_TRY(read_expiry(&reset.expires, in->Expires, call));
    WSAG_TRY(wsag_user_reset(call->core->store, &reset, call->pool));
    out->Token = WSAG_OUT(reset.token);
    out->Expires = wsag_report_time(reset.expires, call->pool);
    return NULL;
}

WSAG_HANDLER(RevokeUser, struct _site__RevokeUser, struct _site__RevokeUserResponse)
{
    WSAG_TRY(check_may_change(call->user, in->Name, "revoke"));
    return wsag_user_revoke(call->core->store, in->Name, call->core->clock(), call->pool);
}

static struct site__UserType report_user(const wsag_user_t *user, apr_pool_t *pool)
{
    return (struct site__UserType){WSAG_OUT(user->name), user->admin,
                                   wsag_report_time(user->expires, pool),
                                   wsag_report_time(user->revoked, pool)};
}

WSAG_HANDLER(ListUsers, struct _site__ListUsers, struct _site__ListUsersResponse)
{
    wsag_db_t *db;
    apr_array_header_t *users;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_users(&users, db, call->pool));
    out->User = apr_palloc(call->pool, users->nelts * sizeof *out->User);
    for (int i = 0; i < users->nelts; i++)
        out->User[out->__sizeUser++] =
            report_user(&APR_ARRAY_IDX(users, i, wsag_user_t), call->pool);
    return NULL;
}

WSAG_HANDLER(WhoAmI, struct _site__WhoAmI, struct _site__WhoAmIResponse)
{
    out->User = WSAG_NEW(call->pool, struct site__UserType);
    *out->User = report_user(call->user, call->pool);
    out->Subject = WSAG_OUT(call->user->subject);
    out->Group = WSAG_OUT(call->user->affiliation);
    out->Role = WSAG_OUT(call->user->role);
    apr_array_header_t *attributes = apr_array_make(call->pool, 4, sizeof(char *));
    for (char *rest = apr_pstrdup(call->pool, call->user->attributes); rest;)
        APR_ARRAY_PUSH(attributes, char *) = strsep(&rest, "\n");
    out->__sizeAttribute = attributes->nelts;
    out->Attribute = (char **)attributes->elts;
    return NULL;
}
