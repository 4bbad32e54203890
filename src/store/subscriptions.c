#include "store/subscriptions.h"

#include "store/batch.h"

#define HAS_BACKLOG "EXISTS (SELECT 1 FROM outbox WHERE subscription = subscriptions.key)"

static const wsag_column_t subscription_columns[] = {
    WSAG_COLUMN(wsag_subscription_t, SERIAL, key),
    WSAG_COLUMN(wsag_subscription_t, FIXED, id),
    WSAG_COLUMN(wsag_subscription_t, FIXED, subscriber),
    WSAG_COLUMN(wsag_subscription_t, FIXED, agreement),
    WSAG_COLUMN(wsag_subscription_t, FIXED, owner),
    WSAG_COLUMN(wsag_subscription_t, FIXED, topics),
    WSAG_COLUMN(wsag_subscription_t, FIXED, channel),
    WSAG_COLUMN(wsag_subscription_t, FIXED, receiver),
    WSAG_COLUMN(wsag_subscription_t, FIXED, soap_headers),
    WSAG_COLUMN(wsag_subscription_t, FIXED, soap_version),
    WSAG_COLUMN(wsag_subscription_t, FIXED, secret),
    WSAG_COLUMN(wsag_subscription_t, CHANGING, ends),
    WSAG_COLUMN(wsag_subscription_t, CHANGING, problem),
};
static const wsag_table_t subscription_table =
    WSAG_TABLE("subscriptions", wsag_subscription_t, subscription_columns);

static const wsag_column_t cursor_columns[] = {
    WSAG_COLUMN(wsag_cursor_t, KEY, subscription),
    WSAG_COLUMN(wsag_cursor_t, KEY, agreement),
    WSAG_COLUMN(wsag_cursor_t, CHANGING, revision),
    WSAG_COLUMN(wsag_cursor_t, CHANGING, turn),
};
static const wsag_table_t cursor_table = WSAG_TABLE("outbox", wsag_cursor_t, cursor_columns);

#define COLUMN(role, field) WSAG_COLUMN(wsag_auction_event_t, role, field)
static const wsag_column_t event_columns[] = {
    COLUMN(KEY, auction), COLUMN(KEY, addressee), COLUMN(KEY, revision), COLUMN(FIXED, at),
    COLUMN(FIXED, bid),   COLUMN(FIXED, state),   COLUMN(FIXED, why),
};
static const wsag_table_t event_table =
    WSAG_TABLE("auction_events", wsag_auction_event_t, event_columns);

const char *wsag_topic_name(int topic)
{
    return topic == WSAG_AUCTION_TOPIC ? "auction" : wsag_event_kind_names[topic];
}

wsag_error_t *wsag_store_add_subscription(wsag_db_t *db, wsag_subscription_t *subscription)
{
    return wsag_db_insert(db, &subscription_table, subscription);
}

wsag_error_t *wsag_store_update_subscription(wsag_db_t *db, const wsag_subscription_t *subscription)
{
    return wsag_db_update(db, &subscription_table, subscription);
}

wsag_error_t *wsag_store_remove_subscription(wsag_db_t *db, int64_t key)
{
    return wsag_db_run(db, "DELETE FROM subscriptions WHERE key = ?1", WSAG_ARGS(WSAG_NUMBER(key)));
}

wsag_error_t *wsag_store_remove_lapsed_subscriptions(wsag_db_t *db, apr_time_t now)
{
    return wsag_db_run(db, "DELETE FROM subscriptions WHERE ends <= ?1",
                       WSAG_ARGS(WSAG_NUMBER(now)));
}

wsag_error_t *wsag_store_remove_spent_subscriptions(wsag_db_t *db, const char *subscriber)
{
    return wsag_db_run(
        db,
        "DELETE FROM subscriptions WHERE subscriber = ?1 AND NOT " HAS_BACKLOG
        " AND (SELECT ended FROM agreements WHERE key = subscriptions.agreement) > 0",
        WSAG_ARGS(WSAG_STRING(subscriber)));
}

wsag_error_t *wsag_store_trim_watches(wsag_db_t *db, const char *subscriber, int64_t count)
{
    return wsag_db_run(
        db,
        "DELETE FROM subscriptions WHERE subscriber = ?1 AND channel = ?2 AND key NOT IN "
        "(SELECT key FROM subscriptions WHERE subscriber = ?1 AND channel = ?2 "
        "ORDER BY ends DESC LIMIT ?3)",
        WSAG_ARGS(WSAG_STRING(subscriber), WSAG_NUMBER(WSAG_BY_POLLING), WSAG_NUMBER(count)));
}

