/* How SQLite reaches its files. Only src/store uses this. */
#ifndef WSAG_STORE_SQLITE_FILES_H
#define WSAG_STORE_SQLITE_FILES_H

#include <sqlite3.h>

/** Register a VFS, once, and give its name. Its connections must sync each commit. */
const char *wsag_sqlite_files(void);

/** After a rollback. Without the lock, what it left unwritten might land on another's commit. */
void wsag_sqlite_drop_unwritten(sqlite3 *connection);

#endif
