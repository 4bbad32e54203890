/* What an auctioneer signs when an auction is over, whatever its protocol. */
#ifndef WSAG_AUCTION_TRANSCRIPT_H
#define WSAG_AUCTION_TRANSCRIPT_H

#include "auction/receipt.h"

typedef struct wsag_transcript_t {
    const char *protocol;
    const char *auction;
    apr_time_t at;
    json_t *record;      /* the protocol's own */
    X509 *signer;        /* set by reading */
    json_t *undelivered; /* for each winner who got no lot, the auctioneer's reason; or NULL */
} wsag_transcript_t;

/** What a protocol finds in a record that holds. */
typedef struct wsag_findings_t {
    /* Empty at first. "bidders" (a count), "currency", "winners" (each with "bidder" and "price"),
     * and any more. */
    json_t *report;
    apr_array_header_t
        *received; /* wsag_receipt_t, but for their times: all that it accounts for */
} wsag_findings_t;

typedef wsag_error_t *wsag_scrutiny_fn(wsag_findings_t *findings,
                                       const wsag_transcript_t *transcript, apr_pool_t *pool);

wsag_error_t *wsag_transcript_sign(const char **text, const wsag_transcript_t *transcript,
                                   const wsag_keypair_t *auctioneer, apr_pool_t *pool);

/** Checks its signature, and not its record. */
wsag_error_t *wsag_transcript_read(wsag_transcript_t *transcript, const char *text,
                                   apr_pool_t *pool);

wsag_findings_t wsag_findings_make(apr_pool_t *pool);

/** Give each winner whom the transcript names as "undelivered" that reason. Fails with
 * WSAG_ERR_SIGNATURE if it names anyone else. */
wsag_error_t *wsag_findings_note_undelivered(wsag_findings_t *findings,
                                             const wsag_transcript_t *transcript);

/** Fails with WSAG_ERR_SIGNATURE if what the receipt is for was left out. */
wsag_error_t *wsag_findings_require(const wsag_findings_t *findings, const wsag_receipt_t *receipt,
                                    apr_pool_t *scratch_pool);

#endif
