/* A deal inside a step. */
#ifndef WSAG_AGREEMENT_DEAL_CASE_H
#define WSAG_AGREEMENT_DEAL_CASE_H

#include "agreement/deal.h"

typedef struct wsag_deal_case_t {
    wsag_deal_t deal;
    wsag_deal_t saved;
    wsag_step_t *step;
    wsag_case_t *parts[WSAG_MOST_PARTS];
    int count;
} wsag_deal_case_t;

wsag_error_t *wsag_deal_case_load(wsag_deal_case_t *dealing, wsag_step_t *step, int64_t key);

/** Make the moves that its parts' records call for, bind or end the parts to match, and save it. */
wsag_error_t *wsag_deal_case_follow(wsag_deal_case_t *dealing);

/** Make a move of the provider's table, and note what that says to the requester. */
wsag_error_t *wsag_deal_take(wsag_deal_t *deal, wsag_ally_t by, wsag_msg_t message);

/** The same for one that may end it. The first ending's `by` and `reason` are kept. */
wsag_error_t *wsag_deal_end(wsag_deal_t *deal, wsag_ally_t by, wsag_msg_t message,
                            const char *reason);

#endif
