#include "store/retention.h"

#include "store/table.h"

enum {
    KEYS_SOUGHT = 128,
    KEYS_PURGED = 16,
    MOST_ROWS = 256
};

/* Whether no member `m` of the line of `a` meets the condition. */
#define FIRST_KEY "coalesce(nullif(a.forebear, 0), a.key)"
#define NO_MEMBER(condition)                                                                       \
    "NOT EXISTS (SELECT 1 FROM agreements m WHERE m.key = " FIRST_KEY " AND (" condition ")) AND " \
    "NOT EXISTS (SELECT 1 FROM agreements m WHERE m.forebear > 0 AND m.forebear = " FIRST_KEY      \
    " AND (" condition "))"

/* Samples decide violations and their penalties, rewards, the fee for ending early, and some
 * prices. */
#define NEEDS_SAMPLES                                                                              \
    "m.ended = 0 OR m.ended >= ?2 OR m.violations > 0 OR m.unpaid <> 0 OR EXISTS (SELECT 1 FROM "  \
    "transfers WHERE agreement = m.id AND (purpose IN (1, 2, 3) OR m.sampled = 1))"
#define NEEDS_ALL                                                                                  \
    NEEDS_SAMPLES " OR m.is_signed = 1 OR m.access <> 0 OR m.deal > 0 "                            \
                  "OR EXISTS (SELECT 1 FROM transfers WHERE agreement = m.id) "                    \
                  "OR EXISTS (SELECT 1 FROM tasks WHERE agreement = m.key) "                       \
                  "OR EXISTS (SELECT 1 FROM parts WHERE agreement = m.key AND state <= 4) "        \
                  "OR EXISTS (SELECT 1 FROM outbox WHERE agreement = m.key)"

#define SOME(table, column, order)                                                                 \
    "DELETE FROM " table " WHERE " column " = ?1 AND (" order ") IN (SELECT " order " FROM " table \
    " WHERE " column " = ?1 LIMIT ?2) RETURNING 1"
#define ALL(table) "DELETE FROM " table " WHERE workflow = ?1 AND ?2 > 0"
#define OF_AUCTION(table) "DELETE FROM " table " WHERE auction = ?1 AND ?2 > 0"
#define SAMPLES SOME("samples", "agreement", "metric, last_at")

/* An agreement is hidden first, and loses its offer last, so an interrupted purge is taken up. */
static const struct {
    const char *next;       /* the first key after ?1 that has such remains */
    const char *expendable; /* a row if those of ?1 can go at the cutoff ?2 */
    const char *removals[8];
} plans[] = {
    [WSAG_OLD_SAMPLES] = {"SELECT min(agreement) FROM samples WHERE agreement > ?1",
                          "SELECT 1 FROM agreements a WHERE key = ?1 AND " NO_MEMBER(NEEDS_SAMPLES),
                          {SAMPLES}},
    [WSAG_OLD_CUSTODIES] = {"SELECT min(key) FROM custodies WHERE key > ?1",
                            "SELECT 1 FROM custodies WHERE key = ?1 AND closes < ?2",
                            {SOME("custodies", "key", "key")}},
    [WSAG_OLD_AGREEMENTS] = {"SELECT min(key) FROM offers WHERE key > ?1",
                             "SELECT 1 FROM agreements a WHERE key = ?1 AND " NO_MEMBER(NEEDS_ALL),
                             {"UPDATE agreements SET destroyed = 1, revision = 0, monitor = NULL, "
                              "acceptance_address = NULL, acceptance_headers = NULL "
                              "WHERE key = ?1 AND revision > 0 AND ?2 > 0 RETURNING 1",
                              SAMPLES, SOME("events", "agreement", "revision"),
                              SOME("terms", "agreement", "position"),
                              SOME("parts", "agreement", "key"), SOME("offers", "key", "key")}},
    /* Each goes in one step, so that nobody reads half of it. */
    [WSAG_OLD_WORKFLOWS] = {"SELECT min(key) FROM workflows WHERE key > ?1",
                            "SELECT 1 FROM workflows WHERE key = ?1 AND ended > 0 AND ended < ?2",
                            {ALL("workflow_notes"), ALL("workflow_members"), ALL("workflow_links"),
                             ALL("workflow_tasks"), SOME("workflows", "key", "key")}},
    /* One that explains a forfeit stays, as does one whose news has not all arrived. */
    [WSAG_OLD_AUCTIONS] = {"SELECT min(key) FROM auctions WHERE key > ?1",
                           "SELECT 1 FROM auctions WHERE key = ?1 AND ended > 0 AND ended < ?2 AND "
                           "NOT EXISTS (SELECT 1 FROM bids WHERE auction = ?1 AND forfeited > 0) "
                           "AND NOT EXISTS (SELECT 1 FROM outbox WHERE agreement = 0 - ?1)",
                           {OF_AUCTION("auction_events"), OF_AUCTION("auction_awards"),
                            OF_AUCTION("bids"), OF_AUCTION("auction_papers"),
                            OF_AUCTION("auction_lots"), SOME("auctions", "key", "key")}},
};

static void add_number(void *sum, const wsag_sql_value_t *columns)
{
    *(int64_t *)sum += columns[0].number;
}

/* Sets *key to 0 if there is none. */
static wsag_error_t *next(int64_t *key, bool *expendable, const wsag_purge_t *purge, wsag_db_t *db)
{
    int64_t rows = *key = 0;
    WSAG_TRY(wsag_db_scan(db, plans[purge->what].next, WSAG_ARGS(WSAG_NUMBER(purge->after_key)),
                          add_number, key));
    WSAG_TRY(wsag_db_scan(db, plans[purge->what].expendable,
                          WSAG_ARGS(WSAG_NUMBER(*key), WSAG_NUMBER(purge->ended_before)),
                          add_number, &rows));
    *expendable = rows > 0;
    return NULL;
}

wsag_error_t *wsag_store_seek_remains(bool *found, bool *finished, wsag_purge_t *purge,
                                      wsag_db_t *db)
{
    for (int i = 0; i < KEYS_SOUGHT; i++) {
        int64_t key;
        WSAG_TRY(next(&key, found, purge, db));
        *finished = !key;
        if (*found || *finished)
            break;
        purge->after_key = key;
    }
    return NULL;
}

wsag_error_t *wsag_store_purge(void *argument, wsag_db_t *db)
{
    wsag_purge_t *purge = argument;
    const int64_t enough = purge->rows + MOST_ROWS;
    for (int i = 0; i < KEYS_PURGED; i++) {
        int64_t key;
        bool expendable;
        WSAG_TRY(next(&key, &expendable, purge, db));
        for (const char *const *sql = plans[purge->what].removals; expendable && *sql; sql++) {
            WSAG_TRY(wsag_db_scan(db, *sql,
                                  WSAG_ARGS(WSAG_NUMBER(key), WSAG_NUMBER(enough - purge->rows)),
                                  add_number, &purge->rows));
            if (purge->rows >= enough)
                return NULL;
        }
        if (!key)
            break;
        purge->after_key = key;
    }
    return NULL;
}

bool wsag_is_purged(const wsag_agreement_t *agreement)
{
    return agreement->destroyed && !agreement->revision;
}
