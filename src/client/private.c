#include "client/call.h"
#include "client/docket.h"
#include "client/record.h"
#include "client/wsag_contracts.h"
#include "client/wsag_private.h"
#include "veil/ballot.h"
#include "veil/record.h"
#include "veil/sealing.h"

wsag_error_t *wsag_client_evaluator_key(wsag_record_t **evaluator, wsag_client_t *client)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("key", _site__GetEvaluatorKeyResponse, Key),
        WSAG_FIELD("address", _site__GetEvaluatorKeyResponse, Address),
        {0},
    };
    wsag_connection_begin(client, evaluator);
    wsag_client_call_t call = {.client = client, .service = "Evaluator", .repeat = WSAG_REPEATABLE};
    struct _site__GetEvaluatorKey request;
    struct _site__GetEvaluatorKeyResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetEvaluatorKey, &request, &reply));
    return wsag_reply_record(evaluator, &reply, fields);
}

/* The evaluators go by the charter, and the bidder by what is shown. */
static wsag_error_t *check_terms(const wsag_charter_t *charter, const char *id,
                                 const wsag_record_t *auction, apr_pool_t *pool)
{
    const char *const terms[][2] = {
        {"id", charter->auction},
        {"mechanism", wsag_charter_mechanism(charter)},
        {"currency", charter->currency},
        {"closes", wsag_time_format(charter->closes, pool)},
    };
    for (size_t i = 0; i < WSAG_COUNT(terms); i++) {
        if (!wsag_same(i ? wsag_record_text(auction, terms[i][0]) : id, terms[i][1]))
            return wsag_errorf(WSAG_ERR_SIGNATURE,
                               "the auction's key was made for other terms, where '%s' is %s",
                               terms[i][0], terms[i][1]);
    }
    return NULL;
}

static wsag_error_t *read_key(wsag_board_t **board, const char *id, const wsag_record_t *auction,
                              const char *trusted, apr_pool_t *pool)
{
    const char *key = wsag_record_text(auction, "parameters");
    if (!key || !wsag_same(wsag_record_text(auction, "protocol"), WSAG_PRIVATE))
        return wsag_errorf(WSAG_ERR_SIGNATURE,
                           "the auction is not private, so the site would see your bid");
    WSAG_TRY(wsag_error_wrapf(wsag_board_read(board, key, false, pool), "the auction's key"));
    WSAG_TRY(check_terms(&(*board)->charter, id, auction, pool));
    return wsag_sealing_check_trust(&(*board)->charter, trusted ? trusted : "", pool);
}

typedef struct errand_t {
    wsag_client_t *client;
    wsag_bid_options_t options;
    const wsag_private_bidder_t *bidder;
    wsag_record_t *auction, *parties;
    apr_pool_t *pool;
} errand_t;

static wsag_error_t *place(wsag_record_t **bid, errand_t *errand)
{
    apr_pool_t *pool = errand->pool;
    wsag_bid_options_t *options = &errand->options;
    wsag_money_t amount;
    wsag_board_t *board = NULL;
    wsag_docket_t docket;
    WSAG_TRY(wsag_money_parse(&amount, options->amount ? options->amount : ""));
    WSAG_TRY(wsag_docket_open(&docket, errand->bidder->folder, options->auction, pool));
    WSAG_TRY(wsag_client_get_auction(&errand->auction, errand->client, options->auction, 0, 0));
    WSAG_TRY(read_key(&board, options->auction, errand->auction, errand->bidder->trusted, pool));
    WSAG_TRY(wsag_client_parties(&errand->parties, errand->client));
    const char *name = wsag_record_text(errand->parties, "consumer");
    WSAG_TRY(wsag_seal(&options->sealed, board, name, amount));
    options->amount = NULL;
    WSAG_TRY(wsag_docket_lock(&docket));
    WSAG_TRY(wsag_client_bid(bid, errand->client, options));
    const wsag_receipt_t expected =
        wsag_private_receipt(options->auction, name, wsag_record_number(*bid, "number", 0),
                             wsag_ballot_line(name, options->sealed, pool), pool);
    return wsag_error_wrapf(wsag_docket_keep_receipt(&docket, wsag_record_text(*bid, "receipt"),
                                                     &expected,
                                                     wsag_record_text(errand->parties, "provider")),
                            "the site took the bid, but its receipt cannot be kept");
}

wsag_error_t *wsag_client_private_bid(wsag_record_t **bid, wsag_client_t *client,
                                      const wsag_bid_options_t *options,
                                      const wsag_private_bidder_t *bidder)
{
    errand_t errand = {client, *options, bidder, .pool = wsag_pool_create(NULL)};
    *bid = NULL;
    wsag_error_t *err = place(bid, &errand);
    if (err) {
        wsag_record_free(*bid);
        *bid = NULL;
    }
    wsag_record_free(errand.auction);
    wsag_record_free(errand.parties);
    apr_pool_destroy(errand.pool);
    return err;
}
