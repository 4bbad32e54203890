/* An administrator's requests about the site itself. Times are in the seconds of wishes. */
#ifndef WSAG_SIMULATION_ADMINISTRATION_H
#define WSAG_SIMULATION_ADMINISTRATION_H

#include "tests/simulation/site.h"

/** Returns the window's number, or 0. */
int64_t add_maintenance(site_t *site, int64_t from, int64_t until, bool force);
bool remove_maintenance(site_t *site, int64_t number);

/** As by SIGHUP. */
bool change_capacity(int64_t cpus, int64_t gpus);

/** Of one euro. */
bool grant(const wsag_user_t *user);

#endif
