/* What goes wrong with a call, and when: by chance, or at one call that a sweep has chosen. */
#ifndef WSAG_SIMULATION_FATE_H
#define WSAG_SIMULATION_FATE_H

#include "base/base.h"

struct site_t;

typedef enum line_t {
    TO_STORE,
    TO_OUTSIDE, /* an effect: the adapter, a partner, an initiator, a page of metrics */
    LINE_COUNT
} line_t;

typedef enum fate_t {
    SOUND,
    FAILS,
    OUTAGE,       /* so do all calls on that line for a while */
    ANSWER_LOST,  /* it acts, and then fails */
    ROLLS_BACK,   /* it fails, and the database gives up the whole transaction */
    TWICE,        /* it acts twice */
    DELAYED,      /* by seconds, on its way there or back */
    CRASH_BEFORE, /* of its site */
    CRASH_AFTER,
    FATE_COUNT
} fate_t;

extern const char *const fate_names[FATE_COUNT];

/** Whether that can happen to a call on that line. */
bool fate_suits(fate_t fate, line_t line);

typedef struct weather_t {
    uint64_t one_in[LINE_COUNT]; /* how many calls have a fault; 0 for none */
    uint64_t messages;           /* the same for requests, replies and the adapter's reports */
    unsigned fates;              /* a bit for each that may be drawn */

    /* Or else: */
    fate_t fate;
    line_t line;
    int64_t call;     /* its number on that line, from 1 */
    const char *text; /* if set, only the calls that contain it are counted */
} weather_t;

/** From now on. Outages run their course. */
void fate_set(weather_t weather);

/** The faults since the weather was set. */
int64_t fate_faults(void);

/** For a message that is no call: SOUND, FAILS, ANSWER_LOST, TWICE or DELAYED. */
fate_t fate_of_message(const char *what);

typedef struct call_t call_t;

struct call_t {
    struct site_t *site; /* that makes it */
    line_t line;
    const char *what, *about;
    wsag_error_t *(*perform)(call_t *call);
    fate_t fate; /* `perform` is told it */
    bool acted;  /* a result */
};

/** Make a call, unless its site has crashed. */
wsag_error_t *fate_call(call_t *call);

#endif
