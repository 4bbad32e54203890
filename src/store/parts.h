/* What a broker's agreements stand on: each part is an agreement at a supplier. */
#ifndef WSAG_STORE_PARTS_H
#define WSAG_STORE_PARTS_H

#include "store/store.h"

/** The store keeps these numbers, and those of the errands. */
typedef enum wsag_part_state_t {
    WSAG_PART_ASKED,  /* the supplier may hold it or not */
    WSAG_PART_DENIED, /* it has said once that it does not, though the request may be on its way */
    WSAG_PART_HELD,
    WSAG_PART_BOUND, /* committed, but nothing starts and it can be undone */
    WSAG_PART_ACTIVE,
    WSAG_PART_ENDED,
    WSAG_PART_STATE_COUNT
} wsag_part_state_t;

extern const char *const wsag_part_state_names[WSAG_PART_STATE_COUNT];

/** What its supplier has yet to be told. */
typedef enum wsag_errand_t {
    WSAG_NO_ERRAND,
    WSAG_ERRAND_START,
    WSAG_ERRAND_SHORTEN, /* to slot_end */
    WSAG_ERRAND_END,
    WSAG_ERRAND_SEE_END, /* it has been told that, and is asked until it has obeyed */

    /* With these the part stands for no agreement, but for what broker/bids.c says. */
    WSAG_ERRAND_RELEASE_BID,
    WSAG_ERRAND_RELEASE_DEPOSITS,
    WSAG_ERRAND_CLAIM_DEPOSIT,
} wsag_errand_t;

typedef struct wsag_part_t {
    int64_t key;
    int64_t agreement; /* 0 once that has been erased */
    const char *name;
    const char *site;
    const char *reference; /* its AgreementId there */
    bool is_job;

    const char *remote_id; /* once the supplier has answered */
    wsag_part_state_t state;
    wsag_errand_t errand;
    bool abandoned;          /* the agreement does not stand on it, and never did */
    bool broken;             /* its supplier ended it, or was silent for too long */
    apr_time_t silent_since; /* 0 while its supplier answers */
    apr_time_t slot_start;
    apr_time_t slot_end;
    const char *detail;

    int job_phase; /* wsag_job_phase_t */
    apr_time_t job_started;
    apr_time_t job_finished;
    int exit_code;
    apr_interval_time_t cpu_time;
    int64_t peak_memory;

    int64_t claim; /* money that is asked of a bidder who defaulted */
} wsag_part_t;

/** Adds one with no key. Removes one that has ended and that no agreement stands on. */
wsag_error_t *wsag_store_save_part(wsag_db_t *db, wsag_part_t *part);

/** In the order of their making, without those that were abandoned. */
wsag_error_t *wsag_store_parts(apr_array_header_t **parts, wsag_db_t *db, int64_t agreement,
                               apr_pool_t *pool);

/** Sets *part to NULL if there is none. */
wsag_error_t *wsag_store_part(wsag_part_t **part, wsag_db_t *db, const char *reference,
                              apr_pool_t *pool);

/** The parts of an agreement that is about to be erased outlive it. */
wsag_error_t *wsag_store_orphan_parts(wsag_db_t *db, int64_t agreement);

wsag_error_t *wsag_store_parts_with_errands(apr_array_header_t **parts, wsag_db_t *db,
                                            apr_pool_t *pool);

/** Append the names of the sites that have active parts; or the references of one site's. */
wsag_error_t *wsag_store_active_sites(apr_array_header_t *names, wsag_db_t *db);
wsag_error_t *wsag_store_active_parts(apr_array_header_t *references, wsag_db_t *db,
                                      const char *site);

wsag_error_t *wsag_store_has_active_parts(bool *has, wsag_db_t *db, const char *site);

/** Append the owner's name for each part at a site of an offer that waits for its owner or for an
 * administrator. */
wsag_error_t *wsag_store_holders_of_parts(apr_array_header_t *owners, wsag_db_t *db,
                                          const char *site);

/** For the audit of a broker. */
wsag_error_t *wsag_store_check_parts(apr_array_header_t *findings, wsag_db_t *db);

#endif
