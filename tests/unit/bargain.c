#include "tests/unit/harness.h"

#include "bargain/offers.h"
#include "bargain/strategy.h"
#include "terms/schemas.h"

#define EUR(cents) ((cents)*WSAG_MONEY_UNIT / 100)

static wsag_deal_facts_t deal_at(wsag_money_t price, apr_interval_time_t wait, int64_t round)
{
    wsag_deal_facts_t deal = {"alice",      "batch",
                              "guaranteed", "none",
                              round,        price,
                              EUR(1000),    wait,
                              WSAG_HOUR,    apr_array_make(test_pool, 2, sizeof(wsag_demand_t))};
    wsag_demand_add(deal.amounts, "cpus", 8);
    wsag_demand_add(deal.amounts, "gpus", 2);
    return deal;
}

static wsag_stance_t decide(const wsag_strategy_t *strategy, wsag_deal_facts_t deal)
{
    return wsag_decide(strategy, &deal, test_pool);
}

static void the_state_table_is_the_standards(void)
{
    static const char *const allowed[] = {"1111", "0011", "1011", "0000"};
    for (wsag_offer_state_t parent = 0; parent < WSAG_OFFER_STATE_COUNT; parent++) {
        for (wsag_offer_state_t child = 0; child < WSAG_OFFER_STATE_COUNT; child++)
            CU_ASSERT_EQUAL(wsag_offer_may_follow(parent, child), allowed[parent][child] == '1');
    }
}

static void utility_weighs_price_against_time(void)
{
    const wsag_strategy_t buyer = {.price = {EUR(200), EUR(1000)},
                                   .wait = {0, 4 * WSAG_HOUR},
                                   .time_weight = 0.25,
                                   .rounds = 4};
    wsag_deal_facts_t deal = deal_at(EUR(400), 2 * WSAG_HOUR, 1);
    CU_ASSERT_DOUBLE_EQUAL(wsag_utility(&buyer, &deal), 0.75 * 0.75 + 0.25 * 0.5, 1e-9);
    /* It holds out for 0.75, of which the time gives 0.125. */
    CU_ASSERT_EQUAL(decide(&buyer, deal).deal.price, 3333300);
    CU_ASSERT_EQUAL(decide(&buyer, deal_at(EUR(400), 0, 1)).response, WSAG_ACCEPT);
    CU_ASSERT_EQUAL(decide(&buyer, deal_at(EUR(200), 5 * WSAG_HOUR, 9)).response, WSAG_REJECT);
}

static void a_seller_concedes_at_its_pace(void)
{
    static const int64_t asked[][4] = {[WSAG_STEADY] = {1000, 800, 600, 600},
                                       [WSAG_FIRM] = {1000, 950, 600, 600},
                                       [WSAG_EAGER] = {1000, 650, 600, 600}};
    for (wsag_concession_pace_t pace = 0; pace < WSAG_COUNT(asked); pace++) {
        const wsag_strategy_t seller = {.sells = true,
                                        .price = {EUR(1000), EUR(600)},
                                        .wait = {WSAG_DAY, 0},
                                        .rounds = 2,
                                        .pace = pace};
        for (int round = 1; round <= 4; round++)
            CU_ASSERT_EQUAL(decide(&seller, deal_at(0, 0, round)).deal.price,
                            EUR(asked[pace][round - 1]));
    }
}

static wsag_strategy_t random_side(bool sells)
{
    int64_t low = (int64_t)test_random(EUR(1000)), high = low + (int64_t)test_random(EUR(1000));
    return (wsag_strategy_t){.sells = sells,
                             .price = {sells ? high : low, sells ? low : high},
                             .wait = {sells ? WSAG_DAY : 0, sells ? 0 : WSAG_DAY},
                             .time_weight = (double)test_random(11) / 10,
                             .rounds = 1 + (int64_t)test_random(8),
                             .pace = (wsag_concession_pace_t)test_random(3)};
}

static void two_sides_agree_exactly_where_their_limits_overlap(void)
{
    for (int i = 0; i < 5000; i++) {
        const wsag_strategy_t sides[] = {random_side(true), random_side(false)};
        wsag_money_t price = sides[1].price.best, earlier[] = {INT64_MAX, 0};
        apr_interval_time_t wait = (int64_t)test_random(WSAG_DAY);
        bool agreed = false;
        for (int turn = 0; turn < 20 && !agreed; turn++) {
            const wsag_strategy_t *side = &sides[turn % 2];
            wsag_stance_t stance = decide(side, deal_at(price, wait, 1 + turn / 2));
            CU_ASSERT_FATAL(stance.response != WSAG_REJECT &&
                            wsag_within_limits(side, &stance.deal));
            agreed = stance.response == WSAG_ACCEPT;
            price = stance.deal.price;
            CU_ASSERT_FATAL(agreed || (side->sells ? price <= earlier[0] : price >= earlier[1]));
            earlier[turn % 2] = price;
        }
        CU_ASSERT_FATAL(agreed == (sides[0].price.worst <= sides[1].price.worst));
        CU_ASSERT_FATAL(!agreed ||
                        (sides[0].price.worst <= price && price <= sides[1].price.worst));
    }
}

static void yes_no_never_counters(void)
{
    const wsag_strategy_t seller = {WSAG_YES_NO, true, {EUR(1000), EUR(900)}, .rounds = 4};
    CU_ASSERT_EQUAL(decide(&seller, deal_at(EUR(900), 0, 1)).response, WSAG_ACCEPT);
    ASSERT_TEXT(decide(&seller, deal_at(EUR(899), 0, 9)).reason, "the price is too low");
}

