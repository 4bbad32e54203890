#include "auction/commitment.h"

#include "base/random.h"

#define COMMITMENT_FORM "{ss ss ss ss ss}"
#define REVEAL_FORM "{ss ss ss ss ss}"

/* With the bidder's name in it, a copy of somebody's seal cannot be opened by anyone else. */
static const char *seal_of(const wsag_secret_bid_t *bid, const wsag_announcement_t *announcement,
                           apr_pool_t *pool)
{
    json_t *parts = json_pack("[ssss]", announcement->digest, bid->bidder,
                              wsag_money_format(bid->amount, pool), bid->nonce);
    return parts ? wsag_says_digest(wsag_json_keep(parts, pool), pool) : NULL;
}

wsag_error_t *wsag_commitment_sign(wsag_signed_statement_t *commitment,
                                   const wsag_secret_bid_t *bid,
                                   const wsag_announcement_t *announcement,
                                   const wsag_keypair_t *bidder, apr_pool_t *pool)
{
    json_t *says =
        json_pack(COMMITMENT_FORM, "kind", WSAG_COMMITMENT, "announcement", announcement->digest,
                  "bidder", bid->bidder, "signer", wsag_x509_fingerprint(bidder->certificate, pool),
                  "seal", seal_of(bid, announcement, pool));
    return wsag_statement_sign(commitment, wsag_json_keep(says, pool), bidder, pool);
}

static bool is_digest(const char *text)
{
    return strlen(text) == 64 && strspn(text, "0123456789abcdef") == 64;
}

wsag_error_t *wsag_commitment_check(wsag_committed_t *commitment, json_t *whole,
                                    const wsag_announcement_t *announcement, apr_pool_t *pool)
{
    const char *kind, *announced, *signer;
    WSAG_TRY(wsag_statement_check(&commitment->statement, whole, WSAG_COMMITMENT, pool));
    WSAG_TRY(wsag_says_unpack(commitment->statement.says, COMMITMENT_FORM, "kind", &kind,
                              "announcement", &announced, "bidder", &commitment->bidder, "signer",
                              &signer, "seal", &commitment->seal));
    if (!is_digest(commitment->seal))
        return wsag_errorf(WSAG_ERR_INVALID, "a seal is 64 hexadecimal digits, in lower case");
    if (!wsag_same(announced, announcement->digest))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it was made for another auction, or other terms");
    if (!wsag_same(signer, wsag_x509_fingerprint(commitment->statement.signer, pool)))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it names another signer than the one who signed");
    return NULL;
}

const char *wsag_roll_extend(const char *roll, const char *commitment_digest, apr_pool_t *pool)
{
    const char *both = apr_pstrcat(pool, roll, commitment_digest, NULL);
    return wsag_digest(both, strlen(both), pool);
}

wsag_error_t *wsag_reveal_sign(wsag_signed_statement_t *reveal, const wsag_secret_bid_t *bid,
                               const char *roll, const wsag_keypair_t *bidder, apr_pool_t *pool)
{
    json_t *says = json_pack(REVEAL_FORM, "kind", WSAG_REVEAL, "roll", roll, "bidder", bid->bidder,
                             "amount", wsag_money_format(bid->amount, pool), "nonce", bid->nonce);
    return wsag_statement_sign(reveal, wsag_json_keep(says, pool), bidder, pool);
}

wsag_error_t *wsag_reveal_check(wsag_money_t *amount, wsag_signed_statement_t *reveal,
                                json_t *whole, const wsag_committed_t *commitment, const char *roll,
                                const wsag_announcement_t *announcement, apr_pool_t *pool)
{
    const char *kind, *seen, *written;
    wsag_secret_bid_t bid;
    WSAG_TRY(wsag_statement_check(reveal, whole, WSAG_REVEAL, pool));
    WSAG_TRY(wsag_says_unpack(reveal->says, REVEAL_FORM, "kind", &kind, "roll", &seen, "bidder",
                              &bid.bidder, "amount", &written, "nonce", &bid.nonce));
    WSAG_TRY(wsag_error_wrapf(wsag_money_parse(&bid.amount, written), "its amount"));
    /* Or a bidder could get receipts for two spellings, and blame the auctioneer for one. */
    if (!wsag_same(written, wsag_money_format(bid.amount, pool)))
        return wsag_errorf(WSAG_ERR_INVALID, "its amount must be written as %s",
                           wsag_money_format(bid.amount, pool));
    if (!is_digest(bid.nonce))
        return wsag_errorf(WSAG_ERR_INVALID, "a nonce is 64 hexadecimal digits, in lower case");
    if (X509_cmp(reveal->signer, commitment->statement.signer) != 0)
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it needs the signer of the commitment, %.16s",
                           wsag_x509_fingerprint(commitment->statement.signer, pool));
    if (!wsag_same(bid.bidder, commitment->bidder) ||
        !wsag_same(seal_of(&bid, announcement, pool), commitment->seal))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it is not the bid that was committed to");
    if (!wsag_same(seen, roll))
        return wsag_errorf(WSAG_ERR_SIGNATURE,
                           "it was made for another roll: commitments have been added, left out or "
                           "put in another order");
    *amount = bid.amount;
    return wsag_announcement_admit(announcement, bid.amount, pool);
}
