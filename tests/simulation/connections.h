/* Connections to databases, with no faults. Those to SQLite are used again, in later runs too,
 * since reading the schema and preparing statements would otherwise take most of a run's time. */
#ifndef WSAG_SIMULATION_CONNECTIONS_H
#define WSAG_SIMULATION_CONNECTIONS_H

#include "store/driver.h"

#define SQLITE_SCHEME "sqlite:"

/** They are closed with `pool`. */
void connections_begin(apr_pool_t *pool);

/** It is the caller's until `pool` ends, which rolls back what it has not committed. */
wsag_db_t *connection_take(const char *url, wsag_access_t access, apr_pool_t *pool);

/** Make an SQLite store that nobody is using a copy of another. */
void connections_restore(const char *url, const char *original_url);

#endif