wsag_error_t *wsag_store_subscription(wsag_subscription_t **subscription, wsag_db_t *db,
                                      const char *id, apr_time_t now, apr_pool_t *pool)
{
    return wsag_db_find(subscription, db, &subscription_table, "WHERE id = ?1 AND ends > ?2",
                        WSAG_ARGS(WSAG_STRING(id), WSAG_NUMBER(now)), pool);
}

wsag_error_t *wsag_store_subscription_by_key(wsag_subscription_t **subscription, wsag_db_t *db,
                                             int64_t key, apr_time_t now, apr_pool_t *pool)
{
    return wsag_db_find(subscription, db, &subscription_table, "WHERE key = ?1 AND ends > ?2",
                        WSAG_ARGS(WSAG_NUMBER(key), WSAG_NUMBER(now)), pool);
}

wsag_error_t *wsag_store_subscriptions(apr_array_header_t **subscriptions, wsag_db_t *db,
                                       const char *subscriber, apr_time_t now, apr_pool_t *pool)
{
    return wsag_db_select(
        subscriptions, db, &subscription_table,
        apr_pstrcat(pool, "WHERE ends > ?1 AND channel <> ?2",
                    subscriber ? " AND subscriber = ?3" : "", " ORDER BY key", NULL),
        WSAG_ARGS(WSAG_NUMBER(now), WSAG_NUMBER(WSAG_BY_POLLING), WSAG_STRING(subscriber)), pool);
}

static void add_listener(void *listeners, const wsag_sql_value_t *columns)
{
    APR_ARRAY_PUSH((apr_array_header_t *)listeners, wsag_listener_t) =
        (wsag_listener_t){columns[0].number, (wsag_channel_t)columns[1].number};
}

#define IDLE_LISTENERS(scope)                                                                      \
    "SELECT key, channel FROM subscriptions WHERE " scope " AND (topics & ?3) <> 0 AND ends > ?4 " \
    "AND NOT EXISTS (SELECT 1 FROM outbox WHERE subscription = subscriptions.key "                 \
    "AND outbox.agreement = ?1)"

/* Every change of an agreement asks this. With OR or IN, SQLite would build a table each time. */
wsag_error_t *wsag_store_idle_listeners(apr_array_header_t *listeners, wsag_db_t *db,
                                        const wsag_agreement_t *agreement, unsigned topics,
                                        apr_time_t now)
{
    // clang-format off
    static const char sql[] = IDLE_LISTENERS("agreement = ?1")
        " UNION ALL " IDLE_LISTENERS("agreement = 0 AND owner = ?2")
        " UNION ALL " IDLE_LISTENERS("agreement = 0 AND owner = '" WSAG_ANY_OWNER "'");
    // clang-format on
    /* Nothing refers to an agreement that is held back, so all of an owner's get one answer. */
    const char *unheard =
        wsag_store_holds_back(db, agreement)
            ? apr_psprintf(listeners->pool, "unheard %u %s", topics, agreement->owner)
            : NULL;
    if (unheard && wsag_batch_knows(db, unheard))
        return NULL;
    int before = listeners->nelts;
    WSAG_TRY(wsag_db_scan(db, sql,
                          WSAG_ARGS(WSAG_NUMBER(agreement->key), WSAG_STRING(agreement->owner),
                                    WSAG_NUMBER(topics), WSAG_NUMBER(now)),
                          add_listener, listeners));
    if (unheard && listeners->nelts == before)
        wsag_batch_note(db, unheard);
    return NULL;
}

typedef struct audience_t {
    apr_array_header_t *idle; /* wsag_listener_t */
    bool exists;
} audience_t;

static void add_to_audience(void *reader, const wsag_sql_value_t *columns)
{
    audience_t *audience = reader;
    audience->exists = true;
    if (!columns[2].number)
        add_listener(audience->idle, columns);
}

