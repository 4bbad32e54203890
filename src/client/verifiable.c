/* Committing to a bid, revealing it, and fetching the transcript. */
#include "base/random.h"
#include "client/call.h"
#include "client/docket.h"
#include "client/record.h"
#include "client/signing.h"
#include "client/wsag_auctions.h"
#include "client/wsag_contracts.h"
#include "client/wsag_verifiable.h"
#include "replies/auctions.h"

/* Each step makes several calls, and so has a pool of its own. */
typedef struct errand_t {
    wsag_client_t *client;
    const wsag_record_t *auction;
    wsag_announcement_t announcement;
    const wsag_bidder_t *bidder;
    wsag_record_t *parties;
    wsag_docket_t docket;
    wsag_secret_bid_t secret;
    apr_pool_t *pool;
} errand_t;

/* People go by the terms that are shown, and sign those that are announced. */
static wsag_error_t *read_announcement(errand_t *errand)
{
    static const char *const terms[] = {"owner",  "mechanism", "direction", "currency",
                                        "closes", "reserve",   "deposit",   "winners"};
    const wsag_record_t *auction = errand->auction;
    if (!wsag_same(wsag_record_text(auction, "protocol"), WSAG_VERIFIABLE))
        return wsag_errorf(WSAG_ERR_INVALID, "the auction is not a verifiable one");
    WSAG_TRY(wsag_announcement_parse(&errand->announcement, wsag_record_text(auction, "parameters"),
                                     errand->pool));
    bool agree = wsag_same(errand->announcement.auction, wsag_record_text(auction, "id"));
    for (size_t i = 0; i < WSAG_COUNT(terms); i++)
        agree &= json_equal(json_object_get(errand->announcement.json, terms[i]),
                            json_object_get((const json_t *)auction, terms[i])) != 0;
    return agree ? NULL
                 : wsag_errorf(WSAG_ERR_SIGNATURE, "the auction's announcement is not its terms");
}

static wsag_error_t *begin(errand_t *errand, const wsag_bidder_t *bidder)
{
    errand->bidder = bidder;
    if (!bidder->signer_file)
        return wsag_errorf(WSAG_ERR_INVALID, "a bidder needs a signer");
    WSAG_TRY(read_announcement(errand));
    WSAG_TRY(wsag_client_parties(&errand->parties, errand->client));
    WSAG_TRY(wsag_docket_open(&errand->docket, bidder->folder, errand->announcement.auction,
                              errand->pool));
    WSAG_TRY(wsag_docket_lock(&errand->docket));
    return wsag_docket_read_secret(&errand->secret, &errand->docket);
}

static wsag_error_t *read_signer(wsag_keypair_t *keypair, const errand_t *errand)
{
    const char *file = errand->bidder->signer_file, *key = errand->bidder->signer_key_file;
    wsag_docket_find_signer(&file, &key, &errand->docket);
    return wsag_signing_read_keypair(keypair, file, key ? key : file, errand->pool);
}

static wsag_error_t *finish(wsag_error_t *err, wsag_record_t **bid, errand_t *errand)
{
    if (err) {
        wsag_record_free(*bid);
        *bid = NULL;
    }
    wsag_record_free(errand->parties);
    apr_pool_destroy(errand->pool);
    return err;
}

static wsag_error_t *keep_receipt(const errand_t *errand, const wsag_record_t *bid,
                                  const char *what, const wsag_signed_statement_t *statement)
{
    const wsag_receipt_t expected = {errand->announcement.auction,
                                     what,
                                     errand->secret.bidder,
                                     wsag_record_number(bid, "number", 0),
                                     statement->digest,
                                     0};
    return wsag_error_wrapf(wsag_docket_keep_receipt(&errand->docket,
                                                     wsag_record_text(bid, "receipt"), &expected,
                                                     wsag_record_text(errand->parties, "provider")),
                            "the site took the %s, but its receipt cannot be kept", what);
}

/* After any other failure the site may have the commitment. */
static bool is_refusal(wsag_code_t code)
{
    return code != WSAG_ERR_UNAVAILABLE && code != WSAG_ERR_SYSTEM && code != WSAG_ERR_MALFORMED;
}

