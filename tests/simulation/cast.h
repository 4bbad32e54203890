/* The sites and people of a run. */
#ifndef WSAG_SIMULATION_CAST_H
#define WSAG_SIMULATION_CAST_H

#include "auth/authority.h"
#include "tests/simulation/site.h"

enum {
    CPUS = 8,
    GPUS = 3
};

/** Its value is the number of other sites. */
typedef enum layout_t {
    ALONE,
    MANAGED,  /* the group is managed by a second site */
    BROKERED, /* the provider is a broker, with two suppliers */
    LAYOUT_COUNT
} layout_t;

enum {
    MOST_OTHERS = 2
};

/** The broker's user at its suppliers. */
#define BROKER "broker"

typedef struct setting_t {
    layout_t layout;
    bool cluster; /* an adapter has to confirm each slot, as Slurm does */
    bool manual;  /* an administrator decides on each offer */
    bool gap;
    const char *prices; /* their policy; or NULL */
    int credit;         /* of each user, in EUR */
} setting_t;

extern setting_t setting;

/** Users deal with the first. */
extern site_t provider, others[MOST_OTHERS], *manager;
extern int other_count;

/** One that has machines. */
site_t *cast_some_supplier(void);

site_t *cast_site_named(const char *name);

/** The last two are members of the group. */
extern wsag_user_t admin, alice, bob, carol, dave;

/** The provider countersigns with the first, and alice signs with the second. */
extern wsag_identity_t seal, signet;

/** Begin a run, with its own test_pool. The sites serve, and nothing has gone wrong yet. */
void cast_begin(uint64_t seed, setting_t chosen, const char *replay);

/** Require that all work is completed and the books agree. */
void cast_settle(void);

/** Returns a digest of the run's steps. */
uint64_t cast_end(void);

/** The provider's configuration, but for its capacity. */
const wsag_config_t *cast_config(int64_t cpus, int64_t gpus);

/** NULL while it is being founded. */
site_t *cast_site_with_store(const char *place);

/** The template of outside services. */
xmlDoc *cast_probed_template(apr_pool_t *pool);

/** In the seconds of wishes, rounded up. */
int64_t cast_now(void);

#endif
