/* A file of negotiation rules, which a seller and a buyer then apply to a few deals. */
#include "bargain/strategy.h"
#include "tests/fuzz/fuzz.h"

static void judge(const wsag_rulebook_t *rulebook, int64_t scale, bool sells)
{
    wsag_deal_facts_t deal = {"alice",
                              "batch",
                              "guaranteed",
                              wsag_change_names[scale % WSAG_CHANGE_COUNT],
                              .round = scale,
                              .price = scale * WSAG_MONEY_UNIT,
                              .list_price = 2 * scale * WSAG_MONEY_UNIT,
                              .wait = scale * WSAG_MINUTE,
                              .length = scale * WSAG_HOUR,
                              .amounts = apr_array_make(fuzz_pool, 3, sizeof(wsag_demand_t))};
    wsag_demand_add(deal.amounts, WSAG_RESOURCE_CPUS, scale);
    wsag_demand_add(deal.amounts, WSAG_RESOURCE_MEMORY, scale << 30);
    wsag_demand_add(deal.amounts, "gpus", 1);
    const wsag_strategy_t strategy = {
        WSAG_STATIC_BARGAIN,
        sells,
        .price = {deal.list_price * (sells ? 1 : 0), sells ? deal.price / 2 : deal.list_price},
        .wait = {sells ? WSAG_DAY : 0, sells ? 0 : WSAG_DAY},
        .rounds = 5,
        .rulebook = rulebook};
    wsag_stance_t stance = wsag_decide(&strategy, &deal, fuzz_pool);
    REQUIRE(wsag_demand_of(deal.amounts, WSAG_RESOURCE_CPUS) == scale);
    if (stance.response == WSAG_REJECT) {
        REQUIRE(*stance.reason && wsag_is_utf8(stance.reason) && !strchr(stance.reason, '\n'));
        return;
    }
    REQUIRE(wsag_within_limits(&strategy, &stance.deal));
    REQUIRE(stance.deal.price >= 0 && stance.deal.wait >= 0 && stance.deal.length >= WSAG_SECOND);
    WSAG_EACH (wsag_demand_t, amount, stance.deal.amounts)
        REQUIRE(amount->amount > 0);
    if (stance.response == WSAG_ACCEPT)
        REQUIRE(stance.deal.price == deal.price && stance.deal.wait == deal.wait &&
                stance.deal.length == deal.length && !stance.reshaped);
}

void fuzz_rules(const char *input, size_t size)
{
    xmlDoc *document;
    const wsag_rulebook_t *rulebook;
    if (!ACCEPTS(wsag_xml_parse(&document, input, size, "rules", fuzz_pool)) ||
        !ACCEPTS(wsag_rulebook_read(&rulebook, document, fuzz_pool)))
        return;
    for (int64_t scale = 1; scale <= 1000; scale *= 10) {
        judge(rulebook, scale, true);
        judge(rulebook, scale, false);
    }
}
