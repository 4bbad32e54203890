#include "tests/simulation/actions.h"

#include "agreement/case.h"
#include "tests/simulation/administration.h"
#include "tests/simulation/auctions.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/commands.h"
#include "tests/simulation/offers.h"
#include "tests/simulation/outside.h"
#include "tests/simulation/workflows.h"
#include "tests/unit/flows.h"

#define KIND(name) (1U << WSAG_KIND_##name)
#define ANY_KIND (~0U)

static void think(int64_t most_seconds)
{
    fiber_sleep(test_between(0, most_seconds * WSAG_SECOND));
}

static const wsag_user_t *some_user(void)
{
    return (const wsag_user_t *[]){&alice, &alice, &bob, &carol, &dave}[test_random(5)];
}

/* Mostly one that is in force; or NULL. */
static known_t *some_agreement_at(const site_t *site, unsigned kinds)
{
    known_t *chosen = NULL;
    uint64_t seen = 0;
    const bool any_state = one_in(6);
    EACH_KNOWN (known, site) {
        if (known->is_stored && kinds & 1U << known->now.kind &&
            (any_state || wsag_in_force(&known->now)) && one_in(++seen))
            chosen = known;
    }
    return chosen;
}

static known_t *some_agreement(unsigned kinds)
{
    return some_agreement_at(&provider, kinds);
}

static int64_t seconds(apr_time_t time)
{
    return (time - AT(0)) / WSAG_SECOND;
}

static void give_deadline(wish_t *wish)
{
    wish->deadline = wish->start + wish->length + (one_in(4) ? 0 : test_between(0, 60));
}

static wish_t some_wish(wsag_kind_t kind)
{
    const bool is_job = kind == WSAG_KIND_JOB, is_reservation = kind == WSAG_KIND_RESERVATION;
    wish_t wish = {kind, .owner = some_user(), .pending = setting.manual};
    wish.start = cast_now() + (one_in(2) ? 0 : test_between(1, 20));
    wish.length = test_between(2, is_job || kind == WSAG_KIND_BINDING ? 20 : 50);
    wish.runs_for = test_between(1, wish.length + 2);
    wish.exit_code = one_in(8);
    if (!one_in(5))
        give_deadline(&wish);
    wish.cpus = kind == WSAG_KIND_SANDBOX ? 0 : test_between(1, is_reservation ? 5 : 3);
    wish.gpus = (is_job || is_reservation) && one_in(5) ? test_between(1, 2) : 0;
    wish.preemptible = (is_job || is_reservation) && one_in(4);
    wish.reruns = is_job && one_in(3) ? (int)test_between(1, 2) : 0;
    const known_t *parent = one_in(8) ? some_agreement(ANY_KIND) : NULL;
    if (parent) {
        wish.parent = parent->id;
        wish.owner = owner_of(parent);
    }
    return wish;
}

static wish_t some_booking(void)
{
    return some_wish(one_in(2) ? WSAG_KIND_JOB : WSAG_KIND_RESERVATION);
}

static void decide(const known_t *known)
{
    if (!known || !(known->now.undecided || known->now.proposer) || one_in(10))
        return;
    think(4);
    command(one_in(6) ? REJECT : ACCEPT, known);
}

static void follow_up(const known_t *known)
{
    decide(known);
    if (!known || !known->wish->hold || known->now.proposer || one_in(8))
        return;
    think(5);
    if (one_in(3) && command(COMMIT_UNDOABLY, known))
        think(5);
    command(one_in(4) ? ABORT : COMMIT, known);
}

static void offer_job(void)
{
    follow_up(offer_plainly("job", some_wish(WSAG_KIND_JOB)));
}

static void offer_reservation(void)
{
    follow_up(offer_plainly("reservation", some_wish(WSAG_KIND_RESERVATION)));
}

static void offer_sandbox(void)
{
    follow_up(offer_plainly("sandbox", some_wish(WSAG_KIND_SANDBOX)));
}

static void offer_pending(void)
{
    wish_t wish = some_booking();
    wish.pending = true;
    follow_up(offer_plainly("pending offer", wish));
}

static void offer_hold(void)
{
    wish_t wish = some_booking();
    wish.hold = test_between(1, 20);
    follow_up(offer_plainly("hold", wish));
}

static void co_allocate(void)
{
    wish_t wish = some_booking();
    wish.part = cast_some_supplier()->name;
    wish.hold = one_in(4) ? test_between(1, 20) : 0;
    follow_up(offer_plainly("co-allocation", wish));
}

