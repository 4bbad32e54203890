/* A daemon without its server: the real core with all its threads, started again after each end.
 *
 * From the moment of a crash it can reach neither its store nor anyone else, which is all that
 * others see of a SIGKILL. It is then stopped as usual, so that its memory is given back. */
#ifndef WSAG_SIMULATION_SITE_H
#define WSAG_SIMULATION_SITE_H

#include "market/auctioneer.h"
#include "tests/simulation/fate.h"
#include "tests/simulation/fibers.h"
#include "tests/simulation/journal.h"
#include "tests/unit/wishes.h"
#include "workflow/conductor.h"

typedef struct site_t {
    wsag_core_t core; /* first, so that a core is its site */
    const char *name;
    const char *url;
    const wsag_config_t *config; /* what it starts with */
    bool is_broker;
    wsag_adapter_t *adapter; /* of any other */
    struct wsag_front_t *front;
    struct model_t *model;

    bool serving, stopping, retiring, crashed;
    apr_time_t out_until[LINE_COUNT];
    int callers;
    uintptr_t keeper;
} site_t;

extern const wsag_schemas_t *schemas;
extern apr_interval_time_t site_longest_downtime;

/** Keep it running until site_retire. Returns once it serves. */
void site_start(site_t *site);
void site_retire(site_t *site);

void site_crash(site_t *site);

/** As on SIGTERM. */
void site_restart(site_t *site);

/** Between these two its core may be called, though it may stop meanwhile. */
void site_enter(site_t *site);
void site_leave(site_t *site);

#endif
