/* Checks the invariants after each commit: by the product's audit, and against what the simulation
 * itself has asked for, been told and seen. */
#ifndef WSAG_SIMULATION_MODEL_H
#define WSAG_SIMULATION_MODEL_H

#include "tests/simulation/site.h"

/** What is known of an agreement, or of one that has been asked for. */
typedef struct known_t {
    const char *id;
    site_t *site;
    const wish_t *wish; /* NULL for one that the site made itself */
    bool is_reshaped;   /* by a negotiation, so that it may take less than was wished */
    bool is_stored;
    wsag_agreement_t now; /* as of the last commit; of its texts, only the id and the owner */
    const char *run_id;
    struct known_t *first; /* of its line of successors */
    bool acknowledged;
    int announcements;
    int prices_paid;
    int starts; /* of the whole line, in its first */
    bool is_touched;
} known_t;

void model_begin(site_t *site);

/** After a commit that has written to those tables (const char *). */
void model_inspect(site_t *site, wsag_db_t *writer, const apr_array_header_t *tables);

/** Checks all of the store once more, the database's own structure too. */
void model_end(site_t *site);

/** Never NULL. */
known_t *model_known(site_t *site, const char *id);

/** Those that were ever stored or asked for (known_t *), oldest first. */
const apr_array_header_t *model_all(const site_t *site);

#define EACH_KNOWN(known, site)                                                                    \
    for (int at = 0; at < model_all(site)->nelts; at++)                                            \
        for (known_t * (known) = APR_ARRAY_IDX(model_all(site), at, known_t *); (known);           \
             (known) = NULL)

/** For reading what is durable now. */
wsag_db_t *model_db(const site_t *site);

/** Whether any agreement's history has the reason of that request. */
bool model_remembers(const site_t *site, int request);
#define REASON "request %d."

/** What the site still has to do, in words; or NULL. */
const char *model_unfinished(site_t *site);

void model_require_capacity(const site_t *site, const wsag_config_t *config);

/** The adapter is given a job. */
void model_note_start(site_t *site, const char *run_id);

void model_note_announcement(site_t *site, const char *id, bool accepted);

#endif
