#include "store/peers.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <apr_escape.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread.h"
#include "store/libpq.h"
#include "store/table.h"

#define BEAT (WSAG_SECOND / 4)
#define SILENCE "3s"
#define MOST_SKEW WSAG_SECOND
#define CHANNEL "wsag"
#define DUTY_LOCK "1465073991" /* "WSAG" */

enum {
    LONGEST_NAME = 63,
    JOIN_ATTEMPTS = 3,
    BEATS_TO_RELOAD = 4 /* for which the prices may differ */
};

struct wsag_peers_t {
    wsag_joining_t joining;
    const char *id;
    _Atomic int64_t term; /* names its tenure of the lock; 0 when it has none */
    atomic_bool present, doubting, leaving;
    _Atomic(const char *) prices;
    atomic_int beats_apart; /* for which those have not been the site's */
    int timer;
    wsag_thread_t thread;

    pthread_mutex_t lock;
    wsag_peers_listener_t listener;

    /* The thread's own. */
    PGconn *session; /* NULL while it is lost */
    bool has_lock;
};

/* All sessions of a daemon are named "wsagd ID CHARTER LABEL". The server's own time-outs would
 * miss one that is stopped in the middle of a statement, or while a long answer is being sent. */
static const char census_sql[] =
    "SELECT count(*) FILTER (WHERE NOT silent),"
    "max(name) FILTER (WHERE NOT silent AND split_part(name, ' ', 3) <> split_part(own, ' ', 3)),"
    "max(name) FILTER (WHERE usename <> session_user),"
    "max(CASE WHEN silent THEN CASE WHEN pg_terminate_backend(pid) THEN name END END),"
    "current_setting('track_activities') = 'on',"
    "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint "
    "FROM (SELECT pid, usename, application_name AS name, own, usename = session_user AND "
    "max(query_start) OVER (PARTITION BY application_name) < now() - interval '" SILENCE "' "
    "IS TRUE AS silent FROM pg_stat_activity, current_setting('application_name') AS own "
    "WHERE datname = current_database() AND application_name LIKE 'wsagd %' "
    "AND application_name <> own) AS others";

enum { /* its columns */
    SESSIONS,
    STRANGER,
    OTHER_USER,
    SILENT,
    TRACKED,
    NOW,
    COLUMNS
};

/* The first row's columns; "" where there is none, or a NULL. */
static wsag_error_t *ask(const char *columns[COLUMNS], const wsag_peers_t *peers, const char *sql,
                         apr_pool_t *pool)
{
    PGresult *result = wsag_libpq.PQexec(peers->session, sql);
    ExecStatusType status = wsag_libpq.PQresultStatus(result);
    int count = wsag_libpq.PQntuples(result) ? wsag_libpq.PQnfields(result) : 0;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = i < count ? apr_pstrdup(pool, wsag_libpq.PQgetvalue(result, 0, i)) : "";
    wsag_error_t *err = status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK
                            ? NULL
                            : wsag_libpq_failure(peers->session, result);
    wsag_libpq.PQclear(result);
    return err;
}

static wsag_error_t *take_census(const char *census[COLUMNS], wsag_peers_t *peers, apr_pool_t *pool)
{
    WSAG_TRY(ask(census, peers, census_sql, pool));
    peers->present = apr_atoi64(census[SESSIONS]) > 0;
    if (*census[SILENT])
        wsag_warn("'%s' has been silent for " SILENCE ", so its sessions are ended",
                  census[SILENT]);
    return NULL;
}

static void close_session(wsag_peers_t *peers)
{
    peers->term = 0;
    peers->has_lock = false;
    if (peers->session)
        wsag_libpq.PQfinish(peers->session);
    peers->session = NULL;
}

static wsag_error_t *open_session(wsag_peers_t *peers, apr_pool_t *pool)
{
    const char *nothing[COLUMNS];
    peers->doubting = false;
    WSAG_TRY(wsag_libpq_connect(&peers->session, peers->joining.url, WSAG_ACCESS_READ));
    return ask(nothing, peers, "LISTEN " CHANNEL, pool);
}

static void tell_listener(wsag_peers_t *peers, void (*const *function)(void *argument))
{
    pthread_mutex_lock(&peers->lock);
    if (*function)
        (*function)(peers->listener.argument);
    pthread_mutex_unlock(&peers->lock);
}

