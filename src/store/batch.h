/* The transactions that the writer commits together. Where a statement costs far more than a row,
 * their new rows are held back until a statement could tell, and go in many at once. A member then
 * gets its savepoint only when it first writes. Only src/store uses this. */
#ifndef WSAG_STORE_BATCH_H
#define WSAG_STORE_BATCH_H

#include "store/table.h"

wsag_error_t *wsag_batch_begin(wsag_db_t *db);

/** Sets the transaction's `err`. Fails only if the whole batch is lost, as when a full disk makes
 * the database roll back. */
wsag_error_t *wsag_batch_run(wsag_db_t *db, wsag_transaction_t *transaction);

/** Where rows are held back: find out at once which of the ids that the members seek are unused. */
wsag_error_t *wsag_store_seek_agreements(wsag_db_t *db, const wsag_transaction_t *batch);

wsag_error_t *wsag_batch_commit(wsag_db_t *db);

/** Write what `statement` must find written. Outside a batch, that is nothing. */
wsag_error_t *wsag_batch_make_way(wsag_db_t *db, const wsag_statement_t *statement);

/** wsag_db_insert for a row that the database has no reason to refuse, since that may lose the
 * batch. A table with a serial key gets all its rows this way, and refers to no other such. */
wsag_error_t *wsag_db_append(wsag_db_t *db, const wsag_table_t *table, void *record);

/** wsag_db_update for a row that one transaction may change thousands of times, where each of its
 * versions would slow the next. `key` tells the table's rows apart. */
wsag_error_t *wsag_db_update_later(wsag_db_t *db, const wsag_table_t *table, const void *record,
                                   const char *key);

/** A copy of the record that is waiting so; or NULL. */
void *wsag_batch_latest(const wsag_db_t *db, const wsag_table_t *table, const char *key,
                        apr_pool_t *pool);

/** Whether a row that is held back has `text` in the column of that number. */
bool wsag_batch_holds(const wsag_db_t *db, const wsag_table_t *table, int column, const char *text);

/** A set that lasts as long as the batch: the ids that no agreement has. NULL for a reader. */
apr_hash_t *wsag_batch_unused_ids(const wsag_db_t *db);

/** Only while rows are held back: remember something that was read, until the next write. */
void wsag_batch_note(wsag_db_t *db, const char *fact);
bool wsag_batch_knows(const wsag_db_t *db, const char *fact);

#endif
