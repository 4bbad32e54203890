/* Offers under the stock templates. Times here are seconds from when a test's world begins. */
#ifndef WSAG_TESTS_WISHES_H
#define WSAG_TESTS_WISHES_H

#include "agreement/core.h"

/** 2030-01-01T00:00:00Z */
#define AT(seconds) ((INT64_C(1893456000) + (seconds)) * WSAG_SECOND)

/** What an offer asks for. A field that is zero is left out of it. */
typedef struct wish_t {
    wsag_kind_t kind;
    const char *name;         /* its AgreementId */
    const wsag_user_t *owner; /* alice by default */
    int64_t cpus, gpus, memory, storage;
    int64_t start, deadline, length;
    int64_t runs_for; /* a job; its whole length by default */
    int exit_code;
    int reruns;
    bool preemptible;
    const char *claim, *task, *parent, *claimant;
    int process;
    const char *part; /* at a broker: the supplier of one more CPU for the same slot */
    int64_t hold;
    bool pending;
    const char *supersedes, *proposal;
} wish_t;

#define RESERVATION(...) ((wish_t){.kind = WSAG_KIND_RESERVATION, __VA_ARGS__})
#define JOB(...) ((wish_t){.kind = WSAG_KIND_JOB, __VA_ARGS__})
#define BINDING(...) ((wish_t){.kind = WSAG_KIND_BINDING, __VA_ARGS__})
#define SANDBOX(...) ((wish_t){.kind = WSAG_KIND_SANDBOX, __VA_ARGS__})

/** A reservation for exactly [from, until). */
#define FIXED(from, until, ...)                                                                    \
    RESERVATION(.start = (from), .deadline = (until), .length = (until) - (from), __VA_ARGS__)

xmlDoc *stock_template(wsag_kind_t kind, apr_pool_t *pool);

/** Make a template into the offer that accepts its every default. */
void accept_defaults(xmlDoc *template);

xmlDoc *wish_write(wish_t wish, apr_pool_t *pool);

/** How it is sent. Its owner must be set. */
wsag_offer_t wish_offer(wish_t wish, xmlDoc *document);

#endif