static wsag_error_t *hear_notices(wsag_peers_t *peers)
{
    if (!wsag_libpq.PQconsumeInput(peers->session))
        return wsag_libpq_failure(peers->session, NULL);
    size_t size = strlen(peers->id);
    pthread_mutex_lock(&peers->lock);
    for (PGnotify *notice; (notice = wsag_libpq.PQnotifies(peers->session));) {
        if (peers->listener.heard && strlen(notice->extra) > size &&
            strncmp(notice->extra, peers->id, size) != 0)
            peers->listener.heard(peers->listener.argument, notice->extra + size);
        wsag_libpq.PQfreemem(notice);
    }
    pthread_mutex_unlock(&peers->lock);
    return NULL;
}

/* The first line of `one` that `other` lacks; or NULL. */
static const char *line_apart(const char *one, const char *other, apr_pool_t *pool)
{
    const char *all = apr_pstrcat(pool, "\n", other, NULL);
    for (char *rest = apr_pstrdup(pool, one), *line; (line = strsep(&rest, "\n"));) {
        if (*line && !strstr(all, apr_pstrcat(pool, "\n", line, "\n", NULL)))
            return wsag_printable(line, 300, pool);
    }
    return NULL;
}

/* NULL if they have the same lines, in whatever order. */
static const char *contrast(const char *theirs, const char *own, apr_pool_t *pool)
{
    const char *there = line_apart(theirs, own, pool), *here = line_apart(own, theirs, pool);
    return there || here ? apr_psprintf(pool, "  there: %s\n  here:  %s", there ? there : "no more",
                                        here ? here : "no more")
                         : NULL;
}

static void compare_prices(wsag_peers_t *peers, const char *theirs, apr_pool_t *pool)
{
    const char *own = peers->prices;
    const char *difference = wsag_same(theirs, own) ? NULL : contrast(theirs, own, pool);
    if (!difference)
        peers->beats_apart = 0;
    else if (peers->beats_apart < BEATS_TO_RELOAD && ++peers->beats_apart == BEATS_TO_RELOAD)
        wsag_warn("another daemon has set other prices, so this one takes no offers until it is "
                  "reloaded\n%s",
                  difference);
}

static wsag_error_t *stand_for_duty(wsag_peers_t *peers, apr_pool_t *pool)
{
    const char *row[COLUMNS];
    WSAG_TRY(ask(row, peers, "SELECT term, settings, prices FROM duty", pool));
    if (!wsag_same(row[1], peers->joining.charter.settings))
        peers->joining.outdated();
    compare_prices(peers, row[2], pool);
    int64_t term = apr_atoi64(row[0]);
    if (!peers->has_lock) {
        WSAG_TRY(ask(row, peers, "SELECT pg_try_advisory_lock(" DUTY_LOCK ")", pool));
        peers->has_lock = *row[0] == 't';
        peers->term = peers->has_lock ? wsag_random_number() : 0;
    }
    if (peers->has_lock && term != peers->term)
        tell_listener(peers, &peers->listener.appointed);
    return NULL;
}

static wsag_error_t *beat(wsag_peers_t *peers, apr_pool_t *pool)
{
    const char *row[COLUMNS];
    if (peers->doubting)
        close_session(peers);
    if (!peers->session) {
        WSAG_TRY(open_session(peers, pool));
        tell_listener(peers, &peers->listener.rejoined);
    }
    WSAG_TRY(take_census(row, peers, pool));
    pthread_mutex_lock(&peers->lock);
    bool standing = peers->listener.appointed;
    pthread_mutex_unlock(&peers->lock);
    if (standing || !peers->has_lock)
        return standing ? stand_for_duty(peers, pool) : NULL;
    peers->term = 0;
    peers->has_lock = false;
    return ask(row, peers, "SELECT pg_advisory_unlock_all()", pool);
}

static void *keep_in_touch(void *argument)
{
    wsag_peers_t *peers = argument;
    apr_pool_t *iterpool = wsag_pool_create(NULL);
    for (bool failing = false; !peers->leaving; apr_pool_clear(iterpool)) {
        struct pollfd sources[] = {{peers->timer, POLLIN, 0},
                                   {wsag_libpq.PQsocket(peers->session), POLLIN, 0}};
        uint64_t beats = 0;
        if (poll(sources, WSAG_COUNT(sources), -1) <= 0 || peers->leaving)
            continue;
        bool is_time = read(peers->timer, &beats, sizeof beats) > 0;
        wsag_error_t *err = is_time ? beat(peers, iterpool) : NULL;
        err = err || !peers->session ? err : hear_notices(peers);
        if (err)
            close_session(peers);
        if (failing != (err != NULL))
            wsag_log_at(err ? WSAG_ERROR : WSAG_INFO, "%s",
                        err ? err->message : "the store answers again");
        failing = err != NULL;
        wsag_error_clear(err);
    }
    apr_pool_destroy(iterpool);
    return NULL;
}

