/* The auction house: durable auctions, under the rules of src/auction. Any thread may call it. */
#ifndef WSAG_MARKET_HOUSE_H
#define WSAG_MARKET_HOUSE_H

#include "agreement/step.h"
#include "auction/rules.h"
#include "store/auctions.h"

/** Between an auction's decision and the slots that it sells. */
#define WSAG_LEAST_LEAD WSAG_SECOND

enum {
    WSAG_LONGEST_REFERENCE = 200
};

/** An auction with all that belongs to it, as one snapshot or step has it. */
typedef struct wsag_sale_t {
    wsag_auction_t auction;
    wsag_auction_rules_t rules;
    wsag_auction_standing_t standing;
    apr_array_header_t *lots; /* wsag_lot_t */
    apr_array_header_t *bids; /* wsag_tender_t, with bid N at N - 1 */
    const char *description;  /* these three are its papers, or NULL */
    const char *parameters;
    const char *result;
} wsag_sale_t;

/** Fails with WSAG_ERR_UNSUPPORTED unless the site's configuration allows auctions. */
wsag_error_t *wsag_house_check_enabled(const wsag_config_t *config);

/** Fails with WSAG_ERR_LIMIT; NULL `text` passes. */
wsag_error_t *wsag_check_length(const char *what, const char *text, size_t most);

wsag_error_t *wsag_no_such_auction(const char *id, apr_pool_t *scratch_pool);

const char *wsag_auction_state_name(wsag_auction_state_t state);
const char *wsag_bid_state_name(wsag_bid_state_t state);

/** By the rules, whether or not its reservation could then be made. */
bool wsag_bid_has_won(const wsag_tender_t *bid);

/** `id` may be the start of one. Fails with WSAG_ERR_NOT_FOUND. */
wsag_error_t *wsag_auction_find(wsag_auction_t **auction, wsag_db_t *db, const char *id,
                                apr_pool_t *pool);

/** `lots` are needed only by a mechanism with bundles. */
wsag_error_t *wsag_auction_rules(wsag_auction_rules_t *rules, const wsag_auction_t *auction,
                                 const apr_array_header_t *lots, apr_pool_t *pool);

wsag_error_t *wsag_sale_load(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                             apr_pool_t *pool);

/** The same with no bids. */
wsag_error_t *wsag_sale_describe(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                                 apr_pool_t *pool);

/** And with no papers either. */
wsag_error_t *wsag_sale_outline(wsag_sale_t *sale, wsag_db_t *db, const wsag_auction_t *auction,
                                apr_pool_t *pool);

/** How many units of each of the `lots` a bid is for. */
int64_t *wsag_bid_units(const wsag_tender_t *bid, const apr_array_header_t *lots, apr_pool_t *pool);

/** Open the auction that `sale` describes by its auction's `name` and terms, its lots, description
 * and parameters; all else is zero. A retry with the same `reference` gets the same auction. Sets
 * the auction's id, and waits for the commit. */
wsag_error_t *wsag_house_open(wsag_sale_t *sale, wsag_core_t *core, const wsag_user_t *owner,
                              const char *reference, apr_pool_t *pool);

/* These four are for its owner or an administrator, and wait for the commit. */

wsag_error_t *wsag_house_close(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);
wsag_error_t *wsag_house_cancel(wsag_core_t *core, wsag_command_t command, apr_pool_t *pool);

/** Give back the deposits in a buyer's auction, but for the bids with the references `kept`. One
 * that is open is cancelled. */
wsag_error_t *wsag_house_release(wsag_core_t *core, wsag_command_t command, const char *const *kept,
                                 size_t count, apr_pool_t *pool);

/** Pay the buyer up to *amount from a ranked bid's deposit, and give back the rest. Sets *amount to
 * what the bid has paid, now or before. */
wsag_error_t *wsag_house_claim(wsag_money_t *amount, wsag_core_t *core, wsag_command_t command,
                               const char *reference, apr_pool_t *pool);

typedef struct wsag_lot_share_t {
    const char *lot;
    int64_t units;
} wsag_lot_share_t;

typedef struct wsag_bidding_t {
    const wsag_user_t *bidder;
    const char *auction_id;
    wsag_money_t amount;              /* or WSAG_NO_AMOUNT */
    const char *sealed;               /* or NULL */
    const apr_array_header_t *shares; /* wsag_lot_share_t; or NULL */
    const char *reference;            /* or NULL */

    /* Results. */
    wsag_auction_t *auction;
    wsag_tender_t bid;
    const char *receipt; /* from the protocol; or NULL */
} wsag_bidding_t;

/** Have the protocol check a bid that is `sealed`, before wsag_house_bid. It may take long. */
wsag_error_t *wsag_house_examine(wsag_bidding_t *bidding, wsag_core_t *core, wsag_db_t *db,
                                 apr_pool_t *pool);

/** Store a bid and hold its money, or refuse it. `pool` is the house's until `done` is told. */
void wsag_house_bid(wsag_core_t *core, wsag_bidding_t *bidding, wsag_done_fn *done, void *waiter,
                    apr_pool_t *pool);

/** Tell `done` when the auction's revision is no longer the one found, or at `until`. */
void wsag_house_watch(wsag_core_t *core, const wsag_auction_t *found, apr_time_t until,
                      wsag_done_fn *done, void *waiter, apr_pool_t *pool);

/* For steps. A step may change one auction. */

/** Store it with a new revision, and wake its watchers and the auctioneer. */
wsag_error_t *wsag_auction_publish(wsag_step_t *step, wsag_auction_t *auction);

/** Take no more bids for an open auction, and publish it. Its decision is due after its interlude.
 */
wsag_error_t *wsag_auction_close(wsag_step_t *step, wsag_auction_t *auction);

/** Give back all that it still holds, and publish it. One that is undecided is cancelled. */
wsag_error_t *wsag_auction_end(wsag_step_t *step, wsag_auction_t *auction, const char *reason);

#endif
