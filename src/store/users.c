#include "store/users.h"

#include "store/memo.h"

static const wsag_column_t columns[] = {
    WSAG_COLUMN(wsag_user_t, SERIAL, key),        WSAG_COLUMN(wsag_user_t, FIXED, name),
    WSAG_COLUMN(wsag_user_t, FIXED, admin),       WSAG_COLUMN(wsag_user_t, FIXED, created),
    WSAG_COLUMN(wsag_user_t, FIXED, affiliation), WSAG_COLUMN(wsag_user_t, CHANGING, expires),
    WSAG_COLUMN(wsag_user_t, CHANGING, revoked),
};
static const wsag_table_t table = WSAG_TABLE("users", wsag_user_t, columns);

wsag_error_t *wsag_store_add_user(wsag_db_t *db, wsag_user_t *user)
{
    return wsag_db_insert(db, &table, user);
}

wsag_error_t *wsag_store_update_user(wsag_db_t *db, const wsag_user_t *user)
{
    return wsag_db_update(db, &table, user);
}

wsag_error_t *wsag_store_user(wsag_user_t **user, wsag_db_t *db, const char *name, apr_pool_t *pool)
{
    return wsag_db_find(user, db, &table, "WHERE name = ?1", WSAG_ARGS(WSAG_STRING(name)), pool);
}

wsag_error_t *wsag_store_users(apr_array_header_t **users, wsag_db_t *db, apr_pool_t *pool)
{
    return wsag_db_select(users, db, &table, "ORDER BY name", WSAG_NO_ARGS, pool);
}

wsag_error_t *wsag_store_set_credential(wsag_db_t *db, const wsag_user_t *user,
                                        wsag_credential_kind_t kind, const char *digest)
{
    WSAG_TRY(wsag_db_run(db, "DELETE FROM credentials WHERE holder = ?1 AND kind = ?2",
                         WSAG_ARGS(WSAG_NUMBER(user->key), WSAG_NUMBER(kind))));
    WSAG_TRY(
        wsag_db_run(db, "INSERT INTO credentials (holder, kind, digest) VALUES (?1, ?2, ?3)",
                    WSAG_ARGS(WSAG_NUMBER(user->key), WSAG_NUMBER(kind), WSAG_STRING(digest))));
    return db->settle(db);
}

wsag_error_t *wsag_store_credential_holder(wsag_user_t **user, wsag_db_t *db,
                                           wsag_credential_kind_t kind, const char *digest,
                                           apr_pool_t *pool)
{
    return wsag_db_recall(user, db, &table,
                          "JOIN credentials ON holder = key WHERE digest = ?1 AND kind = ?2",
                          WSAG_ARGS(WSAG_STRING(digest), WSAG_NUMBER(kind)), pool);
}

wsag_error_t *wsag_store_check_unused(void *pool, wsag_db_t *db)
{
    wsag_user_t *user;
    WSAG_TRY(wsag_db_find(&user, db, &table, "LIMIT 1", WSAG_NO_ARGS, pool));
    return user ? wsag_errorf(WSAG_ERR_CONFLICT, "that database already holds a site") : NULL;
}