/* The secret is durable before the commitment leaves, and is never written over. */
static wsag_error_t *commit(wsag_record_t **bid, errand_t *errand, const char *written)
{
    apr_pool_t *pool = errand->pool;
    wsag_secret_bid_t *secret = &errand->secret;
    const char *path = wsag_docket_secret_path(&errand->docket);
    bool is_new = !secret->nonce;
    wsag_money_t amount;
    wsag_keypair_t keypair;
    wsag_signed_statement_t commitment;
    WSAG_TRY(wsag_error_wrapf(wsag_money_parse(&amount, written ? written : ""), "the amount"));
    WSAG_TRY(wsag_announcement_admit(&errand->announcement, amount, pool));
    if (!is_new && secret->amount != amount)
        return wsag_errorf(WSAG_ERR_CONFLICT, "you have committed to %s already, as %s records",
                           wsag_money_format(secret->amount, pool), path);
    if (is_new)
        *secret = (wsag_secret_bid_t){wsag_record_text(errand->parties, "consumer"), amount,
                                      wsag_random_hex(WSAG_NONCE_BYTES, pool)};
    if (is_new)
        WSAG_TRY(wsag_docket_keep_signer(&errand->docket, errand->bidder->signer_file,
                                         errand->bidder->signer_key_file));
    WSAG_TRY(read_signer(&keypair, errand));
    WSAG_TRY(wsag_commitment_sign(&commitment, secret, &errand->announcement, &keypair, pool));
    WSAG_TRY(is_new ? wsag_docket_keep_secret(&errand->docket, secret) : NULL);
    const wsag_bid_options_t options = {.auction = errand->announcement.auction,
                                        .sealed = wsag_statement_text(&commitment, pool)};
    wsag_error_t *err = wsag_client_bid(bid, errand->client, &options);
    if (err && is_new && is_refusal(err->code))
        wsag_docket_forget_bid(&errand->docket);
    return err ? err : keep_receipt(errand, *bid, WSAG_COMMITMENT, &commitment);
}

wsag_error_t *wsag_client_commit_bid(wsag_record_t **bid, wsag_client_t *client,
                                     const wsag_record_t *auction, const char *amount,
                                     const wsag_bidder_t *bidder)
{
    errand_t errand = {.client = client, .auction = auction, .pool = wsag_pool_create(NULL)};
    *bid = NULL;
    wsag_error_t *err = begin(&errand, bidder);
    return finish(err ? err : commit(bid, &errand, amount), bid, &errand);
}

static wsag_client_call_t call_on_auctions(wsag_client_t *client)
{
    return (wsag_client_call_t){.client = client, .service = "Auctions", .repeat = WSAG_REPEATABLE};
}

static wsag_error_t *reveal(wsag_record_t **bid, errand_t *errand)
{
    const char *roll = wsag_record_text(errand->auction, "progress");
    wsag_signed_statement_t statement;
    wsag_keypair_t keypair;
    if (!errand->secret.nonce)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no bid to reveal: %s does not exist",
                           wsag_docket_secret_path(&errand->docket));
    if (wsag_same(wsag_record_text(errand->auction, "state"), "cancelled"))
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the auction was cancelled");
    if (!roll)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the reveal is early: the auction closes at %s",
                           wsag_time_format(errand->announcement.rules.closes, errand->pool));
    WSAG_TRY(read_signer(&keypair, errand));
    WSAG_TRY(wsag_reveal_sign(&statement, &errand->secret, roll, &keypair, errand->pool));
    wsag_connection_begin(errand->client, bid);
    wsag_client_call_t call = call_on_auctions(errand->client);
    call.advice_in_doubt = "the bid may have been revealed; reveal it again to be sure";
    struct _site__RevealBid request = {(char *)errand->announcement.auction,
                                       (char *)wsag_statement_text(&statement, errand->pool)};
    struct _site__RevealBidResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, RevealBid, &request, &reply));
    WSAG_TRY(wsag_reply_record(bid, &reply, wsag_reply_RevealBid));
    return keep_receipt(errand, *bid, WSAG_REVEAL, &statement);
}

wsag_error_t *wsag_client_reveal_bid(wsag_record_t **bid, wsag_client_t *client,
                                     const wsag_record_t *auction, const wsag_bidder_t *bidder)
{
    errand_t errand = {.client = client, .auction = auction, .pool = wsag_pool_create(NULL)};
    *bid = NULL;
    wsag_error_t *err = begin(&errand, bidder);
    return finish(err ? err : reveal(bid, &errand), bid, &errand);
}

wsag_error_t *wsag_client_export_transcript(const char **json, wsag_client_t *client,
                                            const char *id)
{
    WSAG_TRY(wsag_call_check_text(id, "the id", wsag_connection_begin(client, NULL)));
    wsag_client_call_t call = call_on_auctions(client);
    struct _site__GetTranscript request = {(char *)id};
    struct _site__GetTranscriptResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetTranscript, &request, &reply));
    *json = reply.Transcript ? reply.Transcript : "";
    return NULL;
}
