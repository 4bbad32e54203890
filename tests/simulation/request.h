/* A client's request, which is sent until it gets a definite answer. Requests and replies may be
 * lost or delayed, and a copy may arrive at any later time. */
#ifndef WSAG_SIMULATION_REQUEST_H
#define WSAG_SIMULATION_REQUEST_H

#include "tests/simulation/site.h"
#include "tests/simulation/tally.h"

typedef struct request_t request_t;

/** The first member of a struct that lasts as long as the run. */
struct request_t {
    const char *name; /* a goal of tally.c */
    const char *about;
    const wsag_user_t *user;
    wsag_error_t *(*send)(request_t *request, wsag_core_t *core, apr_pool_t *pool);

    /* Each may be NULL. They look at what is durable at the moment of the answer. */
    bool (*is_done)(const request_t *request, apr_pool_t *pool);   /* if it is acknowledged */
    bool (*has_trace)(const request_t *request, apr_pool_t *pool); /* not if it is refused */
    site_t *site;                                                  /* the provider by default */

    /* Its own. */
    int number;
    const char *reason; /* names it; a refused one's may be in no agreement's history */
    int in_flight;
    bool may_have_acted;
};

#define REQUEST(type, ...) ((type *)apr_pmemdup(test_pool, &(type){__VA_ARGS__}, sizeof(type)))

void requests_begin(void);

/** Whether it was acknowledged in the end. */
bool request_make(request_t *request);

/** Run `body` beside the caller. */
void requests_spawn(fiber_fn *body, void *argument);

/** How many of those are still at work. */
int requests_in_hand(void);

/** A snapshot that ends with `pool`. */
wsag_error_t *request_snapshot(wsag_db_t **db, wsag_core_t *core, apr_pool_t *pool);

#endif
