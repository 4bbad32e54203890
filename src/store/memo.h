/* What a reader remembers of the rows that every request needs and few change: users, their
 * credentials, and templates. A change to them is in force for every reader, of every daemon, by
 * the time that it is acknowledged. Only src/store uses this. */
#ifndef WSAG_STORE_MEMO_H
#define WSAG_STORE_MEMO_H

#include "store/table.h"

/** A memo lasts no longer. Where other daemons read too, the writer of a change waits it out. */
#define WSAG_MEMO_LIFE (WSAG_SECOND / 100)

/** Before a snapshot begins. The reader forgets all unless `era` is the same as last time. */
void wsag_memo_enter(wsag_db_t *reader, int64_t era);

/** wsag_db_find, for a statement that reads only those tables. A writer remembers nothing. */
wsag_error_t *wsag_db_recall(void *record, wsag_db_t *db, const wsag_table_t *table,
                             const char *clause, wsag_arguments_t arguments, apr_pool_t *pool);

/** Whether the statement writes to one of them. */
bool wsag_memo_is_spoilt_by(const char *sql);

#endif
