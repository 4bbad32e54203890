/* A site in this process: the real fronts, core and store, on a pretended adapter and a clock that
 * stands still. It has no sockets. Its files are in a new folder in TMPDIR. */
#ifndef WSAG_TESTS_FUZZ_SITE_H
#define WSAG_TESTS_FUZZ_SITE_H

#include "soap/front.h"

/** With the stock templates and the users admin, alice and bob; or as site_save left it. */
wsag_front_t *site_open(void);
void site_close(void);

/** Close it, and have it open like this from now on. */
void site_save(void);

/** Whether anything was written since it was opened, even if that was undone. */
bool site_has_changed(void);

/** Do all that is due once `length` has passed. */
void site_pass(apr_interval_time_t length);

/** End the process unless the invariants hold. */
void site_audit(void);

/** The token of each of its users. */
const char *site_token(const char *user);

#endif
