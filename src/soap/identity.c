/* The one way in, for SOAP, JSON and logins alike: credentials, their standing, and rate limits. */
#include "base/log.h"
#include "base/steady.h"
#include "soap/call.h"

static wsag_error_t *ask_to_wait(const wsag_call_t *call, apr_interval_time_t wait,
                                 const char *cause)
{
    const char *seconds = apr_off_t_toa(call->pool, apr_time_sec(wait + WSAG_SECOND - 1));
    wsag_request_set_header(call->request, "Retry-After", seconds);
    return wsag_errorf(WSAG_ERR_THROTTLED, "%s; try again in %s s", cause, seconds);
}

static const char *too_many_failures(const wsag_attempt_t *attempt, apr_pool_t *pool)
{
    return apr_psprintf(pool, "too many failed logins as '%s' from %s",
                        wsag_printable(attempt->name, 80, pool),
                        wsag_ip_format(&attempt->client, pool));
}

/* A name that is no user's may be a token in the wrong field. */
static void log_failures(wsag_attempt_t attempt, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_user_t *named = NULL;
    wsag_error_clear(wsag_store_user(&named, db, attempt.name, pool));
    attempt.name = named ? named->name : "(no user)";
    wsag_warn("%s", too_many_failures(&attempt, pool));
}

static wsag_error_t *note_failure(wsag_error_t *err, wsag_call_t *call, wsag_db_t *db,
                                  const wsag_attempt_t *attempt)
{
    if (err && err->code == WSAG_ERR_UNAUTHENTICATED &&
        wsag_throttle_failure(call->front->throttle, attempt, call->pool))
        log_failures(*attempt, db, call->pool);
    return err;
}

static bool rests_on_token(const wsag_credentials_t *credentials)
{
    return credentials->token || credentials->session;
}

wsag_error_t *wsag_call_let_in(wsag_call_t *call, const wsag_user_t *user, bool by_token)
{
    apr_time_t now = call->core->clock();
    WSAG_TRY(wsag_check_standing(user, by_token, now, call->pool));
    int64_t rate = user->admin ? 0 : call->core->config->request_rate;
    apr_interval_time_t wait =
        wsag_throttle_request(call->front->throttle, user->key, rate, wsag_steady_now());
    return wait ? ask_to_wait(call, wait,
                              apr_psprintf(call->pool, "%s may send at most %d requests a minute",
                                           user->name, (int)rate))
                : NULL;
}

wsag_error_t *wsag_call_identify(const wsag_user_t **user, wsag_call_t *call,
                                 const wsag_credentials_t *credentials)
{
    apr_time_t now = call->core->clock();
    /* Only a token could be guessed, so nobody can shut out a certificate or a session. */
    const wsag_attempt_t attempt = {call->request->client, credentials->name,
                                    credentials->token ? call->core->config->failure_rate : 0,
                                    wsag_steady_now()};
    apr_interval_time_t wait = wsag_throttle_login(call->front->throttle, &attempt, call->pool);
    /* An issued token is tried even so, or whoever shares an address could shut its owner out. */
    if (wait && !wsag_token_looks_issued(credentials->token, call->pool))
        return ask_to_wait(call, wait, too_many_failures(&attempt, call->pool));
    wsag_db_t *db;
    wsag_user_t *found;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    wsag_error_t *err = wsag_authenticate(&found, db, credentials, now, call->pool);
    if (err && wait) {
        wsag_error_clear(err);
        return ask_to_wait(call, wait, too_many_failures(&attempt, call->pool));
    }
    WSAG_TRY(note_failure(err, call, db, &attempt));
    WSAG_TRY(wsag_call_let_in(call, found, rests_on_token(credentials)));
    *user = found;
    return NULL;
}

wsag_error_t *wsag_call_check_user(wsag_call_t *call)
{
    apr_time_t now = call->core->clock();
    bool by_token = rests_on_token(&call->credentials);
    wsag_db_t *db;
    wsag_user_t *user;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(by_token ? wsag_authenticate(&user, db, &call->credentials, now, call->pool)
                      : wsag_store_user(&user, db, call->user->name, call->pool));
    return wsag_check_standing(user, by_token, now, call->pool);
}
