#include "veil/sealing.h"

#include "base/letters.h"
#include "veil/ballot.h"

static wsag_error_t *read_keys(apr_array_header_t *keys, const char *trusted)
{
    wsag_curve_t curve = wsag_curve_create(keys->pool);
    char *rest = apr_pstrdup(keys->pool, trusted);
    const char *line_end = strchr(trusted, '\n') ? "\n" : "\r";
    for (int number = 1; rest; number++) {
        char *state, *key = apr_strtok(strsep(&rest, line_end), " \t\r", &state);
        if (!key || *key == '#')
            continue;
        wsag_lower(key);
        if (!wsag_public_key_parse(&curve, key))
            return wsag_errorf(WSAG_ERR_INVALID,
                               "line %d of the evaluators' keys: '%s' is not what 'wsag evaluator "
                               "key' prints",
                               number, wsag_printable(key, 80, keys->pool));
        APR_ARRAY_PUSH(keys, const char *) = key;
    }
    return NULL;
}

wsag_error_t *wsag_sealing_check_trust(const wsag_charter_t *charter, const char *trusted,
                                       apr_pool_t *scratch_pool)
{
    apr_array_header_t *keys = apr_array_make(scratch_pool, 8, sizeof(const char *));
    wsag_text_t *strangers = wsag_text_make(200, scratch_pool);
    WSAG_TRY(read_keys(keys, trusted));
    for (int i = 0; i < charter->evaluators; i++) {
        if (wsag_name_index(charter->keys[i], (const char *const *)keys->elts,
                            (size_t)keys->nelts) < 0)
            wsag_text_addf(strangers, "\n%s, said to be %s", charter->keys[i], charter->names[i]);
    }
    return strangers->size ? wsag_errorf(WSAG_ERR_SIGNATURE,
                                         "the auction has evaluators whose keys you do not trust; "
                                         "get each from its own site, not from this message:%s",
                                         strangers->data)
                           : NULL;
}

wsag_error_t *wsag_seal(const char **sealed, wsag_board_t *board, const char *bidder,
                        wsag_money_t amount)
{
    int level;
    WSAG_TRY(wsag_board_reach(board, WSAG_ENTRY_BID));
    WSAG_TRY(wsag_charter_level(&level, &board->charter, amount, board->curve.pool));
    *sealed = wsag_ballot_make(board, bidder, level);
    return NULL;
}
