#include "store/auctions.h"

#include "base/clock.h"
#include "store/table.h"
#include "store/transfers.h"

#define OF(auction) WSAG_ARGS(WSAG_NUMBER(auction))

#define COLUMN(role, field) WSAG_COLUMN(wsag_auction_t, role, field)
static const wsag_column_t auction_columns[] = {
    COLUMN(SERIAL, key),        COLUMN(FIXED, id),          COLUMN(FIXED, digest),
    COLUMN(FIXED, owner),       COLUMN(FIXED, name),        COLUMN(FIXED, created),
    COLUMN(FIXED, buying),      COLUMN(FIXED, mechanism),   COLUMN(FIXED, sealed),
    COLUMN(FIXED, protocol),    COLUMN(FIXED, currency),    COLUMN(FIXED, opens),
    COLUMN(FIXED, closes),      COLUMN(FIXED, interlude),   COLUMN(FIXED, binding),
    COLUMN(FIXED, reserve),     COLUMN(FIXED, deposit),     COLUMN(FIXED, winners),
    COLUMN(FIXED, all_or_none), COLUMN(FIXED, step),        COLUMN(FIXED, start),
    COLUMN(FIXED, tick),        COLUMN(CHANGING, state),    COLUMN(CHANGING, reason),
    COLUMN(CHANGING, standing), COLUMN(CHANGING, progress), COLUMN(CHANGING, closing),
    COLUMN(CHANGING, due),      COLUMN(CHANGING, decided),  COLUMN(CHANGING, unproven),
    COLUMN(CHANGING, ended),    COLUMN(CHANGING, revision),
};
static const wsag_table_t auction_table = WSAG_TABLE("auctions", wsag_auction_t, auction_columns);

#undef COLUMN
#define COLUMN(role, field) WSAG_COLUMN(wsag_lot_t, role, field)
static const wsag_column_t lot_columns[] = {
    COLUMN(KEY, auction),      COLUMN(KEY, number),    COLUMN(FIXED, name),
    COLUMN(FIXED, units),      COLUMN(FIXED, reserve), COLUMN(FIXED, demands),
    COLUMN(FIXED, slot_start), COLUMN(FIXED, length),  COLUMN(FIXED, hold),
};
static const wsag_table_t lot_table = WSAG_TABLE("auction_lots", wsag_lot_t, lot_columns);

#undef COLUMN
#define COLUMN(role, field) WSAG_COLUMN(wsag_tender_t, role, field)
static const wsag_column_t bid_columns[] = {
    COLUMN(KEY, auction),        COLUMN(KEY, number),     COLUMN(FIXED, bidder),
    COLUMN(FIXED, reference),    COLUMN(FIXED, at),       COLUMN(FIXED, bundle),
    COLUMN(FIXED, turn),         COLUMN(FIXED, best),     COLUMN(CHANGING, amount),
    COLUMN(CHANGING, opening),   COLUMN(CHANGING, state), COLUMN(CHANGING, held),
    COLUMN(CHANGING, forfeited), COLUMN(CHANGING, place), COLUMN(CHANGING, price),
    COLUMN(CHANGING, detail),    COLUMN(FIXED, sealed),
};
static const wsag_table_t bid_table = WSAG_TABLE("bids", wsag_tender_t, bid_columns);
static const wsag_table_t brief_bids = {"bids", sizeof(wsag_tender_t), bid_columns,
                                        WSAG_COUNT(bid_columns) - 1};

#undef COLUMN
#define COLUMN(role, field) WSAG_COLUMN(wsag_award_t, role, field)
static const wsag_column_t award_columns[] = {
    COLUMN(KEY, auction),     COLUMN(KEY, bid),     COLUMN(KEY, lot),
    COLUMN(FIXED, agreement), COLUMN(FIXED, price),
};
static const wsag_table_t award_table = WSAG_TABLE("auction_awards", wsag_award_t, award_columns);

static void add_number(void *sum, const wsag_sql_value_t *columns)
{
    *(int64_t *)sum += columns[0].number;
}

wsag_error_t *wsag_store_add_auction(wsag_db_t *db, wsag_auction_t *auction)
{
    return wsag_db_insert(db, &auction_table, auction);
}

