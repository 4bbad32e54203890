/* How one side, the site or a user, answers the other's offers. */
#ifndef WSAG_BARGAIN_STRATEGY_H
#define WSAG_BARGAIN_STRATEGY_H

#include "bargain/rulebook.h"

typedef enum wsag_tactic_t {
    WSAG_BY_UTILITY,
    WSAG_YES_NO,
    WSAG_STATIC_BARGAIN,
} wsag_tactic_t;

/** Whether most of what will be conceded goes early or late. */
typedef enum wsag_concession_pace_t {
    WSAG_STEADY,
    WSAG_FIRM,
    WSAG_EAGER,
} wsag_concession_pace_t;

/** Utility is 1 at `best` and 0 at `worst`, which is a limit. */
typedef struct wsag_scale_t {
    int64_t best;
    int64_t worst;
} wsag_scale_t;

typedef struct wsag_strategy_t {
    wsag_tactic_t tactic;
    bool sells; /* it likes a high price and a long wait */
    wsag_scale_t price;
    wsag_scale_t wait;
    double time_weight; /* from 0 to 1; the price has the rest */
    int64_t rounds;     /* in which it concedes all that it will */
    wsag_concession_pace_t pace;
    const wsag_rulebook_t *rulebook; /* for a static bargain */
} wsag_strategy_t;

/** Set the tactic ("utility", "yes-no" or "bargain") and the pace ("steady", "firm" or "eager"),
 * and read the rules unless it has its rulebook. Each may be NULL. Rules imply a bargain, and a
 * bargain needs them. */
wsag_error_t *wsag_strategy_choose(wsag_strategy_t *strategy, const char *tactic, const char *pace,
                                   const char *rules_file, apr_pool_t *pool);

/** From 0 to 1. */
double wsag_utility(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal);

bool wsag_within_limits(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal);

/** Never accepts or proposes what is outside the limits. */
wsag_stance_t wsag_decide(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal,
                          apr_pool_t *pool);

#endif
