#include "tests/simulation/connections.h"

#include <unistd.h>

#include <apr_file_io.h>

#include "tests/simulation/journal.h"
#include "tests/simulation/wrap.h"

WRAPPED(wsag_sqlite_connect);
WRAPPED(wsag_postgresql_connect);

typedef struct kept_t {
    struct kept_t *next;
    const char *url;
    wsag_access_t access;
    wsag_db_t *db;
    bool is_taken;
} kept_t;

static kept_t *all;
static apr_pool_t *lasting_pool;

void connections_begin(apr_pool_t *pool)
{
    all = NULL;
    lasting_pool = wsag_pool_create_apart(pool);
}

static const char *path_of(const char *url)
{
    return url + strlen(SQLITE_SCHEME);
}

static void run(wsag_db_t *db, const char *sql)
{
    REQUIRE_OK(db->execute(db, &(wsag_statement_t){.sql = sql}));
}

static void give_back(void *argument)
{
    kept_t *kept = argument;
    wsag_error_clear(kept->db->end(kept->db, false));
    kept->is_taken = false;
}

wsag_db_t *connection_take(const char *url, wsag_access_t access, apr_pool_t *pool)
{
    wsag_db_t *db;
    if (wsag_store_is_shared(url)) {
        REQUIRE_OK(__real_wsag_postgresql_connect(&db, url, access, wsag_pool_create(pool)));
        return db;
    }
    kept_t *kept = all;
    while (kept && (kept->is_taken || kept->access != access || !wsag_same(kept->url, url)))
        kept = kept->next;
    if (!kept) {
        REQUIRE_OK(__real_wsag_sqlite_connect(&db, path_of(url), access, lasting_pool));
        kept = WSAG_NEW(lasting_pool, kept_t);
        *kept = (kept_t){all, apr_pstrdup(lasting_pool, url), access, .db = db};
        all = kept;
    }
    kept->is_taken = true;
    wsag_pool_own(pool, kept, give_back);
    return kept->db;
}

static apr_off_t size_of(const char *url)
{
    apr_finfo_t info;
    return apr_stat(&info, path_of(url), APR_FINFO_SIZE, test_pool) ? 0 : info.size;
}

/* SQLite's own backup would count as a change of the schema. */
void connections_restore(const char *url, const char *original_url)
{
    for (const kept_t *kept = all; kept; kept = kept->next) {
        if (wsag_same(kept->url, url) && kept->access != WSAG_ACCESS_READ)
            run(kept->db, "PRAGMA wal_checkpoint(TRUNCATE)");
    }
    const apr_off_t size = WSAG_MAX(size_of(url), size_of(original_url));
    REQUIRE(
        !apr_file_copy(path_of(original_url), path_of(url), APR_FPROT_FILE_SOURCE_PERMS, test_pool),
        "cannot copy %s to %s", original_url, url);
    /* The log's index remembers the length, and a checkpoint takes a shorter file for corrupt. */
    REQUIRE(!truncate(path_of(url), size), "cannot lengthen %s", url);
    for (const kept_t *kept = all; kept; kept = kept->next)
        run(kept->db, "PRAGMA shrink_memory");
}
