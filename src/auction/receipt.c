#include "auction/receipt.h"

#include "base/clock.h"

#define FORM "{ss ss ss ss sI ss ss}"

wsag_error_t *wsag_receipt_sign(const char **text, const wsag_receipt_t *receipt,
                                const wsag_keypair_t *auctioneer, apr_pool_t *pool)
{
    wsag_signed_statement_t statement;
    json_t *says =
        json_pack(FORM, "kind", "receipt", "auction", receipt->auction, "for", receipt->what,
                  "bidder", receipt->bidder, "number", (json_int_t)receipt->number, "digest",
                  receipt->digest, "at", wsag_time_format(receipt->at, pool));
    WSAG_TRY(wsag_statement_sign(&statement, wsag_json_keep(says, pool), auctioneer, pool));
    *text = wsag_statement_text(&statement, pool);
    return NULL;
}

wsag_error_t *wsag_receipt_read(wsag_receipt_t *receipt, X509 **auctioneer, const char *text,
                                apr_pool_t *pool)
{
    wsag_signed_statement_t statement;
    const char *kind, *at;
    json_int_t number;
    WSAG_TRY(wsag_statement_read(&statement, text, "receipt", pool));
    WSAG_TRY(wsag_says_unpack(statement.says, FORM, "kind", &kind, "auction", &receipt->auction,
                              "for", &receipt->what, "bidder", &receipt->bidder, "number", &number,
                              "digest", &receipt->digest, "at", &at));
    receipt->number = number;
    *auctioneer = statement.signer;
    return wsag_time_parse(&receipt->at, at);
}

bool wsag_receipts_agree(const wsag_receipt_t *one, const wsag_receipt_t *other)
{
    return wsag_same(one->auction, other->auction) && wsag_same(one->what, other->what) &&
           wsag_same(one->bidder, other->bidder) && one->number == other->number &&
           wsag_same(one->digest, other->digest);
}