wsag_error_t *wsag_store_post_auction_event(apr_array_header_t *listeners, wsag_db_t *db,
                                            wsag_auction_event_t *event)
{
    audience_t audience = {listeners, false};
    wsag_cursor_t cursor = {0, -event->auction, 0, event->at};
    int first = listeners->nelts;
    WSAG_TRY(wsag_db_scan(
        db,
        "SELECT key, channel, (SELECT count(*) FROM outbox WHERE subscription = subscriptions.key "
        "AND outbox.agreement = ?1) FROM subscriptions INDEXED BY subscriptions_by_subscriber "
        "WHERE subscriber = ?2 AND agreement = 0 AND (topics & ?3) <> 0 AND ends > ?4",
        WSAG_ARGS(WSAG_NUMBER(cursor.agreement), WSAG_STRING(event->addressee),
                  WSAG_NUMBER(1 << WSAG_AUCTION_TOPIC), WSAG_NUMBER(event->at)),
        add_to_audience, &audience));
    if (!audience.exists)
        return NULL;
    WSAG_TRY(wsag_db_scan(db,
                          "SELECT coalesce(max(revision), 0) FROM auction_events "
                          "WHERE auction = ?1 AND addressee = ?2",
                          WSAG_ARGS(WSAG_NUMBER(event->auction), WSAG_STRING(event->addressee)),
                          wsag_keep_number, &cursor.revision));
    for (int i = first; i < listeners->nelts; i++) {
        cursor.subscription = APR_ARRAY_IDX(listeners, i, wsag_listener_t).key;
        WSAG_TRY(wsag_store_add_cursor(db, &cursor));
    }
    event->revision = cursor.revision + 1;
    return wsag_db_insert(db, &event_table, event);
}

wsag_error_t *wsag_store_auction_events(apr_array_header_t **events, wsag_db_t *db, int64_t auction,
                                        const char *addressee, int64_t after, int limit,
                                        apr_pool_t *pool)
{
    return wsag_db_select(
        events, db, &event_table,
        "WHERE auction = ?1 AND addressee = ?2 AND revision > ?3 ORDER BY revision LIMIT ?4",
        WSAG_ARGS(WSAG_NUMBER(auction), WSAG_STRING(addressee), WSAG_NUMBER(after),
                  WSAG_NUMBER(limit)),
        pool);
}

wsag_error_t *wsag_store_add_cursor(wsag_db_t *db, wsag_cursor_t *cursor)
{
    return wsag_db_insert(db, &cursor_table, cursor);
}

#define DROP_CURSOR_AT(end)                                                                        \
    "DELETE FROM outbox WHERE subscription = ?1 AND agreement = ?2 AND ?3 >= (SELECT " end ")"

wsag_error_t *wsag_store_advance_cursor(wsag_db_t *db, const wsag_cursor_t *cursor)
{
    const wsag_arguments_t arguments =
        WSAG_ARGS(WSAG_NUMBER(cursor->subscription), WSAG_NUMBER(cursor->agreement),
                  WSAG_NUMBER(cursor->revision), WSAG_NUMBER(cursor->turn));
    WSAG_TRY(wsag_db_run(
        db,
        cursor->agreement > 0
            ? DROP_CURSOR_AT("revision FROM agreements WHERE key = ?2")
            : DROP_CURSOR_AT("max(revision) FROM auction_events WHERE auction = 0 - ?2 AND "
                             "addressee = (SELECT subscriber FROM subscriptions WHERE key = ?1)"),
        arguments));
    return wsag_db_run(db,
                       "UPDATE outbox SET revision = ?3, turn = ?4 "
                       "WHERE subscription = ?1 AND agreement = ?2 AND revision < ?3",
                       arguments);
}

wsag_error_t *wsag_store_cursors(apr_array_header_t **cursors, wsag_db_t *db, int64_t subscription,
                                 int limit, apr_pool_t *pool)
{
    return wsag_db_select(cursors, db, &cursor_table,
                          "WHERE subscription = ?1 ORDER BY turn, agreement LIMIT ?2",
                          WSAG_ARGS(WSAG_NUMBER(subscription), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_count_cursors(int64_t *count, wsag_db_t *db, int64_t subscription,
                                       apr_pool_t *scratch_pool)
{
    apr_array_header_t *counts;
    WSAG_TRY(wsag_db_numbers(&counts, db, "SELECT count(*) FROM outbox WHERE subscription = ?1",
                             WSAG_ARGS(WSAG_NUMBER(subscription)), scratch_pool));
    *count = APR_ARRAY_IDX(counts, 0, int64_t);
    return NULL;
}

wsag_error_t *wsag_store_backlogged(apr_array_header_t *listeners, wsag_db_t *db)
{
    return wsag_db_scan(
        db, "SELECT key, channel FROM subscriptions WHERE channel <> ?1 AND " HAS_BACKLOG,
        WSAG_ARGS(WSAG_NUMBER(WSAG_BY_POLLING)), add_listener, listeners);
}