static void beat_from_now(const wsag_peers_t *peers)
{
    timerfd_settime(peers->timer, 0, &(struct itimerspec){{0, BEAT * 1000}, {0, 1}}, NULL);
}

static wsag_error_t *refuse_stranger(const wsag_peers_t *peers, const char *name, apr_pool_t *pool)
{
    const char *row[COLUMNS];
    WSAG_TRY(ask(row, peers, "SELECT settings FROM duty", pool));
    const char *difference = contrast(row[0], peers->joining.charter.settings, pool);
    return wsag_errorf(WSAG_ERR_CONFLICT,
                       "'%s' is serving the database with other settings\n%s\n"
                       "Make them the same, or stop every daemon first; see docs/cluster.md",
                       wsag_printable(name, LONGEST_NAME, pool), difference ? difference : "");
}

static wsag_error_t *check_prices_of_others(const wsag_peers_t *peers, apr_pool_t *pool)
{
    const char *row[COLUMNS];
    WSAG_TRY(ask(row, peers, "SELECT term, prices FROM duty", pool));
    const char *difference = *row[0] ? contrast(row[1], peers->prices, pool) : NULL;
    return difference
               ? wsag_errorf(WSAG_ERR_CONFLICT,
                             "another daemon is serving the database with other prices\n%s\n"
                             "Make them the same, and send that one SIGHUP if it has the old ones",
                             difference)
               : NULL;
}

static wsag_error_t *check_company(wsag_peers_t *peers, apr_pool_t *pool)
{
    const char *census[COLUMNS];
    apr_time_t asked = apr_time_now();
    WSAG_TRY(take_census(census, peers, pool));
    if (!peers->present)
        return NULL;
    apr_time_t theirs = apr_atoi64(census[NOW]);
    apr_interval_time_t skew = WSAG_MAX(asked - theirs, theirs - apr_time_now());
    if (*census[STRANGER])
        return refuse_stranger(peers, census[STRANGER], pool);
    if (*census[OTHER_USER] || *census[TRACKED] != 't')
        return wsag_errorf(WSAG_ERR_CONFLICT,
                           "daemons can watch over each other only if they log in to PostgreSQL "
                           "as one user, and it has track_activities on");
    if (skew > MOST_SKEW)
        return wsag_errorf(WSAG_ERR_CONFLICT,
                           "this machine's clock and the database's are %s apart, and several "
                           "daemons need one time",
                           wsag_span_format(skew - skew % WSAG_SECOND, pool));
    return check_prices_of_others(peers, pool);
}

static wsag_error_t *introduce(wsag_peers_t *peers, apr_pool_t *pool)
{
    WSAG_TRY(wsag_error_wrapf(open_session(peers, pool), "cannot open the PostgreSQL database"));
    wsag_error_t *err = check_company(peers, pool);
    /* The sessions of a daemon that has just ended may still be ending. */
    for (int attempt = 1; err && attempt < JOIN_ATTEMPTS; attempt++) {
        wsag_error_clear(err);
        apr_sleep(BEAT / 2);
        err = check_company(peers, pool);
    }
    return err;
}

static void release(void *argument)
{
    wsag_peers_t *peers = argument;
    close_session(peers);
    close(peers->timer);
}

static void leave(void *argument)
{
    wsag_peers_t *peers = argument;
    peers->leaving = true;
    beat_from_now(peers);
    wsag_thread_join(&peers->thread);
}