wsag_error_t *wsag_store_update_auction(wsag_db_t *db, const wsag_auction_t *auction)
{
    return wsag_db_update(db, &auction_table, auction);
}

wsag_error_t *wsag_store_auction(wsag_auction_t **auction, wsag_db_t *db, const char *id,
                                 apr_pool_t *pool)
{
    return wsag_db_find(auction, db, &auction_table, "WHERE id = ?1", WSAG_ARGS(WSAG_STRING(id)),
                        pool);
}

wsag_error_t *wsag_store_auction_by_key(wsag_auction_t **auction, wsag_db_t *db, int64_t key,
                                        apr_pool_t *pool)
{
    return wsag_db_find(auction, db, &auction_table, "WHERE key = ?1", OF(key), pool);
}

wsag_error_t *wsag_store_auctions_by_prefix(apr_array_header_t **auctions, wsag_db_t *db,
                                            const char *prefix, apr_pool_t *pool)
{
    return wsag_db_select(
        auctions, db, &auction_table, "WHERE id >= ?1 AND id < ?2 LIMIT 2",
        WSAG_ARGS(WSAG_STRING(prefix), WSAG_STRING(apr_pstrcat(pool, prefix, "g", NULL))), pool);
}

wsag_error_t *wsag_store_auctions(apr_array_header_t **auctions, wsag_db_t *db, bool ended_too,
                                  int64_t before_key, int limit, apr_pool_t *pool)
{
    return wsag_db_select(
        auctions, db, &auction_table,
        ended_too ? "WHERE key < ?1 ORDER BY key DESC LIMIT ?2"
                  : "WHERE ended = 0 AND key < ?1 ORDER BY key DESC LIMIT ?2",
        WSAG_ARGS(WSAG_NUMBER(before_key ? before_key : INT64_MAX), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_count_undecided_auctions(int64_t *count, wsag_db_t *db, const char *owner)
{
    *count = 0;
    return wsag_db_scan(db,
                        "SELECT count(*) FROM auctions INDEXED BY live_auctions WHERE ended = 0 "
                        "AND decided = 0 AND owner = ?1",
                        WSAG_ARGS(WSAG_STRING(owner)), add_number, count);
}

typedef struct agenda_t {
    apr_array_header_t *keys;
    apr_time_t now, next;
} agenda_t;

static void note_auction(void *reader, const wsag_sql_value_t *columns)
{
    agenda_t *agenda = reader;
    if (columns[1].number <= agenda->now || columns[2].number)
        APR_ARRAY_PUSH(agenda->keys, int64_t) = columns[0].number;
    else
        agenda->next = WSAG_MIN(agenda->next, columns[1].number);
}

wsag_error_t *wsag_store_due_auctions(apr_array_header_t **keys, apr_time_t *next, wsag_db_t *db,
                                      apr_time_t now, apr_pool_t *pool)
{
    agenda_t agenda = { *keys = apr_array_make(pool, 4, sizeof(int64_t)), now, WSAG_NEVER};
    WSAG_TRY(wsag_db_scan(db,
                          "SELECT a.key, a.due, (SELECT count(*) FROM auction_lots l "
                          "  JOIN agreements h ON h.key = l.hold WHERE l.auction = a.key "
                          "  AND (h.ended > 0 OR h.observed > 0)) "
                          "FROM auctions a INDEXED BY live_auctions WHERE a.ended = 0",
                          WSAG_NO_ARGS, note_auction, &agenda));
    *next = agenda.next;
    return NULL;
}

wsag_error_t *wsag_store_add_lot(wsag_db_t *db, wsag_lot_t *lot)
{
    return wsag_db_insert(db, &lot_table, lot);
}

wsag_error_t *wsag_store_lots(apr_array_header_t **lots, wsag_db_t *db, int64_t auction,
                              apr_pool_t *pool)
{
    return wsag_db_select(lots, db, &lot_table, "WHERE auction = ?1 ORDER BY number", OF(auction),
                          pool);
}

wsag_error_t *wsag_store_set_paper(wsag_db_t *db, int64_t auction, const char *name,
                                   const char *content)
{
    if (!content)
        return NULL;
    return wsag_db_run(db,
                       "INSERT INTO auction_papers (auction, name, content) VALUES (?1, ?2, ?3) "
                       "ON CONFLICT (auction, name) DO UPDATE SET content = excluded.content",
                       WSAG_ARGS(WSAG_NUMBER(auction), WSAG_STRING(name), WSAG_STRING(content)));
}

wsag_error_t *wsag_store_paper(const char **content, wsag_db_t *db, int64_t auction,
                               const char *name, apr_pool_t *pool)
{
    apr_array_header_t *found = apr_array_make(pool, 1, sizeof(const char *));
    WSAG_TRY(wsag_db_strings(found, db,
                             "SELECT content FROM auction_papers WHERE auction = ?1 AND name = ?2",
                             WSAG_ARGS(WSAG_NUMBER(auction), WSAG_STRING(name))));
    *content = found->nelts ? APR_ARRAY_IDX(found, 0, const char *) : NULL;
    return NULL;
}

wsag_error_t *wsag_store_add_bid(wsag_db_t *db, wsag_tender_t *bid)
{
    return wsag_db_insert(db, &bid_table, bid);
}

wsag_error_t *wsag_store_update_bid(wsag_db_t *db, const wsag_tender_t *bid)
{
    return wsag_db_update(db, &bid_table, bid);
}

wsag_error_t *wsag_store_bids(apr_array_header_t **bids, wsag_db_t *db, int64_t auction,
                              apr_pool_t *pool)
{
    return wsag_db_select(bids, db, &bid_table, "WHERE auction = ?1 ORDER BY number", OF(auction),
                          pool);
}

wsag_error_t *wsag_store_current_bids(apr_array_header_t **bids, wsag_db_t *db, int64_t auction,
                                      apr_pool_t *pool)
{
    return wsag_db_select(bids, db, &brief_bids,
                          "WHERE auction = ?1 AND state <> 1 ORDER BY number", OF(auction), pool);
}

wsag_error_t *wsag_store_standing_bids(apr_array_header_t **bids, wsag_db_t *db, int64_t auction,
                                       int limit, apr_pool_t *pool)
{
    return wsag_db_select(bids, db, &bid_table,
                          "WHERE auction = ?1 AND state = 0 ORDER BY number DESC LIMIT ?2",
                          WSAG_ARGS(WSAG_NUMBER(auction), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_bid_of(wsag_tender_t **bid, wsag_db_t *db, int64_t auction,
                                const char *bidder, const char *reference, apr_pool_t *pool)
{
#define OF_BIDDER "INDEXED BY bids_by_bidder WHERE auction = ?1 AND bidder = ?2 "
    if (reference)
        return wsag_db_find(
            bid, db, &bid_table, OF_BIDDER "AND reference = ?3",
            WSAG_ARGS(WSAG_NUMBER(auction), WSAG_STRING(bidder), WSAG_STRING(reference)), pool);
    return wsag_db_find(bid, db, &bid_table, OF_BIDDER "ORDER BY number DESC LIMIT 1",
                        WSAG_ARGS(WSAG_NUMBER(auction), WSAG_STRING(bidder)), pool);
}

wsag_error_t *wsag_store_count_unopened_bids(int64_t *count, wsag_db_t *db, int64_t auction)
{
    *count = 0;
    return wsag_db_scan(db, "SELECT count(*) FROM bids WHERE auction = ?1 AND opening IS NULL",
                        OF(auction), add_number, count);
}

wsag_error_t *wsag_store_sealed_holds(wsag_money_t *held, wsag_db_t *db, const char *bidder,
                                      const char *currency)
{
    *held = 0;
    return wsag_db_scan(db,
                        "SELECT b.held FROM auctions a INDEXED BY live_auctions CROSS JOIN bids b "
                        "INDEXED BY bids_by_bidder WHERE a.ended = 0 AND a.sealed = 1 "
                        "AND a.decided = 0 AND a.currency = ?2 AND b.auction = a.key "
                        "AND b.bidder = ?1",
                        WSAG_ARGS(WSAG_STRING(bidder), WSAG_STRING(currency)), add_number, held);
}

wsag_error_t *wsag_store_add_award(wsag_db_t *db, wsag_award_t *award)
{
    return wsag_db_insert(db, &award_table, award);
}

wsag_error_t *wsag_store_awards(apr_array_header_t **awards, wsag_db_t *db, int64_t auction,
                                apr_pool_t *pool)
{
    return wsag_db_select(awards, db, &award_table, "WHERE auction = ?1 ORDER BY bid, lot",
                          OF(auction), pool);
}

/* The auctions `a` that meet a condition, and those with a bid `b` that does. */
#define AUCTIONS(problem, condition)                                                               \
    "SELECT 'auction ' || a.id || ': " problem "' FROM auctions a WHERE " condition " LIMIT 100"
#define BIDS(problem, condition)                                                                   \
    "SELECT 'auction ' || a.id || ', bid ' || b.number || ': " problem "' FROM auctions a "        \
    "JOIN bids b ON b.auction = a.key WHERE " condition " LIMIT 100"
#define SIGN "(1 - 2 * a.buying)"
#define AWARDS "FROM auction_awards w WHERE w.auction = a.key AND w.bid = b.number"

wsag_error_t *wsag_store_check_auctions(apr_array_header_t *findings, wsag_db_t *db)
{
    static const char *const checks[] = {
        BIDS("it holds money for nothing",
             "b.held < 0 OR b.held > 0 AND (a.ended > 0 OR b.state IN (1, 5))"),
        BIDS("less is held than it can cost",
             "a.ended = 0 AND b.state = 0 AND (SELECT sum(o.held + o.forfeited) FROM bids o WHERE "
             "o.auction = a.key AND o.bidder = b.bidder) < a.deposit + "
             "CASE WHEN a.buying = 0 AND b.amount > 0 AND b.sealed IS NULL THEN b.amount ELSE 0 "
             "END"),
        BIDS("its state does not fit that of its auction",
             "b.state = 0 AND a.state > 1 OR b.state IN (3, 4, 5) AND a.decided = 0"),
        BIDS("it came late", "b.at < a.opens OR b.at > a.closing"),
        BIDS("its price is not between the reserve and its amount",
             "b.state IN (3, 4) AND (" SIGN " * (b.price - a.reserve) < 0 AND b.bundle IS NULL "
             "OR b.amount >= 0 AND " SIGN " * (b.amount - b.price) < 0)"),
        BIDS("a better bid lost to it",
             "b.state = 3 AND b.bundle IS NULL AND b.amount >= 0 AND EXISTS (SELECT 1 FROM bids o "
             "WHERE o.auction = a.key AND o.state IN (2, 4, 5) AND o.amount >= 0 AND " SIGN
             " * (o.amount - b.amount) > 0)"),
        BIDS("its reservations do not add up to its price",
             "a.buying = 0 AND coalesce((SELECT sum(w.price) " AWARDS "), -1) <> "
             "CASE WHEN b.state = 3 THEN b.price ELSE -1 END"),
        BIDS("a reservation of it has another owner or price",
             "EXISTS (SELECT 1 FROM agreements r JOIN (SELECT w.agreement, w.price " AWARDS
             ") AS won ON r.id = won.agreement WHERE r.owner <> b.bidder OR r.price <> won.price)"),
        AUCTIONS("it has too many winners",
                 "(SELECT count(*) FROM bids b WHERE b.auction = a.key AND b.state = 3 "
                 "AND b.bundle IS NULL) > a.winners"),
        AUCTIONS("it has ended, and a lot is still set aside",
                 "a.ended > 0 AND EXISTS (SELECT 1 FROM auction_lots l JOIN agreements h "
                 "ON h.key = l.hold WHERE l.auction = a.key AND h.ended = 0 AND h.observed = 0)"),
    };
    for (size_t i = 0; i < WSAG_COUNT(checks); i++)
        WSAG_TRY(wsag_db_strings(findings, db, checks[i], WSAG_NO_ARGS));
    return wsag_db_strings(findings, db,
                           "SELECT 'the forfeits of bids differ from their entries' WHERE "
                           "(SELECT coalesce(sum(forfeited), 0) FROM bids) <> "
                           "(SELECT coalesce(sum(amount), 0) FROM transfers WHERE purpose = ?1)",
                           WSAG_ARGS(WSAG_NUMBER(WSAG_FOR_FORFEIT)));
}
