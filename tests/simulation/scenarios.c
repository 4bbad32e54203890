#include "tests/simulation/scenarios.h"

#include "tests/simulation/accounts.h"
#include "tests/simulation/administration.h"
#include "tests/simulation/auctions.h"
#include "tests/simulation/commands.h"
#include "tests/simulation/offers.h"
#include "tests/simulation/outside.h"
#include "tests/simulation/workflows.h"
#include "tests/unit/flows.h"

#define AWAIT(condition)                                                                           \
    for (const int64_t limit = cast_now() + 600; !(condition); fiber_sleep(WSAG_SECOND / 4))       \
    REQUIRE(cast_now() < limit, "it never comes to this: %s", #condition)

static wish_t job(const wsag_user_t *owner)
{
    return JOB(.owner = owner, .cpus = 1, .length = 30, .runs_for = 1,
               .deadline = cast_now() + 200);
}

static wish_t reservation(int64_t cpus, int64_t delay)
{
    return RESERVATION(.owner = &alice, .cpus = cpus, .length = 60, .start = cast_now() + delay);
}

static bool ends_as(const known_t *known, wsag_state_t state)
{
    if (known)
        AWAIT(known->now.ended);
    return known && known->now.state == state;
}

static bool completes(const known_t *known)
{
    return ends_as(known, WSAG_COMPLETE) && known->now.charged;
}

static bool is_running(const known_t *known)
{
    if (known)
        AWAIT(known->now.job_started || known->now.ended);
    return known && !known->now.ended;
}

static bool is_firm(const known_t *known)
{
    if (known)
        AWAIT(known->now.ended || (!known->now.unconfirmed && known->now.access != WSAG_ASKED));
    return known && !known->now.ended;
}

static bool run_job(void)
{
    return completes(offer_plainly("job", job(&alice)));
}

static bool rerun_job(void)
{
    wish_t wish = job(&alice);
    wish.reruns = 1;
    wish.runs_for = 15;
    const known_t *known = offer_plainly("job", wish);
    return is_running(known) && outside_lose_job(&provider) && completes(known) &&
           known->now.reruns;
}

static bool decide_on_offers(void)
{
    wish_t wish = job(&alice);
    wish.pending = true;
    const known_t *liked = offer_plainly("job", wish), *disliked = offer_plainly("job", wish);
    return liked && disliked && command(REJECT, disliked) && command(ACCEPT, liked) &&
           completes(liked);
}

static bool commit_and_abort(void)
{
    wish_t wish = job(&alice);
    wish.hold = 60;
    const known_t *kept = offer_signed(wish), *dropped = offer_plainly("hold", wish);
    return kept && dropped && command(ABORT, dropped) && command(COMMIT_UNDOABLY, kept) &&
           command(COMMIT, kept) && completes(kept);
}

static bool use_reservation(void)
{
    const known_t *room = offer_plainly("reservation", reservation(2, 0));
    const known_t *sandbox = offer_plainly("sandbox", SANDBOX(.owner = &alice, .length = 60));
    if (!room || !sandbox)
        return false;
    wish_t wish = job(&alice);
    wish.claim = room->id;
    const known_t *claim = offer_plainly("claim", wish);
    const known_t *binding =
        offer_plainly("binding", BINDING(.owner = &alice, .cpus = 1, .length = 2, .claim = room->id,
                                         .process = 1));
    return completes(claim) && ends_as(binding, WSAG_COMPLETE) && command(TERMINATE, sandbox) &&
           command(RELEASE, room);
}

static bool change_running_job(void)
{
    wish_t wish = job(&alice);
    wish.runs_for = 25;
    const known_t *old = offer_plainly("job", wish);
    if (!is_running(old))
        return false;
    wish.supersedes = old->id;
    wish.length = 40;
    const known_t *changed = offer_plainly("change", wish);
    return changed && command(TERMINATE, changed) && ends_as(changed, WSAG_TERMINATED);
}

static bool negotiate(void)
{
    return completes(offer_after_negotiation(job(&bob)));
}

static bool pay_penalty(void)
{
    const known_t *service = offer_plainly("service", (wish_t){WSAG_KIND_SERVICE, .owner = &bob});
    return service && measure(service, false) && measure(service, false) &&
           command(TERMINATE, service) && service->now.penalty >= PENALTY &&
           command(DESTROY, service);
}

static bool make_deal(void)
{
    wish_t wish = job(&dave);
    wish.hold = 60;
    known_t *part = offer_deal(wish, 2);
    return is_firm(part) && deal_tell(part, WSAG_MSG_ACCEPT_ACK) && completes(part);
}

static bool end_for_group(void)
{
    wish_t wish = reservation(1, 0);
    wish.owner = &dave;
    const known_t *known = offer_plainly("reservation", wish);
    return known && command(TERMINATE_FOR_GROUP, known) && ends_as(known, WSAG_TERMINATED);
}

static bool sell_slot(void)
{
    const char *id = auction_open(SECOND_PRICE, 3);
    if (!id || !auction_bid(id, &alice, 9) || !auction_bid(id, &bob, 7))
        return false;
    AWAIT(auction_find(id)->decided || auction_find(id)->ended);
    return auction_find(id)->state == WSAG_AUCTION_AWARDED;
}

static bool run_workflow(void)
{
    const char *id = workflow_start(&alice, apr_pstrcat(test_pool, TASK("a", .runs_for = 1),
                                                        TASK("b", "a", .runs_for = 1), NULL));
    if (id)
        AWAIT(workflow_find(id)->ended);
    return id && workflow_find(id)->state == WSAG_WORKFLOW_DONE;
}

static bool lose_capacity(void)
{
    const known_t *known = offer_plainly("reservation", reservation(CPUS, 40));
    const int64_t window =
        known ? add_maintenance(&provider, cast_now() + 30, cast_now() + 60, true) : 0;
    return window && remove_maintenance(&provider, window) && change_capacity(1, GPUS) &&
           ends_as(known, WSAG_TERMINATED) && change_capacity(CPUS, GPUS) && grant(&alice);
}

static bool co_allocate(void)
{
    wish_t wish = reservation(1, 0);
    wish.part = "south";
    const known_t *known = offer_plainly("co-allocation", wish);
    return known && command(TERMINATE, known) && ends_as(known, WSAG_TERMINATED);
}

static bool outlive_task(void)
{
    wish_t wish = job(&alice);
    wish.runs_for = 25;
    const known_t *room = offer_plainly("reservation", reservation(2, 0));
    wish.claim = room ? room->id : NULL;
    const known_t *task = room ? offer_plainly("claim", wish) : NULL;
    if (!is_running(task))
        return false;
    const known_t *binding =
        offer_plainly("binding", BINDING(.owner = &alice, .cpus = 1, .length = 30,
                                         .claim = room->id, .task = task->id));
    if (!ends_as(binding, WSAG_TERMINATED))
        return false;
    REQUIRE(binding->now.ended_by == WSAG_CONSUMER,
            "the end of a binding's task is blamed on the provider");
    return command(TERMINATE, room);
}

const scenario_t scenarios[] = {
    {"job", run_job, {.prices = "utilisation"}},
    {"rerun", rerun_job, {.cluster = true}},
    {"decision", decide_on_offers, {.manual = true}},
    {"hold", commit_and_abort, {0}},
    {"reservation", use_reservation, {.gap = true}},
    {"change", change_running_job, {.cluster = true}},
    {"negotiation", negotiate, {0}},
    {"penalty", pay_penalty, {0}},
    {"deal", make_deal, {.layout = MANAGED}},
    {"manager", end_for_group, {.layout = MANAGED}},
    {"auction", sell_slot, {.cluster = true}},
    {"workflow", run_workflow, {0}},
    {"capacity", lose_capacity, {.cluster = true}},
    {"resale", run_job, {.layout = BROKERED}},
    {"resold-deal", make_deal, {.layout = BROKERED}},
    {"resold-binding", outlive_task, {.layout = BROKERED}},
    {"co-allocation", co_allocate, {.layout = BROKERED}},
    {0},
};