wsag_error_t *wsag_peers_join(wsag_peers_t **result, const char **url,
                              const wsag_joining_t *joining, apr_pool_t *pool)
{
    wsag_peers_t *peers = *result = WSAG_NEW(pool, wsag_peers_t);
    *peers = (wsag_peers_t){*joining, wsag_random_hex(4, pool), .lock = PTHREAD_MUTEX_INITIALIZER,
                            .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
    peers->prices = joining->charter.prices;
    if (peers->timer < 0)
        return wsag_error_system(errno, "cannot make a timer");
    wsag_pool_own(pool, peers, release);
    const char *settings = joining->charter.settings;
    const char *name = apr_psprintf(pool, "wsagd %s %.8s %s", peers->id,
                                    wsag_digest(settings, strlen(settings), pool), joining->label);
    peers->joining.url = *url = apr_psprintf(
        pool, "%s%capplication_name=%s", joining->url, strchr(joining->url, '?') ? '&' : '?',
        apr_pescape_path_segment(pool, apr_pstrndup(pool, name, LONGEST_NAME)));
    WSAG_TRY(introduce(peers, pool));
    timerfd_settime(peers->timer, 0, &(struct itimerspec){{0, BEAT * 1000}, {0, BEAT * 1000}},
                    NULL);
    WSAG_TRY(wsag_thread_start(&peers->thread, keep_in_touch, peers, "hearing other daemons"));
    wsag_pool_own(pool, peers, leave);
    return NULL;
}

wsag_error_t *wsag_peers_adopt_charter(wsag_site_charter_t **former, const wsag_peers_t *peers,
                                       wsag_db_t *db, apr_pool_t *pool)
{
    static const wsag_column_t columns[] = {WSAG_COLUMN(wsag_site_charter_t, FIXED, settings),
                                            WSAG_COLUMN(wsag_site_charter_t, FIXED, home)};
    static const wsag_table_t table = WSAG_TABLE("duty", wsag_site_charter_t, columns);
    const wsag_site_charter_t *own = &peers->joining.charter;
    WSAG_TRY(wsag_db_find(former, db, &table, "", WSAG_NO_ARGS, pool));
    return wsag_db_run(
        db,
        *former ? "UPDATE duty SET settings = ?1, home = ?2, prices = ?3"
                : "INSERT INTO duty (term, settings, home, prices) VALUES (0, ?1, ?2, ?3)",
        WSAG_ARGS(WSAG_STRING(own->settings), WSAG_STRING(own->home), WSAG_STRING(own->prices)));
}

wsag_error_t *wsag_peers_set_prices(wsag_peers_t *peers, wsag_db_t *db, const char *prices)
{
    peers->prices = prices;
    peers->beats_apart = 0;
    return wsag_db_run(db, "UPDATE duty SET prices = ?1", WSAG_ARGS(WSAG_STRING(prices)));
}

bool wsag_peers_have_other_prices(const wsag_peers_t *peers)
{
    return peers && peers->beats_apart >= BEATS_TO_RELOAD;
}

void wsag_peers_listen(wsag_peers_t *peers, wsag_peers_listener_t listener)
{
    pthread_mutex_lock(&peers->lock);
    peers->listener = listener;
    pthread_mutex_unlock(&peers->lock);
    beat_from_now(peers);
}

void wsag_peers_rejoin(wsag_peers_t *peers)
{
    peers->doubting = true;
}

bool wsag_peers_present(const wsag_peers_t *peers)
{
    return peers && peers->present;
}

bool wsag_peers_have_lock(const wsag_peers_t *peers)
{
    return !peers || peers->term;
}

wsag_error_t *wsag_peers_tell(const wsag_peers_t *peers, wsag_db_t *db, const char *notice)
{
    return wsag_db_run(db, "SELECT pg_notify('" CHANNEL "', ?1 || ?2)",
                       WSAG_ARGS(WSAG_STRING(peers->id), WSAG_STRING(notice)));
}

static void note_row(void *found, WSAG_UNUSED const wsag_sql_value_t *columns)
{
    *(bool *)found = true;
}

static wsag_error_t *find_with_term(bool *found, const wsag_peers_t *peers, wsag_db_t *db,
                                    const char *sql)
{
    int64_t term = peers->term;
    *found = false;
    return term ? wsag_db_scan(db, sql, WSAG_ARGS(WSAG_NUMBER(term)), note_row, found) : NULL;
}

wsag_error_t *wsag_peers_take_duty(bool *taken, const wsag_peers_t *peers, wsag_db_t *db)
{
    return find_with_term(taken, peers, db,
                          "UPDATE duty SET term = ?1 WHERE term <> ?1 RETURNING 1");
}

wsag_error_t *wsag_peers_on_duty(bool *on_duty, const wsag_peers_t *peers, wsag_db_t *db)
{
    *on_duty = true;
    return peers ? find_with_term(on_duty, peers, db, "SELECT 1 FROM duty WHERE term = ?1") : NULL;
}
