/* All that is public of a private auction: its charter, and then entries, one to a line:
 *
 *     KIND AUTHOR BASE64
 *
 * The auctioneer, the evaluators, bidders and outsiders all judge entries with this one piece of
 * code. docs/private-auctions.md describes the protocol. */
#ifndef WSAG_VEIL_BOARD_H
#define WSAG_VEIL_BOARD_H

#include "veil/charter.h"

/** In the order in which they come; mixes and shares then alternate. */
typedef enum wsag_entry_kind_t {
    WSAG_ENTRY_ENROLMENT,
    WSAG_ENTRY_DEALING,
    WSAG_ENTRY_COMPLAINT,
    WSAG_ENTRY_BID,
    WSAG_ENTRY_MIX,
    WSAG_ENTRY_SHARES,
} wsag_entry_kind_t;

extern const char *const wsag_entry_kind_names[];

/** What an evaluator has put on the board. */
typedef struct wsag_seat_t {
    wsag_point_t enrolled; /* its key for this auction, to which shares are sent; or NULL */
    bool dealt, disqualified;
    int complaints;
    wsag_point_t commitments[WSAG_MOST_EVALUATORS]; /* to its polynomial */
    wsag_scalar_t parcels[WSAG_MOST_EVALUATORS];    /* the share for each, encrypted */
    const char *offence;                            /* the first that is proven; or NULL */
} wsag_seat_t;

typedef struct wsag_ballot_t {
    const char *bidder;
    const char *line;
    const wsag_text_t *bytes;
} wsag_ballot_t;

/** Whether one of two ciphertexts holds zero. */
typedef struct wsag_zero_test_t {
    wsag_cipher_t pair[2];
    unsigned mixers, openers; /* a bit for each seat */
    wsag_point_t shares[WSAG_MOST_EVALUATORS][2];
} wsag_zero_test_t;

typedef struct wsag_board_t {
    wsag_charter_t charter;
    wsag_curve_t curve;
    bool trusting;             /* entries were judged before, and their proofs are skipped */
    wsag_text_t *text;         /* with the entries that prove an offence */
    apr_array_header_t *sound; /* const char *: the other entries */

    wsag_entry_kind_t stage; /* up to WSAG_ENTRY_MIX */
    const char *chain;       /* a digest of the charter and the sound entries */
    const char *context;     /* the chain when the stage began */
    wsag_seat_t seats[WSAG_MOST_EVALUATORS];
    wsag_point_t joint[WSAG_MOST_EVALUATORS]; /* the summed commitments; the first is the key */
    apr_array_header_t *ballots;              /* wsag_ballot_t */

    wsag_text_t *answers;      /* 'y' or 'n' for each question so far */
    wsag_zero_test_t question; /* the next, unless it is decided */
    bool decided;
    int winner; /* among the ballots; -1 if there are none */
    int level;  /* of the price */
} wsag_board_t;

/** Read a charter and any entries after it. Lines end with a newline. */
wsag_error_t *wsag_board_read(wsag_board_t **board, const char *text, bool trusting,
                              apr_pool_t *pool);

/** Judge one entry. One that an evaluator has signed, but that is false, is no error: it becomes
 * that seat's offence, and counts for nothing else. */
wsag_error_t *wsag_board_add(wsag_board_t *board, const char *line);

/** Close the stages before that of `kind`. Fails if too few evaluators took part in them. */
wsag_error_t *wsag_board_reach(wsag_board_t *board, wsag_entry_kind_t kind);

/** Judge a whole transcript, which must be decided. */
wsag_error_t *wsag_board_verify(wsag_board_t **board, const char *text, apr_pool_t *pool);

/** The lines of a text, as const char *. */
apr_array_header_t *wsag_board_lines(const char *text, apr_pool_t *pool);

/** What an entry by `author` is bound to as things stand; its proofs have this as their purpose. */
const char *wsag_board_purpose(const wsag_board_t *board, wsag_entry_kind_t kind,
                               const char *author);

/** An evaluator's entry, signed with the secret of its key in the charter. */
const char *wsag_board_sign(const wsag_board_t *board, wsag_entry_kind_t kind, int seat,
                            wsag_scalar_t identity, const wsag_text_t *content);

#endif
