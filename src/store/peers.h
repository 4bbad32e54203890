/* The daemons that serve one PostgreSQL database. Each keeps a session of its own open, in which it
 * hears the others' notices, shows that it is alive, and may hold the lock that gives it the duty.
 * It ends the sessions of any daemon that has fallen silent, and with them that one's locks. */
#ifndef WSAG_STORE_PEERS_H
#define WSAG_STORE_PEERS_H

#include "store/store.h"

typedef struct wsag_peers_t wsag_peers_t;

/** What the daemons of a site must have in common. */
typedef struct wsag_site_charter_t {
    const char *settings; /* a line for each */
    const char *home;     /* where jobs are kept; it is among the settings too */
    const char *prices;   /* lines likewise; a reload may change these */
} wsag_site_charter_t;

typedef struct wsag_joining_t {
    const char *url;
    wsag_site_charter_t charter;
    const char *label;      /* for this daemon in pg_stat_activity */
    void (*outdated)(void); /* told if another charter is adopted while it is cut off */
} wsag_joining_t;

/** Fails with WSAG_ERR_CONFLICT if this daemon cannot serve beside those that are running. Sets
 * *url to the one to open the store with. The daemon leaves when `pool` ends. */
wsag_error_t *wsag_peers_join(wsag_peers_t **peers, const char **url, const wsag_joining_t *joining,
                              apr_pool_t *pool);

/** Make this daemon's charter the site's. Sets *former to the one before, or to NULL. */
wsag_error_t *wsag_peers_adopt_charter(wsag_site_charter_t **former, const wsag_peers_t *peers,
                                       wsag_db_t *db, apr_pool_t *pool);

/** Make these the site's price settings, and this daemon's. They must outlast `peers`. */
wsag_error_t *wsag_peers_set_prices(wsag_peers_t *peers, wsag_db_t *db, const char *prices);

/** Whether another daemon has set other prices than this one has. `peers` may be NULL. */
bool wsag_peers_have_other_prices(const wsag_peers_t *peers);

/** These run on the session's thread, and must not block. */
typedef struct wsag_peers_listener_t {
    void (*heard)(void *argument, const char *notice);
    /** The session was lost and is back, so notices may have been missed. */
    void (*rejoined)(void *argument);
    /** The lock is this daemon's. Repeated until wsag_peers_take_duty has been committed. */
    void (*appointed)(void *argument);
    void *argument;
} wsag_peers_listener_t;

/** Hear notices and stand for the duty; with a listener of zeros, do neither from now on. */
void wsag_peers_listen(wsag_peers_t *peers, wsag_peers_listener_t listener);

/** Soon give up the session and open another, as if it had been lost. */
void wsag_peers_rejoin(wsag_peers_t *peers);

/** Whether, a moment ago, other daemons were running; and whether this one had the lock. */
bool wsag_peers_present(const wsag_peers_t *peers);
bool wsag_peers_have_lock(const wsag_peers_t *peers);

enum {
    WSAG_LONGEST_NOTICE = 7900
};

/** The others hear `notice` once the transaction is committed. */
wsag_error_t *wsag_peers_tell(const wsag_peers_t *peers, wsag_db_t *db, const char *notice);

/** Shut out whoever had the duty. *taken is false if this daemon has it, or lacks the lock. */
wsag_error_t *wsag_peers_take_duty(bool *taken, const wsag_peers_t *peers, wsag_db_t *db);

/** Whether the duty is this daemon's in that snapshot or transaction. Always, with NULL `peers`. */
wsag_error_t *wsag_peers_on_duty(bool *on_duty, const wsag_peers_t *peers, wsag_db_t *db);

#endif