static void offer_claim(void)
{
    const known_t *reservation = some_agreement(KIND(RESERVATION));
    const known_t *task = some_agreement(KIND(JOB) | KIND(SANDBOX));
    if (!reservation)
        return;
    const bool binds = one_in(2);
    wish_t wish = binds ? some_wish(WSAG_KIND_BINDING) : some_booking();
    wish.owner = owner_of(reservation);
    wish.claim = reservation->id;
    wish.cpus = test_between(1, 2);
    wish.length = test_between(2, 12);
    wish.gpus = wish.deadline = 0;
    if (binds && task && owner_of(task) == wish.owner)
        wish.task = task->id;
    else
        wish.process = binds;
    follow_up(offer_plainly(binds ? "binding" : "claim", wish));
}

static void use_service(void)
{
    const known_t *known = offer_plainly(
        "service", (wish_t){WSAG_KIND_SERVICE, .owner = some_user(), .pending = setting.manual});
    decide(known);
    for (int64_t left = test_between(1, 10); known && left; left--) {
        think(7);
        measure(known, one_in(2));
    }
}

static void offer_with_signature(void)
{
    wish_t wish = some_booking();
    wish.hold = one_in(3) ? test_between(1, 20) : 0;
    follow_up(offer_signed(wish));
}

static bool some_change(wish_t *wish)
{
    const known_t *known = some_agreement(ANY_KIND & ~KIND(SERVICE));
    if (!known || !known->wish || known->is_reshaped)
        return false;
    *wish = *known->wish;
    wish->owner = owner_of(known);
    wish->supersedes = known->id;
    wish->proposal = NULL;
    wish->start = seconds(known->now.slot_start);
    if (wish->start > cast_now() && one_in(2))
        wish->start = cast_now() + test_between(0, 20);
    wish->length = test_between(WSAG_MAX(1, wish->length - 8), wish->length + 15);
    wish->cpus = wish->cpus ? test_between(WSAG_MAX(1, wish->cpus - 1), wish->cpus + 1) : 0;
    wish->hold = one_in(3) ? test_between(1, 20) : 0;
    if (wish->deadline)
        give_deadline(wish);
    return true;
}

static void change(void)
{
    wish_t wish;
    if (!some_change(&wish))
        return;
    if (wish.hold && one_in(2)) {
        wish.proposal = "";
        wish.owner = &admin;
    }
    follow_up(offer_plainly(wish.proposal ? "proposed change" : "change", wish));
}

static void negotiate(void)
{
    wish_t wish = some_booking();
    if (one_in(2))
        some_change(&wish);
    follow_up(offer_after_negotiation(wish));
}

static void make_deal(void)
{
    wish_t wish = some_wish(WSAG_KIND_JOB);
    wish.hold = test_between(5, 20);
    known_t *part = offer_deal(wish, setting.manual ? 1 : (int)test_between(1, 3));
    decide(part);
    if (!part || one_in(10))
        return;
    think(3);
    if (one_in(3))
        deal_tell(part, one_in(2) ? WSAG_MSG_TERMINATE : WSAG_MSG_REVOKE_REQ);
    else if (deal_tell(part, WSAG_MSG_ACCEPT_ACK) && one_in(3))
        deal_tell(part, WSAG_MSG_REQ_TERMINATE);
}

static void give_command(void)
{
    const verb_t verb = (verb_t[]){TERMINATE, TERMINATE, RELEASE, COMMIT, ABORT}[test_random(5)];
    const known_t *known =
        some_agreement(verb == RELEASE ? KIND(RESERVATION) | KIND(BINDING) : ANY_KIND);
    if (known && owner_of(known) != &admin && command(verb, known) && one_in(3))
        command(DESTROY, known);
}

static void manage_group(void)
{
    const known_t *known = some_agreement(ANY_KIND);
    if (known && owner_of(known)->affiliation)
        command(TERMINATE_FOR_GROUP, known);
}

static void hold_auction(void)
{
    const char *id = auction_open((mechanism_t)test_random(MECHANISM_COUNT), test_between(5, 15));
    for (int64_t left = test_between(0, 5); id && left; left--) {
        think(3);
        auction_bid(id, one_in(2) ? &alice : one_in(4) ? &admin : &bob, (int)test_between(1, 40));
    }
    if (id && one_in(5))
        auction_cancel(id);
    while (id && !auction_find(id)->ended && !auction_find(id)->decided)
        fiber_sleep(5 * WSAG_SECOND);
    tally("auction awarded", id && auction_find(id)->state == WSAG_AUCTION_AWARDED);
}

