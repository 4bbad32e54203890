/* Random histories of money, against a model that keeps a plain list and adds it up each time. */
#include "tests/unit/books.h"

enum {
    STEPS = 400,
    TICK = 600,
    HOLD = 3 * TICK,
    HOUR = 3600,
    CENT = 10000,
    DEFAULT_CREDIT = 30 * CENT
};

typedef enum holder_t {
    ALICE,
    BOB,
    PROVIDER,
    GRANTS,
    FEES,
    HOLDERS
} holder_t;

static const char *const names[HOLDERS] = {"alice", "bob", WSAG_PROVIDER_ACCOUNT,
                                           WSAG_GRANTS_ACCOUNT, WSAG_FEES_ACCOUNT};

typedef struct move_t {
    int64_t at;
    holder_t payer, payee;
    wsag_money_t amount;
    int64_t grant_entry; /* the site's number for it, if it is a grant */
    wsag_money_t corrected_to;
} move_t;

typedef struct deal_t {
    const char *id;
    holder_t owner;
    int64_t start, length, lapses; /* 0 once it is binding */
    wsag_money_t price;
    bool over;
} deal_t;

static move_t moves[4 * STEPS];
static deal_t deals[STEPS];
static int move_count, deal_count, refusals;
static wsag_money_t credits[] = {DEFAULT_CREDIT, DEFAULT_CREDIT};

static const wsag_user_t *user_of(holder_t holder)
{
    return holder == ALICE ? &alice : &bob;
}

static void move(int64_t at, holder_t payer, holder_t payee, wsag_money_t amount)
{
    if (amount)
        moves[move_count++] = (move_t){at, payer, payee, amount, 0, amount};
}

static wsag_money_t balance_before(holder_t holder, int64_t time)
{
    wsag_money_t sum = 0;
    for (const move_t *each = moves; each < moves + move_count; each++)
        sum += each->at < time ? each->amount * ((each->payee == holder) - (each->payer == holder))
                               : 0;
    return sum;
}

static wsag_money_t held_by(holder_t holder)
{
    wsag_money_t sum = 0;
    for (const deal_t *deal = deals; deal < deals + deal_count; deal++)
        sum += deal->owner == holder && !deal->over ? deal->price : 0;
    return sum;
}

static void end(deal_t *deal, int64_t at)
{
    wsag_money_t charge =
        deal->lapses ? 0 : deal->price * WSAG_MAX(0, at - deal->start) / deal->length;
    move(at, deal->owner, PROVIDER, charge);
    move(at, PROVIDER, FEES, charge * 3 / 100);
    deal->over = true;
}

static void offer(void)
{
    int64_t cpus = 1 + (int64_t)test_random(4), hours = 1 + (int64_t)test_random(3);
    deal_t deal = {.owner = (holder_t)test_random(2),
                   .start = world_now() + HOUR,
                   .length = hours * HOUR,
                   .lapses = test_random(3) ? 0 : world_now() + HOLD,
                   .price = (10 + 5 * cpus * hours) * CENT};
    wsag_error_t *err =
        world_offer(&deal.id, FIXED(deal.start, deal.start + deal.length, .cpus = cpus,
                                    .owner = user_of(deal.owner), .hold = deal.lapses ? HOLD : 0));
    if (held_by(deal.owner) + deal.price - balance_before(deal.owner, INT64_MAX) >
        credits[deal.owner]) {
        ASSERT_FAILS(err, WSAG_ERR_NO_FUNDS, "available");
        refusals++;
    } else {
        ASSERT_OK(err);
        deals[deal_count++] = deal;
    }
}

static void act_on_a_deal(void)
{
    deal_t *deal = deal_count ? &deals[WSAG_MAX(0, deal_count - 1 - (int)test_random(3))] : NULL;
    if (!deal || deal->over)
        return;
    if (test_random(3) == 0) {
        ASSERT_OK(world_command(wsag_core_terminate, user_of(deal->owner), deal->id));
        end(deal, world_now());
    } else if (deal->lapses) {
        ASSERT_OK(world_command(wsag_core_commit, user_of(deal->owner), deal->id));
        deal->lapses = 0;
    } else {
        bool by_owner = test_random(2);
        wsag_money_t amount = (wsag_money_t)test_random(WSAG_MONEY_UNIT / 2);
        books_pay(deal->id, WSAG_FOR_PENALTY, by_owner ? WSAG_CONSUMER : WSAG_PROVIDER, amount);
        move(world_now(), by_owner ? deal->owner : PROVIDER, by_owner ? PROVIDER : deal->owner,
             amount);
    }
}

