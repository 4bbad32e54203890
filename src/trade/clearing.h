/* A member of a clearing site: it states what it owes other sites, and takes off their accounts
 * whatever the clearing site has moved. Both are totals, so a round may fail at any point. */
#ifndef WSAG_TRADE_CLEARING_H
#define WSAG_TRADE_CLEARING_H

#include "agreement/core.h"
#include "base/thread.h"

/** How this site stands with another. An amount is negative where this one is owed or was paid. */
typedef struct wsag_reckoning_t {
    const char *site;
    const char *currency;
    wsag_money_t cleared; /* in this round */
    wsag_money_t open;    /* what is left */
    bool is_member;       /* of the clearing site */
} wsag_reckoning_t;

/** One round, which gives an array of wsag_reckoning_t. Blocks. */
wsag_error_t *wsag_clearing_run(apr_array_header_t **reckonings, wsag_core_t *core,
                                const char *actor, apr_pool_t *pool);

typedef struct wsag_clerk_t {
    wsag_thread_t thread;
} wsag_clerk_t;

/** Have rounds run as often as the configuration says, if it does. */
wsag_error_t *wsag_clerk_start(wsag_clerk_t *clerk, wsag_core_t *core);

/** After wsag_core_stop. */
void wsag_clerk_stop(wsag_clerk_t *clerk);

#endif