static void run_workflow(void)
{
    task_spec_t specs[3];
    const char *tasks = flow_random_tasks(specs, (int)test_between(1, WSAG_COUNT(specs)), 2);
    const char *id = workflow_start(some_user(), tasks);
    for (int64_t patience = one_in(4) ? test_between(0, 5) : 30; id && patience; patience--) {
        if (!workflow_find(id)->ended)
            fiber_sleep(4 * WSAG_SECOND);
    }
    if (id && !workflow_find(id)->ended)
        workflow_cancel(id);
    tally("workflow done", id && workflow_find(id)->state == WSAG_WORKFLOW_DONE);
}

static void give_grant(void)
{
    grant(one_in(2) ? &alice : &bob);
}

static void revoke_one(void)
{
    const known_t *known =
        some_agreement_at(one_in(3) ? &provider : cast_some_supplier(), ANY_KIND);
    if (known)
        command(REVOKE, known);
}

static void maintain(void)
{
    const int64_t from = cast_now() + test_between(0, 40);
    site_t *site = cast_some_supplier();
    const int64_t number = add_maintenance(site, from, from + test_between(1, 10), !one_in(3));
    think(10);
    if (number && one_in(2))
        remove_maintenance(site, number);
}

static void lose_capacity(void)
{
    change_capacity(test_between(1, CPUS - 1), test_between(1, GPUS));
    think(15);
    change_capacity(CPUS, GPUS);
}

static void lose_job(void)
{
    tally("lost job", outside_lose_job(cast_some_supplier()));
}

static void crowd_cluster(void)
{
    const int64_t from = cast_now() + test_between(0, 20), until = from + test_between(5, 50);
    pretender_t *pretender = outside_pretender(cast_some_supplier());
    if (!pretender->cluster_cpus)
        return;
    journal_step(STEP_FAULT, "others use the cluster in %ld-%ld", from, until);
    APR_ARRAY_PUSH(pretender->others, wsag_load_t) =
        (wsag_load_t){{WSAG_RESOURCE_CPUS, test_between(1, CPUS / 2)}, AT(from), AT(until)};
}

static void end_daemon(void)
{
    site_t *site = other_count && one_in(2) ? &others[test_between(0, other_count - 1)] : &provider;
    const bool killed = one_in(2);
    journal_step(STEP_FAULT, "%s is %s", site->name, killed ? "killed" : "stopped");
    (killed ? site_crash : site_restart)(site);
}

typedef struct action_t {
    void (*perform)(void);
    int weight, weight_at_broker;
    bool is_rough;
} action_t;

// clang-format off
static const action_t actions[] = {
    {offer_job,             24, 24, false},
    {offer_reservation,     14, 10, false},
    {offer_sandbox,          2,  2, false},
    {offer_pending,          5,  5, false},
    {offer_hold,             8,  8, false},
    {co_allocate,            0, 12, false},
    {offer_claim,           14, 10, false},
    {use_service,            4,  0, false},
    {offer_with_signature,   1,  1, false},
    {change,                20,  1, false},
    {negotiate,              3,  1, false},
    {make_deal,              7,  5, false},
    {give_command,          14, 14, false},
    {manage_group,           5,  3, false},
    {hold_auction,           4,  0, false},
    {run_workflow,           2,  0, false},
    {give_grant,             2,  0, false},
    {revoke_one,             4,  6, true},
    {maintain,               3,  3, true},
    {lose_capacity,          2,  0, true},
    {lose_job,               5,  3, true},
    {crowd_cluster,          4,  3, true},
    {end_daemon,             1,  2, true},
};
// clang-format on

static int weights[WSAG_COUNT(actions)], total_weight;

void actions_begin(bool rough)
{
    total_weight = 0;
    for (size_t i = 0; i < WSAG_COUNT(actions); i++) {
        const int factor = (int)test_between(i == 0, 3);
        const int weight = provider.is_broker ? actions[i].weight_at_broker : actions[i].weight;
        total_weight += weights[i] = actions[i].is_rough && !rough ? 0 : factor * weight;
    }
}

static void perform(void *action)
{
    ((const action_t *)action)->perform();
}

void actions_start_one(void)
{
    size_t i = 0;
    for (int draw = (int)test_random((uint64_t)total_weight); draw >= weights[i];)
        draw -= weights[i++];
    requests_spawn(perform, (void *)&actions[i]);
}
