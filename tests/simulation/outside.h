/* What a site's effects reach: the machine or cluster, initiators and pages of metrics. */
#ifndef WSAG_SIMULATION_OUTSIDE_H
#define WSAG_SIMULATION_OUTSIDE_H

#include "tests/simulation/site.h"
#include "tests/unit/pretender.h"

/** Give the site an adapter: a pretender, with fate in between. */
void outside_begin(site_t *site, int64_t cluster_cpus);
void outside_end(site_t *site);

/** Whether nothing is running or set aside there. */
bool outside_is_idle(const site_t *site);

pretender_t *outside_pretender(const site_t *site);

/** By the provider's fault. False if none is running. */
bool outside_lose_job(site_t *site);

wsag_announce_fn outside_announce;
wsag_fetch_fn outside_fetch;

#endif
