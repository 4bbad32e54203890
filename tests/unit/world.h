/* The real core and store with the stock templates, on a clock that the test sets. Times here are
 * seconds from when the world begins. */
#ifndef WSAG_TESTS_WORLD_H
#define WSAG_TESTS_WORLD_H

#include "tests/unit/harness.h"
#include "tests/unit/pretender.h"
#include "tests/unit/wishes.h"

extern wsag_core_t core;
extern pretender_t *pretender;
extern wsag_user_t admin, alice, bob;
extern wsag_send_fn *world_send; /* for a test that has partners; set before world_begin */

/** It ends with the test, after an audit. `cluster_cpus` is as for pretender_create. */
void world_begin(const char *config, int64_t cluster_cpus);

int64_t world_now(void);

/** Let five seconds pass in which nothing is done. */
void world_dawdle(void);

/** Let time pass, doing all that falls due at the very moment when it does. */
void world_run_to(int64_t time);

/** The site is down until `time`, and starts again with `config`, or with NULL as it was. */
void world_restart(int64_t time, const char *config);

void world_audit(void);

wsag_error_t *world_quote(wsag_quote_t **quote, wish_t wish, apr_pool_t *pool);

/** `id` may be NULL. */
wsag_error_t *world_offer(const char **id, wish_t wish);

/** The id of an agreement that must be made. */
const char *world_agree(wish_t wish);

const wsag_agreement_t *world_find(const char *id);

typedef wsag_error_t *command_fn(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

/** Give a command, and do what follows from it at once. */
wsag_error_t *world_command(command_fn *command, const wsag_user_t *user, const char *id);
wsag_error_t *world_release(const wsag_user_t *user, const char *id, int64_t from);
wsag_error_t *world_maintenance(wsag_losses_t *losses, int64_t from, int64_t until, bool force);
extern wsag_maintenance_t world_window; /* the last that was asked for */

#define ASSERT_STATE(id, expected)                                                                 \
    ASSERT_TEXT(wsag_state_name(WSAG_MACHINE_AGREEMENT, world_find(id)->state), expected)
#define ASSERT_MONEY(amount, expected) ASSERT_TEXT(wsag_money_format(amount, test_pool), expected)

#endif
