#include "bargain/strategy.h"

#define PRICE_STEP (WSAG_MONEY_UNIT / 10000)

wsag_error_t *wsag_strategy_choose(wsag_strategy_t *strategy, const char *tactic, const char *pace,
                                   const char *rules_file, apr_pool_t *pool)
{
    static const char *const tactics[] = {"utility", "yes-no", "bargain", NULL};
    static const char *const paces[] = {"steady", "firm", "eager", NULL};
    int which = rules_file ? WSAG_STATIC_BARGAIN : WSAG_BY_UTILITY, speed = WSAG_STEADY;
    WSAG_TRY(tactic ? wsag_word_parse(&which, tactic, tactics) : NULL);
    WSAG_TRY(pace ? wsag_word_parse(&speed, pace, paces) : NULL);
    strategy->tactic = (wsag_tactic_t)which;
    strategy->pace = (wsag_concession_pace_t)speed;
    if (which != WSAG_STATIC_BARGAIN)
        return rules_file ? wsag_errorf(WSAG_ERR_INVALID, "only a bargain goes by rules") : NULL;
    if (!rules_file)
        return wsag_errorf(WSAG_ERR_INVALID, "a bargain needs a file of rules");
    if (strategy->rulebook)
        return NULL;
    xmlDoc *document;
    WSAG_TRY(wsag_xml_read_file(&document, rules_file, pool));
    return wsag_rulebook_read(&strategy->rulebook, document, pool);
}

static bool is_as_good(const wsag_strategy_t *strategy, int64_t value, int64_t other)
{
    return strategy->sells ? value >= other : value <= other;
}

static double score(const wsag_strategy_t *strategy, wsag_scale_t scale, int64_t value)
{
    if (is_as_good(strategy, scale.worst, value) && value != scale.worst)
        return 0;
    if (is_as_good(strategy, value, scale.best))
        return 1;
    return (double)(scale.worst - value) / (double)(scale.worst - scale.best);
}

double wsag_utility(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal)
{
    return (1 - strategy->time_weight) * score(strategy, strategy->price, deal->price) +
           strategy->time_weight * score(strategy, strategy->wait, deal->wait);
}

bool wsag_within_limits(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal)
{
    return is_as_good(strategy, deal->price, strategy->price.worst) &&
           is_as_good(strategy, deal->wait, strategy->wait.worst);
}

/* The utility that it holds out for. A buyer has made its first move before it is answered. */
static double aspiration(const wsag_strategy_t *strategy, int64_t round)
{
    double gone =
        (double)WSAG_MIN(round - strategy->sells, strategy->rounds) / (double)strategy->rounds;
    if (strategy->pace == WSAG_FIRM)
        return 1 - gone * gone * gone;
    return strategy->pace == WSAG_EAGER ? (1 - gone) * (1 - gone) * (1 - gone) : 1 - gone;
}

/* The price at which the deal would be worth just that, rounded in this side's favour. */
static wsag_money_t price_for(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal)
{
    wsag_scale_t scale = strategy->price;
    double wanted = aspiration(strategy, deal->round) -
                    strategy->time_weight * score(strategy, strategy->wait, deal->wait);
    if (wanted <= 0)
        return scale.worst;
    if (wanted >= 1 - strategy->time_weight)
        return scale.best;
    double given = 1 - wanted / (1 - strategy->time_weight);
    wsag_money_t step = (wsag_money_t)(given * (double)(scale.worst - scale.best) * (1 + 1e-12));
    wsag_money_t price = scale.best + step - step % PRICE_STEP;
    return is_as_good(strategy, price, scale.worst) ? price : scale.worst;
}

static wsag_stance_t at_price(wsag_stance_t stance, wsag_money_t price)
{
    stance.response = WSAG_COUNTER;
    stance.deal.price = price;
    return stance;
}

static wsag_stance_t bargain(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal,
                             apr_pool_t *pool)
{
    wsag_ruling_t ruling = wsag_rulebook_apply(strategy->rulebook, deal, pool);
    wsag_stance_t stance = ruling.stance;
    if (stance.response == WSAG_REJECT)
        return stance;
    /* A seller gives nothing away that no rule speaks of. */
    if (strategy->sells && !ruling.settles_price && deal->price < strategy->price.best)
        return at_price(stance, strategy->price.best);
    bool passes_limit = !is_as_good(strategy, stance.deal.price, strategy->price.worst);
    return stance.response == WSAG_COUNTER && passes_limit ? at_price(stance, strategy->price.worst)
                                                           : stance;
}

wsag_stance_t wsag_decide(const wsag_strategy_t *strategy, const wsag_deal_facts_t *deal,
                          apr_pool_t *pool)
{
    wsag_stance_t stance = {WSAG_ACCEPT, *deal, false, NULL};
    if (strategy->tactic == WSAG_STATIC_BARGAIN)
        stance = bargain(strategy, deal, pool);
    else if (strategy->tactic == WSAG_BY_UTILITY &&
             !is_as_good(strategy, deal->price, price_for(strategy, deal)))
        stance = at_price(stance, price_for(strategy, deal));
    if (stance.response == WSAG_REJECT || wsag_within_limits(strategy, &stance.deal))
        return stance;
    bool by_price = is_as_good(strategy, stance.deal.wait, strategy->wait.worst);
    return (wsag_stance_t){WSAG_REJECT, *deal, false,
                           !by_price         ? "it starts too late"
                           : strategy->sells ? "the price is too low"
                                             : "the price is too high"};
}