static xmlDoc *rules_of(const char *rules)
{
    xmlDoc *document;
    const char *text =
        apr_psprintf(test_pool, "<Rules xmlns='" WSAG_NS_RULES "'>\n%s</Rules>", rules);
    ASSERT_OK(wsag_xml_parse(&document, text, strlen(text), "rules.xml", test_pool));
    return document;
}

static void rules_apply_in_order(void)
{
    xmlDoc *document = rules_of(
        "<Rule><If Element='user' Is='equal' Value='Bob'/><Reject>not you</Reject></Rule>"
        "<Rule><If Element='counted.gpus' Is='above' Value='1'/><If Element='wait' Is='below' "
        "Value='1h'/>"
        "  <Change Element='counted.gpus' To='1'/><Change Element='wait' To='90m'/></Rule>"
        "<Rule><If Element='price' Is='at-least' Value='90%'/><Accept/></Rule>"
        "<Rule><If Element='round' Is='not' Value='1'/><Change Element='price' To='7.50'/></Rule>");
    const wsag_schemas_t *schemas;
    wsag_strategy_t seller = {WSAG_STATIC_BARGAIN, true, {EUR(1000), 0}, .rounds = 4};
    ASSERT_OK(wsag_schemas_load(&schemas, NULL, test_pool));
    ASSERT_OK(wsag_schemas_validate(schemas, xmlDocGetRootElement(document), test_pool));
    ASSERT_OK(wsag_rulebook_read(&seller.rulebook, document, test_pool));

    CU_ASSERT_EQUAL(decide(&seller, deal_at(EUR(900), WSAG_HOUR, 1)).response, WSAG_ACCEPT);
    CU_ASSERT_EQUAL(decide(&seller, deal_at(EUR(899), WSAG_HOUR, 1)).deal.price, EUR(1000));
    CU_ASSERT_EQUAL(decide(&seller, deal_at(EUR(100), WSAG_HOUR, 2)).deal.price, EUR(750));
    wsag_deal_facts_t deal = deal_at(EUR(950), 0, 1);
    wsag_stance_t changed = decide(&seller, deal);
    CU_ASSERT(changed.reshaped && changed.deal.wait == 90 * WSAG_MINUTE &&
              changed.deal.price == EUR(950));
    CU_ASSERT(wsag_demand_of(changed.deal.amounts, "gpus") == 1 &&
              wsag_demand_of(deal.amounts, "gpus") == 2);
    deal.user = "bob";
    ASSERT_TEXT(decide(&seller, deal).reason, "not you");
    seller.price.worst = EUR(800);
    CU_ASSERT_EQUAL(decide(&seller, deal_at(EUR(100), WSAG_HOUR, 2)).deal.price, EUR(800));
}

static void a_bad_rule_names_its_cause_and_line(void)
{
    static const char *const cases[][2] = {
        {"<Rule/>", "no Accept, Reject or Change"},
        {"<Law/>", "Rule"},
        {"<Rule when='x'><Accept/></Rule>", "no attribute 'when'"},
        {"<Rule><If Element='prise' Is='below' Value='1'/><Accept/></Rule>",
         "'prise' is not user,"},
        {"<Rule><If Element='price' Is='&lt;' Value='1'/><Accept/></Rule>", "'<' is not below,"},
        {"<Rule><If Element='price' Is='below'/><Accept/></Rule>", "needs the attribute Value"},
        {"<Rule><If Element='price' Is='below' Value='1,5'/><Accept/></Rule>", "1,5"},
        {"<Rule><If Element='wait' Is='below' Value='5'/><Accept/></Rule>", "'5'"},
        {"<Rule><If Element='user' Is='below' Value='m'/><Accept/></Rule>",
         "only 'equal' or 'not'"},
        {"<Rule><Change Element='price' To='120%'/></Rule>", "from 0% to 100%"},
        {"<Rule><Change Element='user' To='bob'/></Rule>", "cannot be changed"},
        {"<Rule><Change Element='cpus' To='0'/></Rule>", "'0'"},
        {"<Rule><Accept/><Reject/></Rule>", "one Accept"},
        {"<Rule><Accept/><If Element='round' Is='equal' Value='1'/></Rule>", "each If, and then"},
        {"<Rule><Accept>yes</Accept></Rule>", "must be empty"},
    };
    for (size_t i = 0; i < WSAG_COUNT(cases); i++) {
        const wsag_rulebook_t *rulebook;
        const xmlDoc *document = rules_of(cases[i][0]);
        ASSERT_FAILS(wsag_rulebook_read(&rulebook, document, test_pool), WSAG_ERR_INVALID,
                     cases[i][1]);
        ASSERT_FAILS(wsag_rulebook_read(&rulebook, document, test_pool), WSAG_ERR_INVALID,
                     "rules.xml:2: ");
    }
}

CU_TestInfo tests[] = {
    TEST(the_state_table_is_the_standards),
    TEST(utility_weighs_price_against_time),
    TEST(a_seller_concedes_at_its_pace),
    TEST(two_sides_agree_exactly_where_their_limits_overlap),
    TEST(yes_no_never_counters),
    TEST(rules_apply_in_order),
    TEST(a_bad_rule_names_its_cause_and_line),
    CU_TEST_INFO_NULL,
};
