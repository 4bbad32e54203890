/* Who may see which agreements. */
#include <stdlib.h>

#include "agreement/core.h"
#include "store/relations.h"
#include "store/retention.h"

wsag_error_t *wsag_no_such_agreement(const char *id, apr_pool_t *scratch_pool)
{
    return wsag_errorf(WSAG_ERR_NOT_FOUND, "you have no agreement '%s'",
                       wsag_printable(id, 80, scratch_pool));
}

wsag_error_t *wsag_core_find(wsag_agreement_t **result, wsag_db_t *db, const wsag_user_t *user,
                             const char *id, apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_agreement(result, db, id, pool));
    const wsag_agreement_t *agreement = *result;
    if (agreement && wsag_agreement_is_visible(agreement)) {
        if (user->admin || wsag_same(agreement->owner, user->name))
            return NULL;
        apr_array_header_t *claimants;
        WSAG_TRY(wsag_store_claimants(&claimants, db, agreement->key, pool));
        if (wsag_name_index(user->name, (const char *const *)claimants->elts,
                            (size_t)claimants->nelts) >= 0)
            return NULL;
    }
    return wsag_no_such_agreement(id, pool);
}

wsag_error_t *wsag_core_find_evidence(wsag_agreement_t **result, wsag_db_t *db,
                                      const wsag_user_t *user, const char *id, apr_pool_t *pool)
{
    WSAG_TRY(wsag_store_agreement(result, db, id, pool));
    bool only_hidden = *result && (*result)->destroyed && !wsag_is_purged(*result);
    return user->admin && only_hidden ? NULL : wsag_core_find(result, db, user, id, pool);
}

static int newest_first(const void *left, const void *right)
{
    return ((const wsag_agreement_t *)left)->key < ((const wsag_agreement_t *)right)->key ? 1 : -1;
}

/* No index has the AgreementIds, but an id follows from one and its owner. */
static wsag_error_t *add_named(apr_array_header_t *agreements, wsag_db_t *db, const char *owner,
                               wsag_filter_t filter, apr_pool_t *pool)
{
    const char *id = wsag_agreement_id_of(owner, filter.agreement_id, pool);
    if (filter.id_prefix && strncmp(id, filter.id_prefix, strlen(filter.id_prefix)) != 0)
        return NULL;
    wsag_agreement_t *exists;
    apr_array_header_t *found;
    WSAG_TRY(wsag_store_agreement(&exists, db, id, pool));
    if (!exists)
        return NULL;
    filter.id_prefix = id;
    WSAG_TRY(wsag_store_agreements(&found, db, &filter, pool));
    apr_array_cat(agreements, found);
    return NULL;
}

static wsag_error_t *list_named(apr_array_header_t **agreements, wsag_db_t *db,
                                wsag_filter_t filter, apr_pool_t *pool)
{
    *agreements = apr_array_make(pool, 1, sizeof(wsag_agreement_t));
    if (filter.owner && !filter.claimable_too)
        return add_named(*agreements, db, filter.owner, filter, pool);
    apr_array_header_t *users;
    WSAG_TRY(wsag_store_users(&users, db, pool));
    WSAG_EACH (const wsag_user_t, user, users)
        WSAG_TRY(add_named(*agreements, db, user->name, filter, pool));
    qsort((*agreements)->elts, (size_t)(*agreements)->nelts, sizeof(wsag_agreement_t),
          newest_first);
    (*agreements)->nelts = WSAG_MIN((*agreements)->nelts, filter.limit);
    return NULL;
}

wsag_error_t *wsag_core_list(apr_array_header_t **agreements, wsag_db_t *db,
                             const wsag_user_t *user, wsag_filter_t filter, apr_pool_t *pool)
{
    if (!user->admin && filter.owner && !wsag_same(filter.owner, user->name))
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "only an administrator may list another user's agreements");
    filter.claimable_too =
        !filter.owner && (filter.id_prefix || filter.kinds == 1U << WSAG_KIND_RESERVATION);
    if (!user->admin)
        filter.owner = user->name;
    filter.hidden_too = false;
    return filter.agreement_id ? list_named(agreements, db, filter, pool)
                               : wsag_store_agreements(agreements, db, &filter, pool);
}
