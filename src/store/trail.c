#include "store/trail.h"

#include "base/log.h"
#include "store/table.h"

static const wsag_column_t columns[] = {
    WSAG_COLUMN(wsag_act_t, SERIAL, key),      WSAG_COLUMN(wsag_act_t, FIXED, at),
    WSAG_COLUMN(wsag_act_t, FIXED, actor),     WSAG_COLUMN(wsag_act_t, FIXED, interface),
    WSAG_COLUMN(wsag_act_t, FIXED, operation), WSAG_COLUMN(wsag_act_t, FIXED, details),
};
static const wsag_table_t table = WSAG_TABLE("trail", wsag_act_t, columns);

void wsag_store_note(wsag_db_t *db, const char *key, const char *value)
{
    if (db->intent)
        wsag_text_add_field(db->intent->details, key, value);
}

wsag_error_t *wsag_store_add_act(wsag_db_t *db, const wsag_intent_t *intent)
{
    if (intent->if_noted && !intent->details->size)
        return NULL;
    wsag_act_t act = intent->act;
    act.at = apr_time_now();
    act.details = wsag_trim(intent->details->data, intent->details->pool);
    return wsag_db_insert(db, &table, &act);
}

#define PASSES(order)                                                                              \
    "AND +at < ?3 AND (?4 IS NULL OR actor = ?4) AND (?5 IS NULL OR operation = ?5) "              \
    "AND (?6 IS NULL OR replace(lower(details), lower(?6), '') <> lower(details)) "                \
    "ORDER BY " order " DESC LIMIT ?7"

wsag_error_t *wsag_store_acts(apr_array_header_t **acts, wsag_db_t *db,
                              const wsag_act_filter_t *filter, apr_pool_t *pool)
{
    /* The filter that is likely to be the narrowest chooses the index. */
    const char *way = filter->from    ? "WHERE key IN (SELECT key FROM trail WHERE at >= ?2 "
                                        "AND at < ?3) AND +key < ?1 " PASSES("key")
                      : filter->actor ? "WHERE actor = ?4 AND key + 0 < ?1 " PASSES("key + 0")
                      : filter->operation
                          ? "WHERE operation = ?5 AND key + 0 < ?1 " PASSES("key + 0")
                          : "WHERE key < ?1 " PASSES("key");
    return wsag_db_select(acts, db, &table, way,
                          WSAG_ARGS(WSAG_NUMBER(filter->before_key), WSAG_NUMBER(filter->from),
                                    WSAG_NUMBER(filter->until), WSAG_STRING(filter->actor),
                                    WSAG_STRING(filter->operation), WSAG_STRING(filter->about),
                                    WSAG_NUMBER(filter->limit)),
                          pool);
}
