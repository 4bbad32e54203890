/* One attempt to buy an agreement's parts, and the steps that keep the record of it. */
#ifndef WSAG_BROKER_PURCHASE_H
#define WSAG_BROKER_PURCHASE_H

#include "agreement/chores.h"
#include "broker/needs.h"
#include "remote/holds.h"

/** A part that is being bought. */
typedef struct wsag_part_lot_t {
    wsag_part_t part;
    const wsag_site_t *site;
    wsag_requirement_t *need; /* NULL if an earlier run held it */
    wsag_dial_t call;         /* the latest */
    wsag_remote_standing_t standing;
    bool defaulted; /* on its bid */
} wsag_part_lot_t;

typedef struct wsag_purchase_t {
    wsag_broker_t *broker;
    wsag_effect_t *effect;
    wsag_mandate_t mandate;
    apr_array_header_t *lots;           /* wsag_part_lot_t */
    apr_time_t start;                   /* the common one */
    struct wsag_bidding_round_t *round; /* where it is by auction */
    apr_pool_t *pool;
} wsag_purchase_t;

/* Each of these is a step. It fails with WSAG_ERR_REFUSED if the agreement is no longer Pending,
 * and has the lots undone then. */

typedef wsag_error_t *wsag_entry_fn(wsag_case_t *item, wsag_purchase_t *purchase);
wsag_error_t *wsag_purchase_record(wsag_purchase_t *purchase, wsag_entry_fn *write);

/** The lots are about to be asked for, in place of any parts that the agreement has. One fails
 * if it is past its owner's share. */
wsag_error_t *wsag_purchase_record_asking(wsag_purchase_t *purchase);

/** All are held. The agreement gets their slot, or the step fails with WSAG_ERR_NO_CAPACITY. */
wsag_error_t *wsag_purchase_record_holds(wsag_purchase_t *purchase);

wsag_error_t *wsag_purchase_record_commits(wsag_purchase_t *purchase);

/** They are to be undone. A lot whose state is WSAG_PART_ENDED has been. */
wsag_error_t *wsag_purchase_record_failure(wsag_purchase_t *purchase);

/* For such a step of one's own. */

wsag_entry_fn wsag_purchase_write_holds;

/** Fails with WSAG_ERR_LIMIT if it is a hold, and its owner may have no more parts held there. */
wsag_error_t *wsag_purchase_check_share(const wsag_case_t *item, const char *site);

/** Have the lots undone; or all the parts that the agreement has. */
wsag_error_t *wsag_purchase_abandon_lots(wsag_step_t *step, wsag_purchase_t *purchase);
wsag_error_t *wsag_purchase_abandon_parts(wsag_case_t *item);

#endif
