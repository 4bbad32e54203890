#include "auction/transcript.h"

#include "base/clock.h"

wsag_error_t *wsag_transcript_sign(const char **text, const wsag_transcript_t *transcript,
                                   const wsag_keypair_t *auctioneer, apr_pool_t *pool)
{
    wsag_signed_statement_t statement;
    json_t *says =
        json_pack("{ss ss ss ss sO sO*}", "kind", "transcript", "protocol", transcript->protocol,
                  "auction", transcript->auction, "at", wsag_time_format(transcript->at, pool),
                  "record", transcript->record, "undelivered", transcript->undelivered);
    WSAG_TRY(wsag_statement_sign(&statement, wsag_json_keep(says, pool), auctioneer, pool));
    *text = wsag_statement_text(&statement, pool);
    return NULL;
}

wsag_error_t *wsag_transcript_read(wsag_transcript_t *transcript, const char *text,
                                   apr_pool_t *pool)
{
    wsag_signed_statement_t statement;
    const char *kind, *at;
    transcript->undelivered = NULL;
    WSAG_TRY(wsag_statement_read(&statement, text, "transcript", pool));
    WSAG_TRY(wsag_says_unpack(statement.says, "{ss ss ss ss so s?o}", "kind", &kind, "protocol",
                              &transcript->protocol, "auction", &transcript->auction, "at", &at,
                              "record", &transcript->record, "undelivered",
                              &transcript->undelivered));
    transcript->signer = statement.signer;
    return wsag_time_parse(&transcript->at, at);
}

wsag_findings_t wsag_findings_make(apr_pool_t *pool)
{
    return (wsag_findings_t){wsag_json_keep(json_object(), pool),
                             apr_array_make(pool, 16, sizeof(wsag_receipt_t))};
}

wsag_error_t *wsag_findings_note_undelivered(wsag_findings_t *findings,
                                             const wsag_transcript_t *transcript)
{
    const json_t *winners = json_object_get(findings->report, "winners");
    size_t noted = 0;
    for (size_t i = 0; i < json_array_size(winners); i++) {
        json_t *winner = json_array_get(winners, i);
        json_t *why = json_object_get(transcript->undelivered,
                                      json_string_value(json_object_get(winner, "bidder")));
        noted += json_is_string(why) && !json_object_set(winner, "undelivered", why);
    }
    return !transcript->undelivered || (noted && noted == json_object_size(transcript->undelivered))
               ? NULL
               : wsag_errorf(WSAG_ERR_SIGNATURE,
                             "'undelivered' must give a reason for some winners, and nobody else");
}

wsag_error_t *wsag_findings_require(const wsag_findings_t *findings, const wsag_receipt_t *receipt,
                                    apr_pool_t *scratch_pool)
{
    WSAG_EACH (const wsag_receipt_t, found, findings->received)
        if (wsag_receipts_agree(found, receipt))
            return NULL;
    return wsag_errorf(WSAG_ERR_SIGNATURE,
                       "a bid was left out: the auctioneer signed for the %s of %s as bid "
                       "%" APR_INT64_T_FMT " at %s, and its transcript does not have that",
                       wsag_printable(receipt->what, 40, scratch_pool),
                       wsag_printable(receipt->bidder, 80, scratch_pool), receipt->number,
                       wsag_time_format(receipt->at, scratch_pool));
}