static void pass_time(void)
{
    world_run_to(world_now() + TICK * (1 + (int64_t)test_random(5)));
    for (deal_t *deal = deals; deal < deals + deal_count; deal++) {
        int64_t due = deal->lapses ? deal->lapses : deal->start + deal->length;
        if (!deal->over && due <= world_now())
            end(deal, due);
    }
    if (test_random(8) == 0)
        world_restart(world_now(), NULL);
}

static void order_once_or_twice(wsag_order_fn *carry_out, wsag_ledger_order_t *order)
{
    for (uint64_t times = 1 + test_random(2); times; times--)
        ASSERT_OK(books_order(carry_out, order));
}

static void grant(void)
{
    holder_t holder = (holder_t)test_random(2);
    wsag_ledger_order_t order = {.user = names[holder],
                                 .amount = 1 + (wsag_money_t)test_random(WSAG_MONEY_UNIT / 2),
                                 .reference = apr_itoa(test_pool, move_count)};
    order_once_or_twice(wsag_ledger_grant, &order);
    move(world_now(), GRANTS, holder, order.amount);
    moves[move_count - 1].grant_entry = order.transfer->key;
}

static void correct(void)
{
    move_t *wrong = &moves[test_random((uint64_t)move_count + 1)];
    wsag_ledger_order_t order = {.entry = wrong->grant_entry,
                                 .amount = (wsag_money_t)test_random(WSAG_MONEY_UNIT / 2),
                                 .reason = "a mistake"};
    wsag_money_t more = order.amount - wrong->corrected_to;
    if (!order.entry || !more)
        return;
    order_once_or_twice(wsag_ledger_correct, &order);
    move(world_now(), more > 0 ? GRANTS : wrong->payee, more > 0 ? wrong->payee : GRANTS,
         more > 0 ? more : -more);
    wrong->corrected_to = order.amount;
}

static void set_credit(void)
{
    const wsag_money_t choices[] = {0, WSAG_MONEY_UNIT, WSAG_DEFAULT_CREDIT, WSAG_UNLIMITED};
    holder_t holder = (holder_t)test_random(2);
    wsag_ledger_order_t order = {.user = names[holder], .amount = choices[test_random(4)]};
    order_once_or_twice(wsag_ledger_set_credit, &order);
    credits[holder] = order.amount == WSAG_DEFAULT_CREDIT ? DEFAULT_CREDIT : order.amount;
}

static void compare_a_statement(holder_t holder)
{
    int64_t from = TICK * (int64_t)test_random((uint64_t)world_now() / TICK + 1);
    int64_t until = from + TICK * (1 + (int64_t)test_random(100));
    wsag_statement_page_t statement = books_statement(names[holder], from, until);
    int entries = 0;
    for (const move_t *each = moves; each < moves + move_count; each++)
        entries += each->at >= from && each->at < until &&
                   (each->payer == holder || each->payee == holder);
    wsag_money_t running = statement.opening;
    for (int i = 0; i < statement.page.items->nelts; i++) {
        const wsag_transfer_t *entry = &APR_ARRAY_IDX(statement.page.items, i, wsag_transfer_t);
        running += wsag_same(entry->payee, names[holder]) ? entry->amount : -entry->amount;
    }
    CU_ASSERT_FATAL(statement.page.items->nelts == entries);
    CU_ASSERT_FATAL(statement.opening == balance_before(holder, from));
    CU_ASSERT_FATAL(statement.closing == balance_before(holder, until));
    CU_ASSERT_FATAL(statement.closing == running);
}

static void the_ledger_agrees_with_the_model(void)
{
    static void (*const actions[])(void) = {offer,     offer, offer,   act_on_a_deal, act_on_a_deal,
                                            pass_time, grant, correct, set_credit,    pass_time};
    world_begin("[capacity]\ncpus = 1000\n[ledger]\nsite_fee = 3%\n"
                "[credit]\nEUR = 0.30\ndefault = 0",
                0);
    for (int step = 0; step < STEPS; step++) {
        actions[test_random(WSAG_COUNT(actions))]();
        for (holder_t holder = 0; holder < HOLDERS; holder++) {
            wsag_account_t account = books_account(names[holder]);
            CU_ASSERT_FATAL(account.balance == balance_before(holder, INT64_MAX));
            CU_ASSERT_FATAL(account.held == held_by(holder));
        }
        compare_a_statement((holder_t)test_random(HOLDERS));
    }
    CU_ASSERT(refusals > 0 && deal_count > 0);
}

CU_TestInfo tests[] = {
    TEST(the_ledger_agrees_with_the_model),
    CU_TEST_INFO_NULL,
};
