#include "tests/simulation/tally.h"

#include <stdio.h>

#include "base/text.h"
#include "tests/simulation/journal.h"

// clang-format off
static const char *const goals[] = {
    "job", "reservation", "sandbox", "claim", "binding", "service", "pending offer", "hold",
    "signed offer", "change", "proposed change", "commit", "commit undoably", "abort", "accept",
    "reject", "terminate", "terminate as the provider", "terminate as the manager", "release",
    "destroy", "measure", "open a negotiation", "negotiate", "Acceptable counter-offer",
    "negotiated offer", "negotiated change", "Alliance2 Offer", "AcceptAck", "RevokeReq",
    "Terminate", "ReqTerminate", "open an auction", "bid", "cancel an auction", "auction awarded",
    "start a workflow", "cancel a workflow", "workflow done", "add maintenance",
    "remove maintenance", "change the capacity", "grant", "lost job", "job complete", "job rerun",
    "penalty paid", "superseded", "paid by the group", "priced dynamically", "promise broken",
    "decision announced",
    "co-allocation", "co-allocated", "resold job complete",
};
// clang-format on

static long chances[WSAG_COUNT(goals)], times[WSAG_COUNT(goals)];

bool tally(const char *goal, bool reached)
{
    const int index = wsag_name_index(goal, goals, WSAG_COUNT(goals));
    REQUIRE(index >= 0, "'%s' is not among the goals", goal);
    chances[index]++;
    times[index] += reached;
    return reached;
}

const char *tally_missing(void)
{
    for (size_t i = 0; i < WSAG_COUNT(goals); i++) {
        if (!times[i])
            return goals[i];
    }
    return NULL;
}

void tally_print(void)
{
    for (size_t i = 0; i < WSAG_COUNT(goals); i++)
        printf("\n%9ld of %9ld  %s", times[i], chances[i], goals[i]);
}
